//! Where a body can get to, found by stepping copies of a game.

pub mod check;
mod reach;
mod storeys;
mod stretches;

pub use reach::{Floor, Reach};
pub use storeys::storeys;
