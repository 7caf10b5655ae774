//! The body and the layers' resolution: presets, limits, and values that override them.

mod overrides;
mod parse;
mod player;
mod values;

pub use overrides::Overrides;
pub use parse::{name_of, parse_name, parse_number, parse_spacing};
pub use player::{AirStep, ENGINES, Engine, Player, RULES, Rules};
pub use values::*;
