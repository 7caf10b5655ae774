//! The layers as a camera sees them: a cell is solid from its lowest to its highest surface in each
//! slab, and a tile that is not ready is solid throughout.

use glam::DVec3;

use super::cover::Cover;
use super::facet::ShotSide;
use super::grid::{Area, BLOCK, to_units};
use super::store::Layers;
use crate::geometry::Bounds;

/// A sweep's end is found to within this many metres.
const SWEEP_PRECISION: f64 = 0.001;

impl Layers {
    /// How far a cube that reaches `radius` from its centre can move from `from` towards `to`, in
    /// metres, or `None` if nothing is in the way. With a radius of 0 it is a ray.
    ///
    /// It is meant for a camera or a line of sight. Walls are known to a cell, and so the cube is
    /// never taken as less than one cell across. What lies between two surfaces of one slab is solid.
    pub fn sweep(&self, from: [f64; 3], to: [f64; 3], radius: f64) -> Option<f64> {
        let (from, to) = (DVec3::from(from), DVec3::from(to));
        let half = DVec3::splat(radius.max(self.grid.cell / 2.0)).with_y(radius.max(0.0));
        let (direction, length) = ((to - from).normalize_or_zero(), from.distance(to));
        let is_free = |near: f64, far: f64| {
            let swept = Bounds::of([near, far].map(|distance| from + direction * distance));
            !self.has_solid(swept.grown(half))
        };
        // The stride doubles after each free stretch, so that a long way through empty space takes few tests.
        let (mut reached, mut stride) = (0.0, self.grid.cell);
        while length.is_finite() {
            let next = (reached + stride).min(length);
            if is_free(reached, next) {
                if next == length {
                    break;
                }
                (reached, stride) = (next, 2.0 * stride);
            } else if stride <= SWEEP_PRECISION.max(reached * f64::from(f32::EPSILON)) {
                return Some(reached);
            } else {
                stride /= 2.0;
            }
        }
        None
    }

    /// Whether any cell is solid somewhere in `bounds`.
    fn has_solid(&self, bounds: Bounds) -> bool {
        let grid = &self.grid;
        let level = (grid.layer_height(-1) - 1, grid.layer_height(grid.layer_count - 1) + 1);
        let [low, high] = [bounds.min.y, bounds.max.y].map(|y| to_units(y).clamp(level.0, level.1));
        let cells = grid.cells_under(bounds).within(grid.cells);
        if cells.count() == 0 {
            return false;
        }
        // A leaning wall can cross the box between two cells, one whose surface is over the box and one
        // whose surface is under it.
        let (mut steep_overhead, mut anything_lower) = (false, false);
        let (first, last) = (grid.slab_of(low), grid.slab_of(high));
        for at in cells.coarsened(BLOCK).iter() {
            let Area { min, max } = cells.within(Area::around(at, 0).refined(BLOCK));
            let shared = Cover::of_area(Area { min: min - at * BLOCK, max: max - at * BLOCK });
            let Some(column) = self.column(at) else { return true };
            for block in column.blocks(first, last) {
                let reaches_down = shared & block.nearer_than(ShotSide::Below, high + 1, |_| true);
                let solid = reaches_down & block.nearer_than(ShotSide::Above, low - 1, |_| true);
                if !solid.is_empty() {
                    return true;
                }
                if block.layer == last {
                    let steep =
                        block.nearer_than(ShotSide::Above, low - 1, |facet| !facet.is_standable());
                    steep_overhead |= !(shared & steep & !reaches_down).is_empty();
                    anything_lower |= !reaches_down.is_empty();
                }
            }
        }
        steep_overhead && anything_lower
    }
}
