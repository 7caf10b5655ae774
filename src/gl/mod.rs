//! Small owners of OpenGL objects. Each frees its object on drop.
//!
//! All of them need their context to be current on the calling thread, as every `glow` call does.

mod buffer;
#[cfg(feature = "bake")]
pub mod headless;
mod mesh;
mod program;
mod state;
mod target;
#[cfg(feature = "app")]
mod texture;
#[cfg(all(feature = "bake", windows))]
mod unseen_window;

pub use mesh::VertexBuffer;
#[cfg(feature = "app")]
pub use mesh::{IndexedMesh, InstancedMesh};
pub use program::Program;
pub use state::{Blend, ClipSpace, Pipeline, SavedState};
pub use target::Target;
#[cfg(feature = "app")]
pub use texture::Texture;

use glow::HasContext;

/// A shared OpenGL context.
pub type Gl = std::sync::Arc<glow::Context>;

/// OpenGL failed. The text gives the cause and the renderer's name.
#[derive(Clone, Debug, thiserror::Error)]
#[error("OpenGL: {0}")]
pub struct GlError(pub String);

impl GlError {
    pub fn new(gl: &Gl, cause: impl std::fmt::Display) -> Self {
        let (cause, renderer) = (cause.to_string(), renderer_name(gl));
        Self(format!("{} (the renderer is {renderer})", cause.trim_end()))
    }
}

/// Makes some calls, and fails if OpenGL reports an error. `doing` names them: "reading the picture".
///
/// An error from before the calls may be the caller's own. It is ignored, unless memory ran out or the
/// context was lost.
pub fn checked<T>(gl: &Gl, doing: &str, calls: impl FnOnce() -> T) -> Result<T, GlError> {
    // A lost context may report its loss for ever.
    const MOST_ERRORS: usize = 16;
    // SAFETY: takes no arguments.
    let next = || Some(unsafe { gl.get_error() }).filter(|&code| code != glow::NO_ERROR);
    let errors = || std::iter::from_fn(next).take(MOST_ERRORS);
    let fatal = errors().find(|code| [glow::OUT_OF_MEMORY, glow::CONTEXT_LOST].contains(code));
    let outcome = calls();
    let cause = match fatal.or(errors().next()) {
        None => return Ok(outcome),
        Some(glow::OUT_OF_MEMORY) => "it is out of memory".into(),
        Some(glow::CONTEXT_LOST) => "the context was lost".into(),
        Some(glow::INVALID_VALUE) => "a size or a value is out of range".into(),
        Some(code) => format!("error {code:#06x}"),
    };
    Err(GlError::new(gl, format_args!("{doing} failed: {cause}")))
}

/// The driver's name for the device that draws.
pub fn renderer_name(gl: &Gl) -> String {
    // SAFETY: a plain query.
    unsafe { gl.get_parameter_string(glow::RENDERER) }
}

/// Whether the processor does the drawing.
#[cfg(feature = "app")]
pub fn is_software(gl: &Gl) -> bool {
    let name = renderer_name(gl).to_lowercase();
    ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"]
        .iter()
        .any(|mark| name.contains(mark))
}

/// Starts the queued drawing without waiting for it.
pub fn flush(gl: &Gl) {
    // SAFETY: takes no arguments.
    unsafe { gl.flush() }
}
