//! Why a machine did not work: what it waits for, what locks it, or what shuts it.

use super::cause::Cause;
use super::wording::{in_full, machine_in_full, thing_of};
use crate::error::quoted;
use crate::explore::check::search::{Search, Searcher};
use crate::games::machine::{Action, Kind, Machine, Role, Switch};
use crate::games::{Tie, Towards};
use crate::geometry::Bounds;
use crate::level::Level;

/// A cause is followed back through at most this many relays, since relays may form a ring.
const LONGEST_CHAIN: usize = 16;
/// In body widths: a body that has been this near an entity has come up against it.
pub const AT_ENTITY: f64 = 2.0;
/// An explanation names at most this many machines.
const MOST_NAMED: usize = 5;

/// A level's wiring, and how much of it a search has set off.
pub struct Circuit<'a> {
    level: &'a Level,
    search: &'a Search<'a>,
    /// For each machine, whether it has fired or moved in any of the search's games.
    pub was_set_off: Vec<bool>,
}

impl<'a> Circuit<'a> {
    /// A search records only lasting changes and motion. What relays and repeating triggers did is
    /// worked out from those.
    pub fn new(searcher: &Searcher<'a>, search: &'a Search<'a>) -> Self {
        let (level, machines) = (&searcher.stage.level, &searcher.stage.level.machines);
        let was_touched = |machine: &Machine| match &machine.kind {
            Kind::Trigger { zone, wait: Some(_), .. } if zone.is_felt.game => {
                let mut bodies = search.graph.vertices.iter().map(|it| it.feet);
                bodies.any(|feet| zone.bounds.touches(searcher.first.touch_box(feet)))
            }
            _ => false,
        };
        let is_seed = |number: usize| match &machines[number].kind {
            Kind::Gate { inputs } => inputs.is_empty(),
            Kind::Counter(_) => false,
            Kind::Relay { at_start: true, .. } | Kind::Timer { running: true, .. } => true,
            Kind::Item(_) | Kind::Teleporter { .. } => search.reached[number],
            _ => {
                let machine = &machines[number];
                search.changed_at.contains_key(&number)
                    || search.graph.has_moved(number)
                    || machine.master.game.is_none()
                        && !machine.starts_absent
                        && was_touched(machine)
            }
        };
        let mut firings = vec![0_u32; machines.len()];
        let passes = |from: usize, tie: Tie, to: usize| match (tie, &machines[to].kind) {
            (Tie::Enables, _) => {
                machines[to].master.game == Some(from) && was_touched(&machines[to])
            }
            (Tie::Fires, Kind::Gate { inputs }) => {
                firings[to] += 1;
                let arrivals = level.wiring.causes_by(to, |tie| tie == Tie::Fires).count();
                firings[to] as usize >= arrivals.max(inputs.len())
            }
            (Tie::Fires, &Kind::Counter(wants)) => {
                firings[to] += if machines[from].fires_once() { 1 } else { wants.min(1 << 16) };
                firings[to] >= wants
            }
            (Tie::Fires, Kind::Relay { .. } | Kind::Timer { .. } | Kind::Trigger { .. }) => true,
            _ => false,
        };
        Self { level, search, was_set_off: level.wiring.spread(Towards::Effects, is_seed, passes) }
    }

    /// Whether a door starts out of the way, and has been seen to shut for good.
    pub fn has_shut(&self, door: usize) -> bool {
        let mover = self.level.machines[door].mover();
        mover.is_some_and(|door| door.open_stop() == 0 || door.stops.len() == 1)
            && self.search.changed_at.contains_key(&door)
    }

    /// A sentence on a door that stays in the way.
    pub fn about_door(&self, door: usize) -> Cause {
        let Self { level, search, .. } = *self;
        let leaves = level.machines[door].mover().map_or(&[][..], |door| &door.leaves);
        let is_named = |&leaf: &usize| thing_of(level, leaf).is_some_and(|it| it.name.is_some());
        let named = leaves.iter().copied().find(is_named).unwrap_or(door);
        let cause = if self.has_shut(door) {
            let cause = root_cause(level, named, |cause| self.was_set_off[cause]);
            Cause::doubtful(format!("is shut by {}", machine_in_full(level, cause)))
        } else if search.graph.has_moved(door) {
            Cause::doubtful("opens, but no way was found to get through in time")
        } else {
            self.why_idle(if level.machines[door].lock().is_empty() { named } else { door })
        };
        cause.after(machine_in_full(level, door))
    }

    /// Why a machine never worked, such as "waits for `a`, which nothing fires".
    pub fn why_idle(&self, number: usize) -> Cause {
        self.explain(number, MOST_NAMED)
    }

    fn explain(&self, number: usize, room: usize) -> Cause {
        let (level, machine) = (self.level, &self.level.machines[number]);
        let name = |machine| machine_in_full(level, machine);
        let Some(room) = room.checked_sub(1) else { return Cause::doubtful("was never set off") };
        let was_by = |wanted: Tie| {
            level
                .wiring
                .causes_by(number, move |tie| tie == wanted)
                .find(|&it| self.was_set_off[it])
        };
        if let Some(gate) = machine.master.game.filter(|&gate| !self.was_set_off[gate]) {
            return self.explain(gate, room).after(format!("is locked by {}, which", name(gate)));
        }
        let is_off = machine.starts_absent && machine.switch != Switch::Never;
        let firings = level.wiring.most_firings(number);
        match &machine.kind {
            Kind::Gate { inputs } => match inputs.iter().find(|&&it| !self.was_set_off[it]) {
                Some(&input) => self
                    .explain(input, room)
                    .after(format!("has an input that never fires: {}", name(input))),
                None => Cause::doubtful("never had all its inputs on at once"),
            },
            &Kind::Counter(wants) if (1..wants).contains(&firings) => Cause::fault_of(
                machine.entity,
                format!("wants {wants} firings, and this skill has {firings}"),
            ),
            Kind::KeyTrigger(_) if was_by(Tie::Fires).is_some() => self.needs_key(number),
            Kind::Mover(_) if !machine.lock().is_empty() => self.needs_key(number),
            _ if let Some(remover) = was_by(Tie::Removes) => {
                Cause::doubtful(format!("is removed by the `killtarget` of {}", name(remover)))
            }
            _ if let Some(gate) = machine.master.game
                && was_met(self.search, machine.reach()) =>
            {
                Cause::doubtful(format!(
                    "is locked by {}, which was not on at the time",
                    name(gate)
                ))
            }
            Kind::Exit { transitions, .. }
                if !transitions.is_empty()
                    && (was_by(Tie::Fires).is_some() || was_met(self.search, machine.reach())) =>
            {
                let text = "works only for a player who is in its landmark's trigger_transition";
                Cause::fault_of(machine.entity, text)
            }
            _ if !is_worked_by_hand(machine) || is_off && was_by(Tie::Fires).is_none() => {
                self.waits(number, room)
            }
            _ if matches!(machine.action, Some(Action::Shoot | Action::Kill)) => {
                Cause::new("must be shot, and was never in sight")
            }
            _ => Cause { missed: Some(number), ..Cause::new("was not reached") },
        }
    }

    /// Why a machine that only others can work was not fired.
    fn waits(&self, number: usize, room: usize) -> Cause {
        let (level, machine) = (self.level, &self.level.machines[number]);
        let mut left_out = level.scenario.not_simulated.iter();
        let left_out = left_out.find(|it| it.names.contains(&machine.entity));
        let left_out = left_out.and_then(|it| level.scenario.thing(it.entity));
        let needs_brush =
            matches!(machine.kind, Kind::Trigger { .. } | Kind::Exit { when_fired: false, .. });
        let has_no_brush = needs_brush && machine.reach().is_empty();
        let name = thing_of(level, number).and_then(|thing| thing.name.clone());
        let waits = format!("waits for {},", quoted(name.as_deref().unwrap_or_default()));
        let firer = self.firer_of(number).filter(|_| !(has_no_brush && machine.links.is_empty()));
        match (firer, left_out) {
            (_, Some(thing)) => {
                let firer = in_full(level, thing);
                Cause::new(format!("{waits} which is fired by {firer}, and that is not simulated"))
            }
            (Some((tie, firer)), _) => {
                let cause = if tie == Tie::FiresInWalkthrough {
                    let text =
                        "has a `killtarget`, and in Quake that stops its `target` from firing";
                    Cause::fault_of(level.machines[firer].entity, text)
                } else if let Kind::Counter(wants) = level.machines[firer].kind
                    && self.has_fired(firer)
                {
                    Cause::doubtful(format!(
                        "wants {wants} firings, and no way was found to give them all"
                    ))
                } else if self.has_fired(firer) {
                    Cause::doubtful("was set off, and did not open the way")
                } else {
                    self.explain(firer, room)
                };
                let from = if name.is_some() { waits + " from" } else { "waits for".into() };
                cause.after(format!("{from} {}, which", machine_in_full(level, firer)))
            }
            _ if has_no_brush => {
                Cause::fault_of(machine.entity, "has no brush, so nothing can touch it")
            }
            _ if name.is_some() => Cause {
                unfired: name,
                ..Cause::fault_of(machine.entity, waits + " which nothing fires")
            },
            _ => Cause::fault_of(
                machine.entity,
                "is not worked by a touch, and has no name to be fired by",
            ),
        }
    }

    /// A machine that something has removed has changed without firing.
    fn has_fired(&self, number: usize) -> bool {
        let mut removers = self.level.wiring.causes_by(number, |tie| tie == Tie::Removes);
        self.was_set_off[number] && !removers.any(|it| it != number && self.was_set_off[it])
    }

    /// What should have fired a machine, past any relays that only pass the firing on.
    fn firer_of(&self, number: usize) -> Option<(Tie, usize)> {
        let level = self.level;
        let firer_of = |number: usize| {
            // A door or a wall may also be meant to go by a `killtarget`.
            let is_mover = level.machines[number].mover().is_some();
            let firers = level.wiring.next_to(number, Towards::Causes);
            let firers = firers.filter(|it| it.0.fires() || is_mover && it.0 == Tie::Removes);
            firers.min_by_key(|&(tie, firer)| match tie {
                Tie::FiresInWalkthrough => (1, firer),
                _ => (if self.has_fired(firer) { 2 } else { 0 }, firer),
            })
        };
        let onward = |&(tie, firer): &(Tie, usize)| {
            let Machine { kind, master, entity, .. } = &level.machines[firer];
            let is_plain = tie != Tie::FiresInWalkthrough
                && matches!(kind, Kind::Relay { .. })
                && master.game.is_none()
                && level.scenario.not_simulated.iter().all(|it| !it.names.contains(entity));
            firer_of(firer).filter(|_| is_plain)
        };
        std::iter::successors(firer_of(number), onward).take(LONGEST_CHAIN).last()
    }

    fn needs_key(&self, door: usize) -> Cause {
        let (level, machine) = (self.level, &self.level.machines[door]);
        let keys = Vec::from_iter(level.wiring.keys_for(door));
        let cause = match keys.iter().find(|&&key| !self.search.reached[key]) {
            Some(&key) => {
                let own = &level.machines[key];
                let cause = match own.switch {
                    _ if !own.starts_absent => {
                        Cause { missed: Some(key), ..Cause::new("was not reached") }
                    }
                    Switch::Never => Cause::fault_of(own.entity, "is dropped by the game"),
                    _ => self.explain(key, MOST_NAMED / 2),
                };
                cause.after(format!("which is {} and", machine_in_full(level, key)))
            }
            None if keys.is_empty() => Cause::fault_of(machine.entity, "and the level has none"),
            None => Cause::doubtful("and no way was found to bring it there"),
        };
        cause.after(format!("needs the {},", machine.lock()))
    }
}

/// Whether a search has come up against a space.
pub fn was_met(search: &Search, space: Bounds) -> bool {
    let near = AT_ENTITY * search.abilities.width;
    search.graph.vertices.iter().any(|vertex| space.distance_to(vertex.feet) < near)
}

/// Whether a body can work a machine itself, by a touch, a shot or the use key.
fn is_worked_by_hand(machine: &Machine) -> bool {
    machine.action.is_some()
        || match &machine.kind {
            Kind::Mover(mover) => match mover.role {
                Role::Button { by_touch, .. } => by_touch.game,
                Role::Lift { held, is_remote } => !held.game && !is_remote,
                Role::TwoWayLift { held, .. } => !held.game,
                _ => mover.approach.game.is_some(),
            },
            Kind::Teleporter { gated, .. } if gated.game => false,
            Kind::Item(_) => true,
            _ => machine.zone().is_some_and(|zone| zone.is_felt.game),
        }
}

/// The machine that the player works to fire `machine`, traced back through any relays. Where there
/// is a choice, a `likely` cause is taken. Returns `machine` itself if nothing fires it.
pub fn root_cause(level: &Level, machine: usize, likely: impl Fn(usize) -> bool) -> usize {
    let cause_of = |target: usize| {
        level.wiring.causes_by(target, Tie::is_link).min_by_key(|&cause| (!likely(cause), cause))
    };
    let passes_on = |&number: &usize| {
        matches!(
            level.machines[number].kind,
            Kind::Relay { .. } | Kind::Gate { .. } | Kind::Timer { .. }
        )
    };
    let chain =
        std::iter::successors(cause_of(machine), |&cause| cause_of(Some(cause).filter(passes_on)?));
    chain.take(LONGEST_CHAIN).last().unwrap_or(machine)
}

/// Whether this is Quake's last monster: an exit that is taken by arriving inside it.
pub fn is_victim(machine: &Machine) -> bool {
    matches!(machine.kind, Kind::Exit { when_fired: false, .. })
        && !machine.reach().is_empty()
        && !is_worked_by_hand(machine)
}
