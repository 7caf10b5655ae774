//! The heights of a scan's doorways, steps and ceilings.

use std::ops::Range;

use glam::IVec2;
use rayon::prelude::*;

use crate::guess::kinds::{self, CEILINGS, STEPS};
use crate::guess::measures::Reading;
use crate::guess::samples::Histogram;
use crate::scan::{FloorCell, ROOM_FLOOR, SIDES, Surfaces, quantile};

/// At a scale that is roughly right, a room, a doorway and a step have these heights in metres.
const LEAST_ROOM: f32 = 1.3;
const DOORWAYS: Range<f32> = 1.3..3.3;
const RISES: Range<f32> = 0.09..0.4;
/// A doorway or a flight of steps is believed if this many columns show it.
const FEWEST_COLUMNS: usize = 8;
/// A larger scan has only this many of its floor cells looked at.
const MOST_CELLS: usize = 400_000;

/// `surfaces` were made at `scale`, and the heights are given in the file's units. The crowns
/// of trees are no ceilings, so those are measured only if the scan as a whole `is_roofed`.
pub fn of(surfaces: &Surfaces, scale: f64, is_roofed: bool) -> Vec<Reading> {
    let (cells, areas) = (&surfaces.floors.cells.items, surfaces.floors.areas());
    let stride = cells.len() / MOST_CELLS + 1;
    let some = || cells.par_iter().zip(&areas).step_by(stride);
    let rooms = || some().filter(|(_, area)| **area >= ROOM_FLOOR).map(|(cell, _)| cell);
    let ceilings: Vec<_> = rooms().filter_map(|cell| room_over(surfaces, &areas, cell)).collect();
    let roofed = (ceilings.len() * stride) as f32 * surfaces.floors.cells.side.powi(2);
    let doors = rooms().filter_map(|cell| doorway_over(surfaces, cell)).collect();
    let steps = some().filter_map(|(cell, _)| flight_from(surfaces, cell)).collect();
    let ceilings = quantile(ceilings, 0.5).filter(|_| is_roofed && roofed > ROOM_FLOOR);
    let all =
        [(kinds::DOORWAYS, commonest(doors)), (STEPS, commonest(steps)), (CEILINGS, ceilings)];
    let reading = |(kind, metres): (_, Option<f32>)| {
        Some(Reading::single(kind, f64::from(metres?) / scale, 1.0))
    };
    all.into_iter().filter_map(reading).collect()
}

/// The middle of the largest cluster of heights, if it is large enough. Shapes that only happen to look
/// like a doorway or a step come in all heights, and form no cluster.
fn commonest(heights: Vec<f32>) -> Option<f32> {
    const ALIKE: f64 = 1.08;
    let all = Histogram::from_iter(heights.iter().map(|&height| (height.into(), 1.0)));
    let alike = all.peak(|low| low * ALIKE);
    let is_enough = alike.total() >= FEWEST_COLUMNS.max(heights.len() * 2 / 5) as f64;
    alike.quantile(0.5).filter(|_| is_enough).map(|height| height as f32)
}

/// The height of the ceiling over a cell, if the next level thing above the cell is a ceiling.
fn room_over(surfaces: &Surfaces, areas: &[f32], cell: &FloorCell) -> Option<f32> {
    let over = surfaces.floors.cells.at(cell.column).filter(|(_, over)| over.height > cell.height);
    let (number, over) = over.min_by(|a, b| a.1.height.total_cmp(&b.1.height))?;
    Some(over.height - cell.height).filter(|&room| room > LEAST_ROOM && areas[number] >= ROOM_FLOOR)
}

/// The height of the lintel over a cell, if a wall is close on each side and the way through is open.
fn doorway_over(surfaces: &Surfaces, cell: &FloorCell) -> Option<f32> {
    let uprights = &surfaces.uprights;
    let over = uprights.at(cell.column).map(|(_, over)| over).filter(|over| over.top > cell.height);
    let lintel = over.min_by(|a, b| a.bottom.total_cmp(&b.bottom))?;
    // In a thick wall the lintel's underside is seen. That is more exact than the lowest sample of its face.
    let soffit = SIDES
        .iter()
        .chain([&IVec2::ZERO])
        .find_map(|&side| surfaces.floors.nearest(cell.column + side, lintel.bottom - 0.1, 0.15));
    let height =
        soffit.map_or(lintel.bottom, |soffit| surfaces.floors.height(soffit)) - cell.height;
    if !DOORWAYS.contains(&height) || lintel.top - lintel.bottom < 0.05 * height {
        return None;
    }
    let waist = cell.height + height / 2.0;
    // The distance to a wall on each side, as a share of the doorway's height. A wall is only one column
    // thick, so the columns beside the line are looked at too, or the line could slip past its end.
    let room = SIDES.map(|side| {
        let stride = uprights.side * side.as_vec2().length() / height;
        let is_wall =
            |column| uprights.at(column).any(|(_, it)| (it.bottom..it.top).contains(&waist));
        let across = side.perp().signum();
        let steps = (1..(1.0 / stride) as i32).find(|&step| {
            [IVec2::ZERO, across, -across].iter().any(|&by| is_wall(cell.column + side * step + by))
        });
        steps.map_or(1.0, |steps| steps as f32 * stride)
    });
    let is_doorway = |(along, through): (usize, usize)| {
        (0.28..0.8).contains(&(room[along] + room[along + 4]))
            && room[through].min(room[through + 4]) > 0.3
    };
    [(0, 1), (1, 0), (2, 3), (3, 2)].into_iter().any(is_doorway).then_some(height)
}

/// The rise of each step, if three equal steps begin at this cell.
fn flight_from(surfaces: &Surfaces, cell: &FloorCell) -> Option<f32> {
    let floors = &surfaces.floors;
    // This goes from the back of one tread, up the riser, to the back of the next tread.
    let climb = |from: &FloorCell, side: IVec2| {
        let (middle, half) = (RISES.start.midpoint(RISES.end), (RISES.end - RISES.start) / 2.0);
        let next = (1..=3).find_map(|step| {
            let over = floors.cells.at(from.column + side * step).map(|(_, over)| over);
            let over = over.filter(|over| (over.height - from.height - middle).abs() < half);
            over.min_by(|a, b| a.height.total_cmp(&b.height))
        })?;
        let along = |at: &&FloorCell| Some(&floors.cells.items[floors.beside(at, side)?]);
        let going = (3.0 * (next.height - from.height) / floors.cells.side) as usize;
        let back = std::iter::successors(Some(next), along).take(going).last()?;
        along(&back).is_none().then_some(*back)
    };
    SIDES.iter().filter(|&&side| floors.beside(cell, side).is_none()).find_map(|&side| {
        let first = climb(cell, side)?;
        let second = climb(&first, side)?;
        let third = climb(&second, side)?;
        let rise = (third.height - cell.height) / 3.0;
        let rises = [first.height - cell.height, second.height - first.height];
        rises.iter().all(|each| (each / rise - 1.0).abs() < 0.15).then_some(rise)
    })
}
