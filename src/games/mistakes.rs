//! Mistakes that show in one entity, or in what its own keys name, once its machine has been made.

use glam::DVec3;

use super::definition::GameDef;
use super::machine::{Kind, Mistake, MistakeKind, Thing};
use super::places::{MapBuilder, Named, Shape, box_of};
use super::wiring::graph::Tie;
use crate::error::quoted;
use crate::formats::map::entity::Entity;
use crate::settings::Engine;

/// With no brush and no name, an entity of these classes can do nothing.
const NEEDS_BRUSH: [&str; 12] = [
    "func_button",
    "func_door",
    "func_door_rotating",
    "func_door_secret",
    "func_plat",
    "trigger_changelevel",
    "trigger_hurt",
    "trigger_multiple",
    "trigger_once",
    "trigger_push",
    "trigger_secret",
    "trigger_teleport",
];
/// A class that begins like one of these turns about its origin brush.
const TURNS: [&str; 4] =
    ["func_door_rotating", "func_rot", "func_pendulum", "momentary_rot_button"];
/// In file units: what is built this near the map's origin may be meant to turn about it.
const NEAR_ORIGIN: f64 = 8.0;

/// What is wrong with an entity's brushes.
pub fn of_brushes(
    entity: &Entity,
    shape: &Shape,
    thing: &Thing,
    map: &MapBuilder,
) -> Option<Mistake> {
    let (class, scenario) = (entity.class.as_str(), &map.scenario);
    let mistake = |is_note, wrong| Some(Mistake::of(MistakeKind::Entity, thing, is_note, wrong));
    if scenario.engine == Engine::Generic {
        return None;
    }
    if entity.is_point() {
        let is_exit = class == "trigger_changelevel";
        // Quake's own exit cannot be fired. A `model` or `mins` stands in for a brush.
        let is_fired = entity.is_named()
            && !(is_exit && scenario.engine == Engine::Quake && !scenario.is_for_mod);
        let has_box = ["model", "mins"].iter().any(|key| entity.get(key).is_some());
        return mistake(!is_exit, "has no brush, so nothing can touch it")
            .filter(|_| NEEDS_BRUSH.contains(&class) && !is_fired && !has_box);
    }
    let has_pivot = shape.pivot.is_some()
        || entity.vector("origin").is_some_and(|origin| origin != DVec3::ZERO)
        || shape
            .bounds
            .grown(DVec3::splat(NEAR_ORIGIN * map.model.placement.scale))
            .holds(DVec3::ZERO);
    // Quake's mods have other ways to give a pivot.
    let is_guess = scenario.engine == Engine::Quake;
    mistake(is_guess, "has no origin brush, so it turns about the map's origin, (0 0 0)")
        .filter(|_| TURNS.iter().any(|start| class.starts_with(start)) && !has_pivot)
}

/// The targets that the game does not follow, and the exits that cannot work where they are.
/// `entities` match the scenario's things.
pub fn of_names(
    entities: &[Entity],
    named: &Named,
    game: &dyn GameDef,
    map: &MapBuilder,
) -> Vec<Mistake> {
    let things = &map.scenario.things;
    let both = |(entity, thing): (&Entity, &Thing)| {
        [ignored_target(entity, thing, named, game, map), barred_exit(entity, thing, game, map)]
    };
    entities.iter().zip(things).flat_map(both).flatten().collect()
}

fn ignored_target(
    entity: &Entity,
    thing: &Thing,
    named: &Named,
    game: &dyn GameDef,
    map: &MapBuilder,
) -> Option<Mistake> {
    thing.machine.filter(|_| map.scenario.engine != Engine::Generic)?;
    let keys = game.target_keys(entity);
    keys.iter().find_map(|target| {
        let why = game.ignores_target(entity, target)?;
        let is_followed = keys.iter().any(|it| it.name == target.name && it.key != target.key);
        let lost = named.indices(target.name).filter(|_| !is_followed)?.iter();
        let mut lost = lost.filter_map(|&index| map.scenario.things[index].machine).peekable();
        lost.peek()?;
        if !map.scenario.loses_targets() {
            let wrong = format!(
                "is assumed to fire {}, as in most mods, though {why}",
                quoted(target.name)
            );
            let has_one_firer = |it| map.wiring.causes_by(it, Tie::fires).nth(1).is_none();
            let is_only_way =
                lost.any(|it| map.machines[it].mover().is_some() && has_one_firer(it));
            return is_only_way.then(|| Mistake::of(MistakeKind::Wiring, thing, true, &wrong));
        }
        let is_only_way = lost.any(|number| {
            map.wiring.most_firings(number) == 0
                && !matches!(map.machines[number].kind, Kind::Monster(_) | Kind::Item(_))
        });
        let verb = if target.removes { "removes" } else { "fires" };
        let wrong = format!("never {verb} {}: {why}", quoted(target.name));
        Some(Mistake {
            line: target.line,
            ..Mistake::of(MistakeKind::Wiring, thing, !is_only_way, &wrong)
        })
    })
}

/// An exit that can only be touched from outside its `trigger_transition`.
fn barred_exit(
    entity: &Entity,
    thing: &Thing,
    game: &dyn GameDef,
    map: &MapBuilder,
) -> Option<Mistake> {
    let machine = &map.machines[thing.machine?];
    let Kind::Exit { zone, .. } = &machine.kind else { return None };
    let body = box_of(game.player(), DVec3::ZERO, map).size();
    let is_barred =
        zone.is_felt.game && !entity.is_named() && !machine.lets_leave(zone.bounds.grown(body));
    let wrong = format!(
        "never works: the player must be in the trigger_transition {}, and it lies outside that",
        quoted(entity.get("landmark")?)
    );
    is_barred.then(|| Mistake::of(MistakeKind::Entity, thing, false, &wrong))
}
