//! What the capture knows of a level: where its triangles are.

use std::sync::Arc;

use glam::DVec3;

use super::error::CaptureError;
use crate::geometry::{MAX_COORDINATE, TriangleIndex};
use crate::layers::Layers;
use crate::layers::grid::TILE_CELLS;
use crate::scan::Surfaces;
use crate::settings::Settings;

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
            None => Ok(Self { index: Arc::new(TriangleIndex::new(triangles)) }),
        }
    }

    /// Takes a scan as points `[x, y, z]` in metres, Y up, and makes small patches of them. Strays are
    /// dropped, and holes in floors closed. In the capture's loop, draw it with [`Run::draw_faces`](crate::Run::draw_faces).
    /// [`Settings::SCAN`] keeps the body from walking off its edges.
    ///
    /// # Errors
    /// If the points lie on no surface, or their surfaces lie beyond 200 km.
    pub fn from_points(points: impl IntoIterator<Item = [f64; 3]>) -> Result<Self, CaptureError> {
        let points = points.into_iter().map(DVec3::from).filter(|point| point.is_finite());
        let patches = Surfaces::of_points(&Vec::from_iter(points)).patches();
        Self::new(patches.into_iter().map(|corners| corners.map(Into::into)))
    }

    /// Empty layers that span the level: the original's `FindMinMax` and `SetMinMax`.
    ///
    /// # Errors
    /// If the settings are out of range, or the level would need over 100,000 layers.
    pub fn layers(&self, settings: &Settings) -> Result<Layers, CaptureError> {
        Ok(Layers::spanning(self.index.bounds(), settings, TILE_CELLS)?)
    }
}
