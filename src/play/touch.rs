//! What the body touches: triggers, doors, teleporters, jump pads and items. Nothing is changed here.

use glam::{DVec3, Vec3Swizzles};

use super::machinery::Machinery;
use crate::games::machine::{Kind, Machine, Mover, MovingDestination, Pickup, Role, Throw};
use crate::geometry::{Bounds, Pose};
use crate::level::Level;
use crate::settings::Rules;
use crate::walk::Walker;

/// A body stands on a lift once its centre is this share of its width in from every edge.
const ABOARD: f64 = 0.25;

/// What touching a machine does.
#[derive(Clone, Copy, Debug)]
pub enum Touch {
    Fire,
    Approach,
    /// A door that has a lock or a message.
    Knock,
    /// A `gated` teleporter works only just after it has been fired.
    Teleport {
        to: Pose,
        gated: bool,
    },
    /// This velocity and the next two are in m/s.
    Launch(DVec3),
    Kick(DVec3),
    Wind(DVec3),
    Hurt,
    Take(Pickup),
    Exit,
}

#[derive(Clone, Copy)]
pub struct Toucher<'a> {
    pub level: &'a Level,
    pub machinery: &'a Machinery,
    pub walker: &'a Walker,
}

impl Toucher<'_> {
    /// What machine `number` does to a body that moved from `from` in this tick, within the box `swept`.
    #[inline]
    pub fn touch_on_way(self, number: usize, from: DVec3, swept: Bounds) -> Option<Touch> {
        match self.touch(number, swept) {
            None => {
                self.waits_on_lift(&self.level.machines[number], from).then_some(Touch::Approach)
            }
            Some(Touch::Launch(_)) if self.has_left(number, from) => None,
            touch => touch,
        }
    }

    /// In a game, a pad does not throw the body again on the tick in which the body leaves it.
    #[cold]
    fn has_left(self, pad: usize, from: DVec3) -> bool {
        let touches_at = |feet| self.touch(pad, self.walker.touch_box(feet)).is_some();
        let is_thrown = self.machinery.rules == Rules::Game && !self.walker.motion.grounded;
        is_thrown && touches_at(from) && !touches_at(self.walker.motion.feet)
    }

    /// Where a teleporter's destination is now, since a train may carry it.
    pub fn destination(self, to: Pose, moving: Option<MovingDestination>) -> Pose {
        let train = moving.and_then(|moving| self.level.machines[moving.train].mover());
        train.map_or(to, |train| Pose { feet: to.feet + self.machinery.offset(train), ..to })
    }

    /// Whether the body stands still on a lift. The lift's own trigger suits Quake's wide body, and a
    /// slimmer body can stand on the lift without touching the trigger.
    fn waits_on_lift(self, machine: &Machine, from: DVec3) -> bool {
        let Some(lift @ Mover { role: Role::Lift { .. }, .. }) = machine.mover() else {
            return false;
        };
        let floor = lift
            .bounds
            .grown(DVec3::splat(-ABOARD * self.walker.settings().width()).with_y(f64::MAX));
        self.walker.motion.support == Some(lift.model)
            && self.walker.motion.grounded
            && self.walker.motion.feet.xz() == from.xz()
            && self.walker.settings().game().is_none()
            && floor.holds(from)
            && lift.approach.walkthrough.is_some_and(|zone| from.y <= zone.max.y)
    }

    /// What machine `number` does to a body with the box `body`.
    #[inline(always)]
    pub fn touch(self, number: usize, body: Bounds) -> Option<Touch> {
        let (level, rules) = (self.level, self.machinery.rules);
        let machine = &level.machines[number];
        let is_outside = machine.zone().is_some_and(|zone| !zone.touches(body, rules));
        if !self.machinery.is_here(number)
            || is_outside
            || !self.machinery.is_unlocked(&level.machines, number)
        {
            return None;
        }
        match &machine.kind {
            Kind::Mover(mover) => self.touch_mover(machine, mover, body),
            Kind::Trigger { facing, .. } => {
                let faces = |way: DVec3| way.xz().dot(self.walker.motion.facing) >= 0.0;
                (rules != Rules::Game || facing.is_none_or(faces)).then_some(Touch::Fire)
            }
            &Kind::Teleporter { to, gated, moving_destination, .. } => {
                let to = self.destination(to, moving_destination);
                Some(Touch::Teleport { to, gated: gated.under(rules) })
            }
            Kind::JumpPad { zone, throw, .. } => match *throw {
                Throw::Velocity(velocity) => Some(Touch::Launch(velocity)),
                Throw::Arc(peak) => arc_to(peak, self.walker.settings().gravity).map(Touch::Launch),
                Throw::Kick(velocity) => Some(Touch::Kick(velocity)),
                // A wind's throw depends on how long the body is inside, so the body's exact box is tested.
                Throw::Wind(velocity) => {
                    zone.touches(self.walker.body_box(), rules).then_some(Touch::Wind(velocity))
                }
            },
            Kind::Hurt { .. } => Some(Touch::Hurt),
            Kind::Exit { .. } => machine.lets_leave(body).then_some(Touch::Exit),
            Kind::Item(item) if rules == Rules::Game => self
                .machinery
                .box_on_carrier(level, &item.footing)
                .grown(item.reach)
                .touches(body)
                .then_some(Touch::Take(item.pickup)),
            _ => None,
        }
    }

    #[inline]
    fn touch_mover(self, machine: &Machine, mover: &Mover, body: Bounds) -> Option<Touch> {
        let rules = self.machinery.rules;
        let is_against = || mover.bounds.shifted(self.machinery.offset(mover)).touches(body);
        match (mover.role, mover.approach.under(rules)) {
            (Role::Button { by_touch, .. }, _) => {
                (by_touch.under(rules) && is_against()).then_some(Touch::Approach)
            }
            (_, Some(zone)) => zone.touches(body).then_some(Touch::Approach),
            (Role::Door { lock, .. }, None) if rules == Rules::Game && mover.hinge.is_none() => {
                let answers = !lock.is_empty() || machine.message.is_some();
                (answers && is_against()).then_some(Touch::Knock)
            }
            _ => None,
        }
    }
}

/// The velocity of a throw whose highest point is at the offset `peak`.
pub fn arc_to(peak: DVec3, gravity: f64) -> Option<DVec3> {
    (peak.y > 0.0).then(|| {
        let seconds = (2.0 * peak.y / gravity).sqrt();
        (peak / seconds).with_y(gravity * seconds)
    })
}
