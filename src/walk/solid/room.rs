//! Finding room for a body that does not fit where it is.

use std::collections::VecDeque;

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::Solid;
use super::vertical::Halt;
use crate::layers::grid::{Area, to_metres, to_units};
use crate::layers::probe::NO_FLOOR;
use crate::walk::body::Motion;

/// The distance between the places that `nearest_floor` tries, in metres.
const SEARCH_STRIDE: f64 = 0.125;
/// A floor a metre up or down counts as this many metres away, so that the same storey is preferred.
const CLIMB_COST: f64 = 3.0;
const MAX_VISITS: usize = 100_000;

impl Solid<'_> {
    /// Searches stop this many metres from where they began.
    pub const SEARCH_RADIUS: f64 = 6.0;

    /// Where the feet come to rest near `feet`, if the body fits there and has a floor.
    pub fn stand_at(&mut self, feet: DVec3) -> Option<DVec3> {
        let mut motion = Motion::standing(feet);
        self.step_to(&mut motion, feet.xz()).ok().filter(|()| motion.grounded).map(|()| motion.feet)
    }

    /// The floor that a body at `feet` would stand on or drop to, within `depth` metres.
    pub fn floor_below(&mut self, feet: DVec3, depth: f64) -> Option<DVec3> {
        self.stand_at(feet).or_else(|| {
            let mut motion = Motion::at_rest(feet);
            let lands =
                self.fits(feet) && matches!(self.shift(&mut motion, -depth), Halt::Floor(_));
            lands.then_some(motion.feet)
        })
    }

    /// Whether a standing body has its centre over floor, and is not merely held by its rim.
    pub fn has_floor_under_centre(&mut self, feet: DVec3) -> bool {
        let depth = 2 * self.body.step + to_units(self.cell());
        self.highest_at(feet.xz(), to_units(feet.y), depth) != NO_FLOOR
    }

    /// The nearest floor with room for the body that `allowed` accepts. It may lie beyond a wall.
    pub fn nearest_floor(&mut self, from: DVec3, allowed: impl Fn(DVec3) -> bool) -> Option<DVec3> {
        let level = self.queries.level;
        let mut places = Vec::new();
        for step in Area::around(IVec2::ZERO, (Self::SEARCH_RADIUS / SEARCH_STRIDE) as i32).iter() {
            let at = from.xz() + step.as_dvec2() * SEARCH_STRIDE;
            let floors = level.spans(level.grid.cell_of(at)).filter(|span| span.top.standable);
            let floors = floors.map(|span| DVec3::new(at.x, to_metres(span.top.height), at.y));
            places.extend(floors.filter(|place| (place.y - from.y).abs() <= Self::SEARCH_RADIUS));
        }
        let cost =
            |place: &DVec3| ((*place - from) * DVec3::new(1.0, CLIMB_COST, 1.0)).length_squared();
        places.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        places.into_iter().find_map(|place| self.stand_at(place).filter(|&feet| allowed(feet)))
    }

    /// The places around `from` that can be walked to, nearest first. None is beyond a wall.
    pub fn places_on_foot(&mut self, from: Motion) -> Vec<DVec3> {
        let (mut seen, mut places) = (FxHashSet::default(), Vec::new());
        let mut queue = VecDeque::from([(IVec2::ZERO, from)]);
        while let Some((step, motion)) = queue.pop_front().filter(|_| seen.len() < MAX_VISITS) {
            places.push(motion.feet);
            for step in IVec2::AXES.into_iter().flat_map(|axis| [step + axis, step - axis]) {
                let (offset, mut next) = (step.as_dvec2() * self.cell(), motion);
                if offset.length() < Self::SEARCH_RADIUS / 2.0
                    && self.step_to(&mut next, from.feet.xz() + offset).is_ok()
                    && (next.grounded || !from.grounded)
                    && seen.insert((step, to_units(next.feet.y).div_euclid(self.body.height)))
                {
                    queue.push_back((step, next));
                }
            }
        }
        places.sort_by(|a, b| {
            a.distance_squared(from.feet).total_cmp(&b.distance_squared(from.feet))
        });
        places
    }

    /// Takes a body that overlaps something off it sideways, by `limit` metres at most.
    /// Crossing a wall would take more than a radius, so that is the most.
    pub fn squeeze_out(&mut self, motion: &mut Motion, limit: f64) -> bool {
        let Err(band) = self.footing(motion.feet.xz(), to_units(motion.feet.y)) else {
            return true;
        };
        let limit = ((limit / self.cell()) as f32).min(self.body.radius - 0.5);
        self.gather(motion.feet, band, limit);
        let escape = self.obstacles.escape(limit).map(|escape| escape.as_dvec2() * self.cell());
        escape.is_some_and(|escape| self.step_to(motion, motion.feet.xz() + escape).is_ok())
    }
}
