//! Why a world could not go on.

use crate::capture::CaptureError;
use crate::error::Failure;
use crate::gl::GlError;
use crate::play::Refusal;
use crate::settings::SettingsError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum WorldError {
    #[error(transparent)]
    Capture(#[from] CaptureError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// Holds the budget, in bytes.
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

/// Rounds to a thousandth, so that a budget is shown as it was typed.
pub fn megabytes(bytes: usize) -> f64 {
    (bytes as f64 / f64::from(1 << 20) * 1e3).round() / 1e3
}

impl From<WorldError> for Failure {
    fn from(error: WorldError) -> Self {
        match error {
            WorldError::CannotFire { .. } => Self::InRoute(error.to_string()),
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<CaptureError> for Failure {
    fn from(error: CaptureError) -> Self {
        Self::Other(error.to_string())
    }
}

impl From<GlError> for Failure {
    fn from(error: GlError) -> Self {
        Self::Other(error.to_string())
    }
}
