//! Traps, which are places that a body cannot leave; and ways out, where it falls out of the level.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::escape::{DeadEnd, EscapeTest, MOST_FINDINGS};
use super::report::{Finding, FindingKind, Report};
use crate::explore::check::bot::{Detail, End, Place, Posture};
use crate::explore::check::search::{
    Cancelled, NodeId, Outcome, Query, Replay, Search, Searcher, reached_from, spread, ways_to,
    ways_to_place,
};
use crate::explore::clusters::{clusters, middle_of};
use crate::formats::Origin;
use crate::level::units::FileUnits;
use crate::play::Game;

/// In body widths: falls about this near each other are one finding, so an edge is listed once.
const ONE_WAY_OUT: f64 = 2.5;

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

/// `starts` has the vertex of each start that was reached.
pub fn report_traps(
    searcher: &mut Searcher,
    escape: &mut EscapeTest,
    starts: &[usize],
    report: &mut Report,
) -> Result<(), Cancelled> {
    let search = escape.search;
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
    suspects.sort_by_key(|&vertex| {
        (is_free[vertex].then(|| escape.needs.cost_of(vertex)), vertices[vertex].first)
    });
    let mut arrivals = Arrivals::new();
    for vertex in suspects {
        let Some(node) = vertices[vertex].first.filter(|_| !is_cleared[vertex]) else { continue };
        if !escape.may_go_on(searcher, report, FindingKind::Trap) {
            break;
        }
        let was_free = is_free[vertex];
        let trap = match test(searcher, escape, node, &is_free, &mut arrivals)? {
            Ok(trap) => trap,
            Err(way_out) => {
                // A pit is left by every vertex on the way, but a point of no return may lie further on.
                let way_out = way_out.into_iter().filter(|_| !was_free).chain([vertex]);
                let way_out = Vec::from_iter(way_out.filter(|&it| is_free[it] == was_free));
                spread(&mut is_cleared, way_out.clone(), &backward);
                spread(&mut is_free, way_out, &backward);
                continue;
            }
        };
        let mut left = Vec::from_iter(trap.vertices_in(search).chain([vertex]));
        while let Some(vertex) = left.pop() {
            if !std::mem::replace(&mut is_cleared[vertex], true) {
                escape.is_in_trap[vertex] = true;
                let onward = vertices[vertex].onward.iter().map(|edge| edge.to as usize);
                left.extend(
                    onward
                        .chain(backward[vertex].iter().copied())
                        .filter(|&other| is_free[other] == was_free),
                );
            }
        }
        add_trap(searcher, trap, was_free, report);
    }
    Ok(())
}

/// For each set of machines that a way has needed, the game at its end. Another suspect with the same needs
/// is first tried with that game, which spares the search for a way to it.
type Arrivals = BTreeMap<Vec<bool>, Game>;

/// The trap that a node is in, or else the vertices along a way out, if those are known.
///
/// A node that is not free is in a pit, unless the body can get to a free vertex after all. A free
/// node leads to an exit but not back. It is in a trap if a body that goes straight there lacks
/// something that it needs to get out.
fn test(
    searcher: &mut Searcher,
    escape: &EscapeTest,
    node: NodeId,
    is_free: &[bool],
    arrivals: &mut Arrivals,
) -> Result<Result<DeadEnd, Vec<usize>>, Cancelled> {
    let (search, vertex) = (escape.search, escape.search.vertex_of(node));
    let is_pit = !is_free[vertex];
    let escapes = |outcome: &Outcome| match outcome.end {
        End::At(Place { posture, .. }) if is_pit && !gets_out(outcome) => {
            search.vertex_at(outcome.feet, posture).is_some_and(|vertex| is_free[vertex])
        }
        _ => gets_out(outcome),
    };
    let needs = escape.needs.of(searcher, vertex, None);
    let (game, detail) = if is_pit {
        (search.game_of(&mut searcher.workers, node)?, Detail::Fine)
    } else {
        let mut newcomer = arrivals.get(&needs).unwrap_or(&searcher.first).clone();
        newcomer.put(search.graph.vertices[vertex].feet);
        (newcomer, search.abilities.detail)
    };
    if let Some(way_out) = escape.quick_way_out(searcher, game, detail, &escapes)? {
        return Ok(Err(way_out));
    }
    // Every known way into a pit is tried, the shortest first, since it may be something done only on
    // the long way round that shuts the body in.
    let ways = ways_to_place(searcher, search, node)?;
    arrivals.insert(needs, ways[0].1.clone());
    for way in ways.into_iter().take(if is_pit { usize::MAX } else { 1 }) {
        if let Some(trap) = escape.dead_end(searcher, way, &escapes, |_| false)? {
            return Ok(Ok(trap));
        }
    }
    Ok(Err(Vec::new()))
}

/// Whether a move ends by an exit, by a fall out of the level, or by a death other than drowning.
fn gets_out(outcome: &Outcome) -> bool {
    outcome.is_deadly || matches!(outcome.end, End::Exit(_) | End::Fell)
}

fn add_trap(searcher: &Searcher, trap: DeadEnd, lacks_something: bool, report: &mut Report) {
    let may_have_help = trap.may_have_help(searcher);
    let DeadEnd { way_in, game, inside } = trap;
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
