//! What the flags ask for, and opening a level accordingly.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::Failure;
use crate::capture::Capture;
use crate::level::{Level, Source};
use crate::settings::{Overrides, Settings};
use crate::world::{DEFAULT_BUDGET, Stack, Stage, World};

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

    /// Empty layers for a level that `read` gave.
    pub fn stack(&self, level: Level, settings: Settings) -> Result<Stack, Failure> {
        let stage = Stage::new(level).map_err(|error| self.blame(error))?;
        Stack::new(Arc::new(stage), settings, self.budget).map_err(|error| self.blame(error))
    }

    pub fn world(&self, stack: Stack, capture: &mut Capture) -> Result<World, Failure> {
        World::new(stack, self.spawn, capture).map_err(|error| self.blame(error))
    }

    pub fn blame(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::about(self.source.name(), cause)
    }

    /// Refuses an output that would be written over the level.
    pub fn guard(&self, output: &Path) -> Result<(), Failure> {
        let level = self.source.path.as_ref().and_then(|path| path.canonicalize().ok());
        match level.is_some() && level == output.canonicalize().ok() {
            true => Err(Failure::Usage(format!(
                "{} is the level itself; choose another file to write",
                output.display()
            ))),
            false => Ok(()),
        }
    }
}
