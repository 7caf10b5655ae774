//! The blocks around the body as seen from a layer, kept from tick to tick.
//!
//! They lie in a picture that wraps round, so that a row of the disc is one load wherever it is.

use glam::IVec2;
use wide::i16x16;

use super::Layers;
use super::depth::{self, Code, EMPTY, EMPTY_PICTURE, MAX_DEPTH, Side};
use super::grid::{BLOCK, Height};
use super::tile::{Block, Column};

/// Blocks along its side: a power of two, and more than the widest body spans.
const BLOCKS: i32 = 8;
const CELLS: i32 = BLOCKS * BLOCK;
/// A row repeats its first block at its end.
const STRIDE: usize = (CELLS + BLOCK) as usize;
/// Two layers are kept, each from two sides.
const PLANES: usize = 4;
const NO_PATCH: (IVec2, i32) = (IVec2::MAX, 0);

/// What one side of a layer shows of one block, without reading its cells.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub nearest: Code,
    pub flat: bool,
    /// Its cells have been put into the picture.
    composed: bool,
}

/// One block as seen from one layer.
#[derive(Clone, Copy)]
pub struct Patch {
    key: (IVec2, i32),
    pub sides: [Summary; 2],
    /// Some cutoffs, and for each row a bit for every cell that they block.
    pub blocked: Option<([Code; 3], [u16; BLOCK as usize])>,
}

pub struct Neighbourhood {
    /// The identity of the layers, and how far from a layer surfaces are looked for.
    source: (u64, Height),
    patches: Box<[Patch; (2 * BLOCKS * BLOCKS) as usize]>,
    planes: Box<[Plane]>,
}

/// One side of one layer. Cells of blocks that were not developed are meaningless.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Plane([[Code; STRIDE]; CELLS as usize]);

impl Plane {
    /// Sixteen cells along X.
    #[inline(always)]
    pub fn row(&self, x: i32, z: i32) -> i16x16 {
        let codes =
            &self.0[(z & (CELLS - 1)) as usize][(x & (CELLS - 1)) as usize..][..BLOCK as usize];
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(codes))
    }
}

fn plane_number(layer: i32, side: Side) -> usize {
    2 * (layer & 1) as usize + side as usize
}

fn slot(block: IVec2, layer: i32) -> usize {
    let wrapped = block & (BLOCKS - 1);
    (((layer & 1) * BLOCKS + wrapped.y) * BLOCKS + wrapped.x) as usize
}

impl Neighbourhood {
    pub fn new() -> Self {
        let patch = Patch { key: NO_PATCH, sides: Default::default(), blocked: None };
        Self {
            source: (0, 0),
            patches: Box::new([patch; _]),
            planes: bytemuck::zeroed_slice_box(PLANES),
        }
    }

    /// Must come before queries on `layers`. They will see at least `reach` up and down from a layer.
    #[inline]
    pub fn aim(&mut self, layers: &Layers, reach: Height) {
        let source = (layers.identity(), reach.min(MAX_DEPTH));
        if self.source != source {
            self.source = source;
            self.patches.iter_mut().for_each(|patch| patch.key = NO_PATCH);
        }
    }

    #[inline(always)]
    pub fn patch(&mut self, layers: &Layers, block: IVec2, layer: i32) -> &mut Patch {
        let patch = &mut self.patches[slot(block, layer)];
        if patch.key != (block, layer) {
            *patch = summarise(layers, block, layer, self.source.1);
        }
        patch
    }

    /// Makes a block's cells ready in its plane. Its patch must have been asked for.
    #[inline(always)]
    pub fn develop(&mut self, layers: &Layers, block: IVec2, layer: i32, side: Side) {
        if !self.patches[slot(block, layer)].sides[side as usize].composed {
            self.compose(layers, block, layer, side);
        }
    }

    #[inline(always)]
    pub fn plane(&self, layer: i32, side: Side) -> &Plane {
        &self.planes[plane_number(layer, side)]
    }

    /// Looks through slab after slab until every cell has met a surface.
    #[inline(never)]
    fn compose(&mut self, layers: &Layers, at: IVec2, layer: i32, side: Side) {
        let summary = &mut self.patches[slot(at, layer)].sides[side as usize];
        summary.composed = true;
        let mut picture =
            if summary.flat { [i16x16::splat(summary.nearest); _] } else { EMPTY_PICTURE };
        let column =
            if summary.flat { Column::default() } else { layers.column(at).unwrap_or_default() };
        for (block, distance) in in_view(column, side, layer, layers.grid.spacing, self.source.1) {
            for (z, row) in picture.iter_mut().enumerate() {
                *row = (*row).max(depth::receded_row(column.row(block, side, z), distance));
            }
            if block.farthest(side) != EMPTY {
                break;
            }
        }
        let first = ((at * BLOCK) & (CELLS - 1)).as_usizevec2();
        for (line, row) in
            self.planes[plane_number(layer, side)].0[first.y..].iter_mut().zip(&picture)
        {
            line[first.x..][..BLOCK as usize].copy_from_slice(row.as_array());
            if first.x == 0 {
                line[CELLS as usize..].copy_from_slice(row.as_array());
            }
        }
    }
}

#[inline(never)]
fn summarise(layers: &Layers, block: IVec2, layer: i32, reach: Height) -> Patch {
    let Some(column) = layers.column(block) else {
        // A tile that is not ready is solid, and is not remembered.
        let solid = Summary { nearest: depth::encode(0, false), flat: true, composed: false };
        return Patch { key: NO_PATCH, sides: [solid; 2], blocked: None };
    };
    let sides = [Side::Above, Side::Below].map(|side| {
        let first = in_view(column, side, layer, layers.grid.spacing, reach).next();
        Summary {
            nearest: first
                .map_or(EMPTY, |(block, distance)| depth::receded(block.nearest(side), distance)),
            flat: first.is_none_or(|(block, _)| block.nearest(side) == block.farthest(side)),
            composed: false,
        }
    });
    Patch { key: (block, layer), sides, blocked: None }
}

/// The blocks seen from `layer`, nearest first, each with the distance to its slab's near face.
fn in_view<'a>(
    column: Column<'a>,
    side: Side,
    layer: i32,
    spacing: Height,
    reach: Height,
) -> impl Iterator<Item = (&'a Block, Height)> {
    let split = column.count_up_to(layer);
    (0..).map_while(move |skipped| {
        let block = match side {
            Side::Above => &column.blocks[split.checked_sub(skipped + 1)?],
            Side::Below => column.blocks.get(split + skipped)?,
        };
        let slabs_between = (layer - block.layer).max(block.layer - layer - 1);
        let distance = slabs_between.saturating_mul(spacing);
        (distance <= reach).then_some((block, distance))
    })
}
