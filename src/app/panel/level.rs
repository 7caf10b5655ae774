//! The panel's parts for a level's author: reach, opening, scale and warnings.

use egui::Ui;

use crate::app::Command;
use crate::app::session::Session;
use crate::level::{Level, UP_AXES, Up, limits, text};
use crate::render::palette;

const FALLS_LISTED: usize = 30;

#[derive(Default)]
pub struct LevelForm {
    path: String,
    scale: f64,
    up: Up,
}

impl LevelForm {
    pub fn of(level: &Level) -> Self {
        Self { path: String::new(), scale: level.scale, up: level.up }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        hold_doors_open: &mut bool,
        commands: &mut Vec<Command>,
    ) {
        let level = &session.world.stage.level;
        ui.horizontal(|ui| {
            commands.extend(
                ui.button("Open…")
                    .on_hover_text("Or drop a file on the window.")
                    .clicked()
                    .then_some(Command::Browse),
            );
            commands.extend(ui.button("Café").clicked().then_some(Command::Open(None)));
            let field =
                ui.add(egui::TextEdit::singleline(&mut self.path).hint_text("or type a path"));
            if field.lost_focus()
                && ui.input(|input| input.key_pressed(egui::Key::Enter))
                && !self.path.trim().is_empty()
            {
                commands.push(Command::Open(Some(text::unquoted(&self.path).into())));
            }
        });
        ui.horizontal(|ui| {
            let (label, speed) = (ui.label("Scale"), self.scale / 100.0);
            let scale = egui::DragValue::new(&mut self.scale)
                .range(limits::SCALE)
                .speed(speed)
                .max_decimals(6);
            ui.add(scale).labelled_by(label.id).on_hover_text("Metres in a unit of the file.");
            UP_AXES.into_iter().for_each(|(name, up)| {
                _ = ui.selectable_value(&mut self.up, up, format!("{} up", name.to_uppercase()))
            });
            let apply = ui.add_enabled(
                (self.scale, self.up) != (level.scale, level.up),
                egui::Button::new("Apply"),
            );
            commands.extend(apply.clicked().then_some(Command::Rescale(self.scale, self.up)));
        });
        let size = level.bounds.size();
        ui.small(format!(
            "{} triangles; {:.1} x {:.1} m, {:.1} m tall",
            level.triangle_count(),
            size.x,
            size.z,
            size.y
        ));
        ui.checkbox(hold_doors_open, "Hold every door open");
        session.world.warnings().for_each(|warning| {
            _ = ui.label(egui::RichText::new(warning).small().color(palette::UNREACHED))
        });
    }
}

pub fn show_reach(ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
    let toggle = ui.checkbox(&mut session.reach.is_some(), "Show where you can reach");
    let tip = "Floods the level from the start by walking, dropping, lifts and teleporters, with every door open.";
    commands.extend(toggle.on_hover_text(tip).clicked().then_some(Command::ToggleReach));
    let Some(overlay) = &session.reach else { return };
    let area = overlay.reach.area();
    if !overlay.finished {
        ui.horizontal(|ui| (ui.spinner(), ui.label(format!("Flooding: {area:.0} m² so far"))));
        return;
    }
    ui.label(match overlay.falls.len() {
        0 => format!("{area:.0} m² of floor, and no way out of the level."),
        ways => format!("{area:.0} m² of floor. Ways out of the level: {ways}."),
    });
    if overlay.reach.stopped_short {
        ui.colored_label(
            super::ERROR,
            "The flood stopped short at the memory budget, so more may be reachable.",
        );
    }
    ui.small("Click the map, or a way out, to go there.");
    for &fall in overlay.falls.iter().take(FALLS_LISTED) {
        let link = ui.link(format!("Way out at {:.1}, {:.1}, {:.1}", fall.x, fall.y, fall.z));
        commands.extend(link.clicked().then_some(Command::GoTo(fall)));
    }
}
