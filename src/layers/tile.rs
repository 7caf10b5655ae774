//! One tile of every layer, stored as blocks. Whatever repeats inside it is kept once.

use std::ops::Range;

use glam::IVec2;

use super::cover::Cover;
use super::facet::{DepthFacet, ShotSide};
use super::grid::{BLOCK, Grid, Height};

/// What one slab holds over a square of cells: the facets that are seen from each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredBlock {
    /// The highest cell from above and the lowest from below, over the slab's bottom.
    pub bounds: [i16; 2],
    pub first_facet: u32,
    /// The counts of facets seen from above and from below, which are stored in that order. With none
    /// from below, both sides show the same facets.
    pub facet_counts: [u8; 2],
    /// Seen from above, the whole block is one level floor.
    pub is_floor: bool,
}

impl StoredBlock {
    pub const EMPTY: Self = Self {
        bounds: [i16::MIN, i16::MAX],
        first_facet: 0,
        facet_counts: [0; 2],
        is_floor: false,
    };

    /// A block of the facets that begin at `first_facet`.
    pub fn of(
        first_facet: u32,
        facet_counts: [u8; 2],
        facets: &[DepthFacet],
        covers: &[Cover],
    ) -> Self {
        let block = Self { first_facet, facet_counts, ..Self::EMPTY };
        let [above, below] =
            [ShotSide::Above, ShotSide::Below].map(|side| &facets[block.facets(side)]);
        let is_floor = matches!(above, [facet] if facet.low == facet.high
            && facet.is_standable()
            && facet.cover(covers) == Cover::ALL);
        let high = above.iter().map(|facet| facet.high).fold(i16::MIN, i16::max);
        let low = below.iter().map(|facet| facet.low).fold(i16::MAX, i16::min);
        Self { bounds: [high, low], is_floor, ..block }
    }

    #[inline(always)]
    pub fn facets(&self, side: ShotSide) -> Range<usize> {
        let (first, [above, below]) =
            (self.first_facet as usize, self.facet_counts.map(usize::from));
        match side {
            ShotSide::Below if below > 0 => first + above..first + above + below,
            _ => first..first + above,
        }
    }
}

/// A slab that holds something in this tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredSlab {
    pub layer: i32,
    pub bottom: Height,
    /// Where the slab's table begins. The table has an entry for each column.
    pub table: u32,
    /// The block that the table's entries are counted from. An entry of 0 is no block.
    pub first_block: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tile {
    /// Bottom up.
    pub(super) slabs: Vec<StoredSlab>,
    pub(super) tables: Vec<u16>,
    pub(super) blocks: Vec<StoredBlock>,
    pub(super) facets: Vec<DepthFacet>,
    pub(super) covers: Vec<Cover>,
    pub(super) packed: Vec<u8>,
}

/// Stands for the tiles outside the level.
pub static NO_TILE: Tile = Tile {
    slabs: Vec::new(),
    tables: Vec::new(),
    blocks: Vec::new(),
    facets: Vec::new(),
    covers: Vec::new(),
    packed: Vec::new(),
};

impl Tile {
    #[cfg(feature = "app")]
    pub fn is_empty(&self) -> bool {
        self.slabs.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of::<(IVec2, Self)>()
            + size_of_val(&*self.slabs)
            + size_of_val(&*self.tables)
            + size_of_val(&*self.blocks)
            + size_of_val(&*self.facets)
            + size_of_val(&*self.covers)
            + size_of_val(&*self.packed)
    }

    /// The slabs at or below `layer`, and those above it.
    #[inline(always)]
    pub(super) fn split_over(&self, layer: i32) -> (&[StoredSlab], &[StoredSlab]) {
        // Most tiles have a slab for every layer, so the index can usually be worked out without a search.
        let guess =
            self.slabs.first().map_or(0, |first| layer.saturating_sub(first.layer)) as usize;
        self.slabs.split_at(match self.slabs.get(guess) {
            Some(slab) if slab.layer == layer => guess + 1,
            _ => self.slabs.partition_point(|slab| slab.layer <= layer),
        })
    }

    /// `None` if the slab holds nothing over this column.
    #[inline(always)]
    pub(super) fn block(&self, slab: &StoredSlab, column: usize) -> Option<PlacedBlock<'_>> {
        let entry = usize::from(self.tables[slab.table as usize + column]);
        (entry > 0).then(|| {
            let block = &self.blocks[slab.first_block as usize + entry];
            PlacedBlock { tile: self, block, layer: slab.layer, bottom: slab.bottom }
        })
    }
}

/// The place of a block's column in its tile's tables.
#[inline(always)]
pub fn column_number(grid: &Grid, block: IVec2) -> usize {
    let side = grid.tile_cells >> BLOCK.trailing_zeros();
    let local = block & (side - 1);
    (local.y * side + local.x) as usize
}

/// A surface in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellSurface {
    pub height: Height,
    pub standable: bool,
}

/// The blocks that stand over one square of the floor.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub(super) tile: &'a Tile,
    pub(super) number: usize,
}

impl<'a> Column<'a> {
    /// The column's blocks that hold anything, from layer `first` to layer `last`, bottom up.
    pub fn blocks(self, first: i32, last: i32) -> impl DoubleEndedIterator<Item = PlacedBlock<'a>> {
        let up_to_last = self.tile.split_over(last).0;
        let slabs = &up_to_last[up_to_last.partition_point(|slab| slab.layer < first)..];
        slabs.iter().filter_map(move |slab| self.tile.block(slab, self.number))
    }
}

/// A block in its slab. Heights here are the world's.
#[derive(Clone, Copy)]
pub struct PlacedBlock<'a> {
    pub(super) tile: &'a Tile,
    pub(super) block: &'a StoredBlock,
    pub layer: i32,
    pub(super) bottom: Height,
}

impl<'a> PlacedBlock<'a> {
    #[inline(always)]
    pub(super) fn facets(self, side: ShotSide) -> &'a [DepthFacet] {
        &self.tile.facets[self.block.facets(side)]
    }

    /// No cell is nearer than this to a camera on that side.
    #[inline(always)]
    pub(super) fn bound(self, side: ShotSide) -> Height {
        self.bottom + Height::from(self.block.bounds[side as usize])
    }

    /// The surface that a cell shows. `cell` is counted from the world's origin.
    pub fn surface(self, side: ShotSide, cell: IVec2) -> Option<CellSurface> {
        self.facets(side).iter().find_map(|facet| {
            let own = facet.cover(&self.tile.covers);
            own.holds(cell).then(|| CellSurface {
                height: self.bottom + facet.height_at(cell & (BLOCK - 1), own, &self.tile.packed),
                standable: facet.is_standable(),
            })
        })
    }

    /// Visits what the cells show from above, with their places in the block.
    #[cfg(feature = "app")]
    pub fn for_each_top(self, mut visit: impl FnMut(IVec2, CellSurface)) {
        for facet in self.facets(ShotSide::Above) {
            let (own, standable) = (facet.cover(&self.tile.covers), facet.is_standable());
            let mut heights = [[0; _]; BLOCK as usize];
            facet.for_each_row(own, &self.tile.packed, |z, row| heights[z] = row.to_array());
            own.for_each(|cell| {
                let rise = Height::from(heights[cell.y as usize][cell.x as usize]);
                visit(cell, CellSurface { height: self.bottom + rise, standable });
            });
        }
    }

    /// The cells that show anything from above.
    pub fn filled(self) -> Cover {
        self.nearer_than(ShotSide::Above, self.bottom - 1, |_| true)
    }

    /// The cells of the facets that `counts` picks, whose surface is nearer to that side than `limit`.
    #[inline(always)]
    pub(super) fn nearer_than(
        self,
        side: ShotSide,
        limit: Height,
        counts: impl Fn(&DepthFacet) -> bool,
    ) -> Cover {
        let (limit, mut cells) = (limit.saturating_sub(self.bottom), Cover::NONE);
        let is_nearer =
            |height| if side == ShotSide::Above { height > limit } else { height < limit };
        if is_nearer(self.block.bounds[side as usize].into()) {
            for facet in self.facets(side) {
                if is_nearer(facet.bound(side)) && counts(facet) {
                    let own = facet.cover(&self.tile.covers);
                    cells = cells | facet.nearer_than(side, limit, own, &self.tile.packed);
                }
            }
        }
        cells
    }
}
