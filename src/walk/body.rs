//! The body's measures and its motion.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::medium::Medium;
use super::wish::MAX_SPEED;
use crate::layers::grid::{Height, to_units};
use crate::layers::probe::Band;
use crate::settings::{Player, Settings, WIDTH_IN_CELLS};

/// Height units by which a step may be too high or a ceiling too low: the rounding of two surfaces.
/// Without it a step of exactly the set height would be refused now and then.
pub const SLACK: Height = 2;
/// The longest vertical move that is judged from one look at the layers, in metres.
pub const VERTICAL_STRIDE: f64 = 0.45;
/// A push shorter than this, in metres, is rounding.
pub const LEAST_PUSH: f64 = 1e-6;

/// Cells by which a box is wider than the game's, so that a gap of just its width stops it, as there.
const BOX_EXCESS: f32 = 0.02;

/// The upright cylinder, or box, from feet + step to feet + height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// In cells.
    pub radius: f32,
    pub square: bool,
    pub step: Height,
    pub height: Height,
}

impl Body {
    pub fn new(settings: &Settings) -> Self {
        let (square, across) = (settings.game().is_some(), settings.cells_across() as f32);
        let (step, height) = (to_units(settings.step), to_units(settings.height));
        Self {
            radius: (across + if square { BOX_EXCESS } else { 0.0 }) / 2.0,
            square,
            step,
            height,
        }
    }

    /// The same body in cells that are this many times smaller, as nearly as it can be.
    pub fn in_cells_of(self, ratio: f64) -> Self {
        let width = (2.0 * f64::from(self.radius) * ratio)
            .clamp(*WIDTH_IN_CELLS.start(), *WIDTH_IN_CELLS.end());
        Self { radius: width as f32 / 2.0, ..self }
    }

    /// The heights that must be empty around a body whose feet are at `feet`.
    pub fn band(&self, feet: Height) -> Band {
        let underside = feet + self.step + SLACK;
        Band { underside, footing: underside, head: feet + self.height - SLACK }
    }
}

/// Where the body is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub feet: DVec3,
    pub grounded: bool,
    /// Vertical speed, in m/s.
    pub rise: f64,
    /// Level velocity, in m/s. Under game rules it is all that the body has. Otherwise it is a
    /// jump pad's, and lasts until the body lands or hits something.
    pub carried: DVec2,
    /// The moving model that is stood on.
    pub support: Option<usize>,
    pub medium: Medium,
    pub crouched: bool,
    /// The direction of the last wish that was not zero, in a game's map.
    pub facing: DVec2,
    /// The downward speed of a landing in the last tick, in m/s.
    pub impact: f64,
    /// The head met something in the last tick.
    pub bumped: bool,
    /// The level velocity of a leap out of water, in m/s.
    pub leap: Option<DVec2>,
    /// The direction in which the body slipped off something steep in the last tick.
    pub slip: DVec2,
    pub perch: Option<SteepRest>,
    /// The push that has lately met something.
    pub held: Option<Push>,
    /// What walls added to the last tick's wish, in metres.
    pub push: DVec2,
    /// The last move, if it was a slide: the wish and what came of it, in cells.
    pub last_slide: Option<(Vec2, Vec2)>,
}

/// Where the body came down on something steep, and the ticks that it has spent there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SteepRest {
    pub feet: DVec3,
    pub ticks: u8,
}

/// A steady push, and what has come of it since it was last judged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Push {
    pub wish: DVec2,
    /// How many parts were near: one that comes or goes may open the way.
    pub parts: usize,
    pub began_at: DVec2,
    pub last_at: DVec2,
    /// How far the body has moved, in metres.
    pub path: f64,
    pub ticks: u8,
    /// It only shakes the body, and is not followed any more.
    pub in_vain: bool,
}

impl Motion {
    /// The next tick finds out whether there is a floor.
    pub fn at_rest(feet: DVec3) -> Self {
        Self { feet, ..Self::default() }
    }

    pub fn standing(feet: DVec3) -> Self {
        Self { feet, grounded: true, ..Self::default() }
    }

    /// Leaves the ground at this vertical speed, in m/s.
    #[inline]
    pub fn take_off(&mut self, rise: f64) {
        self.rise = rise;
        self.grounded = false;
        self.held = None;
    }

    /// From 0 for dry to 3 for under water, by the game's measure.
    #[inline]
    pub fn water_level(&self, player: Player) -> u8 {
        let levels = player.physique().swimming.levels;
        levels.iter().filter(|&&level| self.medium.submerged > level * player.unit).count() as u8
    }

    /// Throws the body, as a jump pad does.
    pub fn launch(&mut self, velocity: DVec3) {
        let velocity = velocity.clamp_length_max(MAX_SPEED);
        self.carried = velocity.xz();
        self.rise = velocity.y;
        self.grounded &= velocity.y <= 0.0;
        self.held = None;
    }
}
