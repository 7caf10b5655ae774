//! What the body sets off by being somewhere: triggers, doors, teleporters, jump pads and liquids.

use glam::{DVec3, Vec3Swizzles};

use super::World;
use crate::geometry::Bounds;
use crate::level::machine::{Kind, Machine, Role, Throw};
use crate::level::{Level, Pose};
use crate::walk::MAX_SPEED;
use crate::walk::body::Motion;

/// Things this many cells from the body touch it.
const TOUCH_CELLS: f64 = 2.0;
/// The heights at which the body is tested for being in a liquid, as shares of its own.
const WET_MARKS: [f64; 2] = [0.5, 0.8];

/// The space in which a machine can matter to a body.
pub fn reach_of(machine: &Machine) -> Bounds {
    match &machine.kind {
        Kind::Mover(mover) => mover.range().union(mover.approach.unwrap_or_default()),
        Kind::Trigger { zone, .. }
        | Kind::Teleporter { zone, .. }
        | Kind::JumpPad { zone, .. }
        | Kind::Exit { zone, .. } => zone.bounds(),
        Kind::Counter(_) => Bounds::EMPTY,
    }
}

pub fn launch(motion: &mut Motion, throw: Throw, gravity: f64) {
    let velocity = match throw {
        Throw::Velocity(velocity) => velocity,
        Throw::Arc(peak) if peak.y > 0.0 => {
            let seconds = (2.0 * peak.y / gravity).sqrt();
            (peak / seconds).with_y(gravity * seconds)
        }
        Throw::Arc(_) => return,
    };
    let velocity = velocity.clamp_length_max(MAX_SPEED);
    (motion.carried, motion.rise) = (velocity.xz(), velocity.y);
    motion.grounded &= velocity.y <= 0.0;
}

impl World {
    /// The box of a body at `feet`, grown to all that it touches.
    pub(super) fn touch_box(&self, feet: DVec3) -> Bounds {
        let settings = self.walker.settings();
        let half = DVec3::new(settings.width(), settings.height, settings.width()) / 2.0;
        Bounds::around(feet + DVec3::Y * half.y, half + TOUCH_CELLS * settings.cell)
    }

    /// Sets off all that the body touched on its way from `from`. Returns where a teleporter sends it.
    pub(super) fn touch(&mut self, machines: &[Machine], from: DVec3) -> Option<Pose> {
        let body = self.touch_box(from).union(self.touch_box(self.feet()));
        let mut destination = None;
        for &(number, reach) in &self.nearby.machines {
            if !reach.touches(body) || self.machinery.is_removed(number) {
                continue;
            }
            match &machines[number].kind {
                Kind::Mover(mover) if mover.role == Role::Button => {
                    let now = mover.bounds.shifted(self.stack.parts[mover.model - 1].offset);
                    now.touches(body).then(|| self.machinery.fire(machines, number));
                }
                Kind::Mover(mover) if mover.approach.is_some_and(|zone| zone.touches(body)) => {
                    self.machinery.approach(machines, number, mover)
                }
                Kind::Trigger { zone, .. } if zone.touches(body) => {
                    self.machinery.fire(machines, number)
                }
                Kind::Teleporter { zone, to, gated }
                    if zone.touches(body) && (!gated || self.machinery.is_gate_open(number)) =>
                {
                    self.machinery.fire_targets(machines, number);
                    destination = Some(*to);
                }
                Kind::JumpPad { zone, throw } if zone.touches(body) => {
                    launch(&mut self.walker.motion, *throw, self.stack.settings.gravity)
                }
                Kind::Exit { zone, .. } if zone.touches(body) => self.exit = Some(number),
                _ => {}
            }
        }
        destination
    }

    /// How far the feet are under a liquid's surface; 0 unless the body is in it to the waist.
    pub(super) fn depth_in_liquid(&self, level: &Level) -> f64 {
        let surface_over = |share: f64| {
            let point = self.feet() + DVec3::Y * share * self.walker.settings().height;
            self.nearby
                .liquids
                .iter()
                .map(|&number| &level.liquids[number])
                .find(|liquid| liquid.holds(point))
        };
        WET_MARKS
            .into_iter()
            .map_while(surface_over)
            .last()
            .map_or(0.0, |liquid| liquid.bounds.max.y - self.feet().y)
    }
}
