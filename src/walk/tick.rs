//! One tick in solid mode: a move, and the rule that keeps it from shaking the body.
//!
//! Under a steady wish, walls, slopes and ledges can send a body round and round a cycle, on the ground
//! or in the air. Every such cycle has a setback, which is a move that gains nothing along the wish.
//! Before a setback is taken, the following ticks are tried on a copy. If they only bring the body back
//! for another setback, the body is held where it is until the wish changes or a nearby part moves.

use glam::{DVec2, Vec3Swizzles};

use super::body::{Hold, LEAST_PUSH, Motion, Settling};
use super::collider::WIDEST_LOW_BANK;
use super::controller::Controller;
use super::wish::{TICK, Wish};
use super::{drops, edges, game_moves, ladder, walkthrough_moves};
use crate::geometry::MAX_COORDINATE;
use crate::settings::{Build, Edges, Settings};

/// A move gains nothing if the cosine between it and the wish is under this.
const LEAST_GAIN: f64 = 0.1;
/// A cycle is recognised if it takes at most this many ticks, stays within this many cells, and goes
/// down by at most this many steps.
const LONGEST_CYCLE: usize = 180;
const WIDEST_CYCLE: f64 = 64.0;
const DEEPEST_CYCLE: f64 = 2.0;
/// A body that flies or swims freely for more ticks than this is in no cycle.
const LONGEST_FLIGHT: usize = 20;
/// The body has come back if it is within this share of its greatest distance from where it began.
const NEARLY_BACK: f64 = 0.75;
/// The body is making progress once it has advanced for this many ticks, and by at least `LEAST_WAY` metres.
const FEW_TICKS: usize = 3;
const LEAST_WAY: f64 = 0.001;
/// A body that comes down by less than this in a cycle, in metres, is being held up.
const SAME_HEIGHT: f64 = 0.005;
/// A body whose momentum falls by less than this in a cycle, in m/s, can go round it again.
const SAME_SPEED: f64 = 1.0;
/// A wish that changes by less than this share of itself is the same push.
const SAME_PUSH: f64 = 0.03;
/// No level reaches down to this height, in metres. Not far below, heights would overflow the layers' units.
const ABYSS: f64 = -1.1 * MAX_COORDINATE;

/// How far a tick may read the layers beyond the space that the body moves in, in metres.
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the program streams tiles"))]
pub fn sight(settings: &Settings) -> f64 {
    let bank = if settings.edges == Edges::Wall { edges::sight(settings) } else { 0.0 };
    let drop = if settings.drop.is_finite() { drops::sight(settings) } else { 0.0 };
    (WIDEST_CYCLE + f64::from(WIDEST_LOW_BANK)) * settings.cell + bank.max(drop)
}

#[inline]
pub fn tick(controller: &mut Controller, motion: &mut Motion, wish: Wish) {
    if stays_held(controller, motion, wish) {
        return advance_held(controller, motion, wish, Hold::Wedged);
    }
    let before = *motion;
    advance(controller, motion, wish);
    // A retreat goes on between the bounces of a slide down a slope.
    motion.settling = match before.settling {
        Settling::Retreating(first)
            if !motion.grounded && first.dot((motion.feet - before.feet).xz()) >= 0.0 =>
        {
            before.settling
        }
        _ => Settling::Free,
    };
    if is_setback(&before, motion, wish) {
        keep_from_shaking(controller, &before, motion, wish);
    }
}

/// Moves the body for a tick, in whichever way of moving applies.
fn advance(controller: &mut Controller, motion: &mut Motion, wish: Wish) {
    let settings = controller.settings;
    if motion.feet.y < ABYSS {
        motion.rise -= settings.gravity * TICK;
        motion.feet.y += motion.rise * TICK;
        return;
    }
    if !motion.grounded && motion.rise == 0.0 {
        controller.touch_down(motion);
    }
    motion.impact = 0.0;
    motion.bumped = false;
    if (wish.crouch && !motion.swims(settings)) != motion.crouched {
        controller.change_posture(motion);
    }
    let Some(player) = settings.player else {
        return walkthrough_moves::advance(controller, motion, wish);
    };
    motion.face(wish);
    controller.steps_in_air = true;
    if settings.build == Build::Figure && ladder::climb(controller, motion, wish, player) {
        return;
    }
    match settings.game() {
        Some(player) => game_moves::advance(controller, motion, wish, player),
        None => walkthrough_moves::advance(controller, motion, wish),
    }
}

/// Whether something turned the body aside in the tick from `before` to `after`, and it gained nothing.
#[inline]
fn is_setback(before: &Motion, after: &Motion, wish: Wish) -> bool {
    let (moved, wished) = ((after.feet - before.feet).xz(), DVec2::from(wish.velocity));
    // The slips of one tick may cancel out, but they still count as a move.
    let is_turned_aside = after.slip != DVec2::ZERO
        || (after.push.length_squared() > LEAST_PUSH * LEAST_PUSH && moved != DVec2::ZERO);
    is_turned_aside
        && (moved.dot(wished) <= LEAST_GAIN * moved.length() * wished.length()
            || is_held_up(before, after))
}

/// Whether the body is slipping in the air, and yet has come no lower.
#[inline]
fn is_held_up(before: &Motion, after: &Motion) -> bool {
    after.slip != DVec2::ZERO && !after.grounded && after.feet.y >= before.feet.y
}

/// Takes back the setback from `before` to `motion`, if it begins a cycle.
#[inline(never)]
fn keep_from_shaking(
    controller: &mut Controller,
    before: &Motion,
    motion: &mut Motion,
    wish: Wish,
) {
    let moved = (motion.feet - before.feet).xz();
    if moved.dot(wish.velocity.into()) <= 0.0 && !is_held_up(before, motion) {
        // A retreat in one direction is judged once, where it begins.
        if matches!(before.settling, Settling::Retreating(first) if first.dot(moved) > 0.0) {
            motion.settling = before.settling;
            return;
        }
        motion.settling = Settling::Retreating(moved);
    }
    // A body that falls down a corner meets the same setback in every tick, and that is judged once too.
    let is_falling_freely = !before.grounded && !motion.grounded && motion.slip == DVec2::ZERO;
    let known = earlier_hold(controller, before, wish).filter(|_| is_falling_freely);
    let hold = known.unwrap_or_else(|| look_ahead(controller, before, *motion, wish));
    if hold != Hold::Free {
        *motion = *before;
        controller.take_posture(motion.crouched);
        advance_held(controller, motion, wish, hold);
    }
    controller.take_posture(motion.crouched);
}

/// Whether the body was held in the last tick, and nothing has changed that could set it free.
#[inline]
fn stays_held(controller: &Controller, motion: &Motion, wish: Wish) -> bool {
    earlier_hold(controller, motion, wish).is_some()
        && motion.grounded
        && motion.carried == DVec2::ZERO
}

/// How the body was held in the last tick, if the wish and the nearby parts are still the same.
#[inline]
fn earlier_hold(controller: &Controller, motion: &Motion, wish: Wish) -> Option<Hold> {
    let Settling::Held { hold, against, parts } = motion.settling else { return None };
    let is_same = against.distance(wish.velocity.into()) <= SAME_PUSH * against.length()
        && (!wish.jump && wish.crouch == motion.crouched)
        && parts == controller.collider.queries.around.fingerprint();
    is_same.then_some(hold)
}

#[inline(never)]
fn advance_held(controller: &mut Controller, motion: &mut Motion, wish: Wish, hold: Hold) {
    let was_grounded = motion.grounded;
    controller.hold = hold;
    advance(controller, motion, wish);
    controller.hold = Hold::Free;
    // A body that stands on something steep finds it anew in each tick, which is no landing.
    if was_grounded {
        motion.impact = 0.0;
    }
    let parts = controller.collider.queries.around.fingerprint();
    motion.settling = Settling::Held { hold, against: wish.velocity.into(), parts };
}

/// Tries further ticks with the same wish from `motion`, which is one tick after `start`. Returns how
/// firmly the body must be held to keep it out of a cycle.
fn look_ahead(controller: &mut Controller, start: &Motion, mut motion: Motion, wish: Wish) -> Hold {
    let (wish, range) = (wish.jumping(false), WIDEST_CYCLE * controller.collider.cell());
    let bottom = start.feet.y - DEEPEST_CYCLE * controller.settings.step;
    let stays_up = |motion: &Motion| motion.feet.y >= start.feet.y - SAME_HEIGHT;
    let is_coasting = motion.carried != DVec2::ZERO;
    let (mut hold, mut farthest, mut flight) = (Hold::Free, LEAST_WAY, 0);
    for ticks in 1..LONGEST_CYCLE {
        let net = (motion.feet - start.feet).xz();
        let gain = net.dot(wish.velocity.into());
        let is_on_its_way = ticks >= FEW_TICKS && net.length() > farthest && gain > 0.0;
        if is_on_its_way || net.length() > range {
            return hold;
        }
        farthest = farthest.max(net.length());
        let last = motion;
        advance(controller, &mut motion, wish);
        flight = if motion.grounded || motion.slip != DVec2::ZERO { 0 } else { flight + 1 };
        if net.length() <= NEARLY_BACK * farthest && is_setback(&last, &motion, wish) {
            // A rebound that has spent the body's momentum is not repeated, and so is no cycle.
            if last.carried.length() < start.carried.length() - SAME_SPEED {
                return hold;
            } else if stays_up(&last) {
                return Hold::Wedged;
            }
            hold = Hold::NoWalking;
        }
        let is_at_rest = motion == last && motion.grounded;
        let has_come_down = flight == 0 && motion.feet.y < bottom;
        if is_at_rest || has_come_down || flight > LONGEST_FLIGHT {
            // A path that ends behind its start is not worth taking either, unless the body was only
            // coasting on its own momentum.
            let is_in_vain = gain < 0.0 && !is_coasting && stays_up(&last);
            return if is_in_vain { Hold::Wedged } else { hold };
        }
    }
    if stays_up(&motion) { Hold::Wedged } else { hold }
}
