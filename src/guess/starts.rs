//! Choosing where to begin: the main region, its main floor, a roomy place on that, and the best view.

use std::f64::consts::TAU;

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::floors::{FloorSquare, Floors};
use super::rays::{Rays, UPRIGHT};
use super::samples::{Histogram, sample};
use super::scan::Sampling;
use crate::geometry::{Pose, heading};

/// The best few regions are judged by rays, from this many places in each.
const RIVALS: usize = 6;
const LOOKS: usize = 12;
/// A place is inside a solid if more than this share of the faces around it show their backs.
const MOSTLY_BACKS: f64 = 0.7;
/// A place inside a solid keeps this share of its worth. That is more than a roof keeps, since a real
/// room's faces may point outwards too.
const BOXED_IN: f64 = 0.12;
/// It keeps only this share if the faces around it slope, since it then lies under a hill.
const BURIED: f64 = 0.05;
/// Floors within this many metres in height are one storey.
const STOREY: f64 = 0.6;
/// A lower storey is preferred if it is worth this share of the best one.
const NEARLY_AS_GOOD: f64 = 0.7;
/// The start is under a roof if roofed floor makes up this share of its region's worth.
const INDOORS: f64 = 0.2;
/// This many places on the main storey are tried, each with this many headings.
const PLACES: usize = 150;
const HEADINGS: u32 = 24;
/// More room than this at the sides, behind for the camera, or ahead is no better. They are metres.
const ELBOW_ROOM: f64 = 1.5;
const CAMERA_ROOM: f64 = 3.5;
const LONG_VIEW: f64 = 7.0;
/// A picture is judged by rays of these slopes, along its own heading and this many more on each side.
const PITCHES: [f64; 4] = [-0.3, -0.14, 0.0, 0.2];
const HALF_PICTURE: usize = 2;
/// A place with nothing to see is worth this much. One where every ray meets a different face is worth 1.
const BARE: f64 = 0.01;
/// A ray keeps this share of its worth if it meets level ground, or a face that another ray has met.
const GROUND: f64 = 0.4;
const SEEN_ALREADY: f64 = 0.25;
/// Less roofed floor than this, in square metres, lies under a porch or a tree.
const LEAST_INDOORS: f64 = 6.0;
/// The heights of the eyes and of the knees, in metres.
const EYES: f64 = 1.5;
const KNEES: f64 = 0.6;
/// A place is uneven if the floor `STRIDE` metres away is `BUMP` metres higher or lower. It then keeps
/// `UNEVEN` of its worth.
const STRIDE: f64 = 0.4;
const BUMP: f64 = 0.08;
const UNEVEN: f64 = 0.3;

/// The few regions that a visitor most wants to be in, the best first.
pub fn best_regions(floors: &Floors, rays: &Rays, scan: Option<&Sampling>) -> Vec<usize> {
    let regions = (0..floors.regions.len()).map(|region| (floors.appeal(region), region));
    let judged = best_first(regions.collect()).take(RIVALS).map(|region| {
        let places = worth_starting_on(floors, region);
        let places = places.clone().step_by(places.count().div_ceil(LOOKS));
        let shares = places.clone().map(|floor| {
            let feet = floors.point(floor);
            // A scan's patches have no backs, so they cannot show a place to be inside a solid.
            variety(rays, feet) * if scan.is_some() { 1.0 } else { openness(rays, feet) }
        });
        // Twice the floor is not twice as good a place to begin.
        (floors.appeal(region).sqrt() * shares.sum::<f64>() / places.count() as f64, region)
    });
    best_first(judged.collect()).collect()
}

fn best_first<T>(mut scored: Vec<(f64, T)>) -> impl Iterator<Item = T> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|entry| entry.1)
}

/// How many different faces are seen from a place, from about 0 to 1.
/// A space that is sealed under a floor or in a wall shows the same few faces everywhere.
fn variety(rays: &Rays, feet: DVec3) -> f64 {
    let ways = (0..HEADINGS).flat_map(|turn| PITCHES.map(|pitch| way(turn, pitch)));
    let seen = FxHashSet::from_iter(
        ways.filter_map(|way| Some(rays.cast(feet + DVec3::Y * EYES, way, f64::MAX)?.triangle)),
    );
    (seen.len() as f64 / f64::from(HEADINGS) / PITCHES.len() as f64).powi(2) + BARE
}

fn way(turn: u32, pitch: f64) -> DVec3 {
    (heading(TAU * f64::from(turn) / f64::from(HEADINGS)) + DVec3::Y * pitch).normalize()
}

/// This is 1 in the open, and less where the faces around show their backs.
fn openness(rays: &Rays, feet: DVec3) -> f64 {
    let around = (0..8).map(|turn| heading(TAU * (f64::from(turn) + 0.3) / 8.0)).chain([DVec3::Y]);
    let back = |way: DVec3| {
        let face = rays.cast(feet + DVec3::Y * EYES, way, f64::MAX)?;
        (face.normal.dot(way) > 0.0).then_some(face.normal)
    };
    let backs = Vec::from_iter(around.clone().filter_map(back));
    let slopes = backs.iter().filter(|normal| normal.y > UPRIGHT);
    match [slopes.count(), backs.len()].map(|count| count as f64 / around.clone().count() as f64) {
        [slopes, _] if slopes > MOSTLY_BACKS => BURIED,
        [_, backs] if backs > MOSTLY_BACKS => BOXED_IN,
        _ => 1.0,
    }
}

/// The roofed floor of a region, if it has enough of that, or else all of its floor.
fn worth_starting_on<'a>(
    floors: &'a Floors,
    region: usize,
) -> impl Iterator<Item = &'a FloorSquare> + Clone {
    let roofed = floors.members(region).filter(|floor| floor.roofed);
    let indoors = roofed.map(|floor| floor.worth).sum::<f64>()
        > (INDOORS * floors.appeal(region)).max(LEAST_INDOORS.min(floors.worth(region) / 2.0));
    floors.members(region).filter(move |floor| floor.roofed || !indoors)
}

/// Places to begin on the main storey of a region, the best first.
pub fn starts(floors: &Floors, region: usize, rays: &Rays, scan: Option<&Sampling>) -> Vec<Pose> {
    let members = worth_starting_on(floors, region);
    let Some(storey) = main_storey(members.clone()) else { return Vec::new() };
    let members = members.filter(|floor| storey.contains(&floor.height.into()));
    let members = members.filter(|floor| !scan.is_some_and(|it| it.is_lid(floors.point(floor))));
    let room = |floor: &FloorSquare| f64::from(floor.clearance).min(ELBOW_ROOM);
    let seen = |floor: &FloorSquare| scan.map_or(1.0, |it| it.coverage(floors.point(floor)));
    let places = members.map(|floor| (floor, floor.worth * room(floor).powi(2) * seen(floor)));
    let judge = |&(floor, _): &(&FloorSquare, f64)| {
        let above = floors.point(floor) + DVec3::Y * KNEES;
        let feet = above - DVec3::Y * rays.cast(above, DVec3::NEG_Y, 2.0 * KNEES)?.distance;
        let (view, yaw) = best_view(rays, feet);
        let shelter = if floor.roofed { 1.0 } else { 0.5 };
        let footing = room(floor).sqrt() * shelter * evenness(rays, feet);
        let eyes = feet + DVec3::Y * EYES;
        let clear = scan.map_or(1.0, |it| it.clearness(eyes, eyes - heading(yaw) * CAMERA_ROOM));
        Some((view * footing * seen(floor) * clear, Pose { feet, yaw }))
    };
    let places = sample(places.collect(), PLACES);
    best_first(places.par_iter().rev().filter_map(judge).collect()).collect()
}

/// This is 1 on a level floor, and less on a stair, a kerb or rubble.
fn evenness(rays: &Rays, feet: DVec3) -> f64 {
    let is_level = |turn: u32| {
        let beside = feet + heading(TAU * f64::from(turn) / 4.0) * STRIDE + DVec3::Y * KNEES;
        (rays.range(beside, DVec3::NEG_Y, 2.0 * KNEES) - KNEES).abs() < BUMP
    };
    if (0..4).all(is_level) { 1.0 } else { UNEVEN }
}

fn main_storey<'a>(
    members: impl Iterator<Item = &'a FloorSquare> + Clone,
) -> Option<std::ops::RangeInclusive<f64>> {
    let below = |limit: f64| {
        let lower = members.clone().filter(|floor| f64::from(floor.height) < limit);
        let heights =
            Histogram::from_iter(lower.step_by(7).map(|floor| (floor.height.into(), floor.worth)));
        heights.peak(|low| low + STOREY)
    };
    let best = below(f64::INFINITY);
    let lower = below(best.quantile(0.5)? - 3.0 * STOREY);
    let main = if lower.total() > NEARLY_AS_GOOD * best.total() { lower } else { best };
    main.quantile(0.5).map(|height| height - STOREY / 2.0..=height + STOREY / 2.0)
}

/// The worth of the best view from a place, and its heading.
pub fn best_view(rays: &Rays, feet: DVec3) -> (f64, f64) {
    let count = HEADINGS as usize;
    let yaws =
        Vec::from_iter((0..HEADINGS).map(|turn| TAU * f64::from(turn) / f64::from(HEADINGS)));
    let ranges = |height: f64| {
        Vec::from_iter(
            yaws.iter()
                .map(|&yaw| rays.range(feet + DVec3::Y * height, heading(yaw), f64::INFINITY)),
        )
    };
    let (eyes, knees) = (ranges(EYES), ranges(KNEES));
    let hits = Vec::from_iter((0..HEADINGS).map(|turn| {
        PITCHES.map(|pitch| rays.cast(feet + DVec3::Y * EYES, way(turn, pitch), f64::MAX))
    }));
    let worth = |turn: usize| {
        let mut seen = FxHashSet::default();
        let picture =
            (count - HALF_PICTURE..=count + HALF_PICTURE).flat_map(|by| hits[(turn + by) % count]);
        // The sky counts for nothing, and a wall that is very near counts for little.
        let worths = picture.flatten().map(|hit| {
            let novelty = if seen.insert(hit.triangle) { 1.0 } else { SEEN_ALREADY };
            novelty * hit.distance.min(LONG_VIEW) * if hit.is_level() { GROUND } else { 1.0 }
        });
        let view = (worths.sum::<f64>() + BARE) * eyes[turn].min(CAMERA_ROOM);
        let behind = (count / 2 - 2..=count / 2 + 2).map(|by| eyes[(turn + by) % count]);
        let camera = behind.fold(CAMERA_ROOM, f64::min) / CAMERA_ROOM;
        // From beyond the floor's edge, the camera would see the level from outside.
        let lens = feet + DVec3::Y * EYES - heading(yaws[turn]) * CAMERA_ROOM * camera * 0.95;
        let within = if rays.is_blocked(lens, DVec3::NEG_Y, f64::MAX) { 1.0 } else { 0.3 };
        view * camera.sqrt() * within * knees[turn].min(ELBOW_ROOM)
    };
    (0..count)
        .map(|turn| (worth(turn), yaws[turn]))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default()
}
