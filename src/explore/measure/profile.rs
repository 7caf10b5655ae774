//! The floor and the ceiling along a path: its ledges, slopes, gaps and headroom.

use std::ops::Range;

use glam::{DVec3, Vec3Swizzles};

use super::sampled;
use crate::geometry::{Hit, TriangleIndex, area_normal};
use crate::settings::SLOPE_TOLERANCE;

/// In metres: floors that differ by less are at one height, and a lip is looked for this far over them.
const ROUNDING: f64 = 0.002;

/// The level straight under and over one point of a path.
#[derive(Clone, Copy)]
struct Sample {
    /// The point that is looked from.
    eye: DVec3,
    /// The floor's height, which is minus infinity if there is no floor, and its tilt in degrees.
    floor: f64,
    tilt: f64,
}

pub struct Profile<'a> {
    index: &'a TriangleIndex,
    samples: Vec<Sample>,
    spacing: f64,
}

/// A stretch of a path that goes up or down too steeply to stand on.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// Where it begins.
    pub at: DVec3,
    /// In metres, and negative if it goes down.
    pub rise: f64,
    pub length: f64,
    /// The highest part of it that is steeper than 45°, in metres.
    pub ledge: f64,
    /// The usual tilt of its floor, in degrees.
    pub tilt: f64,
}

impl<'a> Profile<'a> {
    /// Looks down, by at most `depth` metres, from points that are `spacing` apart along a line of sight.
    pub fn under(index: &'a TriangleIndex, line: &[DVec3], spacing: f64, depth: f64) -> Self {
        let tilt = |hit: Hit| {
            let normal = area_normal(&index.corners(hit.triangle));
            normal.xz().length().atan2(normal.y.abs()).to_degrees()
        };
        let look = |eye: DVec3| match index.cast(eye, DVec3::NEG_Y, depth) {
            Some(hit) => Sample { eye, floor: eye.y - hit.distance, tilt: tilt(hit) },
            None => Sample { eye, floor: f64::NEG_INFINITY, tilt: 0.0 },
        };
        Self { index, samples: sampled(line, spacing).into_iter().map(look).collect(), spacing }
    }

    /// The same profile as a wheel meets it. Cracks of up to `crack` metres are filled, and an upright
    /// sheet on a level floor, which no look from above can hit, is raised as a ledge.
    pub fn rolled(&self, crack: f64) -> Self {
        let (count, reach) = (self.samples.len(), (crack / self.spacing / 2.0).round() as usize);
        let around = |number: usize| number.saturating_sub(reach)..(number + reach + 1).min(count);
        let floors = Vec::from_iter(self.samples.iter().map(|sample| sample.floor));
        let highest =
            |number| floors[around(number)].iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let highest = Vec::from_iter((0..count).map(highest));
        let rolled = |(number, &sample): (usize, &Sample)| {
            let filled = highest[around(number)].iter().copied().fold(f64::INFINITY, f64::min);
            let floor = if around(number).len() > 2 * reach { filled } else { sample.floor };
            let lip = self.samples[..number].last().and_then(|&last| self.lip(last, sample));
            // A crack that is filled is level.
            let tilt = if floor > sample.floor { 0.0 } else { sample.tilt };
            Sample { floor: lip.map_or(floor, |lip| lip.max(floor)), tilt, ..sample }
        };
        Self { samples: self.samples.iter().enumerate().map(rolled).collect(), ..*self }
    }

    /// The top of a low sheet that stands between two samples of one level floor.
    fn lip(&self, from: Sample, to: Sample) -> Option<f64> {
        ((from.floor - to.floor).abs() < ROUNDING).then_some(())?;
        let (way, distance) = (to.eye - from.eye).with_y(0.0).normalize_and_length();
        let hit = self.index.cast(from.eye.with_y(from.floor + 2.0 * ROUNDING), way, distance)?;
        let top = self.index.corners(hit.triangle).map(|at| at.y).into_iter().reduce(f64::max)?;
        (top < from.eye.y).then_some(top)
    }

    fn point(&self, number: usize) -> DVec3 {
        self.samples[number].eye.with_y(self.samples[number].floor)
    }

    /// The points of the path that have a floor, each as high as any floor within `radius` of it.
    pub fn footholds(&self, radius: f64) -> Vec<DVec3> {
        let reach = (radius / self.spacing) as usize + 1;
        let near = |number: usize| self.samples.iter().skip(number.saturating_sub(reach));
        let feet = |number: usize| {
            let floors = near(number).take(number.min(reach) + reach + 1).map(|it| it.floor);
            self.point(number).with_y(floors.fold(f64::NEG_INFINITY, f64::max))
        };
        let numbers =
            (0..self.samples.len()).step_by(reach.div_ceil(4)).chain([self.samples.len() - 1]);
        numbers.map(feet).filter(|feet| feet.is_finite()).collect()
    }

    /// The stretches that are steeper than `steepest` degrees, in their order along the path.
    pub fn changes(&self, steepest: f64) -> Vec<Change> {
        let steepest = steepest + SLOPE_TOLERANCE;
        let rise = |number: usize| match self.samples[number + 1].floor - self.samples[number].floor
        {
            rise if rise.is_nan() => 0.0,
            rise => rise,
        };
        let gentle = self.spacing * steepest.to_radians().tan() + 1e-6;
        let is_steep = |number: usize| {
            rise(number).abs() > gentle
                || (self.samples[number].tilt > steepest && rise(number) != 0.0)
        };
        let way = |number| if is_steep(number) { rise(number).signum() as i8 } else { 0 };
        let change = |stretch: Range<usize>| {
            let sheer = runs(stretch.clone(), |number| i8::from(rise(number).abs() > self.spacing));
            let ledges = sheer.into_iter().map(|run| run.map(rise).sum::<f64>().abs());
            let mut tilts = Vec::from_iter(self.samples[stretch.clone()].iter().map(|it| it.tilt));
            tilts.sort_by(f64::total_cmp);
            Change {
                at: self.point(stretch.start),
                rise: stretch.clone().map(rise).sum(),
                length: stretch.len() as f64 * self.spacing,
                ledge: ledges.fold(0.0, f64::max),
                tilt: tilts[tilts.len() / 2],
            }
        };
        let all = runs(0..self.samples.len() - 1, way).into_iter().map(change);
        all.filter(|change| change.at.is_finite()).collect()
    }

    /// The length and the middle of the first stretch that has no floor. A body stands within `foot`
    /// metres of each end of the path, on a mover if there is no floor there.
    pub fn gap(&self, foot: f64) -> Option<(f64, DVec3)> {
        let has_floor = |&number: &usize| self.samples[number].floor.is_finite();
        let last = self.samples.len() - 1;
        let foot = ((foot / self.spacing) as usize).min(last);
        let near = (0..=foot).find(has_floor).unwrap_or(foot / 2);
        let edge = (near..=last).find(|number| !has_floor(number))?;
        let far_edge = (edge..=last).find(has_floor).unwrap_or(last - foot / 2).max(edge);
        let middle = self.samples[edge.midpoint(far_edge)].eye;
        Some(((far_edge - edge) as f64 * self.spacing, middle))
    }

    /// The highest point of the floor.
    pub fn highest(&self) -> Option<DVec3> {
        let points = (0..self.samples.len()).map(|number| self.point(number));
        points.filter(|point| point.is_finite()).max_by(|a, b| a.y.total_cmp(&b.y))
    }

    /// The least height from the floor to a ceiling, and the floor at that place, if it is under `most`.
    pub fn headroom(&self, most: f64) -> Option<(f64, DVec3)> {
        let rooms = self.samples.iter().enumerate().filter_map(|(number, sample)| {
            let ceiling = sample.eye.y + self.index.cast(sample.eye, DVec3::Y, most)?.distance;
            Some((ceiling - sample.floor, self.point(number)))
        });
        rooms.filter(|room| room.0 < most).min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// The longest runs of numbers that are of one kind. Kind 0 is left out.
fn runs(numbers: Range<usize>, kind: impl Fn(usize) -> i8) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for number in numbers.filter(|&number| kind(number) != 0) {
        match runs.last_mut() {
            Some(run) if run.end == number && kind(run.start) == kind(number) => run.end += 1,
            _ => runs.push(number..number + 1),
        }
    }
    runs
}
