//! A flood's moves from cell to cell, and the drops, teleporters and jump pads that they lead to.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::flood::{Flood, Foothold};
use super::marks::Marks;
use super::open::OpenGround;
use super::zones::{Link, Passage};
use crate::geometry::{Bounds, Pose};
use crate::layers::block_of;
use crate::layers::grid::{SIDES, to_units};
use crate::play::{TileSupply, Touch};
use crate::settings::{Edges, Settings};
use crate::walk::body::Motion;
use crate::walk::collider::{FreePosition, Stepping};
use crate::walk::edges::passes_brink;
use crate::walk::tick::tick;
use crate::walk::{TICK, Wish, drops};

/// In ticks: a longer flight is given up, since jump pads may throw the body round for ever.
const MAX_FLIGHT: usize = 3600;
/// In metres: one fall is kept for each cube of this size, and cubes that touch are one cluster.
pub const FALL_BOX: f64 = 0.5;
/// In m/s: a faster drop skips the empty space below, which would be slow to fall through by ticks.
const PLUMMET: f64 = 10.0;
/// A body that meets a wall or a drop within this many cells on both sides is in a lane.
const LANE: f64 = 2.0;

/// How a body has left a foothold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Move {
    BothWays,
    /// It has stepped up by more than it can come down.
    OneWay,
    /// It has fallen, or been thrown or put somewhere.
    Flight,
}

impl<S: TileSupply> Flood<S> {
    pub fn walk_on_from(&mut self, from: Foothold) -> Result<(), S::Error> {
        if self.is_enclosed(from) {
            return Ok(());
        }
        self.prepare(from.feet, 0.0)?;
        let (here, mut must_slide) = (self.grid().cell_of(from.feet.xz()), None);
        for side in SIDES {
            if self.step(from, here + side)? {
                continue;
            }
            // A gap may be passable only corner to corner, or be too narrow to hold a cell's centre.
            self.step(from, here + side + side.perp())?;
            if *must_slide.get_or_insert_with(|| self.may_have_lane(from)) {
                let ahead =
                    [IVec2::ZERO, side.perp(), -side.perp()].map(|aside| here + side + aside);
                ahead.into_iter().try_for_each(|cell| self.slide(from, cell))?;
            }
        }
        Ok(())
    }

    /// Whether no move from a place could show anything new.
    pub fn is_enclosed(&self, from: Foothold) -> bool {
        let here = self.grid().cell_of(from.feet.xz());
        SIDES.iter().all(|&side| self.is_known(from, here + side))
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

    /// Whether a slide could lead anywhere new. Along one wall of a level floor it cannot.
    fn may_have_lane(&mut self, from: Foothold) -> bool {
        let (grid, level) = (self.grid(), self.tiles.scene().level());
        let (block, height) = (block_of(grid.cell_of(from.feet.xz())), to_units(from.feet.y));
        let is_level =
            |open: &mut OpenGround| open.inner(level, block, height).feet == (height, height);
        let is_plain = self.open.as_mut().is_some_and(is_level);
        !is_plain
            || DVec2::AXES.iter().any(|axis| {
                let sides = [LANE, -LANE].map(|cells| from.feet.xz() + axis * cells * grid.cell);
                !sides.iter().any(|&side| self.is_known(from, grid.cell_of(side)))
                    && !sides.iter().any(|&side| self.can_walk(from.feet, side))
            })
    }

    /// Whether a straight move ends on a floor.
    fn can_walk(&mut self, from: DVec3, to: DVec2) -> bool {
        let end = self.controller().collider.step_to(from, to, Stepping::UpAndDown);
        end.is_ok_and(|end| end.on_floor && self.kind_of_move(from, end.feet).is_some())
    }

    /// `None` if the body stops on the way, at the void or at too deep a drop.
    fn kind_of_move(&mut self, from: DVec3, to: DVec3) -> Option<Move> {
        let Settings { drop, edges, .. } = *self.settings();
        let collider = &mut self.controller().collider;
        if drop.is_finite() {
            let is_one_way = drops::is_too_deep_back(collider, from, to, drop)?;
            Some(if is_one_way { Move::OneWay } else { Move::BothWays })
        } else {
            (edges != Edges::Wall || !passes_brink(collider, from, to)).then_some(Move::BothWays)
        }
    }

    /// Tries a step onto the centre of `cell`, and returns whether the way there is open.
    fn step(&mut self, from: Foothold, cell: IVec2) -> Result<bool, S::Error> {
        if self.is_known(from, cell) {
            return Ok(true);
        }
        let centre = self.grid().centre_of(cell);
        let end = self.controller().collider.step_to(from.feet, centre, Stepping::UpAndDown);
        end.map_or(Ok(false), |end| self.go_on(from, end))
    }

    /// Slides along whatever wall is in the way to `cell`, unless that has a mark at this very height.
    fn slide(&mut self, from: Foothold, cell: IVec2) -> Result<(), S::Error> {
        let is_new = |marks: &Marks, at| marks.at(at).is_none_or(|it| marks.zone(it) != from.zone);
        let centre = self.grid().centre_of(cell);
        if !is_new(&self.marks, centre.extend(from.feet.y).xzy()) {
            return Ok(());
        }
        let by = centre - from.feet.xz();
        let slid = self.controller().collider.slide(from.feet, by, Stepping::UpAndDown, None);
        let end = slid.end.filter(|end| slid.wall.is_some() && is_new(&self.marks, end.feet));
        let Some(end) = end else { return Ok(()) };
        // Only a cell's centre counts as floor, so the body goes on to that if it is on the same floor.
        let centre = self.grid().centre_of(self.grid().cell_of(end.feet.xz()));
        let centred = self.controller().collider.step_to(end.feet, centre, Stepping::UpAndDown);
        let is_alike = |it: &FreePosition| {
            it.on_floor && (it.feet.y - end.feet.y).abs() <= 2.0 * self.grid().cell
        };
        self.go_on(from, centred.ok().filter(is_alike).unwrap_or(end)).map(drop)
    }

    /// Takes a move that no wall is in the way of, and returns whether the body gets there.
    fn go_on(&mut self, from: Foothold, end: FreePosition) -> Result<bool, S::Error> {
        // A move across a mover that is under way leads nowhere.
        if end.on_floor && end.support.is_some() && end.support == self.moving_model {
            return Ok(true);
        }
        let is_allowed = end.on_floor || !self.settings().keeps_to_floor();
        let Some(kind) = is_allowed.then(|| self.kind_of_move(from.feet, end.feet)).flatten()
        else {
            return Ok(false);
        };
        let mut motion = Motion::standing(from.feet);
        self.controller().arrive(&mut motion, end);
        self.follow(motion, from, kind).map(|()| true)
    }

    /// Follows a body through drops, teleporters and jump pads, and notes where it comes to rest.
    /// `from` is prepared, and stays so.
    pub fn follow(
        &mut self,
        mut motion: Motion,
        from: Foothold,
        mut kind: Move,
    ) -> Result<(), S::Error> {
        let mut link = Link {
            from: from.boarded.unwrap_or(from.feet),
            by: motion.feet,
            to: motion.feet,
            passage: if from.boarded.is_some() { Passage::Ride } else { Passage::OnFoot },
            from_zone: from.zone,
        };
        for _ in 0..MAX_FLIGHT {
            if kind == Move::Flight {
                self.prepare(motion.feet, (motion.carried.length() + motion.rise.abs()) * TICK)?;
            }
            if let Some((teleporter, to, gated)) = self.touch(&mut motion, &mut link.passage) {
                // A teleporter that must be fired first can also be walked through.
                if gated && motion.grounded {
                    self.come_to_rest(from, Link { to: motion.feet, ..link }, kind);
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
                    self.come_to_rest(from, Link { to: motion.feet, ..link }, kind);
                }
                break;
            } else if motion.feet.y < self.tiles.scene().stage.bottom {
                self.falls.entry((from.feet / FALL_BOX).floor().as_ivec3()).or_insert(from.feet);
                break;
            } else {
                tick(&mut self.controller(), &mut motion, Wish::default());
                self.plummet(&mut motion);
            }
            kind = Move::Flight;
        }
        if kind == Move::Flight { self.prepare(from.feet, 0.0) } else { Ok(()) }
    }

    fn come_to_rest(&mut self, from: Foothold, link: Link, kind: Move) {
        let can_return = kind == Move::BothWays && from.boarded.is_none();
        if can_return { self.join(from, link.to) } else { self.landings.push(link) }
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
