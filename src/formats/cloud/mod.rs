//! Point clouds and Gaussian splats, each read into one plain [`Cloud`].

pub(super) mod e57;
pub(super) mod las;
pub(super) mod pcd;
pub(super) mod points;
pub(super) mod ptx;
pub(super) mod samples;
pub(super) mod sog;
pub(super) mod splat;
mod system;
pub(super) mod table;

pub use samples::{Cloud, Splat, TableColumns};
pub use system::FOOT;
