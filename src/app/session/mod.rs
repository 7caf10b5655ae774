//! One open level in the window: its world, its picture, and the clock that ticks it.

mod checking;
mod lighting;
mod picture;
mod playing;
mod state;
mod ticking;
mod tuning;

pub use state::Session;
