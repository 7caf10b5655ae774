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

/// How every trace begins.
const SIGNATURE: &str = r#"{"tick":1,"pos":["#;

pub struct Trace {
    path: PathBuf,
    /// The file is made at the first write, so that an old trace is kept if the level fails to open.
    file: Option<BufWriter<File>>,
    /// Ticks are counted here, so that the count runs on when another level is opened.
    ticks: u64,
}

pub fn write_line(out: &mut impl Write, line: &impl serde::Serialize) -> std::io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    writeln!(out)
}

impl Trace {
    /// Refuses a file that is there and is no trace.
    pub fn guard(path: &Path) -> Result<(), Failure> {
        output::guard_kind(path, "a trace", output::begins_with(path, SIGNATURE))
    }

    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None, ticks: 0 }
    }

    pub fn write(&mut self, ticks: &[WindowTick], overlay: bool) -> Result<(), Failure> {
        self.append(ticks, overlay).map_err(|error| Failure::about(self.path.display(), error))
    }

    fn append(&mut self, ticks: &[WindowTick], overlay: bool) -> std::io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(BufWriter::new(File::create(&self.path)?)),
        };
        for mut tick in ticks.iter().copied() {
            self.ticks += 1;
            tick.record.tick = self.ticks;
            write_line(file, &TraceLine { tick, overlay })?;
        }
        file.flush()
    }
}
