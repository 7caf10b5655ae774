//! `zwalk reach`: where the body can get to on foot, with every door open.
//!
//! `flood` steps from cell to cell and records each place in `marks`. When the flood runs out of
//! places, `rides` moves the lifts, trains and doors, which may give it more. `Reach` alternates
//! the two, and answers questions about the result.

mod flood;
mod marks;
mod rides;

use std::time::Instant;

use glam::{DVec3, IVec2, Vec3Swizzles};

use super::clusters::{clusters, middle_of, storeys};
use crate::layers::grid::{Area, Grid, to_metres, to_units};
use crate::play::{Game, TileSupply};
use crate::settings::Settings;
use crate::walk::room::stand_at;
use flood::{FALL_BOX, Flood};
use rides::Rides;

/// The marks may take one part in this many of the memory budget, and the layers the rest.
const MARKS_SHARE: usize = 4;
/// In square metres: a smaller level floor is a stair or a ledge, and is not listed as a storey.
const LEAST_STOREY: f64 = 3.0;

/// A point of floor with room to stand.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub cell: IVec2,
    pub at: DVec3,
    pub reached: bool,
}

pub struct Reach<S> {
    /// The flood ran out of memory, so more may be reachable.
    pub stopped_short: bool,
    flood: Flood<S>,
    rides: Rides,
    most_mark_bytes: usize,
}

impl<S: TileSupply> Reach<S> {
    /// The bytes of a budget that go to the layers, and to the marks.
    pub fn split_budget(budget: usize) -> (usize, usize) {
        (budget - budget / MARKS_SHARE, budget / MARKS_SHARE)
    }

    /// Begins a flood from the start of a new game in solid mode.
    pub fn new(tiles: S, game: Game, most_mark_bytes: usize) -> Result<Self, S::Error> {
        let flood = Flood::new(tiles, game)?;
        Ok(Self { stopped_short: false, flood, rides: Rides::default(), most_mark_bytes })
    }

    /// Floods until `deadline`, and returns whether the flood has finished.
    pub fn work(&mut self, deadline: Option<Instant>) -> Result<bool, S::Error> {
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            self.stopped_short |= self.flood.marks.bytes() > self.most_mark_bytes;
            if self.stopped_short
                || !(self.flood.advance()? || self.rides.advance(&mut self.flood)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The floor reached so far, in square metres.
    pub fn area(&self) -> f64 {
        self.flood.floor_cells as f64 * self.settings().cell.powi(2)
    }

    pub fn settings(&self) -> &Settings {
        self.flood.settings()
    }

    pub fn grid(&self) -> Grid {
        self.flood.grid()
    }

    /// The cells over which anything was reached.
    pub fn cells(&self) -> Area {
        self.flood.marks.cells
    }

    /// Whether the flood came within `cells` cells and a step of `feet`.
    pub fn came_near(&self, feet: DVec3, cells: i32) -> bool {
        let (height, step) = (to_units(feet.y), to_units(self.settings().step));
        let around = Area::around(self.grid().cell_of(feet.xz()), cells);
        around.iter().any(|cell| {
            self.flood.marks.between(cell, height - step, height + step).next().is_some()
        })
    }

    /// A point on each cluster of edge from which the body falls out of the level.
    pub fn falls(&self) -> Vec<DVec3> {
        let edges = Vec::from_iter(self.fall_edges());
        let middle = |cluster: &Vec<usize>| edges[middle_of(cluster, |index| edges[index])];
        clusters(&edges, FALL_BOX).iter().map(middle).collect()
    }

    /// Points all along the edges from which the body falls out of the level.
    pub fn fall_edges(&self) -> impl Iterator<Item = DVec3> {
        self.flood.falls.values().copied()
    }

    /// The heights of the reached storeys, bottom up: the largest floors that are a body's height apart.
    pub fn storeys(&self) -> Vec<f64> {
        let settings = self.settings();
        storeys(self.flood.marks.heights(), settings.cell.powi(2), LEAST_STOREY, settings.height)
    }

    /// Visits the floor with room to stand in every `stride`th cell of `cells`, at heights within `range`.
    pub fn for_each_floor(
        &mut self,
        cells: Area,
        stride: i32,
        range: [f64; 2],
        mut visit: impl FnMut(Floor),
    ) -> Result<(), S::Error> {
        let (grid, stage) = (self.grid(), self.flood.tiles.scene().stage.clone());
        let mut tops = Vec::new();
        for tile in cells.within(grid.cells).coarsened(grid.tile_cells).iter() {
            let own = grid.cells_of(Area::around(tile, 0));
            let samples = own.within(cells).coarsened(stride).iter().map(|sample| sample * stride);
            for cell in samples.filter(|&cell| own.holds(cell) && cells.holds(cell)) {
                let point = |y| grid.centre_of(cell).extend(y).xzy();
                self.flood.prepare(point(to_metres(grid.lowest)), 0.0)?;
                let spans = self.flood.tiles.scene().level().spans(cell);
                tops.extend(
                    spans.map(|span| (point(to_metres(span.top.height)), span.top.standable)),
                );
                for (at, standable) in
                    tops.drain(..).filter(|top| (range[0]..=range[1]).contains(&top.0.y))
                {
                    self.flood.prepare(at, 0.0)?;
                    let Some(feet) = stand_at(&mut self.flood.controller().collider, at) else {
                        continue;
                    };
                    let reached = self.came_near(feet, 0);
                    let waist = feet + DVec3::Y * self.settings().height / 2.0;
                    // A top that is not standable, but was walked over, is a seam in the floor.
                    if reached || (standable && !stage.solids().contain(waist)) {
                        visit(Floor { cell, at, reached });
                    }
                }
            }
        }
        Ok(())
    }
}
