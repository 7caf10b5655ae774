//! A texture of colours, or of numbers.

use std::cell::Cell;

use glow::HasContext;
use image::RgbaImage;

use super::{Gl, GlError};

const ANISOTROPY: f32 = 8.0;

pub struct Texture {
    gl: Gl,
    texture: glow::Texture,
    has_anisotropy: bool,
    /// The wrapping along each axis and the filter for magnifying, as they were last set.
    sampling: Cell<[u32; 3]>,
}

impl Texture {
    /// A repeating texture. `levels` is the picture, then as many of its mipmaps as there are.
    pub fn new(gl: &Gl, levels: &[&RgbaImage]) -> Result<Self, GlError> {
        // SAFETY: takes no arguments.
        let texture = unsafe { gl.create_texture() }.map_err(|cause| GlError::new(gl, cause))?;
        // Blending two mipmaps doubles the cost of a pixel on a processor.
        let software = super::is_software(gl);
        let has_anisotropy =
            !software && gl.supported_extensions().contains("GL_EXT_texture_filter_anisotropic");
        let made = Self { gl: gl.clone(), texture, has_anisotropy, sampling: Cell::default() };
        let shrink = match levels.len() {
            1 => glow::LINEAR,
            _ if software => glow::LINEAR_MIPMAP_NEAREST,
            _ => glow::LINEAR_MIPMAP_LINEAR,
        };
        // SAFETY: each level's buffer holds width x height x 4 bytes.
        super::checked(gl, "uploading a texture", || unsafe {
            made.bind_sampled(0, [glow::REPEAT; 2], glow::LINEAR);
            let (kind, stored, byte) = (glow::TEXTURE_2D, glow::RGBA8 as i32, glow::UNSIGNED_BYTE);
            // Told of the mipmaps only afterwards, Mesa stores the first level twice.
            gl.tex_parameter_i32(kind, glow::TEXTURE_MAX_LEVEL, levels.len() as i32 - 1);
            gl.tex_parameter_i32(kind, glow::TEXTURE_MIN_FILTER, shrink as i32);
            for (image, level) in levels.iter().zip(0..) {
                let (width, height) = (image.width() as i32, image.height() as i32);
                let pixels = glow::PixelUnpackData::Slice(Some(image.as_raw()));
                gl.tex_image_2d(kind, level, stored, width, height, 0, glow::RGBA, byte, pixels);
            }
        })?;
        Ok(made)
    }

    /// A table for a shader to fetch texels from. No row may be longer than `width`.
    pub fn of_numbers(
        gl: &Gl,
        width: usize,
        rows: impl ExactSizeIterator<Item = Vec<glam::Vec4>>,
    ) -> Result<Self, GlError> {
        let (made, kind) = (Self::new(gl, &[&RgbaImage::new(1, 1)])?, glow::TEXTURE_2D);
        let (stored, height, none) =
            (glow::RGBA32F as i32, rows.len() as i32, glow::PixelUnpackData::Slice(None));
        // SAFETY: the texture is bound, and each row's buffer holds four floats for each of its texels.
        super::checked(gl, "uploading a table", || unsafe {
            gl.tex_image_2d(
                kind,
                0,
                stored,
                width as i32,
                height,
                0,
                glow::RGBA,
                glow::FLOAT,
                none,
            );
            for (row, y) in rows.zip(0..) {
                let numbers = glow::PixelUnpackData::Slice(Some(bytemuck::cast_slice(&row)));
                gl.tex_sub_image_2d(
                    kind,
                    0,
                    0,
                    y,
                    row.len() as i32,
                    1,
                    glow::RGBA,
                    glow::FLOAT,
                    numbers,
                );
            }
        })?;
        Ok(made)
    }

    /// Binds it, to be read with these modes of wrapping and this filter for magnifying.
    pub fn bind_sampled(&self, unit: u32, wrap: [u32; 2], magnify: u32) {
        self.bind(unit);
        let wanted = [wrap[0], wrap[1], magnify];
        if self.sampling.replace(wanted) == wanted {
            return;
        }
        let names = [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_MAG_FILTER];
        // SAFETY: the texture is ours, and bound.
        unsafe {
            for (name, value) in names.into_iter().zip(wanted) {
                self.gl.tex_parameter_i32(glow::TEXTURE_2D, name, value as i32);
            }
            if self.has_anisotropy {
                // Drivers blend texels under anisotropy, whatever the filter says.
                let degree = if magnify == glow::NEAREST { 1.0 } else { ANISOTROPY };
                self.gl.tex_parameter_f32(glow::TEXTURE_2D, glow::TEXTURE_MAX_ANISOTROPY, degree);
            }
        }
    }

    pub fn bind(&self, unit: u32) {
        // SAFETY: the texture is ours.
        unsafe {
            self.gl.active_texture(glow::TEXTURE0 + unit);
            self.gl.bind_texture(glow::TEXTURE_2D, Some(self.texture));
        }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // SAFETY: the texture is ours.
        unsafe { self.gl.delete_texture(self.texture) }
    }
}
