//! A sheet: many shots side by side in one depth buffer, so that the GPU is waited for once.

use std::collections::VecDeque;

use glam::IVec2;
use wide::{i16x8, i32x8};

use super::cut::Slab;
use crate::gl::Target;
use crate::layers::depth::{self, EMPTY, EMPTY_PICTURE, MAX_DEPTH, Picture, Side};
use crate::layers::grid::{BLOCK, Grid};
use crate::layers::tile::TileBuilder;

/// The sheet's size in whole tiles. A small one stays in the processor's cache.
pub const SHEET_TILES: IVec2 = IVec2::new(2, 2);
/// The stencil's value where the nearest surface is too steep to stand on.
pub const STEEP: i32 = 1;
/// The depth buffer's steps in one height unit: a word's upper 16 bits then count units.
pub const DEPTH_STEPS: f64 = 256.0;

/// One slab, and where its shot from above lies on the sheet. The shot from below is to its right.
pub struct Frame {
    pub slab: Slab,
    corner: IVec2,
}

impl Frame {
    pub fn size(&self) -> IVec2 {
        self.slab.blocks.size() * BLOCK
    }

    pub fn corner(&self, side: Side) -> IVec2 {
        self.corner + IVec2::X * self.size().x * side as i32
    }

    /// The size of both shots together.
    fn spread(&self) -> IVec2 {
        self.size() * IVec2::new(1 + i32::from(self.slab.two_sided), 1)
    }
}

pub struct Sheet {
    pub tile: IVec2,
    pub frames: Vec<Frame>,
    pub ends_tile: bool,
}

impl Sheet {
    /// Takes as many of a tile's slabs as fit. Their places depend on that tile alone, so that it
    /// comes out the same whenever it is captured.
    pub fn lay_out(tile: IVec2, slabs: &mut VecDeque<Slab>, size: IVec2) -> Self {
        let mut frames = Vec::new();
        let (mut next, mut shelf_top) = (IVec2::ZERO, 0);
        while let Some(slab) = slabs.pop_front() {
            let mut frame = Frame { slab, corner: next };
            if next.x + frame.spread().x > size.x {
                frame.corner = IVec2::new(0, shelf_top);
            }
            let end = frame.corner + frame.spread();
            if end.y > size.y {
                slabs.push_front(frame.slab);
                break;
            }
            (next, shelf_top) = (frame.corner.with_x(end.x), shelf_top.max(end.y));
            frames.push(frame);
        }
        Self { tile, frames, ends_tile: slabs.is_empty() }
    }

    /// Waits for the drawing, and reads the frames into `words`, one after another.
    pub fn read(&self, target: &Target, words: &mut Vec<u32>) {
        words.resize(target.size.element_product() as usize, 0);
        let mut rest = &mut words[..];
        for frame in &self.frames {
            let (own, others) = rest.split_at_mut(frame.spread().element_product() as usize);
            target.read_depth(frame.corner, frame.spread(), own);
            rest = others;
        }
    }

    /// Turns what was read into blocks.
    pub fn pack(&self, mut words: &[u32], grid: &Grid, builder: &mut TileBuilder) {
        for frame in &self.frames {
            let stride = frame.spread().x as usize;
            for block in frame.slab.blocks.iter() {
                let at = ((block - frame.slab.blocks.min) * BLOCK).as_usizevec2();
                let shot = |side: Side| {
                    &words[at.y * stride + at.x + frame.size().x as usize * side as usize..]
                };
                // Both sides see the same cells, so one of them tells whether the block is empty.
                if !is_blank(shot(Side::Above), stride) {
                    let above = picture(shot(Side::Above), stride, grid);
                    let below =
                        frame.slab.two_sided.then(|| picture(shot(Side::Below), stride, grid));
                    builder.add(grid, block, frame.slab.layer, &above, below.as_ref());
                }
            }
            words = &words[frame.spread().element_product() as usize..];
        }
    }
}

fn halves(words: &[u32], stride: usize, z: usize) -> [i32x8; 2] {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[z * stride..][..BLOCK as usize]))
}

/// A cleared word is negative and no surface's is, for no slab is `2^15` units thick.
fn is_blank(words: &[u32], stride: usize) -> bool {
    let rows = (0..BLOCK as usize).map(|z| halves(words, stride, z));
    rows.fold(i32x8::splat(-1), |all, [left, right]| all & left & right).is_negative().all()
}

fn picture(words: &[u32], stride: usize, grid: &Grid) -> Picture {
    let thickness = i32x8::splat(grid.spacing);
    let codes = |words: i32x8| {
        let depth: i32x8 = (words >> 16_u32).min(thickness);
        let code = i32x8::splat(MAX_DEPTH + 1) - depth - depth - (words & i32x8::splat(STEEP));
        i16x8::from_i32x8_saturate(words.is_negative().select(i32x8::splat(EMPTY.into()), code))
    };
    debug_assert_eq!(i32::from(depth::encode(0, true)), MAX_DEPTH + 1);
    let mut picture = EMPTY_PICTURE;
    for (z, row) in picture.iter_mut().enumerate() {
        *row = bytemuck::cast(halves(words, stride, z).map(codes));
    }
    picture
}
