//! Judges from its neighbours whether each sample is a floor, an obstacle or a stray.
//!
//! A floor is any surface gentle enough to stand on, from whichever side it was seen. "The radius"
//! below is the distance from a sample to the farthest of its 16 neighbours.

use glam::{Vec3, Vec3Swizzles};
use rayon::prelude::*;
use wide::f32x16;

use super::neighbours::{NEIGHBOURS, Near, Spread, spacing_within};
use super::samples::Thinned;

/// Samples are level with each other if their heights are within `LEVEL_NOISES` times the noise, or
/// within `LEVEL_METRES`.
const LEVEL_NOISES: f32 = 2.5;
const LEVEL_METRES: f32 = 0.025;
/// That tolerance is at most this share of the radius. A thicker slice of a wall would look like a
/// floor.
const LEVEL_SLICE: f32 = 0.3;
/// A stair's tread holds at least this many of a sample's neighbours. A level slice of a wall holds
/// fewer.
const FEWEST_LEVEL_SAMPLES: usize = 6;
/// This many of the 16 neighbours count as a majority.
const MAJORITY: usize = 9;
/// A floor's samples spread both ways, with a standard deviation of at least this share of the radius.
const LEVEL_WIDTH: f32 = 0.17;
/// A sample belongs to a wall if a higher neighbour is within this share of the radius to its side.
const OVERHEAD_RADIUS: f32 = 0.35;
/// Neighbours that are thicker than this share of the radius fill a volume, and lie on no surface.
const CLOUDY_THICKNESS: f32 = 0.22;
/// Neighbours lie on a plane if they are no thicker than this many times the noise.
const PLANE_NOISES: f32 = 1.5;
/// The least vertical part of a floor's normal, which is a slope of 47 degrees.
const LEAST_NORMAL_Y: f32 = 0.68;
/// Where the spacing is over this many times the usual, a sample is a stray unless it lies on a
/// plane or a line.
const SPARSE_SPACINGS: f32 = 3.0;
/// Such a plane or line may be as thick as this share of the radius.
const SPARSE_THICKNESS: f32 = 0.1;
/// A sample touches each of its `LINKS` nearest neighbours that is within `LINK_SPACINGS` times the
/// spacing.
const LINK_SPACINGS: f32 = 1.8;
const LINKS: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SampleRole {
    Floor,
    Obstacle,
    /// A part of a smooth slope that is too steep to be a floor.
    Bank,
    #[default]
    Stray,
    /// A stray that is too far from the rest of the scan to be a part of any wall.
    Far,
}

/// How a sample's neighbours lie.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    Flat,
    Rough,
    #[default]
    Cloudy,
}

#[derive(Clone, Default)]
pub struct Judged {
    pub role: SampleRole,
    pub shape: Shape,
    /// The sample's position, moved onto its neighbours' surface if they have a clear one.
    pub at: Vec3,
    /// The samples' spacing and the surface's normal. Both are zero if the sample lies too far from
    /// its neighbours.
    pub spacing: f32,
    pub normal: Vec3,
    /// The indices of the samples that this one touches. Its own index fills the unused places.
    pub links: [u32; LINKS],
}

/// Judges every sample, and keeps their order.
pub fn judge_all(thinned: &Thinned) -> Vec<Judged> {
    let samples = thinned.samples.all();
    let mut judged = thinned.samples.map_all(|sample, near| judge(sample.at, near, thinned));
    let spacings = Vec::from_iter(judged.iter().map(|one| one.spacing));
    judged.par_iter_mut().enumerate().for_each(|(number, one)| {
        one.links = one.links.map(|other| {
            let reach = LINK_SPACINGS * one.spacing.min(spacings[other as usize]);
            let apart = samples[number].at.distance_squared(samples[other as usize].at);
            if apart < reach * reach { other } else { number as u32 }
        });
    });
    judged
}

fn judge(at: Vec3, near: Option<[Near; NEIGHBOURS + 1]>, thinned: &Thinned) -> Judged {
    let stray = Judged { at, ..Judged::default() };
    let Some(near) = near else { return stray };
    let around: [_; NEIGHBOURS] =
        std::array::from_fn(|other| thinned.samples.all()[near[other + 1].1 as usize].at - at);
    let (radius, spacing) = (near[NEIGHBOURS].0.sqrt(), spacing_within(near[NEIGHBOURS].0));
    let (plane, noise) = (Spread::of(&around), thinned.noise);
    let to_plane = plane.normal.dot(plane.mean);
    let is_sparse = spacing > SPARSE_SPACINGS * thinned.spacing;
    let is_flat = plane.thickness < PLANE_NOISES * noise && plane.is_sheet();
    let is_alone = near[2].0.sqrt() > 2.0 * thinned.spacing && to_plane.abs() > 0.5 * radius;
    if is_alone
        || is_sparse && plane.thickness.max(to_plane.abs() / 2.0) > SPARSE_THICKNESS * radius
    {
        return stray;
    }
    let tolerance = (LEVEL_NOISES * noise).max(LEVEL_METRES).min(LEVEL_SLICE * radius);
    let is_gentle = plane.normal.y.abs() > LEAST_NORMAL_Y && plane.width > LEVEL_WIDTH * radius;
    let is_cloudy = plane.thickness > CLOUDY_THICKNESS * radius;
    let is_top = |height: f32| {
        !around.iter().any(|other| {
            other.y > height + tolerance
                && other.xz().length_squared() < (OVERHEAD_RADIUS * radius).powi(2)
        })
    };
    // Where most of the neighbours lie on one floor, the sample is on that floor or on the foot of
    // a wall.
    let lanes = [0, 1, 2].map(|axis| f32x16::from(around.map(|other| other[axis])));
    let main = level_height(&lanes, median(lanes[1]), tolerance, radius)
        .filter(|level| level.1 >= MAJORITY);
    let on_main = main.filter(|level| level.0.abs() < 2.0 * tolerance);
    let level = on_main.or_else(|| level_height(&lanes, 0.0, tolerance, radius));
    let level = level.map(|level| level.0).filter(|&height| is_top(height));
    let (role, shift) = match level {
        Some(height) => (SampleRole::Floor, Vec3::Y * height),
        None if main.is_some() && !is_flat => (SampleRole::Obstacle, Vec3::ZERO),
        None if is_flat && is_gentle => (SampleRole::Floor, plane.normal * to_plane),
        None if is_flat => (SampleRole::Obstacle, plane.normal * to_plane),
        None if is_gentle && !is_cloudy && is_top(0.0) => (SampleRole::Floor, Vec3::ZERO),
        None => (SampleRole::Obstacle, Vec3::ZERO),
    };
    let links = std::array::from_fn(|other| near[other + 1].1);
    let shape = match (is_cloudy, is_flat) {
        (true, _) => Shape::Cloudy,
        (_, true) => Shape::Flat,
        _ => Shape::Rough,
    };
    Judged { role, shape, at: at + shift, spacing, normal: plane.normal, links }
}

/// The upper of the two middle values, which is the greatest that has at most half of them under it.
fn median(values: f32x16) -> f32 {
    let is_over = |&other: &f32| values.simd_gt(f32x16::splat(other)) & f32x16::ONE;
    let under = values.as_array().iter().map(is_over).fold(f32x16::ZERO, |sum, over| sum + over);
    let lower = under
        .simd_le(f32x16::splat((NEIGHBOURS / 2) as f32))
        .select(values, f32x16::splat(f32::MIN));
    lower.to_array().into_iter().fold(f32::MIN, f32::max)
}

/// Looks for a level surface close to the height `near`, and returns its height and its number of
/// samples. On a stair no one plane fits the neighbours, but those on the sample's own tread lie at
/// one height and spread in both directions.
fn level_height(
    &[x, y, z]: &[f32x16; 3],
    near: f32,
    tolerance: f32,
    radius: f32,
) -> Option<(f32, usize)> {
    // The sample itself lies at the origin, and counts too if it is in the slice.
    let slice = |height: f32| {
        let (members, own) = (
            (y - height).abs().simd_lt(f32x16::splat(tolerance)),
            f32::from(height.abs() < tolerance),
        );
        let count = (members & f32x16::ONE).reduce_add() + own;
        (
            move |values: f32x16, own_value: f32| {
                ((members & values).reduce_add() + own * own_value) / count
            },
            count as usize,
        )
    };
    let (mean, count) = slice(slice(near).0(y, 0.0));
    let centre = Vec3::new(mean(x, 0.0), mean(y, 0.0), mean(z, 0.0));
    let (x, z) = (x - centre.x, z - centre.z);
    let [xx, zz] = [mean(x * x, centre.x * centre.x), mean(z * z, centre.z * centre.z)];
    let xz = mean(x * z, centre.x * centre.z);
    let narrower = (xx + zz) / 2.0 - ((xx - zz).powi(2) / 4.0 + xz * xz).sqrt();
    (count >= FEWEST_LEVEL_SAMPLES && narrower > (LEVEL_WIDTH * radius).powi(2))
        .then_some((centre.y, count))
}
