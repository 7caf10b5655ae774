//! The width of the openings that a path goes through, at any angle.
//!
//! An opening is a level line between two obstacles that the path crosses. It is as short as it can
//! be made, and the circle on it is empty. So a line across a room's corner is no opening.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::sampled;
use crate::geometry::{Bounds, TriangleIndex, area_normal, centroid, clip_by, nearest_on_edge};

/// The path is looked from at this many points in the widest opening that is wanted.
const LOOKS: usize = 12;
/// In metres: an obstacle may reach this far into the circle on an opening.
const TOLERANCE: f64 = 0.004;
/// The ends of an opening are each moved to the point that is nearest to the other, this many times.
const ROUNDS: usize = 4;
/// A face whose normal is nearer than this to the vertical is a floor, if it is low enough.
const FLOOR_COSINE: f64 = 0.7;
const UPRIGHT_COSINE: f64 = 0.01;
/// In metres: the edges of floors are looked for this far over and under the feet, and a narrower crack
/// is no edge.
const FLOOR_RANGE: f64 = 0.2;
const WIDEST_CRACK: f64 = 0.045;

#[derive(Clone, Copy, Debug)]
pub struct Opening {
    pub width: f64,
    /// It is at the height of the path.
    pub middle: DVec3,
    /// The direction from one of its sides to the other, along X and Z.
    pub across: DVec2,
}

/// An obstacle's edge, seen from above.
type Edge = [DVec2; 2];

/// What a body cannot pass.
pub struct Obstacles {
    /// Whatever lies within this range of heights over its feet.
    pub band: Range<f64>,
    /// The edge of a floor, if it drops by more than this.
    pub drop: f64,
}

/// The narrowest opening of under `widest` metres along a path of the feet.
pub fn narrowest(
    index: &TriangleIndex,
    path: &[DVec3],
    Obstacles { band, drop }: &Obstacles,
    widest: f64,
) -> Option<Opening> {
    let (path, mut best) = (sampled(path, widest / LOOKS as f64), None::<Opening>);
    for (number, &feet) in path.iter().enumerate() {
        let near = &path[number.saturating_sub(2 * LOOKS)..(number + 2 * LOOKS).min(path.len())];
        let most = best.map_or(widest, |best| best.width);
        let (range, spacing) = (most + widest / LOOKS as f64, widest / LOOKS as f64);
        let mut edges = obstacles_around(index, feet, near, band, range);
        if drop.is_finite() {
            let is_aside =
                |edge: &Edge| !near.windows(2).any(|leg| cross(*edge, [leg[0].xz(), leg[1].xz()]));
            edges.extend(
                brinks_around(index, feet, *drop, range, spacing).into_iter().filter(is_aside),
            );
        }
        if let Some([left, right]) = opening_at(feet.xz(), &edges, near)
            && left.distance(right) < most - TOLERANCE / 10.0
        {
            let middle = left.midpoint(right).extend(feet.y).xzy();
            let (across, width) = (right - left).normalize_and_length();
            best = Some(Opening { width, middle, across });
        }
    }
    best
}

/// The edges of what lies within `range` metres of the feet, and would stop a body on the path `near`.
fn obstacles_around(
    index: &TriangleIndex,
    feet: DVec3,
    near: &[DVec3],
    band: &Range<f64>,
    range: f64,
) -> Vec<Edge> {
    let corner = |side: f64, lift: f64| feet + DVec3::new(side * range, lift, side * range);
    let space = Bounds::new(corner(-1.0, band.start), corner(1.0, band.end));
    let (mut edges, mut half, mut piece) = (Vec::new(), Vec::new(), Vec::new());
    index.for_each_near(space, |_, corners| {
        clip_by(corners, &mut half, |corner| space.min.y - corner.y);
        clip_by(&half, &mut piece, |corner| corner.y - space.max.y);
        let own = (0..piece.len()).map(|at| [piece[at].xz(), piece[(at + 1) % piece.len()].xz()]);
        let Some(nearest) = nearest_on(own.clone(), feet.xz(), |_| true) else { return };
        // The path may rise or fall before it comes to the piece, as it does on a stair.
        let by_distance = |a: &&DVec3, b: &&DVec3| {
            a.xz().distance_squared(nearest).total_cmp(&b.xz().distance_squared(nearest))
        };
        let there = near.iter().min_by(by_distance).map_or(feet.y, |there| there.y);
        let (bounds, normal) = (Bounds::of(piece.iter().copied()), area_normal(corners));
        let is_floor = normal.y.abs() > FLOOR_COSINE * normal.length()
            && bounds.min.y < there + band.start.midpoint(band.end);
        // Ground that is built of blocks has faces between them, under its surface.
        let is_buried = || {
            let (middle, out) =
                (centroid(&piece), normal.with_y(0.0).normalize_or_zero() * TOLERANCE);
            let over = [middle + out, middle - out].map(|side| side.with_y(space.max.y));
            bounds.max.y < space.max.y - TOLERANCE
                && normal.y.abs() < UPRIGHT_COSINE * normal.length()
                && over.iter().all(|&from| index.is_blocked(from, DVec3::NEG_Y, from.y - middle.y))
        };
        let is_in_band = bounds.max.y > there + band.start && bounds.min.y < there + band.end;
        if is_in_band && !is_floor && !is_buried() {
            edges.extend(own);
        }
    });
    edges
}

/// The edges of the floor within `range` metres of the feet, at which it drops by more than `drop`. Of
/// each edge, only the part within `length` of its nearest point is given.
fn brinks_around(
    index: &TriangleIndex,
    feet: DVec3,
    drop: f64,
    range: f64,
    length: f64,
) -> Vec<Edge> {
    let mut edges = Vec::new();
    let depth_at = |point: DVec3| {
        let hit =
            index.cast(point + DVec3::Y * FLOOR_RANGE, DVec3::NEG_Y, 2.0 * FLOOR_RANGE + drop);
        hit.map_or(f64::INFINITY, |hit| hit.distance - FLOOR_RANGE)
    };
    index.for_each_near(
        Bounds::around(feet, DVec3::new(range, FLOOR_RANGE, range)),
        |_, corners| {
            let normal = area_normal(corners);
            for side in (0..3).filter(|_| normal.y.abs() > FLOOR_COSINE * normal.length()) {
                let (from, (along, span)) = (
                    corners[side],
                    (corners[(side + 1) % 3] - corners[side]).normalize_and_length(),
                );
                let nearest = (feet - from).dot(along).clamp(0.0, span);
                let ends =
                    [-length, length].map(|by| from + along * (nearest + by).clamp(0.0, span));
                let (middle, out) = (
                    ends[0].midpoint(ends[1]),
                    along.cross(normal).with_y(0.0).normalize_or_zero(),
                );
                if (middle - feet).abs().cmple(DVec3::new(range, FLOOR_RANGE, range)).all()
                    && depth_at(middle + out * TOLERANCE) > drop + TOLERANCE / 4.0
                    && depth_at(middle + out * WIDEST_CRACK) > drop + WIDEST_CRACK / 4.0
                    && depth_at(middle - out * TOLERANCE).abs() < TOLERANCE
                {
                    edges.push(ends.map(|end| end.xz()));
                }
            }
        },
    );
    edges
}

/// The two ends of the opening that is found from one point of a path.
fn opening_at(point: DVec2, edges: &[Edge], path: &[DVec3]) -> Option<[DVec2; 2]> {
    let nearest = |to: DVec2| nearest_on(edges.iter().copied(), to, |_| true);
    let opposite = |end: DVec2| {
        let is_across =
            |other| path.windows(2).any(|leg| cross([end, other], [leg[0].xz(), leg[1].xz()]));
        nearest_on(edges.iter().copied(), end, is_across)
    };
    let mut ends = [point, nearest(point)?];
    for _ in 0..ROUNDS {
        ends = [ends[1], opposite(ends[1])?];
    }
    let (middle, radius) = (ends[0].midpoint(ends[1]), ends[0].distance(ends[1]) / 2.0);
    (nearest(middle)?.distance(middle) > radius - TOLERANCE).then_some(ends)
}

/// Each edge has one point that is nearest to `to`. This gives the nearest of those that `suits` picks.
fn nearest_on(
    edges: impl Iterator<Item = Edge>,
    to: DVec2,
    suits: impl Fn(DVec2) -> bool,
) -> Option<DVec2> {
    edges.map(|edge| nearest_on_edge(edge, to)).fold(None, |best, point| {
        let is_nearer = |best: DVec2| point.distance_squared(to) < best.distance_squared(to);
        if best.is_none_or(is_nearer) && suits(point) { Some(point) } else { best }
    })
}

/// Whether a leg of a path crosses a line between the line's ends.
fn cross(line: Edge, leg: Edge) -> bool {
    let side = |[from, to]: Edge, point: DVec2| (to - from).perp_dot(point - from);
    (side(line, leg[0]) < 0.0) != (side(line, leg[1]) < 0.0)
        && side(leg, line[0]) * side(leg, line[1]) < 0.0
}
