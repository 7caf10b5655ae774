//! What each game's entities mean. This turns a map's entities into the machines that `play` runs.
//!
//! Read `machine` first, for the result. `read` is the way in: it has `detect` choose the game and
//! `mods` recognise a mod, and then `populate` does these steps:
//! - `shapes`, `things` and `lights` add each entity's brushes, record and lamp to the level;
//! - the game's own file, such as `quake`, makes the entity's machine with the help of `spawn`;
//! - `wiring` connects the machines by their names, and `classes` lists what is not simulated;
//! - `settle` drops items and monsters to the floor, and `keys` adds those from other levels;
//! - `mistakes` and `skills` find what is wrong without playing.
//!
//! `definition` has the trait that each game's file implements. `leak` is a test of its own.

mod classes;
mod definition;
mod detect;
mod halflife;
mod keys;
pub mod leak;
mod lights;
pub mod machine;
mod mistakes;
mod mods;
mod places;
mod populate;
mod quake;
mod quake2;
mod quake3;
mod read;
mod settle;
mod shapes;
mod skills;
mod spawn;
mod things;
mod wiring;

pub use lights::FULL_BRIGHTNESS;
pub use read::read;
pub use wiring::graph::{Tie, Towards, Wiring};
