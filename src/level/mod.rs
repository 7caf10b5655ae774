//! A level: a file that has been read and placed. Everything is metres, Y up.

mod open;
mod place;
mod placed;
mod scan;
pub mod units;

#[cfg(any(test, feature = "internals"))]
pub use open::parse;
pub use open::{open, open_with_settings};
pub use placed::{Level, Scan, is_auto};
