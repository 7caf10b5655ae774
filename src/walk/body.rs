//! The body's measures and its motion.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::wish::{MAX_SPEED, Wish};
use crate::geometry::Bounds;
use crate::layers::grid::{Height, to_units};
use crate::layers::level::Stance;
use crate::layers::probe::Band;
use crate::settings::{Player, Settings, WIDTH_IN_CELLS};

/// A step may be too high, or a ceiling too low, by this many height units, since two surfaces are each
/// rounded. Without the slack, a step of exactly the set height would sometimes be refused.
pub const SLACK: Height = 2;
/// A push shorter than this, in metres, is rounding.
pub const LEAST_PUSH: f64 = 1e-6;

/// Two wishes count as one if the cosine between them is over this.
const SAME_WISH_COSINE: f32 = 0.9995;

/// A wall follows the grid if its normal is within this sine of an axis.
const ALONG_GRID: f32 = 0.02;
/// A body is still at its wall while it is within this many cells of it. A slanted wall is jagged.
const FEELS_GRID_WALL: f32 = 0.1;
const FEELS_SLANTED_WALL: f32 = 0.3;
/// A push within this sine of head-on needs a fresh normal, which tells whether it slides at all.
const OBLIQUE: f32 = 0.1;

/// A box is this many cells wider than the game's, so that a gap of exactly its width stops it, as in the game.
const BOX_EXCESS: f32 = 0.02;

/// The upright cylinder, or box, from feet + step to feet + height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// In cells.
    pub radius: f32,
    pub square: bool,
    pub step: Height,
    pub height: Height,
    /// As much of [`SLACK`] as the layers' spacing allows.
    pub slack: Height,
}

impl Body {
    pub fn new(settings: &Settings) -> Self {
        let (square, across) = (settings.game().is_some(), settings.cells_across() as f32);
        Self {
            radius: (across + if square { BOX_EXCESS } else { 0.0 }) / 2.0,
            square,
            step: to_units(settings.step),
            height: to_units(settings.height),
            slack: SLACK,
        }
    }

    /// The same body, measured in cells that are `ratio` times smaller. Its width is kept to the allowed range.
    pub fn in_cells_of(self, ratio: f64) -> Self {
        let width = (2.0 * f64::from(self.radius) * ratio)
            .clamp(*WIDTH_IN_CELLS.start(), *WIDTH_IN_CELLS.end());
        Self { radius: width as f32 / 2.0, ..self }
    }

    /// The same body, `height` tall, on layers that are `spacing` apart.
    ///
    /// A layer must cut through the band to tell floors from ceilings, so the band is never thinner than
    /// the spacing. To achieve that, the slack is reduced first, and then the height is raised.
    #[inline]
    pub fn fitted(self, height: Height, spacing: Height) -> Self {
        let height = height.max(self.step + spacing);
        Self { height, slack: SLACK.min((height - self.step - spacing) / 2), ..self }
    }

    /// The heights that must be empty around a body whose feet are at `feet`.
    #[inline]
    pub fn band(&self, feet: Height) -> Band {
        self.stance(feet).band()
    }

    #[inline]
    pub fn stance(&self, feet: Height) -> Stance {
        let knees = feet + self.step;
        Stance { feet, knees, underside: knees + self.slack, head: feet + self.height - self.slack }
    }
}

/// Where the body is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub feet: DVec3,
    pub grounded: bool,
    /// Vertical speed, in m/s.
    pub rise: f64,
    /// Horizontal velocity, in m/s. Under game rules this is the body's whole horizontal velocity. In a
    /// walkthrough it comes only from a jump pad, and lasts until the body lands or hits something.
    pub carried: DVec2,
    /// The moving model that is stood on.
    pub support: Option<usize>,
    pub medium: Medium,
    pub crouched: bool,
    /// The direction of the last wish that was not zero, in a game's map.
    pub facing: DVec2,
    /// The level velocity of a leap out of water, in m/s.
    pub leap: Option<DVec2>,
    /// The downward speed of a landing in the last tick, in m/s.
    pub impact: f64,
    /// The head met something in the last tick.
    pub bumped: bool,
    /// The last move, if a wall turned it aside.
    pub last_slide: Option<Deflection>,
    pub settling: Settling,
    /// The direction in which the body slipped off something steep in the last tick.
    pub slip: DVec2,
    /// What walls added to the last tick's wish, in metres.
    pub push: DVec2,
}

/// Which level moves are left out of a tick, since they would only shake the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Free,
    /// The wish is not followed, but the body still slips down what is steep.
    NoWalking,
    /// The body neither walks nor slips, and stands on whatever stops its fall.
    Wedged,
}

/// What the rule against shaking keeps from one tick to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Settling {
    #[default]
    Free,
    /// The body is being pushed back against its wish. This is the move that began the retreat.
    Retreating(DVec2),
    /// The body is kept still, because the wished velocity `against` would only shake it. `parts` is the
    /// fingerprint of the nearby moving parts when the hold began.
    Held { hold: Hold, against: DVec2, parts: u64 },
}

/// A move that a wall turned aside, in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deflection {
    pub wished: Vec2,
    pub made: Vec2,
    /// The wall's normal, unless the body slid along single cells.
    pub normal: Option<Vec2>,
}

impl Deflection {
    /// If `wished` presses on the same wall and goes the same way: the part of it that runs along the wall,
    /// and a move that ends in the wall if that is still there.
    #[inline]
    pub fn continued(self, wished: Vec2) -> Option<(Vec2, Vec2)> {
        let (normal, depth) = match self.normal? {
            normal if normal.abs().min_element() < ALONG_GRID => (normal.round(), FEELS_GRID_WALL),
            normal => (normal, FEELS_SLANTED_WALL),
        };
        let made = wished.reject_from_normalized(normal);
        let is_oblique = made.length_squared() > OBLIQUE * OBLIQUE * wished.length_squared();
        let goes_on = is_oblique && made.dot(self.made) > 0.0 && -wished.dot(normal) > depth;
        goes_on.then_some((made, made - normal * depth))
    }

    /// Whether this move goes back on the `last` one under the same wish, as it does between the walls of
    /// a blunt corner.
    pub fn undoes(self, last: Self) -> bool {
        const BACK_COSINE: f32 = -0.7;
        let cosine = |a: Vec2, b: Vec2| a.dot(b) / (a.length_squared() * b.length_squared()).sqrt();
        cosine(last.made, self.made) < BACK_COSINE
            && cosine(last.wished, self.wished) > SAME_WISH_COSINE
    }
}

/// The liquid and the ladder that a body is at. The layers hold neither, so the caller sets this before
/// each tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Medium {
    /// How far the feet are under a liquid's surface, in metres.
    pub submerged: f64,
    pub liquid: Liquid,
    /// The box of a ladder that the body touches.
    pub ladder: Option<Bounds>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only a map has other liquids"))]
pub enum Liquid {
    #[default]
    Water,
    Slime,
    Lava,
}

impl Motion {
    /// A motionless body that is not grounded. The next tick finds out whether it has a floor.
    pub fn at_rest(feet: DVec3) -> Self {
        Self { feet, ..Self::default() }
    }

    pub fn standing(feet: DVec3) -> Self {
        Self { feet, grounded: true, ..Self::default() }
    }

    /// Turns towards a wish, unless that is to stand still.
    #[inline(never)]
    pub fn face(&mut self, wish: Wish) {
        self.facing = DVec2::from(wish.velocity).normalize_or(self.facing);
    }

    /// Leaves the ground at this vertical speed, in m/s.
    #[inline]
    pub fn take_off(&mut self, rise: f64) {
        self.rise = rise;
        self.grounded = false;
    }

    /// From 0 for dry to 3 for under water, by the game's measure.
    #[inline]
    pub fn water_level(&self, player: Player) -> u8 {
        let levels = player.physique().swimming.levels;
        levels.iter().filter(|&&level| self.medium.submerged > level * player.unit).count() as u8
    }

    /// Whether the body is in a liquid up to its waist.
    #[inline]
    pub fn swims(&self, settings: &Settings) -> bool {
        let by_game = settings.player.map(|player| self.water_level(player) >= 2);
        by_game.unwrap_or(self.medium.submerged > settings.height / 2.0)
    }

    /// Throws the body, as a jump pad does.
    pub fn launch(&mut self, velocity: DVec3) {
        let velocity = velocity.clamp_length_max(MAX_SPEED);
        self.carried = velocity.xz();
        self.rise = velocity.y;
        self.grounded &= velocity.y <= 0.0;
    }
}
