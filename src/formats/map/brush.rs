//! Turns a brush's planes into its faces. Lengths are file units.

use glam::DVec3;

use super::entity::{Brush, Face};
use crate::error::Fault;
use crate::geometry::{Plane, area_normal, clip_by, fan};

/// Each face starts as a square this far from centre to edge, and is clipped by the other faces'
/// planes.
const SHEET: f64 = 1e8;
/// A face that still reaches this far after clipping shows that its brush is open.
const UNBOUNDED: f64 = SHEET / 2.0;
/// Corners this close together are merged, and a corner this close to an eighth of a unit is
/// snapped to it.
const WELD: f64 = 1e-5;
/// Normals this close are the same.
const SAME_NORMAL: f64 = 1e-9;
const LEAST_AREA: f64 = 1e-7;
const LEAST_VOLUME: f64 = 1e-7;

pub struct BrushSide<'a, 'b> {
    pub face: &'b Face<'a>,
    pub plane: Plane,
    /// The corners run counter-clockwise, seen from outside.
    pub corners: Vec<DVec3>,
}

/// The brush's faces, without repeated planes and planes that miss the brush. A brush that encloses
/// no volume has no faces.
pub fn sides<'a, 'b>(brush: &'b Brush<'a>, mut warn: impl FnMut(Fault)) -> Vec<BrushSide<'a, 'b>> {
    let mut sides: Vec<BrushSide> = Vec::new();
    for face in &brush.faces {
        let [a, b, c] = face.points;
        let across = (a - b).normalize_or_zero().cross((c - b).normalize_or_zero());
        let Some(normal) = across.try_normalize().filter(|_| across.length() > SAME_NORMAL) else {
            warn(Fault::at(face.line, "a face is dropped: its three points lie on one line"));
            continue;
        };
        let repeats = |side: &BrushSide| {
            side.plane.normal.abs_diff_eq(normal, SAME_NORMAL)
                && side.plane.height_of(b).abs() < WELD
        };
        if !sides.iter().any(repeats) {
            sides.push(BrushSide { face, plane: Plane::through(b, normal), corners: Vec::new() });
        }
    }
    for number in 0..sides.len() {
        sides[number].corners = polygon(&sides, number);
    }
    sides.retain(|side| {
        fan(&side.corners).map(|corners| area_normal(&corners).length()).sum::<f64>() > LEAST_AREA
    });
    let open = sides.iter().any(|side| {
        side.corners.iter().any(|corner| corner.distance(side.face.points[1]) > UNBOUNDED)
    });
    let fault = if open {
        "its planes do not close it; a face is missing"
    } else if sides.len() < 4 || !(LEAST_VOLUME..).contains(&volume(&sides)) {
        "its planes leave no space between them"
    } else {
        return sides;
    };
    warn(Fault::at(brush.line, format!("a brush is skipped: {fault}")));
    Vec::new()
}

fn polygon(sides: &[BrushSide], number: usize) -> Vec<DVec3> {
    let own = sides[number].plane;
    let centre = sides[number].face.points[1];
    let u = own.normal.any_orthonormal_vector() * SHEET;
    let v = own.normal.cross(u);
    let mut corners = vec![centre - u - v, centre + u - v, centre + u + v, centre - u + v];
    let mut kept = Vec::new();
    for (_, other) in sides.iter().enumerate().filter(|entry| entry.0 != number) {
        clip_by(&corners, &mut kept, |corner| other.plane.height_of(corner));
        std::mem::swap(&mut corners, &mut kept);
    }
    let snap = |part: f64| {
        Some((part * 8.0).round() / 8.0).filter(|round| (round - part).abs() < WELD).unwrap_or(part)
    };
    corners.iter_mut().for_each(|corner| *corner = corner.map(snap));
    corners.dedup_by(|a, b| a.abs_diff_eq(*b, WELD));
    if corners.len() > 1 && corners[0].abs_diff_eq(corners[corners.len() - 1], WELD) {
        corners.pop();
    }
    corners
}

fn volume(sides: &[BrushSide]) -> f64 {
    let apex = sides[0].corners[0];
    sides
        .iter()
        .flat_map(|side| fan(&side.corners))
        .map(|corners| area_normal(&corners).dot(corners[0] - apex) / 6.0)
        .sum()
}
