//! The rays of the bake.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3};
use rayon::prelude::*;

use super::charts::Chart;
use super::sides::shows_its_back;
use super::texels::Texels;
use crate::formats::{Daylight, Falloff, Finish, Format, GAMMA, Light};
use crate::games::FULL_BRIGHTNESS;
use crate::geometry::{Corners, TriangleIndex, centroid};
use crate::render::scenery::{Scenery, plain_shade};

/// Rays start this many metres off the surface, and this far in from its edges.
const LIFT: f64 = 0.015;
const INSET: f64 = 0.01;
const LAMPS_PER_CHART: usize = 12;
/// A lamp fainter than this is left out.
const FAINTEST: f64 = 0.008;
/// The distance, in a light's own units, at which the inverse falloffs give its full strength.
const INVERSE_UNITS: f64 = 128.0;
/// Rays for the bounce over the whole level, and the least and the most for one texel.
const RAY_BUDGET: usize = 3_500_000;
const RAYS: (usize, usize) = (16, 56);
/// Texels of direct light along the side of one of ambient light.
const COARSE: u32 = 3;
/// Surfaces nearer than this many metres darken a corner.
const CORNER_RANGE: f64 = 1.2;
/// The share of the fill that the tightest corner keeps.
const CORNER_FILL: f64 = 0.15;
/// Light from nowhere, so that no room is black: for a level with lamps, and one without.
const FILL: (f32, f32) = (0.62, 1.12);
/// The share of the fill that is left under the open sky, which gives its own light.
const FILL_OUTDOORS: f32 = 0.36;
const GOLDEN_TURN: f64 = 2.399_963;

pub struct Tracer {
    pub scenery: Arc<Scenery>,
    daylight: Daylight,
    /// What casts shadows, and the sky faces.
    index: TriangleIndex,
    casters: Vec<Caster>,
    /// For each chart, whether it is its back that is lit.
    turned: Vec<bool>,
    rays: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Caster {
    Charted(u32),
    Uncharted,
    Sky,
}

fn coarse_size(chart: &Chart) -> UVec2 {
    ((chart.size - 1) / COARSE).max(UVec2::ONE) + 1
}

/// Where a texel of direct light lies among those of ambient light.
pub fn coarse_place(chart: &Chart, texel: IVec2) -> DVec2 {
    texel.as_dvec2() * (coarse_size(chart) - 1).as_dvec2() / (chart.size - 1).as_dvec2()
}

impl Tracer {
    pub fn new(scenery: Arc<Scenery>) -> Self {
        let level = &scenery.stage.level;
        let index = level.models[0].index(|surface| {
            let Some(material) = surface.material.map(|number| &level.materials[number as usize])
            else {
                return false;
            };
            // A mesh's sky dome and its lampshades shine by themselves.
            let shines = material.prelit
                || material.glow.max_element() > 0.5 && material.glow_image.is_none();
            material.finish == Finish::Sky || (material.finish == Finish::Matte && !shines)
        });
        let casters = level.models[0].surfaces().iter().enumerate().map(|(number, surface)| {
            let is_sky = |material: u32| level.materials[material as usize].finish == Finish::Sky;
            let unlit =
                if surface.material.is_some_and(is_sky) { Caster::Sky } else { Caster::Uncharted };
            scenery.atlas.chart_of(0, number).map_or(unlit, |chart| Caster::Charted(chart as u32))
        });
        let casters = casters.collect();
        let turned = scenery.atlas.charts.par_iter().map(|chart| {
            let corners = &level.models[chart.model].corners(chart.triangles.start);
            level.format != Format::Map && shows_its_back(&index, centroid(corners), chart.normal)
        });
        let texels: u32 =
            scenery.atlas.charts.iter().map(|chart| coarse_size(chart).element_product()).sum();
        let rays = (RAY_BUDGET / texels.max(1) as usize).clamp(RAYS.0, RAYS.1);
        Self {
            daylight: super::daylight(level),
            turned: turned.collect(),
            index,
            casters,
            rays,
            scenery,
        }
    }

    pub fn chart_under(&self, point: DVec3) -> Option<(&Chart, DVec3)> {
        let hit = self.index.cast(point, DVec3::NEG_Y, f64::MAX)?;
        let Caster::Charted(number) = self.casters[hit.triangle] else { return None };
        Some((&self.scenery.atlas.charts[number as usize], point - DVec3::Y * hit.distance))
    }

    pub fn is_turned(&self, number: usize) -> bool {
        self.turned[number]
    }

    /// A chart, and the way that its lit side faces.
    fn lit_side(&self, number: usize) -> (&Chart, DVec3) {
        let chart = &self.scenery.atlas.charts[number];
        (chart, if self.turned[number] { -chart.normal } else { chart.normal })
    }

    /// The light from nowhere on a chart that nothing is near.
    pub fn fill(&self, number: usize) -> f32 {
        let fill = if self.scenery.stage.level.lights.is_empty() { FILL.1 } else { FILL.0 };
        fill * plain_shade(self.lit_side(number).1).powf(GAMMA)
    }

    /// Lamps and sun.
    pub fn direct(&self, number: usize) -> Texels {
        let (chart, normal) = self.lit_side(number);
        let mut lamps: Vec<_> = (self.scenery.stage.level.lights.iter())
            .map(|lamp| (strength_at(lamp, chart.bounds.distance_to(lamp.at)).abs(), lamp))
            .filter(|&(strength, lamp)| {
                strength > FAINTEST && normal.dot(lamp.at - chart.point_at(DVec2::ZERO)) > 0.0
            })
            .collect();
        lamps.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A long floor passes many lamps.
        lamps.truncate(LAMPS_PER_CHART + chart.size.max_element() as usize / 4);
        let (sun, facing) =
            (self.daylight.towards_sun, normal.dot(self.daylight.towards_sun) as f32);
        let texels = Texels::from_fn(chart.size, |texel| {
            let point = self.open_point(number, texel.as_dvec2())?;
            let sunny = facing > 0.0
                && self
                    .index
                    .cast(point, sun, f64::MAX)
                    .is_none_or(|hit| self.casters[hit.triangle] == Caster::Sky);
            let sunshine = if sunny { self.daylight.sun * facing } else { Vec3::ZERO };
            Some(
                lamps.iter().map(|lamp| self.lamplight(lamp.1, point, normal)).sum::<Vec3>()
                    + sunshine,
            )
        });
        texels.blurred()
    }

    /// The sky, one bounce of the direct light, and a fill that corners take away from.
    pub fn ambient(&self, number: usize, direct: &[Texels]) -> Texels {
        let (chart, normal) = self.lit_side(number);
        let fill = self.fill(number);
        let (size, (u, v)) = (coarse_size(chart), normal.any_orthonormal_pair());
        let texels = Texels::from_fn(size, |coarse| {
            let texel = coarse.as_dvec2() * (chart.size - 1).as_dvec2() / (size - 1).as_dvec2();
            direct[number].get(texel.round().as_ivec2())?;
            let point = self.open_point(number, texel)?;
            // Neighbours turn their rays differently, and the blur then joins them.
            let turn = f64::from(coarse.x % 3 + coarse.y % 3 * 3) * std::f64::consts::TAU / 9.0;
            let rays = (0..self.rays).map(|ray| {
                let spread = (ray as f64 + 0.5) / self.rays as f64;
                let across = DVec2::from_angle(ray as f64 * GOLDEN_TURN + turn) * spread.sqrt();
                self.gather(
                    point,
                    u * across.x + v * across.y + normal * (1.0 - spread).sqrt(),
                    fill,
                    direct,
                )
            });
            Some(rays.sum::<Vec3>() / self.rays as f32)
        });
        texels.blurred().blurred().spread().spread()
    }

    fn gather(&self, point: DVec3, direction: DVec3, fill: f32, direct: &[Texels]) -> Vec3 {
        let hit = self.index.cast(point, direction, f64::MAX);
        let Some(hit) = hit.filter(|hit| self.casters[hit.triangle] != Caster::Sky) else {
            return self.daylight.sky + fill * FILL_OUTDOORS;
        };
        let fill = Vec3::splat(fill * (CORNER_FILL + hit.distance / CORNER_RANGE).min(1.0) as f32);
        let Caster::Charted(number) = self.casters[hit.triangle] else { return fill };
        let chart = &self.scenery.atlas.charts[number as usize];
        let lit = direct[number as usize]
            .get(chart.texel_at(point + direction * hit.distance).round().as_ivec2())
            .filter(|_| hit.front != self.turned[number as usize]);
        let material = self.scenery.stage.level.models[0].surfaces()[chart.triangles.start]
            .material
            .unwrap_or_default();
        lit.unwrap_or_default() * self.scenery.looks[material as usize].albedo + fill
    }

    fn lamplight(&self, lamp: &Light, point: DVec3, normal: DVec3) -> Vec3 {
        let (direction, distance) = (lamp.at - point).normalize_and_length();
        let strength = strength_at(lamp, distance) * (0.5 + 0.5 * normal.dot(direction));
        let in_cone = lamp.spot.is_none_or(|(aim, cosine)| -direction.dot(aim) >= cosine);
        match strength.abs() > FAINTEST
            && in_cone
            && !self.index.is_blocked(point, direction, distance)
        {
            true => lamp.colour * strength as f32,
            false => Vec3::ZERO,
        }
    }

    /// The place that a texel stands for, just off the face; `None` if it is in a solid or far off the face.
    fn open_point(&self, number: usize, texel: DVec2) -> Option<DVec3> {
        let (chart, normal) = self.lit_side(number);
        let (stage, point) = (&self.scenery.stage, chart.point_at(texel));
        let face =
            chart.triangles.clone().map(|number| stage.level.models[chart.model].corners(number));
        let nearest = face.map(|corners| pull_inside(&corners, chart.normal, point));
        let on_face = nearest
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))?;
        let near = chart.texel_at(on_face).distance(texel) < f64::from(2 * COARSE);
        Some(on_face + normal * LIFT)
            .filter(|&point| near && (chart.model > 0 || !stage.solids().contain(point)))
    }
}

/// The point of a triangle nearest to `point`, a little in from its edges.
fn pull_inside(corners: &Corners, normal: DVec3, point: DVec3) -> DVec3 {
    let edges = [0, 1, 2].map(|at| (corners[at], corners[(at + 1) % 3] - corners[at]));
    let on_edge = |(from, along): (DVec3, DVec3)| {
        from + along
            * ((point - from).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0)
    };
    let nearest =
        match edges.iter().all(|&(from, along)| along.cross(point - from).dot(normal) >= 0.0) {
            true => Some(point),
            false => edges
                .map(on_edge)
                .into_iter()
                .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))),
        };
    nearest.unwrap_or(point).move_towards(centroid(corners), INSET)
}

/// A lamp's strength this many metres away, where 1 is full brightness.
fn strength_at(lamp: &Light, distance: f64) -> f64 {
    let units = distance / lamp.unit;
    let strength = match lamp.falloff {
        Falloff::Linear => (lamp.strength.abs() - units).max(0.0).copysign(lamp.strength),
        Falloff::Inverse => lamp.strength / (units / INVERSE_UNITS).max(0.5),
        Falloff::InverseSquare => lamp.strength / (units / INVERSE_UNITS).max(0.5).powi(2),
        Falloff::None => lamp.strength,
    };
    (strength / FULL_BRIGHTNESS).clamp(-4.0, 4.0)
}
