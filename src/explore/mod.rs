//! Where a body can get to, found by stepping copies of a game.
//!
//! `reach` floods the floor on foot, with every door open. `check` plays the level by its game's rules
//! and reports what is wrong. The two share `clusters`, and `measure` for the sizes of obstacles.

pub mod check;
mod clusters;
mod measure;
mod reach;

pub use clusters::storeys;
pub use reach::{
    Access, Barrier, BarrierSearch, Comparison, Floor, Reach, Way, plan, square_metres,
};
