//! The small display of a game, the sign of a recording, and the names of the entities nearby.

use egui::{Align2, Color32, Context, FontId, Painter, Pos2, Rect, RichText, Ui};
use glam::DVec3;

use super::style::{BACKGROUND, ERROR, Orders, card_frame};
use crate::app::command::Command;
use crate::app::session::Session;
use crate::render::camera::View;
use crate::render::entities;
use crate::settings::Rules;

/// In points.
const NAME_TEXT: f32 = 12.0;
const NAME_PADDING: f32 = 2.0;

pub fn show(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let settings = session.world.settings();
    if settings.player.is_some() || settings.rules == Rules::Game {
        card_frame().show(ui, |ui| ui.horizontal(|ui| show_game(ui, session)));
    }
    let Some(recording) = &session.recording else { return };
    card_frame().show(ui, |ui| {
        ui.horizontal(|ui| {
            let name = recording.path.file_name().unwrap_or_default().display();
            ui.colored_label(ERROR, format!("Recording {name}: {:.0} s", recording.seconds()));
            orders.on_click(ui.button("Stop").on_hover_text("F9"), Command::ToggleRecording);
        })
    });
}

fn show_game(ui: &mut Ui, session: &Session) {
    let settings = session.world.settings();
    let speed = match settings.player {
        Some(player) => format!("{:3.0} u/s", session.speed() / player.unit),
        None => format!("{:4.1} m/s", session.speed()),
    };
    ui.label(RichText::new(speed).monospace().color(Color32::WHITE));
}

/// Paints over the scene and under every card.
pub fn scene_painter(context: &Context, scene: Rect) -> Painter {
    context.layer_painter(egui::LayerId::background()).with_clip_rect(scene)
}

pub fn on_screen(context: &Context, view: &View, point: DVec3) -> Option<Pos2> {
    view.project(point).map(|place| context.viewport_rect().lerp_inside([place.x, place.y]))
}

/// Text on a dark ground, standing on `place`, unless it would cover one of the `taken` ones.
pub fn paint_tag(
    painter: &Painter,
    place: Pos2,
    text: String,
    colour: Color32,
    taken: &mut Vec<Rect>,
) {
    let text = painter.layout_no_wrap(text, FontId::proportional(NAME_TEXT), colour);
    let rect =
        Align2::CENTER_BOTTOM.anchor_size(place - egui::Vec2::Y * 3.0 * NAME_PADDING, text.size());
    if !taken.iter().any(|other| other.intersects(rect)) {
        painter.rect_filled(rect.expand(NAME_PADDING), 3.0, BACKGROUND.gamma_multiply(0.8));
        painter.galley(rect.min, text, colour);
        taken.push(rect.expand(2.0 * NAME_PADDING));
    }
}

pub fn paint_names(context: &Context, scene: Rect, session: &Session) {
    let Some(view) = &session.view else { return };
    let (painter, mut taken) = (scene_painter(context, scene), Vec::new());
    for thing in entities::named(&session.world, view, session.switches) {
        let top = thing.bounds.centre().with_y(thing.bounds.max.y);
        let name = thing.name.as_ref().map_or(String::new(), |name| format!(" \"{name}\""));
        if let Some(place) = on_screen(context, view, top) {
            let colour = entities::colour_of(thing.category).lerp_to_gamma(Color32::WHITE, 0.4);
            paint_tag(&painter, place, format!("{}{name}", thing.classname), colour, &mut taken);
        }
    }
}
