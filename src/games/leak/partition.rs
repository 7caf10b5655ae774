//! Space divided by the faces of the sealing brushes, until each cell is all solid or all open.

use glam::DVec3;

use super::polytope::{FacetSource, ON_PLANE, Polytope, behind, flipped, sides_of};
use crate::geometry::{Bounds, Plane};

/// About this many faces are tried as the plane of each division, since trying all is quadratic.
const CANDIDATES: usize = 24;
/// In choosing a plane, cutting one brush in two costs as much as an imbalance of this many
/// brushes.
const CUT_COST: usize = 6;
/// The most facets to handle and the most open cells to make. They bound the time and the memory.
const WORK: usize = 60_000_000;
const OPEN_CELLS: usize = 500_000;

pub enum Region {
    Solid,
    Open(Polytope),
    /// The regions behind the plane and in front of it.
    Divided(Plane, [usize; 2]),
}

/// A tree of regions, whose root is the first.
pub struct Partition(pub Vec<Region>);

impl Partition {
    /// Partitions `whole`, or returns `None` if that takes too much work.
    pub fn new(whole: Bounds, brushes: Vec<Polytope>) -> Option<Self> {
        let mut regions = vec![Region::Solid];
        let mut pending = vec![(0, Polytope::of_box(whole, FacetSource::Outside), brushes)];
        let mut work = 0;
        let mut open_cells = 0;
        while let Some((region, cell, brushes)) = pending.pop() {
            work += brushes.iter().map(|brush| brush.facets.len()).sum::<usize>();
            if work > WORK || open_cells > OPEN_CELLS {
                return None;
            }
            if brushes.is_empty() {
                regions[region] = Region::Open(cell);
                open_cells += 1;
            } else if let Some(plane) = divider(&brushes) {
                let halves = cell.split(plane, FacetSource::Division);
                let mut children = [region; 2];
                if halves.iter().all(Option::is_some) {
                    children = [regions.len(), regions.len() + 1];
                    regions.extend([Region::Solid, Region::Solid]);
                    regions[region] = Region::Divided(plane, children);
                }
                let parts = children.into_iter().zip(halves).zip(share_out(brushes, plane));
                pending.extend(
                    parts.filter_map(|((child, half), brushes)| Some((child, half?, brushes))),
                );
            }
        }
        Some(Self(regions))
    }

    /// The open cell that a point is in, unless it is in a solid or on one.
    pub fn cell_at(&self, point: DVec3) -> Option<usize> {
        let mut region = 0;
        while let Region::Divided(plane, children) = self.0[region] {
            region = children[usize::from(plane.height_of(point) > 0.0)];
        }
        self.is_open(point, point).then_some(region)
    }

    /// Whether a straight line touches no solid.
    pub fn is_open(&self, from: DVec3, to: DVec3) -> bool {
        let mut pending = vec![(0, from, to)];
        while let Some((region, from, to)) = pending.pop() {
            match self.0[region] {
                Region::Solid => return false,
                Region::Open(_) => {}
                Region::Divided(plane, children) => {
                    for (child, plane) in children.into_iter().zip([plane, flipped(plane)]) {
                        let [start, end] =
                            [from, to].map(|point| plane.height_of(point) - ON_PLANE);
                        let cut = |height: f64, point| {
                            if height > 0.0 { from.lerp(to, start / (start - end)) } else { point }
                        };
                        pending.extend(
                            (start.min(end) <= 0.0)
                                .then(|| (child, cut(start, from), cut(end, to))),
                        );
                    }
                }
            }
        }
        true
    }

    /// Visits the open cells that lie against the front of a polygon, each with the part of the
    /// polygon that it touches.
    pub fn beyond(&self, polygon: &[DVec3], normal: DVec3, mut visit: impl FnMut(usize, &[DVec3])) {
        let mut pending = vec![(0, polygon.to_vec())];
        while let Some((region, polygon)) = pending.pop() {
            match self.0[region] {
                Region::Solid => {}
                Region::Open(_) => visit(region, &polygon),
                Region::Divided(plane, [back, front]) => match sides_of(&polygon, plane) {
                    [true, true] => pending.extend([
                        (back, behind(&polygon, plane)),
                        (front, behind(&polygon, flipped(plane))),
                    ]),
                    [false, false] if normal.dot(plane.normal) > 0.0 => {
                        pending.push((front, polygon))
                    }
                    [false, true] => pending.push((front, polygon)),
                    [_, false] => pending.push((back, polygon)),
                },
            }
        }
    }
}

/// A face that cuts few brushes and leaves about as many on each side. There is none if a brush
/// has no face left, for then it fills the cell.
fn divider(brushes: &[Polytope]) -> Option<Plane> {
    let unused = |brush| faces_of(brush).next().is_some();
    let faces = Vec::from_iter(brushes.iter().flat_map(faces_of));
    let cost = |plane: &Plane| {
        let mut counts = [0_usize; 2];
        for brush in brushes {
            let height = plane.height_of(brush.bounds.centre());
            let half = plane.normal.abs().dot(brush.bounds.size()) / 2.0;
            counts[0] += usize::from(height - half < -ON_PLANE);
            counts[1] += usize::from(height + half > ON_PLANE);
        }
        let is_slanted = plane.normal.abs().max_element() < 1.0;
        CUT_COST * (counts[0] + counts[1] + usize::from(is_slanted)) + counts[0].abs_diff(counts[1])
    };
    // An odd stride does not keep falling on the same face of every box.
    let candidates = faces.iter().copied().step_by((faces.len() / CANDIDATES) | 1);
    brushes.iter().all(unused).then(|| candidates.min_by_key(cost)).flatten()
}

fn faces_of(brush: &Polytope) -> impl Iterator<Item = Plane> {
    brush.facets.iter().filter(|facet| facet.source == FacetSource::Brush).map(|facet| facet.plane)
}

/// The brushes and pieces of them that lie behind a plane, and those in front.
fn share_out(brushes: Vec<Polytope>, plane: Plane) -> [Vec<Polytope>; 2] {
    let mut shares = [Vec::new(), Vec::new()];
    for mut brush in brushes {
        for facet in &mut brush.facets {
            if facet.plane == plane || sides_of(&facet.corners, plane) == [false; 2] {
                facet.source = FacetSource::Division;
            }
        }
        let pieces = brush.split(plane, FacetSource::Division);
        shares.iter_mut().zip(pieces).for_each(|(share, piece)| share.extend(piece));
    }
    shares
}
