//! The moves that the search is made of, each played tick by tick on a real game.

mod flight;
mod gauge;
mod legs;
mod moves;
mod pilot;
mod place;

pub use gauge::{Care, Gauge};
pub use moves::{Act, HEADINGS, Move, Way};
pub use pilot::{End, Gait, Log, Pilot};
pub use place::{Place, Stance};
