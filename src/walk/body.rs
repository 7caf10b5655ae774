//! The body's measures and its motion.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::wish::MAX_SPEED;
use crate::layers::grid::{Height, to_units};
use crate::layers::probe::Band;
use crate::settings::{Settings, WIDTH_IN_CELLS};

/// Height units by which a step may be too high or a ceiling too low: the rounding of two surfaces.
/// Without it a step of exactly the set height would be refused now and then.
pub const SLACK: Height = 2;
/// The longest vertical move that is judged from one look at the layers, in metres.
pub const VERTICAL_STRIDE: f64 = 0.45;

/// The upright cylinder from feet + step to feet + height.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// In cells.
    pub radius: f32,
    pub step: Height,
    pub height: Height,
}

impl Body {
    pub fn new(settings: &Settings) -> Self {
        Self {
            radius: (settings.krug_w - 1) as f32 / 2.0,
            step: to_units(settings.step),
            height: to_units(settings.height),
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

    /// How far from a layer the body ever needs to see.
    pub fn sight(&self) -> Height {
        self.height + self.step + to_units(VERTICAL_STRIDE) + 4 * SLACK
    }
}

/// Where the body is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub feet: DVec3,
    pub grounded: bool,
    /// Vertical speed, in m/s.
    pub rise: f64,
    /// Horizontal speed from a jump pad, in m/s. It lasts until the body lands or hits something.
    pub carried: DVec2,
    /// The moving model that is stood on.
    pub support: Option<usize>,
    /// How far the feet are under a liquid's surface, in metres.
    pub submerged: f64,
    /// What walls added to the last tick's wish, in metres.
    pub push: DVec2,
    /// The last move, if it was a slide: the wish and what came of it, in cells.
    pub last_slide: Option<(Vec2, Vec2)>,
}

impl Motion {
    /// The next tick finds out whether there is a floor.
    pub fn at_rest(feet: DVec3) -> Self {
        Self { feet, ..Self::default() }
    }

    pub fn standing(feet: DVec3) -> Self {
        Self { feet, grounded: true, ..Self::default() }
    }

    /// Throws the body, as a jump pad does.
    pub fn launch(&mut self, velocity: DVec3) {
        let velocity = velocity.clamp_length_max(MAX_SPEED);
        self.carried = velocity.xz();
        self.rise = velocity.y;
        self.grounded &= velocity.y <= 0.0;
    }
}
