//! What is stored of each machine, and how a level begins.

use glam::DVec3;

use crate::games::machine::{Keys, Kind, Mover, Role};
use crate::level::Level;
use crate::settings::Rules;
use crate::walk::TICK;

/// The most firings that can wait at once, and that one tick carries out. It stops a loop in the wiring.
pub(super) const MAX_FIRINGS: usize = 4096;
pub(super) const NEVER: u32 = u32::MAX;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Existence {
    #[default]
    Here,
    /// The machine is not there until it is switched on.
    Absent,
    /// A wall that has been switched on, and waits for the body to get out of its place.
    Due,
    Removed,
}

/// What only some kinds of machine remember.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Memory {
    #[default]
    Nothing,
    /// How often a counter has been fired, or a relay in this tick. For a boss, the bolts that have hit it.
    Firings(u32),
    /// A bit for each input of a gate that is on.
    Inputs(u32),
    /// The machine neither hurts nor shows its message again before this tick.
    QuietUntil(u32),
}

impl Memory {
    pub fn firings(self) -> u32 {
        if let Self::Firings(count) = self { count } else { 0 }
    }

    pub fn inputs(self) -> u32 {
        if let Self::Inputs(bits) = self { bits } else { 0 }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct MachineState {
    /// The tick until which a trigger rests, a teleporter is open, or a mover waits at its stop.
    pub until: u32,
    pub memory: Memory,
    pub existence: Existence,
    /// The machine has been fired, or has started to move, at least once.
    pub has_acted: bool,
    pub is_busy: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct MoverState {
    /// See [`Mover`].
    pub offset: DVec3,
    /// The stop that the mover is at, or is heading for.
    pub stop: u32,
    /// In metres: how far that stop was when the mover set out. One that turns back sets out from rest.
    pub whole_way: f32,
    /// One more than the last tick on which a body was in the mover's approach zone.
    pub approached: u32,
    /// The tick on which the mover last reached a stop.
    pub arrived: u32,
    pub moving: bool,
    /// The mover is at its far end, or heading there. For a door, that end is open.
    pub outward: bool,
    /// The mover is a lift that does not move until it is fired.
    pub held: bool,
    /// The mover is a hinged door that swings the other way this time, away from the body.
    pub mirrored: bool,
    /// The speed that a corner has given a train, in m/s.
    pub speed: Option<f32>,
}

/// A link of machine `source` that is to be followed on tick `due`.
#[derive(Clone, Copy)]
pub(super) struct Firing {
    pub due: u32,
    pub source: u32,
    pub link: u32,
}

/// Something to tell the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum News {
    /// The message of this machine.
    Message(usize),
    Needs(Keys),
    Found(Keys),
    Secret,
    /// A counter wants this many more firings.
    MoreToGo(u32),
    /// How the player died, such as "in lava".
    Died(&'static str),
}

#[derive(Default)]
pub struct Machinery {
    pub rules: Rules,
    pub hold_doors_open: bool,
    pub keys: Keys,
    pub secrets: u32,
    /// Where the body's feet are, for doors that swing away from it.
    pub visitor: DVec3,
    pub news: Option<News>,
    /// An exit, teleporter, jump pad or hurt trigger that another machine has fired. The game applies it
    /// to the body in this tick.
    pub fired_from_afar: Option<usize>,
    pub(super) states: Vec<MachineState>,
    /// Indexed by model number minus one, because model 0 does not move.
    pub(super) movers: Vec<MoverState>,
    /// The machines that are moving, or waiting to do something.
    pub(super) busy: Vec<u32>,
    pub(super) firings: Vec<Firing>,
    /// Ticks since the level began.
    pub(super) now: u32,
}

impl Clone for Machinery {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// A search copies a game for every move, so this keeps the lists' memory.
    fn clone_from(&mut self, source: &Self) {
        let Self { mut states, mut movers, mut busy, mut firings, .. } = std::mem::take(self);
        states.clone_from(&source.states);
        movers.clone_from(&source.movers);
        busy.clone_from(&source.busy);
        firings.clone_from(&source.firings);
        *self = Self { states, movers, busy, firings, ..*source };
    }
}

impl Machinery {
    pub fn new(level: &Level, rules: Rules) -> Self {
        let firings = if level.machines.is_empty() { 0 } else { MAX_FIRINGS };
        let mut machinery = Self {
            rules,
            busy: Vec::with_capacity(level.machines.len()),
            firings: Vec::with_capacity(firings),
            ..Self::default()
        };
        machinery.begin(level);
        machinery
    }

    /// Resets every machine to how the level begins.
    pub fn begin(&mut self, level: &Level) {
        self.keys = level.scenario.keys_brought;
        self.secrets = 0;
        self.fired_from_afar = None;
        self.now = 0;
        self.busy.clear();
        self.firings.clear();
        self.states.clear();
        self.states.extend(level.machines.iter().map(|machine| MachineState {
            existence: if machine.is_there_at_first(self.rules) {
                Existence::Here
            } else {
                Existence::Absent
            },
            ..MachineState::default()
        }));
        self.movers.clear();
        self.movers.resize(level.models.len() - 1, MoverState::default());
        for (number, machine) in level.machines.iter().enumerate() {
            match &machine.kind {
                Kind::Mover(mover) => self.begin_mover(level, number, mover),
                Kind::Relay { at_start: true, .. } => self.fire_targets(&level.machines, number),
                Kind::Timer { running: true, .. } => self.make_busy(number),
                _ => {}
            }
        }
    }

    fn begin_mover(&mut self, level: &Level, number: usize, mover: &Mover) {
        let stop = mover.first_stop(self.rules);
        let held = match mover.role {
            Role::Lift { held, .. } | Role::TwoWayLift { held, .. } => held.under(self.rules),
            _ => false,
        };
        let outward = matches!(mover.role, Role::Lift { .. }) && held;
        *self.of_mut(mover) = MoverState {
            offset: mover.offset_at(stop),
            stop: stop as u32,
            held,
            outward,
            ..MoverState::default()
        };
        if let Role::Train { running: true, .. } | Role::Spinner { running: true } = mover.role {
            self.go_on(&level.machines, number);
        }
    }

    /// Takes the latest news as a sentence for the player. A walkthrough has no news.
    pub fn take_notice(&mut self, level: &Level) -> Option<String> {
        Some(match self.news.take()? {
            News::Message(number) => level.machines[number].message.clone()?,
            News::Needs(keys) => format!("You need the {keys}."),
            News::Found(keys) => format!("You have the {keys}."),
            News::Secret => "You have found a secret.".into(),
            News::MoreToGo(count) => format!("{count} more to go."),
            News::Died(how) => format!("You died {how}. The level begins again."),
        })
    }

    #[inline]
    pub fn now(&self) -> u32 {
        self.now
    }

    #[inline]
    pub fn is_here(&self, number: usize) -> bool {
        self.states[number].existence == Existence::Here
    }

    /// Whether a machine has ever been fired, or has ever moved.
    pub fn has_acted(&self, number: usize) -> bool {
        self.states[number].has_acted
    }

    pub fn remove(&mut self, number: usize) {
        self.states[number].existence = Existence::Removed;
    }

    /// How far a mover is from where it was built. For a hinged mover, this is its turn.
    #[inline]
    pub fn offset(&self, mover: &Mover) -> DVec3 {
        self.of(mover).offset
    }

    /// Puts a mover somewhere, whatever is in its way.
    #[inline]
    pub fn set_offset(&mut self, mover: &Mover, offset: DVec3) {
        self.of_mut(mover).offset = offset;
    }

    /// Returns whether a machine may act now. If so, it may not act again for `seconds`.
    pub fn take_turn(&mut self, number: usize, seconds: f64) -> bool {
        let is_due =
            !matches!(self.states[number].memory, Memory::QuietUntil(tick) if tick > self.now);
        if is_due {
            self.states[number].memory = Memory::QuietUntil(self.after(Some(seconds)));
        }
        is_due
    }

    /// The tick that comes `seconds` from now, or `NEVER` for `None`.
    pub fn after(&self, seconds: Option<f64>) -> u32 {
        seconds.map_or(NEVER, |seconds| self.now.saturating_add((seconds / TICK).round() as u32))
    }

    #[inline]
    pub(super) fn of(&self, mover: &Mover) -> &MoverState {
        &self.movers[mover.model - 1]
    }

    #[inline]
    pub(super) fn of_mut(&mut self, mover: &Mover) -> &mut MoverState {
        &mut self.movers[mover.model - 1]
    }

    pub(super) fn make_busy(&mut self, number: usize) {
        if !std::mem::replace(&mut self.states[number].is_busy, true) {
            self.busy.push(number as u32);
        }
    }
}
