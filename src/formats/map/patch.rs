//! Quake 3's curved surfaces, cut into triangles.

use glam::{DVec2, DVec3};

use super::entity::BezierPatch;
use crate::formats::builder::PolygonCorner;

/// How far a flat piece may stray from the curve, in file units.
const TOLERANCE: f64 = 0.5;
const MAX_PIECES: usize = 8;

type Point = (DVec3, DVec2);

/// All the curves in a row or column are cut into the same number of pieces, so the surface has no
/// cracks.
pub fn triangles(patch: &BezierPatch) -> Vec<[PolygonCorner; 3]> {
    let grid = refine(&transposed(&refine(&patch.rows)));
    let corner = |row: usize, column: usize| -> PolygonCorner {
        (grid[row][column].0, grid[row][column].1.as_vec2().into())
    };
    let quads = (1..grid.len()).flat_map(|row| (1..grid[0].len()).map(move |column| (row, column)));
    let triangles = quads.flat_map(|(row, column)| {
        let [a, b, c, d] =
            [(1, 1), (1, 0), (0, 0), (0, 1)].map(|(up, left)| corner(row - up, column - left));
        [[a, b, c], [a, c, d]]
    });
    triangles.filter(|[a, b, c]| (b.0 - a.0).cross(c.0 - a.0) != DVec3::ZERO).collect()
}

/// Replaces each row's control points by points on its curves.
fn refine(rows: &[Vec<Point>]) -> Vec<Vec<Point>> {
    let mut refined: Vec<_> = rows.iter().map(|row| vec![row[0]]).collect();
    for start in (0..rows[0].len() - 2).step_by(2) {
        let bulge = |row: &Vec<Point>| {
            row[start + 1].0.distance(row[start].0.midpoint(row[start + 2].0)) / 2.0
        };
        let pieces = ((rows.iter().map(bulge).fold(0.0, f64::max) / TOLERANCE).sqrt().ceil()
            as usize)
            .clamp(1, MAX_PIECES);
        for (row, out) in rows.iter().zip(&mut refined) {
            out.extend((1..=pieces).map(|piece| {
                let t = piece as f64 / pieces as f64;
                let mix = |a: Point, b: Point| (a.0.lerp(b.0, t), a.1.lerp(b.1, t));
                mix(mix(row[start], row[start + 1]), mix(row[start + 1], row[start + 2]))
            }));
        }
    }
    refined
}

fn transposed(rows: &[Vec<Point>]) -> Vec<Vec<Point>> {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}
