//! What a body that walks at one height keeps from tick to tick. No result depends on what is kept.

use bytemuck::Zeroable;
use glam::{IVec2, Vec2};

use super::cover::Cover;
use super::disc::{Footprint, Laid};
use super::grid::{Area, BLOCK, Height, block_of};
use super::probe::Band;
use super::store::Layers;

/// The cache has a slot for each block of a square of this side, which is more than the widest body reads.
const SIDE: i32 = 16;
const PLACES: usize = (SIDE * SIDE) as usize;
const NO_BLOCKS: Area = Area { min: IVec2::ONE, max: IVec2::ZERO };

/// The heights of a body that stands on a floor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
pub struct Stance {
    pub feet: Height,
    /// A step over the feet.
    pub knees: Height,
    pub underside: Height,
    pub head: Height,
}

/// What one block holds for a body in some stance.
#[derive(Clone, Copy, Zeroable)]
pub struct LevelCells {
    /// The cells that stop the body.
    pub blocked: Cover,
    /// The cells that may lift it.
    pub raised: Cover,
    /// The cells that have a floor no lower than its feet.
    pub floor: Cover,
}

#[derive(Clone, Copy, PartialEq, Zeroable)]
struct Key {
    revision: u64,
    block: IVec2,
    stance: Stance,
}

/// The cells of the blocks around a body.
pub struct LevelCache(Box<[(Key, LevelCells); PLACES]>);

/// Blocks that are all one level floor, with room for the body over it. It is small enough for each body of
/// a crowd to carry its own.
#[derive(Clone, Copy, Debug)]
pub struct OpenFloor {
    revision: u64,
    stance: Stance,
    blocks: Area,
}

impl Stance {
    #[inline]
    pub fn band(self) -> Band {
        Band { underside: self.underside, footing: self.underside, head: self.head }
    }
}

impl Default for OpenFloor {
    fn default() -> Self {
        Self { revision: 0, stance: Stance::default(), blocks: NO_BLOCKS }
    }
}

impl OpenFloor {
    /// Whether the disc is sure to lie on open floor. Only blocks that are not known yet are read, and none
    /// in the first tick at a new height, since on a slope every tick is one.
    #[inline]
    pub fn holds(&mut self, layers: &Layers, stance: Stance, disc: impl Footprint) -> bool {
        if (self.revision, self.stance) != (layers.revision(), stance) {
            *self = Self { revision: layers.revision(), stance, blocks: NO_BLOCKS };
            return false;
        }
        let blocks = Laid::new(disc).blocks();
        if blocks.within(self.blocks) != blocks {
            if !layers.are_open(blocks, self.blocks, stance) {
                return false;
            }
            self.blocks = blocks;
        }
        true
    }
}

impl Default for LevelCache {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl LevelCache {
    /// The same as [`Layers::for_each_blocked`], for a body's own band.
    #[inline]
    pub fn for_each_blocked(
        &mut self,
        layers: &Layers,
        stance: Stance,
        disc: impl Footprint,
        mut visit: impl FnMut(Cover, Vec2),
    ) {
        let mut disc = Laid::new(disc);
        disc.blocks().for_each(|block| {
            let blocked = self.cells(layers, stance, block).blocked;
            if !blocked.is_empty() {
                visit(blocked & disc.cover(block), disc.centre_from(block * BLOCK));
            }
        });
    }

    /// Whether the body fits on this disc, or `None` if its feet may not stay at their height there.
    #[inline]
    pub fn fits(&mut self, layers: &Layers, stance: Stance, disc: impl Footprint) -> Option<bool> {
        let mut disc = Laid::new(disc);
        let (mut blocked, mut raised) = (Cover::NONE, Cover::NONE);
        disc.blocks().for_each(|block| {
            let cells = self.cells(layers, stance, block);
            if !(cells.blocked | cells.raised).is_empty() {
                let cover = disc.cover(block);
                blocked = blocked | cells.blocked & cover;
                raised = raised | cells.raised & cover;
            }
        });
        if !blocked.is_empty() {
            return Some(false);
        }
        let floor = self.cells(layers, stance, block_of(disc.cell)).floor;
        (raised.is_empty() && floor.holds(disc.cell)).then_some(true)
    }

    #[inline(always)]
    fn cells(&mut self, layers: &Layers, stance: Stance, block: IVec2) -> &LevelCells {
        let key = Key { revision: layers.revision(), block, stance };
        let slot = &mut self.0[(block.y * SIDE + block.x) as usize % PLACES];
        if slot.0 != key {
            *slot = (key, layers.level_cells(block, stance));
        }
        &slot.1
    }
}
