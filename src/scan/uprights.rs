//! Obstacles as upright strokes, one or a few to a column.

use glam::{Vec2, Vec3Swizzles};
use rayon::prelude::*;

use super::columns::{ColumnGrid, Upright};
use super::floors::ScanFloors;
use super::neighbours::ScanSample;

/// Samples this many metres over each other are joined. No body passes between them.
const JOINED: f32 = 0.6;
/// What lies so many noises under a floor, or so many metres over it, is part of it, and would hide it in the layers.
const UNDER_FLOOR: f32 = 7.0;
const OVER_FLOOR: f32 = 0.15;

/// In the order of their columns' rows.
pub fn gather(obstacles: Vec<ScanSample>, floors: &ScanFloors, noise: f32) -> ColumnGrid<Upright> {
    let mut uprights = ColumnGrid::new(floors.cells.side);
    let placed = obstacles.into_par_iter().map(|sample| (uprights.column_of(sample.at), sample.at));
    let mut placed: Vec<_> = placed
        .filter(|&(column, at)| {
            let mut cells = floors.cells.at(column);
            !cells
                .any(|(_, cell)| (-UNDER_FLOOR * noise..OVER_FLOOR).contains(&(at.y - cell.height)))
        })
        .collect();
    placed.par_sort_by(|(a, low), (b, high)| {
        (a.y, a.x).cmp(&(b.y, b.x)).then(low.y.total_cmp(&high.y))
    });
    for run in placed.chunk_by(|(a, low), (b, high)| a == b && high.y - low.y < JOINED) {
        let ((column, lowest), (_, highest)) = (run[0], run[run.len() - 1]);
        let at = run.iter().map(|(_, at)| at.xz()).sum::<Vec2>() / run.len() as f32;
        uprights.push(column, Upright { column, at, bottom: lowest.y, top: highest.y });
    }
    uprights
}
