//! From entities to machines: each is drawn up alone, and then all are wired together.

pub mod blueprint;
mod doors;
pub mod maker;
mod movers;
pub mod perches;
mod tracks;
mod visitors;
pub mod wiring;
