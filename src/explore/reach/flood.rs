//! A flood of the layers from the start, by the solid walker's own rules.

use std::collections::VecDeque;
use std::time::Instant;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::marks::Marks;
use super::round::Rides;
use crate::geometry::{Bounds, Pose};
use crate::layers::grid::{Grid, SIDES, to_units};
use crate::play::{Game, TileSupply, Touch, Workspace};
use crate::settings::Settings;
use crate::walk::body::Motion;
use crate::walk::collider::Stepping;
use crate::walk::controller::Controller;
use crate::walk::tick::tick;
use crate::walk::{TICK, Wish, room};

/// The marks may take one part in this many of the memory budget, and the layers the rest.
const MARKS_SHARE: usize = 4;
/// Places visited between two looks at the clock.
const BATCH: usize = 2048;
/// A flight that has not ended after this many ticks is given up: pads may throw in a ring.
const MAX_FLIGHT: usize = 3600;
/// Falls are gathered in boxes of this size, in metres; touching boxes are one cluster.
pub(super) const FALL_BOX: f64 = 0.5;
/// A drop faster than this, in m/s, skips the empty space under it.
const PLUMMET: f64 = 10.0;
/// Cells taken off the radius: a gap of just the body's width lets it through now and then.
const SLIMMING: f32 = 0.04;

pub struct Reach<S> {
    /// It ran out of memory, so more may be reachable.
    pub stopped_short: bool,
    pub(super) tiles: S,
    /// Its doors are open, and its body is put wherever the flood has got to.
    pub(super) game: Game,
    pub(super) work: Workspace,
    pub(super) marks: Marks,
    pub(super) falls: FxHashMap<IVec3, DVec3>,
    pub(super) floor_cells: u64,
    pub(super) rides: Rides,
    most_mark_bytes: usize,
    /// Places still to be walked on from, by tile, so that few tiles are needed at a time.
    queues: FxHashMap<IVec2, VecDeque<DVec3>>,
    queued_tiles: VecDeque<IVec2>,
    teleporters_taken: FxHashSet<usize>,
}

impl<S: TileSupply> Reach<S> {
    /// The bytes of a budget that go to the layers, and to the marks.
    pub fn split_budget(budget: usize) -> (usize, usize) {
        (budget - budget / MARKS_SHARE, budget / MARKS_SHARE)
    }

    /// Begins a flood from the start of a new game in solid mode.
    pub fn new(tiles: S, game: Game, most_mark_bytes: usize) -> Result<Self, S::Error> {
        let mut reach = Self {
            stopped_short: false,
            work: Workspace::new(tiles.scene()),
            marks: Marks::new(to_units(game.settings().height)),
            tiles,
            game,
            falls: FxHashMap::default(),
            floor_cells: 0,
            rides: Rides::default(),
            most_mark_bytes,
            queues: FxHashMap::default(),
            queued_tiles: VecDeque::new(),
            teleporters_taken: FxHashSet::default(),
        };
        reach.game.walker.slim(SLIMMING);
        reach.game.machinery.park_movers(&reach.tiles.scene().stage.level);
        reach.game.return_to_start(&mut reach.tiles, &mut reach.work)?;
        reach.arrive(*reach.game.motion(), reach.game.feet())?;
        Ok(reach)
    }

    /// Floods until `deadline`, and says whether it has finished.
    pub fn work(&mut self, deadline: Option<Instant>) -> Result<bool, S::Error> {
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            self.stopped_short |= self.marks.bytes() > self.most_mark_bytes;
            match self.queued_tiles.front().copied() {
                _ if self.stopped_short => return Ok(true),
                Some(tile) => self.flood_in(tile)?,
                None if self.next_ride()? => {}
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    /// The floor reached so far, in square metres.
    pub fn area(&self) -> f64 {
        self.floor_cells as f64 * self.settings().cell.powi(2)
    }

    pub fn settings(&self) -> &Settings {
        self.game.settings()
    }

    pub fn grid(&self) -> Grid {
        self.tiles.scene().level().grid
    }

    /// Makes the whole tile at `feet` ready at once, and finds the parts within `travel` metres.
    pub(super) fn prepare(&mut self, feet: DVec3, travel: f64) -> Result<(), S::Error> {
        let needed = self.game.space_around(feet, DVec3::splat(travel));
        self.tiles.retry(|scene| {
            if !self.work.covers(scene, needed) {
                let grid = scene.level().grid;
                let tile = grid.tile_bounds(grid.tile_of(feet)).union(Bounds::of([feet]));
                self.work.survey(scene, tile.grown(needed.size()))?;
            }
            self.game.prepare(scene, &mut self.work, needed)
        })
    }

    pub(super) fn controller(&mut self) -> Controller<'_> {
        self.game.controller(self.tiles.scene(), &mut self.work)
    }

    pub(super) fn enqueue(&mut self, feet: DVec3) {
        let tile = self.grid().tile_of(feet);
        let queue = self.queues.entry(tile).or_insert_with(|| {
            self.queued_tiles.push_back(tile);
            VecDeque::new()
        });
        queue.push_back(feet);
    }

    fn flood_in(&mut self, tile: IVec2) -> Result<(), S::Error> {
        for _ in 0..BATCH {
            let Some(feet) = self.queues.get_mut(&tile).and_then(VecDeque::pop_front) else {
                self.queues.remove(&tile);
                self.queued_tiles.pop_front();
                break;
            };
            self.walk_on_from(feet)?;
        }
        Ok(())
    }

    fn walk_on_from(&mut self, feet: DVec3) -> Result<(), S::Error> {
        let here = self.grid().cell_of(feet.xz());
        for side in SIDES {
            // A slanted gap may be passable only corner to corner.
            if !self.step(feet, here + side)? {
                self.step(feet, here + side + side.perp())?;
            }
        }
        Ok(())
    }

    /// Tries a step onto the centre of `cell`, and says whether the way was open.
    fn step(&mut self, from: DVec3, cell: IVec2) -> Result<bool, S::Error> {
        let (feet, step) = (to_units(from.y), to_units(self.settings().step));
        if self.marks.between(cell, feet - step, feet + step).next().is_some() {
            return Ok(true);
        }
        self.prepare(from, 0.0)?;
        let (grid, mut motion) = (self.grid(), Motion::standing(from));
        let mut controller = self.controller();
        let straight = controller.collider.step_to(from, grid.centre_of(cell), Stepping::UpAndDown);
        match straight {
            Ok(end) if !controller.meets_edge(from, end.feet) => {
                controller.arrive(&mut motion, end)
            }
            // The body can slide along a lane that is narrower than a cell and holds no centre.
            _ => _ = controller.travel(&mut motion, grid.centre_of(cell) - from.xz()),
        }
        if grid.cell_of(motion.feet.xz()) == cell {
            self.arrive(motion, from)?;
        }
        Ok(straight.is_ok())
    }

    /// Follows a body through drops, teleporters and jump pads, and marks where it comes to rest.
    fn arrive(&mut self, mut motion: Motion, left_from: DVec3) -> Result<(), S::Error> {
        for _ in 0..MAX_FLIGHT {
            self.prepare(motion.feet, (motion.carried.length() + motion.rise.abs()) * TICK)?;
            if let Some((teleporter, to, gated)) = self.touch(&mut motion) {
                // One that must be fired first can also be walked through.
                if gated && motion.grounded {
                    self.mark(motion.feet);
                }
                if !self.teleporters_taken.insert(teleporter) {
                    break;
                }
                let room = self
                    .tiles
                    .retry(|scene| self.game.room_near(scene, &mut self.work, to.feet))?;
                motion = Motion::at_rest(room.unwrap_or(to.feet));
            } else if motion.grounded {
                if motion.support.is_none() || motion.support != self.rides.passing {
                    self.mark(motion.feet);
                }
                break;
            } else if motion.feet.y < self.tiles.scene().stage.bottom {
                self.falls.entry((left_from / FALL_BOX).floor().as_ivec3()).or_insert(left_from);
                break;
            } else {
                tick(&mut self.controller(), &mut motion, Wish::default());
                self.plummet(&mut motion);
            }
        }
        Ok(())
    }

    /// Takes a body that drops straight down to just over the next thing under it.
    fn plummet(&self, motion: &mut Motion) {
        if motion.rise > -PLUMMET || motion.carried != glam::DVec2::ZERO {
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

    /// Applies a jump pad that the body touches. Returns a teleporter that it touches, and whether that is gated.
    fn touch(&self, motion: &mut Motion) -> Option<(usize, Pose, bool)> {
        let (body, mut teleporter) = (self.game.touch_box(motion.feet), None);
        for (number, touch) in self.game.touches(self.tiles.scene(), &self.work, body) {
            match touch {
                Touch::Launch(velocity) => motion.launch(velocity),
                Touch::Teleport { to, gated } => teleporter = Some((number, to, gated)),
                _ => {}
            }
        }
        teleporter
    }

    fn mark(&mut self, feet: DVec3) {
        let cell = self.grid().cell_of(feet.xz());
        if self.marks.insert(cell, to_units(feet.y)) {
            // Counting centres alone leaves the area unbiased along walls.
            let counts = self.grid().centre_of(cell) == feet.xz()
                && room::has_floor_under_centre(&mut self.controller().collider, feet);
            self.floor_cells += u64::from(counts);
            self.enqueue(feet);
        }
    }
}
