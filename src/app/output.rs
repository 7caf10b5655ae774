//! Writing to the terminal and to files, without replacing anyone's work.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::Failure;
pub use crate::error::harmless;

/// So many bytes of a file's first line tell what kind it is.
const TELLING_BYTES: u64 = 4096;

/// Writes a line to standard output.
pub fn print(text: impl Display) -> Result<(), Failure> {
    writeln!(std::io::stdout(), "{}", harmless(text)).map_err(Failure::of_output)
}

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub fn note(text: impl Display) {
    _ = writeln!(std::io::stderr(), "{}", harmless(text));
}

/// Refuses an output that is one of the `inputs`, under whatever name or link.
pub fn guard<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    // Opening a pipe to compare it would wait for its other end.
    let is_same = |input: &&PathBuf| {
        output.is_file()
            && input.is_file()
            && same_file::is_same_file(input, output).unwrap_or(false)
    };
    inputs.into_iter().find(is_same).map_or(Ok(()), |input| {
        Err(Failure::Usage(format!(
            "{} is the level itself, or a file that goes with it ({}); choose another file to write",
            output.display(),
            input.display()
        )))
    })
}

/// Refuses an existing file that is neither empty nor of this `kind`, as its first line tells.
pub fn guard_kind(
    output: &Path,
    kind: &str,
    is_of_kind: impl Fn(&str) -> bool,
) -> Result<(), Failure> {
    let mut first = Vec::new();
    if output.is_file() {
        File::open(output)
            .and_then(|file| BufReader::new(file.take(TELLING_BYTES)).read_until(b'\n', &mut first))
            .map_err(|error| Failure::about(output.display(), error))?;
    }
    if first.is_empty() || str::from_utf8(&first).is_ok_and(is_of_kind) {
        Ok(())
    } else {
        Err(Failure::Usage(format!(
            "{} exists and is not {kind}; choose another file to write",
            output.display()
        )))
    }
}

/// The first of `zwalk-1`, `zwalk-2` and so on that is not yet in the current folder.
pub fn unused_name(extension: &str) -> PathBuf {
    let mut names = (1..).map(|number| PathBuf::from(format!("zwalk-{number}.{extension}")));
    names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let written = AtomicFile::of(path).and_then(|mut draft| {
        draft.write_all(bytes.as_ref())?;
        draft.commit()
    });
    written.map_err(|error| Failure::about(path.display(), error))
}

/// A file that appears whole or not at all: it is written beside its place, and then renamed.
pub struct AtomicFile {
    file: BufWriter<File>,
    /// Where it is, and where it goes. A device or a pipe cannot be replaced, and is written directly.
    renaming: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    pub fn of(path: &Path) -> io::Result<Self> {
        const MOST_LINKS: usize = 40;
        let old = match File::options().write(true).open(path) {
            Ok(file) if !file.metadata()?.is_file() => {
                return Ok(Self { file: BufWriter::new(file), renaming: None });
            }
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        // A link stays a link, to the new file.
        let follow = |link: &PathBuf| Some(link.with_file_name(link.read_link().ok()?));
        let links = std::iter::successors(Some(path.to_owned()), follow);
        let target = links.take(MOST_LINKS).last().unwrap_or_default();
        let create = |path: &Path| File::create_new(path);
        let draft = tempfile::Builder::new().make_in(target.with_file_name(""), create)?;
        let (file, place) = draft.into_parts();
        old.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        Ok(Self { file: BufWriter::new(file), renaming: Some((place, target)) })
    }

    pub fn commit(self) -> io::Result<()> {
        let file = self.file.into_inner()?;
        let Some((place, target)) = self.renaming else { return Ok(()) };
        file.sync_data()?;
        drop(file);
        Ok(place.persist(target)?)
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// It is encoded first: an encoder that owns its file closes it without a word of a full disk.
pub fn write_picture(path: &Path, picture: &image::RgbImage) -> Result<(), Failure> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::ImageFormat::from_path(path)
        .and_then(|format| picture.write_to(&mut bytes, format))
        .map_err(|error| Failure::about(path.display(), error))?;
    write(path, bytes.into_inner())
}
