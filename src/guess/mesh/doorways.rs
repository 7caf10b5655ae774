//! Finding doorways by their shape alone, at any scale: an opening under a lintel, in a wall, taller
//! than wide, with floor on both sides, or else nothing at all on one. Unless they say otherwise,
//! lengths are shares of the opening's height.

use std::ops::RangeInclusive;

use glam::DVec3;
use rayon::prelude::*;

use crate::geometry::{Corners, area_normal};
use crate::guess::rays::{Rays, UPRIGHT};
use crate::guess::samples::sample;

/// The most lintels that are looked at.
const LINTELS: usize = 8000;
/// A lintel's edge may rise this much along its length, which lets in the crown of an arch.
const LINTEL_SLOPE: f64 = 0.3;
const WIDTH: RangeInclusive<f64> = 0.25..=0.95;
/// The jambs are looked for in steps of this length.
const PACE: f64 = 0.025;
/// How far before and behind the wall's face the floor is looked for.
const APPROACH: f64 = 0.3;
/// The most that the floors on the two sides may differ from the threshold.
const THRESHOLD: f64 = 0.18;
/// A ray that tests for a wall runs `THROUGH` on each side of the wall's face, which passes any thickness.
/// In a shut doorway it runs only `SKIN`, so that it meets the wall but not the door's leaf.
const THROUGH: f64 = 0.16;
const SKIN: f64 = 0.003;
/// The sizes of the doors of houses, in metres.
const DOOR_HEIGHT: RangeInclusive<f64> = 1.7..=2.7;
const DOOR_WIDTH: RangeInclusive<f64> = 0.5..=1.25;

#[derive(Clone, Copy, Debug)]
pub struct Doorway {
    /// The middle of its threshold, in one face of the wall.
    pub foot: DVec3,
    /// The direction through it.
    pub normal: DVec3,
    pub height: f64,
    pub width: f64,
    pub shut: bool,
    /// It has a floor on one side only.
    pub leads_out: bool,
}

impl Doorway {
    /// The scene must already be in metres.
    pub fn is_door_sized(&self) -> bool {
        DOOR_HEIGHT.contains(&self.height) && DOOR_WIDTH.contains(&self.width)
    }
}

/// The lower edge of an upright face.
struct Lintel {
    middle: DVec3,
    normal: DVec3,
    length: f64,
}

impl Lintel {
    fn of(mut corners: Corners) -> Option<Self> {
        let normal = area_normal(&corners);
        if normal.y * normal.y >= UPRIGHT * UPRIGHT * normal.length_squared() {
            return None;
        }
        corners.sort_by(|a, b| a.y.total_cmp(&b.y));
        let [low, next, top] = corners;
        let length = low.distance(next);
        (next.y - low.y < LINTEL_SLOPE * length && top.y > next.y).then(|| Self {
            middle: low.midpoint(next),
            normal: normal.with_y(0.0).normalize(),
            length,
        })
    }
}

/// Finds the doorways, and lists each only once.
pub fn find(rays: &Rays) -> Vec<Doorway> {
    let lintels = rays.triangles().filter_map(Lintel::of).map(|lintel| {
        let weight = lintel.length;
        (lintel, weight)
    });
    let lintels = sample(lintels.collect(), LINTELS);
    once_each(lintels.par_iter().filter_map(|lintel| under(rays, &lintel.0)).collect())
}

/// A door is found once for each edge of its frame, of which the lowest is the opening's.
pub fn once_each(mut found: Vec<Doorway>) -> Vec<Doorway> {
    found.sort_by(|a, b| a.height.total_cmp(&b.height));
    let mut apart: Vec<Doorway> = Vec::new();
    for doorway in found {
        if apart
            .iter()
            .all(|other| other.foot.distance(doorway.foot) > other.height * THROUGH * 1.5)
        {
            apart.push(doorway);
        }
    }
    apart
}

fn under(rays: &Rays, lintel: &Lintel) -> Option<Doorway> {
    let Lintel { middle, normal, length } = *lintel;
    // The edge's own face and a door's leaf may be flush with it, so the ray starts a little off the wall.
    let drop = |side: f64| {
        let floor = rays.cast(
            middle + (normal * side - DVec3::Y) * length * 0.02,
            DVec3::NEG_Y,
            length * 40.0,
        )?;
        floor.is_level().then_some(floor.distance + length * 0.02)
    };
    let height = drop(1.0)
        .into_iter()
        .chain(drop(-1.0))
        .reduce(f64::max)
        .filter(|&height| height > length)?;
    let along = normal.cross(DVec3::Y);
    let at = |side: f64, rise: f64, depth: f64| {
        middle + (along * side + DVec3::Y * (rise - 1.0) + normal * depth) * height
    };
    let walled = |side, rise, depth: f64| {
        rays.is_blocked(at(side, rise, -depth), normal, 2.0 * depth * height)
    };
    let has_room = |depth: f64| {
        let floor = rays.cast(at(0.0, 0.5, depth), DVec3::NEG_Y, (0.5 + THRESHOLD) * height);
        floor.is_some_and(|floor| floor.distance > (0.5 - THRESHOLD) * height)
            && !rays.is_blocked(at(0.0, 0.5, depth), DVec3::Y, 0.52 * height)
    };
    let is_void = |depth: f64| !rays.is_blocked(at(0.0, 1.0, depth), DVec3::NEG_Y, 2.0 * height);
    let leads_out = match [APPROACH, -APPROACH].map(has_room) {
        [true, true] => false,
        [true, false] if is_void(-APPROACH) => true,
        [false, true] if is_void(APPROACH) => true,
        _ => return None,
    };
    if !walled(0.0, 1.05, THROUGH) {
        return None;
    }
    let shut = walled(0.0, 0.6, THROUGH) && walled(0.0, 0.3, THROUGH);
    let depth = if shut { SKIN } else { THROUGH };
    let jamb = |way: f64| {
        let sides = (0..(WIDTH.end() / PACE) as u32).map(|pace| f64::from(pace) * PACE);
        sides
            .into_iter()
            .find(|&side| walled(side * way, 0.6, depth) && walled(side * way, 0.3, depth))
    };
    let (left, right) = (jamb(-1.0)?, jamb(1.0)?);
    let width = left + right - PACE;
    // The legs of furniture have no wall beyond them.
    let in_wall = |side: f64| [0.2, 0.5, 0.8].iter().all(|&rise| walled(side, rise, THROUGH));
    let is_door = WIDTH.contains(&width)
        && left.min(right) > 0.0
        && (in_wall(-left - THROUGH) || in_wall(right + THROUGH));
    is_door.then(|| Doorway {
        foot: at((right - left) / 2.0, 0.0, 0.0),
        normal,
        height,
        width: width * height,
        shut,
        leads_out,
    })
}
