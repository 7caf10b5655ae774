//! A level: a file that has been read and placed. Everything is metres, Y up.
//!
//! `open` reads the file. A map states its own scale and start, and is then finished. A mesh or a scan
//! is a `Source`, for which `choose` makes the `Choices`.

mod choose;
mod mesh;
mod open;
mod placed;
mod scan;
pub mod units;

pub use crate::guess::best_heading;
#[cfg(any(test, feature = "internals"))]
pub use open::parse;
pub use open::{open, open_with_settings};
pub use placed::{Level, Scan};
