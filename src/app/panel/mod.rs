//! The panel, and the other things that egui draws over the scene.

mod controls;
mod floating;
mod layer;
mod level;
mod opening;

pub use floating::show_map;

use std::time::Instant;

use egui::{Color32, Context, Pos2, RichText, Ui};

use super::Command;
use super::loader::Opening;
use super::session::Session;
use crate::render::diagrams::{map::Map, stack::Stack};
use crate::render::{QUALITIES, Quality, palette};

/// In points.
const WIDTH: f32 = 304.0;
const BACKGROUND: Color32 = Color32::from_rgb(27, 29, 34);
const ERROR: Color32 = Color32::from_rgb(255, 150, 130);
/// The title that the café gives itself, by which its tour is offered.
const CAFE_TITLE: &str = "Kafe Krug";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lesson {
    Stack,
    Circle,
    Section,
}

pub struct Panel {
    pub hidden: bool,
    pub overlay: bool,
    pub keys: bool,
    pub lesson: Option<Lesson>,
    pub hold_doors_open: bool,
    pub lit: bool,
    /// The quality that was chosen by hand, and the one that is used otherwise.
    pub chosen_quality: Option<Quality>,
    pub automatic_quality: Quality,
    /// The mean, in seconds.
    pub frame_time: f64,
    pub mouse_grabbed: bool,
    /// Why the last level did not open.
    pub error: Option<String>,
    pub notice: Option<(String, Instant)>,
    layer: layer::LayerView,
    level: level::LevelForm,
    opening: opening::OpeningView,
    map: Map,
    stack: Stack,
}

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    // Ctrl with `-` or `=` would otherwise zoom, and part points from the window's own.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        (style.visuals.panel_fill, style.visuals.window_fill) = (BACKGROUND, BACKGROUND);
        (style.visuals.window_shadow, style.visuals.slider_trailing_fill) =
            (egui::Shadow::NONE, true);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
        style.text_styles.insert(egui::TextStyle::Small, egui::FontId::proportional(11.0));
        style.interaction.selectable_labels = false;
    });
}

impl Panel {
    pub fn new(automatic_quality: Quality) -> Self {
        Self {
            hidden: false,
            overlay: true,
            keys: false,
            lesson: None,
            hold_doors_open: false,
            lit: true,
            chosen_quality: None,
            automatic_quality,
            frame_time: 0.0,
            mouse_grabbed: false,
            error: None,
            notice: None,
            layer: Default::default(),
            level: Default::default(),
            opening: Default::default(),
            map: Map::default(),
            stack: Stack::default(),
        }
    }

    pub fn quality(&self) -> Quality {
        self.chosen_quality.unwrap_or(self.automatic_quality)
    }

    /// Shows a line over the scene for a few seconds.
    pub fn notify(&mut self, notice: String) {
        self.notice = Some((notice, Instant::now()));
    }

    pub fn enter_level(&mut self, session: &Session) {
        (self.error, self.layer, self.level) =
            (None, Default::default(), level::LevelForm::of(&session.world.stage.level));
    }

    /// The points of the window's left that the panel hides.
    pub fn width(&self) -> f32 {
        if self.hidden { 0.0 } else { WIDTH }
    }

    /// Whether something of the panel's is under this point.
    pub fn covers(&self, context: &Context, point: Pos2) -> bool {
        point.x < self.width()
            || context
                .layer_id_at(point)
                .is_some_and(|layer| layer.order != egui::Order::Background)
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: Option<&mut Session>,
        opening: Option<&Opening>,
    ) -> Vec<Command> {
        let mut commands = Vec::new();
        let Some(session) = session else {
            egui::CentralPanel::default()
                .show(ui, |ui| opening.map(|opening| self.opening.show(ui, opening)));
            return commands;
        };
        if !self.hidden {
            egui::Panel::left("panel").exact_size(WIDTH).resizable(false).show(ui, |ui| {
                egui::ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| self.sections(ui, session, opening, &mut commands));
            });
        }
        self.show_floating(ui, session, &mut commands);
        commands
    }

    fn sections(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        opening: Option<&Opening>,
        commands: &mut Vec<Command>,
    ) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.heading(RichText::new("zwalk").strong());
            ui.add(egui::Label::new(session.world.stage.level.heading()).truncate());
        });
        opening.into_iter().for_each(|opening| opening::show_progress(ui, opening));
        if let Some(error) = &self.error {
            ui.colored_label(ERROR, format!("{error}\nThe level that was open is kept."));
        }
        ui.separator();
        controls::show(ui, session, commands);
        ui.separator();
        self.layer.show(ui, &session.world, &mut self.overlay, self.frame_time);
        ui.separator();
        self.method(ui, session, commands);
        ui.separator();
        level::show_reach(ui, session, commands);
        let warnings = session.world.warnings().count();
        let heading = if warnings == 0 {
            "Level".into()
        } else {
            format!("Level ({warnings} warning{})", if warnings == 1 { "" } else { "s" })
        };
        egui::CollapsingHeader::new(heading)
            .id_salt("level")
            .show(ui, |ui| self.level.show(ui, session, &mut self.hold_doors_open, commands));
        egui::CollapsingHeader::new("Tiles held")
            .show(ui, |ui| layer::show_tiles(ui, &session.world));
        egui::CollapsingHeader::new("Picture").show(ui, |ui| self.picture(ui));
    }

    fn method(&mut self, ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            ui.strong("How it works");
            let in_cafe = session.world.stage.level.title.as_deref() == Some(CAFE_TITLE);
            let tour = ui.add_enabled(
                in_cafe,
                egui::Button::new(RichText::new("Guided tour").color(palette::PUSH)),
            );
            commands.extend(
                tour.on_disabled_hover_text("The tour is of the café.")
                    .clicked()
                    .then_some(Command::Tour),
            );
            commands.extend(ui.button("Replay capture").clicked().then_some(Command::Replay));
        });
        ui.horizontal(|ui| {
            for (name, lesson) in [
                ("Layer stack", Lesson::Stack),
                ("Circle", Lesson::Circle),
                ("Side section", Lesson::Section),
            ] {
                let shown = self.lesson == Some(lesson);
                if ui.add(egui::Button::new(name).selected(shown)).clicked() {
                    self.lesson = (!shown).then_some(lesson);
                }
            }
        });
    }

    fn picture(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.label("Quality");
            ui.selectable_value(&mut self.chosen_quality, None, "auto")
                .on_hover_text("Drops a grade while frames are slow.");
            QUALITIES.into_iter().for_each(|(name, quality)| {
                _ = ui.selectable_value(&mut self.chosen_quality, Some(quality), name)
            });
        });
        ui.checkbox(&mut self.lit, "Light and shadows");
    }
}
