//! Finds what to blame for each machine that the body never got to: its wiring, a door, or an obstacle.

use std::collections::BTreeMap;

use glam::DVec3;

use super::cause::Blame;
use super::doors::{Circuit, is_victim, was_met};
use super::obstacles::{FarSide, blocker_by, obstacle_before};
use super::report::BlockerKind;
use crate::explore::check::bot::{Detail, End, MachineRole};
use crate::explore::check::search::{Cancelled, Outcome, Query, Search, SearchEnd, Searcher};
use crate::games::machine::Kind;

/// In ticks: the most work for one search for what stops the body, and for all targets together.
const LIMIT: u64 = 4_000_000;
const ALL_LIMIT: u64 = 12_000_000;

pub struct Inquiry<'a> {
    search: &'a Search<'a>,
    circuit: &'a Circuit<'a>,
    /// By machine: what stops the body on its way there, as far as that is known.
    on_way: BTreeMap<usize, Blame>,
    most_work: u64,
}

impl<'a> Inquiry<'a> {
    pub fn new(searcher: &Searcher, search: &'a Search<'a>, circuit: &'a Circuit<'a>) -> Self {
        let most_work = searcher.workers.work + ALL_LIMIT;
        Self { search, circuit, on_way: BTreeMap::new(), most_work }
    }

    /// What keeps the body from `target`: its wiring, or something on the way.
    pub fn blame(&mut self, searcher: &mut Searcher, target: usize) -> Result<Blame, Cancelled> {
        let (level, machine) = (&searcher.stage.level, &searcher.stage.level.machines[target]);
        let idle = self.circuit.why_idle(target).after("it");
        match idle.missed {
            _ if is_victim(machine) || idle.missed == Some(target) => {
                self.on_way_to(searcher, target)
            }
            // A target that is only fired, or is locked, is reached by reaching what works it.
            Some(missed) => {
                let Blame { blocker, cause } = self.on_way_to(searcher, missed)?;
                Ok(Blame { blocker, cause: cause.after(idle.text + ":") })
            }
            None => {
                Ok(Blame { blocker: blocker_by(level, BlockerKind::Other, target), cause: idle })
            }
        }
    }

    /// What stops the body before a machine, if that is known or `may_search` and there is work to spare.
    /// This only adds words, so a limit in it leaves nothing in doubt.
    pub fn look_further(
        &mut self,
        searcher: &mut Searcher,
        machine: usize,
        may_search: bool,
    ) -> Result<Option<Blame>, Cancelled> {
        if may_search && searcher.workers.work + LIMIT <= self.most_work {
            let is_complete = searcher.is_complete;
            self.on_way_to(searcher, machine)?;
            searcher.is_complete = is_complete;
        }
        Ok(self.on_way.get(&machine).cloned())
    }

    /// A door is to blame if there is a way with all doors open. Otherwise the level's shape is.
    fn on_way_to(&mut self, searcher: &mut Searcher, target: usize) -> Result<Blame, Cancelled> {
        if let Some(blame) = self.on_way.get(&target) {
            return Ok(blame.clone());
        }
        let (level, Self { search, circuit, .. }) = (&searcher.stage.level, &*self);
        let limit = LIMIT.min(self.most_work.saturating_sub(searcher.workers.work));
        let arrives = |outcome: &Outcome| match level.machines[target].kind {
            Kind::Exit { .. } => outcome.end == End::Exit(target),
            _ => outcome.sensors.contains(&(target as u32)),
        };
        let mut visitor = searcher.first.clone();
        visitor.machinery.hold_doors_open = true;
        let (open, end) =
            searcher.search(Detail::Coarse, visitor, Query { limit, ..Query::until(&arrives) })?;
        searcher.is_complete &= end != SearchEnd::Limit;
        if let SearchEnd::Found(node) = end
            && let trail = open.replay_to(&mut searcher.workers, node)?.0.trail
            && let Some(door) = door_on(searcher, search, circuit, &trail)
        {
            let blocker = blocker_by(level, BlockerKind::Door, door);
            let blame = Blame { blocker, cause: circuit.about_door(door) };
            return Ok(self.on_way.entry(target).or_insert(blame).clone());
        }
        let far = FarSide::of(searcher, search, &open.graph, target, limit)?;
        let blame = obstacle_before(searcher, search, circuit, &open.graph, &far.floor, target)?;
        // One obstacle stands before everything on its far side.
        let beyond = far.machines.into_iter().filter(|_| end == SearchEnd::Exhausted);
        for machine in beyond.chain([target]) {
            self.on_way.entry(machine).or_insert_with(|| blame.clone());
        }
        Ok(blame)
    }
}

/// The door to blame, of those on a `trail` that was walked with all doors open: one that never
/// opened, one that shut for good, one that `search` never got into, or else one beside the trail that
/// may have been its bridge or its lift.
fn door_on(
    searcher: &Searcher,
    search: &Search,
    circuit: &Circuit,
    trail: &[DVec3],
) -> Option<usize> {
    let level = &searcher.stage.level;
    let doors = Vec::from_iter((0..level.machines.len()).filter(|&number| {
        searcher.roles.of[number] == MachineRole::RemoteDoor
            || (level.machines[number].is_door() && level.machines[number].master.game.is_some())
    }));
    let meets = |door: usize, feet: DVec3| {
        level.machines[door]
            .mover()
            .is_some_and(|door| door.bounds.touches(searcher.inner_box(feet)))
    };
    let mut passed = Vec::from_iter(
        trail.iter().flat_map(|&feet| doors.iter().copied().filter(move |&door| meets(door, feet))),
    );
    passed.dedup();
    let starts_open =
        |door: usize| level.machines[door].mover().is_some_and(|door| door.open_stop() == 0);
    let never_opened =
        passed.iter().position(|&door| !search.graph.has_moved(door) && !starts_open(door));
    let was_used =
        |door: usize| level.wiring.causes(door).any(|cause| search.changed_at.contains_key(&cause));
    // A door that never opened is not the cause if its key or button was reached and an earlier
    // door has shut the way to it.
    let slammed = passed[..never_opened.unwrap_or(passed.len())]
        .iter()
        .rfind(|&&door| circuit.has_shut(door));
    let never_opened = never_opened.map(|at| passed[at]);
    let was_never_entered =
        |door: &&usize| !search.graph.vertices.iter().any(|vertex| meets(**door, vertex.feet));
    let is_idle_beside = |&door: &usize| {
        let reach = searcher.stage.reaches[door];
        !search.graph.has_moved(door)
            && trail.iter().any(|&feet| reach.distance_to(feet) < search.abilities.width)
            && was_met(search, reach)
    };
    never_opened
        .filter(|&door| !was_used(door) || slammed.is_none())
        .or_else(|| slammed.or_else(|| passed.iter().find(was_never_entered)).copied())
        .or_else(|| doors.iter().copied().find(is_idle_beside))
}
