//! What the body sets off by being somewhere: triggers, doors, teleporters, jump pads and items.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::game::{Arrival, Event, Game};
use super::machinery::News;
use super::nearby::Workspace;
use super::scene::Scene;
use crate::games::machine::{Kind, Machine, Mover, MovingDestination, Pickup, Role, Throw};
use crate::geometry::{Bounds, Pose, heading};
use crate::walk::TICK;

/// Things this many cells from the body touch it.
const TOUCH_CELLS: f64 = 2.0;
/// A body stands on a lift once its centre is this share of its width in from every edge.
const ABOARD: f64 = 0.25;

/// What touching a machine does.
#[derive(Clone, Copy, Debug)]
pub enum Touch {
    Fire,
    Approach,
    /// A door that has a lock or a message.
    Knock,
    /// With `gated`, it works only just after being fired.
    Teleport {
        to: Pose,
        gated: bool,
    },
    /// In m/s.
    Launch(DVec3),
    Kick(DVec3),
    Wind(DVec3),
    Hurt,
    Take(Pickup),
    Exit,
}

impl Game {
    /// The box of a body at `feet`, grown to all that it touches.
    #[inline]
    pub fn touch_box(&self, feet: DVec3) -> Bounds {
        let settings = self.settings();
        let half = DVec3::new(settings.width(), self.walker.height(), settings.width()) / 2.0;
        Bounds::around(feet + DVec3::Y * half.y, half + TOUCH_CELLS * settings.cell)
    }

    /// The box of the body itself.
    #[inline]
    pub fn body_box(&self) -> Bounds {
        self.touch_box(self.feet()).grown(DVec3::splat(-TOUCH_CELLS * self.settings().cell))
    }

    /// The machines that the box `body` touches, by their numbers. It must lie in what was prepared.
    pub fn touches<'a>(
        &'a self,
        scene: &'a Scene,
        work: &'a Workspace,
        body: Bounds,
    ) -> impl Iterator<Item = (usize, Touch)> + 'a {
        let near =
            work.machines.iter().filter(move |&&number| scene.stage.reaches[number].touches(body));
        near.filter_map(move |&number| Some((number, self.touch(scene, number, body)?)))
    }

    /// Sets off all that the body touched on its way from `from`.
    #[inline]
    pub(super) fn set_off(&mut self, scene: &Scene, work: &mut Workspace, from: DVec3) {
        if work.machines.is_empty() && self.wind == DVec2::ZERO {
            return;
        }
        let body = self.touch_box(from).union(self.touch_box(self.feet()));
        let mut wind = DVec3::ZERO;
        for &number in &work.machines {
            if !scene.stage.reaches[number].touches(body) {
                continue;
            }
            let machine = &scene.stage.level.machines[number];
            let waiting = || self.waits_on_lift(machine, from).then_some(Touch::Approach);
            match self.touch(scene, number, body).or_else(waiting) {
                Some(Touch::Wind(velocity)) => wind += velocity,
                Some(Touch::Launch(_)) if self.has_left(scene, number, from) => {}
                Some(touch) => self.feel(scene, number, touch),
                None => {}
            }
        }
        self.drift(scene, work, wind);
    }

    /// In a game, a pad does not throw the body once more on the tick that takes it out.
    fn has_left(&self, scene: &Scene, pad: usize, from: DVec3) -> bool {
        let touches_at = |feet| self.touch(scene, pad, self.touch_box(feet)).is_some();
        self.is_played() && !self.motion().grounded && touches_at(from) && !touches_at(self.feet())
    }

    /// What a push does that is fired, and not touched.
    pub(super) fn throw(&mut self, throw: Throw) {
        let velocity = match throw {
            Throw::Arc(peak) => arc_to(peak, self.settings().gravity),
            Throw::Velocity(velocity) | Throw::Kick(velocity) | Throw::Wind(velocity) => {
                Some(velocity)
            }
        };
        velocity.into_iter().for_each(|velocity| self.walker.motion.launch(velocity));
    }

    /// Sends the body to where a teleporter leads.
    pub(super) fn teleport(&mut self, machines: &[Machine], number: usize) {
        let Kind::Teleporter { to, speed, moving_destination, .. } = machines[number].kind else {
            return;
        };
        let to = self.destination_now(machines, to, moving_destination);
        let speed = if self.settings().game().is_some() { speed } else { 0.0 };
        self.machinery.fire_targets(machines, number);
        self.arrival =
            Some(Arrival { pose: to, event: Event::Teleport, velocity: heading(to.yaw) * speed });
        if let Some(victim) =
            moving_destination.and_then(|moving_destination| moving_destination.victim)
            && machines[victim].reach().touches(self.touch_box(to.feet))
        {
            self.leave_by(victim);
        }
    }

    /// Where a teleporter's destination is now.
    fn destination_now(
        &self,
        machines: &[Machine],
        to: Pose,
        moving_destination: Option<MovingDestination>,
    ) -> Pose {
        let train = moving_destination
            .and_then(|moving_destination| machines[moving_destination.train].mover());
        train.map_or(to, |train| Pose { feet: to.feet + self.machinery.offset(train), ..to })
    }

    fn feel(&mut self, scene: &Scene, number: usize, touch: Touch) {
        let machines = &scene.stage.level.machines;
        let motion = &mut self.walker.motion;
        match (touch, &machines[number].kind) {
            (Touch::Approach, Kind::Mover(mover)) => {
                self.machinery.approach(machines, number, mover)
            }
            (Touch::Knock, Kind::Mover(door)) => self.machinery.knock(machines, number, door),
            (Touch::Fire, _) => self.machinery.fire(machines, number),
            (Touch::Teleport { gated, .. }, _) if !gated || self.machinery.is_gate_open(number) => {
                self.teleport(machines, number)
            }
            (Touch::Launch(velocity), _) => motion.launch(velocity),
            (Touch::Kick(kick), _) => {
                motion.launch(motion.carried.extend(motion.rise).xzy() + kick)
            }
            (Touch::Hurt, &Kind::Hurt { damage, interval, pierces, .. })
                if self.machinery.take_turn(number, interval) =>
            {
                self.vitals.harm(damage, pierces, "in a trigger_hurt")
            }
            (Touch::Take(pickup), _) if self.accept(pickup) => {
                self.machinery.consume(machines, number)
            }
            (Touch::Exit, _) => self.leave_by(number),
            _ => {}
        }
        if let Kind::JumpPad { once: true, .. } = machines[number].kind {
            self.machinery.remove(number);
        }
    }

    /// A player holds one key of each kind; a second stays where it is.
    fn accept(&mut self, pickup: Pickup) -> bool {
        let Pickup::Key(key) = pickup else { return self.vitals.accept(pickup) };
        let is_new = !self.machinery.keys.holds(key);
        if is_new {
            self.machinery.keys = self.machinery.keys.with(key);
            self.machinery.news = Some(News::Found(key));
        }
        is_new
    }

    /// A wind carries the body while it is inside, and leaves it that speed when it gets out.
    #[inline]
    fn drift(&mut self, scene: &Scene, work: &mut Workspace, wind: DVec3) {
        let last = std::mem::replace(&mut self.wind, wind.xz());
        if wind == DVec3::ZERO {
            self.walker.motion.carried += last;
            return;
        }
        let lifts_off = wind.y > self.settings().gravity;
        let (around, scratch) = work.surroundings(scene);
        let (mut controller, motion) = self.walker.controller(around, scratch);
        controller.travel(motion, wind.xz() * TICK);
        if lifts_off || !motion.grounded {
            motion.take_off(motion.rise + wind.y * TICK);
        }
    }

    /// A lift's own zone suits Quake's wide body, and a slimmer one can stand beside it.
    fn waits_on_lift(&self, machine: &Machine, from: DVec3) -> bool {
        let Some(lift @ Mover { role: Role::Lift { .. }, .. }) = machine.mover() else {
            return false;
        };
        let floor =
            lift.bounds.grown(DVec3::splat(-ABOARD * self.settings().width()).with_y(f64::MAX));
        self.motion().support == Some(lift.model)
            && self.motion().grounded
            && self.feet().xz() == from.xz()
            && self.settings().game().is_none()
            && floor.holds(from)
            && lift.approach.walkthrough.is_some_and(|zone| from.y <= zone.max.y)
    }

    #[inline]
    fn touch(&self, scene: &Scene, number: usize, body: Bounds) -> Option<Touch> {
        let level = &scene.stage.level;
        let rules = self.machinery.rules;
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
                let faces = |way: DVec3| way.xz().dot(self.motion().facing) >= 0.0;
                (!self.is_played() || facing.is_none_or(faces)).then_some(Touch::Fire)
            }
            &Kind::Teleporter { to, gated, moving_destination, .. } => {
                let to = self.destination_now(&level.machines, to, moving_destination);
                Some(Touch::Teleport { to, gated: gated.under(rules) })
            }
            Kind::JumpPad { zone, throw, .. } => match *throw {
                Throw::Velocity(velocity) => Some(Touch::Launch(velocity)),
                Throw::Arc(peak) => arc_to(peak, self.settings().gravity).map(Touch::Launch),
                Throw::Kick(velocity) => Some(Touch::Kick(velocity)),
                // How far a wind throws depends on how long the body is in it, so there is no slack.
                Throw::Wind(velocity) => {
                    zone.touches(self.body_box(), rules).then_some(Touch::Wind(velocity))
                }
            },
            Kind::Hurt { .. } => Some(Touch::Hurt),
            Kind::Exit { .. } => Some(Touch::Exit),
            Kind::Item(item) if self.is_played() => self
                .box_on_carrier(level, &item.footing)
                .grown(item.reach)
                .touches(body)
                .then_some(Touch::Take(item.pickup)),
            _ => None,
        }
    }

    #[inline]
    fn touch_mover(&self, machine: &Machine, mover: &Mover, body: Bounds) -> Option<Touch> {
        let rules = self.machinery.rules;
        let is_against = || mover.bounds.shifted(self.machinery.offset(mover)).touches(body);
        match (mover.role, mover.approach.under(rules)) {
            (Role::Button { by_touch, .. }, _) => {
                (by_touch.under(rules) && is_against()).then_some(Touch::Approach)
            }
            (_, Some(zone)) => zone.touches(body).then_some(Touch::Approach),
            (Role::Door { lock, .. }, None) if self.is_played() && mover.hinge.is_none() => {
                let answers = !lock.is_empty() || machine.message.is_some();
                (answers && is_against()).then_some(Touch::Knock)
            }
            _ => None,
        }
    }
}

/// The velocity of a throw that peaks so far away.
fn arc_to(peak: DVec3, gravity: f64) -> Option<DVec3> {
    (peak.y > 0.0).then(|| {
        let seconds = (2.0 * peak.y / gravity).sqrt();
        (peak / seconds).with_y(gravity * seconds)
    })
}
