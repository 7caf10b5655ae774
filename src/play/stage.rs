//! A level made ready for playing. It needs no OpenGL, so it can be built off the window's thread.

use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::machinery::what_matters;
use crate::formats::{Format, STILL};
use crate::games::machine::{Kind, Machine, Mover, Pool};
use crate::geometry::solids::Solids;
use crate::geometry::{Bounds, TriangleIndex};
use crate::level::Level;

/// A body this many metres under the level has fallen out of it.
pub(super) const FALL_LIMIT: f64 = 15.0;

pub struct Stage {
    pub level: Level,
    /// The solid triangles of each model.
    pub indexes: Vec<Arc<TriangleIndex>>,
    /// For each machine, the space in which it can matter to a body.
    pub reaches: Vec<Bounds>,
    /// The space that each liquid can be in.
    pub(super) pools: Vec<Bounds>,
    /// The numbers of the machines that are movers.
    pub(super) movers: Vec<usize>,
    /// A body below this height has fallen out of the level.
    pub bottom: f64,
    /// The speed of the fastest mover, in m/s.
    pub top_speed: f64,
    solids: OnceLock<Solids>,
    matters: OnceLock<Vec<bool>>,
}

impl Stage {
    /// `None` if nothing in the level is solid.
    pub fn new(level: Level) -> Option<Self> {
        let indexes = Vec::from_iter(
            level.models.iter().map(|mesh| Arc::new(mesh.index(|surface| surface.solid))),
        );
        indexes.iter().find(|index| !index.is_empty())?;
        level.models.iter().for_each(|mesh| mesh.triangles().prepare());
        let reaches: Vec<_> = level.machines.iter().map(Machine::reach).collect();
        let ways = level
            .machines
            .iter()
            .filter(|machine| !matches!(machine.kind, Kind::Hurt { .. } | Kind::Item(_)));
        let extent = ways.map(Machine::reach).fold(level.bounds, Bounds::union);
        let movers =
            (0..level.machines.len()).filter(|&number| level.machines[number].mover().is_some());
        let movers = movers.collect();
        Some(Self {
            bottom: extent.min.y - FALL_LIMIT,
            top_speed: level.movers().map(Mover::top_speed).fold(0.0, f64::max),
            pools: level.scenario.liquids.iter().map(|pool| pool_range(pool, &level)).collect(),
            movers,
            level,
            indexes,
            reaches,
            solids: OnceLock::new(),
            matters: OnceLock::new(),
        })
    }

    /// The solid triangles that stand still.
    pub fn index(&self) -> &TriangleIndex {
        &self.indexes[STILL]
    }

    /// For each machine, whether it opens or shuts a way, or leads to something that does.
    pub fn matters(&self) -> &[bool] {
        self.matters.get_or_init(|| what_matters(&self.level))
    }

    /// Whether a solid triangle is visible. A clip brush is not, but a scan's patches count as visible.
    pub fn is_seen(&self, model: usize, triangle: usize) -> bool {
        self.level.scan.is_some()
            || self.level.models[model].surfaces()[triangle].material.is_some()
    }

    /// Whether a ray hits a visible triangle of a model, in the place where the model was built.
    pub fn stops_sight(&self, model: usize, from: DVec3, direction: DVec3, limit: f64) -> bool {
        let mut is_stopped = false;
        self.indexes[model].trace(from, direction, limit, |hit| {
            is_stopped |= self.is_seen(model, hit.triangle);
            if is_stopped { 0.0 } else { limit }
        });
        is_stopped
    }

    pub fn solids(&self) -> &Solids {
        self.solids.get_or_init(|| match self.level.format {
            // Brushes are always closed solids. A map's curved patches are not, so they are left out.
            Format::Map => Solids::of_brushes(
                self.level.still().index(|surface| surface.solid && surface.on_brush),
            ),
            // A scan's patches enclose nothing.
            _ if self.level.scan.is_some() => {
                Solids::of_brushes(self.level.still().index(|_| false))
            }
            _ => Solids::of_meshes(self.index().clone()),
        })
    }
}

fn pool_range(pool: &Pool, level: &Level) -> Bounds {
    pool.machine.map_or(pool.volume.bounds, |mover| level.machines[mover].reach())
}
