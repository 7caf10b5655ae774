//! What can go wrong in a capture.

use crate::geometry::MAX_COORDINATE;
use crate::gl::GlError;
use crate::layers::LayoutError;
use crate::settings::SettingsError;

const GET_GL: &str = if cfg!(target_os = "linux") {
    "Update the graphics driver; on Debian and Ubuntu, `sudo apt install libegl1 libgl1 libgl1-mesa-dri` \
     brings Mesa, which works without a GPU."
} else {
    "Update the graphics driver. In a virtual machine or a remote session, turn 3D acceleration on."
};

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
    /// The level is too large to be baked whole. It is this many metres along X and Z.
    #[error(
        "the level is {:.0} by {:.0} m, which is too large to bake at this cell size; are its lengths metres?",
        .0[0], .0[1]
    )]
    TooLarge([f64; 2]),
    /// The system gives no OpenGL 3.3 context. The text is the cause.
    #[error("OpenGL 3.3 is not available ({0}).\n{GET_GL}")]
    NoGl(String),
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
