//! Writing what is walked as a route. The file is whole after every frame.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::launch::RouteFile;
use super::output;
use crate::error::Failure;
use crate::options::Options;
use crate::play::route::{Cue, Route};
use crate::walk::TICK;

/// The route's last lines may still change, so they are rewritten in each frame until they exceed this
/// many bytes.
const TAIL_BYTES: usize = 4096;

pub struct Recording {
    pub path: PathBuf,
    file: File,
    /// This many bytes of the file are final. `tail` is written after them.
    settled: u64,
    tail: Route,
    /// The last wish had a pitch, which a line of the next tail would inherit.
    is_looking: bool,
    ticks: u64,
}

impl Recording {
    /// Refuses a file that is there and is no route.
    pub fn guard(path: &Path) -> Result<(), Failure> {
        // What would be replaced is the file at the end of a link, so its name is what counts.
        output::guard_kind(path, "a route", RouteFile::is_one(&output::end_of_links(path)))
    }

    /// Starts a recording of a game that has just begun under these options.
    pub fn create(path: &Path, options: &Options) -> Result<Self, Failure> {
        Self::guard(path)?;
        let blame = |error| Failure::about(path.display(), error);
        let mut file = File::create(path).map_err(blame)?;
        writeln!(file, "{}", Route::SIGNATURE).map_err(blame)?;
        let (settled, tail) = (Route::SIGNATURE.len() as u64 + 1, Route::with_settings(options));
        Ok(Self { path: path.into(), file, settled, tail, is_looking: false, ticks: 0 })
    }

    pub fn push(&mut self, cue: &Cue) {
        if let Cue::Walk(wish) = cue {
            self.ticks += 1;
            self.is_looking = wish.pitch.is_some();
        }
        self.tail.push(cue.clone());
    }

    pub fn seconds(&self) -> f64 {
        self.ticks as f64 * TICK
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        let (from, mut text) = (self.settled, self.tail.to_string());
        if text.len() > TAIL_BYTES {
            text += if std::mem::take(&mut self.is_looking) { "look off\n" } else { "" };
            self.tail = Route::default();
            self.settled += text.len() as u64;
        }
        let written = self.file.seek(SeekFrom::Start(from)).and_then(|_| {
            self.file.write_all(text.as_bytes())?;
            // A line can get shorter as it grows: `0.983` becomes `1`.
            let end = from + text.len() as u64;
            if self.file.metadata()?.len() > end { self.file.set_len(end) } else { Ok(()) }
        });
        written.map_err(|error| Failure::about(self.path.display(), error))
    }
}
