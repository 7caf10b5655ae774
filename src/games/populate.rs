//! Puts each entity that exists into the level.

use std::collections::BTreeSet;

use super::classes::KnownClasses;
use super::definition::{GameDef, Presence};
use super::machine::{Category, Mistake, MistakeKind, Mover, Pool, Role, Thing};
use super::places::{MapBuilder, Named, Shape, origin_of};
use super::shapes::Shaper;
use super::spawn::blueprint::Blueprint;
use super::spawn::stand_ins::stand_in_for;
use super::things::{starts, thing_of};
use super::wiring::faults::{TargetNames, unread_numbers};
use super::wiring::graph::Wiring;
use super::wiring::{connect, walkthrough};
use super::{detect, keys, lights, mistakes, settle, skills};
use crate::error::{Fault, listed, quoted};
use crate::formats::limits;
use crate::formats::map::entity::{Entity, plain};
use crate::formats::map::textures::Textures;
use crate::geometry::Volume;
use crate::settings::Engine;

/// An entity with this key has its mistakes reported as notes.
pub const IGNORE_KEY: &str = "_zwalk_ignore";

struct Population<'a, 'b> {
    named: &'b Named<'b>,
    names: &'b TargetNames<'b>,
    game: &'b dyn GameDef,
    textures: &'b mut Textures<'a>,
    builder: &'b mut MapBuilder,
    things: Vec<Thing>,
    blueprints: Vec<Blueprint>,
    /// How many of the blueprints count towards `limits::MACHINES`.
    counted: usize,
    /// The brushes that block and never move.
    still: Vec<Volume>,
    unknown_classes: BTreeSet<String>,
    /// The classes of a mod that are near one of the game's, and have had their note.
    near_misses: BTreeSet<String>,
    known: KnownClasses,
}

/// `entities` exist at this skill and in this mode, and the `absent` ones do not.
pub fn populate<'a>(
    entities: &[Entity<'a>],
    absent: &[Entity<'a>],
    names: &TargetNames,
    game: &dyn GameDef,
    textures: &mut Textures<'a>,
    builder: &mut MapBuilder,
) -> Result<(), Fault> {
    let named = &Named::of(entities);
    let mut population = Population {
        named,
        names,
        game,
        textures,
        builder,
        things: Vec::new(),
        blueprints: Vec::new(),
        counted: 0,
        still: Vec::new(),
        unknown_classes: BTreeSet::new(),
        near_misses: BTreeSet::new(),
        known: KnownClasses::of(game),
    };
    entities.iter().try_for_each(|entity| population.add(entity))?;
    let Population { mut things, mut blueprints, still, unknown_classes, known, .. } = population;
    if !unknown_classes.is_empty() {
        let classes = listed(&Vec::from_iter(unknown_classes));
        builder.warn(format!("these classes stand still or do nothing: {classes}"));
    }
    connect::connect(&mut blueprints, entities, named, game, builder);
    let stuck = stuck_movers(&blueprints, entities, names);
    let mut machines = Vec::from_iter(blueprints.into_iter().map(|blueprint| blueprint.machine));
    let has_box = |entity: &Entity| known.has(&entity.class);
    settle::settle(entities, named, game, has_box, &still, &mut things, &mut machines, builder);
    connect::connect_transitions(&mut machines, entities, &things, game);
    let wiring = Wiring::of(&machines);
    walkthrough::keep_what_walking_works(&mut machines, &wiring);
    let level = builder;
    let starts = starts(entities, &things, game, level.scenario.deathmatch);
    level.scenario.starts = level
        .own
        .spawn
        .map(|feet| crate::geometry::Pose { feet, yaw: 0.0 })
        .into_iter()
        .chain(starts)
        .collect();
    let scenario = &mut level.scenario;
    scenario.not_simulated = known.not_simulated(entities, &things, named, game);
    let broken = BTreeSet::from_iter(
        scenario.faults.iter().filter(|fault| !fault.is_note).map(|fault| fault.entity),
    );
    scenario.not_simulated.retain(|it| !broken.contains(&it.entity) || !known.has(&it.classname));
    scenario.faults.extend(names.faults(
        entities,
        &things,
        &machines,
        game,
        |class| known.has(class),
        |index| stuck.contains(&index),
    ));
    (level.scenario.things, level.machines, level.wiring) = (things, machines, wiring);
    add_mistakes(entities, absent, named, game, level);
    Ok(())
}

/// Adds the mistakes that show only in the finished level, or beside the other skills.
fn add_mistakes(
    entities: &[Entity],
    absent: &[Entity],
    named: &Named,
    game: &dyn GameDef,
    level: &mut MapBuilder,
) {
    let mut all = Vec::from_iter(entities.iter().chain(absent));
    all.sort_by_key(|entity| entity.index);
    keys::assume_brought(&all, level);
    let (own, spawners) =
        (mistakes::of_names(entities, named, game, level), keys::spawners_that_repeat(level));
    let (mut by_skill, do_skills_differ) = skills::mistakes(&all, game, level);
    let scenario = &mut level.scenario;
    scenario.not_simulated.extend(spawners);
    scenario.faults.extend(own);
    let ignored = all.iter().filter(|entity| entity.number(IGNORE_KEY).is_some());
    let ignored = BTreeSet::from_iter(ignored.map(|entity| entity.index));
    for fault in scenario.faults.iter_mut().chain(by_skill.iter_mut().map(|it| &mut it.1)) {
        fault.is_note |= ignored.contains(&fault.entity);
    }
    let own = by_skill.iter().filter(|it| it.0 == scenario.skill.min(2));
    scenario.faults.extend(own.map(|it| it.1.clone()));
    scenario.faults.sort_by_key(|fault| fault.line);
    scenario.faults_by_skill = if do_skills_differ { by_skill } else { Vec::new() };
}

impl<'a> Population<'a, '_> {
    fn add(&mut self, entity: &Entity<'a>) -> Result<(), Fault> {
        if entity.class.starts_with("light") {
            let light = lights::light(entity, self.named, self.builder);
            self.builder.model.lights.extend(light);
        }
        if let Err(fault) = origin_of(entity, self.builder) {
            self.builder.warn(fault);
        }
        let mut shape = Shaper::shape_of(entity, self.game, self.textures, self.builder)?;
        let mut thing = thing_of(entity, &shape, self.named, self.game, self.builder);
        let blueprint = self.spawn(entity, &shape, &thing);
        thing.machine = blueprint.is_some().then_some(self.blueprints.len());
        if blueprint.is_some() || entity.is_corner() || thing.pose.is_some() {
            unread_numbers(entity).for_each(|fault| self.builder.warn(fault));
        }
        let is_mover =
            blueprint.as_ref().is_some_and(|blueprint| blueprint.machine.mover().is_some());
        let level = &mut *self.builder;
        let machine = thing.machine.filter(|_| is_mover);
        level
            .scenario
            .liquids
            .extend(shape.liquids.drain(..).map(|liquid| Pool { machine, ..liquid }));
        if is_mover {
            thing.category = Category::Mover;
            level.model.models.push(shape.triangles.into_iter().collect());
        } else {
            level.model.still_mut().extend(shape.triangles);
            self.still.append(&mut shape.blocks);
        }
        self.things.push(thing);
        blueprint.map_or(Ok(()), |blueprint| self.keep(entity, blueprint))
    }

    fn spawn(&mut self, entity: &Entity, shape: &Shape, thing: &Thing) -> Option<Blueprint> {
        let mistake =
            |is_note, wrong: &str| Mistake::of(MistakeKind::Entity, thing, is_note, wrong);
        let is_for_game = self.builder.scenario.engine != Engine::Generic;
        let is_mod = self.builder.scenario.is_for_mod;
        if is_for_game && let Some(meant) = self.known.meant_by(&entity.class) {
            let fate = if is_mod { "but may be the mod's" } else { "which drops it" };
            let wrong =
                format!("is not a class of this game, {fate}; the nearest is {}", quoted(meant));
            let is_repeat = is_mod && !self.near_misses.insert(entity.class.clone());
            self.builder.scenario.faults.push(Mistake { is_repeat, ..mistake(is_mod, &wrong) });
            if !is_mod {
                return None;
            }
        }
        let rejection = self.game.rejects(entity, self.named, is_mod).filter(|_| is_for_game);
        let wrong = rejection.map(|wrong| mistake(false, wrong));
        let wrong = wrong.or_else(|| mistakes::of_brushes(entity, shape, thing, self.builder));
        self.builder.scenario.faults.extend(wrong);
        let is_removable = !entity.is_compiled_in()
            && !entity.is_point()
            && entity.get("targetname").is_some_and(|name| self.names.is_removed(name));
        let wall = || Mover {
            blocks: shape.blocks.clone(),
            ..Mover::standing(
                self.builder.model.models.len(),
                shape.bounds,
                Role::Wall { breaks: false },
            )
        };
        let spawned = detect::machine_of(self.game, entity, shape, self.named, self.builder)
            .map(|spawned| spawned.or_else(|| is_removable.then(|| wall().into())));
        let class = &entity.class;
        match spawned {
            Ok(Some(blueprint)) => {
                // A mover with no faces has nothing to move.
                let is_empty = blueprint.machine.mover().is_some_and(|it| it.bounds.is_empty());
                return (!is_empty).then_some(blueprint);
            }
            Ok(None)
                if entity.is_point()
                    || self.known.is_harmless(class)
                    || class == "func_bossgate" => {}
            Ok(None)
                if self.game.presence(entity) == Presence::Solid
                    || class.starts_with("trigger_") =>
            {
                self.unknown_classes.insert(plain(class));
            }
            Ok(None) => {}
            Err(fault) => {
                // A target that names nothing is a wiring fault already.
                if rejection.is_none()
                    && entity.get("target").is_none_or(|name| self.named.indices(name).is_some())
                {
                    self.builder
                        .scenario
                        .faults
                        .push(Mistake { text: fault.cause.clone(), ..mistake(true, "") });
                }
                self.builder.warn(fault)
            }
        }
        None
    }

    fn keep(&mut self, entity: &Entity, mut blueprint: Blueprint) -> Result<(), Fault> {
        self.counted += usize::from(blueprint.counts_to_limit());
        if self.counted > limits::MACHINES {
            let cause =
                format!("the level is past the limit of {} movers and triggers", limits::MACHINES);
            return Err(Fault::at(entity.line, cause));
        }
        blueprint.thing = self.things.len() - 1;
        blueprint.machine.entity = entity.index;
        blueprint.machine.message =
            entity.get("message").filter(|_| !blueprint.is_silent).map(plain);
        let stand_in = stand_in_for(&mut blueprint, self.blueprints.len(), self.builder);
        self.blueprints.push(blueprint);
        self.blueprints.extend(stand_in);
        Ok(())
    }
}

/// The indices of the entities that do nothing until they are fired: a named leaf of each door that
/// nothing can open, and each lift or train that waits.
fn stuck_movers(
    blueprints: &[Blueprint],
    entities: &[Entity],
    names: &TargetNames,
) -> BTreeSet<usize> {
    let name = |leaf: &Blueprint| entities[leaf.thing].get("targetname");
    let stuck = |(number, blueprint): (usize, &Blueprint)| {
        match blueprint.machine.mover()?.role {
            Role::Lift { held, .. } | Role::TwoWayLift { held, .. } => {
                return held.game.then_some(blueprint.thing);
            }
            Role::Train { running, .. } => return (!running).then_some(blueprint.thing),
            _ => {}
        }
        let door = blueprint
            .door()
            .filter(|door| door.leaves[0] == number && door.approach.game.is_none())?;
        let mut leaves = door.leaves.iter().map(|&leaf| &blueprints[leaf]);
        let opens = |leaf: &Blueprint| {
            leaf.machine.action.is_some() || name(leaf).is_some_and(|name| names.is_fired(name))
        };
        let is_stuck = blueprint.machine.lock().is_empty() && !leaves.clone().any(opens);
        leaves.find(|leaf| is_stuck && name(leaf).is_some()).map(|leaf| leaf.thing)
    };
    blueprints.iter().enumerate().filter_map(stuck).collect()
}
