//! The controls of the body and its layers, and the crowd's.

use egui::{Button, Slider, SliderClamping, Ui};

use super::style::{Lengths, Orders, tip};
use crate::app::command::{Command, Tuning};
use crate::app::crowd::LiveCrowd;
use crate::app::session::Session;
use crate::play::crowd::MOST_BODIES;
use crate::settings::{CELL, Edges, HEIGHT, KRUG_W, Mode, SLOPE, SPACING, STEP, Settings};
use crate::walk::TICK;

/// In points. The columns never change, so that no slider moves while it is dragged.
const NAME_WIDTH: f32 = 54.0;
const SLIDER_WIDTH: f32 = 78.0;
const MODES_MEANING: &str = "Classic is the original method: it only looks down, so it cannot jump, and \
                             walks through thin walls. Solid never does. Key {M}.";
const BODIES: [(&str, Option<Settings>, &str); 4] = [
    ("Usual", None, "The level's own body."),
    ("Person", Some(Settings::PERSON), "0.4 m wide and 1.7 m high, for steps of 30 cm."),
    (
        "Wheelchair",
        Some(Settings::WHEELCHAIR),
        "0.8 m wide and 1.4 m high, for steps and drops of 2 cm and slopes of 1:12.",
    ),
    (
        "Robot",
        Some(Settings::ROBOT),
        "0.44 m wide and 0.5 m high, for steps and drops of 2 cm and slopes of 10°.",
    ),
];

fn row(ui: &mut Ui, name: &str, slider: Slider, note: &str, meaning: &str) {
    ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = SLIDER_WIDTH;
        ui.spacing_mut().item_spacing.x = 6.0;
        let label = name_of_row(ui, name, meaning);
        let slider = slider.clamping(SliderClamping::Edits).update_while_editing(false);
        tip(ui.add(slider).labelled_by(label), meaning);
        note_of_row(ui, note);
    });
}

fn name_of_row(ui: &mut Ui, name: &str, meaning: &str) -> egui::Id {
    let label = ui.scope(|ui| {
        ui.set_min_width(NAME_WIDTH);
        tip(ui.label(name), meaning)
    });
    label.inner.id
}

fn note_of_row(ui: &mut Ui, note: &str) {
    ui.add(egui::Label::new(egui::RichText::new(note).small()).truncate());
}

/// Lets `edit` change the settings that are wanted.
fn editing(session: &Session, orders: &mut Orders, edit: impl FnOnce(&mut Settings)) {
    let mut edited = session.world.wanted();
    edit(&mut edited);
    orders
        .0
        .extend((edited != session.world.wanted()).then_some(Command::Tune(Tuning::Set(edited))));
}

/// A row of bodies to choose from. Under a game's rules the body is the game's own.
pub fn choose_body(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let chosen = session.options.preset;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        if session.world.is_box() {
            ui.disable();
        }
        name_of_row(ui, "Body", "Who walks the level.");
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = 3.0;
        for (name, preset, meaning) in BODIES {
            let button = ui.add(Button::new(name).selected(preset == chosen));
            let button = button.on_disabled_hover_text("Under game rules the body is the game's.");
            orders.on_click(button.on_hover_text(meaning), Command::ChooseBody(preset));
        }
    });
}

/// The two settings of the original method: KRUG_W and the spacing.
pub fn show_first(ui: &mut Ui, session: &Session, lengths: Lengths, orders: &mut Orders) {
    editing(session, orders, |settings| {
        let (width, most) = (
            lengths.text(settings.width()),
            Settings { spacing: f64::MAX, ..*settings }.fitted().spacing,
        );
        let meaning =
            "How many cells wide the body's circle is: krug means circle. Keys {[} and {]}.";
        row(
            ui,
            "KRUG_W",
            Slider::new(&mut settings.krug_w, KRUG_W),
            &format!("body {width} wide"),
            meaning,
        );
        let note = match session.world.recapture() {
            Some(done) => format!("capturing, {:.0}%", done * 100.0),
            None if session.world.settings().spacing < settings.spacing => {
                format!("{} crouched", lengths.text(session.world.settings().spacing))
            }
            None => format!("{} at most", lengths.text(most)),
        };
        let meaning = "The distance between layers. In solid mode one of them must cut through the body; classic mode has no such limit. Keys {-} and {=}.";
        row(
            ui,
            "Spacing",
            lengths.slider(&mut settings.spacing, *SPACING.start()..=most, 2),
            &note,
            meaning,
        );
    });
}

pub fn show_body(ui: &mut Ui, session: &Session, lengths: Lengths, orders: &mut Orders) {
    choose_body(ui, session, orders);
    editing(session, orders, |settings| {
        let gap = *SPACING.start();
        let heights = HEIGHT.start().max(settings.step + gap)..=*HEIGHT.end();
        let steps = *STEP.start()..=STEP.end().min(settings.height - gap);
        row(
            ui,
            "Height",
            lengths.slider(&mut settings.height, heights, 2),
            "",
            "The body's height. Anything lower overhead stops it.",
        );
        row(
            ui,
            "Step",
            lengths.slider(&mut settings.step, steps, 4),
            "highest climbed",
            "The highest ledge that is climbed. Anything higher is a wall.",
        );
        if settings.drop.is_finite() {
            let drop = lengths.slider(&mut settings.drop, STEP, 4);
            row(
                ui,
                "Drop",
                drop,
                "deepest taken",
                "The deepest drop that is taken. The body stops at a deeper one.",
            );
        }
        let slope = Slider::new(&mut settings.slope, SLOPE).suffix("°").max_decimals(1);
        row(ui, "Slope", slope, "steepest climbed", "The steepest slope that is climbed.");
        // A game's box keeps its width, so its cell follows KRUG_W.
        ui.add_enabled_ui(settings.game().is_none(), |ui| {
            let cell = lengths.slider(&mut settings.cell, CELL, 4).logarithmic(true);
            row(ui, "Cell", cell, "a layer's pixel", "The side of one pixel of a layer. Walls are known to about a cell, and the body grows with it.");
        });
        let mut is_walled = settings.edges == Edges::Wall;
        ui.checkbox(&mut is_walled, "Stop at the edge of the world")
            .on_hover_text("Where nothing at all lies below. A drop onto a floor is still a drop.");
        settings.edges = if is_walled { Edges::Wall } else { Edges::Drop };
    });
    let reset =
        ui.add_enabled(session.world.wanted() != session.tuner.defaults, Button::new("Reset"));
    orders.on_click(
        reset.on_hover_text("Back to the chosen body and its layers, as they began."),
        Command::Tune(Tuning::Reset),
    );
}

pub fn show_modes(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let now = session.world.wanted().mode;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        name_of_row(ui, "Mode", MODES_MEANING);
        for (name, mode) in [("Solid", Mode::Solid), ("Classic", Mode::Classic)] {
            let button = tip(ui.add(Button::new(name).selected(now == mode)), MODES_MEANING);
            if button.clicked() && now != mode {
                orders.0.push(Command::Tune(Tuning::SwitchMode));
            }
        }
        note_of_row(
            ui,
            if now == Mode::Solid { "no wall is crossed" } else { "the original; no jump" },
        );
    });
}

pub fn show_crowd(ui: &mut Ui, live: &LiveCrowd, orders: &mut Orders) {
    let mut size = live.size();
    let slider = Slider::new(&mut size, 0..=MOST_BODIES).logarithmic(true).smallest_positive(10.0);
    let meaning = "Small figures that wander, each a body as wide as yours on the same layers. They block nobody. Key {K}.";
    row(ui, "Crowd", slider, "more bodies", meaning);
    orders.0.extend((size != live.size()).then_some(Command::Crowd(size)));
    let cost = match live
        .bodies
        .as_ref()
        .map(|crowd| (crowd.members().len(), crowd.is_gathering(), live.cost))
    {
        None => "See how many can walk on the same layers.".into(),
        Some((0, false, _)) => "There is no floor here with room for them.".into(),
        Some((0, ..) | (.., None)) => "Finding places for them…".into(),
        Some((bodies, _, Some(cost))) => {
            format!(
                "Each step takes {:.2} µs a body: {:.1}% of one core in all.",
                cost * 1e6,
                cost * bodies as f64 / TICK * 100.0
            )
        }
    };
    ui.add(egui::Label::new(egui::RichText::new(cost).small()).truncate());
}
