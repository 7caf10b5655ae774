//! The stored Z-layers and their queries.

pub mod builder;
pub mod cover;
pub mod disc;
pub mod facet;
pub mod grid;
#[cfg(feature = "app")]
pub mod ground;
#[cfg(feature = "app")]
pub mod height_map;
pub mod level;
pub mod picture;
pub mod probe;
mod saved;
mod solids;
mod store;
#[cfg(test)]
mod tests;
pub mod tile;
pub mod vicinity;

#[cfg(feature = "app")]
pub use grid::block_of;
pub use saved::{Baked, BakedError};
pub use store::{Layers, LayoutError, unique_number};
