//! Where each mover is heading, and what it does when it gets there or is stopped.

use glam::DVec3;

use super::firing::REMINDER;
use super::state::{Existence, Machinery, MoverState, NEVER, News};
use crate::games::machine::{DoorFires, Machine, Mover, Refired, Role};
use crate::level::Level;
use crate::settings::Rules;
use crate::walk::TICK;

/// A lift starts down this many seconds after its rider has left.
const LIFT_LINGER: f64 = 1.0;
/// A two-way lift starts this many seconds after it is called.
const CALL_DELAY: f64 = 0.5;
/// A two-way lift ignores calls for this many seconds after it has arrived.
const CALL_REST: f64 = 2.0;

/// A mover that is on its way, or waits at a stop to go on by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transit {
    pub machine: usize,
    /// The stop that the mover is at, or is heading for.
    pub stop: usize,
    pub moving: bool,
    pub offset: DVec3,
    /// The ticks until the mover leaves that stop, or 0 while it moves.
    pub rest: u32,
}

impl Machinery {
    pub fn transits<'a>(&'a self, level: &'a Level) -> impl Iterator<Item = Transit> + 'a {
        self.busy.iter().map(|&number| number as usize).filter_map(|machine| {
            let &MoverState { stop, moving, offset, .. } =
                self.of(level.machines[machine].mover()?);
            let goes_on = self.is_here(machine) && (moving || self.states[machine].until != NEVER);
            let rest = if moving { 0 } else { self.states[machine].until.saturating_sub(self.now) };
            goes_on.then_some(Transit { machine, stop: stop as usize, moving, offset, rest })
        })
    }

    #[inline]
    pub fn busy_count(&self) -> usize {
        self.busy.len()
    }

    /// The number of the `at`th busy machine.
    #[inline]
    pub fn busy_machine(&self, at: usize) -> usize {
        self.busy[at] as usize
    }

    /// The offset that a mover is on its way to, if it is on the move.
    #[inline]
    pub fn goal(&self, number: usize, mover: &Mover) -> Option<DVec3> {
        let state = self.of(mover);
        let goal =
            || mover.offset_at(state.stop as usize) * if state.mirrored { -1.0 } else { 1.0 };
        (state.moving && self.is_here(number)).then(goal)
    }

    /// How far a mover goes in this tick; `None` if it jumps to its goal.
    #[inline]
    pub fn stride(&self, mover: &Mover) -> Option<f64> {
        let state = self.of(mover);
        let (stop, full) = (state.stop as usize, state.speed.map_or(mover.speed, f64::from) * TICK);
        let from_stop = |stop| state.offset.distance(mover.offset_at(stop));
        (!mover.stops[stop].is_jumped_to).then(|| match mover.ramp {
            Some(ramp) => {
                let gone = (f64::from(state.whole_way) - from_stop(stop)).max(0.0);
                ramp.stride(gone, from_stop(stop), TICK).min(full)
            }
            None => full,
        })
    }

    /// Whether a wall waits for room to appear in.
    #[inline]
    pub fn is_due(&self, number: usize) -> bool {
        self.states[number].existence == Existence::Due
    }

    pub fn appear(&mut self, number: usize) {
        self.states[number].existence = Existence::Here;
        self.states[number].until = NEVER;
    }

    /// A body is in the mover's approach zone.
    pub fn approach(&mut self, machines: &[Machine], number: usize, mover: &Mover) {
        let state = *self.of(mover);
        let is_new = self.visit(mover);
        match mover.role {
            Role::Lift { .. } | Role::TwoWayLift { .. } if state.moving || state.held => {}
            Role::Lift { .. } if state.outward => {
                self.states[number].until = self.after(Some(LIFT_LINGER))
            }
            Role::Lift { is_remote: true, .. } if self.rules == Rules::Game => {}
            Role::Lift { .. } => self.head(machines, number, true),
            Role::TwoWayLift { .. } => self.call(number, state.arrived),
            Role::Train { .. } if self.states[number].is_busy => {}
            // A toggle flips only when the body enters the zone, not on every tick that it stays there.
            Role::Door { toggle: true, .. } | Role::Button { toggle: true, .. } if !is_new => {}
            _ => self.fire(machines, number),
        }
    }

    /// Under game rules, a body touches a door that does not open to an approach.
    pub fn knock(&mut self, machines: &[Machine], number: usize, door: &Mover) {
        match door.role {
            _ if self.of(door).outward => {}
            Role::Door { lock, .. } if !lock.is_empty() => {
                let has_key = self.spend(number, lock);
                if has_key {
                    self.fire(machines, number);
                }
            }
            _ if !self.has_acted(number) && self.take_turn(number, REMINDER) => {
                self.news = Some(News::Message(number));
            }
            _ => {}
        }
    }

    pub fn arrive(&mut self, machines: &[Machine], number: usize, mover: &Mover) {
        let stop = self.of(mover).stop as usize;
        let outward = self.of(mover).outward;
        self.of_mut(mover).moving = false;
        self.of_mut(mover).arrived = self.now;
        self.states[number].until = self.after(self.wait_at(mover, stop));
        // A door that starts open is shut at its far end.
        let is_back = if machines[number].is_door() {
            mover.offset_at(stop) == DVec3::ZERO
        } else {
            !outward
        };
        if is_back {
            self.queue_links(&machines[number], number, true, 0.0);
        }
        match mover.role {
            Role::Train { .. } => {
                mover.stops[stop].fires.into_iter().for_each(|corner| self.fire(machines, corner))
            }
            _ if is_midway(mover, stop) && self.rules == Rules::Walkthrough => {
                self.head(machines, number, outward)
            }
            Role::Door { fires: DoorFires::AtEitherEnd, .. } => self.fire_targets(machines, number),
            Role::Door { fires: DoorFires::WhenOpen, .. } if outward => {
                self.fire_targets(machines, number)
            }
            Role::Button { toggle, .. } if outward || toggle => self.fire_targets(machines, number),
            _ => {}
        }
    }

    /// Handles a mover that the body is stuck in the way of. In a walkthrough the mover turns back,
    /// unless it is one that stays at its far end for ever.
    pub fn blocked(&mut self, machines: &[Machine], mover: &Mover) {
        let turns_back = match (mover.role, self.rules) {
            (Role::Train { .. } | Role::Spinner { .. }, _) => false,
            (Role::TwoWayLift { .. }, _) => true,
            (_, Rules::Game) => mover.crush.turns_back,
            (_, Rules::Walkthrough) => mover.stops.last().is_some_and(|stop| stop.wait.is_some()),
        };
        if turns_back {
            let outward = !self.of(mover).outward;
            mover.leaves.iter().for_each(|&leaf| self.head(machines, leaf, outward));
        }
    }

    /// Starts or stops a mover that has been fired, as its role says.
    pub(super) fn set_going(&mut self, machines: &[Machine], number: usize, mover: &Mover) {
        let state = *self.of(mover);
        let has_started = self.rules == Rules::Game && self.has_acted(number);
        match mover.role {
            Role::Door { fires: DoorFires::AtEitherEnd, toggle, .. }
                if self.rules == Rules::Game && (state.moving || (state.outward && !toggle)) => {}
            Role::Door { toggle: true, .. } if state.outward => {
                mover.leaves.iter().for_each(|&leaf| self.head(machines, leaf, false))
            }
            Role::Door { .. } => mover.leaves.iter().for_each(|&leaf| self.open(machines, leaf)),
            Role::Button { toggle: true, .. } if !state.moving => {
                self.head(machines, number, !state.outward)
            }
            Role::Button { toggle: false, .. } if !state.outward => {
                self.head(machines, number, true)
            }
            Role::Lift { .. } if state.held => {
                self.of_mut(mover).held = false;
                self.head(machines, number, false);
            }
            Role::Lift { is_remote: true, .. } if !state.outward => {
                self.head(machines, number, true)
            }
            Role::TwoWayLift { .. } if !state.moving => {
                self.of_mut(mover).held = false;
                self.head(machines, number, !state.outward);
            }
            Role::Train { refired: Refired::Toggles, .. } | Role::Spinner { .. }
                if state.moving =>
            {
                self.of_mut(mover).moving = false;
                self.states[number].until = NEVER;
            }
            Role::Train { refired: Refired::Nothing, .. } if has_started => {}
            Role::Train { .. } | Role::Spinner { .. } if !self.states[number].is_busy => {
                self.go_on(machines, number)
            }
            Role::Wall { breaks: true } => self.consume(machines, number),
            _ => {}
        }
    }

    /// Keeps a door out of the way. Other machines are left alone.
    pub(super) fn hold_open(&mut self, machines: &[Machine], number: usize) {
        match machines[number].mover().filter(|_| machines[number].is_door()) {
            Some(door) if door.open_stop() > 0 => self.open(machines, number),
            Some(door) if self.of(door).outward => self.head(machines, number, false),
            _ => {}
        }
    }

    /// Leaves the place where a mover has been waiting.
    pub(super) fn go_on(&mut self, machines: &[Machine], number: usize) {
        let Some(mover) = machines[number].mover() else { return };
        let state = *self.of(mover);
        let stop = self.of(mover).stop as usize;
        match mover.role {
            Role::Train { .. } if state.offset != mover.offset_at(stop) => {
                self.start(number, mover, stop)
            }
            Role::Train { .. } => match mover.stops[stop].next {
                Some(next) => {
                    self.of_mut(mover).speed =
                        mover.stops[stop].speed.map(|speed| speed as f32).or(state.speed);
                    self.start(number, mover, next)
                }
                None => self.states[number].until = NEVER,
            },
            Role::Spinner { .. } => self.start(number, mover, 1),
            Role::TwoWayLift { .. } => self.head(machines, number, !state.outward),
            _ => self.head(machines, number, state.outward && is_midway(mover, stop)),
        }
    }

    /// The seconds that a mover waits at a stop, or `None` if it stays. A door that a key has opened
    /// stays open.
    pub(super) fn wait_at(&self, mover: &Mover, stop: usize) -> Option<f64> {
        let has_lock = matches!(mover.role, Role::Door { lock, .. } if !lock.is_empty());
        mover.stops[stop].wait.filter(|_| !(has_lock && self.rules == Rules::Game))
    }

    /// Notes that a body is at a mover, and returns whether the body has only just come.
    fn visit(&mut self, mover: &Mover) -> bool {
        let now = self.now;
        std::mem::replace(&mut self.of_mut(mover).approached, now + 1) != now
    }

    fn call(&mut self, two_way_lift: usize, arrived: u32) {
        if arrived == 0 || f64::from(self.now - arrived) * TICK >= CALL_REST {
            let state = self.states[two_way_lift];
            let soon = self.after(Some(CALL_DELAY));
            self.states[two_way_lift].until =
                if state.is_busy { state.until.min(soon) } else { soon };
            self.make_busy(two_way_lift);
        }
    }

    /// Opens a door. A door that is open already starts its wait again.
    fn open(&mut self, machines: &[Machine], number: usize) {
        let Some(door) = machines[number].mover() else { return };
        let state = *self.of(door);
        // A secret door that was kept waiting half way would never open.
        let is_secret = door.stops.len() > 2;
        if is_secret && self.rules == Rules::Game && (state.moving || state.stop != 0) {
            return;
        }
        if !state.outward {
            if state.offset == DVec3::ZERO {
                self.of_mut(door).mirrored = self.would_swing_at_visitor(door);
            }
            self.head(machines, number, true);
            if !matches!(
                door.role,
                Role::Door { fires: DoorFires::WhenOpen | DoorFires::AtEitherEnd, .. }
            ) {
                self.fire_targets(machines, number);
            }
        } else if !state.moving {
            self.states[number].until =
                self.after(self.wait_at(door, state.stop as usize)).max(self.now + 1);
        }
    }

    fn would_swing_at_visitor(&self, door: &Mover) -> bool {
        let Some(hinge) = door.hinge.filter(|hinge| hinge.swings_away) else { return false };
        let movement = door.offset_at(1).cross(door.bounds.centre() - hinge.pivot);
        movement.dot(self.visitor - hinge.pivot) > 0.0
    }

    /// Sends a door, button or lift towards one of its two ends.
    fn head(&mut self, machines: &[Machine], number: usize, outward: bool) {
        let Some(mover) = machines[number].mover() else { return };
        let state = *self.of(mover);
        let stop = self.of(mover).stop as usize;
        if !(state.moving && state.outward == outward) {
            let next = if outward {
                (stop + 1).min(mover.stops.len() - 1)
            } else {
                stop.saturating_sub(1)
            };
            self.of_mut(mover).outward = outward;
            self.start(number, mover, next);
        }
    }

    fn start(&mut self, number: usize, mover: &Mover, stop: usize) {
        let state = self.of_mut(mover);
        state.stop = stop as u32;
        state.moving = true;
        state.whole_way = state.offset.distance(mover.offset_at(stop)) as f32;
        self.states[number].has_acted = true;
        self.make_busy(number);
    }
}

/// Whether a stop lies between the two ends. A secret door has such a stop.
fn is_midway(mover: &Mover, stop: usize) -> bool {
    stop > 0 && stop + 1 < mover.stops.len()
}
