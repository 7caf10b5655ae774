//! The walkthrough's rule: a mover that only a key, a shot, a pick-up or a kill could start, starts
//! when the body comes near.

use glam::DVec3;

use crate::games::machine::{Action, Kind, Machine, Mover, Role};
use crate::games::spawn::blueprint::Blueprint;
use crate::geometry::Bounds;

/// A door opens for a body this near, sideways and vertically, in file units.
const APPROACH: DVec3 = DVec3::new(60.0, 8.0, 60.0);

pub fn open_on_approach(blueprints: &mut [Blueprint], scale: f64) {
    let fired = fired_by_walking(blueprints);
    for number in 0..blueprints.len() {
        let zone = approach_zone(number, blueprints, &fired, scale);
        let machine = &mut blueprints[number].machine;
        machine.master.walkthrough = machine.master.game.filter(|&gate| fired[gate]);
        match &mut machine.kind {
            Kind::Mover(Mover {
                role: Role::Lift { held, .. } | Role::TwoWayLift { held, .. },
                ..
            })
            | Kind::Teleporter { gated: held, .. } => held.walkthrough &= fired[number],
            Kind::Mover(mover) => mover.approach.walkthrough = zone,
            _ => {}
        }
    }
}

/// Whether a machine fires by itself, or for a body that only walks about.
fn needs_no_firing(machine: &Machine) -> bool {
    let is_shot = machine.action == Some(Action::Shoot);
    match &machine.kind {
        _ if machine.starts_absent => false,
        Kind::Trigger { zone, .. } => zone.is_felt.walkthrough && !is_shot,
        Kind::Mover(Mover { role: Role::Button { by_touch, .. }, .. }) => {
            by_touch.walkthrough && !is_shot
        }
        // A door always opens, one way or another.
        Kind::Mover(Mover { role: Role::Door { .. }, .. }) => true,
        Kind::Teleporter { zone, .. } => zone.is_felt.walkthrough,
        Kind::Relay { at_start, .. } => *at_start,
        Kind::Timer { running, .. } => *running,
        _ => false,
    }
}

/// How many firings a machine needs before it fires in turn; `None` if no firing makes it fire.
fn firings_needed(machine: &Machine) -> Option<u32> {
    match &machine.kind {
        Kind::Counter(count) => Some(*count),
        Kind::Gate { inputs } => Some(inputs.len() as u32),
        Kind::Item(_) | Kind::Monster(_) | Kind::Boss { .. } | Kind::Lightning { .. } => None,
        _ => Some(1),
    }
}

fn can_repeat(machine: &Machine) -> bool {
    match &machine.kind {
        Kind::Trigger { zone, wait, .. } => wait.is_some() && zone.is_felt.walkthrough,
        Kind::Mover(Mover { role: Role::Train { .. }, .. }) | Kind::Timer { .. } => true,
        Kind::Mover(mover) => mover.stops.last().is_some_and(|stop| stop.wait.is_some()),
        _ => false,
    }
}

/// Which machines are fired by something that a body can set off by walking.
fn fired_by_walking(blueprints: &[Blueprint]) -> Vec<bool> {
    let machine = |number: usize| &blueprints[number].machine;
    let mut live =
        Vec::from_iter((0..blueprints.len()).filter(|&number| needs_no_firing(machine(number))));
    let mut firings = vec![0_u32; blueprints.len()];
    let mut fired = vec![false; blueprints.len()];
    while let Some(source) = live.pop().map(machine) {
        let times = if can_repeat(source) { u32::MAX } else { 1 };
        for target in source.fired_targets() {
            firings[target] = firings[target].saturating_add(times);
            if !fired[target]
                && firings_needed(machine(target)).is_some_and(|needed| firings[target] >= needed)
            {
                fired[target] = true;
                live.extend((!needs_no_firing(machine(target))).then_some(target));
            }
        }
    }
    fired
}

fn approach_zone(
    number: usize,
    blueprints: &[Blueprint],
    fired: &[bool],
    scale: f64,
) -> Option<Bounds> {
    let blueprint = &blueprints[number];
    let mover = blueprint.machine.mover().filter(|mover| mover.leaves[0] == number)?;
    let is_locked = !blueprint.machine.lock().is_empty();
    if !blueprint.opens_in_walkthrough
        || (!is_locked && mover.leaves.iter().any(|&leaf| fired[leaf]))
    {
        return mover.approach.game;
    }
    let at_rest = |mover: &Mover, stop| match mover.hinge {
        Some(_) => mover.bounds,
        None => mover.bounds.shifted(mover.offset_at(stop)),
    };
    match mover.role {
        // A secret door would be no secret if it opened from afar.
        Role::Door { .. } if mover.stops.len() > 2 => {
            Some(mover.bounds.grown(DVec3::splat(APPROACH.y * scale)))
        }
        Role::Door { .. } => {
            let leaves = mover.leaves.iter().filter_map(|&leaf| blueprints[leaf].door());
            let all = leaves
                .fold(Bounds::EMPTY, |all, leaf| all.union(leaf.bounds).union(at_rest(leaf, 0)));
            Some(all.grown(blueprint.opens_within.unwrap_or(APPROACH * scale)))
        }
        Role::Train { first, running: false, .. } => {
            Some(at_rest(mover, first).grown(APPROACH * scale))
        }
        _ => None,
    }
}
