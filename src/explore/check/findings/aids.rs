//! The lift, train, jump pad, ladder, water or teleporter that was meant to take the body past an obstacle.

use glam::{DVec3, Vec3Swizzles};

use super::cause::{Blame, Cause};
use super::crossing::Obstacle;
use super::doors::{AT_ENTITY, Circuit, was_met};
use super::report::{Blocker, BlockerKind};
use super::solids::why_inert;
use super::wording::{in_full, length, thing_of};
use crate::explore::check::search::{Cancelled, Search, Searcher};
use crate::games::machine::{Fluid, Kind, Role, Thing};
use crate::geometry::Bounds;
use crate::level::units::FileUnits;
use crate::walk::Wish;

/// In body widths: an aid serves a ledge or a gap if it comes this near to the floor beyond.
const NEAR_FLOOR: f64 = 4.0;
/// In body widths: that floor is followed this far from the obstacle.
const ALONG_FLOOR: f64 = 32.0;
/// In ticks: the longest that a jump pad's throw is followed.
const LONGEST_THROW: usize = 600;

pub struct Aids<'a> {
    pub search: &'a Search<'a>,
    pub circuit: &'a Circuit<'a>,
    /// The floor from which the target can be reached.
    pub far: &'a [DVec3],
    pub obstacle: Option<Obstacle>,
    /// Only plain walls were found between the two sides.
    pub is_walled_off: bool,
}

impl Aids<'_> {
    /// The aid that has failed, if there is one, and else `blame`, which is on the obstacle alone.
    pub fn blame(&self, searcher: &mut Searcher, blame: Blame) -> Result<Blame, Cancelled> {
        let is_in_floor = |it: &Obstacle| it.kind != BlockerKind::Narrow;
        let mut found = self.dead_teleporter(searcher, &blame);
        if let Some(obstacle) = self.obstacle.filter(is_in_floor) {
            found = found.or_else(|| self.mover(searcher, &obstacle, &blame));
            if found.is_none() {
                found = self.jump_pad(searcher, &obstacle, &blame)?;
            }
            found = found.or_else(|| self.ladder_or_water(searcher, &obstacle, &blame));
        }
        let found = found.or_else(|| self.inert_entity(searcher, &blame));
        Ok(found.or_else(|| self.stray_teleporter(searcher, &blame)).unwrap_or(blame))
    }

    /// How far a space is from the floor beyond a ledge or a gap, seen from above, in body widths.
    fn widths_from_floor(&self, obstacle: &Obstacle, space: Bounds) -> f64 {
        let (width, step) = (self.search.abilities.width, self.search.abilities.step);
        let is_beyond = |it: &&DVec3| {
            (it.y - obstacle.to.y).abs() < step && it.distance(obstacle.to) < ALONG_FLOOR * width
        };
        let heights =
            (obstacle.from.y.min(obstacle.to.y) - step, obstacle.from.y.max(obstacle.to.y) + step);
        let is_level = space.max.y > heights.0 && space.min.y < heights.1;
        let floor = self.far.iter().filter(is_beyond).chain([&obstacle.from]).filter(|_| is_level);
        floor.map(|it| space.distance_to(it.with_y(space.min.y)) / width).fold(f64::MAX, f64::min)
    }

    /// A teleporter that leads to the far side, and that the body came to but was not taken by.
    fn dead_teleporter(&self, searcher: &Searcher, blame: &Blame) -> Option<Blame> {
        let level = &searcher.stage.level;
        let number =
            (0..level.machines.len()).find(|&number| match level.machines[number].kind {
                Kind::Teleporter { to, .. } => {
                    !self.search.reached[number]
                        && self.is_far(to.feet)
                        && was_met(self.search, searcher.stage.reaches[number])
                }
                _ => false,
            })?;
        let thing = thing_of(level, number)?;
        let words =
            format!("{}; {} would take you there, but", blame.cause.text, in_full(level, thing));
        let cause = self.circuit.why_idle(number).after(words);
        Some(Blame { blocker: Blocker::by(BlockerKind::Other, thing), cause })
    }

    fn is_far(&self, point: DVec3) -> bool {
        self.far.iter().any(|it| it.distance(point) < NEAR_FLOOR * self.search.abilities.width)
    }

    /// A mover at a ledge or a gap that never starts, or that stops short.
    fn mover(&self, searcher: &Searcher, obstacle: &Obstacle, blame: &Blame) -> Option<Blame> {
        let (level, &Obstacle { kind, from, to, size, limit, .. }) =
            (&searcher.stage.level, obstacle);
        let width = self.search.abilities.width;
        let crossing = Bounds::of([from, to]).grown(DVec3::splat(width / 2.0));
        let most = length(level, limit, f64::floor);
        let aid = |number: usize| {
            let (machine, thing) = (&level.machines[number], thing_of(level, number)?);
            let (mover, name) = (machine.mover()?, in_full(level, thing));
            let (range, is_lift) =
                (mover.range(), matches!(mover.role, Role::Lift { .. } | Role::TwoWayLift { .. }));
            let is_train = matches!(mover.role, Role::Train { .. });
            let is_near =
                (is_lift || is_train) && self.widths_from_floor(obstacle, range) < NEAR_FLOOR;
            let can_carry = is_lift || is_train || machine.is_door() || machine.starts_absent;
            (can_carry && (is_near || range.touches(crossing))).then_some(())?;
            let (short, is_ledge) = (to.y - range.max.y, kind == BlockerKind::Ledge);
            let (size, cause) = if thing.name.is_some() && !self.circuit.was_set_off[number] {
                let words = format!("{}; {name} would take you there, but", blame.cause.text);
                (size, self.circuit.why_idle(number).after(words))
            } else if is_ledge
                && short > limit
                && range.max.y > from.y - width
                && mover.travel.size().y > 0.0
            {
                let distance = length(level, short, f64::round);
                (short, Cause::new(format!("{name} stops {distance} short; you can climb {most}")))
            } else if is_ledge && is_lift && range.grown(DVec3::splat(width / 2.0)).holds(to) {
                let height = length(level, size, f64::round);
                let text = format!(
                    "{name} comes down only to {height} above the floor; you can climb {most}"
                );
                (size, Cause::new(text))
            } else if is_train {
                (size, Cause::new(format!("{}; {name} comes no nearer", blame.cause.text)))
            } else {
                return None;
            };
            let kind = if machine.is_door() { BlockerKind::Door } else { BlockerKind::Lift };
            let blocker =
                Blocker { size: Some(size), limit: Some(limit), ..Blocker::by(kind, thing) };
            Some((range.distance_to(to), Blame { blocker, cause }))
        };
        (0..level.machines.len()).filter_map(aid).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    }

    /// The jump pad whose throw comes nearest to the floor beyond a ledge or a gap.
    fn jump_pad(
        &self,
        searcher: &mut Searcher,
        obstacle: &Obstacle,
        blame: &Blame,
    ) -> Result<Option<Blame>, Cancelled> {
        let (level, abilities, mut pads) =
            (&searcher.stage.level, &self.search.abilities, Vec::new());
        for (number, machine) in level.machines.iter().enumerate() {
            let (Kind::JumpPad { zone, .. }, Some(thing)) =
                (&machine.kind, thing_of(level, number))
            else {
                continue;
            };
            if was_met(self.search, zone.bounds) {
                let feet = zone.bounds.centre().with_y(zone.bounds.min.y);
                let flight = flight_from(searcher, feet)?;
                let widths = self.widths_from_floor(obstacle, Bounds::of(flight.iter().copied()));
                pads.push((widths, number, thing, flight));
            }
        }
        pads.retain(|pad| pad.0 * abilities.width < abilities.widest_gap(0.0).max(obstacle.size));
        let Some((_, number, thing, flight)) = pads.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return Ok(None);
        };
        let words = format!("{}; {}", blame.cause.text, in_full(level, thing));
        let mut blocker =
            Blocker { entity: Some(thing.entity), line: Some(thing.line), ..blame.blocker.clone() };
        if level.machines[number].starts_absent && !self.circuit.was_set_off[number] {
            let cause = self.circuit.why_idle(number).after(words + " is off, and");
            return Ok(Some(Blame { blocker, cause }));
        }
        let height = Bounds::of(flight.iter().copied()).max.y - flight[0].y;
        let distance = flight[flight.len() - 1].xz().distance(flight[0].xz());
        if obstacle.kind == BlockerKind::Ledge && flight[0].y + height < obstacle.at.y {
            blocker.limit = Some(obstacle.limit.max(flight[0].y + height - obstacle.from.y));
        }
        let is_upright = distance < abilities.width;
        let [height, distance] = [height, distance].map(|it| length(level, it, f64::round));
        let far = if is_upright { String::new() } else { format!(" and {distance} far") };
        let text =
            format!("throws you only {height} high{far}; check its `speed` and its direction");
        Ok(Some(Blame { blocker, cause: Cause::new(text).after(words) }))
    }

    /// A ladder or a pool that the body has been in, and that ends too far under the floor beyond.
    fn ladder_or_water(
        &self,
        searcher: &Searcher,
        obstacle: &Obstacle,
        blame: &Blame,
    ) -> Option<Blame> {
        let (level, top) = (&searcher.stage.level, obstacle.to.y);
        let ladders = level.scenario.ladders.iter().map(|ladder| (ladder.bounds, true));
        let pools = level.scenario.liquids.iter().filter(|pool| pool.fluid == Fluid::Water);
        let serves = |&(space, _): &(Bounds, bool)| {
            let over = Bounds::new(space.min, space.max.with_y(top));
            let is_beside =
                |feet: &DVec3| over.distance_to(*feet) < AT_ENTITY * self.search.abilities.width;
            (self.search.abilities.step..obstacle.size).contains(&(top - space.max.y))
                && self.far.iter().any(|feet| {
                    (feet.y - top).abs() < self.search.abilities.step && is_beside(feet)
                })
                && was_met(self.search, space)
        };
        let aids = ladders.chain(pools.map(|pool| (pool.volume.bounds, false))).filter(serves);
        let (space, is_ladder) = aids.max_by(|a, b| a.0.max.y.total_cmp(&b.0.max.y))?;
        let (size, at) = (top - space.max.y, obstacle.to.clamp(space.min, space.max));
        let (short, place) = (length(level, size, f64::round), FileUnits::of(level).place(at));
        let text = match is_ladder {
            true => format!("{}; the ladder at ({place}) ends {short} short", blame.cause.text),
            false => format!(
                "a bank {short} above the water at ({place}), which is too high to climb out onto"
            ),
        };
        let is_own =
            |it: &&Thing| is_ladder && it.classname.contains("ladder") && it.bounds.encloses(space);
        let own =
            level.scenario.things.iter().find(is_own).map(|it| Blocker::by(BlockerKind::Ledge, it));
        let plain = Blocker { line: blame.blocker.line, ..Blocker::at(BlockerKind::Ledge, at) };
        Some(Blame {
            blocker: Blocker { size: Some(size), ..own.unwrap_or(plain) },
            cause: Cause::new(text),
        })
    }

    /// An entity with brushes that does nothing here: one at a ledge or a gap, or a teleporter anywhere.
    fn inert_entity(&self, searcher: &Searcher, blame: &Blame) -> Option<Blame> {
        let level = &searcher.stage.level;
        let is_aid = |thing: &&Thing| {
            let is_at = |it: Obstacle| {
                it.kind != BlockerKind::Narrow
                    && !thing.is_point
                    && self.widths_from_floor(&it, thing.bounds) < 2.0 * NEAR_FLOOR
            };
            thing.machine.is_none()
                && &*thing.classname != "worldspawn"
                && Some(thing.entity) != blame.blocker.entity
                && (self.is_walled_off && is_teleporter(thing) || self.obstacle.is_some_and(is_at))
        };
        let things = level.scenario.things.iter().filter(is_aid);
        let inert = things.filter_map(|thing| Some((thing, why_inert(level, thing)?)));
        let (thing, why) = inert.into_iter().find(|it| was_met(self.search, it.0.bounds))?;
        let words =
            format!("{}; {} might take you there, but it", blame.cause.text, in_full(level, thing));
        let blocker =
            Blocker { entity: Some(thing.entity), line: Some(thing.line), ..blame.blocker.clone() };
        Some(Blame { blocker, cause: why.after(words) })
    }

    /// If the far side is walled off: a teleporter that the body took, and that leads somewhere else. It
    /// is to blame if a destination that nothing leads to lies on the far side.
    fn stray_teleporter(&self, searcher: &Searcher, blame: &Blame) -> Option<Blame> {
        let (level, goal) = (&searcher.stage.level, DVec3::from(blame.blocker.pos));
        let taken = level.machines.iter().enumerate().filter_map(|(number, it)| match it.kind {
            Kind::Teleporter { to, .. } if self.search.reached[number] => {
                Some((thing_of(level, number)?, to.feet))
            }
            _ => None,
        });
        let nearest = taken.min_by(|a, b| a.0.at.distance(goal).total_cmp(&b.0.at.distance(goal)));
        let (thing, to) = nearest.filter(|_| self.is_walled_off)?;
        let things = &level.scenario.things;
        let is_unused = |&(index, it): &(usize, &Thing)| {
            it.classname.contains("_dest")
                && self.is_far(it.at)
                && !things.iter().flat_map(Thing::targets).any(|target| target == index)
        };
        let unused = things.iter().enumerate().find(is_unused).map(|it| in_full(level, it.1));
        let (name, place) = (in_full(level, thing), FileUnits::of(level).place(to));
        let mut blame = blame.clone();
        blame.cause.text += &format!("; {name} leads to ({place}), on this side of it");
        if let Some(unused) = unused {
            blame.cause.text += &format!(", and nothing leads to {unused}");
            blame.blocker = Blocker::by(BlockerKind::Other, thing);
        }
        Some(blame)
    }
}

fn is_teleporter(thing: &Thing) -> bool {
    thing.classname.contains("teleport") && !thing.classname.contains("_dest")
}

/// The feet of a body that is put at `feet` and does nothing, until it has flown and come down.
fn flight_from(searcher: &mut Searcher, feet: DVec3) -> Result<Vec<DVec3>, Cancelled> {
    let mut game = searcher.first.clone();
    searcher.workers.with_worker(|scene, worker| game.drop_at(scene, &mut worker.work, feet))?;
    let (mut flight, mut has_fallen) = (vec![game.feet()], false);
    for _ in 0..LONGEST_THROW {
        searcher
            .workers
            .with_worker(|scene, worker| game.tick(scene, &mut worker.work, Wish::default()))?;
        if game.event().is_some() || has_fallen && game.motion().rise >= 0.0 {
            break;
        }
        has_fallen = game.motion().rise < 0.0 && flight.iter().any(|it| it.y > flight[0].y);
        flight.push(game.feet());
    }
    Ok(flight)
}
