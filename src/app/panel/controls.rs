//! The controls of the method.

use std::ops::RangeInclusive;

use egui::{Button, Slider, SliderClamping, Ui};

use super::style::{Orders, from_right};
use crate::app::command::{Command, Tuning};
use crate::app::session::Session;
use crate::settings::{CELL, HEIGHT, KRUG_W, Mode, Rules, SLOPE, SPACING, STEP, Settings};

pub fn show(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let wanted = session.world.wanted();
    ui.horizontal(|ui| modes(ui, session, orders));
    ui.small("Classic, as published, looks only down and misses tall thin walls; solid also looks up, and outlines them.");
    let mut edited = wanted;
    let grid = egui::Grid::new("settings").num_columns(3).spacing([6.0, 3.0]);
    grid.show(ui, |ui| sliders(ui, &mut edited));
    if wanted.mode == Mode::Solid && wanted.spacing >= wanted.max_spacing() {
        let offer = ui.link("Solid mode stops at height - step. Switch to classic");
        orders.on_click(offer, Command::Tune(Tuning::SwitchMode));
    }
    if edited != wanted {
        orders.0.push(Command::Tune(Tuning::Set(edited)));
    }
}

fn modes(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let wanted = session.world.wanted();
    for (name, mode) in [("Solid", Mode::Solid), ("Classic", Mode::Classic)] {
        let button = ui.add(Button::new(name).selected(wanted.mode == mode));
        if button.on_hover_text("M switches the mode.").clicked() && wanted.mode != mode {
            orders.0.push(Command::Tune(Tuning::SwitchMode));
        }
    }
    from_right(ui, |ui| {
        let reset = ui.add_enabled(wanted != session.tuner.defaults, Button::new("Reset"));
        let reset = reset.on_hover_text("Back to the settings that the level opened with.");
        orders.on_click(reset, Command::Tune(Tuning::Reset));
        if let Some(done) = session.world.recapture() {
            ui.add(egui::ProgressBar::new(done).text("Recapturing"));
        } else if wanted.player.is_some() || wanted.rules == Rules::Game {
            let rules = ui.add(Button::new("Game rules").selected(wanted.rules == Rules::Game));
            let tip = "Move as the game does, with its keys and its dangers. Key G.";
            orders.on_click(rules.on_hover_text(tip), Command::SwitchRules);
        }
    });
}

fn sliders(ui: &mut Ui, settings: &mut Settings) {
    let (width, max_spacing, gap) =
        (format!("{:.2} m wide", settings.width()), settings.max_spacing(), *SPACING.start());
    let (heights, steps) = (
        HEIGHT.start().max(settings.step + gap)..=*HEIGHT.end(),
        *STEP.start()..=STEP.end().min(settings.height - gap),
    );
    // A game's box keeps its width, so its cell follows KRUG_W.
    let is_box = settings.game().is_some();
    ui.spacing_mut().slider_width = 74.0;
    let rows = [
        (
            "KRUG_W",
            Slider::new(&mut settings.krug_w, KRUG_W),
            width.as_str(),
            "Cells along the side of the collision circle's array. The body is one cell less across. Keys [ and ].",
        ),
        (
            "Spacing",
            metres(&mut settings.spacing, gap..=max_spacing, 2),
            "",
            "The distance between layers. Closer layers cost more shots and more memory. Keys - and =.",
        ),
        (
            "Cell",
            metres(&mut settings.cell, CELL, 4).logarithmic(true),
            width.as_str(),
            "The side of one texel of a layer. Walls are known to about a cell.",
        ),
        (
            "Step",
            metres(&mut settings.step, steps, 4),
            "",
            "The highest ledge that is climbed. Anything higher is a wall.",
        ),
        (
            "Height",
            metres(&mut settings.height, heights, 2),
            "",
            "The body's height. Anything lower overhead is a wall.",
        ),
        (
            "Slope",
            Slider::new(&mut settings.slope, SLOPE).suffix("°").max_decimals(1),
            "",
            "The steepest slope that is climbed.",
        ),
    ];
    for (name, slider, note, tip) in rows {
        let label = ui.label(name).on_hover_text(tip);
        let slider = slider.clamping(SliderClamping::Edits).update_while_editing(false);
        ui.add_enabled(!(is_box && name == "Cell"), slider)
            .labelled_by(label.id)
            .on_hover_text(tip);
        ui.small(note);
        ui.end_row();
    }
}

fn metres(value: &mut f64, range: RangeInclusive<f64>, decimals: usize) -> Slider<'_> {
    Slider::new(value, range).suffix(" m").min_decimals(2).max_decimals(decimals)
}
