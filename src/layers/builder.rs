//! Puts a tile together from its pictures.

use std::hash::BuildHasher;

use glam::IVec2;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cover::Cover;
use super::facet::{DepthFacet, PADDING, Relief};
use super::grid::{BLOCK, Grid};
use super::picture::{Draft, Incline, Picture};
use super::tile::{StoredBlock, StoredSlab, Tile, column_number};

/// Collects a tile's blocks, whose slabs must arrive bottom up.
#[derive(Default)]
pub struct TileBuilder {
    tile: Tile,
    /// The blocks, packed cells and covers that the tile has already, so that each is stored once.
    blocks: FxHashMap<u64, u32>,
    packings: FxHashMap<u64, usize>,
    covers: FxHashMap<[u64; 4], usize>,
    drafts: Vec<Draft>,
    fresh_cells: Vec<u8>,
}

impl TileBuilder {
    /// With no picture from below, the block is taken to hold a single surface.
    pub fn add(
        &mut self,
        grid: &Grid,
        (block, layer): (IVec2, i32),
        (above, below): (&Picture, Option<&Picture>),
        inclines: &[Incline],
    ) {
        let slab = self.slab(grid, layer);
        let first = self.tile.facets.len();
        let above_count = self.add_facets(above, inclines);
        let below = below.filter(|below| !below.mirrors(above));
        let counts = [above_count, below.map_or(0, |below| self.add_facets(below, inclines))];
        let entry = self.keep_block(first, counts) - slab.first_block;
        self.tile.tables[slab.table as usize + column_number(grid, block)] = entry as u16;
    }

    /// Gives `block` the same contents as `model`, an earlier block of the current slab.
    pub fn repeat(&mut self, grid: &Grid, model: IVec2, block: IVec2) {
        let table = self.tile.slabs.last().map_or(0, |slab| slab.table as usize);
        let [from, to] = [model, block].map(|block| table + column_number(grid, block));
        self.tile.tables[to] = self.tile.tables[from];
    }

    pub fn bytes(&self) -> usize {
        self.tile.bytes()
    }

    /// Hands over the tile and starts afresh.
    pub fn finish(&mut self) -> Tile {
        self.close_slab();
        let Tile { slabs, tables, blocks, facets, covers, packed } = &mut self.tile;
        if !packed.is_empty() {
            packed.extend([0; PADDING]);
        }
        // Copying each list leaves the tile with no spare capacity, and the builder with its memory.
        let tile = Tile {
            slabs: slabs.drain(..).as_slice().into(),
            tables: tables.drain(..).as_slice().into(),
            blocks: blocks.drain(..).as_slice().into(),
            facets: facets.drain(..).as_slice().into(),
            covers: covers.drain(..).as_slice().into(),
            packed: packed.drain(..).as_slice().into(),
        };
        self.blocks.clear();
        self.packings.clear();
        self.covers.clear();
        tile
    }

    fn slab(&mut self, grid: &Grid, layer: i32) -> StoredSlab {
        let last = self.tile.slabs.last().copied();
        if let Some(slab) = last.filter(|slab| slab.layer == layer) {
            return slab;
        }
        self.close_slab();
        let (tile, columns) = (&mut self.tile, (grid.tile_cells / BLOCK).pow(2) as usize);
        // A table's entries are 16-bit offsets from `first_block`, which is an empty block. A new one is
        // needed when they could overflow.
        let in_reach =
            |&first: &u32| tile.blocks.len() + columns - first as usize <= u16::MAX.into();
        let first_block = last.map(|slab| slab.first_block).filter(in_reach).unwrap_or_else(|| {
            self.blocks.clear();
            tile.blocks.push(StoredBlock::EMPTY);
            tile.blocks.len() as u32 - 1
        });
        let (bottom, table) = (grid.layer_height(layer - 1), tile.tables.len() as u32);
        let slab = StoredSlab { layer, bottom, table, first_block };
        tile.tables.resize(tile.tables.len() + columns, 0);
        tile.slabs.push(slab);
        slab
    }

    /// A slab shares the table of the slab under it if the two are equal, as they often are along walls.
    fn close_slab(&mut self) {
        let Tile { slabs, tables, .. } = &mut self.tile;
        if let [.., lower, upper] = &mut slabs[..] {
            let (older, own) = tables.split_at(upper.table as usize);
            if older[lower.table as usize..] == *own {
                tables.truncate(upper.table as usize);
                upper.table = lower.table;
            }
        }
    }

    fn add_facets(&mut self, picture: &Picture, inclines: &[Incline]) -> u8 {
        self.drafts.clear();
        self.fresh_cells.clear();
        picture.take_apart(inclines, &mut self.drafts, &mut self.fresh_cells);
        let place = self.keep_cells();
        for &Draft { mut facet, cover } in &self.drafts {
            // A cover is stored without cell (0, 0), so that the facets on the two sides of an edge share
            // one cover.
            let inverted = cover.holds(IVec2::ZERO);
            let kept: Cover = if inverted { !cover } else { cover };
            let number = *self.covers.entry(kept.words()).or_insert_with(|| {
                self.tile.covers.push(kept);
                self.tile.covers.len() - 1
            });
            facet.tag = DepthFacet::tag(number, inverted, facet.relief(), facet.is_standable());
            if matches!(facet.relief(), Relief::Bytes | Relief::Words) {
                facet.base += place as i32;
            }
            self.tile.facets.push(facet);
        }
        self.drafts.len() as u8
    }

    /// Adds the fresh cells to the tile's packed cells, unless they are there already. Returns their offset.
    fn keep_cells(&mut self) -> usize {
        let (fresh, packed) = (&self.fresh_cells, &mut self.tile.packed);
        if fresh.is_empty() {
            return 0;
        }
        packed.resize(packed.len().max(PADDING), 0);
        let known = *self.packings.entry(FxBuildHasher.hash_one(fresh)).or_insert(packed.len());
        if packed[known..].starts_with(fresh) {
            return known;
        }
        packed.extend_from_slice(fresh);
        packed.len() - fresh.len()
    }

    /// The number of the block whose facets are those from `first` on. An equal block is reused.
    fn keep_block(&mut self, first: usize, counts: [u8; 2]) -> u32 {
        let Tile { blocks, facets, covers, .. } = &mut self.tile;
        let hash = FxBuildHasher.hash_one((counts, &facets[first..]));
        let known = *self.blocks.entry(hash).or_insert(blocks.len() as u32);
        let is_same = |block: &StoredBlock| {
            block.facet_counts == counts
                && facets[block.first_facet as usize..].starts_with(&facets[first..])
        };
        if blocks.get(known as usize).is_some_and(is_same) {
            facets.truncate(first);
            return known;
        }
        blocks.push(StoredBlock::of(first as u32, counts, facets, covers));
        blocks.len() as u32 - 1
    }
}
