//! A level made ready for playing. It needs no OpenGL, so it can be built off the window's thread.

use std::sync::{Arc, OnceLock};

use crate::geometry::{Bounds, TriangleIndex};
use crate::level::Level;
use crate::level::machine::{Kind, Machine};
use crate::level::solids::Solids;

/// A body this many metres under the level has fallen out of it.
const FALL_LIMIT: f64 = 15.0;

pub struct Stage {
    pub level: Level,
    /// The solid triangles of each model.
    pub indexes: Vec<Arc<TriangleIndex>>,
    /// For each machine, the space in which it can matter to a body.
    pub reaches: Vec<Bounds>,
    /// A body below this height has fallen out of the level.
    pub bottom: f64,
    /// The speed of the fastest mover, in m/s.
    pub top_speed: f64,
    solids: OnceLock<Solids>,
}

impl Stage {
    /// `None` if nothing in the level is solid.
    pub fn new(level: Level) -> Option<Self> {
        let index_of = |model| Arc::new(TriangleIndex::new(level.solid(model).collect()));
        let indexes: Vec<_> = (0..level.models.len()).map(index_of).collect();
        let reaches: Vec<_> = level.machines.iter().map(reach_of).collect();
        let extent = reaches.iter().fold(level.bounds, |all, &reach| all.union(reach));
        indexes.iter().any(|index| !index.triangles().is_empty()).then(|| Self {
            bottom: extent.min.y - FALL_LIMIT,
            top_speed: level.movers().map(|mover| mover.speed).fold(0.0, f64::max),
            level,
            indexes,
            reaches,
            solids: OnceLock::new(),
        })
    }

    /// The solid triangles that stand still.
    pub fn index(&self) -> &TriangleIndex {
        &self.indexes[0]
    }

    pub fn solids(&self) -> &Solids {
        self.solids.get_or_init(|| Solids::of(&self.level))
    }
}

fn reach_of(machine: &Machine) -> Bounds {
    match &machine.kind {
        Kind::Mover(mover) => mover.range().union(mover.approach.unwrap_or_default()),
        Kind::Trigger { zone, .. }
        | Kind::Teleporter { zone, .. }
        | Kind::JumpPad { zone, .. }
        | Kind::Exit { zone, .. } => zone.bounds(),
        Kind::Counter(_) => Bounds::EMPTY,
    }
}
