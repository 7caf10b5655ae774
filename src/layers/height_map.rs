//! A layer's picture, for showing: heights over an area, several cells to a pixel if need be.

use std::ops::RangeInclusive;

use glam::IVec2;

use super::cover::Cover;
use super::grid::{Area, BLOCK};
use super::store::Layers;
use super::tile::CellSurface;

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
            for block in column.blocks(*slabs.start(), *slabs.end()).rev() {
                block.for_each_top(|cell, CellSurface { height, standable }| {
                    let at = (corner + cell) >> shift;
                    let pixel = &mut self.pixels[(at.y * self.size.x + at.x) as usize];
                    *pixel = (*pixel).max(2 * height + i32::from(standable));
                });
                if block.filled() == Cover::ALL {
                    break;
                }
            }
        }
    }

    /// Row by row, from the least Z.
    pub fn surfaces(&self) -> impl Iterator<Item = Option<CellSurface>> {
        self.pixels.iter().map(|&pixel| {
            (pixel != NOTHING)
                .then_some(CellSurface { height: pixel >> 1, standable: pixel & 1 == 1 })
        })
    }
}
