//! What is shown while a level is read and captured.

use egui::{Color32, Ui};

use crate::app::diagrams::sheet::{LayerSheet, fit};
use crate::app::diagrams::{canvas, to_egui};
use crate::app::loader::Opening;
use crate::play::TileSupply;
use crate::render::pictures::LayerPicture;

const THUMBNAILS: usize = 12;
const THUMBNAIL_PIXELS: i32 = 128;
/// In points.
const THUMBNAIL_SIDE: f32 = 130.0;
const COLUMNS: usize = 6;

#[derive(Default)]
pub struct OpeningView {
    thumbnails: [LayerSheet; THUMBNAILS],
}

pub fn show_progress(ui: &mut Ui, opening: &Opening) {
    if opening.prepared.is_some() {
        ui.add(egui::ProgressBar::new(opening.progress).text("Photographing the z-buffer"));
        return;
    }
    let file = opening.options.path.as_ref().and_then(|path| path.file_name());
    let name = file.map_or("the café".into(), |name| name.display().to_string());
    ui.add(egui::Label::new(format!("Reading {name}")).truncate());
    ui.spinner();
}

impl OpeningView {
    /// The whole window, before the first level: the layers appear as their tiles are captured.
    pub fn show(&mut self, ui: &mut Ui, opening: &Opening) {
        ui.add_space(ui.available_height() / 5.0);
        ui.vertical_centered(|ui| {
            ui.set_max_width((THUMBNAIL_SIDE + ui.spacing().item_spacing.x) * COLUMNS as f32);
            ui.label(egui::RichText::new("zwalk").size(36.0).strong());
            show_progress(ui, opening);
            let Some((tiles, _)) = opening.prepared.as_ref().filter(|it| it.0.is_small()) else {
                return;
            };
            let layers = tiles.scene().level();
            let shown = layers.count().min(THUMBNAILS);
            ui.horizontal_wrapped(|ui| {
                for (rank, thumbnail) in self.thumbnails.iter_mut().enumerate().take(shown) {
                    let (layer, cells) = (rank * layers.count() / shown, layers.grid.cells);
                    let picture =
                        LayerPicture { layer, cells, most_pixels: THUMBNAIL_PIXELS, alone: true };
                    let shape = to_egui(cells.size().as_vec2());
                    let size = shape * THUMBNAIL_SIDE / shape.max_elem();
                    let (response, painter) = canvas(ui, size, egui::Sense::hover());
                    let sheet = thumbnail.get(ui.ctx(), layers, picture);
                    painter.add(sheet.mesh(cells, Color32::WHITE, fit(response.rect, cells)));
                }
            });
        });
    }
}
