//! The `before_render` / `after_render` loop, which photographs the z-buffer into layers.

#[cfg(feature = "bake")]
mod bake;
mod cut;
mod error;
mod inclines;
mod job;
mod outline;
mod run;
mod sheet;
mod shot;
mod survey;

#[cfg(feature = "bake")]
pub use bake::bake;
pub use error::CaptureError;
pub use run::{Capture, Run};
pub use shot::Shot;
pub use survey::Survey;
