//! A machine before it is wired to the others.

use glam::DVec3;

use crate::error::Fault;
use crate::games::machine::{Action, ByRules, Kind, Machine, Mover, Switch};

/// An entity's machine, if it has one. A fault loses only that machine, and becomes a warning.
pub type Spawned = Result<Option<Blueprint>, Fault>;

pub struct Blueprint {
    pub machine: Machine,
    /// The index of the machine's entity among those that exist, which is also that of its `Thing`.
    pub thing: usize,
    pub joins: Joins,
    /// Under game rules, the door opens for a body that is within this many metres of it.
    pub opens_within: Option<DVec3>,
    /// In a walkthrough the mover starts when the body comes near, if nothing else would start it.
    pub opens_in_walkthrough: bool,
    /// The entity's `message` is not meant for the player.
    pub is_silent: bool,
    /// The machine ignores being fired by name.
    pub is_deaf: bool,
    /// Under game rules the box of the trigger's zone blocks the body.
    pub is_solid: bool,
    /// The name of the gate that locks the machine.
    pub master: Option<String>,
    /// The item that a monster leaves. It becomes the next machine.
    pub drop: Option<Box<Blueprint>>,
    /// This is such an item.
    pub is_dropped: bool,
}

/// Which other doors this one moves together with, as leaves of one door.
#[derive(Clone, PartialEq, Eq)]
pub enum Joins {
    None,
    Touching,
    Team(String),
}

impl Blueprint {
    pub fn of(kind: Kind) -> Self {
        let machine = Machine {
            kind,
            entity: 0,
            links: Vec::new(),
            starts_absent: false,
            is_for_game_only: false,
            switch: Switch::Never,
            action: None,
            master: ByRules::both(None),
            message: None,
            is_secret: false,
        };
        Self {
            machine,
            thing: 0,
            joins: Joins::None,
            opens_within: None,
            opens_in_walkthrough: true,
            is_silent: false,
            is_deaf: false,
            is_solid: false,
            master: None,
            drop: None,
            is_dropped: false,
        }
    }

    /// If `applies`, the machine can be shot, used or killed, unless it has an action already.
    pub fn with_action(mut self, action: Action, applies: bool) -> Self {
        self.machine.action = self.machine.action.or(applies.then_some(action));
        self
    }

    pub fn switched(mut self, switch: Switch, starts_absent: bool) -> Self {
        self.machine.switch = switch;
        self.machine.starts_absent = starts_absent;
        self
    }

    /// If `applies`, the machine is absent until it is fired.
    pub fn dormant(self, applies: bool) -> Self {
        if applies { self.switched(Switch::On, true) } else { self }
    }

    pub fn secret(mut self, applies: bool) -> Self {
        self.machine.is_secret = applies;
        self
    }

    /// Items and monsters do not count towards `limits::MACHINES`.
    pub fn counts_to_limit(&self) -> bool {
        !matches!(self.machine.kind, Kind::Item(_) | Kind::Monster(_))
    }

    pub fn mover_mut(&mut self) -> Option<&mut Mover> {
        if let Kind::Mover(mover) = &mut self.machine.kind { Some(mover) } else { None }
    }

    pub fn door(&self) -> Option<&Mover> {
        self.machine.mover().filter(|_| self.machine.is_door())
    }
}

impl From<Mover> for Blueprint {
    fn from(mover: Mover) -> Self {
        Self::of(Kind::Mover(mover))
    }
}
