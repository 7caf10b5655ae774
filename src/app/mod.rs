//! The window, its input and its panel.

mod checkup;
pub mod command;
pub mod console;
pub mod context;
pub mod gathering;
pub mod input;
mod launch;
pub mod loader;
mod messages;
pub mod output;
pub mod panel;
mod playback;
mod pointing;
pub mod preferences;
mod reach_overlay;
mod recording;
mod replay;
pub mod session;
pub mod spawn;
pub mod tour;
pub mod trace;
pub mod window;
pub mod workbench;

pub use crate::error::Failure;
pub use crate::options::Options;
pub use launch::{Launch, RouteFile};
