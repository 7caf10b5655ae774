//! A layer's picture, for showing: heights over an area, several cells to a pixel if need be.

use std::ops::RangeInclusive;

use glam::IVec2;

use super::cover::Cover;
use super::facet::ShotSide;
use super::grid::{Area, BLOCK};
use super::store::Layers;
use super::tile::CellSurface;

const NOTHING: i32 = i32::MIN;

pub struct HeightMap {
    /// The cells that the map covers, in whole blocks and whole pixels.
    pub area: Area,
    pub size: IVec2,
    /// Twice the height, plus one if standable; so the greater number is the higher surface.
    pixels: Vec<i32>,
}

impl HeightMap {
    /// What these slabs show from above over `cells`, in at most about `max_side` pixels along a side. A
    /// pixel keeps its highest surface, so thin walls still show.
    pub fn of(layers: &Layers, cells: Area, max_side: i32, slabs: RangeInclusive<i32>) -> Self {
        let area = cells.coarsened(BLOCK).refined(BLOCK);
        let stride = (cells.size().max_element().max(1) as u32)
            .div_ceil(max_side as u32)
            .next_power_of_two() as i32;
        let size = (area.size() + (stride - 1)) / stride;
        let pixels = vec![NOTHING; size.element_product() as usize];
        let mut map =
            Self { area: Area { max: area.min + size * stride - 1, ..area }, size, pixels };
        let shift = stride.trailing_zeros();
        for at in area.coarsened(BLOCK).iter() {
            let Some(column) = layers.column(at) else { continue };
            let corner = at * BLOCK - area.min;
            let mut unseen = Cover::ALL;
            for block in column.blocks(*slabs.start(), *slabs.end()).rev() {
                let filled = block.filled();
                if (filled & unseen).is_empty() {
                    continue;
                }
                // One height will do for a level floor, and for a block that lies within one pixel.
                if block.block.is_floor || stride >= BLOCK {
                    let top = CellSurface { height: block.bound(ShotSide::Above), standable: true };
                    let pixels =
                        Area { min: corner >> shift, max: (corner + (BLOCK - 1)) >> shift };
                    pixels.for_each(|pixel| map.raise(pixel, top));
                } else {
                    block.for_each_top(|cell, top| map.raise((corner + cell) >> shift, top));
                }
                unseen = unseen & !filled;
                if unseen.is_empty() {
                    break;
                }
            }
        }
        map
    }

    fn raise(&mut self, at: IVec2, CellSurface { height, standable }: CellSurface) {
        let pixel = &mut self.pixels[(at.y * self.size.x + at.x) as usize];
        *pixel = (*pixel).max(2 * height + i32::from(standable));
    }

    /// Row by row, from the least Z.
    pub fn surfaces(&self) -> impl Iterator<Item = Option<CellSurface>> {
        self.pixels.iter().map(|&pixel| {
            (pixel != NOTHING)
                .then_some(CellSurface { height: pixel >> 1, standable: pixel & 1 == 1 })
        })
    }
}
