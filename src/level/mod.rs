//! A level: a file that has been read and placed. Everything is metres, Y up.

mod open;
mod placed;
pub mod units;

#[cfg(any(test, feature = "internals"))]
pub use open::parse;
pub use open::{is_auto, open, open_with_settings};
pub use placed::Level;
