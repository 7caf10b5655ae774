//! Telling a block from a room, which the layers cannot: in them every solid is hollow.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Bounds, Corners, TriangleIndex};
use crate::formats::Format;
use crate::formats::Model;

/// Rays leave a hair off the vertical, so that they do not run along the edges of built things.
pub const UPWARD: DVec3 = DVec3::new(0.000_137, 1.0, 0.000_291);
/// Corners this close, in metres, are the same corner.
const WELD: f64 = 1e-5;
/// A closed mesh that comes this near, in metres, to holding the whole level is the level's room.
const ROOM_MARGIN: f64 = 0.5;
/// Nobody is put inside a mesh smaller than this many metres, and such have most of a scene's triangles.
const TRINKET: f64 = 0.5;

/// The faces of the level's brushes and closed meshes.
pub struct Solids {
    index: TriangleIndex,
}

impl Solids {
    pub fn of(level: &Model) -> Self {
        let closed = match level.format {
            // Brushes are closed as they are made, and only patches are not.
            Format::Map => level.models[0]
                .iter()
                .filter(|face| face.solid && face.on_brush)
                .map(|face| face.corners)
                .collect(),
            _ => closed_meshes(&Vec::from_iter(level.solid(0)), level.bounds),
        };
        Self { index: TriangleIndex::new(closed) }
    }

    /// Whether the point is inside a solid. A doubtful place counts as a room.
    pub fn contain(&self, point: DVec3) -> bool {
        let mut exits = 0;
        self.index.trace(point + UPWARD.with_y(0.0), UPWARD, f64::MAX, |hit| {
            exits += if hit.front { -1 } else { 1 };
            f64::MAX
        });
        exits > 0
    }
}

/// The triangles of the connected pieces in which every edge is run as often one way as the other.
fn closed_meshes(triangles: &[Corners], level: Bounds) -> Vec<Corners> {
    let mut edges = Vec::with_capacity(triangles.len() * 3);
    for ([a, b, c], triangle) in welded(triangles).zip(0_u32..) {
        let sides = [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to);
        edges.extend(sides.map(|(from, to)| {
            ((from.min(to), from.max(to)), if from < to { 1_i32 } else { -1 }, triangle)
        }));
    }
    edges.par_sort_unstable_by_key(|edge| edge.0);
    let mut pieces = Pieces::apart(triangles.len());
    let mut unbalanced = Vec::new();
    for shared in edges.chunk_by(|a, b| a.0 == b.0) {
        shared.iter().for_each(|edge| pieces.join(shared[0].2, edge.2));
        if shared.iter().map(|edge| edge.1).sum::<i32>() != 0 {
            unbalanced.push(shared[0].2);
        }
    }
    let mut blocks: FxHashMap<u32, Bounds> = FxHashMap::default();
    for (corners, triangle) in triangles.iter().zip(0..) {
        let bounds = blocks.entry(pieces.root(triangle)).or_default();
        *bounds = bounds.union(Bounds::of(*corners));
    }
    unbalanced.into_iter().for_each(|triangle| _ = blocks.remove(&pieces.root(triangle)));
    blocks.retain(|_, bounds| {
        bounds.size().max_element() > TRINKET
            && !bounds.grown(DVec3::splat(ROOM_MARGIN)).encloses(level)
    });
    triangles
        .iter()
        .zip(0..)
        .filter(|&(_, triangle)| blocks.contains_key(&pieces.root(triangle)))
        .map(|entry| *entry.0)
        .collect()
}

/// Each triangle's corners as numbers that are the same for the same place, and rise from 0 as they are met.
fn welded(triangles: &[Corners]) -> impl Iterator<Item = [u32; 3]> {
    let mut numbers = FxHashMap::with_capacity_and_hasher(triangles.len() / 2, Default::default());
    triangles.iter().map(move |corners| {
        corners.map(|corner| {
            let next = numbers.len() as u32;
            *numbers.entry((corner / WELD).round().as_i64vec3()).or_insert(next)
        })
    })
}

/// Numbered things, joined into groups: a union-find.
pub struct Pieces(Vec<u32>);

impl Pieces {
    pub fn apart(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn sharing_corners(triangles: &[Corners]) -> Self {
        let mut pieces = Self::apart(triangles.len());
        let mut first_users = Vec::new();
        for (corners, triangle) in welded(triangles).zip(0..) {
            for corner in corners {
                match first_users.get(corner as usize) {
                    Some(&first) => pieces.join(first, triangle),
                    None => first_users.push(triangle),
                }
            }
        }
        pieces
    }

    /// The number that stands for the group that this one is in.
    pub fn root(&mut self, mut at: u32) -> u32 {
        while self.0[at as usize] != at {
            self.0[at as usize] = self.0[self.0[at as usize] as usize];
            at = self.0[at as usize];
        }
        at
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
