//! The window, its input and its panel.

mod application;
mod cached;
pub mod camera;
mod checkup;
pub mod command;
pub mod console;
pub mod context;
pub mod crowd;
pub mod diagrams;
mod drawing;
pub mod input;
mod launch;
mod levels;
pub mod loader;
mod messages;
pub mod output;
pub mod pace;
pub mod panel;
mod playback;
mod pointing;
pub mod preferences;
pub mod reach_overlay;
mod recording;
mod replay;
pub mod session;
pub mod spawn;
pub mod tour;
pub mod trace;
pub mod view;
pub mod window;

pub use application::App;
pub use launch::{Launch, RouteFile};
