//! One open level in the window: its world, its picture, and the clock that ticks it.

mod contact;

mod parts;
mod picture;
mod state;
mod ticking;
mod tuning;

pub use contact::Contact;
pub use state::Session;
