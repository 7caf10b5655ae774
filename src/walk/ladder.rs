//! Ladders, under either rules.

use glam::{DVec2, Vec3Swizzles};

use super::body::Motion;
use super::controller::Controller;
use super::game_moves::coast;
use super::wish::Wish;
use crate::geometry::Bounds;
use crate::settings::Player;

/// A direction counts as towards a ladder if its cosine with the way straight in is over this.
const PURPOSEFUL: f64 = 0.3;
/// The share of the climbing speed with which the body leans in, so that it steps off at the top.
const LEAN: f64 = 0.25;

/// Climbs for a tick and returns true, if the body touches a ladder and holds on to it.
#[inline]
pub fn climb(controller: &mut Controller, motion: &mut Motion, wish: Wish, player: Player) -> bool {
    let Some(ladder) = motion.medium.ladder else { return false };
    let (rules, (outward, distance)) = (&player.physique().ladder, face_of(ladder, motion));
    let top_speed =
        rules.speed * player.unit * if motion.crouched { rules.crouched_share } else { 1.0 };
    let (direction, speed) = wish.direction_and_speed(top_speed);
    let into = -direction.dot(outward);
    if let Some(push_off) = rules.push_off.filter(|_| wish.jump && into < PURPOSEFUL) {
        motion.launch((outward * push_off * player.unit).extend(0.0).xzy());
        return false;
    }
    // A body that has pushed off must not catch the ladder again while it is still touching it.
    let leaving = motion.carried.dot(outward) > top_speed;
    let turned_away = rules.least_pitch.is_some() && motion.facing.dot(outward) > -PURPOSEFUL;
    let keyed = f64::from(wish.up || wish.jump)
        - f64::from(wish.down || (wish.crouch && rules.least_pitch.is_some()));
    let pace = match (wish.pitch, rules.least_pitch) {
        _ if keyed != 0.0 => keyed * top_speed,
        (Some(pitch), Some(least)) if pitch.abs() < least || into < PURPOSEFUL => 0.0,
        (Some(pitch), Some(_)) => pitch.signum() * speed,
        (Some(pitch), None) => (into * pitch.to_radians().cos() + pitch.to_radians().sin()) * speed,
        (None, _) => into * speed,
    };
    if leaving || turned_away || (motion.grounded && pace <= 0.0) {
        return false;
    }
    // A ladder need not be solid, so the body stops leaning in before it would pass through.
    let leans = into > 0.0 && distance > controller.settings.width() / 4.0;
    let lean = if leans { into * speed * LEAN } else { 0.0 };
    motion.take_off(pace);
    motion.carried = (direction + outward * into) * speed - outward * lean;
    coast(controller, motion);
    controller.fall(motion, pace);
    if controller.settings.game().is_none() {
        motion.carried = DVec2::ZERO;
    }
    true
}

/// The direction out of the ladder's face towards the body, and the distance to the body's middle.
pub fn face_of(ladder: Bounds, motion: &Motion) -> (DVec2, f64) {
    let from_middle = (motion.feet - ladder.centre()).xz();
    let gaps = from_middle.abs() - ladder.size().xz() / 2.0;
    let axis = gaps.max_position();
    (DVec2::AXES[axis] * from_middle[axis].signum(), gaps[axis])
}
