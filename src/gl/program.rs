//! A shader program.

use std::cell::RefCell;

#[cfg(feature = "app")]
use glam::Mat4;
use glam::Vec4;
use glow::HasContext;
use rustc_hash::FxHashMap;

use super::{Gl, GlError};

pub struct Program {
    gl: Gl,
    program: glow::Program,
    locations: RefCell<FxHashMap<&'static str, Option<glow::UniformLocation>>>,
}

impl Program {
    /// `source` holds both stages, under `#ifdef VERTEX` and `#ifdef FRAGMENT`.
    pub fn new(gl: &Gl, source: &str, defines: &[&str]) -> Result<Self, GlError> {
        let defines: String = defines.iter().map(|name| format!("#define {name}\n")).collect();
        // SAFETY: only objects made here are used.
        unsafe {
            let built = Self {
                gl: gl.clone(),
                locations: RefCell::default(),
                program: gl.create_program().map_err(|cause| GlError::new(gl, cause))?,
            };
            let mut log = String::new();
            for (kind, stage) in
                [(glow::VERTEX_SHADER, "VERTEX"), (glow::FRAGMENT_SHADER, "FRAGMENT")]
            {
                let shader = gl.create_shader(kind).map_err(|cause| GlError::new(gl, cause))?;
                gl.shader_source(
                    shader,
                    &format!("#version 330 core\n#define {stage}\n{defines}{source}"),
                );
                gl.compile_shader(shader);
                log += &gl.get_shader_info_log(shader);
                gl.attach_shader(built.program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(built.program);
            if !gl.get_program_link_status(built.program) {
                log += &gl.get_program_info_log(built.program);
                return Err(GlError::new(gl, format_args!("a shader does not compile: {log}")));
            }
            Ok(built)
        }
    }

    /// The setters below need the program to be bound. They ignore a name that it lacks.
    pub fn bind(&self) -> &Self {
        // SAFETY: the program is linked.
        unsafe { self.gl.use_program(Some(self.program)) };
        self
    }

    pub fn vector(&self, name: &'static str, value: Vec4) -> &Self {
        // SAFETY: four floats for a vec4.
        unsafe { self.gl.uniform_4_f32_slice(self.location(name).as_ref(), value.as_ref()) };
        self
    }

    #[cfg(feature = "app")]
    pub fn matrix(&self, name: &'static str, value: Mat4) -> &Self {
        // SAFETY: sixteen floats for a mat4.
        unsafe {
            self.gl.uniform_matrix_4_f32_slice(self.location(name).as_ref(), false, value.as_ref())
        };
        self
    }

    #[cfg(feature = "app")]
    pub fn sampler(&self, name: &'static str, unit: u32) -> &Self {
        // SAFETY: one integer for a sampler.
        unsafe { self.gl.uniform_1_i32(self.location(name).as_ref(), unit as i32) };
        self
    }

    fn location(&self, name: &'static str) -> Option<glow::UniformLocation> {
        // SAFETY: a plain query.
        let look_up = || unsafe { self.gl.get_uniform_location(self.program, name) };
        *self.locations.borrow_mut().entry(name).or_insert_with(look_up)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is ours.
        unsafe { self.gl.delete_program(self.program) }
    }
}
