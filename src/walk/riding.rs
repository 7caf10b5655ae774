//! Being carried and pushed by a moving part.

use glam::{DVec3, Vec3Swizzles};

use super::body::Motion;
use super::controller::Controller;
use super::part::Part;
use crate::layers::grid::{to_metres, to_units};

/// A pushed body may move this many cells farther than the part did, because the part's cells stick out a
/// little.
const PUSH_SLACK: f64 = 1.0;
/// A part moves by at most these shares of the body's width and height at a time, so that
/// however thin and fast it is, it cannot pass through unnoticed.
const LEVEL_STRIDE: f64 = 0.25;
const VERTICAL_STRIDE: f64 = 0.5;

/// Moves a part to `to`, and the body with it or out of its way. If the body cannot be
/// freed, everything stays as it was and the answer is `false`.
pub fn yield_to(controller: &mut Controller, motion: &mut Motion, to: Part) -> bool {
    let near = &controller.collider.queries.around.near;
    let Some(rank) = near.iter().position(|part| part.model == to.model) else { return true };
    let (from, before) = (near[rank], *motion);
    let substeps = substeps(controller, motion.feet, from, to);
    let freed = (1..=substeps).all(|substep| {
        let share = 1.0 - f64::from(substep) / f64::from(substeps);
        let angle = to.angle + (from.angle - to.angle) * share;
        let next = Part { offset: to.offset.lerp(from.offset, share), angle, ..to };
        let last = std::mem::replace(&mut controller.collider.queries.around.near[rank], next);
        make_way(controller, motion, to.model, movement_at(motion.feet, last, next))
    });
    if !freed {
        controller.collider.queries.around.near[rank] = from;
        *motion = before;
    }
    freed
}

/// The farthest that a part's material moves, where it is within `width` metres of `feet`.
pub fn travel_near(feet: DVec3, width: f64, from: Part, to: Part) -> f64 {
    let arm = from.to_model(feet).xz().distance(to.pivot) + width;
    from.offset.distance(to.offset) + (to.angle - from.angle).abs() * arm
}

fn substeps(controller: &Controller, feet: DVec3, from: Part, to: Part) -> u32 {
    let (width, body) = (controller.settings.width(), controller.collider.body);
    let distance = travel_near(feet, width, from, to);
    let (rise, trunk) = ((to.offset.y - from.offset.y).abs(), to_metres(body.height - body.step));
    (distance / (LEVEL_STRIDE * width)).max(rise / (VERTICAL_STRIDE * trunk)).ceil().max(1.0) as u32
}

/// Frees the body from a model that has just moved by `movement`.
fn make_way(
    controller: &mut Controller,
    motion: &mut Motion,
    model: usize,
    movement: DVec3,
) -> bool {
    let is_riding = motion.grounded && motion.support == Some(model);
    if is_riding {
        motion.feet = displaced(controller, motion.feet, model, movement);
    }
    if controller.collider.fits(motion.feet) {
        return true;
    }
    let limit = movement.length() + PUSH_SLACK * controller.collider.cell();
    let stepping = controller.stepping(motion);
    if let Some(aside) = controller.collider.squeeze_out(motion.feet, stepping, limit) {
        controller.arrive(motion, aside);
        return true;
    }
    if is_riding {
        return false;
    }
    motion.feet = displaced(controller, motion.feet, model, movement);
    motion.rise = if movement.y < 0.0 { motion.rise.min(0.0) } else { motion.rise };
    controller.collider.fits(motion.feet)
}

/// Where the feet end up if they move with the model, until something else stops them.
fn displaced(controller: &mut Controller, feet: DVec3, model: usize, movement: DVec3) -> DVec3 {
    let mut moved = Motion::at_rest(feet);
    controller.collider.queries.ignored = Some(model);
    if movement.y != 0.0 {
        moved.feet = controller.collider.shift(feet, movement.y).0;
    }
    controller.travel(&mut moved, movement.xz());
    controller.collider.queries.ignored = None;
    moved.feet
}

/// How far the part's material at `point` has moved. Its rise is in whole height units, as the layers see it.
fn movement_at(point: DVec3, last: Part, next: Part) -> DVec3 {
    let movement = if next.angle == last.angle {
        next.offset - last.offset
    } else {
        next.to_world(last.to_model(point)) - point
    };
    movement.with_y(to_metres(to_units(next.offset.y) - to_units(last.offset.y)))
}
