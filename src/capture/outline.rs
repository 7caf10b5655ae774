//! Outlines, built from triangles so that every driver marks the same cells.
//!
//! Points are X and Z in cells from the tile's corner, and Y in height units from the slab's bottom.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::layers::grid::floor;

/// Vertices are snapped to this many steps a cell, so that the rasteriser does not round them again.
const SUBCELLS: f64 = 256.0;
/// An edge that rises less than this many height units is level.
const LEVEL_EDGE: f64 = 0.01;

pub fn vertex(point: DVec3) -> Vec3 {
    Vec3::new(snap(point.x, SUBCELLS) as f32, point.y as f32, snap(point.z, SUBCELLS) as f32)
}

fn snap(value: f64, steps: f64) -> f64 {
    f64::from(floor(value * steps + 0.5)) / steps
}

/// Moves a point off any cell edge, always the same way, so that no fill rule has to choose.
fn off_the_edge(point: DVec3) -> DVec3 {
    let shift = |value| snap(value, SUBCELLS / 2.0) + 1.0 / SUBCELLS;
    DVec3::new(shift(point.x), point.y, shift(point.z))
}

/// Marks the one cell that holds the point.
pub fn dot(out: &mut Vec<Vec3>, point: DVec3) {
    let at = off_the_edge(point);
    let corner = Vec3::new(floor(at.x) as f32, at.y as f32, floor(at.z) as f32);
    out.extend(
        [(0.125, 0.25), (0.875, 0.25), (0.5, 0.875)].map(|(x, z)| corner + Vec3::new(x, 0.0, z)),
    );
}

/// Marks one cell in each column that the edge crosses the middle of, at the edge's height there.
pub fn line(out: &mut Vec<Vec3>, from: DVec3, to: DVec3) {
    strip(out, from, to, false);
}

/// Draws an edge one cell wide. With `whole_ends`, the columns of its two ends are marked too, and the
/// edge must be level.
fn strip(out: &mut Vec<Vec3>, from: DVec3, to: DVec3, whole_ends: bool) {
    let (from, to) = (off_the_edge(from), off_the_edge(to));
    let run = (to - from).abs();
    let (along, half_width) =
        if run.x >= run.z { (0, DVec3::Z / 2.0) } else { (2, DVec3::X / 2.0) };
    let (mut start, mut end) = if from[along] <= to[along] { (from, to) } else { (to, from) };
    if whole_ends {
        if run[along] == 0.0 {
            return dot(out, from);
        }
        let pace = (end - start).with_y(0.0) / run[along];
        start += pace * (f64::from(floor(start[along])) + 0.25 - start[along]);
        end += pace * (f64::from(floor(end[along])) + 0.75 - end[along]);
    } else if floor(start[along] + 0.5) == floor(end[along] + 0.5) {
        return;
    }
    let corners =
        [start - half_width, start + half_width, end + half_width, end - half_width].map(vertex);
    out.extend([0, 1, 2, 0, 2, 3].map(|corner| corners[corner]));
}

/// Draws the edges of a polygon, and their corners. `wanted` picks edges by their direction seen from above.
pub fn edges(out: &mut Vec<Vec3>, polygon: &[DVec3], lift: f64, wanted: impl Fn(DVec2) -> bool) {
    // `None` for an edge that is not drawn, and otherwise whether the edge is level.
    let kind = |from: DVec3, to: DVec3| {
        wanted((to - from).xz()).then(|| (to.y - from.y).abs() < LEVEL_EDGE)
    };
    let count = polygon.len();
    let mut arriving = kind(polygon[count - 1], polygon[0]);
    for (at, &from) in polygon.iter().enumerate() {
        let to = polygon[if at + 1 == count { 0 } else { at + 1 }];
        let leaving = kind(from, to);
        if let Some(level) = leaving {
            strip(out, from + DVec3::Y * lift, to + DVec3::Y * lift, level);
        }
        if arriving.max(leaving) == Some(false) {
            dot(out, from + DVec3::Y * lift);
        }
        arriving = leaving;
    }
}
