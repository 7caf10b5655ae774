//! Choosing where to begin: the main region, its main floor, a roomy place on that, and the best view.

use std::f64::consts::TAU;

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::floors::{FloorSquare, Floors};
use super::rays::{Rays, UPRIGHT};
use super::samples::{Histogram, sample};
use crate::geometry::{Pose, heading};

/// The regions that are looked at closely, and the places in each.
const RIVALS: usize = 6;
const LOOKS: usize = 12;
/// Where more than this share of the faces around show their backs, the place is inside a solid.
const MOSTLY_BACKS: f64 = 0.7;
/// What such a place is worth against another: more than its roof, since a room may be wound
/// outwards; but less if the faces slope, since it then lies under a hill.
const BOXED_IN: f64 = 0.12;
const BURIED: f64 = 0.05;
/// Floors within this many metres in height are one storey.
const STOREY: f64 = 0.6;
/// A lower storey is the main one if it is worth this share of the best.
const NEARLY_AS_GOOD: f64 = 0.7;
/// The start is under a roof if that is where this share of its region's worth is.
const INDOORS: f64 = 0.2;
const PLACES: usize = 150;
const HEADINGS: u32 = 24;
/// In metres: more room at the sides or for the camera behind, or a longer view, is no better.
const ELBOW_ROOM: f64 = 1.5;
const CAMERA_ROOM: f64 = 3.5;
const LONG_VIEW: f64 = 7.0;
/// The slopes of the rays that stand for a picture, and the headings that it takes in on each side.
const PITCHES: [f64; 4] = [-0.3, -0.14, 0.0, 0.2];
const HALF_PICTURE: usize = 2;
/// What a place with nothing to see is worth, against 1 where every ray meets something else.
const BARE: f64 = 0.01;
/// What a ray is worth if it meets level ground, and if it meets a face that another ray has met.
const GROUND: f64 = 0.4;
const SEEN_ALREADY: f64 = 0.25;
/// Less floor than this under a roof, in square metres, is a porch or a tree.
const LEAST_INDOORS: f64 = 6.0;
/// The heights of the eyes and of the knees.
const EYES: f64 = 1.5;
const KNEES: f64 = 0.6;
/// A place is worth this share if, a stride away, the floor is a bump higher or lower. Both are metres.
const UNEVEN: f64 = 0.3;
const STRIDE: f64 = 0.4;
const BUMP: f64 = 0.08;

/// The region that a visitor wants to be in.
pub fn main_region(floors: &Floors, rays: &Rays) -> Option<usize> {
    let mut ranked =
        Vec::from_iter((0..floors.regions.len()).map(|region| (region, floors.appeal(region))));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.truncate(RIVALS);
    // Twice the floor is not twice as good a place to begin.
    let judged = ranked.into_iter().map(|(region, worth)| {
        let places = worth_starting_on(floors, region);
        let places = places.clone().step_by(places.count().div_ceil(LOOKS));
        let shares = places
            .clone()
            .map(|floor| floors.point(floor))
            .map(|feet| openness(rays, feet) * variety(rays, feet));
        (region, worth.sqrt() * shares.sum::<f64>() / places.count() as f64)
    });
    judged.rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
}

/// The share of the rays from a place that each meet a face of their own, with a little for a bare room.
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

/// 1 in the open, and less where the faces around show their backs.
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

/// A region's floor under a roof, if it has much, or else all of it.
fn worth_starting_on<'a>(
    floors: &'a Floors,
    region: usize,
) -> impl Iterator<Item = &'a FloorSquare> + Clone {
    let roofed = floors.members(region).filter(|floor| floor.roofed);
    let indoors = roofed.map(|floor| floor.worth).sum::<f64>()
        > (INDOORS * floors.appeal(region)).max(LEAST_INDOORS.min(floors.worth(region) / 2.0));
    floors.members(region).filter(move |floor| floor.roofed || !indoors)
}

pub fn start(floors: &Floors, region: usize, rays: &Rays) -> Option<Pose> {
    let members = worth_starting_on(floors, region);
    let storey = main_storey(members.clone())?;
    let members = members.filter(|floor| storey.contains(&floor.height.into()));
    let room = |floor: &FloorSquare| f64::from(floor.clearance).min(ELBOW_ROOM);
    let places = members.map(|floor| (floor, floor.worth * room(floor).powi(2)));
    let judge = |&(floor, _): &(&FloorSquare, f64)| {
        let above = floors.point(floor) + DVec3::Y * KNEES;
        let feet = above - DVec3::Y * rays.cast(above, DVec3::NEG_Y, 2.0 * KNEES)?.distance;
        let (view, yaw) = best_view(rays, feet);
        let shelter = if floor.roofed { 1.0 } else { 0.5 };
        Some((view * room(floor).sqrt() * shelter * evenness(rays, feet), Pose { feet, yaw }))
    };
    let judged: Vec<_> = sample(places.collect(), PLACES).par_iter().filter_map(judge).collect();
    judged.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

/// 1 on a level floor, and less on a stair, a kerb or rubble.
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

/// The worth of the best heading, and the heading.
fn best_view(rays: &Rays, feet: DVec3) -> (f64, f64) {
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
        // The sky counts for nothing, and a wall before one's nose for little.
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
