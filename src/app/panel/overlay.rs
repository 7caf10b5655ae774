//! The overlay: the current layer from above, on a card in the corner or in place of the scene.

use egui::{Align2, Color32, Context, CornerRadius, LayerId, Rect, RichText, Sense, Ui, Vec2};
use glam::Vec3Swizzles;

use super::style::{BACKGROUND, MARGIN, area, card_frame, from_right, keyed};
use super::tags::scene_painter;
use crate::app::command::Command;
use crate::app::diagrams::plan::{Ground, Plan};
use crate::app::diagrams::{circle, legend};
use crate::app::playback::Emphasis;
use crate::app::session::Session;
use crate::geometry::yaw_of;
use crate::render::palette;

/// The picture's side is `HEIGHT_SHARE` of the window's height. It is at most `WIDTH_SHARE` of the
/// scene's width, which keeps it clear of the figure.
const HEIGHT_SHARE: f32 = 0.4;
const WIDTH_SHARE: f32 = 0.42;
/// In points: what the card needs above and below the picture, and the least picture that is worth showing.
const TRIM: f32 = 100.0;
const LEAST_SIDE: f32 = 110.0;
/// Cells across the picture: at first, and at most.
const USUAL_CELLS: f32 = 124.0;
const MOST_CELLS: f32 = 300.0;
/// Once the body has been blocked for `CLOSING_DELAY` seconds, the picture zooms in until it is
/// `CLOSE_UP` arrays across. While paused it zooms to `CLOSEST`, which still leaves room for the arrows.
const CLOSING_DELAY: f64 = 0.35;
const CLOSE_UP: f32 = 2.7;
const CLOSEST: f32 = 1.8;
/// When the layer fills the scene, it shows this many times more cells across.
const SWAPPED_GAIN: f32 = 1.4;
/// A notch of the wheel zooms by this factor. egui reports a notch as `POINTS_A_NOTCH` points of scrolling.
const ZOOM_A_NOTCH: f32 = 1.2;
const POINTS_A_NOTCH: f32 = 40.0;
/// The seconds that a zoom takes.
const ZOOM_TIME: f32 = 0.35;

pub struct Overlay {
    pub is_on: bool,
    /// The layer fills the scene, and the 3D view is on the card.
    pub is_swapped: bool,
    /// Where the card's picture was in the last frame.
    pub picture: Option<(LayerId, Rect)>,
    /// The cells across that the person has zoomed to, and the cells across that were last shown.
    cells_across: f32,
    shown: f32,
    /// The person has zoomed during the present contact, so the picture does not zoom in by itself.
    is_own_zoom: bool,
    ground: Ground,
}

impl Default for Overlay {
    fn default() -> Self {
        let ground = Ground::default();
        Self {
            is_on: false,
            is_swapped: false,
            picture: None,
            cells_across: USUAL_CELLS,
            shown: USUAL_CELLS,
            is_own_zoom: false,
            ground,
        }
    }
}

impl Overlay {
    /// Switches the overlay on or off. In both cases the 3D view then fills the scene.
    pub fn switch(&mut self, is_on: bool) {
        (self.is_on, self.is_swapped) = (is_on, false);
    }

    /// Positive is closer.
    pub fn zoom(&mut self, notches: f32) {
        self.shown = (self.shown / ZOOM_A_NOTCH.powf(notches)).min(MOST_CELLS);
        self.cells_across = self.shown / self.gain();
        self.is_own_zoom = true;
    }

    fn gain(&self) -> f32 {
        if self.is_swapped { SWAPPED_GAIN } else { 1.0 }
    }

    /// Shows the card in the corner of `room`, which is a part of `scene`, if it fits there. Returns
    /// what it covers, and what a click on it asks for.
    pub fn show(
        &mut self,
        context: &Context,
        [scene, room]: [Rect; 2],
        session: &Session,
    ) -> Option<(Rect, Option<Command>)> {
        let side = full_side(context, scene).min(room.height() - TRIM - MARGIN).round();
        if side < LEAST_SIDE {
            return None;
        }
        let card = area("overlay", room, Align2::RIGHT_TOP).show(context, |ui| {
            ui.set_width(side);
            ui.spacing_mut().item_spacing.y = 0.0;
            strip(ui, CornerRadius { nw: 6, ne: 6, sw: 0, se: 0 }, |ui| self.heading(ui, session));
            let (response, painter) = ui.allocate_painter(Vec2::splat(side), Sense::click());
            self.picture = Some((ui.layer_id(), response.rect));
            let name = if self.is_swapped { "The 3D view" } else { "The layer from above" };
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, name));
            let painter = if self.is_swapped { scene_painter(context, scene) } else { painter };
            let story = self.paint_layer(painter, session);
            strip(ui, CornerRadius { nw: 0, ne: 0, sw: 6, se: 6 }, |ui| explain(ui, &story));
            let scrolled = ui.input(|input| input.smooth_scroll_delta.y);
            if scrolled != 0.0 && response.hovered() && !self.is_swapped {
                self.zoom(scrolled / POINTS_A_NOTCH);
            }
            response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked()
        });
        Some((card.response.rect, card.inner.then_some(Command::SwapOverlay)))
    }

    fn heading(&self, ui: &mut Ui, session: &Session) {
        let (title, hint) = if self.is_swapped {
            ("3D view".into(), "click to go back")
        } else {
            (format!("Layer {} from above", session.world.layer()), "scroll, click")
        };
        ui.spacing_mut().interact_size.y = 0.0;
        ui.horizontal(|ui| {
            ui.strong(title);
            from_right(ui, |ui| {
                _ = ui.add(egui::Label::new(RichText::new(hint).small().weak()).truncate())
            });
        });
    }

    fn cells_wanted(&mut self, session: &Session) -> f32 {
        let (array, contact) =
            (session.world.settings().krug_w as f32, session.clock.contact.as_ref());
        self.is_own_zoom &= contact.is_some() || session.routes.emphasis().is_some();
        let is_held = contact.is_some_and(|contact| contact.held_for > CLOSING_DELAY);
        let arrays = match session.routes.emphasis() {
            _ if self.is_own_zoom => f32::MAX,
            _ if session.clock.paused && contact.is_some() => CLOSEST,
            Some(Emphasis::Circle) => CLOSE_UP,
            _ if is_held && !self.is_swapped => CLOSE_UP,
            _ => f32::MAX,
        };
        (self.cells_across.min(arrays * array).max(CLOSEST * array) * self.gain()).min(MOST_CELLS)
    }

    /// Returns a sentence on what the circle is doing.
    fn paint_layer(&mut self, painter: egui::Painter, session: &Session) -> String {
        let Session { world, clock, follower, .. } = session;
        self.shown = self.cells_wanted(session);
        let cells =
            painter.ctx().animate_value_with_time(egui::Id::unique("zoom"), self.shown, ZOOM_TIME);
        let yaw = follower.view.map_or(follower.camera.yaw, |view| yaw_of(view.forward));
        let plan = Plan::new(painter, clock.feet(world).xz() / world.settings().cell, yaw, cells);
        let blocked = self.ground.paint(&plan, world);
        circle::paint(&plan, world, blocked, clock.contact.as_ref(), clock.paused)
    }
}

/// The picture's side where nothing is under it, in points.
pub fn full_side(context: &Context, scene: Rect) -> f32 {
    (HEIGHT_SHARE * context.content_rect().height()).min(WIDTH_SHARE * scene.width())
}

/// The card's head or foot. The picture between them gets no background, which would be slow on software
/// OpenGL.
fn strip(ui: &mut Ui, corners: CornerRadius, contents: impl FnOnce(&mut Ui)) {
    let frame = card_frame().fill(BACKGROUND).corner_radius(corners);
    frame.inner_margin(egui::vec2(MARGIN, MARGIN / 2.0)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui);
    });
}

fn explain(ui: &mut Ui, story: &str) {
    // The same height for one line or two, so that the card does not twitch.
    ui.scope(|ui| {
        ui.set_min_height(2.0 * ui.text_style_height(&egui::TextStyle::Body) + 3.0);
        ui.label(RichText::new(keyed(ui.ctx(), story)).color(Color32::WHITE));
    });
    legend(ui, &[(palette::BLOCKING, "cell that blocks"), (palette::BODY, "its anti-vector")]);
}
