//! The level on the GPU.

use std::sync::Arc;

use glam::DVec3;

use super::camera::{FAR, View};
use super::light::{self, Lightmap};
use super::scenery::{Batch, Scenery, VERTEX_LAYOUT, Vertex};
use crate::geometry::Bounds;
use crate::gl::{Blend, Gl, GlError, Mesh, Pipeline, Program, Texture};
use crate::level::Finish;

/// Huge triangles are cut again when the eye has moved this many metres.
const ANCHOR_STRIDE: f64 = 200.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shader {
    Plain,
    PlainCutout,
    Lit,
    LitCutout,
    Glowing,
    Translucent,
    Cutaway,
    Sky,
    Backdrop,
}

/// What the level looks like in one frame.
pub struct Staging<'a> {
    /// Where each model is; `None` if it is not there.
    pub offsets: &'a [Option<DVec3>],
    pub lit: bool,
    /// Leave out everything above this height.
    pub cutaway: Option<f64>,
}

pub struct Scene {
    pub scenery: Arc<Scenery>,
    pub lightmap: Option<(Lightmap, Texture)>,
    gl: Gl,
    programs: Vec<Program>,
    textures: Vec<Texture>,
    fixed: (Vec<Batch>, Mesh),
    huge: (Vec<Batch>, Mesh),
    anchor: DVec3,
    backdrop: Mesh,
}

impl Scene {
    pub fn new(
        gl: &Gl,
        scenery: Arc<Scenery>,
        (batches, vertices): (Vec<Batch>, Vec<Vertex>),
    ) -> Result<Self, GlError> {
        let (scene, sky) =
            (include_str!("../../shaders/scene.glsl"), include_str!("../../shaders/sky.glsl"));
        let sources: [(&str, &[&str]); 9] = [
            (scene, &[]),
            (scene, &["CUTOUT"]),
            (scene, &["LIT"]),
            (scene, &["LIT", "CUTOUT"]),
            (scene, &["GLOWING"]),
            (scene, &["TRANSLUCENT"]),
            (scene, &["CUTAWAY"]),
            (sky, &[]),
            (sky, &["BACKDROP"]),
        ];
        let programs = sources
            .into_iter()
            .map(|(source, defines)| Program::new(gl, source, defines))
            .collect::<Result<_, _>>()?;
        let textures = scenery
            .images
            .iter()
            .map(|levels| Texture::new(gl, &Vec::from_iter(levels.iter().map(Arc::as_ref))));
        let (mut mesh, mut backdrop) = (Mesh::new(gl, &VERTEX_LAYOUT)?, Mesh::new(gl, &[3])?);
        mesh.upload(&vertices);
        backdrop.upload(&[[-1.0_f32, -1.0, 0.0], [3.0, -1.0, 0.0], [-1.0, 3.0, 0.0]]);
        Ok(Self {
            gl: gl.clone(),
            programs,
            textures: textures.collect::<Result<_, _>>()?,
            lightmap: None,
            fixed: (batches, mesh),
            huge: (Vec::new(), Mesh::new(gl, &VERTEX_LAYOUT)?),
            anchor: DVec3::INFINITY,
            backdrop,
            scenery,
        })
    }

    pub fn set_lightmap(&mut self, lightmap: Lightmap) -> Result<(), GlError> {
        let texture = Texture::new(&self.gl, &[&lightmap.image])?;
        self.lightmap = Some((lightmap, texture));
        Ok(())
    }

    /// Draws the opaque things, nearest first so that hidden pixels are not shaded, and then the sky.
    pub fn draw_opaque(&mut self, view: &View, pipeline: Pipeline, staging: &Staging) {
        if self.anchor.distance(view.eye) > ANCHOR_STRIDE {
            self.anchor = view.eye;
            let (batches, vertices) = self.scenery.batches_around(view.eye, FAR + ANCHOR_STRIDE);
            self.huge.0 = batches;
            self.huge.1.upload(&vertices);
        }
        self.draw_batches(view, pipeline, staging, false);
        pipeline.apply(&self.gl);
        self.bind(Shader::Backdrop, view);
        self.backdrop.draw_all();
    }

    pub fn draw_translucent(&self, view: &View, pipeline: Pipeline, staging: &Staging) {
        self.draw_batches(view, Pipeline { blend: Blend::Over, ..pipeline }, staging, true);
    }

    fn draw_batches(&self, view: &View, pipeline: Pipeline, staging: &Staging, translucent: bool) {
        let materials = &self.scenery.stage.level.materials;
        let all = [&self.fixed, &self.huge]
            .into_iter()
            .flat_map(|(batches, mesh)| batches.iter().map(move |batch| (batch, mesh)));
        let mut visible: Vec<_> = all
            .filter(|(batch, _)| {
                (materials[batch.material].finish == Finish::Translucent) == translucent
            })
            .filter_map(|(batch, mesh)| {
                let offset = staging.offsets[batch.model]?;
                let bounds: Bounds = batch.bounds.shifted(offset);
                let distance =
                    bounds.distance_to(view.eye) + bounds.centre().distance(view.eye) / 4.0;
                view.sees(bounds).then_some((
                    if translucent { -distance } else { distance },
                    batch,
                    mesh,
                    offset,
                ))
            })
            .collect();
        visible.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.lightmap.iter().for_each(|(_, texture)| texture.bind(1));
        let mut bound = None;
        for (_, batch, mesh, offset) in visible {
            let material = &materials[batch.material];
            let Some(shader) = self.shader_for(material.finish, staging) else { continue };
            let culled = batch.one_sided && shader != Shader::Cutaway;
            if bound.replace((shader, culled)) != Some((shader, culled)) {
                Pipeline { front: culled.then_some(glow::CCW), ..pipeline }.apply(&self.gl);
                self.bind(shader, view);
            }
            let origin = (batch.origin + offset - view.eye)
                .extend(staging.cutaway.unwrap_or(0.0) - view.eye.y);
            self.programs[shader as usize]
                .vector("origin", origin.as_vec4())
                .vector("tint", self.scenery.tints[batch.material]);
            self.textures[self.scenery.image_of[batch.material]].bind(0);
            mesh.draw(batch.vertices.clone());
        }
    }

    fn shader_for(&self, finish: Finish, staging: &Staging) -> Option<Shader> {
        let lit = staging.lit && self.lightmap.is_some();
        Some(match finish {
            Finish::Sky if staging.cutaway.is_some() => return None,
            _ if staging.cutaway.is_some() => Shader::Cutaway,
            Finish::Matte if lit => Shader::Lit,
            Finish::Cutout if lit => Shader::LitCutout,
            Finish::Matte => Shader::Plain,
            Finish::Translucent => Shader::Translucent,
            Finish::Cutout => Shader::PlainCutout,
            Finish::Glowing => Shader::Glowing,
            Finish::Sky => Shader::Sky,
        })
    }

    fn bind(&self, shader: Shader, view: &View) -> &Program {
        let sun = light::daylight(&self.scenery.stage.level).towards_sun.as_vec3().extend(0.0);
        let program = self.programs[shader as usize].bind();
        program
            .matrix("view_projection", view.matrix)
            .vector("towards_sun", sun)
            .sampler("image", 0)
            .sampler("lightmap", 1)
    }
}
