//! What the flags ask for, and opening a level accordingly.

use std::sync::Arc;

use glam::DVec3;

use super::error::Failure;
use super::streamer::{DEFAULT_BUDGET, SharedCapture, Streamer};
use super::world::World;
use crate::capture::CaptureError;
use crate::level::{Level, Source};
use crate::play::{Scene, Stage};
use crate::settings::{Overrides, Settings};

#[derive(Clone, Debug)]
pub struct Options {
    pub source: Source,
    pub overrides: Overrides,
    pub spawn: Option<DVec3>,
    /// The most memory that layers may take.
    pub budget: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            source: Source::default(),
            overrides: Overrides::default(),
            spawn: None,
            budget: DEFAULT_BUDGET,
        }
    }
}

impl Options {
    /// The level, and its settings under these flags.
    pub fn read(&self) -> Result<(Level, Settings), Failure> {
        let mut level = self.source.load()?;
        let (settings, warning) = level.settings(self.overrides).map_err(|error| {
            match level.settings(Overrides::default()) {
                Ok(_) => Failure::Usage(error.to_string()),
                Err(_) => Failure::about(&level.name, error),
            }
        })?;
        level.warnings.extend(warning);
        Ok((level, settings))
    }

    /// A scene with no tiles yet, for a level that `read` gave. It needs no OpenGL.
    pub fn scene(&self, level: Level, settings: Settings) -> Result<Scene, Failure> {
        let stage = Stage::new(level).ok_or_else(|| self.blame(CaptureError::NothingSolid))?;
        Scene::new(Arc::new(stage), settings).map_err(|error| self.blame(error))
    }

    pub fn streamer(&self, scene: Scene, capture: &SharedCapture) -> Streamer {
        Streamer::new(scene, capture, self.budget)
    }

    pub fn world(&self, tiles: Streamer) -> Result<World, Failure> {
        World::new(tiles, self.spawn).map_err(|error| self.blame(error))
    }

    pub fn blame(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::about(self.source.name(), cause)
    }
}
