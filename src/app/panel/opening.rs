//! What is shown while a level is read and captured.

use egui::{Ui, Vec2};

use crate::app::diagrams::Cached;
use crate::app::loader::Opening;
use crate::layers::height_map::HeightMap;
use crate::play::TileSupply;
use crate::render::{palette, pictures};

const THUMBNAILS: usize = 12;
const THUMBNAIL_PIXELS: i32 = 128;
/// In points.
const THUMBNAIL_SIDE: f32 = 130.0;
const COLUMNS: usize = 6;

#[derive(Default)]
pub struct OpeningView {
    thumbnails: [Cached<(u64, usize)>; THUMBNAILS],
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
            let Some(scene) = opening
                .prepared
                .as_ref()
                .map(|prepared| &prepared.0)
                .filter(|tiles| tiles.is_small())
                .map(TileSupply::scene)
            else {
                return;
            };
            let (layers, shown) = (scene.level(), scene.level().count().min(THUMBNAILS));
            ui.horizontal_wrapped(|ui| {
                for (rank, thumbnail) in self.thumbnails.iter_mut().enumerate().take(shown) {
                    let (layer, mut map) = (
                        rank * layers.count() / shown,
                        HeightMap::new(layers.grid.cells, THUMBNAIL_PIXELS),
                    );
                    let size = Vec2::new(map.size.x as f32, map.size.y as f32) * THUMBNAIL_SIDE
                        / map.size.max_element() as f32;
                    let texture =
                        thumbnail.get(ui.ctx(), (layers.identity(), layers.tiles().len()), || {
                            map.add(layers, layer as i32..=layer as i32);
                            pictures::heights(
                                &map,
                                [
                                    layers.height(layer) - 2.0 * scene.settings.spacing,
                                    layers.height(layer),
                                ],
                                palette::VOID,
                            )
                        });
                    ui.image((texture, size));
                }
            });
        });
    }
}
