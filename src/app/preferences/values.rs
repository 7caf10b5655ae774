//! The things that are remembered.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::app::camera::Person;
use crate::app::view::entities::Switches;
use crate::geometry::turn_between;
use crate::options::{OptionDef, Options, TABLE};
use crate::render::Quality;
use crate::render::camera::FIELD_OF_VIEW;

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
    /// With none, the quality follows the frame rate.
    pub quality: Option<Quality>,
    pub lit: bool,
    pub grid: bool,
    pub show: Switches,
    /// `game_rules`, `always_run` and `map_units` apply to maps that are opened, and not to the café.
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
    pub levels: BTreeMap<String, Remembered>,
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

    /// What the person has changed in the level at `path`.
    pub fn changes(&self, path: Option<&Path>) -> Option<&Options> {
        Some(&self.levels.get(&key_of(path?)?)?.changes.0)
    }

    /// All that was chosen for that level with those changes, unless its file has been saved since.
    pub fn choices(&self, path: Option<&Path>) -> Option<Options> {
        let level = self.levels.get(&key_of(path?)?)?;
        Some(level.choices.clone().filter(|_| level.stamp == path.and_then(stamp_of))?.0)
    }

    /// A level with no changes is forgotten. The built-in café always opens as it was made.
    pub fn remember(&mut self, path: Option<&Path>, changes: Options, choices: Option<Options>) {
        let Some(key) = path.and_then(key_of) else { return };
        if changes == Options::default() {
            self.levels.remove(&key);
        } else {
            let (changes, choices) = (Stored(changes), choices.map(Stored));
            self.levels
                .insert(key, Remembered { changes, choices, stamp: path.and_then(stamp_of) });
        }
    }

    pub(super) fn are_in_range(&self) -> bool {
        self.fov.is_none_or(|degrees| FIELD_OF_VIEW.contains(&degrees))
            && SENSITIVITY.contains(&self.sensitivity)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remembered {
    #[serde(flatten)]
    changes: Stored,
    /// The level's whole `Choices`, and the stamp of the file that they were made for. They keep a later
    /// release's better guess from moving the level under the person's start.
    choices: Option<Stored>,
    stamp: Option<String>,
}

fn stamp_of(path: &Path) -> Option<String> {
    let (saved, length) = crate::formats::files::stamp(path)?;
    let since = saved.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("{length} bytes at {} ms", since.as_millis()))
}

/// Options, each stored under its flag's name as a JSON value of the natural type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "JsonObject", into = "JsonObject")]
struct Stored(Options);

pub(super) type JsonObject = serde_json::Map<String, Value>;

impl From<Stored> for JsonObject {
    fn from(Stored(options): Stored) -> Self {
        let mut fields = Self::new();
        fields.extend(options.auto.map(|auto| ("auto".into(), auto.into())));
        for option in TABLE.iter().filter(|option| !option.value_name.is_empty()) {
            let texts = (option.get)(&options);
            let value = match (&texts[..], option.value_name) {
                ([], _) => continue,
                _ if option.repeats => texts.into(),
                ([text, ..], "X,Y,Z" | "X,Z") => number_or_text(&format!("[{text}]")),
                ([text, ..], "LIST") => text.as_str().into(),
                ([text, ..], _) => number_or_text(text),
            };
            fields.insert(option.name.into(), value);
        }
        fields
    }
}

fn number_or_text(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

impl TryFrom<JsonObject> for Stored {
    type Error = String;

    fn try_from(fields: JsonObject) -> Result<Self, String> {
        // Version 0.1 stored the heading as `yaw`, in radians.
        let yaw = fields.get("yaw").and_then(Value::as_f64);
        let yaw = yaw.filter(|_| fields.get("spawn").is_some_and(Value::is_array));
        let facing = yaw.map(|yaw| turn_between(0.0, yaw).to_degrees());
        let mut options = Options { facing, ..Options::default() };
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        for (name, value) in &fields {
            let Some(option) = OptionDef::named(name) else { continue };
            let texts = match value {
                Value::Null => Vec::new(),
                Value::Array(items) if option.repeats => items.iter().map(text).collect(),
                Value::Array(parts) => vec![Vec::from_iter(parts.iter().map(text)).join(",")],
                _ => vec![text(value)],
            };
            texts.iter().try_for_each(|text| (option.set)(&mut options, text))?;
        }
        Ok(Self(options))
    }
}
