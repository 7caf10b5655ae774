//! Which tiles are held: the one place that joins the capture to a running game.

mod checking;
mod error;
mod retune;
mod streamer;
mod world;

pub use checking::Checking;
pub use error::{WorldError, megabytes};
pub use streamer::{SharedCapture, Streamer};
pub use world::World;
