//! The small display of a game: speed, health and keys; what a click would do; and how it ended.

use egui::{Align2, Color32, Context, Rect, RichText, Ui};

use super::style::{ERROR, MARGIN, Orders, area, card, card_frame, keyed};
use super::tags::{on_screen, paint_tag, scene_painter};
use crate::app::command::{Command, Relocation};
use crate::app::session::Session;
use crate::games::machine::Action;
use crate::render::palette;
use crate::walk::TICK;

/// Health below this is shown in red.
const LOW_HEALTH: i32 = 30;
/// Harm reddens the picture for `HARM_TIME` seconds. Losing `GREAT_HARM` health gives the full `HARM_OPACITY`.
const HARM_TIME: f32 = 0.5;
const GREAT_HARM: f32 = 25.0;
const HARM_OPACITY: f32 = 0.35;
/// In points.
const ENDING_WIDTH: f32 = 340.0;

/// A level that is for no game has nothing to show until game rules are asked for.
pub fn show(ui: &mut Ui, session: &Session) {
    let (game, player) = (&session.world.game, session.world.settings().player);
    if player.is_none() && !game.is_played() {
        return;
    }
    let speed = match player {
        Some(player) => {
            format!("Speed {:3.0} u/s", session.clock.speed(&session.world) / player.unit)
        }
        None => format!("Speed {:4.1} m/s", session.clock.speed(&session.world)),
    };
    card_frame().show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0 * MARGIN;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.horizontal(|ui| {
            ui.label(RichText::new(speed).monospace().color(Color32::WHITE));
            if let Some(health) = game.health() {
                let colour = if health < LOW_HEALTH { ERROR } else { Color32::WHITE };
                ui.label(RichText::new(format!("Health {health}")).monospace().color(colour));
            }
        });
        if game.is_played() {
            belongings(session).for_each(|(text, colour)| _ = ui.colored_label(colour, text));
        }
    });
}

/// Keys, armour, and whatever is running out.
fn belongings(session: &Session) -> impl Iterator<Item = (String, Color32)> {
    let game = &session.world.game;
    let vitals = game.vitals().copied().unwrap_or_default();
    let keys = Vec::from_iter(game.machinery.keys.names()).join(", ");
    let keys = (!keys.is_empty()).then(|| (format!("Keys: {keys}"), palette::KEY));
    let armour = (vitals.armour > 0.0).then(|| format!("Armour {:.0}", vitals.armour));
    let timers = [
        ("Suit", vitals.suit),
        ("Air", vitals.breather),
        ("Shield", vitals.shield),
        ("Under water", vitals.breathless),
    ];
    let running = timers.into_iter().filter(|timer| timer.1 > 0);
    let running = running.map(|(name, ticks)| format!("{name} {:.0} s", f64::from(ticks) * TICK));
    keys.into_iter().chain(armour.into_iter().chain(running).map(|text| (text, palette::ITEM)))
}

/// Paints the red flash of harm, and the label over whatever a click would fire at.
pub fn paint(context: &Context, scene: Rect, session: &Session) {
    let (world, painter) = (&session.world, scene_painter(context, scene));
    let Some(health) = world.game.health().map(|health| health as f32) else { return };
    let lately = context.animate_value_with_time(egui::Id::unique("health"), health, HARM_TIME);
    let harm = ((lately - health) / GREAT_HARM).clamp(0.0, 1.0).sqrt();
    if harm > 0.0 {
        painter.rect_filled(scene, 0.0, Color32::DARK_RED.gamma_multiply(harm * HARM_OPACITY));
    }
    let (Some((thing, action)), Some(view)) = (session.aimed_at(), &session.follower.view) else {
        return;
    };
    let verb = match action {
        Action::Shoot => "shoot",
        Action::Use => "use",
        Action::Kill => "kill",
    };
    let bounds =
        world.game.machinery.box_of_thing(&world.stage.level, thing).unwrap_or(thing.bounds);
    if let Some(place) = on_screen(context, view, bounds.centre()) {
        let place = scene.shrink(6.0 * MARGIN).clamp(place - egui::Vec2::Y * MARGIN);
        paint_tag(&painter, place, format!("Click to {verb}"), palette::PUSH, &mut Vec::new());
    }
}

pub fn show_ending(context: &Context, room: Rect, session: &Session, orders: &mut Orders) {
    let world = &session.world;
    let Some(ending) = world.exit_notice().filter(|_| world.game.has_ended()) else { return };
    card(context, area("ending", room, Align2::CENTER_CENTER), |ui| {
        ui.set_width(ENDING_WIDTH);
        ui.heading(RichText::new("Level finished").color(palette::PUSH));
        ui.label(RichText::new(ending).color(Color32::WHITE));
        ui.horizontal(|ui| {
            orders.on_click(
                ui.button(keyed(ui.ctx(), "Play again ({R})")),
                Command::Move(Relocation::ToStart),
            );
            orders.on_click(ui.button(keyed(ui.ctx(), "Walk on ({G})")), Command::SwitchRules);
        });
    });
}
