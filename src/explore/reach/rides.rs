//! Movers in a flood. Each in turn goes round its stops with whoever can board it, and lets them off on the way.

use glam::{DVec3, IVec2, Vec3Swizzles};

use super::flood::Reach;
use super::round::round_of;
use crate::games::machine::Mover;
use crate::geometry::Bounds;
use crate::layers::grid::{to_metres, to_units};
use crate::play::{TileSupply, part_at};
use crate::walk::body::Motion;
use crate::walk::part::Part;

/// Feet within this many metres of a mover's top stand on it.
const ON_TOP: f64 = 0.01;
/// One cell in this many each way carries a rider; the flood fills in the rest where they arrive.
const RIDER_PITCH: i32 = 3;

impl<S: TileSupply> Reach<S> {
    /// Moves one mover a little way, and says whether there was any left that might lead further.
    pub(super) fn next_ride(&mut self) -> Result<bool, S::Error> {
        let stage = self.tiles.scene().stage.clone();
        let machines = &stage.level.machines;
        if let Some((offset, is_stop)) = self.rides.round.pop()
            && let Some(mover) = machines[self.rides.machine - 1].mover()
        {
            return self.ride(self.rides.machine - 1, mover, offset, is_stop).map(|()| true);
        }
        let Some(machine) = machines.get(self.rides.machine) else {
            let gained = self.floor_cells > self.rides.began_at;
            self.rides.began_at = self.floor_cells;
            self.rides.machine = 0;
            return Ok(gained);
        };
        if let Some(mover) = machine.mover() {
            let audience = self.marks.count_near(self.grid(), self.within_touch(mover.range()));
            if audience > self.rides.audience.insert(self.rides.machine, audience).unwrap_or(0) {
                // Riders must not skip a wall, or a ledge that they could step onto.
                let body = self.settings();
                self.rides.round =
                    round_of(mover, body.step.min(body.width() / 2.0).max(body.cell));
            }
        }
        self.rides.machine += 1;
        Ok(true)
    }

    fn ride(
        &mut self,
        number: usize,
        mover: &Mover,
        offset: DVec3,
        is_stop: bool,
    ) -> Result<(), S::Error> {
        let Some(from) = self.game.machinery.part(&self.tiles.scene().stage.level, number) else {
            return Ok(());
        };
        let from_offset = self.game.machinery.offset(mover);
        let riders = match self.rides.passing {
            Some(_) => std::mem::take(&mut self.rides.riders),
            None => self.boarders(mover, from)?,
        };
        let mut carried = Vec::new();
        for feet in riders {
            self.prepare(feet, from_offset.distance(offset))?;
            self.game.walker.motion =
                Motion { support: Some(mover.model), ..Motion::standing(feet) };
            let is_free =
                self.game.rider(self.tiles.scene(), &mut self.work).yields_to(mover, offset);
            carried.extend(is_free.then_some(self.game.feet()));
            self.game.machinery.set_offset(mover, from_offset);
        }
        self.game.machinery.set_offset(mover, offset);
        self.rides.passing = (!is_stop).then_some(mover.model);
        if is_stop {
            for feet in self.places_around(mover, part_at(mover, offset)) {
                self.walk_on_if_standing(feet)?;
            }
        }
        self.rides.riders.clear();
        for feet in carried {
            if self.walk_on_if_standing(feet)? && self.stands_on(part_at(mover, offset), feet) {
                self.rides.riders.push(feet);
            }
        }
        Ok(())
    }

    /// The reached places that are on the mover.
    fn boarders(&mut self, mover: &Mover, part: Part) -> Result<Vec<DVec3>, S::Error> {
        let grid = self.grid();
        let mut riders = Vec::new();
        for feet in self.places_around(mover, part) {
            if grid.cell_of(feet.xz()) % RIDER_PITCH == IVec2::ZERO {
                self.prepare(feet, 0.0)?;
                riders.extend(self.stands_on(part, feet).then_some(feet));
            }
        }
        Ok(riders)
    }

    fn stands_on(&self, part: Part, feet: DVec3) -> bool {
        let top = self.tiles.scene().top_under(part, feet + DVec3::Y * ON_TOP);
        top.is_some_and(|top| feet.y - top < ON_TOP)
    }

    /// Floods on from a place, and says whether the body can stand there at all.
    fn walk_on_if_standing(&mut self, feet: DVec3) -> Result<bool, S::Error> {
        self.prepare(feet, 0.0)?;
        let standing = crate::walk::room::stand_at(&mut self.controller().collider, feet);
        standing.inspect(|&feet| self.enqueue(feet));
        Ok(standing.is_some())
    }

    /// Where the feet of a body may be that touches `bounds`.
    fn within_touch(&self, bounds: Bounds) -> Bounds {
        bounds.grown(DVec3::splat(self.settings().width()).with_y(self.settings().height))
    }

    /// The reached places from which the mover can be touched, when it is at `part`.
    fn places_around(&self, mover: &Mover, part: Part) -> Vec<DVec3> {
        let grid = self.grid();
        let around = self.within_touch(part.bounds_to_world(mover.bounds));
        let places = grid.cells_under(around).within(self.marks.cells).iter().flat_map(|cell| {
            let heights = self.marks.between(cell, to_units(around.min.y), to_units(around.max.y));
            heights.map(move |feet| grid.centre_of(cell).extend(to_metres(feet)).xzy())
        });
        places.collect()
    }
}
