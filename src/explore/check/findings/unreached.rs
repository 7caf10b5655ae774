//! What stops the body, when an exit or a key was not reached.

use std::collections::BTreeSet;

use glam::DVec3;

use super::doors::{about_door, has_shut, root_cause, waiting};
use super::obstacles::obstacle_before;
use super::report::{Blocker, BlockerKind, Finding, FindingKind, Report};
use super::wording::{name_and_place, thing_of};
use crate::explore::check::bot::{Detail, End, MachineRole};
use crate::explore::check::search::{Cancelled, Outcome, Query, Search, SearchEnd, Searcher};
use crate::games::machine::{Item, Kind, Pickup, Role, Switch};
use crate::level::Level;
use crate::level::units::FileUnits;

/// In ticks: the most work for one search for what stops the body, and for all targets together.
const LIMIT: u64 = 4_000_000;
const ALL_LIMIT: u64 = 12_000_000;
/// A finding names at most this many further doors that may be the cause, to stay readable.
const MOST_OTHER_DOORS: usize = 2;
/// In body widths: a body that has been this near a door has come up against it.
const AT_DOOR: f64 = 2.0;

/// The `goals` that can be neither touched nor fired, such as Half-Life's that only mark where the
/// player arrives. The search does not look for them. The list is empty if there is no other goal.
pub fn idle_exits(level: &Level, goals: &[usize]) -> Vec<usize> {
    let is_idle = |&exit: &usize| match &level.machines[exit].kind {
        Kind::Exit { zone, when_fired: true, .. } => {
            !zone.is_felt.game && level.wiring.most_firings(exit) == 0
        }
        _ => false,
    };
    let (idle, live): (Vec<_>, Vec<_>) = goals.iter().copied().partition(is_idle);
    if live.is_empty() { live } else { idle }
}

/// Whether a machine is a key whose doors have all been opened with others, as a decoy's are.
pub fn is_spare_key(level: &Level, search: &Search, number: usize) -> bool {
    let Kind::Item(Item { pickup: Pickup::Key(key), .. }) = level.machines[number].kind else {
        return false;
    };
    let mut locks =
        (0..level.machines.len()).filter(|&lock| level.machines[lock].lock().holds(key)).peekable();
    locks.peek().is_some() && locks.all(|lock| search.changed_at.contains_key(&lock))
}

pub fn report_unreached(
    searcher: &mut Searcher,
    search: &Search,
    wanted: &[usize],
    idle: &[usize],
    report: &mut Report,
) -> Result<(), Cancelled> {
    searcher.workers.doing = "finding what stops the body";
    let (level, most_work) = (&searcher.stage.level, searcher.workers.work + ALL_LIMIT);
    let hopeless = Vec::from_iter(hopeless_doors(searcher, search));
    let is_cut_short = search.is_cut_short || report.proof.is_some() && !searcher.is_complete;
    for &target in wanted.iter().filter(|&&target| !search.reached[target]) {
        let Some(thing) = thing_of(level, target) else { continue };
        // A key that the game drops is a finding of its own.
        if level.machines[target].starts_absent && level.machines[target].switch == Switch::Never {
            continue;
        }
        let excuse = if is_spare_key(level, search, target) {
            Some("but its doors open without it")
        } else {
            is_cut_short.then_some("before the search stopped at its limit")
        };
        if let Some(excuse) = excuse {
            let text = format!("no way found to {}, {excuse}", name_and_place(level, thing));
            report.notes.push(Finding::about(FindingKind::Unreached, thing, text));
            continue;
        }
        let limit = LIMIT.min(most_work.saturating_sub(searcher.workers.work));
        let (blocker, cause) = cause_of(searcher, search, target, limit)?;
        let others = hopeless
            .iter()
            .map(|&door| about_door(level, search, door, target))
            .filter(|other| *other != cause);
        let is_door = blocker.kind == BlockerKind::Door || blocker.kind == BlockerKind::Other;
        let others = others.take(if is_door { MOST_OTHER_DOORS } else { 0 });
        let others = String::from_iter(others.map(|other| format!("; also, {other}")));
        let text = format!("no way found to {}: {cause}{others}", name_and_place(level, thing));
        report.findings.push(Finding {
            blocker: Some(blocker),
            ..Finding::about(FindingKind::Unreached, thing, text)
        });
    }
    for thing in idle.iter().filter_map(|&exit| thing_of(level, exit)) {
        let text = format!(
            "{} works only when it is fired, and nothing fires it",
            name_and_place(level, thing)
        );
        report.notes.push(Finding::about(FindingKind::Unreached, thing, text));
    }
    Ok(())
}

/// What keeps the body from `target`. A door is to blame if there is a way with all doors open.
/// Otherwise the level's shape is.
fn cause_of(
    searcher: &mut Searcher,
    search: &Search,
    target: usize,
    limit: u64,
) -> Result<(Blocker, String), Cancelled> {
    let level = &searcher.stage.level;
    // An exit that is only fired is reached by reaching what fires it.
    let is_touched = |number: usize| !searcher.stage.reaches[number].is_empty();
    let firer = root_cause(level, target, is_touched);
    let target = if !is_touched(target) && is_touched(firer) { firer } else { target };
    let blocker_by = |kind, machine| {
        thing_of(level, machine)
            .map_or(Blocker::at(kind, DVec3::ZERO), |thing| Blocker::by(kind, thing))
    };
    let blame =
        |door| (blocker_by(BlockerKind::Door, door), about_door(level, search, door, target));
    let is_wall = |number: usize| {
        level.machines[number].mover().is_some_and(|it| matches!(it.role, Role::Wall { .. }))
    };
    let doors = Vec::from_iter((0..level.machines.len()).filter(|&number| {
        searcher.roles.of[number] == MachineRole::RemoteDoor
            || (level.machines[number].is_door() && level.machines[number].master.game.is_some())
    }));
    let arrives = |outcome: &Outcome| {
        outcome.end == End::Exit(target)
            || (!matches!(level.machines[target].kind, Kind::Exit { .. })
                && outcome.sensors.contains(&(target as u32)))
    };
    let mut visitor = searcher.first.clone();
    visitor.machinery.hold_doors_open = true;
    let (open, end) =
        searcher.search(Detail::Coarse, visitor, Query { limit, ..Query::until(&arrives) })?;
    searcher.is_complete &= end != SearchEnd::Limit;
    if let SearchEnd::Found(node) = end {
        let trail = open.replay_to(&mut searcher.workers, node)?.0.trail;
        if let Some(door) = door_on(searcher, search, &trail, &doors) {
            return Ok(blame(door));
        }
    }
    if searcher.stage.reaches[target].is_empty() || level.machines[target].starts_absent {
        return Ok((
            blocker_by(BlockerKind::Other, target),
            format!("it {}", waiting(level, search, target)),
        ));
    }
    if let Some(found) = obstacle_before(searcher, search, &open.graph, target, limit)? {
        return Ok(found);
    }
    let shut = Vec::from_iter(
        (0..level.machines.len()).filter(|&number| doors.contains(&number) || is_wall(number)),
    );
    Ok(nearest_shut_door(searcher, search, target, &shut)
        .map_or_else(|| nearest_approach(searcher, search, target), blame))
}

/// The door to blame, of those on a `trail` that was walked with all doors open: one that never
/// opened, one that shut for good, or else one that `search` never got into.
fn door_on(
    searcher: &Searcher,
    search: &Search,
    trail: &[DVec3],
    doors: &[usize],
) -> Option<usize> {
    let level = &searcher.stage.level;
    let meets = |door: usize, feet: DVec3| {
        level.machines[door]
            .mover()
            .is_some_and(|door| door.bounds.touches(searcher.inner_box(feet)))
    };
    let mut passed = Vec::from_iter(
        trail.iter().flat_map(|&feet| doors.iter().copied().filter(move |&door| meets(door, feet))),
    );
    passed.dedup();
    let starts_open =
        |door: usize| level.machines[door].mover().is_some_and(|door| door.open_stop() == 0);
    let never_opened =
        passed.iter().position(|&door| !search.graph.has_moved(door) && !starts_open(door));
    let was_used =
        |door: usize| level.wiring.causes(door).any(|cause| search.changed_at.contains_key(&cause));
    // A door that never opened is not the cause if its key or button was reached and an earlier
    // door has shut the way to it.
    let slammed = passed[..never_opened.unwrap_or(passed.len())]
        .iter()
        .rfind(|&&door| has_shut(level, search, door));
    let never_opened = never_opened.map(|at| passed[at]);
    let was_never_entered =
        |door: &&usize| !search.graph.vertices.iter().any(|vertex| meets(**door, vertex.feet));
    never_opened
        .filter(|&door| !was_used(door) || slammed.is_none())
        .or_else(|| slammed.or_else(|| passed.iter().find(was_never_entered)).copied())
}

/// Of the doors that the body came up against and that never moved, the nearest to the target. The
/// door must be about as near to the target as the body ever got.
fn nearest_shut_door(
    searcher: &Searcher,
    search: &Search,
    target: usize,
    doors: &[usize],
) -> Option<usize> {
    let (reaches, vertices) = (&searcher.stage.reaches, &search.graph.vertices);
    let distance = |from: DVec3| reaches[target].distance_to(from);
    let approach =
        distance(vertices[search.graph.nearest(distance)?].feet) + AT_DOOR * search.abilities.width;
    let is_suspect = |&door: &usize| {
        !search.graph.has_moved(door)
            && distance(reaches[door].centre()) < approach
            && was_met(searcher, search, door)
    };
    let by_distance = |a: &usize, b: &usize| {
        distance(reaches[*a].centre()).total_cmp(&distance(reaches[*b].centre()))
    };
    doors.iter().copied().filter(is_suspect).min_by(by_distance)
}

/// The shut doors that the body came up against, and whose key was not reached or whose wiring has
/// a fault. They are named too, since the way with all doors open passes only some of them.
fn hopeless_doors(searcher: &Searcher, search: &Search) -> impl Iterator<Item = usize> {
    let (machines, faults) =
        (&searcher.stage.level.machines, &searcher.stage.level.scenario.faults);
    let miswired = BTreeSet::from_iter(faults.iter().map(|fault| fault.entity));
    (0..machines.len()).filter(move |&number| {
        let is_door = searcher.roles.of[number] == MachineRole::RemoteDoor;
        let Some(door) = machines[number].mover().filter(|_| is_door) else { return false };
        let lock = machines[number].lock();
        let lacks_key = !lock.is_empty()
            && !searcher.stage.level.wiring.keys_for(number).any(|key| search.reached[key]);
        let is_miswired = |&leaf: &usize| miswired.contains(&machines[leaf].entity);
        door.leaves.first().is_none_or(|&first| first == number)
            && (lacks_key || door.leaves.iter().chain([&number]).any(is_miswired))
            && !search.graph.has_moved(number)
            && was_met(searcher, search, number)
    })
}

fn was_met(searcher: &Searcher, search: &Search, door: usize) -> bool {
    let (reach, near) = (searcher.stage.reaches[door], AT_DOOR * search.abilities.width);
    search.graph.vertices.iter().any(|vertex| reach.distance_to(vertex.feet) < near)
}

fn nearest_approach(searcher: &Searcher, search: &Search, target: usize) -> (Blocker, String) {
    let (units, reach) = (FileUnits::of(&searcher.stage.level), searcher.stage.reaches[target]);
    let distance = |feet: DVec3| reach.distance_to(feet + DVec3::Y * search.abilities.height / 2.0);
    let feet = search
        .graph
        .nearest(distance)
        .map_or(searcher.first.feet(), |vertex| search.graph.vertices[vertex].feet);
    let text = format!(
        "the nearest approach is ({}), {} away",
        units.place(feet),
        units.length(distance(feet))
    );
    (Blocker::at(BlockerKind::Other, feet), text)
}
