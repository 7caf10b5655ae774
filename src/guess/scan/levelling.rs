//! The directions that a scan's floors and walls face.

use glam::Vec3;

use super::outline::{GROUND, Outline, SAMPLES_ACROSS};
use crate::scan::Spread;

/// The floors' direction is the mean of the normals within each of these angles in turn, in degrees.
const CONES: [f32; 3] = [16.0, 10.0, 6.0];
/// A plane is then fitted to the main floor, within each of these thicknesses in turn, in sample spacings.
const BANDS: [f32; 4] = [3.0, 1.5, 0.8, 0.4];
/// A wall leans by less than this many degrees.
const PLUMB: f32 = 3.0;
/// Ground is a hillside, and is not levelled, if its largest plane has less than this share of the samples.
const LEAST_FLAT: f32 = 0.04;
/// The main directions are looked for among this many normals.
const NORMALS: usize = 600;

fn is_within(degrees: f32, normal: Vec3, axis: Vec3) -> bool {
    normal.dot(axis).abs() > degrees.to_radians().cos()
}

/// The three directions that most surfaces face. One of them is the floors', in one sense or the other.
pub fn main_directions(outline: &Outline) -> Vec<Vec3> {
    let some = outline.samples.iter().step_by(outline.samples.len() / NORMALS + 1);
    let mut left = Vec::from_iter(some.map(|it| it.normal).filter(|&normal| normal != Vec3::ZERO));
    let commonest = || {
        let alike =
            |&&axis: &&Vec3| left.iter().filter(|&&it| is_within(CONES[1], it, axis)).count();
        let axis = *left.iter().max_by_key(alike)?;
        left.retain(|&normal| !is_within(2.0 * GROUND, normal, axis));
        Some(axis)
    };
    std::iter::from_fn(commonest).take(3).collect()
}

/// The exact direction of the floors that face roughly along `rough`, if they are flat. On a sloping street
/// the houses stand upright, so it must not leave fewer walls plumb than the file's own `axis` does.
pub fn floors_along(outline: &Outline, rough: Vec3, axis: Vec3) -> Option<Vec3> {
    let normals = || outline.samples.iter().map(|sample| sample.normal);
    let by_normals = CONES.iter().fold(rough, |axis, &cone| {
        let within = normals().filter(|&normal| is_within(cone, normal, axis));
        within.map(|normal| normal * normal.dot(axis).signum()).sum::<Vec3>().normalize_or(axis)
    });
    // Single normals are noisy. A plane that is fitted to the whole of a floor is far more exact.
    let level = outline.samples.iter().filter(|it| is_within(GROUND, it.normal, by_normals));
    let level = Vec::from_iter(level.map(|it| it.at));
    let (floors, flat) = BANDS.iter().fold((by_normals, 0), |(axis, _), band| {
        let plane = fullest_band(&level, axis, band / SAMPLES_ACROSS);
        let normal = Spread::of(&plane).normal;
        let agrees = is_within(CONES[2], normal, by_normals);
        (if agrees { normal * normal.dot(rough).signum() } else { axis }, plane.len())
    });
    let flat = flat as f32 / outline.samples.len() as f32;
    let keeps_walls = plumb(outline, axis) <= 1.1 * plumb(outline, floors) + flat / 50.0;
    (flat > LEAST_FLAT && keeps_walls).then(|| floors.normalize())
}

/// The share of the samples that are on plumb walls, if this way is up.
pub fn plumb(outline: &Outline, up: Vec3) -> f32 {
    outline.share(|it| it.normal != Vec3::ZERO && !is_within(90.0 - PLUMB, it.normal, up))
}

/// The most points that lie within `thickness` of each other along an axis.
fn fullest_band(points: &[Vec3], axis: Vec3, thickness: f32) -> Vec<Vec3> {
    let mut points = points.to_vec();
    points.sort_unstable_by(|a, b| a.dot(axis).total_cmp(&b.dot(axis)));
    let end =
        |first: usize| points.partition_point(|at| (*at - points[first]).dot(axis) <= thickness);
    let fullest =
        (0..points.len()).step_by(8).map(|first| first..end(first)).max_by_key(|band| band.len());
    points[fullest.unwrap_or_default()].to_vec()
}
