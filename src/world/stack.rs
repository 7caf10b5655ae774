//! All the layers for one set of settings, and which of their tiles are held.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec3, IVec2};

use super::{Stage, WorldError};
use crate::capture::Capture;
use crate::geometry::Bounds;
use crate::layers::Layers;
use crate::layers::grid::Area;
use crate::level::machine::Mover;
use crate::settings::Settings;
use crate::walk::scene::{Part, Scene};

/// A level with at most this many tiles times layers is captured whole before the first step.
const SMALL_LEVEL: u64 = 5000;
/// In a large level, the tiles within this many metres come before the first step.
const SURROUNDINGS: f64 = 7.0;
/// Tiles are captured ahead up to this many from the body.
const STREAM_TILES: i32 = 24;
/// Tiles captured between two looks at the memory.
const BATCH: usize = 16;
/// Under this share of the budget, tiles that were dropped are wanted again.
const ROOMY: f64 = 0.6;

pub struct Stack {
    pub settings: Settings,
    pub level: Layers,
    /// Part `n` is the level's model `n + 1`.
    pub parts: Vec<Part>,
    /// The time spent capturing so far.
    pub capture_time: Duration,
    pub stage: Arc<Stage>,
    /// The most memory that the layers may take.
    pub budget: usize,
    /// No tile this many metres away or more is captured ahead: it would only be dropped again.
    horizon: f64,
}

impl Stack {
    pub fn new(stage: Arc<Stage>, settings: Settings, budget: usize) -> Result<Self, WorldError> {
        let parts = stage.surveys[1..]
            .iter()
            .map(|survey| Ok(Part::new(survey.layers(&settings)?, DVec3::ZERO)));
        let parts = parts.collect::<Result<_, WorldError>>()?;
        let level = stage.surveys[0].layers(&settings)?;
        Ok(Self {
            settings,
            level,
            parts,
            capture_time: Duration::ZERO,
            stage,
            budget,
            horizon: f64::MAX,
        })
    }

    pub fn scene<'a>(&'a mut self, near: &'a [usize]) -> Scene<'a> {
        Scene { level: &self.level, parts: &mut self.parts, near }
    }

    pub fn bytes(&self) -> usize {
        self.level.bytes() + self.parts.iter().map(|part| part.layers.bytes()).sum::<usize>()
    }

    pub fn is_small(&self) -> bool {
        self.level.grid.tiles().count().saturating_mul(self.level.count() as u64) <= SMALL_LEVEL
    }

    /// Captures, now, whatever of the level and of these movers can be met in `zone`.
    pub fn require<'a>(
        &mut self,
        capture: &mut Capture,
        zone: Bounds,
        movers: impl Iterator<Item = &'a Mover>,
    ) -> Result<(), WorldError> {
        for mover in movers {
            let passing = mover
                .stops
                .iter()
                .fold(Bounds::EMPTY, |all, stop| all.union(zone.shifted(-stop.offset)));
            self.fill_under(capture, mover.model, passing, zone)?;
        }
        self.fill_under(capture, 0, zone, zone)
    }

    /// Captures the whole of the level that stands still.
    pub fn require_all(&mut self, capture: &mut Capture) -> Result<(), WorldError> {
        let everything = self.stage.level.bounds.grown(DVec3::splat(self.settings.cell));
        self.fill_under(capture, 0, everything, everything)
    }

    /// Captures tiles nearest first until `deadline`. With `before_walking`, only those that the
    /// first step waits for. Returns the share of the wanted tiles that was held when it began.
    pub fn stream(
        &mut self,
        capture: &mut Capture,
        feet: DVec3,
        deadline: Instant,
        before_walking: bool,
    ) -> Result<f32, WorldError> {
        if self.level.is_complete() {
            return Ok(1.0);
        }
        if (self.bytes() as f64) < ROOMY * self.budget as f64 {
            self.horizon = f64::MAX;
        }
        let (grid, close) = (self.level.grid, Bounds::around(feet, DVec3::splat(SURROUNDINGS)));
        let here = grid.tile_of(feet);
        let area = match (self.is_small(), before_walking) {
            (true, _) => grid.tiles(),
            (false, true) => grid.tiles_under(close),
            (false, false) => Area::around(here, STREAM_TILES).within(grid.tiles()),
        };
        let wanted: Vec<_> =
            area.iter().filter(|&tile| self.distance(tile, feet) < self.horizon).collect();
        let mut missing: Vec<_> =
            wanted.iter().copied().filter(|tile| !self.level.tiles().contains_key(tile)).collect();
        if missing.is_empty() {
            return Ok(1.0);
        }
        missing.sort_by_key(|tile| (*tile - here).as_i64vec2().length_squared());
        self.fill(capture, 0, &missing, Some(deadline))?;
        self.trim(Bounds::around(feet, DVec3::splat(super::LOOK_AHEAD + self.settings.width())))?;
        Ok(1.0 - missing.len() as f32 / wanted.len() as f32)
    }

    fn layers_of(&mut self, model: usize) -> &mut Layers {
        model.checked_sub(1).map_or(&mut self.level, |part| &mut self.parts[part].layers)
    }

    fn fill_under(
        &mut self,
        capture: &mut Capture,
        model: usize,
        bounds: Bounds,
        keep: Bounds,
    ) -> Result<(), WorldError> {
        loop {
            let batch: Vec<_> = self.layers_of(model).missing_under(bounds).take(BATCH).collect();
            if batch.is_empty() {
                return Ok(());
            }
            self.fill(capture, model, &batch, None)?;
            self.trim(keep)?;
        }
    }

    fn fill(
        &mut self,
        capture: &mut Capture,
        model: usize,
        tiles: &[IVec2],
        deadline: Option<Instant>,
    ) -> Result<(), WorldError> {
        let (began, survey) = (Instant::now(), self.stage.surveys[model].clone());
        capture.fill(&survey, self.layers_of(model), tiles.iter().copied(), deadline)?;
        self.capture_time += began.elapsed();
        Ok(())
    }

    fn distance(&self, tile: IVec2, from: DVec3) -> f64 {
        let bounds = self.level.grid.tile_bounds(tile);
        bounds.distance_to(from.with_y(bounds.min.y))
    }

    /// Drops the farthest tiles until the budget is kept, but none that `keep` needs.
    fn trim(&mut self, keep: Bounds) -> Result<(), WorldError> {
        let mut excess = self.bytes().saturating_sub(self.budget);
        if excess == 0 {
            return Ok(());
        }
        let kept = self.level.grid.tiles_under(keep);
        let spare = self.level.tiles().iter().filter(|entry| !kept.holds(*entry.0));
        let mut spare: Vec<_> =
            spare.map(|(&at, tile)| (self.distance(at, keep.centre()), at, tile.bytes())).collect();
        spare.sort_by(|a, b| a.0.total_cmp(&b.0));
        while let Some((distance, tile, bytes)) = spare.pop().filter(|_| excess > 0) {
            self.level.remove(tile);
            (self.horizon, excess) = (distance, excess.saturating_sub(bytes));
        }
        for mover in
            self.stage.level.movers().filter(|mover| excess > 0 && !mover.range().touches(keep))
        {
            let layers = &mut self.parts[mover.model - 1].layers;
            Vec::from_iter(layers.tiles().keys().copied())
                .into_iter()
                .for_each(|tile| layers.remove(tile));
        }
        match self.bytes() <= self.budget {
            true => Ok(()),
            false => Err(WorldError::OverBudget(self.budget as f64 / f64::from(1 << 20))),
        }
    }
}
