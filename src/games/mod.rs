//! What each game's entities mean: a file for each game, the machines that they make, and the leak test.

mod ambush;
mod faults;
mod halflife;
pub mod leak;
mod lights;
mod lore;
pub mod machine;
mod map_builder;
mod own_settings;
mod places;
mod populate;
mod quake;
mod quake2;
mod quake3;
mod read;
mod settle;
mod shapes;
mod telling;
mod things;
mod wiring;

pub use lights::FULL_BRIGHTNESS;
pub use read::read;
