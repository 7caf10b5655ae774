//! Splats as samples: each spreads its opacity times its area over the cubes that it covers.

use std::f32::consts::TAU;

use glam::{DVec3, Vec3};

use super::neighbours::ScanSample;
use super::samples::{Density, PITCH, Thinned, probes, quantile, thin};
use crate::formats::cloud::{Cloud, Splat};

/// A splat is haze if it is fainter than this, or if its least or greatest deviation is over so many metres.
const FAINT: f32 = 0.08;
const THICKEST: f32 = 0.06;
const LONGEST: f32 = 1.0;
/// Large splats are a backdrop, such as the view from a window, where they are under this share of the usual density.
const BACKDROP: f32 = 0.03;
/// It is sampled out to this many deviations, in up to so many steps each way.
const REACH: f32 = 1.5;
const MOST_STEPS: i32 = 3;
/// The share of a cube's face that must be opaque.
const LEAST_COVER: f32 = 0.4;
/// A trainer leaves plain floors thin, so a splat that lies flat counts this many times.
const LYING: f32 = 3.0;
/// It lies flat if its height is under this share of its width.
const FLAT: f32 = 0.4;

/// With the places of those that are haze.
pub fn sample(cloud: &Cloud, anchor: DVec3) -> (Thinned, Vec<Vec3>) {
    let (mut haze, density) = (Vec::new(), Density::of(&cloud.points));
    let splats = cloud.points.iter().zip(&cloud.splats).zip(&cloud.colours);
    let solid = splats.filter_map(|((&centre, splat), colour)| {
        let is_backdrop = splat.sigma.max_element() > PITCH && density.at(centre) < BACKDROP;
        let (centre, opacity) = ((centre - anchor).as_vec3(), f32::from(colour[3]) / 255.0);
        let is_haze = is_backdrop
            || opacity < FAINT
            || splat.sigma.min_element() > THICKEST
            || splat.sigma.max_element() > LONGEST;
        haze.extend(is_haze.then_some(centre));
        (!is_haze).then(|| spread(centre, splat, opacity))
    });
    let mut samples = thin(solid.flatten().filter(|sample| sample.weight > 0.0), PITCH);
    // Where small splats leave every surface full of holes, the best cover that there is counts as whole.
    let best = quantile(samples.iter().map(|sample| sample.weight).collect(), 0.9).unwrap_or(0.0);
    let least = LEAST_COVER * best.min(PITCH * PITCH);
    samples.retain(|sample| sample.weight >= least);
    (Thinned::new(samples, &probes(&cloud.points, anchor)), haze)
}

fn spread(centre: Vec3, splat: &Splat, opacity: f32) -> impl Iterator<Item = ScanSample> + use<> {
    let thinnest = splat.sigma.min_position();
    let (axes, sides) = (splat.axes(), [(thinnest + 1) % 3, (thinnest + 2) % 3]);
    let [(long, rows), (wide, files)] = sides.map(|axis| {
        let steps = ((REACH * splat.sigma[axis] / PITCH) as i32).min(MOST_STEPS);
        (axes[axis], steps)
    });
    // In deviations, the middles of equal strips.
    let strips =
        |steps: i32| (-steps..=steps).map(move |at| REACH * at as f32 / (steps as f32 + 0.5));
    let density = |at: f32| (-at * at / 2.0).exp();
    let total = strips(rows).map(density).sum::<f32>() * strips(files).map(density).sum::<f32>();
    let height = Vec3::from(axes.map(|axis| axis.y)).length();
    let lies_flat = height < FLAT * splat.sigma[sides[0]].min(splat.sigma[sides[1]]);
    let area = TAU * splat.sigma[sides[0]] * splat.sigma[sides[1]] / total;
    // The samples of a large splat lie far apart, and each covers no more than its own cube.
    let weight = opacity * area.min(2.0 * PITCH * PITCH) * if lies_flat { LYING } else { 1.0 };
    strips(rows).flat_map(move |u| {
        let sample = move |v: f32| ScanSample {
            at: centre + long * u + wide * v,
            weight: weight * density(u) * density(v),
        };
        strips(files).map(sample)
    })
}
