//! What the panel remembers from frame to frame.

use std::path::Path;

use egui::{Context, Pos2};

use super::chooser::Chooser;
use super::layer::LayerView;
use super::level::LevelForm;
use super::opening::OpeningView;
use crate::app::diagrams::Lesson;
use crate::app::diagrams::map::Map;
use crate::app::diagrams::stack::Stack;
use crate::app::messages::Messages;
use crate::app::preferences::Preferences;
use crate::app::session::Session;

/// In points.
pub(super) const WIDTH: f32 = 304.0;

pub struct Panel {
    pub hidden: bool,
    pub overlay: bool,
    pub keys: bool,
    pub lesson: Option<Lesson>,
    pub preferences: Preferences,
    pub messages: Messages,
    /// The mean, in seconds.
    pub frame_time: f64,
    pub mouse_grabbed: bool,
    /// OpenGL's name for the device that draws.
    pub renderer: String,
    pub(super) chooser: Option<Chooser>,
    pub(super) layer: LayerView,
    pub(super) level: LevelForm,
    pub(super) opening: OpeningView,
    pub(super) map: Map,
    pub(super) stack: Stack,
}

impl Default for Panel {
    fn default() -> Self {
        Self {
            hidden: false,
            overlay: true,
            keys: false,
            lesson: None,
            preferences: Preferences::default(),
            messages: Messages::default(),
            frame_time: 0.0,
            mouse_grabbed: false,
            renderer: String::new(),
            chooser: None,
            layer: LayerView::default(),
            level: LevelForm::default(),
            opening: OpeningView::default(),
            map: Map::default(),
            stack: Stack::default(),
        }
    }
}

impl Panel {
    pub fn enter_level(&mut self, session: &Session) {
        self.layer = LayerView::default();
        self.level = LevelForm::of(&session.world.stage.level);
    }

    /// Opens the file chooser, in the folder of the open level or else of the last one.
    pub fn browse(&mut self, level: Option<&Path>) {
        let beside = level.or(self.preferences.recent.first().map(Path::new));
        self.chooser.get_or_insert_with(|| Chooser::beside(beside));
    }

    pub fn is_browsing(&self) -> bool {
        self.chooser.is_some()
    }

    /// The points of the window's left that the panel hides.
    pub fn width(&self) -> f32 {
        if self.hidden { 0.0 } else { WIDTH }
    }

    /// Whether something of the panel's is under this point.
    pub fn covers(&self, context: &Context, point: Pos2) -> bool {
        let layer = context.layer_id_at(point);
        point.x < self.width()
            || self.is_browsing()
            || layer.is_some_and(|layer| layer.order != egui::Order::Background)
    }
}
