//! Runs the searches of one check, which share its threads and what they have learnt of the level.

use std::sync::Arc;

use glam::DVec3;

use super::cache::MoveCache;
use super::dominance::Pruning;
use super::graph::PlaceGraph;
use super::run::SearchEnd;
use super::state::{Query, Search};
use super::workers::{Cancelled, Host, Workers};
use crate::explore::check::bot::{Abilities, Detail, MachineRoles};
use crate::geometry::Bounds;
use crate::play::{Game, Scene, Stage, Workspace};

/// A body's sides are this many cells inside all that it touches, and inside itself by one.
const INSET_CELLS: f64 = 3.0;

/// What came of looking for something by one search after another.
pub enum Answer {
    Found,
    /// With all that can be reached, as the closest of those searches saw it.
    Impossible(PlaceGraph),
    /// A search stopped at its limit.
    Unknown,
}

pub struct Searcher<'a> {
    pub stage: &'a Stage,
    pub roles: &'a MachineRoles,
    pub workers: Workers,
    /// The game as the level begins.
    pub first: Game,
    /// False once something has stopped at a limit.
    pub is_complete: bool,
    /// The last focus that led nowhere from the first game, and the places that it reached.
    pub(super) vain_focus: Option<(Vec<bool>, PlaceGraph)>,
    /// By `Detail`.
    caches: [MoveCache; 2],
}

impl<'a> Searcher<'a> {
    pub fn new(
        scene: Arc<Scene>,
        stage: &'a Stage,
        roles: &'a MachineRoles,
        mut first: Game,
        spawn: Option<DVec3>,
        host: Box<dyn Host>,
    ) -> Result<Self, Cancelled> {
        let caches = [Detail::Coarse, Detail::Fine]
            .map(|detail| MoveCache::new(Abilities::new(first.settings(), detail)));
        let (mut work, mut workers) = (Workspace::new(&scene), Workers::new(scene, &first, host));
        first.choose_start(&mut workers, &mut work, spawn, None)?;
        Ok(Self { stage, roles, workers, first, is_complete: true, vain_focus: None, caches })
    }

    pub fn search<'b>(
        &mut self,
        detail: Detail,
        first: Game,
        query: Query<'b>,
    ) -> Result<(Search<'b>, SearchEnd), Cancelled>
    where
        'a: 'b,
    {
        Search::run(&mut self.workers, self.roles, &mut self.caches[detail as usize], first, query)
    }

    /// Looks for the goal of `query` greedily at each of `details`, and then exactly at the first.
    pub fn decide(
        &mut self,
        details: &[Detail],
        game: &Game,
        query: Query,
    ) -> Result<Answer, Cancelled> {
        let passes = details
            .iter()
            .map(|&detail| (detail, Pruning::Greedy))
            .chain([(details[0], Pruning::Exact)]);
        let mut graph = PlaceGraph::default();
        for (detail, pruning) in passes {
            match self.search(detail, game.clone(), Query { pruning, ..query })? {
                (_, SearchEnd::Found(_)) => return Ok(Answer::Found),
                (_, SearchEnd::Limit) => {
                    self.is_complete = false;
                    return Ok(Answer::Unknown);
                }
                (search, SearchEnd::Exhausted) if pruning == Pruning::Greedy => {
                    graph = search.graph
                }
                (_, SearchEnd::Exhausted) => {}
            }
        }
        Ok(Answer::Impossible(graph))
    }

    /// The space of a body at `feet`, without the walls and doors that it only leans on.
    pub fn inner_box(&self, feet: DVec3) -> Bounds {
        let inset = INSET_CELLS * self.first.settings().cell;
        self.first.touch_box(feet).grown(DVec3::new(-inset, 0.0, -inset))
    }

    pub fn abilities(&self, detail: Detail) -> Abilities {
        self.caches[detail as usize].abilities
    }
}
