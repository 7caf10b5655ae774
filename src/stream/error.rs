//! Why a world could not go on, and why a command or the opening of a level did not succeed.

use std::fmt::Display;

use crate::capture::CaptureError;
use crate::gl::GlError;
use crate::level::FileError;
use crate::play::Refusal;
use crate::settings::SettingsError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum WorldError {
    #[error(transparent)]
    Capture(#[from] CaptureError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// With the budget, in bytes.
    #[error(
        "the layers needed do not fit in {} MB; raise --layer-memory, or use larger cells or a wider spacing",
        megabytes(*.0)
    )]
    OverBudget(usize),
    #[error("a body {width:.2} m wide and {height:.2} m tall has no room near here")]
    NoRoom { width: f64, height: f64 },
    #[error("line {line}: entity {entity} {refusal}")]
    CannotFire { entity: usize, line: usize, refusal: Refusal },
}

/// To a thousandth, so that a budget reads as it was typed.
pub fn megabytes(bytes: usize) -> f64 {
    (bytes as f64 / f64::from(1 << 20) * 1e3).round() / 1e3
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The flags make no sense together.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    World(#[from] WorldError),
    #[error(transparent)]
    Capture(#[from] CaptureError),
    #[error(transparent)]
    Gl(#[from] GlError),
    /// Whoever read standard output has stopped, which is their right.
    #[error("standard output was closed")]
    OutputClosed,
    #[error("{0}")]
    Other(String),
}

impl Failure {
    /// A failure that names the file it concerns.
    pub fn about(file: impl Display, cause: impl Display) -> Self {
        Self::Other(format!("{file}: {cause}"))
    }

    pub fn of_output(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::about("standard output", error),
        }
    }
}
