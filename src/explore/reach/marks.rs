//! The places that a flood has reached: for each cell, the heights at which the body stood there.

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::geometry::Bounds;
use crate::layers::block_of;
use crate::layers::grid::{Area, BLOCK, Grid, Height, to_units};

const CELLS: usize = (BLOCK * BLOCK) as usize;
const UNMARKED: i16 = -1;

/// Heights are cut into bands as tall as the body. Two floors over one cell are at least that far
/// apart, so a cell needs only one mark in each band.
pub struct Marks {
    band: Height,
    /// By block and band: each cell's height over the band's bottom.
    blocks: FxHashMap<(IVec2, i32), Box<[i16; CELLS]>>,
    pub cells: Area,
}

fn slot(cell: IVec2) -> usize {
    ((cell.y & (BLOCK - 1)) * BLOCK + (cell.x & (BLOCK - 1))) as usize
}

impl Marks {
    pub fn new(body_height: Height) -> Self {
        Self {
            band: body_height,
            blocks: FxHashMap::default(),
            cells: Area { min: IVec2::MAX / 2, max: IVec2::MIN / 2 },
        }
    }

    /// Marks a place, and returns whether it was unmarked.
    pub fn insert(&mut self, cell: IVec2, feet: Height) -> bool {
        let block = self
            .blocks
            .entry((block_of(cell), feet.div_euclid(self.band)))
            .or_insert_with(|| Box::new([UNMARKED; CELLS]));
        let new = block[slot(cell)] == UNMARKED;
        if new {
            block[slot(cell)] = feet.rem_euclid(self.band) as i16;
            self.cells = Area { min: self.cells.min.min(cell), max: self.cells.max.max(cell) };
        }
        new
    }

    /// The marked heights over a cell from `low` to `high`.
    pub fn between(&self, cell: IVec2, low: Height, high: Height) -> impl Iterator<Item = Height> {
        let bands = low.div_euclid(self.band)..=high.div_euclid(self.band);
        let heights = bands.filter_map(move |band| {
            let offset = self.blocks.get(&(block_of(cell), band))?[slot(cell)];
            (offset != UNMARKED).then_some(band * self.band + Height::from(offset))
        });
        heights.filter(move |height| (low..=high).contains(height))
    }

    /// The number of places in the blocks and bands that `bounds` touches.
    pub fn count_near(&self, grid: Grid, bounds: Bounds) -> usize {
        let blocks = grid.cells_under(bounds).within(self.cells).coarsened(BLOCK);
        let bands = [bounds.min.y, bounds.max.y].map(|y| to_units(y).div_euclid(self.band));
        let held = blocks.iter().flat_map(|block| {
            (bands[0]..=bands[1]).filter_map(move |band| self.blocks.get(&(block, band)))
        });
        held.map(|block| block.iter().filter(|&&offset| offset != UNMARKED).count()).sum()
    }

    pub fn heights(&self) -> impl Iterator<Item = Height> {
        self.blocks.iter().flat_map(move |(&(_, band), block)| {
            block
                .iter()
                .filter(|&&offset| offset != UNMARKED)
                .map(move |&offset| band * self.band + Height::from(offset))
        })
    }

    pub fn bytes(&self) -> usize {
        self.blocks.len() * (size_of::<[i16; CELLS]>() + size_of::<((IVec2, i32), usize)>())
    }
}
