//! What each game's entities mean: a file for each game, the machines that they make, and the leak test.

mod classes;
mod definition;
mod detect;
mod halflife;
pub mod leak;
mod lights;
pub mod machine;
mod places;
mod populate;
mod quake;
mod quake2;
mod quake3;
mod read;
mod settle;
mod shapes;
mod spawn;
mod things;
mod wiring;

pub use lights::FULL_BRIGHTNESS;
pub use read::read;
pub use wiring::faults::most_firings;
