//! What floats over the scene, and where each thing goes.

use crate::app::messages::{Messages, Topic};
use egui::RichText;
use egui::{Align2, Color32, Context, Rect, Ui};

use super::state::Panel;
use super::style::{BACKGROUND, ERROR, MARGIN, Orders, area, card, card_frame};
use super::{game, opening, pointer, tags};
use crate::app::command::Command;
use crate::app::input::KEYS;
use crate::app::loader::Opening;
use crate::app::recording::Recording;
use crate::app::session::Session;

/// In points.
const CAPTION_WIDTH: f32 = 520.0;
const COLUMN_WIDTH: f32 = 640.0;
const PROGRESS_WIDTH: f32 = 280.0;
const CAPTION_TEXT: f32 = 16.0;
const HINT_TEXT: f32 = 12.5;

impl Panel {
    pub(super) fn show_floating(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        opening: Option<&Opening>,
        orders: &mut Orders,
    ) {
        let (context, scene) = (ui.ctx(), ui.available_rect_before_wrap());
        tags::paint_names(context, scene, session);
        game::paint(context, scene, session);
        pointer::paint(context, scene, session, self.mouse_grabbed);
        let [map, lesson] = self.show_right_side(context, scene, session, orders);
        let left_of = |card: Option<Rect>| card.map_or(scene, |card| scene.with_max_x(card.left()));
        self.show_column(context, left_of(map.or(lesson)), session, opening, orders);
        self.show_caption(context, left_of(lesson), session);
        game::show_ending(context, left_of(lesson.or(map)), session, orders);
        if self.keys {
            let keys = area("keys", scene, Align2::CENTER_CENTER).order(egui::Order::Foreground);
            keys.show(context, |ui| card_frame().fill(BACKGROUND).show(ui, show_keys));
        }
    }

    /// The cards at the top left, one under another.
    fn show_column(
        &mut self,
        context: &Context,
        room: Rect,
        session: &Session,
        opening: Option<&Opening>,
        orders: &mut Orders,
    ) {
        area("column", room, Align2::LEFT_TOP).show(context, |ui| {
            ui.set_max_width(COLUMN_WIDTH.min(room.width() - 2.0 * MARGIN).max(PROGRESS_WIDTH));
            game::show(ui, session);
            session.recording.iter().for_each(|recording| show_recording(ui, recording, orders));
            if let Some(opening) = opening {
                card_frame().show(ui, |ui| {
                    ui.set_width(PROGRESS_WIDTH - 2.0 * MARGIN);
                    opening::show_progress(ui, opening);
                });
            }
            show_alerts(ui, &mut self.messages, orders);
            if session.tools.pointing.is_on {
                card_frame().show(ui, |ui| pointer::show(ui, session, orders));
            }
        });
    }

    fn show_caption(&self, context: &Context, room: Rect, session: &Session) {
        let played = session.playback.as_ref().map(|playback| playback.caption.clone());
        let told = (self.messages.notice().map(String::from))
            .or(session.tools.replay.as_ref().map(|replay| replay.caption()))
            .or(played.filter(|caption| !caption.is_empty()));
        let (text, size, corner) = match told {
            Some(told) => (told, CAPTION_TEXT, Align2::CENTER_BOTTOM),
            None => (self.hint(session), HINT_TEXT, Align2::LEFT_BOTTOM),
        };
        if text.is_empty() {
            return;
        }
        card(context, area("caption", room, corner), |ui| {
            let width = CAPTION_WIDTH.min(room.width() - 4.0 * MARGIN).max(MARGIN);
            let font = egui::FontId::proportional(size);
            ui.label(ui.painter().layout(text, font, Color32::WHITE, width));
        });
    }

    fn hint(&self, session: &Session) -> String {
        match &session.playback {
            _ if session.world.game.has_ended() => String::new(),
            _ if session.clock.paused => "Paused. P goes on, and . steps one tick.".into(),
            Some(playback) => format!("Playing {}. Esc or a step ends it.", playback.name),
            _ if session.world.game.flying => {
                "Flying. Space rises, C sinks, F drops you here.".into()
            }
            _ if self.hidden => String::new(),
            _ if self.mouse_grabbed => "Esc frees the mouse.".into(),
            _ if session.tools.pointing.is_on => "Right-drag to look around.".into(),
            _ => "WASD walks. Click to look around. F1 shows all keys.".into(),
        }
    }
}

fn show_recording(ui: &mut Ui, recording: &Recording, orders: &mut Orders) {
    card_frame().show(ui, |ui| {
        ui.horizontal(|ui| {
            let name = recording.path.file_name().unwrap_or_default().display();
            ui.colored_label(ERROR, format!("Recording {name}: {:.0} s", recording.seconds()));
            orders.on_click(ui.button("Stop").on_hover_text("F9"), Command::ToggleRecording);
        })
    });
}

fn show_keys(ui: &mut Ui) {
    egui::Grid::new("keys").spacing([16.0, 2.0]).show(ui, |ui| {
        for (keys, effect) in KEYS {
            ui.strong(keys);
            ui.label(effect);
            ui.end_row();
        }
    });
}

/// Each on a card of its own.
fn show_alerts(ui: &mut Ui, messages: &mut Messages, orders: &mut Orders) {
    messages.alerts.retain(|alert| {
        let is_fault = alert.topic != Topic::Chosen;
        let frame = if is_fault { card_frame().stroke((1.0, ERROR)) } else { card_frame() };
        let card = frame.show(ui, |ui| {
            let text =
                RichText::new(&alert.text).color(if is_fault { ERROR } else { Color32::WHITE });
            let buttons = ui.horizontal_wrapped(|ui| {
                ui.label(text);
                let remedy = alert.remedy.as_ref().filter(|remedy| ui.button(remedy.0).clicked());
                orders.0.extend(remedy.map(|remedy| remedy.1.clone()));
                !ui.button("Dismiss").on_hover_text("Esc").clicked() && remedy.is_none()
            });
            buttons.inner
        });
        card.inner
    });
}
