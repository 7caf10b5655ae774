//! Meshes: plain, indexed and instanced.

use std::ops::Range;

use glow::HasContext;

use super::buffer::Buffer;
use super::{Gl, GlError};

pub struct VertexBuffer {
    gl: Gl,
    array: glow::VertexArray,
    buffer: Buffer,
    length: usize,
}

impl VertexBuffer {
    /// A vertex is a run of floats; `layout` gives the width of each attribute.
    pub fn new(gl: &Gl, layout: &[i32]) -> Result<Self, GlError> {
        let buffer = Buffer::new(gl, glow::ARRAY_BUFFER)?;
        // SAFETY: the call takes no arguments.
        let array = unsafe { gl.create_vertex_array() }.map_err(|cause| GlError::new(gl, cause))?;
        let mesh = Self { gl: gl.clone(), array, buffer, length: 0 };
        mesh.bind();
        describe(gl, &mesh.buffer, layout, 0, 0);
        Ok(mesh)
    }

    pub fn upload<V: bytemuck::Pod>(&mut self, vertices: &[V]) -> Result<(), GlError> {
        self.length = 0;
        super::checked(&self.gl, "uploading triangles", || {
            self.buffer.fill(vertices, glow::STATIC_DRAW)
        })?;
        self.length = vertices.len();
        Ok(())
    }

    pub fn draw(&self, vertices: Range<usize>) {
        self.draw_as(glow::TRIANGLES, vertices);
    }

    /// Draws the vertices as squares, whose size the program sets.
    #[cfg(feature = "app")]
    pub fn draw_points(&self, vertices: Range<usize>) {
        // SAFETY: a plain state change.
        unsafe { self.gl.enable(glow::PROGRAM_POINT_SIZE) };
        self.draw_as(glow::POINTS, vertices);
    }

    fn draw_as(&self, shape: u32, vertices: Range<usize>) {
        assert!(vertices.end <= self.length, "drawing past the end of a mesh");
        if !vertices.is_empty() {
            self.bind();
            // SAFETY: the range lies within the buffer.
            unsafe { self.gl.draw_arrays(shape, vertices.start as i32, vertices.len() as i32) }
        }
    }

    fn bind(&self) {
        // SAFETY: the array is ours.
        unsafe { self.gl.bind_vertex_array(Some(self.array)) }
    }

    #[cfg(feature = "app")]
    pub fn draw_all(&self) {
        self.draw(0..self.length);
    }
}

/// Tells the bound array that `buffer` holds runs of floats, for the locations from `first` on.
/// With a `divisor` of 1, each run is an instance's.
fn describe(gl: &Gl, buffer: &Buffer, layout: &[i32], first: u32, divisor: u32) {
    let (stride, mut offset) = (layout.iter().sum::<i32>() * 4, 0);
    buffer.bind();
    // SAFETY: the attributes lie within the stride.
    unsafe {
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
        // SAFETY: the array is ours.
        unsafe { self.gl.delete_vertex_array(self.array) }
    }
}

/// A mesh whose triangles share their vertices.
#[cfg(feature = "app")]
pub struct IndexedMesh {
    vertices: VertexBuffer,
    /// The vertex array refers to this buffer, so it is kept although nothing reads the field.
    _indices: Buffer,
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
        let buffer = Buffer::new(gl, glow::ELEMENT_ARRAY_BUFFER)?;
        mesh.bind();
        super::checked(gl, "uploading triangles", || buffer.fill(indices, glow::STATIC_DRAW))?;
        Ok(Self { vertices: mesh, _indices: buffer, length: indices.len() })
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

/// One mesh, drawn many times in one call.
#[cfg(feature = "app")]
pub struct InstancedMesh {
    mesh: VertexBuffer,
    instances: Buffer,
    floats_an_instance: usize,
    count: usize,
}

#[cfg(feature = "app")]
impl InstancedMesh {
    /// Each layout gives the widths of its attributes, in floats. The attributes of an instance come
    /// after those of a vertex.
    pub fn new<V: bytemuck::Pod>(
        gl: &Gl,
        vertices: &[V],
        [of_vertex, of_instance]: [&[i32]; 2],
    ) -> Result<Self, GlError> {
        let mut mesh = VertexBuffer::new(gl, of_vertex)?;
        mesh.upload(vertices)?;
        let instances = Buffer::new(gl, glow::ARRAY_BUFFER)?;
        mesh.bind();
        describe(gl, &instances, of_instance, of_vertex.len() as u32, 1);
        Ok(Self {
            mesh,
            instances,
            floats_an_instance: of_instance.iter().sum::<i32>() as usize,
            count: 0,
        })
    }

    pub fn set_instances<I: bytemuck::Pod>(&mut self, instances: &[I]) {
        assert_eq!(size_of::<I>(), self.floats_an_instance * size_of::<f32>());
        self.instances.fill(instances, glow::STREAM_DRAW);
        self.count = instances.len();
    }

    pub fn instance_count(&self) -> usize {
        self.count
    }

    pub fn draw(&self) {
        if self.count > 0 {
            self.mesh.bind();
            let (vertices, count) = (self.mesh.length as i32, self.count as i32);
            // SAFETY: both buffers hold all that is drawn.
            unsafe { self.mesh.gl.draw_arrays_instanced(glow::TRIANGLES, 0, vertices, count) }
        }
    }
}
