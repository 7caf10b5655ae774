//! Where a person gets from one region of a body's floor to another, and how much floor lies beyond.
//!
//! A region is floor on which the body can go anywhere and back. Region 0 is all that it reaches. The
//! rest of the person's floor is given to the nearest region, and a crossing is where two regions'
//! shares meet. Floor that is far from every region, and leads to no other, is a dead end.

use std::collections::BTreeMap;

use glam::DVec3;
use petgraph::algo::{dijkstra, dominators, has_path_connecting, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use super::marks::Marks;
use super::paths::{Graph, Node, Paths};
use super::zones::{LINK_BOX, Zone, Zones};
use crate::explore::clusters::{clusters, middle_of};

/// In square metres: a place that cuts off less is no barrier.
const LEAST_BEHIND: f64 = 1.0;
/// In metres: a drop counts as this long, so that it is taken only to floor that has no other way in.
const DROP_LENGTH: f32 = 10_000.0;
/// In metres: crossings that are this much longer than the shortest are as good as that one.
const AS_SHORT: f32 = 0.05;

type Region = u32;
const NO_REGION: Region = Region::MAX;

/// A body's floor, after its flood has been begun again wherever a person goes.
pub struct Islands<'a> {
    pub marks: &'a Marks,
    pub zones: &'a Zones,
    pub reached_zones: Zone,
    /// By zone: whether the body stands squarely anywhere in it. It does not on a stair.
    pub is_square: &'a [bool],
}

/// A person's path from floor of the body's, through something that stops the body.
pub struct Crossing {
    pub path: Vec<DVec3>,
    /// The person's floor that lies beyond, in square metres.
    pub behind: f64,
    /// The body reaches the start of the path.
    pub is_first: bool,
}

/// A move between two nodes that belong to different regions.
#[derive(Clone, Copy)]
struct Meeting {
    from: Node,
    to: Node,
    /// The length of the whole path from region to region.
    length: f32,
}

struct Shares<'a> {
    person: &'a Graph<'a>,
    paths: Paths,
    /// By node: the nearest region.
    regions: Vec<Region>,
}

/// The crossings on a person's floor. Floor within `margin` metres of the body's is not cut off.
pub fn crossings(person: &Graph, islands: &Islands, margin: f64) -> Vec<Crossing> {
    let zones = islands.zones.graph();
    let (region_of, zone_in) = regions_of(islands, &zones);
    let shares = Shares::new(person, |feet| {
        islands
            .marks
            .at(feet)
            .map_or(NO_REGION, |mark| region_of[islands.marks.zone(mark) as usize])
    });
    let meetings = shares.meetings();
    let mut map = DiGraph::<(), ()>::new();
    zone_in.iter().for_each(|_| _ = map.add_node(()));
    map.extend_with_edges(meetings.keys().copied());
    let own_ways = zones.raw_edges().iter().map(|edge| [edge.source(), edge.target()]);
    let own_ways = own_ways.map(|ends| ends.map(|zone| region_of[zone.index()]));
    map.extend_with_edges(own_ways.filter(|ends| !ends.contains(&NO_REGION)).map(<(_, _)>::from));
    let depths = dijkstra(&map, 0.into(), None, |_| 1_u32);
    let depth = |region: Region| depths.get(&NodeIndex::from(region)).copied();

    let (mut areas, mut found) = (vec![0.0; zone_in.len()], Vec::new());
    for (nodes, is_far) in shares.pieces(margin as f32) {
        let area = nodes.iter().map(|&node| person.area(node)).sum();
        let regions = nodes.iter().map(|&node| shares.regions[node as usize]);
        let deepest = regions.clone().max_by_key(|&region| (depth(region), region)).unwrap_or(0);
        areas[deepest as usize] += area;
        let length = |node: &&Node| shares.paths.lengths[**node as usize];
        if is_far
            && regions.clone().all(|region| region == deepest)
            && let Some(nearest) = nodes.iter().map(|it| length(&it)).reduce(f32::min)
        {
            let first = Vec::from_iter(
                nodes.iter().filter(|it| length(it) <= nearest + AS_SHORT).map(|&it| it as usize),
            );
            let end = middle_of(&first, |node| person.feet(node as Node)) as Node;
            let path = shares.path(Meeting { from: end, to: end, length: nearest });
            found.push(Crossing { path, behind: area, is_first: deepest == 0 });
        }
    }

    // A region lies behind each region that every way to it goes through.
    let (gates, mut behind) = (dominators::simple_fast(&map, 0.into()), vec![0.0; areas.len()]);
    for region in map.node_indices() {
        let through = gates.dominators(region).into_iter().flatten();
        through.for_each(|gate| behind[gate.index()] += areas[region.index()]);
    }
    let rank = |it: Region| (depth(it), std::cmp::Reverse(behind[it as usize].to_bits()), it);
    for (&(from, to), meetings) in &meetings {
        let [near, far] = [from, to].map(|region| zone_in[region as usize].into());
        if rank(from) < rank(to) && !has_path_connecting(&zones, near, far, None) {
            let paths = shares.places_of(meetings).into_iter().map(|it| shares.path(it));
            found.extend(paths.map(|path| Crossing {
                path,
                behind: behind[to as usize],
                is_first: from == 0,
            }));
        }
    }
    found.retain(|crossing| crossing.behind >= LEAST_BEHIND);
    found
}

/// Each zone's region, and a zone in each region.
fn regions_of(islands: &Islands, zones: &DiGraph<(), ()>) -> (Vec<Region>, Vec<Zone>) {
    let (mut region_of, mut zone_in) = (vec![NO_REGION; zones.node_count()], vec![0]);
    region_of[..islands.reached_zones as usize].fill(0);
    for joined in kosaraju_scc(zones) {
        let is_square = |zone: &NodeIndex| islands.is_square.get(zone.index()) == Some(&true);
        if region_of[joined[0].index()] != 0 && joined.iter().any(is_square) {
            joined.iter().for_each(|zone| region_of[zone.index()] = zone_in.len() as Region);
            zone_in.push(joined[0].index() as Zone);
        }
    }
    (region_of, zone_in)
}

impl<'a> Shares<'a> {
    fn new(person: &'a Graph<'a>, region_at: impl Fn(DVec3) -> Region + Sync) -> Self {
        use rayon::prelude::*;
        let nodes = 0..person.nodes.len() as Node;
        let mut regions: Vec<_> =
            nodes.clone().into_par_iter().map(|node| region_at(person.feet(node))).collect();
        let is_at_border = |&node: &Node| {
            let (own, mut differs) = (regions[node as usize], person.links.contains_key(&node));
            if own != NO_REGION {
                person.for_each_beside(node, |next, _| differs |= regions[next as usize] != own);
            }
            own != NO_REGION && differs
        };
        let borders: Vec<_> = nodes.clone().into_par_iter().filter(is_at_border).collect();
        let is_outside = |node: Node| regions[node as usize] == NO_REGION;
        let paths = person.paths(borders.into_iter(), is_outside, |_| DROP_LENGTH, (None, |_| 0.0));
        for node in nodes {
            let known = |&it: &Node| regions[it as usize] != NO_REGION;
            let unknown = Vec::from_iter(paths.back_from(node).take_while(|it| !known(it)));
            if let Some(&last) = unknown.last() {
                let region = regions[paths.before[last as usize] as usize];
                unknown.into_iter().for_each(|it| regions[it as usize] = region);
            }
        }
        Self { person, paths, regions }
    }

    /// The moves from one region's share into another's, by the two regions.
    fn meetings(&self) -> BTreeMap<(Region, Region), Vec<Meeting>> {
        let (lengths, mut meetings) = (&self.paths.lengths, BTreeMap::<_, Vec<_>>::new());
        for from in (0..lengths.len() as Node).filter(|&node| lengths[node as usize].is_finite()) {
            let mut meet = |to: Node, between: f32| {
                let [own, other] = [from, to].map(|node| self.regions[node as usize]);
                // Only a node that is deep inside its region has not been come to.
                let beyond = Some(lengths[to as usize]).filter(|it| it.is_finite()).unwrap_or(0.0);
                if own != other && other != NO_REGION && beyond < DROP_LENGTH {
                    let length = lengths[from as usize] + between + beyond;
                    meetings.entry((own, other)).or_default().push(Meeting { from, to, length });
                }
            };
            self.person.for_each_beside(from, &mut meet);
            let drops = self.person.links.get(&from).into_iter().flatten();
            drops.for_each(|&(to, _)| meet(to, DROP_LENGTH));
        }
        meetings
    }

    /// The person's floor in pieces. Each connected piece that is farther than `margin` from every
    /// region is one, and is marked as far. The rest of each region's share is one too.
    fn pieces(&self, margin: f32) -> Vec<(Vec<Node>, bool)> {
        let is_far =
            |node: Node| (margin..f32::INFINITY).contains(&self.paths.lengths[node as usize]);
        let (mut pieces, mut near) = (Vec::new(), BTreeMap::<Region, Vec<Node>>::new());
        let mut is_taken = vec![false; self.regions.len()];
        for (node, &region) in (0..).zip(&self.regions).filter(|it| *it.1 != NO_REGION) {
            if !is_far(node) {
                near.entry(region).or_default().push(node);
            } else if !std::mem::replace(&mut is_taken[node as usize], true) {
                let (mut piece, mut done) = (vec![node], 0);
                while let Some(&node) = piece.get(done) {
                    self.person.for_each_beside(node, |next, _| {
                        if is_far(next) && !std::mem::replace(&mut is_taken[next as usize], true) {
                            piece.push(next);
                        }
                    });
                    done += 1;
                }
                pieces.push((piece, true));
            }
        }
        pieces.extend(near.into_values().map(|nodes| (nodes, false)));
        pieces
    }

    /// One meeting for each stretch along which two regions meet: the middle one of the shortest.
    fn places_of(&self, meetings: &[Meeting]) -> Vec<Meeting> {
        let points = Vec::from_iter(meetings.iter().map(|it| self.person.feet(it.from)));
        let block = self.person.marks.grid.cell * f64::from(crate::layers::grid::BLOCK);
        let best_of = |mut stretch: Vec<usize>| {
            let shortest = stretch.iter().map(|&it| meetings[it].length).fold(f32::MAX, f32::min);
            stretch.retain(|&it| meetings[it].length <= shortest + AS_SHORT);
            meetings[middle_of(&stretch, |it| points[it])]
        };
        clusters(&points, block.max(2.0 * LINK_BOX)).into_iter().map(best_of).collect()
    }

    /// The feet along the path through a meeting. They stay level over a drop, until they land.
    fn path(&self, Meeting { from, to, .. }: Meeting) -> Vec<DVec3> {
        let mut nodes = Vec::from_iter(self.paths.back_from(from));
        nodes.reverse();
        nodes.extend(self.paths.back_from(to).filter(|_| from != to));
        let mut path = vec![self.person.feet(nodes[0])];
        for pair in nodes.windows(2) {
            let drop = self.person.link_between(pair[0], pair[1]);
            path.extend(
                drop.map(|link| link.by)
                    .into_iter()
                    .flat_map(|by| [by, by.with_y(self.person.feet(pair[1]).y)]),
            );
            path.push(self.person.feet(pair[1]));
        }
        path
    }
}
