//! Connects machines by their names.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{doors, tracks, walkthrough};
use crate::formats::map::entity::Entity;
use crate::games::definition::{GameDef, TargetKey};
use crate::games::machine::{ByRules, Kind, Link, Machine, MovingDestination, Thing};
use crate::games::places::{MapBuilder, Named};
use crate::games::spawn::blueprint::Blueprint;

/// A gate has at most this many inputs, since their state is the bits of a `u32`.
const GATE_INPUTS: usize = 32;

/// The machines that have one name. Every link to that name shares these lists.
struct SameName {
    all: Arc<[usize]>,
    /// Firing one leaf of a door moves them all, so only one is listed. A deaf machine is left out.
    to_fire: Arc<[usize]>,
}

pub fn connect(
    blueprints: &mut [Blueprint],
    entities: &[Entity],
    named: &Named,
    game: &dyn GameDef,
    builder: &MapBuilder,
) {
    doors::join(blueprints);
    tracks::lay(blueprints, entities, named, game, builder);
    let by_name = by_name(blueprints, entities);
    for blueprint in blueprints.iter_mut() {
        let entity = &entities[blueprint.thing];
        // A corner's `target` only names the next corner, and is not fired.
        let mut keys = game.target_keys(entity);
        keys.retain(|target| !(entity.is_corner() && target.key == "target"));
        keys.retain(|target| blueprint.is_dropped == (target.key == "itemtarget"));
        let is_followed = |target: &TargetKey| {
            !builder.scenario.loses_targets() || game.ignores_target(entity, target).is_none()
        };
        keys.retain(|target| !target.removes || is_followed(target));
        let link = |target: &TargetKey| {
            let same_name = by_name.get(target.name)?;
            let machines = if target.removes { &same_name.all } else { &same_name.to_fire }.clone();
            let works = ByRules { walkthrough: true, game: is_followed(target) };
            let on_return = target.key == "netname";
            Some(Link { machines, removes: target.removes, on_return, delay: target.delay, works })
        };
        blueprint.machine.links.extend(keys.iter().filter_map(link));
    }
    connect_gates(blueprints, &by_name);
    connect_lightning(blueprints, entities);
    connect_moving_destinations(blueprints, entities, named);
    walkthrough::open_on_approach(blueprints, builder.model.placement.scale);
}

fn by_name<'a>(blueprints: &[Blueprint], entities: &[Entity<'a>]) -> HashMap<&'a str, SameName> {
    let mut lists: HashMap<_, Vec<usize>> = HashMap::new();
    for (number, blueprint) in blueprints.iter().enumerate() {
        let entity = &entities[blueprint.thing];
        if let Some(name) =
            entity.get("targetname").filter(|_| !entity.is_corner() && !blueprint.is_dropped)
        {
            lists.entry(name).or_default().push(number);
        }
    }
    let same_name =
        |all: Vec<usize>| SameName { to_fire: to_fire(&all, blueprints), all: all.into() };
    lists.into_iter().map(|(name, all)| (name, same_name(all))).collect()
}

fn to_fire(all: &[usize], blueprints: &[Blueprint]) -> Arc<[usize]> {
    let mut doors = HashSet::new();
    let mut leads = |number: &usize| match blueprints[*number].door() {
        Some(door) => doors.insert(door.leaves[0]),
        None => !blueprints[*number].is_deaf,
    };
    all.iter().copied().filter(|number| leads(number)).collect()
}

fn connect_gates(blueprints: &mut [Blueprint], by_name: &HashMap<&str, SameName>) {
    let is_gate = Vec::from_iter(
        blueprints.iter().map(|other| matches!(other.machine.kind, Kind::Gate { .. })),
    );
    if !is_gate.contains(&true) {
        return;
    }
    for source in 0..blueprints.len() {
        let same_name = blueprints[source].master.as_deref().and_then(|name| by_name.get(name));
        let master =
            same_name.and_then(|named| named.all.iter().copied().find(|&gate| is_gate[gate]));
        blueprints[source].machine.master.game = master;
        let is_button = blueprints[source].machine.is_button();
        for link in blueprints[source].machine.links.clone().iter().filter(|link| !link.removes) {
            for &target in link.machines.iter() {
                if let Kind::Gate { inputs } = &mut blueprints[target].machine.kind
                    && inputs.len() < GATE_INPUTS
                    && inputs.last() != Some(&source)
                {
                    inputs.push(source);
                    // A button that comes back turns its input off again.
                    let back = Link { on_return: true, works: link.works, ..Link::to(target) };
                    blueprints[source].machine.links.extend(is_button.then_some(back));
                }
            }
        }
    }
}

/// The electrodes are the first two doors whose `target` is `lightning`.
fn connect_lightning(blueprints: &mut [Blueprint], entities: &[Entity]) {
    let is_electrode = |&number: &usize| {
        let blueprint = &blueprints[number];
        blueprint.machine.is_door() && entities[blueprint.thing].get("target") == Some("lightning")
    };
    let doors = Vec::from_iter((0..blueprints.len()).filter(is_electrode).take(2));
    let boss = blueprints.iter().position(|other| matches!(other.machine.kind, Kind::Boss { .. }));
    for blueprint in blueprints {
        if let Kind::Lightning { .. } = blueprint.machine.kind {
            blueprint.machine.kind = Kind::Lightning { electrodes: doors.clone(), boss };
        }
    }
}

/// A teleporter that targets a train leads to wherever that is.
fn connect_moving_destinations(blueprints: &mut [Blueprint], entities: &[Entity], named: &Named) {
    let movers = blueprints.iter().enumerate().filter(|entry| entry.1.machine.mover().is_some());
    let movers: HashMap<_, _> = movers.map(|(number, mover)| (mover.thing, number)).collect();
    let victim = blueprints.iter().position(|other| {
        matches!(other.machine.kind, Kind::Exit { .. })
            && entities[other.thing].class.starts_with("monster_")
    });
    for blueprint in blueprints {
        if let Kind::Teleporter { moving_destination, .. } = &mut blueprint.machine.kind {
            let target = named.target_of(&entities[blueprint.thing]);
            let train = target.and_then(|(index, _)| movers.get(&index));
            *moving_destination = train.map(|&train| MovingDestination { train, victim });
        }
    }
}

/// Gives each exit the boxes of the `trigger_transition`s that have its landmark's name.
pub fn connect_transitions(
    machines: &mut [Machine],
    entities: &[Entity],
    things: &[Thing],
    game: &dyn GameDef,
) {
    let mut spaces: HashMap<_, Vec<_>> = HashMap::new();
    for (entity, thing) in entities.iter().zip(things) {
        if entity.class == "trigger_transition"
            && let Some(name) = entity.get("targetname")
        {
            spaces.entry(name).or_default().push(thing.bounds);
        }
    }
    let spaces: HashMap<_, Arc<[_]>> = spaces.into_iter().map(|it| (it.0, it.1.into())).collect();
    for (entity, thing) in entities.iter().zip(things) {
        if let Some(own) = game.landmark(entity).and_then(|landmark| spaces.get(landmark.0))
            && let Some(Kind::Exit { transitions, .. }) =
                thing.machine.map(|it| &mut machines[it].kind)
        {
            *transitions = own.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::games::machine::{Kind, Machine};
    use crate::options::Options;

    const CUBE: &str = "{
        ( 0 1 0 ) ( 0 0 1 ) ( 0 0 0 ) a 0 0 0 1 1
        ( 8 0 1 ) ( 8 1 0 ) ( 8 0 0 ) a 0 0 0 1 1
        ( 0 0 1 ) ( 1 0 0 ) ( 0 0 0 ) a 0 0 0 1 1
        ( 1 8 0 ) ( 0 8 1 ) ( 0 8 0 ) a 0 0 0 1 1
        ( 1 0 0 ) ( 0 1 0 ) ( 0 0 0 ) a 0 0 0 1 1
        ( 0 1 8 ) ( 1 0 8 ) ( 0 0 8 ) a 0 0 0 1 1
    }";

    /// Each string is a class and then its keys and values. Every brush entity is the same cube.
    fn wired(game: &str, entities: &[&str]) -> Vec<Machine> {
        let entity = |words: &&str| {
            let brush = if words.starts_with("func_") { CUBE } else { "" };
            format!("{{ \"classname\" \"{}\"\n{brush} }}\n", words.replace(' ', "\" \""))
        };
        let entities = String::from_iter(["func_wall"].iter().chain(entities).map(entity));
        let text = format!("// Game: {game}\n{entities}");
        crate::level::parse(&Options::default(), Path::new("/none/a.map"), text.as_bytes())
            .unwrap()
            .machines
    }

    fn targets(machine: &Machine) -> Vec<&[usize]> {
        machine.links.iter().map(|link| &*link.machines).collect()
    }

    #[test]
    fn a_door_is_fired_by_one_leaf_and_removed_by_all() {
        let leaf = "func_door targetname d";
        let machines = wired("Quake", &[leaf, leaf, "trigger_relay target d killtarget d"]);
        assert_eq!(targets(&machines[2]), [&[0, 1][..], &[0]]);
    }

    #[test]
    fn only_in_quake_does_a_removal_end_the_firing() {
        for (game, fires) in [("Quake", false), ("Quake 2", true), ("Generic", true)] {
            let machines =
                wired(game, &["trigger_relay targetname a target a killtarget a delay 2"]);
            let links = machines[0].links.iter().map(|link| (link.works.game, link.delay));
            assert_eq!(Vec::from_iter(links), [(true, 2.0), (fires, 2.0)], "{game}");
        }
    }

    #[test]
    fn a_gate_counts_each_source_once_and_locks_what_names_it() {
        let machines = wired(
            "Half-Life",
            &[
                "multi_manager g 1 g#1 2",
                "func_button target g master g",
                "multisource targetname g",
            ],
        );
        assert!(matches!(&machines[2].kind, Kind::Gate { inputs } if inputs == &[0, 1]));
        assert_eq!([machines[0].master.game, machines[1].master.game], [None, Some(2)]);
    }

    #[test]
    fn a_corner_fires_its_path_target_and_not_the_next_corner() {
        let corner = "path_corner targetname a target r pathtarget s";
        let machines =
            wired("Quake 2", &[corner, "trigger_relay targetname r", "trigger_relay targetname s"]);
        assert_eq!(targets(&machines[0]), [[2]]);
    }
}
