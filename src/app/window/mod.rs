//! The window: events in, frames out.

mod desktop;
mod events;
mod handler;
mod main_window;

pub use handler::run;
