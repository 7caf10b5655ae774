//! A flood of the layers from the start, by the solid walker's own rules.

use std::collections::VecDeque;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::marks::Marks;
use crate::geometry::{Bounds, Pose};
use crate::layers::grid::{Grid, SIDES, to_units};
use crate::play::{Game, TileSupply, Touch, Workspace};
use crate::settings::Settings;
use crate::walk::body::Motion;
use crate::walk::collider::Stepping;
use crate::walk::controller::Controller;
use crate::walk::tick::tick;
use crate::walk::{TICK, Wish, room};

/// This many places are walked on from in one call, so that the caller can keep its deadline.
const BATCH: usize = 2048;
/// In ticks: a longer flight is given up, since jump pads may throw the body round for ever.
const MAX_FLIGHT: usize = 3600;
/// In metres: one fall is kept for each cube of this size, and cubes that touch are one cluster.
pub const FALL_BOX: f64 = 0.5;
/// In m/s: a faster drop skips the empty space below, which would be slow to fall through by ticks.
const PLUMMET: f64 = 10.0;
/// In cells, taken off the body's radius. The walker gets through a gap of exactly its own width
/// now and then, so the flood must not stop there.
const SLIMMING: f32 = 0.04;

pub struct Flood<S> {
    pub tiles: S,
    /// A game whose doors are open. Its body is put wherever the flood needs one.
    pub game: Game,
    pub work: Workspace,
    pub marks: Marks,
    /// By cube of `FALL_BOX`: the last foothold before a fall out of the level.
    pub falls: FxHashMap<IVec3, DVec3>,
    pub floor_cells: u64,
    /// The model of the mover that is between two stops, if any. Its top is not marked as floor.
    pub moving_model: Option<usize>,
    /// Places still to be walked on from, by tile, so that few tiles are needed at a time.
    queues: FxHashMap<IVec2, VecDeque<DVec3>>,
    queued_tiles: VecDeque<IVec2>,
    teleporters_taken: FxHashSet<usize>,
}

impl<S: TileSupply> Flood<S> {
    pub fn new(tiles: S, game: Game) -> Result<Self, S::Error> {
        let mut flood = Self {
            work: Workspace::new(tiles.scene()),
            marks: Marks::new(to_units(game.settings().height)),
            tiles,
            game,
            falls: FxHashMap::default(),
            floor_cells: 0,
            moving_model: None,
            queues: FxHashMap::default(),
            queued_tiles: VecDeque::new(),
            teleporters_taken: FxHashSet::default(),
        };
        flood.game.walker.slim(SLIMMING);
        flood.game.machinery.park_movers(&flood.tiles.scene().stage.level);
        flood.game.return_to_start(&mut flood.tiles, &mut flood.work)?;
        flood.arrive(*flood.game.motion(), flood.game.feet())?;
        Ok(flood)
    }

    pub fn settings(&self) -> &Settings {
        self.game.settings()
    }

    pub fn grid(&self) -> Grid {
        self.tiles.scene().level().grid
    }

    /// Gets ready to step a body that stays within `travel` metres of `feet`. The whole tile is
    /// surveyed at once, since the flood will visit the rest of it next.
    pub fn prepare(&mut self, feet: DVec3, travel: f64) -> Result<(), S::Error> {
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

    pub fn controller(&mut self) -> Controller<'_> {
        self.game.controller(self.tiles.scene(), &mut self.work)
    }

    pub fn enqueue(&mut self, feet: DVec3) {
        let tile = self.grid().tile_of(feet);
        let queue = self.queues.entry(tile).or_insert_with(|| {
            self.queued_tiles.push_back(tile);
            VecDeque::new()
        });
        queue.push_back(feet);
    }

    /// Walks on from a batch of queued places. Returns false if none were queued.
    pub fn advance(&mut self) -> Result<bool, S::Error> {
        let Some(&tile) = self.queued_tiles.front() else { return Ok(false) };
        for _ in 0..BATCH {
            let Some(feet) = self.queues.get_mut(&tile).and_then(VecDeque::pop_front) else {
                self.queues.remove(&tile);
                self.queued_tiles.pop_front();
                break;
            };
            self.walk_on_from(feet)?;
        }
        Ok(true)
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

    /// Tries a step onto the centre of `cell`, and returns whether the straight way there was open.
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
                // A teleporter that must be fired first can also be walked through.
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
                if motion.support.is_none() || motion.support != self.moving_model {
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

    /// Launches the body if it touches a jump pad. If it touches a teleporter, returns that
    /// machine's number, its destination, and whether it must be fired first.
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
