//! The state of a level's machines: who fires whom, and where each mover is heading.

use glam::DVec3;

use crate::level::machine::{Kind, Machine, Mover, Role};
use crate::walk::TICK;

/// A named teleporter works for this many seconds after it is fired.
const GATE_TIME: f64 = 0.2;
/// A lift starts down this many seconds after its rider has left.
const LIFT_LINGER: f64 = 1.0;
/// Firings that can wait at once, and that one tick can carry out: machines may be wired in a ring.
const MAX_FIRINGS: usize = 4096;
const NEVER: u64 = u64::MAX;

/// The stop at which a door is out of the way. One that starts open is shut at its last.
pub fn open_stop(door: &Mover) -> usize {
    if door.stops[0].offset == DVec3::ZERO { door.stops.len() - 1 } else { 0 }
}

#[derive(Clone, Copy, Default)]
struct State {
    removed: bool,
    /// How far a mover is from where it was built.
    offset: DVec3,
    /// The tick until which a trigger rests, a gate is open, or a mover waits at its stop.
    until: u64,
    /// The last tick on which a body was in the approach zone.
    approached: Option<u64>,
    shots: u32,
    /// The stop that a mover is at, or on its way to.
    stop: usize,
    moving: bool,
    /// It is open or opening.
    outward: bool,
    /// A lift that waits to be fired.
    held: bool,
}

#[derive(Clone)]
pub struct Machinery {
    pub hold_doors_open: bool,
    states: Vec<State>,
    /// The movers that are moving, or waiting to.
    busy: Vec<usize>,
    /// Machines whose targets are to be fired, and when.
    firings: Vec<(u64, usize)>,
    now: u64,
}

impl Machinery {
    pub fn new(machines: &[Machine]) -> Self {
        let mut machinery = Self {
            hold_doors_open: false,
            states: vec![State::default(); machines.len()],
            busy: Vec::with_capacity(machines.len()),
            firings: Vec::with_capacity(if machines.is_empty() { 0 } else { MAX_FIRINGS }),
            now: 0,
        };
        for number in 0..machines.len() {
            let Some(mover) = machines[number].mover() else { continue };
            machinery.states[number].offset = mover.stops[0].offset;
            match mover.role {
                Role::Lift { held: true } => {
                    machinery.states[number] = State {
                        offset: mover.stops[1].offset,
                        stop: 1,
                        outward: true,
                        held: true,
                        until: NEVER,
                        ..State::default()
                    }
                }
                Role::Train { running: true, .. } => machinery.go_on(machines, number),
                _ => {}
            }
        }
        machinery
    }

    /// The offset of the stop that a mover is at, or on its way to.
    pub fn goal(&self, number: usize, mover: &Mover) -> DVec3 {
        mover.stops[self.states[number].stop].offset
    }

    #[inline]
    pub fn offset(&self, number: usize) -> DVec3 {
        self.states[number].offset
    }

    pub fn set_offset(&mut self, number: usize, offset: DVec3) {
        self.states[number].offset = offset;
    }

    #[inline]
    pub fn is_removed(&self, number: usize) -> bool {
        self.states[number].removed
    }

    /// Whether a named teleporter has just been fired.
    pub fn is_gate_open(&self, number: usize) -> bool {
        self.now < self.states[number].until
    }

    /// Starts a tick: carries out the firings that are due, and sends on the movers whose wait is over.
    #[inline]
    pub fn advance(&mut self, machines: &[Machine]) {
        self.now += 1;
        for _ in 0..MAX_FIRINGS {
            let Some(due) = self.firings.iter().position(|firing| firing.0 <= self.now) else {
                break;
            };
            let source = &machines[self.firings.remove(due).1];
            source.kills.iter().for_each(|&victim| self.states[victim].removed = true);
            source.targets.iter().for_each(|&target| self.fire(machines, target));
        }
        if self.hold_doors_open {
            (0..machines.len()).for_each(|number| self.hold_open(machines, number));
        }
        for at in 0..self.busy.len() {
            let state = self.states[self.busy[at]];
            if !state.moving && state.until <= self.now {
                self.go_on(machines, self.busy[at]);
            }
        }
        self.busy
            .retain(|&number| self.states[number].moving || self.states[number].until != NEVER);
    }

    pub fn busy_count(&self) -> usize {
        self.busy.len()
    }

    /// The `at`th busy machine, if it is on the move.
    pub fn moving(&self, at: usize) -> Option<usize> {
        Some(self.busy[at])
            .filter(|&number| self.states[number].moving && !self.states[number].removed)
    }

    /// Sets a machine off, as a trigger or a touch does.
    pub fn fire(&mut self, machines: &[Machine], number: usize) {
        let state = self.states[number];
        match &machines[number].kind {
            _ if state.removed => {}
            Kind::Trigger { wait, .. } if state.until <= self.now => {
                self.states[number].until = self.after(*wait).max(self.now + 1);
                self.fire_targets(machines, number);
            }
            Kind::Counter(count) => {
                self.states[number].shots = state.shots.saturating_add(1);
                if self.states[number].shots == *count {
                    self.fire_targets(machines, number);
                }
            }
            Kind::Teleporter { .. } => self.states[number].until = self.after(Some(GATE_TIME)),
            Kind::Mover(mover) => match mover.role {
                Role::Door { toggle: true } if state.outward => {
                    mover.leaves.iter().for_each(|&leaf| self.head(machines, leaf, false))
                }
                Role::Door { .. } => {
                    mover.leaves.iter().for_each(|&leaf| self.open(machines, leaf))
                }
                Role::Button if !state.outward => self.head(machines, number, true),
                Role::Lift { .. } if state.held => {
                    self.states[number].held = false;
                    self.head(machines, number, false);
                }
                Role::Train { .. } if !self.busy.contains(&number) => self.go_on(machines, number),
                _ => {}
            },
            _ => {}
        }
    }

    pub fn fire_targets(&mut self, machines: &[Machine], number: usize) {
        let machine = &machines[number];
        if self.firings.len() < MAX_FIRINGS
            && !(machine.targets.is_empty() && machine.kills.is_empty())
        {
            self.firings.push((self.after(Some(machine.delay)), number));
        }
    }

    /// A body is in the mover's approach zone.
    pub fn approach(&mut self, machines: &[Machine], number: usize) {
        let (Some(mover), state) = (machines[number].mover(), self.states[number]) else { return };
        self.states[number].approached = Some(self.now);
        match mover.role {
            Role::Lift { .. } if state.moving || state.held => {}
            Role::Lift { .. } if state.outward => {
                self.states[number].until = self.after(Some(LIFT_LINGER))
            }
            Role::Lift { .. } => self.head(machines, number, true),
            // A toggle is flipped once for each visit, and by one of its leaves.
            Role::Door { toggle: true }
                if state.approached == Some(self.now - 1) || mover.leaves[0] != number => {}
            _ => self.fire(machines, number),
        }
    }

    pub fn arrive(&mut self, machines: &[Machine], number: usize, mover: &Mover) {
        let State { stop, outward, .. } = self.states[number];
        self.states[number].moving = false;
        self.states[number].until = self.after(mover.stops[stop].wait);
        match mover.role {
            Role::Train { .. } => {}
            _ if stop > 0 && stop + 1 < mover.stops.len() => self.head(machines, number, outward),
            Role::Button if outward => self.fire_targets(machines, number),
            _ => {}
        }
    }

    /// The mover could not free the body. It turns back, unless it is one that would never have done so.
    pub fn blocked(&mut self, machines: &[Machine], number: usize, mover: &Mover) {
        let returns = mover.stops.last().is_some_and(|stop| stop.wait.is_some());
        if returns && !matches!(mover.role, Role::Train { .. }) {
            let outward = !self.states[number].outward;
            mover.leaves.iter().for_each(|&leaf| self.head(machines, leaf, outward));
        }
    }

    fn after(&self, seconds: Option<f64>) -> u64 {
        seconds.map_or(NEVER, |seconds| self.now.saturating_add((seconds / TICK).round() as u64))
    }

    /// Keeps a door out of the way. Other machines are left alone.
    fn hold_open(&mut self, machines: &[Machine], number: usize) {
        match machines[number].mover().filter(|mover| matches!(mover.role, Role::Door { .. })) {
            Some(door) if open_stop(door) > 0 => self.open(machines, number),
            Some(_) if self.states[number].outward => self.head(machines, number, false),
            _ => {}
        }
    }

    /// Opens a door, or keeps an open one so for longer.
    fn open(&mut self, machines: &[Machine], number: usize) {
        let (Some(door), state) = (machines[number].mover(), self.states[number]) else { return };
        if !state.outward {
            self.head(machines, number, true);
            self.fire_targets(machines, number);
        } else if !state.moving {
            self.states[number].until = self.after(door.stops[state.stop].wait).max(self.now + 1);
        }
    }

    /// Sends a mover that goes to and fro towards one end.
    fn head(&mut self, machines: &[Machine], number: usize, outward: bool) {
        let (Some(mover), state) = (machines[number].mover(), self.states[number]) else { return };
        if !(state.moving && state.outward == outward) {
            let next = if outward {
                (state.stop + 1).min(mover.stops.len() - 1)
            } else {
                state.stop.saturating_sub(1)
            };
            self.states[number].outward = outward;
            self.start(number, next);
        }
    }

    /// Leaves the stop that a mover has been waiting at.
    fn go_on(&mut self, machines: &[Machine], number: usize) {
        let Some(mover) = machines[number].mover() else { return };
        let Role::Train { loops_to, .. } = mover.role else {
            return self.head(machines, number, false);
        };
        match Some(self.states[number].stop + 1)
            .filter(|&next| next < mover.stops.len())
            .or(loops_to)
        {
            Some(next) => self.start(number, next),
            None => self.states[number].until = NEVER,
        }
    }

    fn start(&mut self, number: usize, stop: usize) {
        (self.states[number].stop, self.states[number].moving) = (stop, true);
        if !self.busy.contains(&number) {
            self.busy.push(number);
        }
    }
}
