//! A vertex buffer of triangles.

use std::ops::Range;

use glow::HasContext;

use super::{Gl, GlError};

pub struct VertexBuffer {
    gl: Gl,
    array: glow::VertexArray,
    buffer: glow::Buffer,
    length: usize,
}

impl VertexBuffer {
    /// A vertex is a run of floats; `layout` gives the width of each attribute.
    pub fn new(gl: &Gl, layout: &[i32]) -> Result<Self, GlError> {
        // SAFETY: only objects made here are used.
        unsafe {
            let array = gl.create_vertex_array().map_err(|cause| GlError::new(gl, cause))?;
            let buffer = gl.create_buffer().map_err(|cause| GlError::new(gl, cause))?;
            gl.bind_vertex_array(Some(array));
            describe(gl, buffer, layout, 0, 0);
            Ok(Self { gl: gl.clone(), array, buffer, length: 0 })
        }
    }

    pub fn upload<V: bytemuck::Pod>(&mut self, vertices: &[V]) -> Result<(), GlError> {
        let (gl, bytes) = (&self.gl, bytemuck::cast_slice(vertices));
        self.length = 0;
        // SAFETY: GL copies the slice before returning.
        super::checked(gl, "uploading triangles", || unsafe {
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.buffer));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STATIC_DRAW);
        })?;
        self.length = vertices.len();
        Ok(())
    }

    pub fn draw(&self, vertices: Range<usize>) {
        self.draw_as(glow::TRIANGLES, vertices);
    }

    /// As squares, whose size the program sets.
    #[cfg(feature = "app")]
    pub fn draw_points(&self, vertices: Range<usize>) {
        // SAFETY: a plain state change.
        unsafe { self.gl.enable(glow::PROGRAM_POINT_SIZE) };
        self.draw_as(glow::POINTS, vertices);
    }

    fn draw_as(&self, shape: u32, vertices: Range<usize>) {
        assert!(vertices.end <= self.length, "drawing past the end of a mesh");
        if !vertices.is_empty() {
            // SAFETY: the range lies within the buffer.
            unsafe {
                self.gl.bind_vertex_array(Some(self.array));
                self.gl.draw_arrays(shape, vertices.start as i32, vertices.len() as i32);
            }
        }
    }

    /// Gives the number of vertices.
    #[cfg(feature = "app")]
    pub(super) fn bind(&self) -> usize {
        // SAFETY: the array is ours.
        unsafe { self.gl.bind_vertex_array(Some(self.array)) };
        self.length
    }

    #[cfg(feature = "app")]
    pub fn draw_all(&self) {
        self.draw(0..self.length);
    }
}

/// Tells the bound array that `buffer` holds runs of floats, for the locations from `first` on.
/// With a `divisor` of 1, each run is an instance's.
pub(super) fn describe(gl: &Gl, buffer: glow::Buffer, layout: &[i32], first: u32, divisor: u32) {
    let (stride, mut offset) = (layout.iter().sum::<i32>() * 4, 0);
    // SAFETY: the attributes lie within the stride.
    unsafe {
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
        for (&width, location) in layout.iter().zip(first..) {
            gl.enable_vertex_attrib_array(location);
            gl.vertex_attrib_pointer_f32(location, width, glow::FLOAT, false, stride, offset);
            gl.vertex_attrib_divisor(location, divisor);
            offset += width * 4;
        }
    }
}

impl Drop for VertexBuffer {
    fn drop(&mut self) {
        // SAFETY: both objects are ours.
        unsafe {
            self.gl.delete_vertex_array(self.array);
            self.gl.delete_buffer(self.buffer);
        }
    }
}

/// A mesh whose triangles share their vertices.
#[cfg(feature = "app")]
pub struct IndexedMesh {
    vertices: VertexBuffer,
    indices: glow::Buffer,
    length: usize,
}

#[cfg(feature = "app")]
impl IndexedMesh {
    pub fn new<V: bytemuck::Pod>(
        gl: &Gl,
        layout: &[i32],
        vertices: &[V],
        indices: &[u32],
    ) -> Result<Self, GlError> {
        assert!(
            indices.iter().all(|&index| (index as usize) < vertices.len()),
            "an index is past the end of a mesh"
        );
        let mut mesh = VertexBuffer::new(gl, layout)?;
        mesh.upload(vertices)?;
        // SAFETY: takes no arguments.
        let buffer = unsafe { gl.create_buffer() }.map_err(|cause| GlError::new(gl, cause))?;
        let made = Self { vertices: mesh, indices: buffer, length: indices.len() };
        made.vertices.bind();
        // SAFETY: GL copies the slice before returning.
        super::checked(gl, "uploading triangles", || unsafe {
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(buffer));
            gl.buffer_data_u8_slice(
                glow::ELEMENT_ARRAY_BUFFER,
                bytemuck::cast_slice(indices),
                glow::STATIC_DRAW,
            );
        })?;
        Ok(made)
    }

    pub fn draw(&self, indices: Range<usize>) {
        assert!(indices.end <= self.length, "drawing past the end of a mesh");
        self.vertices.bind();
        let (count, offset) = (indices.len() as i32, (indices.start * size_of::<u32>()) as i32);
        // SAFETY: the range lies within the buffer, and each index within the vertices.
        unsafe {
            self.vertices.gl.draw_elements(glow::TRIANGLES, count, glow::UNSIGNED_INT, offset)
        };
    }
}

#[cfg(feature = "app")]
impl Drop for IndexedMesh {
    fn drop(&mut self) {
        // SAFETY: the buffer is ours.
        unsafe { self.vertices.gl.delete_buffer(self.indices) }
    }
}
