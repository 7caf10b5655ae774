//! The corners that trains follow, in one list for the whole level.

use std::sync::Arc;

use crate::formats::builder::Builder;
use crate::formats::map::entity::Entity;
use crate::games::definition::{Corner, GameDef};
use crate::games::machine::{Role, Waypoint};
use crate::games::places::{Named, origin_of};
use crate::games::spawn::blueprint::Blueprint;
use crate::games::spawn::movers::MAX_SPEED;
use crate::geometry::Bounds;

/// Gives every train its stops. The list has a stop for each entity, whether or not a train goes
/// there, so that an entity's index is its stop's.
pub fn lay(
    blueprints: &mut [Blueprint],
    entities: &[Entity],
    named: &Named,
    game: &dyn GameDef,
    builder: &Builder,
) {
    let first_of = |blueprint: &Blueprint| match blueprint.machine.mover()?.role {
        Role::Train { first, .. } => Some(first),
        _ => None,
    };
    if !blueprints.iter().any(|blueprint| first_of(blueprint).is_some()) {
        return;
    }
    let stop = |corner: &Entity| {
        let Corner { wait, speed, is_jumped_to } =
            if corner.is_corner() { game.corner(corner) } else { Corner::of(corner) };
        Waypoint {
            offset: origin_of(corner, builder).unwrap_or_default(),
            wait,
            next: named.target_of(corner).map(|next| next.0),
            fires: None,
            speed: speed.map(|speed| (speed.abs() * builder.model.placement.scale).min(MAX_SPEED)),
            is_jumped_to,
        }
    };
    let mut stops = Vec::from_iter(entities.iter().map(stop));
    for (number, blueprint) in blueprints.iter().enumerate() {
        stops[blueprint.thing].fires = entities[blueprint.thing].is_corner().then_some(number);
    }
    let spans = spans(&stops);
    let stops: Arc<[Waypoint]> = stops.into();
    for blueprint in blueprints {
        if let (Some(first), Some(train)) = (first_of(blueprint), blueprint.mover_mut()) {
            train.stops = stops.clone();
            train.travel = spans[first].shifted(-train.anchor);
        }
    }
}

/// For each stop, the box of that stop and all that follow it. Each stop is visited only once.
fn spans(stops: &[Waypoint]) -> Vec<Bounds> {
    let own = |stop: usize| Bounds::of([stops[stop].offset]);
    let mut spans = vec![Bounds::EMPTY; stops.len()];
    let mut is_seen = vec![false; stops.len()];
    for start in 0..stops.len() {
        let mut path = Vec::new();
        let mut next = Some(start);
        while let Some(stop) = next.filter(|&stop| !std::mem::replace(&mut is_seen[stop], true)) {
            path.push(stop);
            next = stops[stop].next;
        }
        // The path has ended, has joined a path that is done, or has closed a ring of its own.
        let ring = path.iter().skip_while(|&&stop| Some(stop) != next);
        let joined = next.map_or(Bounds::EMPTY, |stop| spans[stop]);
        let mut span = ring.fold(joined, |all, &stop| all.union(own(stop)));
        for &stop in path.iter().rev() {
            span = span.union(own(stop));
            spans[stop] = span;
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn a_span_covers_what_lies_ahead_and_not_what_lies_behind() {
        let nexts = [Some(1), Some(2), Some(3), Some(2), Some(1), None, Some(6)];
        let stop =
            |(x, next)| Waypoint { offset: DVec3::X * x as f64, next, ..Waypoint::default() };
        let stops = Vec::from_iter(nexts.into_iter().enumerate().map(stop));
        let ends = Vec::from_iter(
            spans(&stops).iter().map(|span| [span.min.x, span.max.x].map(|x| x as u8)),
        );
        assert_eq!(ends, [[0, 3], [1, 3], [2, 3], [2, 3], [1, 4], [5, 5], [6, 6]]);
    }
}
