//! The order in which a flood tries the movers, and the places where each halts.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::games::machine::{Mover, Role};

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

/// The offsets of a mover's stops, from the one where it is parked. Also whether it travels from the
/// last back to that.
fn circuit(mover: &Mover) -> (Vec<DVec3>, bool) {
    let mut stops = mover.itinerary();
    match mover.role {
        Role::Door { .. } | Role::Button { .. } => stops.rotate_left(mover.open_stop()),
        Role::Spinner { .. } => stops.truncate(1),
        Role::Train { .. } => {
            let last = stops.len() - 1;
            let earlier = &stops[..stops.len() - 1];
            let loops_to = earlier.iter().position(|&stop| stop == stops[last]);
            stops.truncate(if loops_to.is_some() { last } else { last + 1 });
            return (stops, loops_to == Some(0));
        }
        _ => {}
    }
    (stops, true)
}

/// From where it is parked, round every stop and back, with halts at most `gap` metres apart.
pub fn round_of(mover: &Mover, gap: f64) -> Vec<(DVec3, bool)> {
    let (stops, returns) = &circuit(mover);
    let leg = |turn: usize| {
        let from = stops[turn];
        let to = stops[(turn + 1) % stops.len()];
        let halts = if turn + 1 < stops.len() || *returns {
            (from.distance(to) / gap).ceil().clamp(1.0, MAX_HALTS) as u32
        } else {
            1
        };
        (0..halts).map(move |left| (to.lerp(from, f64::from(left) / f64::from(halts)), left == 0))
    };
    (0..stops.len()).rev().flat_map(leg).collect()
}
