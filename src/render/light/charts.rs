//! Gives every drawn face a rectangle of the lightmap.

use std::ops::Range;

use glam::{DVec2, DVec3, UVec2};

use crate::formats::Mesh;
use crate::geometry::{Bounds, Corners, area_normal};
use crate::level::Level;

/// The finest texel, in metres. It is coarsened until the level fits the budget.
const FINEST_TEXEL: f64 = 0.07;
const TEXEL_BUDGET: u32 = 700_000;
const MAX_CHART_SIDE: u32 = 384;
const ATLAS_WIDTH: u32 = 1024;
/// The most that twelve bits hold. The budget keeps the atlas lower than this.
const PACKED_MOST: u32 = 4095;
/// Of more faces than this, only the largest are baked. The others keep their plain shading.
const MAX_CHARTS: usize = 120_000;
/// If those are less than this share of the level's area, the light would be patchy, so none is baked.
const LEAST_BAKED_SHARE: f64 = 0.85;
/// The cosine between normals of triangles that are one face.
const SAME_PLANE: f64 = 0.9999;
const MAX_FACE_TRIANGLES: usize = 64;

/// One flat face. The centres of its outer texels lie on its edges, so it needs no padding.
pub struct Chart {
    pub model: usize,
    pub triangles: Range<usize>,
    pub normal: DVec3,
    pub bounds: Bounds,
    /// Its rectangle in the atlas.
    pub corner: UVec2,
    pub size: UVec2,
    origin: DVec3,
    axes: [DVec3; 2],
    extent: DVec2,
}

#[derive(Default)]
pub struct Atlas {
    /// By model, and in the order of the triangles.
    pub charts: Vec<Chart>,
    pub size: UVec2,
}

impl Chart {
    fn new(model: usize, triangles: Range<usize>, mesh: &Mesh) -> Self {
        let corners = || triangles.clone().flat_map(|triangle| mesh.corners(triangle));
        let first = mesh.corners(triangles.start);
        let normal = normal_of(&first);
        let across = (first[1] - first[0]).normalize_or(normal.any_orthonormal_vector());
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
        let along = DVec2::from(self.axes.map(|axis| axis.dot(point - self.origin)));
        (along / self.extent).clamp(DVec2::ZERO, DVec2::ONE) * (self.size - 1).as_dvec2()
    }

    fn size_for(&self, texel: f64) -> UVec2 {
        ((self.extent / texel).round().as_uvec2()).clamp(UVec2::ONE, UVec2::splat(MAX_CHART_SIDE))
            + 1
    }
}

/// Triangles that follow one another in one plane.
struct FlatFace {
    model: usize,
    triangles: Range<usize>,
    area: f64,
}

fn normal_of(corners: &Corners) -> DVec3 {
    area_normal(corners).normalize_or(DVec3::Y)
}

/// The faces of a model that take light.
fn faces_of(level: &Level, model: usize, mesh: &Mesh) -> Vec<FlatFace> {
    let (mut faces, mut start) = (Vec::new(), 0);
    while let Some(material) = mesh.surfaces().get(start).map(|first| first.material) {
        let mut last = mesh.corners(start);
        let (normal, mut area, mut end) =
            (normal_of(&last), area_normal(&last).length(), start + 1);
        while end < mesh.len().min(start + MAX_FACE_TRIANGLES + 1)
            && mesh.surfaces()[end].material == material
        {
            let next = mesh.corners(end);
            let (own, shared) =
                (area_normal(&next), next.iter().filter(|corner| last.contains(corner)));
            if shared.count() < 2 || own.dot(normal) < SAME_PLANE * own.length() {
                break;
            }
            (last, area, end) = (next, area + own.dot(normal), end + 1);
        }
        if material.is_some_and(|material| level.materials[material as usize].takes_light()) {
            faces.push(FlatFace { model, triangles: start..end, area });
        }
        start = end;
    }
    faces
}

impl Atlas {
    pub fn of(level: &Level) -> Self {
        let models = level.models.iter().enumerate();
        let mut faces = Vec::from_iter(models.flat_map(|(model, all)| faces_of(level, model, all)));
        if faces.len() > MAX_CHARTS {
            let area = |faces: &[FlatFace]| faces.iter().map(|face| face.area).sum::<f64>();
            let whole = area(&faces);
            faces.select_nth_unstable_by(MAX_CHARTS, |a, b| b.area.total_cmp(&a.area));
            faces.truncate(MAX_CHARTS);
            if area(&faces) < LEAST_BAKED_SHARE * whole {
                return Self::default();
            }
            faces.sort_unstable_by_key(|face| (face.model, face.triangles.start));
        }
        let chart =
            |face: FlatFace| Chart::new(face.model, face.triangles, &level.models[face.model]);
        Self::pack(faces.into_iter().map(chart).collect())
    }

    pub fn chart_of(&self, model: usize, triangle: usize) -> Option<usize> {
        let found = self
            .charts
            .partition_point(|chart| (chart.model, chart.triangles.end) <= (model, triangle));
        self.charts
            .get(found)
            .filter(|chart| chart.model == model && chart.triangles.contains(&triangle))
            .map(|_| found)
    }

    /// For the shader: a point's place across its chart in 4095ths, the chart's first texel, and
    /// the way from that to its last. Each pair is one number, which 32 bits hold exactly.
    pub fn packed(&self, chart: usize, point: DVec3) -> [f32; 3] {
        let chart = &self.charts[chart];
        let place = chart.texel_at(point) / (chart.size - 1).as_dvec2() * f64::from(PACKED_MOST);
        let joined = |pair: UVec2| (pair.x + pair.y * (PACKED_MOST + 1)) as f32;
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
        Self { charts, size: UVec2::new(ATLAS_WIDTH, height) }
    }
}
