//! The body and the layers' resolution: presets, their limits, and each game's player.

mod names;
mod player;
mod values;

pub use names::{in_range, name_of};
pub use player::{AirStep, ENGINES, Engine, Player, RULES, Rules};
pub use values::*;
