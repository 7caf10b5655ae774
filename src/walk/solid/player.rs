//! A game's movement on land and in the air: a wish goes through its acceleration and friction.

use glam::{DVec2, Vec3Swizzles};

use super::Solid;
use crate::layers::grid::to_units;
use crate::layers::probe::NO_FLOOR;
use crate::settings::{AirStep, Player};
use crate::walk::body::Motion;
use crate::walk::wish::{TICK, Wish};

impl Solid<'_> {
    pub(super) fn play(&mut self, motion: &mut Motion, wish: Wish, player: Player) {
        let (physique, wetness) = (player.physique(), motion.water_level(player));
        let stepping = match physique.air_step {
            AirStep::Never => false,
            AirStep::WithWetFeet => wetness > 0,
            AirStep::UnlessRising => motion.rise <= 0.0,
            AirStep::Always => true,
        };
        self.steps_in_air = stepping || wetness > 1;
        if motion.leap.is_some() || wetness > 1 {
            return self.swim(motion, wish, player);
        }
        if wish.jump && motion.grounded {
            motion.take_off(
                (self.settings.jump - self.settings.gravity * physique.jump_lag).max(0.0),
            );
        }
        let top_speed = match &physique.crouch {
            Some(crouch) if motion.crouched && motion.grounded => crouch.speed * player.unit,
            _ => self.settings.run,
        };
        let (direction, speed) = direction_and_speed(wish, top_speed);
        let (rate, most) = if motion.grounded {
            motion.carried *= self.kept_on_ground(motion, player);
            (physique.acceleration, speed)
        } else {
            (physique.air_acceleration, speed.min(physique.air_cap * player.unit))
        };
        let lacking = most - motion.carried.dot(direction);
        motion.carried += direction * lacking.clamp(0.0, rate * speed * TICK);
        self.coast(motion, wish);
        self.fall(motion, motion.rise - self.settings.gravity * TICK);
    }

    /// Moves at the level velocity for a tick, and takes from it what went into walls.
    pub(super) fn coast(&mut self, motion: &mut Motion, wish: Wish) {
        let (start, velocity) = (motion.feet.xz(), motion.carried);
        let unhindered = self.press_on(motion, velocity * TICK, wish);
        let moved = motion.feet.xz() - start;
        motion.push = moved - velocity * TICK;
        let wall = self.obstacles.last_wall().as_dvec2();
        motion.carried = match () {
            () if unhindered => velocity,
            () if moved == DVec2::ZERO => DVec2::ZERO,
            () if wall == DVec2::ZERO => moved / TICK,
            () => velocity - wall * velocity.dot(wall).min(0.0),
        };
    }

    /// The share of its speed that friction leaves the body in one tick.
    fn kept_on_ground(&mut self, motion: &Motion, player: Player) -> f64 {
        let (physique, speed) = (player.physique(), motion.carried.length());
        if speed == 0.0 {
            return 0.0;
        }
        let at_brink = physique.brink.is_some_and(|(ahead, drop)| {
            let point = motion.feet.xz() + motion.carried / speed * ahead * player.unit;
            self.highest_at(point, to_units(motion.feet.y), to_units(drop * player.unit))
                == NO_FLOOR
        });
        let friction = physique.friction * if at_brink { 2.0 } else { 1.0 };
        (1.0 - speed.max(physique.stop_speed * player.unit) * friction * TICK / speed).max(0.0)
    }
}

/// Which way a wish goes, and how fast up to `top_speed`.
pub(super) fn direction_and_speed(wish: Wish, top_speed: f64) -> (DVec2, f64) {
    let velocity = DVec2::from(wish.velocity);
    (velocity.normalize_or_zero(), velocity.length().min(top_speed))
}
