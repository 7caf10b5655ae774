//! Thins a scan to an even density, and measures its spacing and noise.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::neighbours::{NEIGHBOURS, Neighbours, ScanSample, Spread, spacing_within};

/// Samples are merged within cubes that are this many metres wide, which is about one cell of the
/// layers.
pub const PITCH: f32 = 0.045;
/// A noisy scan's cubes are this many times as wide as its noise, so that a surface is one sample
/// thick.
const PITCH_IN_NOISES: f32 = 3.0;
/// Noise widens the cubes to at most this many metres. Wider cubes would blur a stair into a ramp.
const NOISY_PITCH: f32 = 0.08;
/// Past this many samples the cubes grow, which bounds time and memory.
const MOST_SAMPLES: usize = 3_000_000;
/// Samples more than this many metres from the scan's middle are dropped: there an `f32` steps by 2 mm.
const FARTHEST: f32 = 30_000.0;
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
        let coarser = thin(thinned.samples.all().iter().copied(), pitch);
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

/// Merges the samples in each cube into one sample at their weighted mean.
pub fn thin(samples: impl Iterator<Item = ScanSample>, pitch: f32) -> Vec<ScanSample> {
    let mut cubes = Cubes { pitch, ..Cubes::default() };
    samples.filter(|sample| sample.at.abs().max_element() < FARTHEST).for_each(|sample| {
        cubes.add(sample);
        if cubes.samples.len() > MOST_SAMPLES {
            let coarser = Cubes { pitch: cubes.pitch * 1.5, ..Cubes::default() };
            let finer = std::mem::replace(&mut cubes, coarser).samples;
            finer.into_iter().for_each(|sample| cubes.add(sample));
        }
    });
    cubes.samples
}

#[derive(Default)]
struct Cubes {
    pitch: f32,
    numbers: FxHashMap<u64, u32>,
    samples: Vec<ScanSample>,
}

impl Cubes {
    fn add(&mut self, sample: ScanSample) {
        let next = self.samples.len() as u32;
        // Within `FARTHEST`, each of a cube's three coordinates fits in 21 bits.
        let cube = (sample.at.as_dvec3() / f64::from(self.pitch) + f64::from(1 << 20)).as_u64vec3();
        let cube = cube.x << 42 | cube.y << 21 | cube.z;
        match self.samples.get_mut(*self.numbers.entry(cube).or_insert(next) as usize) {
            Some(mean) => {
                mean.weight += sample.weight;
                mean.at += (sample.at - mean.at) * (sample.weight / mean.weight);
            }
            None => self.samples.push(sample),
        }
    }
}
