//! `zwalk reach`: where the body can get to on foot, with every door open.
//!
//! `flood` spreads over the floor, by `open` ground and by `steps`, and records it in `marks` and
//! `zones`. When it runs out of places, `rides` moves the lifts, trains and doors, which may give it
//! more. `Reach` alternates the two. From the result come the `storeys`, a `comparison` with a person's
//! flood, which finds the barriers, a `way` to
//! a point and each storey's `plan`.

mod barrier;
mod comparison;
mod flood;
mod gauge;
mod marks;
mod open;
mod paths;
pub mod plan;
mod regions;
mod rides;
mod route;
mod shares;
mod steps;
mod storeys;
mod way;
mod zones;

use std::time::Instant;

use glam::{DVec3, IVec2, Vec3Swizzles};

pub use barrier::{Barrier, square_metres};
pub use comparison::{BarrierSearch, Comparison};
pub use way::Way;

use super::clusters::{clusters, middle_of};
use crate::layers::grid::{Area, Grid, to_metres};
use crate::play::{Game, TileSupply};
use crate::settings::Settings;
use crate::walk::drops::stands_squarely;
use crate::walk::room::stand_at;
use flood::Flood;
use rides::Rides;
use steps::FALL_BOX;
use storeys::storeys_of;
use zones::Zone;

/// The marks may take one part in this many of the memory budget, and the layers the rest.
const MARKS_SHARE: usize = 4;

/// Whether the body gets to a piece of floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Reached,
    /// The body gets there, and not back to the start.
    OneWay,
    NotReached,
}

/// A point of floor with room to stand.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub at: DVec3,
    pub access: Access,
}

pub struct Reach<S> {
    /// The flood ran out of memory, so more may be reachable.
    pub stopped_short: bool,
    flood: Flood<S>,
    rides: Rides,
    most_mark_bytes: usize,
    /// Once the flood has finished: for each zone that it reached, whether there is a way back. A
    /// search for barriers adds further zones, which are not reached.
    ways_back: Option<Vec<bool>>,
    /// Points all along the edges from which the body falls out of the level.
    fall_edges: Vec<DVec3>,
}

impl<S: TileSupply> Reach<S> {
    /// The bytes of a budget that go to the layers, and to the marks.
    pub fn split_budget(budget: usize) -> (usize, usize) {
        (budget - budget / MARKS_SHARE, budget / MARKS_SHARE)
    }

    /// Begins a flood from the start of a new game in solid mode.
    pub fn new(tiles: S, game: Game, most_mark_bytes: usize) -> Result<Self, S::Error> {
        Ok(Self {
            stopped_short: false,
            flood: Flood::new(tiles, game)?,
            rides: Rides::default(),
            most_mark_bytes,
            ways_back: None,
            fall_edges: Vec::new(),
        })
    }

    /// The same flood, stepping the body to every cell. It is the reference for the tests.
    #[cfg(feature = "internals")]
    #[must_use]
    pub fn cell_by_cell(mut self) -> Self {
        self.flood.open = None;
        self
    }

    /// Floods until `deadline`, and returns whether the flood has finished.
    pub fn work(&mut self, deadline: Option<Instant>) -> Result<bool, S::Error> {
        if !self.has_finished() && self.spread(deadline, true)? {
            self.ways_back = Some(self.flood.zones.ways_back());
            self.fall_edges.extend(self.flood.falls.values());
        }
        Ok(self.has_finished())
    }

    pub fn has_finished(&self) -> bool {
        self.ways_back.is_some()
    }

    /// Returns whether the flood ran out of places, or of memory, before `deadline`.
    fn spread(&mut self, deadline: Option<Instant>, may_ride: bool) -> Result<bool, S::Error> {
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            let flood = &mut self.flood;
            self.stopped_short |= flood.marks.bytes() + flood.zones.bytes() > self.most_mark_bytes;
            if self.stopped_short || !(flood.advance()? || may_ride && self.rides.advance(flood)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The zones with lower numbers than this are reached.
    fn reached_zones(&self) -> Zone {
        self.ways_back.as_ref().map_or(self.flood.zones.count(), |zones| zones.len() as Zone)
    }

    fn access(&self, zone: Zone) -> Access {
        match self.ways_back.as_ref().map(|zones| zones.get(zone as usize)) {
            None | Some(Some(true)) => Access::Reached,
            // A flood that stopped short may not have come to the way back.
            Some(Some(false)) if self.stopped_short => Access::Reached,
            Some(Some(false)) => Access::OneWay,
            Some(None) => Access::NotReached,
        }
    }

    fn area_of(&self, counts: impl Fn(Access) -> bool) -> f64 {
        let zones = (0..).zip(&self.flood.zones.floor_cells);
        let cells = zones.filter(|it| counts(self.access(it.0))).map(|it| it.1);
        cells.sum::<u64>() as f64 * self.settings().cell.powi(2)
    }

    /// The floor reached so far, in square metres.
    pub fn area(&self) -> f64 {
        self.area_of(|access| access != Access::NotReached)
    }

    /// The part of that floor from which there is no way back to the start.
    pub fn one_way_area(&self) -> f64 {
        self.area_of(|access| access == Access::OneWay)
    }

    pub fn settings(&self) -> &Settings {
        self.flood.settings()
    }

    pub fn start(&self) -> DVec3 {
        self.flood.game.start.feet
    }

    pub fn grid(&self) -> Grid {
        self.flood.grid()
    }

    /// Whether the flood came within `cells` cells of `feet`, on the same floor.
    #[cfg(feature = "internals")]
    pub fn came_near(&self, feet: DVec3, cells: i32) -> bool {
        let [height, step] = [feet.y, self.settings().step].map(crate::layers::grid::to_units);
        let (marks, around) =
            (&self.flood.marks, Area::around(self.grid().cell_of(feet.xz()), cells));
        let mut near = around.iter().flat_map(|it| marks.between(it, height - step, height + step));
        near.any(|mark| marks.zone(mark) < self.reached_zones())
    }

    /// A point on each cluster of edge from which the body falls out of the level.
    pub fn falls(&self) -> Vec<DVec3> {
        let edges = &self.fall_edges;
        let middle = |cluster: &Vec<usize>| edges[middle_of(cluster, |index| edges[index])];
        clusters(edges, FALL_BOX).iter().map(middle).collect()
    }

    pub fn fall_edges(&self) -> &[DVec3] {
        &self.fall_edges
    }

    /// The heights of the reached storeys, bottom up.
    pub fn storeys(&self) -> Vec<f64> {
        let storeys =
            storeys_of(&[(&self.flood.marks, self.reached_zones())], self.settings().height);
        storeys.iter().map(|storey| storey.height).collect()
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
        let (cells, mut tops) = (cells.within(grid.cells), Vec::new());
        let samples = cells.coarsened(stride).iter().map(|sample| sample * stride);
        for cell in samples.filter(|&cell: &IVec2| cells.holds(cell)) {
            let point = |y| grid.centre_of(cell).extend(y).xzy();
            self.flood.prepare(point(to_metres(grid.lowest)), 0.0)?;
            let spans = self.flood.tiles.scene().level().spans(cell);
            tops.extend(spans.map(|span| (point(to_metres(span.top.height)), span.top.standable)));
            for (at, standable) in
                tops.drain(..).filter(|top| (range[0]..=range[1]).contains(&top.0.y))
            {
                let Some(feet) = self.flood.rest_over(at)? else { continue };
                let mark = self.flood.marks.at(feet);
                let access = mark.map(|mark| self.access(self.flood.marks.zone(mark)));
                let access = access.unwrap_or(Access::NotReached);
                let waist = feet + DVec3::Y * self.settings().height / 2.0;
                let has_wheels = self.settings().drop.is_finite();
                // A top that is not standable, but was walked over, is a seam in the floor.
                if access != Access::NotReached
                    || (standable
                        && (!has_wheels
                            || stands_squarely(&mut self.flood.controller().collider, feet))
                        && !stage.solids().contain(waist))
                {
                    visit(Floor { at, access });
                }
            }
        }
        Ok(())
    }
}

impl<S: TileSupply> Flood<S> {
    /// Where the feet rest if the body stands with its centre over a point of the floor.
    fn rest_over(&mut self, floor: DVec3) -> Result<Option<DVec3>, S::Error> {
        self.prepare(floor, 0.0)?;
        let Settings { step, slope, .. } = *self.settings();
        // On a slope the feet are as high as the uphill side of the body, which may be over a step up.
        let rise = self.settings().width() / 2.0 * slope.to_radians().tan();
        let collider = &mut self.controller().collider;
        Ok(stand_at(collider, floor).or_else(|| {
            (rise > step).then(|| stand_at(collider, floor + DVec3::Y * (rise - step / 2.0)))?
        }))
    }
}
