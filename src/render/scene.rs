//! The level on the GPU.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};

use super::camera::{FAR, View};
use super::light;
use super::light::Lightmap;
use super::scenery::{Batch, Scenery, VERTEX_LAYOUT, Vertex};
use crate::formats::{Finish, Wrap};
use crate::gl::{Blend, Gl, GlError, Mesh, Pipeline, Program, Texture};
use crate::walk::part::Part;

/// Huge triangles are cut again when the eye has moved this many metres.
const ANCHOR_STRIDE: f64 = 200.0;

/// Which of the two sources a program is made of, and with which switches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ProgramKind {
    /// A bit for each of `SWITCHES`.
    Level(u16),
    Sky,
    Backdrop,
}

const SWITCHES: [&str; 11] = [
    "ONE_SIDED",
    "IMAGE",
    "MODEL",
    "COLOURED",
    "CUTOUT",
    "TRANSLUCENT",
    "CUTAWAY",
    "PRELIT",
    "LIT",
    "GLOW",
    "GLOW_IMAGE",
];

impl ProgramKind {
    fn compile(self, gl: &Gl) -> Result<Program, GlError> {
        let sky = include_str!("../../shaders/sky.glsl");
        match self {
            Self::Level(bits) => {
                let on = SWITCHES.iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 != 0);
                let defines = Vec::from_iter(on.map(|(name, _)| *name));
                Program::new(gl, include_str!("../../shaders/scene.glsl"), &defines)
            }
            Self::Sky => Program::new(gl, sky, &[]),
            Self::Backdrop => Program::new(gl, sky, &["BACKDROP"]),
        }
    }
}

/// What a frame asks of every surface.
#[derive(Clone, Copy, Default)]
struct Manner {
    lit: bool,
    cutaway: bool,
    grid: bool,
}

/// What the level looks like in one frame.
pub struct Showing<'a> {
    /// Where each model is; `None` if it is not there.
    pub parts: &'a [Option<Part>],
    pub lit: bool,
    /// Leave out everything above this height.
    pub cutaway: Option<f64>,
}

pub struct LevelPicture {
    pub scenery: Arc<Scenery>,
    pub lightmap: Option<(Lightmap, Texture)>,
    /// Draw a grid of metres on a mesh's untextured surfaces.
    pub grid: bool,
    gl: Gl,
    /// Each is compiled when it is first needed, and only once.
    programs: HashMap<ProgramKind, Result<Program, GlError>>,
    textures: Vec<Texture>,
    fixed: (Vec<Batch>, Mesh),
    huge: (Vec<Batch>, Mesh),
    anchor: DVec3,
    backdrop: Mesh,
}

impl LevelPicture {
    pub fn new(
        gl: &Gl,
        scenery: Arc<Scenery>,
        (batches, vertices): (Vec<Batch>, Vec<Vertex>),
    ) -> Result<Self, GlError> {
        let textures = scenery
            .images
            .iter()
            .map(|levels| Texture::new(gl, &Vec::from_iter(levels.iter().map(Arc::as_ref))));
        let (mut mesh, mut backdrop) = (Mesh::new(gl, &VERTEX_LAYOUT)?, Mesh::new(gl, &[3])?);
        mesh.upload(&vertices)?;
        backdrop.upload(&[[-1.0_f32, -1.0, 0.0], [3.0, -1.0, 0.0], [-1.0, 3.0, 0.0]])?;
        Ok(Self {
            gl: gl.clone(),
            programs: HashMap::new(),
            textures: textures.collect::<Result<_, _>>()?,
            lightmap: None,
            grid: false,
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
    pub fn draw_solid(
        &mut self,
        view: &View,
        pipeline: Pipeline,
        showing: &Showing,
    ) -> Result<(), GlError> {
        if self.anchor.distance(view.eye) > ANCHOR_STRIDE {
            let (batches, vertices) = self.scenery.batches_around(view.eye, FAR + ANCHOR_STRIDE);
            self.huge.0.clear();
            self.huge.1.upload(&vertices)?;
            self.huge.0 = batches;
            self.anchor = view.eye;
        }
        self.compile_programs(self.manner(showing))?;
        self.draw_batches(view, pipeline, showing, false);
        pipeline.apply(&self.gl);
        self.bind(ProgramKind::Backdrop, view);
        self.backdrop.draw_all();
        Ok(())
    }

    pub fn draw_see_through(&self, view: &View, pipeline: Pipeline, showing: &Showing) {
        self.draw_batches(view, Pipeline { blend: Blend::Over, ..pipeline }, showing, true);
    }

    fn draw_batches(&self, view: &View, pipeline: Pipeline, showing: &Showing, translucent: bool) {
        let materials = &self.scenery.stage.level.materials;
        let all = [&self.fixed, &self.huge]
            .into_iter()
            .flat_map(|(batches, mesh)| batches.iter().map(move |batch| (batch, mesh)));
        let mut visible: Vec<_> = all
            .filter(|(batch, _)| {
                (materials[batch.material].finish == Finish::Translucent) == translucent
            })
            .filter_map(|(batch, mesh)| {
                let part = showing.parts[batch.model]?;
                let bounds = part.bounds_to_world(batch.bounds);
                let distance =
                    bounds.distance_to(view.eye) + bounds.centre().distance(view.eye) / 4.0;
                view.sees(bounds).then_some((
                    if translucent { -distance } else { distance },
                    batch,
                    mesh,
                    part,
                ))
            })
            .collect();
        visible.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.lightmap.iter().for_each(|(_, texture)| texture.bind(1));
        let (manner, mut bound) = (self.manner(showing), None);
        for (_, batch, mesh, part) in visible {
            let Some(shader) = self.shader_for(batch, manner) else { continue };
            let Some(Ok(program)) = self.programs.get(&shader) else { continue };
            let culled = batch.one_sided && !manner.cutaway;
            if bound.replace((shader, culled)) != Some((shader, culled)) {
                Pipeline { front: culled.then_some(glow::CCW), ..pipeline }.apply(&self.gl);
                self.bind(shader, view);
            }
            let origin = (part.to_world(batch.origin) - view.eye)
                .extend(showing.cutaway.unwrap_or(0.0) - view.eye.y);
            let turn = part.turn().unwrap_or(DVec2::X).as_vec2().extend(0.0).extend(0.0);
            program.vector("origin", origin.as_vec4()).vector("turn", turn);
            self.bind_material(program, batch.material);
            mesh.draw(batch.vertices.clone());
        }
    }

    fn manner(&self, showing: &Showing) -> Manner {
        let cutaway = showing.cutaway.is_some();
        Manner { lit: showing.lit && self.lightmap.is_some() && !cutaway, cutaway, grid: self.grid }
    }

    fn compile_programs(&mut self, manner: Manner) -> Result<(), GlError> {
        let batches = self.fixed.0.iter().chain(&self.huge.0);
        let kinds = Vec::from_iter(batches.filter_map(|batch| self.shader_for(batch, manner)));
        for kind in kinds.into_iter().chain([ProgramKind::Backdrop]) {
            let program = self.programs.entry(kind).or_insert_with(|| kind.compile(&self.gl));
            program.as_ref().map_err(GlError::clone)?;
        }
        Ok(())
    }

    fn shader_for(&self, batch: &Batch, manner: Manner) -> Option<ProgramKind> {
        let material = &self.scenery.stage.level.materials[batch.material];
        let (look, finish) = (&self.scenery.looks[batch.material], material.finish);
        if finish == Finish::Sky {
            return (!manner.cutaway).then_some(ProgramKind::Sky);
        }
        let prelit = material.prelit || (finish == Finish::Glowing && !manner.cutaway);
        let glows = material.glow != Vec3::ZERO;
        let switches: [bool; SWITCHES.len()] = [
            batch.one_sided && !manner.cutaway,
            if look.bare { manner.grid } else { look.image > 0 || look.glow_image.is_none() },
            look.bare && !prelit && !manner.cutaway,
            batch.coloured,
            finish == Finish::Cutout || (finish == Finish::Translucent && manner.cutaway),
            finish == Finish::Translucent && !manner.cutaway,
            manner.cutaway,
            prelit,
            manner.lit && material.takes_light(),
            glows,
            glows && look.glow_image.is_some(),
        ];
        Some(ProgramKind::Level(switches.iter().rfold(0, |bits, &on| bits << 1 | u16::from(on))))
    }

    fn bind_material(&self, program: &Program, number: usize) {
        let (material, look) =
            (&self.scenery.stage.level.materials[number], &self.scenery.looks[number]);
        program
            .vector("tint", look.tint)
            .vector("glow_and_cutoff", material.glow.extend(material.cutoff));
        let sampling = if look.bare { Default::default() } else { material.sampling };
        let wrap = sampling.wrap.map(|wrap| match wrap {
            Wrap::Repeat => glow::REPEAT,
            Wrap::Mirror => glow::MIRRORED_REPEAT,
            Wrap::Clamp => glow::CLAMP_TO_EDGE,
        });
        let magnify = if sampling.blocky { glow::NEAREST } else { glow::LINEAR };
        look.glow_image.inspect(|&image| self.textures[image].bind_sampled(2, wrap, magnify));
        self.textures[look.image].bind_sampled(0, wrap, magnify);
    }

    fn bind(&self, shader: ProgramKind, view: &View) {
        let Some(Ok(program)) = self.programs.get(&shader) else { return };
        let sun = light::daylight(&self.scenery.stage.level).towards_sun.as_vec3().extend(0.0);
        program
            .bind()
            .matrix("view_projection", view.matrix)
            .vector("towards_sun", sun)
            .vector(
                "light_texel",
                self.scenery.atlas.size.as_vec2().recip().extend(0.0).extend(0.0),
            )
            .sampler("image", 0)
            .sampler("lightmap", 1)
            .sampler("glow_image", 2);
    }
}
