//! Which way is up in a scan, and how it leans.

use glam::{DQuat, DVec2, DVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::levelling::{floors_along, main_directions, plumb};
use super::outline::{Outline, SAMPLES_ACROSS, Sample};
use crate::geometry::{UP_AXES, Up};
use crate::scan::quantile;

/// A lean under the first number of degrees is left. One up to the second is usual in any scan.
const LEAST_LEAN: f32 = 0.15;
const SLIGHT_LEAN: f32 = 12.0;
/// A lean is rounded to this many parts of a degree, so that it reads well as a flag.
const DEGREE_PARTS: f64 = 1000.0;
/// A scanner's cloud is levelled only if this share of it then is plumb walls, since it may be a hillside.
/// A slight lean needs the first share, and a steep one the second.
const FEW_WALLS: f32 = 0.01;
const MANY_WALLS: f32 = 0.08;
/// A wall leans by less than this many degrees, for the purpose of scoring.
const UPRIGHT: f32 = 6.0;
/// A scanner only looked up if less than this share of the samples is below it.
const MOST_BELOW: f32 = 0.1;
/// Heights are counted in this many bins.
const BINS: usize = 48;
/// A bin holds a floor or a ceiling if it has this share of the level samples of the fullest bin.
const MAJOR: f32 = 0.3;
/// The best axis is doubtful unless it beats the next by this much.
const CLEAR_LEAD: f32 = 0.5;

/// What made the scan, which tells how its axes usually lie.
#[derive(Clone, Copy, PartialEq)]
enum Maker {
    /// A scanner knows gravity, and mostly writes it along Z.
    Scanner,
    /// One view of a depth camera is in the camera's axes, however it was held. This one is its top.
    Camera(Up),
    /// A trainer keeps the axes of one of its photographs, or of the program that placed them.
    Trainer,
}

impl Maker {
    fn of(outline: &Outline, are_splats: bool) -> Self {
        // A camera at the origin sees only a cone. It looks along Z with Y down, or against Z with Y up.
        let sees_all = |ahead: f32| {
            let is_seen = |at: Vec3| at.xy().abs().max_element() < ahead * at.z;
            outline.origin.length() < 2.0
                && outline.share(|it| is_seen(it.at - outline.origin)) > 0.97
        };
        match (are_splats, sees_all(1.0), sees_all(-1.0)) {
            (true, ..) => Self::Trainer,
            (_, true, _) => Self::Camera(Up::MinusY),
            (_, _, true) => Self::Camera(Up::Y),
            _ => Self::Scanner,
        }
    }

    /// How much speaks for an axis and a lean before the scan's shapes are weighed.
    fn prior(self, up: Up, degrees: f32) -> f32 {
        let of_axis = match (self, up) {
            (Self::Camera(top), _) if up == top => 1.5,
            (Self::Scanner | Self::Camera(_), Up::Z) => 0.0,
            (Self::Scanner | Self::Camera(_), Up::Y) => -0.3,
            (Self::Scanner, Up::MinusY) => -1.0,
            (Self::Scanner, Up::MinusZ) => -2.0,
            (Self::Trainer, Up::MinusY) => 0.2,
            (Self::Trainer, Up::Y | Up::Z) => 0.0,
            (Self::Trainer, Up::MinusZ) => -0.6,
            _ => -1.4,
        };
        let of_lean = if self == Self::Scanner { 0.3 + 0.02 * degrees } else { 0.008 * degrees };
        of_axis - if degrees < SLIGHT_LEAN { 0.0 } else { of_lean }
    }
}

/// One way to stand a scan up.
#[derive(Clone, Copy)]
pub struct Stance {
    pub up: Up,
    /// As in `Placement`.
    pub lean: DVec2,
    score: f32,
}

/// The likeliest stance with the `known` axis up, or else with any, and whether its axis is doubtful.
pub fn stance(outline: &Outline, are_splats: bool, known: Option<Up>) -> (Stance, bool) {
    let maker = Maker::of(outline, are_splats);
    let along = |up: Up| (up.turn().transpose() * DVec3::Y).as_vec3();
    let degrees = |up: Up, floors: Vec3| along(up).angle_between(floors).to_degrees();
    let levelled = |rough: Vec3, up: Up, walls: f32| {
        let floors = floors_along(outline, rough, along(up));
        floors.filter(|&floors| maker != Maker::Scanner || plumb(outline, floors) >= walls)
    };
    let slightly = UP_AXES.into_par_iter().filter(|axis| known.is_none_or(|up| up == axis.1)).map(
        |(_, up)| {
            let floors = levelled(along(up), up, FEW_WALLS);
            (
                up,
                floors
                    .filter(|&floors| (LEAST_LEAN..SLIGHT_LEAN).contains(&degrees(up, floors)))
                    .unwrap_or(along(up)),
            )
        },
    );
    let directions = main_directions(outline).into_par_iter().flat_map_iter(|it| [it, -it]);
    let steeply = directions.filter_map(|rough| {
        let nearest = UP_AXES
            .iter()
            .map(|axis| axis.1)
            .min_by(|&a, &b| degrees(a, rough).total_cmp(&degrees(b, rough)));
        let up = nearest.filter(|&up| {
            known.is_none_or(|known| known == up) && degrees(up, rough) > SLIGHT_LEAN / 2.0
        })?;
        let floors = levelled(rough, up, MANY_WALLS)?;
        (degrees(up, floors) >= SLIGHT_LEAN).then_some((up, floors))
    });
    let rated = |(up, floors): (Up, Vec3)| {
        let levelling =
            DQuat::from_rotation_arc((up.turn() * floors.as_dvec3()).normalize(), DVec3::Y);
        let upright = outline.turned(levelling * DQuat::from_mat3(&up.turn()));
        let lean = levelling.to_scaled_axis().xz().map(f64::to_degrees);
        // Adding zero turns -0 into 0.
        let lean = (lean * DEGREE_PARTS).round() / DEGREE_PARTS + 0.0;
        // A scanner that saw only what was above it has missed the floor, so its things need not lie low.
        let looked_up = maker == Maker::Scanner
            && up == Up::Z
            && upright.share(|it| it.at.y < upright.origin.y) < MOST_BELOW;
        let lowness = lowness(&upright.samples);
        let lowness = if looked_up { lowness.abs() } else { lowness };
        Stance {
            up,
            lean,
            score: shape(&upright) + 2.0 * lowness + maker.prior(up, degrees(up, floors)),
        }
    };
    let mut stances: Vec<_> = slightly.chain(steeply).map(rated).collect();
    stances.sort_by(|a, b| b.score.total_cmp(&a.score));
    let best = stances[0];
    (best, stances.iter().any(|other| other.up != best.up && other.score > best.score - CLEAR_LEAD))
}

/// A place spreads wider than it is tall, and its faces are level or upright.
fn shape(upright: &Outline) -> f32 {
    let ground = upright.share(Sample::is_level);
    let walls = upright
        .share(|it| it.normal != Vec3::ZERO && it.normal.y.abs() < UPRIGHT.to_radians().sin());
    let size = upright.size().max(Vec3::splat(0.02));
    let spread = ((size.x * size.z).sqrt() / size.y).ln();
    0.5 * (ground + 0.02).ln() + 2.0 * (ground + walls) + spread
}

/// This is 1 if all clutter lies just over the main level planes, as it does on floors, and -1 if it
/// all hangs just under them.
fn lowness(samples: &[Sample]) -> f32 {
    let end = |share| quantile(samples.iter().map(|it| it.at.y).collect(), share).unwrap_or(0.0);
    let (low, high) = (end(0.002), end(0.998));
    let bin_height = ((high - low) / BINS as f32).max(0.5 / SAMPLES_ACROSS);
    let bin = |at: Vec3| (((at.y - low) / bin_height) as usize).min(BINS - 1);
    let (mut level, mut clutter, mut walls) = ([0.0_f32; BINS], [0.0_f32; BINS], [0.0_f32; BINS]);
    for sample @ &Sample { at, normal } in samples {
        let is_wall = normal != Vec3::ZERO && !sample.is_level();
        level[bin(at)] += f32::from(sample.is_level());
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
