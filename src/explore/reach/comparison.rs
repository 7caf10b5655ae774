//! Barriers: the places that a person passes and this body does not.
//!
//! A person's flood comes first. The body's flood is then begun again wherever the person has been and
//! the body can stand, which gives it islands of floor. `regions` finds the person's paths between the
//! islands, and what stops the body on each path is measured by `gauge`.

use std::time::Instant;

use glam::{DVec3, IVec2, Vec3Swizzles};

use super::Reach;
use super::barrier::Barrier;
use super::gauge::measure_all;
use super::marks::{Mark, Marks};
use super::paths::Graph;
use super::regions::{Islands, crossings};
use super::zones::{Link, Passage};
use crate::geometry::{Pose, heading};
use crate::layers::grid::{Area, BLOCK, to_metres};
use crate::play::TileSupply;
use crate::walk::drops::stands_squarely;

/// The body is tried in one of this many cells of a person's floor, along each axis.
const TRIAL_PITCH: i32 = 2;

/// In metres: a body is shown this far before a barrier, so that it does not hide it.
const ROOM_TO_SEE: f64 = 1.0;

/// In metres: a deeper drop is not a person's usual way to anywhere.
const DEEPEST_JUMP: f64 = 2.0;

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

    /// The share of a person's floor that the body has been tried on.
    pub fn progress(&self) -> f64 {
        let all = self.person.flood.marks.patch_count().max(1);
        1.0 - self.untried.as_ref().map_or(all, Vec::len) as f64 / all as f64
    }

    /// Gives the rest of the work, which needs no layers and can be done on any thread.
    pub fn finish(self, body: &Reach<S>) -> impl FnOnce() -> Comparison + Send + use<S> {
        let (settings, stage) = (*body.settings(), body.flood.tiles.scene().stage.clone());
        let (marks, zones) = (body.flood.marks.clone(), body.flood.zones.clone());
        let (reached_zones, is_square) = (body.reached_zones(), self.is_square);
        let is_known = !body.stopped_short && reached_zones > 0;
        let stopped_short = body.stopped_short || self.person.stopped_short;
        let (person_area, walker) = (self.person.area(), *self.person.settings());
        let (person, links) = (self.person.flood.marks, self.person.flood.zones.links);
        // A person's centre goes nearer than the body's into a corner, and out over an edge.
        let margin = 0.75 * (settings.width() + walker.width());
        move || {
            // Nobody would jump from a roof, so that is a way on only where the body itself comes to it.
            let is_reached =
                |feet| marks.under(feet).is_some_and(|it| marks.zone(it) < reached_zones);
            let is_near_body = |at: DVec3| {
                Area::around(IVec2::ZERO, 1)
                    .iter()
                    .any(|side| is_reached(at + side.as_dvec2().extend(0.0).xzy() * margin))
            };
            let is_taken =
                |link: &&Link| link.from.y - link.to.y <= DEEPEST_JUMP || is_near_body(link.from);
            let drops =
                links.iter().filter(|link| link.passage == Passage::OnFoot).filter(is_taken);
            let graph = Graph::new(&person, drops);
            let islands =
                Islands { marks: &marks, zones: &zones, reached_zones, is_square: &is_square };
            let found = if is_known { crossings(&graph, &islands, margin) } else { Vec::new() };
            let mut barriers = measure_all(&stage, &found, &settings);
            barriers.iter_mut().for_each(|it| it.before.feet = stepped_back(&marks, it.before));
            Comparison { barriers, person_area, stopped_short, person }
        }
    }
}

/// The farthest place straight behind a pose, within `ROOM_TO_SEE`, that the body can back to.
fn stepped_back(marks: &Marks, Pose { feet, yaw }: Pose) -> DVec3 {
    let (stride, mut here) = (heading(yaw) * marks.grid.cell, feet);
    for _ in 0..(ROOM_TO_SEE / marks.grid.cell) as u32 {
        let Some(mark) = marks.under(here - stride) else { break };
        here = (here - stride).with_y(marks.feet(mark).y);
    }
    here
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
        let known = flood.marks.under(person.feet(mark)).map(|it| flood.marks.zone(it));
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
