//! The body and the layers' resolution: presets, limits, and values that override them.

use std::ops::RangeInclusive;

pub const KRUG_W: RangeInclusive<u32> = 4..=64;
/// The widths that those give the body.
pub const WIDTH_IN_CELLS: RangeInclusive<f64> = 3.0..=63.0;
pub const CELL: RangeInclusive<f64> = 0.005..=1.0;
pub const SPACING: RangeInclusive<f64> = 0.1..=6.0;
/// With `STEP`, this keeps all that the body can touch within the depth that a cell can hold.
pub const HEIGHT: RangeInclusive<f64> = 0.2..=6.0;
pub const STEP: RangeInclusive<f64> = 0.0..=1.5;
pub const SLOPE: RangeInclusive<f64> = 0.0..=85.0;
pub const RUN: RangeInclusive<f64> = 0.01..=1000.0;
pub const JUMP: RangeInclusive<f64> = 0.0..=100.0;
pub const GRAVITY: RangeInclusive<f64> = 0.1..=1000.0;
pub const SKILL: RangeInclusive<u8> = 0..=2;
/// The spacing that classic mode is entered with, in body heights.
const CLASSIC_SPACING: f64 = 1.12;
/// Lengths this close, in metres, are the same: `1.8 - 0.4` must allow a spacing of `1.4`.
const ROUNDING: f64 = 1e-9;
/// Layers round their spacing by up to this many metres.
const LAYER_ROUNDING: f64 = 0.000_126;

/// Which method the layers are taken for, and walked by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Both sides of every slab, with outlines. No wall can be walked through.
    #[default]
    Solid,
    /// The published method, flaws included: plain top-down pictures with back faces culled.
    Classic,
}

/// The body, and how finely the level is photographed. Lengths are metres.
///
/// Start from [`Settings::MESH`] or [`Settings::QUAKE`] and change what you need.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The method.
    pub mode: Mode,
    /// The side of the collision circle's array, 4 to 64. The body is `krug_w - 1` cells across.
    pub krug_w: u32,
    /// The side of a cell, 0.005 to 1.
    pub cell: f64,
    /// The distance between layers, 0.1 to 6; in solid mode at most `height - step`.
    pub spacing: f64,
    /// The body's height, 0.2 to 6.
    pub height: f64,
    /// The highest ledge that is climbed, 0 to 1.5 and at least 0.1 below `height`.
    pub step: f64,
    /// The steepest slope that is climbed, 0 to 85 degrees.
    pub slope: f64,
    /// Walking speed under the keys, in m/s.
    pub walk: f64,
    /// Running speed under the keys, in m/s.
    pub run: f64,
    /// Take-off speed of a jump, in m/s.
    pub jump: f64,
    /// In m/s².
    pub gravity: f64,
}

/// A setting is outside its range, or at odds with another.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

impl Settings {
    /// A person in a level modelled in metres.
    pub const MESH: Self = Self {
        mode: Mode::Solid,
        krug_w: 16,
        cell: 0.04,
        spacing: 1.0,
        height: 1.8,
        step: 0.4,
        slope: 45.0,
        walk: 2.2,
        run: 5.0,
        jump: 6.0,
        gravity: 20.0,
    };

    /// Quake's player, at 32 units a metre.
    pub const QUAKE: Self = Self {
        cell: 0.0625,
        height: 1.75,
        step: 0.5625,
        slope: 45.6,
        walk: 6.25,
        run: 10.0,
        jump: 8.44,
        gravity: 25.0,
        ..Self::MESH
    };

    /// A real person, who fits the doors and stairs of a real house.
    pub const PERSON: Self = Self { krug_w: 11, height: 1.7, step: 0.3, ..Self::MESH };

    /// The body's diameter, in metres.
    pub fn width(&self) -> f64 {
        f64::from(self.krug_w.saturating_sub(1)) * self.cell
    }

    pub(crate) fn max_spacing(&self) -> f64 {
        match self.mode {
            Mode::Solid => {
                ((self.height - self.step) / ROUNDING).round() / ROUNDING.recip().round()
            }
            Mode::Classic => *SPACING.end(),
        }
    }

    /// The same settings, with the spacing lowered to what the mode allows.
    pub(crate) fn fitted(self) -> Self {
        Self { spacing: self.spacing.min(self.max_spacing()).max(*SPACING.start()), ..self }
    }

    /// The same body in another mode, at a spacing that suits it.
    pub(crate) fn in_mode(self, mode: Mode) -> Self {
        // A classic layer should lie over the tables and under the lintels: a little above the head.
        let classic = (self.height * CLASSIC_SPACING * 10.0).round() / 10.0;
        Self { mode, spacing: if mode == Mode::Classic { classic } else { self.spacing }, ..self }
            .fitted()
    }

    /// The same body, on the layers that were taken for `other`.
    pub(crate) fn on_layers_of(self, other: &Self) -> Self {
        let Self { mode, cell, spacing, slope, .. } = *other;
        Self { mode, cell, spacing, slope, ..self }
    }

    /// Whether layers taken for `self` are the very ones that `other` needs.
    pub(crate) fn shares_layers_with(&self, other: &Self) -> bool {
        let key = |s: &Self| (s.mode, s.cell, s.spacing, s.slope);
        key(self) == key(other)
    }

    /// Whether the body can walk as it should on layers that were taken with these values.
    pub(crate) fn check_layers(
        &self,
        mode: Mode,
        cell: f64,
        spacing: f64,
        slope: f64,
    ) -> Result<(), SettingsError> {
        let (across, most) = (self.width() / cell, self.max_spacing());
        let (narrowest, widest) = WIDTH_IN_CELLS.into_inner();
        Err(SettingsError(match () {
            () if mode != self.mode => {
                format!("the layers are for {} mode", name_of(&MODES, &mode))
            }
            () if slope != self.slope => {
                format!("the layers are for a slope of {slope} degrees, not {}", self.slope)
            }
            () if spacing > most + LAYER_ROUNDING => {
                format!("the layers are {spacing} m apart, and this body allows {most} m at most")
            }
            () if !(narrowest - ROUNDING..=widest + ROUNDING).contains(&across) => format!(
                "the body is {across:.1} of the layers' cells across, and must be from {narrowest} to {widest}"
            ),
            () => return Ok(()),
        }))
    }

    pub(crate) fn game(&self) -> Option<()> {
        None
    }

    pub(crate) fn check(&self) -> Result<(), SettingsError> {
        let ranges = [
            (
                "krug_w",
                f64::from(self.krug_w),
                f64::from(*KRUG_W.start())..=f64::from(*KRUG_W.end()),
            ),
            ("cell", self.cell, CELL),
            ("height", self.height, HEIGHT),
            ("step", self.step, STEP),
            ("slope", self.slope, SLOPE),
            ("spacing", self.spacing, SPACING),
            ("jump", self.jump, JUMP),
            ("gravity", self.gravity, GRAVITY),
        ];
        for (name, value, range) in ranges {
            in_range(value, range).map_err(|cause| SettingsError(format!("{name} {cause}")))?;
        }
        let (step, height, least) = (self.step, self.height, SPACING.start());
        if height - step < least - ROUNDING {
            return Err(SettingsError(format!(
                "step ({step} m) must be at least {least} m below height ({height} m)"
            )));
        }
        if self.spacing > self.max_spacing() + ROUNDING {
            return Err(SettingsError(format!(
                "solid mode allows a spacing of at most height - step, {} m",
                self.max_spacing()
            )));
        }
        Ok(())
    }
}

/// The game that a level is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Generic,
    Quake,
    Quake2,
    Quake3,
    HalfLife,
}

pub const ENGINES: [(&str, Engine); 5] = [
    ("quake", Engine::Quake),
    ("quake2", Engine::Quake2),
    ("quake3", Engine::Quake3),
    ("halflife", Engine::HalfLife),
    ("generic", Engine::Generic),
];

/// Whether everything opens for a visitor, or the level is played as its game would have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rules {
    #[default]
    Walkthrough,
    Game,
}

pub const RULES: [(&str, Rules); 2] = [("walkthrough", Rules::Walkthrough), ("game", Rules::Game)];

/// The names that flags and reports give the modes.
pub const MODES: [(&str, Mode); 2] = [("solid", Mode::Solid), ("classic", Mode::Classic)];
pub const PRESETS: [(&str, Settings); 3] =
    [("mesh", Settings::MESH), ("quake", Settings::QUAKE), ("person", Settings::PERSON)];

pub fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: &T) -> &'static str {
    names.iter().find(|entry| entry.1 == *value).map_or("", |entry| entry.0)
}

/// Settings given by flags, or by a level's own keys.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overrides {
    pub preset: Option<Settings>,
    pub mode: Option<Mode>,
    pub krug_w: Option<u32>,
    pub cell: Option<f64>,
    pub spacing: Option<f64>,
    pub height: Option<f64>,
    pub step: Option<f64>,
    pub slope: Option<f64>,
    pub rules: Option<Rules>,
    pub run: Option<f64>,
    pub jump: Option<f64>,
    pub gravity: Option<f64>,
}

impl Overrides {
    /// `self` where it speaks, else `weaker`.
    pub fn or(self, weaker: Self) -> Self {
        Self {
            preset: self.preset.or(weaker.preset),
            mode: self.mode.or(weaker.mode),
            krug_w: self.krug_w.or(weaker.krug_w),
            cell: self.cell.or(weaker.cell),
            spacing: self.spacing.or(weaker.spacing),
            height: self.height.or(weaker.height),
            step: self.step.or(weaker.step),
            slope: self.slope.or(weaker.slope),
            rules: self.rules.or(weaker.rules),
            run: self.run.or(weaker.run),
            jump: self.jump.or(weaker.jump),
            gravity: self.gravity.or(weaker.gravity),
        }
    }

    /// The settings that result, and a warning if a spacing that was asked for had to change.
    pub fn resolve(self) -> Result<(Settings, Option<String>), SettingsError> {
        let preset = self.preset.unwrap_or(Settings::MESH);
        let settings = Settings {
            mode: self.mode.unwrap_or(preset.mode),
            krug_w: self.krug_w.unwrap_or(preset.krug_w),
            cell: self.cell.unwrap_or(preset.cell),
            spacing: self.spacing.unwrap_or(preset.spacing),
            height: self.height.unwrap_or(preset.height),
            step: self.step.unwrap_or(preset.step),
            slope: self.slope.unwrap_or(preset.slope),
            run: self.run.unwrap_or(preset.run),
            jump: self.jump.unwrap_or(preset.jump),
            gravity: self.gravity.unwrap_or(preset.gravity),
            ..preset
        }
        .fitted();
        settings.check()?;
        let warning = self.spacing.filter(|&asked| asked != settings.spacing).map(|asked| {
            let (least, most) = (SPACING.start(), settings.max_spacing());
            let mode = name_of(&MODES, &settings.mode);
            format!(
                "spacing {asked} m is clamped to {} m: {mode} mode allows {least} to {most} m",
                settings.spacing
            )
        });
        Ok((settings, warning))
    }
}

fn in_range<T: PartialOrd + std::fmt::Display>(
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, String> {
    match range.contains(&value) {
        true => Ok(value),
        false => Err(format!("must be from {} to {}, not {value}", range.start(), range.end())),
    }
}

/// Reads a number for a flag or a key.
pub fn parse_number<T>(text: &str, range: RangeInclusive<T>) -> Result<T, String>
where
    T: std::str::FromStr + PartialOrd + std::fmt::Display,
{
    match text.trim().parse() {
        Ok(value) => in_range(value, range),
        Err(_) => {
            Err(format!("must be a number from {} to {}, not `{text}`", range.start(), range.end()))
        }
    }
}

/// Any positive spacing is taken, and clamped later.
pub fn parse_spacing(text: &str) -> Result<f64, String> {
    let spacing =
        text.trim().parse().ok().filter(|spacing: &f64| spacing.is_finite() && *spacing > 0.0);
    spacing.ok_or_else(|| format!("must be a positive number, not `{text}`"))
}

/// Reads one of a few names for a flag or a key.
pub fn parse_name<T: Copy>(text: &str, names: &[(&str, T)]) -> Result<T, String> {
    let found = names.iter().find(|entry| entry.0.eq_ignore_ascii_case(text.trim()));
    found.map(|entry| entry.1).ok_or_else(|| {
        let choices: Vec<_> = names.iter().map(|entry| entry.0).collect();
        format!("must be {}, not `{text}`", choices.join(" or "))
    })
}
