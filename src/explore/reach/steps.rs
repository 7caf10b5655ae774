//! A flood's moves from cell to cell, and the drops, teleporters and jump pads that they lead to.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::flood::{Flood, Foothold};
use super::zones::{Link, Passage};
use crate::geometry::{Bounds, Pose};
use crate::layers::grid::{SIDES, to_units};
use crate::play::{TileSupply, Touch};
use crate::walk::body::Motion;
use crate::walk::collider::{FreePosition, Stepping};
use crate::walk::tick::tick;
use crate::walk::{TICK, Wish};

/// In ticks: a longer flight is given up, since jump pads may throw the body round for ever.
const MAX_FLIGHT: usize = 3600;
/// In metres: one fall is kept for each cube of this size, and cubes that touch are one cluster.
pub const FALL_BOX: f64 = 0.5;
/// In m/s: a faster drop skips the empty space below, which would be slow to fall through by ticks.
const PLUMMET: f64 = 10.0;
/// A body that meets a wall or a drop within this many cells on both sides is in a lane.
const LANE: f64 = 2.0;

impl<S: TileSupply> Flood<S> {
    pub fn walk_on_from(&mut self, from: Foothold) -> Result<(), S::Error> {
        let here = self.grid().cell_of(from.feet.xz());
        if SIDES.iter().all(|&side| self.is_known(from, here + side)) {
            return Ok(());
        }
        self.prepare(from.feet, 0.0)?;
        let mut is_in_lane = None;
        for side in SIDES {
            if self.step(from, here + side)? {
                continue;
            }
            // A gap may be passable only corner to corner, or be too narrow to hold a cell's centre.
            let corner = here + side + side.perp();
            let is_corner_open = self.step(from, corner)?;
            if *is_in_lane
                .get_or_insert_with(|| IVec2::AXES.iter().any(|&it| self.is_hemmed(from, it)))
            {
                self.slide(from, here + side)?;
                if !is_corner_open {
                    self.slide(from, corner)?;
                }
            }
        }
        Ok(())
    }

    /// Whether a cell has a mark in the same zone and within a step, so that a move there shows nothing.
    fn is_known(&self, from: Foothold, cell: IVec2) -> bool {
        let mut zones =
            self.marks.in_step(cell, to_units(from.feet.y)).map(|it| self.marks.zone(it));
        // One way off a ride is enough for each zone, and riders are many.
        zones.any(|zone| {
            zone == from.zone || from.boarded.is_some() && self.zones.are_linked(from.zone, zone)
        })
    }

    /// The end of a straight move, if nothing is in the way.
    fn straight_to(&mut self, from: DVec3, to: DVec2) -> Option<FreePosition> {
        let mut controller = self.controller();
        let end = controller.collider.step_to(from, to, Stepping::UpAndDown).ok();
        end.filter(|end| !controller.meets_edge(from, end.feet))
    }

    /// Whether the body meets a wall or a drop within `LANE` cells both ways along an axis.
    fn is_hemmed(&mut self, from: Foothold, axis: IVec2) -> bool {
        let (grid, out) = (self.grid(), axis.as_dvec2() * LANE);
        let sides = [out, -out].map(|side| from.feet.xz() + side * grid.cell);
        !sides.iter().any(|&side| self.is_known(from, grid.cell_of(side)))
            && sides
                .iter()
                .all(|&it| self.straight_to(from.feet, it).is_none_or(|end| !end.on_floor))
    }

    /// Tries a step onto the centre of `cell`, and returns whether the way there is open.
    fn step(&mut self, from: Foothold, cell: IVec2) -> Result<bool, S::Error> {
        if self.is_known(from, cell) {
            return Ok(true);
        }
        let Some(end) = self.straight_to(from.feet, self.grid().centre_of(cell)) else {
            return Ok(false);
        };
        let mut motion = Motion::standing(from.feet);
        self.controller().arrive(&mut motion, end);
        self.follow(motion, from, true).map(|()| true)
    }

    /// Tries to slide along whatever is in the way, to anywhere in `cell`.
    fn slide(&mut self, from: Foothold, cell: IVec2) -> Result<(), S::Error> {
        let (grid, mut motion) = (self.grid(), Motion::standing(from.feet));
        self.controller().travel(&mut motion, grid.centre_of(cell) - from.feet.xz());
        if grid.cell_of(motion.feet.xz()) == cell {
            self.follow(motion, from, true)
        } else {
            Ok(())
        }
    }

    /// Follows a body through drops, teleporters and jump pads, and notes where it comes to rest.
    /// `is_step` says that it has just stepped from `from`, which is prepared and stays so.
    pub fn follow(
        &mut self,
        mut motion: Motion,
        from: Foothold,
        mut is_step: bool,
    ) -> Result<(), S::Error> {
        let mut link = Link {
            from: from.boarded.unwrap_or(from.feet),
            by: motion.feet,
            to: motion.feet,
            passage: if from.boarded.is_some() { Passage::Ride } else { Passage::OnFoot },
            from_zone: from.zone,
        };
        for _ in 0..MAX_FLIGHT {
            if !is_step {
                self.prepare(motion.feet, (motion.carried.length() + motion.rise.abs()) * TICK)?;
            }
            if let Some((teleporter, to, gated)) = self.touch(&mut motion, &mut link.passage) {
                // A teleporter that must be fired first can also be walked through.
                if gated && motion.grounded {
                    self.come_to_rest(from, Link { to: motion.feet, ..link }, is_step);
                }
                if !self.teleporters_taken.insert((from.zone, teleporter)) {
                    break;
                }
                let room = self
                    .tiles
                    .retry(|scene| self.game.room_near(scene, &mut self.work, to.feet))?;
                (motion, link.passage) =
                    (Motion::at_rest(room.unwrap_or(to.feet)), Passage::Thrown);
            } else if motion.grounded {
                if motion.support.is_none() || motion.support != self.moving_model {
                    self.come_to_rest(from, Link { to: motion.feet, ..link }, is_step);
                }
                break;
            } else if motion.feet.y < self.tiles.scene().stage.bottom {
                self.falls.entry((from.feet / FALL_BOX).floor().as_ivec3()).or_insert(from.feet);
                break;
            } else {
                tick(&mut self.controller(), &mut motion, Wish::default());
                self.plummet(&mut motion);
            }
            is_step = false;
        }
        if is_step { Ok(()) } else { self.prepare(from.feet, 0.0) }
    }

    fn come_to_rest(&mut self, from: Foothold, link: Link, is_step: bool) {
        // A wheel may have gone up by more than it can come down.
        let may_be_stranded = self.settings().drop.is_finite();
        let is_one_way = !is_step
            || from.boarded.is_some()
            || (may_be_stranded && self.controller().meets_edge(link.to, from.feet));
        if is_one_way { self.landings.push(link) } else { self.join(from, link.to) }
    }

    /// Takes a body that drops straight down to just over the next thing under it.
    fn plummet(&self, motion: &mut Motion) {
        if motion.rise > -PLUMMET || motion.carried != DVec2::ZERO {
            return;
        }
        let (scene, body) = (self.tiles.scene(), self.game.touch_box(motion.feet));
        let shaft = Bounds::new(body.min.with_y(f64::MIN), body.max);
        let machines = scene.stage.reaches.iter().filter(|reach| reach.touches(shaft));
        let tops = machines.map(|reach| reach.max.y).chain(scene.level().highest_slab_under(body));
        let next = tops.fold(scene.stage.bottom - self.settings().height, f64::max);
        if next + self.settings().step < motion.feet.y {
            motion.feet.y = next + self.settings().step;
            motion.rise = -PLUMMET;
        }
    }

    /// Launches the body if it touches a jump pad. If it touches a teleporter, returns that
    /// machine's number, its destination, and whether it must be fired first.
    fn touch(&self, motion: &mut Motion, passage: &mut Passage) -> Option<(usize, Pose, bool)> {
        let (body, mut teleporter) = (self.game.touch_box(motion.feet), None);
        for (number, touch) in self.game.touches(self.tiles.scene(), &self.work, body) {
            match touch {
                Touch::Launch(velocity) => {
                    motion.launch(velocity);
                    *passage = Passage::Thrown;
                }
                Touch::Teleport { to, gated } => teleporter = Some((number, to, gated)),
                _ => {}
            }
        }
        teleporter
    }
}
