//! What a body would see of one block from the layer that cuts through it, in every cell at once.

use glam::IVec2;
use wide::i16x16;

use super::cover::{Cover, ROWS};
use super::facet::{ShotSide, only};
use super::grid::Height;
use super::store::Layers;

/// These stand for heights where no surface was seen.
pub const NOTHING_UNDER: i16 = i16::MIN;
pub const NOTHING_OVER: i16 = i16::MAX;

/// A row of heights for each Z. They are counted from the layer, so those under it are negative.
pub type Rows = [i16x16; ROWS];

pub struct BlockGround {
    /// The nearest surface under the layer, and the nearest over it.
    pub under: Rows,
    pub over: Rows,
    /// The cells whose surface under the layer can be stood on.
    pub standable: Cover,
}

impl Layers {
    /// Looks down and up from `layer`, at least as far as `limits`, a lower and an upper height, and
    /// at most 8 m. A tile that is not captured shows nothing.
    pub(crate) fn ground(&self, block: IVec2, layer: i32, limits: (Height, Height)) -> BlockGround {
        let mut ground = BlockGround {
            under: [i16x16::splat(NOTHING_UNDER); ROWS],
            over: [i16x16::splat(NOTHING_OVER); ROWS],
            standable: Cover::NONE,
        };
        let Some(column) = self.column(block) else { return ground };
        let (level, mut unseen) = (self.grid.layer_height(layer), Cover::ALL);
        let [first, last] = [limits.0, limits.1].map(|limit| self.grid.slab_of(limit));
        let offset = |bottom: Height| i16::try_from(bottom - level).ok().map(i16x16::splat);
        for block in column.blocks(first, layer).rev() {
            let Some(offset) = offset(block.bottom).filter(|_| !unseen.is_empty()) else { break };
            for facet in block.facets(ShotSide::Above) {
                let own = facet.cover(&block.tile.covers);
                let (seen, rows) = (own & unseen, &mut ground.under);
                let bits = seen.rows();
                facet.for_each_row(own, &block.tile.packed, |z, row| {
                    rows[z] = rows[z].max(only(row + offset, bits[z]));
                });
                if facet.is_standable() {
                    ground.standable = ground.standable | seen;
                }
                unseen = unseen & !own;
            }
        }
        for block in column.blocks(layer + 1, last) {
            let Some(offset) = offset(block.bottom) else { break };
            for facet in block.facets(ShotSide::Below) {
                let (own, rows) = (facet.cover(&block.tile.covers), &mut ground.over);
                let bits = own.rows();
                // Flipping every bit makes the lowest height the greatest.
                facet.for_each_row(own, &block.tile.packed, |z, row| {
                    rows[z] = rows[z].min(!only(!row.saturating_add(offset), bits[z]));
                });
            }
        }
        ground
    }
}

/// The lowest and the highest height among `cells`. With no cells, the lowest is above the highest.
pub fn range_of(rows: &Rows, cells: Cover) -> (i16, i16) {
    let none = i16x16::splat(i16::MIN);
    let (flipped, high) = (rows.iter().zip(cells.rows()))
        .fold((none, none), |all, (&row, bits)| {
            (all.0.max(only(!row, bits)), all.1.max(only(row, bits)))
        });
    (!flipped.reduce_max(), high.reduce_max())
}
