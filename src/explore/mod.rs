//! Where a body can get to, found by stepping copies of a game.
//!
//! `reach` floods the floor on foot, cell by cell, with every door open. `check` plays the level by
//! its game's rules and reports what is wrong. The two share only `clusters`.

pub mod check;
mod clusters;
mod reach;

pub use clusters::storeys;
pub use reach::{Floor, Reach};
