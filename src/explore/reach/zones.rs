//! Zones of floor, and the links between them.
//!
//! Within a zone the body can step from any place to any other and back. Every other move is a link,
//! so the links alone tell where there is no way back.

use std::collections::BTreeSet;

use glam::{DVec3, IVec3};
use petgraph::graph::DiGraph;
use petgraph::visit::{Bfs, Reversed, Walker};
use rustc_hash::FxHashSet;

/// Zones are numbered in the order in which they are found, so the start is in zone 0.
pub type Zone = u32;

/// In metres: between two zones, one link is kept for each cube of this size that links begin in.
pub const LINK_BOX: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passage {
    /// A step or a drop.
    OnFoot,
    /// The body stands on a lift or a train until it can step off.
    Ride,
    /// A teleporter or a jump pad.
    Thrown,
}

/// A move from one marked place to another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: DVec3,
    /// Where the body steps to, before it drops or is thrown.
    pub by: DVec3,
    pub to: DVec3,
    pub passage: Passage,
    pub from_zone: Zone,
}

#[derive(Clone, Default)]
pub struct Zones {
    /// By zone: the number of cells whose centre the body's centre can be over, with floor under it.
    pub floor_cells: Vec<u64>,
    pub links: Vec<Link>,
    known: FxHashSet<(Zone, Zone, IVec3)>,
    pairs: BTreeSet<(Zone, Zone)>,
}

impl Zones {
    pub fn add(&mut self) -> Zone {
        self.floor_cells.push(0);
        self.count() - 1
    }

    pub fn count(&self) -> Zone {
        self.floor_cells.len() as Zone
    }

    pub fn link(&mut self, link: Link, to_zone: Zone) {
        if self.known.insert((link.from_zone, to_zone, (link.from / LINK_BOX).floor().as_ivec3())) {
            self.links.push(link);
            self.pairs.insert((link.from_zone, to_zone));
        }
    }

    pub fn are_linked(&self, from: Zone, to: Zone) -> bool {
        self.pairs.contains(&(from, to))
    }

    /// A node for each zone, with its number, and an edge wherever there are links.
    pub fn graph(&self) -> DiGraph<(), ()> {
        let mut graph = DiGraph::new();
        (0..self.count()).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(&self.pairs);
        graph
    }

    /// By zone: whether the body can get back from there to the start.
    pub fn ways_back(&self) -> Vec<bool> {
        let (graph, mut leads_back) = (self.graph(), vec![false; self.floor_cells.len()]);
        if let Some(start) = graph.node_indices().next() {
            let backwards = Reversed(&graph);
            Bfs::new(backwards, start).iter(backwards).for_each(|it| leads_back[it.index()] = true);
        }
        leads_back
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.floor_cells)
            + self.links.len() * (size_of::<Link>() + size_of::<(Zone, Zone, IVec3)>())
    }
}
