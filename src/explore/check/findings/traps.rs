//! Traps, which are places that a body cannot leave; and ways out, where it falls out of the level.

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

/// In ticks: the most work for one search for an escape, and for all the traps together.
const ESCAPE_LIMIT: u64 = 4_000_000;
const TRAPS_LIMIT: u64 = 12_000_000;
/// In body widths: falls about this near each other are one finding, so an edge is listed once.
const ONE_WAY_OUT: f64 = 2.5;
/// In ticks: how long a body stands before it counts as trapped, and at the end of a trap's route.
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

/// Reports the traps, and returns for each vertex whether it is in one. `starts` has the vertex of
/// each start that was reached.
pub fn report_traps(
    searcher: &mut Searcher,
    search: &Search,
    starts: &[usize],
    report: &mut Report,
) -> Result<Vec<bool>, Cancelled> {
    searcher.workers.doing = "looking for traps";
    let (graph, vertices) = (&search.graph, &search.graph.vertices);
    let backward = graph.backward(|_, _| true);
    // The start is safe, as is any other start if no exit was reached, and any vertex at which the
    // body can die. So is a vertex that the search never expanded, since nothing is known of it.
    let mut safe = graph.vertices_where(|vertex| vertex.is_deadly || vertex.first.is_none());
    safe.extend(starts.iter().filter(|_| report.proof.is_none()).chain([&0]));
    // A free vertex leads to a safe one or to an exit. A cleared one needs no more testing.
    let mut is_free = reached_from([safe.clone(), graph.exits()].concat(), &backward);
    let mut is_cleared = reached_from(safe, &backward);
    // A free vertex from which the body can drown is left to the search for soft locks.
    let can_drown = reached_from(
        graph.vertices_where(|vertex| vertex.place.posture == Posture::Under),
        &backward,
    );
    // Any other free vertex that is not cleared leads to an exit, but not back. It is a suspect
    // too, since the exit may need something that the body left behind.
    let is_suspect = |&vertex: &usize| {
        !(is_cleared[vertex]
            || vertices[vertex].place.posture.is_airborne()
            || is_free[vertex] && can_drown[vertex])
    };
    let mut suspects = Vec::from_iter((0..vertices.len()).filter(is_suspect));
    // Free vertices are tried nearest first: the shorter the way, the less the body picks up on it.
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

/// Tests a node from which the graph has no way to a free vertex. It is in a trap if a fine search
/// finds no way either.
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
    // Every known way there is tried, the shortest first, since it may be something done only on
    // the long way round that shuts the body in.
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

/// Tests a node from which the graph has a way to an exit, but none back. It is in a trap if a body
/// that goes straight there lacks something that it needs to get out.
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

/// Whether a move ends by an exit, by a fall out of the level, or by a death other than drowning.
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
    let size = super::wording::area(&searcher.stage.level, area);
    let text = format!(
        "the body can get to ({at}), and finds {how}{but}; the floor there is about {size}{doubt}"
    );
    let finding = finding_on_floor(searcher, FindingKind::Trap, game.feet(), text, way_in);
    report.add(
        Finding { area_m2: Some(area), ..finding },
        (can_drown && !lacks_something) || may_have_help,
    );
}

/// A finding with the entity and the line of the brush under `feet`.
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
    let face = hit.map(|hit| level.still().surfaces()[hit.triangle]);
    let (entity, line) = match face.and_then(|face| level.origins.get(face.origin as usize)) {
        Some(&Origin::Brush { entity, line, .. }) => (Some(entity), Some(line)),
        _ => (None, None),
    };
    Finding { entity, line, replay: Some(replay), ..Finding::at(kind, feet, text) }
}
