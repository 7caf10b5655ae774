//! The right of the scene: the map, and a lesson under it.

use egui::{Align2, Button, Context, Rangef, Rect, Ui, vec2};

use super::layer::floor_at;
use super::state::Panel;
use super::style::{MARGIN, Orders, area, card, from_right};
use crate::app::command::{Command, Relocation};
use crate::app::diagrams::map::Map;
use crate::app::diagrams::{Lesson, circle, legend, map, section};
use crate::app::session::Session;

/// In points.
pub const LESSON_WIDTH: f32 = 280.0;
/// A lesson's diagram takes this share of the scene's height, within these limits.
const DIAGRAM_SHARE: f32 = 0.3;
const DIAGRAM_HEIGHT: Rangef = Rangef { min: 110.0, max: 240.0 };
/// What the map's card needs beyond the map: with its legend below, and with it beside.
const TALL_TRIM: f32 = 104.0;
const LOW_TRIM: f32 = 40.0;
/// The map with its legend beside it.
const LOW_MAP: Rangef = Rangef { min: 80.0, max: 170.0 };

/// The top-down overlay in the corner of `room`. Returns what it covers, and what a click on it asks for.
pub fn show_map(
    context: &Context,
    room: Rect,
    map: &mut Map,
    session: &mut Session,
) -> (Rect, Option<Command>) {
    let findings = session.tools.reach.as_ref().map(|reach| reach.findings());
    let (world, yaw) = (&mut session.world, session.follower.camera.yaw);
    let (height, mut click) = (room.height() - MARGIN, None);
    let entries = map::legend(findings.is_some());
    let covered = card(context, area("map", room, Align2::RIGHT_TOP), |ui| {
        let is_tall = height >= map::SIDE + TALL_TRIM;
        ui.set_width(if is_tall { map::SIDE } else { LESSON_WIDTH });
        ui.strong(format!("Layer {} from above", world.layer()));
        if is_tall {
            click = map.show(ui, egui::Vec2::splat(map::SIDE), world, yaw, findings.as_ref());
            return legend(ui, &entries);
        }
        ui.horizontal_top(|ui| {
            let side = LOW_MAP.clamp(height - LOW_TRIM - MARGIN);
            click = map.show(ui, egui::Vec2::splat(side), world, yaw, findings.as_ref());
            ui.vertical(|ui| legend(ui, &entries));
        });
    });
    let floor = click.map(|place| floor_at(world, world.layer(), place));
    (covered, floor.map(|feet| Command::Move(Relocation::Near(feet))))
}

impl Panel {
    /// Returns what the map and the lesson cover.
    pub(super) fn show_right_side(
        &mut self,
        context: &Context,
        scene: Rect,
        session: &mut Session,
        orders: &mut Orders,
    ) -> [Option<Rect>; 2] {
        let toured = session.playback.as_ref().and_then(|playback| playback.lesson);
        let height = DIAGRAM_HEIGHT.clamp(scene.height() * DIAGRAM_SHARE);
        let lesson = toured.or(self.lesson).map(|lesson| {
            card(context, area("lesson", scene, Align2::RIGHT_BOTTOM), |ui| {
                ui.set_width(LESSON_WIDTH);
                ui.horizontal(|ui| self.lesson_heading(ui, lesson, session, orders));
                self.show_lesson(ui, lesson, vec2(LESSON_WIDTH, height), session);
            })
        });
        // The panel has the same map.
        let wants_map = self.hidden
            && (self.overlay || session.tools.reach.is_some())
            && session.tools.replay.is_none();
        let room = lesson.map_or(scene, |lesson| scene.with_max_y(lesson.top()));
        let map = wants_map.then(|| {
            let (covered, command) = show_map(context, room, &mut self.map, session);
            orders.0.extend(command);
            covered
        });
        [map, lesson]
    }

    fn lesson_heading(
        &mut self,
        ui: &mut Ui,
        lesson: Lesson,
        session: &mut Session,
        orders: &mut Orders,
    ) {
        ui.strong(match lesson {
            Lesson::Stack => "The layers",
            Lesson::Circle if session.world.is_box() => "The square",
            Lesson::Circle => "The circle",
            Lesson::Section => "Side section",
        });
        from_right(ui, |ui| {
            if ui.button("Close").clicked() {
                self.lesson = None;
                session.playback.iter_mut().for_each(|playback| playback.lesson = None);
            }
            if lesson == Lesson::Circle {
                orders.on_click(
                    ui.add_enabled(session.clock.paused, Button::new("One tick")),
                    Command::Step,
                );
                let pause = Button::new("Pause").selected(session.clock.paused);
                orders.on_click(ui.add(pause), Command::TogglePause);
            }
        });
    }

    fn show_lesson(
        &mut self,
        ui: &mut Ui,
        lesson: Lesson,
        size: egui::Vec2,
        session: &mut Session,
    ) {
        match lesson {
            Lesson::Stack => {
                let taken = session.tools.replay.as_ref().map(|replay| replay.taken());
                // Its short text leaves it more room than the others have.
                self.stack.show(ui, &session.world, size * vec2(1.0, 1.3), taken);
                ui.label(
                    "Each sheet holds the depths of one slab of the level. The lit one is in use.",
                );
            }
            Lesson::Circle => circle::show(ui, &mut session.world, size),
            Lesson::Section => section::show(ui, &session.world, session.follower.camera.yaw, size),
        }
    }
}
