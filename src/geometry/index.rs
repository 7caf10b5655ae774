//! A bounding-volume tree over triangles, for box and ray queries. Walking never uses it.

use std::hash::BuildHasher;

use glam::{DVec3, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::leaf_collapser::collapse;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use obvhs::ray::{Ray, RayHit};
use rustc_hash::FxBuildHasher;

use super::{Bounds, Corners};

const LEAF_TRIANGLES: u32 = 8;
/// What visiting a node costs, in triangles tested.
const NODE_COST: f32 = 3.0;
/// Padding of a box, as a share of its distance from the origin: covers rounding to 32 bits.
const BOX_PADDING: f32 = 4.0 * f32::EPSILON;
/// Each side of a box moves out at random by up to this share of its size. The builder joins only
/// one pair of equal boxes in a round, so a pile of copies would take quadratic time.
const BOX_JITTER: f32 = 0.01;

/// Triangles, and a tree that finds them by place.
pub struct TriangleIndex {
    triangles: Vec<Corners>,
    bounds: Bounds,
    tree: Bvh2,
}

/// Where a ray met a triangle.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub triangle: usize,
    pub distance: f64,
    /// The ray came from the triangle's counter-clockwise side.
    pub front: bool,
}

fn covering(bounds: Bounds) -> Aabb {
    let (min, max) = (bounds.min.as_vec3a(), bounds.max.as_vec3a());
    let padding = (min.abs().max(max.abs()) + 1.0) * BOX_PADDING;
    Aabb::new(min - padding, max + padding)
}

fn jittered(aabb: Aabb, seed: u64) -> Aabb {
    let stir = |seed: u64| FxBuildHasher.hash_one(FxBuildHasher.hash_one(seed));
    let shares = |seed| {
        let [x, y, z, _] = bytemuck::cast::<_, [u16; 4]>(stir(seed)).map(f32::from);
        Vec3A::new(x, y, z) / f32::from(u16::MAX)
    };
    let most = aabb.diagonal() * BOX_JITTER + (aabb.max.abs() + 1.0) * BOX_PADDING;
    Aabb::new(aabb.min - most * shares(2 * seed), aabb.max + most * shares(2 * seed + 1))
}

impl TriangleIndex {
    pub fn new(triangles: Vec<Corners>) -> Self {
        let bounds = Bounds::of(triangles.iter().flatten().copied());
        let boxes = triangles.iter().zip(0..);
        let boxes: Vec<_> =
            boxes.map(|(&corners, at)| jittered(covering(Bounds::of(corners)), at)).collect();
        let numbers = (0..boxes.len() as u32).collect();
        let mut tree = PlocBuilder::with_capacity(boxes.len()).build(
            PlocSearchDistance::Minimum,
            &boxes,
            numbers,
            SortPrecision::U64,
            0,
        );
        collapse(&mut tree, LEAF_TRIANGLES, NODE_COST);
        Self { triangles, bounds, tree }
    }

    pub fn triangles(&self) -> &[Corners] {
        &self.triangles
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Visits every triangle whose box touches `bounds`, and a few of their neighbours.
    pub fn for_each_near(&self, bounds: Bounds, mut visit: impl FnMut(&Corners)) {
        self.tree.aabb_traverse(covering(bounds), |tree, leaf| {
            self.members(&tree.nodes[leaf as usize])
                .for_each(|number| visit(&self.triangles[number]));
            true
        });
    }

    /// The nearest hit within `limit` metres along the unit `direction`.
    pub fn cast(&self, origin: DVec3, direction: DVec3, limit: f64) -> Option<Hit> {
        let mut nearest = None;
        self.trace(origin, direction, limit, |hit| nearest.insert(hit).distance);
        nearest
    }

    /// Whether anything lies within `limit` metres along the unit `direction`.
    pub fn is_blocked(&self, origin: DVec3, direction: DVec3, limit: f64) -> bool {
        let mut blocked = false;
        self.trace(origin, direction, limit, |_| {
            blocked = true;
            0.0
        });
        blocked
    }

    /// Reports hits in no set order. `on_hit` returns the distance that is still of interest.
    pub fn trace(
        &self,
        origin: DVec3,
        direction: DVec3,
        mut limit: f64,
        mut on_hit: impl FnMut(Hit) -> f64,
    ) {
        let reach = |limit: f64| (limit as f32 * (1.0 + BOX_PADDING)).min(f32::MAX);
        let ray = Ray::new(origin.as_vec3a(), direction.as_vec3a(), 0.0, reach(limit));
        self.tree.ray_traverse(ray, &mut RayHit::none(), |_, slot| {
            let triangle = self.tree.primitive_indices[slot] as usize;
            if let Some((distance, front)) = meet(&self.triangles[triangle], origin, direction)
                && distance < limit
            {
                limit = on_hit(Hit { triangle, distance, front });
            }
            // Only a limit behind the origin keeps the ray out of the boxes that it starts in.
            if limit > 0.0 { reach(limit) } else { f32::MIN }
        });
    }

    fn members(&self, leaf: &Bvh2Node) -> impl Iterator<Item = usize> {
        let slots = leaf.first_index..leaf.first_index + leaf.prim_count;
        slots.map(|slot| self.tree.primitive_indices[slot as usize] as usize)
    }
}

/// The Möller-Trumbore test: the distance to the triangle, and whether its front was met.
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

    #[test]
    fn a_pile_of_copies_makes_a_shallow_tree() {
        for offset in [0.0, 5000.0] {
            let tree = TriangleIndex::new(vec![TILE.map(|at| at + offset); 30_000]).tree;
            assert!(tree.depth(0) < 300, "{} deep", tree.depth(0));
        }
    }
}
