//! Planes, and cutting convex polygons by them.

use glam::DVec3;

/// The points where `normal . point == distance`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg(feature = "app")]
pub struct Plane {
    pub normal: DVec3,
    pub distance: f64,
}

#[cfg(feature = "app")]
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

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: [DVec3; 4] = [DVec3::ZERO, DVec3::X, DVec3::new(1.0, 0.0, 1.0), DVec3::Z];

    fn clipped(excess: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
        let mut kept = vec![DVec3::NAN];
        clip_by(&SQUARE, &mut kept, excess);
        kept
    }

    #[test]
    fn a_cut_keeps_one_side_and_adds_its_own_corners() {
        let cut = DVec3::X * 0.25;
        assert_eq!(clipped(|at| at.x - 0.25), [DVec3::ZERO, cut, cut + DVec3::Z, DVec3::Z]);
        assert_eq!(clipped(|at| at.x + 1.0), []);
    }

    #[test]
    fn corners_on_the_plane_are_kept_once() {
        assert_eq!(clipped(|at| at.x - 1.0), SQUARE);
        assert_eq!(clipped(|at| at.x - at.z).len(), 3);
    }
}
