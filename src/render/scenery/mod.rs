//! A level made ready for drawing. It needs no GL, so it can be built off the window's thread.

mod creases;
mod exposure;
mod mipmaps;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use image::RgbaImage;
use rayon::prelude::*;

use super::light::charts::Atlas;
use crate::formats::images::{GRID_TEXELS, grid};
use crate::formats::{Finish, Format, Triangle, UNCOLOURED};
use crate::geometry::{Bounds, Corners, area_normal, centroid, clip_by, fan};
use crate::level::Level;
use crate::play::Stage;
use mipmaps::{linear, mipmaps};

/// Triangles are culled and sorted in boxes of this many metres at least.
const CHUNK: f64 = 8.0;
/// A large level has this many chunks along its side at most.
const CHUNKS_ACROSS: f64 = 12.0;
/// A triangle longer than this many metres is cut down around the eye, or 32 bits would make it swim.
const HUGE: f64 = 2000.0;
/// A chunk is never larger than this, in metres, for the same reason.
const MAX_CHUNK: f64 = 1000.0;

/// The side of a square of the grid on untextured meshes, in metres.
const GRID_SIZE: f64 = 2.0;
/// Pure white would burn out in the light, and show no shape.
const WHITEST: Vec3 = Vec3::new(0.91, 0.9, 0.885);
/// The byte that a shade of 1 is stored as.
const FULL_SHADE: f32 = 200.0;
pub const VERTEX_LAYOUT: [i32; 3] = [3, 4, 3];

/// Position from the batch's origin, texture coordinates, six bytes in two numbers, and the lightmap's three.
pub type Vertex = [f32; 10];

/// Triangles that are drawn in one call.
pub struct Batch {
    pub model: usize,
    pub material: usize,
    /// Their backs are never seen.
    pub one_sided: bool,
    /// Some of their corners have a colour of their own.
    pub coloured: bool,
    pub origin: DVec3,
    pub bounds: Bounds,
    pub vertices: Range<usize>,
}

pub struct Scenery {
    pub stage: Arc<Stage>,
    pub atlas: Atlas,
    /// Each image with its mipmaps; the first is the grid.
    pub images: Vec<Vec<Arc<RgbaImage>>>,
    /// One for each material.
    pub looks: Vec<Appearance>,
    huge: Vec<Triangle>,
}

/// What drawing and lighting need of a material.
pub struct Appearance {
    /// Places among the scenery's images.
    pub image: usize,
    pub glow_image: Option<usize>,
    /// What multiplies the image.
    pub tint: Vec4,
    /// The mean colour, in linear light.
    pub albedo: Vec3,
    /// It is an untextured part of a mesh, drawn as on an architect's model.
    pub bare: bool,
}

/// A triangle with what is known of it beyond the level's own record.
struct DrawnTriangle {
    triangle: Triangle,
    chart: Option<usize>,
    /// A bit for each corner whose opposite edge is a crease.
    creases: u8,
}

/// Brightness by the way a face looks, gamma-encoded: enough to show its shape with no lights at all.
pub fn plain_shade(normal: DVec3) -> f32 {
    (0.8 + 0.15 * normal.y + 0.15 * normal.x + 0.08 * normal.z + 0.05 * normal.y.abs()) as f32
}

fn is_huge(triangle: &Triangle) -> bool {
    Bounds::of(triangle.corners).size().max_element() > HUGE
}

impl Scenery {
    pub fn new(stage: Arc<Stage>) -> Self {
        let level = &stage.level;
        let huge: Vec<_> = level.models[0]
            .iter()
            .filter(|triangle| triangle.surface.material.is_some() && is_huge(triangle))
            .collect();
        let (atlas, (images, looks)) = rayon::join(
            || if huge.is_empty() { Atlas::of(level) } else { Atlas::default() },
            || looks_of(level),
        );
        Self { atlas, images, looks, huge, stage }
    }

    /// All that is drawn but the huge triangles.
    pub fn batches(&self) -> (Vec<Batch>, Vec<Vertex>) {
        let level = &self.stage.level;
        let chunk = (level.bounds.size().max_element() / CHUNKS_ACROSS).clamp(CHUNK, MAX_CHUNK);
        let mut drawn = Vec::new();
        for (model, triangles) in level.models.iter().enumerate() {
            drawn.par_extend((0..triangles.len()).into_par_iter().filter_map(|number| {
                let triangle = &triangles.get(number);
                let material =
                    triangle.surface.material.filter(|_| model > 0 || !is_huge(triangle))?;
                let place = (centroid(&triangle.corners) / chunk).floor().as_ivec3().to_array();
                Some(((model as u32, place, material, triangle.surface.on_brush), number as u32))
            }));
        }
        drawn.par_sort();
        let creases = creases::find(&level.models[0], |triangle| self.is_bare(triangle));
        let mut vertices = vec![Vertex::default(); drawn.len() * 3];
        let mut jobs = Vec::new();
        let (mut rest, mut first) = (&mut vertices[..], 0);
        for run in drawn.chunk_by(|a, b| a.0 == b.0) {
            jobs.extend(rest.split_off_mut(..run.len() * 3).map(|room| (run, first, room)));
            first += run.len() * 3;
        }
        let batches = jobs.into_par_iter().map(|(run, first, room)| {
            let (model, place) = (run[0].0.0 as usize, IVec3::from(run[0].0.1));
            let facets = run.iter().map(|&(_, number)| DrawnTriangle {
                triangle: level.models[model].get(number as usize),
                chart: self.atlas.chart_of(model, number as usize),
                creases: if model == 0 { creases[number as usize] } else { 0 },
            });
            self.batch(model, place.as_dvec3() * chunk, facets, first, room)
        });
        (batches.collect(), vertices)
    }

    /// The parts of the huge triangles that lie within `range` metres of `anchor`.
    pub fn batches_around(&self, anchor: DVec3, range: f64) -> (Vec<Batch>, Vec<Vertex>) {
        let (mut vertices, mut kept) = (Vec::new(), Vec::new());
        let batches = self.huge.iter().filter_map(|whole| {
            let mut polygon = whole.corners.to_vec();
            for side in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                clip_by(&polygon, &mut kept, |corner| side.dot(corner - anchor) - range);
                std::mem::swap(&mut polygon, &mut kept);
            }
            let repeats = uv_at(whole, *polygon.get(2)?).floor();
            let pieces = Vec::from_iter(fan(&polygon).map(|corners| Triangle {
                corners,
                attributes: corners.map(|corner| crate::formats::Attributes {
                    uv: (uv_at(whole, corner) - repeats).as_vec2(),
                    ..whole.attributes[0]
                }),
                ..*whole
            }));
            let facets =
                pieces.iter().map(|&triangle| DrawnTriangle { triangle, chart: None, creases: 0 });
            let first = vertices.len();
            vertices.resize(first + pieces.len() * 3, Vertex::default());
            Some(self.batch(0, anchor, facets, first, &mut vertices[first..]))
        });
        (batches.collect(), vertices)
    }

    fn is_bare(&self, triangle: &crate::formats::Surface) -> bool {
        triangle.material.is_some_and(|material| self.looks[material as usize].bare)
    }

    /// Fills `room`, which is the part of all the vertices from `first`.
    fn batch(
        &self,
        model: usize,
        origin: DVec3,
        facets: impl Iterator<Item = DrawnTriangle>,
        first: usize,
        room: &mut [Vertex],
    ) -> Batch {
        let mut batch = Batch {
            model,
            material: 0,
            one_sided: false,
            coloured: false,
            origin,
            bounds: Bounds::EMPTY,
            vertices: first..first + room.len(),
        };
        for (facet, room) in facets.zip(room.as_chunks_mut().0) {
            let triangle = facet.triangle;
            batch.material = triangle.surface.material.unwrap_or_default() as usize;
            // A liquid is also seen from within.
            batch.one_sided = triangle.surface.on_brush
                && (triangle.surface.solid
                    || self.stage.level.materials[batch.material].finish != Finish::Translucent);
            batch.coloured |= triangle.attributes.iter().any(|own| own.colour != UNCOLOURED);
            batch.bounds = batch.bounds.union(Bounds::of(triangle.corners));
            *room = self.vertices(&facet, origin);
        }
        batch
    }

    fn vertices(&self, facet: &DrawnTriangle, origin: DVec3) -> [Vertex; 3] {
        let Triangle { corners, attributes, surface } = &facet.triangle;
        let (uv, colours) = (&attributes.map(|own| own.uv), attributes.map(|own| own.colour));
        let normal = area_normal(corners).normalize_or(DVec3::Y);
        let shade = (plain_shade(normal) * FULL_SHADE).round() as u8;
        let uv = if self.is_bare(surface) { grid_uv(corners, normal) } else { *uv };
        // 32 bits hold a number of three bytes exactly.
        let joined = |a, b, c| u32::from_le_bytes([a, b, c, 0]) as f32;
        std::array::from_fn(|corner| {
            let at = (corners[corner] - origin).as_vec3();
            let [place, first, span] =
                facet.chart.map_or([0.0; 3], |chart| self.atlas.packed(chart, corners[corner]));
            let [r, g, b, opacity] = colours[corner];
            let off_creases = !facet.creases | 1 << corner;
            let [colour, rest] = [joined(r, g, b), joined(opacity, shade, off_creases)];
            [at.x, at.y, at.z, uv[corner].x, uv[corner].y, colour, rest, place, first, span]
        })
    }
}

/// Each image with its mipmaps, the grid first, and each material's look.
fn looks_of(level: &Level) -> (Vec<Vec<Arc<RgbaImage>>>, Vec<Appearance>) {
    let (materials, is_map) = (&level.materials, level.format == Format::Map);
    let mut originals = vec![Arc::new(grid(2 * GRID_TEXELS, 2 * GRID_TEXELS))];
    let mut numbers = HashMap::new();
    let mut number_of = |image: &Option<Arc<RgbaImage>>| {
        let image = image.as_ref()?;
        Some(*numbers.entry(Arc::as_ptr(image)).or_insert_with(|| {
            originals.push(image.clone());
            originals.len() - 1
        }))
    };
    let bases: Vec<_> = materials.iter().map(|material| number_of(&material.image)).collect();
    let glows: Vec<_> = materials.iter().map(|material| number_of(&material.glow_image)).collect();
    let images: Vec<_> = originals.into_par_iter().map(mipmaps).collect();
    let mean = |image: usize| {
        images[image].last().map_or(Vec4::ONE, |least| linear(least.get_pixel(0, 0)))
    };
    let last_base = bases.iter().flatten().max().copied().unwrap_or(0);
    let exposure = match is_map {
        true => {
            exposure::of_images((1..last_base + 1).map(|image| mean(image).xyz().max_element()))
        }
        false => exposure::of_surfaces(level),
    };
    let looks = materials.iter().zip(bases).zip(glows).map(|((material, base), glow_image)| {
        let gain = if (is_map && base.is_none()) || material.prelit { 1.0 } else { exposure };
        let (image, tint) = (base.unwrap_or(0), material.tint * Vec3::splat(gain).extend(1.0));
        let bare = base.or(glow_image).is_none() && !is_map;
        let tint = if bare && !material.prelit { tint.min(WHITEST.extend(1.0)) } else { tint };
        let albedo = (mean(image) * tint * tint).xyz().min(Vec3::ONE);
        Appearance { image, glow_image, tint, albedo, bare }
    });
    let looks = looks.collect();
    (images, looks)
}

/// Lays the grid along the two axes that the triangle faces least.
fn grid_uv(corners: &Corners, normal: DVec3) -> [Vec2; 3] {
    let flatten: fn(DVec3) -> DVec2 =
        [DVec3::zy, DVec3::xz, DVec3::xy][normal.abs().max_position()];
    let origin = (flatten(corners[0]) / GRID_SIZE).floor();
    corners.map(|corner| (flatten(corner) / GRID_SIZE - origin).as_vec2())
}

fn uv_at(triangle: &Triangle, point: DVec3) -> DVec2 {
    let whole = area_normal(&triangle.corners);
    let share = |corner: usize| {
        let mut part = triangle.corners;
        part[corner] = point;
        area_normal(&part).dot(whole) / whole.length_squared().max(f64::MIN_POSITIVE)
    };
    (0..3).map(|corner| triangle.attributes[corner].uv.as_dvec2() * share(corner)).sum()
}
