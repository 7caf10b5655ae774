//! Small owners of OpenGL objects. Each frees its object on drop.
//!
//! All of them need their context to be current on the calling thread, as every `glow` call does.

#[cfg(feature = "app")]
mod instances;
mod mesh;
mod program;
mod state;
mod target;
#[cfg(feature = "app")]
mod texture;

#[cfg(feature = "app")]
pub use instances::InstancedMesh;
pub use mesh::Mesh;
pub use program::Program;
pub use state::{Blend, ClipSpace, Pipeline, SavedState};
pub use target::Target;
#[cfg(feature = "app")]
pub use texture::Texture;

/// A shared OpenGL context.
pub type Gl = std::sync::Arc<glow::Context>;

/// OpenGL refused to make something.
#[derive(Clone, Debug, thiserror::Error)]
#[error("OpenGL: {0}")]
pub struct GlError(pub String);

/// The driver's name for the device that draws.
pub fn renderer_name(gl: &Gl) -> String {
    // SAFETY: a plain query.
    unsafe { glow::HasContext::get_parameter_string(&**gl, glow::RENDERER) }
}

/// Whether the processor does the drawing.
pub fn is_software(gl: &Gl) -> bool {
    let name = renderer_name(gl).to_lowercase();
    ["llvmpipe", "softpipe", "swiftshader", "software", "basic render"]
        .iter()
        .any(|mark| name.contains(mark))
}

/// Starts the queued drawing without waiting for it.
pub fn flush(gl: &Gl) {
    // SAFETY: takes no arguments.
    unsafe { glow::HasContext::flush(&**gl) }
}
