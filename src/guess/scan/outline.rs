//! A coarse outline of a scan, which needs no scale.

use glam::{DQuat, IVec2, Quat, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::formats::cloud::Cloud;
use crate::geometry::middle;
use crate::scan::{Neighbours, ScanSample, Spread, quantile, thin};

/// The outline is made from at most this many points, and has this many samples across the scan's bulk.
const POINTS: usize = 300_000;
pub const SAMPLES_ACROSS: f32 = 110.0;
/// The bulk is the box that leaves out this share of the points at each end of each axis.
const OUTLYING: f32 = 0.02;
/// A trainer paints the distance on a backdrop. It begins this many times farther from the middle than
/// half of the splats lie.
const BACKDROP: f32 = 4.0;
/// A sample's normal is fitted to this many neighbours.
const NEAR: usize = 12;
/// Ground slopes by less than this many degrees.
pub const GROUND: f32 = 25.0;

/// A place, and the normal of the surface there. A corner or a bush has no single normal, and gets zero.
#[derive(Clone, Copy)]
pub struct Sample {
    pub at: Vec3,
    pub normal: Vec3,
}

impl Sample {
    pub fn is_level(&self) -> bool {
        self.normal.y.abs() > GROUND.to_radians().cos()
    }
}

/// Places are from the scan's middle, as shares of `across`.
pub struct Outline {
    pub samples: Vec<Sample>,
    /// The file's own origin, which is often where the scanner first stood.
    pub origin: Vec3,
    /// The longest side of the bulk, in the file's units.
    pub across: f64,
}

impl Outline {
    pub fn of(cloud: &Cloud) -> Self {
        let (centre, count) = (middle(cloud.without_sky()), cloud.without_sky().len());
        let some = (0..count).step_by(count / POINTS + 1);
        let solid = some.filter(|&at| cloud.colours.get(at).is_none_or(|colour| colour[3] > 64));
        let mut points = Vec::from_iter(solid.map(|at| (cloud.points[at] - centre).as_vec3()));
        if !cloud.splats.is_empty() {
            let half = quantile(points.iter().map(|at| at.length()).collect(), 0.5).unwrap_or(0.0);
            points.retain(|at| at.length() <= BACKDROP * half);
        }
        let [min, max] = bulk(points.iter().copied());
        let across = (max - min).max_element().max(f32::MIN_POSITIVE);
        let margin = (max - min) / 4.0 + across / SAMPLES_ACROSS;
        let within = points.into_iter().filter(|&at| at == at.clamp(min - margin, max + margin));
        let samples = within.map(|at| ScanSample { at: at / across, weight: 1.0 });
        let tree = Neighbours::new(thin(
            &Vec::from_iter(samples),
            |&sample| [sample],
            SAMPLES_ACROSS.recip(),
        ));
        let samples = tree.all().par_iter().filter_map(|sample| {
            let near = tree.nearest::<NEAR>(sample.at)?;
            let plane = Spread::of(&near.map(|(_, number)| tree.all()[number as usize].at));
            let normal =
                if plane.thickness < plane.width / 3.0 { plane.normal } else { Vec3::ZERO };
            // A stray has no normal and no near neighbours either, and is dropped.
            (near[NEAR - 1].0.sqrt() < 4.0 / SAMPLES_ACROSS || normal != Vec3::ZERO)
                .then_some(Sample { at: sample.at, normal })
        });
        Self {
            samples: samples.collect(),
            origin: -centre.as_vec3() / across,
            across: across.into(),
        }
    }

    pub fn turned(&self, turn: DQuat) -> Self {
        let turn: Quat = turn.as_quat();
        let turned = |it: &Sample| Sample { at: turn * it.at, normal: turn * it.normal };
        Self {
            samples: self.samples.iter().map(turned).collect(),
            origin: turn * self.origin,
            ..*self
        }
    }

    /// The sides of the bulk.
    pub fn size(&self) -> Vec3 {
        let [min, max] = bulk(self.samples.iter().map(|sample| sample.at));
        max - min
    }

    /// The share of the samples that pass a test.
    pub fn share(&self, test: impl Fn(&Sample) -> bool) -> f32 {
        self.samples.iter().filter(|sample| test(sample)).count() as f32
            / self.samples.len().max(1) as f32
    }

    /// The usual height of a storey in the file's units, if at least a fifth of the floor is roofed.
    /// The outline must be upright.
    pub fn storey(&self) -> Option<f64> {
        let mut columns = FxHashMap::<IVec2, Vec<f32>>::default();
        for Sample { at, .. } in self.samples.iter().filter(|sample| sample.is_level()) {
            let column = (at.xz() * SAMPLES_ACROSS / 3.0).floor().as_ivec2();
            columns.entry(column).or_default().push(at.y);
        }
        let gaps = columns.values_mut().filter_map(|heights| {
            heights.sort_by(f32::total_cmp);
            let widest = heights.windows(2).map(|two| two[1] - two[0]).reduce(f32::max);
            widest.filter(|&gap| gap > 3.0 / SAMPLES_ACROSS)
        });
        let gaps = Vec::from_iter(gaps);
        let storey = (5 * gaps.len() > columns.len()).then(|| quantile(gaps, 0.6))??;
        Some(f64::from(storey) * self.across)
    }
}

/// The lowest and the highest corner of the bulk.
fn bulk(points: impl Iterator<Item = Vec3> + Clone) -> [Vec3; 2] {
    [OUTLYING, 1.0 - OUTLYING].map(|share| {
        let end = |axis: usize| quantile(points.clone().map(|at| at[axis]).collect(), share);
        Vec3::from([0, 1, 2].map(|axis| end(axis).unwrap_or(0.0)))
    })
}
