//! The places that a search has reached, and which lead to which, whatever the game had gained.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::tree::NodeId;
use crate::explore::check::bot::Place;

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: u32,
    pub cost: u32,
    /// How many edges there were before it.
    pub order: u32,
}

/// Where a mover was first seen on its way, and how many edges there were by then.
#[derive(Clone, Copy)]
pub struct FirstMotion {
    pub site: u32,
    pub order: u32,
}

pub struct Site {
    pub place: Place,
    /// Where the first body there had its feet.
    pub feet: DVec3,
    pub onward: Vec<Edge>,
    /// The first game that was gone on from here.
    pub first: Option<NodeId>,
    /// A body can die here, or fall out of the level.
    pub is_deadly: bool,
    pub leads_to_exit: bool,
}

#[derive(Default)]
pub struct PlaceGraph {
    /// The first is the start.
    pub sites: Vec<Site>,
    /// By machine.
    pub first_motions: BTreeMap<usize, FirstMotion>,
    numbers: FxHashMap<Place, u32>,
    edges: u32,
}

/// Marks every site that `edges` lead to from `seeds`, unless it is marked already.
pub fn spread(marks: &mut [bool], seeds: impl IntoIterator<Item = usize>, edges: &[Vec<usize>]) {
    let mut left = Vec::from_iter(seeds);
    while let Some(site) = left.pop() {
        if !std::mem::replace(&mut marks[site], true) {
            left.extend(&edges[site]);
        }
    }
}

/// For each site, whether `edges` lead to it from `seeds`.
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
            self.sites.push(Site {
                place,
                feet,
                onward: Vec::new(),
                first: None,
                is_deadly: false,
                leads_to_exit: false,
            });
            self.sites.len() as u32 - 1
        })
    }

    pub(super) fn join(&mut self, from: u32, to: u32, cost: u32) {
        let onward = &mut self.sites[from as usize].onward;
        if from != to && onward.iter().all(|edge| edge.to != to) {
            onward.push(Edge { to, cost, order: self.edges });
            self.edges += 1;
        }
    }

    pub(super) fn note_motion(&mut self, machine: usize, site: u32) {
        self.first_motions.entry(machine).or_insert(FirstMotion { site, order: self.edges });
    }

    pub fn has_moved(&self, machine: usize) -> bool {
        self.first_motions.contains_key(&machine)
    }

    /// For each vertex, the vertices that it leads to by an edge that `counts`.
    pub fn forward(&self, counts: impl Fn(&Site, &Edge) -> bool) -> Vec<Vec<usize>> {
        let onward = |from: &Site| {
            from.onward
                .iter()
                .filter(|edge| counts(from, edge))
                .map(|edge| edge.to as usize)
                .collect()
        };
        self.sites.iter().map(onward).collect()
    }

    /// For each site, those that lead to it by an edge that `counts`.
    pub fn backward(&self, counts: impl Fn(&Site, &Site) -> bool) -> Vec<Vec<usize>> {
        let mut backward = vec![Vec::new(); self.sites.len()];
        for (site, from) in self.sites.iter().zip(0..) {
            let onward = site.onward.iter().map(|edge| edge.to as usize);
            onward
                .filter(|&to| counts(site, &self.sites[to]))
                .for_each(|to| backward[to].push(from));
        }
        backward
    }

    pub fn sites_where(&self, test: impl Fn(&Site) -> bool) -> Vec<usize> {
        (0..self.sites.len()).filter(|&site| test(&self.sites[site])).collect()
    }

    /// The vertices from which one move takes an exit.
    pub fn exits(&self) -> Vec<usize> {
        self.sites_where(|site| site.leads_to_exit)
    }

    /// The site whose `distance` is least.
    pub fn nearest(&self, distance: impl Fn(DVec3) -> f64) -> Option<usize> {
        let distances = self.sites.iter().map(|site| distance(site.feet));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|nearest| nearest.0)
    }
}
