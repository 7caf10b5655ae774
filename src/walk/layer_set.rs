//! The layers of a level and of its moving parts.

use super::part::Part;
use crate::layers::{Layers, unique_number};
use crate::settings::SettingsError;

/// The layers of a level, together with those of its doors and lifts.
///
/// Nothing in it changes when a part moves, so threads and games can share one.
#[derive(Clone)]
pub struct LayerSet {
    /// The layers of each model. The first model is the level.
    pub(crate) models: Vec<Layers>,
    /// Each of the set's parts has this number too.
    pub(super) number: u64,
}

impl LayerSet {
    /// A level that has no parts yet.
    pub fn new(level: Layers) -> Self {
        Self { models: vec![level], number: unique_number() }
    }

    /// A set for the parts that `Part::shifted` makes.
    #[cfg(feature = "app")]
    pub(crate) fn of_models(models: Vec<Layers>) -> Self {
        Self { models, number: Part::LEVEL.set }
    }

    /// Adds the layers of something that moves. The [`Part`] that is returned stands where it was baked.
    ///
    /// # Errors
    /// If the layers were baked with another cell size, spacing, mode or slope than the level's.
    pub fn add_part(&mut self, layers: Layers) -> Result<Part, SettingsError> {
        let settings_of = |it: &Layers| (it.grid.cell, it.grid.spacing, it.mode, it.slope);
        if settings_of(&layers) != settings_of(self.level()) {
            let cause = "a part must be baked with the level's cell size, spacing, mode and slope";
            return Err(SettingsError::new(cause));
        }
        self.models.push(layers);
        Ok(Part { set: self.number, model: self.models.len() - 1, ..Part::LEVEL })
    }

    /// The layers of what stands still.
    #[inline]
    pub fn level(&self) -> &Layers {
        &self.models[0]
    }
}
