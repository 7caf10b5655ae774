//! Sliding a body among blocking cells. Lengths are cells, measured from where the body stands.

mod cells;
mod obstacles;
mod round;
mod square;

pub use obstacles::{Obstacles, STILL};
