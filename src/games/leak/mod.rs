//! A compiler's test for leaks: whether open space joins an entity to the void outside.
//!
//! `partition` cuts space into convex cells, each a `polytope`. This file floods the open cells
//! from the entities, and traces the way out if the flood reaches the void.

mod partition;
mod polytope;

use std::collections::VecDeque;

use glam::DVec3;

use super::machine::{GuessedLiquid, Occupant, Shell};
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
    /// The player's starts are sealed in, so the entity is outside their walls.
    pub is_outside: bool,
    /// A brush on the path. The map is sealed if the brushes that were guessed to be liquids are solid.
    pub guess: Option<GuessedLiquid>,
}

/// How the flood came to a cell.
#[derive(Clone, Copy)]
enum Entrance {
    Occupant(usize),
    Opening { from: usize, middle: DVec3 },
}

pub fn test(shell: &Shell) -> Sealing {
    let leak = match test_with(shell, &[]) {
        Sealing::Leaks(leak) if !shell.guessed_liquids.is_empty() => leak,
        sealing => return sealing,
    };
    let is_on_path = |liquid: &&GuessedLiquid| {
        let crosses = |ends: &[DVec3]| {
            crosses(&liquid.volume, [ends[0], ends[1]].map(|it| shell.from_file * it))
        };
        leak.path.windows(2).any(crosses)
    };
    let guess = shell.guessed_liquids.iter().rfind(is_on_path).cloned();
    match guess.is_some().then(|| test_with(shell, &shell.guessed_liquids)) {
        Some(Sealing::Sealed) => Sealing::Leaks(Leak { guess, ..leak }),
        Some(certain @ Sealing::Leaks(_)) => certain,
        _ => Sealing::Leaks(leak),
    }
}

/// Whether a straight line between two points passes through a brush.
fn crosses(brush: &Volume, ends: [DVec3; 2]) -> bool {
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for plane in &brush.planes {
        match ends.map(|end| plane.height_of(end)) {
            [from, to] if from > 0.0 && to > 0.0 => return false,
            [from, to] if from > 0.0 => enters = enters.max(from / (from - to)),
            [from, to] if to > 0.0 => leaves = leaves.min(from / (from - to)),
            _ => {}
        }
    }
    enters <= leaves
}

/// The test, with some liquids taken for walls.
fn test_with(shell: &Shell, solid: &[GuessedLiquid]) -> Sealing {
    let to_file = shell.from_file.inverse();
    let brushes = shell.brushes.iter().chain(solid.iter().map(|liquid| &liquid.volume));
    let brushes = Vec::from_iter(brushes.filter_map(|brush| polytope_of(brush, shell)));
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
    // `None` if none of the occupants that count stands in open space.
    let flood_from = |counts: fn(&Occupant) -> bool| {
        let (mut entrances, mut queue) = (vec![None; partition.0.len()], VecDeque::new());
        for (number, &origin) in
            origins.iter().enumerate().filter(|it| counts(&shell.occupants[it.0]))
        {
            if let Some(cell) = partition.cell_at(origin).filter(|&cell| entrances[cell].is_none())
            {
                entrances[cell] = Some(Entrance::Occupant(number));
                queue.push_back(cell);
            }
        }
        (!queue.is_empty()).then(|| (flood(&partition, queue, &mut entrances), entrances))
    };
    let Some((last, entrances)) = flood_from(|_| true) else { return Sealing::Uninhabited };
    let Some(last) = last else { return Sealing::Sealed };
    let (occupant, path) = retrace(&partition, last, &entrances, &origins);
    let from_starts = flood_from(|it| it.classname.to_lowercase().starts_with("info_player_"));
    Sealing::Leaks(Leak {
        occupant: shell.occupants[occupant].clone(),
        path: straightened(&path, &partition),
        is_outside: from_starts.is_some_and(|flood| flood.0.is_none()),
        guess: None,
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
