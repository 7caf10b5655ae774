//! The things that are remembered.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::app::camera::Person;
use crate::app::view::entities::Switches;
use crate::geometry::{MAX_COORDINATE, UP_AXES};
use crate::options::Options;
use crate::render::Quality;
use crate::render::camera::FIELD_OF_VIEW;
use crate::settings::name_of;

/// How many times the usual rate the mouse turns the view at.
pub const SENSITIVITY: RangeInclusive<f64> = 0.1..=10.0;
const RECENT_LEVELS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub view: Person,
    pub fov: Option<f64>,
    pub sensitivity: f64,
    pub invert_y: bool,
    /// With none, it follows the frame rate.
    pub quality: Option<Quality>,
    pub lit: bool,
    pub grid: bool,
    pub show: Switches,
    /// These three hold in the person's own maps.
    pub game_rules: bool,
    pub always_run: bool,
    pub map_units: bool,
    /// Which of the panel's sections have been opened or shut, as in `"map.level"`.
    pub sections: BTreeMap<String, bool>,
    /// In points.
    pub window: Option<[u32; 2]>,
    /// The latest first.
    pub recent: Vec<String>,
    /// By the level's full path.
    pub levels: BTreeMap<String, LevelChoices>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            view: Person::Third,
            fov: None,
            sensitivity: 1.0,
            invert_y: false,
            quality: None,
            lit: true,
            grid: false,
            show: Switches::default(),
            game_rules: false,
            always_run: false,
            map_units: false,
            sections: BTreeMap::new(),
            window: None,
            recent: Vec::new(),
            levels: BTreeMap::new(),
        }
    }
}

/// The name under which a level is remembered. A path that is not Unicode has none.
fn key_of(path: &Path) -> Option<String> {
    let full = std::path::absolute(path).ok()?;
    // On Windows the canonical path is one that people do not recognise.
    let full = if cfg!(windows) { full } else { full.canonicalize().unwrap_or(full) };
    full.into_os_string().into_string().ok()
}

impl Preferences {
    pub fn note_opened(&mut self, path: &Path) {
        let Some(key) = key_of(path) else { return };
        self.recent.retain(|known| *known != key);
        self.recent.insert(0, key);
        self.recent.truncate(RECENT_LEVELS);
    }

    pub fn placement(&self, source: &Options) -> LevelChoices {
        let key = source.path.as_deref().and_then(key_of);
        key.and_then(|key| self.levels.get(&key).cloned()).unwrap_or_default()
    }

    /// The built-in café always opens as it was made.
    pub fn remember(&mut self, source: &Options, placement: LevelChoices) {
        let Some(key) = source.path.as_deref().and_then(key_of) else { return };
        if placement == LevelChoices::default() {
            self.levels.remove(&key)
        } else {
            self.levels.insert(key, placement)
        };
    }

    pub(super) fn are_in_range(&self) -> bool {
        self.fov.is_none_or(|degrees| FIELD_OF_VIEW.contains(&degrees))
            && SENSITIVITY.contains(&self.sensitivity)
            && self.levels.values().all(LevelChoices::is_in_range)
    }
}

/// How one level is read, and where the body starts in it: each as the flag of that name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LevelChoices {
    pub auto: Option<bool>,
    pub scale: Option<f64>,
    pub up: Option<String>,
    pub spawn: Option<[f64; 3]>,
    /// The heading at `spawn`, in radians.
    pub yaw: Option<f64>,
    pub pass: Vec<String>,
    pub hide: Vec<String>,
}

impl LevelChoices {
    pub fn of(source: &Options) -> Self {
        Self {
            auto: source.auto,
            scale: source.scale,
            up: source.up.map(|up| name_of(&UP_AXES, &up).into()),
            spawn: source.spawn.map(Into::into),
            yaw: None,
            pass: source.pass.clone(),
            hide: source.hide.clone(),
        }
    }

    /// These options, with this placement instead of their own.
    pub fn in_place_of(&self, options: &Options) -> Options {
        Options {
            auto: self.auto,
            scale: self.scale,
            up: self.up.as_ref().and_then(|name| crate::text::name(name, &UP_AXES).ok()),
            pass: self.pass.clone(),
            hide: self.hide.clone(),
            spawn: self.spawn.map(DVec3::from),
            ..options.clone()
        }
    }

    fn is_in_range(&self) -> bool {
        self.scale.is_none_or(|scale| crate::options::SCALE.contains(&scale))
            && self.up.as_ref().is_none_or(|name| crate::text::name(name, &UP_AXES).is_ok())
            && self.spawn.iter().flatten().all(|metres| metres.abs() <= MAX_COORDINATE)
    }
}

impl fmt::Display for LevelChoices {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            (self.auto == Some(false)).then(|| "nothing chosen for it".into()),
            self.scale.map(|scale| format!("scale {scale}")),
            self.up.as_ref().map(|up| format!("{} up", up.to_uppercase())),
            self.spawn.map(|_| "your start".into()),
            (!self.pass.is_empty()).then(|| "what you walk through".into()),
            (!self.hide.is_empty()).then(|| "what you hid".into()),
        ];
        out.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(", "))
    }
}
