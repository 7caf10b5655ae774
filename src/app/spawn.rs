//! `--spawn` as text, and one that was given in the file's units by mistake.

use glam::DVec3;

use crate::level::units::{FileUnits, rounded};
use crate::options::Options;
use crate::stream::World;

/// A place in metres, as `--spawn` takes it.
pub fn spawn_text(metres: DVec3) -> String {
    metres.to_array().map(|value| rounded(value, 3)).join(",")
}

/// What to say of a `--spawn` that has no floor under it, and the place that was probably meant.
pub fn spawn_hint(options: &Options, world: &World) -> Option<(String, Option<DVec3>)> {
    let (spawn, stage) = (options.spawn?, &world.stage);
    let has_floor = |feet: DVec3| {
        let from = feet + DVec3::Y * world.settings().step;
        stage
            .indexes
            .iter()
            .any(|index| index.cast(from, DVec3::NEG_Y, f64::from(f32::MAX)).is_some())
    };
    let bounds = stage.level.bounds;
    let meant = FileUnits::of(&stage.level).to_metres * spawn;
    let is_among = |place: DVec3| bounds.grown(DVec3::splat(world.settings().height)).holds(place);
    let was_meant = !is_among(spawn) || !has_floor(spawn);
    let given = spawn_text(spawn);
    if was_meant && meant != spawn && is_among(meant) && has_floor(meant) {
        let text = format!(
            "--spawn {given} is outside the level. It takes metres, with Y up; if those are the \
             file's own units, use --spawn {}",
            spawn_text(meant)
        );
        return Some((text, Some(meant)));
    }
    (!has_floor(spawn) && !has_floor(world.game.start.feet)).then(|| {
        let (least, most) = (spawn_text(bounds.min), spawn_text(bounds.max));
        let text = format!(
            "--spawn {given} has no floor under it, so the body falls. It takes metres, with Y up; \
             the level lies between {least} and {most}"
        );
        (text, None)
    })
}
