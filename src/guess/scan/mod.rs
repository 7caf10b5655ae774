//! What `--auto` chooses for a scan. It has no faces to cast rays at, so its samples and columns are asked.

mod axis;
mod size;
mod start;

pub use axis::CoarseScan;
pub use size::{Provenance, ScanScale, Sizes};
pub use start::find_start;
