//! Where a body can get to, found by stepping copies of a game.

pub mod check;
mod clusters;
mod reach;

pub use clusters::storeys;
pub use reach::{Floor, Reach};
