//! What the panel remembers from frame to frame.

use std::path::{Path, PathBuf};

use egui::{Context, Pos2};

use super::chooser::Chooser;
use super::fit::Fit;
use super::layer::LayerView;
use super::opening::OpeningView;
use super::overlay::Overlay;
use super::style::Lengths;
use crate::app::camera::Person;
use crate::app::diagrams::Lesson;
use crate::app::diagrams::sheet::LayerSheet;
use crate::app::diagrams::stack::Stack;
use crate::app::input::KeyLayout;
use crate::app::messages::Messages;
use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::app::tour::CAFE_TITLE;
use crate::formats::Format;

/// In points.
pub(super) const WIDTH: f32 = 304.0;

/// The hint about the keys is shown for this many seconds, and fades in the last.
const HINT_TIME: f64 = 15.0;

/// Each kind of level opens with different tools.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum LevelKind {
    #[default]
    Cafe,
    Map,
    Mesh,
}

#[derive(Default)]
pub struct Panel {
    pub kind: LevelKind,
    /// The camera of the presentation, while there is one.
    pub presenting: Option<Person>,
    /// The seconds since the level was entered or the presentation began.
    pub hint_age: f64,
    pub layout: KeyLayout,
    pub hidden: bool,
    pub overlay: Overlay,
    pub keys: bool,
    pub lesson: Option<Lesson>,
    pub preferences: Preferences,
    pub messages: Messages,
    pub fit: Fit,
    /// The mean time of a frame, in seconds.
    pub frame_time: f64,
    pub mouse_grabbed: bool,
    /// OpenGL's name for the device that draws.
    pub renderer: String,
    /// The path of the open level, once one is open. The inner value is `None` for the café.
    path: Option<Option<PathBuf>>,
    pub(super) chooser: Option<Chooser>,
    /// What has been typed for the measured line.
    pub(super) true_length: String,
    pub(super) dragged_sun: Option<[f64; 2]>,
    pub(super) layer: LayerView,
    pub(super) opening: OpeningView,
    pub(super) shots: LayerSheet,
    pub(super) stack: Stack,
}

impl Panel {
    pub fn enter_level(&mut self, session: &Session) {
        self.layer = LayerView::default();
        let (level, path) = (&session.world.stage.level, &session.options.path);
        let own = if level.format == Format::Map { LevelKind::Map } else { LevelKind::Mesh };
        self.kind = if level.heading().starts_with(CAFE_TITLE) { LevelKind::Cafe } else { own };
        if self.path.replace(path.clone()).as_ref() != Some(path) {
            self.overlay = Overlay::default();
            self.overlay.is_on = self.kind == LevelKind::Cafe;
            self.hint_age = 0.0;
            self.fit = Fit::of(level);
        }
    }

    pub fn person(&self) -> Person {
        self.presenting.unwrap_or(self.preferences.view)
    }

    pub fn shows_overlay(&self) -> bool {
        self.overlay.is_on && self.presenting.is_none()
    }

    /// Where the overlay's card has its picture, while that is shown.
    pub fn overlay_picture(&self) -> Option<(egui::LayerId, egui::Rect)> {
        self.overlay.picture.filter(|_| self.shows_overlay())
    }

    /// Whether the layer fills the scene.
    pub fn is_swapped(&self) -> bool {
        self.overlay.is_swapped && self.overlay_picture().is_some()
    }

    /// From 1 down to 0.
    pub(super) fn hint_opacity(&self) -> f32 {
        (HINT_TIME - self.hint_age).clamp(0.0, 1.0) as f32
    }

    /// Whether a notice or a fading hint will change the picture without any input.
    pub fn is_lively(&self) -> bool {
        self.messages.notice().is_some() || (HINT_TIME - 1.0..HINT_TIME).contains(&self.hint_age)
    }

    /// How lengths are written.
    pub(super) fn lengths(&self, session: &Session) -> Lengths {
        let wants_units = self.preferences.map_units && self.kind == LevelKind::Map;
        Lengths { map_unit: wants_units.then_some(session.world.stage.level.placement.scale) }
    }

    /// Opens the file chooser, in the folder of the open level or else of the last one.
    pub fn browse(&mut self, level: Option<&Path>) {
        let beside = level.or(self.preferences.recent.first().map(Path::new));
        self.chooser.get_or_insert_with(|| Chooser::beside(beside));
    }

    pub fn is_browsing(&self) -> bool {
        self.chooser.is_some()
    }

    /// The width that the panel covers at the window's left, in points.
    pub fn width(&self) -> f32 {
        if self.hidden || self.presenting.is_some() { 0.0 } else { WIDTH }
    }

    /// Whether something of the panel's is under this point.
    pub fn covers(&self, context: &Context, point: Pos2) -> bool {
        let layer = context.layer_id_at(point);
        point.x < self.width()
            || self.is_browsing()
            || layer.is_some_and(|layer| layer.order != egui::Order::Background)
    }
}
