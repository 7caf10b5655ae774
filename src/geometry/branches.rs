//! A tree of boxes with four children to a node, so that one instruction tests all four.

#[cfg(feature = "app")]
use glam::Vec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use smallvec::{SmallVec, smallvec};
use wide::f32x4;

/// A child with this bit is a leaf, and its other bits are the number of the leaf's box.
const LEAF: u32 = 1 << 31;
/// A search keeps this many waiting children without allocating.
const WAITING: usize = 64;

#[derive(Clone, Copy)]
struct Node {
    /// The low sides and the high sides, along each axis. A child that is missing has an empty box.
    sides: [[f32x4; 3]; 2],
    children: [u32; 4],
}

#[derive(Clone, Default)]
pub struct Branches {
    nodes: Vec<Node>,
}

impl Branches {
    /// From a binary tree that has one box in each leaf.
    pub fn of(bvh: &Bvh2) -> Self {
        let mut branches = Self::default();
        // These are the binary tree's nodes that become ours, in the order of ours.
        let mut sources = Vec::from_iter(bvh.nodes.first());
        while let Some(&source) = sources.get(branches.nodes.len()) {
            let mut children: SmallVec<[_; 4]> = smallvec![source];
            while children.len() < 4 {
                let inner = children.iter().enumerate().filter(|child| !child.1.is_leaf());
                let largest = inner.max_by_key(|child| child.1.aabb().half_area().to_bits());
                let Some((at, _)) = largest else { break };
                let first = children.swap_remove(at).first_index as usize;
                children.extend(&bvh.nodes[first..first + 2]);
            }
            let boxes: [_; 4] =
                std::array::from_fn(|at| children.get(at).map_or(Aabb::INVALID, |it| *it.aabb()));
            let corners = [boxes.map(|it| it.min), boxes.map(|it| it.max)];
            let sides = corners.map(|four| [0, 1, 2].map(|axis| four.map(|it| it[axis]).into()));
            let mut node = Node { sides, children: [0; 4] };
            for (number, child) in node.children.iter_mut().zip(children) {
                *number = if child.is_leaf() {
                    LEAF | bvh.primitive_indices[child.first_index as usize]
                } else {
                    sources.push(child);
                    sources.len() as u32 - 1
                };
            }
            branches.nodes.push(node);
        }
        branches
    }

    /// The number of nodes on the way to the last one, which is among the deepest.
    #[cfg(test)]
    pub fn depth(&self) -> usize {
        let parent = |&child: &usize| {
            self.nodes[..child].iter().position(|node| node.children.contains(&(child as u32)))
        };
        std::iter::successors(self.nodes.len().checked_sub(1), parent).count()
    }

    pub fn for_each_touching(&self, Aabb { min, max }: Aabb, mut visit: impl FnMut(usize)) {
        let mut waiting: SmallVec<[u32; WAITING]> = smallvec![0; self.nodes.len().min(1)];
        while let Some(child) = waiting.pop() {
            if child & LEAF != 0 {
                visit((child ^ LEAF) as usize);
                continue;
            }
            let Node { sides: [low, high], children } = &self.nodes[child as usize];
            let touches = |axis: usize| {
                low[axis].simd_le(f32x4::splat(max[axis]))
                    & high[axis].simd_ge(f32x4::splat(min[axis]))
            };
            let mut met = (touches(0) & touches(1) & touches(2)).to_bitmask();
            waiting.extend(std::iter::from_fn(|| Some(children[take_lowest(&mut met)?])));
        }
    }

    /// Visits the boxes that a ray meets within `limit`, the nearest mostly first. `visit` gives the
    /// limit from then on, and a limit of zero ends the search.
    #[cfg(feature = "app")]
    #[inline]
    pub fn for_each_along(
        &self,
        origin: Vec3,
        direction: Vec3,
        mut limit: f32,
        mut visit: impl FnMut(usize) -> f32,
    ) {
        let pace = direction.recip().clamp(Vec3::splat(-1e30), Vec3::splat(1e30)).to_array();
        let (entry, pace) = (pace.map(|it| usize::from(it < 0.0)), pace.map(f32x4::splat));
        let origin = origin.to_array().map(f32x4::splat);
        let (mut waiting, mut child) = (SmallVec::<[(f32, u32); WAITING]>::new(), 0);
        while !self.nodes.is_empty() {
            if child & LEAF != 0 {
                limit = visit((child ^ LEAF) as usize);
            } else {
                let Node { sides, children } = &self.nodes[child as usize];
                let (mut near, mut far) = (f32x4::ZERO, f32x4::splat(limit));
                for axis in 0..3 {
                    let distance =
                        |side: usize| (sides[side & 1][axis] - origin[axis]) * pace[axis];
                    near = near.fast_max(distance(entry[axis]));
                    far = far.fast_min(distance(!entry[axis]));
                }
                let (mut met, near) = (near.simd_le(far).to_bitmask(), near.to_array());
                if let Some(first) = take_lowest(&mut met) {
                    let mut nearest = (near[first], children[first]);
                    while let Some(next) = take_lowest(&mut met) {
                        let other = (near[next], children[next]);
                        let is_nearer = other.0 < nearest.0;
                        waiting.push(if is_nearer { nearest } else { other });
                        nearest = if is_nearer { other } else { nearest };
                    }
                    child = nearest.1;
                    continue;
                }
            }
            child = loop {
                match waiting.pop() {
                    Some((near, next)) if near < limit => break next,
                    Some(_) => {}
                    None => return,
                }
            };
        }
    }
}

/// Clears the lowest of four bits, and gives its place.
#[inline(always)]
fn take_lowest(bits: &mut u32) -> Option<usize> {
    let lowest = (*bits != 0).then(|| bits.trailing_zeros() as usize % 4);
    *bits &= bits.wrapping_sub(1);
    lowest
}
