//! The order in which a flood tries the movers, and the places where each halts.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::level::machine::{Mover, Role};
use crate::play::open_stop;

/// Between two stops, riders try to step off at most this many times.
const MAX_HALTS: f64 = 200.0;

#[derive(Default)]
pub struct Rides {
    /// The next machine to have its turn.
    pub machine: usize,
    /// The offsets still to come for the machine before it, last first, each with whether it is a stop.
    pub round: Vec<(DVec3, bool)>,
    pub riders: Vec<DVec3>,
    /// The model that is between two stops. Its top is no floor there.
    pub passing: Option<usize>,
    /// The floor that had been reached when the machines last began their turns.
    pub began_at: u64,
    /// How many places had been reached around each machine when it last set out.
    pub audience: FxHashMap<usize, usize>,
}

/// Doors are open and buttons pressed; lifts and trains are at their first stop.
pub fn home(mover: &Mover) -> usize {
    match mover.role {
        Role::Door { .. } | Role::Button => open_stop(mover),
        _ => 0,
    }
}

/// From home round every stop and back, with halts at most `gap` metres apart.
pub fn round_of(mover: &Mover, gap: f64) -> Vec<(DVec3, bool)> {
    let stop = |turn: usize| mover.stops[(home(mover) + turn) % mover.stops.len()].offset;
    let leg = |turn| {
        let (from, to) = (stop(turn), stop(turn + 1));
        let travelled = match mover.role {
            Role::Train { loops_to, .. } => turn + 1 < mover.stops.len() || loops_to == Some(0),
            _ => true,
        };
        let halts = if travelled {
            (from.distance(to) / gap).ceil().clamp(1.0, MAX_HALTS) as u32
        } else {
            1
        };
        (0..halts).map(move |left| (to.lerp(from, f64::from(left) / f64::from(halts)), left == 0))
    };
    (0..mover.stops.len()).rev().flat_map(leg).collect()
}
