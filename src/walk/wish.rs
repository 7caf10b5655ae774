//! What a body is asked to do.

use glam::DVec2;

/// The length of a tick, in seconds.
pub const TICK: f64 = 1.0 / 60.0;
/// A faster wish is cut down to this, in m/s.
pub const MAX_SPEED: f64 = 1000.0;

/// What the body is asked to do for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Wish {
    /// Along X and Z, in m/s. It applies at once, in the air too.
    pub velocity: [f64; 2],
    /// Jump, if on the ground.
    pub jump: bool,
    pub(crate) crouch: bool,
    /// Swim or climb that way.
    pub(crate) up: bool,
    pub(crate) down: bool,
    /// Where the eyes look, in degrees above the horizon. It steers swimming and climbing.
    pub(crate) pitch: Option<f64>,
}

impl Wish {
    /// Move at this velocity, in m/s.
    pub fn moving(x: f64, z: f64) -> Self {
        Self { velocity: [x, z], ..Self::default() }
    }

    /// This wish, with or without a jump.
    #[must_use]
    pub fn jumping(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    /// The wished direction, and the wished speed up to `top_speed`.
    pub(super) fn direction_and_speed(self, top_speed: f64) -> (DVec2, f64) {
        let velocity = DVec2::from(self.velocity);
        (velocity.normalize_or_zero(), velocity.length().min(top_speed))
    }

    #[inline]
    pub(super) fn speed_limited(self) -> Self {
        let is_in_limit = DVec2::from(self.velocity).length_squared() <= MAX_SPEED * MAX_SPEED;
        if is_in_limit { self } else { self.at_top_speed() }
    }

    /// It stays out of line, or the compiler takes its square root in every tick.
    #[cold]
    #[inline(never)]
    fn at_top_speed(self) -> Self {
        Self {
            velocity: (DVec2::from(self.velocity).normalize_or_zero() * MAX_SPEED).into(),
            ..self
        }
    }
}
