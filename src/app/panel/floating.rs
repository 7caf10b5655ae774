//! What floats over the scene, and where each thing goes.

use egui::{Align2, Color32, Context, Rect, RichText, Ui};

use super::lessons::LESSON_WIDTH;
use super::state::{HINT_TIME, Panel};
use super::style::{BACKGROUND, ERROR, MARGIN, Orders, area, card, card_frame, from_right, keyed};
use super::{game, opening, pointer, tags};
use crate::app::command::Command;
use crate::app::input::KEYS;
use crate::app::loader::Opening;
use crate::app::messages::{Messages, Topic};
use crate::app::playback::Playback;
use crate::app::recording::Recording;
use crate::app::session::Session;

/// In points.
const CAPTION_WIDTH: f32 = 520.0;
const COLUMN_WIDTH: f32 = 640.0;
const PROGRESS_WIDTH: f32 = 280.0;
const CAPTION_TEXT: f32 = 16.0;
const TOUR_LINES: f32 = 3.0;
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
        if self.presenting.is_some() {
            self.show_presentation(context, scene, session, orders);
        } else {
            tags::paint_names(context, scene, session);
            game::paint(context, scene, session);
            pointer::paint(context, scene, session, self.mouse_grabbed);
            let [map, lesson] = self.show_right_side(context, scene, session, orders);
            let left_of =
                |card: Option<Rect>| card.map_or(scene, |card| scene.with_max_x(card.left()));
            self.show_column(context, left_of(map.or(lesson)), session, opening, orders);
            match session.playback.as_ref().and_then(|playback| Some((playback, playback.steps?))) {
                Some((tour, steps)) => show_tour(context, scene, tour, steps, orders),
                None => self.show_caption(context, left_of(lesson), session),
            }
            game::show_ending(context, left_of(lesson.or(map)), session, orders);
        }
        if self.keys {
            let keys = area("keys", scene, Align2::CENTER_CENTER).order(egui::Order::Foreground);
            keys.show(context, |ui| card_frame().fill(BACKGROUND).show(ui, show_keys));
        }
    }

    /// Only faults, and a hint that fades.
    fn show_presentation(
        &mut self,
        context: &Context,
        scene: Rect,
        session: &Session,
        orders: &mut Orders,
    ) {
        let darkness = session.follower.glide.as_ref().map_or(0.0, |glide| glide.darkness());
        if darkness > 0.0 {
            tags::scene_painter(context, scene).rect_filled(
                scene,
                0.0,
                Color32::BLACK.gamma_multiply(darkness),
            );
        }
        area("faults", scene, Align2::LEFT_TOP)
            .show(context, |ui| show_alerts(ui, &mut self.messages, false, orders));
        game::show_ending(context, scene, session, orders);
        let left =
            self.presenting.as_ref().and_then(|it| HINT_TIME.checked_sub(it.since.elapsed()));
        let Some(left) = left else { return };
        let next = if session.world.stage.level.scenario.starts.len() > 1 {
            "{N} goes to the next view. "
        } else {
            ""
        };
        let hint = keyed(
            context,
            &format!("{{W}} {{A}} {{S}} {{D}} walks. Click to look around. {next}Esc leaves."),
        );
        area("hint", scene, Align2::CENTER_BOTTOM).interactable(false).show(context, |ui| {
            ui.set_opacity(left.as_secs_f32().min(1.0));
            card_frame().show(ui, |ui| {
                ui.add(
                    egui::Label::new(RichText::new(hint).size(CAPTION_TEXT).color(Color32::WHITE))
                        .extend(),
                )
            });
        });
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
            show_alerts(ui, &mut self.messages, true, orders);
            if session.tools.pointing.is_on {
                card_frame().show(ui, |ui| {
                    pointer::show(ui, session, self.lengths(session), &mut self.true_length, orders)
                });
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
            None => (keyed(context, &self.hint(session)), HINT_TEXT, Align2::LEFT_BOTTOM),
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
            _ if session.clock.paused => "Paused. {P} goes on, and {.} takes one tick.".into(),
            Some(playback) => format!("Playing {}. Esc, or walking, ends it.", playback.name),
            _ if session.world.game.flying => {
                "Flying. Space rises, {C} sinks, {F} drops you here.".into()
            }
            _ if self.hidden => String::new(),
            _ if self.mouse_grabbed => "Esc frees the mouse.".into(),
            _ if session.tools.pointing.is_on => "Right-drag to look around.".into(),
            _ => "{W} {A} {S} {D} walks. Click to look around. F1 shows all keys.".into(),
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

/// It keeps its place and width whether or not a lesson is beside it, and its buttons are at its foot.
fn show_tour(context: &Context, scene: Rect, tour: &Playback, steps: usize, orders: &mut Orders) {
    card(context, area("tour", scene, Align2::LEFT_BOTTOM), |ui| {
        ui.set_width(
            (scene.width() - LESSON_WIDTH - 7.0 * MARGIN).clamp(PROGRESS_WIDTH, CAPTION_WIDTH),
        );
        // The same height for every caption, since egui would place a new height a frame late.
        ui.scope(|ui| {
            ui.set_min_height(TOUR_LINES * CAPTION_TEXT * 1.2);
            ui.label(
                RichText::new(keyed(context, &tour.caption))
                    .size(CAPTION_TEXT)
                    .color(Color32::WHITE),
            );
        });
        ui.horizontal(|ui| {
            ui.label(format!("Step {} of {steps}", tour.step.max(1)));
            from_right(ui, |ui| {
                orders.on_click(ui.button("End tour").on_hover_text("Esc"), Command::Cancel);
                orders
                    .on_click(ui.button("Next").on_hover_text("Page Down"), Command::SkipInTour(1));
                let back = ui.add_enabled(tour.step > 1, egui::Button::new("Back"));
                orders.on_click(back.on_hover_text("Page Up"), Command::SkipInTour(-1));
            });
        });
    });
}

fn show_keys(ui: &mut Ui) {
    ui.horizontal_top(|ui| {
        for (column, groups) in [&KEYS[..1], &KEYS[1..]].into_iter().enumerate() {
            egui::Grid::new(("keys", column)).spacing([14.0, 2.0]).show(ui, |ui| {
                for (heading, keys) in groups {
                    ui.colored_label(crate::render::palette::PUSH, *heading);
                    ui.end_row();
                    for (labels, effect) in *keys {
                        ui.strong(keyed(ui.ctx(), labels));
                        ui.label(*effect);
                        ui.end_row();
                    }
                }
            });
            ui.add_space(MARGIN);
        }
    });
}

/// Each on a card of its own. What was chosen for the level is no fault, and may be left out.
fn show_alerts(ui: &mut Ui, messages: &mut Messages, with_choices: bool, orders: &mut Orders) {
    messages.alerts.retain(|alert| {
        let is_fault = ![Topic::Chosen, Topic::Doubt].contains(&alert.topic);
        if !is_fault && !with_choices {
            return true;
        }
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
