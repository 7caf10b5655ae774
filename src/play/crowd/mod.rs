//! Many bodies that wander over a level. They meet its layers and its movers, but neither each other
//! nor the player, and they set nothing off.

mod members;
mod spawns;
mod wanderer;

pub use members::{Crowd, MOST_BODIES};
pub use wanderer::Wanderer;
