//! Why a door is in the way: what it waits for, or what shuts it.

use super::wording::{in_full, machine_in_full, thing_of};
use crate::explore::check::search::Search;
use crate::games::Tie;
use crate::games::machine::Kind;
use crate::level::Level;

/// A cause is followed back through at most this many relays, since relays may form a ring.
const LONGEST_CHAIN: usize = 16;

/// Whether a door starts out of the way, and has been seen to shut for good.
pub fn has_shut(level: &Level, search: &Search, door: usize) -> bool {
    level.machines[door].mover().is_some_and(|door| door.open_stop() == 0 || door.stops.len() == 1)
        && search.changed_at.contains_key(&door)
}

/// A sentence on a door that keeps the body from `target`.
pub fn about_door(level: &Level, search: &Search, door: usize, target: usize) -> String {
    let leaves = level.machines[door].mover().map_or(&[][..], |door| &door.leaves);
    let is_named = |&leaf: &usize| thing_of(level, leaf).is_some_and(|leaf| leaf.name.is_some());
    let named = leaves.iter().copied().find(is_named).unwrap_or(door);
    let need = if has_shut(level, search, door) {
        let cause = root_cause(level, named, |cause| search.changed_at.contains_key(&cause));
        format!("is shut by {}", machine_in_full(level, cause))
    } else if search.graph.has_moved(door) {
        "opens, but no way was found to get through in time".into()
    } else if level.machines[door].lock().is_empty() {
        waiting(level, search, named)
    } else {
        needs_key(level, search, door, target)
    };
    format!("{} {need}", machine_in_full(level, door))
}

fn needs_key(level: &Level, search: &Search, door: usize, target: usize) -> String {
    let lock = level.machines[door].lock();
    let keys = Vec::from_iter(level.wiring.keys_for(door));
    match keys.iter().find(|&&key| !search.reached[key]) {
        Some(&key) if keys.contains(&target) => format!(
            "needs the {lock}, which is {}: the key is behind its own door",
            machine_in_full(level, key)
        ),
        Some(&key) => format!(
            "needs the {lock}, which is {} and was not reached",
            machine_in_full(level, key)
        ),
        None if keys.is_empty() => format!("needs the {lock}, and the level has none"),
        None => format!("needs the {lock}, and no way was found to bring it there"),
    }
}

/// The machine that the player works to fire `machine`, traced back through any relays. Where there
/// is a choice, a `likely` cause is taken. Returns `machine` itself if nothing fires it.
pub fn root_cause(level: &Level, machine: usize, likely: impl Fn(usize) -> bool) -> usize {
    let cause_of = |target: usize| {
        level.wiring.causes_by(target, Tie::is_link).min_by_key(|&cause| (!likely(cause), cause))
    };
    let passes_on = |&number: &usize| {
        matches!(
            level.machines[number].kind,
            Kind::Relay { .. } | Kind::Gate { .. } | Kind::Timer { .. }
        )
    };
    let chain =
        std::iter::successors(cause_of(machine), |&cause| cause_of(Some(cause).filter(passes_on)?));
    chain.take(LONGEST_CHAIN).last().unwrap_or(machine)
}

/// What a machine waits for, such as "waits for `a`, which nothing fires".
pub fn waiting(level: &Level, search: &Search, machine: usize) -> String {
    let Some(name) = thing_of(level, machine).and_then(|thing| thing.name.as_ref()) else {
        return match level.machines[machine].master.game {
            Some(gate) => format!(
                "is locked by {}, which was not on at the time",
                machine_in_full(level, gate)
            ),
            None => "was never opened".into(),
        };
    };
    let is_idle = |cause: usize| {
        matches!(level.machines[cause].kind, Kind::Counter(_))
            || !(search.graph.has_moved(cause) || search.changed_at.contains_key(&cause))
    };
    let mut root = root_cause(level, machine, is_idle);
    let firings = |machine| level.wiring.most_firings(machine);
    if matches!(level.machines[root].kind, Kind::Counter(wants) if wants <= firings(root)) {
        root = root_cause(level, root, is_idle);
    }
    let cause = &level.machines[root];
    let from = if root == machine {
        String::new()
    } else {
        format!(", from {}", machine_in_full(level, root))
    };
    let left_out = level.scenario.not_simulated.iter().find(|it| it.names.contains(&cause.entity));
    let why = match (left_out.and_then(|it| level.scenario.thing(it.entity)), &cause.kind) {
        (Some(thing), _) => {
            format!("which is fired by {}, and that is not simulated", in_full(level, thing))
        }
        (_, &Kind::Counter(wants)) => {
            format!("which wants {wants} firings, and this skill has {}", firings(root))
        }
        (_, Kind::KeyTrigger(_)) => format!("which {}", needs_key(level, search, root, root)),
        _ if root == machine
            || (cause.reach().is_empty() && cause.action.is_none() && firings(root) == 0) =>
        {
            "which nothing fires".into()
        }
        _ if is_idle(root) => "which was never set off".into(),
        _ => "which did not open it".into(),
    };
    format!("waits for `{name}`{from}, {why}")
}
