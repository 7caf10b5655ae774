//! The heights of a mesh's doors, steps, ceilings, walls and furniture, with one axis taken as up.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::doorways::Doorway;
use super::{doorways, furniture, jambs, named, stairs};
use crate::formats::Model;
use crate::geometry::{Bounds, area_normal, centroid};
use crate::guess::kinds::{CEILINGS, DOORWAYS, STEPS, WALLS};
use crate::guess::measures::{Reading, Sighting};
use crate::guess::rays::{RayHit, Rays, UPRIGHT};
use crate::guess::samples::{Histogram, sample};

/// This many vertical rays are sent through the scene, and each is followed through this many faces.
const SOUNDINGS: usize = 2000;
const FACES_DEEP: usize = 48;
/// The height of the walls is taken at this many places.
const WALL_SAMPLES: usize = 1500;
/// What is lower than this share of the walls is the top of a cupboard or a bed, and is no roof.
const LEAST_ROOF: f64 = 0.55;
/// Doors and steps that are lower than these shares of a storey are ornament.
const LEAST_DOOR: f64 = 1.0 / 10.0;
const LEAST_RISE: f64 = 1.0 / 150.0;
/// An opening no wider than this share of its height has the shape of a door for people. Most
/// such doors have these widths.
const NARROW: f64 = 0.6;
const USUAL_DOOR: Range<f64> = 0.35..0.52;
/// Faces that are closer than this share of the scene's height lie in one plane.
const ONE_PLANE: f64 = 0.004;

/// The readings, and the height of a storey.
pub fn of(model: &Model, rays: &Rays, bulk: Bounds, soundings: &Soundings) -> (Vec<Reading>, f64) {
    let walls = walls(rays, bulk, soundings.footprint());
    let height = |reading: Option<&Reading>| reading.map_or(0.0, |it| it.lengths[0].0);
    let wall = height(walls.as_ref());
    // Walls and ceilings say the same thing, so only one of them counts. A ceiling that is far lower than
    // the walls must cover more of the scene to be believed.
    let is_room = |it: &Reading| it.trust > 1.0 - (height(Some(it)) / wall).min(0.5);
    let rooms = ceilings(soundings, wall).filter(is_room).or(walls);
    let storey = height(rooms.as_ref());
    let searches: [&(dyn Fn() -> Vec<Sighting> + Sync); _] = [
        &|| doors(rays, storey),
        &|| risers(rays, storey),
        &|| furniture::find(rays, storey),
        &|| named::find(model, rays),
    ];
    let sightings: Vec<_> = searches.par_iter().flat_map_iter(|search| search()).collect();
    (Reading::of_all(&sightings).into_iter().chain(rooms).collect(), storey)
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

fn doors(rays: &Rays, storey: f64) -> Vec<Sighting> {
    let sighting = |Doorway { height, width, shut, leads_out, .. }| {
        // Halls open into each other by wide arches, and a niche or a panel looks like a shut door.
        let shape = match width / height {
            width if width > NARROW => 0.4,
            _ if !shut && !leads_out => 1.6,
            width if leads_out && !USUAL_DOOR.contains(&width) => 0.5,
            _ => 0.9,
        };
        // A cupboard and the gap under a desk are low beside their room, and a panel reaches the ceiling.
        let share = height / storey;
        let is_panel = shut && (0.9..1.05).contains(&share);
        let likeness = shape * (share / 0.45).min(1.0).powi(3) * if is_panel { 0.5 } else { 1.0 };
        (share > LEAST_DOOR).then_some(Sighting { kind: DOORWAYS, length: height, likeness })
    };
    [doorways::find(rays), jambs::find(rays, LEAST_DOOR * storey)]
        .concat()
        .into_iter()
        .filter_map(sighting)
        .collect()
}

fn risers(rays: &Rays, storey: f64) -> Vec<Sighting> {
    let risers = stairs::risers(rays).into_iter().filter(|&rise| rise > LEAST_RISE * storey);
    risers.map(|length| Sighting { kind: STEPS, length, likeness: 0.8 }).collect()
}

/// The height of the space over each level face. A space is left out if the winding puts it inside a solid.
fn spaces(faces: &Sounding) -> impl Iterator<Item = f64> {
    let is_space =
        |pair: &&[RayHit]| pair[0].is_level() && (pair[0].normal.y > 0.0 || pair[1].normal.y < 0.0);
    faces.windows(2).filter(is_space).map(|pair| pair[1].distance - pair[0].distance)
}

fn ceilings(soundings: &Soundings, walls: f64) -> Option<Reading> {
    let is_roofed = |faces: &&Sounding| {
        faces[faces.len() - 1].distance - faces[0].distance > LEAST_ROOF * walls
    };
    let roofed = || soundings.all.iter().filter(is_roofed);
    let length = Histogram::from_iter(roofed().flat_map(spaces).map(|space| (space, space)))
        .quantile(0.45)?;
    let rooms = roofed().filter(|faces| spaces(faces).any(|space| space > 0.7 * length));
    Some(Reading::single(CEILINGS, length, 2.0 * rooms.count() as f64 / soundings.all.len() as f64))
}

/// A wall is measured from the top of each of its triangles down to the floor.
fn walls(rays: &Rays, bulk: Bounds, footprint: f64) -> Option<Reading> {
    let upright = rays.triangles().filter_map(|corners| {
        let (normal, area) = area_normal(&corners).normalize_and_length();
        (normal.y.abs() < UPRIGHT && area > 0.0 && bulk.holds(centroid(&corners)))
            .then_some((corners, area / 2.0))
    });
    let height = |&(corners, area): &([DVec3; 3], f64)| {
        let off = area_normal(&corners).normalize() * area_normal(&corners).length().sqrt() / 20.0;
        let (middle, own) = (centroid(&corners), Bounds::of(corners));
        let drops = [off, -off].map(|off| rays.cast(middle + off, DVec3::NEG_Y, f64::MAX));
        let drop = drops.into_iter().flatten().map(|floor| floor.distance).reduce(f64::max)?;
        // A bed or a desk may stand between the middle and the floor.
        Some(((own.max.y - middle.y + drop).max(own.size().y), area))
    };
    let heights =
        Histogram::from_iter(sample(upright.collect(), WALL_SAMPLES).iter().filter_map(height));
    Some(Reading::single(WALLS, heights.quantile(0.92)?, 2.0 * heights.total() / footprint))
}
