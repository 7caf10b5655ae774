//! What is wrong with a level, worked out from its file and from searches.

mod doors;
mod escape;
pub mod landmarks;
pub mod locks;
mod obstacles;
pub mod quick;
pub mod report;
pub mod traps;
pub mod unreached;
pub mod viewpoint;
mod wording;
