//! Which exits lead back to where the player came from, and which are the goal.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3Swizzles};

use crate::explore::check::bot::Detail;
use crate::explore::check::search::{Cancelled, Query, Searcher};
use crate::games::machine::{Action, Kind, Machine, Role};
use crate::level::Level;
use crate::walk::TICK;

/// An exit leads back if the body gets there in this many seconds with no button, key or trigger,
/// and there is another exit to which it does not.
pub const BACK_SECONDS: f64 = 5.0;
/// If such exits lead to this many levels, the start is a hub from which the player chooses one.
const LEVELS_OF_A_HUB: usize = 3;
/// In ticks: the most work for the search for such exits.
const LIMIT: u64 = 1_000_000;

/// The machine numbers of the level's exits.
pub fn exits_of(level: &Level) -> impl Iterator<Item = usize> + Clone {
    let machines = &level.machines;
    (0..machines.len()).filter(|&number| matches!(machines[number].kind, Kind::Exit { .. }))
}

/// The exits that lead back.
pub fn back_exits(searcher: &mut Searcher) -> Result<Vec<usize>, Cancelled> {
    let level = &searcher.stage.level;
    let count = exits_of(level).count();
    if count < 2 || !may_have_exit_near(searcher) {
        return Ok(Vec::new());
    }
    searcher.workers.doing = "looking for the way back";
    let mut game = searcher.first.clone();
    for (number, machine) in level.machines.iter().enumerate() {
        let is_worked = match &machine.kind {
            Kind::Mover(mover) => matches!(mover.role, Role::Button { .. }),
            Kind::Trigger { .. } => !is_exits_zone(level, machine),
            kind => matches!(kind, Kind::Item(_)),
        };
        if is_worked {
            game.machinery.remove(number);
        }
    }
    let is_opened_by_hand = |it: &Machine| it.is_door() && it.action == Some(Action::Use);
    let focus = Vec::from_iter(
        level.machines.iter().map(|it| is_opened_by_hand(it) || is_exits_zone(level, it)),
    );
    let most_cost = Some((BACK_SECONDS / TICK) as u32);
    let query = Query { focus: Some(&focus), most_cost, limit: LIMIT, ..Query::until(&|_| false) };
    let (search, mut near) = (searcher.search(Detail::Coarse, game, query)?.0, Vec::new());
    for (&exit, &node) in &search.exits {
        let seconds = search.replay_to(&mut searcher.workers, node)?.0.route.seconds();
        near.extend((seconds <= BACK_SECONDS).then_some(exit));
    }
    let next_levels = near.iter().filter_map(|&exit| level.machines[exit].next_level());
    let is_hub = BTreeSet::from_iter(next_levels).len() >= LEVELS_OF_A_HUB;
    Ok(if near.len() < count && !is_hub { near } else { Vec::new() })
}

/// Whether a machine is a trigger that fires an exit itself. Quake 2's exit is only a point, and such
/// a trigger is the part of it that the player walks into.
fn is_exits_zone(level: &Level, machine: &Machine) -> bool {
    let is_exit = |target: usize| matches!(level.machines[target].kind, Kind::Exit { .. });
    matches!(machine.kind, Kind::Trigger { .. }) && machine.fired_targets().any(is_exit)
}

/// False if every exit is too far for a body that runs straight through walls. That saves most levels
/// the search.
fn may_have_exit_near(searcher: &Searcher) -> bool {
    let (level, settings) = (&searcher.stage.level, searcher.first.settings());
    let mut seen = vec![false; level.machines.len()];
    let mut spots = vec![searcher.first.feet()];
    while let Some(spot) = spots.pop() {
        for (number, machine) in level.machines.iter().enumerate() {
            let Some(zone) = machine.zone().filter(|zone| zone.is_felt.game) else { continue };
            let nearest = DVec3::clamp(spot, zone.bounds.min, zone.bounds.max);
            let distance = nearest.xz().distance(spot.xz()) - settings.width();
            if distance > BACK_SECONDS * settings.run || std::mem::replace(&mut seen[number], true)
            {
                continue;
            }
            match machine.kind {
                Kind::Teleporter { to, .. } => spots.push(to.feet),
                Kind::Exit { .. } | Kind::JumpPad { .. } => return true,
                _ if is_exits_zone(level, machine) => return true,
                _ => {}
            }
        }
    }
    false
}
