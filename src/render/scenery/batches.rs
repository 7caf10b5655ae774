//! A level's vertices, in batches that are each drawn in one call.

use std::ops::Range;

use glam::{DVec2, DVec3, IVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::creases;
use super::prepared::{Scenery, is_huge, plain_shade};
use crate::formats::{Attributes, Finish, STILL, Surface, Triangle, UNCOLOURED};
use crate::geometry::{Bounds, area_normal, centroid, clip_by, fan, shares_of};

/// Triangles are culled and sorted in boxes of this many metres at least.
const CHUNK: f64 = 8.0;
/// A large level has this many chunks along its side at most.
const CHUNKS_ACROSS: f64 = 12.0;
/// A chunk is never larger than this, in metres, or its 32-bit positions would visibly wobble.
const MAX_CHUNK: f64 = 1000.0;
/// The side of a square of the grid on untextured meshes, in metres.
const GRID_SIZE: f64 = 2.0;
/// The byte that a shade of 1 is stored as.
const FULL_SHADE: f32 = 200.0;
pub const VERTEX_LAYOUT: [i32; 4] = [3, 4, 3, 3];

/// Position from the batch's origin; texture coordinates, and six bytes in two numbers; the lightmap's
/// three; the second texture coordinates, and the normal's three bytes.
type Vertex = [f32; 13];

pub struct Batch {
    pub model: usize,
    pub material: usize,
    /// The backs of the triangles are not drawn.
    pub one_sided: bool,
    /// Some corners have a colour of their own.
    pub coloured: bool,
    /// The light is baked at the corners, and not on charts.
    pub probed: bool,
    pub origin: DVec3,
    pub bounds: Bounds,
    pub indices: Range<usize>,
}

#[derive(Default)]
pub struct Batches {
    pub list: Vec<Batch>,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

/// What triangles must have in common to be in one batch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BatchKey {
    model: u32,
    chunk: [i32; 3],
    material: u32,
    one_sided: bool,
    probed: bool,
}

/// A triangle with what is known of it beyond the level's own record.
struct DrawnTriangle {
    triangle: Triangle,
    /// Each corner's number in its model's smoothing, if it has one, and its normal.
    smooth: Option<[u32; 3]>,
    normals: [Vec3; 3],
    chart: Option<usize>,
    /// A bit for each corner whose opposite edge is a crease.
    creases: u8,
}

impl Batches {
    /// All that is drawn but the huge triangles.
    pub fn of(scenery: &Scenery) -> Self {
        let level = &scenery.stage.level;
        // Scenery that is only to be looked at from afar does not count.
        let chunk = (scenery.stage.index().bounds().size().max_element() / CHUNKS_ACROSS)
            .clamp(CHUNK, MAX_CHUNK);
        let group = || {
            let mut runs = std::collections::BTreeMap::<BatchKey, Vec<u32>>::new();
            for (model, mesh) in level.models.iter().enumerate() {
                let keys = mesh.faces().enumerate().filter_map(|(number, (corners, surface))| {
                    let is_fixed = model != STILL || scenery.huge.is_empty() || !is_huge(corners);
                    let key = key_of(scenery, surface).filter(|_| is_fixed)?;
                    let chunk = (centroid(&corners) / chunk).floor().as_ivec3().to_array();
                    let probed = scenery.atlas.is_probed(model, number);
                    Some((BatchKey { model: model as u32, chunk, probed, ..key }, number as u32))
                });
                keys.for_each(|(key, number)| runs.entry(key).or_default().push(number));
            }
            runs
        };
        let is_bare = |surface: &Surface| {
            surface.material.is_some_and(|own| scenery.looks[own as usize].bare)
        };
        let (runs, creases) = rayon::join(group, || creases::find(level.still(), is_bare));
        let batches = runs.into_par_iter().map(|(key, numbers)| {
            let (model, origin) = (key.model as usize, IVec3::from(key.chunk).as_dvec3() * chunk);
            let drawn =
                numbers.into_iter().map(|number| number as usize).map(|number| DrawnTriangle {
                    triangle: level.models[model].get(number),
                    smooth: Some(scenery.smoothings[model].triangles[number]),
                    normals: scenery.smoothings[model].normals(number),
                    chart: scenery.atlas.chart_of(model, number),
                    creases: if model == STILL { creases[number] } else { 0 },
                });
            Self::single(scenery, key, origin, drawn)
        });
        Self::joined(batches.collect())
    }

    /// The parts of the huge triangles that lie within `range` metres of `anchor`.
    pub fn around(scenery: &Scenery, anchor: DVec3, range: f64) -> Self {
        let batches = scenery.huge.iter().filter_map(|&number| {
            let whole = scenery.stage.level.still().get(number);
            let (mut polygon, mut kept) = (whole.corners.to_vec(), Vec::new());
            for side in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                clip_by(&polygon, &mut kept, |corner| side.dot(corner - anchor) - range);
                std::mem::swap(&mut polygon, &mut kept);
            }
            let uv_at = |point: DVec3| -> DVec2 {
                let shares = shares_of(&whole.corners, point);
                (0..3).map(|corner| whole.attributes[corner].uv.as_dvec2() * shares[corner]).sum()
            };
            let repeats = uv_at(*polygon.get(2)?).floor();
            let attributes = |corner| Attributes {
                uv: (uv_at(corner) - repeats).as_vec2(),
                ..whole.attributes[0]
            };
            let pieces = fan(&polygon).map(|corners| DrawnTriangle {
                triangle: Triangle { corners, attributes: corners.map(attributes), ..whole },
                smooth: None,
                normals: [area_normal(&whole.corners).normalize_or(DVec3::Y).as_vec3(); 3],
                chart: None,
                creases: 0,
            });
            Some(Self::single(scenery, key_of(scenery, &whole.surface)?, anchor, pieces))
        });
        Self::joined(batches.collect())
    }

    fn single(
        scenery: &Scenery,
        key: BatchKey,
        origin: DVec3,
        triangles: impl Iterator<Item = DrawnTriangle>,
    ) -> Self {
        let (mut own, mut known) = (Self::default(), FxHashMap::default());
        let (material, mut bounds, mut coloured) = (key.material as usize, Bounds::EMPTY, false);
        for drawn in triangles {
            let Triangle { corners, attributes, .. } = drawn.triangle;
            bounds = bounds.union(Bounds::of(corners));
            // The grid lies along the two axes that the triangle faces least.
            let grid_axis = scenery.looks[material]
                .bare
                .then(|| area_normal(&corners).abs().max_position() as u8);
            for corner in 0..3 {
                coloured |= attributes[corner].colour != UNCOLOURED;
                let off_creases = !drawn.creases | 1 << corner;
                let mut add = || {
                    own.vertices
                        .push(vertex(scenery, &drawn, corner, origin, grid_axis, key.probed));
                    own.vertices.len() as u32 - 1
                };
                let index = match drawn.smooth {
                    Some(smooth) => {
                        let chart = drawn.chart.map_or(u32::MAX, |chart| chart as u32);
                        *known
                            .entry((smooth[corner], chart, off_creases, grid_axis))
                            .or_insert_with(add)
                    }
                    None => add(),
                };
                own.indices.push(index);
            }
        }
        coloured &= !scenery.stage.level.materials[material].lacks_image;
        let BatchKey { model, one_sided, probed, .. } = key;
        let indices = 0..own.indices.len();
        own.list.push(Batch {
            model: model as usize,
            material,
            one_sided,
            coloured,
            probed,
            origin,
            bounds,
            indices,
        });
        own
    }

    fn joined(parts: Vec<Self>) -> Self {
        let mut all = Self::default();
        all.vertices.reserve_exact(parts.iter().map(|part| part.vertices.len()).sum());
        all.indices.reserve_exact(parts.iter().map(|part| part.indices.len()).sum());
        for part in parts {
            let (first_vertex, first) = (all.vertices.len() as u32, all.indices.len());
            all.vertices.extend(part.vertices);
            all.indices.extend(part.indices.into_iter().map(|index| first_vertex + index));
            all.list.extend(
                part.list
                    .into_iter()
                    .map(|batch| Batch { indices: first..all.indices.len(), ..batch }),
            );
        }
        all
    }
}

/// `None` if it is not drawn.
fn key_of(scenery: &Scenery, surface: &Surface) -> Option<BatchKey> {
    let own = &scenery.stage.level.materials[surface.material? as usize];
    // A liquid is also seen from within.
    let one_sided = own.single_sided
        || (surface.on_brush && (surface.solid || own.finish != Finish::Translucent));
    Some(BatchKey {
        model: 0,
        chunk: [0; 3],
        material: surface.material?,
        one_sided,
        probed: false,
    })
}

fn vertex(
    scenery: &Scenery,
    drawn: &DrawnTriangle,
    corner: usize,
    origin: DVec3,
    grid_axis: Option<u8>,
    probed: bool,
) -> Vertex {
    let (point, own, normal) =
        (drawn.triangle.corners[corner], drawn.triangle.attributes[corner], drawn.normals[corner]);
    let uv = grid_axis.map_or(own.uv, |axis| {
        let in_squares = point / GRID_SIZE - (origin / GRID_SIZE).floor();
        [in_squares.zy(), in_squares.xz(), in_squares.xy()][usize::from(axis)].as_vec2()
    });
    let [place, first, span] = match (drawn.chart, drawn.smooth) {
        (Some(chart), _) => scenery.atlas.packed(chart, point),
        (None, Some(smooth)) if probed => scenery.atlas.packed_probe(smooth[corner]),
        _ => [0.0; 3],
    };
    // 32 bits hold a number of three bytes exactly.
    let joined = |[a, b, c]: [u8; 3]| u32::from_le_bytes([a, b, c, 0]) as f32;
    let ([r, g, b, opacity], shade) =
        (own.colour, (plain_shade(normal.into()) * FULL_SHADE + 0.5) as u8);
    let [colour, rest] = [[r, g, b], [opacity, shade, !drawn.creases | 1 << corner]].map(joined);
    let (at, normal) = (
        (point - origin).as_vec3(),
        joined((normal * 127.0 + 128.5).to_array().map(|part| part as u8)),
    );
    [
        at.x,
        at.y,
        at.z,
        uv.x,
        uv.y,
        colour,
        rest,
        place,
        first,
        span,
        own.second_uv.x,
        own.second_uv.y,
        normal,
    ]
}
