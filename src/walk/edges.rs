//! Edges as walls: the body's centre stays over ground, however far down that is.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::collider::{Collider, Slide, Stepping};
use crate::layers::grid::to_units;
use crate::layers::probe::NO_FLOOR;

/// A crack is looked across along so many lines.
const CRACK_LINES: u32 = 6;
/// Cells by which a crack must be narrower than the body, to be sure to hold it.
const CRACK_MARGIN: f32 = 2.0;
/// The brink's direction comes from so many points on each of these rings, in body radii.
const RING_POINTS: u32 = 32;
const RINGS: [f64; 3] = [0.5, 0.75, 1.0];
/// A slide along the brink may lean away from it by these slopes, to clear the steps of its cells.
const LEANS: [f64; 4] = [0.0, 0.25, 0.6, 1.5];
/// A move that would keep less than this share of its length is head-on, and does not slide.
const HEAD_ON: f64 = 0.1;
/// A moving part is ground if it is within this many metres under the feet.
const PART_DEPTH: f64 = 3.0;

/// What lies under a body, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GroundUnder {
    Void,
    /// Only the rim of its disc is over ground. It can be put there, but cannot walk there.
    UnderRim,
    UnderCentre,
}

/// Whether a move takes the body nearer to falling into the void.
pub fn passes_brink(collider: &mut Collider, from: DVec3, to: DVec3) -> bool {
    let there = ground_under(collider, to);
    there != GroundUnder::UnderCentre && there < ground_under(collider, from)
}

/// Takes the place of a `slide` from `from` that passes the brink: one along the brink, or none.
#[inline(never)]
pub fn keep_within(
    collider: &mut Collider,
    from: DVec3,
    slide: Slide,
    stepping: Stepping,
) -> Slide {
    let Some(end) = slide.end.filter(|end| passes_brink(collider, from, end.feet)) else {
        return slide;
    };
    let (movement, inward) = ((end.feet - from).xz(), towards_ground(collider, from));
    let along = movement - inward * movement.dot(inward).min(0.0);
    let tries =
        LEANS.map(|lean| (along + inward * lean * along.length()).clamp_length_max(along.length()));
    // Each move gains along the wish, so the body cannot go to and fro.
    let gains = |aside: &DVec2| aside.dot(movement) > HEAD_ON * HEAD_ON * movement.length_squared();
    let end = tries.into_iter().filter(gains).chain([DVec2::ZERO]).find_map(|aside| {
        let end = collider.step_to(from, from.xz() + aside, stepping).ok()?;
        (!passes_brink(collider, from, end.feet)).then_some(end)
    });
    Slide { end, wall: Some(glam::Vec2::ZERO), deflection: None }
}

fn ground_under(collider: &mut Collider, feet: DVec3) -> GroundUnder {
    if is_ground(collider, feet, DVec2::ZERO) {
        return GroundUnder::UnderCentre;
    }
    let (cell, widest) = (collider.cell(), (2.0 * collider.body.radius - CRACK_MARGIN) as u32 + 1);
    let mut nearest = u32::MAX;
    for line in 0..CRACK_LINES {
        let direction = DVec2::from_angle(PI * f64::from(line) / f64::from(CRACK_LINES));
        let [ahead, behind] = [direction, -direction].map(|direction| {
            let mut cells = 1..=widest;
            cells
                .find(|&out| is_ground(collider, feet, direction * f64::from(out) * cell))
                .unwrap_or(widest)
        });
        if ahead + behind <= widest {
            return GroundUnder::UnderCentre;
        }
        nearest = nearest.min(ahead).min(behind);
    }
    if (nearest as f32) < collider.body.radius { GroundUnder::UnderRim } else { GroundUnder::Void }
}

/// The brink's normal, pointing away from the void.
fn towards_ground(collider: &mut Collider, feet: DVec3) -> DVec2 {
    let radius = collider.radius();
    let directions =
        (0..RING_POINTS).map(|at| DVec2::from_angle(TAU * f64::from(at) / f64::from(RING_POINTS)));
    let offsets = directions.flat_map(|direction| RINGS.map(|ring| direction * ring * radius));
    offsets.filter(|&offset| is_ground(collider, feet, offset)).sum::<DVec2>().normalize_or_zero()
}

fn is_ground(collider: &mut Collider, feet: DVec3, offset: DVec2) -> bool {
    let (point, height) = (feet.xz() + offset, to_units(feet.y));
    collider.queries.surface_under(point, collider.body.band(height).underside) != NO_FLOOR
        || !collider.queries.around.near.is_empty()
            && collider.has_ground_at(point, height, to_units(PART_DEPTH))
}
