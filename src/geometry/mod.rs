//! Plain geometry, shared by the readers, the capture and the renderer.

mod bounds;
mod clip;
mod index;
#[cfg(feature = "app")]
mod places;
#[cfg(feature = "app")]
pub mod solids;

pub use bounds::Bounds;
pub use clip::{Plane, clip_by};
pub use index::TriangleIndex;
#[cfg(feature = "app")]
pub use places::{Pose, UP_AXES, Up, Volume};

use glam::DVec3;

/// How far from the origin a level may reach, in metres. Heights would overflow beyond it.
pub const MAX_COORDINATE: f64 = 200_000.0;

/// The corners of a triangle, in metres.
pub type Corners = [DVec3; 3];

/// The triangle's normal, twice as long as its area. It faces the counter-clockwise side.
pub fn area_normal([a, b, c]: &Corners) -> DVec3 {
    (b - a).cross(c - a)
}

/// The mean of some points.
pub fn centroid(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

/// The triangles of a convex polygon.
pub fn fan<T: Copy>(polygon: &[T]) -> impl Iterator<Item = [T; 3]> {
    (2..polygon.len()).map(move |i| [polygon[0], polygon[i - 1], polygon[i]])
}

/// The level direction of a heading. Yaw 0 faces -Z, and yaw grows turning left.
pub fn heading(yaw: f64) -> DVec3 {
    DVec3::new(-yaw.sin(), 0.0, -yaw.cos())
}

/// The heading that faces along `direction`.
pub fn yaw_of(direction: DVec3) -> f64 {
    (-direction.x).atan2(-direction.z)
}

/// The shorter turn from one heading to another.
pub fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + std::f64::consts::PI).rem_euclid(std::f64::consts::TAU) - std::f64::consts::PI
}
