//! Captures a scene's tiles as they are wanted, and drops them to keep a budget.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec3, IVec2};

use super::error::WorldError;
use crate::capture::{Capture, CaptureError, Survey};
use crate::geometry::Bounds;
use crate::gl::Gl;
use crate::layers::grid::Area;
use crate::play::{Scene, TileSupply};
use crate::settings::Settings;

/// A level with at most this many slabs, which is its tiles times its layers, is captured whole before the
/// first step. `TRIANGLES_A_SLAB` triangles take about as long as a slab does, and count as one.
const SMALL_LEVEL: u64 = 5000;
const TRIANGLES_A_SLAB: u64 = 50;
/// In a large level, the tiles within this many metres are captured before the first step.
const SURROUNDINGS: f64 = 7.0;
/// Capturing ahead drops no tile within this many metres of the body.
const KEPT_AROUND: f64 = 3.0;
/// Capturing ahead reaches this many tiles from the body.
const STREAM_TILES: i32 = 24;
/// The memory is checked after each batch of this many tiles.
const BATCH: usize = 16;
/// While the layers take less than this share of the budget, dropped tiles may be captured again.
const ROOMY: f64 = 0.6;

/// One camera for all the streamers of an OpenGL context.
#[derive(Clone)]
pub struct SharedCapture(Rc<RefCell<Capture>>);

impl SharedCapture {
    pub fn new(gl: &Gl) -> Result<Self, CaptureError> {
        Ok(Self(Rc::new(RefCell::new(Capture::new(gl.clone())?))))
    }
}

pub struct Streamer {
    /// The time spent capturing so far.
    pub capture_time: Duration,
    /// The most memory that the layers may take.
    pub budget: usize,
    /// The scene is copied before a change if another thread shares it.
    scene: Arc<Scene>,
    capture: SharedCapture,
    /// No tile this many metres away or more is captured ahead: it would only be dropped again.
    horizon: f64,
    bytes: usize,
}

impl TileSupply for Streamer {
    type Error = WorldError;

    #[inline]
    fn scene(&self) -> &Scene {
        &self.scene
    }

    #[inline(never)]
    fn supply(&mut self, zones: &[Bounds]) -> Result<(), WorldError> {
        let wanted =
            Vec::from_iter(zones.last().into_iter().flat_map(|&zone| self.scene.models_in(zone)));
        wanted.into_iter().try_for_each(|(model, space)| self.fill_under(model, space, zones))
    }
}

impl Streamer {
    pub fn new(scene: Scene, capture: &SharedCapture, budget: usize) -> Self {
        Self {
            capture_time: Duration::ZERO,
            budget,
            bytes: scene.bytes(),
            scene: Arc::new(scene),
            capture: capture.clone(),
            horizon: f64::MAX,
        }
    }

    /// A streamer of the same level for other settings. It shares the present tiles if they suit those
    /// settings.
    pub fn fork(&self, settings: Settings) -> Result<Self, WorldError> {
        let mut scene = if settings.shares_layers_with(&self.scene.settings) {
            Scene::clone(&self.scene)
        } else {
            Scene::new(self.scene.stage.clone(), settings).map_err(CaptureError::from)?
        };
        scene.set_settings(settings);
        Ok(Self::new(scene, &self.capture, self.budget))
    }

    /// The scene as it is now, for other threads.
    pub fn share(&self) -> Arc<Scene> {
        self.scene.clone()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_small(&self) -> bool {
        let level = self.scene.level();
        let slabs = level.grid.tiles().count().saturating_mul(level.count() as u64);
        let triangles = self.scene.stage.level.still().len() as u64;
        slabs.saturating_add(triangles / TRIANGLES_A_SLAB) <= SMALL_LEVEL
    }

    /// Captures the whole of the level, its movers too.
    #[cfg(feature = "internals")]
    pub fn require_all(&mut self) -> Result<(), WorldError> {
        self.supply(&[self.everything()])
    }

    /// Captures the whole of what stands still.
    pub fn require_level(&mut self) -> Result<(), WorldError> {
        self.fill_under(0, self.everything(), &[self.everything()])
    }

    /// Like [`supply`](TileSupply::supply), but stops at `deadline`. Returns whether all the tiles are there.
    pub fn supply_until(
        &mut self,
        zones: &[Bounds],
        deadline: Instant,
    ) -> Result<bool, WorldError> {
        let Some(&zone) = zones.last() else { return Ok(true) };
        while let Err(missing) = self.scene.holds(zone) {
            self.fill(missing.model, &[missing.tile], Some(deadline))?;
            self.trim(zones)?;
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(self.scene.holds(zone).is_ok())
    }

    /// Captures tiles nearest first until `deadline`. With `before_walking`, only those that the
    /// first step waits for. Returns the share of the wanted tiles that was held when it began.
    pub fn stream(
        &mut self,
        feet: DVec3,
        deadline: Instant,
        before_walking: bool,
    ) -> Result<f32, WorldError> {
        let level = self.scene.level();
        if level.is_complete() {
            return Ok(1.0);
        }
        if (self.bytes as f64) < ROOMY * self.budget as f64 {
            self.horizon = f64::MAX;
        }
        let (grid, here) = (level.grid, level.grid.tile_of(feet));
        let area = match (self.is_small(), before_walking) {
            (true, _) => grid.tiles(),
            (false, true) => grid.tiles_under(Bounds::around(feet, DVec3::splat(SURROUNDINGS))),
            (false, false) => Area::around(here, STREAM_TILES).within(grid.tiles()),
        };
        let wanted: Vec<_> =
            area.iter().filter(|&tile| self.distance(tile, feet) < self.horizon).collect();
        let mut missing: Vec<_> =
            wanted.iter().copied().filter(|tile| !level.tiles().contains_key(tile)).collect();
        if missing.is_empty() {
            return Ok(1.0);
        }
        missing.sort_by_key(|tile| (*tile - here).as_i64vec2().length_squared());
        self.fill(0, &missing, Some(deadline))?;
        let kept = KEPT_AROUND + self.scene.settings.width();
        self.trim(&[Bounds::around(feet, DVec3::splat(kept))])?;
        Ok(1.0 - missing.len() as f32 / wanted.len() as f32)
    }

    /// Changes to settings that the same layers suit.
    pub(super) fn set_settings(&mut self, settings: Settings) {
        Arc::make_mut(&mut self.scene).set_settings(settings);
    }

    fn everything(&self) -> Bounds {
        let stage = &self.scene.stage;
        let all = stage.reaches.iter().fold(stage.level.bounds, |all, &reach| all.union(reach));
        all.grown(DVec3::splat(self.scene.settings.cell))
    }

    fn fill_under(
        &mut self,
        model: usize,
        bounds: Bounds,
        keep: &[Bounds],
    ) -> Result<(), WorldError> {
        let mut tiles = self.scene.layers()[model].grid.tiles_under(bounds).iter();
        loop {
            let held = self.scene.layers()[model].tiles();
            let batch: Vec<_> =
                tiles.by_ref().filter(|tile| !held.contains_key(tile)).take(BATCH).collect();
            if batch.is_empty() {
                return Ok(());
            }
            self.fill(model, &batch, None)?;
            self.trim(keep)?;
        }
    }

    fn fill(
        &mut self,
        model: usize,
        tiles: &[IVec2],
        deadline: Option<Instant>,
    ) -> Result<(), WorldError> {
        let (began, scene) = (Instant::now(), Arc::make_mut(&mut self.scene));
        let survey = Survey { index: scene.stage.indexes[model].clone() };
        let layers = scene.layers_mut(model);
        let before = layers.bytes();
        let outcome =
            self.capture.0.borrow_mut().fill(&survey, layers, tiles.iter().copied(), deadline);
        self.bytes += layers.bytes() - before;
        self.capture_time += began.elapsed();
        Ok(outcome?)
    }

    fn distance(&self, tile: IVec2, from: DVec3) -> f64 {
        let bounds = self.scene.level().grid.tile_bounds(tile);
        bounds.distance_to(from.with_y(bounds.min.y))
    }

    /// Drops the farthest tiles until the budget is kept, but none that a zone in `keep` needs.
    fn trim(&mut self, keep: &[Bounds]) -> Result<(), WorldError> {
        let mut excess = self.bytes.saturating_sub(self.budget);
        let Some(latest) = keep.last().filter(|_| excess > 0) else { return Ok(()) };
        let level = self.scene.level();
        let is_kept = |tile| keep.iter().any(|&zone| level.grid.tiles_under(zone).holds(tile));
        let spare = level.tiles().iter().filter(|entry| !is_kept(*entry.0));
        let mut spare: Vec<_> = spare
            .map(|(&at, tile)| (self.distance(at, latest.centre()), at, tile.bytes()))
            .collect();
        spare.sort_by(|a, b| a.0.total_cmp(&b.0));
        let scene = Arc::make_mut(&mut self.scene);
        while let Some((distance, tile, bytes)) = spare.pop().filter(|_| excess > 0) {
            scene.layers_mut(0).remove(tile);
            self.horizon = distance;
            excess = excess.saturating_sub(bytes);
        }
        if excess > 0 {
            let mut needed = vec![false; scene.layers().len()];
            keep.iter()
                .flat_map(|&zone| scene.models_in(zone))
                .for_each(|(model, _)| needed[model] = true);
            (1..needed.len())
                .filter(|&model| !needed[model])
                .for_each(|model| scene.layers_mut(model).clear());
        }
        self.bytes = scene.bytes();
        if self.bytes <= self.budget { Ok(()) } else { Err(WorldError::OverBudget(self.budget)) }
    }
}
