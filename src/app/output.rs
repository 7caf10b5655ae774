//! Writing to the terminal and to files, without replacing anyone's work.

use std::fmt::Display;
use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::Failure;
pub use crate::error::harmless;

/// A longer chain of links is taken for a loop.
const MOST_LINKS: usize = 40;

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

/// Whether an ordinary file begins with `signature`.
pub fn begins_with(path: &Path, signature: &str) -> bool {
    let mut start = vec![0; signature.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == signature.as_bytes()
}

/// Refuses an existing file that is neither empty nor of this `kind`.
pub fn guard_kind(output: &Path, kind: &str, is_of_kind: bool) -> Result<(), Failure> {
    let has_content = output.metadata().is_ok_and(|about| about.is_file() && about.len() > 0);
    if has_content && !is_of_kind {
        return Err(Failure::Usage(format!(
            "{} exists and is not {kind}; choose another file to write",
            output.display()
        )));
    }
    Ok(())
}

/// The first of `zwalk-1`, `zwalk-2` and so on that is not yet in the current folder.
pub fn unused_name(extension: &str) -> PathBuf {
    first_unused((1..).map(|number| format!("zwalk-{number}.{extension}").into()))
}

/// The first of `names` that no file has. `names` must be endless.
pub fn first_unused(mut names: impl Iterator<Item = PathBuf>) -> PathBuf {
    names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Writes a file that the user has named. It appears whole or not at all, and a link stays a link.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let written = match replaceable(path) {
        Some(target) => replace(&target, bytes.as_ref()),
        None => std::fs::write(path, bytes),
    };
    written.map_err(|error| Failure::about(path.display(), error))
}

/// Like `write`, for a file that takes long to make. The draft has no name until `fill` is done, so
/// nothing is left behind if the program is stopped.
pub fn write_gradually(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let blame = |error| Failure::about(path.display(), error);
    let target = replaceable(path);
    let draft = match &target {
        // A read-only file is refused before the work, not after it.
        Some(target) => {
            permissions_to_keep(target).and_then(|_| tempfile::tempfile_in(folder_of(target)))
        }
        None => File::create(path),
    };
    let mut draft = BufWriter::new(draft.map_err(blame)?);
    fill(&mut draft)?;
    let mut draft = draft.into_inner().map_err(|error| blame(error.into()))?;
    let Some(target) = target else { return Ok(()) };
    draft.rewind().and_then(|()| replace(&target, draft)).map_err(blame)
}

/// Puts a new file at exactly this path, whole or not at all. A link there is replaced, not followed.
pub fn replace(path: &Path, mut contents: impl Read) -> io::Result<()> {
    let mut draft =
        tempfile::Builder::new().make_in(folder_of(path), |path| File::create_new(path))?;
    if let Some(permissions) = permissions_to_keep(path)? {
        draft.as_file().set_permissions(permissions)?;
    }
    io::copy(&mut contents, draft.as_file_mut())?;
    draft.as_file().sync_data()?;
    Ok(draft.into_temp_path().persist(path)?)
}

/// The permissions of the ordinary file that has this name, if one has. A read-only file is an error.
fn permissions_to_keep(path: &Path) -> io::Result<Option<Permissions>> {
    if !path.symlink_metadata().is_ok_and(|about| about.is_file()) {
        return Ok(None);
    }
    Ok(Some(File::options().write(true).open(path)?.metadata()?.permissions()))
}

/// The file that writing to `path` would replace. `None` if `path` is neither a file nor unused. Such a
/// path is written directly: a device or a pipe takes the bytes, and for anything else the system gives
/// the error.
fn replaceable(path: &Path) -> Option<PathBuf> {
    let is_free = |error: io::Error| error.kind() == io::ErrorKind::NotFound;
    path.metadata().map_or_else(is_free, |about| about.is_file()).then(|| end_of_links(path))
}

/// Where a link leads, even if no file is there yet. Any other path leads to itself.
pub fn end_of_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.with_file_name(link.read_link().ok()?));
    std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path).with_file_name("")
}

/// Encodes a picture in the format that the file's name asks for. It is encoded in memory, because an
/// encoder that owns its file does not report a full disk when it closes the file.
pub fn encode(path: &Path, picture: &image::RgbImage) -> Result<Vec<u8>, Failure> {
    let mut bytes = io::Cursor::new(Vec::new());
    image::ImageFormat::from_path(path)
        .and_then(|format| picture.write_to(&mut bytes, format))
        .map_err(|error| Failure::about(path.display(), error))?;
    Ok(bytes.into_inner())
}

pub fn write_picture(path: &Path, picture: &image::RgbImage) -> Result<(), Failure> {
    write(path, encode(path, picture)?)
}
