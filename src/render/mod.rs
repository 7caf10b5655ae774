//! Drawing: the level, its light, the figure, the camera and the overlays.

pub mod camera;
pub mod checked;
pub mod crowd;
pub mod diagrams;
pub mod entities;
mod figure;
mod frame;
pub mod light;
pub mod marks;
pub mod palette;
pub mod pictures;
pub mod plans;
mod renderer;
pub mod scene;
pub mod scenery;
pub mod sketch;

pub use frame::{Follower, Frame};
pub use renderer::{QUALITIES, Quality, Renderer};
