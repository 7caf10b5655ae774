//! The outlines of a set of pixels, as polygons with few corners.

use glam::{DVec2, IVec2};

use crate::geometry::nearest_on_edge;
use crate::layers::grid::Area;

/// In pixels: an outline may stray this far from the pixels' edges, which straightens a slanted edge.
const TOLERANCE: f64 = 1.05;

/// The closed outlines of the pixels in `area` that `holds` picks, and of their holes. Pixels that
/// touch at a corner are joined.
pub fn contours(area: Area, holds: impl Fn(IVec2) -> bool) -> Vec<Vec<DVec2>> {
    let is_inside = |pixel: IVec2| area.holds(pixel) && holds(pixel);
    // By pixel: whether an outline has gone along its top.
    let (mut is_traced, mut outlines) = (vec![false; area.count() as usize], Vec::new());
    for first in area.iter() {
        if !holds(first) || is_traced[area.number_of(first)] || is_inside(first - IVec2::Y) {
            continue;
        }
        // The outline goes along the edge of `pixel`, which is on its right.
        let (mut pixel, mut way, mut corners) = (first, IVec2::X, Vec::new());
        while corners.is_empty() || (pixel, way) != (first, IVec2::X) {
            is_traced[area.number_of(pixel)] |= way == IVec2::X;
            let (left, before) = (-way.perp(), way);
            let corner = pixel.as_dvec2() + 0.5 + (way + left).as_dvec2() / 2.0;
            (pixel, way) = match [pixel + way + left, pixel + way] {
                [diagonal, _] if is_inside(diagonal) => (diagonal, left),
                [_, ahead] if is_inside(ahead) => (ahead, way),
                _ => (pixel, -left),
            };
            corners.extend((way != before).then_some(corner));
        }
        corners.push(corners[0]);
        outlines.push(simplified(&corners, TOLERANCE));
    }
    outlines
}

/// The corners of a line that keep it within `tolerance` of itself, by Douglas and Peucker's method.
pub fn simplified(line: &[DVec2], tolerance: f64) -> Vec<DVec2> {
    let (mut kept, mut ends, mut from) = (vec![line[0]], vec![line.len() - 1], 0);
    while let Some(&to) = ends.last() {
        let chord = [line[from], line[to]];
        let miss = |&corner: &usize| line[corner].distance(nearest_on_edge(chord, line[corner]));
        match (from + 1..to).max_by(|a, b| miss(a).total_cmp(&miss(b))) {
            Some(farthest) if miss(&farthest) > tolerance => ends.push(farthest),
            _ => {
                kept.push(line[to]);
                from = ends.pop().unwrap_or(to);
            }
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_has_two_outlines_with_four_corners_each() {
        let area = Area::around(IVec2::ZERO, 9);
        let outlines = contours(area, |pixel| (4..=8).contains(&pixel.abs().max_element()));
        let farthest =
            |line: &Vec<DVec2>| line.iter().map(|it| (it - 0.5).abs().min_element()).sum::<f64>();
        assert_eq!(
            Vec::from_iter(outlines.iter().map(|it| (it.len(), farthest(it) / 5.0))),
            [(5, 8.5), (5, 3.5)]
        );
    }
}
