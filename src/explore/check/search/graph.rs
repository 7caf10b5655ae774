//! The places that a search has reached, and which lead to which. An edge may have needed a key or
//! an open door: the graph does not record that.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::tree::NodeId;
use crate::explore::check::bot::Place;

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: u32,
    pub cost: u32,
    /// How many edges the graph had when this one was added.
    pub order: u32,
}

/// The body's vertex when a mover was first seen under way, and how many edges the graph had then.
#[derive(Clone, Copy)]
pub struct FirstMotion {
    pub vertex: u32,
    pub order: u32,
}

pub struct PlaceVertex {
    pub place: Place,
    /// Where the first body there had its feet.
    pub feet: DVec3,
    pub onward: Vec<Edge>,
    /// The first node that was expanded here. It is `None` if the search stopped before that.
    pub first: Option<NodeId>,
    /// A body can die here, or fall out of the level.
    pub is_deadly: bool,
    /// One move from here takes an exit.
    pub leads_to_exit: bool,
}

#[derive(Default)]
pub struct PlaceGraph {
    /// Vertex 0 is the start.
    pub vertices: Vec<PlaceVertex>,
    /// By machine.
    pub first_motions: BTreeMap<usize, FirstMotion>,
    numbers: FxHashMap<Place, u32>,
    edges: u32,
}

/// Marks `seeds` and every vertex that `edges` lead to from them. It stops at marked vertices.
pub fn spread(marks: &mut [bool], seeds: impl IntoIterator<Item = usize>, edges: &[Vec<usize>]) {
    let mut left = Vec::from_iter(seeds);
    while let Some(vertex) = left.pop() {
        if !std::mem::replace(&mut marks[vertex], true) {
            left.extend(&edges[vertex]);
        }
    }
}

/// For each vertex, whether it is one of `seeds` or `edges` lead to it from one.
pub fn reached_from(seeds: impl IntoIterator<Item = usize>, edges: &[Vec<usize>]) -> Vec<bool> {
    let mut marks = vec![false; edges.len()];
    spread(&mut marks, seeds, edges);
    marks
}

impl PlaceGraph {
    pub fn find(&self, place: Place) -> Option<usize> {
        self.numbers.get(&place).map(|&number| number as usize)
    }

    pub(super) fn add(&mut self, place: Place, feet: DVec3) -> u32 {
        *self.numbers.entry(place).or_insert_with(|| {
            self.vertices.push(PlaceVertex {
                place,
                feet,
                onward: Vec::new(),
                first: None,
                is_deadly: false,
                leads_to_exit: false,
            });
            self.vertices.len() as u32 - 1
        })
    }

    pub(super) fn join(&mut self, from: u32, to: u32, cost: u32) {
        let onward = &mut self.vertices[from as usize].onward;
        if from != to && onward.iter().all(|edge| edge.to != to) {
            onward.push(Edge { to, cost, order: self.edges });
            self.edges += 1;
        }
    }

    pub(super) fn note_motion(&mut self, machine: usize, vertex: u32) {
        self.first_motions.entry(machine).or_insert(FirstMotion { vertex, order: self.edges });
    }

    pub fn has_moved(&self, machine: usize) -> bool {
        self.first_motions.contains_key(&machine)
    }

    /// For each vertex, the vertices that it leads to by an edge that `counts`.
    pub fn forward(&self, counts: impl Fn(&PlaceVertex, &Edge) -> bool) -> Vec<Vec<usize>> {
        let onward = |from: &PlaceVertex| {
            from.onward
                .iter()
                .filter(|edge| counts(from, edge))
                .map(|edge| edge.to as usize)
                .collect()
        };
        self.vertices.iter().map(onward).collect()
    }

    /// For each vertex, the vertices that lead to it by an edge that `counts`.
    pub fn backward(&self, counts: impl Fn(&PlaceVertex, &PlaceVertex) -> bool) -> Vec<Vec<usize>> {
        let mut backward = vec![Vec::new(); self.vertices.len()];
        for (vertex, from) in self.vertices.iter().zip(0..) {
            let onward = vertex.onward.iter().map(|edge| edge.to as usize);
            onward
                .filter(|&to| counts(vertex, &self.vertices[to]))
                .for_each(|to| backward[to].push(from));
        }
        backward
    }

    pub fn vertices_where(&self, test: impl Fn(&PlaceVertex) -> bool) -> Vec<usize> {
        (0..self.vertices.len()).filter(|&vertex| test(&self.vertices[vertex])).collect()
    }

    /// The vertices from which one move takes an exit.
    pub fn exits(&self) -> Vec<usize> {
        self.vertices_where(|vertex| vertex.leads_to_exit)
    }

    /// The vertex whose feet have the least `distance`.
    pub fn nearest(&self, distance: impl Fn(DVec3) -> f64) -> Option<usize> {
        let distances = self.vertices.iter().map(|vertex| distance(vertex.feet));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|nearest| nearest.0)
    }
}
