//! Which tiles are held: the one place that joins the capture to a running game.

mod blocked;
mod checking;
mod error;
mod retune;
mod streamer;
mod world;

pub use blocked::{BlockedCells, Neighbourhood};
pub use checking::Checking;
pub use error::{WorldError, megabytes};
pub use streamer::{SharedCapture, Streamer};
pub use world::World;
