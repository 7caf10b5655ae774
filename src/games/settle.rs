//! Where things are once the level has begun: on the floor, or at a teleporter's far end.

use std::collections::BTreeMap;

use glam::DVec3;

use super::ambush::Lurker;
use super::lore::Lore;
use super::machine::{Category, Kind, Machine, Monster, Perch, Thing};
use super::places::Named;
use super::wiring::perches::Ground;
use crate::error::Fault;
use crate::formats::builder::Builder;
use crate::formats::map::entity::Entity;
use crate::geometry::Volume;

pub fn settle(
    entities: &[Entity],
    named: &Named,
    lore: &dyn Lore,
    still: &[Volume],
    things: &mut [Thing],
    machines: &mut [Machine],
    builder: &mut Builder,
) {
    let ground = Ground::new(still, machines, builder.model.scale);
    let waist = DVec3::NEG_Y * lore.player().min.z * builder.model.scale;
    mark_destinations(entities, named, things, machines);
    warn_of_buried_destinations(things, &ground, waist, builder);
    let teleporters = entities.iter().zip(&*things).filter_map(|(entity, thing)| {
        let is_teleporter = matches!(machines[thing.machine?].kind, Kind::Teleporter { .. });
        thing.machine.filter(|_| is_teleporter && lore.teleports_monsters(entity))
    });
    let teleporters = Vec::from_iter(teleporters);
    let mut settled = BTreeMap::new();
    for (entity, thing) in entities.iter().zip(things) {
        let Some(hull) = lore.hull(entity).filter(|_| thing.is_point && thing.pose.is_none())
        else {
            continue;
        };
        let perch = ground.perch(thing.bounds, hull);
        let is_lost = perch.is_none() && lore.loses_misplaced_items();
        if is_lost && thing.category == Category::Key {
            let cause = format!(
                "{} vanishes in the game: it is in a wall, or has no floor",
                thing.classname
            );
            builder.warn(Fault::at(thing.line, cause));
        }
        let placed = thing.bounds;
        let perch = perch.unwrap_or(Perch { bounds: placed, range: placed, ..Perch::default() });
        thing.bounds = perch.bounds;
        let Some(number) = thing.machine else { continue };
        let ambush = (thing.category == Category::Monster).then(|| {
            let feet = perch.bounds.min - placed.min + thing.at - waist;
            let lurker = Lurker::new(number, entity, perch, feet, &ground, builder);
            teleporters.iter().find_map(|&teleporter| lurker.ambush(teleporter, machines, &ground))
        });
        settled.insert(number, (perch, is_lost, ambush.flatten()));
    }
    for (number, (perch, is_lost, ambush)) in settled {
        let machine = &mut machines[number];
        match &mut machine.kind {
            Kind::Item(item) => {
                item.perch = perch;
                machine.starts_absent |= is_lost;
            }
            Kind::Monster(monster) => *monster = Monster { perch, ambush },
            _ => {}
        }
    }
}

fn mark_destinations(
    entities: &[Entity],
    named: &Named,
    things: &mut [Thing],
    machines: &[Machine],
) {
    for (place, entity) in entities.iter().enumerate() {
        if let Some(Kind::Teleporter { to, .. }) =
            things[place].machine.map(|number| &machines[number].kind)
            && let Some((target, _)) = named.target_of(entity)
            && things[target].pose.is_none()
            && things[target].category != Category::Mover
        {
            things[target].category = Category::Destination;
            things[target].pose = Some(*to);
        }
    }
}

fn warn_of_buried_destinations(
    things: &[Thing],
    ground: &Ground,
    waist: DVec3,
    builder: &mut Builder,
) {
    for thing in things.iter().filter(|thing| thing.category == Category::Destination) {
        if thing.pose.is_some_and(|pose| ground.buries(pose.feet + waist)) {
            builder.warn(Fault::at(thing.line, format!("{} lies inside a brush", thing.classname)));
        }
    }
}
