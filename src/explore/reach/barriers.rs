//! Barriers: the places that a person passes and this body does not.
//!
//! A person's flood comes first. The body's flood is then begun again wherever the person has been and
//! the body can stand, which gives it islands of floor. `regions` finds the person's paths between the
//! islands, and what stops the body on each path is measured on the triangles.

use std::time::Instant;

use glam::{DVec3, IVec2, Vec3Swizzles};
use rayon::prelude::*;

use super::Reach;
use super::marks::{Mark, Marks};
use super::paths::Graph;
use super::regions::{Crossing, Islands, crossings};
use super::zones::Passage;
use crate::explore::measure::{Change, Opening, Profile, narrowest};
use crate::geometry::{Pose, TriangleIndex, yaw_of};
use crate::layers::grid::{BLOCK, to_metres};
use crate::level::units::rounded;
use crate::play::TileSupply;
use crate::settings::Settings;
use crate::walk::drops::{WHEEL, stands_squarely};

/// The body is tried in one of this many cells of a person's floor, along each axis.
const TRIAL_PITCH: i32 = 2;
/// In metres: the spacing of the rays that measure the floor. They begin this far over a person's feet.
const SPACING: f64 = 0.004;
const EYE: f64 = 0.8;
/// In metres: a shorter steep stretch is a step with a bevel, and not a slope.
const LONGEST_BEVEL: f64 = 0.1;
/// In metres: no width is measured on a path whose floor changes by more, since a stair would count as a wall.
const MOST_CLIMB: f64 = 0.1;
/// An opening that is this many cells wider than the body is sure to be passed.
const SURE_CELLS: f64 = 2.5;
/// In metres: a step that is this much over its limit is rounding.
const ROUNDING: f64 = 0.0005;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BarrierKind {
    Narrow,
    Step,
    Drop,
    Headroom,
    Slope,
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
    /// Where the body stands just before it, facing it.
    pub before: Pose,
}

/// What a person reaches beside the body, and what stops the body.
pub struct Comparison {
    /// The largest floor first.
    pub barriers: Vec<Barrier>,
    pub person_area: f64,
    /// One of the floods ran out of memory, so barriers may be missing.
    pub stopped_short: bool,
    pub(super) person: Marks,
}

pub struct BarrierSearch<S> {
    person: Reach<S>,
    /// The person's patches that the body is still to be tried on, once the person's flood has finished.
    untried: Option<Vec<(IVec2, u32)>>,
    is_square: Vec<bool>,
}

impl<S: TileSupply> BarrierSearch<S> {
    /// `person` is a flood from the same start, for a person's body.
    pub fn new(person: Reach<S>) -> Self {
        Self { person, untried: None, is_square: Vec::new() }
    }

    /// Works until `deadline` beside a body's finished flood. Returns whether `finish` may be called.
    pub fn work(
        &mut self,
        body: &mut Reach<S>,
        deadline: Option<Instant>,
    ) -> Result<bool, S::Error> {
        if !self.person.work(deadline)? {
            return Ok(false);
        }
        let person = &self.person.flood.marks;
        let untried = self.untried.get_or_insert_with(|| person.all().collect());
        while body.spread(deadline, false)? {
            let Some(&(block, patch)) = untried.last().filter(|_| !body.stopped_short) else {
                return body.spread(deadline, true);
            };
            if !try_body(body, person, (block, patch), &mut self.is_square)? {
                untried.pop();
            }
        }
        Ok(false)
    }

    pub fn finish(self, body: &Reach<S>) -> Comparison {
        let (person, settings) = (&self.person.flood, body.settings());
        let drops = person.zones.links.iter().filter(|link| link.passage == Passage::OnFoot);
        let graph = Graph::new(&person.marks, drops, person.settings().step);
        let islands = Islands {
            marks: &body.flood.marks,
            zones: &body.flood.zones,
            reached_zones: body.reached_zones(),
            is_square: &self.is_square,
        };
        // A person's centre goes nearer than the body's into a corner, and out over an edge.
        let margin = 0.75 * (settings.width() + person.settings().width());
        let stage = &body.flood.tiles.scene().stage;
        let is_known = !body.stopped_short && body.reached_zones() > 0;
        let found = if is_known { crossings(&graph, &islands, margin) } else { Vec::new() };
        let mut barriers: Vec<_> =
            found.par_iter().filter_map(|it| measure(stage.index(), it, settings)).collect();
        barriers.sort_by(|a, b| b.behind.total_cmp(&a.behind));
        Comparison {
            barriers,
            person_area: self.person.area(),
            stopped_short: body.stopped_short || self.person.stopped_short,
            person: self.person.flood.marks,
        }
    }
}

/// Tries the body on one of a person's patches, until it stands where it has no mark. That begins an
/// island, and the answer is then `true`.
fn try_body<S: TileSupply>(
    body: &mut Reach<S>,
    person: &Marks,
    (block, patch): (IVec2, u32),
    is_square: &mut Vec<bool>,
) -> Result<bool, S::Error> {
    let (reached, flood, mut cells) = (body.reached_zones(), &mut body.flood, Vec::new());
    let pitch = if person.is_whole(patch) { 2 * TRIAL_PITCH } else { TRIAL_PITCH };
    person
        .cells_of(patch)
        .for_each(|cell| cells.extend((cell % pitch == IVec2::ZERO).then_some(cell)));
    is_square.resize(flood.zones.count() as usize, false);
    for mark in cells.into_iter().map(|cell| Mark::new(patch, block * BLOCK + cell)) {
        let known = flood.marks.at(person.feet(mark)).map(|it| flood.marks.zone(it));
        if known.is_some_and(|zone| zone < reached || is_square[zone as usize]) {
            continue;
        }
        let centre = flood.grid().centre_of(flood.grid().cell_of(person.feet(mark).xz()));
        let over = centre.extend(to_metres(person.heights(mark).1) + flood.settings().cell).xzy();
        flood.prepare(over, 0.0)?;
        let Some(floor) = flood.tiles.scene().level().top_under(over) else { continue };
        let Some(feet) = flood.rest_over(over.with_y(floor))? else { continue };
        if !stands_squarely(&mut flood.controller().collider, feet) {
            continue;
        }
        if let Some(mark) = flood.marks.at(feet) {
            is_square[flood.marks.zone(mark) as usize] = true;
        } else {
            is_square.push(true);
            return flood.begin_zone(feet).map(|_| true);
        }
    }
    Ok(false)
}

/// The worst of what stops the body on a crossing.
fn measure(index: &TriangleIndex, crossing: &Crossing, body: &Settings) -> Option<Barrier> {
    let (&start, &end) = (crossing.path.first()?, crossing.path.last()?);
    let way_to = |to: DVec3| (to - start).with_y(0.0).normalize_or_zero();
    let barrier = |kind, pos, size, limit| Barrier {
        kind,
        pos,
        size,
        limit,
        behind: crossing.behind,
        is_first: crossing.is_first,
        before: Pose { feet: start, yaw: yaw_of(way_to(pos)) },
    };
    let of_change = |Change { at, rise, length, ledge, tilt }: Change| {
        let (kind, limit) = if rise > 0.0 {
            (BarrierKind::Step, body.step)
        } else {
            (BarrierKind::Drop, body.drop)
        };
        if ledge > limit + ROUNDING || length < LONGEST_BEVEL || rise.abs() <= limit {
            barrier(kind, at, if length < LONGEST_BEVEL { rise.abs() } else { ledge }, limit)
        } else {
            barrier(BarrierKind::Slope, at, tilt, body.slope)
        }
    };
    let profile_of = |path: &[DVec3]| {
        let line = Vec::from_iter(path.iter().map(|&feet| feet + DVec3::Y * EYE));
        Profile::under(index, &line, SPACING, f64::MAX)
            .as_rolled(f64::from(WHEEL + 0.5) * body.cell)
    };
    // The body stands at both ends, so the path may be lengthened there by less than its radius.
    let longer = way_to(end) * body.width() / 8.0;
    let profile = profile_of(&[&[start - longer], &crossing.path[..], &[end + longer]].concat());
    let mut found = Vec::from_iter(profile.changes(body.slope).into_iter().map(of_change));
    let low = profile.headroom(body.height);
    found.extend(low.map(|(room, at)| barrier(BarrierKind::Headroom, at, room, body.height)));
    let feet = profile.footholds(body.width() / 4.0);
    if feet.iter().all(|it| (it.y - feet[0].y).abs() <= MOST_CLIMB)
        || !found.iter().any(Barrier::is_past_limit)
    {
        let widest = body.width() + SURE_CELLS * body.cell;
        let opening = narrowest(index, &feet, body.step + ROUNDING..body.height - ROUNDING, widest);
        let narrow = |it: Opening| barrier(BarrierKind::Narrow, it.middle, it.width, body.width());
        found.extend(opening.map(narrow));
    }
    // What stops the body may lie beside a person's path, as the edge of a narrow bridge does.
    if !found.iter().any(|it| it.is_past_limit() || it.kind == BarrierKind::Narrow) {
        let aside = way_to(end).cross(DVec3::Y) * body.width() / 2.0;
        for line in feet.iter().flat_map(|&feet| [[feet, feet + aside], [feet, feet - aside]]) {
            let reach = index.cast(
                line[0] + DVec3::Y * EYE,
                (line[1] - line[0]).normalize_or_zero(),
                aside.length(),
            );
            let line = [
                line[0],
                reach.map_or(line[1], |hit| line[0].move_towards(line[1], hit.distance - SPACING)),
            ];
            found.extend(profile_of(&line).changes(body.slope).into_iter().map(of_change));
        }
    }
    let worst = *found.iter().max_by(|a, b| a.excess().total_cmp(&b.excess()))?;
    // A flight of stairs is where its first step is, and as high as its highest.
    let first = found.iter().find(|it| it.kind == worst.kind && it.is_past_limit());
    Some(first.map_or(worst, |&first| Barrier { size: worst.size, ..first }))
}

impl Barrier {
    /// The factor by which it misses the body's limit.
    fn excess(&self) -> f64 {
        match self.kind {
            BarrierKind::Narrow | BarrierKind::Headroom => self.limit / self.size,
            _ => (self.size + ROUNDING) / (self.limit + 2.0 * ROUNDING),
        }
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

    /// Its size with the unit, as in "3.5 cm".
    pub fn size_in_words(&self) -> String {
        let (size, _, unit) = self.figures();
        if self.size.is_finite() { size + unit } else { "gap".into() }
    }

    /// A sentence on it, in which `place` says where it is.
    pub fn describe(&self, place: &str) -> String {
        let (size, limit, unit) = self.figures();
        let what = match self.kind {
            BarrierKind::Drop if self.size.is_infinite() => "a gap in the floor".into(),
            BarrierKind::Narrow => format!("an opening of {size}{unit}"),
            BarrierKind::Step => format!("a step of {size}{unit}"),
            BarrierKind::Drop => format!("a drop of {size}{unit}"),
            BarrierKind::Headroom => format!("headroom of {size}{unit}"),
            BarrierKind::Slope => format!("a slope of {size}{unit}"),
        };
        let why = match self.kind {
            _ if !self.is_past_limit() => format!("too close to {limit} to be sure"),
            BarrierKind::Narrow | BarrierKind::Headroom => format!("where {limit} is needed"),
            _ => format!("where {limit} is the limit"),
        };
        format!("{what} at ({place}), {why}: {} m² lie behind it", square_metres(self.behind))
    }
}

/// An area as it is written for people.
pub fn square_metres(area: f64) -> String {
    rounded(area, i32::from(area < 10.0))
}
