//! What can go wrong in a capture.

use crate::geometry::MAX_COORDINATE;
use crate::gl::GlError;
use crate::layers::LayoutError;
use crate::settings::SettingsError;

/// Why layers could not be captured.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureError {
    /// The level has no triangles.
    #[error("the level has nothing solid to walk on")]
    NothingSolid,
    /// The triangle with this index is not finite, or is too far out.
    #[error("triangle {0} is not finite, or lies more than {MAX_COORDINATE} m from the origin")]
    OutOfRange(usize),
    /// The settings are out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The level would need this many layers.
    #[error("{}", LayoutError::TooManyLayers(*.0))]
    TooManyLayers(usize),
    /// One tile holds more than can be kept in memory.
    #[error(
        "one tile of the level holds too much to capture; widen the spacing or change the cell size"
    )]
    TooDense,
    /// OpenGL failed. The text gives the cause and the renderer's name.
    #[error("OpenGL: {0}")]
    Gl(String),
}

impl From<GlError> for CaptureError {
    fn from(error: GlError) -> Self {
        Self::Gl(error.0)
    }
}

impl From<LayoutError> for CaptureError {
    fn from(error: LayoutError) -> Self {
        match error {
            LayoutError::Settings(error) => Self::Settings(error),
            LayoutError::TooManyLayers(count) => Self::TooManyLayers(count),
        }
    }
}
