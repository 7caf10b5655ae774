//! The folder that `--out` names. A list kept in it shows which of its files are zwalk's own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::app::output;
use crate::error::Failure;
use crate::formats::files;

/// The name of the list.
const LIST: &str = ".zwalk-written";

/// What tells a file's contents from any that a person would put in their place.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Fingerprint {
    bytes: u64,
    crc32: u32,
}

impl Fingerprint {
    fn of(contents: &[u8]) -> Self {
        let mut crc = flate2::Crc::new();
        crc.update(contents);
        Self { bytes: contents.len() as u64, crc32: crc.sum() }
    }

    /// Whether `path` is an ordinary file with these contents. zwalk makes no links.
    fn matches(self, path: &Path) -> bool {
        path.symlink_metadata().is_ok_and(|about| about.is_file() && about.len() == self.bytes)
            && files::read(path).is_ok_and(|contents| Self::of(&contents) == self)
    }
}

pub struct OutFolder<'a> {
    path: &'a Path,
    /// The names that this command gives its files. `#` stands for a number.
    patterns: &'a [&'a str],
    /// The level's files, which are never replaced or removed.
    inputs: &'a [PathBuf],
    /// What this run has written so far, by name.
    written: BTreeMap<String, Fingerprint>,
}

impl<'a> OutFolder<'a> {
    /// Makes the folder, if it is not there.
    pub fn prepare(
        path: &'a Path,
        patterns: &'a [&'a str],
        inputs: &'a [PathBuf],
    ) -> Result<Self, Failure> {
        std::fs::create_dir_all(path).map_err(|error| Failure::about(path.display(), error))?;
        Ok(Self { path, patterns, inputs, written: BTreeMap::new() })
    }

    pub fn write(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
        self.replace(name, contents.as_ref())?;
        self.written.insert(name.into(), Fingerprint::of(contents.as_ref()));
        Ok(())
    }

    pub fn picture(&mut self, name: &str, picture: &image::RgbImage) -> Result<(), Failure> {
        self.write(name, output::encode(&self.path.join(name), picture)?)
    }

    /// Removes what an earlier run of this command wrote, if this run has not written it again and
    /// nobody has changed it. A run that fails before this removes nothing.
    pub fn finish(self) -> Result<(), Failure> {
        // Without a readable list, no file can be shown to be zwalk's.
        let list = files::read(&self.path.join(LIST)).unwrap_or_default();
        let earlier: BTreeMap<String, Fingerprint> =
            serde_json::from_slice(&list).unwrap_or_default();
        let mut listed = self.written.clone();
        for (name, fingerprint) in earlier {
            let file = self.path.join(&name);
            if !self.patterns.iter().any(|pattern| fits(&name, pattern)) {
                // It is another command's file, and stays listed for that command's next run.
                listed.insert(name, fingerprint);
            } else if !self.written.contains_key(&name)
                && fingerprint.matches(&file)
                && output::guard(&file, self.inputs).is_ok()
            {
                std::fs::remove_file(&file)
                    .map_err(|error| Failure::about(file.display(), error))?;
            }
        }
        if list.is_empty() && listed.is_empty() {
            return Ok(());
        }
        self.replace(LIST, format!("{:#}\n", serde_json::json!(listed)).as_bytes())
    }

    fn replace(&self, name: &str, contents: &[u8]) -> Result<(), Failure> {
        let file = self.path.join(name);
        output::guard(&file, self.inputs)?;
        output::replace(&file, contents).map_err(|error| Failure::about(file.display(), error))
    }
}

fn fits(name: &str, pattern: &str) -> bool {
    let Some((before, after)) = pattern.split_once('#') else { return name == pattern };
    let number = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    number.is_some_and(|number| {
        !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
    })
}
