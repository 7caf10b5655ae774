//! What stops the body, when an exit or a key was not reached.

use std::collections::BTreeSet;

use glam::DVec3;

use super::examiner::Examiner;
use super::flying::{Care, End};
use super::report::{Finding, FindingKind};
use super::rig::Abandoned;
use super::roster::Sort;
use super::search::{Finish, Outcome, Quest, Search};
use super::wiring::{causes, keys_for, lock_of};
use crate::games::machine::{Category, Kind, Mover, Thing};
use crate::level::units::FileUnits;

/// The most work for finding the door before one thing, and before all of them, in ticks.
const LIMIT: u64 = 4_000_000;
const ALL_LIMIT: u64 = 8_000_000;
/// So many more doors are named that may be the cause.
const MOST_OTHER_DOORS: usize = 2;
/// In body widths: a body that has been this near a door has come up against it.
const AT_DOOR: f64 = 2.0;
/// Relays are followed back through at most this many.
const LONGEST_CHAIN: usize = 16;

impl<'a> Examiner<'a> {
    pub fn unreached(
        &mut self,
        search: &Search,
        wanted: &[usize],
    ) -> Result<Vec<Finding>, Abandoned> {
        self.rig.doing = "finding what stops the body";
        let (most_work, mut findings) = (self.rig.work + ALL_LIMIT, Vec::new());
        let hopeless =
            Vec::from_iter(self.hopeless_doors(search).map(|door| self.about_door(search, door)));
        for &target in wanted.iter().filter(|&&target| !search.sighted[target]) {
            let Some(thing) = self.thing_of(target) else { continue };
            let limit = LIMIT.min(most_work.saturating_sub(self.rig.work));
            let cause = match self.door_before(search, target, limit)? {
                Some(door) => self.about_door(search, door),
                None if self.stage.reaches[target].is_empty() => {
                    format!("it {}", self.waiting(search, target))
                }
                None => self.nearest_approach(search, target),
            };
            let others = hopeless.iter().filter(|other| **other != cause).take(MOST_OTHER_DOORS);
            let others = String::from_iter(others.map(|other| format!("; also, {other}")));
            let text = format!("no way found to {}: {cause}{others}", self.name_and_place(thing));
            findings.push(Finding::about(FindingKind::Unreached, thing, text));
        }
        let keys = self.stage.level.scenario.things_of(Category::Key);
        findings.extend(keys.filter(|key| key.machine.is_none() && self.first.is_played()).map(
            |key| {
                let text = format!(
                    "{} vanishes as the level begins: it is in a wall, or has no floor under it",
                    self.name_and_place(key)
                );
                Finding::about(FindingKind::Unreached, key, text)
            },
        ));
        Ok(findings)
    }

    /// The first door that the search did not get past, on a way that is open if all doors are.
    fn door_before(
        &mut self,
        search: &Search,
        target: usize,
        limit: u64,
    ) -> Result<Option<usize>, Abandoned> {
        let level = &self.stage.level;
        let doors = Vec::from_iter(
            (0..level.machines.len()).filter(|&number| self.roster.sorts[number] == Sort::Remote),
        );
        if doors.is_empty() {
            return Ok(None);
        }
        let arrives = |outcome: &Outcome| {
            outcome.end == End::Exit(target)
                || (!matches!(level.machines[target].kind, Kind::Exit { .. })
                    && outcome.sensors.contains(&(target as u32)))
        };
        let mut visitor = self.first.clone();
        visitor.hold_doors_open(true);
        let quest = Quest { goal: Some(&arrives), limit, ..Quest::default() };
        let (open, Finish::Found(node)) = self.search(Care::Brisk, visitor, quest)? else {
            return Ok(self.nearest_shut_door(search, target, &doors));
        };
        let trail = open.show(&mut self.rig, node)?.0.trail;
        let meets = |door: usize, feet: DVec3| {
            let body = self.inner_box(feet);
            level.machines[door].mover().is_some_and(|door| door.bounds.touches(body))
        };
        let passed =
            trail.iter().flat_map(|&feet| doors.iter().filter(move |&&door| meets(door, feet)));
        let (mut opened, shut): (Vec<usize>, Vec<usize>) =
            passed.partition(|&&door| search.chart.has_moved(door));
        let was_never_entered =
            |&door: &usize| !search.chart.sites.iter().any(|site| meets(door, site.feet));
        opened.dedup();
        Ok(shut.first().copied().or_else(|| opened.into_iter().find(was_never_entered)))
    }

    /// A door that never moved and that the body came up against, if it is on the way to the target.
    fn nearest_shut_door(&self, search: &Search, target: usize, doors: &[usize]) -> Option<usize> {
        let (reaches, sites) = (&self.stage.reaches, &search.chart.sites);
        let distance = |from: DVec3| reaches[target].distance_to(from);
        let approach =
            distance(sites[search.chart.nearest(distance)?].feet) + AT_DOOR * search.gauge.width;
        let is_suspect = |&door: &usize| {
            !search.chart.has_moved(door)
                && distance(reaches[door].centre()) < approach
                && self.was_met(search, door)
        };
        let by_distance = |a: &usize, b: &usize| {
            distance(reaches[*a].centre()).total_cmp(&distance(reaches[*b].centre()))
        };
        doors.iter().copied().filter(is_suspect).min_by(by_distance)
    }

    /// The doors that the body came up against, and that need a key or have a wiring fault. With all
    /// doors open, the way may have led through another.
    fn hopeless_doors(&self, search: &Search) -> impl Iterator<Item = usize> {
        let (machines, faults) = (&self.stage.level.machines, &self.stage.level.scenario.faults);
        let miswired = BTreeSet::from_iter(faults.iter().map(|fault| fault.entity));
        (0..machines.len()).filter(move |&number| {
            let is_door = self.roster.sorts[number] == Sort::Remote;
            let Some(door) = machines[number].mover().filter(|_| is_door) else { return false };
            let is_miswired = |&leaf: &usize| miswired.contains(&machines[leaf].entity);
            door.leaves.first().is_none_or(|&first| first == number)
                && (!lock_of(door).is_empty()
                    || door.leaves.iter().chain([&number]).any(is_miswired))
                && !search.chart.has_moved(number)
                && self.was_met(search, number)
        })
    }

    fn was_met(&self, search: &Search, door: usize) -> bool {
        let (reach, near) = (self.stage.reaches[door], AT_DOOR * search.gauge.width);
        search.chart.sites.iter().any(|site| reach.distance_to(site.feet) < near)
    }

    fn about_door(&self, search: &Search, door: usize) -> String {
        let level = &self.stage.level;
        let leaves = level.machines[door].mover().map_or(&[][..], |door| &door.leaves);
        let lock = leaves
            .iter()
            .filter_map(|&leaf| level.machines[leaf].mover())
            .map(|leaf: &Mover| lock_of(leaf))
            .find(|lock| !lock.is_empty());
        let is_named = |&leaf: &usize| self.thing_of(leaf).is_some_and(|leaf| leaf.name.is_some());
        let need = match lock {
            _ if search.chart.has_moved(door) => {
                "opens, but no way was found to get through in time".into()
            }
            Some(lock) => {
                let name = Vec::from_iter(lock.names()).join(" and the ");
                let missed = keys_for(level, lock).find(|&key| !search.sighted[key]);
                match (missed.and_then(|key| self.thing_of(key)), keys_for(level, lock).next()) {
                    (Some(key), _) => format!(
                        "needs the {name}, which is {} and was not reached",
                        self.in_full(key)
                    ),
                    (None, Some(_)) => {
                        format!("needs the {name}, and no way was found to bring it there")
                    }
                    (None, None) => format!("needs the {name}, and the level has none"),
                }
            }
            None => self.waiting(search, leaves.iter().copied().find(is_named).unwrap_or(door)),
        };
        format!("{} {need}", self.thing_of(door).map_or("a door".into(), |door| self.in_full(door)))
    }

    /// What a machine waits for, such as "waits for `a`, which nothing fires".
    fn waiting(&self, search: &Search, machine: usize) -> String {
        let (level, causes) = (&self.stage.level, causes(&self.stage.level));
        let Some(name) = self.thing_of(machine).and_then(|thing| thing.name.as_ref()) else {
            return "was never opened".into();
        };
        let fires = |cause: usize, target: usize| {
            level.machines[cause].links.iter().any(|link| link.machines.contains(&target))
        };
        let idle_cause = |&target: &usize| {
            let firing = causes[target].iter().copied().filter(move |&cause| fires(cause, target));
            let is_idle = |cause: usize| {
                matches!(level.machines[cause].kind, Kind::Counter(_))
                    || !(search.chart.has_moved(cause) || search.changed_at.contains_key(&cause))
            };
            firing.min_by_key(|&cause| !is_idle(cause))
        };
        let passes_on = |number: usize| {
            self.stage.reaches[number].is_empty() && level.machines[number].action.is_none()
        };
        let next = |cause: &usize| idle_cause(cause).filter(|_| passes_on(*cause));
        let root = std::iter::successors(idle_cause(&machine), next).take(LONGEST_CHAIN).last();
        match root.and_then(|root| Some((root, self.thing_of(root)?))) {
            None => format!("waits for `{name}`, which nothing fires"),
            Some((root, thing)) if passes_on(root) => {
                format!("waits for `{name}`, from {}, which nothing fires", self.in_full(thing))
            }
            Some((_, thing)) => {
                format!("waits for `{name}`, from {}, which did not open it", self.in_full(thing))
            }
        }
    }

    fn nearest_approach(&self, search: &Search, target: usize) -> String {
        let (units, reach) = (FileUnits::of(&self.stage.level), self.stage.reaches[target]);
        let distance = |feet: DVec3| reach.distance_to(feet + DVec3::Y * search.gauge.height / 2.0);
        let feet = search
            .chart
            .nearest(distance)
            .map_or(self.first.feet(), |site| search.chart.sites[site].feet);
        format!(
            "the nearest approach is ({}), {} away",
            units.place(feet),
            units.length(distance(feet))
        )
    }

    fn thing_of(&self, machine: usize) -> Option<&'a Thing> {
        self.stage.level.scenario.thing(self.stage.level.machines[machine].entity)
    }

    pub fn name_and_place(&self, thing: &Thing) -> String {
        format!("{} at ({})", thing.classname, FileUnits::of(&self.stage.level).place(thing.at))
    }

    fn in_full(&self, thing: &Thing) -> String {
        format!("{} on line {}", self.name_and_place(thing), thing.line)
    }
}
