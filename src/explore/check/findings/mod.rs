//! What is wrong with a level, worked out from its file and from searches.

pub mod landmarks;
pub mod quick;
pub mod report;
pub mod traps;
pub mod unreached;
