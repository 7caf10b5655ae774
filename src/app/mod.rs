//! The window, its input and its panel.

mod command;
pub mod context;
mod failure;
pub mod input;
pub mod loader;
mod options;
pub mod panel;
mod reach_overlay;
mod replay;
pub mod session;
mod tour;
mod trace;
pub mod window;
pub mod workbench;

pub use command::Command;
pub use failure::Failure;
pub use options::Options;
pub use workbench::Workbench;

/// Of the window, in points, and of a shot, in pixels.
pub const DEFAULT_SIZE: glam::UVec2 = glam::UVec2::new(1280, 720);
