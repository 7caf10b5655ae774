//! Disc queries on the layer that cuts through the body, with the neighbourhood kept between ticks.
//!
//! Seen from a layer inside the body, a cell has one nearest surface below and one above. The body
//! fits where the first is under its underside and the second over its head, whatever the spacing.

use glam::{DVec2, IVec2, Vec2};
use wide::{f32x8, i16x8, i16x16};

use super::depth::{self, Code, EMPTY, EMPTY_PICTURE, MAX_DEPTH, Picture, Side};
use super::grid::{Area, BLOCK, Height, floor};
use super::tile::{Block, Column};
use super::{Layers, block_of};

/// Stand in for heights where no surface was seen. They leave room for arithmetic.
pub const NO_FLOOR: Height = -1_000_000_000;
pub const NO_CEILING: Height = 1_000_000_000;
/// A disc's radius squared, in the 16-bit fixed point that picks its cells.
const RIM: i16 = 16_000;
const NO_PATCH: (IVec2, i32) = (IVec2::MAX, 0);
const ROWS: usize = BLOCK as usize;

/// A level disc, in cells. The centre of cell (0, 0) is at (0.5, 0.5).
#[derive(Clone, Copy, Debug)]
pub struct Disc {
    pub centre: DVec2,
    pub radius: f32,
}

/// The heights at which a surface stops the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Band {
    /// Any surface above this, and below the layer that cuts the body.
    pub underside: Height,
    /// A standable surface above this too.
    pub footing: Height,
    /// Any surface below this, and above that layer.
    pub head: Height,
}

/// The surfaces nearest to the body over its whole disc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clearance {
    /// The highest surface below.
    pub highest: Height,
    /// The highest standable surface below.
    pub floor: Height,
    /// The lowest surface above.
    pub ceiling: Height,
}

/// What one side of a layer shows of one block, without reading its cells.
#[derive(Clone, Copy, Default)]
struct Summary {
    nearest: Code,
    flat: bool,
    /// The cells have been put together in `Probe::pictures`.
    composed: bool,
}

/// One block as seen from one layer.
#[derive(Clone, Copy)]
struct Patch {
    key: (IVec2, i32),
    sides: [Summary; 2],
    /// The cutoffs that `blocked` was worked out for.
    cutoffs: Option<[Code; 3]>,
    blocked: [u16; ROWS],
}

/// Reads one set of layers, and remembers the blocks that it met lately.
pub struct Probe {
    /// The identity of the layers, and how far from a layer surfaces are looked for.
    source: (u64, Height),
    side: i32,
    patches: Box<[Patch]>,
    pictures: Box<[[Picture; 2]]>,
}

impl Disc {
    #[inline]
    fn cells(&self) -> Area {
        let corner =
            |offset: f64| IVec2::new(floor(self.centre.x + offset), floor(self.centre.y + offset));
        Area {
            min: corner(0.5 - f64::from(self.radius)),
            max: corner(f64::from(self.radius) - 0.5),
        }
    }

    /// The centre, measured from the centre of the block's first cell.
    #[inline]
    fn centre_in(&self, block: IVec2) -> Vec2 {
        (self.centre - (block * BLOCK).as_dvec2() - 0.5).as_vec2()
    }

    /// The squared distances of a block's cells from the centre along one axis, in `RIM`'s units.
    #[inline]
    fn squares(&self, centre: f32) -> i16x16 {
        let scale = f32::from(RIM) / (self.radius * self.radius);
        let half = |first: f32| {
            let offsets =
                f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (first - centre);
            i16x8::from_i32x8_saturate((offsets * offsets * scale).fast_trunc_int())
        };
        bytemuck::cast([half(0.0), half(8.0)])
    }

    /// Whether any cell of the block is in the disc.
    #[inline]
    fn meets(&self, block: IVec2) -> bool {
        let scale = f32::from(RIM) / (self.radius * self.radius);
        let square = |centre: f32| {
            let offset = ((centre + 0.5) as i32).clamp(0, BLOCK - 1) as f32 - centre;
            (offset * offset * scale) as i32
        };
        let centre = self.centre_in(block);
        square(centre.x) + square(centre.y) < RIM.into()
    }

    /// The nearest code among the block's cells in the disc, each row passed through `filter`.
    #[inline]
    fn nearest_in(
        &self,
        block: IVec2,
        picture: &Picture,
        filter: impl Fn(i16x16) -> i16x16,
    ) -> Code {
        let centre = self.centre_in(block);
        let room = i16x16::splat(RIM) - self.squares(centre.x);
        let across = self.squares(centre.y).to_array();
        let mut nearest = i16x16::splat(EMPTY);
        for (&row, &square) in picture.iter().zip(&across) {
            // All ones inside and zero outside becomes the greatest and the least code.
            let limit = room.simd_gt(i16x16::splat(square)) ^ i16x16::splat(EMPTY);
            nearest = nearest.max(filter(row).min(limit));
        }
        nearest.reduce_max()
    }
}

fn standable_only(row: i16x16) -> i16x16 {
    let one = i16x16::splat(1);
    row.min((row & one).simd_eq(one) ^ i16x16::splat(EMPTY))
}

impl Probe {
    /// Remembers a square of `side` blocks, a power of two, on two layers.
    pub fn new(side: i32) -> Self {
        let slots = (side * side * 2) as usize;
        let patch =
            Patch { key: NO_PATCH, sides: Default::default(), cutoffs: None, blocked: [0; ROWS] };
        Self {
            source: (0, 0),
            side,
            patches: vec![patch; slots].into(),
            pictures: vec![[EMPTY_PICTURE; 2]; slots].into(),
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

    /// Looks down and up from the first layer at or above `underside`, over the whole disc.
    /// Surfaces at or beyond `limits`, a lower and an upper height, are not reported.
    pub fn clearance(
        &mut self,
        layers: &Layers,
        disc: Disc,
        underside: Height,
        limits: (Height, Height),
    ) -> Clearance {
        let layer = layers.grid.slab_of(underside);
        let level = layers.grid.layer_height(layer);
        let unseen = [depth::cutoff(level - limits.0), depth::cutoff(limits.1 - level)];
        let [mut below, mut above] = unseen;
        let blocks = disc.cells().coarsened(BLOCK);
        for z in blocks.min.y..blocks.max.y + 1 {
            for x in blocks.min.x..blocks.max.x + 1 {
                let block = IVec2::new(x, z);
                let slot = self.fetch(layers, block, layer);
                below = self.nearer(layers, slot, Side::Above, disc, block, below);
                above = self.nearer(layers, slot, Side::Below, disc, block, above);
            }
        }
        let standable = match depth::is_standable(below) {
            true => below,
            false => self.nearest_standable(layers, layer, disc, unseen[0]),
        };
        let height_below =
            |code| if code > unseen[0] { level - depth::depth_of(code) } else { NO_FLOOR };
        Clearance {
            highest: height_below(below),
            floor: height_below(standable),
            ceiling: if above > unseen[1] { level + depth::depth_of(above) } else { NO_CEILING },
        }
    }

    /// Visits the disc's cells that have a surface in `band`, as offsets from its centre.
    /// The layer used is the first at or above `underside`.
    pub fn for_each_blocking(
        &mut self,
        layers: &Layers,
        disc: Disc,
        underside: Height,
        band: Band,
        mut visit: impl FnMut(Vec2),
    ) {
        let layer = layers.grid.slab_of(underside);
        let level = layers.grid.layer_height(layer);
        let cutoffs =
            [level - band.underside, level - band.footing, band.head - level].map(depth::cutoff);
        for block in disc.cells().coarsened(BLOCK).iter() {
            let slot = self.fetch(layers, block, layer);
            let [below, above] = self.patches[slot].sides.map(|side| side.nearest);
            if below <= cutoffs[0].min(cutoffs[1]) && above <= cutoffs[2] {
                continue;
            }
            if self.patches[slot].cutoffs != Some(cutoffs) {
                self.mark_blocked(layers, slot, cutoffs);
            }
            let centre = disc.centre_in(block);
            let room = i16x16::splat(RIM) - disc.squares(centre.x);
            let across = disc.squares(centre.y).to_array();
            for (z, (&blocked, &square)) in
                self.patches[slot].blocked.iter().zip(&across).enumerate()
            {
                let mut bits =
                    u32::from(blocked) & room.simd_gt(i16x16::splat(square)).to_bitmask();
                while bits != 0 {
                    visit(Vec2::new(bits.trailing_zeros() as f32, z as f32) - centre);
                    bits &= bits - 1;
                }
            }
        }
    }

    /// The highest surface in one cell, looking down from the first layer at or above `underside`.
    pub fn surface_under(&mut self, layers: &Layers, cell: IVec2, underside: Height) -> Height {
        let layer = layers.grid.slab_of(underside);
        let slot = self.fetch(layers, block_of(cell), layer);
        let local = cell & (BLOCK - 1);
        match self.picture(layers, slot, Side::Above)[local.y as usize].as_array()[local.x as usize]
        {
            EMPTY => NO_FLOOR,
            code => layers.grid.layer_height(layer) - depth::depth_of(code),
        }
    }

    #[inline(always)]
    fn nearer(
        &mut self,
        layers: &Layers,
        slot: usize,
        side: Side,
        disc: Disc,
        block: IVec2,
        so_far: Code,
    ) -> Code {
        let summary = self.patches[slot].sides[side as usize];
        if summary.nearest <= so_far {
            so_far
        } else if summary.flat {
            if disc.meets(block) { summary.nearest } else { so_far }
        } else {
            so_far.max(disc.nearest_in(block, self.picture(layers, slot, side), |row| row))
        }
    }

    fn nearest_standable(
        &mut self,
        layers: &Layers,
        layer: i32,
        disc: Disc,
        mut so_far: Code,
    ) -> Code {
        for block in disc.cells().coarsened(BLOCK).iter() {
            let slot = self.fetch(layers, block, layer);
            so_far = so_far.max(disc.nearest_in(
                block,
                self.picture(layers, slot, Side::Above),
                standable_only,
            ));
        }
        so_far
    }

    fn mark_blocked(&mut self, layers: &Layers, slot: usize, cutoffs: [Code; 3]) {
        self.picture(layers, slot, Side::Above);
        self.picture(layers, slot, Side::Below);
        let [underside, footing, head] = cutoffs.map(i16x16::splat);
        let [below, above] = &self.pictures[slot];
        let patch = &mut self.patches[slot];
        for (z, bits) in patch.blocked.iter_mut().enumerate() {
            let low = below[z].simd_gt(underside) | standable_only(below[z]).simd_gt(footing);
            *bits = (low | above[z].simd_gt(head)).to_bitmask() as u16;
        }
        patch.cutoffs = Some(cutoffs);
    }

    #[inline(always)]
    fn fetch(&mut self, layers: &Layers, block: IVec2, layer: i32) -> usize {
        let wrapped = block & (self.side - 1);
        let slot = (((layer & 1) * self.side + wrapped.y) * self.side + wrapped.x) as usize;
        if self.patches[slot].key != (block, layer) {
            self.load(layers, slot, block, layer);
        }
        slot
    }

    #[inline(never)]
    fn load(&mut self, layers: &Layers, slot: usize, block: IVec2, layer: i32) {
        let patch = &mut self.patches[slot];
        patch.cutoffs = None;
        let Some(column) = layers.column(block) else {
            // A tile that is not ready is solid, and is not remembered.
            let nearest = depth::encode(0, false);
            patch.key = NO_PATCH;
            patch.sides = [Summary { nearest, flat: true, composed: false }; 2];
            return;
        };
        patch.key = (block, layer);
        patch.sides = [Side::Above, Side::Below].map(|side| {
            let first = in_view(column, side, layer, layers.grid.spacing, self.source.1).next();
            Summary {
                nearest: first.map_or(EMPTY, |(block, distance)| {
                    depth::receded(block.nearest(side), distance)
                }),
                flat: first.is_none_or(|(block, _)| block.nearest(side) == block.farthest(side)),
                composed: false,
            }
        });
    }

    #[inline]
    fn picture(&mut self, layers: &Layers, slot: usize, side: Side) -> &Picture {
        if !self.patches[slot].sides[side as usize].composed {
            self.compose(layers, slot, side);
        }
        &self.pictures[slot][side as usize]
    }

    /// Looks through slab after slab until every cell has met a surface.
    #[inline(never)]
    fn compose(&mut self, layers: &Layers, slot: usize, side: Side) {
        let (block, layer) = self.patches[slot].key;
        let summary = &mut self.patches[slot].sides[side as usize];
        let picture = &mut self.pictures[slot][side as usize];
        summary.composed = true;
        if summary.flat {
            picture.fill(i16x16::splat(summary.nearest));
            return;
        }
        *picture = EMPTY_PICTURE;
        let column = layers.column(block).unwrap_or_default();
        for (block, distance) in in_view(column, side, layer, layers.grid.spacing, self.source.1) {
            for (z, row) in picture.iter_mut().enumerate() {
                *row = (*row).max(depth::receded_row(column.row(block, side, z), distance));
            }
            if block.farthest(side) != EMPTY {
                break;
            }
        }
    }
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
