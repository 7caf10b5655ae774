//! What stops the body, when an exit or a key was not reached.

use std::collections::BTreeSet;

use glam::DVec3;

use super::report::{Finding, FindingKind};
use crate::explore::check::bot::MachineRole;
use crate::explore::check::bot::{Detail, End};
use crate::explore::check::search::Cancelled;
use crate::explore::check::search::causes::{causes, keys_for, lock_of};
use crate::explore::check::search::{Outcome, Query, Search, SearchEnd, Searcher};
use crate::games::machine::{Category, Kind, Mover, Thing};
use crate::level::units::FileUnits;

/// The most work for finding the door before one thing, and before all of them, in ticks.
const LIMIT: u64 = 4_000_000;
const ALL_LIMIT: u64 = 8_000_000;
/// So many more doors are named that may be the cause.
const MOST_OTHER_DOORS: usize = 2;
/// In body widths: a body that has been this near a door has come up against it.
const AT_DOOR: f64 = 2.0;
/// Relays are followed back through at most this many.
const LONGEST_CHAIN: usize = 16;

pub fn unreached(
    searcher: &mut Searcher,
    search: &Search,
    wanted: &[usize],
) -> Result<Vec<Finding>, Cancelled> {
    searcher.workers.doing = "finding what stops the body";
    let (most_work, mut findings) = (searcher.workers.work + ALL_LIMIT, Vec::new());
    let hopeless = Vec::from_iter(
        hopeless_doors(searcher, search).map(|door| about_door(searcher, search, door)),
    );
    for &target in wanted.iter().filter(|&&target| !search.reached[target]) {
        let Some(thing) = thing_of(searcher, target) else { continue };
        let limit = LIMIT.min(most_work.saturating_sub(searcher.workers.work));
        let cause = match door_before(searcher, search, target, limit)? {
            Some(door) => about_door(searcher, search, door),
            None if searcher.stage.reaches[target].is_empty() => {
                format!("it {}", waiting(searcher, search, target))
            }
            None => nearest_approach(searcher, search, target),
        };
        let others = hopeless.iter().filter(|other| **other != cause).take(MOST_OTHER_DOORS);
        let others = String::from_iter(others.map(|other| format!("; also, {other}")));
        let text = format!("no way found to {}: {cause}{others}", name_and_place(searcher, thing));
        findings.push(Finding::about(FindingKind::Unreached, thing, text));
    }
    let keys = searcher.stage.level.scenario.things_of(Category::Key);
    findings.extend(keys.filter(|key| key.machine.is_none() && searcher.first.is_played()).map(
        |key| {
            let text = format!(
                "{} vanishes as the level begins: it is in a wall, or has no floor under it",
                name_and_place(searcher, key)
            );
            Finding::about(FindingKind::Unreached, key, text)
        },
    ));
    Ok(findings)
}

/// The first door that the search did not get past, on a way that is open if all doors are.
fn door_before(
    searcher: &mut Searcher,
    search: &Search,
    target: usize,
    limit: u64,
) -> Result<Option<usize>, Cancelled> {
    let level = &searcher.stage.level;
    let doors = Vec::from_iter(
        (0..level.machines.len())
            .filter(|&number| searcher.roles.of[number] == MachineRole::RemoteDoor),
    );
    if doors.is_empty() {
        return Ok(None);
    }
    let arrives = |outcome: &Outcome| {
        outcome.end == End::Exit(target)
            || (!matches!(level.machines[target].kind, Kind::Exit { .. })
                && outcome.sensors.contains(&(target as u32)))
    };
    let mut visitor = searcher.first.clone();
    visitor.hold_doors_open(true);
    let query = Query { goal: Some(&arrives), limit, ..Query::default() };
    let (open, SearchEnd::Found(node)) = searcher.search(Detail::Coarse, visitor, query)? else {
        return Ok(nearest_shut_door(searcher, search, target, &doors));
    };
    let trail = open.show(&mut searcher.workers, node)?.0.trail;
    let meets = |door: usize, feet: DVec3| {
        let body = searcher.inner_box(feet);
        level.machines[door].mover().is_some_and(|door| door.bounds.touches(body))
    };
    let passed =
        trail.iter().flat_map(|&feet| doors.iter().filter(move |&&door| meets(door, feet)));
    let (mut opened, shut): (Vec<usize>, Vec<usize>) =
        passed.partition(|&&door| search.graph.has_moved(door));
    let was_never_entered =
        |&door: &usize| !search.graph.sites.iter().any(|site| meets(door, site.feet));
    opened.dedup();
    Ok(shut.first().copied().or_else(|| opened.into_iter().find(was_never_entered)))
}

/// A door that never moved and that the body came up against, if it is on the way to the target.
fn nearest_shut_door(
    searcher: &Searcher,
    search: &Search,
    target: usize,
    doors: &[usize],
) -> Option<usize> {
    let (reaches, sites) = (&searcher.stage.reaches, &search.graph.sites);
    let distance = |from: DVec3| reaches[target].distance_to(from);
    let approach =
        distance(sites[search.graph.nearest(distance)?].feet) + AT_DOOR * search.abilities.width;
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

/// The doors that the body came up against, and that need a key or have a wiring fault. With all
/// doors open, the way may have led through another.
fn hopeless_doors(searcher: &Searcher, search: &Search) -> impl Iterator<Item = usize> {
    let (machines, faults) =
        (&searcher.stage.level.machines, &searcher.stage.level.scenario.faults);
    let miswired = BTreeSet::from_iter(faults.iter().map(|fault| fault.entity));
    (0..machines.len()).filter(move |&number| {
        let is_door = searcher.roles.of[number] == MachineRole::RemoteDoor;
        let Some(door) = machines[number].mover().filter(|_| is_door) else { return false };
        let is_miswired = |&leaf: &usize| miswired.contains(&machines[leaf].entity);
        door.leaves.first().is_none_or(|&first| first == number)
            && (!lock_of(door).is_empty() || door.leaves.iter().chain([&number]).any(is_miswired))
            && !search.graph.has_moved(number)
            && was_met(searcher, search, number)
    })
}

fn was_met(searcher: &Searcher, search: &Search, door: usize) -> bool {
    let (reach, near) = (searcher.stage.reaches[door], AT_DOOR * search.abilities.width);
    search.graph.sites.iter().any(|site| reach.distance_to(site.feet) < near)
}

fn about_door(searcher: &Searcher, search: &Search, door: usize) -> String {
    let level = &searcher.stage.level;
    let leaves = level.machines[door].mover().map_or(&[][..], |door| &door.leaves);
    let lock = leaves
        .iter()
        .filter_map(|&leaf| level.machines[leaf].mover())
        .map(|leaf: &Mover| lock_of(leaf))
        .find(|lock| !lock.is_empty());
    let is_named = |&leaf: &usize| thing_of(searcher, leaf).is_some_and(|leaf| leaf.name.is_some());
    let need = match lock {
        _ if search.graph.has_moved(door) => {
            "opens, but no way was found to get through in time".into()
        }
        Some(lock) => {
            let name = Vec::from_iter(lock.names()).join(" and the ");
            let missed = keys_for(level, lock).find(|&key| !search.reached[key]);
            match (missed.and_then(|key| thing_of(searcher, key)), keys_for(level, lock).next()) {
                (Some(key), _) => format!(
                    "needs the {name}, which is {} and was not reached",
                    in_full(searcher, key)
                ),
                (None, Some(_)) => {
                    format!("needs the {name}, and no way was found to bring it there")
                }
                (None, None) => format!("needs the {name}, and the level has none"),
            }
        }
        None => waiting(searcher, search, leaves.iter().copied().find(is_named).unwrap_or(door)),
    };
    format!(
        "{} {need}",
        thing_of(searcher, door).map_or("a door".into(), |door| in_full(searcher, door))
    )
}

/// What a machine waits for, such as "waits for `a`, which nothing fires".
fn waiting(searcher: &Searcher, search: &Search, machine: usize) -> String {
    let (level, causes) = (&searcher.stage.level, causes(&searcher.stage.level));
    let Some(name) = thing_of(searcher, machine).and_then(|thing| thing.name.as_ref()) else {
        return "was never opened".into();
    };
    let fires = |cause: usize, target: usize| {
        level.machines[cause].links.iter().any(|link| link.machines.contains(&target))
    };
    let idle_cause = |&target: &usize| {
        let firing = causes[target].iter().copied().filter(move |&cause| fires(cause, target));
        let is_idle = |cause: usize| {
            matches!(level.machines[cause].kind, Kind::Counter(_))
                || !(search.graph.has_moved(cause) || search.changed_at.contains_key(&cause))
        };
        firing.min_by_key(|&cause| !is_idle(cause))
    };
    let passes_on = |number: usize| {
        searcher.stage.reaches[number].is_empty() && level.machines[number].action.is_none()
    };
    let next = |cause: &usize| idle_cause(cause).filter(|_| passes_on(*cause));
    let root = std::iter::successors(idle_cause(&machine), next).take(LONGEST_CHAIN).last();
    match root.and_then(|root| Some((root, thing_of(searcher, root)?))) {
        None => format!("waits for `{name}`, which nothing fires"),
        Some((root, thing)) if passes_on(root) => {
            format!("waits for `{name}`, from {}, which nothing fires", in_full(searcher, thing))
        }
        Some((_, thing)) => {
            format!("waits for `{name}`, from {}, which did not open it", in_full(searcher, thing))
        }
    }
}

fn nearest_approach(searcher: &Searcher, search: &Search, target: usize) -> String {
    let (units, reach) = (FileUnits::of(&searcher.stage.level), searcher.stage.reaches[target]);
    let distance = |feet: DVec3| reach.distance_to(feet + DVec3::Y * search.abilities.height / 2.0);
    let feet = search
        .graph
        .nearest(distance)
        .map_or(searcher.first.feet(), |site| search.graph.sites[site].feet);
    format!(
        "the nearest approach is ({}), {} away",
        units.place(feet),
        units.length(distance(feet))
    )
}

fn thing_of<'a>(searcher: &Searcher<'a>, machine: usize) -> Option<&'a Thing> {
    searcher.stage.level.scenario.thing(searcher.stage.level.machines[machine].entity)
}

pub fn name_and_place(searcher: &Searcher, thing: &Thing) -> String {
    format!("{} at ({})", thing.classname, FileUnits::of(&searcher.stage.level).place(thing.at))
}

fn in_full(searcher: &Searcher, thing: &Thing) -> String {
    format!("{} on line {}", name_and_place(searcher, thing), thing.line)
}
