//! Being carried and pushed by a moving part.

use glam::{DVec3, Vec3Swizzles};

use super::Solid;
use crate::layers::grid::{to_metres, to_units};
use crate::walk::body::Motion;
use crate::walk::part::Part;

/// A pushed body may move this many cells farther than the part did, to get off its raster.
const PUSH_SLACK: f64 = 1.0;
/// A part moves by at most these shares of the body's width and height at a time, so that
/// however thin and fast it is, it cannot pass through unnoticed.
const STRIDE: (f64, f64) = (0.25, 0.5);

impl Solid<'_> {
    /// Moves a part to `to`, and the body with it or out of its way. If the body cannot be
    /// freed, everything stays as it was and the answer is `false`.
    pub fn yield_to(&mut self, motion: &mut Motion, to: Part) -> bool {
        let near = &self.queries.around.near;
        let Some(rank) = near.iter().position(|part| part.model == to.model) else { return true };
        let (from, before) = (near[rank], *motion);
        motion.held = None;
        let substeps = self.substeps(motion.feet, from, to);
        let freed = (1..=substeps).all(|substep| {
            let next = to.short_of(from, 1.0 - f64::from(substep) / f64::from(substeps));
            let last = std::mem::replace(&mut self.queries.around.near[rank], next);
            self.make_way(motion, to.model, movement_at(motion.feet, last, next))
        });
        if !freed {
            self.queries.around.near[rank] = from;
            *motion = before;
        }
        freed
    }

    fn substeps(&self, feet: DVec3, from: Part, to: Part) -> u32 {
        let width = self.settings.width();
        let arm = from.to_model(feet).xz().distance(from.pivot) + width;
        let distance = from.offset.distance(to.offset) + (to.angle - from.angle).abs() * arm;
        let rise = (to.offset.y - from.offset.y).abs();
        let trunk = to_metres(self.body.height - self.body.step);
        (distance / (STRIDE.0 * width)).max(rise / (STRIDE.1 * trunk)).ceil().max(1.0) as u32
    }

    /// Frees the body from a model that has just moved by `movement`.
    fn make_way(&mut self, motion: &mut Motion, model: usize, movement: DVec3) -> bool {
        let limit = movement.length() + PUSH_SLACK * self.cell();
        if motion.grounded && motion.support == Some(model) {
            self.displace(motion, model, movement);
            return self.squeeze_out(motion, limit);
        }
        self.squeeze_out(motion, limit) || {
            self.displace(motion, model, movement);
            motion.rise = if movement.y < 0.0 { motion.rise.min(0.0) } else { motion.rise };
            self.fits(motion.feet)
        }
    }

    /// Moves the body as the model moved, as far as everything else allows.
    fn displace(&mut self, motion: &mut Motion, model: usize, movement: DVec3) {
        let mut moved = Motion::at_rest(motion.feet);
        self.queries.ignored = Some(model);
        if movement.y != 0.0 {
            self.shift(&mut moved, movement.y);
        }
        self.travel(&mut moved, movement.xz());
        self.queries.ignored = None;
        motion.feet = moved.feet;
    }
}

/// How far the part's material at `point` has moved. Its rise is in whole height units, as the layers see it.
fn movement_at(point: DVec3, last: Part, next: Part) -> DVec3 {
    let movement = match next.angle == last.angle {
        true => next.offset - last.offset,
        false => next.to_world(last.to_model(point)) - point,
    };
    movement.with_y(to_metres(to_units(next.offset.y) - to_units(last.offset.y)))
}
