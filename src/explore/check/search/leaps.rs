//! Aimed jumps from a corner to the nearest point of a far floor. A jump along one of the fixed
//! headings, from wherever the body happens to stand, falls short of those.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::cache::Situation;
use super::expansion::Expander;
use crate::explore::check::bot::{Act, HEADINGS, Way};
use crate::games::machine::Kind;
use crate::play::MissingTile;
use crate::walk::TICK;

/// A body stands at a corner if at least this many of its eight walks drop.
const CORNER_DROPS: u32 = 4;
/// Floors are looked for along each heading, and to either side of it by this `Way::veer`.
const VEER: i8 = 67;
/// In body widths: the step along each such line.
const LOOK_STEP: f64 = 0.5;
/// A share of the body's range. The plain jumps reach a nearer floor.
const EASY: f64 = 0.6;
/// In body widths: how far behind the corner the body lines up, if it has the room. It backs off further
/// for its run.
const LINE_UP: [f64; 3] = [1.2, 0.8, 0.4];
/// A body leaves the floor up to one tick's run before the edge. So a jump that has less than three
/// such runs to spare is tried from this many starts.
const CLOSE_STARTS: u32 = 3;

impl Expander<'_> {
    /// `edges` has a bit for each heading in which a walk has dropped.
    pub(super) fn probe_leaps(&mut self, edges: u16) -> Result<(), MissingTile> {
        let (abilities, feet) = (*self.situation.abilities, self.situation.game.feet());
        for floor in self.far_floors(edges) {
            self.worker.game.clone_from(self.situation.game);
            let (Some(corner), Some(landing)) =
                (self.brink(feet, floor)?, self.brink(floor, feet)?)
            else {
                continue;
            };
            let landing = self.brink(landing, corner)?.unwrap_or(landing);
            // The line keeps a little inside both corners, since the body runs only nearly along it.
            let inset = (landing - corner).xz().signum() * abilities.cell / 2.0;
            let (take_off, distance) = (corner.xz() - inset, landing.xz().distance(corner.xz()));
            let direction = (landing.xz() + inset - take_off).normalize_or_zero();
            let range = abilities.widest_gap(landing.y - corner.y) - abilities.width;
            let (spare, stride) = (range + 2.0 * abilities.cell - distance, abilities.run * TICK);
            let top = |at: DVec3| at.with_y(corner.y.max(landing.y) + abilities.height / 2.0);
            if spare < 0.0
                || distance < EASY * range
                || !self.situation.scene.stage.index().is_clear(top(corner), top(landing))
            {
                continue;
            }
            let starts = if spare < 3.0 * stride { CLOSE_STARTS } else { 1 };
            let mut line_up = 0.0;
            for widths in LINE_UP {
                line_up = widths * abilities.width;
                let feet = (take_off - direction * (line_up + stride)).extend(corner.y).xzy();
                if self.bot().stand_at(feet)?.is_some() {
                    break;
                }
            }
            for start in 0..starts {
                let back = line_up + stride * f64::from(start) / f64::from(starts);
                let from = (take_off - direction * back).as_vec2();
                self.attempt_with_landings(Act::Leap(from).towards(Way::along(direction)))?;
            }
        }
        Ok(())
    }

    /// Whether a jump may get to more than a drop would: a floor that rises again, a machine or a ladder.
    pub(super) fn has_something_ahead(&self, way: Way) -> bool {
        let Situation { scene, game, abilities, .. } = self.situation;
        let (feet, aside) =
            (game.feet(), way.turned(HEADINGS / 4).vector() * abilities.width / 2.0);
        let body = game.touch_box(feet).grown(DVec3::Y * abilities.jump_height);
        let flight = body.union(body.shifted(way.vector() * self.jump_range()));
        let ladders = scene.stage.level.scenario.ladders.iter().map(|ladder| &ladder.bounds);
        // A walk below gets to any trigger or item that reaches down there.
        let machines = scene.stage.level.machines.iter().zip(&scene.stage.reaches).filter(
            |(machine, reach)| {
                !matches!(machine.kind, Kind::Trigger { .. } | Kind::Item(_))
                    || reach.min.y > feet.y - abilities.height
            },
        );
        [feet, feet - aside, feet + aside]
            .into_iter()
            .any(|from| self.first_rise(from, way).is_some())
            || machines.map(|it| it.1).chain(ladders).any(|reach| reach.touches(flight))
    }

    fn jump_range(&self) -> f64 {
        let abilities = self.situation.abilities;
        abilities.widest_gap(-abilities.height) + abilities.width
    }

    /// The first floor along a line that rises out of a drop, within the range of a jump.
    fn first_rise(&self, feet: DVec3, way: Way) -> Option<DVec3> {
        let Situation { scene, abilities, .. } = self.situation;
        let (stride, mut last) = (LOOK_STEP * abilities.width, feet.y);
        let along = way.vector() * stride;
        // A wall that is too high to jump onto ends the line.
        let over = feet + DVec3::Y * (abilities.highest_ledge() + abilities.step);
        let wall = scene.stage.index().cast(over, way.vector(), self.jump_range());
        let range = wall.map_or(self.jump_range(), |wall| wall.distance);
        (1..=(range / stride) as u32).find_map(|step| {
            let point = feet + along * f64::from(step);
            // The triangles are asked, since the layers that far away may not have been captured.
            let floor = scene.stage.index().cast(point.with_y(over.y), DVec3::NEG_Y, f64::MAX);
            let top = floor.map(|floor| over.y - floor.distance);
            let below = std::mem::replace(&mut last, top.unwrap_or(f64::MIN));
            (last > below + abilities.step && below < feet.y - abilities.step)
                .then(|| point.with_y(last))
        })
    }

    /// The nearest seen point of each floor that rises out of a drop, within the range of a jump.
    fn far_floors(&self, edges: u16) -> Vec<DVec3> {
        let (abilities, feet) = (self.situation.abilities, self.situation.game.feet());
        let drops = |heading: u8| edges >> (heading % HEADINGS) & 1 == 1;
        let headings =
            (0..HEADINGS).filter(|&it| drops(it) || drops(it + 1) || drops(it + HEADINGS - 1));
        let ways =
            headings.flat_map(|it| [-VEER, 0, VEER].map(|veer| Way { veer, ..Way::level(it) }));
        let seen = Vec::from_iter(ways.map(|way| self.first_rise(feet, way)));
        let is_one_floor = |a: &Option<DVec3>, b: &Option<DVec3>| {
            a.zip(*b).is_some_and(|(a, b)| {
                (a.y - b.y).abs() < abilities.step && a.distance(b) < 3.0 * abilities.width
            })
        };
        let nearer = |a: &DVec3, b: &DVec3| a.distance(feet).total_cmp(&b.distance(feet));
        seen.chunk_by(is_one_floor)
            .filter_map(|it| it.iter().flatten().copied().min_by(nearer))
            .collect()
    }

    /// Where a body at `from` stands once it has gone towards `goal` along each axis, as far as its floor
    /// allows. `None` if it cannot stand at `from`.
    fn brink(&mut self, from: DVec3, goal: DVec3) -> Result<Option<DVec3>, MissingTile> {
        let abilities = self.situation.abilities;
        let Some(mut feet) = self.bot().stand_at(from)? else { return Ok(None) };
        for axis in DVec2::AXES {
            let (way, mut stride) = ((goal - feet).xz() * axis, abilities.width);
            let (way, mut left) = way.normalize_and_length();
            while stride >= abilities.cell / 2.0 {
                let next = feet + (way * stride).extend(0.0).xzy();
                if let Some(next) = self.bot().stand_at(next)?.filter(|_| stride <= left) {
                    (feet, left) = (next, left - stride);
                }
                stride /= 2.0;
            }
        }
        Ok(Some(feet))
    }
}

pub fn is_corner(edges: u16) -> bool {
    edges.count_ones() >= CORNER_DROPS
}
