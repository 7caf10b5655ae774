//! What a body on a level floor needs to know of each block, kept from tick to tick.
//!
//! On such a floor the answers depend only on the block, the floor's height and the body's, so two
//! sets of cells stand for all the slabs that a query would read. No result depends on what is kept.

use bytemuck::Zeroable;
use glam::{IVec2, Vec2};

use super::cover::Cover;
use super::disc::{Footprint, Laid};
use super::facet::{DepthFacet, ShotSide};
use super::grid::{BLOCK, Height};
use super::probe::Band;
use super::store::Layers;

/// So many blocks each way have places of their own: more than the widest body reads.
const SIDE: i32 = 16;
const PLACES: usize = (SIDE * SIDE) as usize;

/// A body that stands on a level floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    pub feet: Height,
    pub band: Band,
    /// Ceilings under this height are of interest.
    pub overhead: Height,
}

#[derive(Clone, Copy, PartialEq, Zeroable)]
struct FloorKey {
    revision: u64,
    block: IVec2,
    feet: Height,
    /// The underside and the head over the feet, from which the rest of a stance follows.
    body: [u16; 2],
}

#[derive(Clone, Copy, Zeroable)]
struct FloorNote {
    key: FloorKey,
    /// The cells that are anything but floor at the feet with nothing overhead.
    uneven: [u16; BLOCK as usize],
    blocked: [u16; BLOCK as usize],
}

pub struct FloorCache(Box<[FloorNote; PLACES]>);

impl Default for FloorCache {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl FloorCache {
    /// Whether the disc covers nothing but floor at the feet, with nothing overhead.
    #[inline]
    pub fn is_even(&mut self, layers: &Layers, stance: &Stance, disc: impl Footprint) -> bool {
        let (mut disc, mut is_even) = (Laid::new(disc), true);
        disc.blocks().for_each(|at| {
            let uneven = Cover::from_rows(self.note(layers, stance, at).uneven);
            is_even = is_even && (uneven.is_empty() || (uneven & disc.cover(at)).is_empty());
        });
        is_even
    }

    /// The same as [`Layers::for_each_blocked`], for the stance's own band.
    #[inline]
    pub fn for_each_blocked(
        &mut self,
        layers: &Layers,
        stance: &Stance,
        disc: impl Footprint,
        mut visit: impl FnMut(Cover, Vec2),
    ) {
        let mut disc = Laid::new(disc);
        disc.blocks().for_each(|at| {
            let blocked = Cover::from_rows(self.note(layers, stance, at).blocked);
            if !blocked.is_empty() {
                visit(blocked & disc.cover(at), disc.centre_from(at * BLOCK));
            }
        });
    }

    #[inline(always)]
    fn note(&mut self, layers: &Layers, stance: &Stance, block: IVec2) -> &FloorNote {
        let Stance { feet, band, .. } = *stance;
        let body = [(band.underside - feet) as u16, (band.head - feet) as u16];
        let key = FloorKey { revision: layers.revision(), block, feet, body };
        let note = &mut self.0[(block.y * SIDE + block.x) as usize % PLACES];
        if note.key != key {
            *note = FloorNote::of(layers, stance, key);
        }
        note
    }
}

impl FloorNote {
    #[inline(never)]
    fn of(layers: &Layers, &Stance { feet, band, overhead }: &Stance, key: FloorKey) -> Self {
        let (grid, any) = (&layers.grid, |_: &_| true);
        let Some(column) = layers.column(key.block) else {
            return Self { key, uneven: Cover::ALL.rows(), blocked: Cover::ALL.rows() };
        };
        let [mut floor, mut other, mut blocked] = [Cover::NONE; 3];
        let layer = grid.slab_of(band.underside);
        for block in column.blocks(grid.slab_of(feet), grid.slab_of(overhead)) {
            let (side, uneven_from, blocked_from) = match block.layer <= layer {
                true => (ShotSide::Above, feet, band.underside),
                false => (ShotSide::Below, overhead, band.head),
            };
            if side == ShotSide::Above {
                let is_floor = |facet: &DepthFacet| facet.is_standable() && facet.low == facet.high;
                floor = floor | block.nearer_than(side, feet - 1, is_floor);
            }
            other = other | block.nearer_than(side, uneven_from, any);
            blocked = blocked | block.nearer_than(side, blocked_from, any);
        }
        Self { key, uneven: (other | !floor).rows(), blocked: blocked.rows() }
    }
}
