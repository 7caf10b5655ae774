//! Stores floors as heights in columns, closes their gaps and holes, and smooths them.
//!
//! A gap is the space between neighbouring samples. A hole is a patch that the scanner could not
//! see. Both are closed along straight lines that start at a floor's rim and end at the same floor
//! or at a wall, so no floor grows out into the open.

use glam::{IVec2, Vec3};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::columns::{ColumnGrid, SIDES};
use super::neighbours::ScanSample;
use super::uprights::Upright;

/// The narrowest column, in metres.
const LEAST_SIDE: f32 = 0.05;
/// Two heights are one floor if they differ by at most this many times the noise, or by a column's
/// width.
const SAME_NOISES: f32 = 3.0;
/// The steepest slope, as rise over run, at which a gap is closed. More would turn a stair into a ramp.
const GAP_RISE: f32 = 0.12;
/// An opening of up to this many columns counts as a gap between samples.
const GAP_COLUMNS: f32 = 5.0;
/// The widest hole that is closed, in metres.
const WIDEST_HOLE: f32 = 1.6;
/// A floor that was seen in fewer columns is a chance alignment of a wall's samples. If it were
/// kept, the body could climb the wall by it.
const FEWEST_COLUMNS: u32 = 8;
/// Only a floor of at least `ROOM_FLOOR` square metres has its holes closed. A floor of at least
/// `TREAD_AREA` under a hole shows that the hole is real, as in a stairwell.
pub const ROOM_FLOOR: f32 = 2.5;
const TREAD_AREA: f32 = 0.1;
/// A ceiling lies at most `THICKEST_SLAB` metres under the floor above it, and at least
/// `LOWEST_STOREY` metres over the floor below it.
const THICKEST_SLAB: f32 = 0.7;
const LOWEST_STOREY: f32 = 1.7;
/// A ceiling that is seen through a hole must go on this many metres under the hole's rim.
const UNDER_RIM: f32 = 0.35;
/// A hole may end at an upright that spans these heights above the floor, in metres.
const WALL_FOOT: f32 = 1.0;
const WALL_TOP: f32 = 1.5;
/// A floor less than this many metres above a hole's rim is rising ground, and not another storey.
const RISING_GROUND: f32 = 0.3;
/// Neighbouring cells whose heights differ by less than this many metres are level.
const LEVEL_RIM: f32 = 0.005;
/// A floor absorbs obstacle samples from this many times the noise under it, to this many metres over it.
const UNDER_FLOOR: f32 = 7.0;
const OVER_FLOOR: f32 = 0.15;
/// Closing is done twice, since the cells that the first round adds give the second round new ends.
const ROUNDS: usize = 2;
const SMOOTHINGS: usize = 4;

#[derive(Clone, Copy)]
pub struct FloorCell {
    pub column: IVec2,
    pub height: f32,
    weight: f32,
    pub origin: FloorOrigin,
}

/// Why a floor is known to be in a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloorOrigin {
    Seen,
    Gap,
    Hole,
}

pub struct ScanFloors {
    pub cells: ColumnGrid<FloorCell>,
    /// Two heights in one column, or in neighbouring columns, are one floor if they are within this
    /// many metres.
    pub same: f32,
}

impl ScanFloors {
    pub fn new(spacing: f32, noise: f32) -> Self {
        let side = spacing.max(LEAST_SIDE);
        Self { cells: ColumnGrid::new(side), same: side.max(SAME_NOISES * noise) }
    }

    pub fn add(&mut self, ScanSample { at, weight }: ScanSample) {
        let column = self.cells.column_of(at);
        self.put(FloorCell { column, height: at.y, weight, origin: FloorOrigin::Seen });
    }

    fn put(&mut self, cell: FloorCell) {
        let Some(number) = self.nearest(cell.column, cell.height, self.same) else {
            return self.cells.push(cell.column, cell);
        };
        let there = &mut self.cells.items[number];
        if there.origin == cell.origin {
            there.weight += cell.weight;
            there.height += (cell.height - there.height) * cell.weight / there.weight;
        }
    }

    pub fn height(&self, number: usize) -> f32 {
        self.cells.items[number].height
    }

    /// The index of the column's cell that is nearest to `height`, and at most `within` metres from it.
    #[inline]
    pub fn nearest(&self, column: IVec2, height: f32, mut within: f32) -> Option<usize> {
        let mut nearest = None;
        for (number, cell) in self.cells.at(column) {
            if (cell.height - height).abs() <= within {
                (nearest, within) = (Some(number), (cell.height - height).abs());
            }
        }
        nearest
    }

    /// The index of the cell that continues this cell's floor in the next column to one side.
    #[inline]
    pub fn beside(&self, cell: &FloorCell, side: IVec2) -> Option<usize> {
        self.nearest(cell.column + side, cell.height, self.same)
    }

    /// The centre of a cell.
    pub fn place(&self, cell: &FloorCell) -> Vec3 {
        let middle = self.cells.middle(cell.column);
        Vec3::new(middle.x, cell.height, middle.y)
    }

    /// For each cell, a label that it shares with the members that it is connected to.
    pub fn labels(&self, is_member: impl Fn(usize) -> bool + Sync) -> Vec<usize> {
        let joins = self.cells.items.par_iter().enumerate().map(|(number, cell)| {
            let beside = |side| self.beside(cell, side).filter(|&other| is_member(other));
            [IVec2::X, IVec2::Y].map(|side| {
                is_member(number).then(|| beside(side)).flatten().unwrap_or(number) as u32
            })
        });
        let mut groups = UnionFind::new(self.cells.items.len());
        for (number, others) in joins.collect::<Vec<_>>().into_iter().enumerate() {
            others.into_iter().for_each(|other| _ = groups.union(number, other as usize));
        }
        groups.into_labeling()
    }

    /// For each cell, the sum of `value` over all the cells of its connected floor.
    fn totals(&self, value: impl Fn(&FloorCell) -> u32) -> Vec<u32> {
        let cells = &self.cells.items;
        let (floors, mut totals) = (self.labels(|_| true), vec![0; cells.len()]);
        floors.iter().zip(cells).for_each(|(&floor, cell)| totals[floor] += value(cell));
        floors.into_iter().map(|floor| totals[floor]).collect()
    }

    /// Whether a point is so close to a floor that an obstacle there would hide the floor in the layers.
    pub fn absorbs(&self, at: Vec3, noise: f32) -> bool {
        let mut cells = self.cells.at(self.cells.column_of(at));
        cells.any(|(_, cell)| (-UNDER_FLOOR * noise..OVER_FLOOR).contains(&(at.y - cell.height)))
    }

    /// For each cell, the area of its floor in square metres.
    pub fn areas(&self) -> Vec<f32> {
        self.totals(|_| 1).into_iter().map(|cells| cells as f32 * self.cells.side.powi(2)).collect()
    }

    /// Closes the gaps between samples, and removes floors that are too small to be real. Returns
    /// the places where those were seen.
    pub fn close_gaps(&mut self) -> Vec<Vec3> {
        for _ in 0..ROUNDS {
            self.sort();
            self.close(FloorOrigin::Gap, &SIDES[..4], |floors, from, side| {
                let from = &floors.cells.items[from];
                let steps = (GAP_COLUMNS / side.as_vec2().length()) as i32 + 1;
                (2..=steps).find_map(|step| Some((step, floors.far_end(from, side, step)?)))
            });
        }
        let seen = self.totals(|cell| (cell.origin == FloorOrigin::Seen).into());
        self.remove(|number| seen[number] < FEWEST_COLUMNS)
    }

    /// Removes some cells, and returns the places of those among them that were seen.
    pub fn remove(&mut self, is_removed: impl Fn(usize) -> bool) -> Vec<Vec3> {
        let removed = Vec::from_iter((0..self.cells.items.len()).filter(|&at| is_removed(at)));
        let cells = removed.iter().map(|&number| &self.cells.items[number]);
        let seen = cells.filter(|cell| cell.origin == FloorOrigin::Seen);
        let places = seen.map(|cell| self.place(cell)).collect();
        if !removed.is_empty() {
            let mut numbers = 0..;
            self.cells.items.retain(|_| !numbers.next().is_some_and(&is_removed));
            self.sort();
        }
        places
    }

    /// Sorts the cells row by row, so that neighbours are close together in memory.
    fn sort(&mut self) {
        let mut cells = std::mem::take(&mut self.cells.items);
        cells.par_sort_by_key(|cell| (cell.column.y, cell.column.x));
        self.cells = ColumnGrid::new(self.cells.side);
        cells.into_iter().for_each(|cell| self.cells.push(cell.column, cell));
    }

    /// Closes the patches that the scanner could not see, but no hole through which it saw a lower
    /// floor.
    pub fn close_holes(&mut self, uprights: &ColumnGrid<Upright>) {
        for _ in 0..ROUNDS {
            let areas = self.areas();
            self.close(FloorOrigin::Hole, &SIDES, |floors, from, side| {
                (areas[from] >= ROOM_FLOOR)
                    .then(|| floors.cross_hole(from, side, uprights, &areas))?
            });
        }
    }

    /// Fills straight lines of cells outwards from each rim. For a cell and a direction, `find_end`
    /// gives the number of steps to the far end of the opening, and the height there.
    fn close(
        &mut self,
        origin: FloorOrigin,
        sides: &[IVec2],
        find_end: impl Fn(&Self, usize, IVec2) -> Option<(i32, f32)> + Sync,
    ) {
        let lines = self.cells.items.par_iter().enumerate().flat_map_iter(|(number, &from)| {
            let (floors, find_end) = (&*self, &find_end);
            let open = sides.iter().filter(move |&&side| floors.beside(&from, side).is_none());
            open.filter_map(move |&side| Some((number, side, find_end(floors, number, side)?)))
        });
        for (from, side, (steps, end)) in lines.collect::<Vec<_>>() {
            let from = self.cells.items[from];
            for step in 1..steps {
                let height = from.height + (end - from.height) * step as f32 / steps as f32;
                let weight = 1.0 / steps as f32;
                self.put(FloorCell { column: from.column + side * step, height, weight, origin });
            }
        }
    }

    /// How much a floor's height may differ from its rim's, `steps` columns away.
    fn allowed_rise(&self, side: IVec2, steps: i32) -> f32 {
        self.same + GAP_RISE * self.cells.side * (side * (steps - 1)).as_vec2().length()
    }

    fn far_end(&self, from: &FloorCell, side: IVec2, steps: i32) -> Option<f32> {
        let end =
            self.nearest(from.column + side * steps, from.height, self.allowed_rise(side, steps));
        end.map(|end| self.height(end))
    }

    /// Follows a line from a rim, and returns the steps to the hole's far end and the height there. The
    /// end is the same floor or, failing that, the first wall that the line meets.
    fn cross_hole(
        &self,
        from: usize,
        side: IVec2,
        uprights: &ColumnGrid<Upright>,
        areas: &[f32],
    ) -> Option<(i32, f32)> {
        let from = &self.cells.items[from];
        let steps = (WIDEST_HOLE / (self.cells.side * side.as_vec2().length())) as i32 + 1;
        let (mut wall, mut is_over_ceiling) = (None, false);
        for step in 1..=steps {
            let column = from.column + side * step;
            let allowed_rise =
                if is_over_ceiling { self.same } else { self.allowed_rise(side, step) };
            let end = self.nearest(column, from.height, allowed_rise);
            if let Some(end) = end.filter(|&end| areas[end] >= TREAD_AREA) {
                return Some((step, self.height(end)));
            }
            let under = self.cells.at(column).filter(|&(number, cell)| {
                cell.height < from.height + RISING_GROUND && areas[number] >= TREAD_AREA
            });
            let under = under.max_by(|a, b| a.1.height.total_cmp(&b.1.height));
            if under.is_some_and(|(number, cell)| {
                areas[number] < ROOM_FLOOR || !self.is_ceiling_under(from, side, cell)
            }) {
                break;
            }
            is_over_ceiling |= under.is_some();
            let is_wall = |(_, upright): (_, &Upright)| {
                upright.bottom < from.height + WALL_FOOT && upright.top > from.height + WALL_TOP
            };
            wall = wall.or(uprights.at(column).any(is_wall).then_some((step, from.height)));
        }
        // A stair's tread may be flush with a ceiling, so a line over a ceiling may not end at a wall.
        wall.filter(|_| !is_over_ceiling)
    }

    /// Whether the cell under a hole is the ceiling of the storey below, and not a landing or a
    /// tread. A ceiling goes on well under the hole's rim, and the next surface down is a whole
    /// storey away.
    fn is_ceiling_under(&self, rim: &FloorCell, side: IVec2, under: &FloorCell) -> bool {
        let inland = rim.column - side * (UNDER_RIM / self.cells.side) as i32;
        let columns = [inland, rim.column, under.column];
        let below = self.cells.at(under.column);
        let depths =
            below.map(|(_, cell)| under.height - cell.height).filter(|&depth| depth > self.same);
        (self.same..THICKEST_SLAB).contains(&(rim.height - under.height))
            && columns.iter().all(|&column| self.nearest(column, under.height, self.same).is_some())
            && depths.reduce(f32::min).is_some_and(|depth| depth > LOWEST_STOREY)
    }

    /// Averages each cell's height with its neighbours'. Opposite neighbours count only as a pair,
    /// so that a slope keeps its height at its rim. At the rim of a level floor, the second cell
    /// inwards stands in for the missing neighbour.
    pub fn smooth(&mut self) {
        let beside =
            |cell| SIDES.map(|side| self.beside(cell, side).map_or(u32::MAX, |it| it as u32));
        let beside: Vec<_> = self.cells.items.par_iter().map(beside).collect();
        let mut heights = Vec::from_iter(self.cells.items.iter().map(|cell| cell.height));
        for _ in 0..SMOOTHINGS {
            let height = |number: u32| heights.get(number as usize).copied();
            let smoothed = |(&own, around): (&f32, &[u32; 8])| {
                let towards = |side: usize, opposite: usize| {
                    height(around[side]).or_else(|| {
                        let near = height(around[opposite])?;
                        let far = height(beside[around[opposite] as usize][opposite])?;
                        ((far - near).abs() < LEVEL_RIM).then_some(far)
                    })
                };
                let pairs = (0..4).filter_map(|side| {
                    Some(towards(side, side + 4)? + towards(side + 4, side)? - 2.0 * own)
                });
                let (sum, count) =
                    pairs.fold((0.0, 1.0), |(sum, count), two| (sum + two, count + 2.0));
                own + sum / count
            };
            heights = heights.par_iter().zip(&beside).map(smoothed).collect();
        }
        self.cells.items.iter_mut().zip(heights).for_each(|(cell, height)| cell.height = height);
    }
}
