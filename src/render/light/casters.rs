//! The triangles that cast shadows, laid out so that a ray tests four at once.

use glam::DVec3;
use rayon::prelude::*;
use wide::f32x4;

use crate::formats::{Finish, Material, Surface};
use crate::geometry::{Hit, TriangleIndex};
use crate::level::Level;

/// A material darker than this is black.
const BLACK: f32 = 0.12;
/// A triangle reaches past its edges by this share of its size, so that no ray slips between two.
const OVERLAP: f32 = 1e-5;

/// Four vectors, by their coordinates.
type Vectors = [f32x4; 3];

/// Four triangles that follow one another in the mesh. One that casts no shadow has no area here.
struct Pack {
    /// The first corners are counted from this point, so that 32 bits are enough.
    origin: DVec3,
    first_corners: Vectors,
    edges: [Vectors; 2],
}

pub struct Casters {
    index: TriangleIndex,
    packs: Vec<Pack>,
}

/// Whether a material stops light. The sky's faces do, since nothing lies beyond them.
pub fn casts_shadow(material: &Material) -> bool {
    // A mesh's sky dome and its lampshades shine by themselves.
    let shines =
        material.prelit || material.glow.max_element() > 0.5 && material.glow_image.is_none();
    // A black hull that is turned inside out draws a cartoon's outlines.
    let is_outline = material.single_sided
        && material.image.is_none()
        && material.tint.truncate().max_element() < BLACK;
    material.finish == Finish::Sky || (material.finish == Finish::Matte && !shines && !is_outline)
}

impl Casters {
    pub fn of(level: &Level) -> Self {
        let (mesh, casts) =
            (level.still(), Vec::from_iter(level.materials.iter().map(casts_shadow)));
        let is_caster = |surface: &Surface| surface.material.is_some_and(|own| casts[own as usize]);
        let packs = mesh.surfaces().par_chunks(4).enumerate().map(|(pack, surfaces)| {
            let origin = mesh.corners(4 * pack)[0];
            let four = [0, 1, 2, 3].map(|lane| match surfaces.get(lane) {
                Some(surface) if is_caster(surface) => mesh.corners(4 * pack + lane),
                _ => [origin; 3],
            });
            let lanes =
                |four: [DVec3; 4]| [0, 1, 2].map(|axis| four.map(|it| it[axis] as f32).into());
            let edges = [1, 2].map(|end| lanes(four.map(|own| own[end] - own[0])));
            Pack { origin, first_corners: lanes(four.map(|own| own[0] - origin)), edges }
        });
        let (index, packs) = rayon::join(|| mesh.index(is_caster), || packs.collect());
        Self { index, packs }
    }

    /// The nearest hit within `limit` metres along the unit `direction`.
    pub fn cast(&self, origin: DVec3, direction: DVec3, limit: f64) -> Option<Hit> {
        Hit::nearest(|on_hit| self.trace(origin, direction, limit, on_hit))
    }

    pub fn is_blocked(&self, origin: DVec3, direction: DVec3, limit: f64) -> bool {
        Hit::any(|on_hit| self.trace(origin, direction, limit, on_hit))
    }

    /// Reports hits in no set order. `on_hit` returns the distance that is still of interest.
    #[inline]
    pub fn trace(
        &self,
        origin: DVec3,
        direction: DVec3,
        mut limit: f64,
        mut on_hit: impl FnMut(Hit) -> f64,
    ) {
        let way = splat(direction);
        self.index.for_each_along(origin, direction, limit, |run| {
            for number in run.start / 4..run.end.div_ceil(4) {
                let (distances, facings) = self.packs[number].meet(origin, way);
                if distances.simd_lt(f32x4::splat(limit as f32)).none() {
                    continue;
                }
                for (lane, distance) in distances.to_array().map(f64::from).into_iter().enumerate()
                {
                    if distance < limit {
                        let front = facings.as_array()[lane] > 0.0;
                        limit = on_hit(Hit { triangle: 4 * number + lane, distance, front });
                    }
                }
            }
            limit
        });
    }
}

impl Pack {
    /// The distance to each triangle, which is infinite for one that is missed, and a number that is
    /// positive where the ray meets the front.
    #[inline(always)]
    fn meet(&self, origin: DVec3, way: Vectors) -> (f32x4, f32x4) {
        let (origin, [first, second]) = (splat(origin - self.origin), self.edges);
        let from_corner = [0, 1, 2].map(|axis| origin[axis] - self.first_corners[axis]);
        let (across, along) = (cross(way, second), cross(from_corner, first));
        let facing = dot(first, across);
        let scale = 1.0 / facing;
        let (u, v) = (dot(from_corner, across) * scale, dot(way, along) * scale);
        let distance = dot(second, along) * scale;
        let is_inside = |share: f32x4| share.simd_ge(f32x4::splat(-OVERLAP));
        let is_met = is_inside(u) & is_inside(v) & is_inside(1.0 - u - v);
        ((is_met & distance.simd_gt(f32x4::ZERO)).select(distance, f32x4::INFINITY), facing)
    }
}

#[inline(always)]
fn splat(vector: DVec3) -> Vectors {
    [vector.x, vector.y, vector.z].map(|part| f32x4::splat(part as f32))
}

#[inline(always)]
fn dot(a: Vectors, b: Vectors) -> f32x4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross(a: Vectors, b: Vectors) -> Vectors {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
