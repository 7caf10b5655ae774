//! Every game that the search has kept, as a move from its parent. Few are held whole: the others
//! are played again from the nearest that is.

use std::borrow::Cow;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::dominance::{Label, Novelty};
use super::workers::Worker;
use crate::explore::check::bot::{Abilities, MachineRoles, Move, Phase};
use crate::play::route::Route;
use crate::play::{Game, MissingTile, Scene};

/// A game is held for good every so many ticks along a path.
const BETWEEN_CHECKPOINTS: u32 = 600;
/// Games that wait for their turn are let go once they have this many machines between them.
const MOST_HELD_MACHINES: usize = 2_000_000;
/// A game with no machines is as large as so many.
const BARE_GAME: usize = 30;

pub type NodeId = u32;

#[derive(Clone, Copy)]
pub struct Node {
    /// `None` for a move from the first game.
    pub parent: Option<NodeId>,
    pub chosen: Move,
    /// Its place in the graph.
    pub vertex: u32,
    pub label: Label,
    pub phase: Phase,
    pub door_range: f32,
    pub novelty: Novelty,
    pub is_riding: bool,
    /// The cost at the last checkpoint on its path.
    pub checkpoint: u32,
}

/// A way to somewhere, ready to be watched.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    pub route: Route,
    /// The feet, tick by tick.
    pub trail: Vec<DVec3>,
}

pub struct SearchTree {
    first: Game,
    nodes: Vec<Node>,
    checkpoints: FxHashMap<NodeId, Box<Game>>,
    waiting: FxHashMap<NodeId, Box<Game>>,
    most_waiting: usize,
}

impl SearchTree {
    pub fn new(first: Game, machines: usize) -> Self {
        let (checkpoints, waiting) = Default::default();
        Self {
            first,
            nodes: Vec::new(),
            checkpoints,
            waiting,
            most_waiting: MOST_HELD_MACHINES / (machines + BARE_GAME),
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn add(&mut self, node: Node, game: Option<Box<Game>>) -> NodeId {
        let id = self.nodes.len() as NodeId;
        if self.waiting.len() >= self.most_waiting {
            self.waiting.clear();
        }
        self.waiting.extend(game.map(|game| (id, game)));
        self.nodes.push(node);
        id
    }

    /// Notes that a game is gone on from for this reason, before it has any children.
    pub fn admit(&mut self, id: NodeId, novelty: Novelty) {
        let node = &mut self.nodes[id as usize];
        node.novelty = novelty;
        if node.label.cost >= node.checkpoint + BETWEEN_CHECKPOINTS
            && let Some(game) = self.waiting.remove(&id)
        {
            node.checkpoint = node.label.cost;
            self.checkpoints.insert(id, game);
        }
    }

    pub fn drop_game(&mut self, id: NodeId) {
        self.waiting.remove(&id);
    }

    fn held(&self, id: NodeId) -> Option<&Game> {
        self.waiting.get(&id).or_else(|| self.checkpoints.get(&id)).map(Box::as_ref)
    }

    /// The node and its ancestors.
    pub fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    pub fn game_of(
        &self,
        id: NodeId,
        scene: &Scene,
        roles: &MachineRoles,
        abilities: &Abilities,
        worker: &mut Worker,
    ) -> Result<Cow<'_, Game>, MissingTile> {
        let lost = Vec::from_iter(self.lineage(id).take_while(|&id| self.held(id).is_none()));
        let nearest = lost.last().map_or(Some(id), |&oldest| self[oldest].parent);
        let mut game = Cow::Borrowed(nearest.and_then(|id| self.held(id)).unwrap_or(&self.first));
        for &id in lost.iter().rev() {
            worker.bot(scene, roles, abilities, game.to_mut()).perform(self[id].chosen)?;
        }
        Ok(game)
    }

    pub fn first(&self) -> &Game {
        &self.first
    }
}

impl std::ops::Index<NodeId> for SearchTree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}
