//! The body and the layers' resolution: presets, their limits, and each game's player.

mod names;
mod player;
mod values;

#[cfg(feature = "app")]
pub use names::{in_range, name_of};
pub use player::{AirStep, Engine, Player, Rules};
#[cfg(feature = "app")]
pub use player::{ENGINES, RULES};
pub use values::*;
