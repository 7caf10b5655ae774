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

#[derive(Clone, Copy, PartialEq)]
struct Attachment {
    format: u32,
    point: u32,
}

const DEPTH: Attachment =
    Attachment { format: glow::DEPTH24_STENCIL8, point: glow::DEPTH_STENCIL_ATTACHMENT };
const COLOUR: Attachment = Attachment { format: glow::RGBA8, point: glow::COLOR_ATTACHMENT0 };

impl Target {
    /// Depth and stencil, with no colour.
    pub fn depth(gl: &Gl, size: UVec2) -> Result<Self, GlError> {
        Self::new(gl, size, 0, &[DEPTH])
    }

    /// Colour and depth, with up to `samples` samples a pixel; 0 turns multisampling off.
    pub fn colour(gl: &Gl, size: UVec2, samples: i32) -> Result<Self, GlError> {
        Self::new(gl, size, samples, &[COLOUR, DEPTH])
    }

    fn new(gl: &Gl, size: UVec2, samples: i32, formats: &[Attachment]) -> Result<Self, GlError> {
        // SAFETY: only objects made here are used.
        unsafe {
            let framebuffer = gl.create_framebuffer().map_err(|cause| GlError::new(gl, cause))?;
            let mut target = Self { gl: gl.clone(), framebuffer, attachments: Vec::new(), size };
            target.bind();
            let samples = samples.min(gl.get_parameter_i32(glow::MAX_SAMPLES));
            for &Attachment { format, point } in formats {
                let buffer = gl.create_renderbuffer().map_err(|cause| GlError::new(gl, cause))?;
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
                status => {
                    let cause =
                        format!("no {} x {} framebuffer (status {status:#x})", size.x, size.y);
                    Err(GlError::new(gl, cause))
                }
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
            self.gl.disable(glow::RASTERIZER_DISCARD);
            self.gl.depth_mask(true);
            self.gl.stencil_mask(!0);
            self.gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, 1.0, 0);
        }
    }

    /// Reads a rectangle into `words`, each with depth in its upper 24 bits and stencil in the rest.
    /// The pack state must be the default.
    pub fn read_depth(&self, corner: IVec2, size: IVec2, words: &mut [u32]) -> Result<(), GlError> {
        self.bind();
        let format = [glow::DEPTH_STENCIL, glow::UNSIGNED_INT_24_8];
        read(&self.gl, "reading the depth buffer", (corner, size), format, words)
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

    /// Binds the window, and paints it black.
    #[cfg(feature = "app")]
    pub fn clear_window(gl: &Gl) {
        // SAFETY: plain state changes.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
            gl.disable(glow::SCISSOR_TEST);
            gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0, 0.0, 0.0, 1.0]);
        }
    }

    /// The colour of whatever framebuffer is bound, top row first.
    #[cfg(feature = "app")]
    pub fn read_bound(gl: &Gl, size: UVec2) -> Result<image::RgbaImage, GlError> {
        let mut words = vec![0; size.element_product() as usize];
        let (whole, format) = ((IVec2::ZERO, size.as_ivec2()), [glow::RGBA, glow::UNSIGNED_BYTE]);
        read(gl, "reading the picture", whole, format, &mut words)?;
        Ok(image::RgbaImage::from_fn(size.x, size.y, |x, y| {
            let [r, g, b, _] = words[((size.y - 1 - y) * size.x + x) as usize].to_ne_bytes();
            image::Rgba([r, g, b, u8::MAX])
        }))
    }
}

/// Reads a rectangle of the bound framebuffer, in a format of four bytes a pixel.
fn read(
    gl: &Gl,
    doing: &str,
    (corner, size): (IVec2, IVec2),
    [format, kind]: [u32; 2],
    words: &mut [u32],
) -> Result<(), GlError> {
    // No picture of ours has this word: its stencil is never written, and nor is its alpha.
    const UNREAD: u32 = 0x5a5a_5a5a;
    assert_eq!(words.len(), size.element_product() as usize);
    let ends = [0, words.len() - 1];
    ends.into_iter().for_each(|end| words[end] = UNREAD);
    let pixels = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(words)));
    // SAFETY: `words` has room for the rectangle.
    super::checked(gl, doing, || unsafe {
        gl.read_pixels(corner.x, corner.y, size.x, size.y, format, kind, pixels)
    })?;
    if ends.iter().any(|&end| words[end] == UNREAD) {
        return Err(GlError::new(gl, format_args!("{doing} gave nothing")));
    }
    Ok(())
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
