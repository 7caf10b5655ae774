//! One tick in solid mode: the way of moving that applies, and the rule that keeps it from shaking.
//!
//! A slide never undoes the last one, but walls and steep slopes can still hand a body round a longer
//! cycle. Any such cycle has a move that gains nothing along the wish. Before that move is taken, the next
//! few ticks are tried on a copy; if they only go to and fro, the body stays where it is. That verdict
//! is not remembered, so the body moves on as soon as it can.

use glam::{DVec2, Vec3Swizzles};

use super::body::{LEAST_PUSH, Motion, SAME_WISH_COSINE};
use super::controller::{Controller, SLIP_SPEED};
use super::wish::{TICK, Wish};
use super::{game_moves, ladder, walkthrough_moves};
use crate::geometry::MAX_COORDINATE;
use crate::layers::grid::{to_metres, to_units};

/// No level reaches down to this height, in metres, and the layers' own heights soon overflow.
const ABYSS: f64 = -1.1 * MAX_COORDINATE;
/// A move gains nothing if the cosine between it and the wish is under this.
const LEAST_GAIN: f64 = 0.1;
/// A cycle is recognised if it is shorter than this many ticks.
const LOOK_AHEAD: usize = 36;
/// The body goes to and fro if it ends no more than this share of its path from where it began.
const TO_AND_FRO: f64 = 1.0 / 3.0;
/// It is clearly on its way if it has gained, and has come this share of its path after `FEW_TICKS`.
const STRAIGHT: f64 = 0.75;
const FEW_TICKS: usize = 3;
/// Under game rules momentum may bounce the body about for this many moves. Recorded proofs count on it.
const MOST_SETBACKS: u8 = 8;
/// A body that comes down by less than this in a cycle, in metres, is being held up.
const SAME_HEIGHT: f64 = 0.005;

#[inline]
pub fn tick(controller: &mut Controller, motion: &mut Motion, wish: Wish) {
    let before = *motion;
    advance(controller, motion, wish);
    if motion.push.length_squared() > LEAST_PUSH * LEAST_PUSH || motion.slip != DVec2::ZERO {
        keep_from_shaking(controller, &before, motion, wish);
    }
}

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
    let facing = DVec2::from(wish.velocity).normalize_or(motion.facing);
    if facing.dot(std::mem::replace(&mut motion.facing, facing)) < SAME_WISH_COSINE.into() {
        motion.setbacks = 0;
    }
    controller.steps_in_air = true;
    if ladder::climb(controller, motion, wish, player) {
        return;
    }
    match settings.game() {
        Some(player) => game_moves::advance(controller, motion, wish, player),
        None => walkthrough_moves::advance(controller, motion, wish),
    }
}

/// Takes back the tick from `before` to `motion`, if it begins a cycle.
#[inline]
fn keep_from_shaking(
    controller: &mut Controller,
    before: &Motion,
    motion: &mut Motion,
    wish: Wish,
) {
    let (moved, wished) = ((motion.feet - before.feet).xz(), DVec2::from(wish.velocity));
    let along = moved.dot(wished);
    let gains = along * along.abs()
        > LEAST_GAIN * LEAST_GAIN * moved.length_squared() * wished.length_squared();
    if motion.slip != DVec2::ZERO {
        let is_held_up = !motion.grounded && to_units(motion.feet.y) >= to_units(before.feet.y);
        if (is_held_up || (!gains && wished != DVec2::ZERO))
            && look_ahead(controller, before, *motion, wish).is_some_and(|cycle| cycle.stays_up)
        {
            let end = if gains { *motion } else { Motion { carried: DVec2::ZERO, ..*before } };
            *motion = Motion {
                feet: end.feet.with_y(to_metres(to_units(end.feet.y))),
                rise: before.rise,
                slip: DVec2::ZERO,
                push: motion.push + (end.feet - motion.feet).xz(),
                impact: 0.0,
                ..end
            };
            controller.land(motion, None);
        }
    } else if !gains
        && moved != DVec2::ZERO
        && !is_bouncing(controller, motion)
        // Under game rules, a single turn is the body's own momentum running out.
        && look_ahead(controller, before, *motion, wish)
            .is_some_and(|cycle| cycle.turns >= 2 || controller.settings.game().is_none())
    {
        *motion = *before;
        controller.take_posture(motion.crouched);
        controller.is_held = true;
        advance(controller, motion, wish);
        controller.is_held = false;
    }
    controller.take_posture(motion.crouched);
}

fn is_bouncing(controller: &Controller, motion: &mut Motion) -> bool {
    let is_bouncing = controller.settings.game().is_some() && motion.setbacks < MOST_SETBACKS;
    motion.setbacks += u8::from(is_bouncing);
    is_bouncing
}

/// Ticks that end about where they began, or at rest behind that.
struct Cycle {
    /// How often the body turned back.
    turns: u32,
    /// In its second half the feet are as high again as they were.
    stays_up: bool,
}

/// Goes on from `motion`, a tick after `start`, with the same wish. `None` if the body gets somewhere.
#[cold]
fn look_ahead(
    controller: &mut Controller,
    start: &Motion,
    mut motion: Motion,
    wish: Wish,
) -> Option<Cycle> {
    let (mut last, mut heading) = (start.feet.xz(), (motion.feet - start.feet).xz());
    let (mut path, mut cycle) = (0.0, Cycle { turns: 0, stays_up: false });
    // Under game rules the body may coast or slip against the wish for long.
    // If that ends in a cycle, a tick near the turn will see it.
    let is_coasting = controller.settings.game().is_some();
    for ticks in 1.. {
        let here = motion.feet.xz();
        let (moved, net) = (here - std::mem::replace(&mut last, here), here - start.feet.xz());
        // The slips of one tick may cancel out, and are a path all the same.
        let slipped = if motion.slip == DVec2::ZERO { 0.0 } else { SLIP_SPEED * TICK };
        path += moved.length().max(slipped);
        if moved.dot(heading) < 0.0 {
            heading = -heading;
            cycle.turns += 1;
        }
        cycle.stays_up |= 2 * ticks > LOOK_AHEAD && motion.feet.y >= start.feet.y - SAME_HEIGHT;
        let is_on_its_way = ticks >= FEW_TICKS
            && ((is_coasting && cycle.turns == 0) || net.dot(wish.velocity.into()) > 0.0)
            && net.length() > STRAIGHT * path;
        // Within a radius, it stays among the tiles that the tick has made ready.
        if is_on_its_way || net.length() > controller.collider.radius() {
            break;
        }
        if ticks == LOOK_AHEAD {
            let is_in_vain = moved == DVec2::ZERO && net.dot(wish.velocity.into()) < 0.0;
            return (is_in_vain || net.length() <= TO_AND_FRO * path).then_some(cycle);
        }
        advance(controller, &mut motion, wish.jumping(false));
    }
    None
}
