//! From held keys to wishes.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::wish::{TICK, Wish};
use crate::geometry::heading;
use crate::settings::Settings;

/// How fast the velocity follows the keys, in 1/s. Within `CAUGHT_UP` m/s it snaps to the wanted velocity.
const KEY_EASING: f64 = 16.0;
const CAUGHT_UP: f64 = 0.05;
/// A pitch within this many degrees of the horizon is ignored, so the body swims level and climbs a
/// ladder that it faces.
const LEVEL_LOOK: f64 = 20.0;
/// A crouched body goes at this share of its walk, unless its game has its own speed.
const CROUCHED_PACE: f64 = 0.55;
/// Flying is this many times faster than walking.
const FLIGHT: f64 = 2.5;

/// What the held keys ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    /// To the right and ahead, each from -1 to 1.
    pub walk: DVec2,
    /// To the left, from -1 to 1.
    pub turn: f64,
    pub run: bool,
    /// Also swim or fly up.
    pub jump: bool,
    /// Also swim or fly down.
    pub crouch: bool,
}

impl Intent {
    fn speed(self, settings: &Settings) -> f64 {
        if self.run { settings.run } else { settings.walk }
    }
}

/// Turns key presses into a velocity that changes smoothly.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steering {
    velocity: DVec2,
    /// A jump that was asked for between two ticks.
    jump: bool,
}

impl Steering {
    /// Notes a frame's keys, even if no tick falls in it.
    pub fn note(&mut self, intent: Intent) {
        self.jump |= intent.jump;
    }

    /// The wish of one tick, for eyes that look along this heading and pitch, in radians.
    pub fn wish(&mut self, intent: Intent, yaw: f64, pitch: f64, settings: &Settings) -> Wish {
        let ahead = heading(yaw).xz();
        let creeps = intent.crouch && settings.game().is_none();
        let speed = if creeps { CROUCHED_PACE * settings.walk } else { intent.speed(settings) };
        let wanted =
            (ahead * intent.walk.y + ahead.perp() * intent.walk.x).normalize_or_zero() * speed;
        self.velocity = wanted + (self.velocity - wanted) * (-KEY_EASING * TICK).exp();
        // A game has its own acceleration.
        if self.velocity.distance(wanted) < CAUGHT_UP || settings.game().is_some() {
            self.velocity = wanted;
        }
        let looks = settings.game().is_some()
            && intent.walk.y != 0.0
            && pitch.abs() > LEVEL_LOOK.to_radians();
        Wish {
            jump: std::mem::take(&mut self.jump) || intent.jump,
            crouch: intent.crouch,
            up: intent.jump,
            down: intent.crouch,
            pitch: looks.then(|| (pitch.to_degrees() * intent.walk.y).round()),
            ..self.last_wish()
        }
    }

    pub fn last_wish(&self) -> Wish {
        Wish::moving(self.velocity.x, self.velocity.y)
    }

    /// How far a flier moves in the tick of the last wish, in metres.
    pub fn flight(&self, intent: Intent, pitch: f64, settings: &Settings) -> DVec3 {
        let climb = pitch.sin() * intent.walk.y + f64::from(intent.jump) - f64::from(intent.crouch);
        let level = self.velocity * pitch.cos().max(intent.walk.x.abs());
        level.extend(climb * intent.speed(settings)).xzy() * FLIGHT * TICK
    }
}
