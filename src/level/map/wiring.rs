//! Connects machines by their names, and opens by approach whatever only the game could have opened.

use std::collections::HashMap;

use glam::{DVec3, Vec3Swizzles};

use super::entity::Entity;
use crate::geometry::Bounds;
use crate::level::machine::{Kind, Machine, Mover, Role};

const UNLINKED: u32 = 4;
const NEEDS_KEY: u32 = 8 | 16;
/// A door opens for a body this near, sideways and vertically, in file units.
const APPROACH: DVec3 = DVec3::new(60.0, 8.0, 60.0);
/// Leaves this close, in metres, touch.
const TOUCHING: f64 = 1e-4;

pub fn connect(made: Vec<(&Entity, Kind)>, scale: f64) -> Vec<Machine> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (number, (entity, _)) in made.iter().enumerate() {
        entity
            .get("targetname")
            .into_iter()
            .for_each(|name| by_name.entry(name).or_default().push(number));
    }
    let named = |entity: &Entity, keys: &[&str]| {
        keys.iter().filter_map(|key| by_name.get(entity.get(key)?)).flatten().copied().collect()
    };
    let (entities, mut machines): (Vec<_>, Vec<_>) = made
        .into_iter()
        .map(|(entity, kind)| {
            let targets = named(entity, &["target", "target2", "target3", "target4"]);
            let delay = entity.number("delay").unwrap_or(0.0).max(0.0);
            (entity, Machine { kind, targets, kills: named(entity, &["killtarget"]), delay })
        })
        .unzip();
    link_leaves(&entities, &mut machines);
    let fired = fired_by_walking(&entities, &machines);
    let zones: Vec<_> = (0..machines.len())
        .map(|number| approach_zone(number, &entities, &machines, &fired, scale))
        .collect();
    for ((machine, zone), fired) in machines.iter_mut().zip(zones).zip(fired) {
        match &mut machine.kind {
            Kind::Mover(Mover { role: Role::Lift { held }, .. })
            | Kind::Teleporter { gated: held, .. } => *held &= fired,
            Kind::Mover(mover) => mover.approach = zone,
            _ => {}
        }
    }
    machines
}

fn as_door(machine: &Machine) -> Option<&Mover> {
    machine.mover().filter(|mover| matches!(mover.role, Role::Door { .. }))
}

/// Doors whose boxes touch act as one.
fn link_leaves(entities: &[&Entity], machines: &mut [Machine]) {
    let boxes: Vec<_> = (machines.iter().zip(entities))
        .map(|(machine, entity)| {
            let links = entity.class == "func_door" && !entity.has_flag(UNLINKED);
            as_door(machine)
                .filter(|_| links)
                .map_or(Bounds::EMPTY, |door| door.bounds.grown(DVec3::splat(TOUCHING)))
        })
        .collect();
    let mut taken = vec![false; machines.len()];
    for first in 0..machines.len() {
        let mut leaves =
            Vec::from_iter((!std::mem::replace(&mut taken[first], true)).then_some(first));
        let mut next = 0;
        while let Some(&leaf) = leaves.get(next) {
            let touching = (0..boxes.len()).filter(|&other| boxes[leaf].touches(boxes[other]));
            leaves.extend(touching.filter(|&other| !std::mem::replace(&mut taken[other], true)));
            next += 1;
        }
        for &leaf in &leaves {
            if let Kind::Mover(mover) = &mut machines[leaf].kind {
                mover.leaves.clone_from(&leaves);
            }
        }
    }
}

/// Which machines are fired by something that a body can set off without a shot, a kill or a pick-up.
fn fired_by_walking(entities: &[&Entity], machines: &[Machine]) -> Vec<bool> {
    let by_touch = |&number: &usize| match &machines[number].kind {
        Kind::Trigger { zone, .. } => {
            !zone.0.is_empty() && entities[number].number("health").is_none()
        }
        Kind::Mover(Mover { role: Role::Button, .. }) => {
            entities[number].number("health").is_none()
        }
        // A door always opens, one way or another.
        Kind::Mover(Mover { role: Role::Door { .. }, .. }) | Kind::Teleporter { .. } => true,
        _ => false,
    };
    let mut live: Vec<_> = (0..machines.len()).filter(by_touch).collect();
    let (mut shots, mut fired) = (vec![0_u32; machines.len()], vec![false; machines.len()]);
    while let Some(source) = live.pop() {
        let repeats = match &machines[source].kind {
            Kind::Trigger { zone, wait } => wait.is_some() && !zone.0.is_empty(),
            Kind::Mover(mover) => mover.stops.last().is_some_and(|stop| stop.wait.is_some()),
            _ => false,
        };
        for &target in &machines[source].targets {
            shots[target] = if repeats { u32::MAX } else { shots[target].saturating_add(1) };
            let needed = if let Kind::Counter(count) = machines[target].kind { count } else { 1 };
            if shots[target] >= needed
                && !std::mem::replace(&mut fired[target], true)
                && !by_touch(&target)
            {
                live.push(target);
            }
        }
    }
    fired
}

fn approach_zone(
    number: usize,
    entities: &[&Entity],
    machines: &[Machine],
    fired: &[bool],
    scale: f64,
) -> Option<Bounds> {
    let mover = machines[number].mover()?;
    let locked =
        |&leaf: &usize| entities[leaf].has_flag(NEEDS_KEY) && entities[leaf].class == "func_door";
    let waits_to_be_fired =
        mover.leaves.iter().any(|&leaf| fired[leaf]) && !mover.leaves.iter().any(locked);
    let at_rest = |mover: &Mover| mover.bounds.shifted(mover.stops[0].offset);
    match mover.role {
        // A secret door would be no secret if it opened from afar.
        Role::Door { .. } if mover.stops.len() > 2 && !waits_to_be_fired => {
            Some(at_rest(mover).grown(APPROACH.yyy() * scale))
        }
        Role::Door { .. } if !waits_to_be_fired => {
            let leaves = mover.leaves.iter().filter_map(|&leaf| as_door(&machines[leaf]));
            Some(
                leaves
                    .fold(Bounds::EMPTY, |all, leaf| all.union(leaf.bounds).union(at_rest(leaf)))
                    .grown(APPROACH * scale),
            )
        }
        Role::Train { running: false, .. } if !waits_to_be_fired => {
            Some(at_rest(mover).grown(APPROACH * scale))
        }
        _ => None,
    }
}
