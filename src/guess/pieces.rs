//! Telling the pieces of a mesh apart.

use rustc_hash::FxHashMap;

use crate::formats::Mesh;
use crate::geometry::solids::welded;

/// These triangles, in pieces that hang together by their corners within one object.
pub fn pieces_of(mesh: &Mesh, numbers: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let numbers = Vec::from_iter(numbers);
    let (mut pieces, mut first_users) = (Pieces::apart(numbers.len()), FxHashMap::default());
    for (&number, at) in numbers.iter().zip(0..) {
        for corner in mesh.corners(number) {
            let first = first_users.entry((mesh.surfaces()[number].origin, welded(corner)));
            pieces.join(*first.or_insert(at), at);
        }
    }
    let mut sorted =
        Vec::from_iter(numbers.into_iter().zip(0..).map(|(number, at)| (pieces.root(at), number)));
    sorted.sort_unstable();
    sorted
        .chunk_by(|a, b| a.0 == b.0)
        .map(|piece| piece.iter().map(|entry| entry.1).collect())
        .collect()
}

/// Numbered things, joined into groups: a union-find.
pub struct Pieces(Vec<u32>);

impl Pieces {
    pub fn apart(count: usize) -> Self {
        Self((0..count as u32).collect())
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
