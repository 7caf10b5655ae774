//! Where a body can get to, found by stepping copies of a game.

mod reach;

pub use reach::{Floor, Reach};
