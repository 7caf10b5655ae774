//! The file that `--trace` writes.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::camera::Person;
use super::output;
use crate::error::Failure;
use crate::play::Record;

/// A tick's record, with the camera's.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct WindowTick {
    #[serde(flatten)]
    pub record: Record,
    pub view: Person,
    pub camera: [f64; 3],
}

#[derive(serde::Serialize)]
struct TraceLine {
    #[serde(flatten)]
    tick: WindowTick,
    overlay: bool,
}

pub struct Trace {
    pub path: PathBuf,
    file: BufWriter<File>,
    /// Counted here, so that it runs on when another level is opened.
    ticks: u64,
}

pub fn write_line(out: &mut impl Write, line: &impl serde::Serialize) -> std::io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    writeln!(out)
}

impl Trace {
    /// Refuses a file that is there and is no trace.
    pub fn guard(path: &Path) -> Result<(), Failure> {
        output::guard_kind(path, "a trace", |line| {
            let line = serde_json::from_str::<serde_json::Value>(line).unwrap_or_default();
            line["tick"].is_u64() && line["pos"].is_array()
        })
    }

    pub fn create(path: &Path) -> Result<Self, Failure> {
        let file = File::create(path).map_err(|error| Failure::about(path.display(), error))?;
        Ok(Self { path: path.into(), file: BufWriter::new(file), ticks: 0 })
    }

    pub fn write(&mut self, ticks: &[WindowTick], overlay: bool) -> Result<(), Failure> {
        let written = ticks.iter().copied().try_for_each(|mut tick| {
            self.ticks += 1;
            tick.record.tick = self.ticks;
            write_line(&mut self.file, &TraceLine { tick, overlay })
        });
        written
            .and_then(|()| self.file.flush())
            .map_err(|error| Failure::about(self.path.display(), error))
    }
}
