//! The order of a check: the search, the proof, and then the findings.

use super::findings::{traps, unreached};
use super::search::Searcher;
use crate::explore::check::search::ways_to;
use std::sync::Arc;

use glam::DVec3;

use super::bot::MachineRoles;
use super::bot::{Detail, End, Place, Posture};
use super::findings::report::{Floorplan, Report, Verdict};
use super::findings::{landmarks, quick};
use super::search::{Cancelled, Host};
use super::search::{Outcome, Query, Replay, Search, SearchEnd};
use crate::games::machine::{Kind, Pickup};
use crate::play::route::{Cue, Route};
use crate::play::{Event, Game, Scene};

/// The most work of the first search and of the fine one, in ticks.
const COARSE_LIMIT: u64 = 25_000_000;
const FINE_LIMIT: u64 = 20_000_000;
/// Checks the level of `scene` for the body of `first`, on the current rayon pool.
pub fn check(
    scene: Arc<Scene>,
    first: Game,
    spawn: Option<DVec3>,
    host: Box<dyn Host>,
) -> Result<Report, Cancelled> {
    let (stage, roles) = (scene.stage.clone(), MachineRoles::new(&scene));
    let mut searcher = Searcher::new(scene, &stage, &roles, first, spawn, host)?;
    let machines = &stage.level.machines;
    let is_exit = |&number: &usize| matches!(machines[number].kind, Kind::Exit { .. });
    let is_key = |&number: &usize| matches!(machines[number].kind, Kind::Item(item) if matches!(item.pickup, Pickup::Key(_)));
    let is_played = searcher.first.is_played();
    let wanted = Vec::from_iter(
        (0..machines.len()).filter(|number| is_exit(number) || (is_played && is_key(number))),
    );

    let (search, sealing) =
        rayon::join(|| explore(&mut searcher, &wanted), || quick::leak(&stage.level));
    let search = search?;
    let proof = prove(&mut searcher, &search)?;
    let (leak_finding, leak) = sealing.finding.unzip();
    let mut findings = Vec::from_iter(leak_finding);
    findings.extend(quick::cramped_starts(&mut searcher, &search)?);
    findings.extend(quick::wiring(&stage.level));
    findings.extend(unreached::unreached(&mut searcher, &search, &wanted)?);
    findings.extend(traps::ways_out(&mut searcher, &search)?);
    let starts = landmarks::starts(&mut searcher, &search)?;
    findings.extend(traps::traps(&mut searcher, &search, proof.is_some(), &starts)?);
    let [exits, items, secrets, starts] = landmarks::list(&searcher, &search, &starts);
    Ok(Report {
        verdict: match &proof {
            Some(_) => Verdict::Finished,
            None if exits.is_empty() => Verdict::NoExit,
            None => Verdict::NoWayFound,
        },
        complete: searcher.is_complete && sealing.is_decided,
        exits,
        items,
        secrets,
        starts,
        findings,
        ticks: searcher.workers.work,
        proof,
        leak: leak.unwrap_or_default(),
        floorplan: floorplan_of(&search),
    })
}

fn floorplan_of(search: &Search) -> Floorplan {
    let sites = search.graph.sites.iter().filter(|site| !site.place.posture.is_airborne());
    Floorplan {
        places: sites.map(|site| site.feet).collect(),
        side: Place::size(Posture::Standing, &search.abilities).x,
    }
}

/// Searches the whole level, and again more closely if an exit or a key has been missed.
fn explore<'b>(searcher: &mut Searcher<'b>, wanted: &'b [usize]) -> Result<Search<'b>, Cancelled> {
    let missed =
        |search: &Search| wanted.iter().filter(|&&machine| !search.reached[machine]).count();
    searcher.workers.doing = "playing";
    let query = Query { wanted, limit: COARSE_LIMIT, ..Query::default() };
    let (coarse, finish) = searcher.search(Detail::Coarse, searcher.first.clone(), query)?;
    searcher.is_complete = finish == SearchEnd::Exhausted;
    if missed(&coarse) == 0 || !searcher.is_complete {
        return Ok(coarse);
    }
    searcher.workers.doing = "playing again, more closely";
    let query = Query { limit: FINE_LIMIT, ..query };
    let (fine, finish) = searcher.search(Detail::Fine, searcher.first.clone(), query)?;
    searcher.is_complete = finish == SearchEnd::Exhausted;
    let merit = |search: &Search| (search.exits.is_empty(), missed(search));
    let (mut better, other) =
        if merit(&fine) < merit(&coarse) { (fine, coarse) } else { (coarse, fine) };
    better.reached.iter_mut().zip(other.reached).for_each(|(own, other)| *own |= other);
    Ok(better)
}

/// A short route to an exit, if its text takes a new game there; and that exit's entity.
fn prove(searcher: &mut Searcher, search: &Search) -> Result<Option<(Replay, usize)>, Cancelled> {
    searcher.workers.doing = "shortening the way to the exit";
    let ends = Vec::from_iter(search.exits.iter().map(|(&exit, &node)| (node, Some(exit))));
    let is_exit = |outcome: &Outcome| matches!(outcome.end, End::Exit(_));
    for (showing, _) in ways_to(searcher, search, &ends, &is_exit)? {
        if let Some(exit) = replay(searcher, &showing.route)? {
            return Ok(Some((showing, searcher.stage.level.machines[exit].entity)));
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
