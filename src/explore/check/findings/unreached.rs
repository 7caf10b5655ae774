//! What stops the body, when an exit or a key was not reached.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::aids::was_met;
use super::cause::{Blame, Cause};
use super::doors::{Circuit, is_worked_by_hand};
use super::obstacles::obstacle_before;
use super::report::{Blocker, BlockerKind, Finding, FindingKind, Report};
use super::wording::{name_and_place, thing_of};
use crate::explore::check::bot::{Detail, End, MachineRole};
use crate::explore::check::search::{Cancelled, Outcome, Query, Search, SearchEnd, Searcher};
use crate::games::machine::{Item, Kind, Pickup, Switch};
use crate::level::Level;

/// In ticks: the most work for one search for what stops the body, and for all targets together.
const LIMIT: u64 = 4_000_000;
const ALL_LIMIT: u64 = 12_000_000;
/// A finding names at most this many further doors that may be the cause, to stay readable.
const MOST_OTHER_DOORS: usize = 2;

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

/// Adds a finding for each mistake that keeps the body from the `wanted` exits and keys. What follows from
/// a mistake that has its finding is a note.
pub fn report_unreached<'a>(
    searcher: &mut Searcher<'a>,
    search: &'a Search<'a>,
    wanted: &[usize],
    idle: &[usize],
    report: &mut Report,
) -> Result<(), Cancelled> {
    let level = &searcher.stage.level;
    let unreached = |target: usize, text: String| {
        let thing = thing_of(level, target)?;
        let text = format!("no way found to {}{text}", name_and_place(level, thing));
        Some(Finding::about(FindingKind::Unreached, thing, text))
    };
    let was_complete = searcher.is_complete;
    let is_cut_short = search.is_cut_short || report.proof.is_some() && !was_complete;
    let mut targets = Vec::new();
    for &target in wanted.iter().filter(|&&target| !search.reached[target]) {
        let machine = &level.machines[target];
        let excuse = match is_spare_key(level, search, target) {
            // A key that the game drops is a finding of its own.
            _ if machine.starts_absent && machine.switch == Switch::Never => continue,
            true => ", but its doors open without it",
            false if is_cut_short => ", before the search stopped at its limit",
            false => {
                targets.push(target);
                continue;
            }
        };
        report.notes.extend(unreached(target, excuse.into()));
    }
    for thing in idle.iter().filter_map(|&exit| thing_of(level, exit)) {
        let name = name_and_place(level, thing);
        let text = format!("{name} works only when it is fired, and nothing fires it");
        report.notes.push(Finding::about(FindingKind::Unreached, thing, text));
    }
    if targets.is_empty() {
        return Ok(());
    }
    searcher.workers.doing = "finding what stops the body";
    targets.sort_by_key(|&target| !level.machines[target].key().is_empty());
    let circuit = &Circuit::new(searcher, search);
    let blames = blame_each(searcher, search, circuit, &targets, report.proof.is_none())?;
    let (mistakes, hopeless) = (first_causes(&targets, &blames), hopeless_doors(searcher, search));
    for (at, (&target, Blame { blocker, cause })) in targets.iter().zip(blames).enumerate() {
        let is_other = |&&door: &&usize| {
            let leaves = level.machines[door].mover().map_or(&[][..], |door| &door.leaves);
            let is_blamed = |&leaf: &usize| Some(level.machines[leaf].entity) == blocker.entity;
            blocker.kind == BlockerKind::Door
                && blocker.size.is_none()
                && !leaves.iter().any(is_blamed)
        };
        let others = hopeless.iter().filter(is_other).take(MOST_OTHER_DOORS);
        let causes =
            Vec::from_iter([cause].into_iter().chain(others.map(|&it| circuit.about_door(it))));
        let text = Vec::from_iter(causes.iter().map(|cause| &*cause.text)).join("; also, ");
        let told_by = |cause: &Cause| report.findings.iter().position(|it| cause.is_told_by(it));
        let told: Option<Vec<_>> = causes.iter().map(told_by).collect();
        if let Some(told) = &told {
            report.findings[told[0]].blocker.get_or_insert_with(|| blocker.clone());
        }
        let Some(finding) = unreached(target, format!(": {text}")) else { continue };
        let is_open = !was_complete && causes.iter().all(|cause| cause.is_doubtful);
        let is_note = told.is_some() || is_open || !mistakes.contains(&at);
        report.add(Finding { blocker: Some(blocker), ..finding }, is_note);
    }
    Ok(())
}

/// What stops the body before each target. With `looks_further`, also what stops it before a button or a
/// trigger that it has missed.
fn blame_each(
    searcher: &mut Searcher,
    search: &Search,
    circuit: &Circuit,
    targets: &[usize],
    looks_further: bool,
) -> Result<Vec<Blame>, Cancelled> {
    let (most_work, mut known) = (searcher.workers.work + ALL_LIMIT, BTreeMap::new());
    let left = |searcher: &Searcher| LIMIT.min(most_work.saturating_sub(searcher.workers.work));
    for &target in targets {
        known.insert(target, blame_for(searcher, search, circuit, target, left(searcher))?);
    }
    let (mut blames, is_complete) = (Vec::new(), searcher.is_complete);
    for target in targets {
        let mut blame = known[target].clone();
        if let Some(missed) = blame.cause.missed {
            if !known.contains_key(&missed) && looks_further && left(searcher) == LIMIT {
                known.insert(missed, blame_on_way(searcher, search, circuit, missed, LIMIT)?);
            }
            let is_key = !searcher.stage.level.machines[missed].key().is_empty();
            match known.get(&missed) {
                Some(further) if further.has_blocker_of(&blame) => {
                    let what = if is_key { "the key" } else { "it" };
                    blame.cause.text += &format!(": {what} is behind its own door");
                }
                Some(further) if !targets.contains(&missed) => {
                    blame.cause = further.cause.clone().after(blame.cause.text + ":");
                }
                _ => {}
            }
        }
        blames.push(blame);
    }
    // These searches only add words, so a limit in them leaves nothing in doubt.
    searcher.is_complete = is_complete;
    Ok(blames)
}

/// The places in `targets` of those that stand for a mistake each. An exit behind the door of a key that
/// was missed gives way to that key, and of several behind one blocker the first is taken.
fn first_causes(targets: &[usize], blames: &[Blame]) -> Vec<usize> {
    let next = |&at: &usize| {
        let key = targets.iter().position(|&it| Some(it) == blames[at].cause.missed)?;
        (!blames[key].has_blocker_of(&blames[at])).then_some(key)
    };
    let mut firsts: Vec<usize> = Vec::new();
    for at in 0..targets.len() {
        let chain = Vec::from_iter(std::iter::successors(Some(at), next).take(targets.len()));
        let is_told = |&it: &usize| {
            firsts.iter().any(|&told| told == it || blames[told].has_blocker_of(&blames[it]))
        };
        if !chain.iter().any(is_told) {
            firsts.extend(chain.last());
        }
    }
    firsts
}

/// What keeps the body from `target`: its wiring, or something on the way.
fn blame_for(
    searcher: &mut Searcher,
    search: &Search,
    circuit: &Circuit,
    target: usize,
    limit: u64,
) -> Result<Blame, Cancelled> {
    let (level, machine) = (&searcher.stage.level, &searcher.stage.level.machines[target]);
    // Quake's last monster is an exit that is taken by arriving inside it.
    let is_victim = matches!(machine.kind, Kind::Exit { when_fired: false, .. })
        && !machine.reach().is_empty()
        && !is_worked_by_hand(machine);
    let idle = circuit.why_idle(target).after("it");
    match idle.missed {
        _ if is_victim || idle.missed == Some(target) => {
            blame_on_way(searcher, search, circuit, target, limit)
        }
        // A target that is only fired, or is locked, is reached by reaching what works it.
        Some(missed) => {
            let Blame { blocker, cause } = blame_on_way(searcher, search, circuit, missed, limit)?;
            Ok(Blame { blocker, cause: cause.after(idle.text + ":") })
        }
        None => Ok(Blame { blocker: blocker_by(level, BlockerKind::Other, target), cause: idle }),
    }
}

fn blocker_by(level: &Level, kind: BlockerKind, machine: usize) -> Blocker {
    thing_of(level, machine).map_or(Blocker::at(kind, DVec3::ZERO), |it| Blocker::by(kind, it))
}

/// What stops the body on its way to a machine. A door is to blame if there is a way with all doors open.
/// Otherwise the level's shape is.
fn blame_on_way(
    searcher: &mut Searcher,
    search: &Search,
    circuit: &Circuit,
    target: usize,
    limit: u64,
) -> Result<Blame, Cancelled> {
    let level = &searcher.stage.level;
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
        // A door that the way does not go through may have been its bridge or its lift.
        let door = door_on(searcher, search, circuit, &trail, &doors).or_else(|| {
            let is_suspect = |&&door: &&usize| {
                !search.graph.has_moved(door) && was_met(search, searcher.stage.reaches[door])
            };
            let distance = |&&door: &&usize| {
                let reach = searcher.stage.reaches[door];
                trail.iter().map(|&feet| reach.distance_to(feet)).fold(f64::MAX, f64::min)
            };
            let suspects =
                doors.iter().filter(is_suspect).filter(|it| distance(it) < search.abilities.width);
            suspects.min_by(|a, b| distance(a).total_cmp(&distance(b))).copied()
        });
        if let Some(door) = door {
            let blocker = blocker_by(level, BlockerKind::Door, door);
            return Ok(Blame { blocker, cause: circuit.about_door(door) });
        }
    }
    obstacle_before(searcher, search, circuit, &open.graph, target, limit)
}

/// The door to blame, of those on a `trail` that was walked with all doors open: one that never
/// opened, one that shut for good, or else one that `search` never got into.
fn door_on(
    searcher: &Searcher,
    search: &Search,
    circuit: &Circuit,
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
        .rfind(|&&door| circuit.has_shut(door));
    let never_opened = never_opened.map(|at| passed[at]);
    let was_never_entered =
        |door: &&usize| !search.graph.vertices.iter().any(|vertex| meets(**door, vertex.feet));
    never_opened
        .filter(|&door| !was_used(door) || slammed.is_none())
        .or_else(|| slammed.or_else(|| passed.iter().find(was_never_entered)).copied())
}

/// The shut doors that the body came up against, and whose key was not reached or whose wiring has
/// a fault. They are named too, since the way with all doors open passes only some of them.
fn hopeless_doors(searcher: &Searcher, search: &Search) -> Vec<usize> {
    let (machines, faults) =
        (&searcher.stage.level.machines, &searcher.stage.level.scenario.faults);
    let miswired = BTreeSet::from_iter(faults.iter().map(|fault| fault.entity));
    let is_hopeless = |&number: &usize| {
        let is_door = searcher.roles.of[number] == MachineRole::RemoteDoor;
        let Some(door) = machines[number].mover().filter(|_| is_door) else { return false };
        let lock = machines[number].lock();
        let lacks_key = !lock.is_empty()
            && !searcher.stage.level.wiring.keys_for(number).any(|key| search.reached[key]);
        let is_miswired = |&leaf: &usize| miswired.contains(&machines[leaf].entity);
        door.leaves.first().is_none_or(|&first| first == number)
            && (lacks_key || door.leaves.iter().chain([&number]).any(is_miswired))
            && !search.graph.has_moved(number)
            && was_met(search, searcher.stage.reaches[number])
    };
    (0..machines.len()).filter(is_hopeless).collect()
}
