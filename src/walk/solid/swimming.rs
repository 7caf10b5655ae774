//! A game's movement in a liquid, and out of it at a bank.

use glam::{DVec3, Vec3Swizzles};

use super::Solid;
use super::player::direction_and_speed;
use crate::layers::grid::to_units;
use crate::settings::Player;
use crate::walk::body::Motion;
use crate::walk::wish::{TICK, Wish};

/// A bank is felt for this many map units in front of the body.
const BANK_REACH: f64 = 8.0;

impl Solid<'_> {
    pub(super) fn swim(&mut self, motion: &mut Motion, wish: Wish, player: Player) {
        let (swimming, wetness) = (&player.physique().swimming, motion.water_level(player));
        let diving = wish.down || wish.crouch;
        if motion.leap.is_none() && wetness == 2 && !diving && self.faces_bank(motion, player) {
            motion.take_off(swimming.leap.0 * player.unit);
            motion.leap = Some(motion.facing * swimming.leap.1 * player.unit);
        }
        if motion.leap.is_some() {
            return self.leap(motion, wish, player);
        }
        let (direction, speed) = self.stroke(wish, player);
        let friction = swimming.friction.0 + swimming.friction.1 * f64::from(wetness);
        let mut velocity = motion.carried.extend(motion.rise).xzy() * (1.0 - friction * TICK);
        let lacking = speed - velocity.dot(direction);
        velocity += direction * lacking.clamp(0.0, swimming.acceleration * speed * TICK);
        if wish.jump {
            velocity.y =
                velocity.y.max(swimming.strokes[motion.medium.liquid as usize] * player.unit);
        }
        if velocity.y > 0.0 || !motion.grounded {
            motion.take_off(velocity.y);
        }
        motion.carried = velocity.xz();
        self.coast(motion, wish);
        self.fall(motion, motion.rise);
    }

    /// Which way the body wants to swim, and how fast. With no wish at all it sinks.
    fn stroke(&self, wish: Wish, player: Player) -> (DVec3, f64) {
        let (physique, top_speed) = (player.physique(), self.settings.run);
        let (level, speed) = direction_and_speed(wish, top_speed);
        let (rise, run) = wish.pitch.unwrap_or(0.0).to_radians().sin_cos();
        let keyed = f64::from(wish.up) - f64::from(wish.down || wish.crouch);
        let wanted = (level * run).extend(rise).xzy() * speed + DVec3::Y * keyed * top_speed;
        let share = physique.swimming.speed / physique.run;
        match wanted.try_normalize() {
            Some(direction) => (direction, wanted.length().min(top_speed) * share),
            None => (DVec3::NEG_Y, physique.swimming.sink * player.unit),
        }
    }

    fn faces_bank(&mut self, motion: &Motion, player: Player) -> bool {
        let (solid, clear) = player.physique().swimming.bank;
        let [solid, clear] =
            [solid, clear].map(|height| to_units(motion.feet.y + height * player.unit));
        let ahead = motion.feet.xz() + motion.facing * BANK_REACH * player.unit;
        let (there, _) = self.queries.clearance(ahead, self.body.radius, clear, (solid, clear));
        there.highest <= clear && there.floor > solid
    }

    /// The body keeps pressing forward, whatever is in its way, until it is out or falls back.
    fn leap(&mut self, motion: &mut Motion, wish: Wish, player: Player) {
        let floats = player.physique().swimming.leap_floats;
        motion.carried = motion.leap.unwrap_or_default();
        self.coast(motion, wish);
        self.fall(motion, motion.rise - if floats { 0.0 } else { self.settings.gravity * TICK });
        if motion.rise <= 0.0 || (floats && motion.water_level(player) == 0) {
            motion.leap = None;
        }
    }
}
