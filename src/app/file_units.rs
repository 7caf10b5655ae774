//! Places as the level's file has them: in its units, and along its axes.

use glam::{DMat3, DVec3};

use crate::level::{Format, Level, Up};
use crate::stream::{Options, World};

/// Places are written to this many metres, or finer.
const PRECISION: f64 = 0.01;

pub struct FileUnits {
    to_metres: DMat3,
    scale: f64,
}

impl FileUnits {
    pub fn of(level: &Level) -> Self {
        let axes = match (level.up, level.format) {
            (Up::Z, Format::ModelTxt) => DMat3::from_cols(DVec3::NEG_X, DVec3::Z, DVec3::Y),
            (up, _) => up.turn(),
        };
        Self { to_metres: axes * level.scale, scale: level.scale }
    }

    /// Whether the file has just our units and axes.
    pub fn are_metres(&self) -> bool {
        self.to_metres == DMat3::IDENTITY
    }

    /// A place, with spaces between its numbers as editors write it.
    pub fn place(&self, metres: DVec3) -> String {
        let place = self.to_metres.inverse() * metres;
        place.to_array().map(|value| self.number(value)).join(" ")
    }

    pub fn length(&self, metres: f64) -> String {
        self.number(metres / self.scale)
    }

    fn number(&self, value: f64) -> String {
        rounded(value, (self.scale / PRECISION).log10().ceil().max(0.0) as i32)
    }
}

/// A place in metres, as `--spawn` takes it.
pub fn spawn_text(metres: DVec3) -> String {
    metres.to_array().map(|value| rounded(value, 3)).join(",")
}

fn rounded(value: f64, decimals: i32) -> String {
    let parts = 10_f64.powi(decimals);
    // Adding zero turns -0 into 0.
    ((value * parts).round() / parts + 0.0).to_string()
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
