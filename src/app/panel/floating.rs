//! What floats over the scene: the map, a lesson, captions and the keys.

use std::time::Duration;

use egui::{Align2, Color32, Context, Rect, RichText, Ui, vec2};
use glam::DVec3;

use super::{Lesson, Panel};
use crate::app::Command;
use crate::app::input::KEYS;
use crate::app::session::Session;
use crate::render::diagrams::{circle, map::Map, section};

/// In points.
const MARGIN: f32 = 8.0;
const LESSON_WIDTH: f32 = 280.0;
const CAPTION_WIDTH: f32 = 520.0;
/// A lesson and the map together need a scene this tall; in a lower one the map gives way.
const ROOM_FOR_BOTH: f32 = 700.0;
const NOTICE_TIME: Duration = Duration::from_secs(4);

fn card<R>(
    context: &Context,
    name: &str,
    scene: Rect,
    corner: Align2,
    contents: impl FnOnce(&mut Ui) -> R,
) -> R {
    let area = egui::Area::new(egui::Id::unique(name))
        .pivot(corner)
        .fixed_pos(corner.pos_in_rect(&scene.shrink(MARGIN)))
        .fade_in(false);
    let frame = egui::Frame::new()
        .fill(super::BACKGROUND.gamma_multiply(0.92))
        .inner_margin(MARGIN)
        .corner_radius(6);
    area.show(context, |ui| frame.show(ui, contents).inner).inner
}

/// The top-down overlay in the corner of `scene`. Returns the floor that was clicked.
pub fn show_map(
    context: &Context,
    scene: Rect,
    map: &mut Map,
    session: &mut Session,
) -> Option<DVec3> {
    let findings = session.reach.as_ref().map(|reach| reach.findings());
    card(context, "map", scene, Align2::RIGHT_TOP, |ui| {
        map.show(ui, &mut session.world, session.follower.camera.yaw, findings)
    })
}

impl Panel {
    pub(super) fn show_floating(
        &mut self,
        ui: &Ui,
        session: &mut Session,
        commands: &mut Vec<Command>,
    ) {
        let (context, mut scene) = (ui.ctx(), ui.available_rect_before_wrap());
        let has_room = self.lesson.is_none() || scene.height() >= ROOM_FOR_BOTH;
        if (self.overlay || session.reach.is_some()) && session.replay.is_none() && has_room {
            commands.extend(show_map(context, scene, &mut self.map, session).map(Command::GoTo));
        }
        if let Some(lesson) = self.lesson {
            card(context, "lesson", scene, Align2::RIGHT_BOTTOM, |ui| {
                self.show_lesson(ui, lesson, session, commands)
            });
            scene.max.x -= LESSON_WIDTH + 3.0 * MARGIN;
        }
        let (caption, size, corner) = self.caption(session);
        if !caption.is_empty() {
            card(context, "caption", scene, corner, |ui| {
                let width = CAPTION_WIDTH.min(scene.width() - 4.0 * MARGIN).max(MARGIN);
                let text = ui.painter().layout(
                    caption,
                    egui::FontId::proportional(size),
                    Color32::WHITE,
                    width,
                );
                ui.label(text);
            });
        }
        if self.keys {
            card(context, "keys", scene, Align2::CENTER_CENTER, |ui| {
                egui::Grid::new("keys").spacing([16.0, 3.0]).show(ui, |ui| {
                    for (keys, effect) in KEYS {
                        ui.strong(keys);
                        ui.label(effect);
                        ui.end_row();
                    }
                });
            });
        }
    }

    /// A line over the scene, with its size and its place.
    fn caption(&mut self, session: &Session) -> (String, f32, Align2) {
        const LARGE: f32 = 16.0;
        self.notice.take_if(|notice| notice.1.elapsed() > NOTICE_TIME);
        let notice = self.notice.as_ref().map(|notice| notice.0.clone());
        let told = notice
            .or(session.replay.as_ref().map(|replay| replay.caption()))
            .or(session.tour.as_ref().map(|tour| tour.caption.clone()));
        let hint = match () {
            () if session.paused => "Paused. P goes on, and . steps one tick.",
            () if session.world.game.flying => "Flying. F drops you here.",
            () if self.hidden => "",
            () if self.mouse_grabbed => "Esc frees the mouse.",
            () => "WASD walks. Click to look around. F1 shows all keys.",
        };
        told.map_or((hint.into(), 12.5, Align2::LEFT_BOTTOM), |told| {
            (told, LARGE, Align2::CENTER_BOTTOM)
        })
    }

    fn show_lesson(
        &mut self,
        ui: &mut Ui,
        lesson: Lesson,
        session: &mut Session,
        commands: &mut Vec<Command>,
    ) {
        ui.set_width(LESSON_WIDTH);
        ui.horizontal(|ui| {
            ui.strong(["The layers", "The circle", "Side section"][lesson as usize]);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                self.lesson.take_if(|_| ui.button("Close").clicked());
                if lesson == Lesson::Circle {
                    commands.extend(
                        ui.add_enabled(session.paused, egui::Button::new("One tick"))
                            .clicked()
                            .then_some(Command::Step),
                    );
                    commands.extend(
                        ui.add(egui::Button::new("Pause").selected(session.paused))
                            .clicked()
                            .then_some(Command::TogglePause),
                    );
                }
            });
        });
        match lesson {
            Lesson::Stack => {
                let taken = session.replay.as_ref().map(|replay| replay.taken());
                self.stack.show(ui, &session.world, vec2(LESSON_WIDTH, LESSON_WIDTH), taken);
                ui.label(RichText::new(
                    "Each sheet holds the depths of one slab of the level. The lit one is in use.",
                ));
            }
            Lesson::Circle => {
                circle::show(ui, &mut session.world, vec2(LESSON_WIDTH, LESSON_WIDTH * 0.8))
            }
            Lesson::Section => {
                section::show(ui, &session.world, session.follower.camera.yaw, LESSON_WIDTH)
            }
        }
    }
}
