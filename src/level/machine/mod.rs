//! The things in a level that move or react, as the file describes them.

mod scenario;

pub use scenario::*;

use glam::DVec3;

use super::{Pose, Volume};
use crate::geometry::Bounds;

#[derive(Clone, Debug)]
pub struct Machine {
    pub kind: Kind,
    /// The machines that this one fires, by their numbers.
    pub targets: Vec<usize>,
    /// The machines that it removes when it fires.
    pub kills: Vec<usize>,
    /// Seconds between being set off and firing.
    pub delay: f64,
}

impl Machine {
    pub fn mover(&self) -> Option<&Mover> {
        if let Kind::Mover(mover) = &self.kind { Some(mover) } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum Kind {
    Mover(Mover),
    /// Fires when touched or fired, then rests for `wait` seconds; for good if that is `None`.
    Trigger {
        zone: Zone,
        wait: Option<f64>,
    },
    /// Fires when it has been fired this many times.
    Counter(u32),
    /// With `gated`, it works only just after being fired.
    Teleporter {
        zone: Zone,
        to: Pose,
        gated: bool,
    },
    JumpPad {
        zone: Zone,
        throw: Throw,
    },
    Exit {
        zone: Zone,
        next_level: String,
    },
}

/// The brushes of a trigger. With none, it cannot be touched.
#[derive(Clone, Debug, Default)]
pub struct Zone(pub Vec<Volume>);

impl Zone {
    pub fn bounds(&self) -> Bounds {
        self.0.iter().fold(Bounds::EMPTY, |all, volume| all.union(volume.bounds))
    }

    pub fn touches(&self, body: Bounds) -> bool {
        self.0.iter().any(|volume| volume.touches(body))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Throw {
    /// In m/s.
    Velocity(DVec3),
    /// On an arc that peaks this far from the pad's centre.
    Arc(DVec3),
}

/// A model that travels from stop to stop. It begins at the first.
#[derive(Clone, Debug)]
pub struct Mover {
    pub model: usize,
    /// Its box where it was built.
    pub bounds: Bounds,
    pub stops: Vec<Stop>,
    /// In m/s.
    pub speed: f64,
    pub role: Role,
    /// A body in this space sets it off.
    pub approach: Option<Bounds>,
    /// The machines that are leaves of the same door, this one included.
    pub leaves: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// From where the model was built.
    pub offset: DVec3,
    /// Seconds spent here before going on or back; `None` waits to be fired.
    pub wait: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Door {
        toggle: bool,
    },
    Button,
    /// With `held`, it waits at its last stop until it is fired.
    Lift {
        held: bool,
    },
    /// After its last stop it goes on to stop `loops_to`, if it has one.
    Train {
        loops_to: Option<usize>,
        running: bool,
    },
}

impl Mover {
    /// All the space that it can be in.
    pub fn range(&self) -> Bounds {
        self.stops
            .iter()
            .fold(Bounds::EMPTY, |all, stop| all.union(self.bounds.shifted(stop.offset)))
    }
}
