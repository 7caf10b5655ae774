//! What the window remembers from one run to the next. No other command reads it.

mod store;
mod values;

pub use store::{OptionsFile, usual_path};
pub use values::{Preferences, SENSITIVITY};
