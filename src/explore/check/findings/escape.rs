//! The test that traps and soft locks share: can the body get out from here?
//!
//! Nearly every suspect is harmless, so a caller first tries `is_found`, which is one greedy
//! search. Only `dead_end` is thorough enough to report a finding on.

use crate::explore::check::bot::Detail;
use crate::explore::check::search::{
    Cancelled, PlaceGraph, Pruning, Query, Replay, Search, SearchEnd, Searcher,
};
use crate::play::Game;

/// At most this many traps, soft locks or ways out are reported, so that a report stays readable.
pub const MOST_FINDINGS: usize = 50;
/// In body heights: an entity that is not simulated may be the way out of a place this near.
const MAY_HELP: f64 = 2.0;

/// What counts as getting out, and how closely to look for a way.
#[derive(Clone, Copy)]
pub struct Escape<'a> {
    pub query: Query<'a>,
    /// `dead_end` searches greedily at each of these. The other searches use the first.
    pub details: &'a [Detail],
}

/// A game from which no search got out.
pub struct DeadEnd {
    pub way_in: Replay,
    pub game: Game,
    /// Every place that the last greedy search reached from `game`.
    pub inside: PlaceGraph,
}

impl Escape<'_> {
    pub fn is_found(&self, searcher: &mut Searcher, game: Game) -> Result<bool, Cancelled> {
        Ok(matches!(searcher.search(self.details[0], game, self.query)?.1, SearchEnd::Found(_)))
    }

    /// A dead end, if the greedy searches and then an exact one all run out of moves. A search
    /// that stops at its limit shows nothing, and marks the check incomplete.
    pub fn dead_end(
        &self,
        searcher: &mut Searcher,
        way_in: Replay,
        game: Game,
    ) -> Result<Option<DeadEnd>, Cancelled> {
        let greedy = self.details.iter().map(|&detail| (detail, Pruning::Greedy));
        let mut inside = PlaceGraph::default();
        for (detail, pruning) in greedy.chain([(self.details[0], Pruning::Exact)]) {
            let query = Query { pruning, ..self.query };
            let (search, end) = searcher.search(detail, game.clone(), query)?;
            searcher.is_complete &= end != SearchEnd::Limit;
            if end != SearchEnd::Exhausted {
                return Ok(None);
            }
            if pruning == Pruning::Greedy {
                inside = search.graph;
            }
        }
        Ok(Some(DeadEnd { way_in, game, inside }))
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
