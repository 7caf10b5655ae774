//! An off-screen framebuffer.

use glam::{IVec2, UVec2};
use glow::HasContext;

use super::buffer::Buffer;
use super::{Gl, GlError};

/// Marks a word that has not been read into. No picture of ours has this value in its stencil or its alpha.
const UNREAD: u32 = 0x5a5a_5a5a;

pub struct Target {
    gl: Gl,
    framebuffer: glow::Framebuffer,
    attachments: Vec<glow::Renderbuffer>,
    textures: Vec<glow::Texture>,
    pixel_buffer: Option<Buffer>,
    pixel_buffer_bytes: usize,
    pub size: UVec2,
}

#[derive(Clone, Copy, PartialEq)]
struct Attachment {
    format: u32,
    point: u32,
    /// The layout and the type of its pixels, if it is a texture that shaders can read.
    pixels: Option<[u32; 2]>,
}

const DEPTH: Attachment = Attachment {
    format: glow::DEPTH24_STENCIL8,
    point: glow::DEPTH_STENCIL_ATTACHMENT,
    pixels: None,
};
#[cfg(feature = "app")]
const COLOUR: Attachment =
    Attachment { format: glow::RGBA8, point: glow::COLOR_ATTACHMENT0, pixels: None };

impl Target {
    /// Depth and stencil, with no colour.
    pub fn depth(gl: &Gl, size: UVec2) -> Result<Self, GlError> {
        Self::new(gl, size, 0, &[DEPTH])
    }

    /// Colour and depth, with up to `samples` samples a pixel; 0 turns multisampling off.
    #[cfg(feature = "app")]
    pub fn colour(gl: &Gl, size: UVec2, samples: i32) -> Result<Self, GlError> {
        Self::new(gl, size, samples, &[COLOUR, DEPTH])
    }

    /// Colour and depth that a shader can read, after `bind_textures`.
    #[cfg(feature = "app")]
    pub fn readable(gl: &Gl, size: UVec2) -> Result<Self, GlError> {
        let colour = Attachment { pixels: Some([glow::RGBA, glow::UNSIGNED_BYTE]), ..COLOUR };
        let pixels = Some([glow::DEPTH_STENCIL, glow::UNSIGNED_INT_24_8]);
        Self::new(gl, size, 0, &[colour, Attachment { pixels, ..DEPTH }])
    }

    /// Binds the colour to texture unit 0, and the depth to unit 1.
    #[cfg(feature = "app")]
    pub fn bind_textures(&self) {
        for (&texture, unit) in self.textures.iter().zip(glow::TEXTURE0..) {
            // SAFETY: the texture is ours.
            unsafe {
                self.gl.active_texture(unit);
                self.gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            }
        }
    }

    fn new(gl: &Gl, size: UVec2, samples: i32, formats: &[Attachment]) -> Result<Self, GlError> {
        // SAFETY: only objects made here are used.
        unsafe {
            let framebuffer = gl.create_framebuffer().map_err(|cause| GlError::new(gl, cause))?;
            let mut target = Self {
                gl: gl.clone(),
                framebuffer,
                attachments: Vec::new(),
                textures: Vec::new(),
                pixel_buffer: None,
                pixel_buffer_bytes: 0,
                size,
            };
            target.bind();
            let samples = samples.min(gl.get_parameter_i32(glow::MAX_SAMPLES));
            let [width, height] = size.as_ivec2().to_array();
            for &Attachment { format, point, pixels } in formats {
                if let Some([layout, kind]) = pixels {
                    let texture = gl.create_texture().map_err(|cause| GlError::new(gl, cause))?;
                    let (flat, none) = (glow::TEXTURE_2D, glow::PixelUnpackData::Slice(None));
                    target.textures.push(texture);
                    gl.bind_texture(flat, Some(texture));
                    gl.tex_image_2d(flat, 0, format as i32, width, height, 0, layout, kind, none);
                    gl.tex_parameter_i32(flat, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
                    gl.tex_parameter_i32(flat, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
                    gl.framebuffer_texture_2d(glow::FRAMEBUFFER, point, flat, Some(texture), 0);
                    continue;
                }
                let buffer = gl.create_renderbuffer().map_err(|cause| GlError::new(gl, cause))?;
                target.attachments.push(buffer);
                gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
                gl.renderbuffer_storage_multisample(
                    glow::RENDERBUFFER,
                    samples,
                    format,
                    width,
                    height,
                );
                gl.framebuffer_renderbuffer(
                    glow::FRAMEBUFFER,
                    point,
                    glow::RENDERBUFFER,
                    Some(buffer),
                );
            }
            if formats == [DEPTH] {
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
        Self::bind_either(&self.gl, Some(self));
    }

    /// Binds a target, or the window.
    pub fn bind_either(gl: &Gl, target: Option<&Self>) {
        // SAFETY: the framebuffer is ours.
        unsafe { gl.bind_framebuffer(glow::FRAMEBUFFER, target.map(|target| target.framebuffer)) }
    }

    /// Binds a target, or the window, and clears it to the far plane. Its colour is left to be drawn over.
    pub fn clear_depth(gl: &Gl, target: Option<&Self>) {
        Self::bind_either(gl, target);
        // SAFETY: plain state changes.
        unsafe {
            gl.disable(glow::SCISSOR_TEST);
            gl.disable(glow::RASTERIZER_DISCARD);
            gl.depth_mask(true);
            gl.stencil_mask(!0);
            gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, 1.0, 0);
        }
    }

    /// Brings a rectangle of what is bound to the near plane, so that nothing is drawn there.
    #[cfg(feature = "app")]
    pub fn mask(gl: &Gl, (corner, size): (IVec2, IVec2)) {
        // SAFETY: plain state changes.
        unsafe {
            gl.enable(glow::SCISSOR_TEST);
            gl.scissor(corner.x, corner.y, size.x.max(0), size.y.max(0));
            gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, 0.0, 0);
        }
    }

    /// Reads rectangles, each a corner and a size, one after another into `words`. Each word has depth in its
    /// upper 24 bits and stencil in the rest. They go through a pixel buffer, so that a GPU is waited for once.
    /// The pack state must be the default.
    pub fn read_depths(
        &mut self,
        rectangles: &[(IVec2, IVec2)],
        words: &mut Vec<u32>,
    ) -> Result<(), GlError> {
        const DOING: &str = "reading the depth buffer";
        let (gl, pack) = (&self.gl, glow::PIXEL_PACK_BUFFER);
        words.resize(rectangles.iter().map(|own| own.1.element_product() as usize).sum(), 0);
        let buffer = self.pixel_buffer.take().map_or_else(|| Buffer::new(gl, pack), Ok)?;
        let buffer = self.pixel_buffer.insert(buffer);
        let (bytes, mut offset) = (bytemuck::cast_slice_mut(words), 0);
        // SAFETY: the buffer has room for all the rectangles, and `bytes` for all the buffer.
        super::checked(gl, DOING, || unsafe {
            // The target is bound only for reading. Binding it for drawing would make the driver finish
            // its other drawing first.
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            buffer.bind();
            if bytes.len() > self.pixel_buffer_bytes {
                gl.buffer_data_size(pack, bytes.len() as i32, glow::STREAM_READ);
                self.pixel_buffer_bytes = bytes.len();
            }
            [0, bytes.len() as i32 - 4]
                .into_iter()
                .for_each(|end| gl.buffer_sub_data_u8_slice(pack, end, &UNREAD.to_ne_bytes()));
            for &(corner, size) in rectangles {
                let (place, kind) =
                    (glow::PixelPackData::BufferOffset(offset), glow::UNSIGNED_INT_24_8);
                gl.read_pixels(
                    corner.x,
                    corner.y,
                    size.x,
                    size.y,
                    glow::DEPTH_STENCIL,
                    kind,
                    place,
                );
                offset += 4 * size.element_product() as u32;
            }
            gl.get_buffer_sub_data(pack, 0, bytes);
            gl.bind_buffer(pack, None);
        })?;
        check_read(gl, DOING, words)
    }

    /// Copies the colour over the whole of `onto`, or of the window, and leaves that bound.
    /// The share `skipped` of the width, from the left, is left as it was.
    #[cfg(feature = "app")]
    pub fn copy_to(&self, onto: Option<&Target>, size: UVec2, skipped: f32) {
        let (end, left) = (size.as_ivec2(), (skipped * size.x as f32) as i32);
        Self::bind_either(&self.gl, onto);
        // SAFETY: plain state changes.
        unsafe {
            self.gl.enable(glow::SCISSOR_TEST);
            self.gl.scissor(left, 0, (end.x - left).max(0), end.y);
        }
        self.colour_source().copy(&self.gl, (IVec2::ZERO, end));
    }

    #[cfg(feature = "app")]
    pub fn colour_source(&self) -> ColourSource {
        ColourSource { framebuffer: self.framebuffer, size: self.size.as_ivec2() }
    }

    /// Binds the window, and paints it all one colour.
    #[cfg(feature = "app")]
    pub fn clear_window(gl: &Gl, colour: [f32; 4]) {
        // SAFETY: plain state changes.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
            gl.disable(glow::SCISSOR_TEST);
            gl.clear_buffer_f32_slice(glow::COLOR, 0, &colour);
        }
    }

    /// The colour of whatever framebuffer is bound, top row first.
    #[cfg(feature = "app")]
    pub fn read_bound(gl: &Gl, size: UVec2) -> Result<image::RgbaImage, GlError> {
        let mut words = vec![UNREAD; size.element_product() as usize];
        let (pixels, [width, height]) =
            (bytemuck::cast_slice_mut(&mut words), size.as_ivec2().to_array());
        // SAFETY: `words` has room for the picture.
        super::checked(gl, "reading the picture", || unsafe {
            gl.read_pixels(
                0,
                0,
                width,
                height,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                glow::PixelPackData::Slice(Some(pixels)),
            )
        })?;
        check_read(gl, "reading the picture", &words)?;
        Ok(image::RgbaImage::from_fn(size.x, size.y, |x, y| {
            let [r, g, b, _] = words[((size.y - 1 - y) * size.x + x) as usize].to_ne_bytes();
            image::Rgba([r, g, b, u8::MAX])
        }))
    }
}

/// A target's colour, for a callback that cannot hold the target. It is valid only while the target exists.
#[cfg(feature = "app")]
#[derive(Clone, Copy)]
pub struct ColourSource {
    framebuffer: glow::Framebuffer,
    size: IVec2,
}

#[cfg(feature = "app")]
impl ColourSource {
    /// Copies it into a rectangle of whatever is bound, which stays bound.
    pub fn copy(self, gl: &Gl, (corner, size): (IVec2, IVec2)) {
        let ([x, y], [right, top]) = (corner.to_array(), (corner + size).to_array());
        let filter = if size == self.size { glow::NEAREST } else { glow::LINEAR };
        let (from, bits) = (self.size, glow::COLOR_BUFFER_BIT);
        // SAFETY: both framebuffers are complete.
        unsafe {
            let bound = gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(self.framebuffer));
            gl.blit_framebuffer(0, 0, from.x, from.y, x, y, right, top, bits, filter);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, bound);
        }
    }
}

/// A driver that fails without an error leaves `UNREAD` in the first and the last word.
fn check_read(gl: &Gl, doing: &str, words: &[u32]) -> Result<(), GlError> {
    if [words.first(), words.last()].contains(&Some(&UNREAD)) {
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
            self.textures.iter().for_each(|&texture| self.gl.delete_texture(texture));
        }
    }
}
