//! A layer's picture as a texture, and laying that on the screen.

use egui::epaint::Vertex;
use egui::{Color32, ColorImage, Context, Mesh, Pos2, TextureHandle, TextureOptions};
use glam::DVec2;

use crate::app::cached::Cached;
use crate::layers::Layers;
use crate::layers::grid::Area;
use crate::render::pictures::LayerPicture;

/// While tiles come in, a picture of them is painted again no more often than this, in seconds.
const REFRESH: f64 = 0.3;

pub struct Sheet {
    texture: TextureHandle,
    /// The cells that it covers.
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

    /// The part of it that covers `cells`. `place` takes a point, counted in cells, to the screen.
    pub fn mesh(&self, cells: Area, color: Color32, place: impl Fn(DVec2) -> Pos2) -> Mesh {
        let vertices = cells.within(self.area).corners().map(|at| {
            let share = ((at - self.area.min.as_dvec2()) / self.area.size().as_dvec2()).as_vec2();
            Vertex { pos: place(at), uv: share.to_array().into(), color }
        });
        let (vertices, indices) = (vertices.into(), vec![0, 1, 2, 0, 2, 3]);
        Mesh { vertices, indices, texture_id: self.texture.id() }
    }
}

/// A sheet that follows the layers as they change.
#[derive(Default)]
pub struct LayerSheet {
    sheet: Cached<(u64, LayerPicture, usize), Sheet>,
    /// How many of its tiles were held when they were last counted, and when that was.
    counted: Option<((u64, LayerPicture), usize, f64)>,
}

impl LayerSheet {
    pub fn get(&mut self, context: &Context, layers: &Layers, picture: LayerPicture) -> &Sheet {
        let (subject, now) = ((layers.identity(), picture), context.input(|input| input.time));
        self.counted.take_if(|counted| counted.0 != subject || now > counted.2 + REFRESH);
        let held =
            self.counted.get_or_insert_with(|| (subject, layers.held_under(picture.cells), now)).1;
        self.sheet.get((subject.0, picture, held), |_| Sheet::new(context, picture.paint(layers)))
    }
}
