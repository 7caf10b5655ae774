//! Telling the pieces of a mesh apart.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::formats::Mesh;
use crate::geometry::solids::welded;

/// Sorts these triangles into pieces. Two triangles of one object are in one piece if they share a corner.
pub fn pieces_of(mesh: &Mesh, numbers: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let numbers = Vec::from_iter(numbers);
    let (mut pieces, mut first_users) =
        (UnionFind::<u32>::new(numbers.len()), FxHashMap::default());
    for (&number, at) in numbers.iter().zip(0..) {
        for corner in mesh.corners(number) {
            let first = first_users.entry((mesh.surfaces()[number].origin, welded(corner)));
            pieces.union(*first.or_insert(at), at);
        }
    }
    let mut sorted = Vec::from_iter(
        numbers.into_iter().zip(0..).map(|(number, at)| (pieces.find_mut(at), number)),
    );
    sorted.sort_unstable();
    sorted
        .chunk_by(|a, b| a.0 == b.0)
        .map(|piece| piece.iter().map(|entry| entry.1).collect())
        .collect()
}
