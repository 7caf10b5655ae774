//! Moving the movers, and carrying or pushing the body with them.

use glam::{DVec3, Vec3Swizzles};

use super::World;
use crate::layers::grid::{to_metres, to_units};
use crate::level::machine::{Machine, Mover};
use crate::settings::Mode;
use crate::walk::TICK;
use crate::walk::body::Motion;
use crate::walk::solid::Solid;

/// A pushed body may move this many cells farther than the mover did, to get off its raster.
const PUSH_SLACK: f64 = 1.0;

impl World {
    #[inline]
    pub(super) fn move_movers(&mut self, machines: &[Machine]) {
        self.machinery.advance(machines);
        for at in 0..self.machinery.busy_count() {
            let Some(number) = self.machinery.moving(at) else { continue };
            let Some(mover) = machines[number].mover() else { continue };
            let goal = self.machinery.goal(number, mover);
            let next =
                self.stack.parts[mover.model - 1].offset.move_towards(goal, mover.speed * TICK);
            if !self.move_part(mover, next) {
                self.machinery.blocked(machines, number, mover);
            } else if next == goal {
                self.machinery.arrive(machines, number, mover);
            }
        }
    }

    /// Moves a mover to `offset`, or leaves everything as it was if the body cannot be freed.
    fn move_part(&mut self, mover: &Mover, offset: DVec3) -> bool {
        let part = mover.model - 1;
        let before = (self.stack.parts[part].offset, self.walker.motion);
        if !self.near.contains(&part) || self.flying || self.stack.settings.mode == Mode::Classic {
            self.stack.parts[part].offset = offset;
            return true;
        }
        let cell = self.stack.settings.cell;
        let substeps =
            (before.0.distance(offset) / (self.walker.settings().width() / 4.0)).ceil().max(1.0);
        let (mut solid, motion) = self.walker.solid(self.stack.scene(&self.near));
        let freed = (1..=substeps as u32).all(|substep| {
            let next = offset.lerp(before.0, 1.0 - f64::from(substep) / substeps);
            let last = std::mem::replace(&mut solid.senses.scene.parts[part].offset, next);
            let movement = (next - last).with_y(to_metres(to_units(next.y) - to_units(last.y)));
            make_way(&mut solid, motion, part, movement, movement.length() + PUSH_SLACK * cell)
        });
        if !freed {
            (self.stack.parts[part].offset, self.walker.motion) = before;
        }
        freed
    }
}

/// Frees the body from a part that has just moved by `movement`.
fn make_way(
    solid: &mut Solid,
    motion: &mut Motion,
    part: usize,
    movement: DVec3,
    limit: f64,
) -> bool {
    if motion.grounded && motion.support == Some(part) {
        displace(solid, motion, part, movement);
        return solid.squeeze_out(motion, limit);
    }
    solid.squeeze_out(motion, limit) || {
        displace(solid, motion, part, movement);
        motion.rise = if movement.y < 0.0 { motion.rise.min(0.0) } else { motion.rise };
        solid.fits(motion.feet)
    }
}

/// Moves the body as the part moved, as far as everything else allows.
fn displace(solid: &mut Solid, motion: &mut Motion, part: usize, movement: DVec3) {
    let mut moved = Motion::at_rest(motion.feet);
    solid.senses.ignored = Some(part);
    if movement.y != 0.0 {
        solid.shift(&mut moved, movement.y);
    }
    solid.travel(&mut moved, movement.xz());
    solid.senses.ignored = None;
    motion.feet = moved.feet;
}
