//! Triangles, and finding them by a box or a ray. Walking never does.

use std::sync::{Arc, OnceLock};

#[cfg(feature = "app")]
use glam::DAffine3;
use glam::DVec3;

use super::bounds::{Bounds, middle};
use super::tree::Tree;
use super::triangle::Corners;

/// Triangles that share their corners.
#[derive(Clone, Default)]
pub struct Triangles {
    positions: Vec<DVec3>,
    indices: Vec<[u32; 3]>,
    /// Built when it is first needed.
    tree: OnceLock<Tree>,
}

impl Triangles {
    #[inline]
    pub fn corners(&self, triangle: usize) -> Corners {
        let [a, b, c] = self.indices[triangle];
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// A point among most of the corners, however far a few of them stray.
    pub fn median(&self) -> DVec3 {
        middle(&self.positions)
    }

    fn tree(&self) -> &Tree {
        let boxes = (0..self.indices.len()).map(|triangle| Bounds::of(self.corners(triangle)));
        self.tree.get_or_init(|| Tree::new(boxes, self.median()))
    }
}

#[cfg(feature = "app")]
impl Triangles {
    pub fn positions(&self) -> &[DVec3] {
        &self.positions
    }

    /// Each triangle's corners, as places among the positions.
    pub fn indices(&self) -> &[[u32; 3]] {
        &self.indices
    }

    /// Builds the tree now, and not at the first query.
    pub fn prepare(&self) {
        self.tree();
    }

    pub fn add_position(&mut self, position: DVec3) -> u32 {
        self.positions.push(position);
        self.positions.len() as u32 - 1
    }

    pub fn add(&mut self, indices: [u32; 3]) {
        self.indices.push(indices);
        self.tree.take();
    }

    /// Moves every corner by `place`, which is `affine` but for rounding. The tree is kept.
    pub fn transform(&mut self, affine: DAffine3, place: impl Fn(DVec3) -> DVec3) {
        self.positions.iter_mut().for_each(|position| *position = place(*position));
        self.tree.get_mut().into_iter().for_each(|tree| tree.follow(affine));
    }
}

/// Some of a mesh's triangles, to be found by place. All the indexes of a mesh share one tree.
#[derive(Clone)]
pub struct TriangleIndex {
    all: Arc<Triangles>,
    members: Vec<bool>,
    bounds: Bounds,
}

/// Where a ray met a triangle.
#[derive(Clone, Copy, Debug)]
#[cfg(feature = "app")]
pub struct Hit {
    /// Its number among all the mesh's triangles.
    pub triangle: usize,
    pub distance: f64,
    /// The ray came from the triangle's counter-clockwise side.
    pub front: bool,
}

/// Is told of each hit, and returns the distance that is still of interest.
#[cfg(feature = "app")]
type OnHit<'a> = &'a mut dyn FnMut(Hit) -> f64;

#[cfg(feature = "app")]
impl Hit {
    /// The nearest of the hits that `trace` reports.
    #[inline]
    pub fn nearest(trace: impl FnOnce(OnHit)) -> Option<Self> {
        let mut nearest = None;
        trace(&mut |hit| nearest.insert(hit).distance);
        nearest
    }

    /// Whether `trace` reports a hit. It is stopped at the first.
    #[inline]
    pub fn any(trace: impl FnOnce(OnHit)) -> bool {
        Self::nearest(|on_hit| trace(&mut |hit| on_hit(Self { distance: 0.0, ..hit }))).is_some()
    }
}

impl TriangleIndex {
    pub fn new(triangles: Vec<Corners>) -> Self {
        let indices = Vec::from_iter(
            (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)),
        );
        let all =
            Triangles { positions: triangles.into_flattened(), indices, tree: OnceLock::new() };
        Self::among(&Arc::new(all), |_| true)
    }

    pub fn among(all: &Arc<Triangles>, is_member: impl FnMut(usize) -> bool) -> Self {
        let members = Vec::from_iter((0..all.indices.len()).map(is_member));
        let mut is_used = vec![false; all.positions.len()];
        for (corners, _) in all.indices.iter().zip(&members).filter(|pair| *pair.1) {
            corners.iter().for_each(|&corner| is_used[corner as usize] = true);
        }
        let used = all.positions.iter().zip(is_used).filter(|pair| pair.1);
        Self { all: all.clone(), members, bounds: Bounds::of(used.map(|pair| *pair.0)) }
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Visits every triangle whose box touches `bounds`, and a few of their neighbours, each with its number.
    pub fn for_each_near(&self, bounds: Bounds, mut visit: impl FnMut(usize, &Corners)) {
        self.all.tree().for_each_near(bounds, |triangle| {
            if self.members[triangle] {
                visit(triangle, &self.all.corners(triangle));
            }
        });
    }
}

#[cfg(feature = "app")]
impl TriangleIndex {
    pub fn triangles(&self) -> impl Iterator<Item = Corners> + Clone {
        self.numbers().map(|at| self.all.corners(at))
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.members.len()).filter(|&at| self.members[at])
    }

    pub fn is_empty(&self) -> bool {
        self.bounds.is_empty()
    }

    #[inline]
    pub fn corners(&self, triangle: usize) -> Corners {
        self.all.corners(triangle)
    }

    /// The nearest hit within `limit` metres along the unit `direction`.
    pub fn cast(&self, origin: DVec3, direction: DVec3, limit: f64) -> Option<Hit> {
        Hit::nearest(|on_hit| self.trace(origin, direction, limit, on_hit))
    }

    /// Whether anything lies within `limit` metres along the unit `direction`.
    pub fn is_blocked(&self, origin: DVec3, direction: DVec3, limit: f64) -> bool {
        Hit::any(|on_hit| self.trace(origin, direction, limit, on_hit))
    }

    /// Whether nothing lies between two points.
    pub fn is_clear(&self, from: DVec3, to: DVec3) -> bool {
        let (direction, distance) = (to - from).normalize_and_length();
        distance == 0.0 || !self.is_blocked(from, direction, distance)
    }

    /// Reports hits in no set order. `on_hit` returns the distance that is still of interest.
    pub fn trace(
        &self,
        origin: DVec3,
        direction: DVec3,
        mut limit: f64,
        mut on_hit: impl FnMut(Hit) -> f64,
    ) {
        self.for_each_along(origin, direction, limit, |run| {
            for triangle in run.filter(|&triangle| self.members[triangle]) {
                if let Some((distance, front)) =
                    meet(&self.all.corners(triangle), origin, direction)
                    && distance < limit
                {
                    limit = on_hit(Hit { triangle, distance, front });
                }
            }
            limit
        });
    }

    /// Visits runs of the mesh's triangles, members or not, that a ray may meet within `limit`. `visit`
    /// gives the limit from then on.
    #[inline]
    pub fn for_each_along(
        &self,
        origin: DVec3,
        direction: DVec3,
        limit: f64,
        visit: impl FnMut(std::ops::Range<usize>) -> f64,
    ) {
        self.all.tree().for_each_along(origin, direction, limit, visit);
    }
}

/// The Möller-Trumbore test: the distance to the triangle, and whether its front was met.
#[cfg(feature = "app")]
fn meet([a, b, c]: &Corners, origin: DVec3, direction: DVec3) -> Option<(f64, bool)> {
    let (ab, ac, from_a) = (b - a, c - a, origin - a);
    let across = direction.cross(ac);
    let facing = ab.dot(across);
    let u = from_a.dot(across) / facing;
    if !(0.0..=1.0).contains(&u) {
        return None;
    }
    let along = from_a.cross(ab);
    let (v, distance) = (direction.dot(along) / facing, ac.dot(along) / facing);
    (v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some((distance, facing > 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TILE: Corners = [DVec3::ZERO, DVec3::Z, DVec3::X];

    #[test]
    fn a_ray_meets_the_nearest_triangle_within_its_limit() {
        let index =
            TriangleIndex::new(Vec::from_iter((0..50).map(|y| TILE.map(|at| at.with_y(y.into())))));
        let from = DVec3::new(0.2, 20.5, 0.2);
        let hit = index.cast(from, DVec3::NEG_Y, f64::MAX).unwrap();
        assert_eq!((hit.triangle, hit.distance, hit.front), (20, 0.5, true));
        assert!(index.is_blocked(from, DVec3::Y, 0.6) && !index.is_blocked(from, DVec3::Y, 0.4));
        assert!(TriangleIndex::new(Vec::new()).cast(from, DVec3::Y, 9.0).is_none());
    }
}
