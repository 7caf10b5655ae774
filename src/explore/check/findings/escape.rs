//! The one test for traps and soft locks: can the body get out from here?
//!
//! `traps` and `locks` only choose suspects, say what counts as getting out, and word the finding.

use super::report::{FindingKind, Report};
use crate::explore::check::bot::{Detail, End, MachineRole, Posture};
use crate::explore::check::search::{
    Cancelled, Needs, Outcome, PlaceGraph, Pruning, Query, Replay, Search, SearchEnd, Searcher,
};
use crate::play::route::Cue;
use crate::play::{Event, Game};
use crate::walk::Wish;

/// At most this many traps, soft locks or ways out are reported, so that a report stays readable.
pub const MOST_FINDINGS: usize = 50;
/// In ticks: the most work for one search for a way out, and for all the suspects together.
const LIMIT: u64 = 6_000_000;
const ALL_LIMIT: u64 = 32_000_000;
/// In ticks: the most work for the fine search in `EscapeTest::slips_out`.
const SLIPPING_LIMIT: u64 = 1_000_000;
/// In body heights: an entity that is not simulated may be the way out of a place this near.
const MAY_HELP: f64 = 2.0;
/// In ticks: the least and the most time that the body stands and waits for doors to shut.
const SHORTEST_WAIT: u32 = 60;
const LONGEST_WAIT: u32 = 150 * 60;

pub type GetsOut<'a> = &'a (dyn Fn(&Outcome) -> bool + Sync);

/// What the tests of all suspects share.
pub struct EscapeTest<'a> {
    /// The search of the whole level.
    pub search: &'a Search<'a>,
    pub needs: Needs<'a>,
    /// For each machine, whether the way to the nearest exit needs it. `None` if no exit was reached.
    pub is_needed: Option<Vec<bool>>,
    /// For each vertex, whether it lies in a trap that has been reported.
    pub is_in_trap: Vec<bool>,
    most_work: u64,
}

/// A game from which no search got out.
pub struct DeadEnd {
    pub way_in: Replay,
    pub game: Game,
    /// Every place that the fine search reached from `game`.
    pub inside: PlaceGraph,
}

impl<'a> EscapeTest<'a> {
    pub fn new(searcher: &Searcher, search: &'a Search<'a>) -> Self {
        let needs = Needs::new(searcher, search);
        let exit = needs.nearest_exit();
        Self {
            is_needed: exit.map(|it| needs.of(searcher, search.vertex_of(it.1), Some(it.0))),
            is_in_trap: vec![false; search.graph.vertices.len()],
            most_work: searcher.workers.work + ALL_LIMIT,
            search,
            needs,
        }
    }

    /// Whether another suspect of this kind may be tested. If not, the check is marked incomplete.
    pub fn may_go_on(&self, searcher: &mut Searcher, report: &Report, kind: FindingKind) -> bool {
        let count =
            report.findings.iter().chain(&report.notes).filter(|it| it.kind == kind).count();
        let may = searcher.workers.work <= self.most_work && count < MOST_FINDINGS;
        searcher.is_complete &= may;
        may
    }

    /// The vertices along a way out, if one guided search finds such a way. Nearly every suspect is
    /// harmless, and this shows so cheaply.
    pub fn quick_way_out(
        &self,
        searcher: &mut Searcher,
        mut game: Game,
        detail: Detail,
        gets_out: GetsOut,
    ) -> Result<Option<Vec<usize>>, Cancelled> {
        game.heal();
        let (focus, pruning) = (self.is_needed.as_deref(), Pruning::Guided);
        let query = Query { focus, pruning, limit: LIMIT, ..Query::until(gets_out) };
        let (out, SearchEnd::Found(node)) = searcher.search(detail, game, query)? else {
            return Ok(None);
        };
        let way =
            out.way_to(node).filter_map(|it| self.search.vertex_at(it.feet, it.place.posture));
        Ok(Some(way.collect()))
    }

    /// Lets the body stand at the end of `way_in` until the doors have shut, and then searches for a
    /// way out with full health, ever more thoroughly. It is a dead end if every search runs out of
    /// moves. A search that stops at its limit shows nothing, and marks the check incomplete.
    /// `is_known` is asked whether the vertex at which the body stands needs no test.
    pub fn dead_end(
        &self,
        searcher: &mut Searcher,
        (mut way_in, mut game): (Replay, Game),
        gets_out: GetsOut,
        is_known: impl Fn(usize) -> bool,
    ) -> Result<Option<DeadEnd>, Cancelled> {
        let Search { abilities, .. } = self.search;
        if !wait_for_doors(searcher, &mut game, &mut way_in)? {
            return Ok(None);
        }
        let vertex = self.search.vertex_at(game.feet(), Posture::of(&game, abilities));
        game.heal();
        if vertex.is_some_and(|vertex| self.is_in_trap[vertex] || is_known(vertex))
            || self.quick_way_out(searcher, game.clone(), abilities.detail, gets_out)?.is_some()
        {
            return Ok(None);
        }
        let exhaust = |searcher: &mut Searcher, detail, pruning| {
            let query = Query { pruning, limit: LIMIT, ..Query::until(gets_out) };
            let (search, end) = searcher.search(detail, game.clone(), query)?;
            searcher.is_complete &= end != SearchEnd::Limit;
            Ok((end == SearchEnd::Exhausted).then_some(search.graph))
        };
        if let Some(coarse) = exhaust(searcher, Detail::Coarse, Pruning::Greedy)?
            && !self.slips_out(searcher, game.clone(), &coarse, gets_out)?
            && let Some(inside) = exhaust(searcher, Detail::Fine, Pruning::Greedy)?
            && exhaust(searcher, abilities.detail, Pruning::Exact)?.is_some()
        {
            return Ok(Some(DeadEnd { way_in, game, inside }));
        }
        Ok(None)
    }

    /// Whether a fine search gets past what has shut a `coarse` one in, and a quick one does the rest.
    /// That spares a fine search of the whole level.
    fn slips_out(
        &self,
        searcher: &mut Searcher,
        game: Game,
        coarse: &PlaceGraph,
        gets_out: GetsOut,
    ) -> Result<bool, Cancelled> {
        let vertices = &self.search.graph.vertices;
        let is_new = |vertex: usize| coarse.find(vertices[vertex].place).is_none();
        let is_well_outside = |vertex: usize| {
            is_new(vertex) && vertices[vertex].onward.iter().all(|edge| is_new(edge.to as usize))
        };
        let has_slipped_out = |outcome: &Outcome| {
            matches!(outcome.end, End::At(place) if place.posture == Posture::Standing)
                && self
                    .search
                    .vertex_at(outcome.feet, Posture::Standing)
                    .is_some_and(is_well_outside)
        };
        let query = Query { limit: SLIPPING_LIMIT, ..Query::until(&has_slipped_out) };
        let (fine, SearchEnd::Found(node)) = searcher.search(Detail::Fine, game, query)? else {
            return Ok(false);
        };
        let game = fine.game_of(&mut searcher.workers, node)?;
        Ok(self.quick_way_out(searcher, game, self.search.abilities.detail, gets_out)?.is_some())
    }
}

impl DeadEnd {
    /// The vertices of the whole level's `search` that lie inside.
    pub fn vertices_in(&self, search: &Search) -> impl Iterator<Item = usize> {
        self.inside.vertices.iter().filter_map(|it| search.vertex_at(it.feet, it.place.posture))
    }

    /// Whether an entity that is not simulated, or a target of one, lies near a place inside.
    pub fn may_have_help(&self, searcher: &Searcher) -> bool {
        let scenario = &searcher.stage.level.scenario;
        let near = MAY_HELP * searcher.first.settings().height;
        let entities =
            scenario.not_simulated.iter().flat_map(|it| it.names.iter().chain([&it.entity]));
        let mut things = entities.filter_map(|&entity| scenario.thing(entity));
        things.any(|thing| {
            self.inside.vertices.iter().any(|it| thing.bounds.distance_to(it.feet) < near)
        })
    }
}

/// Stands until no remote door or button is under way and no firing is due, and adds that to
/// `way_in`. Returns false if the body died, fell out or took an exit meanwhile.
pub fn wait_for_doors(
    searcher: &mut Searcher,
    game: &mut Game,
    way_in: &mut Replay,
) -> Result<bool, Cancelled> {
    let roles = searcher.roles;
    for tick in 0..LONGEST_WAIT {
        let wish = Wish {
            up: game.motion().medium.submerged > game.walker.eyes() / 2.0,
            ..Wish::default()
        };
        let is_calm = searcher.workers.with_worker(|scene, worker| {
            game.tick(scene, &mut worker.work, wish)?;
            let level = &scene.stage.level;
            let is_busy = game.machinery.transits(level).any(|it| {
                roles.of[it.machine] == MachineRole::RemoteDoor
                    || (it.moving && roles.of[it.machine] == MachineRole::Button)
            });
            Ok(!is_busy && game.machinery.pending_sources().next().is_none())
        })?;
        way_in.route.push(Cue::Walk(wish));
        way_in.trail.push(game.feet());
        if game.exit.is_some() || matches!(game.event(), Some(Event::Death | Event::Respawn)) {
            return Ok(false);
        }
        if is_calm && tick >= SHORTEST_WAIT {
            break;
        }
    }
    Ok(true)
}
