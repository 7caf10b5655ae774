//! Thins a scan to an even density, and measures its spacing and noise.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::cubes::thin;
use super::neighbours::{NEIGHBOURS, Neighbours, ScanSample, Spread, spacing_within};

/// Samples are merged within cubes that are this many metres wide, which is about one cell of the
/// layers.
pub const PITCH: f32 = 0.045;
/// A noisy scan's cubes are this many times as wide as its noise, so that a surface is one sample
/// thick.
const PITCH_IN_NOISES: f32 = 3.0;
/// Noise widens the cubes to at most this many metres. Wider cubes would blur a stair into a ramp.
const NOISY_PITCH: f32 = 0.08;
/// Spacing and noise are measured at about `PROBES` places, by fitting a plane to the
/// `NOISE_NEIGHBOURS` samples nearest to each.
const PROBES: usize = 2000;
const NOISE_NEIGHBOURS: usize = 48;
/// The noise is this quantile of the probes' thicknesses. It is low, as corners and clutter are
/// thick too.
const FLAT_SHARE: f32 = 0.35;
/// The noise is kept within these bounds, in metres. Even a clean scan has flaws as large as the
/// first, and a thickness above the second comes from the scene's shape.
const LEAST_NOISE: f32 = 0.005;
const MOST_NOISE: f32 = 0.03;

pub struct Thinned {
    pub samples: Neighbours,
    pub spacing: f32,
    pub noise: f32,
}

impl Thinned {
    /// Spacing and noise are measured at `probes`, which lie mostly where the scan is densest.
    pub fn new(samples: Vec<ScanSample>, probes: &[Vec3]) -> Self {
        let thinned = Self::measured(samples, probes);
        let pitch = (PITCH_IN_NOISES * thinned.noise).min(NOISY_PITCH);
        if pitch < 1.2 * PITCH.max(thinned.spacing) {
            return thinned;
        }
        let coarser = thin(thinned.samples.all(), |&sample| [sample], pitch);
        Self::measured(coarser, probes)
    }

    fn measured(samples: Vec<ScanSample>, probes: &[Vec3]) -> Self {
        let samples = Neighbours::new(samples);
        let (spacings, noises): (Vec<_>, Vec<_>) = probes
            .par_iter()
            .filter_map(|&probe| {
                let near = samples.nearest::<NOISE_NEIGHBOURS>(probe)?;
                let places = near.map(|(_, number)| samples.all()[number as usize].at - probe);
                Some((spacing_within(near[NEIGHBOURS].0), Spread::of(&places).thickness))
            })
            .unzip();
        let spacing = quantile(spacings, 0.5).unwrap_or(PITCH);
        let noise = quantile(noises, FLAT_SHARE).unwrap_or(0.0).clamp(LEAST_NOISE, MOST_NOISE);
        Self { samples, spacing, noise }
    }
}

pub fn quantile(mut values: Vec<f32>, share: f32) -> Option<f32> {
    let at = ((values.len() as f32 * share) as usize).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(at, f32::total_cmp).1)
}

/// An evenly strided selection of the points, relative to `anchor`.
pub fn probes(points: &[DVec3], anchor: DVec3) -> Vec<Vec3> {
    points
        .iter()
        .step_by(points.len() / PROBES + 1)
        .map(|&point| (point - anchor).as_vec3())
        .collect()
}
