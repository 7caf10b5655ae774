//! What hides the figure without stopping it: a door that is walked through, a false wall, murky water.
//! The eye keeps short of these, but may follow the figure through them.

use std::sync::Arc;

use glam::DVec3;

use crate::formats::{Finish, Triangle};
use crate::geometry::{TriangleIndex, area_normal};
use crate::level::Level;

/// Smaller triangles than this, in square metres, are of leaves and ornaments, which hide little.
const LEAST_AREA: f64 = 0.1;

#[derive(Clone, Default)]
pub struct Veils(Option<Arc<TriangleIndex>>);

impl Veils {
    pub fn of(level: &Level) -> Self {
        let is_opaque = |material: u32| {
            matches!(level.materials[material as usize].finish, Finish::Matte | Finish::Glowing)
        };
        let hides = |triangle: &Triangle| {
            !triangle.surface.solid
                && triangle.surface.material.is_some_and(is_opaque)
                && area_normal(&triangle.corners).length() / 2.0 > LEAST_AREA
        };
        let triangles = level.still().iter().filter(hides).map(|triangle| triangle.corners);
        Self(Some(Arc::new(TriangleIndex::new(triangles.collect()))))
    }

    /// The distance along a ray to the first veil, if one is within `limit` metres.
    pub fn distance(&self, from: DVec3, direction: DVec3, limit: f64) -> Option<f64> {
        Some(self.0.as_ref()?.cast(from, direction, limit)?.distance)
    }
}
