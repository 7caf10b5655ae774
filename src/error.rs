//! Errors that name the file, the place and the cause.

use std::fmt;

/// Why a command, or the opening of a level, did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The flags make no sense together.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    File(#[from] FileError),
    /// A line of a route cannot be done. Whoever has the route's name adds it.
    #[error("{0}")]
    InRoute(String),
    /// Whoever read standard output has stopped, which is their right.
    #[error("standard output was closed")]
    OutputClosed,
    #[error("{0}")]
    Other(String),
}

impl Failure {
    /// A failure that names the file it concerns.
    pub fn about(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::Other(format!("{file}: {cause}"))
    }

    pub fn of_output(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::about("standard output", error),
        }
    }
}

/// What is wrong with a file, and on which line if it has lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub line: Option<usize>,
    pub cause: String,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{file}: {fault}")]
pub struct FileError {
    pub file: String,
    pub fault: Fault,
}

impl Fault {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: printable(&cause.into()) }
    }

    pub fn at(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), cause: printable(&cause.into()) }
    }

    pub fn in_file(self, file: impl fmt::Display) -> FileError {
        FileError { file: file.to_string(), fault: self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}: {}", self.cause),
            None => write!(out, "{}", self.cause),
        }
    }
}

/// Whether a terminal would act on it: a control character, or one that breaks or reorders a line.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A file's text without control characters.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}

/// Spells out all that is unprintable as JSON does, but for line ends.
pub fn harmless(text: impl fmt::Display) -> String {
    let spell = |c: char| {
        if is_unprintable(c) && c != '\n' { format!("\\u{:04x}", u32::from(c)) } else { c.into() }
    };
    text.to_string().chars().map(spell).collect()
}

/// A piece of a file, made fit to stand in a message.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = printable(&String::from_iter(text.chars().take(LONGEST)));
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "..." } else { "" })
}

/// "a, b, c and 4 more".
pub fn listed(names: &[String]) -> String {
    const SHOWN: usize = 6;
    match names.len().saturating_sub(SHOWN) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..SHOWN].join(", ")),
    }
}

/// Why a file of points alone is refused.
pub fn point_cloud(points: usize) -> String {
    format!(
        "it is a point cloud: it has {points} points and no surfaces; \
         to walk it as a scan, save it as .ply or .las, in MeshLab or CloudCompare"
    )
}
