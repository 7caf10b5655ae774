//! The panel, from top to bottom: a header and the method, which stay, and sections that fold and scroll.

use egui::{Button, CollapsingHeader, Color32, RichText, Ui};

use super::chooser::Choice;
use super::state::{LevelKind, Panel, WIDTH};
use super::style::{Orders, from_right, subheading, tip};
use super::{check, controls, layer, level, view};
use crate::app::command::Command;
use crate::app::diagrams::Lesson;
use crate::app::loader::Opening;
use crate::app::session::Session;
use crate::formats::Format;
use crate::render::palette;

/// The layer's picture takes this share of the window's height in the café, and `PICTURE_SHARE` in other
/// levels.
const CAFE_PICTURE_SHARE: f32 = 0.27;
const PICTURE_SHARE: f32 = 0.17;
/// In points.
const PICTURE_HEIGHT: egui::Rangef = egui::Rangef { min: 80.0, max: 240.0 };

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Learn,
    Body,
    Level,
    View,
}

impl Panel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: Option<&mut Session>,
        opening: Option<&Opening>,
    ) -> Vec<Command> {
        let mut orders = Orders::default();
        self.overlay.picture = None;
        self.fit.begin_frame();
        ui.data_mut(|data| data.insert_temp(egui::Id::NULL, self.layout));
        let Some(session) = session else {
            egui::CentralPanel::default()
                .show(ui, |ui| opening.map(|opening| self.opening.show(ui, opening)));
            return orders.0;
        };
        if self.width() > 0.0 {
            let frame = egui::Frame::side_top_panel(ui.style()).fill(egui::Color32::TRANSPARENT);
            egui::Panel::left("panel").frame(frame).exact_size(WIDTH).resizable(false).show(
                ui,
                |ui| {
                    header(ui, session, &mut orders);
                    if self.leads_with_report(session) {
                        check::show_on_top(ui, session, &mut orders);
                    } else {
                        self.method(ui, session, &mut orders);
                    }
                    egui::ScrollArea::vertical().auto_shrink(false).show_viewport(
                        ui,
                        |ui, viewport| {
                            // The scroll bar has its room even while it is not needed.
                            ui.set_max_width(
                                WIDTH
                                    - 2.0 * super::style::MARGIN
                                    - ui.spacing().scroll.allocated_width(),
                            );
                            let top = ui.min_rect().top();
                            if self.kind == LevelKind::Cafe {
                                tour_button(ui, &mut orders);
                            }
                            self.sections(ui, session, &mut orders);
                            // The contents keep their height when a section shuts, or everything would
                            // slide from under the pointer.
                            ui.expand_to_include_y(top + viewport.bottom() - 1.0);
                        },
                    );
                },
            );
        }
        self.show_floating(ui, session, opening, &mut orders);
        let recent = &self.preferences.recent;
        if let Some(choice) = self.chooser.as_mut().and_then(|it| it.show(ui.ctx(), recent)) {
            self.chooser = None;
            if let Choice::Open(path) = choice {
                orders.0.push(Command::Open(path));
            }
        }
        orders.0
    }

    /// While a map is checked, the report takes the method's place.
    fn leads_with_report(&self, session: &Session) -> bool {
        self.kind == LevelKind::Map && session.tools.checkup.is_some()
    }

    /// Shows the layer's picture, KRUG_W, the spacing and the mode.
    fn method(&mut self, ui: &mut Ui, session: &Session, orders: &mut Orders) {
        let (lengths, layers) = (self.lengths(session), session.world.layers());
        let layer = self.layer.shown(&session.world);
        ui.horizontal(|ui| {
            let title = format!("Layer {layer} of {}, at {}", layers.count(), lengths.text(layers.height(layer)));
            ui.strong(title).on_hover_text("The body collides with the lowest picture that was taken above its knees. They count from 0.");
            from_right(ui, |ui| {
                let overlay = ui.checkbox(&mut { self.overlay.is_on }, "Overlay");
                let meaning = "Shows the cells around you, from above and in the scene. Key {L}.";
                orders.on_click(tip(overlay, meaning), Command::ToggleOverlay);
            });
        });
        let share = if self.kind == LevelKind::Cafe { CAFE_PICTURE_SHARE } else { PICTURE_SHARE };
        let height = PICTURE_HEIGHT.clamp(ui.ctx().content_rect().height() * share);
        self.layer.show_picture(ui, height, session, orders);
        ui.add_space(4.0);
        controls::show_first(ui, session, lengths, orders);
        controls::show_modes(ui, session, orders);
        ui.add_space(4.0);
    }

    fn sections(&mut self, ui: &mut Ui, session: &mut Session, orders: &mut Orders) {
        use Section::{Body, Learn, Level, View};
        let (kind, order) = match self.kind {
            LevelKind::Cafe => ("cafe", [Learn, Body, Level, View]),
            LevelKind::Map => ("map", [Level, Body, View, Learn]),
            LevelKind::Mesh => ("mesh", [Level, Body, View, Learn]),
        };
        for section in order {
            let (name, title) = match section {
                Learn => ("learn", "Learn the method"),
                Body => ("body", "Tune the body"),
                Level => ("level", "Work on a level"),
                View => ("view", "View and light"),
            };
            let key = format!("{kind}.{name}");
            let usually = section == Level && self.kind != LevelKind::Cafe;
            let is_open = self.preferences.sections.get(&key).copied().unwrap_or(usually);
            ui.separator();
            let header = CollapsingHeader::new(RichText::new(title).size(14.5))
                .id_salt(&key)
                .open(Some(is_open));
            let shown = header.show_unindented(ui, |ui| match section {
                Learn => self.learn(ui, session, orders),
                Body => controls::show_body(ui, session, self.lengths(session), orders),
                Level => self.work_on_level(ui, session, orders),
                View => {
                    view::show(ui, session, &mut self.preferences);
                    view::show_light(ui, session, &mut self.dragged_sun, orders);
                }
            });
            if shown.header_response.clicked() {
                self.preferences.sections.insert(key, !is_open);
            }
        }
    }

    fn learn(&mut self, ui: &mut Ui, session: &Session, orders: &mut Orders) {
        ui.horizontal_wrapped(|ui| {
            for (name, lesson) in
                [("Layer stack", Lesson::Stack), ("Side section", Lesson::Section)]
            {
                let shown = self.lesson == Some(lesson);
                if ui.add(Button::new(name).selected(shown)).clicked() {
                    self.lesson = (!shown).then_some(lesson);
                }
            }
        });
        ui.horizontal(|ui| {
            let replay =
                ui.button("Replay capture").on_hover_text("Shows each picture being taken.");
            orders.on_click(replay, Command::Replay);
            if self.kind == LevelKind::Cafe {
                let is_scan = session.world.stage.level.scan.is_some();
                let scan = ui.add(Button::new("The café as a scan").selected(is_scan));
                let scan = scan.on_hover_text("Noisy splats and no triangles, made on the spot.");
                orders.on_click(scan, Command::CafeAsScan(!is_scan));
            }
            if self.kind != LevelKind::Cafe {
                orders.on_click(
                    ui.button("Guided tour").on_hover_text("Opens the café."),
                    Command::Tour,
                );
            }
        });
        controls::show_crowd(ui, &session.crowd, orders);
        subheading(ui, "Every layer");
        self.layer.show_choice(ui, &session.world);
        subheading(ui, "What it costs");
        layer::show_costs(ui, &session.world, self.frame_time, &self.renderer);
    }

    /// Whatever can grow comes after the controls, so that they stay where they are.
    fn work_on_level(&mut self, ui: &mut Ui, session: &mut Session, orders: &mut Orders) {
        let is_map = session.world.stage.level.format == Format::Map;
        match self.kind {
            LevelKind::Map => view::show_playing(ui, session, &mut self.preferences, orders),
            LevelKind::Mesh => level::show(ui, session, &mut self.fit, &self.preferences, orders),
            LevelKind::Cafe => {}
        }
        ui.add_space(2.0);
        view::show_tools(ui, session, orders);
        layer::show_place(
            ui,
            "Feet",
            session.world.feet(),
            &session.world.stage.level,
            self.lengths(session),
        );
        if !self.leads_with_report(session) {
            check::show_in_section(ui, session, self.kind == LevelKind::Map, orders);
        }
        super::reach::show(ui, session, orders);
        if is_map {
            subheading(ui, "Show");
            view::show_entities(ui, session, &mut self.preferences.show, orders);
            subheading(ui, "The file");
            level::show(ui, session, &mut self.fit, &self.preferences, orders);
        }
        level::show_notes(ui, session, orders);
    }
}

fn tour_button(ui: &mut Ui, orders: &mut Orders) {
    let tour = Button::new(RichText::new("Guided tour").size(15.0).color(Color32::BLACK));
    let tour = ui.add_sized([ui.available_width(), 28.0], tour.fill(palette::PUSH));
    orders.on_click(tour.on_hover_text("Two minutes on how it works."), Command::Tour);
    ui.add_space(4.0);
}

fn header(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.heading(RichText::new("zwalk").strong());
        from_right(ui, |ui| {
            let open = ui
                .button("Open…")
                .on_hover_text("A level or a route. Ctrl+O, or drop a file here.");
            orders.on_click(open, Command::Browse);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.add(egui::Label::new(session.world.stage.level.heading()).truncate());
            });
        });
    });
    ui.label("Walk any 3D level, with no collision mesh.");
    ui.separator();
}
