//! The options of the camera, the mouse and the picture, and the switches of an author's tools.

use egui::{Button, Slider, Ui};

use super::style::{Orders, tip};
use crate::app::camera::Person;
use crate::app::command::{Command, Relocation};
use crate::app::diagrams::legend;
use crate::app::preferences::{Preferences, SENSITIVITY};
use crate::app::session::Session;
use crate::app::view::entities;
use crate::app::view::entities::Switches;
use crate::formats::Format;
use crate::geometry::{heading, yaw_of};
use crate::render::QUALITIES;
use crate::render::camera::FIELD_OF_VIEW;
use crate::render::light::daylight;

pub fn show(ui: &mut Ui, session: &Session, preferences: &mut Preferences) {
    ui.horizontal(|ui| {
        for (name, person) in [("Third person", Person::Third), ("First person", Person::First)] {
            tip(ui.selectable_value(&mut preferences.view, person, name), "Key {V}.");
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
    ui.checkbox(&mut preferences.invert_y, "Invert up and down");
    ui.horizontal(|ui| {
        ui.label("Quality");
        ui.selectable_value(&mut preferences.quality, None, "auto")
            .on_hover_text("Lowers the quality while frames are slow.");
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

/// `dragged` holds the sun's bearing and height while a slider is held. The sun moves only on release,
/// because each move needs a bake.
pub fn show_light(
    ui: &mut Ui,
    session: &Session,
    dragged: &mut Option<[f64; 2]>,
    orders: &mut Orders,
) {
    let sun = session.towards_sun.unwrap_or(daylight(&session.world.stage.level).towards_sun);
    let now = [(-yaw_of(sun).to_degrees()).rem_euclid(360.0), sun.y.asin().to_degrees()];
    let ([mut bearing, mut height], mut stops) =
        (dragged.take().unwrap_or(now), session.picture.exposure);
    let mut is_held = false;
    egui::Grid::new("light").spacing([6.0, 3.0]).show(ui, |ui| {
        let rows = [
            (
                "Exposure",
                Slider::new(&mut stops, -3.0..=3.0).fixed_decimals(1),
                "In stops: each doubles the light.",
            ),
            (
                "Sun from",
                Slider::new(&mut bearing, 0.0..=360.0).suffix("°").max_decimals(0),
                "Clockwise from the top of the layer's picture.",
            ),
            (
                "Sun height",
                Slider::new(&mut height, 0.0..=89.0).suffix("°").max_decimals(0),
                "Over the horizon.",
            ),
        ];
        for (name, slider, meaning) in rows {
            let (label, slider) = (
                ui.label(name),
                slider.clamping(egui::SliderClamping::Edits).update_while_editing(false),
            );
            is_held |= ui
                .add(slider)
                .labelled_by(label.id)
                .on_hover_text(meaning)
                .is_pointer_button_down_on();
            ui.end_row();
        }
    });
    orders.0.extend((stops != session.picture.exposure).then_some(Command::Expose(stops)));
    if is_held {
        *dragged = Some([bearing, height]);
    } else if [bearing, height] != now {
        let (rise, run) = height.to_radians().sin_cos();
        orders.0.push(Command::MoveSun(Some((heading(-bearing.to_radians()) * run).with_y(rise))));
    }
    let is_changed = session.towards_sun.is_some() || stops != 0.0;
    if ui.add_enabled(is_changed, Button::new("The level's own light")).clicked() {
        orders.0.extend([Command::Expose(0.0), Command::MoveSun(None)]);
    }
}

/// What can be done with any level.
pub fn show_tools(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    ui.horizontal_wrapped(|ui| {
        let point = Button::new("Point and measure").selected(session.tools.pointing.is_on);
        orders.on_click(
            tip(
                ui.add(point),
                "Says what is under the pointer, and measures between two clicks. Key {I}.",
            ),
            Command::TogglePointing,
        );
        let present = ui
            .button("Present")
            .on_hover_text("Shows the place and nothing else. F5, and Esc to come back.");
        orders.on_click(present, Command::TogglePresenting);
        let record = Button::new("Record").selected(session.routes.recording.is_some());
        let meaning = "Writes your walk as a route, from here. Doors and lifts begin again. F9.";
        orders.on_click(ui.add(record).on_hover_text(meaning), Command::ToggleRecording);
        if session.world.stage.level.scenario.starts.len() > 1 {
            let next =
                tip(ui.button("Next viewpoint"), "The level's next start or camera. Key {N}.");
            orders.on_click(next, Command::Move(Relocation::ToNextStart));
        }
    });
}

/// How a map is played. All of it is remembered.
pub fn show_playing(
    ui: &mut Ui,
    session: &Session,
    preferences: &mut Preferences,
    orders: &mut Orders,
) {
    ui.horizontal(|ui| {
        let rules = ui.checkbox(&mut session.world.game.is_played(), "Game rules");
        orders.on_click(
            tip(rules, "Move as the game does, with its keys and its dangers. Key {G}."),
            Command::SwitchRules,
        );
        ui.checkbox(&mut preferences.always_run, "Always run").on_hover_text("Shift then walks.");
        ui.checkbox(&mut preferences.map_units, "Map units")
            .on_hover_text("Lengths as your editor has them, and not in metres.");
    });
}

/// What a map holds besides its walls.
pub fn show_entities(ui: &mut Ui, session: &Session, switches: &mut Switches, orders: &mut Orders) {
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut switches.entities, "Entities");
        ui.checkbox(&mut switches.lights, "Lights");
        ui.checkbox(&mut switches.triggers, "Triggers");
        ui.checkbox(&mut switches.clip, "Clip brushes");
        ui.checkbox(&mut switches.arrows, "Arrows to targets");
    });
    let doors = ui.checkbox(&mut { session.tools.holds_doors_open }, "Hold every door open");
    orders.on_click(doors, Command::ToggleDoors);
    legend(ui, &entities::legend(&session.world, *switches));
}
