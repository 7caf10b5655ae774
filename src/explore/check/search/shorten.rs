//! Direct routes. A path in the search of the whole level makes a detour for every gain. So this
//! works out which machines a goal needs, and searches again with only those as gains.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::DVec3;

use super::workers::Cancelled;
use super::{Edge, NodeId, PlaceGraph, Pruning, Query, Replay, Search, SearchEnd, Searcher};
use crate::explore::check::bot::{End, MachineRole};
use crate::games::machine::Kind;
use crate::geometry::Bounds;
use crate::play::Game;

/// In ticks: the most work for one direct route. Past it, the long way round is used.
const LIMIT: u64 = 3_000_000;
/// In ticks: the extra cost of a move through a door that is opened from elsewhere, so that a way
/// with no such door is preferred.
const DOOR_COST: u32 = 200;
/// In metres: a longer move was teleported or thrown, and did not sweep the space between its ends.
const FAR: f64 = 12.0;

/// One or two ways to the goal of `query`, the shorter first, each with the game at its end.
/// `search` reached the goal at `node`. `machine` is needed too, even if it is not on the way.
pub fn ways_to(
    searcher: &mut Searcher,
    search: &Search,
    node: NodeId,
    machine: Option<usize>,
    query: Query,
) -> Result<Vec<(Replay, Game)>, Cancelled> {
    let mut ways = vec![search.replay_to(&mut searcher.workers, node)?];
    if search.has_gains(node) {
        let focus = Needs::new(searcher, search).of(searcher, search.vertex_of(node), machine);
        // There may be many places to show the way to, so only a machine is worth a greedy search.
        for pruning in [Pruning::Guided].into_iter().chain(machine.map(|_| Pruning::Greedy)) {
            let query = Query { focus: Some(&focus), limit: LIMIT, pruning, ..query };
            let first = searcher.first.clone();
            if let (direct, SearchEnd::Found(node)) =
                searcher.search(search.abilities.detail, first, query)?
            {
                ways.push(direct.replay_to(&mut searcher.workers, node)?);
                break;
            }
        }
    }
    ways.sort_by_key(|way| way.0.trail.len());
    Ok(ways)
}

/// Ways to the place of a node.
pub fn ways_to_place(
    searcher: &mut Searcher,
    search: &Search,
    node: NodeId,
) -> Result<Vec<(Replay, Game)>, Cancelled> {
    let place = search.graph.vertices[search.vertex_of(node)].place;
    ways_to(searcher, search, node, None, Query::until(&|outcome| outcome.end == End::At(place)))
}

/// What must be done to get to each place, as far as a search's graph tells.
pub struct Needs<'a> {
    search: &'a Search<'a>,
    /// For each vertex, the cost from the start and the vertex before it.
    paths: Vec<(u32, usize)>,
}

impl<'a> Needs<'a> {
    pub fn new(searcher: &Searcher, search: &'a Search<'a>) -> Self {
        Self { search, paths: shortest_paths(searcher, search) }
    }

    pub fn cost_of(&self, vertex: usize) -> u32 {
        self.paths[vertex].0
    }

    /// The exit that is nearest to the start, and the move that takes it.
    pub fn nearest_exit(&self) -> Option<(usize, NodeId)> {
        let exits = self.search.exits.iter().map(|(&exit, &node)| (exit, node));
        exits.min_by_key(|exit| self.cost_of(self.search.vertex_of(exit.1)))
    }

    /// For each machine, whether it is needed: it is `machine`, is on the shortest way to `vertex`,
    /// works a needed machine, or is on the way to one.
    pub fn of(&self, searcher: &Searcher, vertex: usize, machine: Option<usize>) -> Vec<bool> {
        let Self { search, paths } = self;
        let (vertices, reaches, wiring) =
            (&search.graph.vertices, &searcher.stage.reaches, &searcher.stage.level.wiring);
        let passages = passages(searcher);
        // Coming near a door is not going through it.
        let extent = |passage: usize| {
            searcher.stage.level.machines[passage]
                .mover()
                .map_or(reaches[passage], |mover| mover.range())
        };
        let (mut is_needed, mut is_traced) =
            (vec![false; reaches.len()], vec![false; vertices.len()]);
        let (mut vertices_left, mut machines_left) = (vec![vertex], Vec::from_iter(machine));
        loop {
            if let Some(machine) = machines_left.pop() {
                if !std::mem::replace(&mut is_needed[machine], true) {
                    machines_left.extend(wiring.causes(machine));
                    vertices_left.extend(vertex_for(searcher, search, machine));
                }
            } else if let Some(vertex) = vertices_left.pop() {
                if !std::mem::replace(&mut is_traced[vertex], true) {
                    let from = paths[vertex].1;
                    let swept = swept(searcher, vertices[from].feet, vertices[vertex].feet);
                    machines_left.extend(passages.iter().filter(|&&passage| {
                        swept.iter().any(|space| extent(passage).touches(*space))
                    }));
                    vertices_left.push(from);
                }
            } else {
                return is_needed;
            }
        }
    }
}

/// The machines that a way may lead through or over.
fn passages(searcher: &Searcher) -> Vec<usize> {
    let machines = &searcher.stage.level.machines;
    let is_passage = |&number: &usize| match machines[number].kind {
        Kind::Mover(_) => searcher.roles.of[number] != MachineRole::Button,
        Kind::Teleporter { .. } | Kind::JumpPad { .. } | Kind::Hurt { .. } => true,
        _ => false,
    };
    (0..machines.len()).filter(is_passage).collect()
}

/// The vertex from which a body works a machine, or `None` if only other machines work it.
fn vertex_for(searcher: &Searcher, search: &Search, number: usize) -> Option<usize> {
    let (machine, reach) = (&searcher.stage.level.machines[number], searcher.stage.reaches[number]);
    let is_touched = searcher.roles.is_sensor[number] && !reach.is_empty();
    let seen = search.changed_at.get(&number).map(|&node| search.vertex_of(node));
    let nearest = || search.graph.nearest(|feet| reach.distance_to(feet));
    (is_touched || machine.action.is_some()).then(|| seen.or_else(nearest))?
}

/// The space that a move sweeps, and the space of the body at its end. Both include the floor.
pub fn swept(searcher: &Searcher, from: DVec3, to: DVec3) -> [Bounds; 2] {
    let settings = searcher.first.settings();
    let [from_box, to_box] = [from, to].map(|feet| searcher.inner_box(feet));
    if from.distance(to) < FAR {
        [from_box.union(to_box), to_box]
    } else {
        [from_box.grown(DVec3::splat(settings.width())), to_box]
    }
}

/// For each vertex, the cost from the start and the vertex before it. An edge through a door waits
/// until the vertex from which the door was opened has been reached. Otherwise the way to a button
/// could lead through the door that the button opens.
fn shortest_paths(searcher: &Searcher, search: &Search) -> Vec<(u32, usize)> {
    let PlaceGraph { vertices, first_motions, .. } = &search.graph;
    let doors = Vec::from_iter(
        first_motions.iter().filter(|door| searcher.roles.of[*door.0] == MachineRole::RemoteDoor),
    );
    let mut paths = vec![(u32::MAX, 0); vertices.len()];
    let mut waiting: BTreeMap<usize, Vec<(usize, Edge)>> = BTreeMap::new();
    let mut queue = BinaryHeap::from([Reverse((0, 0, 0))]);
    while let Some(Reverse((cost, vertex, before))) = queue.pop() {
        if paths[vertex].0 != u32::MAX {
            continue;
        }
        paths[vertex] = (cost, before);
        let onward = vertices[vertex].onward.iter().map(|&edge| (vertex, edge));
        for (from, edge) in onward.chain(waiting.remove(&vertex).into_iter().flatten()) {
            let to = edge.to as usize;
            if paths[to].0 != u32::MAX {
                continue;
            }
            let [swept, _] = swept(searcher, vertices[from].feet, vertices[to].feet);
            let passed = doors.iter().filter(|(door, motion)| {
                edge.order >= motion.order && searcher.stage.reaches[**door].touches(swept)
            });
            match passed.map(|door| door.1.vertex as usize).max_by_key(|&opener| paths[opener].0) {
                Some(opener) if paths[opener].0 == u32::MAX => {
                    waiting.entry(opener).or_default().push((from, edge))
                }
                opener => queue.push(Reverse((
                    cost + edge.cost + opener.map_or(0, |_| DOOR_COST),
                    to,
                    from,
                ))),
            }
        }
    }
    paths
}
