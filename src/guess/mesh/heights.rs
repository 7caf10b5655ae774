//! The heights of a mesh's doors, steps, ceilings, walls and furniture, with one axis taken as up.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::doorways::Doorway;
use super::{doorways, stairs};
use crate::geometry::{Bounds, area_normal, centroid};
use crate::guess::measures::{Heights, Reading};
use crate::guess::rays::{RayHit, Rays, UPRIGHT};
use crate::guess::samples::{Histogram, sample};

/// This many vertical rays are sent through the scene, and each is followed through this many faces.
const SOUNDINGS: usize = 2000;
const FACES_DEEP: usize = 48;
/// The height of the walls is taken at this many places.
const WALL_SAMPLES: usize = 1500;
/// Doors and steps that are lower than these shares of a storey are ornament.
const LEAST_DOOR: f64 = 1.0 / 10.0;
const LEAST_RISE: f64 = 1.0 / 150.0;
/// An opening no wider than this share of its height has the shape of a door for people.
const NARROW: f64 = 0.6;
/// The doors of one building differ in height by less than this ratio.
const SAME_HEIGHT: f64 = 1.15;
/// A reading of doors or steps keeps this many quantiles of what was measured.
const QUANTILES: u32 = 8;
/// Faces that are closer than this share of the scene's height lie in one plane.
const ONE_PLANE: f64 = 0.004;

pub fn of(rays: &Rays, bulk: Bounds, soundings: &Soundings) -> Heights {
    let (ceilings, walls) = (ceilings(&soundings.all), walls(rays, bulk, soundings.footprint()));
    let rooms = Heights { ceilings, walls, ..Heights::default() };
    let storey = rooms.storey();
    let (doors, has_narrow_doors) = doors(rays, storey);
    let (risers, furniture) = (risers(rays, storey), furniture(&soundings.all, storey));
    Heights { doors, has_narrow_doors, risers, furniture, ..rooms }
}

/// The faces that one vertical ray meets, from the bottom up. A face's distance is its height.
type Sounding = Vec<RayHit>;

/// Vertical rays that are spread evenly over the scene. Those that miss it are left out.
pub struct Soundings {
    all: Vec<Sounding>,
    /// The area that each ray stands for.
    each: f64,
    /// Faces that are closer than this lie in one plane.
    thickness: f64,
}

impl Soundings {
    pub fn of(rays: &Rays, bulk: Bounds) -> Self {
        /// Steps of this much spread points evenly over a square, and never along the lines of a building.
        const STRIDE: DVec2 = DVec2::new(0.754_877_666, 0.569_840_291);
        let (size, margin) = (bulk.size(), bulk.size().max_element() * ONE_PLANE);
        let sounding = |number: usize| {
            let at = bulk.min.xz() + (STRIDE * (number as f64 + 0.5)).fract() * size.xz();
            let from = DVec3::new(at.x, bulk.min.y - margin, at.y);
            rays.pierce(from, DVec3::Y, size.y + 2.0 * margin, FACES_DEEP)
        };
        let all = (0..SOUNDINGS).into_par_iter().map(sounding).filter(|faces| !faces.is_empty());
        let each = size.xz().element_product() / SOUNDINGS as f64;
        Self { all: all.collect(), each, thickness: ONE_PLANE * size.y }
    }

    /// The area that the scene covers, seen from above.
    pub fn footprint(&self) -> f64 {
        self.all.len() as f64 * self.each
    }

    /// The area of the largest level plane.
    pub fn largest_floor(&self) -> f64 {
        let levels = self.all.iter().flat_map(|faces| {
            let level = faces.iter().filter(|face| face.is_level());
            let mut heights = Vec::from_iter(level.map(|face| face.distance));
            heights.dedup_by(|a, b| *a - *b <= self.thickness);
            heights
        });
        let levels = Histogram::from_iter(levels.map(|height| (height, self.each)));
        levels.peak(|low| low + self.thickness).total()
    }
}

/// Trust grows with the `count` of things that were measured. One thing earns about two thirds.
fn reading_of(lengths: &Histogram, count: f64) -> Option<Reading> {
    let share = |at: u32| (f64::from(at) + 0.5) / f64::from(QUANTILES);
    let lengths = (0..QUANTILES).map(|at| lengths.quantile(share(at)));
    Some(Reading { lengths: lengths.collect::<Option<_>>()?, trust: 1.0 - (-count).exp() })
}

/// The heights of the doorways, and whether they are doors for people.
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
    (reading_of(&heights, heights.total()), for_people)
}

fn risers(rays: &Rays, storey: f64) -> Option<Reading> {
    let mut risers = stairs::risers(rays);
    risers.retain(|riser| riser.0 > LEAST_RISE * storey);
    let rises = Histogram::from_iter(risers.iter().map(|&(rise, area)| (rise, area.sqrt())));
    reading_of(&rises, risers.len() as f64 / 2.0)
}

/// The height of the space over each level face. A space is left out if the winding puts it inside a solid.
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

/// A wall is measured from the middles of its triangles down to the floor. The upper triangle of a plain
/// wall has its middle at two thirds of the wall's height.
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

/// Furniture is any level top that is less than half a storey over the main floor.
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
