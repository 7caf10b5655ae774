//! Which machines are risky: those whose lasting change can make a level harder to finish. Any
//! other change only opens ways, so a game that has made it is at least as well off as one that has
//! not. When in doubt a machine is called risky, which costs only time.

use glam::DVec3;

use crate::games::machine::{Keys, Kind, Machine, Mover, Refired, Role, Switch, WhileBusy};
use crate::games::{Tie, Towards};
use crate::level::Level;
use crate::play::Stage;
use crate::settings::Settings;

/// In body heights: a door or a wall with less room over it is nobody's floor, even crouching.
const LEAST_HEADROOM: f64 = 0.45;

pub fn risky_machines(stage: &Stage, settings: &Settings) -> Vec<bool> {
    let machines = &stage.level.machines;
    let wastes = wastes_firings(&stage.level);
    let locks = machines
        .iter()
        .enumerate()
        .filter(|(number, it)| it.mover().is_none_or(|door| door.leaves[0] == *number));
    // A key is contested if two locks want it, so that it can be spent on the wrong one.
    let (mut wanted, mut contested) = (Keys::NONE, Keys::NONE);
    for lock in locks.map(|(_, machine)| machine.lock()) {
        contested = contested.with(lock.without(lock.without(wanted)));
        wanted = wanted.with(lock);
    }
    let is_risky = |(number, machine): (usize, &Machine)| {
        let is_removed =
            stage.level.wiring.causes_by(number, |tie| tie == Tie::Removes).next().is_some();
        let is_floor = |mover| has_room_on_top(stage, mover, settings);
        let by_kind = match &machine.kind {
            Kind::Mover(mover) => match mover.role {
                Role::Door { toggle, .. } => {
                    toggle
                        || !goes_into_wall(stage, mover)
                        || is_floor(mover)
                        || (is_removed && !machine.links.is_empty())
                }
                Role::Wall { .. } => machine.switch != Switch::Never || is_floor(mover),
                Role::Button { toggle, .. } => toggle || is_removed,
                _ => true,
            },
            Kind::Gate { .. } | Kind::Timer { .. } | Kind::Hurt { .. } | Kind::JumpPad { .. } => {
                true
            }
            Kind::Item(_) | Kind::Monster(_) => is_removed,
            _ => is_removed || machine.switch != Switch::Never,
        };
        by_kind
            || machine.lock().without(contested) != machine.lock()
            || (machine.fires_once() && machine.fired_targets().any(|target| wastes[target]))
    };
    machines.iter().enumerate().map(is_risky).collect()
}

/// For each machine, whether a firing can be wasted on it: its effect wears off, it ignores a firing
/// that comes at the wrong time, or it passes the firing on to such a machine.
fn wastes_firings(level: &Level) -> Vec<bool> {
    let by_itself = |number: usize| {
        let machine = &level.machines[number];
        machine.master.game.is_some()
            || machine.switch == Switch::Toggle
            || !machine.watched_doors().is_empty()
            || match &machine.kind {
                Kind::Mover(mover) => match mover.role {
                    Role::Lift { is_remote, .. } => is_remote,
                    Role::Train { refired, .. } => refired != Refired::Nothing,
                    _ => !machine.fires_once(),
                },
                Kind::Relay { while_busy, .. } => {
                    *while_busy == WhileBusy::Ignores && level.wiring.most_firings(number) > 1
                }
                Kind::Teleporter { .. }
                | Kind::JumpPad { .. }
                | Kind::KeyTrigger(_)
                | Kind::Gate { .. }
                | Kind::Timer { .. } => true,
                _ => false,
            }
    };
    // A machine that fires only once is marked risky itself, so the blame stops there.
    level.wiring.spread(Towards::Causes, by_itself, |_, tie, source| {
        tie.fires() && !level.machines[source].fires_once()
    })
}

/// Whether a sliding door is built shut, and opens into a wall, where it can block nothing.
fn goes_into_wall(stage: &Stage, door: &Mover) -> bool {
    let (direction, length) = door.offset_at(door.stops.len() - 1).normalize_and_length();
    door.hinge.is_none()
        && door.open_stop() > 0
        && stage.index().is_blocked(door.bounds.centre(), direction, length)
}

fn has_room_on_top(stage: &Stage, mover: &Mover, settings: &Settings) -> bool {
    let reach = mover.bounds.size().y / 2.0 + LEAST_HEADROOM * settings.height;
    !stage.index().is_blocked(mover.bounds.centre(), DVec3::Y, reach)
}
