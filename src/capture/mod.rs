//! The `before_render` / `after_render` loop, which photographs the z-buffer into layers.

mod cut;
mod error;
mod inclines;
mod job;
mod outline;
mod run;
mod sheet;
mod shot;
mod survey;

pub use error::CaptureError;
pub use run::{Capture, Run};
pub use shot::Shot;
pub use survey::Survey;
