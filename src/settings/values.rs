//! The settings themselves, with their presets and ranges.

use std::ops::RangeInclusive;

use super::names::{in_range, name_of};
use super::player::{Player, Rules};

pub const KRUG_W: RangeInclusive<u32> = 4..=64;
/// The widths that those give the body.
pub const WIDTH_IN_CELLS: RangeInclusive<f64> = 3.0..=63.0;
pub const CELL: RangeInclusive<f64> = 0.005..=1.0;
pub const SPACING: RangeInclusive<f64> = 0.1..=6.0;
/// With `STEP`, this keeps all that the body can touch within the depth that a cell can hold.
pub const HEIGHT: RangeInclusive<f64> = 0.2..=6.0;
pub const STEP: RangeInclusive<f64> = 0.0..=1.5;
/// The body's width, which the finest cell and the fewest cells limit.
#[cfg(feature = "app")]
pub const WIDTH: RangeInclusive<f64> = 0.05..=10.0;
pub const DROP: RangeInclusive<f64> = 0.0..=f64::INFINITY;
/// A slope may exceed its limit by this many degrees, because a file rounds the corners of a ramp.
pub const SLOPE_TOLERANCE: f64 = 0.02;
pub const SLOPE: RangeInclusive<f64> = 0.0..=85.0;
#[cfg(feature = "app")]
pub const RUN: RangeInclusive<f64> = 0.01..=1000.0;
pub const JUMP: RangeInclusive<f64> = 0.0..=100.0;
pub const GRAVITY: RangeInclusive<f64> = 0.1..=1000.0;
/// A body whose width is asked for gets cells of about this many metres, and at least this many across.
const MEASURING_CELL: f64 = 0.02;
#[cfg(feature = "app")]
const FEWEST_CELLS: f64 = 10.0;
/// The share of its height that a body crouches to, unless its game has another.
const CROUCH: f64 = 0.6;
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

/// What the body does at the brink of the void, where nothing at all lies below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Edges {
    #[default]
    Drop,
    Wall,
}

/// What the body is drawn as. Only the figure can crouch, or climb a ladder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Build {
    #[default]
    Figure,
    Wheelchair,
    Robot,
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
    /// The deepest drop that is taken. The body stops at a deeper one. With infinity it takes any.
    pub drop: f64,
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
    pub(crate) build: Build,
    pub(crate) edges: Edges,
    pub(crate) rules: Rules,
    /// The player of the game that the level is for, if it is for one.
    pub(crate) player: Option<Player>,
}

/// A setting is outside its range, or at odds with another.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

impl SettingsError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }
}

impl Settings {
    /// A person in a level modelled in metres.
    pub const MESH: Self = Self {
        mode: Mode::Solid,
        krug_w: 16,
        cell: 0.04,
        spacing: 1.0,
        height: 1.8,
        step: 0.4,
        drop: f64::INFINITY,
        slope: 45.0,
        walk: 2.2,
        run: 5.0,
        jump: 6.0,
        gravity: 20.0,
        build: Build::Figure,
        edges: Edges::Drop,
        rules: Rules::Walkthrough,
        player: None,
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

    /// The same person in a scan, whose edges are walls: the body does not walk off where nothing lies below.
    pub const SCAN: Self = Self { edges: Edges::Wall, ..Self::PERSON };

    /// A wheelchair and its user: 0.8 m wide and 1.4 m high, for steps and drops of 2 cm and slopes of 1:12.
    pub const WHEELCHAIR: Self = Self {
        krug_w: 41,
        cell: MEASURING_CELL,
        spacing: 1.25,
        height: 1.4,
        step: 0.02,
        drop: 0.02,
        slope: 4.764,
        walk: 1.2,
        run: 2.2,
        jump: 0.0,
        build: Build::Wheelchair,
        ..Self::MESH
    };

    /// A small wheeled robot: 0.44 m wide and 0.5 m high, for steps and drops of 2 cm and slopes of 10°.
    pub const ROBOT: Self = Self {
        krug_w: 23,
        spacing: 0.48,
        height: 0.5,
        slope: 10.0,
        walk: 0.8,
        run: 1.6,
        build: Build::Robot,
        ..Self::WHEELCHAIR
    };

    /// The body's diameter, in metres.
    #[inline]
    pub fn width(&self) -> f64 {
        f64::from(self.cells_across()) * self.cell
    }

    /// Whether the body takes no drop that is more than a step, and so never walks off its floor.
    pub(crate) fn keeps_to_floor(&self) -> bool {
        self.drop <= self.step
    }

    /// A box fills the collision array, and the circle is one cell less across.
    #[inline]
    pub(crate) fn cells_across(&self) -> u32 {
        self.krug_w.saturating_sub(self.game().is_none().into())
    }

    /// The player whose box and movement the body has.
    #[inline]
    pub(crate) fn game(&self) -> Option<Player> {
        self.player.filter(|_| self.rules == Rules::Game)
    }

    /// The height of the body when it is crouched, if it can crouch. Under its rules, Quake's cannot.
    pub(crate) fn crouched_height(&self) -> Option<f64> {
        let own = self.player.and_then(|it| Some(it.physique().crouch.as_ref()?.height * it.unit));
        let bends = self.game().is_none() && self.build == Build::Figure;
        let height = own.filter(|_| bends || self.game().is_some());
        let height = height.or(bends.then_some(CROUCH * self.height))?;
        (height < self.height && height - self.step > SPACING.start() - ROUNDING).then_some(height)
    }

    #[inline]
    pub(crate) fn height_when(&self, crouched: bool) -> f64 {
        crouched.then(|| self.crouched_height()).flatten().unwrap_or(self.height)
    }

    /// Under game rules, the cell that keeps the box at the game's width.
    pub(crate) fn box_cell(&self) -> Option<f64> {
        self.game().map(|player| player.physique().width * player.unit / f64::from(self.krug_w))
    }

    pub(crate) fn max_spacing(&self) -> f64 {
        match self.mode {
            Mode::Solid => {
                ((self.height - self.step) / ROUNDING).round() / ROUNDING.recip().round()
            }
            Mode::Classic => *SPACING.end(),
        }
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
        Err(SettingsError(if mode != self.mode {
            format!("the layers are for {} mode", name_of(&MODES, &mode))
        } else if slope != self.slope {
            format!("the layers are for a slope of {slope} degrees, not {}", self.slope)
        } else if spacing > most + LAYER_ROUNDING {
            format!("the layers are {spacing} m apart, and this body allows {most} m at most")
        } else if !(narrowest - ROUNDING..=widest + ROUNDING).contains(&across) {
            format!(
                "the body is {across:.1} of the layers' cells across, and must be from {narrowest} to {widest}"
            )
        } else {
            return Ok(());
        }))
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
            ("drop", self.drop, DROP),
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
        if self.box_cell().is_some_and(|cell| (cell - self.cell).abs() > ROUNDING) {
            return Err(SettingsError("under game rules the cell size follows KRUG_W".into()));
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

#[cfg(feature = "app")]
impl Settings {
    /// Whether the body is a wheelchair or a robot.
    pub(crate) fn is_wheeled(&self) -> bool {
        self.build != Build::Figure
    }

    /// The same settings with layers that are close enough for a crouched body, if it can crouch.
    pub(crate) fn crouching(self) -> Option<Self> {
        let most = Self { height: self.crouched_height()?, ..self }.max_spacing();
        Some(Self { spacing: self.spacing.min(most), ..self })
    }

    /// The same layers with the game's own body and speeds.
    pub(crate) fn played_by(self, player: Player) -> Self {
        let (physique, unit) = (player.physique(), player.unit);
        Self {
            height: physique.height * unit,
            step: physique.step * unit,
            slope: physique.slope,
            walk: physique.walk * unit,
            run: physique.run * unit,
            jump: physique.jump * unit,
            gravity: player.gravity * unit,
            drop: f64::INFINITY,
            build: Build::Figure,
            ..self
        }
    }

    /// The same settings for a disc that is exactly `width` across. It has the `krug_w` that is given,
    /// or else cells as near as may be to the `cell` that is given.
    pub(crate) fn with_width(self, width: f64, krug_w: Option<u32>, cell: Option<f64>) -> Self {
        let (fewest, most) = WIDTH_IN_CELLS.into_inner();
        let across = match (krug_w, cell) {
            (Some(krug_w), _) => f64::from(krug_w - 1),
            (None, Some(cell)) => (width / cell).round().clamp(fewest, most),
            (None, None) => (width / MEASURING_CELL - ROUNDING).ceil().clamp(FEWEST_CELLS, most),
        };
        // Rounding off the last digits lets a width of 0.8 m have the very cell of the wheelchair.
        let cell = (width / across * 1e12).round() / 1e12;
        Self { krug_w: across as u32 + 1, cell, ..self }
    }

    /// The same settings, with the spacing lowered to what the mode allows, and the cell to the game's box.
    pub(crate) fn fitted(self) -> Self {
        let spacing = self.spacing.min(self.max_spacing()).max(*SPACING.start());
        let fitted = Self { spacing, cell: self.box_cell().unwrap_or(self.cell), ..self };
        self.game().and(fitted.crouching()).unwrap_or(fitted)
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
}

/// The names that flags and reports give the modes.
pub const MODES: [(&str, Mode); 2] = [("solid", Mode::Solid), ("classic", Mode::Classic)];
#[cfg(feature = "app")]
pub const EDGES: [(&str, Edges); 2] = [("drop", Edges::Drop), ("wall", Edges::Wall)];
#[cfg(feature = "app")]
pub const PRESETS: [(&str, Settings); 5] = [
    ("mesh", Settings::MESH),
    ("quake", Settings::QUAKE),
    ("person", Settings::PERSON),
    ("wheelchair", Settings::WHEELCHAIR),
    ("robot", Settings::ROBOT),
];
