//! Which tiles are held: the one place that joins the capture to a running game.

mod checking;
mod error;
mod flags;
mod options;
mod queries;
mod retune;
mod streamer;
mod world;

pub use checking::Checking;
pub use error::{Failure, WorldError, megabytes};
pub use flags::Flags;
pub use options::Options;
pub use streamer::{SharedCapture, Streamer};
pub use world::World;
