//! Pointing and measuring: what is under the pointer, and how far two points are apart.

use egui::{Button, Color32, Context, Rect, Ui, Vec2};
use glam::DVec3;

use super::layer::show_place;
use super::style::{Lengths, Orders, copy_button, from_right, tip};
use super::tags::{on_screen, paint_tag, scene_painter};
use crate::app::command::{Adjustment, Command};
use crate::app::diagrams::fixed;
use crate::app::output::harmless;
use crate::app::pointing::PointerHit;
use crate::app::session::Session;
use crate::formats::Format;
use crate::formats::cloud::FOOT;
use crate::guess::to_figures;
use crate::level::units::FileUnits;
use crate::options::SCALE;
use crate::render::palette;
use crate::settings::Rules;

/// In points.
const CARD_WIDTH: f32 = 264.0;
const CROSSHAIR: f32 = 6.0;

pub fn show(
    ui: &mut Ui,
    session: &Session,
    lengths: Lengths,
    typed: &mut String,
    orders: &mut Orders,
) {
    let (pointing, units) = (&session.tools.pointing, FileUnits::of(&session.world.stage.level));
    ui.set_width(CARD_WIDTH);
    ui.horizontal(|ui| {
        ui.strong("Point and measure");
        from_right(ui, |ui| orders.on_click(ui.button("Close"), Command::TogglePointing));
    });
    // The pointer leaves the clicked object to reach this card's buttons, so the last mark is shown in
    // its place.
    let Some(seen) = pointing.under_pointer.as_ref().or(pointing.marks.last()) else {
        ui.label(if session.asks {
            "Click both ends of something whose size you know, such as a door, and type its true length."
        } else {
            "Point at anything to see what it is. Click two points to measure between them."
        });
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
    let is_mesh = ![Format::Map, Format::ModelTxt].contains(&session.world.stage.level.format);
    if is_mesh && pointing.scan.is_none() {
        show_changes(ui, seen, orders);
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
    if is_mesh && pointing.marks.len() == 2 {
        show_true_length(ui, session, from.distance(to), typed, orders);
    } else {
        ui.data_mut(|data| data.remove::<bool>(egui::Id::unique("true length")));
        typed.clear();
    }
}

fn show_changes(ui: &mut Ui, seen: &PointerHit, orders: &mut Orders) {
    let rows = [
        (
            seen.name(),
            "Walk through it",
            "Hide it",
            ["Or point at it and press {X}.", "Or point at it and press {H}."],
        ),
        (
            seen.material.clone(),
            "Walk through all",
            "Hide all",
            ["Everything of this material."; 2],
        ),
    ];
    egui::Grid::new("changes").spacing([6.0, 3.0]).show(ui, |ui| {
        for ((name, pass, hide, tips), what) in rows.into_iter().zip(["Object", "Material"]) {
            ui.weak(what);
            let pass =
                tip(ui.add_enabled(name.is_some() && seen.is_solid, Button::new(pass)), tips[0]);
            let hide = tip(ui.add_enabled(name.is_some(), Button::new(hide)), tips[1]);
            let name = name.unwrap_or_default();
            orders.on_click(pass, Command::Adjust(Adjustment::Pass(name.clone(), true)));
            orders.on_click(hide, Command::Adjust(Adjustment::Hide(name, true)));
            ui.end_row();
        }
    });
}

/// Rescales the level so that the line, now `measured` metres long, is as long as is typed.
fn show_true_length(
    ui: &mut Ui,
    session: &Session,
    measured: f64,
    typed: &mut String,
    orders: &mut Orders,
) {
    ui.horizontal(|ui| {
        let label = ui.label("True length");
        let field = ui
            .add(egui::TextEdit::singleline(typed).desired_width(84.0).hint_text("2.1 m"))
            .labelled_by(label.id);
        let is_new = !ui.data_mut(|data| {
            std::mem::replace(data.get_temp_mut_or(egui::Id::unique("true length"), false), true)
        });
        if is_new && session.asks {
            field.request_focus();
        }
        let scale = parse_length(typed)
            .map(|metres| session.world.stage.level.placement.scale * metres / measured);
        let scale = scale.filter(|scale| SCALE.contains(scale));
        let set = ui.add_enabled(scale.is_some(), Button::new("Set scale"));
        let set = set.on_disabled_hover_text("Type a length, in m, cm, mm, ft or in.");
        let is_entered =
            field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let scale = scale.filter(|_| set.clicked() || is_entered);
        orders
            .0
            .extend(scale.map(|scale| Command::Adjust(Adjustment::Scale(to_figures(scale, 4)))));
    });
}

/// Reads a length with an optional unit, and returns metres. A decimal comma is accepted too.
fn parse_length(text: &str) -> Option<f64> {
    const UNITS: [(&str, f64); 8] = [
        ("", 1.0),
        ("m", 1.0),
        ("cm", 0.01),
        ("mm", 0.001),
        ("ft", FOOT),
        ("'", FOOT),
        ("in", 0.0254),
        ("\"", 0.0254),
    ];
    let text = text.trim().to_lowercase().replace(',', ".");
    UNITS.iter().find_map(|(unit, metres)| {
        Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * metres)
    })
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
