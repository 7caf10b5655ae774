//! The part of a scene that matters, without a sky dome, an endless ground or a stray triangle.

use glam::DVec3;

use super::tally::Tally;
use crate::geometry::{Bounds, Corners};

/// The most triangles that are looked at.
const LOOKS: usize = 20_000;
/// What begins this many times farther out than all the rest ends is a backdrop.
const GAP: f64 = 5.0;

pub fn bounds(triangles: &[Corners]) -> Bounds {
    let corners = || triangles.iter().step_by(triangles.len() / LOOKS + 1).flatten();
    let median = |axis: usize| Tally::from_iter(corners().map(|at| (at[axis], 1.0))).quantile(0.5);
    let centre = DVec3::from([0, 1, 2].map(|axis| median(axis).unwrap_or_default()));
    let mut distances = Vec::from_iter(corners().map(|corner| corner.distance(centre)));
    distances.sort_by(f64::total_cmp);
    let outer = &distances[distances.len() / 2..];
    let gap = outer.windows(2).rfind(|pair| pair[0] > 0.0 && pair[1] > GAP * pair[0]);
    let radius =
        gap.map_or(outer.last().map_or(0.0, |last| last * GAP), |pair| pair[0].midpoint(pair[1]));
    Bounds::of(
        triangles
            .iter()
            .flatten()
            .copied()
            .filter(|at| at.distance_squared(centre) <= radius * radius),
    )
}
