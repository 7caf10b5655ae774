//! What a search is asked for, and what it knows so far.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::cache::Outcome;
use super::dominance::{Label, Novelty, Pruning, VisitKey, Visits};
use super::gains::{GainsId, GainsTable};
use super::graph::{PlaceGraph, PlaceVertex};
use super::guide::Guide;
use super::queue::Queue;
use super::tree::{NodeId, Replay, SearchTree};
use super::workers::{Cancelled, Workers};
use crate::explore::check::bot::{Abilities, Bot, MachineRoles, Phase, Place, Posture, hash_of};
use crate::play::route::Route;
use crate::play::{Game, Scene};

#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    /// The search stops at the first move whose outcome passes this test.
    pub goal: Option<&'a (dyn Fn(&Outcome) -> bool + Sync)>,
    /// The search also stops once this machine has changed for good.
    pub change: Option<usize>,
    pub pruning: Pruning,
    /// If given, only the machines marked here count as gains or are shot at, so the search makes
    /// no detour for the others. A guided search that finds no way adds the nearest other machine.
    pub focus: Option<&'a [bool]>,
    /// A search with no goal is thorough until it has reached these machines. After that it follows
    /// only games with `Novelty::New`.
    pub wanted: &'a [usize],
    /// No path is followed past this cost, which is about its length in ticks.
    pub most_cost: Option<u32>,
    /// The most work, in ticks.
    pub limit: u64,
}

impl<'a> Query<'a> {
    pub fn until(goal: &'a (dyn Fn(&Outcome) -> bool + Sync)) -> Self {
        Self { goal: Some(goal), ..Self::default() }
    }
}

pub struct Search<'a> {
    pub abilities: Abilities,
    pub graph: PlaceGraph,
    /// For each machine, whether the search has touched the item, found the secret, or taken the
    /// teleporter or the exit.
    pub reached: Vec<bool>,
    /// For each exit, the first move that took it.
    pub exits: BTreeMap<usize, NodeId>,
    /// By vertex: a move from there that falls out of the level, and the last foothold on its way.
    pub falls: BTreeMap<u32, (NodeId, DVec3)>,
    /// For each machine that has changed for good, the first move that changed it.
    pub changed_at: BTreeMap<usize, NodeId>,
    /// The search stopped at a limit, with moves left to try.
    pub is_cut_short: bool,
    /// What the games that took an exit had gained.
    pub(super) exit_gains: BTreeSet<GainsId>,
    /// The search has met more timed doors, or more firings of a counter, than it can tell apart.
    pub(super) has_overflowed: bool,
    /// `Query::focus`, and the machines that a guided search has had to add.
    pub(super) focus: Option<Vec<bool>>,
    pub(super) roles: &'a MachineRoles,
    pub(super) query: Query<'a>,
    pub(super) tree: SearchTree,
    pub(super) gains: GainsTable,
    pub(super) visits: Visits,
    pub(super) queue: Queue,
    pub(super) guide: Guide,
    pub(super) has_all_wanted: bool,
    /// The count of `Workers::work` at which the search stops.
    pub(super) most_work: u64,
    pub(super) found: Option<NodeId>,
}

impl Search<'_> {
    /// The way from the first game to a node, and the game at its end.
    pub fn replay_to(
        &self,
        workers: &mut Workers,
        node: NodeId,
    ) -> Result<(Replay, Game), Cancelled> {
        let (mut replay, mut game) = (Replay::default(), self.tree.first().clone());
        for id in Vec::from_iter(self.tree.lineage(node)).into_iter().rev() {
            let (moved, route, trail) = workers.with_worker(|scene, worker| {
                let (mut game, mut route) = (game.clone(), Route::default());
                let bot = worker.bot(scene, self.roles, &self.abilities, &mut game);
                Bot { route: Some(&mut route), ..bot }.perform(self.tree[id].chosen)?;
                Ok((game, route, worker.log.trail.split_off(1)))
            })?;
            game = moved;
            route.cues().for_each(|cue| replay.route.push(cue));
            replay.trail.extend(trail);
        }
        Ok((replay, game))
    }

    pub fn game_of(&self, workers: &mut Workers, node: NodeId) -> Result<Game, Cancelled> {
        workers.with_worker(|scene, worker| {
            Ok(self.tree.game_of(node, scene, self.roles, &self.abilities, worker)?.into_owned())
        })
    }

    /// The vertices of a node and its ancestors.
    pub fn way_to(&self, node: NodeId) -> impl Iterator<Item = &PlaceVertex> {
        self.tree.lineage(node).map(|node| &self.graph.vertices[self.vertex_of(node)])
    }

    /// Whether the game at a node has gained anything.
    pub fn has_gains(&self, node: NodeId) -> bool {
        self.gains[self.tree[node].label.gains].rank > 0
    }

    /// The vertex of a node. A node that ends the game has its parent's vertex.
    pub fn vertex_of(&self, node: NodeId) -> usize {
        self.tree[node].vertex as usize
    }

    /// The vertex of the place that these feet are in, if this search has reached that place.
    pub fn vertex_at(&self, feet: DVec3, posture: Posture) -> Option<usize> {
        self.graph.find(Place::at(feet, posture, &self.abilities))
    }

    /// Whether a game has taken an exit after this machine had changed.
    pub fn has_exit_after(&self, machine: usize) -> bool {
        self.exit_gains.iter().any(|&id| self.gains[id].has_changed(machine))
    }

    pub(super) fn is_guided(&self) -> bool {
        self.visits.pruning == Pruning::Guided
    }

    pub(super) fn is_exact(&self) -> bool {
        self.visits.pruning == Pruning::Exact
    }

    pub(super) fn phase(&self, scene: &Scene, game: &Game, feet: DVec3, door_range: f32) -> Phase {
        let phase = self.roles.phase(scene, game, feet, &self.abilities, door_range);
        if !self.is_exact() {
            return phase;
        }
        let pending = game
            .machinery
            .pending_sources()
            .filter(|&source| scene.stage.matters()[source])
            .map(|source| hash_of(!source));
        let doors = self.roles.timed_doors(scene, game).map(|door| hash_of((door.0, 0)));
        Phase {
            key: pending.chain(doors).fold(phase.key, u64::wrapping_add),
            is_hurrying: false,
            is_exact: true,
            ..phase
        }
    }

    pub(super) fn is_goal(&self, outcome: &Outcome) -> bool {
        self.query.goal.is_some_and(|goal| goal(outcome))
    }

    /// Why a game with this label is worth queueing under `key`, if it is.
    pub(super) fn wants(&self, key: VisitKey, label: &Label) -> Option<Novelty> {
        self.query.most_cost.is_none_or(|most| label.cost <= most).then_some(())?;
        self.visits.judge_offer(key, label, &self.gains).filter(|&novelty| self.explores(novelty))
    }

    pub(super) fn explores(&self, novelty: Novelty) -> bool {
        novelty == Novelty::New || !(self.has_all_wanted || self.is_guided())
    }
}
