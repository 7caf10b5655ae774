//! A bounding-volume tree over runs of triangles.

use std::hash::BuildHasher;
use std::ops::Range;

use glam::{DAffine3, DVec3, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use rustc_hash::FxBuildHasher;

use super::bounds::Bounds;
use super::branches::Branches;

/// The most triangles in a run.
const RUN: u32 = 8;
/// Padding of a box, as a share of its distance from the centre: covers rounding to 32 bits.
const BOX_PADDING: f32 = 4.0 * f32::EPSILON;
/// Each side of a box moves out at random by up to this share of its size. The builder joins only
/// one pair of equal boxes in a round, so a pile of copies would take quadratic time.
const BOX_JITTER: f32 = 0.01;

/// Triangles that follow one another in a file mostly lie together, so a leaf is a run of them.
/// That leaves an eighth of the boxes to sort and to keep.
#[derive(Clone)]
pub struct Tree {
    branches: Branches,
    /// Where each run begins, and where the last one ends.
    starts: Vec<u32>,
    /// Into the space of the boxes, whose origin lies among the triangles so that 32 bits are enough.
    inwards: DAffine3,
}

fn covering(bounds: Bounds) -> Aabb {
    let (min, max) = (bounds.min.as_vec3a(), bounds.max.as_vec3a());
    let padding = (min.abs().max(max.abs()) + f32::EPSILON) * BOX_PADDING;
    Aabb::new(min - padding.max_element(), max + padding.max_element())
}

fn jittered(aabb: Aabb, seed: u64) -> Aabb {
    let stir = |seed: u64| FxBuildHasher.hash_one(FxBuildHasher.hash_one(seed));
    let shares = |seed| {
        let [x, y, z, _] = bytemuck::cast::<_, [u16; 4]>(stir(seed)).map(f32::from);
        Vec3A::new(x, y, z) / f32::from(u16::MAX)
    };
    let most = aabb.diagonal() * BOX_JITTER + aabb.max.abs() * BOX_PADDING;
    Aabb::new(aabb.min - most * shares(2 * seed), aabb.max + most * shares(2 * seed + 1))
}

impl Tree {
    /// Over the triangles that have these boxes, and lie about `centre`.
    pub fn new(triangles: impl Iterator<Item = Bounds>, centre: DVec3) -> Self {
        let (mut boxes, mut starts, mut count) = (Vec::<Aabb>::new(), Vec::new(), 0);
        let mut area = 0.0;
        for bounds in triangles {
            let own = covering(bounds.shifted(-centre));
            area += own.half_area();
            // A run's box is met no more often than its triangles' own boxes would be.
            match boxes
                .last_mut()
                .filter(|run| count % RUN != 0 && run.union(&own).half_area() <= area)
            {
                Some(run) => *run = run.union(&own),
                None => {
                    boxes.push(own);
                    starts.push(count);
                    area = own.half_area();
                }
            }
            count += 1;
        }
        starts.push(count);
        boxes.iter_mut().zip(0..).for_each(|(aabb, seed)| *aabb = jittered(*aabb, seed));
        let bvh = PlocBuilder::with_capacity(boxes.len()).build(
            PlocSearchDistance::Minimum,
            &boxes,
            (0..boxes.len() as u32).collect(),
            SortPrecision::U64,
            0,
        );
        Self { branches: Branches::of(&bvh), starts, inwards: DAffine3::from_translation(-centre) }
    }

    /// Follows triangles that have been moved, turned and scaled alike along every axis.
    #[cfg(feature = "app")]
    pub fn follow(&mut self, moved: DAffine3) {
        self.inwards *= moved.inverse();
    }

    /// Visits the triangles whose boxes touch `bounds`, and a few of their neighbours.
    pub fn for_each_near(&self, bounds: Bounds, mut visit: impl FnMut(usize)) {
        let (matrix, far) = (self.inwards.matrix3.abs(), DVec3::splat(f32::MAX.into()) / 1e9);
        let bounds = Bounds::new(bounds.min.max(-far), bounds.max.min(far));
        let [min, max] = [bounds.min, bounds.max].map(|at| self.inwards.transform_point3(at));
        // A turn that is not along the axes needs the whole box.
        let is_square = matrix.x_axis.max_element() == matrix.x_axis.element_sum()
            && matrix.y_axis.max_element() == matrix.y_axis.element_sum();
        let inner = if is_square {
            Bounds::of([min, max])
        } else {
            Bounds::around(min.midpoint(max), matrix * bounds.size() / 2.0)
        };
        self.branches.for_each_touching(covering(inner), |run| self.run(run).for_each(&mut visit));
    }

    /// Visits the runs that a ray may meet within `limit`. `visit` gives the limit from then on.
    #[cfg(feature = "app")]
    #[inline]
    pub fn for_each_along(
        &self,
        origin: DVec3,
        direction: DVec3,
        limit: f64,
        mut visit: impl FnMut(Range<usize>) -> f64,
    ) {
        // The direction keeps the scale that it is given here, so distances are the same in both spaces.
        let direction = self.inwards.transform_vector3(direction).as_vec3();
        let origin = self.inwards.transform_point3(origin).as_vec3();
        let reach = |limit: f64| (limit as f32 * (1.0 + BOX_PADDING)).min(f32::MAX);
        self.branches
            .for_each_along(origin, direction, reach(limit), |run| reach(visit(self.run(run))));
    }

    #[inline]
    fn run(&self, run: usize) -> Range<usize> {
        self.starts[run] as usize..self.starts[run + 1] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pile_of_copies_makes_a_shallow_tree() {
        for offset in [0.0, 5000.0] {
            let tile =
                Bounds::of([DVec3::ZERO, DVec3::new(1.0, 0.0, 1.0)]).shifted(DVec3::splat(offset));
            let depth = Tree::new(std::iter::repeat_n(tile, 30_000), DVec3::ZERO).branches.depth();
            assert!(depth < 150, "{depth} deep");
        }
    }
}
