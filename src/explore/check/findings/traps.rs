//! Places that a body cannot leave, and places where it leaves the level.

use crate::explore::check::search::ways_to;
use glam::DVec3;

use super::report::{Finding, FindingKind};
use crate::explore::check::bot::{Detail, End, Place, Posture};
use crate::explore::check::search::Cancelled;
use crate::explore::check::search::{
    NodeId, Outcome, PlaceGraph, Query, Replay, Search, SearchEnd, Searcher, Site,
};
use crate::explore::clusters::{clusters, middle_of};
use crate::formats::Origin;
use crate::level::units::FileUnits;
use crate::play::Game;
use crate::play::route::Cue;
use crate::walk::Wish;

/// The most work for getting out of one place, and for all the traps, in ticks.
const ESCAPE_LIMIT: u64 = 4_000_000;
const TRAPS_LIMIT: u64 = 12_000_000;
/// No more than this many of each kind are reported.
const MOST_FINDINGS: usize = 50;
/// Footholds within about this many body widths are one way out.
const ONE_WAY_OUT: f64 = 2.5;
/// A trap's route ends with the body standing there for so many ticks.
const LINGER: usize = 60;

/// Marks every site that `edges` lead to from `seeds`, unless it is marked already.
fn spread<E: IntoIterator<Item = usize>>(
    marks: &mut [bool],
    seeds: impl IntoIterator<Item = usize>,
    edges: impl Fn(usize) -> E,
) {
    let mut left = Vec::from_iter(seeds);
    while let Some(site) = left.pop() {
        if !std::mem::replace(&mut marks[site], true) {
            left.extend(edges(site));
        }
    }
}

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
        let showing = ways_to(searcher, search, &[(node, None)], &is_this_fall)?.swap_remove(0).0;
        let text = format!("the body can fall out of the level from ({})", units.place(foothold));
        findings.push(finding_on_floor(searcher, FindingKind::WayOut, foothold, text, showing));
    }
    Ok(findings)
}

/// `starts` has the site of each start that was reached.
pub fn traps(
    searcher: &mut Searcher,
    search: &Search,
    is_finished: bool,
    starts: &[(usize, usize)],
) -> Result<Vec<Finding>, Cancelled> {
    searcher.workers.doing = "looking for traps";
    let (sites, backward) = (&search.graph.sites, search.graph.backward());
    let back = |site: usize| backward[site].iter().map(|&from| from as usize);
    let both_ways =
        |site: usize| back(site).chain(sites[site].onward.iter().map(|edge| edge.to as usize));
    let sites_where =
        |test: fn(&Site) -> bool| (0..sites.len()).filter(move |&site| test(&sites[site]));
    // Nothing is known of a site that a search at its limit never went on from.
    let deadly = || sites_where(|site| site.is_deadly || site.first.is_none());
    let spawn_points = || starts.iter().map(|start| start.1).filter(|_| !is_finished).chain([0]);
    let (mut is_free, mut is_cleared) = (vec![false; sites.len()], vec![false; sites.len()]);
    spread(
        &mut is_free,
        deadly().chain(spawn_points()).chain(sites_where(|site| site.leads_to_exit)),
        back,
    );
    spread(&mut is_cleared, deadly().chain(spawn_points()), back);

    // A site that leads to the exit, but not back, may lead there only with what was left behind.
    let mut suspects = Vec::from_iter(
        (0..sites.len())
            .filter(|&site| !is_cleared[site] && !sites[site].place.posture.is_airborne()),
    );
    suspects.sort_by_key(|&site| (is_free[site], sites[site].first));
    let (most_work, mut findings) = (searcher.workers.work + TRAPS_LIMIT, Vec::new());
    for site in suspects {
        let Some(node) = sites[site].first.filter(|_| !is_cleared[site]) else {
            continue;
        };
        if searcher.workers.work > most_work || findings.len() == MOST_FINDINGS {
            searcher.is_complete = false;
            break;
        }
        let trap = if is_free[site] {
            point_of_no_return(searcher, search, node)?
        } else {
            dead_end(searcher, search, node, &is_free)?
        };
        match trap {
            None => {
                spread(&mut is_cleared, [site], back);
                spread(&mut is_free, [site], back);
            }
            Some((finding, inside_graph)) => {
                findings.push(finding);
                let inside = inside_graph.sites.iter().filter_map(|inner| {
                    search.graph.find(Place::at(inner.feet, inner.place.posture, &search.abilities))
                });
                let is_shut_in = |other: &usize| is_free[*other] == is_free[site];
                spread(&mut is_cleared, inside.chain([site]), |site| {
                    both_ways(site).filter(is_shut_in).collect::<Vec<_>>()
                });
            }
        }
    }
    Ok(findings)
}

/// A trap, if a closer look from a node finds no way to a site that is free either.
fn dead_end(
    searcher: &mut Searcher,
    search: &Search,
    node: NodeId,
    is_free: &[bool],
) -> Result<Option<(Finding, PlaceGraph)>, Cancelled> {
    let is_haven = |outcome: &Outcome| {
        let End::At(Place { posture, .. }) = outcome.end else { return false };
        search
            .graph
            .find(Place::at(outcome.feet, posture, &search.abilities))
            .is_some_and(|site| is_free[site])
    };
    let game = search.game_of(&mut searcher.workers, node)?;
    if let (_, SearchEnd::Found(_)) = escape(searcher, Detail::Fine, game, &is_haven)? {
        return Ok(None);
    }
    // It may have been something done on the long way round that shut the body in.
    for (showing, game) in ways_to_site(searcher, search, node)? {
        if let (inside_graph, SearchEnd::Exhausted | SearchEnd::Limit) =
            escape(searcher, Detail::Fine, game.clone(), &is_haven)?
        {
            return Ok(Some((
                trap(searcher, showing, &game, &inside_graph, "no way out"),
                inside_graph,
            )));
        }
    }
    Ok(None)
}

/// A trap, if a body that goes straight to a node's site lacks what it needs to get out.
fn point_of_no_return(
    searcher: &mut Searcher,
    search: &Search,
    node: NodeId,
) -> Result<Option<(Finding, PlaceGraph)>, Cancelled> {
    let (detail, mut newcomer) = (search.abilities.detail, searcher.first.clone());
    newcomer.put(search.graph.sites[search.site_of(node)].feet);
    if escape(searcher, detail, newcomer, &|_| false)?.1 != SearchEnd::Exhausted {
        return Ok(None);
    }
    let (showing, game) = ways_to_site(searcher, search, node)?.swap_remove(0);
    if escape(searcher, detail, game.clone(), &|_| false)?.1 != SearchEnd::Exhausted {
        return Ok(None);
    }
    let (inside_graph, finish) = escape(searcher, Detail::Fine, game.clone(), &|_| false)?;
    let how = "no way on or back without something that it has left behind";
    Ok((finish == SearchEnd::Exhausted)
        .then(|| (trap(searcher, showing, &game, &inside_graph, how), inside_graph)))
}

/// Searches for an exit, a death or a haven.
fn escape(
    searcher: &mut Searcher,
    detail: Detail,
    game: Game,
    is_haven: &(dyn Fn(&Outcome) -> bool + Sync),
) -> Result<(PlaceGraph, SearchEnd), Cancelled> {
    let escapes = |outcome: &Outcome| match outcome.end {
        End::At(_) => outcome.is_deadly || is_haven(outcome),
        end => end != End::Nowhere,
    };
    let query = Query { goal: Some(&escapes), limit: ESCAPE_LIMIT, ..Query::default() };
    searcher.search(detail, game, query).map(|(search, finish)| (search.graph, finish))
}

fn ways_to_site(
    searcher: &mut Searcher,
    search: &Search,
    node: NodeId,
) -> Result<Vec<(Replay, Game)>, Cancelled> {
    let place = search.graph.sites[search.site_of(node)].place;
    ways_to(searcher, search, &[(node, None)], &|outcome| outcome.end == End::At(place))
}

fn trap(
    searcher: &Searcher,
    mut showing: Replay,
    game: &Game,
    inside_graph: &PlaceGraph,
    how: &str,
) -> Finding {
    (0..LINGER).for_each(|_| showing.route.push(Cue::Walk(Wish::default())));
    let floor =
        inside_graph.sites.iter().filter(|site| site.place.posture == Posture::Standing).count();
    let area =
        floor as f64 * Place::size(Posture::Standing, &searcher.abilities(Detail::Fine)).x.powi(2);
    let at = FileUnits::of(&searcher.stage.level).place(game.feet());
    let text = format!(
        "the body can get to ({at}), and finds {how}; the floor there is about {:.0} m²",
        area.max(1.0)
    );
    finding_on_floor(searcher, FindingKind::Trap, game.feet(), text, showing)
}

/// It has the entity and line of the brush under the feet.
fn finding_on_floor(
    searcher: &Searcher,
    kind: FindingKind,
    feet: DVec3,
    text: String,
    showing: Replay,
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
    Finding { entity, line, showing: Some(showing), ..Finding::at(kind, feet, text) }
}
