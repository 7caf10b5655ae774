//! What the capture knows of a level: where its triangles are.

use std::sync::Arc;

use glam::DVec3;

use super::CaptureError;
use crate::geometry::{Bounds, Corners, MAX_COORDINATE, TriangleIndex};
use crate::layers::Layers;
use crate::layers::grid::Grid;
use crate::settings::Settings;

/// The side of a shot, in cells.
pub const TILE_CELLS: i32 = 256;
const MAX_LAYERS: i32 = 100_000;

/// A level's solid triangles, sorted by place.
///
/// The capture reads them to skip shots with nothing in them and to draw outlines.
/// A walker never does.
#[derive(Clone)]
pub struct Survey {
    pub(crate) index: Arc<TriangleIndex>,
}

impl Survey {
    /// Takes triangles as three corners `[x, y, z]` in metres, Y up. Winding matters only in classic mode.
    ///
    /// # Errors
    /// If there are none, or a coordinate is not finite or is beyond 200 km.
    pub fn new(triangles: impl IntoIterator<Item = [[f64; 3]; 3]>) -> Result<Self, CaptureError> {
        let triangles: Vec<_> =
            triangles.into_iter().map(|corners| corners.map(DVec3::from)).collect();
        let in_range = |corner: &DVec3| corner.abs().cmple(DVec3::splat(MAX_COORDINATE)).all();
        match triangles.iter().position(|corners| !corners.iter().all(in_range)) {
            Some(triangle) => Err(CaptureError::OutOfRange(triangle)),
            None if triangles.is_empty() => Err(CaptureError::NothingSolid),
            None => Ok(Self::of(triangles)),
        }
    }

    /// Empty layers that span the level: the original's `FindMinMax` and `SetMinMax`.
    ///
    /// # Errors
    /// If the settings are out of range, or the level would need over 100,000 layers.
    pub fn layers(&self, settings: &Settings) -> Result<Layers, CaptureError> {
        self.layers_in_tiles(settings, TILE_CELLS)
    }

    pub(crate) fn layers_in_tiles(
        &self,
        settings: &Settings,
        tile_cells: i32,
    ) -> Result<Layers, CaptureError> {
        settings.check()?;
        let grid = Grid::new(self.bounds(), settings.cell, settings.spacing, tile_cells);
        if grid.layer_count > MAX_LAYERS {
            return Err(CaptureError::TooManyLayers(grid.layer_count as usize));
        }
        Ok(Layers::new(grid, settings.mode, settings.slope))
    }

    /// For triangles that are known to be in range. There may be none.
    pub(crate) fn of(triangles: Vec<Corners>) -> Self {
        Self { index: Arc::new(TriangleIndex::new(triangles)) }
    }

    fn bounds(&self) -> Bounds {
        Some(self.index.bounds())
            .filter(|bounds| !bounds.is_empty())
            .unwrap_or(Bounds::of([DVec3::ZERO]))
    }
}
