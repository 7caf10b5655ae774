//! How the level is read: its scale, its up axis, its start and its doors; and its warnings.

use egui::{Button, RichText, Ui};

use super::style::{Orders, copy_button};
use crate::app::command::{Adjustment, Command};
use crate::app::output::harmless;
use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::geometry::UP_AXES;
use crate::level::Level;
use crate::options::Options;
use crate::render::palette;
use crate::settings::name_of;

#[derive(Default)]
pub struct LevelForm {
    /// The scale while it is being dragged or typed.
    scale: f64,
}

impl LevelForm {
    pub fn of(level: &Level) -> Self {
        Self { scale: level.placement.scale }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        preferences: &Preferences,
        orders: &mut Orders,
    ) {
        let (level, source) = (&session.world.stage.level, &session.options);
        let mut adjustments = Vec::new();
        if level.choices.is_some() {
            let mut auto = source.is_auto();
            let switch = ui.checkbox(&mut auto, "Choose scale, start and doors for me");
            adjustments.extend(switch.changed().then_some(Adjustment::Auto(auto)));
        }
        ui.horizontal(|ui| {
            adjustments.extend(self.scale_and_axis(ui, level));
            if session.doubts_scale() {
                let doubt = ui.link(RichText::new("A guess").color(palette::UNREACHED));
                orders.on_click(
                    doubt.on_hover_text("Measure something whose size you know."),
                    Command::Measure,
                );
            }
        });
        ui.horizontal(|ui| {
            let can_start = session.world.game.motion().grounded && !session.world.game.flying;
            let start = ui.add_enabled(can_start, Button::new("Start here"));
            adjustments.extend(start.clicked().then_some(Adjustment::StartHere));
            let is_remembered = preferences.changes(source.path.as_deref()).is_some();
            let forget = ui.add_enabled(is_remembered, Button::new("Forget changes"));
            let forget = forget.on_hover_text("What you change here is remembered for this level.");
            adjustments.extend(forget.clicked().then_some(Adjustment::Forget));
            copy_button(ui, "Copy as flags", &command_line(&session.pinned_options()));
        });
        orders.0.extend(adjustments.into_iter().map(Command::Adjust));
    }

    fn scale_and_axis(&mut self, ui: &mut Ui, level: &Level) -> Option<Adjustment> {
        let (label, speed) = (ui.label("Scale"), self.scale / 100.0);
        let scale = egui::DragValue::new(&mut self.scale).range(crate::options::SCALE).speed(speed);
        let scale = ui.add(scale.max_decimals(6).update_while_editing(false));
        let scale = scale.labelled_by(label.id).on_hover_text("Metres in a unit of the file.");
        // Each change reads the level again, so a drag counts when it ends.
        let is_final = scale.drag_stopped() || scale.changed() && !scale.dragged();
        let mut change = (is_final && self.scale != level.placement.scale)
            .then_some(Adjustment::Scale(self.scale));
        ui.label("Up is").on_hover_text("The file's axis that points up.");
        let axes = egui::ComboBox::from_id_salt("up")
            .width(44.0)
            .selected_text(name_of(&UP_AXES, &level.placement.up).to_uppercase());
        axes.show_ui(ui, |ui| {
            for (name, up) in UP_AXES {
                if ui.selectable_label(level.placement.up == up, name.to_uppercase()).clicked()
                    && level.placement.up != up
                {
                    change = Some(Adjustment::UpAxis(up));
                }
            }
        });
        change
    }
}

/// What is known of the level, and what it was told to pass or hide.
pub fn show_notes(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let (level, source, mut adjustments) =
        (&session.world.stage.level, &session.options, Vec::new());
    let (count, size) = (level.triangle_count(), level.bounds.size());
    ui.small(format!(
        "{count} triangles; {:.1} x {:.1} m, and {:.1} m tall.",
        size.x, size.z, size.y
    ));
    level.chosen.iter().for_each(|chosen| _ = ui.small(format!("Chosen for it: {chosen}.")));
    for name in &source.pass {
        let through = ui.checkbox(&mut true, format!("Walk through {}", harmless(name)));
        adjustments.extend(through.changed().then(|| Adjustment::Pass(name.clone(), false)));
    }
    for name in &source.hide {
        let hidden = ui.checkbox(&mut true, format!("Hide {}", harmless(name)));
        adjustments.extend(hidden.changed().then(|| Adjustment::Hide(name.clone(), false)));
    }
    for warning in session.world.warnings() {
        ui.label(RichText::new(warning).small().color(palette::UNREACHED));
    }
    orders.0.extend(adjustments.into_iter().map(Command::Adjust));
}

/// The flags for these options, safe in any shell. Quoting differs from shell to shell, so in a
/// name, which is a pattern, a wildcard stands for whatever one of them might act on.
fn command_line(options: &Options) -> String {
    let word = |(name, value): (&str, String)| match name {
        "pass" | "hide" => {
            let is_plain = |c: char| c.is_alphanumeric() || " _-.,+#:/".contains(c);
            format!("--{name} \"{}\"", value.replace(|c| !is_plain(c), "*"))
        }
        _ if value.is_empty() => format!("--{name}"),
        _ => format!("--{name} {value}"),
    };
    Vec::from_iter(options.flags().map(word)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_the_level_cannot_command_a_shell() {
        let mut options = Options { scale: Some(0.01), ..Options::default() };
        options.pass.push("Door \"$(x)`y`\n%z%!;'".into());
        assert_eq!(command_line(&options), "--scale 0.01 --pass \"Door ***x**y***z****\"");
    }
}
