//! Routes: wishes written down, to be walked again.

mod cues;
mod read;
mod write;

pub use cues::{Cue, Route, RoutePlayer};
