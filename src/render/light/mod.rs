//! Baked light: lamps and sun with shadows, then sky and one bounce. It runs on other threads, and
//! the level is drawn with plain shading until it is done.

mod bake;
mod texels;
mod tracer;

pub use bake::{Lightmap, bake_in_background, bake_now};
pub use tracer::daylight;
