//! The commonest tick, in which a body walks on over a floor and nothing is in its way. It gives the very
//! same result as a whole tick does, without the work that only the other cases need.

use glam::{DVec2, Vec3Swizzles};

use super::body::{Motion, Settling};
use super::collider::Stepping;
use super::controller::Controller;
use super::wish::{TICK, Wish};
use crate::layers::grid::{to_metres, to_units};
use crate::layers::level::OpenFloor;

/// Returns whether it was such a tick. If not, the body is as it was. The body must be on the ground, and
/// have neither momentum, a liquid, a ladder nor a moving part to reckon with.
#[inline(always)]
pub fn try_stride(
    controller: &mut Controller,
    open: &mut OpenFloor,
    motion: &mut Motion,
    wish: Wish,
) -> bool {
    let (wished, body) = (DVec2::from(wish.velocity) * TICK, controller.collider.body);
    let is_plain = motion.last_slide.is_none()
        && motion.slip == DVec2::ZERO
        && motion.rise == 0.0
        && !matches!(motion.settling, Settling::Held { .. })
        && !wish.jump
        && wish.crouch == motion.crouched
        && controller.settings.game().is_none()
        && !controller.has_brinks()
        && controller.is_one_substep(wished);
    if !is_plain {
        return false;
    }
    let (from, queries) = (motion.feet, &controller.collider.queries);
    let (to, stance) = (from.xz() + wished, body.stance(to_units(from.y)));
    motion.feet = if open.holds(queries.level, stance, queries.disc(to, body.radius)) {
        to.extend(to_metres(stance.feet)).xzy()
    } else {
        match controller.collider.step_in_line(from, to, Stepping::UpAndDown) {
            Ok(end) if end.on_floor => end.feet,
            _ => return false,
        }
    };
    motion.push = to - from.xz() - wished;
    (motion.impact, motion.bumped, motion.support) = (0.0, false, None);
    motion.settling = Settling::Free;
    if controller.settings.player.is_some() {
        motion.face(wish);
    }
    true
}
