//! Moves the movers through a tick, with the body on them or in their way.

use glam::DVec3;

use super::machinery::{Machinery, part_at};
use super::nearby::Workspace;
use super::scene::Scene;
use super::vitals::Vitals;
use crate::games::machine::Mover;
use crate::settings::Rules;
use crate::walk::Walker;

/// A body that reaches this many metres into a wall only touches it.
const GRAZE: f64 = 0.005;

/// The body, as something that movers carry, push and crush.
pub struct Rider<'a> {
    pub walker: &'a mut Walker,
    pub vitals: &'a mut Vitals,
    pub is_flying: bool,
    pub scene: &'a Scene,
    pub work: &'a mut Workspace,
}

impl Rider<'_> {
    /// Carries the body with a mover that goes to `offset`, or pushes the body out of its way. If
    /// the body cannot be freed, nothing changes and the answer is `false`.
    #[inline]
    pub fn yields_to(&mut self, mover: &Mover, offset: DVec3) -> bool {
        let (to, parts) = (part_at(mover, offset), &self.work.parts);
        let Ok(rank) = parts.binary_search_by_key(&to.model, |part| part.model) else {
            return true;
        };
        let (layers, scratch) = (self.scene.layer_set(), &mut self.work.scratch);
        let is_free = self.is_flying || self.walker.make_way(layers, parts, scratch, to);
        if is_free {
            self.work.parts[rank] = to;
        }
        is_free
    }

    /// Whether a mover can appear at an offset without the body inside it.
    fn leaves_room_for(&self, mover: &Mover, offset: DVec3) -> bool {
        let body = self.walker.body_box().grown(DVec3::splat(-GRAZE)).shifted(-offset);
        self.is_flying || !mover.blocks.iter().any(|block| block.touches(body))
    }
}

/// Takes the machines through a tick. Returns whether a mover has appeared in a new place, in which
/// case the near parts must be listed again.
#[inline]
pub fn move_movers(machinery: &mut Machinery, rider: &mut Rider) -> bool {
    let machines = &rider.scene.stage.level.machines;
    machinery.visitor = rider.walker.motion.feet;
    machinery.advance(machines);
    let mut has_appeared = false;
    for at in 0..machinery.busy_count() {
        let number = machinery.busy_machine(at);
        let Some(mover) = machines[number].mover() else { continue };
        if let Some(goal) = machinery.goal(number, mover) {
            has_appeared |= move_towards(machinery, rider, number, mover, goal);
        } else if machinery.is_due(number) && rider.leaves_room_for(mover, DVec3::ZERO) {
            machinery.appear(number);
            has_appeared = true;
        }
    }
    has_appeared
}

/// Moves one mover for a tick. Returns whether it has jumped, or changed places with its double.
#[inline]
fn move_towards(
    machinery: &mut Machinery,
    rider: &mut Rider,
    number: usize,
    mover: &Mover,
    goal: DVec3,
) -> bool {
    let machines = &rider.scene.stage.level.machines;
    let from = machinery.offset(mover);
    let Some(stride) = machinery.stride(mover) else {
        let has_room = rider.leaves_room_for(mover, goal);
        if has_room {
            machinery.set_offset(mover, goal);
            machinery.arrive(machines, number, mover);
        }
        return has_room;
    };
    let next = from.move_towards(goal, stride);
    let swaps = mover.is_doubled_at(from) != mover.is_doubled_at(next);
    let double = mover.hinge.and_then(|hinge| machines[hinge.double?].mover());
    let appearing = double.filter(|_| mover.is_doubled_at(next)).unwrap_or(mover);
    if (swaps && !rider.leaves_room_for(appearing, DVec3::ZERO)) || !rider.yields_to(mover, next) {
        if machinery.rules == Rules::Game && machinery.take_turn(number, mover.crush.interval) {
            rider.vitals.harm(mover.crush.damage, false, "by crushing");
        }
        machinery.blocked(machines, mover);
        return false;
    }
    machinery.set_offset(mover, next);
    if next == goal {
        machinery.arrive(machines, number, mover);
    }
    swaps
}
