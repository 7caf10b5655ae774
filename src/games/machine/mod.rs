//! Machines: the things in a level that move or react, as the file describes them. Their state in a
//! game is in `play`. A machine's number is its index in the level's list.
//!
//! A machine is "fired" when another sets it off by name, and "fires" when it sets off its own
//! targets. This file has the kinds of machine and their links, `mover` and `item` have the two
//! largest kinds, and `scenario` has the rest of what a map holds.

mod item;
mod mover;
mod scenario;

pub use item::*;
pub use mover::*;
pub use scenario::*;

use std::sync::Arc;

use glam::DVec3;

use crate::geometry::{Bounds, Pose, Volume};
use crate::settings::Rules;

#[derive(Clone, Debug)]
pub struct Machine {
    pub kind: Kind,
    /// The index of the machine's entity in the file.
    pub entity: usize,
    /// What the machine does to others when it fires, in order.
    pub links: Vec<Link>,
    /// The machine is not there, or is switched off, as the level begins.
    pub starts_absent: bool,
    /// The machine is never there in a walkthrough.
    pub is_for_game_only: bool,
    pub switch: Switch,
    /// What a player can do to the machine without touching it.
    pub action: Option<Action>,
    /// The number of a `Gate`. The machine is locked while that is off.
    pub master: ByRules<Option<usize>>,
    /// Shown when the machine fires, or when a door that will not open is touched.
    pub message: Option<String>,
    /// When the machine fires, a secret has been found.
    pub is_secret: bool,
}

impl Machine {
    #[inline]
    pub fn mover(&self) -> Option<&Mover> {
        if let Kind::Mover(mover) = &self.kind { Some(mover) } else { None }
    }

    /// The machines that this one fires or removes.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.links.iter().flat_map(|link| link.machines.iter().copied())
    }

    /// The machines that this one fires.
    pub fn fired_targets(&self) -> impl Iterator<Item = usize> {
        self.links
            .iter()
            .filter(|link| !link.removes)
            .flat_map(|link| link.machines.iter().copied())
    }

    /// Whether it can fire its targets only once.
    pub fn fires_once(&self) -> bool {
        match &self.kind {
            Kind::Trigger { wait, .. } => wait.is_none(),
            Kind::Relay { once, at_start, .. } => *once || *at_start,
            Kind::Counter(_)
            | Kind::KeyTrigger(_)
            | Kind::Item(_)
            | Kind::Monster(_)
            | Kind::Boss { .. } => true,
            Kind::Mover(mover) => match mover.role {
                Role::Door { lock, toggle: false, .. } if !lock.is_empty() => true,
                Role::Door { toggle, .. } | Role::Button { toggle, .. } => {
                    !toggle && mover.stops.last().is_some_and(|stop| stop.wait.is_none())
                }
                role => matches!(role, Role::Wall { .. } | Role::Double { .. }),
            },
            _ => false,
        }
    }

    /// The keys that this machine needs, and spends.
    pub fn lock(&self) -> Keys {
        match self.kind {
            Kind::Mover(Mover { role: Role::Door { lock, .. }, .. }) | Kind::KeyTrigger(lock) => {
                lock
            }
            _ => Keys::NONE,
        }
    }

    /// The key that this machine is, if it is an item.
    pub fn key(&self) -> Keys {
        match self.kind {
            Kind::Item(Item { pickup: Pickup::Key(key), .. }) => key,
            _ => Keys::NONE,
        }
    }

    /// The doors that must rest open for a firing of this machine to do anything.
    pub fn watched_doors(&self) -> &[usize] {
        if let Kind::Lightning { electrodes, .. } = &self.kind { electrodes } else { &[] }
    }

    /// How many firings a counter needs, or how many bolts a boss.
    pub fn counts_to(&self) -> Option<u32> {
        match self.kind {
            Kind::Counter(most) | Kind::Boss { bolts: most } => Some(most),
            _ => None,
        }
    }

    pub fn is_door(&self) -> bool {
        self.mover().is_some_and(|mover| matches!(mover.role, Role::Door { .. }))
    }

    pub fn is_button(&self) -> bool {
        self.mover().is_some_and(|mover| matches!(mover.role, Role::Button { .. }))
    }

    /// The level that this leads to, if it is an exit. The name may be empty.
    pub fn next_level(&self) -> Option<&str> {
        let Kind::Exit { next_level, .. } = &self.kind else { return None };
        Some(next_level)
    }

    /// Whether this is an exit that works for a body with this box.
    pub fn lets_leave(&self, body: Bounds) -> bool {
        let Kind::Exit { transitions, .. } = &self.kind else { return false };
        transitions.is_empty() || transitions.iter().any(|space| space.touches(body))
    }

    #[inline]
    pub fn is_there_at_first(&self, rules: Rules) -> bool {
        !self.starts_absent && (rules == Rules::Game || !self.is_for_game_only)
    }

    /// The space in which a body sets this machine off. A mover or an item has none.
    #[inline]
    pub fn zone(&self) -> Option<&Zone> {
        match &self.kind {
            Kind::Trigger { zone, .. }
            | Kind::Teleporter { zone, .. }
            | Kind::JumpPad { zone, .. }
            | Kind::Hurt { zone, .. }
            | Kind::Exit { zone, .. } => Some(zone),
            _ => None,
        }
    }

    /// All the space in which this machine can matter to a body.
    pub fn reach(&self) -> Bounds {
        match &self.kind {
            Kind::Mover(mover) => {
                let zones = [mover.approach.walkthrough, mover.approach.game];
                zones.into_iter().flatten().fold(mover.range(), Bounds::union)
            }
            Kind::Item(item) => item.footing.range.grown(item.reach),
            _ => self.zone().map_or(Bounds::EMPTY, |zone| zone.bounds),
        }
    }
}

#[derive(Clone, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "movers are read on every tick, so they are not boxed"
)]
pub enum Kind {
    Mover(Mover),
    /// Fires when touched or fired, and then rests for `wait` seconds, or for good if that is
    /// `None`. Under game rules, a touch counts only if the body faces within 90° of `facing`.
    Trigger {
        zone: Zone,
        wait: Option<f64>,
        facing: Option<DVec3>,
    },
    /// Passes on every firing, or only the first. With `at_start` it fires as the level begins.
    Relay {
        once: bool,
        at_start: bool,
        while_busy: WhileBusy,
    },
    /// Fires when it has been fired this many times.
    Counter(u32),
    /// Fires every `period` seconds while it runs. Firing it starts or stops it.
    Timer {
        period: f64,
        running: bool,
    },
    /// Half-Life's `multisource`. Each firing by one of `inputs` turns that input on or off. When
    /// all inputs are on, the gate is on, and fires.
    Gate {
        inputs: Vec<usize>,
    },
    /// When fired, it spends this key and fires, once.
    KeyTrigger(Keys),
    /// With `gated`, it works only just after being fired. Under game rules the body leaves at
    /// `speed`, in m/s. A teleporter with no zone takes the body from anywhere when it is fired.
    Teleporter {
        zone: Zone,
        to: Pose,
        gated: ByRules<bool>,
        speed: f64,
        moving_destination: Option<MovingDestination>,
    },
    JumpPad {
        zone: Zone,
        throw: Throw,
        once: bool,
    },
    /// Costs `damage` every `interval` seconds. With `pierces`, nothing protects the player. If a
    /// `Hurt` or a `JumpPad` has no zone, it acts on the body anywhere when it is fired.
    Hurt {
        zone: Zone,
        damage: f32,
        interval: f64,
        pierces: bool,
    },
    /// With `when_fired`, being fired also ends the level. If there are `transitions`, the body
    /// must touch one of them, however the exit is set off.
    Exit {
        zone: Zone,
        next_level: String,
        when_fired: bool,
        transitions: Arc<[Bounds]>,
    },
    Item(Item),
    Monster(Monster),
    /// A monster that must be woken, and that only this many bolts of `Lightning` kill.
    Boss {
        bolts: u32,
    },
    /// When fired, it strikes the boss if both doors rest open, and sends them back.
    Lightning {
        electrodes: Vec<usize>,
        boss: Option<usize>,
    },
}

/// A teleporter's destination that travels.
#[derive(Clone, Copy, Debug)]
pub struct MovingDestination {
    /// The train whose offset is added to the destination.
    pub train: usize,
    /// The exit that the body takes by arriving inside it, such as Quake's last monster.
    pub victim: Option<usize>,
}

/// Machines that are fired or removed together.
#[derive(Clone, Debug)]
pub struct Link {
    pub machines: Arc<[usize]>,
    pub removes: bool,
    /// The link is followed when its door has shut or its button has come back, not when they fire.
    pub on_return: bool,
    /// In seconds.
    pub delay: f64,
    pub works: ByRules<bool>,
}

impl Link {
    /// A link that fires one machine at once, under both rules.
    pub fn to(machine: usize) -> Self {
        let works = ByRules::both(true);
        Self { machines: [machine].into(), removes: false, on_return: false, delay: 0.0, works }
    }
}

/// What a firing does to a relay whose targets are still waiting for their delay, under game rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhileBusy {
    Repeats,
    Ignores,
    Restarts,
}

/// What being fired does to whether a machine is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Never,
    /// A firing brings an absent machine in, and does nothing more.
    On,
    Toggle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Shoot,
    /// The use key, from within arm's reach.
    Use,
    Kill,
}

/// The brushes of a trigger.
#[derive(Clone, Debug, Default)]
pub struct Zone {
    pub volumes: Vec<Volume>,
    pub bounds: Bounds,
    /// Whether a body's touch sets it off.
    pub is_felt: ByRules<bool>,
    /// Under game rules all of `bounds` is the trigger, whatever the shape of the brushes.
    pub is_box: bool,
}

impl Zone {
    #[inline]
    pub fn touches(&self, body: Bounds, rules: Rules) -> bool {
        self.is_felt.under(rules)
            && self.bounds.touches(body)
            && ((self.is_box && rules == Rules::Game)
                || self.volumes.iter().any(|volume| volume.touches(body)))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Throw {
    /// The body's velocity becomes this, in m/s.
    Velocity(DVec3),
    /// The body flies on an arc whose peak is at this offset from the pad's centre.
    Arc(DVec3),
    /// This is added to the body's velocity, in m/s.
    Kick(DVec3),
    /// The body drifts at this velocity while it is inside. The upward part is an acceleration.
    Wind(DVec3),
}

#[derive(Clone, Copy, Debug)]
pub struct Monster {
    pub footing: Footing,
    /// A machine and a box. Once that machine has been fired or has moved, the monster has been
    /// teleported to the box.
    pub ambush: Option<(usize, Bounds)>,
}
