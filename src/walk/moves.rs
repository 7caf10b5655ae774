//! Chooses the way of moving that applies to a tick.

use glam::DVec2;

use super::body::Motion;
use super::controller::Controller;
use super::wish::{TICK, Wish};
use super::{game_moves, ladder, walkthrough_moves};
use crate::geometry::MAX_COORDINATE;

/// No level reaches down to this height, in metres. Not far below, heights would overflow the layers' units.
const ABYSS: f64 = -1.1 * MAX_COORDINATE;

pub fn advance(controller: &mut Controller, motion: &mut Motion, wish: Wish) {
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
    motion.facing = DVec2::from(wish.velocity).normalize_or(motion.facing);
    controller.steps_in_air = true;
    if ladder::climb(controller, motion, wish, player) {
        return;
    }
    match settings.game() {
        Some(player) => game_moves::advance(controller, motion, wish, player),
        None => walkthrough_moves::advance(controller, motion, wish),
    }
}
