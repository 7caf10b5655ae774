//! Flat pictures of layers, with X to the right and Z down.

use egui::{Color32, ColorImage};
use glam::DVec3;
use image::{Rgb, RgbImage};

use super::palette;
use crate::layers::Layers;
use crate::layers::grid::{Area, to_metres};
use crate::layers::height_map::HeightMap;
use crate::layers::tile::CellSurface;

/// How much darker a cell is drawn if it is too steep to stand on.
const STEEP_SHADE: f32 = 0.12;
/// Colours span this many metres under a layer. They change fastest within `NEAR_DEPTH` of the layer, so
/// that both a seat and a far storey stand out.
const DEEPEST: f32 = 32.0;
const NEAR_DEPTH: f32 = 0.25;

/// A picture of a layer, lighter for higher. Every such picture that zwalk shows or writes is one of these.
#[derive(Clone, Copy, PartialEq)]
pub struct LayerPicture {
    pub layer: usize,
    pub cells: Area,
    /// About the most pixels along a side. If there are more cells, several share a pixel.
    pub most_pixels: i32,
    /// Without the lower layers that show through its gaps.
    pub alone: bool,
}

impl LayerPicture {
    /// The picture, which is transparent where there is no surface, and the cells that it covers.
    pub fn paint(&self, layers: &Layers) -> (ColorImage, Area) {
        let (layer, top) = (self.layer as i32, layers.height(self.layer));
        let slabs = if self.alone { layer } else { 0 }..=layer;
        let map = HeightMap::of(layers, self.cells, self.most_pixels, slabs);
        let colour_of = |surface: CellSurface| {
            let depth = (top - to_metres(surface.height)).max(0.0) as f32;
            let nearness =
                1.0 - (depth.min(DEEPEST) / NEAR_DEPTH).ln_1p() / (DEEPEST / NEAR_DEPTH).ln_1p();
            let colour = palette::height(nearness * nearness);
            colour.lerp_to_gamma(Color32::BLACK, if surface.standable { 0.0 } else { STEEP_SHADE })
        };
        let mut last = (None, Color32::TRANSPARENT);
        let pixels = map.surfaces().map(|surface| {
            if last.0 != surface {
                last = (surface, surface.map_or(Color32::TRANSPARENT, colour_of));
            }
            last.1
        });
        (ColorImage::new(map.size.as_usizevec2().to_array(), pixels.collect()), map.area)
    }

    /// The same picture for a file, with the colour of the void where there is no surface.
    pub fn to_rgb(self, layers: &Layers) -> RgbImage {
        let (image, _) = self.paint(layers);
        let mut picture = RgbImage::new(image.width() as u32, image.height() as u32);
        for (pixel, &colour) in picture.pixels_mut().zip(image.pixels()) {
            *pixel = rgb(if colour.is_opaque() { colour } else { palette::VOID });
        }
        picture
    }
}

/// A place belongs to the highest storey that it is not half a body's height below.
pub(super) fn storey_of(at: DVec3, levels: &[f64], body_height: f64) -> usize {
    levels.iter().rposition(|level| at.y >= level - body_height / 2.0).unwrap_or(0)
}

pub(super) fn rgb(colour: Color32) -> Rgb<u8> {
    Rgb([colour.r(), colour.g(), colour.b()])
}
