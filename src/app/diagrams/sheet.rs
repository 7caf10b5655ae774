//! A layer's picture as a texture, and laying that on the screen.

use egui::epaint::Vertex;
use egui::{Color32, ColorImage, Context, Mesh, Pos2, Rect, TextureHandle, TextureOptions};
use glam::DVec2;

use super::to_egui;
use crate::app::cached::Cached;
use crate::layers::Layers;
use crate::layers::grid::Area;
use crate::render::pictures::LayerPicture;

/// While tiles come in, a picture of them is painted again no more often than this, in seconds.
const REFRESH: f64 = 0.3;

pub struct Sheet {
    texture: TextureHandle,
    /// The cells that the texture covers.
    pub area: Area,
}

impl Sheet {
    pub fn new(context: &Context, (image, area): (ColorImage, Area)) -> Self {
        let options = TextureOptions {
            magnification: egui::TextureFilter::Nearest,
            ..TextureOptions::LINEAR
        };
        Self { texture: context.load_texture("layer", image, options), area }
    }

    /// The part of the texture that covers `cells`. `place` takes a point, counted in cells, to the screen.
    pub fn mesh(&self, cells: Area, color: Color32, place: impl Fn(DVec2) -> Pos2) -> Mesh {
        let vertices = cells.within(self.area).corners().map(|at| {
            let share = ((at - self.area.min.as_dvec2()) / self.area.size().as_dvec2()).as_vec2();
            Vertex { pos: place(at), uv: share.to_array().into(), color }
        });
        let (vertices, indices) = (vertices.into(), vec![0, 1, 2, 0, 2, 3]);
        Mesh { vertices, indices, texture_id: self.texture.id() }
    }
}

/// A texture of a layer, which is painted again when the layer's tiles change.
#[derive(Default)]
pub struct LayerSheet {
    sheet: Cached<(u64, LayerPicture, usize), Sheet>,
    /// The number of tiles that were held under the picture. It is counted again every `REFRESH`.
    held: Cached<(u64, LayerPicture, u64), usize>,
}

impl LayerSheet {
    pub fn get(&mut self, context: &Context, layers: &Layers, picture: LayerPicture) -> &Sheet {
        let identity = layers.identity();
        let period = (context.input(|input| input.time) / REFRESH) as u64;
        let held =
            *self.held.get((identity, picture, period), |_| layers.held_under(picture.cells));
        self.sheet.get((identity, picture, held), |_| Sheet::new(context, picture.paint(layers)))
    }
}

/// Takes points to the screen, so that the squares of `area` fill as much of `rect` as they can.
pub fn fit(rect: Rect, area: Area) -> impl Fn(DVec2) -> Pos2 {
    let size = area.size().max(glam::IVec2::ONE).as_dvec2();
    let scale = (rect.size() / to_egui(size.as_vec2())).min_elem();
    move |at| rect.center() + to_egui((at - area.min.as_dvec2() - size / 2.0).as_vec2()) * scale
}
