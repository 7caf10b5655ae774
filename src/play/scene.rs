//! Everything that a tick reads. A scene does not change while games are stepped on it, so threads may
//! share it.

use std::sync::Arc;

use glam::{DVec3, IVec2};

use super::stage::Stage;
use crate::error::Failure;
use crate::geometry::Bounds;
use crate::layers::grid::TILE_CELLS;
use crate::layers::{Layers, LayoutError, unique_number};
use crate::level::Level;
use crate::settings::Settings;
use crate::walk::{LayerSet, Part};

#[derive(Clone)]
pub struct Scene {
    pub stage: Arc<Stage>,
    /// What the layers were laid out for.
    pub settings: Settings,
    /// Each mover's layers are captured where it was built.
    layers: LayerSet,
    /// Changes whenever the tiles or the settings do, so that a `Workspace` knows when its lists are stale.
    revision: u64,
}

/// A step needs a tile that the scene lacks. Once that is supplied, the step can be taken again.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("tile {tile} of model {model} has not been captured")]
pub struct MissingTile {
    pub model: usize,
    pub tile: IVec2,
    /// All the space that the step asked for.
    pub zone: Bounds,
}

/// Holds a scene, and can add the tiles that it lacks.
pub trait TileSupply {
    type Error;

    fn scene(&self) -> &Scene;

    /// Captures everything in the last of `zones`, and drops no tile that the other zones need.
    fn supply(&mut self, zones: &[Bounds]) -> Result<(), Self::Error>;

    /// Repeats `step`, supplying the missing tiles each time, until the step succeeds.
    #[inline]
    fn retry<T>(
        &mut self,
        mut step: impl FnMut(&Scene) -> Result<T, MissingTile>,
    ) -> Result<T, Self::Error> {
        let mut zones = Vec::new();
        loop {
            match step(self.scene()) {
                Ok(outcome) => return Ok(outcome),
                Err(missing) => zones.push(missing.zone),
            }
            self.supply(&zones)?;
        }
    }
}

/// A bare scene cannot capture, so a missing tile is an error.
impl TileSupply for &Scene {
    type Error = MissingTile;

    fn scene(&self) -> &Scene {
        self
    }

    fn supply(&mut self, zones: &[Bounds]) -> Result<(), MissingTile> {
        zones.last().map_or(Ok(()), |&zone| self.holds(zone))
    }
}

impl Scene {
    /// A level's scene, with no tiles yet. It needs no OpenGL.
    pub fn of(level: Level, settings: Settings) -> Result<Self, Failure> {
        let name = level.name.clone();
        let stage = Stage::new(level)
            .ok_or_else(|| Failure::about(&name, "the level has nothing solid to walk on"))?;
        Self::new(Arc::new(stage), settings).map_err(|error| Failure::about(name, error))
    }

    /// A scene with no tiles yet.
    pub fn new(stage: Arc<Stage>, settings: Settings) -> Result<Self, LayoutError> {
        let layers = stage
            .indexes
            .iter()
            .map(|index| Layers::spanning(index.bounds(), &settings, TILE_CELLS));
        Ok(Self {
            layers: LayerSet::of_models(layers.collect::<Result<_, _>>()?),
            stage,
            settings,
            revision: unique_number(),
        })
    }

    /// The layers of what stands still.
    #[inline]
    pub fn level(&self) -> &Layers {
        self.layers.level()
    }

    /// The layers of each model.
    #[inline]
    pub fn layers(&self) -> &[Layers] {
        &self.layers.models
    }

    #[inline]
    pub fn layer_set(&self) -> &LayerSet {
        &self.layers
    }

    /// Changes to settings that the same layers suit. A tick may then read farther, so the revision changes.
    pub fn set_settings(&mut self, settings: Settings) {
        self.revision = unique_number();
        self.settings = settings;
    }

    pub fn layers_mut(&mut self, model: usize) -> &mut Layers {
        self.revision = unique_number();
        &mut self.layers.models[model]
    }

    /// The highest surface of a part at or under a point, where the part is now.
    pub fn top_under(&self, part: Part, point: DVec3) -> Option<f64> {
        self.layers()[part.model].top_under(part.to_model(point)).map(|top| top + part.offset.y)
    }

    pub fn bytes(&self) -> usize {
        self.layers().iter().map(Layers::bytes).sum()
    }

    /// Each model that can be in `zone`, with the region of that model, as built, that can pass through
    /// the zone.
    pub fn models_in(&self, zone: Bounds) -> impl Iterator<Item = (usize, Bounds)> {
        let machines = self.stage.level.machines.iter().zip(&self.stage.reaches);
        let movers = machines.filter(move |entry| entry.1.touches(zone));
        let movers = movers.filter_map(|(machine, _)| machine.mover());
        let movers = movers.map(move |mover| (mover.model, mover.passing_through(zone)));
        movers.chain([(0, zone)])
    }

    /// Whether all that can be met in `zone` has been captured.
    pub fn holds(&self, zone: Bounds) -> Result<(), MissingTile> {
        self.models_in(zone).try_for_each(|(model, space)| {
            let missing = self.layers()[model].missing_under(space).next();
            missing.map_or(Ok(()), |tile| Err(MissingTile { model, tile, zone }))
        })
    }

    #[inline]
    pub(super) fn revision(&self) -> u64 {
        self.revision
    }
}
