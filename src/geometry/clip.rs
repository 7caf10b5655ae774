//! Planes, and cutting convex polygons by them.

use glam::DVec3;

/// The points where `normal . point == distance`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub normal: DVec3,
    pub distance: f64,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, distance: normal.dot(point) }
    }

    /// How far `point` lies in front of the plane.
    pub fn height_of(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.distance
    }
}

/// Writes to `kept` the part of a convex polygon where `excess` is zero or less.
pub fn clip_by(polygon: &[DVec3], kept: &mut Vec<DVec3>, excess: impl Fn(DVec3) -> f64) {
    kept.clear();
    let Some(&last) = polygon.last() else { return };
    let mut from = (last, excess(last));
    for &corner in polygon {
        let to = (corner, excess(corner));
        if from.1 * to.1 < 0.0 {
            // Always from inside to outside, so that neighbours cut a shared edge alike.
            let (inner, outer) = if from.1 < 0.0 { (from, to) } else { (to, from) };
            kept.push(inner.0 + (outer.0 - inner.0) * (inner.1 / (inner.1 - outer.1)));
        }
        if to.1 <= 0.0 {
            kept.push(corner);
        }
        from = to;
    }
}
