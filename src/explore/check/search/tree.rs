//! Every game that the search has kept, as a move from its parent. Few games are held whole. Any
//! other is rebuilt by playing the moves from its nearest ancestor that is held.

use std::borrow::Cow;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::dominance::{Label, Novelty};
use super::workers::Worker;
use crate::explore::check::bot::{Abilities, MachineRoles, Move, Phase};
use crate::play::route::Route;
use crate::play::{Game, MissingTile, Scene};

/// In ticks of cost: a game is held for good this often along a path, so that rebuilding is short.
const BETWEEN_CHECKPOINTS: u32 = 300;
/// All queued games are dropped once they hold this many machines in total, which bounds memory.
const MOST_HELD_MACHINES: usize = 3_000_000;
/// The size of a game apart from its machines, counted in machines.
const BARE_GAME: usize = 30;

pub type NodeId = u32;

#[derive(Clone, Copy)]
pub struct Node {
    /// `None` for a move from the first game.
    pub parent: Option<NodeId>,
    pub chosen: Move,
    /// The index of the node's place in the graph.
    pub vertex: u32,
    pub label: Label,
    pub phase: Phase,
    /// See `MachineRoles::phase`.
    pub door_range: f32,
    pub novelty: Novelty,
    /// The body stands on a mover that is under way, or may be about to start.
    pub is_riding: bool,
    /// How many jobs and plans will want the game.
    pub holds: u16,
    /// The cost of the last checkpoint on the node's path.
    pub checkpoint: u32,
}

/// A way to somewhere, ready to be watched.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    pub route: Route,
    /// The feet, tick by tick.
    pub trail: Vec<DVec3>,
    /// The KRUG_W that the route must be played with, if the check has had to raise it.
    pub krug_w: Option<u32>,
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

    /// Records why a node is about to be expanded, and makes its game a checkpoint if one is due.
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

    pub fn hold(&mut self, id: NodeId) {
        self.nodes[id as usize].holds += 1;
    }

    /// Undoes one `hold`, and drops the game after the last.
    pub fn release(&mut self, id: NodeId) {
        self.nodes[id as usize].holds -= 1;
        if self[id].holds == 0 {
            self.drop_game(id);
        }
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
