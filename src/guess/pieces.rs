//! Telling the pieces of a mesh apart.

use rustc_hash::FxHashMap;

use crate::geometry::Corners;
use crate::geometry::solids::welded;

/// Numbered things, joined into groups: a union-find.
pub struct Pieces(Vec<u32>);

impl Pieces {
    pub fn apart(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn sharing_corners(triangles: &[Corners]) -> Self {
        let mut pieces = Self::apart(triangles.len());
        let mut first_users = FxHashMap::default();
        for (corners, triangle) in triangles.iter().zip(0..) {
            for &corner in corners {
                pieces.join(*first_users.entry(welded(corner)).or_insert(triangle), triangle);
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
