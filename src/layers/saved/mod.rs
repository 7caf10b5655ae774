//! Layers in a file. `docs/library.md` gives the format.

mod baked;
mod error;
mod fields;
mod settings;
mod tiles;

pub use baked::Baked;
pub use error::BakedError;
