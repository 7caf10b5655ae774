//! The method, drawn flat with egui: the layer around the body, the circle on it, the section and the stack.

pub mod circle;
pub mod plan;
pub mod section;
pub mod sheet;
pub mod stack;

use egui::{Color32, Pos2, Rect, Sense, Ui, Vec2};

use crate::render::palette;

/// The side of a colour's sample in a legend, in points.
const SWATCH: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lesson {
    Stack,
    Section,
}

/// Makes room for a diagram, and gives a painter that keeps to it.
pub fn canvas(ui: &mut Ui, size: Vec2, sense: Sense) -> (egui::Response, egui::Painter) {
    let (response, painter) = ui.allocate_painter(size, sense);
    painter.rect_filled(response.rect, 2.0, palette::VOID);
    (response, painter)
}

pub fn legend(ui: &mut Ui, entries: &[(Color32, &str)]) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = Vec2::new(8.0, 1.0);
        ui.spacing_mut().interact_size.y = 0.0;
        for &(colour, meaning) in entries {
            let text = ui.painter().layout_no_wrap(
                meaning.into(),
                egui::TextStyle::Small.resolve(ui.style()),
                ui.visuals().text_color(),
            );
            let (rect, _) =
                ui.allocate_exact_size(text.size() + Vec2::X * (SWATCH + 3.0), Sense::hover());
            let middle = rect.left_center() + Vec2::X * SWATCH / 2.0;
            let swatch = Rect::from_center_size(middle, Vec2::splat(SWATCH));
            // The rim keeps a dark colour apart from the dark card.
            let rim = (0.5, Color32::GRAY);
            ui.painter().rect(swatch, 1.0, colour, rim, egui::StrokeKind::Outside);
            ui.painter().galley(rect.right_top() - Vec2::X * text.size().x, text, colour);
        }
    });
}

/// An arrow whose head keeps its size however long it is.
pub fn arrow(painter: &egui::Painter, from: Pos2, along: Vec2, width: f32, colour: Color32) {
    let (tip, head) = (from + along, along.normalized() * (2.5 * width + 2.0).min(along.length()));
    painter.line_segment([from, tip - head], (width, colour));
    let corners = vec![tip, tip - head + head.rot90() / 2.0, tip - head - head.rot90() / 2.0];
    painter.add(egui::Shape::convex_polygon(corners, colour, egui::Stroke::NONE));
}

pub fn to_egui(vector: glam::Vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

/// Formats a number with a fixed count of decimals, and no sign on a zero.
pub fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
}
