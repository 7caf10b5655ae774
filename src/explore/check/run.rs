//! The steps of a check, in order: the findings that need no search, the search of the whole level,
//! the proof that it can be finished, and then the other findings.

use std::sync::{Arc, OnceLock};

use super::bot::{Detail, MachineRoles, Place, Posture};
use super::findings::quick::quick_check;
use super::findings::report::{Floorplan, Report, Verdict};
use super::findings::{landmarks, locks, traps, unreached};
use super::search::{
    Cancelled, Host, Needs, Outcome, Pruning, Query, Replay, Search, SearchEnd, Searcher, ways_to,
};
use crate::games::machine::{Category, Kind, Pickup};
use crate::options::Options;
use crate::play::route::{Cue, Route};
use crate::play::{Event, Game, Scene};

/// In ticks: the most work for the coarse, the fine and the exact search of the whole level.
const COARSE_LIMIT: u64 = 40_000_000;
const FINE_LIMIT: u64 = 20_000_000;
const EXACT_LIMIT: u64 = 10_000_000;

pub struct CheckRequest {
    pub scene: Arc<Scene>,
    /// A new game, with the body to check for.
    pub first: Game,
    /// Only the start that these ask for is used.
    pub options: Options,
    /// The way to the exit before the level was last saved. If that route still works, the preview
    /// shows it at once.
    pub last_proof: Option<Replay>,
}

/// Checks a level on the current rayon pool. `preview` is given the report as it grows.
pub fn check(
    request: CheckRequest,
    host: Box<dyn Host>,
    preview: impl Fn(Report) + Sync,
) -> Result<Report, Cancelled> {
    let CheckRequest { scene, first, options, last_proof } = request;
    let (stage, roles, is_played) =
        (scene.stage.clone(), MachineRoles::new(&scene), first.is_played());
    let (level, idle) = (&stage.level, unreached::idle_exits(&stage.level));
    let is_wanted = |&number: &usize| match level.machines[number].kind {
        Kind::Exit { .. } => !idle.contains(&number),
        Kind::Item(item) => is_played && matches!(item.pickup, Pickup::Key(_)),
        _ => false,
    };
    let wanted = Vec::from_iter((0..level.machines.len()).filter(is_wanted));
    let once = OnceLock::new();
    let quick = || {
        once.get_or_init(|| {
            let report = quick_check(level, &[]);
            preview(report.clone());
            report
        })
    };
    let (_, searched) = rayon::join(quick, || {
        let mut searcher = Searcher::new(scene, &stage, &roles, first, &options, host)?;
        if let Some(old) = last_proof
            && let Some(exit) = replay(&mut searcher, &old.route)?
        {
            preview(Report {
                verdict: Verdict::Finished,
                proof: Some((old, level.machines[exit].entity)),
                ..quick().clone()
            });
        }
        explore(&mut searcher, &wanted).map(|search| (searcher, search))
    });
    let ((mut searcher, search), mut report) = (searched?, quick().clone());
    let searcher = &mut searcher;
    report.proof = prove(searcher, &search)?;
    report.verdict = match report.proof {
        Some(_) => Verdict::Finished,
        None if report.exits.is_empty() => Verdict::NoExit,
        None => Verdict::NoWayFound,
    };
    let starts = landmarks::starts(searcher, &search)?;
    [report.exits, report.items, report.secrets, report.starts] =
        landmarks::list(level, |thing| match thing.category {
            Category::Start => starts.iter().any(|start| start.0 == thing.entity),
            _ => thing.machine.is_some_and(|number| search.reached[number]),
        });
    report.floorplan = floorplan_of(&search);
    report.complete &= searcher.is_complete;
    preview(report.clone());
    report.findings.extend(landmarks::cramped_starts(searcher, &search)?);
    unreached::report_unreached(searcher, &search, &wanted, &mut report)?;
    report.findings.extend(traps::ways_out(searcher, &search)?);
    let starts = Vec::from_iter(starts.iter().map(|start| start.1));
    let is_in_trap = traps::report_traps(searcher, &search, &starts, &mut report)?;
    locks::report_soft_locks(searcher, &search, &is_in_trap, &mut report)?;
    report.complete &= searcher.is_complete;
    report.ticks = searcher.workers.work;
    Ok(report)
}

fn floorplan_of(search: &Search) -> Floorplan {
    let vertices =
        search.graph.vertices.iter().filter(|vertex| !vertex.place.posture.is_airborne());
    Floorplan {
        places: vertices.map(|vertex| vertex.feet).collect(),
        side: Place::size(Posture::Standing, &search.abilities).x,
    }
}

/// Searches the whole level. While one of the `wanted` exits and keys is missed, it searches again:
/// first with smaller places, and then in every order. Returns the search that got furthest, with
/// the machines that any of them reached.
fn explore<'a>(searcher: &mut Searcher<'a>, wanted: &'a [usize]) -> Result<Search<'a>, Cancelled> {
    let level = &searcher.stage.level;
    let is_missed = |search: &Search, machine: usize| {
        !search.reached[machine] && !unreached::is_spare_key(level, search, machine)
    };
    let missed = |search: &Search| {
        (
            search.exits.is_empty(),
            wanted.iter().filter(|&&machine| is_missed(search, machine)).count(),
        )
    };
    let pass = |searcher: &mut Searcher<'a>, doing, detail, pruning, limit| {
        searcher.workers.doing = doing;
        let (search, end) = searcher.search(
            detail,
            searcher.first.clone(),
            Query { wanted, pruning, limit, ..Query::default() },
        )?;
        Ok((search, end == SearchEnd::Exhausted))
    };
    let (mut best, mut is_complete) =
        pass(searcher, "playing", Detail::Coarse, Pruning::Greedy, COARSE_LIMIT)?;
    let mut exact_detail = Detail::Coarse;
    for pruning in [Pruning::Greedy, Pruning::Exact] {
        if missed(&best).1 == 0 || !is_complete {
            break;
        }
        let mut other;
        (other, is_complete) = match pruning {
            Pruning::Greedy => {
                pass(searcher, "playing again, more closely", Detail::Fine, pruning, FINE_LIMIT)?
            }
            Pruning::Exact => {
                pass(searcher, "playing again, in every order", exact_detail, pruning, EXACT_LIMIT)?
            }
        };
        let got_further = other.changed_at.keys().any(|it| !best.changed_at.contains_key(it));
        if got_further {
            exact_detail = Detail::Fine;
        }
        if missed(&other) < missed(&best) || (got_further && missed(&other) == missed(&best)) {
            std::mem::swap(&mut best, &mut other);
        }
        best.reached.iter_mut().zip(other.reached).for_each(|(own, other)| *own |= other);
    }
    searcher.is_complete &= is_complete;
    Ok(best)
}

/// A short route to an exit, and that exit's entity. The route counts only if its text, read back,
/// takes a new game there.
fn prove(searcher: &mut Searcher, search: &Search) -> Result<Option<(Replay, usize)>, Cancelled> {
    searcher.workers.doing = "shortening the way to the exit";
    let Some((exit, node)) = Needs::new(searcher, search).nearest_exit() else { return Ok(None) };
    for (way, _) in ways_to(searcher, search, node, Some(exit), Query::until(&Outcome::is_exit))? {
        if let Some(exit) = replay(searcher, &way.route)? {
            return Ok(Some((way, searcher.stage.level.machines[exit].entity)));
        }
    }
    Ok(None)
}

/// The exit that a route ends at, with no death or fall on the way.
fn replay(searcher: &mut Searcher, route: &Route) -> Result<Option<usize>, Cancelled> {
    let (mut game, Ok(read)) = (searcher.first.clone(), Route::parse(&route.to_string())) else {
        return Ok(None);
    };
    for cue in read.cues() {
        let is_fair = searcher.workers.with_worker(|scene, worker| match cue {
            Cue::Walk(wish) => game.tick(scene, &mut worker.work, wish).map(|()| true),
            Cue::Fire { entity, .. } => Ok(game.fire(scene, entity).is_ok()),
            Cue::Put(_) | Cue::Say(_) => Ok(false),
        })?;
        if !is_fair || matches!(game.event(), Some(Event::Death | Event::Respawn)) {
            return Ok(None);
        }
    }
    Ok(game.exit)
}
