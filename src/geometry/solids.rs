//! Telling a block from a room, which the layers cannot: in them every solid is hollow.

use std::sync::{Mutex, PoisonError};

use glam::{DVec3, I64Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::Bounds;
use super::index::TriangleIndex;

/// Rays leave a hair off the vertical, so that they do not run along the edges of built things.
pub const UPWARD: DVec3 = DVec3::new(0.000_137, 1.0, 0.000_291);
/// Corners this close, in metres, are the same corner.
const WELD: f64 = 1e-5;
/// A closed mesh that comes this near, in metres, to holding the whole level is the level's room.
const ROOM_MARGIN: f64 = 0.5;
/// Nobody is put inside a mesh smaller than this many metres, and such have most of a scene's triangles.
const TRINKET: f64 = 0.5;

/// A piece is given up as doubtful once so many triangles have been looked at for each of its own,
/// and so many besides. Only a fan of slivers comes near that.
const LOOKS_A_TRIANGLE: usize = 1000;
const FREE_LOOKS: usize = 1_000_000;

/// The same for corners at one place.
pub fn welded(corner: DVec3) -> I64Vec3 {
    (corner / WELD).round().as_i64vec3()
}

/// A level's brushes, or its closed meshes.
pub struct Solids {
    index: TriangleIndex,
    /// For each triangle that has been asked about, whether it is part of a block. Brushes all are.
    known: Option<Mutex<FxHashMap<u32, bool>>>,
}

impl Solids {
    pub fn of_brushes(index: TriangleIndex) -> Self {
        Self { index, known: None }
    }

    /// Only the pieces that a query meets are ever welded.
    pub fn of_meshes(index: TriangleIndex) -> Self {
        Self { index, known: Some(Mutex::default()) }
    }

    /// Whether the point is inside a solid. A doubtful place counts as a room.
    pub fn contain(&self, point: DVec3) -> bool {
        let mut hits = Vec::new();
        self.index.trace(point + UPWARD.with_y(0.0), UPWARD, f64::MAX, |hit| {
            hits.push(hit);
            f64::MAX
        });
        let on_blocks = hits.iter().filter(|hit| self.is_on_block(hit.triangle));
        hits.iter().any(|hit| !hit.front)
            && on_blocks.map(|hit| if hit.front { -1 } else { 1 }).sum::<i32>() > 0
    }

    fn is_on_block(&self, triangle: usize) -> bool {
        let Some(known) = &self.known else { return true };
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(&(triangle as u32)).copied().unwrap_or_else(|| {
            let mut piece = vec![triangle];
            let is_block = self.close_up(&mut piece, &known).is_some_and(|bounds| {
                bounds.size().max_element() > TRINKET
                    && !bounds.grown(DVec3::splat(ROOM_MARGIN)).encloses(self.index.bounds())
            });
            known.extend(piece.into_iter().map(|member| (member as u32, is_block)));
            is_block
        })
    }

    /// Adds to `piece` all that shares an edge with it, and gives its box. It stops with `None` at an
    /// edge that is run more often one way than the other, or at a triangle that has led to one before.
    fn close_up(&self, piece: &mut Vec<usize>, known: &FxHashMap<u32, bool>) -> Option<Bounds> {
        let (mut met, mut edges) = (FxHashSet::from_iter([piece[0]]), FxHashSet::default());
        let (mut pending, mut bounds, mut looks) = (piece.clone(), Bounds::EMPTY, 0);
        while let Some(triangle) = pending.pop() {
            let corners = self.index.corners(triangle);
            bounds = bounds.union(Bounds::of(corners));
            for [start, end] in [0, 1, 2].map(|at| [corners[at], corners[(at + 1) % 3]]) {
                let [from, to] = [start, end].map(welded);
                if from == to || edges.contains(&[to, from]) || !edges.insert([from, to]) {
                    continue;
                }
                let (mut balance, around) = (0, Bounds::around(start, DVec3::splat(2.0 * WELD)));
                self.index.for_each_near(around, |other, corners| {
                    looks += 1;
                    if !corners.iter().any(|&corner| around.holds(corner)) {
                        return;
                    }
                    let own = corners.map(welded);
                    let runs = |edge| (0..3).any(|at| [own[at], own[(at + 1) % 3]] == edge);
                    let (along, against) = (runs([from, to]), runs([to, from]));
                    balance += i32::from(along) - i32::from(against);
                    if (along || against) && met.insert(other) {
                        piece.push(other);
                        pending.push(other);
                    }
                });
                if balance != 0 || looks > FREE_LOOKS + LOOKS_A_TRIANGLE * piece.len() {
                    return None;
                }
            }
            known.get(&(triangle as u32)).is_none().then_some(())?;
        }
        Some(bounds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Corners, fan};

    fn block(min: f64, max: f64) -> Vec<Corners> {
        let corners = Bounds::new(DVec3::splat(min), DVec3::splat(max)).corners();
        let sides =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        sides.iter().flat_map(|side| fan(side)).map(|own| own.map(|at| corners[at])).collect()
    }

    #[test]
    fn only_a_closed_piece_that_is_neither_a_trinket_nor_the_whole_level_is_a_block() {
        let open = block(4.0, 6.0)[1..].to_vec();
        let all = [block(-9.0, 9.0), block(0.0, 2.0), block(3.0, 3.3), open].concat();
        let solids = Solids::of_meshes(TriangleIndex::new(all));
        let holds = |at: f64| solids.contain(DVec3::new(at, at, at + 0.01));
        assert_eq!(
            [-5.0, 1.0, 3.1, 5.0, 1.5, 5.5].map(holds),
            [false, true, false, false, true, false]
        );
    }
}
