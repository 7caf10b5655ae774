//! The layout of the lightmap: a chart for each flat face, and a probe for each corner of the small and round ones.

use glam::{DVec2, DVec3, U8Vec3, UVec2};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::smoothing::{Smoothing, width_of};
use crate::formats::{Format, Mesh, STILL};
use crate::geometry::{Bounds, Corners, area_normal};
use crate::level::Level;

/// The finest texel, in metres. It is coarsened until the level fits the budget.
const FINEST_TEXEL: f64 = 0.07;
const TEXEL_BUDGET: u32 = 700_000;
const MAX_CHART_SIDE: u32 = 384;
const ATLAS_WIDTH: u32 = 1024;
/// The most that twelve bits hold. The budget keeps the atlas lower than this.
const PACKED_MOST: u32 = 4095;
/// If there are more faces than this, only the largest get charts.
const MAX_CHARTS: usize = 120_000;
/// A level that would need more probes than this gets none, and those faces keep their plain shading.
const MAX_PROBES: usize = 1_000_000;
/// A mesh's face gets a chart only if it is flat and longer than `SHORTEST_FLAT`, or rounded and wider
/// than `NARROWEST_ROUND`, in metres. A chart of a few texels has the same light all over, and would show
/// the facet.
const SHORTEST_FLAT: f64 = 0.15;
const NARROWEST_ROUND: f64 = 0.25;
/// A rounded strip of this size also gets a chart, because its corners are too far apart to stand for its
/// light.
const STRIP_WIDTH: f64 = 0.09;
const STRIP_LENGTH: f64 = 1.0;
const NONE: u32 = u32::MAX;
/// Triangles can be one face if their normals are equal when rounded to this many steps a unit.
const PLANE_STEPS: f32 = 100.0;
/// A face is flat if its corners' normals are within this cosine of its own.
const FLAT: f32 = 0.995;
const MAX_FACE_TRIANGLES: usize = 96;
/// The most faces at one corner that a further triangle is compared with.
const MOST_COMPARED: usize = 12;

/// One flat face. The centres of its outer texels lie on its edges, so it needs no padding.
pub struct Chart {
    pub model: usize,
    pub triangles: Vec<usize>,
    pub normal: DVec3,
    pub bounds: Bounds,
    /// The chart's rectangle in the atlas.
    pub corner: UVec2,
    pub size: UVec2,
    origin: DVec3,
    axes: [DVec3; 2],
    extent: DVec2,
}

#[derive(Default)]
pub struct Atlas {
    pub charts: Vec<Chart>,
    /// The corners, in the first model's smoothing, that have a texel each. They follow the charts.
    pub probes: Vec<u32>,
    pub size: UVec2,
    first_probe_row: u32,
    /// For each of those corners its probe, and for each triangle of each model its chart.
    probe_numbers: Vec<u32>,
    chart_numbers: Vec<Vec<u32>>,
}

impl Chart {
    fn new(model: usize, triangles: Vec<usize>, mesh: &Mesh) -> Self {
        let corners = || triangles.iter().flat_map(|&triangle| mesh.corners(triangle));
        // The largest triangle has the most exact normal, and its edges most likely lie along the face's edges.
        let sizes = triangles
            .iter()
            .map(|&own| mesh.corners(own))
            .map(|own| (area_normal(&own).length_squared(), own));
        let first = sizes.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1;
        let normal = normal_of(&first);
        let mut edges = [0, 1, 2].map(|at| first[(at + 1) % 3] - first[at]);
        edges.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let across = edges[1].normalize_or(normal.any_orthonormal_vector());
        let axes = [across, normal.cross(across)];
        let flat = Bounds::of(corners().map(|corner| {
            DVec3::new(axes[0].dot(corner - first[0]), axes[1].dot(corner - first[0]), 0.0)
        }));
        Self {
            model,
            bounds: Bounds::of(corners()),
            triangles,
            normal,
            corner: UVec2::ZERO,
            size: UVec2::ZERO,
            origin: first[0] + axes[0] * flat.min.x + axes[1] * flat.min.y,
            axes,
            extent: flat.size().truncate().max(DVec2::splat(1e-6)),
        }
    }

    /// The point at a place counted in texels from the chart's first.
    pub fn point_at(&self, texel: DVec2) -> DVec3 {
        let along = texel / (self.size - 1).as_dvec2() * self.extent;
        self.origin + self.axes[0] * along.x + self.axes[1] * along.y
    }

    pub fn texel_at(&self, point: DVec3) -> DVec2 {
        self.share_at(point) * (self.size - 1).as_dvec2()
    }

    /// A point's place across the chart, from 0 to 1 each way.
    pub fn share_at(&self, point: DVec3) -> DVec2 {
        let along = DVec2::from(self.axes.map(|axis| axis.dot(point - self.origin)));
        (along / self.extent).clamp(DVec2::ZERO, DVec2::ONE)
    }

    fn size_for(&self, texel: f64) -> UVec2 {
        ((self.extent / texel).round().as_uvec2()).clamp(UVec2::ONE, UVec2::splat(MAX_CHART_SIDE))
            + 1
    }
}

/// Triangles that hang together in one plane.
struct FlatFace {
    model: usize,
    triangles: Vec<usize>,
    area: f64,
}

/// The first triangle of a face at some corner.
struct CornerUser {
    triangle: u32,
    plane: U8Vec3,
    /// The entry of another face at the same corner.
    next: u32,
}

fn normal_of(corners: &Corners) -> DVec3 {
    area_normal(corners).normalize_or(DVec3::Y)
}

/// The faces of a model that take light, and are worth a chart.
fn faces_of(level: &Level, model: usize, mesh: &Mesh, smoothing: &Smoothing) -> Vec<FlatFace> {
    let (mut pieces, mut members) = (UnionFind::new(mesh.len()), Vec::new());
    let (mut latest, mut users) = (vec![NONE; smoothing.corners.len()], Vec::<CornerUser>::new());
    for ((corners, surface), number) in mesh.faces().zip(0..) {
        if !surface.material.is_some_and(|own| level.materials[own as usize].takes_light()) {
            continue;
        }
        let (normal, width) = (normal_of(&corners).as_vec3(), width_of(&corners));
        let is_strip =
            || width > STRIP_WIDTH && Bounds::of(corners).size().max_element() > STRIP_LENGTH;
        if smoothing.normals(number as usize).iter().all(|own| own.dot(normal) > FLAT) {
            let plane = ((normal + 1.0) * PLANE_STEPS + 0.5).as_u8vec3();
            let is_same_face = |user: &&CornerUser| {
                let other = &mesh.surfaces()[user.triangle as usize];
                (user.plane, other.material, other.origin)
                    == (plane, surface.material, surface.origin)
            };
            for corner in smoothing.triangles[number as usize] {
                let next = latest[corner as usize];
                let others = std::iter::successors(users.get(next as usize), |user| {
                    users.get(user.next as usize)
                });
                if let Some(user) = others.take(MOST_COMPARED).find(is_same_face) {
                    pieces.union(user.triangle, number);
                } else {
                    latest[corner as usize] = users.len() as u32;
                    users.push(CornerUser { triangle: number, plane, next });
                }
            }
        } else if width <= NARROWEST_ROUND && !is_strip() {
            continue;
        }
        members.push(number);
    }
    let mut members = Vec::from_iter(
        members.into_iter().map(|number| (pieces.find_mut(number), number as usize)),
    );
    members.par_sort_unstable();
    let faces =
        members.chunk_by(|a, b| a.0 == b.0).flat_map(|piece| piece.chunks(MAX_FACE_TRIANGLES));
    let faces = faces.filter_map(|face| {
        let corners = face.iter().map(|member| mesh.corners(member.1));
        let is_long = Bounds::of(corners.clone().flatten()).size().max_element() > SHORTEST_FLAT;
        (is_long || level.format == Format::Map).then(|| FlatFace {
            model,
            triangles: face.iter().map(|member| member.1).collect(),
            area: corners.map(|own| area_normal(&own).length()).sum(),
        })
    });
    faces.collect()
}

fn joined(pair: UVec2) -> f32 {
    (pair.x + pair.y * (PACKED_MOST + 1)) as f32
}

impl Atlas {
    pub fn of(level: &Level, smoothings: &[Smoothing]) -> Self {
        let models = level.models.iter().zip(smoothings).enumerate();
        let mut faces =
            Vec::from_iter(models.flat_map(|(model, own)| faces_of(level, model, own.0, own.1)));
        if faces.len() > MAX_CHARTS {
            faces.select_nth_unstable_by(MAX_CHARTS, |a, b| b.area.total_cmp(&a.area));
            faces.truncate(MAX_CHARTS);
        }
        let mut chart_numbers =
            Vec::from_iter(level.models.iter().map(|mesh| vec![NONE; mesh.len()]));
        for (face, number) in faces.iter().zip(0..) {
            face.triangles.iter().for_each(|&own| chart_numbers[face.model][own] = number);
        }
        let chart =
            |face: FlatFace| Chart::new(face.model, face.triangles, &level.models[face.model]);
        let mut atlas =
            Self { chart_numbers, ..Self::pack(faces.into_par_iter().map(chart).collect()) };
        atlas.add_probes(level, &smoothings[0]);
        atlas
    }

    fn add_probes(&mut self, level: &Level, smoothing: &Smoothing) {
        self.probe_numbers = vec![NONE; smoothing.corners.len()];
        for (number, surface) in level.still().surfaces().iter().enumerate() {
            let takes_light =
                surface.material.is_some_and(|own| level.materials[own as usize].takes_light());
            for corner in smoothing.triangles[number]
                .into_iter()
                .filter(|_| takes_light && self.chart_numbers[0][number] == NONE)
            {
                if self.probe_numbers[corner as usize] == NONE {
                    self.probe_numbers[corner as usize] = self.probes.len() as u32;
                    self.probes.push(corner);
                }
            }
        }
        if self.probes.len() > MAX_PROBES {
            self.probes = Vec::new();
        }
        self.first_probe_row = self.size.y;
        self.size.y += (self.probes.len() as u32).div_ceil(ATLAS_WIDTH);
    }

    pub fn chart_of(&self, model: usize, triangle: usize) -> Option<usize> {
        Some(self.chart_numbers.get(model)?[triangle])
            .filter(|&chart| chart != NONE)
            .map(|chart| chart as usize)
    }

    /// Whether the triangle's light is at its corners, if it takes light.
    pub fn is_probed(&self, model: usize, triangle: usize) -> bool {
        model == STILL && !self.probes.is_empty() && self.chart_of(model, triangle).is_none()
    }

    pub fn probe_of(&self, corner: u32) -> usize {
        self.probe_numbers[corner as usize] as usize
    }

    pub fn probe_texel(&self, probe: usize) -> UVec2 {
        UVec2::new(probe as u32 % ATLAS_WIDTH, self.first_probe_row + probe as u32 / ATLAS_WIDTH)
    }

    /// The lightmap's pixels for the probes, in their order.
    pub fn probe_pixels<'a>(&self, lightmap: &'a mut [u8]) -> &'a mut [[u8; 4]] {
        let first = (self.first_probe_row * ATLAS_WIDTH) as usize;
        &mut lightmap.as_chunks_mut().0[first..][..self.probes.len()]
    }

    /// As [`Self::packed`], for a chart of one texel.
    pub fn packed_probe(&self, corner: u32) -> [f32; 3] {
        [0.0, joined(self.probe_texel(self.probe_of(corner) % MAX_PROBES)), 0.0]
    }

    /// For the shader: a point's place across its chart in 4095ths, the chart's first texel, and
    /// the way from that to its last. Each pair is one number, which 32 bits hold exactly.
    pub fn packed(&self, chart: usize, point: DVec3) -> [f32; 3] {
        let chart = &self.charts[chart];
        let place = chart.share_at(point) * f64::from(PACKED_MOST);
        [place.round().as_uvec2(), chart.corner, chart.size - 1].map(joined)
    }

    fn pack(mut charts: Vec<Chart>) -> Self {
        let mut texel = FINEST_TEXEL;
        while charts
            .iter()
            .map(|chart| u64::from(chart.size_for(texel).element_product()))
            .sum::<u64>()
            > TEXEL_BUDGET.into()
        {
            texel *= 1.1;
        }
        charts.iter_mut().for_each(|chart| chart.size = chart.size_for(texel));
        let mut tallest_first: Vec<_> = charts.iter_mut().collect();
        tallest_first.sort_by_key(|chart| std::cmp::Reverse(chart.size.y));
        let (mut next, mut height) = (UVec2::ZERO, 1);
        for chart in tallest_first {
            if next.x + chart.size.x > ATLAS_WIDTH {
                next = UVec2::new(0, height);
            }
            chart.corner = next;
            next.x += chart.size.x;
            height = height.max(next.y + chart.size.y);
        }
        Self { charts, size: UVec2::new(ATLAS_WIDTH, height), ..Self::default() }
    }
}
