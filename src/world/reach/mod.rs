//! Where the body can get to: a flood of the layers from the start, by the solid walker's own rules.

mod findings;
mod marks;
mod rides;

pub use findings::Floor;

use std::collections::VecDeque;
use std::time::Instant;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Stack, World, WorldError, touch};
use crate::capture::Capture;
use crate::geometry::Bounds;
use crate::layers::grid::to_units;
use crate::level::machine::Kind;
use crate::settings::{Mode, Settings};
use crate::walk::body::Motion;
use crate::walk::{TICK, Wish};
use marks::Marks;

/// The marks may take this share of the memory budget, and the flood's own layers the rest.
const MARKS_SHARE: usize = 4;
/// Places visited between two looks at the clock.
const BATCH: usize = 2048;
/// A flight that has not ended after this many ticks is given up: pads may throw in a ring.
const MAX_FLIGHT: usize = 3600;
/// Falls are gathered in boxes of this size, in metres; touching boxes are one stretch.
const FALL_BOX: f64 = 0.5;
/// Cells taken off the radius: a gap of just the body's width lets it through now and then.
const SLIMMING: f32 = 0.04;
const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

pub struct Reach {
    /// The settings that it is for.
    pub settings: Settings,
    /// It ran out of memory, so more may be reachable.
    pub stopped_short: bool,
    /// A world of its own, with every door open.
    world: World,
    marks: Marks,
    /// Places still to be walked on from, by tile, so that few tiles are needed at a time.
    queues: FxHashMap<IVec2, VecDeque<DVec3>>,
    tiles: VecDeque<IVec2>,
    falls: FxHashMap<IVec3, DVec3>,
    teleporters_taken: FxHashSet<usize>,
    floor_cells: u64,
    rides: rides::Rides,
}

impl Reach {
    /// Begins a flood from the start of `of`, for its body.
    pub fn new(of: &World, capture: &mut Capture) -> Result<Self, WorldError> {
        let settings = Settings { mode: Mode::Solid, ..*of.settings() }.fitted();
        let mut reach = Self {
            settings: *of.settings(),
            stopped_short: false,
            world: World::unplaced(Stack::new(
                of.stage.clone(),
                settings,
                of.stack.budget - of.stack.budget / MARKS_SHARE,
            )?)?,
            marks: Marks::new(to_units(settings.height)),
            queues: FxHashMap::default(),
            tiles: VecDeque::new(),
            falls: FxHashMap::default(),
            teleporters_taken: FxHashSet::default(),
            floor_cells: 0,
            rides: rides::Rides::default(),
        };
        reach.world.walker.slim(SLIMMING);
        reach.park_movers();
        reach.world.start = of.start;
        reach.world.restart(capture)?;
        reach.arrive(capture, *reach.world.motion(), reach.world.feet())?;
        Ok(reach)
    }

    /// Floods until `deadline`, and says whether it has finished.
    pub fn work(
        &mut self,
        capture: &mut Capture,
        deadline: Option<Instant>,
    ) -> Result<bool, WorldError> {
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            self.stopped_short |= self.marks.bytes() > self.world.stack.budget / (MARKS_SHARE - 1);
            match self.tiles.front().copied() {
                _ if self.stopped_short => return Ok(true),
                Some(tile) => self.flood_in(capture, tile)?,
                None if self.next_ride(capture)? => {}
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    /// The floor reached so far, in square metres.
    pub fn area(&self) -> f64 {
        self.floor_cells as f64 * self.settings.cell.powi(2)
    }

    fn flood_in(&mut self, capture: &mut Capture, tile: IVec2) -> Result<(), WorldError> {
        for _ in 0..BATCH {
            let Some(feet) = self.queues.get_mut(&tile).and_then(VecDeque::pop_front) else {
                self.queues.remove(&tile);
                self.tiles.pop_front();
                break;
            };
            self.walk_on_from(capture, feet)?;
        }
        Ok(())
    }

    /// Makes the whole tile at `feet` ready at once, and finds the parts near `feet`.
    fn prepare(
        &mut self,
        capture: &mut Capture,
        feet: DVec3,
        travel: f64,
    ) -> Result<(), WorldError> {
        let needed = self.world.touch_box(feet).grown(DVec3::splat(self.world.margin() + travel));
        if !self.world.nearby.zone.encloses(needed) {
            let tile = self.world.stack.level.grid.tile_bounds(self.grid().tile_of(feet));
            self.world.survey(capture, tile.union(Bounds::of([feet])).grown(needed.size()))?;
        }
        self.world.find_near_parts(needed);
        Ok(())
    }

    fn walk_on_from(&mut self, capture: &mut Capture, feet: DVec3) -> Result<(), WorldError> {
        let here = self.world.stack.level.grid.cell_of(feet.xz());
        for side in SIDES {
            // A slanted gap may be passable only corner to corner.
            if !self.step(capture, feet, here + side)? {
                self.step(capture, feet, here + side + side.perp())?;
            }
        }
        Ok(())
    }

    /// Tries a step onto the centre of `cell`, and says whether the way was open.
    fn step(
        &mut self,
        capture: &mut Capture,
        from: DVec3,
        cell: IVec2,
    ) -> Result<bool, WorldError> {
        let (feet, step) = (to_units(from.y), to_units(self.settings.step));
        if self.marks.between(cell, feet - step, feet + step).next().is_some() {
            return Ok(true);
        }
        self.prepare(capture, from, 0.0)?;
        let (grid, mut motion) = (self.grid(), Motion::standing(from));
        let mut solid = self.world.solid();
        let open = solid.step_to(&mut motion, grid.centre_of(cell)).is_ok();
        if !open {
            // The body can slide along a lane that is narrower than a cell and holds no centre.
            solid.travel(&mut motion, grid.centre_of(cell) - from.xz());
        }
        if grid.cell_of(motion.feet.xz()) == cell {
            self.arrive(capture, motion, from)?;
        }
        Ok(open)
    }

    /// Follows a body through drops, teleporters and jump pads, and marks where it comes to rest.
    fn arrive(
        &mut self,
        capture: &mut Capture,
        mut motion: Motion,
        left_from: DVec3,
    ) -> Result<(), WorldError> {
        for _ in 0..MAX_FLIGHT {
            self.prepare(
                capture,
                motion.feet,
                (motion.carried.length() + motion.rise.abs()) * TICK,
            )?;
            if let Some((teleporter, to, gated)) = self.touch(&mut motion) {
                // One that must be fired first can also be walked through.
                if gated && motion.grounded {
                    self.mark(motion.feet);
                }
                if !self.teleporters_taken.insert(teleporter) {
                    break;
                }
                motion = Motion::at_rest(self.world.room_near(capture, to)?.unwrap_or(to));
                continue;
            }
            if motion.grounded {
                if motion.support.is_none() || motion.support != self.rides.passing {
                    self.mark(motion.feet);
                }
                break;
            }
            if motion.feet.y < self.world.bottom {
                self.falls.entry((left_from / FALL_BOX).floor().as_ivec3()).or_insert(left_from);
                break;
            }
            self.world.solid().tick(&mut motion, Wish::default());
        }
        Ok(())
    }

    /// Applies a jump pad that the body touches. Returns a teleporter that it touches, and whether that is gated.
    fn touch(&self, motion: &mut Motion) -> Option<(usize, DVec3, bool)> {
        let (body, mut teleporter) = (self.world.touch_box(motion.feet), None);
        for &(number, _) in
            self.world.nearby.machines.iter().filter(|(_, reach)| reach.touches(body))
        {
            match &self.world.stage.level.machines[number].kind {
                Kind::JumpPad { zone, throw } if zone.touches(body) => {
                    touch::launch(motion, *throw, self.settings.gravity)
                }
                Kind::Teleporter { zone, to, gated } if zone.touches(body) => {
                    teleporter = Some((number, to.feet, *gated))
                }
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
                && self.world.solid().has_floor_under_centre(feet);
            self.floor_cells += u64::from(counts);
            self.enqueue(feet);
        }
    }

    fn enqueue(&mut self, feet: DVec3) {
        let tile = self.grid().tile_of(feet);
        let queue = self.queues.entry(tile).or_insert_with(|| {
            self.tiles.push_back(tile);
            VecDeque::new()
        });
        queue.push_back(feet);
    }
}
