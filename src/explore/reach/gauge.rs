//! Measuring what stops a body where a person crosses, on the triangles.

use glam::DVec3;
use rayon::prelude::*;

use super::barrier::{Barrier, BarrierKind, ROUNDING};
use super::regions::Crossing;
use super::shares::Track;
use crate::explore::measure::{Change, Obstacles, Profile, narrowest};
use crate::geometry::{Pose, TriangleIndex, heading, yaw_of};
use crate::play::Stage;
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
/// Ledges are alike, as a stair's are, if the lower is at least this share of the higher.
const ALIKE: f64 = 0.8;
/// In metres: alike barriers that follow each other this closely are one.
const ONE_FLIGHT: f64 = 0.7;
/// A scan's openings read too narrow by up to this many times the least step that it can show.
const SCAN_DOUBT: f64 = 3.0;
/// In metres: slopes that are nearer together, and in sight of each other, are one.
const SLOPES_APART: f64 = 2.0;
/// What comes to less than this share of its limit is not what stops the body.
const NEARLY: f64 = 0.6;
/// Another place along a barrier is given instead if it misses the limit by less than this share as much.
const MUCH_EASIER: f64 = 0.8;

/// Measures along one of a person's paths.
struct Gauge<'a> {
    index: &'a TriangleIndex,
    body: &'a Settings,
    crossing: &'a Crossing,
    path: &'a [DVec3],
    is_exact: &'a [bool],
}

/// The barriers at some crossings, with the largest floor first.
pub fn measure_all(stage: &Stage, crossings: &[Crossing], body: &Settings) -> Vec<Barrier> {
    let index = stage.index();
    let mut found: Vec<_> =
        crossings.par_iter().flat_map_iter(|it| measure(index, it, body)).collect();
    found.sort_by(|a, b| b.behind.total_cmp(&a.behind));
    let mut kept = Vec::new();
    for (number, &barrier) in found.iter().enumerate() {
        if !found[..number].iter().any(|earlier| is_part_of(index, &barrier, earlier)) {
            let doubt = if barrier.kind == BarrierKind::Narrow {
                SCAN_DOUBT * stage.level.least_step()
            } else {
                0.0
            };
            let is_sure = Barrier { size: barrier.size + doubt, ..barrier }.is_past_limit();
            kept.push(Barrier { is_sure, ..barrier });
        }
    }
    kept
}

/// Whether two barriers are one: the slopes round a hummock, or the treads of a stair on which the body fits.
fn is_part_of(index: &TriangleIndex, own: &Barrier, other: &Barrier) -> bool {
    let (way, distance) = (other.pos - own.pos).normalize_and_length();
    let is_near = match own.kind {
        BarrierKind::Slope => other.kind == own.kind && distance < SLOPES_APART,
        _ => {
            let is_in_line =
                distance < ONE_FLIGHT / 2.0 || heading(own.before.yaw).dot(way).abs() > 0.7;
            are_alike(own, other) && distance < ONE_FLIGHT && is_in_line
        }
    };
    is_near
        && (other.is_first || !own.is_first)
        && index.is_clear(own.pos + DVec3::Y * EYE, other.pos + DVec3::Y * EYE)
}

fn are_alike(a: &Barrier, b: &Barrier) -> bool {
    (a.kind == b.kind || a.is_ledge() && b.is_ledge())
        && a.size.min(b.size) >= ALIKE * a.size.max(b.size)
}

fn worst_of(found: &[Barrier]) -> Option<Barrier> {
    found.iter().copied().max_by(|a, b| a.excess().total_cmp(&b.excess()))
}

/// What stops the body on the easiest of a crossing's paths.
fn measure(index: &TriangleIndex, crossing: &Crossing, body: &Settings) -> Vec<Barrier> {
    let found = crossing.paths.iter().map(|Track { feet: path, is_exact }| {
        Gauge { index, body, crossing, path, is_exact }.barriers()
    });
    let found =
        found.filter_map(|all| Some((worst_of(&all).filter(|it| it.excess() > NEARLY)?, all)));
    let easiest = found.reduce(|best, other| {
        let is_easier = other.0.excess() < MUCH_EASIER * best.0.excess() || !best.0.is_past_limit();
        if is_easier && other.0.is_past_limit() { other } else { best }
    });
    easiest.map(|it| it.1).unwrap_or_default()
}

impl Gauge<'_> {
    fn way_to(&self, to: DVec3) -> DVec3 {
        (to - self.path[0]).with_y(0.0).normalize_or_zero()
    }

    fn barrier(&self, kind: BarrierKind, pos: DVec3, size: f64, limit: f64) -> Barrier {
        let Crossing { behind, is_first, .. } = *self.crossing;
        let before = Pose { feet: self.path[0], yaw: yaw_of(self.way_to(pos)) };
        Barrier { kind, pos, size, limit, is_sure: true, behind, is_first, before }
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
            let is_bevel = length < LONGEST_BEVEL;
            let is_slope = !is_bevel
                && rise.abs() > limit
                && (ledge <= limit + ROUNDING || rise.abs() - ledge > limit);
            let slope =
                is_slope.then(|| self.barrier(BarrierKind::Slope, at, tilt, self.body.slope));
            slope.into_iter().chain([self.ledge(
                at,
                rise,
                if is_bevel { rise.abs() } else { ledge },
            )])
        };
        profile.rolled(dip).changes(self.body.slope).into_iter().flat_map(of_change).collect()
    }

    /// The floor's worst obstacle on the path, its narrowest opening and its lowest ceiling, as far as they
    /// are past their limits. If none is, this gives whatever comes nearest to that.
    fn barriers(&self) -> Vec<Barrier> {
        let (body, start, end) = (self.body, self.path[0], self.path[self.path.len() - 1]);
        // There is room at both ends of the path, so it may be lengthened a little.
        let longer = self.way_to(end) * Settings::PERSON.width() / 4.0;
        let profile = self.profile(&[&[start - longer], self.path, &[end + longer]].concat());
        let (floor, mut feet) = (self.in_floor(&profile), profile.footholds(body.width() / 4.0));
        let low = profile.headroom(body.height);
        let low = low.map(|(room, at)| self.barrier(BarrierKind::Headroom, at, room, body.height));
        let band = body.step + ROUNDING..low.map_or(body.height, |low| low.size) - ROUNDING;
        let mut obstacles = Obstacles { band, drop: body.drop };
        if floor.is_some_and(|it| it.is_past_limit()) {
            // The ledge itself must not be taken for a side of the opening.
            let top = feet.iter().map(|it| it.y).fold(f64::MIN, f64::max);
            obstacles.drop = f64::INFINITY;
            if top - start.y.min(end.y) > MOST_CLIMB {
                feet.clear();
            }
            feet.iter_mut().for_each(|it| it.y = top);
        }
        let narrow =
            narrowest(self.index, &feet, &obstacles, body.width() + SURE_CELLS * body.cell);
        let narrow =
            narrow.map(|it| self.barrier(BarrierKind::Narrow, it.middle, it.width, body.width()));
        let mut found = Vec::from_iter([floor, narrow, low].into_iter().flatten());
        if !found.iter().any(Barrier::is_past_limit) && narrow.is_none() {
            let beside =
                feet.iter().flat_map(|&feet| self.beside(feet)).filter(Barrier::is_past_limit);
            // The triangles that stand still do not show the edge of a lift, but a person's feet do.
            found.extend(
                beside.min_by(|a, b| a.excess().total_cmp(&b.excess())).or(self.highest_move()),
            );
        }
        let past = Vec::from_iter(found.iter().copied().filter(Barrier::is_past_limit));
        if past.is_empty() { Vec::from_iter(worst_of(&found)) } else { past }
    }

    /// The worst step, drop or slope.
    fn in_floor(&self, profile: &Profile) -> Option<Barrier> {
        // A person strides over a gap between two treads, which is not what a stair is measured by.
        let mut found = self.changes(profile, Settings::PERSON.width());
        if !found.iter().any(Barrier::is_past_limit) {
            found = self.changes(profile, CRACK_CELLS * self.body.cell);
        }
        let worst = worst_of(&found)?;
        // A person can go up the side of a stair by the body's rim, with the centre over the floor below.
        let by_feet = self.highest_move().filter(|it| it.size > MOST_CLIMB && it.is_past_limit());
        if let Some(riser) = by_feet.filter(|it| worst.is_ledge() && it.size < ALIKE * worst.size) {
            return Some(riser);
        }
        // A threshold is a step and not the drop after it, and a flight of stairs is where it begins.
        let first = found.iter().find(|it| it.is_past_limit() && are_alike(it, &worst));
        Some(first.map_or(worst, |&first| Barrier { size: worst.size, ..first }))
    }

    /// The first move on the path of those that take a person's feet farthest up or down.
    fn highest_move(&self) -> Option<Barrier> {
        let moves = self.path.windows(2).zip(self.is_exact.windows(2));
        let moves =
            moves.filter(|it| it.1 == [true; 2]).map(|(ends, _)| (ends[0], ends[1].y - ends[0].y));
        let (from, rise) = moves.min_by_key(|it| -(it.1.abs() / ROUNDING / 4.0).round() as i64)?;
        Some(self.ledge(from, rise, rise.abs()))
    }

    /// What lies under the body and beside a person, as a low kerb may.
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
