//! Baked light: lamps and sun with shadows, the sky, and one bounce. What is in view is baked first.

mod background;
mod bake;
mod casters;
mod sight;
mod texels;
mod tracer;

pub use background::BackgroundBake;
pub use bake::{Bake, Lightmap};
pub use tracer::daylight;
