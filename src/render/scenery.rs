//! A level made ready for drawing. It needs no GL, so it can be built off the window's thread.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, IVec3, Vec2, Vec3, Vec4, Vec4Swizzles};
use image::{Rgba, RgbaImage};

use super::light::charts::Atlas;
use crate::geometry::{Bounds, area_normal, centroid, clip_by, fan};
use crate::level::images::{GRID_TEXELS, grid};
use crate::level::{Finish, Triangle};
use crate::play::Stage;

/// Triangles are culled and sorted in boxes of this many metres at least.
const CHUNK: f64 = 8.0;
/// A large level has this many chunks along its side at most.
const CHUNKS_ACROSS: f64 = 12.0;
/// A triangle longer than this many metres is cut down around the eye, or 32 bits would make it swim.
const HUGE: f64 = 2000.0;
/// A chunk is never larger than this, in metres, for the same reason.
const MAX_CHUNK: f64 = 1000.0;
/// Images are brightened towards this mean, gamma-encoded, by at most this factor.
const DIMMEST_IMAGES: f32 = 0.5;
const MAX_EXPOSURE: f32 = 2.4;
pub const VERTEX_LAYOUT: [i32; 3] = [3, 4, 1];

/// Position from the batch's origin, texture and lightmap coordinates, and plain shade.
pub type Vertex = [f32; 8];

/// Triangles that are drawn in one call.
pub struct Batch {
    pub model: usize,
    pub material: usize,
    /// Their backs are never seen.
    pub one_sided: bool,
    pub origin: DVec3,
    pub bounds: Bounds,
    pub vertices: Range<usize>,
}

pub struct Scenery {
    pub stage: Arc<Stage>,
    pub atlas: Atlas,
    /// Each image with its mipmaps; the first is the grid.
    pub images: Vec<Vec<Arc<RgbaImage>>>,
    /// For each material: its image, what multiplies that, and its mean colour in linear light.
    pub image_of: Vec<usize>,
    pub tints: Vec<Vec4>,
    pub albedos: Vec<Vec3>,
    huge: Vec<Triangle>,
}

/// Brightness by the way a face looks, gamma-encoded: enough to show its shape with no lights at all.
pub fn plain_shade(normal: DVec3) -> f32 {
    (0.8 + 0.15 * normal.y + 0.15 * normal.x + 0.08 * normal.z + 0.05 * normal.y.abs()) as f32
}

/// Quake's textures are painted very dark, for a game that brightens the screen. This does the same
/// for any level whose images, given by their linear brightness, are dark as a whole.
fn exposure(brightnesses: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = brightnesses.len().max(1) as f32;
    (DIMMEST_IMAGES / (brightnesses.map(f32::sqrt).sum::<f32>() / count)).clamp(1.0, MAX_EXPOSURE)
}

fn is_huge(triangle: &Triangle) -> bool {
    Bounds::of(triangle.corners).size().max_element() > HUGE
}

impl Scenery {
    pub fn new(stage: Arc<Stage>) -> Self {
        let level = &stage.level;
        let mut images = vec![mipmaps(Arc::new(grid(2 * GRID_TEXELS, 2 * GRID_TEXELS)))];
        let mut numbers = HashMap::new();
        let mut number_of = |image: &Arc<RgbaImage>| {
            *numbers.entry(Arc::as_ptr(image)).or_insert_with(|| {
                images.push(mipmaps(image.clone()));
                images.len() - 1
            })
        };
        let image_of: Vec<_> = level
            .materials
            .iter()
            .map(|material| material.image.as_ref().map_or(0, &mut number_of))
            .collect();
        let mean = |image: usize| {
            images[image].last().map_or(Vec4::ONE, |least| linear(least.get_pixel(0, 0)))
        };
        let exposure = exposure((1..images.len()).map(|image| mean(image).xyz().max_element()));
        let gain = |image: usize| Vec3::splat(if image == 0 { 1.0 } else { exposure }).extend(1.0);
        let tints: Vec<_> = level
            .materials
            .iter()
            .zip(&image_of)
            .map(|(material, &image)| material.tint * gain(image))
            .collect();
        let albedos = tints
            .iter()
            .zip(&image_of)
            .map(|(tint, &image)| (mean(image) * tint * tint).xyz().min(Vec3::ONE))
            .collect();
        let huge: Vec<_> = level.models[0]
            .iter()
            .filter(|triangle| triangle.material.is_some() && is_huge(triangle))
            .copied()
            .collect();
        let atlas = if huge.is_empty() { Atlas::of(level) } else { Atlas::default() };
        Self { atlas, images, image_of, tints, albedos, huge, stage }
    }

    /// All that is drawn but the huge triangles.
    pub fn batches(&self) -> (Vec<Batch>, Vec<Vertex>) {
        let level = &self.stage.level;
        let chunk = (level.bounds.size().max_element() / CHUNKS_ACROSS).clamp(CHUNK, MAX_CHUNK);
        let mut drawn = Vec::new();
        for (model, triangles) in level.models.iter().enumerate() {
            for (number, triangle) in
                triangles.iter().enumerate().filter(|entry| model > 0 || !is_huge(entry.1))
            {
                let place = (centroid(&triangle.corners) / chunk).floor().as_ivec3().to_array();
                drawn.extend(
                    triangle
                        .material
                        .map(|material| ((model, place, material, triangle.on_brush), number)),
                );
            }
        }
        drawn.sort_unstable();
        let mut vertices = Vec::with_capacity(drawn.len() * 3);
        let batches = drawn.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let (model, place, ..) = run[0].0;
            let triangles = run.iter().map(|&(_, number)| {
                (level.models[model][number], self.atlas.chart_of(model, number))
            });
            self.batch(model, IVec3::from(place).as_dvec3() * chunk, triangles, &mut vertices)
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
            let pieces = fan(&polygon).map(|corners| Triangle {
                corners,
                uv: corners.map(|corner| (uv_at(whole, corner) - repeats).as_vec2()),
                ..*whole
            });
            Some(self.batch(0, anchor, pieces.map(|piece| (piece, None)), &mut vertices))
        });
        (batches.collect(), vertices)
    }

    fn batch(
        &self,
        model: usize,
        origin: DVec3,
        triangles: impl Iterator<Item = (Triangle, Option<usize>)>,
        vertices: &mut Vec<Vertex>,
    ) -> Batch {
        let first = vertices.len();
        let mut batch = Batch {
            model,
            material: 0,
            one_sided: false,
            origin,
            bounds: Bounds::EMPTY,
            vertices: first..first,
        };
        for (triangle, chart) in triangles {
            batch.material = triangle.material.unwrap_or_default() as usize;
            // A liquid is also seen from within.
            batch.one_sided = triangle.on_brush
                && (triangle.solid
                    || self.stage.level.materials[batch.material].finish != Finish::Translucent);
            batch.bounds = batch.bounds.union(Bounds::of(triangle.corners));
            let shade = plain_shade(area_normal(&triangle.corners).normalize_or(DVec3::Y));
            vertices.extend(triangle.corners.into_iter().zip(triangle.uv).map(|(corner, uv)| {
                let (at, light) = (
                    (corner - origin).as_vec3(),
                    chart.map_or(Vec2::ZERO, |chart| self.atlas.uv(chart, corner)),
                );
                [at.x, at.y, at.z, uv.x, uv.y, light.x, light.y, shade]
            }));
        }
        batch.vertices.end = vertices.len();
        batch
    }
}

fn uv_at(triangle: &Triangle, point: DVec3) -> glam::DVec2 {
    let whole = area_normal(&triangle.corners);
    let share = |corner: usize| {
        let mut part = triangle.corners;
        part[corner] = point;
        area_normal(&part).dot(whole) / whole.length_squared().max(f64::MIN_POSITIVE)
    };
    (0..3).map(|corner| triangle.uv[corner].as_dvec2() * share(corner)).sum()
}

/// Squaring is near enough to the gamma curve for averaging, and much faster.
fn linear(pixel: &Rgba<u8>) -> Vec4 {
    let value = Vec4::from(pixel.0.map(f32::from)) / 255.0;
    value * value.with_w(1.0)
}

fn mipmaps(image: Arc<RgbaImage>) -> Vec<Arc<RgbaImage>> {
    let halve = |larger: &Arc<RgbaImage>| {
        let (width, height) = Some(larger.dimensions()).filter(|&size| size != (1, 1))?;
        Some(Arc::new(RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
            let texel =
                |(dx, dy)| {
                    linear(larger.get_pixel(
                        u32::min(2 * x + dx, width - 1),
                        u32::min(2 * y + dy, height - 1),
                    ))
                };
            let mean = [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter().map(texel).sum::<Vec4>() / 4.0;
            Rgba(
                (mean.map(f32::sqrt).with_w(mean.w) * 255.0 + 0.5)
                    .to_array()
                    .map(|channel| channel as u8),
            )
        })))
    };
    std::iter::successors(Some(image), halve).collect()
}
