//! The rays of the bake.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3};
use rayon::prelude::*;

use super::casters::Casters;
use super::texels::Texels;
use crate::formats::{Daylight, Falloff, Finish, Format, GAMMA, Light, STILL};
use crate::games::FULL_BRIGHTNESS;
use crate::geometry::{Bounds, Corners, Hit, area_normal, centroid, shares_of};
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
/// A large chart's texels are shared among the threads, this many at a time.
const TEXELS_PER_JOB: usize = 256;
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
    pub casters: Casters,
    /// Each chart's is worked out when the chart is baked, or when a ray first meets it.
    sides: Vec<OnceLock<LitSide>>,
    rays: usize,
}

/// The side of a chart that is lit.
struct LitSide {
    /// It is the back.
    is_turned: bool,
    normal: DVec3,
    /// The numbers of the strongest lamps before it.
    lamps: Box<[usize]>,
    /// The direct light that each coarse texel throws back, once a ray has met it.
    thrown: Box<[OnceLock<Vec3>]>,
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
fn coarse_place(chart: &Chart, texel: IVec2) -> DVec2 {
    texel.as_dvec2() * (coarse_size(chart) - 1).as_dvec2() / (chart.size - 1).as_dvec2()
}

/// The opposite of `coarse_place`.
fn fine_place(chart: &Chart, coarse: IVec2) -> DVec2 {
    coarse.as_dvec2() * (chart.size - 1).as_dvec2() / (coarse_size(chart) - 1).as_dvec2()
}

/// A value for each texel of a rectangle, row by row.
fn on_texels<T: Send>(size: UVec2, value: impl Fn(IVec2) -> T + Sync) -> Vec<T> {
    let texels = (0..size.element_product()).into_par_iter().with_min_len(TEXELS_PER_JOB);
    texels.map(|at| value(UVec2::new(at % size.x, at / size.x).as_ivec2())).collect()
}

impl Tracer {
    pub fn new(scenery: Arc<Scenery>, towards_sun: Option<DVec3>) -> Self {
        let (level, charts) = (&scenery.stage.level, &scenery.atlas.charts);
        let texels: u32 = charts.iter().map(|chart| coarse_size(chart).element_product()).sum();
        let own = daylight(level);
        Self {
            daylight: Daylight { towards_sun: towards_sun.unwrap_or(own.towards_sun), ..own },
            casters: Casters::of(level),
            sides: charts.iter().map(|_| OnceLock::new()).collect(),
            rays: (RAY_BUDGET / texels.max(1) as usize).clamp(*RAYS.start(), *RAYS.end()),
            scenery,
        }
    }

    /// The lightmap's texels for the first surface under a point, and whether its front is the upper side.
    pub fn texels_under(&self, point: DVec3) -> Option<(Vec<UVec2>, bool)> {
        let (hit, atlas) = (self.casters.cast(point, DVec3::NEG_Y, f64::MAX)?, &self.scenery.atlas);
        let Some(chart) = atlas.chart_of(0, hit.triangle).map(|chart| &atlas.charts[chart]) else {
            let probes = self.scenery.probes_of(hit.triangle)?;
            return Some((probes.map(|probe| atlas.probe_texel(probe)).into(), hit.front));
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

    fn lit_side(&self, number: usize) -> (&Chart, &LitSide) {
        let chart = &self.scenery.atlas.charts[number];
        let side = self.sides[number].get_or_init(|| {
            // One triangle of a floor may lie under a wheel or a rug, so several vote, each by its area.
            let voters = chart.triangles.iter().step_by(chart.triangles.len().div_ceil(VOTERS));
            let votes = voters.map(|&own| {
                let corners = self.scenery.stage.level.models[chart.model].corners(own);
                let area = area_normal(&corners).length();
                if self.is_turned(chart.model, own) { area } else { -area }
            });
            let is_turned = votes.sum::<f64>() > 0.0;
            let normal = if is_turned { -chart.normal } else { chart.normal };
            // A large chart, such as a long floor, is allowed more lamps.
            let most = LAMPS_PER_CHART + chart.size.max_element() as usize / 4;
            let facing = Sample { point: chart.point_at(DVec2::ZERO), normal };
            let thrown = (0..coarse_size(chart).element_product()).map(|_| OnceLock::new());
            let lamps = self.lamps_on(chart.bounds, facing, most);
            LitSide { is_turned, normal, lamps, thrown: thrown.collect() }
        });
        (chart, side)
    }

    /// Whether a triangle is to be lit on its back.
    fn is_turned(&self, model: usize, triangle: usize) -> bool {
        let level = &self.scenery.stage.level;
        let (mesh, corners) = (&level.models[model], level.models[model].corners(triangle));
        let material = mesh.surfaces()[triangle].material.map(|own| &level.materials[own as usize]);
        let normal = area_normal(&corners).normalize_or(DVec3::Y);
        level.format != Format::Map
            && material.is_some_and(|own| !own.single_sided)
            && shows_its_back(&self.casters, centroid(&corners), normal)
    }

    /// The fill on a face that has nothing near it.
    pub fn fill_facing(&self, normal: DVec3) -> f32 {
        let fill = if self.scenery.stage.level.lights.is_empty() {
            FILL_WITHOUT_LAMPS
        } else {
            FILL_WITH_LAMPS
        };
        fill * plain_shade(normal).powf(GAMMA)
    }

    /// All the light on a chart, and whether it is on the back.
    pub fn light_on_chart(&self, number: usize) -> (Texels, bool) {
        let (chart, side) = self.lit_side(number);
        let samples = on_texels(chart.size, |texel| self.open_point(number, texel.as_dvec2()));
        let sample = |texel: IVec2| samples[(texel.y * chart.size.x as i32 + texel.x) as usize];
        let direct = self.direct(number, sample).spread().spread();
        let ambient = on_texels(coarse_size(chart), |coarse| {
            // Neighbours turn their rays differently, and the blur then joins them.
            let turn = f64::from(coarse.x % 3 + coarse.y % 3 * 3) * std::f64::consts::TAU / 9.0;
            let sample = sample(fine_place(chart, coarse).round().as_ivec2())?;
            Some(self.ambient_at(sample, self.rays, turn))
        });
        let ambient =
            Texels::new(coarse_size(chart), ambient).blurred().blurred().spread().spread();
        let fill = Vec3::splat(self.fill_facing(side.normal));
        let sum = Texels::from_fn(chart.size, |texel| {
            let around = ambient.sample(coarse_place(chart, texel)).unwrap_or(fill);
            Some(direct.get(texel).unwrap_or_default() + around)
        });
        (sum, side.is_turned)
    }

    /// Lamps and sun.
    fn direct(&self, number: usize, sample: impl Fn(IVec2) -> Option<Sample> + Sync) -> Texels {
        let (chart, side) = self.lit_side(number);
        let traced = |light: &(dyn Fn(IVec2) -> Option<Vec3> + Sync)| {
            Texels::new(chart.size, on_texels(chart.size, light))
        };
        let lamplight = traced(&|texel| Some(self.lamps_at(sample(texel)?, &side.lamps))).blurred();
        // A lamp's shadow is soft. The sun's is sharp, so along its edge a texel is sampled all over.
        let sunshine = traced(&|texel| Some(self.sunshine(sample(texel)?)));
        let blurred = sunshine.blurred();
        traced(&|texel| {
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

    /// All the light on a probe, and whether it is on the back.
    pub fn light_on_probe(&self, number: usize) -> (Vec3, bool) {
        let probes = &self.scenery.atlas.probes;
        let own = self.scenery.smoothings[STILL].corners[probes[number] as usize];
        let is_turned = self.is_turned(STILL, own.triangle as usize);
        let normal = own.normal.as_dvec3() * if is_turned { -1.0 } else { 1.0 };
        let probe = Sample { point: self.place_of_probe(number) + normal * LIFT, normal };
        let lamps = self.lamps_on(Bounds::of([probe.point]), probe, LAMPS_PER_CHART);
        let rays = (RAY_BUDGET / probes.len()).clamp(*PROBE_RAYS.start(), *PROBE_RAYS.end());
        let ambient = self.ambient_at(probe, rays, number as f64);
        (self.lamps_at(probe, &lamps) + self.sunshine(probe) + ambient, is_turned)
    }

    /// A probe lies a little into its face, so that it is not under a floor that its corner stands on.
    pub fn place_of_probe(&self, number: usize) -> DVec3 {
        let own =
            self.scenery.smoothings[STILL].corners[self.scenery.atlas.probes[number] as usize];
        let corners = self.scenery.stage.level.still().corners(own.triangle as usize);
        corners[usize::from(own.corner)].move_towards(centroid(&corners), 2.0 * INSET)
    }

    /// The numbers of the strongest lamps in `bounds` that lie before the plane of `facing`.
    fn lamps_on(&self, bounds: Bounds, facing: Sample, most: usize) -> Box<[usize]> {
        let all = self.scenery.stage.level.lights.iter().zip(0..);
        let all = all.filter(|(lamp, _)| facing.normal.dot(lamp.at - facing.point) > 0.0);
        let all = all.map(|(lamp, at)| (strength_at(lamp, bounds.distance_to(lamp.at)).abs(), at));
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

    fn lamps_at(&self, Sample { point, normal }: Sample, lamps: &[usize]) -> Vec3 {
        let all = &self.scenery.stage.level.lights;
        lamps.iter().map(|&lamp| self.lamplight(&all[lamp], point, normal)).sum()
    }

    /// The sky, one bounce of the direct light, and a fill that corners take away from.
    fn ambient_at(&self, Sample { point, normal }: Sample, rays: usize, turn: f64) -> Vec3 {
        let (fill, (u, v)) = (self.fill_facing(normal), normal.any_orthonormal_pair());
        let (mut side, step) = (DVec2::from_angle(turn), DVec2::from_angle(GOLDEN_TURN));
        let lights = (0..rays).map(|ray| {
            let spread = (ray as f64 + 0.5) / rays as f64;
            let across = side * spread.sqrt();
            side = side.rotate(step);
            self.gather(point, u * across.x + v * across.y + normal * (1.0 - spread).sqrt(), fill)
        });
        lights.sum::<Vec3>() / rays as f32
    }

    /// What a ray meets, with its material, unless that is the sky.
    fn first_wall(&self, point: DVec3, direction: DVec3) -> Option<(Hit, usize)> {
        let (hit, level) =
            (self.casters.cast(point, direction, f64::MAX)?, &self.scenery.stage.level);
        let material = level.still().surfaces()[hit.triangle].material? as usize;
        (level.materials[material].finish != Finish::Sky).then_some((hit, material))
    }

    fn gather(&self, point: DVec3, direction: DVec3, fill: f32) -> Vec3 {
        let Some((hit, material)) = self.first_wall(point, direction) else {
            return self.daylight.sky + fill * FILL_OUTDOORS;
        };
        let fill = Vec3::splat(fill * (CORNER_FILL + hit.distance / CORNER_RANGE).min(1.0) as f32);
        let Some(number) = self.scenery.atlas.chart_of(0, hit.triangle) else { return fill };
        let (chart, side) = self.lit_side(number);
        if hit.front == side.is_turned {
            return fill;
        }
        let size = coarse_size(chart);
        let share = chart.share_at(point + direction * hit.distance);
        let coarse = (share * (size - 1).as_dvec2() + 0.5).as_uvec2();
        let thrown = side.thrown[(coarse.y * size.x + coarse.x) as usize].get_or_init(|| {
            let sample = self.nearest_point(number, fine_place(chart, coarse.as_ivec2()));
            self.lamps_at(sample, &side.lamps) + self.sunshine(sample)
        });
        thrown * self.scenery.looks[material].albedo + fill
    }

    fn lamplight(&self, lamp: &Light, point: DVec3, normal: DVec3) -> Vec3 {
        let (direction, distance) = (lamp.at - point).normalize_and_length();
        let strength = strength_at(lamp, distance) * (0.5 + 0.5 * normal.dot(direction));
        let in_cone = lamp.spot.is_none_or(|(aim, cosine)| -direction.dot(aim) >= cosine);
        let is_lit = strength.abs() > FAINTEST
            && in_cone
            && !self.casters.is_blocked(point, direction, distance);
        if is_lit { lamp.colour * strength as f32 } else { Vec3::ZERO }
    }

    /// The place that a texel stands for, just off the face; `None` if it is in a solid or far off the face.
    fn open_point(&self, number: usize, texel: DVec2) -> Option<Sample> {
        let (chart, sample) =
            (&self.scenery.atlas.charts[number], self.nearest_point(number, texel));
        let is_near = chart.texel_at(sample.point).distance(texel) < f64::from(2 * COARSE);
        let is_buried =
            || chart.model == STILL && self.scenery.stage.solids().contain(sample.point);
        (is_near && !is_buried()).then_some(sample)
    }

    /// The place just off the face that is nearest to a texel.
    fn nearest_point(&self, number: usize, texel: DVec2) -> Sample {
        let (chart, &LitSide { normal, .. }) = self.lit_side(number);
        let (mesh, point) = (&self.scenery.stage.level.models[chart.model], chart.point_at(texel));
        let mut nearest = (f64::MAX, point, chart.triangles[0]);
        for &own in &chart.triangles {
            let on_face = nearest_on(&mesh.corners(own), chart.normal, point);
            if on_face.distance_squared(point) < nearest.0 {
                nearest = (on_face.distance_squared(point), on_face, own);
            }
            if on_face == point {
                break;
            }
        }
        let (_, on_face, triangle) = nearest;
        let corners = mesh.corners(triangle);
        let on_face = on_face.move_towards(centroid(&corners), INSET);
        let normals = self.scenery.smoothings[chart.model].normals(triangle).into_iter();
        let shares = normals.zip(shares_of(&corners, on_face));
        let smooth: DVec3 = shares.map(|(own, share)| own.as_dvec3() * share).sum();
        let smooth = (smooth * normal.dot(chart.normal)).normalize_or(normal);
        Sample { point: on_face + normal * LIFT, normal: smooth }
    }
}

/// Whether the face at `point` has its front towards the inside of a wall, or towards the void under the
/// level. Many exporters wind faces at random, and such a face is lit on its back.
fn shows_its_back(casters: &Casters, point: DVec3, normal: DVec3) -> bool {
    let room = |side: DVec3| {
        let hit = casters.cast(point + side * CLEARANCE, side, SIGHT);
        hit.map_or(SIGHT, |hit| hit.distance)
    };
    let front = room(normal);
    let over_nothing = || !casters.is_blocked(point + normal * CLEARANCE, DVec3::NEG_Y, f64::MAX);
    if front < SIGHT {
        return room(-normal) > CLEARLY_MORE * front;
    }
    normal.y < -0.7 && over_nothing() && room(-normal) == SIGHT
}

/// The point of a triangle nearest to `point`.
fn nearest_on(corners: &Corners, normal: DVec3, point: DVec3) -> DVec3 {
    let edges = [0, 1, 2].map(|at| (corners[at], corners[(at + 1) % 3] - corners[at]));
    let on_edge = |(from, along): (DVec3, DVec3)| {
        from + along
            * ((point - from).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0)
    };
    let is_inside = edges.iter().all(|&(from, along)| along.cross(point - from).dot(normal) >= 0.0);
    let on_edges = edges.into_iter().filter(|_| !is_inside).map(on_edge);
    let nearest =
        on_edges.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
    nearest.unwrap_or(point)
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
