//! A level made ready for capturing. It needs no GL, so it can be built off the window's thread.

use std::sync::OnceLock;

use crate::capture::{CaptureError, Survey};
use crate::geometry::TriangleIndex;
use crate::level::Level;
use crate::level::solids::Solids;

pub struct Stage {
    pub level: Level,
    /// One for each of the level's models.
    pub surveys: Vec<Survey>,
    solids: OnceLock<Solids>,
}

impl Stage {
    pub fn new(level: Level) -> Result<Self, CaptureError> {
        let surveys: Vec<_> =
            (0..level.models.len()).map(|model| Survey::of(level.solid(model).collect())).collect();
        match surveys.iter().all(|survey| survey.index.triangles().is_empty()) {
            true => Err(CaptureError::NothingSolid),
            false => Ok(Self { level, surveys, solids: OnceLock::new() }),
        }
    }

    /// The solid triangles that stand still.
    pub fn index(&self) -> &TriangleIndex {
        &self.surveys[0].index
    }

    pub fn solids(&self) -> &Solids {
        self.solids.get_or_init(|| Solids::of(&self.level))
    }
}
