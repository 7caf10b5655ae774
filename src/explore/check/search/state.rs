//! What a search knows so far.

use super::cache::Outcome;
use super::dominance::{Label, Novelty, Pruning, Spot, Visits};
use super::gains::{ContextId, Contexts};
use super::graph::PlaceGraph;
use super::queue::Queue;
use super::tree::{NodeId, Replay, SearchTree};
use super::workers::{Cancelled, Workers};
use crate::explore::check::bot::MachineRoles;
use crate::explore::check::bot::{Abilities, Bot, Phase, hash_of};
use crate::play::route::Route;
use crate::play::{Game, Scene};
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    /// The search stops at the first move of which this is true.
    pub goal: Option<&'a (dyn Fn(&Outcome) -> bool + Sync)>,
    /// It also stops once this machine has changed for good.
    pub change: Option<usize>,
    pub pruning: Pruning,
    /// Only what these machines do counts as a gain.
    pub focus: Option<&'a [bool]>,
    /// Once these machines have been reached, the search follows only games that bring something new.
    pub wanted: &'a [usize],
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
    /// For each machine, whether it is an item that was touched, a secret that was found or an exit that was taken.
    pub reached: Vec<bool>,
    /// For each exit, the first move that took it.
    pub exits: BTreeMap<usize, NodeId>,
    /// A move out of the level from each site that has one, and the last foothold on the way.
    pub falls: BTreeMap<u32, (NodeId, DVec3)>,
    /// For each machine that has changed for good, the first move that changed it.
    pub changed_at: BTreeMap<usize, NodeId>,
    /// What the games that took an exit had gained.
    pub(super) exit_contexts: BTreeSet<ContextId>,
    /// It has met more timed doors or firings of a counter than it can tell apart.
    pub(super) has_overflowed: bool,
    /// Its graph is wanted whole, and lacks the moves that only earlier searches have played.
    pub(super) copies_edges: bool,
    pub(super) roles: &'a MachineRoles,
    pub(super) query: Query<'a>,
    pub(super) tree: SearchTree,
    pub(super) contexts: Contexts,
    pub(super) visits: Visits,
    pub(super) queue: Queue,
    pub(super) has_all_wanted: bool,
    pub(super) found: Option<NodeId>,
}

impl Search<'_> {
    /// The way from the first game to a node, and the game at its end.
    pub fn show(&self, workers: &mut Workers, node: NodeId) -> Result<(Replay, Game), Cancelled> {
        let (mut showing, mut game) = (Replay::default(), self.tree.first().clone());
        for id in Vec::from_iter(self.tree.lineage(node)).into_iter().rev() {
            let (moved, route, trail) = workers.with_worker(|scene, worker| {
                let (mut game, mut route) = (game.clone(), Route::default());
                let (abilities, roles, work, log) =
                    (&self.abilities, self.roles, &mut worker.work, &mut worker.log);
                Bot {
                    scene,
                    abilities,
                    roles,
                    game: &mut game,
                    work,
                    log,
                    route: Some(&mut route),
                }
                .perform(self.tree[id].chosen)?;
                Ok((game, route, worker.log.trail.split_off(1)))
            })?;
            game = moved;
            route.cues().for_each(|cue| showing.route.push(cue));
            showing.trail.extend(trail);
        }
        Ok((showing, game))
    }

    pub fn game_of(&self, workers: &mut Workers, node: NodeId) -> Result<Game, Cancelled> {
        workers.with_worker(|scene, worker| {
            Ok(self.tree.game_of(node, scene, self.roles, &self.abilities, worker)?.into_owned())
        })
    }

    /// Whether the game at a node has gained anything.
    pub fn has_gains(&self, node: NodeId) -> bool {
        self.contexts[self.tree[node].label.context].rank > 0
    }

    /// The site of a node; for one that ends the game, that of its parent.
    pub fn site_of(&self, node: NodeId) -> usize {
        self.tree[node].site as usize
    }

    /// Whether a game has taken an exit after this machine had changed.
    pub fn has_exit_after(&self, machine: usize) -> bool {
        self.exit_contexts.iter().any(|&id| self.contexts[id].has_changed(machine))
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

    pub(super) fn wants(&self, spot: Spot, label: &Label) -> Option<Novelty> {
        self.visits
            .judge_offer(spot, label, &self.contexts)
            .filter(|&novelty| self.explores(novelty))
    }

    pub(super) fn explores(&self, novelty: Novelty) -> bool {
        !self.has_all_wanted || novelty == Novelty::New
    }
}
