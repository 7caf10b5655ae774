//! A tile as a file has it, and the checks that let queries trust one that was read.

use std::io::Read;

use super::error::{BakedError, require};
use super::fields::{Field, put_list, take, take_list};
use crate::layers::cover::Cover;
use crate::layers::facet::{DepthFacet, PADDING, Relief, run_of};
use crate::layers::grid::{BLOCK, Grid};
use crate::layers::tile::{StoredBlock, StoredSlab, Tile};

/// No plane that crosses its block has a greater base.
const GREATEST_BASE: u32 = 1 << 22;
/// The most bytes that a facet's packed cells take: two for its origin, and two for each cell.
const MOST_PACKED: usize = 2 + 2 * (BLOCK * BLOCK) as usize;

impl Field for Cover {
    fn put(&self, out: &mut Vec<u8>) {
        self.rows().put(out);
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        take(bytes).map(Self::from_rows)
    }
}

impl Field for DepthFacet {
    fn put(&self, out: &mut Vec<u8>) {
        [[self.low, self.high], self.slope].put(out);
        self.base.put(out);
        self.tag.put(out);
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        let [[low, high], slope] = take(bytes)?;
        Ok(Self { low, high, slope, base: take(bytes)?, tag: take(bytes)? })
    }
}

/// A block's bounds are not written, because they follow from its facets.
impl Field for StoredBlock {
    fn put(&self, out: &mut Vec<u8>) {
        self.first_facet.put(out);
        self.facet_counts.put(out);
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        Ok(Self { first_facet: take(bytes)?, facet_counts: take(bytes)?, ..Self::EMPTY })
    }
}

/// A slab's bottom is not written, because it follows from the grid.
impl Field for StoredSlab {
    fn put(&self, out: &mut Vec<u8>) {
        self.layer.put(out);
        [self.table, self.first_block].put(out);
    }

    fn take(bytes: &mut impl Read) -> Result<Self, BakedError> {
        Ok(Self { layer: take(bytes)?, bottom: 0, table: take(bytes)?, first_block: take(bytes)? })
    }
}

pub fn put_tile(tile: &Tile, out: &mut Vec<u8>) {
    put_list(&tile.slabs, out);
    put_list(&tile.tables, out);
    put_list(&tile.blocks, out);
    put_list(&tile.facets, out);
    put_list(&tile.covers, out);
    put_list(&tile.packed, out);
}

pub fn take_tile(bytes: &mut impl Read, grid: &Grid) -> Result<Tile, BakedError> {
    let columns = (grid.tile_cells / BLOCK).pow(2) as usize;
    // Each list is bounded by what the ones before it can refer to.
    let slabs = take_list(bytes, grid.layer_count as usize)?;
    let tables = take_list(bytes, slabs.len() * columns)?;
    let blocks: Vec<StoredBlock> = take_list(bytes, slabs.len() + tables.len())?;
    let facet_counts = blocks.iter().flat_map(|block| block.facet_counts);
    let facets = take_list(bytes, facet_counts.map(usize::from).sum())?;
    let covers = take_list(bytes, facets.len())?;
    let packed = take_list(bytes, 2 * PADDING + facets.len() * MOST_PACKED)?;
    let mut tile = Tile { slabs, tables, blocks, facets, covers, packed };
    require(tile.facets.iter().all(|facet| is_sound(facet, &tile, grid)), "a facet")?;
    for block in &mut tile.blocks {
        let end = block.facet_counts.into_iter().map(u64::from).sum::<u64>()
            + u64::from(block.first_facet);
        require(end <= tile.facets.len() as u64, "a block's list of facets")?;
        *block = StoredBlock::of(block.first_facet, block.facet_counts, &tile.facets, &tile.covers);
    }
    require(
        tile.slabs.is_sorted_by(|lower, upper| lower.layer < upper.layer),
        "the order of slabs",
    )?;
    for slab in &mut tile.slabs {
        require((0..grid.layer_count).contains(&slab.layer), "a slab's layer")?;
        let table = tile.tables.get(slab.table as usize..).and_then(|rest| rest.get(..columns));
        let last = table.and_then(|table| table.iter().copied().max());
        let in_reach = tile.blocks.len().saturating_sub(slab.first_block as usize);
        require(last.is_some_and(|last| usize::from(last) < in_reach), "a slab's table")?;
        slab.bottom = grid.layer_height(slab.layer - 1);
    }
    Ok(tile)
}

fn is_sound(facet: &DepthFacet, tile: &Tile, grid: &Grid) -> bool {
    let cells_fit = |bytes_a_cell: usize| {
        let rows = facet.cover(&tile.covers).rows().into_iter().filter(|&bits| bits != 0);
        let length =
            size_of::<i16>() + bytes_a_cell * rows.map(|bits| run_of(bits).len()).sum::<usize>();
        usize::try_from(facet.base)
            .is_ok_and(|at| at >= PADDING && at + length + PADDING <= tile.packed.len())
    };
    [0, facet.low.into(), facet.high.into(), grid.spacing].is_sorted()
        && facet.cover_number() < tile.covers.len()
        && match facet.relief() {
            Relief::Level => facet.low == facet.high && facet.base == 0,
            Relief::Plane => facet.base.unsigned_abs() <= GREATEST_BASE,
            Relief::Bytes => cells_fit(1),
            Relief::Words => cells_fit(2),
        }
}
