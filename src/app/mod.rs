//! The window, its input and its panel.

mod command;
pub mod context;
pub mod input;
pub mod loader;
pub mod output;
pub mod panel;
mod reach_overlay;
mod replay;
pub mod session;
mod tour;
pub mod trace;
pub mod window;
pub mod workbench;

pub use crate::stream::{Failure, Options};
pub use command::Command;
pub use workbench::Workbench;

/// Of the window, in points, and of a shot, in pixels.
pub const DEFAULT_SIZE: glam::UVec2 = glam::UVec2::new(1280, 720);
