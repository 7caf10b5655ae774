//! A model in its place, with what its entities mean.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use glam::DVec3;

use crate::formats::cloud::Cloud;
use crate::formats::{Format, Mesh, Model, files};
use crate::games::machine::{Machine, Mover, Scenario};
use crate::geometry::Pose;
use crate::guess::Suggestion;
use crate::options::Options;
use crate::scan::Surfaces;
use crate::settings::{Settings, SettingsError};

#[derive(Clone, Default)]
pub struct Level {
    pub placed: Model,
    /// The samples that a scan is drawn from. Its patches are the first model.
    pub scan: Option<Arc<Scan>>,
    pub start: Option<Pose>,
    pub machines: Vec<Machine>,
    /// The game that a map is for, and what its entities mean there.
    pub scenario: Scenario,
    /// What the level asks for itself.
    pub own: Options,
    /// What `--auto` changed, in one line.
    pub chosen: Option<String>,
    /// The scale and up axis that the scene's own shapes speak for, whatever was applied.
    pub suggested: Suggestion,
}

/// A scan in its place, in metres.
pub struct Scan {
    pub cloud: Cloud,
    pub surfaces: Surfaces,
}

impl Deref for Level {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.placed
    }
}

impl DerefMut for Level {
    fn deref_mut(&mut self) -> &mut Model {
        &mut self.placed
    }
}

impl Level {
    /// A flag beats the level's own value, which beats the format's preset. May come with a warning.
    pub fn settings(&self, flags: &Options) -> Result<(Settings, Option<String>), SettingsError> {
        let preset = if self.format == Format::Map { Settings::QUAKE } else { Settings::MESH };
        flags.clone().or(&self.own).settings(preset, self.scenario.player)
    }

    /// These options, with what was chosen written out, so that a better guess does not move a route.
    pub fn pinned(&self, options: &Options) -> Options {
        let mut pinned = options.clone();
        pinned.origin =
            options.origin.or(Some(self.origin).filter(|&origin| origin != DVec3::ZERO));
        if is_auto(options, self.format) {
            (pinned.scale, pinned.up) = (Some(self.scale), Some(self.up));
            pinned.spawn = options.spawn.or(self.start.map(|start| start.feet));
            pinned.preset = options.preset.or(self.own.preset).or(Some(Settings::MESH));
        }
        pinned
    }

    /// Its title, or else its file's bare name.
    pub fn heading(&self) -> &str {
        self.title.as_deref().unwrap_or(files::bare_name(&self.name))
    }

    pub fn movers(&self) -> impl Iterator<Item = &Mover> {
        self.machines.iter().filter_map(Machine::mover)
    }

    pub fn triangle_count(&self) -> usize {
        let surfaces = self.models.iter().flat_map(Mesh::surfaces);
        surfaces
            .filter(|surface| surface.is_there())
            .count()
            .saturating_sub(self.scenario.stand_in_triangles)
    }

    /// The same level with no machines, and every mover standing where it was built.
    #[must_use]
    pub fn frozen(&self) -> Self {
        let placed = Model {
            models: vec![self.models.iter().flat_map(Mesh::iter).collect()],
            ..self.placed.clone()
        };
        Self {
            placed,
            scan: self.scan.clone(),
            start: self.start,
            own: self.own.clone(),
            ..Self::default()
        }
    }
}

/// Whether choices are made for a level of this format. Maps and `model.txt` need none.
pub fn is_auto(options: &Options, format: Format) -> bool {
    match format {
        Format::Map | Format::ModelTxt => false,
        Format::Obj | Format::Gltf => options.auto.unwrap_or(false),
        _ => options.auto.unwrap_or(true),
    }
}
