//! A flood's marks as a graph, and the shortest paths in it.
//!
//! Each marked cell is a node, except that a whole block of open ground is one node at its middle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, IVec2};
use rustc_hash::FxHashMap;

use super::marks::{Mark, Marks, slot};
use super::zones::Link;
use crate::layers::block_of;
use crate::layers::grid::{Area, BLOCK};

pub type Node = u32;

pub struct Graph<'a> {
    pub marks: &'a Marks,
    /// By node.
    pub nodes: Vec<Mark>,
    /// The links that leave a node, each with the node that it leads to.
    pub links: FxHashMap<Node, Vec<(Node, &'a Link)>>,
    /// By patch: its first node. The others follow row by row.
    first: Vec<Node>,
}

/// The shortest paths from some nodes.
pub struct Paths {
    /// By node, in metres. It is infinite for a node that was not come to.
    pub lengths: Vec<f32>,
    /// By node: the one before it, or itself where a path begins.
    pub before: Vec<Node>,
}

impl<'a> Graph<'a> {
    pub fn new(marks: &'a Marks, links: impl Iterator<Item = &'a Link>) -> Self {
        let (mut first, mut nodes) = (vec![0; marks.patch_count()], Vec::new());
        for (block, patch) in marks.all() {
            first[patch as usize] = nodes.len() as Node;
            let mut add = |cell: IVec2| nodes.push(Mark::new(patch, block * BLOCK + cell));
            match marks.is_whole(patch) {
                true => add(IVec2::splat(BLOCK / 2)),
                false => marks.cells_of(patch).for_each(add),
            }
        }
        let mut graph = Self { marks, nodes, links: FxHashMap::default(), first };
        for link in links {
            if let [Some(from), Some(to)] = [link.from, link.to].map(|end| graph.node_at(end)) {
                graph.links.entry(from).or_default().push((to, link));
            }
        }
        graph
    }

    pub fn node_of(&self, mark: Mark) -> Node {
        let first = self.first[mark.patch as usize];
        if self.marks.is_whole(mark.patch) {
            return first;
        }
        let (words, slot) = (self.marks.cells_of(mark.patch).words(), slot(mark.cell()));
        let earlier = words[..slot / 64].iter().map(|word| word.count_ones()).sum::<u32>();
        first + earlier + (words[slot / 64] & !(u64::MAX << (slot % 64))).count_ones()
    }

    pub fn node_at(&self, feet: DVec3) -> Option<Node> {
        self.marks.at(feet).map(|mark| self.node_of(mark))
    }

    pub fn feet(&self, node: Node) -> DVec3 {
        self.marks.feet(self.nodes[node as usize])
    }

    /// The floor that a node stands for, in square metres.
    pub fn area(&self, node: Node) -> f64 {
        let is_whole = self.marks.is_whole(self.nodes[node as usize].patch);
        (self.marks.grid.cell * if is_whole { f64::from(BLOCK) } else { 1.0 }).powi(2)
    }

    /// The mark in a neighbouring cell that the body steps to from `mark`.
    pub fn beside(&self, mark: Mark, cell: IVec2) -> Option<Mark> {
        let (marks, (low, high)) = (self.marks, self.marks.heights(mark));
        let is_own = |&other: &Mark| marks.zone(other) == marks.zone(mark);
        match marks.is_open(mark.patch) {
            true => {
                marks.between(cell, low - marks.same_floor, high + marks.same_floor).find(is_own)
            }
            false => marks.in_step(cell, low).find(is_own),
        }
    }

    /// Visits the nodes that are one step away, with their distances in metres.
    pub fn for_each_beside(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        let (mark, cell) = (self.nodes[node as usize], self.marks.grid.cell as f32);
        let own = match self.marks.is_whole(mark.patch) {
            true => Area::around(block_of(mark.cell()), 0).refined(BLOCK),
            false => Area::around(mark.cell(), 0),
        };
        for side in Area::around(IVec2::ZERO, 1).iter().filter(|&side| side != IVec2::ZERO) {
            let next = Area { min: own.min + side * own.size(), max: own.max + side * own.size() };
            let touching = next.within(Area { min: own.min - 1, max: own.max + 1 });
            for other in touching.iter().filter_map(|at| self.beside(mark, at)) {
                let next = self.node_of(other);
                visit(
                    next,
                    (self.nodes[next as usize].cell() - mark.cell()).as_vec2().length() * cell,
                );
                if self.marks.is_whole(other.patch) {
                    break;
                }
            }
        }
    }

    /// Finds the shortest paths from `starts`, where `toll` adds to the length of each move, and may be infinite. `guide` gives
    /// for each node a length that is no more than what is left to `goal`, where the search ends.
    pub fn paths(
        &self,
        starts: impl Iterator<Item = Node>,
        toll: impl Fn(Node, Node) -> f32,
        link_length: impl Fn(&Link) -> f32,
        (goal, guide): (Option<Node>, impl Fn(Node) -> f32),
    ) -> Paths {
        let count = self.nodes.len();
        let (mut lengths, mut before) =
            (vec![f32::INFINITY; count], Vec::from_iter(0..count as Node));
        // The bits of positive floats are in the same order as their values.
        let entry = |node: Node, length: f32| Reverse(((length + guide(node)).to_bits(), node));
        let mut queue = BinaryHeap::from_iter(starts.map(|start| entry(start, 0.0)));
        queue.iter().for_each(|&Reverse((_, start))| lengths[start as usize] = 0.0);
        while let Some(next @ Reverse((_, node))) = queue.pop().filter(|it| Some(it.0.1) != goal) {
            let so_far = lengths[node as usize];
            if next != entry(node, so_far) {
                continue;
            }
            let mut try_move = |to: Node, length: f32| {
                let length = length + toll(node, to);
                if so_far + length < lengths[to as usize] {
                    (lengths[to as usize], before[to as usize]) = (so_far + length, node);
                    queue.push(entry(to, so_far + length));
                }
            };
            self.for_each_beside(node, &mut try_move);
            let links = self.links.get(&node).into_iter().flatten();
            links.for_each(|&(to, link)| try_move(to, link_length(link)));
        }
        Paths { lengths, before }
    }

    /// The link by which a path goes from one node to the next, unless it steps there.
    pub fn link_between(&self, from: Node, to: Node) -> Option<&'a Link> {
        let link = self.links.get(&from)?.iter().find(|link| link.0 == to)?.1;
        let mut is_beside = false;
        self.for_each_beside(from, |node, _| is_beside |= node == to);
        (!is_beside).then_some(link)
    }
}

impl Paths {
    /// The nodes of the path to `node`, last first.
    pub fn back_from(&self, node: Node) -> impl Iterator<Item = Node> {
        let before = |&node: &Node| Some(self.before[node as usize]).filter(|&it| it != node);
        std::iter::successors(Some(node), before)
    }
}
