//! A model in its place, with what its entities mean and what was chosen for it.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use glam::Vec3Swizzles;

use super::units::rounded;
use crate::formats::cloud::Cloud;
use crate::formats::{Format, Mesh, Model, files};
use crate::games::Wiring;
use crate::games::machine::{Machine, Mover, Scenario};
use crate::geometry::{Placement, Pose, Up};
use crate::guess::{self, scan::Sampling};
use crate::options::{Options, Passed};
use crate::scan::Surfaces;
use crate::settings::{SPACING, Settings, SettingsError};

/// A level that is narrower or wider than this, in metres, was probably not modelled at the scale in use.
const PLAUSIBLE_SIZE: Range<f64> = 2.5..1500.0;
/// Such a level is offered the power of ten that makes it about this many metres across.
const USUAL_SIZE: f64 = 30.0;

#[derive(Clone, Default)]
pub struct Level {
    pub placed: Model,
    /// The samples that a scan is drawn from. Its patches are the level's triangles.
    pub scan: Option<Arc<Scan>>,
    /// The level's own start, or the one that was chosen for it.
    pub start: Option<Pose>,
    pub machines: Vec<Machine>,
    pub wiring: Wiring,
    /// The game that a map is for, and what its entities mean there.
    pub scenario: Scenario,
    /// A map's `_zwalk_` keys, or a scan's `--edges wall`.
    pub own: Options,
    /// A map or a `model.txt` has none, since it states all of this itself.
    pub choices: Option<Choices>,
    /// What `--auto` changed, in one line.
    pub chosen: Option<String>,
    pub suggested: Suggestion,
}

/// All that had to be decided to walk a mesh or a scan. With these, it opens the same whatever a later
/// release would guess.
#[derive(Clone, Debug, PartialEq)]
pub struct Choices {
    pub placement: Placement,
    /// One of the presets.
    pub body: Settings,
    /// With none, a start is looked for once the body enters the level.
    pub start: Option<Pose>,
    /// This is `None` for a scan, and under `--no-auto` unless a matching `--passed` was given.
    pub passed: Option<Passed>,
}

impl Choices {
    /// The options that ask for these choices. Routes, the options file and flags all store this form.
    pub fn options(&self) -> Options {
        let Self { placement: Placement { scale, up, lean, origin }, body, start, .. } = *self;
        Options {
            scale: Some(scale),
            up: Some(up),
            lean: Some(lean),
            origin: Some(origin),
            preset: Some(body),
            passed: self.passed.clone(),
            ..start.map(Options::starting_at).unwrap_or_default()
        }
    }
}

/// The scale and the up axis that `--auto` uses, or under `--no-auto` those that its file states.
#[derive(Clone, Debug, Default)]
pub struct Suggestion {
    /// Metres in a file unit.
    pub scale: f64,
    pub up: Up,
    pub why: String,
    /// If it is false, the level has a warning that names the flag to set.
    pub sure: bool,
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
    /// A flag beats the level's own value, which beats the body that was chosen. It may come with a warning.
    pub fn settings(&self, flags: &Options) -> Result<(Settings, Option<String>), SettingsError> {
        let usual = if self.format == Format::Map { Settings::QUAKE } else { Settings::MESH };
        let preset = self.choices.as_ref().map_or(usual, |choices| choices.body);
        // What a level says of its body is meant for a walker.
        let is_wheeled = flags.preset.is_some_and(|preset| preset.is_wheeled());
        let own = if is_wheeled { &self.own.with_body(None) } else { &self.own };
        let (mut settings, warning) =
            flags.clone().or(own).settings(preset, self.scenario.player)?;
        let least = self.least_step().min(settings.height - SPACING.start());
        let is_too_fine = settings.step.min(settings.drop) < least;
        if is_too_fine {
            (settings.step, settings.drop) = (settings.step.max(least), settings.drop.max(least));
        }
        let raised = is_too_fine.then(|| {
            let least = rounded(100.0 * least, 1);
            format!("this scan cannot tell a step of under {least} cm from its noise, so the body takes steps and drops of that size")
        });
        let warnings = warning.into_iter().chain(raised);
        Ok((settings.fitted(), warnings.reduce(|first, second| format!("{first}; {second}"))))
    }

    /// The lowest step that the level can show, in metres. Only a scan has one.
    pub fn least_step(&self) -> f64 {
        self.scan.as_ref().map_or(0.0, |scan| scan.surfaces.least_step())
    }

    /// `asked`, with everything that was chosen written out. `start` is where the body began. It is
    /// written unless the level states it, or has no floor.
    pub fn with_choices(&self, asked: &Options, start: Pose) -> Options {
        let chosen = self.choices.as_ref().map(Choices::options).unwrap_or_default();
        let is_stated = self.start.is_some() && self.choices.is_none() && self.scan.is_none();
        let is_chosen = !is_stated && !self.has_no_floor();
        let start = (is_chosen || asked.spawn.is_some()).then(|| Options::starting_at(start));
        // The `--passed` that was asked for may have been for another version of the file.
        Options { passed: None, ..asked.clone() }.or(&start.unwrap_or_default()).or(&chosen)
    }

    /// Whether it is a scan in which no place to stand was found.
    pub fn has_no_floor(&self) -> bool {
        self.scan.is_some() && self.start.is_none()
    }

    /// At most `count` places where `body` could begin, the best first.
    pub fn likely_starts(&self, body: &Settings, count: usize) -> Vec<Pose> {
        let sampling =
            self.scan.as_ref().map(|scan| Sampling::of(scan.cloud.without_sky(), &scan.surfaces));
        guess::likely_starts(self, sampling.as_ref(), body, count)
    }

    /// Suggests what the file states, for a level that is not measured. Only a wild size gets a warning.
    pub(super) fn take_as_stated(&mut self) {
        let size = self.bounds.size();
        let across = size.xz().max_element();
        let (why, sure) =
            ("the format's own unit and axes".into(), PLAUSIBLE_SIZE.contains(&across));
        self.suggested = Suggestion { scale: self.stated.scale, up: self.stated.up, why, sure };
        if !sure {
            let growth = 10_f64.powf((USUAL_SIZE / size.max_element().max(1e-6)).log10().round());
            let scale = (self.placement.scale * growth) as f32;
            self.warnings.push(format!(
                "the level is {across:.2} m across; if that is wrong, try --scale {scale}"
            ));
        }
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
            choices: self.choices.clone(),
            ..Self::default()
        }
    }
}
