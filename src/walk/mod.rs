//! One body's step on the layers: a collider, and the ways of moving that use it.

mod among;
pub mod body;
pub mod classic;
pub mod collider;
pub mod controller;
pub mod drops;
pub mod edges;
mod game_moves;
pub mod ladder;
mod layer_set;
pub mod part;
mod riding;
#[cfg(feature = "app")]
pub mod room;
mod slide;
#[cfg(feature = "app")]
pub mod steering;
mod stride;
pub mod surroundings;
pub mod tick;
mod walker;
mod walkthrough_moves;
pub mod wish;

pub use layer_set::LayerSet;
pub use part::Part;
pub use walker::{Contacts, Scratch, Walker};
pub use wish::{TICK, Wish};
