//! The folder that `--out` names.

use std::path::{Path, PathBuf};

use crate::app::output;
use crate::error::Failure;

pub struct OutFolder<'a> {
    path: &'a Path,
    /// What an earlier run wrote, and this one has not replaced yet.
    stale: Vec<PathBuf>,
}

impl<'a> OutFolder<'a> {
    /// Makes the folder, and lists what an earlier run wrote: the files whose names fit one
    /// of `patterns`, in which `#` stands for a number. It refuses if one of those is among `inputs`.
    pub fn prepare(path: &'a Path, patterns: &[&str], inputs: &[PathBuf]) -> Result<Self, Failure> {
        let blame = |error| Failure::about(path.display(), error);
        std::fs::create_dir_all(path).map_err(blame)?;
        let mut stale = Vec::new();
        for entry in path.read_dir().map_err(blame)? {
            let file = entry.map_err(blame)?.path();
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if patterns.iter().any(|pattern| fits(&name, pattern)) && file.is_file() {
                output::guard(&file, inputs)?;
                stale.push(file);
            }
        }
        Ok(Self { path, stale })
    }

    pub fn text(&mut self, name: &str, text: &str) -> Result<(), Failure> {
        output::write(&self.claim(name), text)
    }

    pub fn picture(&mut self, name: &str, picture: &image::RgbImage) -> Result<(), Failure> {
        output::write_picture(&self.claim(name), picture)
    }

    /// Removes the rest of the earlier run. A run that fails before this leaves it be.
    pub fn finish(self) -> Result<(), Failure> {
        self.stale.iter().try_for_each(|file| {
            std::fs::remove_file(file).map_err(|error| Failure::about(file.display(), error))
        })
    }

    fn claim(&mut self, name: &str) -> PathBuf {
        let file = self.path.join(name);
        self.stale.retain(|stale| *stale != file);
        file
    }
}

fn fits(name: &str, pattern: &str) -> bool {
    let Some((before, after)) = pattern.split_once('#') else { return name == pattern };
    let number = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    number.is_some_and(|number| {
        !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
    })
}
