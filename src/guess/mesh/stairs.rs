//! Finding flights of steps by their shape alone, at any scale.

use std::ops::RangeInclusive;

use glam::DVec3;
use rayon::prelude::*;

use crate::geometry::{Corners, area_normal, centroid};
use crate::guess::rays::{LEVEL, Rays};
use crate::guess::samples::sample;

/// The most level faces that are tried as treads.
const TREADS: usize = 3000;
/// The ratio of a step's rise to its going, which is the depth of its tread.
const PITCH: RangeInclusive<f64> = 0.2..=1.25;
/// The steps of a flight differ by at most this share of their rise.
const UNEVENNESS: f64 = 0.12;
/// A flight's width and its headroom are at least these multiples of its rise.
const LEAST_WIDTH: f64 = 2.0;
const LEAST_HEADROOM: f64 = 5.0;

/// The rise at each tread that was found.
pub fn risers(rays: &Rays) -> Vec<f64> {
    let level = rays.triangles().filter_map(|corners| {
        let normal = area_normal(&corners);
        (normal.y * normal.y > LEVEL * LEVEL * normal.length_squared())
            .then(|| (corners, normal.y.abs().sqrt()))
    });
    let treads = sample(level.collect(), TREADS);
    treads.par_iter().filter_map(|(corners, _)| rise_at(rays, corners)).collect()
}

/// Takes a triangle as half of a tread, with one short edge across the flight, and looks for the
/// treads before and after it.
fn rise_at(rays: &Rays, corners: &Corners) -> Option<f64> {
    let mut edges = [0, 1, 2].map(|at| corners[(at + 1) % 3] - corners[at]);
    edges.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let centre = centroid(corners);
    let tries = [edges[1], edges[0]].into_iter().flat_map(|across| [across, -across]);
    tries.into_iter().find_map(|across| {
        let going = area_normal(corners).length() / across.length();
        let across = across.with_y(0.0).try_normalize()?;
        let onward = across.cross(DVec3::Y) * going;
        let height = |steps: f64, guess: f64, side: f64| {
            let above = guess + going * PITCH.end();
            let from = centre + onward * steps + across * side + DVec3::Y * above;
            let tread = rays.cast(from, DVec3::NEG_Y, 2.0 * going * PITCH.end())?;
            tread.is_level().then_some(above - tread.distance)
        };
        let rise = height(1.0, 0.0, 0.0).filter(|rise| PITCH.contains(&(rise / going)))?;
        let has_step = |steps: f64, side: f64| {
            height(steps, steps * rise, side * rise)
                .is_some_and(|found| (found - steps * rise).abs() < UNEVENNESS * rise)
        };
        let is_flight = has_step(2.0, 0.0)
            && has_step(-1.0, 0.0)
            && (has_step(1.0, LEAST_WIDTH) || has_step(1.0, -LEAST_WIDTH))
            && !rays.is_blocked(centre + DVec3::Y * rise / 100.0, DVec3::Y, LEAST_HEADROOM * rise);
        is_flight.then_some(rise)
    })
}
