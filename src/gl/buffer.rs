//! A buffer object.

use glow::HasContext;

use super::{Gl, GlError};

pub struct Buffer {
    gl: Gl,
    buffer: glow::Buffer,
    /// Where the buffer is bound, such as `glow::ARRAY_BUFFER`.
    target: u32,
}

impl Buffer {
    pub fn new(gl: &Gl, target: u32) -> Result<Self, GlError> {
        // SAFETY: the call takes no arguments.
        let buffer = unsafe { gl.create_buffer() }.map_err(|cause| GlError::new(gl, cause))?;
        Ok(Self { gl: gl.clone(), buffer, target })
    }

    pub fn bind(&self) {
        // SAFETY: the buffer is ours.
        unsafe { self.gl.bind_buffer(self.target, Some(self.buffer)) }
    }

    /// Binds the buffer and replaces its contents.
    pub fn fill<T: bytemuck::Pod>(&self, items: &[T], usage: u32) {
        self.bind();
        // SAFETY: GL copies the slice before returning.
        unsafe { self.gl.buffer_data_u8_slice(self.target, bytemuck::cast_slice(items), usage) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the buffer is ours.
        unsafe { self.gl.delete_buffer(self.buffer) }
    }
}
