//! Pointing and measuring: what is under the pointer, and how far two points are apart.

use egui::{Color32, Context, Rect, Ui, Vec2};
use glam::DVec3;

use super::layer::show_place;
use super::style::{Lengths, Orders, copy_button, fixed, from_right, tip};
use super::tags::{on_screen, paint_tag, scene_painter};
use crate::app::command::{Adjustment, Command};
use crate::app::output::harmless;
use crate::app::session::Session;
use crate::level::units::FileUnits;
use crate::render::palette;
use crate::settings::Rules;

/// In points.
const CARD_WIDTH: f32 = 264.0;
const CROSSHAIR: f32 = 6.0;

pub fn show(ui: &mut Ui, session: &Session, lengths: Lengths, orders: &mut Orders) {
    let (pointing, units) = (&session.tools.pointing, FileUnits::of(&session.world.stage.level));
    ui.set_width(CARD_WIDTH);
    ui.horizontal(|ui| {
        ui.strong("Point and measure");
        from_right(ui, |ui| orders.on_click(ui.button("Close"), Command::TogglePointing));
    });
    // On its way to this card's buttons the pointer has left what was clicked.
    let Some(seen) = pointing.under_pointer.as_ref().or(pointing.marks.last()) else {
        ui.label("Point at anything to see what it is. Click two points to measure between them.");
        return;
    };
    egui::Grid::new("facts").num_columns(2).spacing([8.0, 0.0]).show(ui, |ui| {
        for (name, value) in &seen.facts {
            ui.weak(*name);
            ui.add(egui::Label::new(harmless(value)).truncate());
            ui.end_row();
        }
    });
    show_place(ui, "Point", seen.point, &session.world.stage.level, lengths);
    if let Some(name) = &seen.passable_as {
        let pass = tip(ui.button("Walk through it"), "Or point at it and press {X}.");
        orders.on_click(pass, Command::Adjust(Adjustment::Pass(name.clone(), true)));
    }
    ui.separator();
    let Some([from, to]) = pointing.line() else {
        ui.small("Click to keep this, and to measure from here.");
        return;
    };
    let parts = [
        ("Length", from.distance(to)),
        ("Across", (to - from).with_y(0.0).length()),
        ("Rise", to.y - from.y),
    ];
    egui::Grid::new("lengths").spacing([8.0, 0.0]).show(ui, |ui| {
        for (name, metres) in parts {
            ui.weak(name);
            ui.label(length_text(metres, &units));
            copy_button(ui, "Copy", &units.length(metres));
            ui.end_row();
        }
    });
}

fn length_text(metres: f64, units: &FileUnits) -> String {
    if units.are_metres() {
        format!("{} m", fixed(metres, 2))
    } else {
        format!("{} m, {} units", fixed(metres, 2), units.length(metres))
    }
}

/// The crosshair where a click acts, and the ends and the length of the measured line.
pub fn paint(context: &Context, scene: Rect, session: &Session, mouse_grabbed: bool) {
    let (painter, pointing) = (scene_painter(context, scene), &session.tools.pointing);
    if mouse_grabbed && (pointing.is_on || session.world.settings().rules == Rules::Game) {
        let middle = context.viewport_rect().center();
        for stroke in [(3.0, Color32::BLACK), (1.0, Color32::WHITE)] {
            for arm in [Vec2::X * CROSSHAIR, Vec2::Y * CROSSHAIR] {
                painter.line_segment([middle - arm, middle + arm], stroke);
            }
        }
    }
    let Some(view) = session.follower.view.filter(|_| pointing.is_on) else { return };
    let place = |point: DVec3| on_screen(context, &view, point);
    for end in pointing.marks.iter().filter_map(|mark| place(mark.point)) {
        painter.circle(end, 4.0, palette::PUSH, (1.0, Color32::BLACK));
    }
    if let Some([from, to]) = pointing.line()
        && let Some(middle) = place(from.midpoint(to))
    {
        let text = length_text(from.distance(to), &FileUnits::of(&session.world.stage.level));
        paint_tag(&painter, middle, text, Color32::WHITE, &mut Vec::new());
    }
}
