//! The switch for the reach overlay, and what it has found.

use egui::Ui;

use super::style::{ERROR, Orders};
use crate::app::command::{Command, Relocation};
use crate::app::session::Session;

const FALLS_LISTED: usize = 30;

pub fn show(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let toggle = ui.checkbox(&mut session.tools.reach.is_some(), "Show where you can reach");
    let tip = "Floods the level from the start by walking, dropping, lifts and teleporters, with every door open.";
    orders.on_click(toggle.on_hover_text(tip), Command::ToggleReach);
    let Some(overlay) = &session.tools.reach else { return };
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
            ERROR,
            "The flood stopped short at the memory budget, so more may be reachable.",
        );
    }
    ui.small("Click the map, or a way out, to go there.");
    for &fall in overlay.falls.iter().take(FALLS_LISTED) {
        let link = ui.link(format!("Way out at {:.1}, {:.1}, {:.1}", fall.x, fall.y, fall.z));
        orders.on_click(link, Command::Move(Relocation::To(fall)));
    }
}
