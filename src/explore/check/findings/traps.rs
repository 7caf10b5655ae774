//! Places that a body cannot leave, and places where it leaves the level.

use std::collections::BTreeSet;

use glam::DVec3;

use super::escape::{DeadEnd, Escape, MOST_FINDINGS};
use super::report::{Finding, FindingKind, Report};
use crate::explore::check::bot::{Detail, End, Place, Posture};
use crate::explore::check::search::{
    Cancelled, Needs, NodeId, Outcome, Query, Replay, Search, Searcher, reached_from, spread,
    ways_to, ways_to_place,
};
use crate::explore::clusters::{clusters, middle_of};
use crate::formats::Origin;
use crate::level::units::FileUnits;

use crate::play::route::Cue;
use crate::walk::Wish;

/// The most work for getting out of one place, and for all the traps, in ticks.
const ESCAPE_LIMIT: u64 = 4_000_000;
const TRAPS_LIMIT: u64 = 12_000_000;
/// Footholds within about this many body widths are one way out.
const ONE_WAY_OUT: f64 = 2.5;
/// A trap's route ends with the body standing there for so many ticks.
const LINGER: usize = 60;

pub fn ways_out(searcher: &mut Searcher, search: &Search) -> Result<Vec<Finding>, Cancelled> {
    searcher.workers.doing = "showing the ways out";
    let falls = Vec::from_iter(search.falls.values().copied());
    let (side, units) =
        (ONE_WAY_OUT * search.abilities.width, FileUnits::of(&searcher.stage.level));
    let clusters = clusters(&Vec::from_iter(falls.iter().map(|fall| fall.1)), side);
    searcher.is_complete &= clusters.len() <= MOST_FINDINGS;
    let mut findings = Vec::new();
    for cluster in clusters.into_iter().take(MOST_FINDINGS) {
        let (node, foothold) = falls[middle_of(&cluster, |at| falls[at].1)];
        let is_this_fall =
            |outcome: &Outcome| outcome.end == End::Fell && outcome.feet.distance(foothold) < side;
        let replay =
            ways_to(searcher, search, node, None, Query::until(&is_this_fall))?.swap_remove(0).0;
        let text = format!("the body can fall out of the level from ({})", units.place(foothold));
        findings.push(finding_on_floor(searcher, FindingKind::WayOut, foothold, text, replay));
    }
    Ok(findings)
}

/// Reports the traps, and says of each site whether it is in one. `starts` has the site of each
/// start that was reached.
pub fn report_traps(
    searcher: &mut Searcher,
    search: &Search,
    starts: &[usize],
    report: &mut Report,
) -> Result<Vec<bool>, Cancelled> {
    searcher.workers.doing = "looking for traps";
    let (graph, vertices) = (&search.graph, &search.graph.vertices);
    let backward = graph.backward(|_, _| true);
    // Nothing is known of a site that a search at its limit never went on from.
    let mut safe = graph.vertices_where(|vertex| vertex.is_deadly || vertex.first.is_none());
    safe.extend(starts.iter().filter(|_| report.proof.is_none()).chain([&0]));
    let mut is_free = reached_from([safe.clone(), graph.exits()].concat(), &backward);
    let mut is_cleared = reached_from(safe, &backward);
    // Where a body can drown, the search for soft locks asks whether it has left something behind.
    let can_drown = reached_from(
        graph.vertices_where(|vertex| vertex.place.posture == Posture::Under),
        &backward,
    );
    // A site that leads to the exit, but not back, may lead there only with what was left behind.
    let is_suspect = |&vertex: &usize| {
        !(is_cleared[vertex]
            || vertices[vertex].place.posture.is_airborne()
            || is_free[vertex] && can_drown[vertex])
    };
    let mut suspects = Vec::from_iter((0..vertices.len()).filter(is_suspect));
    // The nearest is the least likely to have what was left behind lying on the way to it.
    let needs = Needs::new(searcher, search);
    suspects.sort_by_key(|&vertex| {
        (is_free[vertex].then(|| needs.cost_of(vertex)), vertices[vertex].first)
    });
    let (most_work, mut count, mut is_in_trap) =
        (searcher.workers.work + TRAPS_LIMIT, 0, vec![false; vertices.len()]);
    for vertex in suspects {
        let Some(node) = vertices[vertex].first.filter(|_| !is_cleared[vertex]) else { continue };
        if searcher.workers.work > most_work || count == MOST_FINDINGS {
            searcher.is_complete = false;
            break;
        }
        let was_free = is_free[vertex];
        let found = if was_free {
            point_of_no_return(searcher, search, node)?
        } else {
            pit(searcher, search, node, &is_free)?
        };
        let Some(trap) = found else {
            spread(&mut is_cleared, [vertex], &backward);
            spread(&mut is_free, [vertex], &backward);
            continue;
        };
        let mut left = Vec::from_iter(trap.vertices_in(search).chain([vertex]));
        while let Some(vertex) = left.pop() {
            if !std::mem::replace(&mut is_cleared[vertex], true) {
                is_in_trap[vertex] = true;
                let onward = vertices[vertex].onward.iter().map(|edge| edge.to as usize);
                left.extend(
                    onward
                        .chain(backward[vertex].iter().copied())
                        .filter(|&other| is_free[other] == was_free),
                );
            }
        }
        count += 1;
        add_trap(searcher, trap, was_free, report);
    }
    Ok(is_in_trap)
}

/// A trap, if a closer look from a node finds no way to a site that is free either.
fn pit(
    searcher: &mut Searcher,
    search: &Search,
    node: NodeId,
    is_free: &[bool],
) -> Result<Option<DeadEnd>, Cancelled> {
    let escapes = |outcome: &Outcome| {
        let End::At(Place { posture, .. }) = outcome.end else { return gets_out(outcome) };
        let vertex = search.vertex_at(outcome.feet, posture);
        gets_out(outcome) || vertex.is_some_and(|vertex| is_free[vertex])
    };
    let query = Query { limit: ESCAPE_LIMIT, ..Query::until(&escapes) };
    let escape = Escape { query, details: &[Detail::Fine] };
    let mut game = search.game_of(&mut searcher.workers, node)?;
    game.heal();
    if escape.is_found(searcher, game)? {
        return Ok(None);
    }
    // It may have been something done on the long way round that shut the body in.
    for (way_in, mut game) in ways_to_place(searcher, search, node)? {
        game.heal();
        // A body that is wedged for a moment, as by a moving door, is in no trap.
        let mut later = game.clone();
        for _ in 0..LINGER {
            searcher.workers.with_worker(|scene, worker| {
                later.tick(scene, &mut worker.work, Wish::default())
            })?;
        }
        if !escape.is_found(searcher, later)?
            && let Some(trap) = escape.dead_end(searcher, way_in, game)?
        {
            return Ok(Some(trap));
        }
    }
    Ok(None)
}

/// A trap, if a body that goes straight to a node's site lacks what it needs to get out.
fn point_of_no_return(
    searcher: &mut Searcher,
    search: &Search,
    node: NodeId,
) -> Result<Option<DeadEnd>, Cancelled> {
    let query = Query { limit: ESCAPE_LIMIT, ..Query::until(&gets_out) };
    let escape = Escape { query, details: &[search.abilities.detail, Detail::Fine] };
    let mut newcomer = searcher.first.clone();
    newcomer.put(search.graph.vertices[search.vertex_of(node)].feet);
    if escape.is_found(searcher, newcomer)? {
        return Ok(None);
    }
    let (way_in, game) = ways_to_place(searcher, search, node)?.swap_remove(0);
    escape.dead_end(searcher, way_in, game)
}

/// By an exit, a fall or a death other than drowning.
fn gets_out(outcome: &Outcome) -> bool {
    outcome.is_deadly || matches!(outcome.end, End::Exit(_) | End::Fell)
}

fn add_trap(searcher: &Searcher, trap: DeadEnd, lacks_something: bool, report: &mut Report) {
    let may_have_help = trap.may_have_help(searcher);
    let DeadEnd { mut way_in, game, inside } = trap;
    (0..LINGER).for_each(|_| way_in.route.push(Cue::Walk(Wish::default())));
    // Places that lie over one another count once.
    let count = |posture| {
        let places = inside
            .vertices
            .iter()
            .map(|vertex| vertex.place)
            .filter(|place| place.posture == posture);
        BTreeSet::from_iter(places.map(|place| [place.cell.x, place.cell.z])).len() as f64
    };
    let area_of = |posture| {
        count(posture) * Place::size(posture, &searcher.abilities(Detail::Fine)).x.powi(2)
    };
    let area = area_of(Posture::Standing).max(area_of(Posture::Afloat)).max(1.0);
    let can_drown = game.is_played() && count(Posture::Under) > 0.0;
    let how = if lacks_something {
        "no way on or back without something that it has left behind"
    } else {
        "no way out"
    };
    let but = if can_drown { " but drowning" } else { "" };
    let doubt = if may_have_help { "; an entity that is not simulated may be one" } else { "" };
    let at = FileUnits::of(&searcher.stage.level).place(game.feet());
    let text = format!(
        "the body can get to ({at}), and finds {how}{but}; the floor there is about {area:.0} m²{doubt}"
    );
    let finding = finding_on_floor(searcher, FindingKind::Trap, game.feet(), text, way_in);
    report.add(
        Finding { area_m2: Some(area), ..finding },
        (can_drown && !lacks_something) || may_have_help,
    );
}

/// It has the entity and line of the brush under the feet.
fn finding_on_floor(
    searcher: &Searcher,
    kind: FindingKind,
    feet: DVec3,
    text: String,
    replay: Replay,
) -> Finding {
    let (level, settings) = (&searcher.stage.level, searcher.first.settings());
    let body = searcher.inner_box(feet);
    let from =
        [feet].into_iter().chain(body.corners()).map(|point| point.with_y(feet.y + settings.step));
    let hit = from
        .filter_map(|from| searcher.stage.index().cast(from, DVec3::NEG_Y, 2.0 * settings.step))
        .next();
    let face = hit.map(|hit| level.models[0].surfaces()[hit.triangle]);
    let (entity, line) = match face.and_then(|face| level.origins.get(face.origin as usize)) {
        Some(&Origin::Brush { entity, line, .. }) => (Some(entity), Some(line)),
        _ => (None, None),
    };
    Finding { entity, line, replay: Some(replay), ..Finding::at(kind, feet, text) }
}
