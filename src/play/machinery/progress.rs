//! The lasting changes to a level that can matter to getting through it.

use super::state::{Existence, MachineState, Machinery, MoverState, NEVER};
use crate::games::machine::{Keys, Kind, Machine, Mover, Pickup, Role, Switch};
use crate::games::{Tie, Towards};
use crate::level::Level;

/// Two games with the same lasting state differ only in where the body is, and in which doors, lifts and
/// trains are moving.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LastingState {
    pub keys: Keys,
    /// The number of each machine that has changed, in order, with a code for its state.
    pub changes: Vec<(u32, u32)>,
}

const REMOVED: u32 = u32::MAX;
const SWITCHED: u32 = u32::MAX - 1;

impl Machinery {
    /// Only the machines that are true in `matters` are counted.
    pub fn progress(&self, machines: &[Machine], matters: &[bool]) -> LastingState {
        let states = (0..machines.len()).filter(|&number| matters[number]);
        let states =
            states.map(|number| (number as u32, self.lasting_state(&machines[number], number)));
        LastingState { keys: self.keys, changes: states.filter(|state| state.1 != 0).collect() }
    }

    /// Compares every field that `lasting_state` reads. If this is true, the two have the same progress
    /// and the same machines moving. It is quick, but may be false even when they do.
    pub fn has_progress_of(&self, other: &Self) -> bool {
        let state = |it: &MachineState| {
            (it.existence, it.has_acted, it.is_busy, it.memory, it.until == NEVER)
        };
        let mover = |it: &MoverState| (it.stop, it.moving, it.outward, it.held);
        self.keys == other.keys
            && self.states.iter().map(state).eq(other.states.iter().map(state))
            && self.movers.iter().map(mover).eq(other.movers.iter().map(mover))
    }

    /// The machines that have fired, but whose targets have not been reached yet.
    pub fn pending_sources(&self) -> impl Iterator<Item = usize> {
        self.firings.iter().map(|firing| firing.source as usize)
    }

    /// Whether a machine differs from how the level began, and will not change back by itself.
    pub fn stays_changed(&self, level: &Level, number: usize) -> bool {
        self.lasting_state(&level.machines[number], number) != 0
    }

    /// Whether a machine is gone, or firing it can no longer do anything.
    pub fn is_spent(&self, level: &Level, number: usize) -> bool {
        match &level.machines[number].kind {
            _ if self.states[number].existence == Existence::Removed => true,
            Kind::Trigger { .. } => self.states[number].until == NEVER,
            Kind::Mover(mover) => {
                matches!(
                    mover.role,
                    Role::Door { toggle: false, .. } | Role::Button { toggle: false, .. }
                ) && self.stays_out(mover)
            }
            _ => false,
        }
    }

    fn stays_out(&self, mover: &Mover) -> bool {
        self.of(mover).outward && self.wait_at(mover, mover.stops.len() - 1).is_none()
    }

    /// A number for a machine's lasting state. It is 0 if the machine is as the level began.
    pub fn lasting_state(&self, machine: &Machine, number: usize) -> u32 {
        let state = self.states[number];
        match &machine.kind {
            _ if state.existence == Existence::Removed => REMOVED,
            _ if (state.existence == Existence::Absent)
                == machine.is_there_at_first(self.rules) =>
            {
                SWITCHED
            }
            Kind::Trigger { .. } => u32::from(state.until == NEVER),
            Kind::Counter(_) => state.memory.firings(),
            Kind::Gate { .. } => state.memory.inputs(),
            Kind::Boss { .. } => state.memory.firings() + u32::from(state.has_acted),
            Kind::Relay { once: true, .. } | Kind::Teleporter { .. } | Kind::Monster(_) => {
                state.has_acted.into()
            }
            Kind::Timer { running, .. } => {
                u32::from(*running != (state.is_busy && state.until != NEVER))
            }
            Kind::Mover(mover) => match mover.role {
                Role::Door { .. } | Role::Button { .. } => self.stays_out(mover).into(),
                Role::Lift { held, .. } | Role::TwoWayLift { held, .. } => {
                    (held.under(self.rules) != self.of(mover).held).into()
                }
                Role::Train { first, running, .. } => {
                    if state.is_busy {
                        u32::from(!running)
                    } else if self.of(mover).stop as usize == first && !running {
                        0
                    } else {
                        2 + self.of(mover).stop
                    }
                }
                Role::Spinner { running } => u32::from(running != self.of(mover).moving),
                Role::Wall { .. } | Role::Double { .. } => 0,
            },
            _ => 0,
        }
    }
}

/// For each machine, whether it opens or shuts a way, or leads to something that does.
pub fn what_matters(level: &Level) -> Vec<bool> {
    let machines = &level.machines;
    let by_itself = |number: usize| match &machines[number].kind {
        Kind::Mover(_)
        | Kind::Exit { .. }
        | Kind::Gate { .. }
        | Kind::Lightning { .. }
        | Kind::Boss { .. } => true,
        Kind::Item(item) => matches!(item.pickup, Pickup::Key(_)),
        Kind::Teleporter { zone, .. } => zone.is_felt.game,
        Kind::JumpPad { .. } | Kind::Hurt { .. } => true,
        _ => false,
    };
    // Firing a monster only wakes it, which does not matter, unless the firing makes the monster appear.
    let heeds = |number: usize| match &machines[number].kind {
        Kind::Monster(monster) => {
            machines[number].switch != Switch::Never
                || monster.ambush.is_some_and(|ambush| ambush.0 == number)
        }
        _ => true,
    };
    level.wiring.spread(Towards::Causes, by_itself, |target, tie, _| {
        tie == Tie::Removes || (tie.fires() && heeds(target))
    })
}
