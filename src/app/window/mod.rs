//! The window: events in, frames out.

mod desktop;
mod handler;
mod main_window;

pub use handler::run;
