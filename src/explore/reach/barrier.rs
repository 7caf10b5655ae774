//! One barrier: its size on the triangles, and the words for it.

use glam::DVec3;
use rayon::prelude::*;

use super::regions::Crossing;
use crate::explore::measure::{Change, Profile, narrowest};
use crate::geometry::{Pose, TriangleIndex, yaw_of};
use crate::level::units::rounded;
use crate::settings::Settings;

/// In metres: the spacing of the rays that measure the floor. They begin this far over a person's feet.
const SPACING: f64 = 0.004;
const EYE: f64 = 0.8;
/// In metres: a shorter steep stretch is a step with a bevel, and not a slope.
const LONGEST_BEVEL: f64 = 0.1;
/// In metres: no width is measured on a path whose floor changes by more, since a stair would count as a wall.
const MOST_CLIMB: f64 = 0.1;
/// An opening that is this many cells wider than the body is sure to be passed, and so is a crack of
/// `CRACK_CELLS`.
const SURE_CELLS: f64 = 2.5;
const CRACK_CELLS: f64 = 2.0;
/// In metres: a size that is this much past its limit is rounding.
const ROUNDING: f64 = 0.0005;
/// In metres: slopes that are nearer together, and in sight of each other, are one.
const SLOPES_APART: f64 = 2.0;
/// What comes to less than this share of its limit is not what stops the body.
const NEARLY: f64 = 0.6;
/// Another place along a barrier is given instead if it misses the limit by less than this share as much.
const MUCH_EASIER: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BarrierKind {
    Narrow,
    Step,
    Drop,
    Headroom,
    Slope,
}

impl BarrierKind {
    /// Its name on a label, and in a sentence.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Narrow => ("opening", "an opening"),
            Self::Step => ("step", "a step"),
            Self::Drop => ("drop", "a drop"),
            Self::Headroom => ("headroom", "headroom"),
            Self::Slope => ("slope", "a slope"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    pub kind: BarrierKind,
    /// On the floor.
    pub pos: DVec3,
    /// In metres, or in degrees for a slope. A drop with no floor under it is infinite.
    pub size: f64,
    pub limit: f64,
    /// A person's floor that lies behind it, in square metres.
    pub behind: f64,
    /// The body gets to it from the start. The others lie behind such a one.
    pub is_first: bool,
    /// Where the body stands before it, facing it.
    pub before: Pose,
}

/// Measures along one of a person's paths.
struct Gauge<'a> {
    index: &'a TriangleIndex,
    body: &'a Settings,
    crossing: &'a Crossing,
    path: &'a [DVec3],
}

/// The barriers at some crossings, with the largest floor first.
pub fn measure_all(index: &TriangleIndex, crossings: &[Crossing], body: &Settings) -> Vec<Barrier> {
    let mut found: Vec<_> =
        crossings.par_iter().filter_map(|it| measure(index, it, body)).collect();
    found.sort_by(|a, b| b.behind.total_cmp(&a.behind));
    // Uneven ground has many level patches, and the slopes round one hummock are one barrier.
    let is_same_slope = |a: &Barrier, b: &Barrier| {
        let (way, distance) = (b.pos - a.pos).normalize_and_length();
        [a.kind, b.kind] == [BarrierKind::Slope; 2]
            && a.is_first == b.is_first
            && distance < SLOPES_APART
            && (distance == 0.0 || !index.is_blocked(a.pos + DVec3::Y * EYE, way, distance))
    };
    found.into_iter().fold(Vec::new(), |mut kept, barrier| {
        if barrier.kind != BarrierKind::Slope || !kept.iter().any(|it| is_same_slope(it, &barrier))
        {
            kept.push(barrier);
        }
        kept
    })
}

/// The least that stops the body at a crossing.
fn measure(index: &TriangleIndex, crossing: &Crossing, body: &Settings) -> Option<Barrier> {
    let found =
        crossing.paths.iter().filter_map(|path| Gauge { index, body, crossing, path }.worst());
    found.filter(|it| it.excess() > NEARLY).reduce(|best, other| {
        let is_easier = other.excess() < MUCH_EASIER * best.excess() || !best.is_past_limit();
        if is_easier && other.is_past_limit() { other } else { best }
    })
}

impl Gauge<'_> {
    fn way_to(&self, to: DVec3) -> DVec3 {
        (to - self.path[0]).with_y(0.0).normalize_or_zero()
    }

    fn barrier(&self, kind: BarrierKind, pos: DVec3, size: f64, limit: f64) -> Barrier {
        let Crossing { behind, is_first, .. } = *self.crossing;
        let before = Pose { feet: self.path[0], yaw: yaw_of(self.way_to(pos)) };
        Barrier { kind, pos, size, limit, behind, is_first, before }
    }

    /// A step if `rise` is positive, and otherwise a drop.
    fn ledge(&self, pos: DVec3, rise: f64, size: f64) -> Barrier {
        match rise > 0.0 {
            true => self.barrier(BarrierKind::Step, pos, size, self.body.step),
            false => self.barrier(BarrierKind::Drop, pos, size, self.body.drop),
        }
    }

    fn profile(&self, feet: &[DVec3]) -> Profile<'_> {
        let line = Vec::from_iter(feet.iter().map(|&feet| feet + DVec3::Y * EYE));
        Profile::under(self.index, &line, SPACING, f64::MAX)
    }

    /// The steps, drops and slopes of a profile, once its dips of up to `dip` metres across are filled.
    fn changes(&self, profile: &Profile, dip: f64) -> Vec<Barrier> {
        let of_change = |Change { at, rise, length, ledge, tilt }: Change| {
            let limit = if rise > 0.0 { self.body.step } else { self.body.drop };
            if length < LONGEST_BEVEL {
                self.ledge(at, rise, rise.abs())
            } else if ledge > limit + ROUNDING || rise.abs() <= limit {
                self.ledge(at, rise, ledge)
            } else {
                self.barrier(BarrierKind::Slope, at, tilt, self.body.slope)
            }
        };
        profile.rolled(dip).changes(self.body.slope).into_iter().map(of_change).collect()
    }

    /// The worst of what stops the body on the path.
    fn worst(&self) -> Option<Barrier> {
        let (body, start, end) = (self.body, self.path[0], *self.path.last()?);
        // There is room at both ends of the path, so it may be lengthened a little.
        let longer = self.way_to(end) * Settings::PERSON.width() / 4.0;
        let profile = self.profile(&[&[start - longer], self.path, &[end + longer]].concat());
        // A person strides over a gap between two treads, which is not what a stair is measured by.
        let mut found = self.changes(&profile, Settings::PERSON.width());
        if !found.iter().any(Barrier::is_past_limit) {
            found = self.changes(&profile, CRACK_CELLS * body.cell);
        }
        // A person can go up the side of a stair by the body's rim, with the centre over the floor below.
        let by_feet = self.highest_move();
        for barrier in found
            .iter_mut()
            .filter(|it| it.is_ledge() && it.size > Settings::PERSON.step + ROUNDING)
        {
            barrier.size = by_feet
                .filter(Barrier::is_past_limit)
                .map_or(barrier.size, |it| it.size.min(barrier.size));
        }
        let low = profile.headroom(body.height);
        found.extend(
            low.map(|(room, at)| self.barrier(BarrierKind::Headroom, at, room, body.height)),
        );
        let feet = profile.footholds(body.width() / 4.0);
        let is_level = feet.iter().all(|it| (it.y - feet[0].y).abs() <= MOST_CLIMB);
        if is_level || !found.iter().any(Barrier::is_past_limit) {
            let band = body.step + ROUNDING..low.map_or(body.height, |low| low.0) - ROUNDING;
            let opening = narrowest(self.index, &feet, band, body.width() + SURE_CELLS * body.cell);
            found
                .extend(opening.map(|it| {
                    self.barrier(BarrierKind::Narrow, it.middle, it.width, body.width())
                }));
        }
        if !found.iter().any(|it| it.is_past_limit() || it.kind == BarrierKind::Narrow) {
            let beside =
                feet.iter().flat_map(|&feet| self.beside(feet)).filter(Barrier::is_past_limit);
            found.extend(beside.min_by(|a, b| a.excess().total_cmp(&b.excess())));
        }
        // The triangles that stand still do not show the edge of a lift.
        found.extend(by_feet.filter(|_| {
            !found.iter().any(|it| it.is_past_limit() || it.kind == BarrierKind::Narrow)
        }));
        let worst = *found.iter().max_by(|a, b| a.excess().total_cmp(&b.excess()))?;
        // A threshold is a step and not the drop after it, and a flight of stairs is where it begins.
        let is_alike = |it: &&Barrier| {
            it.kind == worst.kind
                || it.size >= worst.size - ROUNDING && it.is_ledge() && worst.is_ledge()
        };
        let first = found.iter().filter(|it| it.is_past_limit()).find(is_alike);
        Some(first.map_or(worst, |&first| Barrier { size: worst.size, ..first }))
    }

    /// The move on the path that takes a person's feet farthest up or down.
    fn highest_move(&self) -> Option<Barrier> {
        let rise = |pair: &[DVec3]| pair[1].y - pair[0].y;
        let pair = self.path.windows(2).max_by(|a, b| rise(a).abs().total_cmp(&rise(b).abs()))?;
        Some(self.ledge(pair[0], rise(pair), rise(pair).abs()))
    }

    /// What lies under the body and beside a person, as the edges of a narrow bridge do.
    fn beside(&self, feet: DVec3) -> impl Iterator<Item = Barrier> {
        let ways =
            (0..8).map(|eighth| DVec3::X.rotate_y(f64::from(eighth) * std::f64::consts::FRAC_PI_4));
        ways.flat_map(move |way| {
            let radius = self.body.width() / 2.0;
            let wall = self.index.cast(feet + DVec3::Y * EYE, way, radius);
            let end = feet + way * wall.map_or(radius, |wall| wall.distance - SPACING);
            self.changes(&self.profile(&[feet, end]), CRACK_CELLS * self.body.cell)
        })
    }
}

impl Barrier {
    /// The factor by which it misses the body's limit.
    fn excess(&self) -> f64 {
        match self.kind {
            BarrierKind::Narrow | BarrierKind::Headroom => self.limit / self.size,
            _ => (self.size + ROUNDING) / (self.limit + 2.0 * ROUNDING),
        }
    }

    fn is_ledge(&self) -> bool {
        matches!(self.kind, BarrierKind::Step | BarrierKind::Drop)
    }

    /// Whether its size is beyond the limit. If not, the fit is too close for the layers' cells.
    pub fn is_past_limit(&self) -> bool {
        self.excess() > 1.001
    }

    /// Its size and its limit, as they are written, and their unit.
    fn figures(&self) -> (String, String, &'static str) {
        let (factor, decimals, unit) = match self.kind {
            BarrierKind::Slope => (1.0, 1, "°"),
            _ => (100.0, 1, " cm"),
        };
        let write =
            |value: f64| rounded(value * factor, if value * factor < 100.0 { decimals } else { 0 });
        (write(self.size), write(self.limit), unit)
    }

    /// What it is in a word, and its size, as in "step 3.5 cm".
    pub fn label(&self) -> String {
        let ((size, _, unit), (word, _)) = (self.figures(), self.kind.words());
        if self.size.is_finite() { format!("{word} {size}{unit}") } else { "gap".into() }
    }

    /// A sentence on it, which says where it is if `place` is given.
    pub fn describe(&self, place: Option<String>) -> String {
        let (size, limit, unit) = self.figures();
        let what = match self.size.is_finite() {
            true => format!("{} of {size}{unit}", self.kind.words().1),
            false => "a gap in the floor".into(),
        };
        let why = match self.kind {
            _ if !self.is_past_limit() => format!("too close to {limit} to be sure"),
            BarrierKind::Narrow | BarrierKind::Headroom => format!("where {limit} is needed"),
            _ => format!("where {limit} is the limit"),
        };
        let place = place.map_or(String::new(), |place| format!(" at ({place})"));
        format!("{what}{place}, {why}: {} m² lie behind it", square_metres(self.behind))
    }
}

/// An area as it is written for people.
pub fn square_metres(area: f64) -> String {
    rounded(area, i32::from(area < 10.0))
}
