//! Edges as walls: the body's centre stays over ground, however far down that is.
//!
//! A bank that is too steep to stand on is ground only if the body would stop at its foot.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::collider::{Collider, FreePosition, Slide, Stepping};
use crate::layers::grid::{Height, to_units};
use crate::layers::tile::CellSurface;
use crate::settings::Settings;

/// The width of a crack is measured along this many lines.
const CRACK_LINES: u32 = 6;
/// A crack is sure to hold the body if it is this many cells narrower than the body.
const CRACK_MARGIN: f32 = 2.0;
/// The brink's direction is found from this many points on each of `RINGS`, whose radii are in body radii.
const RING_POINTS: u32 = 32;
const RINGS: [f64; 3] = [0.5, 0.75, 1.0];
/// A slide along the brink may lean away from the void by these slopes, to clear the jagged edge of the cells.
const LEANS: [f64; 4] = [0.0, 0.25, 0.6, 1.5];
/// A move that would keep less than this share of its length is head-on, and does not slide.
const HEAD_ON: f64 = 0.1;
/// A moving part is ground if it is within this many metres under the feet.
const PART_DEPTH: f64 = 3.0;
/// A bank is followed down for this many cells. A longer bank counts as an edge.
const WIDEST_BANK: f64 = 256.0;
/// The way down a bank is looked for in this many directions.
const BANK_DIRECTIONS: u32 = 8;
/// The first stride down a bank, in cells. It reaches another cell in each of those directions.
const FIRST_STRIDE: f64 = 1.5;
/// A bank has ended where it falls by less than this share of the steepest standable slope.
const BANK_FOOT: f64 = 0.5;

/// What lies under a body, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GroundUnder {
    Void,
    /// The body's centre is over a bank that ends in the void. A body that is put there slips to the
    /// bank's end.
    Bank,
    /// Only the rim of the body's disc is over ground. A body can be put there, but cannot walk there.
    UnderRim,
    UnderCentre,
}

/// How far from the body the layers are read for a bank and a crack at its end, in metres.
pub fn sight(settings: &Settings) -> f64 {
    WIDEST_BANK * settings.cell + 2.0 * settings.width()
}

/// Whether a move takes the body nearer to falling into the void.
pub fn passes_brink(collider: &mut Collider, from: DVec3, to: DVec3) -> bool {
    let there = ground_under(collider, to);
    there != GroundUnder::UnderCentre && there < ground_under(collider, from)
}

/// If `slide` passes a brink, replaces it with a slide along the brink, or with no move. `passes` says
/// whether a move does so, and `inward` gives the normal of the brink that it passes.
#[inline(never)]
pub fn keep_within(
    collider: &mut Collider,
    (from, slide, stepping): (DVec3, Slide, Stepping),
    passes: impl Fn(&mut Collider, FreePosition) -> bool,
    inward: impl Fn(&mut Collider, DVec3) -> DVec2,
) -> Slide {
    let Some(end) = slide.end.filter(|&end| passes(collider, end)) else {
        return slide;
    };
    let (movement, inward) = ((end.feet - from).xz(), inward(collider, end.feet));
    let along = movement - inward * movement.dot(inward).min(0.0);
    let tries =
        LEANS.map(|lean| (along + inward * lean * along.length()).clamp_length_max(along.length()));
    // A move must make progress in the wished direction, so the body cannot go to and fro.
    let gains = |aside: &DVec2| aside.dot(movement) > HEAD_ON * HEAD_ON * movement.length_squared();
    let end = tries.into_iter().filter(gains).chain([DVec2::ZERO]).find_map(|aside| {
        let end = collider.step_to(from, from.xz() + aside, stepping).ok()?;
        (!passes(collider, end)).then_some(end)
    });
    Slide { end, wall: Some(glam::Vec2::ZERO), deflection: None }
}

fn ground_under(collider: &mut Collider, feet: DVec3) -> GroundUnder {
    if is_ground(collider, feet, DVec2::ZERO, WIDEST_BANK) {
        return GroundUnder::UnderCentre;
    }
    let (cell, widest) = (collider.cell(), widest_crack(collider));
    let mut nearest = u32::MAX;
    for line in 0..CRACK_LINES {
        let direction = DVec2::from_angle(PI * f64::from(line) / f64::from(CRACK_LINES));
        let [ahead, behind] = [direction, -direction].map(|direction| {
            let mut cells = 1..=widest;
            cells
                .find(|&out| is_ground_beside(collider, feet, direction * f64::from(out) * cell))
                .unwrap_or(widest)
        });
        if ahead + behind <= widest {
            return GroundUnder::UnderCentre;
        }
        nearest = nearest.min(ahead).min(behind);
    }
    match collider.queries.surface_under(feet.xz(), underside(collider, feet)) {
        _ if (nearest as f32) < collider.body.radius => GroundUnder::UnderRim,
        Some(_) => GroundUnder::Bank,
        None => GroundUnder::Void,
    }
}

/// The widest crack that is sure to hold the body, in cells between the ground on its two sides.
fn widest_crack(collider: &Collider) -> u32 {
    (2.0 * collider.body.radius - CRACK_MARGIN) as u32 + 1
}

fn directions(count: u32) -> impl Iterator<Item = DVec2> + Clone {
    (0..count).map(move |turn| DVec2::from_angle(TAU * f64::from(turn) / f64::from(count)))
}

fn underside(collider: &Collider, feet: DVec3) -> Height {
    collider.body.band(to_units(feet.y)).underside
}

/// The brink's normal, pointing away from the void.
pub fn towards_ground(collider: &mut Collider, feet: DVec3) -> DVec2 {
    let radius = collider.radius();
    let offsets =
        directions(RING_POINTS).flat_map(|direction| RINGS.map(|ring| direction * ring * radius));
    offsets
        .filter(|&offset| is_ground_beside(collider, feet, offset))
        .sum::<DVec2>()
        .normalize_or_zero()
}

/// Hundreds of points around the body are tried at a brink, so a bank is followed only a short way from each.
fn is_ground_beside(collider: &mut Collider, feet: DVec3, offset: DVec2) -> bool {
    is_ground(collider, feet, offset, f64::from(widest_crack(collider)))
}

/// Whether something under a point would stop the body, at once or after it has slipped by `range` cells.
fn is_ground(collider: &mut Collider, feet: DVec3, offset: DVec2, range: f64) -> bool {
    let (point, underside) = (feet.xz() + offset, underside(collider, feet));
    let has_foot = |height| has_foot(collider, underside, point, height, range);
    let surface = collider.queries.surface_under(point, underside);
    surface.is_some_and(|surface| surface.standable || has_foot(surface.height))
        || !collider.queries.around.near.is_empty()
            && collider.has_part_at(point, to_units(feet.y), to_units(PART_DEPTH))
}

/// Whether the steep surface at a point and a height leads down to something that stops the body.
///
/// The steepest way down is followed for `range` cells, in strides that grow to the body's radius.
fn has_foot(
    collider: &Collider,
    underside: Height,
    mut at: DVec2,
    mut height: Height,
    range: f64,
) -> bool {
    let (cell, slope) = (collider.cell(), collider.queries.level.slope.to_radians().tan());
    let surface_at = |point| collider.queries.surface_under(point, underside);
    // Whether a gap too wide to hold the body begins within `distance`.
    let is_void_ahead = |from: DVec2, direction: DVec2, distance: f64| {
        let is_void = |cells| surface_at(from + direction * f64::from(cells) * cell).is_none();
        let first = (1..=(distance / cell) as u32 + 1).find(|&cells| is_void(cells));
        first.is_some_and(|first| (first..first + widest_crack(collider)).all(is_void))
    };
    let (mut stride, mut way) = (FIRST_STRIDE * cell, 0.0);
    while way < range * cell {
        let least_fall = to_units(stride * BANK_FOOT * slope);
        let around = directions(BANK_DIRECTIONS)
            .filter_map(|direction| Some((direction, surface_at(at + direction * stride)?)));
        let by_height = |(_, surface): &(DVec2, CellSurface)| surface.height;
        let lowest = around.clone().min_by_key(by_height);
        match lowest.filter(|(_, lowest)| height - lowest.height > least_fall) {
            Some((_, lowest)) if lowest.standable => return true,
            Some((downhill, lowest)) => {
                (at, height, way) = (at + downhill * stride, lowest.height, way + stride);
                stride = (2.0 * stride).min(collider.radius());
                if is_void_ahead(at, downhill, stride) {
                    return false;
                }
            }
            // This is the bottom of a hollow, or the end of a bank, whose outline may lie just ahead.
            None => {
                return !around.max_by_key(by_height).is_some_and(|(uphill, highest)| {
                    highest.height - height > least_fall
                        && is_void_ahead(at, -uphill, stride + cell)
                });
            }
        }
    }
    false
}
