//! The rays of the bake.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3};
use rayon::prelude::*;

use super::texels::Texels;
use crate::formats::{Daylight, Falloff, Finish, Format, GAMMA, Light, STILL, Surface};
use crate::games::FULL_BRIGHTNESS;
use crate::geometry::{Bounds, Corners, Hit, TriangleIndex, area_normal, centroid, shares_of};
use crate::level::Level;
use crate::render::scenery::atlas::Chart;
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
const RAYS: RangeInclusive<usize> = 16..=56;
/// Texels of direct light along the side of one of ambient light.
const COARSE: u32 = 3;
/// Surfaces nearer than this many metres darken a corner.
const CORNER_RANGE: f64 = 1.2;
/// The share of the fill that the tightest corner keeps.
const CORNER_FILL: f64 = 0.15;
/// The fill is a light that has no source. It keeps any room from being black.
const FILL_WITH_LAMPS: f32 = 0.62;
const FILL_WITHOUT_LAMPS: f32 = 1.12;
/// The share of the fill that is left under the open sky, which gives its own light.
const FILL_OUTDOORS: f32 = 0.36;
const GOLDEN_TURN: f64 = 2.399_963;

/// The least and the most rays for one probe. Its light is later averaged with that of its neighbours.
const PROBE_RAYS: RangeInclusive<usize> = 6..=32;
/// A texel whose sunshine differs from its neighbours' by this much lies on the edge of a shadow.
const SUN_EDGE: f32 = 0.02;
const SMOOTHINGS: usize = 2;
/// A material darker than this is black.
const BLACK: f32 = 0.12;
/// To tell which side of a face is seen, rays start this many metres off it, and look this far.
const CLEARANCE: f64 = 0.002;
const SIGHT: f64 = 1.5;
/// The back is taken only if it has this many times the room that the front has.
const CLEARLY_MORE: f64 = 2.0;
/// The most triangles of a face that are asked which side is seen.
const VOTERS: usize = 7;

const DEFAULT_DAYLIGHT: Daylight = Daylight {
    towards_sun: DVec3::new(0.424, 0.707, 0.566),
    sun: Vec3::new(0.62, 0.55, 0.44),
    sky: Vec3::new(0.2, 0.24, 0.3),
};

pub fn daylight(level: &Level) -> Daylight {
    level.daylight.unwrap_or(DEFAULT_DAYLIGHT)
}

pub struct Tracer {
    pub scenery: Arc<Scenery>,
    pub daylight: Daylight,
    /// What casts shadows, and the sky faces.
    index: TriangleIndex,
    /// For each chart and each probe, whether the back is the side that is lit.
    turned: Vec<bool>,
    pub turned_probes: Vec<bool>,
    rays: usize,
}

/// A point just off a surface, and the way that the surface faces.
#[derive(Clone, Copy)]
struct Sample {
    point: DVec3,
    normal: DVec3,
}

fn coarse_size(chart: &Chart) -> UVec2 {
    ((chart.size - 1) / COARSE).max(UVec2::ONE) + 1
}

/// Where a texel of direct light lies among those of ambient light.
pub fn coarse_place(chart: &Chart, texel: IVec2) -> DVec2 {
    texel.as_dvec2() * (coarse_size(chart) - 1).as_dvec2() / (chart.size - 1).as_dvec2()
}

impl Tracer {
    pub fn new(scenery: Arc<Scenery>, towards_sun: Option<DVec3>) -> Self {
        let level = &scenery.stage.level;
        let material =
            |surface: &Surface| surface.material.map(|number| &level.materials[number as usize]);
        let index = level.still().index(|surface| {
            material(surface).is_some_and(|own| {
                // A mesh's sky dome and its lampshades shine by themselves.
                let shines = own.prelit || own.glow.max_element() > 0.5 && own.glow_image.is_none();
                // A black hull that is turned inside out draws a cartoon's outlines.
                let is_outline = own.single_sided
                    && own.image.is_none()
                    && own.tint.truncate().max_element() < BLACK;
                own.finish == Finish::Sky || (own.finish == Finish::Matte && !shines && !is_outline)
            })
        });
        let is_turned = |model: usize, triangle: usize| {
            let (mesh, corners) = (&level.models[model], level.models[model].corners(triangle));
            let has_back = level.format != Format::Map
                && material(&mesh.surfaces()[triangle]).is_some_and(|own| !own.single_sided);
            has_back
                && shows_its_back(
                    &index,
                    centroid(&corners),
                    area_normal(&corners).normalize_or(DVec3::Y),
                )
        };
        let (atlas, corners) = (&scenery.atlas, &scenery.smoothings[0].corners);
        // One triangle of a floor may lie under a wheel or a rug, so several vote, each by its area.
        let turned = atlas.charts.par_iter().map(|chart| {
            let voters = chart.triangles.iter().step_by(chart.triangles.len().div_ceil(VOTERS));
            let votes = voters.map(|&own| {
                let area = area_normal(&level.models[chart.model].corners(own)).length();
                if is_turned(chart.model, own) { area } else { -area }
            });
            votes.sum::<f64>() > 0.0
        });
        let turned_probes = atlas
            .probes
            .par_iter()
            .map(|&corner| is_turned(0, corners[corner as usize].triangle as usize));
        let texels: u32 =
            atlas.charts.iter().map(|chart| coarse_size(chart).element_product()).sum();
        let own = daylight(level);
        Self {
            daylight: Daylight { towards_sun: towards_sun.unwrap_or(own.towards_sun), ..own },
            turned: turned.collect(),
            turned_probes: turned_probes.collect(),
            rays: (RAY_BUDGET / texels.max(1) as usize).clamp(*RAYS.start(), *RAYS.end()),
            index,
            scenery,
        }
    }

    /// The lightmap's texels for the first surface under a point, and whether its front is the upper side.
    pub fn texels_under(&self, point: DVec3) -> Option<(Vec<UVec2>, bool)> {
        let (hit, atlas) = (self.index.cast(point, DVec3::NEG_Y, f64::MAX)?, &self.scenery.atlas);
        let Some(chart) = atlas.chart_of(0, hit.triangle).map(|chart| &atlas.charts[chart]) else {
            let corners = self.scenery.smoothings[0].triangles[hit.triangle].into_iter();
            let probes = corners.map(|it| atlas.probe_of(it)).filter(|&it| it < atlas.probes.len());
            return Some((probes.map(|probe| atlas.probe_texel(probe)).collect(), hit.front));
        };
        let texel = chart.texel_at(point - DVec3::Y * hit.distance).round().as_uvec2();
        Some((vec![chart.corner + texel], hit.front))
    }

    pub fn key_light(&self, point: DVec3) -> Vec3 {
        let lamps = self.scenery.stage.level.lights.iter().map(|lamp| {
            let way = (lamp.at - point).normalize_or(DVec3::Y);
            way.as_vec3() * self.lamplight(lamp, point, way).max_element().max(0.0)
        });
        let normal = self.daylight.towards_sun;
        let sun = normal.as_vec3() * self.sunshine(Sample { point, normal }).max_element();
        let sum = lamps.chain([sun]).map(|ray| ray.extend(ray.length())).sum::<glam::Vec4>();
        sum.truncate() / (sum.w + FILL_OUTDOORS)
    }

    pub fn is_turned(&self, number: usize) -> bool {
        self.turned[number]
    }

    /// A chart, and the way that its lit side faces.
    fn lit_side(&self, number: usize) -> (&Chart, DVec3) {
        let chart = &self.scenery.atlas.charts[number];
        (chart, if self.turned[number] { -chart.normal } else { chart.normal })
    }

    /// The fill on a chart that has nothing near it.
    pub fn fill(&self, number: usize) -> f32 {
        self.fill_facing(self.lit_side(number).1)
    }

    pub fn fill_on_probe(&self, number: usize) -> f32 {
        self.fill_facing(self.probe(number).normal)
    }

    fn fill_facing(&self, normal: DVec3) -> f32 {
        let fill = if self.scenery.stage.level.lights.is_empty() {
            FILL_WITHOUT_LAMPS
        } else {
            FILL_WITH_LAMPS
        };
        fill * plain_shade(normal).powf(GAMMA)
    }

    /// Lamps and sun.
    pub fn direct(&self, number: usize) -> Texels {
        let (chart, normal) = self.lit_side(number);
        // A large chart, such as a long floor, is allowed more lamps.
        let most = LAMPS_PER_CHART + chart.size.max_element() as usize / 4;
        let lamps = self.lamps_on(
            chart.bounds,
            Sample { point: chart.point_at(DVec2::ZERO), normal },
            most,
        );
        let samples = Vec::from_iter((0..chart.size.element_product()).map(|at| {
            self.open_point(number, UVec2::new(at % chart.size.x, at / chart.size.x).as_dvec2())
        }));
        let sample = |texel: IVec2| samples[(texel.y * chart.size.x as i32 + texel.x) as usize];
        let lamplight =
            Texels::from_fn(chart.size, |texel| Some(self.lamps_at(sample(texel)?, &lamps)))
                .blurred();
        // A lamp's shadow is soft. The sun's is sharp, so along its edge a texel is sampled all over.
        let sunshine = Texels::from_fn(chart.size, |texel| Some(self.sunshine(sample(texel)?)));
        let blurred = sunshine.blurred();
        Texels::from_fn(chart.size, |texel| {
            let mut sun = sunshine.get(texel)?;
            if !sun.abs_diff_eq(blurred.get(texel)?, SUN_EDGE) {
                let places = (0..9)
                    .map(|at| texel.as_dvec2() + (IVec2::new(at % 3, at / 3) - 1).as_dvec2() * 0.4);
                sun = places
                    .map(|at| self.open_point(number, at).map_or(sun, |it| self.sunshine(it)))
                    .sum::<Vec3>()
                    / 9.0;
            }
            Some(lamplight.get(texel)? + sun)
        })
    }

    pub fn direct_on_probe(&self, number: usize) -> Vec3 {
        let probe = self.probe(number);
        self.lamps_at(probe, &self.lamps_on(Bounds::of([probe.point]), probe, LAMPS_PER_CHART))
            + self.sunshine(probe)
    }

    /// The strongest lamps in `bounds` that lie before the plane of `facing`.
    fn lamps_on(&self, bounds: Bounds, facing: Sample, most: usize) -> Vec<&Light> {
        let all = self
            .scenery
            .stage
            .level
            .lights
            .iter()
            .filter(|lamp| facing.normal.dot(lamp.at - facing.point) > 0.0);
        let all = all.map(|lamp| (strength_at(lamp, bounds.distance_to(lamp.at)).abs(), lamp));
        let mut lamps = Vec::from_iter(all.filter(|lamp| lamp.0 > FAINTEST));
        lamps.sort_by(|a, b| b.0.total_cmp(&a.0));
        lamps.into_iter().take(most).map(|lamp| lamp.1).collect()
    }

    fn sunshine(&self, Sample { point, normal }: Sample) -> Vec3 {
        let (sun, facing) =
            (self.daylight.towards_sun, normal.dot(self.daylight.towards_sun) as f32);
        let is_sunny = facing > 0.0 && self.first_wall(point, sun).is_none();
        if is_sunny { self.daylight.sun * facing } else { Vec3::ZERO }
    }

    fn lamps_at(&self, Sample { point, normal }: Sample, lamps: &[&Light]) -> Vec3 {
        lamps.iter().map(|lamp| self.lamplight(lamp, point, normal)).sum()
    }

    /// The sky, one bounce of the direct light, and a fill that corners take away from.
    pub fn ambient(&self, number: usize, direct: &[Texels]) -> Texels {
        let chart = self.lit_side(number).0;
        let size = coarse_size(chart);
        let texels = Texels::from_fn(size, |coarse| {
            let texel = coarse.as_dvec2() * (chart.size - 1).as_dvec2() / (size - 1).as_dvec2();
            direct[number].get(texel.round().as_ivec2())?;
            // Neighbours turn their rays differently, and the blur then joins them.
            let turn = f64::from(coarse.x % 3 + coarse.y % 3 * 3) * std::f64::consts::TAU / 9.0;
            Some(self.ambient_at(self.open_point(number, texel)?, self.rays, turn, direct))
        });
        texels.blurred().blurred().spread().spread()
    }

    pub fn ambient_on_probe(&self, number: usize, direct: &[Texels]) -> Vec3 {
        let rays =
            (RAY_BUDGET / self.turned_probes.len()).clamp(*PROBE_RAYS.start(), *PROBE_RAYS.end());
        self.ambient_at(self.probe(number), rays, number as f64, direct)
    }

    /// Each probe's light as a mean with that of its neighbours.
    pub fn smoothed(&self, mut lights: Vec<Vec3>) -> Vec<Vec3> {
        let atlas = &self.scenery.atlas;
        let triangles = self.scenery.smoothings[0].triangles.iter().enumerate();
        let triangles = triangles
            .filter(|&(number, corners)| corners[0] != u32::MAX && atlas.is_probed(0, number));
        let triangles = triangles.map(|entry| entry.1.map(|corner| atlas.probe_of(corner)));
        let triangles =
            triangles.filter(|probes| probes.iter().all(|&probe| probe < atlas.probes.len()));
        for _ in 0..SMOOTHINGS {
            let mut sums = Vec::from_iter(lights.iter().map(|light| light.extend(1.0)));
            for probes in triangles.clone() {
                let mean = probes.iter().map(|&probe| lights[probe]).sum::<Vec3>() / 3.0;
                probes.into_iter().for_each(|probe| sums[probe] += mean.extend(1.0));
            }
            lights = sums.into_iter().map(|sum| sum.truncate() / sum.w).collect();
        }
        lights
    }

    fn ambient_at(
        &self,
        Sample { point, normal }: Sample,
        rays: usize,
        turn: f64,
        direct: &[Texels],
    ) -> Vec3 {
        let (fill, (u, v)) = (self.fill_facing(normal), normal.any_orthonormal_pair());
        let lights = (0..rays).map(|ray| {
            let spread = (ray as f64 + 0.5) / rays as f64;
            let across = DVec2::from_angle(ray as f64 * GOLDEN_TURN + turn) * spread.sqrt();
            self.gather(
                point,
                u * across.x + v * across.y + normal * (1.0 - spread).sqrt(),
                fill,
                direct,
            )
        });
        lights.sum::<Vec3>() / rays as f32
    }

    /// What a ray meets, with its material, unless that is the sky.
    fn first_wall(&self, point: DVec3, direction: DVec3) -> Option<(Hit, usize)> {
        let (hit, level) =
            (self.index.cast(point, direction, f64::MAX)?, &self.scenery.stage.level);
        let material = level.still().surfaces()[hit.triangle].material? as usize;
        (level.materials[material].finish != Finish::Sky).then_some((hit, material))
    }

    fn gather(&self, point: DVec3, direction: DVec3, fill: f32, direct: &[Texels]) -> Vec3 {
        let Some((hit, material)) = self.first_wall(point, direction) else {
            return self.daylight.sky + fill * FILL_OUTDOORS;
        };
        let fill = Vec3::splat(fill * (CORNER_FILL + hit.distance / CORNER_RANGE).min(1.0) as f32);
        let Some(number) = self.scenery.atlas.chart_of(0, hit.triangle) else { return fill };
        let texel = self.scenery.atlas.charts[number].texel_at(point + direction * hit.distance);
        let lit = direct[number]
            .get(texel.round().as_ivec2())
            .filter(|_| hit.front != self.turned[number]);
        lit.unwrap_or_default() * self.scenery.looks[material].albedo + fill
    }

    /// A probe lies just off its corner and a little into its face, so that it is not under a floor that
    /// the corner stands on.
    fn probe(&self, number: usize) -> Sample {
        let own = self.scenery.smoothings[0].corners[self.scenery.atlas.probes[number] as usize];
        let corners = self.scenery.stage.level.still().corners(own.triangle as usize);
        let normal = own.normal.as_dvec3() * if self.turned_probes[number] { -1.0 } else { 1.0 };
        let point = corners[usize::from(own.corner)].move_towards(centroid(&corners), 2.0 * INSET);
        Sample { point: point + normal * LIFT, normal }
    }

    fn lamplight(&self, lamp: &Light, point: DVec3, normal: DVec3) -> Vec3 {
        let (direction, distance) = (lamp.at - point).normalize_and_length();
        let strength = strength_at(lamp, distance) * (0.5 + 0.5 * normal.dot(direction));
        let in_cone = lamp.spot.is_none_or(|(aim, cosine)| -direction.dot(aim) >= cosine);
        let is_lit = strength.abs() > FAINTEST
            && in_cone
            && !self.index.is_blocked(point, direction, distance);
        if is_lit { lamp.colour * strength as f32 } else { Vec3::ZERO }
    }

    /// The place that a texel stands for, just off the face; `None` if it is in a solid or far off the face.
    fn open_point(&self, number: usize, texel: DVec2) -> Option<Sample> {
        let (chart, normal) = self.lit_side(number);
        let (stage, point) = (&self.scenery.stage, chart.point_at(texel));
        let mesh = &stage.level.models[chart.model];
        let nearest = chart
            .triangles
            .iter()
            .map(|&own| (pull_inside(&mesh.corners(own), chart.normal, point), own));
        let (on_face, triangle) = nearest
            .min_by(|a, b| a.0.distance_squared(point).total_cmp(&b.0.distance_squared(point)))?;
        let (point, near) = (
            on_face + normal * LIFT,
            chart.texel_at(on_face).distance(texel) < f64::from(2 * COARSE),
        );
        let normals = self.scenery.smoothings[chart.model]
            .normals(triangle)
            .into_iter()
            .zip(shares_of(&mesh.corners(triangle), on_face));
        let smooth: DVec3 = normals.map(|(own, share)| own.as_dvec3() * share).sum();
        let normal = (smooth * normal.dot(chart.normal)).normalize_or(normal);
        (near && (chart.model != STILL || !stage.solids().contain(point)))
            .then_some(Sample { point, normal })
    }
}

/// Whether the face at `point` has its front towards the inside of a wall, or towards the void under the
/// level. Many exporters wind faces at random, and such a face is lit on its back.
fn shows_its_back(index: &TriangleIndex, point: DVec3, normal: DVec3) -> bool {
    let room = |side: DVec3| {
        let hit = index.cast(point + side * CLEARANCE, side, SIGHT);
        hit.map_or(SIGHT, |hit| hit.distance)
    };
    let front = room(normal);
    let over_nothing = || !index.is_blocked(point + normal * CLEARANCE, DVec3::NEG_Y, f64::MAX);
    if front < SIGHT {
        return room(-normal) > CLEARLY_MORE * front;
    }
    normal.y < -0.7 && over_nothing() && room(-normal) == SIGHT
}

/// The point of a triangle nearest to `point`, a little in from its edges.
fn pull_inside(corners: &Corners, normal: DVec3, point: DVec3) -> DVec3 {
    let edges = [0, 1, 2].map(|at| (corners[at], corners[(at + 1) % 3] - corners[at]));
    let on_edge = |(from, along): (DVec3, DVec3)| {
        from + along
            * ((point - from).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0)
    };
    let is_inside = edges.iter().all(|&(from, along)| along.cross(point - from).dot(normal) >= 0.0);
    let on_edges = edges.into_iter().filter(|_| !is_inside).map(on_edge);
    let nearest =
        on_edges.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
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
