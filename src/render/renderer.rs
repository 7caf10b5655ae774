//! Drawing a frame.

use glam::{IVec2, UVec2};

use super::camera::View;
use super::cloud::CloudPicture;
use super::crowd::Dolls;
use super::frame::{Frame, Quality};
use super::scene::LevelPicture;
use super::sketch::{SKETCH_LAYOUT, Sketch};
use crate::gl::{self, Blend, Gl, GlError, Pipeline, Program, Target, VertexBuffer};

const SAMPLES: i32 = 4;

pub struct Renderer {
    gl: Gl,
    program: Program,
    mesh: VertexBuffer,
    dolls: Dolls,
    /// Where the picture is drawn, and where its samples are then joined if it has several.
    targets: Option<(Target, Option<Target>)>,
}

impl Renderer {
    pub fn new(gl: &Gl) -> Result<Self, GlError> {
        let program = Program::new(gl, include_str!("../../shaders/sketch.glsl"), &[])?;
        Ok(Self {
            gl: gl.clone(),
            program,
            mesh: VertexBuffer::new(gl, &SKETCH_LAYOUT)?,
            dolls: Dolls::new(gl)?,
            targets: None,
        })
    }

    /// Draws a frame over the whole of `onto`, or of the window, and leaves that bound.
    pub fn draw(
        &mut self,
        level: &mut LevelPicture,
        frame: &Frame,
        quality: Quality,
        onto: Option<&Target>,
        size: UVec2,
    ) -> Result<(), GlError> {
        let inner = if quality == Quality::Low { (size * 2 / 3).max(UVec2::ONE) } else { size };
        let inner = level.cloud.as_mut().map_or(inner, |cloud| cloud.begin(&frame.view, inner));
        let smooth =
            quality == Quality::High && !level.cloud.as_ref().is_some_and(CloudPicture::is_blended);
        // With software OpenGL, copying a picture costs a tenth of drawing it, so the copy is skipped
        // where possible.
        let is_direct = inner == size && !smooth;
        let targets = (!is_direct).then(|| self.take_targets(inner, smooth)).transpose()?;
        let canvas = targets.as_ref().map(|targets| &targets.0).or(onto);
        let skipped =
            IVec2::X * (frame.covered * inner.x as f32 - 1.0).clamp(0.0, inner.x as f32) as i32;
        let pipeline = Pipeline {
            scissor: Some((skipped, inner.as_ivec2() - skipped)),
            ..Pipeline::filling(inner.as_ivec2())
        };
        Target::clear_depth(&self.gl, canvas);
        if let Some(corners) = frame.masked {
            // A pixel is spared on each side, since a smaller picture is stretched.
            let [min, max] = corners.map(|corner| (corner * inner.as_vec2()).round().as_ivec2());
            Target::mask(&self.gl, (IVec2::new(min.x, inner.y as i32 - max.y) + 1, max - min - 2));
        }
        level.draw_solid(frame, quality, pipeline)?;
        frame.crowd.iter().for_each(|crowd| self.dolls.draw(crowd, &frame.view, pipeline));
        let over = Pipeline { blend: Blend::Over, ..pipeline };
        // A whole figure hides the overlays behind it, and a fading one must not.
        let is_whole = frame.figure_opacity == 1.0;
        // Splats are blended over a whole figure, and a fading one over them.
        let is_cloud_late = is_whole && level.cloud.as_ref().is_some_and(CloudPicture::is_blended);
        if let Some(cloud) = level.cloud.as_mut().filter(|_| !is_cloud_late) {
            cloud.draw(frame, pipeline, canvas)?;
        }
        if !is_whole {
            self.draw_sketch(&frame.marks, &frame.view, over)?;
        }
        // A fading figure lays down its depth first, or its insides would show.
        let passes: &[_] =
            if is_whole { &[Blend::Opaque] } else { &[Blend::DepthOnly, Blend::Over] };
        self.draw_figure(frame, pipeline, passes)?;
        if let Some(cloud) = level.cloud.as_mut().filter(|_| is_cloud_late) {
            cloud.draw(frame, pipeline, canvas)?;
        }
        if is_whole {
            self.draw_sketch(&frame.marks, &frame.view, over)?;
        }
        level.draw_see_through(frame, quality, pipeline);
        if frame.figure_shows_through || !frame.unhidden.vertices.is_empty() {
            pipeline.apply(&self.gl);
            Target::clear_depth(&self.gl, canvas);
            self.draw_sketch(&frame.unhidden, &frame.view, over)?;
        }
        // Blended over itself, the figure changes only where it was hidden.
        if frame.figure_shows_through {
            self.draw_figure(frame, pipeline, &[Blend::DepthOnly, Blend::Faint])?;
        }
        gl::checked(&self.gl, "drawing the picture", || {
            let Some((target, resolved)) = &targets else { return };
            resolved
                .iter()
                .for_each(|resolved| target.copy_to(Some(resolved), inner, frame.covered));
            resolved.as_ref().unwrap_or(target).copy_to(onto, size, frame.covered);
        })?;
        self.targets = targets;
        Ok(())
    }

    fn take_targets(
        &mut self,
        size: UVec2,
        smooth: bool,
    ) -> Result<(Target, Option<Target>), GlError> {
        match self
            .targets
            .take()
            .filter(|(target, resolved)| target.size == size && resolved.is_some() == smooth)
        {
            Some(targets) => Ok(targets),
            None if smooth => Ok((
                Target::colour(&self.gl, size, SAMPLES)?,
                Some(Target::colour(&self.gl, size, 0)?),
            )),
            None => Ok((Target::colour(&self.gl, size, 0)?, None)),
        }
    }

    fn draw_figure(
        &mut self,
        frame: &Frame,
        pipeline: Pipeline,
        passes: &[Blend],
    ) -> Result<(), GlError> {
        passes.iter().try_for_each(|&blend| {
            let pipeline = Pipeline { blend, front: Some(glow::CCW), ..pipeline };
            self.draw_sketch(&frame.figure, &frame.view, pipeline)
        })
    }

    fn draw_sketch(
        &mut self,
        sketch: &Sketch,
        view: &View,
        pipeline: Pipeline,
    ) -> Result<(), GlError> {
        pipeline.apply(&self.gl);
        self.program.bind().matrix("view_projection", view.matrix);
        self.mesh.upload(&sketch.vertices)?;
        self.mesh.draw_all();
        Ok(())
    }
}
