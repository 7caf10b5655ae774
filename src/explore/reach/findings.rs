//! What a flood found: its storeys, its falls, and which floor it reached.

use glam::{DVec3, IVec2, Vec3Swizzles};

use super::flood::{FALL_BOX, Reach};
use crate::explore::clusters::{clusters, middle_of};
use crate::explore::storeys;
use crate::layers::grid::{Area, to_metres, to_units};
use crate::play::TileSupply;

/// Less level floor than this, in square metres, is a stair or a ledge and no storey.
const LEAST_STOREY: f64 = 3.0;

/// A spot with room to stand.
#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub cell: IVec2,
    pub at: DVec3,
    pub reached: bool,
}

impl<S: TileSupply> Reach<S> {
    /// The cells over which anything was reached.
    pub fn cells(&self) -> Area {
        self.marks.cells
    }

    /// Whether the flood came within `cells` cells and a step of `feet`.
    pub fn came_near(&self, feet: DVec3, cells: i32) -> bool {
        let (height, step) = (to_units(feet.y), to_units(self.settings().step));
        let around = Area::around(self.grid().cell_of(feet.xz()), cells);
        around
            .iter()
            .any(|cell| self.marks.between(cell, height - step, height + step).next().is_some())
    }

    /// A point on each cluster of edge from which the body falls out of the level.
    pub fn falls(&self) -> Vec<DVec3> {
        let edges = Vec::from_iter(self.fall_edges());
        let middle = |cluster: &Vec<usize>| edges[middle_of(cluster, |place| edges[place])];
        clusters(&edges, FALL_BOX).iter().map(middle).collect()
    }

    /// Points all along those clusters.
    pub fn fall_edges(&self) -> impl Iterator<Item = DVec3> {
        self.falls.values().copied()
    }

    /// The heights of the reached storeys, bottom up: the largest floors that are a body's height apart.
    pub fn storeys(&self) -> Vec<f64> {
        let settings = self.settings();
        storeys(self.marks.heights(), settings.cell.powi(2), LEAST_STOREY, settings.height)
    }

    /// Visits the floor with room to stand in every `stride`th cell of `cells`, at heights within `range`.
    pub fn for_each_floor(
        &mut self,
        cells: Area,
        stride: i32,
        range: [f64; 2],
        mut visit: impl FnMut(Floor),
    ) -> Result<(), S::Error> {
        let (grid, stage) = (self.grid(), self.tiles.scene().stage.clone());
        let mut tops = Vec::new();
        for tile in cells.within(grid.cells).coarsened(grid.tile_cells).iter() {
            let own = grid.cells_of(Area::around(tile, 0));
            let samples = own.within(cells).coarsened(stride).iter().map(|sample| sample * stride);
            for cell in samples.filter(|&cell| own.holds(cell) && cells.holds(cell)) {
                let place = |y| grid.centre_of(cell).extend(y).xzy();
                self.prepare(place(to_metres(grid.lowest)), 0.0)?;
                tops.extend(
                    self.tiles
                        .scene()
                        .level()
                        .spans(cell)
                        .map(|span| (place(to_metres(span.top.height)), span.top.standable)),
                );
                for (at, standable) in
                    tops.drain(..).filter(|top| (range[0]..=range[1]).contains(&top.0.y))
                {
                    self.prepare(at, 0.0)?;
                    let Some(feet) =
                        crate::walk::room::stand_at(&mut self.controller().collider, at)
                    else {
                        continue;
                    };
                    let reached = self.came_near(feet, 0);
                    // An outline that was walked over is a seam in the floor.
                    if reached
                        || (standable
                            && !stage
                                .solids()
                                .contain(feet + DVec3::Y * self.settings().height / 2.0))
                    {
                        visit(Floor { cell, at, reached });
                    }
                }
            }
        }
        Ok(())
    }
}
