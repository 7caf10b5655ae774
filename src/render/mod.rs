//! Drawing a [`Frame`]: a plain description of the level, the figures and the overlays.

pub mod camera;
pub mod cloud;
pub mod crowd;
pub mod figure;
mod frame;
mod level_light;
pub mod light;
pub mod palette;
pub mod pictures;
pub mod plans;
mod renderer;
pub mod scene;
pub mod scenery;
pub mod sketch;
pub mod storey;

pub use frame::{Frame, QUALITIES, Quality};
pub use renderer::Renderer;
