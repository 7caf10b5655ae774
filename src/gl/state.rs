//! Fixed-function state: setting all of it for a pass, and putting a caller's back.

use glam::IVec2;
use glow::HasContext;

use super::Gl;

/// Switches that no pass of ours wants, but that a caller or egui may have left on.
const UNWANTED: [u32; 5] = [
    glow::POLYGON_OFFSET_FILL,
    glow::RASTERIZER_DISCARD,
    glow::DEPTH_CLAMP,
    glow::FRAMEBUFFER_SRGB,
    glow::POLYGON_SMOOTH,
];
const USED: [u32; 5] =
    [glow::DEPTH_TEST, glow::STENCIL_TEST, glow::SCISSOR_TEST, glow::CULL_FACE, glow::BLEND];
const FAINT_OPACITY: f32 = 0.45;
const PACKING: [(u32, i32); 5] = [
    (glow::PACK_ALIGNMENT, 4),
    (glow::PACK_ROW_LENGTH, 0),
    (glow::PACK_SKIP_ROWS, 0),
    (glow::PACK_SKIP_PIXELS, 0),
    (glow::PACK_SWAP_BYTES, 0),
];

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the program blends"))]
pub enum Blend {
    /// Writes depth, and replaces the colour.
    Opaque,
    /// Blends by alpha, and leaves depth alone.
    Over,
    /// Writes depth, and leaves the colour alone.
    DepthOnly,
    /// Blends by a fixed share, and leaves depth alone.
    Faint,
}

/// Everything that a pass depends on. Rectangles are a corner and a size.
#[derive(Clone, Copy)]
pub struct Pipeline {
    pub viewport: (IVec2, IVec2),
    pub scissor: Option<(IVec2, IVec2)>,
    /// The depth that the far plane is written as.
    pub far_depth: f64,
    /// `glow::CW` or `glow::CCW`: only triangles wound that way are drawn.
    pub front: Option<u32>,
    pub blend: Blend,
    /// Written to the stencil wherever the depth test passes.
    pub stencil: Option<i32>,
}

impl Pipeline {
    #[cfg(feature = "app")]
    pub fn filling(size: IVec2) -> Self {
        Self {
            viewport: (IVec2::ZERO, size),
            scissor: None,
            far_depth: 1.0,
            front: None,
            blend: Blend::Opaque,
            stencil: None,
        }
    }

    pub fn apply(&self, gl: &Gl) {
        let wanted = [
            true,
            self.stencil.is_some(),
            self.scissor.is_some(),
            self.front.is_some(),
            self.blend != Blend::Opaque,
        ];
        // SAFETY: plain state changes.
        unsafe {
            UNWANTED.into_iter().for_each(|switch| gl.disable(switch));
            USED.into_iter().zip(wanted).for_each(|(switch, on)| set_switch(gl, switch, on));
            let (corner, size) = self.viewport;
            gl.viewport(corner.x, corner.y, size.x, size.y);
            if let Some((corner, size)) = self.scissor {
                gl.scissor(corner.x, corner.y, size.x, size.y);
            }
            gl.depth_func(glow::LEQUAL);
            gl.depth_mask(matches!(self.blend, Blend::Opaque | Blend::DepthOnly));
            gl.depth_range_f64(0.0, self.far_depth);
            gl.polygon_mode(glow::FRONT_AND_BACK, glow::FILL);
            gl.cull_face(glow::BACK);
            gl.front_face(self.front.unwrap_or(glow::CCW));
            if self.blend != Blend::Opaque {
                gl.blend_equation(glow::FUNC_ADD);
                let (source, rest) = match self.blend {
                    Blend::DepthOnly => (glow::ZERO, glow::ONE),
                    Blend::Faint => {
                        gl.blend_color(0.0, 0.0, 0.0, FAINT_OPACITY);
                        (glow::CONSTANT_ALPHA, glow::ONE_MINUS_CONSTANT_ALPHA)
                    }
                    _ => (glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA),
                };
                // Alpha stays as it is, or a Wayland compositor would show the desktop through it.
                gl.blend_func_separate(source, rest, glow::ZERO, glow::ONE);
            }
            if let Some(value) = self.stencil {
                gl.stencil_func(glow::ALWAYS, value, !0);
                gl.stencil_op(glow::KEEP, glow::KEEP, glow::REPLACE);
            }
        }
    }
}

/// How a caller's `glClipControl` has changed clip space. glow cannot set it, so we work within it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClipSpace {
    /// Y runs down.
    pub flipped: bool,
    /// Depth runs from 0, not from -1.
    pub from_zero: bool,
}

impl ClipSpace {
    pub fn current(gl: &Gl) -> Self {
        let version = gl.version();
        if (version.major, version.minor) < (4, 5)
            && !gl.supported_extensions().contains("GL_ARB_clip_control")
        {
            return Self::default();
        }
        // SAFETY: plain queries, which this context knows.
        let is = |name, value| unsafe { gl.get_parameter_i32(name) } as u32 == value;
        Self {
            flipped: is(glow::CLIP_ORIGIN, glow::UPPER_LEFT),
            from_zero: is(glow::CLIP_DEPTH_MODE, glow::ZERO_TO_ONE),
        }
    }
}

fn set_switch(gl: &Gl, switch: u32, on: bool) {
    // SAFETY: a plain state change.
    unsafe { if on { gl.enable(switch) } else { gl.disable(switch) } }
}

/// Calls that put back, on drop, all the state that an opaque pass and a read-back change.
pub struct SavedState {
    gl: Gl,
    restorers: Vec<Restorer>,
}

type Restorer = Box<dyn FnOnce(&Gl)>;

impl SavedState {
    /// Also sets the pack state to its defaults, for the read-back.
    pub fn take(gl: &Gl) -> Self {
        let mut saved = Self { gl: gl.clone(), restorers: Vec::new() };
        saved.keep_bindings();
        saved.keep_pipeline();
        saved.keep_stencil();
        // SAFETY: plain queries and state changes.
        unsafe {
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            for (name, default) in PACKING {
                let value = gl.get_parameter_i32(name);
                saved.on_drop(move |gl| gl.pixel_store_i32(name, value));
                gl.pixel_store_i32(name, default);
            }
        }
        saved
    }

    fn on_drop(&mut self, restore: impl FnOnce(&Gl) + 'static) {
        self.restorers.push(Box::new(restore));
    }

    fn integers<const N: usize>(&self, name: u32) -> [i32; N] {
        let mut values = [0; N];
        // SAFETY: every caller gives room for all of the parameter's values.
        unsafe { self.gl.get_parameter_i32_slice(name, &mut values) };
        values
    }

    fn keep_bindings(&mut self) {
        let gl = self.gl.clone();
        // SAFETY: the objects are bound again just as they were read.
        unsafe {
            let draw = gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING);
            let read = gl.get_parameter_framebuffer(glow::READ_FRAMEBUFFER_BINDING);
            let renderbuffer = gl.get_parameter_renderbuffer(glow::RENDERBUFFER_BINDING);
            let program = gl.get_parameter_program(glow::CURRENT_PROGRAM);
            let array = gl.get_parameter_vertex_array(glow::VERTEX_ARRAY_BINDING);
            let vertices = gl.get_parameter_buffer(glow::ARRAY_BUFFER_BINDING);
            let pack = gl.get_parameter_buffer(glow::PIXEL_PACK_BUFFER_BINDING);
            self.on_drop(move |gl| {
                gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, draw);
                gl.bind_framebuffer(glow::READ_FRAMEBUFFER, read);
                gl.bind_renderbuffer(glow::RENDERBUFFER, renderbuffer);
                gl.use_program(program);
                gl.bind_vertex_array(array);
                gl.bind_buffer(glow::ARRAY_BUFFER, vertices);
                gl.bind_buffer(glow::PIXEL_PACK_BUFFER, pack);
            });
        }
    }

    fn keep_pipeline(&mut self) {
        let [viewport, scissor] =
            [glow::VIEWPORT, glow::SCISSOR_BOX].map(|name| self.integers::<4>(name));
        let [depth_func, depth_mask, cull, front, polygons] = [
            glow::DEPTH_FUNC,
            glow::DEPTH_WRITEMASK,
            glow::CULL_FACE_MODE,
            glow::FRONT_FACE,
            glow::POLYGON_MODE,
        ]
        .map(|name| self.integers::<2>(name)[0] as u32);
        let mut range = [0.0; 2];
        // SAFETY: the values are set again just as they were read.
        unsafe {
            self.gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range);
            for switch in USED.into_iter().chain(UNWANTED) {
                let on = self.gl.is_enabled(switch);
                self.on_drop(move |gl| set_switch(gl, switch, on));
            }
            self.on_drop(move |gl| {
                gl.viewport(viewport[0], viewport[1], viewport[2], viewport[3]);
                gl.scissor(scissor[0], scissor[1], scissor[2], scissor[3]);
                gl.depth_func(depth_func);
                gl.depth_mask(depth_mask != 0);
                gl.depth_range_f64(range[0].into(), range[1].into());
                gl.cull_face(cull);
                gl.front_face(front);
                gl.polygon_mode(glow::FRONT_AND_BACK, polygons);
            });
        }
    }

    fn keep_stencil(&mut self) {
        let front = [
            glow::STENCIL_FUNC,
            glow::STENCIL_REF,
            glow::STENCIL_VALUE_MASK,
            glow::STENCIL_FAIL,
            glow::STENCIL_PASS_DEPTH_FAIL,
            glow::STENCIL_PASS_DEPTH_PASS,
            glow::STENCIL_WRITEMASK,
        ];
        let back = [
            glow::STENCIL_BACK_FUNC,
            glow::STENCIL_BACK_REF,
            glow::STENCIL_BACK_VALUE_MASK,
            glow::STENCIL_BACK_FAIL,
            glow::STENCIL_BACK_PASS_DEPTH_FAIL,
            glow::STENCIL_BACK_PASS_DEPTH_PASS,
            glow::STENCIL_BACK_WRITEMASK,
        ];
        for (face, names) in [(glow::FRONT, front), (glow::BACK, back)] {
            let [func, value, mask, fail, depth_fail, pass, write] =
                names.map(|name| self.integers::<1>(name)[0] as u32);
            // SAFETY: the values are set again just as they were read.
            self.on_drop(move |gl| unsafe {
                gl.stencil_func_separate(face, func, value as i32, mask);
                gl.stencil_op_separate(face, fail, depth_fail, pass);
                gl.stencil_mask_separate(face, write);
            });
        }
    }
}

impl Drop for SavedState {
    fn drop(&mut self) {
        self.restorers.drain(..).for_each(|restore| restore(&self.gl));
    }
}
