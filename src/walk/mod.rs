//! One body's step: the collision circle, and the two walkers that lay it on the layers.

pub mod body;
mod caches;
pub mod circle;
mod classic;
pub mod medium;
pub mod part;
mod scratch;
mod slide;
pub mod solid;
pub mod steering;
pub mod surroundings;
mod walker;
mod wish;

pub use scratch::Scratch;
pub use walker::{Contacts, Walker};
pub use wish::{MAX_SPEED, TICK, Wish};
