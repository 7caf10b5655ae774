//! One open level in the window: its world, its picture, and the clock that ticks it.

mod lighting;
mod parts;
mod picture;
mod state;
mod ticking;
mod tuning;

pub use parts::Contact;
pub use state::Session;
