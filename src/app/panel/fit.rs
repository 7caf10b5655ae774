//! Fitting the place to the figure: a slider that resizes it, a button that turns it, and the card that
//! offers both when they are guesses.

use egui::{Button, Color32, Response, RichText, Slider, SliderClamping, Ui};

use super::style::{Orders, card_frame, from_right};
use crate::app::command::{Adjustment, Command};
use crate::app::session::Session;
use crate::geometry::{Placement, UP_AXES, Up};
use crate::guess::to_figures;
use crate::level::Level;
use crate::level::units::rounded;
use crate::options::SCALE;
use crate::render::palette;
use crate::settings::name_of;

/// From the slider's middle to either end, the place doubles or halves this many times.
const DOUBLINGS: f64 = 4.0;
/// In points.
const CARD_WIDTH: f32 = 340.0;
const LAST_LABEL_WIDTH: f32 = 48.0;
const TITLE_TEXT: f32 = 15.0;

#[derive(Default)]
pub struct Fit {
    /// The scale that is being dragged to in this frame.
    pub dragged: Option<f64>,
    /// The same for the last frame.
    last_dragged: Option<f64>,
    /// The scale that the level was opened with, and the one at the slider's middle.
    first_scale: f64,
    middle: f64,
    /// The up axes, the likeliest first, and how many of them have been stepped through.
    axes: Vec<Up>,
    turns: usize,
}

impl Fit {
    pub fn of(level: &Level) -> Self {
        let Placement { scale, up, .. } = level.placement;
        let mut axes = UP_AXES.map(|axis| axis.1);
        // A scan is most often wrong by being upside down, and a mesh by a mix-up of Y and Z.
        let flipped = |other: &Up| other.turn().row(1) == -up.turn().row(1);
        axes.sort_by_key(|other| match other {
            _ if *other == up => 0,
            _ if flipped(other) && level.scan.is_some() => 1,
            Up::Y | Up::Z => 2,
            Up::MinusY | Up::MinusZ => 3,
            Up::X | Up::MinusX => 4,
        });
        Self { first_scale: scale, middle: scale, axes: axes.into(), ..Self::default() }
    }

    /// Call this before each frame's controls. A drag whose control is no longer shown is thus dropped.
    pub fn begin_frame(&mut self) {
        self.last_dragged = self.dragged.take();
    }

    /// Asks whether the guesses are right. They cannot be confirmed while a change `is_pending`.
    pub fn show_card(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        is_pending: bool,
        orders: &mut Orders,
    ) {
        card_frame().show(ui, |ui| {
            ui.set_width(ui.available_width().min(CARD_WIDTH));
            ui.label(RichText::new("Does this look right?").size(TITLE_TEXT).color(Color32::WHITE));
            let height = rounded(session.world.settings().height, 1);
            ui.label(format!(
                "The size of this place, and which way is up, are guesses. The figure is {height} m tall."
            ));
            ui.add_space(4.0);
            self.show_slider(ui, session, orders);
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                self.show_turn(ui, &session.world.stage.level, orders);
                let measure = ui.button("Measure").on_hover_text("Type the true length of a door.");
                orders.on_click(measure, Command::Measure);
                from_right(ui, |ui| {
                    let keep = Button::new(RichText::new("Looks right").color(Color32::BLACK));
                    let keep = ui.add_enabled(!is_pending, keep.fill(palette::PUSH));
                    let keep = keep.on_hover_text("Remembers this, and does not ask again.");
                    orders.on_click(keep, Command::Adjust(Adjustment::Confirm));
                    let growth = to_figures(self.scale(session) / self.first_scale, 2);
                    if growth != 1.0 {
                        ui.label(format!("× {growth}"));
                    }
                });
            });
        });
    }

    /// The same controls for the panel, with the scale as a number.
    pub fn show_rows(&mut self, ui: &mut Ui, session: &Session, orders: &mut Orders) {
        let level = &session.world.stage.level;
        self.show_slider(ui, session, orders);
        ui.horizontal(|ui| {
            let (label, mut scale) = (ui.label("Scale"), self.scale(session));
            let speed = scale / 100.0;
            let field = egui::DragValue::new(&mut scale).range(SCALE).speed(speed);
            let field = ui.add(field.max_decimals(6).update_while_editing(false));
            let field = field.labelled_by(label.id).on_hover_text("Metres in a unit of the file.");
            self.follow(&field, scale, session, orders);
            self.show_turn(ui, level, orders);
            ui.label(format!("{} is up", name_of(&UP_AXES, &level.placement.up).to_uppercase()));
        });
    }

    /// The scale that the controls show.
    fn scale(&self, session: &Session) -> f64 {
        self.last_dragged
            .unwrap_or(session.trial_scale.unwrap_or(session.world.stage.level.placement.scale))
    }

    fn show_slider(&mut self, ui: &mut Ui, session: &Session, orders: &mut Orders) {
        // A handle that is let go at an end returns to the middle, so that it can be dragged farther.
        let is_at_end = (self.scale(session) / self.middle).log2().abs() > 0.98 * DOUBLINGS;
        if is_at_end && self.last_dragged.is_none() {
            self.middle = self.scale(session);
        }
        let mut doublings = (self.scale(session) / self.middle).log2();
        ui.horizontal(|ui| {
            let label = ui.label("Smaller");
            ui.spacing_mut().slider_width = ui.available_width() - LAST_LABEL_WIDTH;
            let slider = Slider::new(&mut doublings, -DOUBLINGS..=DOUBLINGS).show_value(false);
            let slider = slider.clamping(SliderClamping::Edits).smart_aim(false);
            let slider = ui.add(slider.trailing_fill(false)).labelled_by(label.id);
            ui.label("Larger");
            let scale =
                to_figures(self.middle * doublings.exp2(), 3).clamp(*SCALE.start(), *SCALE.end());
            self.follow(&slider, scale, session, orders);
        });
    }

    /// A drag only changes the picture. The level is placed again when it ends.
    fn follow(&mut self, control: &Response, scale: f64, session: &Session, orders: &mut Orders) {
        let is_new =
            scale != session.world.stage.level.placement.scale || session.trial_scale.is_some();
        if control.dragged() {
            self.dragged = Some(scale);
        } else if (control.drag_stopped() || control.changed()) && is_new {
            orders.0.push(Command::Adjust(Adjustment::Scale(scale)));
        }
    }

    fn show_turn(&mut self, ui: &mut Ui, level: &Level, orders: &mut Orders) {
        let turn = ui.button("Turn it over");
        if turn.on_hover_text("Puts another side up. Each click tries the next.").clicked() {
            let axis = |turns: usize| self.axes[turns % self.axes.len()];
            let turns = self.turns + if axis(self.turns + 1) == level.placement.up { 2 } else { 1 };
            orders.0.push(Command::Adjust(Adjustment::UpAxis(axis(turns))));
            self.turns = turns;
        }
    }
}
