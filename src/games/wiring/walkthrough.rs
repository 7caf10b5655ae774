//! The walkthrough's rule: a mover that only a key, a shot, a pick-up or a kill could start, starts
//! when the body comes near.

use glam::DVec3;

use super::graph::{Towards, Wiring};
use crate::games::machine::{Action, Kind, Machine, Mover, Role};
use crate::games::spawn::blueprint::Blueprint;
use crate::geometry::Bounds;

/// A door opens for a body this near, sideways and vertically, in file units.
const APPROACH: DVec3 = DVec3::new(60.0, 8.0, 60.0);

/// Gives each mover the zone in which it would start, if nothing else started it.
pub fn open_on_approach(blueprints: &mut [Blueprint], scale: f64) {
    for number in 0..blueprints.len() {
        let zone = approach_zone(number, blueprints, scale);
        if let Some(mover) = blueprints[number].mover_mut() {
            mover.approach.walkthrough = zone;
        }
    }
}

/// Whatever a body can set off by walking works as it does in the game.
pub fn keep_what_walking_works(machines: &mut [Machine], wiring: &Wiring) {
    let fired = fired_by_walking(machines, wiring);
    for (number, machine) in machines.iter_mut().enumerate() {
        machine.master.walkthrough = machine.master.game.filter(|&gate| fired[gate]);
        let is_locked = !machine.lock().is_empty();
        match &mut machine.kind {
            Kind::Mover(Mover {
                role: Role::Lift { held, .. } | Role::TwoWayLift { held, .. },
                ..
            })
            | Kind::Teleporter { gated: held, .. } => held.walkthrough &= fired[number],
            Kind::Mover(mover)
                if mover.leaves[0] == number
                    && !is_locked
                    && mover.leaves.iter().any(|&leaf| fired[leaf]) =>
            {
                mover.approach.walkthrough = mover.approach.game
            }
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
fn fired_by_walking(machines: &[Machine], wiring: &Wiring) -> Vec<bool> {
    let mut firings = vec![0_u32; machines.len()];
    let mut fired = vec![false; machines.len()];
    let is_seed = |number: usize| needs_no_firing(&machines[number]);
    wiring.spread(Towards::Effects, is_seed, |source, tie, target| {
        if tie.fires() {
            let times = if can_repeat(&machines[source]) { u32::MAX } else { 1 };
            firings[target] = firings[target].saturating_add(times);
            fired[target] =
                firings_needed(&machines[target]).is_some_and(|it| firings[target] >= it);
        }
        fired[target]
    });
    fired
}

fn approach_zone(number: usize, blueprints: &[Blueprint], scale: f64) -> Option<Bounds> {
    let blueprint = &blueprints[number];
    let mover = blueprint.machine.mover()?;
    if matches!(mover.role, Role::Lift { .. } | Role::TwoWayLift { .. }) {
        return mover.approach.walkthrough;
    } else if mover.leaves[0] != number {
        return None;
    } else if !blueprint.opens_in_walkthrough {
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
