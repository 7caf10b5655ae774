//! The cells of each block that stop a body, kept from tick to tick while its height stays the same.
//!
//! No result depends on what is kept.

use bytemuck::Zeroable;
use glam::{IVec2, Vec2};

use super::cover::{Cover, ROWS};
use super::disc::{Footprint, Laid};
use super::grid::{BLOCK, Height};
use super::probe::Band;
use super::store::Layers;

/// The cache has a slot for each block of a square of this side, which is more than the widest body reads.
const SIDE: i32 = 16;
const PLACES: usize = (SIDE * SIDE) as usize;

#[derive(Clone, Copy, PartialEq, Zeroable)]
struct WallKey {
    revision: u64,
    block: IVec2,
    underside: Height,
    head: Height,
}

#[derive(Clone, Copy, Zeroable)]
struct WallNote {
    key: WallKey,
    blocked: [u16; ROWS],
}

pub struct WallCache(Box<[WallNote; PLACES]>);

impl Default for WallCache {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl WallCache {
    /// The same as [`Layers::for_each_blocked`], for a body's own band.
    #[inline]
    pub fn for_each_blocked(
        &mut self,
        layers: &Layers,
        band: Band,
        disc: impl Footprint,
        mut visit: impl FnMut(Cover, Vec2),
    ) {
        let (mut disc, Band { underside, head, .. }) = (Laid::new(disc), band);
        disc.blocks().for_each(|block| {
            let key = WallKey { revision: layers.revision(), block, underside, head };
            let note = &mut self.0[(block.y * SIDE + block.x) as usize % PLACES];
            if note.key != key {
                *note = WallNote { key, blocked: layers.blocked_in(block, band).rows() };
            }
            let blocked = Cover::from_rows(note.blocked);
            if !blocked.is_empty() {
                visit(blocked & disc.cover(block), disc.centre_from(block * BLOCK));
            }
        });
    }
}
