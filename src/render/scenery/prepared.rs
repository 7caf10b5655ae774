//! A level with its materials' looks, its normals and the layout of its lightmap.

use std::sync::Arc;

use glam::DVec3;

use super::atlas::Atlas;
use super::looks::Appearance;
use super::smoothing::Smoothing;
use crate::formats::{Format, STILL};
use crate::geometry::{Bounds, Corners};
use crate::play::Stage;
use crate::render::cloud::Blobs;

/// A triangle longer than this many metres is clipped around the eye, or its 32-bit positions would
/// visibly wobble.
const HUGE: f64 = 2000.0;

pub struct Scenery {
    /// What a scan is drawn from.
    pub blobs: Option<Arc<Blobs>>,
    pub stage: Arc<Stage>,
    pub atlas: Atlas,
    /// One for each material.
    pub looks: Vec<Appearance>,
    /// One for each model.
    pub smoothings: Vec<Smoothing>,
    /// The numbers of the huge triangles that stand still and are drawn.
    pub(super) huge: Vec<usize>,
}

/// Brightness by the way a face looks, gamma-encoded: enough to show its shape with no lights at all.
pub fn plain_shade(normal: DVec3) -> f32 {
    (0.8 + 0.15 * normal.y + 0.15 * normal.x + 0.08 * normal.z + 0.05 * normal.y.abs()) as f32
}

pub fn is_huge(corners: Corners) -> bool {
    Bounds::of(corners).size().max_element() > HUGE
}

impl Scenery {
    pub fn new(stage: Arc<Stage>, looks: Vec<Appearance>) -> Self {
        let level = &stage.level;
        let faces =
            level.still().faces().enumerate().filter(|_| level.bounds.size().max_element() > HUGE);
        let huge = Vec::from_iter(
            faces
                .filter(|(_, face)| face.1.material.is_some() && is_huge(face.0))
                .map(|entry| entry.0),
        );
        let smoothings = Vec::from_iter(
            level.models.iter().map(|mesh| Smoothing::of(mesh, level.format == Format::Map)),
        );
        let atlas = if huge.is_empty() { Atlas::of(level, &smoothings) } else { Atlas::default() };
        let blobs = level.scan.as_deref().map(Blobs::of).map(Arc::new);
        Self { blobs, atlas, looks, smoothings, huge, stage }
    }

    /// The probes at the corners of a triangle that stands still, if its light is baked there.
    pub fn probes_of(&self, triangle: usize) -> Option<[usize; 3]> {
        let corners = self.smoothings[STILL].triangles[triangle];
        let is_probed = corners[0] != u32::MAX && self.atlas.is_probed(STILL, triangle);
        let probes = is_probed.then(|| corners.map(|corner| self.atlas.probe_of(corner)))?;
        probes.iter().all(|&probe| probe < self.atlas.probes.len()).then_some(probes)
    }
}
