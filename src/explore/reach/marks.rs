//! The places where a flood has stood, kept as patches of a block's cells.
//!
//! An open patch was crossed at once. It is smooth, so only the range of its heights is kept, and a
//! whole block of open ground takes 24 bytes. A stepped patch has the height of the feet in each cell.

use glam::{DVec3, IVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::zones::Zone;
use crate::geometry::Bounds;
use crate::layers::block_of;
use crate::layers::cover::Cover;
use crate::layers::grid::{Area, BLOCK, Grid, Height, TILE_CELLS, to_metres, to_units};
use crate::settings::Settings;
use crate::walk::body::SLACK;

const CELLS: usize = (BLOCK * BLOCK) as usize;
const TILE_BLOCKS: i32 = TILE_CELLS / BLOCK;
/// Ends a block's list of patches, and stands for the cells of a patch that fills its block.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Patch {
    pub low: Height,
    pub high: Height,
    pub zone: Zone,
    /// The block's next patch.
    next: u32,
    /// Its place among the parts, unless it is open and fills its block.
    part: u32,
}

/// The cells of a patch that does not fill its block.
#[derive(Clone)]
struct Part {
    cells: Cover,
    is_open: bool,
    /// The height of the first mark, and that of each cell over it. A level patch needs neither.
    heights: Option<Box<(Height, [i16; CELLS])>>,
}

/// One marked cell of one patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mark {
    pub patch: u32,
    cell: [i32; 2],
}

impl Mark {
    pub fn new(patch: u32, cell: IVec2) -> Self {
        Self { patch, cell: cell.into() }
    }

    pub fn cell(self) -> IVec2 {
        self.cell.into()
    }
}

#[derive(Clone)]
pub struct Marks {
    pub grid: Grid,
    /// Two floors over one cell are a body's height apart. So marks that are less than this apart are one.
    pub same_floor: Height,
    /// The highest ledge that the body climbs.
    step: Height,
    /// By tile: the first patch of each block.
    tiles: FxHashMap<IVec2, Box<[u32; (TILE_BLOCKS * TILE_BLOCKS) as usize]>>,
    patches: Vec<Patch>,
    parts: Vec<Part>,
    uneven_parts: usize,
}

/// A cell's place in its block, or a block's in its tile.
pub fn slot(at: IVec2) -> usize {
    ((at.y & (BLOCK - 1)) * BLOCK + (at.x & (BLOCK - 1))) as usize
}

fn tile_of(block: IVec2) -> IVec2 {
    block >> TILE_BLOCKS.trailing_zeros()
}

impl Marks {
    pub fn new(grid: Grid, body: &Settings) -> Self {
        let (same_floor, step) = (to_units(body.height) / 2 - 1, to_units(body.step) + SLACK);
        let (tiles, patches, parts) = Default::default();
        Self { grid, same_floor, step, tiles, patches, parts, uneven_parts: 0 }
    }

    pub fn patch(&self, number: u32) -> &Patch {
        &self.patches[number as usize]
    }

    pub fn patch_count(&self) -> usize {
        self.patches.len()
    }

    fn part(&self, patch: u32) -> Option<&Part> {
        self.parts.get(self.patch(patch).part as usize)
    }

    pub fn cells_of(&self, patch: u32) -> Cover {
        self.part(patch).map_or(Cover::ALL, |part| part.cells)
    }

    pub fn is_open(&self, patch: u32) -> bool {
        self.part(patch).is_none_or(|part| part.is_open)
    }

    pub fn is_whole(&self, patch: u32) -> bool {
        self.patch(patch).part == NONE
    }

    /// The numbers of a block's patches.
    pub fn in_block(&self, block: IVec2) -> impl Iterator<Item = u32> + Clone {
        let first = self.tiles.get(&tile_of(block)).map(|tile| tile[slot(block)]);
        let known = |number: u32| (number != NONE).then_some(number);
        std::iter::successors(first.and_then(known), move |&it| known(self.patch(it).next))
    }

    /// Every patch's block and number, tile by tile.
    pub fn all(&self) -> impl Iterator<Item = (IVec2, u32)> {
        let mut tiles = Vec::from_iter(self.tiles.keys().copied());
        tiles.sort_by_key(|tile| (tile.y, tile.x));
        let blocks =
            tiles.into_iter().flat_map(|tile| Area::around(tile, 0).refined(TILE_BLOCKS).iter());
        blocks.flat_map(|block| self.in_block(block).map(move |patch| (block, patch)))
    }

    /// The lowest and the highest that the feet may be at a mark.
    pub fn heights(&self, mark: Mark) -> (Height, Height) {
        match self.part(mark.patch).and_then(|part| part.heights.as_deref()) {
            Some((first, rises)) => [first + Height::from(rises[slot(mark.cell())]); 2].into(),
            None => (self.patch(mark.patch).low, self.patch(mark.patch).high),
        }
    }

    /// The centre of a mark's cell, at about the height of the feet.
    pub fn feet(&self, mark: Mark) -> DVec3 {
        let (low, high) = self.heights(mark);
        self.grid.centre_of(mark.cell()).extend(to_metres(low.midpoint(high))).xzy()
    }

    pub fn zone(&self, mark: Mark) -> Zone {
        self.patch(mark.patch).zone
    }

    /// The marks in a cell that are from `low` to `high`.
    pub fn between(&self, cell: IVec2, low: Height, high: Height) -> impl Iterator<Item = Mark> {
        let marks = self.in_block(block_of(cell)).map(move |patch| Mark::new(patch, cell));
        marks.filter(move |&mark| {
            self.part(mark.patch).is_none_or(|part| part.cells.holds(cell)) && {
                let (lowest, highest) = self.heights(mark);
                lowest <= high && low <= highest
            }
        })
    }

    /// The marks in a cell of the floor that feet at this height are on.
    pub fn on_floor(&self, cell: IVec2, feet: Height) -> impl Iterator<Item = Mark> {
        self.between(cell, feet - self.same_floor, feet + self.same_floor)
    }

    /// The marks in a cell that are within a step of this height.
    pub fn in_step(&self, cell: IVec2, feet: Height) -> impl Iterator<Item = Mark> {
        self.within(cell, feet, self.step)
    }

    fn within(&self, cell: IVec2, feet: Height, most: Height) -> impl Iterator<Item = Mark> {
        let is_near = move |&mark: &Mark| {
            self.is_open(mark.patch) || (self.heights(mark).0 - feet).abs() <= most
        };
        self.on_floor(cell, feet).filter(is_near)
    }

    /// The mark of a place where this flood's body stands. A body that hangs on a ledge by its rim may
    /// be in the same cell as one that stands under the ledge, and then each has its own mark.
    pub fn at(&self, feet: DVec3) -> Option<Mark> {
        let most = self.step.min(to_units(2.0 * self.grid.cell));
        self.within(self.grid.cell_of(feet.xz()), to_units(feet.y), most).next()
    }

    /// The mark of the floor that another body stands on.
    pub fn under(&self, feet: DVec3) -> Option<Mark> {
        self.on_floor(self.grid.cell_of(feet.xz()), to_units(feet.y)).next()
    }

    /// The cells of a block that are marked on the floor at this height, in zones that `counts` picks.
    pub fn cover(&self, block: IVec2, height: Height, counts: impl Fn(Zone) -> bool) -> Cover {
        let near = self.in_block(block).filter(|&patch| {
            let Patch { low, high, zone, .. } = *self.patch(patch);
            counts(zone) && low - self.same_floor <= height && height <= high + self.same_floor
        });
        near.fold(Cover::NONE, |all, patch| all | self.cells_of(patch))
    }

    /// Marks one cell that has no mark at this height.
    pub fn add_cell(&mut self, cell: IVec2, feet: Height, zone: Zone) {
        let suits = |&number: &u32| {
            let patch = self.patch(number);
            let span = patch.high.max(feet) - patch.low.min(feet);
            let has_room = !self.is_open(number) && !self.cells_of(number).holds(cell);
            patch.zone == zone && has_room && span <= self.same_floor
        };
        let found = self.in_block(block_of(cell)).find(suits);
        let number = found.unwrap_or_else(|| {
            let part = Part { cells: Cover::NONE, is_open: false, heights: None };
            self.add_patch(block_of(cell), (feet, feet), zone, Some(part))
        });
        let patch = &mut self.patches[number as usize];
        let part = &mut self.parts[patch.part as usize];
        if feet != patch.low && part.heights.is_none() {
            part.heights = Some(Box::new((patch.low, [0; CELLS])));
            self.uneven_parts += 1;
        }
        if let Some((first, rises)) = part.heights.as_deref_mut() {
            rises[slot(cell)] = (feet - *first) as i16;
        }
        part.cells = part.cells | Cover::of_cell(cell);
        (patch.low, patch.high) = (patch.low.min(feet), patch.high.max(feet));
    }

    /// Marks open cells of a block, whose floor lies within a range of heights.
    pub fn add_open(&mut self, block: IVec2, cells: Cover, range: (Height, Height), zone: Zone) {
        let part = (cells != Cover::ALL).then_some(Part { cells, is_open: true, heights: None });
        self.add_patch(block, range, zone, part);
    }

    fn add_patch(
        &mut self,
        block: IVec2,
        (low, high): (Height, Height),
        zone: Zone,
        part: Option<Part>,
    ) -> u32 {
        let number = self.patches.len() as u32;
        let tile = self.tiles.entry(tile_of(block)).or_insert_with(|| Box::new([NONE; _]));
        let next = std::mem::replace(&mut tile[slot(block)], number);
        let place = if part.is_some() { self.parts.len() as u32 } else { NONE };
        self.parts.extend(part);
        self.patches.push(Patch { low, high, zone, next, part: place });
        number
    }

    /// The number of marks in the patches that `bounds` touches.
    pub fn count_near(&self, bounds: Bounds) -> u32 {
        let blocks = self.grid.cells_under(bounds).coarsened(BLOCK).iter();
        let near = blocks.flat_map(|block| self.in_block(block)).filter(|&number| {
            let patch = self.patch(number);
            patch.low <= to_units(bounds.max.y) && to_units(bounds.min.y) <= patch.high
        });
        near.map(|patch| self.cells_of(patch).count()).sum()
    }

    pub fn bytes(&self) -> usize {
        self.tiles.len() * size_of::<[u32; (TILE_BLOCKS * TILE_BLOCKS) as usize]>()
            + size_of_val(&*self.patches)
            + size_of_val(&*self.parts)
            + self.uneven_parts * size_of::<[i16; CELLS]>()
    }
}
