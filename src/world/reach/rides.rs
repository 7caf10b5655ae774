//! Movers in a flood. Each in turn goes round its stops with whoever can board it, and lets them off on the way.

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::Reach;
use crate::capture::Capture;
use crate::geometry::Bounds;
use crate::layers::grid::{to_metres, to_units};
use crate::level::machine::{Mover, Role};
use crate::world::WorldError;

/// Feet within this many metres of a mover's top stand on it.
const ON_TOP: f64 = 0.01;
/// Between two stops, riders try to step off at most this many times.
const MAX_HALTS: f64 = 200.0;
/// One cell in this many each way carries a rider; the flood fills in the rest where they arrive.
const RIDER_PITCH: i32 = 3;

#[derive(Default)]
pub struct Rides {
    /// The next machine to have its turn.
    machine: usize,
    /// The offsets still to come for the machine before it, last first, each with whether it is a stop.
    round: Vec<(DVec3, bool)>,
    riders: Vec<DVec3>,
    /// The part that is between two stops. Its top is no floor there.
    pub passing: Option<usize>,
    /// The floor that had been reached when the machines last began their turns.
    began_at: u64,
    /// How many places had been reached around each machine when it last set out.
    audience: FxHashMap<usize, usize>,
}

/// Doors are open and buttons pressed; lifts and trains are at their first stop.
fn home(mover: &Mover) -> usize {
    if matches!(mover.role, Role::Door { .. } | Role::Button) { mover.stops.len() - 1 } else { 0 }
}

/// From home round every stop and back, with halts at most `gap` metres apart.
fn round_of(mover: &Mover, gap: f64) -> Vec<(DVec3, bool)> {
    let stop = |turn: usize| mover.stops[(home(mover) + turn) % mover.stops.len()].offset;
    let leg = |turn| {
        let (from, to) = (stop(turn), stop(turn + 1));
        let travelled = match mover.role {
            Role::Train { loops_to, .. } => turn + 1 < mover.stops.len() || loops_to == Some(0),
            _ => true,
        };
        let halts = if travelled {
            (from.distance(to) / gap).ceil().clamp(1.0, MAX_HALTS) as u32
        } else {
            1
        };
        (0..halts).map(move |left| (to.lerp(from, f64::from(left) / f64::from(halts)), left == 0))
    };
    (0..mover.stops.len()).rev().flat_map(leg).collect()
}

impl Reach {
    pub(super) fn park_movers(&mut self) {
        for mover in self.world.stage.level.movers() {
            self.world.stack.parts[mover.model - 1].offset = mover.stops[home(mover)].offset;
        }
    }

    /// Moves one mover a little way, and says whether there was any left that might lead further.
    pub(super) fn next_ride(&mut self, capture: &mut Capture) -> Result<bool, WorldError> {
        let stage = self.world.stage.clone();
        let machines = &stage.level.machines;
        if let Some((offset, is_stop)) = self.rides.round.pop()
            && let Some(mover) = machines[self.rides.machine - 1].mover()
        {
            return self.ride(capture, mover, offset, is_stop).map(|()| true);
        }
        let Some(machine) = machines.get(self.rides.machine) else {
            let gained = self.floor_cells > self.rides.began_at;
            (self.rides.began_at, self.rides.machine) = (self.floor_cells, 0);
            return Ok(gained);
        };
        if let Some(mover) = machine.mover() {
            let audience = self.marks.count_near(self.grid(), self.within_touch(mover.range()));
            if audience > self.rides.audience.insert(self.rides.machine, audience).unwrap_or(0) {
                // Riders must not skip a wall, or a ledge that they could step onto.
                let gap =
                    self.settings.step.min(self.settings.width() / 2.0).max(self.settings.cell);
                self.rides.round = round_of(mover, gap);
            }
        }
        self.rides.machine += 1;
        Ok(true)
    }

    fn ride(
        &mut self,
        capture: &mut Capture,
        mover: &Mover,
        offset: DVec3,
        is_stop: bool,
    ) -> Result<(), WorldError> {
        let (part, mut riders) = (mover.model - 1, std::mem::take(&mut self.rides.riders));
        if self.rides.passing.is_none() {
            riders.clear();
            let grid = self.grid();
            for feet in self
                .places_around(mover)
                .into_iter()
                .filter(|feet| grid.cell_of(feet.xz()) % RIDER_PITCH == IVec2::ZERO)
            {
                self.prepare(capture, feet, 0.0)?;
                let top = self.world.stack.parts[part].top_under(feet + DVec3::Y * ON_TOP);
                riders.extend(top.filter(|top| feet.y - top < ON_TOP).map(|_| feet));
            }
        }
        let travel = offset - std::mem::replace(&mut self.world.stack.parts[part].offset, offset);
        self.rides.passing = (!is_stop).then_some(part);
        if is_stop {
            for feet in self.places_around(mover) {
                self.walk_on_if_standing(capture, feet)?;
            }
        }
        for feet in riders.into_iter().map(|feet| feet + travel) {
            if self.walk_on_if_standing(capture, feet)? {
                self.rides.riders.push(feet);
            }
        }
        Ok(())
    }

    /// Floods on from a place, and says whether the body can stand there at all.
    fn walk_on_if_standing(
        &mut self,
        capture: &mut Capture,
        feet: DVec3,
    ) -> Result<bool, WorldError> {
        self.prepare(capture, feet, 0.0)?;
        let standing = self.world.solid().stand_at(feet);
        standing.inspect(|&feet| self.enqueue(feet));
        Ok(standing.is_some())
    }

    /// Where the feet of a body may be that touches `bounds`.
    fn within_touch(&self, bounds: Bounds) -> Bounds {
        bounds.grown(DVec3::splat(self.settings.width()).with_y(self.settings.height))
    }

    /// The reached places from which the mover, where it is now, can be touched.
    fn places_around(&self, mover: &Mover) -> Vec<DVec3> {
        let (grid, offset) = (self.grid(), self.world.stack.parts[mover.model - 1].offset);
        let around = self.within_touch(mover.bounds.shifted(offset));
        let places = grid.cells_under(around).within(self.marks.cells).iter().flat_map(|cell| {
            let heights = self.marks.between(cell, to_units(around.min.y), to_units(around.max.y));
            heights.map(move |feet| grid.centre_of(cell).extend(to_metres(feet)).xzy())
        });
        places.collect()
    }
}
