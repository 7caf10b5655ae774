//! Finding a place where the body has room.

use std::collections::VecDeque;

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::collider::{Collider, Stepping, Stop};
use crate::layers::grid::{Area, to_metres, to_units};

/// Searches stop this many metres from where they began.
pub const SEARCH_RADIUS: f64 = 6.0;
/// The distance between the places that `nearest_floor` tries, in metres.
const SEARCH_STRIDE: f64 = 0.125;
/// A floor a metre up or down counts as this many metres away, so that the same storey is preferred.
const CLIMB_COST: f64 = 3.0;
const MAX_VISITS: usize = 100_000;

/// Where the feet come to rest near `feet`, if the body fits there and has a floor.
pub fn stand_at(collider: &mut Collider, feet: DVec3) -> Option<DVec3> {
    let place = collider.step_to(feet, feet.xz(), Stepping::UpAndDown).ok()?;
    place.on_floor.then_some(place.feet)
}

/// `feet` if the body fits there, or else a place within a radius that takes it off the walls.
pub fn eased(collider: &mut Collider, feet: DVec3) -> Option<DVec3> {
    if collider.fits(feet) {
        return Some(feet);
    }
    Some(collider.squeeze_out(feet, Stepping::Up, f64::MAX)?.feet)
}

/// The floor that a body at `feet` would stand on or drop to, within `depth` metres.
pub fn floor_below(collider: &mut Collider, feet: DVec3, depth: f64) -> Option<DVec3> {
    stand_at(collider, feet).or_else(|| {
        let (landed, stop) = collider.fits(feet).then(|| collider.shift(feet, -depth))?;
        matches!(stop, Some(Stop::Floor(_))).then_some(landed)
    })
}

/// Whether a standing body has its centre over floor, and is not merely held by its rim.
pub fn has_floor_under_centre(collider: &mut Collider, feet: DVec3) -> bool {
    let depth = 2 * collider.body.step + to_units(collider.cell());
    collider.has_ground_at(feet.xz(), to_units(feet.y), depth)
}

/// The nearest floor with room for the body that `allowed` accepts. It may lie beyond a wall.
pub fn nearest_floor(
    collider: &mut Collider,
    from: DVec3,
    allowed: impl Fn(&mut Collider, DVec3) -> bool,
) -> Option<DVec3> {
    let (level, mut places) = (collider.queries.level, Vec::new());
    for step in Area::around(IVec2::ZERO, (SEARCH_RADIUS / SEARCH_STRIDE) as i32).iter() {
        let at = from.xz() + step.as_dvec2() * SEARCH_STRIDE;
        let floors = level.spans(level.grid.cell_of(at)).filter(|span| span.top.standable);
        let floors = floors.map(|span| DVec3::new(at.x, to_metres(span.top.height), at.y));
        places.extend(floors.filter(|place| (place.y - from.y).abs() <= SEARCH_RADIUS));
    }
    let cost =
        |place: &DVec3| ((*place - from) * DVec3::new(1.0, CLIMB_COST, 1.0)).length_squared();
    places.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    let mut places = places.into_iter();
    places.find_map(|place| stand_at(collider, place).filter(|&feet| allowed(collider, feet)))
}

/// The places around `from` that can be walked to, nearest first. None is beyond a wall.
pub fn places_on_foot(collider: &mut Collider, from: DVec3, grounded: bool) -> Vec<DVec3> {
    let stepping = if grounded { Stepping::UpAndDown } else { Stepping::Up };
    let (mut seen, mut places) = (FxHashSet::default(), Vec::new());
    let mut queue = VecDeque::from([(IVec2::ZERO, from)]);
    while let Some((step, feet)) = queue.pop_front().filter(|_| seen.len() < MAX_VISITS) {
        places.push(feet);
        for step in IVec2::AXES.into_iter().flat_map(|axis| [step + axis, step - axis]) {
            let offset = step.as_dvec2() * collider.cell();
            if offset.length() < SEARCH_RADIUS / 2.0
                && let Ok(next) = collider.step_to(feet, from.xz() + offset, stepping)
                && (next.on_floor || !grounded)
                && seen.insert((step, to_units(next.feet.y).div_euclid(collider.body.height)))
            {
                queue.push_back((step, next.feet));
            }
        }
    }
    places.sort_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)));
    places
}
