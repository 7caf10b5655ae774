//! A sheet: many shots side by side in one depth buffer, so that the GPU is waited for once.

use std::collections::VecDeque;

use glam::IVec2;
use wide::{i16x8, i16x16, i32x8};

use super::cut::Slab;
use crate::gl::{GlError, Target};
use crate::layers::builder::TileBuilder;
use crate::layers::cover::{Cover, ROWS};
use crate::layers::facet::ShotSide;
use crate::layers::grid::{BLOCK, Grid};
use crate::layers::picture::Picture;

/// The sheet's size in whole tiles. A small one stays in the processor's cache.
pub const SHEET_TILES: IVec2 = IVec2::new(2, 2);
/// The stencil's value where the nearest surface is too steep to stand on.
pub const STEEP: i32 = 1;
/// The depth buffer has this many steps in a height unit, so the upper 16 bits of a word count height units.
pub const DEPTH_STEPS: f64 = 256.0;

/// One slab, and where its shot from above lies on the sheet. The shot from below is to its right.
pub struct Exposure {
    pub slab: Slab,
    corner: IVec2,
}

impl Exposure {
    pub fn size(&self) -> IVec2 {
        self.slab.blocks.size() * BLOCK
    }

    pub fn corner(&self, side: ShotSide) -> IVec2 {
        self.corner + IVec2::X * self.size().x * side as i32
    }

    /// The size of both shots together.
    fn spread(&self) -> IVec2 {
        self.size() * IVec2::new(1 + i32::from(self.slab.two_sided), 1)
    }

    /// Turns the exposure's words into blocks.
    fn pack(&self, words: &[u32], grid: &Grid, builder: &mut TileBuilder) {
        let (slab, stride) = (&self.slab, self.spread().x as usize);
        let shot = |block: IVec2, side: ShotSide| {
            let at = ((block - slab.blocks.min) * BLOCK).as_usizevec2();
            let first = at.y * stride + at.x + self.size().x as usize * side as usize;
            Words { words: &words[first..], stride }
        };
        let sides = &[ShotSide::Above, ShotSide::Below][..1 + usize::from(slab.two_sided)];
        let mut inclines = slab.inclines.by_block();
        let mut last = None;
        for block in slab.blocks.iter() {
            // Both sides see the same cells, so one of them tells whether the block is empty.
            if shot(block, ShotSide::Above).is_blank() {
                continue;
            }
            let is_same =
                |&last: &IVec2| sides.iter().all(|&side| shot(last, side) == shot(block, side));
            if let Some(last) = last.filter(is_same) {
                builder.repeat(grid, last, block);
                continue;
            }
            let picture = |side| shot(block, side).picture(side, grid);
            let (above, below) =
                (picture(ShotSide::Above), slab.two_sided.then(|| picture(ShotSide::Below)));
            builder.add(grid, (block, slab.layer), (&above, below.as_ref()), inclines.over(block));
            last = Some(block);
        }
    }
}

pub struct Sheet {
    pub tile: IVec2,
    pub exposures: Vec<Exposure>,
    pub ends_tile: bool,
}

impl Sheet {
    /// Takes as many of a tile's slabs as fit. Their places on the sheet depend on that tile alone, so
    /// the tile comes out the same whenever it is captured.
    pub fn lay_out(tile: IVec2, slabs: &mut VecDeque<Slab>, size: IVec2) -> Self {
        let mut exposures = Vec::new();
        let (mut next, mut shelf_top) = (IVec2::ZERO, 0);
        while let Some(slab) = slabs.pop_front() {
            let mut exposure = Exposure { slab, corner: next };
            if next.x + exposure.spread().x > size.x {
                exposure.corner = IVec2::new(0, shelf_top);
            }
            let end = exposure.corner + exposure.spread();
            if end.y > size.y {
                slabs.push_front(exposure.slab);
                break;
            }
            (next, shelf_top) = (exposure.corner.with_x(end.x), shelf_top.max(end.y));
            exposures.push(exposure);
        }
        Self { tile, exposures, ends_tile: slabs.is_empty() }
    }

    /// Waits for the drawing, and reads the exposures into `words`, one after another.
    pub fn read(&self, target: &mut Target, words: &mut Vec<u32>) -> Result<(), GlError> {
        target.read_depths(
            &Vec::from_iter(
                self.exposures.iter().map(|exposure| (exposure.corner, exposure.spread())),
            ),
            words,
        )
    }

    /// Turns what was read into blocks.
    pub fn pack(&self, mut words: &[u32], grid: &Grid, builder: &mut TileBuilder) {
        for exposure in &self.exposures {
            exposure.pack(words, grid, builder);
            words = &words[exposure.spread().element_product() as usize..];
        }
    }
}

/// One block of the depth and stencil buffer.
#[derive(Clone, Copy)]
struct Words<'a> {
    words: &'a [u32],
    stride: usize,
}

impl PartialEq for Words<'_> {
    fn eq(&self, other: &Self) -> bool {
        (0..ROWS).all(|z| {
            let ([left, right], [other_left, other_right]) = (self.halves(z), other.halves(z));
            (left.simd_eq(other_left) & right.simd_eq(other_right)).all()
        })
    }
}

impl Words<'_> {
    #[inline(always)]
    fn halves(self, z: usize) -> [i32x8; 2] {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&self.words[z * self.stride..][..ROWS]))
    }

    /// A cleared word is negative. The word of a surface never is, because no slab is `2^15` units thick.
    fn is_blank(self) -> bool {
        let rows = (0..ROWS).map(|z| self.halves(z));
        rows.fold(i32x8::splat(-1), |all, [left, right]| all & left & right).is_negative().all()
    }

    #[inline(always)]
    fn narrowed(self, z: usize, convert: impl Fn(i32x8) -> i32x8) -> i16x16 {
        let [left, right] = self.halves(z);
        bytemuck::cast([left, right].map(|half| i16x8::from_i32x8_saturate(convert(half))))
    }

    fn picture(self, side: ShotSide, grid: &Grid) -> Picture {
        let (thickness, nothing) = (i16x16::splat(grid.spacing as i16), i16x16::splat(i16::MIN));
        let heights = std::array::from_fn(|z| {
            let depths = self.narrowed(z, |words| words >> 16_u32).min(thickness);
            let heights = if side == ShotSide::Above { thickness - depths } else { depths };
            depths.is_negative().select(nothing, heights)
        });
        let stencil = |z| self.narrowed(z, |words| words << (31 - STEEP.trailing_zeros()));
        Picture {
            heights,
            steep: if side == ShotSide::Above { Cover::where_true(stencil) } else { Cover::NONE },
        }
    }
}
