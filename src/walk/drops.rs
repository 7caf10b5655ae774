//! The deepest drop that a body takes.
//!
//! The body is taken to roll on small wheels: one under its centre, and a ring just inside its rim. A
//! move is refused if any wheel would go down by more than the drop at once. So the whole body stays
//! on its floor, and a ramp is no drop however long it is.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::body::SLACK;
use super::collider::Collider;
use crate::layers::grid::{Height, to_units};
use crate::layers::probe::NO_FLOOR;
use crate::settings::Settings;

const WHEELS_IN_RING: usize = 12;
/// A wheel's radius, in cells. It bridges a crack of two cells.
const WHEEL: f32 = 1.5;
/// A steep slope is followed for this many cells each way, to find how deep it is.
const LONGEST_SLOPE: u32 = 48;
/// Rasterising makes a slope fall unevenly, by up to this many cells' worth in one cell.
const UNEVENNESS: f64 = 1.5;

/// In metres: a body does not stand squarely across a higher ledge, even if it can climb that.
#[cfg(feature = "app")]
const HIGHEST_BUMP: f64 = 0.08;

/// Where the wheels are, for a ring of radius 1.
static LAYOUT: LazyLock<[DVec2; WHEELS_IN_RING + 1]> = LazyLock::new(|| {
    std::array::from_fn(|wheel| match wheel {
        WHEELS_IN_RING => DVec2::ZERO,
        _ => DVec2::from_angle(TAU * wheel as f64 / WHEELS_IN_RING as f64),
    })
});

/// What one wheel rests on. Steep cells count only where it has no floor, or a bevel would take it down
/// a ledge in several small drops.
#[derive(Clone, Copy)]
struct Contact {
    at: DVec2,
    height: Height,
    is_steep: bool,
}

/// Looks under the wheels of a body whose feet are at one height.
struct Wheels<'a, 'b> {
    collider: &'a mut Collider<'b>,
    feet: Height,
}

/// How far beyond the body the layers are read for a steep slope, in metres.
pub fn sight(settings: &Settings) -> f64 {
    f64::from(LONGEST_SLOPE) * settings.cell
}

/// Whether a move takes a wheel down by more than `drop` metres.
pub fn is_too_deep(collider: &mut Collider, from: DVec3, to: DVec3, drop: f64) -> bool {
    falling_wheels(collider, from, to, drop).next().is_some()
}

/// `None` if a move is too deep, and otherwise whether it climbs a ledge that is too deep to come down.
#[cfg(feature = "app")]
pub fn is_too_deep_back(
    collider: &mut Collider,
    from: DVec3,
    to: DVec3,
    drop: f64,
) -> Option<bool> {
    let (mut wheels, most) = Wheels::for_move(collider, from, to, drop);
    wheels.offsets().try_fold(false, |is_one_way, offset| {
        let [start, end] = [from, to].map(|feet| wheels.contact(feet.xz() + offset));
        (!wheels.is_stopped(start, end, most))
            .then(|| is_one_way || wheels.meets_ledge(end, start, most))
    })
}

/// The normal of the brink that such a move passes, pointing away from the drop.
pub fn away_from_drop(collider: &mut Collider, from: DVec3, to: DVec3, drop: f64) -> DVec2 {
    -falling_wheels(collider, from, to, drop).sum::<DVec2>().normalize_or_zero()
}

/// Whether every wheel of a standing body is on its floor, and none hangs over a ledge or a stair.
#[cfg(feature = "app")]
pub fn stands_squarely(collider: &mut Collider, feet: DVec3) -> bool {
    let mut wheels = Wheels { collider, feet: to_units(feet.y) };
    let (centre, most) = (feet.xz(), wheels.collider.body.step.min(to_units(HIGHEST_BUMP)) + SLACK);
    let spokes = Vec::from_iter(wheels.offsets());
    let rim = Vec::from_iter(spokes.iter().map(|&offset| wheels.contact(centre + offset).height));
    let strides = (wheels.collider.body.radius / WHEEL).ceil();
    let is_even = |spoke: &DVec2| {
        let point = |stride| centre + spoke * f64::from(stride) / f64::from(strides);
        let line = Vec::from_iter((0..=strides as u32).map(|it| wheels.contact(point(it))));
        line.windows(2)
            .all(|it| !wheels.falls(it[0], it[1], most) && !wheels.falls(it[1], it[0], most))
    };
    rim.iter().all(|&height| height != NO_FLOOR)
        && rim.iter().any(|&height| to_units(feet.y) - height <= most)
        && spokes.iter().all(is_even)
}

/// The offsets from the body's centre of the wheels that are stopped.
fn falling_wheels(
    collider: &mut Collider,
    from: DVec3,
    to: DVec3,
    drop: f64,
) -> impl Iterator<Item = DVec2> {
    let (mut wheels, most) = Wheels::for_move(collider, from, to, drop);
    wheels.offsets().filter(move |&offset| {
        let [start, end] = [from, to].map(|feet| wheels.contact(feet.xz() + offset));
        wheels.is_stopped(start, end, most)
    })
}

impl<'a, 'b> Wheels<'a, 'b> {
    /// It comes with the most that a wheel may fall.
    fn for_move(
        collider: &'a mut Collider<'b>,
        from: DVec3,
        to: DVec3,
        drop: f64,
    ) -> (Self, Height) {
        // No level is this deep, and sums of it do not overflow.
        let most = to_units(drop).min(-NO_FLOOR / 8) + SLACK;
        (Self { collider, feet: to_units(from.y.max(to.y)) }, most)
    }

    fn offsets(&self) -> impl Iterator<Item = DVec2> + use<> {
        let ring = f64::from((self.collider.body.radius - WHEEL).max(0.0)) * self.collider.cell();
        LAYOUT.iter().map(move |&offset| offset * ring)
    }

    fn contact(&mut self, at: DVec2) -> Contact {
        let (queries, underside) =
            (&mut self.collider.queries, self.collider.body.band(self.feet).underside);
        let under = queries.sense_aside(at, WHEEL, underside, (NO_FLOOR, underside));
        let is_steep = under.floor == NO_FLOOR;
        Contact { at, height: if is_steep { under.highest } else { under.floor }, is_steep }
    }

    /// How far the steepest standable slope falls over this many cells.
    fn fall_of_slope(&self, cells: f64) -> Height {
        to_units(
            cells * self.collider.cell() * self.collider.queries.level.slope.to_radians().tan(),
        )
    }

    /// A body that never leaves its floor does not lift a wheel by more than a step either. Other bodies
    /// may, to get back from where they hang over a ledge.
    fn is_stopped(&mut self, start: Contact, end: Contact, most: Height) -> bool {
        let step = self.collider.body.step + SLACK;
        self.falls(start, end, most)
            || (most <= step && start.height != NO_FLOOR && self.meets_ledge(end, start, step))
    }

    /// Whether a wheel goes down by more than `most` at one ledge or one steep slope on its way.
    fn falls(&mut self, start: Contact, end: Contact, most: Height) -> bool {
        let direction = (end.at - start.at).normalize_or_zero();
        self.meets_ledge(start, end, most)
            || (end.is_steep
                && end.height < start.height
                && self.depth_of_slope(end.at, direction, most) > most)
    }

    fn meets_ledge(&mut self, start: Contact, end: Contact, most: Height) -> bool {
        if start.height - end.height <= most {
            return false;
        }
        let strides = (start.at.distance(end.at) / self.collider.cell()).round().max(1.0);
        let (mut last, at_once) = (start, most.max(self.fall_of_slope(UNEVENNESS) + SLACK));
        (1..=strides as u32).any(|stride| {
            let share = f64::from(stride) / strides;
            let here = if share < 1.0 { self.contact(start.at.lerp(end.at, share)) } else { end };
            std::mem::replace(&mut last, here).height - here.height > at_once
        })
    }

    /// How far the steep ground at a point goes down, from the floor behind it to the floor ahead. The
    /// search ends once the depth is over `most`.
    fn depth_of_slope(&mut self, at: DVec2, direction: DVec2, most: Height) -> Height {
        // Strides grow, since a wheel is followed most often where it has only just left a floor.
        let (cell, strides) =
            (self.collider.cell(), [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, LONGEST_SLOPE]);
        let away = |way: f64| strides.map(|cells| at + direction * way * cell * f64::from(cells));
        let mut behind = away(-1.0).into_iter();
        let floor = behind.find_map(|at| Some(self.contact(at)).filter(|it| !it.is_steep));
        // A wheel that has gone a little way up a slope has not come from the floor at its top.
        let top = floor.map_or(self.feet, |floor| floor.height.min(self.feet));
        let mut depth = 0;
        for point in [at].into_iter().chain(away(1.0)) {
            let ahead = self.contact(point);
            depth = depth.max(top - ahead.height);
            if !ahead.is_steep || depth > most {
                break;
            }
        }
        depth
    }
}
