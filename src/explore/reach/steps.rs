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
/// A body that cannot move this many cells to either side is in a lane.
const LANE: i32 = 2;

impl<S: TileSupply> Flood<S> {
    pub fn walk_on_from(&mut self, from: Foothold) -> Result<(), S::Error> {
        let here = self.grid().cell_of(from.feet.xz());
        for side in SIDES {
            if self.step(from, here + side)? || !self.is_in_lane(from, here, side.perp())? {
                continue;
            }
            // A lane may be too narrow to hold a cell's centre, or be passable only corner to corner.
            self.slide(from, here + side)?;
            if !self.step(from, here + side + side.perp())? {
                self.slide(from, here + side + side.perp())?;
            }
        }
        Ok(())
    }

    /// Whether a cell has a mark in the same zone and within a step, so that a move there shows nothing.
    fn is_known(&self, from: Foothold, cell: IVec2) -> bool {
        let (marks, feet) = (&self.marks, to_units(from.feet.y));
        let step = to_units(self.settings().step);
        let mut near = marks.between(cell, feet - marks.same_floor, feet + marks.same_floor);
        near.any(|mark| {
            let is_in_step =
                marks.is_open(mark.patch) || (marks.heights(mark).0 - feet).abs() <= step;
            is_in_step && marks.zone(mark) == from.zone && from.boarded.is_none()
        })
    }

    /// The end of a straight move to the centre of a cell, if nothing is in the way.
    fn straight_to(&mut self, from: DVec3, cell: IVec2) -> Result<Option<FreePosition>, S::Error> {
        self.prepare(from, 0.0)?;
        let (centre, mut controller) = (self.grid().centre_of(cell), self.controller());
        let end = controller.collider.step_to(from, centre, Stepping::UpAndDown).ok();
        Ok(end.filter(|end| !controller.meets_edge(from, end.feet)))
    }

    fn is_in_lane(&mut self, from: Foothold, here: IVec2, across: IVec2) -> Result<bool, S::Error> {
        let [left, right] = [here + across * LANE, here - across * LANE];
        Ok(!self.is_known(from, left)
            && !self.is_known(from, right)
            && self.straight_to(from.feet, left)?.is_none()
            && self.straight_to(from.feet, right)?.is_none())
    }

    /// Tries a step onto the centre of `cell`, and returns whether the way there is open.
    fn step(&mut self, from: Foothold, cell: IVec2) -> Result<bool, S::Error> {
        if self.is_known(from, cell) {
            return Ok(true);
        }
        let Some(end) = self.straight_to(from.feet, cell)? else { return Ok(false) };
        let mut motion = Motion::standing(from.feet);
        self.controller().arrive(&mut motion, end);
        self.follow(motion, from, true).map(|()| true)
    }

    /// Tries to slide along whatever is in the way, to anywhere in `cell`.
    fn slide(&mut self, from: Foothold, cell: IVec2) -> Result<(), S::Error> {
        let (grid, mut motion) = (self.grid(), Motion::standing(from.feet));
        self.prepare(from.feet, 0.0)?;
        self.controller().travel(&mut motion, grid.centre_of(cell) - from.feet.xz());
        if grid.cell_of(motion.feet.xz()) == cell {
            self.follow(motion, from, true)
        } else {
            Ok(())
        }
    }

    /// Follows a body through drops, teleporters and jump pads, and notes where it comes to rest.
    /// `is_step` says that it has just stepped from `from`.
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
            self.prepare(motion.feet, (motion.carried.length() + motion.rise.abs()) * TICK)?;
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
        Ok(())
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
