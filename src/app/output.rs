//! Writing to the terminal and to files, without replacing anyone's work.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use crate::stream::Failure;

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

/// Spells out control characters as JSON does, so that a level's text cannot command a terminal.
pub fn harmless(text: impl Display) -> String {
    let spell = |c: char| match c.is_control() && c != '\n' {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.into(),
    };
    text.to_string().chars().map(spell).collect()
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
    match first.is_empty() || str::from_utf8(&first).is_ok_and(is_of_kind) {
        true => Ok(()),
        false => Err(Failure::Usage(format!(
            "{} exists and is not {kind}; choose another file to write",
            output.display()
        ))),
    }
}

/// The first of `zwalk-1`, `zwalk-2` and so on that is not yet in the current folder.
pub fn unused_name(extension: &str) -> PathBuf {
    let mut names = (1..).map(|number| PathBuf::from(format!("zwalk-{number}.{extension}")));
    names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    std::fs::write(path, bytes).map_err(|error| Failure::about(path.display(), error))
}

/// It is encoded first: an encoder that owns its file closes it without a word of a full disk.
pub fn write_picture(path: &Path, picture: &image::RgbImage) -> Result<(), Failure> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::ImageFormat::from_path(path)
        .and_then(|format| picture.write_to(&mut bytes, format))
        .map_err(|error| Failure::about(path.display(), error))?;
    write(path, bytes.into_inner())
}
