//! An off-screen framebuffer.

use glam::{IVec2, UVec2};
use glow::HasContext;

use super::{Gl, GlError};

pub struct Target {
    gl: Gl,
    framebuffer: glow::Framebuffer,
    attachments: Vec<glow::Renderbuffer>,
    pub size: UVec2,
}

const DEPTH: (u32, u32) = (glow::DEPTH24_STENCIL8, glow::DEPTH_STENCIL_ATTACHMENT);
const COLOUR: (u32, u32) = (glow::RGBA8, glow::COLOR_ATTACHMENT0);

impl Target {
    /// Depth and stencil, with no colour.
    pub fn depth(gl: &Gl, size: UVec2) -> Result<Self, GlError> {
        Self::new(gl, size, 0, &[DEPTH])
    }

    /// Colour and depth, with up to `samples` samples a pixel; 0 turns multisampling off.
    pub fn colour(gl: &Gl, size: UVec2, samples: i32) -> Result<Self, GlError> {
        Self::new(gl, size, samples, &[COLOUR, DEPTH])
    }

    fn new(gl: &Gl, size: UVec2, samples: i32, formats: &[(u32, u32)]) -> Result<Self, GlError> {
        // SAFETY: only objects made here are used.
        unsafe {
            let framebuffer = gl.create_framebuffer().map_err(GlError)?;
            let mut target = Self { gl: gl.clone(), framebuffer, attachments: Vec::new(), size };
            target.bind();
            let samples = samples.min(gl.get_parameter_i32(glow::MAX_SAMPLES));
            for &(format, point) in formats {
                let buffer = gl.create_renderbuffer().map_err(GlError)?;
                target.attachments.push(buffer);
                gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
                gl.renderbuffer_storage_multisample(
                    glow::RENDERBUFFER,
                    samples,
                    format,
                    size.x as i32,
                    size.y as i32,
                );
                gl.framebuffer_renderbuffer(
                    glow::FRAMEBUFFER,
                    point,
                    glow::RENDERBUFFER,
                    Some(buffer),
                );
            }
            if !formats.contains(&COLOUR) {
                gl.draw_buffer(glow::NONE);
                gl.read_buffer(glow::NONE);
            }
            match gl.check_framebuffer_status(glow::FRAMEBUFFER) {
                glow::FRAMEBUFFER_COMPLETE => Ok(target),
                status => Err(GlError(format!(
                    "no {} x {} framebuffer (status {status:#x})",
                    size.x, size.y
                ))),
            }
        }
    }

    pub fn bind(&self) {
        // SAFETY: the framebuffer is ours.
        unsafe { self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(self.framebuffer)) }
    }

    /// Binds the target and clears it to the far plane. Its colour is left to be drawn over.
    pub fn clear_depth(&self) {
        self.bind();
        // SAFETY: plain state changes.
        unsafe {
            self.gl.disable(glow::SCISSOR_TEST);
            self.gl.depth_mask(true);
            self.gl.stencil_mask(!0);
            self.gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, 1.0, 0);
        }
    }

    /// Reads a rectangle into `words`, each with depth in its upper 24 bits and stencil in the rest.
    /// The pack state must be the default.
    pub fn read_depth(&self, corner: IVec2, size: IVec2, words: &mut [u32]) {
        assert_eq!(words.len(), size.element_product() as usize);
        self.bind();
        let pixels = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(words)));
        // SAFETY: `words` has room for the rectangle.
        unsafe {
            self.gl.read_pixels(
                corner.x,
                corner.y,
                size.x,
                size.y,
                glow::DEPTH_STENCIL,
                glow::UNSIGNED_INT_24_8,
                pixels,
            )
        }
    }

    /// Copies the colour over the whole of `onto`, or of the window, and leaves that bound.
    /// The share `skipped` of the width, from the left, is left as it was.
    pub fn copy_to(&self, onto: Option<&Target>, size: UVec2, skipped: f32) {
        let (from, end, left) =
            (self.size.as_ivec2(), size.as_ivec2(), (skipped * size.x as f32) as i32);
        let filter = if size == self.size { glow::NEAREST } else { glow::LINEAR };
        let onto = onto.map(|target| target.framebuffer);
        // SAFETY: both framebuffers are complete.
        unsafe {
            self.gl.enable(glow::SCISSOR_TEST);
            self.gl.scissor(left, 0, (end.x - left).max(0), end.y);
            self.gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            self.gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, onto);
            self.gl.blit_framebuffer(
                0,
                0,
                from.x,
                from.y,
                0,
                0,
                end.x,
                end.y,
                glow::COLOR_BUFFER_BIT,
                filter,
            );
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, onto);
        }
    }

    /// The colour of whatever framebuffer is bound, top row first.
    #[cfg(feature = "app")]
    pub fn read_bound(gl: &Gl, size: UVec2) -> image::RgbaImage {
        let mut image = image::RgbaImage::new(size.x, size.y);
        let pixels = glow::PixelPackData::Slice(Some(&mut image));
        // SAFETY: the image has room for the rectangle.
        unsafe {
            gl.read_pixels(
                0,
                0,
                size.x as i32,
                size.y as i32,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                pixels,
            )
        };
        image.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        image::imageops::flip_vertical_in_place(&mut image);
        image
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        // SAFETY: the objects are ours.
        unsafe {
            self.gl.delete_framebuffer(self.framebuffer);
            self.attachments.iter().for_each(|&buffer| self.gl.delete_renderbuffer(buffer));
        }
    }
}
