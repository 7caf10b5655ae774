//! What a game's machines mean for ground that is known already: which of them have changed since,
//! and which are still worth going back to.

use super::roles::{MachineRole, MachineRoles, hash_of};
use crate::games::machine::{Kind, Refired, Role, Switch};
use crate::games::{Tie, Towards};
use crate::level::Level;
use crate::play::{Game, Scene};

/// How often a machine can change for good.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Changes {
    Never,
    Once,
    Again,
}

pub(super) fn changes_of(level: &Level, number: usize) -> Changes {
    let machine = &level.machines[number];
    let is_removed = level.wiring.causes_by(number, |tie| tie == Tie::Removes).next().is_some();
    let own = match &machine.kind {
        Kind::Mover(mover) => match mover.role {
            Role::Door { toggle: true, .. }
            | Role::Button { toggle: true, .. }
            | Role::Train { refired: Refired::Toggles, .. }
            | Role::Spinner { .. } => Changes::Again,
            Role::Lift { held, .. } | Role::TwoWayLift { held, .. } if held.game => Changes::Once,
            Role::Train { running: false, .. } => Changes::Once,
            _ => Changes::Never,
        },
        Kind::Counter(_) | Kind::Gate { .. } | Kind::Timer { .. } | Kind::Boss { .. } => {
            Changes::Again
        }
        Kind::Exit { .. } => Changes::Once,
        Kind::Teleporter { gated, .. } if gated.game => Changes::Once,
        _ => Changes::Never,
    };
    match own {
        _ if machine.switch == Switch::Toggle => Changes::Again,
        Changes::Never if machine.fires_once() || machine.switch == Switch::On || is_removed => {
            Changes::Once
        }
        own => own,
    }
}

impl MachineRoles {
    /// A number for all of a machine's lasting state that can change how a move near it ends.
    pub fn signature(&self, scene: &Scene, game: &Game, number: usize) -> u64 {
        let (level, machinery) = (&scene.stage.level, &game.machinery);
        let machine = &level.machines[number];
        let state = match self.of[number] {
            MachineRole::AutoDoor => machinery.is_here(number).into(),
            _ => machinery.lasting_state(machine, number),
        };
        let is_settling = state != 0
            && self.of[number] == MachineRole::RemoteDoor
            && machinery.transits(level).any(|transit| transit.machine == number);
        hash_of((state, is_settling, state == 0 && can_work(level, game, number)))
    }

    /// For each machine, whether touching it or firing at it may bring this game a gain. With a
    /// `focus`, only the machines that are marked there count as gains.
    pub fn prospects(&self, scene: &Scene, game: &Game, focus: Option<&[bool]>) -> Vec<bool> {
        let (level, machinery) = (&scene.stage.level, &game.machinery);
        let can_change = |number: usize| {
            let is_left = match self.changes[number] {
                Changes::Never => false,
                Changes::Once => {
                    !machinery.stays_changed(level, number)
                        || level.machines[number].action.is_some()
                        || level.machines[number].switch == Switch::On
                }
                Changes::Again => true,
            };
            is_left
                && scene.stage.matters()[number]
                && self.of[number] != MachineRole::AutoDoor
                && !self.shunned_exits.contains(&number)
                && !machinery.is_spent(level, number)
                && focus.is_none_or(|focus| focus[number])
        };
        let mut prospects = level
            .wiring
            .spread(Towards::Causes, can_change, |_, _, cause| !machinery.is_spent(level, cause));
        for (number, machine) in level.machines.iter().enumerate() {
            // Stepping onto a lift does not free it.
            let is_lift = machine
                .mover()
                .is_some_and(|it| matches!(it.role, Role::Lift { .. } | Role::TwoWayLift { .. }));
            let is_to_come = match &machine.kind {
                Kind::Monster(monster) => {
                    !machinery.is_here(number)
                        || monster.ambush.is_some_and(|it| !machinery.has_acted(it.0))
                }
                _ => false,
            };
            prospects[number] &= !is_lift && !is_to_come && can_work(level, game, number);
        }
        prospects
    }
}

/// Whether the game has the key that a machine needs, and the machine's master is on.
fn can_work(level: &Level, game: &Game, number: usize) -> bool {
    game.machinery.keys.holds(level.machines[number].lock())
        && game.machinery.is_unlocked(&level.machines, number)
}
