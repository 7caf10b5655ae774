//! One mesh, drawn many times in one call.

use glow::HasContext;

use super::mesh::{VertexBuffer, describe};
use super::{Gl, GlError};

pub struct InstancedMesh {
    gl: Gl,
    mesh: VertexBuffer,
    buffer: glow::Buffer,
    floats_an_instance: usize,
}

impl InstancedMesh {
    /// Each layout gives the widths of its attributes, in floats. An instance's follow a vertex's.
    pub fn new<V: bytemuck::Pod>(
        gl: &Gl,
        vertices: &[V],
        [of_vertex, of_instance]: [&[i32]; 2],
    ) -> Result<Self, GlError> {
        let mut mesh = VertexBuffer::new(gl, of_vertex)?;
        mesh.upload(vertices)?;
        mesh.bind();
        // SAFETY: the buffer is made here.
        let buffer = unsafe { gl.create_buffer() }.map_err(|cause| GlError::new(gl, cause))?;
        describe(gl, buffer, of_instance, of_vertex.len() as u32, 1);
        let floats_an_instance = of_instance.iter().sum::<i32>() as usize;
        Ok(Self { gl: gl.clone(), mesh, buffer, floats_an_instance })
    }

    pub fn draw<I: bytemuck::Pod>(&self, instances: &[I]) {
        assert_eq!(size_of::<I>(), self.floats_an_instance * size_of::<f32>());
        if instances.is_empty() {
            return;
        }
        let vertices = self.mesh.bind();
        // SAFETY: GL copies the slice, and both buffers hold all that is drawn.
        unsafe {
            self.gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.buffer));
            self.gl.buffer_data_u8_slice(
                glow::ARRAY_BUFFER,
                bytemuck::cast_slice(instances),
                glow::STREAM_DRAW,
            );
            self.gl.draw_arrays_instanced(
                glow::TRIANGLES,
                0,
                vertices as i32,
                instances.len() as i32,
            );
        }
    }
}

impl Drop for InstancedMesh {
    fn drop(&mut self) {
        // SAFETY: the buffer is ours.
        unsafe { self.gl.delete_buffer(self.buffer) }
    }
}
