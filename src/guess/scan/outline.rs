//! Which way is up in a scan, and how it leans, from a coarse outline that needs no scale.

use glam::{DQuat, DVec2, IVec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::formats::cloud::Cloud;
use crate::geometry::{UP_AXES, Up, middle};
use crate::scan::{Neighbours, ScanSample, Spread, quantile, thin};

/// The outline is made from at most this many points, and has this many samples across the scan's bulk.
const POINTS: usize = 300_000;
const SAMPLES_ACROSS: f32 = 110.0;
/// The bulk is the box that leaves out this share of the points at each end of each axis.
const OUTLYING: f32 = 0.02;
/// A sample's normal is fitted to this many neighbours.
const NEAR: usize = 12;
/// The floors' direction is the mean of the normals within each of these angles in turn, in degrees.
const CONES: [f32; 3] = [16.0, 10.0, 6.0];
/// A plane is then fitted to the main floor, within each of these thicknesses in turn, in sample spacings.
const BANDS: [f32; 4] = [3.0, 1.5, 0.8, 0.4];
/// A lean of this many degrees is levelled.
const TILTS: std::ops::Range<f32> = 0.15..12.0;
/// A lean is rounded to this many parts of a degree, so that it reads well as a flag.
const DEGREE_PARTS: f64 = 1000.0;
/// Ground slopes by less than this many degrees, and a wall leans by less than this many.
const GROUND: f32 = 25.0;
const PLUMB: f32 = 3.0;
/// Ground is a hillside, and is not levelled, if its largest plane has less than this share of the samples.
const LEAST_FLAT: f32 = 0.04;
/// Heights are counted in this many bins.
const BINS: usize = 48;
/// A bin holds a floor or a ceiling if it has this share of the level samples of the fullest bin.
const MAJOR: f32 = 0.3;
/// The best axis is doubtful unless it beats the next by this much.
const CLEAR_LEAD: f32 = 0.25;

pub struct Outline {
    /// Each sample's place and normal. Places are from the scan's middle, as shares of `across`.
    samples: Vec<(Vec3, Vec3)>,
    /// The longest side of the bulk, in the file's units.
    pub across: f64,
    are_splats: bool,
}

impl Outline {
    pub fn of(cloud: &Cloud) -> Self {
        let (centre, stride) = (middle(&cloud.points), cloud.points.len() / POINTS + 1);
        let some = (0..cloud.points.len()).step_by(stride);
        let solid = some.filter(|&at| cloud.colours.get(at).is_none_or(|colour| colour[3] > 64));
        let points = Vec::from_iter(solid.map(|at| (cloud.points[at] - centre).as_vec3()));
        let [min, max] = [OUTLYING, 1.0 - OUTLYING].map(|share| {
            let end = |axis: usize| quantile(points.iter().map(|at| at[axis]).collect(), share);
            Vec3::from([0, 1, 2].map(|axis| end(axis).unwrap_or(0.0)))
        });
        let across = (max - min).max_element().max(f32::MIN_POSITIVE);
        let margin = (max - min) / 4.0 + across / SAMPLES_ACROSS;
        let within = points.into_iter().filter(|&at| at == at.clamp(min - margin, max + margin));
        let samples = within.map(|at| ScanSample { at: at / across, weight: 1.0 });
        let tree = Neighbours::new(thin(samples, SAMPLES_ACROSS.recip()));
        let samples = tree.all().par_iter().filter_map(|sample| {
            let near = tree.nearest::<NEAR>(sample.at)?;
            let plane = Spread::of(&near.map(|(_, number)| tree.all()[number as usize].at));
            // A corner or a bush has no single normal, and is kept with none. A stray has no normal
            // and no near neighbours either, and is dropped.
            let normal =
                if plane.thickness < plane.width / 3.0 { plane.normal } else { Vec3::ZERO };
            (near[NEAR - 1].0.sqrt() < 4.0 / SAMPLES_ACROSS || normal != Vec3::ZERO)
                .then_some((sample.at, normal))
        });
        Self {
            samples: samples.collect(),
            across: across.into(),
            are_splats: !cloud.splats.is_empty(),
        }
    }

    /// The likeliest up axis, and whether it is doubtful.
    pub fn up(&self) -> (Up, bool) {
        let mut scores = UP_AXES.map(|(_, up)| (up, self.score(up) + self.prior(up)));
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        (scores[0].0, scores[0].1 - scores[1].1 <= CLEAR_LEAD)
    }

    /// Scanners know gravity and write it along Z. Trainers keep a camera's axes, whose Y points down.
    fn prior(&self, up: Up) -> f32 {
        match (up, self.are_splats) {
            (Up::Z, false) => 0.0,
            (Up::Y, false) => -0.3,
            (Up::MinusY, false) => -1.0,
            (Up::Y | Up::MinusY | Up::Z, true) => 0.0,
            (Up::MinusZ, true) => -0.6,
            _ => -1.4,
        }
    }

    /// A place spreads wider than it is tall, its faces are level or upright, and its things lie low.
    fn score(&self, up: Up) -> f32 {
        let upright = self.turned(up, self.levelling(up));
        let share = |wanted: &dyn Fn(f32) -> bool| {
            let faces = upright.iter().filter(|(_, normal)| *normal != Vec3::ZERO);
            let count = faces.filter(|(_, normal)| wanted(normal.y.abs())).count();
            count as f32 / upright.len().max(1) as f32
        };
        let ground = share(&|normal_y| normal_y > GROUND.to_radians().cos());
        let walls = share(&|normal_y| normal_y < CONES[2].to_radians().sin());
        let size = [0, 1, 2].map(|axis| {
            let end = |share| quantile(upright.iter().map(|(at, _)| at[axis]).collect(), share);
            (end(1.0 - OUTLYING).unwrap_or(0.0) - end(OUTLYING).unwrap_or(0.0)).max(0.02)
        });
        let spread = ((size[0] * size[2]).sqrt() / size[1]).ln();
        0.5 * (ground + 0.02).ln() + 2.0 * (ground + walls) + spread + 2.0 * lowness(&upright)
    }

    fn turned(&self, up: Up, lean: DQuat) -> Vec<(Vec3, Vec3)> {
        let turn = (glam::DMat3::from_quat(lean) * up.turn()).as_mat3();
        self.samples.iter().map(|&(at, normal)| (turn * at, turn * normal)).collect()
    }

    /// The levelling, as `Placement` has it.
    pub fn lean(&self, up: Up) -> DVec2 {
        let degrees = self.levelling(up).to_scaled_axis().xz().map(f64::to_degrees);
        // Adding zero turns -0 into 0.
        (degrees * DEGREE_PARTS).round() / DEGREE_PARTS + 0.0
    }

    /// The turn that levels the floors once `up` is up. Ground with no flat part is left as it lies.
    fn levelling(&self, up: Up) -> DQuat {
        let turned = self.turned(up, DQuat::IDENTITY);
        let normals = Vec::from_iter(turned.iter().map(|it| it.1));
        let by_normals = CONES.iter().fold(Vec3::Y, |axis, cone| {
            let within =
                normals.iter().filter(|normal| normal.dot(axis).abs() > cone.to_radians().cos());
            within
                .map(|&normal| normal * normal.dot(axis).signum())
                .sum::<Vec3>()
                .normalize_or(axis)
        });
        // Single normals are noisy. A plane that is fitted to the whole of a floor is far more exact.
        let level = turned
            .iter()
            .filter(|(_, normal)| normal.dot(by_normals).abs() > GROUND.to_radians().cos());
        let level = Vec::from_iter(level.map(|it| it.0));
        let (floors, flat) = BANDS.iter().fold((by_normals, 0), |(axis, _), band| {
            let plane = fullest_band(&level, axis, band / SAMPLES_ACROSS);
            let normal = Spread::of(&plane).normal;
            let agrees = normal.dot(by_normals).abs() > CONES[2].to_radians().cos();
            (if agrees { normal * normal.y.signum() } else { axis }, plane.len())
        });
        let walls = |axis: Vec3| {
            let most = PLUMB.to_radians().sin();
            normals
                .iter()
                .filter(|&&normal| normal != Vec3::ZERO && normal.dot(axis).abs() < most)
                .count()
        };
        // On a sloping street the houses stand upright, so the turn must not make fewer walls plumb.
        let is_lean = flat as f32 > LEAST_FLAT * normals.len() as f32
            && walls(Vec3::Y) <= walls(floors) + walls(floors) / 10 + flat / 50
            && TILTS.contains(&floors.xz().length().asin().to_degrees());
        let floors = if is_lean { floors } else { Vec3::Y };
        DQuat::from_rotation_arc(floors.as_dvec3().normalize(), glam::DVec3::Y)
    }

    /// The usual height of a storey in the file's units, if at least a fifth of the floor is roofed.
    pub fn storey(&self, up: Up) -> Option<f64> {
        let mut columns = FxHashMap::<IVec2, Vec<f32>>::default();
        for (at, _) in self.turned(up, self.levelling(up)).into_iter().filter(is_level) {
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

fn is_level((_, normal): &(Vec3, Vec3)) -> bool {
    normal.y.abs() > GROUND.to_radians().cos()
}

/// This is 1 if all clutter lies just over the main level planes, as it does on floors, and -1 if it
/// all hangs just under them.
fn lowness(samples: &[(Vec3, Vec3)]) -> f32 {
    let end = |share| quantile(samples.iter().map(|(at, _)| at.y).collect(), share).unwrap_or(0.0);
    let (low, high) = (end(0.002), end(0.998));
    let bin_height = ((high - low) / BINS as f32).max(0.5 / SAMPLES_ACROSS);
    let bin = |at: Vec3| (((at.y - low) / bin_height) as usize).min(BINS - 1);
    let (mut level, mut clutter, mut walls) = ([0.0_f32; BINS], [0.0_f32; BINS], [0.0_f32; BINS]);
    for sample @ &(at, normal) in samples {
        let is_wall = normal != Vec3::ZERO && !is_level(sample);
        level[bin(at)] += f32::from(is_level(sample));
        *if is_wall { &mut walls[bin(at)] } else { &mut clutter[bin(at)] } += 1.0;
    }
    let most = level.iter().copied().fold(0.0, f32::max);
    let planes = Vec::from_iter((0..BINS).filter(|&at| level[at] >= MAJOR * most));
    let (mut votes, mut total) = (0.0, 1.0);
    for at in (0..BINS).filter(|&at| planes.iter().all(|plane| plane.abs_diff(at) > 1)) {
        let below = planes.iter().rev().find(|&&plane| plane < at);
        let above = planes.iter().find(|&&plane| plane > at);
        // Between a floor and a ceiling the walls reach both, so they tell nothing there.
        let (vote, count) = match (below, above) {
            (Some(below), Some(above)) => {
                (if 2 * at < below + above { 1.0 } else { -1.0 }, clutter[at])
            }
            (Some(_), None) => (1.0, clutter[at] + walls[at]),
            _ => (-1.0, clutter[at] + walls[at]),
        };
        (votes, total) = (votes + vote * count, total + count);
    }
    votes / total
}
