//! The layers as an exploded stack.

use egui::{Align2, Color32, FontId, Sense, Ui, pos2, vec2};
use glam::{DVec2, Vec3Swizzles};

use super::canvas;
use super::sheet::LayerSheet;
use crate::app::replay::cells_shown;
use crate::render::palette;
use crate::render::pictures::LayerPicture;
use crate::stream::World;

const MAX_LAYERS: usize = 160;
const SHEET_PIXELS: i32 = 256;
/// The stack shows this many metres of height around the body.
const HEIGHT_SHOWN: f64 = 16.0;
/// A sheet's height on screen, as a share of the diagram's.
const SHEET_DEPTH: f32 = 0.17;
/// The room for the layers' numbers, and the least gap at which all of them are written, in points.
const NUMBER_WIDTH: f32 = 26.0;
const NUMBER_HEIGHT: f32 = 11.0;

#[derive(Default)]
pub struct Stack {
    sheets: Vec<LayerSheet>,
}

impl Stack {
    /// `shot` is the layer that the replay is capturing. That layer is lit, and the layers above it are
    /// left out.
    pub fn show(&mut self, ui: &mut Ui, world: &World, size: egui::Vec2, shot: Option<usize>) {
        let (response, painter) = canvas(ui, size, Sense::hover());
        let (layers, cells, rect) = (world.layers(), cells_shown(world), response.rect.shrink(8.0));
        let count = ((HEIGHT_SHOWN / world.settings().spacing) as usize)
            .min(MAX_LAYERS)
            .min(layers.count());
        let first = world.layer().saturating_sub(count / 2).min(layers.count() - count);
        let lit = shot.unwrap_or(world.layer());
        let gap = rect.height() * (1.0 - SHEET_DEPTH) / (count - 1).max(1) as f32;
        self.sheets.resize_with(count, LayerSheet::default);
        for (layer, sheet) in (first..=shot.unwrap_or(usize::MAX)).zip(&mut self.sheets) {
            let top = rect.bottom() - rect.height() * SHEET_DEPTH - gap * (layer - first) as f32;
            let place = |at: DVec2| {
                let share = ((at - cells.min.as_dvec2()) / cells.size().as_dvec2()).as_vec2();
                let across = 0.66 * share.x + 0.34 * (1.0 - share.y);
                pos2(
                    egui::lerp(rect.left() + NUMBER_WIDTH..=rect.right(), across),
                    top + rect.height() * SHEET_DEPTH * share.y,
                )
            };
            let (opacity, edge, number) = if layer == lit {
                (1.0, (1.5, palette::PUSH), palette::PUSH)
            } else {
                (0.45, (1.0, Color32::from_white_alpha(22)), Color32::GRAY)
            };
            let picture = LayerPicture { layer, cells, most_pixels: SHEET_PIXELS, alone: true };
            let tint = Color32::WHITE.gamma_multiply(opacity);
            painter.add(sheet.get(ui.ctx(), layers, picture).mesh(cells, tint, place));
            let outline = cells.corners().map(place);
            painter.add(egui::Shape::closed_line(outline.into(), edge));
            if layer == lit || gap > NUMBER_HEIGHT {
                let (at, font) = (outline[3] - vec2(5.0, 0.0), FontId::proportional(NUMBER_HEIGHT));
                painter.text(at, Align2::RIGHT_CENTER, layer.to_string(), font, number);
            }
            if layer == lit && shot.is_none() {
                let body = place(world.feet().xz() / layers.grid.cell);
                painter.circle_filled(body, 3.0, palette::BODY);
            }
        }
    }
}
