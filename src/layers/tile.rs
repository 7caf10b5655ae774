//! One tile of every layer, stored as blocks.

use std::hash::BuildHasher;

use glam::IVec2;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wide::i16x16;

use super::depth::{self, Code, Picture, Side};
use super::grid::{BLOCK, Grid, Height};

/// In place of a picture's number: from below, the block shows the very surfaces it shows from above.
const MIRRORED: u32 = u32::MAX;
/// The two sides of a lone slope may round this many height units apart.
const MIRROR_TOLERANCE: Code = 1;

/// What one slab holds over a square of cells.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub layer: i32,
    pictures: [u32; 2],
    nearest: [Code; 2],
    farthest: [Code; 2],
}

impl Block {
    pub fn nearest(&self, side: Side) -> Code {
        self.nearest[side as usize]
    }

    /// `EMPTY` if any cell is.
    pub fn farthest(&self, side: Side) -> Code {
        self.farthest[side as usize]
    }
}

/// The blocks of a tile, column by column and bottom up. Equal pictures are kept once.
#[derive(Default)]
pub struct Tile {
    column_starts: Box<[u32]>,
    blocks: Box<[Block]>,
    pictures: Box<[Picture]>,
}

/// The blocks that stand over one square of the floor, bottom up.
#[derive(Clone, Copy, Default)]
pub struct Column<'a> {
    pub blocks: &'a [Block],
    pictures: &'a [Picture],
    spacing: Height,
}

impl Column<'_> {
    #[inline]
    pub fn row(&self, block: &Block, side: Side, z: usize) -> i16x16 {
        match block.pictures[side as usize] {
            MIRRORED => {
                depth::mirrored_row(self.pictures[block.pictures[0] as usize][z], self.spacing)
            }
            number => self.pictures[number as usize][z],
        }
    }

    /// The code of a cell, given by its place in the world.
    pub fn code(&self, block: &Block, side: Side, cell: IVec2) -> Code {
        let local = cell & (BLOCK - 1);
        self.row(block, side, local.y as usize).as_array()[local.x as usize]
    }

    /// How many of the blocks lie at or below `layer`.
    pub fn count_up_to(&self, layer: i32) -> usize {
        self.blocks.partition_point(|block| block.layer <= layer)
    }
}

impl Tile {
    pub fn column(&self, grid: &Grid, local_block: IVec2) -> Column<'_> {
        let number = column_number(grid, local_block);
        let blocks = match self.column_starts.get(number..number + 2) {
            Some(range) => &self.blocks[range[0] as usize..range[1] as usize],
            None => &[],
        };
        Column { blocks, pictures: &self.pictures, spacing: grid.spacing }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn bytes(&self) -> usize {
        size_of::<(IVec2, Self)>()
            + size_of_val(&*self.column_starts)
            + size_of_val(&*self.blocks)
            + size_of_val(&*self.pictures)
    }
}

fn column_number(grid: &Grid, local_block: IVec2) -> usize {
    (local_block.y * (grid.tile_cells / BLOCK) + local_block.x) as usize
}

/// Collects a tile's blocks, which must arrive bottom up.
#[derive(Default)]
pub struct TileBuilder {
    blocks: Vec<(usize, Block)>,
    pictures: Vec<Picture>,
    by_hash: FxHashMap<u64, u32>,
}

impl TileBuilder {
    /// With no picture from below, the block is taken to hold a single surface.
    pub fn add(
        &mut self,
        grid: &Grid,
        local_block: IVec2,
        layer: i32,
        above: &Picture,
        below: Option<&Picture>,
    ) {
        let mirrored = above.map(|row| depth::mirrored_row(row, grid.spacing));
        let below = below.filter(|below| !nearly_equal(below, &mirrored));
        let (top, bottom) = (depth::extremes(above), depth::extremes(below.unwrap_or(&mirrored)));
        let block = Block {
            layer,
            pictures: [self.keep(above), below.map_or(MIRRORED, |below| self.keep(below))],
            nearest: [top.1, bottom.1],
            farthest: [top.0, bottom.0],
        };
        self.blocks.push((column_number(grid, local_block), block));
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.blocks) + size_of_val(&*self.pictures)
    }

    /// Hands over the tile and starts afresh.
    pub fn finish(&mut self, grid: &Grid) -> Tile {
        if self.blocks.is_empty() {
            return Tile::default();
        }
        let columns = (grid.tile_cells / BLOCK).pow(2) as usize;
        self.blocks.sort_by_key(|entry| entry.0);
        let start_of = |column| self.blocks.partition_point(|entry| entry.0 < column) as u32;
        let tile = Tile {
            column_starts: (0..=columns).map(start_of).collect(),
            blocks: self.blocks.iter().map(|entry| entry.1).collect(),
            pictures: self.pictures.as_slice().into(),
        };
        self.clear();
        tile
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.pictures.clear();
        self.by_hash.clear();
    }

    fn keep(&mut self, picture: &Picture) -> u32 {
        let bytes: &[u8] = bytemuck::bytes_of(picture);
        let next = self.pictures.len() as u32;
        let known = *self.by_hash.entry(FxBuildHasher.hash_one(bytes)).or_insert(next);
        if self.pictures.get(known as usize).is_some_and(|kept| bytemuck::bytes_of(kept) == bytes) {
            return known;
        }
        self.pictures.push(*picture);
        next
    }
}

fn nearly_equal(a: &Picture, b: &Picture) -> bool {
    let gap = |(&a, &b): (&i16x16, &i16x16)| a.max(b).saturating_sub(a.min(b));
    a.iter().zip(b).map(gap).fold(i16x16::splat(0), i16x16::max).reduce_max()
        <= 2 * MIRROR_TOLERANCE + 1
}
