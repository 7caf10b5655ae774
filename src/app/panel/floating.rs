//! What floats over the scene, and where each thing goes.

use egui::{Align2, Color32, Context, Rect, RichText, Ui};

use super::state::Panel;
use super::style::{BACKGROUND, ERROR, MARGIN, Orders, area, card_frame, from_right, keyed, tip};
use super::{game, opening, overlay, pointer, tags};
use crate::app::command::Command;
use crate::app::input::KEYS;
use crate::app::loader::Opening;
use crate::app::messages::{Messages, Topic};
use crate::app::playback::{Playback, Tour};
use crate::app::recording::Recording;
use crate::app::session::Session;

/// In points.
const CAPTION_WIDTH: f32 = 520.0;
const COLUMN_WIDTH: f32 = 640.0;
const PROGRESS_WIDTH: f32 = 280.0;
const PAUSE_WIDTH: f32 = 46.0;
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
        if self.presenting.is_some() {
            self.show_presentation(context, scene, session, orders);
        } else {
            let [card, lesson] = self.show_right_side(context, scene, session, orders);
            if !self.is_swapped() {
                tags::paint_names(context, scene, session);
                tags::paint_layer_numbers(context, scene, session);
                super::reach::show_tags(context, scene, session, orders);
                pointer::paint(context, scene, session, self.mouse_grabbed);
            }
            self.paint_replay(context, scene, session);
            game::paint(context, scene, session);
            let left_of =
                |card: Option<Rect>| card.map_or(scene, |card| scene.with_max_x(card.left()));
            // The tour's card keeps its width whether or not the overlay is beside it.
            let is_toured = session.routes.tour().is_some();
            let beside_overlay =
                scene.with_max_x(scene.right() - MARGIN - overlay::full_side(context, scene));
            let room = if is_toured { beside_overlay } else { left_of(card.or(lesson)) };
            self.show_column(context, room, session, opening, orders);
            if !is_toured {
                self.show_caption(context, left_of(lesson), session);
            }
            game::show_ending(context, left_of(lesson.or(card)), session, orders);
        }
        if self.keys {
            let keys = area("keys", scene, Align2::CENTER_CENTER).order(egui::Order::Foreground);
            keys.show(context, |ui| card_frame().fill(BACKGROUND).show(ui, show_keys));
        }
    }

    /// A presentation shows only faults, the level's ending and a hint that fades.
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
        let next = if session.world.stage.level.scenario.starts.len() > 1 {
            "{N} goes to the next view. "
        } else {
            ""
        };
        let hint = keyed(
            context,
            &format!("{{W}} {{A}} {{S}} {{D}} walks. Click to look around. {next}Esc leaves."),
        );
        show_text(
            context,
            (scene, Align2::CENTER_BOTTOM),
            (hint, CAPTION_TEXT),
            self.hint_opacity(),
        );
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
            show_tour(ui, session, orders);
            if session.asks && !session.tools.pointing.is_on {
                self.fit.show_card(ui, session, opening.is_some(), orders);
            }
            game::show(ui, session);
            session
                .routes
                .recording
                .iter()
                .for_each(|recording| show_recording(ui, recording, orders));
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
        let played = session.routes.playback.as_ref().map(|playback| playback.caption.clone());
        let told = (self.messages.notice().map(String::from))
            .or(session.tools.replay.as_ref().map(|replay| replay.caption()))
            .or(played.filter(|caption| !caption.is_empty()));
        let Some(told) = told else {
            let (hint, opacity) = self.hint(session);
            return show_text(
                context,
                (room, Align2::LEFT_BOTTOM),
                (keyed(context, &hint), HINT_TEXT),
                opacity,
            );
        };
        show_text(context, (room, Align2::CENTER_BOTTOM), (told, CAPTION_TEXT), 1.0);
    }

    /// The hint and its opacity. Only the opening hint about the keys fades.
    fn hint(&self, session: &Session) -> (String, f32) {
        let lasting = match &session.routes.playback {
            _ if session.world.game.has_ended() => String::new(),
            _ if session.clock.paused => "Paused. {P} goes on, and {.} takes one tick.".into(),
            Some(playback) => format!("Playing {}. Esc, or walking, ends it.", playback.name),
            _ if session.world.game.flying => {
                "Flying. Space rises, {C} sinks, {F} drops you here.".into()
            }
            _ if self.hidden => String::new(),
            _ if self.mouse_grabbed => "Esc frees the mouse.".into(),
            _ if self.is_swapped() => {
                "Arrows or right-drag turn. The wheel zooms. A click goes back.".into()
            }
            _ if session.tools.pointing.is_on => "Right-drag to look around.".into(),
            _ => {
                let verb = if self.overlay.is_on { "hides" } else { "shows" };
                let hint = format!(
                    "{{W}} {{A}} {{S}} {{D}} walks. Click to look around. {{L}} {verb} the layer. F1 shows all keys."
                );
                return (hint, self.hint_opacity());
            }
        };
        (lasting, 1.0)
    }
}

/// A card of text, which the pointer passes through.
fn show_text(
    context: &Context,
    (room, corner): (Rect, Align2),
    (text, size): (String, f32),
    opacity: f32,
) {
    if text.is_empty() || opacity == 0.0 {
        return;
    }
    area("caption", room, corner).interactable(false).show(context, |ui| {
        ui.set_opacity(opacity);
        let width = CAPTION_WIDTH.min(room.width() - 4.0 * MARGIN).max(MARGIN);
        let text =
            ui.painter().layout(text, egui::FontId::proportional(size), Color32::WHITE, width);
        card_frame().show(ui, |ui| ui.label(text));
    });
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

/// The buttons are at the top of the card, so that they stay in place however long the caption is.
fn show_tour(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let Some(tour @ &Playback { tour: Some(Tour { steps, .. }), .. }) =
        session.routes.playback.as_ref()
    else {
        return;
    };
    let is_paused = session.clock.paused;
    card_frame().show(ui, |ui| {
        ui.set_width(ui.available_width().min(CAPTION_WIDTH));
        ui.horizontal(|ui| {
            ui.label(format!("Step {} of {steps}", tour.step.max(1)));
            from_right(ui, |ui| {
                orders.on_click(ui.button("End tour").on_hover_text("Esc"), Command::Cancel);
                orders
                    .on_click(ui.button("Next").on_hover_text("Page Down"), Command::SkipInTour(1));
                let pause = egui::Button::new(if is_paused { "Play" } else { "Pause" });
                let pause =
                    ui.add(pause.selected(is_paused).min_size(egui::vec2(PAUSE_WIDTH, 0.0)));
                orders.on_click(tip(pause, "Key {P}."), Command::TogglePause);
                let back = ui.add_enabled(tour.step > 1, egui::Button::new("Back"));
                orders.on_click(back.on_hover_text("Page Up"), Command::SkipInTour(-1));
            });
        });
        ui.label(
            RichText::new(keyed(ui.ctx(), &tour.caption)).size(CAPTION_TEXT).color(Color32::WHITE),
        );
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

/// Shows each alert on a card of its own. Without `with_choices`, only faults are shown.
fn show_alerts(ui: &mut Ui, messages: &mut Messages, with_choices: bool, orders: &mut Orders) {
    messages.alerts.retain(|alert| {
        let is_fault = alert.topic != Topic::Chosen;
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
