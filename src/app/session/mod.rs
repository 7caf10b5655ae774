//! One open level in the window: its world, its picture, and the clock that ticks it.

mod clock;
mod contact;
mod requests;
mod routes;
mod state;
mod ticking;
mod tools;
mod tuner;

pub use contact::Contact;
pub use state::Session;
