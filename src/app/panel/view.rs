//! The options of the camera, the mouse and the picture, and the switches of an author's tools.

use egui::{Button, Slider, Ui};

use super::style::Orders;
use crate::app::camera::Person;
use crate::app::command::{Command, Relocation};
use crate::app::diagrams::legend;
use crate::app::preferences::{Preferences, SENSITIVITY};
use crate::app::session::Session;
use crate::app::view::entities;
use crate::app::view::entities::Switches;
use crate::formats::Format;
use crate::render::QUALITIES;
use crate::render::camera::FIELD_OF_VIEW;

pub fn show(ui: &mut Ui, session: &Session, preferences: &mut Preferences) {
    ui.horizontal(|ui| {
        for (name, person) in [("Third person", Person::Third), ("First person", Person::First)] {
            ui.selectable_value(&mut preferences.view, person, name).on_hover_text("Key V.");
        }
    });
    ui.spacing_mut().slider_width = 82.0;
    egui::Grid::new("view").spacing([6.0, 3.0]).show(ui, |ui| {
        let label = ui.label("Field of view").on_hover_text("From side to side.");
        let mut degrees = preferences.fov.unwrap_or(session.follower.camera.lens.degrees());
        let slider = Slider::new(&mut degrees, FIELD_OF_VIEW).suffix("°").max_decimals(0);
        let slider = slider.clamping(egui::SliderClamping::Edits).update_while_editing(false);
        if ui.add(slider).labelled_by(label.id).changed() {
            preferences.fov = Some(degrees);
        }
        let usual = ui.add_enabled(preferences.fov.is_some(), Button::new("Auto").small());
        preferences.fov.take_if(|_| usual.on_hover_text("A wider window sees more.").clicked());
        ui.end_row();
        let label = ui.label("Mouse speed");
        let slider = Slider::new(&mut preferences.sensitivity, SENSITIVITY).logarithmic(true);
        ui.add(slider.max_decimals(2)).labelled_by(label.id);
        ui.end_row();
    });
    ui.checkbox(&mut preferences.invert_y, "Invert the mouse's Y");
    ui.horizontal(|ui| {
        ui.label("Quality");
        ui.selectable_value(&mut preferences.quality, None, "auto")
            .on_hover_text("Drops a grade while frames are slow.");
        for (name, quality) in QUALITIES {
            ui.selectable_value(&mut preferences.quality, Some(quality), name);
        }
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut preferences.lit, "Light and shadows");
        if session.world.stage.level.format != Format::Map {
            ui.checkbox(&mut preferences.grid, "Grid")
                .on_hover_text("Metres, on untextured surfaces.");
        }
    });
}

pub fn show_tools(ui: &mut Ui, session: &Session, switches: &mut Switches, orders: &mut Orders) {
    let level = &session.world.stage.level;
    ui.horizontal_wrapped(|ui| {
        let point = Button::new("Point and measure").selected(session.tools.pointing.is_on);
        orders.on_click(ui.add(point).on_hover_text("Key I."), Command::TogglePointing);
        let record = Button::new("Record").selected(session.recording.is_some());
        let tip = "Writes your walk as a route, from here. Doors and lifts begin again. Key F9.";
        orders.on_click(ui.add(record).on_hover_text(tip), Command::ToggleRecording);
        let next = ui.add_enabled(level.scenario.starts.len() > 1, Button::new("Next start"));
        orders.on_click(next.on_hover_text("Key N."), Command::Move(Relocation::ToNextStart));
    });
    if level.format != Format::Map {
        return;
    }
    let doors = ui.checkbox(&mut { session.tools.holds_doors_open }, "Hold every door open");
    orders.on_click(doors, Command::ToggleDoors);
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut switches.entities, "Entities");
        ui.checkbox(&mut switches.lights, "Lights");
        ui.checkbox(&mut switches.triggers, "Triggers");
        ui.checkbox(&mut switches.clip, "Clip brushes");
        ui.checkbox(&mut switches.arrows, "Arrows to targets");
    });
    if switches.entities {
        legend(ui, &entities::LEGEND);
    }
}
