//! How the level is read: its scale, its up axis, its start and its doors; and its warnings.

use egui::{Button, RichText, Ui};

use super::fit::Fit;
use super::style::{Orders, copy_button};
use crate::app::command::{Adjustment, Command};
use crate::app::output::harmless;
use crate::app::preferences::Preferences;
use crate::app::session::Session;
use crate::options::Options;
use crate::render::palette;

pub fn show(
    ui: &mut Ui,
    session: &Session,
    fit: &mut Fit,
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
    fit.show_rows(ui, session, orders);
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
