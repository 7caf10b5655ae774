//! Movers in a flood. Each in turn is put at each of its stops, with those who stood on it at the last.

use glam::{DVec3, Vec3Swizzles};

use super::Reach;
use crate::capture::Capture;
use crate::layers::grid::{to_metres, to_units};
use crate::level::machine::{Mover, Role};
use crate::walk::body::Motion;
use crate::world::WorldError;

#[derive(Default)]
pub struct Rides {
    /// The machine whose turn it is, and how many of its stops it has been to.
    machine: usize,
    turn: usize,
    /// The floor that had been reached when this round over all machines began.
    round_began_at: u64,
}

/// Doors are open and buttons pressed; lifts and trains are at their first stop.
fn home(mover: &Mover) -> usize {
    if matches!(mover.role, Role::Door { .. } | Role::Button) { mover.stops.len() - 1 } else { 0 }
}

impl Reach {
    pub(super) fn park_movers(&mut self) {
        for mover in self.world.stage.level.movers() {
            self.world.stack.parts[mover.model - 1].offset = mover.stops[home(mover)].offset;
        }
    }

    /// Moves one mover on by one stop, and says whether there was any left that might lead further.
    pub(super) fn next_ride(&mut self, capture: &mut Capture) -> Result<bool, WorldError> {
        let stage = self.world.stage.clone();
        let Some(machine) = stage.level.machines.get(self.rides.machine) else {
            let gained = self.floor_cells > self.rides.round_began_at;
            self.rides = Rides { machine: 0, turn: 0, round_began_at: self.floor_cells };
            return Ok(gained);
        };
        let Some(mover) = machine.mover().filter(|mover| self.rides.turn < mover.stops.len())
        else {
            (self.rides.machine, self.rides.turn) = (self.rides.machine + 1, 0);
            return Ok(true);
        };
        self.rides.turn += 1;
        let (part, next) = (
            mover.model - 1,
            mover.stops[(home(mover) + self.rides.turn) % mover.stops.len()].offset,
        );
        let mut riders = Vec::new();
        for mut motion in self.places_around(mover).into_iter().map(Motion::standing) {
            self.prepare(capture, motion.feet, 0.0)?;
            let centre = motion.feet.xz();
            let stands = self
                .world
                .walker
                .solid(self.world.stack.scene(&self.world.near))
                .0
                .step_to(&mut motion, centre)
                .is_ok();
            riders.extend((stands && motion.support == Some(part)).then_some(motion.feet));
        }
        let travel = next - std::mem::replace(&mut self.world.stack.parts[part].offset, next);
        for feet in self
            .places_around(mover)
            .into_iter()
            .chain(riders.into_iter().map(|feet| feet + travel))
        {
            self.prepare(capture, feet, 0.0)?;
            if let Some(feet) =
                self.world.walker.solid(self.world.stack.scene(&self.world.near)).0.stand_at(feet)
            {
                self.mark(feet);
                self.enqueue(feet);
            }
        }
        Ok(true)
    }

    /// The reached places from which the mover, where it is now, can be touched.
    fn places_around(&self, mover: &Mover) -> Vec<DVec3> {
        let (grid, settings) = (self.world.stack.level.grid, self.settings);
        let reach = DVec3::new(settings.width(), settings.height, settings.width());
        let around =
            mover.bounds.shifted(self.world.stack.parts[mover.model - 1].offset).grown(reach);
        let places = grid.cells_under(around).within(self.marks.cells).iter().flat_map(|cell| {
            let heights = self.marks.between(cell, to_units(around.min.y), to_units(around.max.y));
            heights.map(move |feet| grid.centre_of(cell).extend(to_metres(feet)).xzy())
        });
        places.collect()
    }
}
