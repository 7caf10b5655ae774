//! One open level in the window: its world, its picture, and the clock that ticks it.

mod clock;
mod requests;
mod routes;
mod state;
mod ticking;
mod tools;
mod tuner;

pub use clock::Contact;
pub use state::Session;
