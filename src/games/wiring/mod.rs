//! From entities to machines: each is drawn up alone, and then all are wired together.

pub mod blueprint;
pub mod connect;
mod doors;
pub mod maker;
mod movers;
pub mod perches;
pub mod stand_ins;
mod tracks;
mod visitors;
