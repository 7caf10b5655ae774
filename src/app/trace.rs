//! The file that `--trace` writes.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Failure;
use crate::world::Record;

pub struct Trace {
    path: PathBuf,
    file: BufWriter<File>,
    /// Counted here, so that it runs on when another level is opened.
    ticks: u64,
}

impl Trace {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        let file = File::create(path).map_err(|error| Failure::about(path.display(), error))?;
        Ok(Self { path: path.into(), file: BufWriter::new(file), ticks: 0 })
    }

    pub fn write(&mut self, records: &[Record], overlay: bool) -> Result<(), Failure> {
        let written = records.iter().try_for_each(|&record| {
            self.ticks += 1;
            Record { tick: self.ticks, overlay: Some(overlay), ..record }.write_line(&mut self.file)
        });
        written
            .and_then(|()| self.file.flush())
            .map_err(|error| Failure::about(self.path.display(), error))
    }
}
