//! The walkthrough's movement: a wish applies at once.

use glam::{DVec2, Vec3Swizzles};

use super::body::Motion;
use super::controller::Controller;
use super::wish::{TICK, Wish};
use crate::settings::Settings;

/// Swimming starts when this share of the body's height is under the surface.
const SWIM_DEPTH: f64 = 0.5;
/// The speed of a stroke, and of sinking without one, in m/s.
const STROKE_SPEED: f64 = 3.0;
const SINK_SPEED: f64 = 1.0;
/// How fast a liquid takes the vertical speed towards sinking, in 1/s.
const LIQUID_DRAG: f64 = 2.5;
/// A swimmer who is at most this many metres under floating depth can heave itself out at a bank.
const HEAVE_DEPTH: f64 = 0.3;
/// A swimmer that makes less than this share of its wish is pushing against a bank.
const AGAINST_BANK: f64 = 0.5;

#[inline]
pub fn advance(controller: &mut Controller, motion: &mut Motion, wish: Wish) {
    let settings = controller.settings;
    let swimming = motion.medium.submerged > SWIM_DEPTH * settings.height;
    if wish.jump && motion.grounded && !swimming && settings.jump > 0.0 {
        motion.take_off(settings.jump);
    }
    let wished = (DVec2::from(wish.velocity) + motion.carried) * TICK;
    let start = motion.feet.xz();
    if controller.walk(motion, wished).is_some() {
        motion.carried = DVec2::ZERO;
    }
    motion.push = motion.feet.xz() - start - wished;
    let rise = if swimming {
        paddle(settings, motion, wish, motion.push.length() > AGAINST_BANK * wished.length())
    } else {
        motion.rise - settings.gravity * TICK
    };
    controller.fall(motion, rise);
}

/// The vertical speed after one tick in a liquid.
fn paddle(settings: &Settings, motion: &mut Motion, wish: Wish, against_bank: bool) -> f64 {
    let Settings { gravity, jump, height, .. } = *settings;
    let depth = motion.medium.submerged;
    let looked = wish.pitch.unwrap_or(0.0).to_radians().sin() * DVec2::from(wish.velocity).length();
    motion.carried = DVec2::ZERO;
    if wish.down || wish.crouch || looked < 0.0 {
        motion.rise = if looked < 0.0 { looked } else { -STROKE_SPEED };
        return motion.rise;
    }
    if against_bank && depth < SWIM_DEPTH * height + HEAVE_DEPTH && motion.rise <= STROKE_SPEED {
        // This speed takes the feet as high over the surface as a jump takes them over the ground.
        motion.take_off((jump * jump + 2.0 * gravity * depth).sqrt());
    } else if wish.jump || wish.up || against_bank {
        motion.take_off(motion.rise.max(STROKE_SPEED));
    } else if looked > 0.0 {
        motion.take_off(looked.min(STROKE_SPEED));
    }
    if motion.rise > STROKE_SPEED {
        motion.rise - gravity * TICK
    } else {
        motion.rise - (motion.rise + SINK_SPEED) * LIQUID_DRAG * TICK
    }
}
