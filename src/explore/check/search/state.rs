//! What a search knows so far.

use super::cache::Outcome;
use super::dominance::{Label, Novelty, Spot, Visits};
use super::gains::Contexts;
use super::graph::PlaceGraph;
use super::queue::Queue;
use super::tree::{NodeId, Replay, SearchTree};
use super::workers::{Cancelled, Workers};
use crate::explore::check::bot::MachineRoles;
use crate::explore::check::bot::{Abilities, Bot};
use crate::play::Game;
use crate::play::route::Route;
use glam::DVec3;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Default)]
pub struct Query<'a> {
    /// The search stops at the first move of which this is true.
    pub goal: Option<&'a (dyn Fn(&Outcome) -> bool + Sync)>,
    /// Only what these machines do counts as a gain.
    pub focus: Option<&'a [bool]>,
    /// Once these machines have been reached, the search takes fewer pains. With a goal it takes all.
    pub wanted: &'a [usize],
    /// The most work, in ticks.
    pub limit: u64,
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
    /// For each machine that has changed for good, the site where that was first seen.
    pub changed_at: BTreeMap<usize, u32>,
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

    pub fn cost_of(&self, node: NodeId) -> u32 {
        self.tree[node].label.cost
    }

    /// Whether the game at a node has gained anything.
    pub fn has_gains(&self, node: NodeId) -> bool {
        self.contexts[self.tree[node].label.context].rank > 0
    }

    /// The site of a node; for one that ends the game, that of its parent.
    pub fn site_of(&self, node: NodeId) -> usize {
        self.tree[node].site as usize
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
