//! A flood of the layers from the start, by the solid walker's own rules.
//!
//! Open ground is filled a block at a time. Everywhere else the body is stepped from cell to cell.
//! A move that may have no way back waits until its zone is finished, and then begins a new zone.

use std::collections::VecDeque;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::marks::Marks;
use super::open::OpenGround;
use super::steps::Move;
use super::zones::{Link, Passage, Zone, Zones};
use crate::geometry::Bounds;
use crate::layers::block_of;
use crate::layers::cover::Cover;
use crate::layers::grid::{BLOCK, Grid, Height, SIDES, to_metres, to_units};
use crate::play::{Game, TileSupply, Workspace};
use crate::settings::Settings;
use crate::walk::controller::Controller;
use crate::walk::room;

/// This many tasks are done in one call, so that the caller can keep its deadline.
const BATCH: usize = 512;
/// In cells, taken off the body's radius. The walker gets through a gap of exactly its own width
/// now and then, so the flood must not stop there.
const SLIMMING: f32 = 0.04;

/// A place to walk on from.
#[derive(Clone, Copy)]
pub struct Foothold {
    pub feet: DVec3,
    pub zone: Zone,
    /// Where the body got onto the mover that it is riding.
    pub boarded: Option<DVec3>,
}

/// Cells of one block that the body can step to and back from.
#[derive(Clone, Copy)]
struct Entry {
    block: IVec2,
    cells: Cover,
    /// About where their floor is, and the range that the feet are within.
    height: Height,
    feet: (Height, Height),
    zone: Zone,
}

enum Task {
    WalkOn(Foothold),
    Fill(Entry),
}

pub struct Flood<S> {
    pub tiles: S,
    /// A game whose doors are open. Its body is put wherever the flood needs one.
    pub game: Game,
    pub work: Workspace,
    pub marks: Marks,
    pub zones: Zones,
    /// With none, every cell is stepped to.
    pub open: Option<OpenGround>,
    /// By cube of `FALL_BOX`: the last foothold before a fall out of the level.
    pub falls: FxHashMap<IVec3, DVec3>,
    /// The model of the mover that is between two stops, if any. Its top is not marked as floor.
    pub moving_model: Option<usize>,
    /// Moves that may have no way back, and whose ends are still to be marked.
    pub landings: Vec<Link>,
    /// The teleporters that have been taken from each zone.
    pub teleporters_taken: FxHashSet<(Zone, usize)>,
    /// The tasks by tile, so that few tiles are needed at a time.
    queues: FxHashMap<IVec2, VecDeque<Task>>,
    queued_tiles: VecDeque<IVec2>,
}

impl<S: TileSupply> Flood<S> {
    pub fn new(tiles: S, game: Game) -> Result<Self, S::Error> {
        let mut flood = Self {
            work: Workspace::new(tiles.scene()),
            marks: Marks::new(tiles.scene().level().grid, game.settings()),
            zones: Zones::default(),
            open: None,
            tiles,
            game,
            falls: FxHashMap::default(),
            moving_model: None,
            landings: Vec::new(),
            teleporters_taken: FxHashSet::default(),
            queues: FxHashMap::default(),
            queued_tiles: VecDeque::new(),
        };
        let stage = flood.tiles.scene().stage.clone();
        flood.game.walker.slim(SLIMMING);
        flood.game.machinery.park_movers(&stage.level);
        flood.game.return_to_start(&mut flood.tiles, &mut flood.work)?;
        let body = flood.controller().collider.body;
        flood.open = Some(OpenGround::new(body, flood.settings(), &stage));
        let start = Foothold { feet: flood.game.feet(), zone: 0, boarded: None };
        flood.follow(*flood.game.motion(), start, Move::Flight)?;
        Ok(flood)
    }

    pub fn settings(&self) -> &Settings {
        self.game.settings()
    }

    pub fn grid(&self) -> Grid {
        self.marks.grid
    }

    /// Gets ready to step a body that stays within `travel` metres of `feet`. The whole tile is
    /// surveyed at once, since the flood will visit the rest of it next.
    pub fn prepare(&mut self, feet: DVec3, travel: f64) -> Result<(), S::Error> {
        let needed = self.game.walker.space_around(feet, DVec3::splat(travel));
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

    pub fn enqueue(&mut self, foothold: Foothold) {
        let block = block_of(self.grid().cell_of(foothold.feet.xz()));
        self.add_task(block, Task::WalkOn(foothold));
    }

    fn add_task(&mut self, block: IVec2, task: Task) {
        let tile = self.grid().tile_of_block(block);
        let queue = self.queues.entry(tile).or_insert_with(|| {
            self.queued_tiles.push_back(tile);
            VecDeque::new()
        });
        // Open ground is filled first, so that no step is spent on it.
        match task {
            Task::Fill(_) => queue.push_front(task),
            Task::WalkOn(_) => queue.push_back(task),
        }
    }

    /// Does a batch of tasks. Returns false if there were none.
    pub fn advance(&mut self) -> Result<bool, S::Error> {
        let Some(&tile) = self.queued_tiles.front() else { return self.land() };
        for _ in 0..BATCH {
            match self.queues.get_mut(&tile).and_then(VecDeque::pop_front) {
                Some(Task::WalkOn(foothold)) => self.walk_on_from(foothold)?,
                Some(Task::Fill(entry)) => self.fill(entry)?,
                None => {
                    self.queues.remove(&tile);
                    self.queued_tiles.pop_front();
                    break;
                }
            }
        }
        Ok(true)
    }

    /// Links up the landings until one begins a new zone. Returns false if none does.
    fn land(&mut self) -> Result<bool, S::Error> {
        while let Some(link) = self.landings.pop() {
            let known = self.marks.at(link.to).map(|mark| self.marks.zone(mark));
            let zone = known.map_or_else(|| self.begin_zone(link.to), Ok)?;
            self.zones.link(link, zone);
            if known.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Begins a new zone at a place where the body stands, and that has no mark.
    pub fn begin_zone(&mut self, feet: DVec3) -> Result<Zone, S::Error> {
        let zone = self.zones.add();
        self.prepare(feet, 0.0)?;
        self.mark(feet, zone);
        Ok(zone)
    }

    /// Notes a step that can also be taken back. The place must have been prepared.
    pub fn join(&mut self, from: Foothold, to: DVec3) {
        let Some(mark) = self.marks.at(to) else { return self.mark(to, from.zone) };
        let (zone, passage) = (self.marks.zone(mark), Passage::OnFoot);
        if zone != from.zone {
            let Foothold { feet, zone: own, .. } = from;
            self.zones.link(Link { from: feet, by: to, to, passage, from_zone: own }, zone);
            self.zones.link(Link { from: to, by: feet, to: feet, passage, from_zone: zone }, own);
        }
    }

    fn mark(&mut self, feet: DVec3, zone: Zone) {
        let (cell, height) = (self.grid().cell_of(feet.xz()), to_units(feet.y));
        let (block, level) = (block_of(cell), self.tiles.scene().level());
        let inner = self.open.as_mut().map(|open| open.inner(level, block, height));
        if let Some(inner) = inner.filter(|inner| inner.cells.holds(cell)) {
            let entry =
                Entry { block, cells: Cover::of_cell(cell), height, feet: inner.feet, zone };
            return self.add_task(block, Task::Fill(entry));
        }
        // Counting centres alone leaves the area unbiased along walls.
        let counts = self.grid().centre_of(cell) == feet.xz()
            && room::has_floor_under_centre(&mut self.controller().collider, feet);
        self.mark_cell(feet, zone, counts);
    }

    fn mark_cell(&mut self, feet: DVec3, zone: Zone, counts: bool) {
        self.marks.add_cell(self.grid().cell_of(feet.xz()), to_units(feet.y), zone);
        self.zones.floor_cells[zone as usize] += u64::from(counts);
        self.enqueue(Foothold { feet, zone, boarded: None });
    }

    /// Fills the open ground of a block from some of its cells, and passes on what lies around that.
    fn fill(&mut self, Entry { block, cells, height, feet, zone }: Entry) -> Result<(), S::Error> {
        let own = self.marks.cover(block, height, |other| other == zone);
        let cells = cells & !own;
        let Some(first) = cells.first() else { return Ok(()) };
        let at =
            |grid: Grid, cell, y| grid.centre_of(block * BLOCK + cell).extend(to_metres(y)).xzy();
        self.prepare(at(self.grid(), first, height), 0.0)?;
        let (Some(open), level) = (&mut self.open, self.tiles.scene().level()) else {
            return Ok(());
        };
        let inner = open.inner(level, block, height);
        let filled = cells.spread_within(inner.cells & !self.marks.cover(block, height, |_| true));
        if !filled.is_empty() {
            let is_level = inner.feet.0 == inner.feet.1;
            let floor =
                if is_level { inner.feet } else { open.floor_of(level, block, height, filled) };
            self.marks.add_open(block, filled, floor, zone);
            self.zones.floor_cells[zone as usize] += u64::from(filled.count());
            for side in SIDES {
                let (block, cells) = (block + side, filled.across(side));
                let (height, feet) = (floor.0.midpoint(floor.1), inner.feet);
                if !cells.is_empty() {
                    self.add_task(block, Task::Fill(Entry { block, cells, height, feet, zone }));
                }
            }
        }
        // The cells at the rim are open, but one of their neighbours may not be.
        let mut rim = Vec::new();
        (cells & !filled).for_each(|cell| rim.push((cell, feet)));
        (filled.grown() & !(filled | own | cells)).for_each(|cell| rim.push((cell, inner.feet)));
        for (cell, (low, high)) in rim {
            let mut feet = Some(at(self.grid(), cell, high));
            if let Some(above) = feet.filter(|_| low < high) {
                self.prepare(above, 0.0)?;
                let depth = to_metres(high - low + 1);
                feet = room::floor_below(&mut self.controller().collider, above, depth);
            }
            match feet {
                Some(feet) if self.marks.at(feet).is_none() => self.mark_cell(feet, zone, true),
                Some(feet) => self.join(Foothold { feet, zone, boarded: None }, feet),
                None => {}
            }
        }
        Ok(())
    }
}
