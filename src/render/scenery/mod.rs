//! A level made ready for drawing. It needs no GL, so it can be built off the window's thread.

pub mod atlas;
mod batches;
mod clay;
mod creases;
mod exposure;
mod looks;
mod prepared;
mod smoothing;

pub use batches::{Batch, Batches, VERTEX_LAYOUT};
pub use looks::{Details, Looks, Mipmaps};
pub use prepared::{Scenery, plain_shade};
