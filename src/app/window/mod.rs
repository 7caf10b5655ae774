//! The window: events in, frames out.

mod app;
mod events;
mod handler;
mod icon;
mod sizing;

pub use handler::run;
