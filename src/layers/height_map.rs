//! A layer's picture, for showing: heights over an area, several cells to a pixel if need be.

use std::ops::RangeInclusive;

use glam::IVec2;

use super::depth::{self, EMPTY, Side};
use super::grid::{Area, BLOCK};
use super::{Layers, Surface};

const NOTHING: i32 = i32::MIN;

pub struct HeightMap {
    /// The cells that it covers, in whole blocks.
    pub area: Area,
    /// Cells along a pixel's side, a power of two.
    pub stride: i32,
    pub size: IVec2,
    /// Twice the height, plus one if standable; so the greater number is the higher surface.
    pixels: Vec<i32>,
}

impl HeightMap {
    /// An empty map over `cells`, with about `max_side` pixels along a side at most.
    pub fn new(cells: Area, max_side: i32) -> Self {
        let area = cells.coarsened(BLOCK).refined(BLOCK);
        let stride = (cells.size().max_element().max(1) as u32)
            .div_ceil(max_side as u32)
            .next_power_of_two() as i32;
        let size = (area.size() + (stride - 1)) / stride;
        Self { area, stride, size, pixels: vec![NOTHING; size.element_product() as usize] }
    }

    /// Adds what these slabs show from above. A pixel keeps its highest surface, so thin walls survive.
    pub fn add(&mut self, layers: &Layers, slabs: RangeInclusive<i32>) {
        let shift = self.stride.trailing_zeros();
        for at in self.area.coarsened(BLOCK).iter() {
            let Some(column) = layers.column(at) else { continue };
            let corner = at * BLOCK - self.area.min;
            for block in column.blocks
                [column.count_up_to(slabs.start() - 1)..column.count_up_to(*slabs.end())]
                .iter()
                .rev()
            {
                let level = layers.grid.layer_height(block.layer);
                for z in 0..BLOCK {
                    let line =
                        &mut self.pixels[(((corner.y + z) >> shift) * self.size.x) as usize..];
                    let codes = column.row(block, Side::Above, z as usize).to_array();
                    for (code, x) in
                        codes.into_iter().zip(corner.x..).filter(|entry| entry.0 != EMPTY)
                    {
                        let pixel = &mut line[(x >> shift) as usize];
                        *pixel = (*pixel).max(
                            2 * (level - depth::depth_of(code))
                                + i32::from(depth::is_standable(code)),
                        );
                    }
                }
                if block.farthest(Side::Above) != EMPTY {
                    break;
                }
            }
        }
    }

    /// Row by row, from the least Z.
    pub fn surfaces(&self) -> impl Iterator<Item = Option<Surface>> {
        self.pixels.iter().map(|&pixel| {
            (pixel != NOTHING).then_some(Surface { height: pixel >> 1, standable: pixel & 1 == 1 })
        })
    }
}
