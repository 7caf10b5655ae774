//! Drawing the crowd: one instanced call for each of three levels of detail.

mod dolls;
mod looks;

pub use dolls::Dolls;
pub use looks::{CrowdPicture, Looks};
