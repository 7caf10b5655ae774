//! Shading a cloud by its depths, as Potree's eye-dome lighting does. The points are drawn on a sheet of
//! their own, which is then shaded as it is copied into the picture.

use glam::{Vec2, Vec4};

use super::points::HAZE;
use crate::gl::{Gl, GlError, Pipeline, Program, Target, VertexBuffer};

/// The neighbours are this share of the picture's height away.
const REACH: f32 = 1.0 / 360.0;
/// How strongly they darken. A photograph's colours already show most of the shapes.
const GREY_STRENGTH: f32 = 11.0;
const PHOTOGRAPH_STRENGTH: f32 = 3.0;

pub struct Relief {
    gl: Gl,
    program: Program,
    triangle: VertexBuffer,
    sheet: Option<Target>,
    strength: f32,
}

impl Relief {
    pub fn new(gl: &Gl, is_photographed: bool) -> Result<Self, GlError> {
        let program = Program::new(gl, include_str!("../../../shaders/relief.glsl"), &[])?;
        let mut triangle = VertexBuffer::new(gl, &[2])?;
        triangle.upload(&[Vec2::NEG_ONE, Vec2::new(3.0, -1.0), Vec2::new(-1.0, 3.0)])?;
        let strength = if is_photographed { PHOTOGRAPH_STRENGTH } else { GREY_STRENGTH };
        Ok(Self { gl: gl.clone(), program, triangle, sheet: None, strength })
    }

    /// Shades what `draw_points` draws, and leaves it with its depths on `canvas`, or on the window.
    pub fn draw(
        &mut self,
        pipeline: Pipeline,
        canvas: Option<&Target>,
        draw_points: impl FnOnce(),
    ) -> Result<(), GlError> {
        let size = pipeline.viewport.1.as_uvec2();
        let kept = self.sheet.take().filter(|sheet| sheet.size == size);
        let sheet = self.sheet.insert(kept.map_or_else(|| Target::readable(&self.gl, size), Ok)?);
        Target::clear_depth(&self.gl, Some(sheet));
        draw_points();
        Target::bind_either(&self.gl, canvas);
        pipeline.apply(&self.gl);
        sheet.bind_textures();
        let reach = (REACH * size.y as f32).round().max(1.0);
        let numbers = Vec4::from((size.as_vec2() - 1.0, reach, self.strength));
        let program = self.program.bind().sampler("colours", 0).sampler("depths", 1);
        program.vector("last_reach_strength", numbers).vector("backdrop", HAZE.extend(1.0));
        self.triangle.draw_all();
        Ok(())
    }
}
