//! Opens the closed holes again that are shafts and not shadows: their sides go down, or a rim
//! runs all round them.

use rayon::prelude::*;

use super::columns::{ColumnGrid, SIDES};
use super::floors::{FloorCell, FloorOrigin, ScanFloors};
use super::uprights::Upright;

/// An upright is at a floor's edge if it comes within this many metres of the floor's height.
const AT_FLOOR: f32 = 0.3;
/// It goes down if it reaches `LEAST_DEPTH` metres under the floor, which a stair's riser does not. If
/// it reaches only `LIP_DEPTH`, or rises over the floor, it is a rim.
const LEAST_DEPTH: f32 = 0.3;
const LIP_DEPTH: f32 = 0.1;
/// A hole is a shaft if this share of its border goes down. A scanner may see only its far side.
const DOWN_SHARE: f32 = 0.12;
/// A hole is also a shaft if uprights line this share of its border. A shadow is open to the floor.
const RIM_SHARE: f32 = 0.85;
/// An opening with fewer columns that were closed as a hole is a chance gap between samples.
const FEWEST_UNSEEN: u32 = 4;
/// More square metres than this were closed only because the floor is thinly sampled.
const LARGEST_AREA: f32 = 4.0;
/// A hole with another floor less than this many metres over it is under a stair or furniture.
const COVER: f32 = 1.5;

/// What stands beside a cell that was closed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Beside {
    Nothing,
    Rim,
    Descent,
}

/// An opening's number of cells, the number of those that were closed as a hole and not as a gap, and
/// the length of its border by what stands `Beside` it.
#[derive(Clone, Copy, Default)]
struct Hole {
    cells: u32,
    unseen: u32,
    border: [u32; 3],
}

impl Hole {
    fn is_shaft(self, side: f32) -> bool {
        let [open, rim, down] = self.border.map(|length| length as f32);
        let all = open + rim + down;
        self.unseen >= FEWEST_UNSEEN
            && self.cells as f32 * side * side < LARGEST_AREA
            && (down > DOWN_SHARE * all || rim + down > RIM_SHARE * all)
    }
}

pub fn reopen(floors: &mut ScanFloors, uprights: &ColumnGrid<Upright>) {
    let is_open = in_shafts(floors, uprights);
    floors.remove(|number| is_open[number]);
}

/// For each cell, whether it was closed over a shaft.
fn in_shafts(floors: &ScanFloors, uprights: &ColumnGrid<Upright>) -> Vec<bool> {
    let (cells, beside) = (&floors.cells.items, beside_cells(floors, uprights));
    let is_covered = |cell: &FloorCell| {
        let mut over = floors.cells.at(cell.column).map(|(_, over)| over.height - cell.height);
        over.any(|rise| rise > 0.0 && rise < COVER)
    };
    let is_closed =
        cells.par_iter().map(|cell| cell.origin != FloorOrigin::Seen && !is_covered(cell));
    let is_closed: Vec<_> = is_closed.collect();
    let is_inside = |number: usize| is_closed[number] && beside[number] == Beside::Nothing;
    let (labels, mut holes) = (floors.labels(is_inside), vec![Hole::default(); cells.len()]);
    let neighbours = |number: usize| {
        let sides = SIDES.into_iter().filter(|side| side.length_squared() == 1);
        sides.map(move |side| floors.beside(&cells[number], side))
    };
    for number in (0..cells.len()).filter(|&number| is_inside(number)) {
        let hole = &mut holes[labels[number]];
        hole.cells += 1;
        hole.unseen += u32::from(cells[number].origin == FloorOrigin::Hole);
        for other in neighbours(number).filter(|other| !other.is_some_and(is_inside)) {
            hole.border[other.map_or(Beside::Nothing, |other| beside[other]) as usize] += 1;
        }
    }
    let mut is_open = vec![false; cells.len()];
    for number in (0..cells.len()).filter(|&at| holes[labels[at]].is_shaft(floors.cells.side)) {
        neighbours(number)
            .flatten()
            .chain([number])
            .for_each(|other| is_open[other] = is_closed[other]);
    }
    is_open
}

/// For each cell, what stands in its column or the next.
fn beside_cells(floors: &ScanFloors, uprights: &ColumnGrid<Upright>) -> Vec<Beside> {
    let mut beside = vec![Beside::Nothing; floors.cells.items.len()];
    for upright in &uprights.items {
        let around = || floors.cells.around(upright.column);
        let is_at = |cell: &FloorCell| {
            (upright.bottom - AT_FLOOR..upright.top + AT_FLOOR).contains(&cell.height)
        };
        // The side of a platform, and a wall of the storey below, have a floor at their foot.
        let lowest = around().map(|(_, cell)| cell.height).fold(f32::INFINITY, f32::min);
        for (number, cell) in around().filter(|(_, cell)| is_at(cell)) {
            let depth = cell.height - upright.bottom;
            let kind = if depth > LEAST_DEPTH && cell.height - lowest <= floors.same {
                Beside::Descent
            } else if depth > LIP_DEPTH || upright.top > cell.height {
                Beside::Rim
            } else {
                Beside::Nothing
            };
            beside[number] = beside[number].max(kind);
        }
    }
    beside
}
