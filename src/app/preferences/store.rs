//! The options file. Only what has changed is written to it, so two windows do not undo each other.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::values::{JsonObject, Preferences};
use crate::app::output;
use crate::error::Failure;

const VERSION: u64 = 1;

enum Unreadable {
    Broken(String),
    /// A later zwalk wrote it, and will want it back as it is.
    Newer(u64),
}

pub fn usual_path() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("zwalk").join("options.json"))
}

pub struct OptionsFile {
    path: PathBuf,
    /// The preferences as they were last read or written. Only what differs from these is saved.
    pub saved: Preferences,
}

impl OptionsFile {
    /// A bad value loses only its own field, and a file that is not JSON loses them all. Either comes with a warning.
    pub fn open(path: PathBuf) -> (Self, Option<String>) {
        let (saved, fault) = match read(&path) {
            Ok(fields) => usable(fields),
            Err(Unreadable::Newer(version)) => {
                let fault =
                    format!("it is of version {version}, from a later zwalk; it is left alone");
                (Preferences::default(), Some(fault))
            }
            Err(Unreadable::Broken(cause)) => {
                let kept = set_aside(&output::end_of_links(&path));
                let fault = format!(
                    "{cause}; the usual options are used, and the next change moves this file to {}",
                    kept.file_name().unwrap_or_default().display()
                );
                (Preferences::default(), Some(fault))
            }
        };
        let warning = fault.map(|fault| format!("{}: {fault}", path.display()));
        (Self { path, saved }, warning)
    }

    /// A failure is not tried again until something else changes.
    pub fn save(&mut self, now: &Preferences) -> Result<(), Failure> {
        if self.saved == *now {
            return Ok(());
        }
        let before = std::mem::replace(&mut self.saved, now.clone());
        // A link into someone's dotfiles stays a link.
        let path = output::end_of_links(&self.path);
        let written = match read(&path) {
            Ok(fields) => write(&path, fields, &before, now),
            Err(Unreadable::Newer(_)) => Ok(()),
            Err(Unreadable::Broken(_)) => std::fs::rename(&path, set_aside(&path))
                .and_then(|()| write(&path, JsonObject::new(), &before, now)),
        };
        written.map_err(|error| Failure::about(self.path.display(), error))
    }
}

/// A name for a broken file that no earlier one has.
fn set_aside(path: &Path) -> PathBuf {
    let later = (2..).map(|number| format!("broken-{number}.json"));
    let endings = ["broken.json".into()].into_iter().chain(later);
    output::first_unused(endings.map(|ending: String| path.with_extension(ending)))
}

fn read(path: &Path) -> Result<JsonObject, Unreadable> {
    if !path.exists() {
        return Ok(JsonObject::new());
    }
    let broken = |cause: &dyn std::fmt::Display| Unreadable::Broken(cause.to_string());
    let text = crate::formats::files::read_text(path).map_err(|fault| broken(&fault))?;
    let fields: JsonObject = serde_json::from_str(&text).map_err(|error| broken(&error))?;
    match fields.get("version").map(Value::as_u64) {
        Some(Some(version)) if version > VERSION => Err(Unreadable::Newer(version)),
        Some(None) => Err(broken(&"its version is not a whole number")),
        _ => Ok(fields),
    }
}

fn usable(mut fields: JsonObject) -> (Preferences, Option<String>) {
    let parse =
        |fields: Value| serde_json::from_value(fields).ok().filter(Preferences::are_in_range);
    let mut faulty = Vec::new();
    let mut keep = |name: &str, alone: Value| {
        let is_good = parse(alone).is_some();
        faulty.extend((!is_good).then(|| format!("`{name}`")));
        is_good
    };
    if let Some(Value::Object(levels)) = fields.get_mut("levels") {
        levels.retain(|name, level| keep(name, json!({ "levels": { name: level } })));
    }
    fields.retain(|name, value| keep(name, json!({ name: value })));
    let fault = (!faulty.is_empty()).then(|| {
        format!("the value of {} is not one it can have, and is ignored", faulty.join(", "))
    });
    (parse(fields.into()).unwrap_or_default(), fault)
}

fn write(path: &Path, file: JsonObject, before: &Preferences, now: &Preferences) -> io::Result<()> {
    let mut file = Value::from(file);
    merge(&mut file, &serde_json::to_value(before)?, &serde_json::to_value(now)?);
    file["version"] = VERSION.into();
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    output::replace(path, format!("{file:#}\n").as_bytes())
}

/// Makes in `file` the changes that lead from `before` to `now`.
fn merge(file: &mut Value, before: &Value, now: &Value) {
    let (Value::Object(before), Value::Object(now)) = (before, now) else {
        return *file = now.clone();
    };
    let mut fields =
        if let Value::Object(fields) = file.take() { fields } else { JsonObject::new() };
    fields.retain(|name, _| now.contains_key(name) || !before.contains_key(name));
    for (name, value) in now.iter().filter(|&(name, value)| before.get(name) != Some(value)) {
        let field = fields.entry(name).or_insert(Value::Null);
        merge(field, before.get(name).unwrap_or(&Value::Null), value);
    }
    *file = fields.into();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::camera::Person;

    fn file_with(text: &str) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("options.json");
        std::fs::write(&path, text).unwrap();
        (folder, path)
    }

    #[test]
    fn two_windows_keep_each_others_changes_and_unknown_fields() {
        let (_folder, path) = file_with("\u{feff}{\"version\": 1, \"colour\": 3}\r\n");
        let [mut one, mut other] = [(); 2].map(|()| OptionsFile::open(path.clone()).0);
        one.save(&Preferences { view: Person::First, ..Preferences::default() }).unwrap();
        other.save(&Preferences { invert_y: true, ..Preferences::default() }).unwrap();
        let (store, warning) = OptionsFile::open(path.clone());
        assert!(store.saved.invert_y && store.saved.view == Person::First && warning.is_none());
        assert!(std::fs::read_to_string(path).unwrap().contains("colour"));
    }

    #[test]
    fn a_bad_value_costs_only_itself() {
        let text =
            r#"{"fov": 900, "invert_y": true, "levels": {"a": {"up": "w"}, "b": {"scale": 2}}}"#;
        let (_folder, path) = file_with(text);
        let (store, warning) = OptionsFile::open(path);
        assert!(warning.unwrap().contains("`a`, `fov`"));
        assert!(store.saved.invert_y && store.saved.fov.is_none());
        assert_eq!(Vec::from_iter(store.saved.levels.keys()), ["b"]);
    }

    #[test]
    fn a_level_is_read_as_the_first_release_stored_it_and_is_written_with_natural_types() {
        let level = r#"{"auto": null, "scale": 0.01, "up": "z", "spawn": [1.0, 0.0, 2.0],
            "yaw": 1.5, "pass": ["door*", "7"], "hide": []}"#;
        let (_folder, path) =
            file_with(&format!(r#"{{"version": 1, "levels": {{"a": {level}}}}}"#));
        let (store, warning) = OptionsFile::open(path);
        let mut written = serde_json::to_value(&store.saved.levels["a"]).unwrap();
        let facing = written.as_object_mut().unwrap().remove("facing").unwrap().as_f64().unwrap();
        assert!((facing.to_radians() - 1.5).abs() < 1e-9 && warning.is_none());
        let same = json!({"scale": 0.01, "up": "z", "spawn": [1, 0, 2], "pass": ["door*", "7"],
 "choices": null, "stamp": null});
        assert_eq!(written, same);
    }

    #[test]
    fn each_broken_file_gets_a_copy_of_its_own() {
        let (folder, path) = file_with("");
        let copies = ["options.broken.json", "options.broken-2.json", "options.broken-3.json"];
        for copy in copies {
            std::fs::write(&path, copy).unwrap();
            let (mut store, warning) = OptionsFile::open(path.clone());
            assert!(warning.unwrap().ends_with(copy));
            store.save(&Preferences { invert_y: true, ..Preferences::default() }).unwrap();
        }
        for copy in copies {
            assert_eq!(std::fs::read_to_string(folder.path().join(copy)).unwrap(), copy);
        }
    }

    #[test]
    fn neither_a_broken_file_nor_a_later_version_is_lost() {
        for (text, kept_as) in
            [("{\"fov\": ", "options.broken.json"), ("{\"version\": 2}", "options.json")]
        {
            let (folder, path) = file_with(text);
            let (mut store, warning) = OptionsFile::open(path);
            assert!(warning.unwrap().contains("options.json"));
            store.save(&Preferences { invert_y: true, ..Preferences::default() }).unwrap();
            assert_eq!(std::fs::read_to_string(folder.path().join(kept_as)).unwrap(), text);
        }
    }
}
