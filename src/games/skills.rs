//! The mistakes that depend on the skill: a key, a button or an exit that is left out, and a counter
//! that wants too much. Each skill's machines are sketched from the entities' keys, with no triangles,
//! so that one reading of the file serves all three.

use std::collections::{BTreeSet, HashSet};

use glam::DVec3;

use super::definition::GameDef;
use super::detect;
use super::machine::{
    Category, Keys, Kind, Machine, Mistake, MistakeKind, Mover, Role, SKILLS, Thing,
};
use super::places::{MapBuilder, Named, Shape};
use super::spawn::stand_ins::drop_of;
use super::things::thing_of;
use super::wiring::connect::connect;
use super::wiring::graph::{Tie, Towards, Wiring};
use crate::formats::limits;
use crate::formats::map::brush;
use crate::formats::map::entity::Entity;
use crate::geometry::{Bounds, Volume};

/// Only this many machines that nothing fires are traced to their cause, since each trace may cross
/// the whole level.
const MOST_TRACED: usize = 100;
/// In file units: a door with a monster this near, which the same skills lack as its trigger, is taken
/// for that monster's hiding place.
const AMBUSH_REACH: f64 = 256.0;

/// The mistakes at each skill, and whether the skills differ at all. If they do not, only the level's
/// own is looked at. `entities` are those of all skills, in the file's order.
pub fn mistakes(
    entities: &[&Entity],
    game: &dyn GameDef,
    map: &MapBuilder,
) -> (Vec<(u8, Mistake)>, bool) {
    let scenario = &map.scenario;
    let exists = |entity: &Entity, skill| game.exists(entity, skill, scenario.deathmatch);
    let differs = |entity: &&Entity| (1..3).any(|it| exists(entity, it) != exists(entity, 0));
    let skills =
        if entities.iter().any(differs) { vec![0, 1, 2] } else { vec![scenario.skill.min(2)] };
    let sketch = |skill| {
        let own = entities.iter().filter(|it| !it.is_compiled_in() && exists(it, skill));
        Sketch::of(skill, &Vec::from_iter(own.copied()), game, map)
    };
    let all = Vec::from_iter(skills.into_iter().filter_map(sketch));
    let of_skill = |own: &Sketch| {
        let keys = own.missing_keys(&all, map);
        let mistakes =
            [own.short_counters(map), keys, own.missing_causes(&all, map), own.missing_exits(&all)];
        Vec::from_iter(mistakes.into_iter().flatten().map(|mistake| (own.skill, mistake)))
    };
    (all.iter().flat_map(of_skill).collect(), all.len() > 1)
}

/// The machines of one skill, and their wiring.
struct Sketch {
    skill: u8,
    machines: Vec<Machine>,
    /// For each machine, its entity.
    things: Vec<Thing>,
    wiring: Wiring,
    /// For each machine, whether something that is not simulated names it.
    is_obscure: Vec<bool>,
    /// For each machine, whether a player can set it off, by itself or through others.
    is_live: Vec<bool>,
}

impl Sketch {
    /// `None` if this skill is past the limit of machines.
    fn of(skill: u8, entities: &[&Entity], game: &dyn GameDef, map: &MapBuilder) -> Option<Self> {
        let outlines = Vec::from_iter(entities.iter().map(|entity| entity.outline()));
        let named = &Named::of(&outlines);
        let (mut blueprints, mut things) = (Vec::new(), Vec::new());
        for (index, &entity) in entities.iter().enumerate() {
            let shape = &box_of(entity, map);
            let Ok(Some(mut own)) = detect::machine_of(game, entity, shape, named, map) else {
                continue;
            };
            if own.machine.mover().is_some_and(|mover| mover.bounds.is_empty()) {
                continue;
            }
            let dropped = drop_of(&mut own, blueprints.len());
            for mut blueprint in [own].into_iter().chain(dropped) {
                (blueprint.thing, blueprint.machine.entity) = (index, entity.index);
                blueprints.push(blueprint);
                things.push(thing_of(entity, shape, named, game, map));
            }
        }
        if blueprints.iter().filter(|it| it.counts_to_limit()).count() > limits::MACHINES {
            return None;
        }
        connect(&mut blueprints, &outlines, named, game, map);
        let machines = Vec::from_iter(blueprints.into_iter().map(|blueprint| blueprint.machine));
        let wiring = Wiring::of(&machines);
        let obscure: HashSet<_> =
            map.scenario.not_simulated.iter().flat_map(|it| &it.names).collect();
        let is_obscure = Vec::from_iter(machines.iter().map(|it| obscure.contains(&it.entity)));
        let is_seed = |number: usize| {
            is_obscure[number]
                || things[number].category == Category::Path
                || needs_no_firing(&machines[number])
        };
        let is_live = wiring.spread(Towards::Effects, is_seed, |_, tie, _| sets_off(tie));
        Some(Self { skill, machines, things, wiring, is_obscure, is_live })
    }

    fn numbers(&self) -> std::ops::Range<usize> {
        0..self.machines.len()
    }

    /// The first machine of an entity, if the entity exists at this skill.
    fn find(&self, entity: usize) -> Option<usize> {
        let first = self.machines.partition_point(|machine| machine.entity < entity);
        Some(first).filter(|&it| self.machines.get(it).is_some_and(|it| it.entity == entity))
    }

    fn mistake(&self, number: usize, is_note: bool, wrong: &str) -> Mistake {
        Mistake::of(MistakeKind::Wiring, &self.things[number], is_note, wrong)
    }

    fn short_counters(&self, map: &MapBuilder) -> Vec<Mistake> {
        let short = |number: usize| {
            let (counter, has) = (&self.machines[number], self.wiring.most_firings(number));
            let Kind::Counter(wants) = counter.kind else { return None };
            let is_only_way = counter.targets().any(|target| {
                self.machines[target].mover().is_some() && self.wiring.most_firings(target) == 1
            });
            // In a mod, one monster may stand for several.
            let wrong = format!("wants {wants} firings, and this skill has {has}");
            ((1..wants).contains(&has) && !self.is_obscure[number])
                .then(|| self.mistake(number, !is_only_way || map.scenario.is_for_mod, &wrong))
        };
        self.numbers().filter_map(short).collect()
    }

    fn keys(&self, key: Keys) -> Vec<usize> {
        self.numbers().filter(|&number| self.machines[number].key() == key).collect()
    }

    /// The doors and keyholes that only this key opens.
    fn locks(&self, key: Keys) -> Vec<usize> {
        let is_fired = |&leaf: &usize| self.wiring.most_firings(leaf) > 0 || self.is_obscure[leaf];
        let is_lock = |&number: &usize| {
            let needs_it =
                |door: &Mover| door.leaves[0] == number && !door.leaves.iter().any(is_fired);
            self.machines[number].lock().holds(key)
                && self.machines[number].mover().is_none_or(needs_it)
        };
        self.numbers().filter(is_lock).collect()
    }

    fn missing_keys(&self, all: &[Self], map: &MapBuilder) -> Vec<Mistake> {
        let wanted = self.machines.iter().map(Machine::lock).fold(Keys::NONE, Keys::with);
        let missing = |key: Keys| {
            let (locks, has) = (self.locks(key), self.keys(key).len());
            let &lock = locks.get(has).filter(|_| !map.scenario.deathmatch)?;
            let is_richer = |other: &&Self| {
                other.keys(key).len() > has
                    && (has == 0 || other.locks(key).len() <= other.keys(key).len())
            };
            let Some(richer) = all.iter().find(is_richer) else {
                let is_lacking = has == 0 && self.machines[lock].is_door();
                let wrong = format!("needs the {key}, and the level has none");
                // A mod may have other ways to give a key.
                let mistake = self.mistake(lock, map.scenario.is_for_mod, &wrong);
                return is_lacking.then_some(Mistake { may_be_harmless: true, ..mistake });
            };
            let mut keys = richer.keys(key).into_iter().map(|key| &richer.things[key]);
            let absent = keys.find(|key| self.find(key.entity).is_none())?;
            let wrong = format!("needs the {key}, but {}", left_out(absent, all));
            Some(self.mistake(lock, false, &wrong))
        };
        wanted.kinds().filter_map(missing).collect()
    }

    /// What waits in vain at this skill, and is set off at another.
    fn missing_causes(&self, all: &[Self], map: &MapBuilder) -> Vec<Mistake> {
        let is_goal = |it: &Machine| matches!(it.kind, Kind::Exit { .. }) || !it.key().is_empty();
        let waits = |&number: &usize| {
            let machine = &self.machines[number];
            let is_way =
                |it: &Mover| it.leaves[0] == number && !matches!(it.role, Role::Wall { .. });
            !self.is_live[number] && (is_goal(machine) || machine.mover().is_some_and(is_way))
        };
        let live_elsewhere = |number: usize| {
            let twin = |other: &Self| other.find(self.machines[number].entity);
            all.iter().find_map(|it| Some((number, it, twin(it).filter(|&twin| it.is_live[twin])?)))
        };
        let mut blamed = BTreeSet::new();
        let explain = |(number, other, twin): (usize, &Self, usize)| {
            let leads_here =
                other.wiring.spread(Towards::Causes, |it| it == twin, |_, tie, _| sets_off(tie));
            let is_absent = |&it: &usize| {
                leads_here[it]
                    && other.is_live[it]
                    && self.find(other.machines[it].entity).is_none()
            };
            let cause = other
                .numbers()
                .filter(is_absent)
                .min_by_key(|&it| !other.machines[it].is_button())?;
            let is_note = !other.machines[cause].is_button() && !is_goal(&self.machines[number]);
            let around = self.things[number]
                .bounds
                .grown(DVec3::splat(AMBUSH_REACH * map.model.placement.scale));
            let is_ambusher = |it: &Thing| {
                it.category == Category::Monster
                    && around.holds(it.at)
                    && self.find(it.entity).is_none()
            };
            if is_note && other.things.iter().any(is_ambusher) {
                return None;
            }
            let wrong = format!("is never fired, since {}", left_out(&other.things[cause], all));
            let is_repeat = !blamed.insert((other.machines[cause].entity, is_note));
            Some(Mistake { is_repeat, ..self.mistake(number, is_note, &wrong) })
        };
        let waiting = self.numbers().filter(waits).filter_map(live_elsewhere);
        waiting.take(MOST_TRACED).filter_map(explain).collect()
    }

    /// Each exit, and the level that it leads to.
    fn exits(&self) -> impl Iterator<Item = (usize, &str)> {
        self.numbers().filter_map(|number| Some((number, self.machines[number].next_level()?)))
    }

    fn missing_exits(&self, all: &[Self]) -> Vec<Mistake> {
        let levels: HashSet<_> = self.exits().map(|exit| exit.1).collect();
        let missing = |other: &Self| {
            let (exit, _) = other.exits().find(|exit| !levels.contains(exit.1))?;
            let (exit, is_note) = (&other.things[exit], !levels.is_empty());
            let rest = if is_note { "no other exit leads there" } else { "the level has no exit" };
            let wrong = format!("is left out on {}, so {rest}", skills_without(exit, all));
            Some(Mistake::of(MistakeKind::Entity, exit, is_note, &wrong))
        };
        Vec::from_iter(all.iter().find_map(missing))
    }
}

/// A shape that is only the box of an entity's brushes.
fn box_of(entity: &Entity, map: &MapBuilder) -> Shape {
    if entity.is_point() {
        return Shape::default();
    }
    let measured = || {
        let sides = entity.brushes.iter().flat_map(|it| brush::sides(it, |_| ()));
        let corners = sides.flat_map(|side| side.corners);
        Bounds::of(corners.filter_map(|corner| map.checked_place(entity.laid(corner)).ok()))
    };
    let bounds = map.scenario.thing(entity.index).map_or_else(measured, |thing| thing.bounds);
    Shape { bounds, zone: vec![Volume { bounds, planes: Vec::new() }], ..Shape::default() }
}

fn sets_off(tie: Tie) -> bool {
    matches!(tie, Tie::Fires | Tie::Removes | Tie::Enables)
}

/// Whether, in the game, a machine works by itself or for a player who comes to it.
fn needs_no_firing(machine: &Machine) -> bool {
    match &machine.kind {
        _ if machine.starts_absent => false,
        _ if machine.action.is_some() => true,
        Kind::Mover(mover) => match mover.role {
            Role::Door { lock, .. } => mover.approach.game.is_some() || !lock.is_empty(),
            Role::Button { by_touch, .. } => by_touch.game,
            Role::Lift { held, is_remote } => !held.game && !is_remote,
            Role::TwoWayLift { held, .. } => !held.game,
            Role::Train { running, .. } | Role::Spinner { running } => running,
            Role::Wall { .. } | Role::Double { .. } => false,
        },
        Kind::Relay { at_start, .. } => *at_start,
        Kind::Timer { running, .. } => *running,
        Kind::Item(_) => true,
        _ => machine.zone().is_some_and(|zone| zone.is_felt.game),
    }
}

/// Such as "Normal and Hard".
fn skills_without(thing: &Thing, all: &[Sketch]) -> String {
    let without = all.iter().filter(|sketch| sketch.find(thing.entity).is_none());
    Vec::from_iter(without.map(|sketch| SKILLS[usize::from(sketch.skill)])).join(" and ")
}

fn left_out(thing: &Thing, all: &[Sketch]) -> String {
    format!(
        "{} on line {} is left out on {}",
        thing.classname,
        thing.line,
        skills_without(thing, all)
    )
}
