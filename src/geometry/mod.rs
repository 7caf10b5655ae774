//! Plain geometry, shared by the readers, the capture and the renderer.

mod bounds;
mod branches;
mod clip;
mod index;
#[cfg(feature = "app")]
mod places;
#[cfg(feature = "app")]
pub mod solids;
mod tree;
mod triangle;

pub use bounds::{Bounds, middle};
#[cfg(feature = "app")]
pub use clip::Plane;
pub use clip::clip_by;
pub use index::TriangleIndex;
#[cfg(feature = "app")]
pub use index::{Hit, Triangles};
#[cfg(feature = "app")]
pub use places::{Placement, Pose, UP_AXES, Up, Volume, heading, turn_between, yaw_of};
pub use triangle::{Corners, area_normal, centroid, fan};
#[cfg(feature = "app")]
pub use triangle::{is_within, nearest_on_edge, shares_of};

/// How far from the origin a level may reach, in metres. Heights would overflow beyond it.
pub const MAX_COORDINATE: f64 = 200_000.0;
