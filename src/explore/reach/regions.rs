//! Where a person gets from one region of a body's floor to another, and how much floor lies beyond.
//!
//! A region is floor on which the body can go anywhere and back. Region 0 is all that it reaches. A
//! crossing is where two regions' `shares` of a person's floor meet. Floor that is far from every
//! region, and leads to no other, is a dead end, and has a crossing too.

use std::cmp::Reverse;

use petgraph::algo::{dijkstra, has_path_connecting, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef, Walker};

use super::marks::Marks;
use super::paths::Graph;
use super::shares::{Meeting, NO_REGION, Region, Shares, Track};
use super::zones::{Zone, Zones};

/// In square metres: a place that cuts off less is no barrier.
const LEAST_BEHIND: f64 = 1.0;
/// In square metres: a smaller island, such as the top of a threshold, is part of the barrier around it.
const LEAST_REGION: f64 = 0.1;
/// A drop counts as this many crossings, so that it is listed only where no way leads round it.
const DROP_COST: u32 = 1000;

/// A body's floor, after its flood has been begun again wherever a person goes.
pub struct Islands<'a> {
    pub marks: &'a Marks,
    pub zones: &'a Zones,
    pub reached_zones: Zone,
    /// By zone: whether the body stands squarely anywhere in it. It does not on a stair.
    pub is_square: &'a [bool],
}

/// A place where a person leaves floor of the body's, and gets to floor that the body does not.
pub struct Crossing {
    /// A person's feet along the shortest path there, and along a few others if the place is long.
    pub paths: Vec<Track>,
    /// The person's floor that lies beyond, in square metres.
    pub behind: f64,
    /// The body reaches the start of the paths.
    pub is_first: bool,
}

/// The crossings on a person's floor. Floor within `margin` metres of the body's is not cut off.
pub fn crossings(person: &Graph, islands: &Islands, margin: f64) -> Vec<Crossing> {
    let zones = islands.zones.graph();
    let (region_of, zone_in) = regions_of(islands, &zones);
    let zone_at = |feet| islands.marks.under(feet).map(|mark| islands.marks.zone(mark) as usize);
    let shares = Shares::new(person, |feet| zone_at(feet).map_or(NO_REGION, |it| region_of[it]));
    let mut meetings = shares.meetings();

    let mut map = DiGraph::<(), u32>::new();
    zone_in.iter().for_each(|_| _ = map.add_node(()));
    for (&(from, to), meetings) in &mut meetings {
        let has_step = !meetings.iter().all(Meeting::is_drop);
        meetings.retain(|meeting| meeting.is_drop() != has_step);
        map.add_edge(from.into(), to.into(), if has_step { 1 } else { DROP_COST });
    }
    let own_ways = zones.raw_edges().iter().map(|edge| [edge.source(), edge.target()]);
    let own_ways = own_ways.map(|ends| ends.map(|zone| region_of[zone.index()]));
    map.extend_with_edges(
        own_ways.filter(|it| !it.contains(&NO_REGION)).map(|[from, to]| (from, to, 0)),
    );
    let depths = dijkstra(&map, 0.into(), None, |edge| *edge.weight());
    let depth = |region: NodeIndex| depths.get(&region).copied().unwrap_or(u32::MAX);
    map.retain_edges(|map, edge| {
        let ends = map.edge_endpoints(edge).map(|(from, to)| (depth(from), depth(to)));
        map[edge] < DROP_COST || ends.is_some_and(|(from, to)| from.saturating_add(DROP_COST) == to)
    });

    let leads_on = shares.on_paths(meetings.values().flatten().filter(|it| !it.is_drop()));
    let (mut areas, mut found) = (vec![0.0; zone_in.len()], Vec::new());
    for (nodes, is_far) in shares.pieces(margin as f32) {
        let area = nodes.iter().map(|&node| person.area(node)).sum();
        let mut regions = nodes.iter().map(|&node| shares.regions[node as usize]);
        // A stair lies behind its first step, so it counts for the region at its far end.
        let deepest = regions.clone().max_by_key(|&it| (depth(it.into()), it)).unwrap_or(0);
        areas[deepest as usize] += area;
        let is_come_to = depth(deepest.into()) < u32::MAX;
        let is_dead_end = is_far
            && regions.all(|region| region == deepest)
            && !nodes.iter().any(|&it| leads_on[it as usize]);
        if is_dead_end && is_come_to && area >= LEAST_BEHIND {
            let paths = vec![shares.path_into(&nodes)];
            found.push(Crossing { paths, behind: area, is_first: deepest == 0 });
        }
    }

    let behind = areas_behind(&map, &areas, depth);
    let rank = |it: Region| (depth(it.into()), Reverse(behind[it as usize].to_bits()), it);
    for (&(from, to), meetings) in &meetings {
        let [near, far] = [from, to].map(|region| zone_in[region as usize].into());
        let behind = behind[to as usize];
        if behind >= LEAST_BEHIND
            && rank(from) < rank(to)
            && map.contains_edge(from.into(), to.into())
            && !has_path_connecting(&zones, near, far, None)
        {
            let stretches = shares.paths_across(meetings).into_iter();
            found.extend(stretches.map(|paths| Crossing { paths, behind, is_first: from == 0 }));
        }
    }
    // A lift is at another height when the body meets it than when a person was last there.
    for Track { feet: path, .. } in found.iter_mut().flat_map(|crossing| &mut crossing.paths) {
        for end in [0, path.len() - 1] {
            let own =
                islands.marks.under(path[end]).filter(|mark| !islands.marks.is_open(mark.patch));
            path[end].y = own.map_or(path[end].y, |mark| islands.marks.feet(mark).y);
        }
    }
    found
}

/// By region: its own area, and that of each region to which a way with the fewest crossings goes through it.
fn areas_behind(
    map: &DiGraph<(), u32>,
    areas: &[f64],
    depth: impl Fn(NodeIndex) -> u32,
) -> Vec<f64> {
    let onward = EdgeFiltered::from_fn(map, |edge| {
        depth(edge.source()).checked_add(*edge.weight()) == Some(depth(edge.target()))
    });
    let behind = |region| Dfs::new(&onward, region).iter(&onward).map(|it| areas[it.index()]).sum();
    map.node_indices()
        .map(|region| if depth(region) < u32::MAX { behind(region) } else { 0.0 })
        .collect()
}

/// Each zone's region, and a zone in each region.
fn regions_of(islands: &Islands, zones: &DiGraph<(), ()>) -> (Vec<Region>, Vec<Zone>) {
    let (mut region_of, mut zone_in) = (vec![NO_REGION; zones.node_count()], vec![0]);
    region_of[..islands.reached_zones as usize].fill(0);
    for joined in kosaraju_scc(zones) {
        let is_square = |zone: &NodeIndex| islands.is_square.get(zone.index()) == Some(&true);
        let cells = joined.iter().map(|zone| islands.zones.floor_cells[zone.index()]).sum::<u64>();
        let is_large = cells as f64 * islands.marks.grid.cell.powi(2) >= LEAST_REGION;
        if region_of[joined[0].index()] != 0 && is_large && joined.iter().any(is_square) {
            joined.iter().for_each(|zone| region_of[zone.index()] = zone_in.len() as Region);
            zone_in.push(joined[0].index() as Zone);
        }
    }
    (region_of, zone_in)
}
