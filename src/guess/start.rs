//! Choosing a start for a level that has none: a large floor with headroom, indoors if there is an indoors.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::geometry::solids::{Solids, UPWARD};
use crate::geometry::{Bounds, Pose, TriangleIndex, area_normal, centroid, heading};
use crate::settings::Settings;

const SAMPLES: usize = 1200;
/// Where more triangles than this lie in one place, every ray is that much slower, so fewer places are tried.
const CROWD: usize = 100;
const DIRECTIONS: u32 = 12;
/// Floor farther off than this, in metres, makes a place no better.
const VIEW: f64 = 8.0;
/// The floor is felt for at this interval, in metres.
const PACE: f64 = 0.5;
/// How many times better a place under a roof and between walls is.
const INDOORS: f64 = 8.0;
/// How many times worse a face that is wound as a ceiling is. Winding is a hint and no more.
const UPSIDE_DOWN: f64 = 2.5;

/// Places to try, the best first.
pub fn candidates(index: &TriangleIndex, solids: &Solids, settings: &Settings) -> Vec<Pose> {
    let scorer = Scorer { index, settings };
    let centre = index.bounds().centre();
    let samples = sample_floors(index, settings.slope);
    let stride = crowding(index, &samples).div_ceil(CROWD).clamp(1, SAMPLES / 10);
    let mut scored: Vec<_> = samples
        .into_iter()
        .step_by(stride)
        .filter(|&(feet, _)| !solids.contain(feet + DVec3::Y * settings.height / 2.0))
        .map(|(feet, faces_up)| {
            let (score, yaw) = scorer.score(feet);
            (if faces_up { score } else { score / UPSIDE_DOWN }, Pose { feet, yaw })
        })
        .collect();
    let off_centre = |pose: &Pose| pose.feet.distance_squared(centre);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(off_centre(&a.1).total_cmp(&off_centre(&b.1))));
    scored.into_iter().map(|entry| entry.1).collect()
}

/// The heading with the most floor before it.
pub fn best_heading(index: &TriangleIndex, settings: &Settings, feet: DVec3) -> f64 {
    Scorer { index, settings }.score(feet).1
}

/// About how many triangles lie at a sample.
fn crowding(index: &TriangleIndex, samples: &[(DVec3, bool)]) -> usize {
    const LOOKS: usize = 20;
    let mut met = 0;
    for &(point, _) in samples.iter().step_by(SAMPLES / LOOKS) {
        index.for_each_near(Bounds::of([point]), |_, _| met += 1);
    }
    met / LOOKS
}

/// Points spread evenly over the level's gentle faces, each with whether it is wound as a floor.
fn sample_floors(index: &TriangleIndex, slope: f64) -> Vec<(DVec3, bool)> {
    let least_rise = slope.to_radians().cos();
    let floors = || {
        let with_normals = index.triangles().map(|corners| (corners, area_normal(&corners)));
        with_normals
            .filter(|(_, normal)| normal.y != 0.0 && normal.y.abs() >= least_rise * normal.length())
    };
    let share = floors().map(|(_, normal)| normal.y.abs()).sum::<f64>() / SAMPLES as f64;
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples = Vec::new();
    let mut owed = 0.5;
    for (corners @ [a, b, c], normal) in floors() {
        owed += normal.y.abs() / share;
        while owed >= 1.0 {
            owed -= 1.0;
            let (along, across) = (random.f64().sqrt(), random.f64());
            let point = a.lerp(b.lerp(c, across), along).lerp(centroid(&corners), 0.01);
            samples.push((point, normal.y > 0.0));
        }
    }
    samples
}

struct Scorer<'a> {
    index: &'a TriangleIndex,
    settings: &'a Settings,
}

impl Scorer<'_> {
    fn score(&self, feet: DVec3) -> (f64, f64) {
        let ankle = feet + DVec3::Y * (PACE / 100.0);
        let roof = self.index.cast(ankle, UPWARD, f64::MAX).map(|hit| hit.distance);
        if roof.is_some_and(|roof| roof < self.settings.height) {
            return (0.0, 0.0);
        }
        let yaws = (0..DIRECTIONS).map(|turn| TAU * f64::from(turn) / f64::from(DIRECTIONS));
        let runs: Vec<_> = yaws.map(|yaw| (self.floor_ahead(feet, heading(yaw)), yaw)).collect();
        let least = runs.iter().map(|run| run.0).fold(VIEW, f64::min);
        let room = runs.iter().map(|run| run.0).sum::<f64>() / f64::from(DIRECTIONS) + least;
        let chest = feet + DVec3::Y * self.settings.height / 2.0;
        let walls = runs
            .iter()
            .filter(|run| self.index.is_blocked(chest, heading(run.1), f64::MAX))
            .count();
        let indoors = roof.is_some() && walls * 2 > runs.len();
        let longest = runs.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |run| run.1);
        (if indoors { room * INDOORS } else { room }, longest)
    }

    /// How far the floor runs on, unbroken and with nothing in the way.
    fn floor_ahead(&self, mut feet: DVec3, direction: DVec3) -> f64 {
        let (lift, mut distance) = (self.settings.height / 2.0, 0.0);
        while distance < VIEW && !self.index.is_blocked(feet + DVec3::Y * lift, direction, PACE) {
            let above = feet + DVec3::Y * lift + direction * PACE;
            let floor = self
                .index
                .cast(above, DVec3::NEG_Y, lift + PACE)
                .filter(|hit| hit.distance > lift - PACE);
            let Some(floor) = floor else { break };
            feet = above - DVec3::Y * floor.distance;
            distance += PACE;
        }
        distance
    }
}
