//! Drawing: the level, its light, the figure, the camera and the overlays.

pub mod camera;
pub mod diagrams;
pub mod figure;
pub mod light;
pub mod marks;
pub mod palette;
pub mod pictures;
pub mod scene;
pub mod scenery;
pub mod sketch;

use glam::{DVec3, IVec2, UVec2};

use crate::gl::{Blend, Gl, GlError, Mesh, Pipeline, Program, Target};
use crate::stream::World;
use camera::{Camera, View};
use figure::Figure;
use scene::{Scene, Staging};
use sketch::{SKETCH_LAYOUT, Sketch};

const SAMPLES: i32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    /// Two thirds of the pixels each way.
    Low,
    Medium,
    /// Smoothed edges.
    High,
}

pub const QUALITIES: [(&str, Quality); 3] =
    [("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];

/// The camera and the figure, which follow the body from frame to frame.
pub struct Follower {
    pub camera: Camera,
    figure: Figure,
}

impl Follower {
    pub fn new(world: &World) -> Self {
        Self {
            camera: Camera::new(world.game.facing),
            figure: Figure::new(world.feet(), world.game.facing),
        }
    }

    /// After the body was put somewhere else, facing `yaw`.
    pub fn cut(&mut self, world: &World, yaw: f64) {
        self.camera.cut();
        (self.camera.yaw, self.figure) = (yaw, Figure::new(world.feet(), yaw));
    }

    /// A frame of the body at `feet`, `seconds` after the last.
    pub fn frame(
        &mut self,
        world: &World,
        scene: &Scene,
        feet: DVec3,
        size: UVec2,
        seconds: f64,
    ) -> Frame {
        let view = self.camera.follow(world, feet, f64::from(size.x) / f64::from(size.y), seconds);
        let light = scene.lightmap.as_ref().and_then(|(lightmap, _)| {
            lightmap.light_under(feet + DVec3::Y * world.settings().step)
        });
        self.figure.follow(world, feet, light, seconds);
        let mut frame = Frame::new(view, world);
        let opacity = Figure::opacity(world, self.camera.arm());
        // A fading figure lays down its depth first, or its insides would show.
        frame.figure_passes =
            if opacity < 1.0 { &[Blend::DepthOnly, Blend::Over] } else { &[Blend::Opaque] };
        self.figure.draw_shadow(world, &mut frame.marks);
        if opacity > 0.0 {
            self.figure.draw(world, opacity, &mut frame.figure);
        }
        frame
    }
}

/// All that one picture needs.
pub struct Frame {
    pub view: View,
    /// Overlays, blended over the level.
    pub marks: Sketch,
    pub lit: bool,
    /// Leave out everything above this height.
    pub cutaway: Option<f64>,
    /// The share of the width, from the left, that something else will cover.
    pub covered: f32,
    offsets: Vec<Option<DVec3>>,
    figure: Sketch,
    figure_passes: &'static [Blend],
}

impl Frame {
    /// The level alone.
    pub fn new(view: View, world: &World) -> Self {
        let (marks, figure) = (Sketch::new(view.eye), Sketch::new(view.eye));
        Self {
            view,
            marks,
            lit: true,
            cutaway: None,
            covered: 0.0,
            offsets: world.offsets(),
            figure,
            figure_passes: &[],
        }
    }
}

pub struct Renderer {
    gl: Gl,
    program: Program,
    mesh: Mesh,
    /// Where the picture is drawn, and where its samples are then joined if it has several.
    targets: Option<(Target, Option<Target>)>,
}

impl Renderer {
    pub fn new(gl: &Gl) -> Result<Self, GlError> {
        let program = Program::new(gl, include_str!("../../shaders/sketch.glsl"), &[])?;
        Ok(Self { gl: gl.clone(), program, mesh: Mesh::new(gl, &SKETCH_LAYOUT)?, targets: None })
    }

    /// Draws a frame over the whole of `onto`, or of the window, and leaves that bound.
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        frame: &Frame,
        quality: Quality,
        onto: Option<&Target>,
        size: UVec2,
    ) -> Result<(), GlError> {
        let inner = if quality == Quality::Low { (size * 2 / 3).max(UVec2::ONE) } else { size };
        let (target, resolved) = self.take_targets(inner, quality == Quality::High)?;
        let skipped =
            IVec2::X * (frame.covered * inner.x as f32 - 1.0).clamp(0.0, inner.x as f32) as i32;
        let pipeline = Pipeline {
            scissor: Some((skipped, inner.as_ivec2() - skipped)),
            ..Pipeline::filling(inner.as_ivec2())
        };
        let staging = Staging { offsets: &frame.offsets, lit: frame.lit, cutaway: frame.cutaway };
        target.clear_depth();
        scene.draw_opaque(&frame.view, pipeline, &staging);
        self.draw_sketch(&frame.marks, &frame.view, Pipeline { blend: Blend::Over, ..pipeline });
        for &blend in frame.figure_passes {
            self.draw_sketch(
                &frame.figure,
                &frame.view,
                Pipeline { blend, front: Some(glow::CCW), ..pipeline },
            );
        }
        scene.draw_translucent(&frame.view, pipeline, &staging);
        resolved.iter().for_each(|resolved| target.copy_to(Some(resolved), inner, frame.covered));
        resolved.as_ref().unwrap_or(&target).copy_to(onto, size, frame.covered);
        self.targets = Some((target, resolved));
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

    fn draw_sketch(&mut self, sketch: &Sketch, view: &View, pipeline: Pipeline) {
        pipeline.apply(&self.gl);
        self.program.bind().matrix("view_projection", view.matrix);
        self.mesh.upload(&sketch.vertices);
        self.mesh.draw_all();
    }
}
