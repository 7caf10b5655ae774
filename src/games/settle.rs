//! Where things are once the level has begun: on the floor, or at a teleporter's far end.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::definition::GameDef;
use super::machine::{Category, Footing, Kind, Machine, Mistake, MistakeKind, Monster, Thing};
use super::places::{MapBuilder, Named};
use super::spawn::ground::Ground;
use crate::error::Fault;
use crate::formats::builder::Builder;
use crate::formats::map::entity::Entity;
use crate::geometry::{Bounds, Volume};

/// `has_box` says whether an entity's box is known, and not only guessed from the start of its class.
#[expect(clippy::too_many_arguments)]
pub fn settle(
    entities: &[Entity],
    named: &Named,
    game: &dyn GameDef,
    has_box: impl Fn(&Entity) -> bool,
    still: &[Volume],
    things: &mut [Thing],
    machines: &mut [Machine],
    builder: &mut MapBuilder,
) {
    let ground = Ground::new(still, machines, builder.model.placement.scale);
    let waist = DVec3::NEG_Y * game.player().min.z * builder.model.placement.scale;
    mark_destinations(entities, named, things, machines);
    warn_of_buried_destinations(things, &ground, waist, builder);
    let teleporters = entities.iter().zip(&*things).filter_map(|(entity, thing)| {
        let is_teleporter = matches!(machines[thing.machine?].kind, Kind::Teleporter { .. });
        thing.machine.filter(|_| is_teleporter && game.teleports_monsters(entity))
    });
    let teleporters = Vec::from_iter(teleporters);
    let is_mod = builder.scenario.is_for_mod;
    let (mut settled, mut unknown_boxes) = (BTreeMap::new(), BTreeSet::new());
    for (entity, thing) in entities.iter().zip(things) {
        let Some(hull) = game.hull(entity).filter(|_| thing.is_point && thing.pose.is_none())
        else {
            continue;
        };
        let footing = ground.footing(thing.bounds, hull);
        let raise =
            DVec3::Y * hull.drop.map_or(0.0, |drop| drop[0]) * builder.model.placement.scale;
        let is_in_wall = ground.is_in_wall(thing.bounds.shifted(raise));
        let seems_lost = footing.is_none() && game.loses_item(is_in_wall);
        let is_lost = seems_lost && has_box(entity) && !is_mod;
        let is_item = matches!(thing.category, Category::Key | Category::Weapon | Category::Item);
        if is_item && seems_lost {
            let place = if is_in_wall { "is in a wall" } else { "has no floor under it" };
            let wrong = match is_lost {
                true => format!("{place}, so the game drops it"),
                false if has_box(entity) => format!("{place}, but the mod may free it"),
                false => format!("{place} if it has the usual box, but a mod's box is unknown"),
            };
            // A mod's class gets one note, since its box is wrong for all of them or for none.
            let is_repeat = !has_box(entity) && !unknown_boxes.insert(&entity.class);
            let mistake = Mistake::of(MistakeKind::Entity, thing, !is_lost, &wrong);
            builder.scenario.faults.push(Mistake { is_repeat, ..mistake });
        } else if thing.category == Category::Monster
            && hull.drop.is_some()
            && has_box(entity)
            && footing.map_or(is_in_wall, |footing| ground.is_in_wall(footing.bounds))
        {
            builder.scenario.faults.push(Mistake::of(
                MistakeKind::Entity,
                thing,
                true,
                "is stuck in a wall",
            ));
        }
        if is_lost && thing.category == Category::Key {
            let cause = format!(
                "{} vanishes in the game: it is in a wall, or has no floor",
                thing.classname
            );
            builder.warn(Fault::at(thing.line, cause));
        }
        let placed = thing.bounds;
        let footing = footing.unwrap_or(Footing::fixed(placed));
        thing.bounds = footing.bounds;
        let Some(number) = thing.machine else { continue };
        let ambush = (thing.category == Category::Monster).then(|| {
            let feet = footing.bounds.min - placed.min + thing.at - waist;
            let ambusher = Ambusher::new(number, entity, footing, feet, &ground, builder);
            teleporters
                .iter()
                .find_map(|&teleporter| ambusher.ambush(teleporter, machines, &ground))
        });
        settled.insert(number, (footing, is_lost, ambush.flatten()));
        if machines.get(number + 1).is_some_and(|dropped| dropped.entity == thing.entity) {
            let bounds = ambush.flatten().map_or(footing.bounds, |arrived| arrived.1);
            settled.insert(number + 1, (Footing::fixed(bounds), false, None));
        }
    }
    for (number, (footing, is_lost, ambush)) in settled {
        let machine = &mut machines[number];
        match &mut machine.kind {
            Kind::Item(item) => {
                item.footing = footing;
                machine.starts_absent |= is_lost;
            }
            Kind::Monster(monster) => *monster = Monster { footing, ambush },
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
    for (index, entity) in entities.iter().enumerate() {
        if let Some(Kind::Teleporter { to, .. }) =
            things[index].machine.map(|number| &machines[number].kind)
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

/// In paces: a monster that is woken is assumed to run this far straight ahead.
const CHARGE_PACES: u8 = 16;
/// In paces: walls this near on both sides make a corridor, in which a monster can only run on.
const CORRIDOR_PACES: f64 = 8.0;
/// In paces: how far a monster runs along a corridor.
const LONGEST_CHARGE_PACES: u8 = 128;
/// In file units.
const PACE: f64 = 8.0;

/// A monster as the level begins, which a teleporter may bring in as an ambush.
struct Ambusher {
    machine: usize,
    footing: Footing,
    /// Where a player's feet would be if the player's origin were at the monster's.
    feet: DVec3,
    /// All the space that the monster passes through when it is woken.
    charge: Bounds,
}

impl Ambusher {
    fn new(
        machine: usize,
        entity: &Entity,
        footing: Footing,
        feet: DVec3,
        ground: &Ground,
        builder: &Builder,
    ) -> Self {
        let pace = builder.axes * entity.direction() * PACE * builder.model.placement.scale;
        let paces = if entity.is_named() { LONGEST_CHARGE_PACES } else { 0 };
        let way = (1..=paces).map(|count| (count, footing.bounds.shifted(pace * f64::from(count))));
        let aside = pace.cross(DVec3::Y) * CORRIDOR_PACES;
        let is_in_corridor = |there: Bounds| {
            [aside, -aside]
                .iter()
                .all(|&aside| ground.is_in_wall(there.union(there.shifted(aside))))
        };
        let charge = way
            .take_while(|&(count, there)| {
                !ground.buries(there.centre()) && (count <= CHARGE_PACES || is_in_corridor(there))
            })
            .map(|pace| pace.1)
            .fold(footing.bounds, Bounds::union);
        Self { machine, footing, feet, charge }
    }

    /// If teleporter `number` can take this monster: the machine that must act for that to happen,
    /// and the box in which the monster lands.
    fn ambush(
        &self,
        number: usize,
        machines: &[Machine],
        ground: &Ground,
    ) -> Option<(usize, Bounds)> {
        let Kind::Teleporter { zone, to, gated, .. } = &machines[number].kind else { return None };
        let cue = match (gated.game, self.footing.carrier) {
            (true, _) => zone.bounds.touches(self.footing.bounds).then_some(number),
            _ if zone.bounds.touches(self.charge) => Some(self.machine),
            // The monster stands on a trapdoor over the teleporter.
            (_, Some((carrier, _))) => zone.bounds.touches(self.footing.range).then_some(carrier),
            _ => None,
        }?;
        let arrived = self.footing.bounds.shifted(to.feet - self.feet);
        Some((cue, arrived.shifted(DVec3::NEG_Y * ground.fall_to_floor(arrived))))
    }
}
