//! A compiler's test for leaks: whether open space joins an entity to the void outside.
//!
//! `partition` cuts space into convex cells, each a `polytope`. This file floods the open cells
//! from the entities, and traces the way out if the flood reaches the void.

mod partition;
mod polytope;

use std::collections::VecDeque;

use glam::DVec3;

use super::machine::{Occupant, Shell};
use crate::geometry::{Bounds, Plane, Volume, area_normal, centroid, fan};
use partition::{Partition, Region};
use polytope::{FacetSource, ON_PLANE, Polytope, SolidFacet};

/// The void begins this many file units beyond everything.
const MARGIN: f64 = 32.0;
/// In file units: a narrower opening comes from rounding, and compilers close it, so it is no leak.
const NARROWEST: f64 = 0.1;
/// A short cut skips fewer than this many corners of the path, which bounds the time to straighten
/// it.
const LONGEST_SHORT_CUT: usize = 64;

pub enum Sealing {
    Sealed,
    Leaks(Leak),
    /// No entity stands in open space, so there is nothing to seal in.
    Uninhabited,
    /// The brushes took more work to partition than the limit allows.
    Undecided,
}

pub struct Leak {
    /// The entity from which the void is reached through the fewest cells.
    pub occupant: Occupant,
    /// From that entity to the void, in the file's units and axes. It has at least two corners.
    pub path: Vec<DVec3>,
}

/// How the flood came to a cell.
#[derive(Clone, Copy)]
enum Entrance {
    Occupant(usize),
    Opening { from: usize, middle: DVec3 },
}

pub fn test(shell: &Shell) -> Sealing {
    let to_file = shell.from_file.inverse();
    let brushes =
        Vec::from_iter(shell.brushes.iter().filter_map(|brush| polytope_of(brush, shell)));
    let origins = Vec::from_iter(shell.occupants.iter().map(|occupant| to_file * occupant.at));
    if origins.is_empty() {
        return Sealing::Uninhabited;
    }
    let whole = brushes
        .iter()
        .fold(Bounds::of(origins.iter().copied()), |all, brush| all.union(brush.bounds));
    let Some(partition) = Partition::new(whole.grown(DVec3::splat(MARGIN)), brushes) else {
        return Sealing::Undecided;
    };
    let mut entrances = vec![None; partition.0.len()];
    let mut queue = VecDeque::new();
    for (number, &origin) in origins.iter().enumerate() {
        if let Some(cell) = partition.cell_at(origin).filter(|&cell| entrances[cell].is_none()) {
            entrances[cell] = Some(Entrance::Occupant(number));
            queue.push_back(cell);
        }
    }
    if queue.is_empty() {
        return Sealing::Uninhabited;
    }
    let Some(last) = flood(&partition, queue, &mut entrances) else { return Sealing::Sealed };
    let (occupant, path) = retrace(&partition, last, &entrances, &origins);
    Sealing::Leaks(Leak {
        occupant: shell.occupants[occupant].clone(),
        path: straightened(&path, &partition),
    })
}

fn polytope_of(brush: &Volume, shell: &Shell) -> Option<Polytope> {
    let to_file = shell.from_file.inverse();
    let bounds = Bounds::of([brush.bounds.min, brush.bounds.max].map(|corner| to_file * corner));
    let around = Polytope::of_box(bounds.grown(DVec3::ONE), FacetSource::Brush);
    brush.planes.iter().try_fold(around, |solid, plane| {
        let (normal, length) = (shell.from_file.transpose() * plane.normal).normalize_and_length();
        let [behind, _] =
            solid.split(Plane { normal, distance: plane.distance / length }, FacetSource::Brush);
        behind
    })
}

fn facets_of(partition: &Partition, cell: usize) -> &[SolidFacet] {
    if let Region::Open(cell) = &partition.0[cell] { &cell.facets } else { &[] }
}

/// The first cell to be reached that borders on the void.
fn flood(
    partition: &Partition,
    mut queue: VecDeque<usize>,
    entrances: &mut [Option<Entrance>],
) -> Option<usize> {
    while let Some(from) = queue.pop_front() {
        for facet in facets_of(partition, from) {
            if facet.source == FacetSource::Outside {
                return Some(from);
            }
            partition.beyond(&facet.corners, facet.plane.normal, |cell, opening| {
                if entrances[cell].is_none() && width_of(opening) > NARROWEST {
                    entrances[cell] = Some(Entrance::Opening { from, middle: centroid(opening) });
                    queue.push_back(cell);
                }
            });
        }
    }
    None
}

/// Twice a polygon's area over its perimeter: the width of a long slit, and half that of a square.
fn width_of(polygon: &[DVec3]) -> f64 {
    let twice_the_area: f64 = fan(polygon).map(|corners| area_normal(&corners).length()).sum();
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    twice_the_area / edges.map(|(from, to)| from.distance(*to)).sum::<f64>()
}

/// The occupant that the flood came from, and the path from there to the void, through the middle
/// of each cell and each opening.
fn retrace(
    partition: &Partition,
    last: usize,
    entrances: &[Option<Entrance>],
    origins: &[DVec3],
) -> (usize, Vec<DVec3>) {
    let mut path = Vec::new();
    let mut cell = Some(last);
    let mut occupant = 0;
    while let Some((here, entrance)) = cell.take().and_then(|cell| Some((cell, entrances[cell]?))) {
        let facets = facets_of(partition, here);
        path.push(centroid(&Vec::from_iter(
            facets.iter().flat_map(|facet| facet.corners.iter().copied()),
        )));
        path.push(match entrance {
            Entrance::Occupant(number) => {
                occupant = number;
                origins[number]
            }
            Entrance::Opening { from, middle } => {
                cell = Some(from);
                middle
            }
        });
    }
    let end = nearest_void(facets_of(partition, last), path[1]);
    path.reverse();
    path.push(end);
    (occupant, path)
}

/// A point on the outer side of a cell: straight across from `entrance`, if the cell reaches there.
fn nearest_void(facets: &[SolidFacet], entrance: DVec3) -> DVec3 {
    let end = |outer: &SolidFacet| {
        let across = entrance - outer.plane.normal * outer.plane.height_of(entrance);
        let is_inside = facets.iter().all(|facet| facet.plane.height_of(across) <= ON_PLANE);
        if is_inside { across } else { centroid(&outer.corners) }
    };
    let ends = facets.iter().filter(|facet| facet.source == FacetSource::Outside).map(end);
    ends.min_by(|a, b| a.distance(entrance).total_cmp(&b.distance(entrance))).unwrap_or(entrance)
}

/// The path without the corners that a straight line can cut.
fn straightened(path: &[DVec3], partition: &Partition) -> Vec<DVec3> {
    let next = |&at: &usize| {
        let mut further = (at + 2..path.len().min(at + LONGEST_SHORT_CUT)).rev();
        further
            .find(|&to| partition.is_open(path[at], path[to]))
            .or((at + 1 < path.len()).then_some(at + 1))
    };
    std::iter::successors(Some(0), next).map(|at| path[at]).collect()
}
