//! The panel, from top to bottom.

use egui::{Button, RichText, Ui};

use super::chooser::Choice;
use super::state::{Panel, WIDTH};
use super::style::{Orders, fold, from_right};
use super::{check, controls, crowd, layer, reach, view};
use crate::app::command::Command;
use crate::app::diagrams::Lesson;
use crate::app::loader::Opening;
use crate::app::session::Session;
use crate::app::tour::CAFE_TITLE;
use crate::render::palette;

impl Panel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: Option<&mut Session>,
        opening: Option<&Opening>,
    ) -> Vec<Command> {
        let mut orders = Orders::default();
        let Some(session) = session else {
            egui::CentralPanel::default()
                .show(ui, |ui| opening.map(|opening| self.opening.show(ui, opening)));
            return orders.0;
        };
        if !self.hidden {
            egui::Panel::left("panel").exact_size(WIDTH).resizable(false).show(ui, |ui| {
                let scroller = egui::ScrollArea::vertical().auto_shrink(false);
                scroller.show(ui, |ui| self.sections(ui, session, &mut orders));
            });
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

    fn sections(&mut self, ui: &mut Ui, session: &Session, orders: &mut Orders) {
        ui.add_space(4.0);
        ui.horizontal(|ui| heading(ui, session, orders));
        ui.separator();
        check::show(ui, session, orders);
        controls::show(ui, session, orders);
        ui.separator();
        self.layer.show(ui, &session.world, &mut self.overlay, self.frame_time, orders);
        ui.add(
            egui::Label::new(RichText::new(format!("Drawn by {}", self.renderer)).small())
                .truncate(),
        );
        ui.separator();
        self.method(ui, session, orders);
        ui.separator();
        crowd::show(ui, &session.crowd, orders);
        reach::show(ui, session, orders);
        let title = match session.world.warnings().count() {
            0 => "Level".into(),
            1 => "Level (1 warning)".into(),
            warnings => format!("Level ({warnings} warnings)"),
        };
        fold(ui, "level", title, |ui| self.level.show(ui, session, &self.preferences, orders));
        fold(ui, "tools", "Tools", |ui| {
            view::show_tools(ui, session, &mut self.preferences.show, orders)
        });
        fold(ui, "view", "View and mouse", |ui| view::show(ui, session, &mut self.preferences));
        fold(ui, "tiles", "Tiles held", |ui| layer::show_tiles(ui, &session.world));
    }

    fn method(&mut self, ui: &mut Ui, session: &Session, orders: &mut Orders) {
        ui.horizontal(|ui| {
            ui.strong("How it works");
            let in_cafe = session.world.stage.level.title.as_deref() == Some(CAFE_TITLE);
            let tour = Button::new(RichText::new("Guided tour").color(palette::PUSH));
            let tour =
                ui.add_enabled(in_cafe, tour).on_disabled_hover_text("The tour is of the café.");
            orders.on_click(tour, Command::Tour);
            orders.on_click(ui.button("Replay capture"), Command::Replay);
        });
        ui.horizontal(|ui| {
            for (name, lesson) in [
                ("Layer stack", Lesson::Stack),
                ("Circle", Lesson::Circle),
                ("Side section", Lesson::Section),
            ] {
                let shown = self.lesson == Some(lesson);
                if ui.add(Button::new(name).selected(shown)).clicked() {
                    self.lesson = (!shown).then_some(lesson);
                }
            }
        });
    }
}

fn heading(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    ui.heading(RichText::new("zwalk").strong());
    from_right(ui, |ui| {
        let open =
            ui.button("Open…").on_hover_text("A level or a route. Ctrl+O, or drop a file here.");
        orders.on_click(open, Command::Browse);
        check::button(ui, session, orders);
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.add(egui::Label::new(session.world.stage.level.heading()).truncate());
        });
    });
}
