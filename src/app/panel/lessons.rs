//! The right of the scene: the overlay, and a lesson under it. And the capture's replay, over the scene.

use egui::{Align2, Color32, Context, Rangef, Rect, Ui, vec2};
use glam::{DVec2, Vec3Swizzles};

use super::state::Panel;
use super::style::{Orders, area, card, from_right};
use super::tags::{on_screen, scene_painter};
use crate::app::diagrams::{Lesson, section};
use crate::app::session::Session;
use crate::layers::grid::Area;
use crate::render::pictures::LayerPicture;

/// In points.
const LESSON_WIDTH: f32 = 280.0;
/// A lesson's diagram takes this share of the scene's height, within `DIAGRAM_HEIGHT`.
const DIAGRAM_SHARE: f32 = 0.3;
const DIAGRAM_HEIGHT: Rangef = Rangef { min: 110.0, max: 240.0 };
/// egui does not correct textures for perspective, so a shot's picture is laid on the scene in pieces of
/// this many cells.
const PIECE: i32 = 32;

impl Panel {
    /// Returns what the overlay and the lesson cover.
    pub(super) fn show_right_side(
        &mut self,
        context: &Context,
        scene: Rect,
        session: &mut Session,
        orders: &mut Orders,
    ) -> [Option<Rect>; 2] {
        let toured = session.routes.playback.as_ref().and_then(|playback| playback.lesson);
        let height = DIAGRAM_HEIGHT.clamp(scene.height() * DIAGRAM_SHARE);
        let lesson = toured.or(self.lesson).map(|lesson| {
            card(context, area("lesson", scene, Align2::RIGHT_BOTTOM), |ui| {
                ui.set_width(LESSON_WIDTH);
                ui.horizontal(|ui| self.lesson_heading(ui, lesson, session));
                self.show_lesson(ui, lesson, vec2(LESSON_WIDTH, height), session);
            })
        });
        let room = lesson.map_or(scene, |lesson| scene.with_max_y(lesson.top()));
        let is_wanted = self.overlay.is_on && session.tools.replay.is_none();
        let shown = is_wanted.then(|| self.overlay.show(context, [scene, room], session)).flatten();
        let (overlay, click) = shown.unzip();
        orders.0.extend(click.flatten());
        [overlay, lesson]
    }

    fn lesson_heading(&mut self, ui: &mut Ui, lesson: Lesson, session: &mut Session) {
        ui.strong(match lesson {
            Lesson::Stack => "The layers",
            Lesson::Section => "Side section",
        });
        from_right(ui, |ui| {
            if ui.button("Close").clicked() {
                self.lesson = None;
                session.routes.playback.iter_mut().for_each(|playback| playback.lesson = None);
            }
        });
    }

    fn show_lesson(&mut self, ui: &mut Ui, lesson: Lesson, size: egui::Vec2, session: &Session) {
        match lesson {
            Lesson::Stack => {
                let shot = session.tools.replay.as_ref().map(|replay| replay.layer());
                self.stack.show(ui, &session.world, size, shot);
                ui.label(
                    "Each sheet holds the depths of one slab of the level. The lit one is in use.",
                );
            }
            Lesson::Section => section::show(ui, &session.world, session.follower.camera.yaw, size),
        }
    }

    /// Lays each shot's depth picture where it was taken.
    pub(super) fn paint_replay(&mut self, context: &Context, scene: Rect, session: &Session) {
        let (Some(replay), world) = (&session.tools.replay, &session.world) else { return };
        let (layers, layer) = (world.layers(), replay.layer());
        let view = replay.view(world, session.follower.camera.lens);
        let picture =
            LayerPicture { layer, cells: replay.cells, most_pixels: i32::MAX, alone: false };
        let (sheet, painter) =
            (self.shots.get(context, layers, picture), scene_painter(context, scene));
        let place = |at: DVec2| {
            let point = (at * layers.grid.cell).extend(layers.height(layer)).xzy();
            on_screen(context, &view, point).unwrap_or_default()
        };
        for (tile, done) in replay.shots().filter(|shot| shot.1 > 0.0) {
            let cells = layers.grid.cells_of(Area::around(tile, 0)).within(replay.cells);
            let tint = Color32::WHITE.gamma_multiply((2.0 * done as f32).min(1.0));
            for piece in cells.coarsened(PIECE).iter() {
                painter.add(sheet.mesh(
                    Area::around(piece, 0).refined(PIECE).within(cells),
                    tint,
                    place,
                ));
            }
        }
    }
}
