//! The findings on exits and keys that were not reached: one for each mistake.

use std::collections::BTreeSet;

use super::cause::{Blame, Cause};
use super::doors::{Circuit, was_met};
use super::inquiry::Inquiry;
use super::report::{Blocker, BlockerKind, Finding, FindingKind, Report};
use super::wording::{name_and_place, thing_of};
use crate::explore::check::bot::MachineRole;
use crate::explore::check::search::{Cancelled, Search, Searcher};
use crate::games::machine::{Item, Kind, Pickup, Switch};
use crate::level::Level;
use crate::settings::Engine;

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
            // Half-Life wants an exit back to every level that leads here, so mappers wall such exits off.
            false if level.scenario.engine == Engine::HalfLife && report.proof.is_some() => {
                ", which may be a way back that is shut on purpose"
            }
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
    let inquiry = Inquiry::new(searcher, search, circuit);
    let stops = stops_before(searcher, inquiry, &targets, report.proof.is_none())?;
    let (mistakes, hopeless) = (first_causes(&stops), hopeless_doors(searcher, search));
    for (at, (&target, stop)) in targets.iter().zip(stops).enumerate() {
        let Blame { blocker, cause } = stop.blame;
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
        let is_told = is_told_already(report, &causes, &blocker);
        let Some(finding) = unreached(target, format!(": {text}")) else { continue };
        let is_open = !was_complete && causes.iter().all(|cause| cause.is_doubtful);
        let is_note = is_told || is_open || !mistakes.contains(&at);
        report.add(Finding { blocker: Some(blocker), ..finding }, is_note);
    }
    Ok(())
}

/// Whether the report has the first of `causes` as a finding that took no search, and has any fault among
/// the others. That finding is given the blocker.
fn is_told_already(report: &mut Report, causes: &[Cause], blocker: &Blocker) -> bool {
    let is_news = |cause: &Cause| {
        let mut known = report.findings.iter().chain(&report.notes);
        cause.faulty.is_some() && !known.any(|finding| cause.is_told_by(finding))
    };
    let has_news = causes.iter().any(is_news);
    let told = report.findings.iter_mut().find(|finding| causes[0].is_told_by(finding));
    told.map(|finding| finding.blocker.get_or_insert_with(|| blocker.clone())).is_some()
        && !has_news
}

/// What stops the body before one target.
struct Stop {
    blame: Blame,
    /// What stops it before the key or the button that it has missed, if that is something else.
    further: Option<Blame>,
}

/// With `looks_further`, a button or a trigger that was missed gets a search of its own.
fn stops_before(
    searcher: &mut Searcher,
    mut inquiry: Inquiry,
    targets: &[usize],
    looks_further: bool,
) -> Result<Vec<Stop>, Cancelled> {
    let blames = targets.iter().map(|&target| inquiry.blame(searcher, target));
    let mut stops = Vec::new();
    for mut blame in blames.collect::<Result<Vec<_>, _>>()? {
        let mut further = None;
        if let Some(missed) = blame.cause.missed {
            further = inquiry.look_further(searcher, missed, looks_further)?;
            let is_key = !searcher.stage.level.machines[missed].key().is_empty();
            if further.take_if(|further| further.has_blocker_of(&blame)).is_some() {
                blame.cause.text += match is_key {
                    true => ": the key is behind its own door",
                    false => ": it lies behind what it opens",
                };
            } else if let Some(further) = further.as_ref().filter(|_| !targets.contains(&missed)) {
                blame.cause = further.cause.clone().after(blame.cause.text + ":");
            }
        }
        stops.push(Stop { blame, further });
    }
    Ok(stops)
}

/// The indices of the stops that stand for a mistake each. Of several with one blocker, the first is
/// taken. A stop that follows from another, as an exit's does from its key's, gives way to that.
fn first_causes(stops: &[Stop]) -> Vec<usize> {
    let next = |&at: &usize| {
        let further = stops[at].further.as_ref()?;
        stops.iter().position(|stop| stop.blame.has_blocker_of(further))
    };
    let share_blocker = |one: usize, other: usize| {
        let [one, other] =
            [one, other].map(|at| stops[at].further.iter().chain([&stops[at].blame]));
        one.into_iter().any(|one| other.clone().any(|other| one.has_blocker_of(other)))
    };
    let mut firsts: Vec<usize> = Vec::new();
    for at in 0..stops.len() {
        let chain = Vec::from_iter(std::iter::successors(Some(at), next).take(stops.len()));
        if !chain.iter().any(|&it| firsts.iter().any(|&told| told == it || share_blocker(told, it)))
        {
            firsts.extend(chain.last());
        }
    }
    firsts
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
