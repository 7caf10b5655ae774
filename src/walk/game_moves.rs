//! A game's movement, on land, in the air and in a liquid: a wish goes through its acceleration and friction.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::body::Motion;
use super::collider::Collider;
use super::controller::Controller;
use super::wish::{TICK, Wish};
use crate::layers::grid::to_units;
use crate::settings::{AirStep, Player};

/// A swimmer looks for a bank this many map units ahead.
const BANK_REACH: f64 = 8.0;

pub fn advance(controller: &mut Controller, motion: &mut Motion, wish: Wish, player: Player) {
    let (settings, physique) = (controller.settings, player.physique());
    let wetness = motion.water_level(player);
    let steps_in_air = match physique.air_step {
        AirStep::Never => false,
        AirStep::WithWetFeet => wetness > 0,
        AirStep::UnlessRising => motion.rise <= 0.0,
        AirStep::Always => true,
    };
    controller.steps_in_air = steps_in_air || wetness > 1;
    if motion.leap.is_some() || wetness > 1 {
        return swim(controller, motion, wish, player);
    }
    if wish.jump && motion.grounded {
        motion.take_off((settings.jump - settings.gravity * physique.jump_lag).max(0.0));
    }
    let top_speed = match &physique.crouch {
        Some(crouch) if motion.crouched && motion.grounded => crouch.speed * player.unit,
        _ => settings.run,
    };
    let (direction, speed) = wish.direction_and_speed(top_speed);
    let (rate, most) = if motion.grounded {
        motion.carried *= kept_on_ground(&mut controller.collider, motion, player);
        (physique.acceleration, speed)
    } else {
        (physique.air_acceleration, speed.min(physique.air_cap * player.unit))
    };
    let lacking = most - motion.carried.dot(direction);
    motion.carried += direction * lacking.clamp(0.0, rate * speed * TICK);
    coast(controller, motion);
    controller.fall(motion, motion.rise - settings.gravity * TICK);
}

/// Moves at the horizontal velocity for a tick, and removes the part of that velocity that went into walls.
pub fn coast(controller: &mut Controller, motion: &mut Motion) {
    let (start, velocity) = (motion.feet.xz(), motion.carried);
    let wall = controller.walk(motion, velocity * TICK);
    let moved = motion.feet.xz() - start;
    motion.push = moved - velocity * TICK;
    motion.carried = match wall {
        None => velocity,
        Some(wall) if wall == Vec2::ZERO || moved == DVec2::ZERO => moved / TICK,
        Some(wall) => velocity - wall.as_dvec2() * velocity.dot(wall.as_dvec2()).min(0.0),
    };
}

/// The share of its speed that friction leaves the body in one tick.
fn kept_on_ground(collider: &mut Collider, motion: &Motion, player: Player) -> f64 {
    let (physique, speed) = (player.physique(), motion.carried.length());
    if speed == 0.0 {
        return 0.0;
    }
    let at_brink = physique.brink.as_ref().is_some_and(|brink| {
        let point = motion.feet.xz() + motion.carried / speed * brink.ahead * player.unit;
        !collider.has_ground_at(point, to_units(motion.feet.y), to_units(brink.drop * player.unit))
    });
    let friction = physique.friction * if at_brink { 2.0 } else { 1.0 };
    (1.0 - speed.max(physique.stop_speed * player.unit) * friction * TICK / speed).max(0.0)
}

fn swim(controller: &mut Controller, motion: &mut Motion, wish: Wish, player: Player) {
    let (swimming, wetness) = (&player.physique().swimming, motion.water_level(player));
    let may_leap = motion.leap.is_none() && wetness == 2 && !wish.down && !wish.crouch;
    if may_leap && faces_bank(&mut controller.collider, motion, player) {
        motion.take_off(swimming.leap_rise * player.unit);
        motion.leap = Some(motion.facing * swimming.leap_speed * player.unit);
    }
    if let Some(velocity) = motion.leap {
        // The body keeps pressing forward, whatever is in its way, until it is out or falls back.
        motion.carried = velocity;
        coast(controller, motion);
        let gravity = if swimming.leap_floats { 0.0 } else { controller.settings.gravity };
        controller.fall(motion, motion.rise - gravity * TICK);
        motion.leap.take_if(|_| motion.rise <= 0.0 || (swimming.leap_floats && wetness == 0));
        return;
    }
    let (direction, speed) = stroke(wish, controller.settings.run, player);
    let friction = swimming.friction + swimming.friction_a_level * f64::from(wetness);
    let mut velocity = motion.carried.extend(motion.rise).xzy() * (1.0 - friction * TICK);
    let lacking = speed - velocity.dot(direction);
    velocity += direction * lacking.clamp(0.0, swimming.acceleration * speed * TICK);
    if wish.jump {
        velocity.y = velocity.y.max(swimming.strokes[motion.medium.liquid as usize] * player.unit);
    }
    if velocity.y > 0.0 || !motion.grounded {
        motion.take_off(velocity.y);
    }
    motion.carried = velocity.xz();
    coast(controller, motion);
    controller.fall(motion, motion.rise);
}

/// Which way the body wants to swim, and how fast. With no wish at all it sinks.
fn stroke(wish: Wish, top_speed: f64, player: Player) -> (DVec3, f64) {
    let (physique, (level, speed)) = (player.physique(), wish.direction_and_speed(top_speed));
    let (rise, run) = wish.pitch.unwrap_or(0.0).to_radians().sin_cos();
    let keyed = f64::from(wish.up) - f64::from(wish.down || wish.crouch);
    let wanted = (level * run).extend(rise).xzy() * speed + DVec3::Y * keyed * top_speed;
    let share = physique.swimming.speed / physique.run;
    match wanted.try_normalize() {
        Some(direction) => (direction, wanted.length().min(top_speed) * share),
        None => (DVec3::NEG_Y, physique.swimming.sink * player.unit),
    }
}

fn faces_bank(collider: &mut Collider, motion: &Motion, player: Player) -> bool {
    let bank = &player.physique().swimming.bank;
    let [solid, clear] =
        [bank.start, bank.end].map(|height| to_units(motion.feet.y + height * player.unit));
    let ahead = motion.feet.xz() + motion.facing * BANK_REACH * player.unit;
    let there = collider.queries.sense(ahead, collider.body.radius, clear, (solid, clear));
    there.highest <= clear && there.floor > solid
}
