//! What can be measured of a scene without knowing its scale, with one axis taken as up.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::doorways::Doorway;
use super::rays::{RayHit, Rays, UPRIGHT};
use super::samples::{Histogram, sample};
use super::{doorways, stairs};
use crate::geometry::{Bounds, area_normal, centroid};

/// Vertical rays through the whole scene, and the most faces that one is followed through.
const SOUNDINGS: usize = 2000;
const FACES_DEEP: usize = 48;
/// Places on walls whose height over the floor is taken.
const WALL_SAMPLES: usize = 1500;
/// Doors and steps lower than these shares of a wall are ornament.
const LEAST_DOOR: f64 = 1.0 / 10.0;
const LEAST_RISE: f64 = 1.0 / 150.0;
/// An opening no wider than this share of its height has the shape of a door for people.
const NARROW: f64 = 0.6;
/// The doors of one building differ in height by less than this ratio.
const SAME_HEIGHT: f64 = 1.15;
/// How many lengths stand for all that were measured.
const SPREAD: u32 = 8;
/// Faces within this share of the scene's height lie in one plane.
const ONE_PLANE: f64 = 0.004;

/// Lengths that are equally common, and how far they can be trusted, from 0 to 1.
#[derive(Clone, Debug)]
pub struct Reading {
    pub lengths: Vec<f64>,
    pub trust: f64,
}

impl Reading {
    fn single(length: f64, trust: f64) -> Self {
        Self { lengths: vec![length], trust: trust.min(1.0) }
    }

    /// Trust grows with the number of things that were measured: `count` of 1 earns two thirds.
    fn spread(lengths: &Histogram, count: f64) -> Option<Self> {
        let lengths =
            (0..SPREAD).map(|at| lengths.quantile((f64::from(at) + 0.5) / f64::from(SPREAD)));
        Some(Self { lengths: lengths.collect::<Option<_>>()?, trust: 1.0 - (-count).exp() })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Measures {
    /// The heights of these things.
    pub doors: Option<Reading>,
    pub risers: Option<Reading>,
    pub ceilings: Option<Reading>,
    pub walls: Option<Reading>,
    pub furniture: Option<Reading>,
    /// The height of its ceilings, or else of its walls; zero if it has neither.
    pub storey: f64,
    /// Most of its doorways have the shape of doors for people, and half of them one height.
    pub narrow_doors: bool,
    /// The scene's greater level side, and its lesser.
    pub across: f64,
    pub deep: f64,
    /// The area that it covers, and the area of its largest level plane.
    pub footprint: f64,
    pub largest_floor: f64,
    /// From 1 if all of its detail is at the bottom, to -1 if it is at the top.
    pub settled: f64,
}

/// The faces that one vertical ray meets, from the bottom up. Their distance is their height.
type Sounding = Vec<RayHit>;

impl Measures {
    pub fn of(rays: &Rays, bulk: Bounds) -> Self {
        let soundings = sound(rays, bulk);
        let each = bulk.size().xz().element_product() / SOUNDINGS as f64;
        let footprint = soundings.len() as f64 * each;
        let thickness = ONE_PLANE * bulk.size().y;
        let levels = soundings.iter().flat_map(|faces| {
            let mut heights = Vec::from_iter(
                faces.iter().filter(|face| face.is_level()).map(|face| face.distance),
            );
            heights.dedup_by(|a, b| *a - *b <= thickness);
            heights
        });
        let floor =
            Histogram::from_iter(levels.map(|height| (height, each))).peak(|low| low + thickness);
        let ceilings = ceilings(&soundings);
        let walls = walls(rays, bulk, footprint);
        let storey = ceilings.as_ref().filter(|ceilings| ceilings.trust > 0.5).or(walls.as_ref());
        let storey = storey.map_or(0.0, |storey| storey.lengths[0]);
        let (doors, narrow_doors) = doors(rays, storey);
        Self {
            doors,
            narrow_doors,
            storey,
            risers: risers(rays, storey),
            furniture: furniture(&soundings, storey),
            ceilings,
            walls,
            across: bulk.size().xz().max_element(),
            deep: bulk.size().xz().min_element(),
            footprint,
            largest_floor: floor.total(),
            settled: settled(rays, bulk),
        }
    }
}

/// Vertical rays, spread evenly over the scene. Those that miss it are left out.
fn sound(rays: &Rays, bulk: Bounds) -> Vec<Sounding> {
    /// Steps of this much spread points evenly over a square, and never along the lines of a building.
    const STRIDE: DVec2 = DVec2::new(0.754_877_666, 0.569_840_291);
    let margin = bulk.size().max_element() * ONE_PLANE;
    let sounding = |number: usize| {
        let at = bulk.min.xz() + (STRIDE * (number as f64 + 0.5)).fract() * bulk.size().xz();
        let from = DVec3::new(at.x, bulk.min.y - margin, at.y);
        rays.pierce(from, DVec3::Y, bulk.size().y + 2.0 * margin, FACES_DEEP)
    };
    (0..SOUNDINGS).into_par_iter().map(sounding).filter(|faces| !faces.is_empty()).collect()
}

/// With whether they are doors for people.
fn doors(rays: &Rays, storey: f64) -> (Option<Reading>, bool) {
    let mut doorways = doorways::find(rays);
    doorways.retain(|doorway| doorway.height > LEAST_DOOR * storey);
    let is_narrow = |doorway: &Doorway| doorway.width < NARROW * doorway.height;
    // Cupboards and niches look like shut doors, and halls open into each other by wide arches.
    let likeness = |doorway: &Doorway| {
        let open = if doorway.shut { 0.25 } else { 1.0 };
        let tall = (2.0 * doorway.height / storey).min(1.0);
        open * tall * tall * if is_narrow(doorway) { 2.0 } else { 0.3 }
    };
    let heights =
        Histogram::from_iter(doorways.iter().map(|doorway| (doorway.height, likeness(doorway))));
    let narrow: f64 = doorways.iter().filter(|doorway| is_narrow(doorway)).map(likeness).sum();
    let alike = heights.peak(|low| low * SAME_HEIGHT).total() >= heights.total() / 2.0;
    let for_people = alike && narrow > 1.0 && narrow > 0.75 * heights.total();
    (Reading::spread(&heights, heights.total()), for_people)
}

fn risers(rays: &Rays, storey: f64) -> Option<Reading> {
    let mut risers = stairs::risers(rays);
    risers.retain(|riser| riser.0 > LEAST_RISE * storey);
    let rises = Histogram::from_iter(risers.iter().map(|&(rise, area)| (rise, area.sqrt())));
    Reading::spread(&rises, risers.len() as f64 / 2.0)
}

/// The spaces over a sounding's level faces, but not those that the winding puts inside a solid.
fn spaces(faces: &Sounding) -> impl Iterator<Item = f64> {
    let is_space =
        |pair: &&[RayHit]| pair[0].is_level() && (pair[0].normal.y > 0.0 || pair[1].normal.y < 0.0);
    faces.windows(2).filter(is_space).map(|pair| pair[1].distance - pair[0].distance)
}

fn ceilings(soundings: &[Sounding]) -> Option<Reading> {
    let length =
        Histogram::from_iter(soundings.iter().flat_map(spaces).map(|space| (space, space)))
            .quantile(0.45)?;
    let roofed = soundings.iter().filter(|faces| spaces(faces).any(|space| space > 0.7 * length));
    Some(Reading::single(length, 2.0 * roofed.count() as f64 / soundings.len() as f64))
}

/// The middles of a plain wall's two triangles lie at a third and two thirds of its height.
fn walls(rays: &Rays, bulk: Bounds, footprint: f64) -> Option<Reading> {
    let upright = rays.triangles().filter_map(|corners| {
        let (normal, area) = area_normal(&corners).normalize_and_length();
        (normal.y.abs() < UPRIGHT && area > 0.0 && bulk.holds(centroid(&corners)))
            .then_some((corners, area / 2.0))
    });
    let height = |&(corners, area): &([DVec3; 3], f64)| {
        let off = area_normal(&corners).normalize() * area_normal(&corners).length().sqrt() / 20.0;
        let drops =
            [off, -off].map(|off| rays.cast(centroid(&corners) + off, DVec3::NEG_Y, f64::MAX));
        Some((drops.into_iter().flatten().map(|floor| floor.distance).reduce(f64::max)?, area))
    };
    let heights =
        Histogram::from_iter(sample(upright.collect(), WALL_SAMPLES).iter().filter_map(height));
    Some(Reading::single(1.5 * heights.quantile(0.75)?, 2.0 * heights.total() / footprint))
}

/// Level tops that stand on the main floor and come up to less than half of a storey.
fn furniture(soundings: &[Sounding], storey: f64) -> Option<Reading> {
    let tops = |faces: &Sounding| {
        let clear = |at: usize| {
            faces.get(at + 1).is_none_or(|next| next.distance - faces[at].distance > 0.3 * storey)
        };
        Vec::from_iter(
            (0..faces.len())
                .filter(|&at| faces[at].is_level() && clear(at))
                .map(|at| faces[at].distance),
        )
    };
    let tops = Vec::from_iter(soundings.iter().flat_map(tops));
    let roof =
        Histogram::from_iter(tops.iter().map(|&top| (top, 1.0))).quantile(0.02)? + 0.7 * storey;
    let floor = Histogram::from_iter(tops.iter().filter(|&&top| top < roof).map(|&top| (top, 1.0)))
        .peak(|low| low + 0.02 * storey);
    let level = floor.quantile(0.5)?;
    let heights = tops
        .iter()
        .map(|top| top - level)
        .filter(|height| (0.08..0.5).contains(&(height / storey)));
    let heights = Histogram::from_iter(heights.map(|height| (height, 1.0)));
    Some(Reading::single(heights.quantile(0.5)?, 8.0 * heights.total() / floor.total()))
}

/// Things stand on floors, so a scene has more detail low than high.
pub fn settled(rays: &Rays, bulk: Bounds) -> f64 {
    let details =
        rays.triangles().map(|corners| (centroid(&corners), area_normal(&corners).length().sqrt()));
    let lowness = |point: DVec3| 1.0 - 2.0 * (point.y - bulk.min.y) / bulk.size().y;
    let within = details.filter(|detail| bulk.holds(detail.0));
    let sum: DVec2 = within.map(|(point, weight)| DVec2::new(lowness(point), 1.0) * weight).sum();
    Some(sum.x / sum.y).filter(|mean| mean.is_finite()).unwrap_or(0.0)
}
