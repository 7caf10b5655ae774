//! The level on the GPU.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec4};

use super::camera::{FAR, View};
use super::cloud::CloudPicture;
use super::frame::{Frame, Quality};
use super::level_light::{LevelLight, texture_of};
use super::light;
use super::scenery::{Batch, Batches, Mipmaps, Scenery, VERTEX_LAYOUT};
use crate::formats::material::MapLayout;
use crate::formats::{Finish, Format, GAMMA, Sampling, Wrap};
use crate::gl::{Blend, Gl, GlError, IndexedMesh, Pipeline, Program, Texture, VertexBuffer};

/// Huge triangles are cut again when the eye has moved this many metres.
const ANCHOR_STRIDE: f64 = 200.0;
/// A face that is pressed on shows for this many metres around the body.
const PRESS_RANGE: f64 = 1.6;
const GLASS_ROUGHNESS: f32 = 0.15;
/// A surface this rough has no gloss to speak of.
const MATTE: f32 = 0.75;
/// The uniforms of the glow and of each detail map, in the order of their texture units from 2.
const MAP_UNIFORMS: [[&str; 3]; 4] = [
    ["glow_image", "glow_u", "glow_v"],
    ["normal_map", "normal_u", "normal_v"],
    ["roughness_map", "roughness_u", "roughness_v"],
    ["occlusion_map", "occlusion_u", "occlusion_v"],
];
/// The uniforms of the lamps nearest the eye. Only those lamps make highlights.
const LAMP_UNIFORMS: [&str; 3] = ["lamps[0]", "lamps[1]", "lamps[2]"];

/// Which of the two sources a program is made of, and with which switches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ProgramKind {
    /// A bit for each of `SWITCHES`.
    Level(u32),
    Sky,
    Backdrop,
}

const SWITCHES: [&str; 19] = [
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
    "SMOOTH",
    "PROBED",
    "BACKS",
    "GLOSS",
    "NORMAL_MAP",
    "ROUGHNESS_MAP",
    "OCCLUSION_MAP",
    "TONED",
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
struct ShaderOptions {
    lit: bool,
    cutaway: bool,
    grid: bool,
    glossy: bool,
    /// Draw only the back faces, which are otherwise culled.
    backs: bool,
}

struct Uploaded {
    batches: Vec<Batch>,
    mesh: IndexedMesh,
}

impl Uploaded {
    fn new(gl: &Gl, Batches { list, vertices, indices }: Batches) -> Result<Self, GlError> {
        Ok(Self { batches: list, mesh: IndexedMesh::new(gl, &VERTEX_LAYOUT, &vertices, &indices)? })
    }
}

pub struct LevelPicture {
    pub scenery: Arc<Scenery>,
    pub light: LevelLight,
    /// Draw a grid of metres on a mesh's untextured surfaces.
    pub grid: bool,
    /// In stops, beyond what suits the level.
    pub exposure: f32,
    pub cloud: Option<CloudPicture>,
    gl: Gl,
    /// Each is compiled when it is first needed, and only once.
    programs: HashMap<ProgramKind, Result<Program, GlError>>,
    textures: Vec<Texture>,
    fixed: Uploaded,
    huge: Uploaded,
    anchor: DVec3,
    near_lamps: [Vec4; LAMP_UNIFORMS.len()],
    backdrop: VertexBuffer,
}

impl LevelPicture {
    pub fn new(
        gl: &Gl,
        scenery: Arc<Scenery>,
        batches: Batches,
        images: Vec<Mipmaps>,
    ) -> Result<Self, GlError> {
        let textures = images.into_iter().map(|levels| texture_of(gl, levels));
        let mut backdrop = VertexBuffer::new(gl, &[3])?;
        backdrop.upload(&[[-1.0_f32, -1.0, 0.0], [3.0, -1.0, 0.0], [-1.0, 3.0, 0.0]])?;
        Ok(Self {
            gl: gl.clone(),
            programs: HashMap::new(),
            textures: textures.collect::<Result<_, _>>()?,
            light: LevelLight::new(gl, scenery.clone()),
            grid: false,
            exposure: 0.0,
            fixed: Uploaded::new(gl, batches)?,
            huge: Uploaded::new(gl, Batches::default())?,
            cloud: scenery
                .blobs
                .clone()
                .map(|blobs| CloudPicture::new(gl, blobs, crate::gl::is_software(gl)))
                .transpose()?,
            anchor: DVec3::INFINITY,
            near_lamps: Default::default(),
            backdrop,
            scenery,
        })
    }

    /// Draws the opaque things, nearest first so that hidden pixels are not shaded, and then the sky.
    pub fn draw_solid(
        &mut self,
        frame: &Frame,
        quality: Quality,
        pipeline: Pipeline,
    ) -> Result<(), GlError> {
        let view = &frame.view;
        self.light.show(*view);
        if self.anchor.distance(view.eye) > ANCHOR_STRIDE {
            self.huge = Uploaded::new(
                &self.gl,
                Batches::around(&self.scenery, view.eye, FAR + ANCHOR_STRIDE),
            )?;
            self.anchor = view.eye;
        }
        let shading = self.shader_options(frame, quality);
        self.find_near_lamps(view.eye);
        self.compile_programs(shading)?;
        self.draw_batches(frame, pipeline, shading);
        if frame.pressed.is_some() && !shading.cutaway {
            self.compile_programs(ShaderOptions { backs: true, ..shading })?;
        }
        // Points bring a dark backdrop of their own, because the sky would glare through their gaps.
        if self.cloud.as_ref().is_none_or(CloudPicture::is_blended) {
            pipeline.apply(&self.gl);
            self.bind(ProgramKind::Backdrop, view);
            self.backdrop.draw_all();
        }
        Ok(())
    }

    pub fn draw_see_through(&self, frame: &Frame, quality: Quality, pipeline: Pipeline) {
        let (over, shading) =
            (Pipeline { blend: Blend::Over, ..pipeline }, self.shader_options(frame, quality));
        if frame.pressed.is_some() && !shading.cutaway {
            self.draw_batches(frame, over, ShaderOptions { backs: true, ..shading });
        }
        self.draw_batches(frame, over, shading);
    }

    fn draw_batches(&self, frame: &Frame, pipeline: Pipeline, shading: ShaderOptions) {
        let view = &frame.view;
        let (translucent, pressed) =
            (pipeline.blend == Blend::Over, frame.pressed.unwrap_or(view.eye));
        let materials = &self.scenery.stage.level.materials;
        let all = [&self.fixed, &self.huge]
            .into_iter()
            .flat_map(|Uploaded { batches, mesh }| batches.iter().map(move |batch| (batch, mesh)));
        let mut visible: Vec<_> = all
            .filter(|(batch, _)| {
                if shading.backs {
                    batch.bounds.distance_to(pressed) < PRESS_RANGE
                } else {
                    (materials[batch.material].finish == Finish::Translucent) == translucent
                }
            })
            .filter_map(|(batch, mesh)| {
                let part = frame.parts[batch.model]?;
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
        self.light.lightmap.iter().for_each(|(_, texture)| texture.bind(1));
        let mut bound = None;
        for (_, batch, mesh, part) in visible {
            let Some(shader) = self.shader_for(batch, shading) else { continue };
            let Some(Ok(program)) = self.programs.get(&shader) else { continue };
            let culled = batch.one_sided && !shading.cutaway;
            if bound.replace((shader, culled)) != Some((shader, culled)) {
                let front = if shading.backs { glow::CW } else { glow::CCW };
                Pipeline { front: culled.then_some(front), ..pipeline }.apply(&self.gl);
                self.bind(shader, view);
                program.vector("pressed", (pressed - view.eye).extend(PRESS_RANGE).as_vec4());
            }
            let origin = (part.to_world(batch.origin) - view.eye)
                .extend(frame.cutaway.unwrap_or(0.0) - view.eye.y);
            let turn = part.turn().unwrap_or(DVec2::X).as_vec2().extend(0.0).extend(0.0);
            program.vector("origin", origin.as_vec4()).vector("turn", turn);
            self.bind_material(program, batch.material, shading);
            mesh.draw(batch.indices.clone());
        }
    }

    fn shader_options(&self, frame: &Frame, quality: Quality) -> ShaderOptions {
        let cutaway = frame.cutaway.is_some();
        let lit = frame.lit && self.light.lightmap.is_some() && !cutaway;
        let glossy = lit && quality > Quality::Low;
        ShaderOptions { lit, cutaway, grid: self.grid, glossy, backs: false }
    }

    fn compile_programs(&mut self, shading: ShaderOptions) -> Result<(), GlError> {
        let batches = self.fixed.batches.iter().chain(&self.huge.batches);
        let kinds = Vec::from_iter(batches.filter_map(|batch| self.shader_for(batch, shading)));
        for kind in kinds.into_iter().chain([ProgramKind::Backdrop]) {
            let program = self.programs.entry(kind).or_insert_with(|| kind.compile(&self.gl));
            program.as_ref().map_err(GlError::clone)?;
        }
        Ok(())
    }

    fn shader_for(&self, batch: &Batch, shading: ShaderOptions) -> Option<ProgramKind> {
        let material = &self.scenery.stage.level.materials[batch.material];
        let (look, finish) = (&self.scenery.looks[batch.material], material.finish);
        if shading.backs {
            let bit = SWITCHES.iter().position(|&name| name == "BACKS")?;
            return material.single_sided.then_some(ProgramKind::Level(1 << bit));
        }
        if finish == Finish::Sky {
            return (!shading.cutaway).then_some(ProgramKind::Sky);
        }
        let prelit = material.prelit || (finish == Finish::Glowing && !shading.cutaway);
        let glows = material.glow != Vec3::ZERO;
        let is_lit = shading.lit && material.takes_light();
        let [normal_map, roughness_map, occlusion_map] =
            self.details_of(batch.material, shading).map(|map| is_lit && map.is_some());
        let is_shiny =
            material.roughness < MATTE || material.metalness > 0.0 || finish == Finish::Translucent;
        let is_mesh = self.scenery.stage.level.format != Format::Map;
        let switches: [bool; SWITCHES.len()] = [
            batch.one_sided && !shading.cutaway,
            if look.bare { shading.grid } else { look.image > 0 || !is_mesh },
            look.bare && !prelit && !shading.cutaway,
            batch.coloured,
            finish == Finish::Cutout || (finish == Finish::Translucent && shading.cutaway),
            finish == Finish::Translucent && !shading.cutaway,
            shading.cutaway,
            prelit,
            is_lit && !batch.probed,
            glows,
            glows && look.glow_image.is_some(),
            is_mesh && !prelit,
            is_lit && batch.probed,
            false,
            shading.glossy && is_mesh && !prelit && (is_shiny || normal_map || roughness_map),
            normal_map,
            roughness_map,
            occlusion_map,
            look.toned,
        ];
        Some(ProgramKind::Level(switches.iter().rfold(0, |bits, &on| bits << 1 | u32::from(on))))
    }

    fn details_of(&self, material: usize, shading: ShaderOptions) -> [Option<&Texture>; 3] {
        if shading.glossy { self.light.details_of(material) } else { [None; 3] }
    }

    fn bind_material(&self, program: &Program, number: usize, shading: ShaderOptions) {
        let (material, look) =
            (&self.scenery.stage.level.materials[number], &self.scenery.looks[number]);
        let gain = (self.exposure / GAMMA).exp2();
        program
            .vector("tint", look.tint * Vec3::splat(gain).extend(1.0))
            .vector("glow_and_cutoff", (material.glow * gain).extend(material.cutoff));
        let bind_map = |map: usize, texture: &Texture, mapping: &MapLayout, strength: f32| {
            let ([_, u, v], [a, b, c, d, e, f]) =
                (MAP_UNIFORMS[map], mapping.transform.to_cols_array());
            program
                .vector(u, Vec4::new(a, c, e, mapping.uses_second_uv.into()))
                .vector(v, Vec4::new(b, d, f, strength));
            bind_sampled(texture, 2 + map as u32, mapping.sampling);
        };
        look.glow_image
            .inspect(|&image| bind_map(0, &self.textures[image], &material.glow_mapping, 1.0));
        for (map, pair) in
            (1..).zip(self.details_of(number, shading).into_iter().zip(&material.details))
        {
            if let (Some(texture), Some(own)) = pair {
                bind_map(map, texture, &own.mapping, own.strength);
            }
        }
        let roughness = if material.finish == Finish::Translucent {
            material.roughness.min(GLASS_ROUGHNESS)
        } else {
            material.roughness
        };
        program.vector("finish", Vec4::new(roughness, material.metalness, 0.0, 0.0));
        bind_sampled(
            &self.textures[look.image],
            0,
            if look.bare { Sampling::default() } else { material.sampling },
        );
    }

    fn bind(&self, shader: ProgramKind, view: &View) {
        let Some(Ok(program)) = self.programs.get(&shader) else { return };
        let level = &self.scenery.stage.level;
        let daylight =
            self.light.lightmap.as_ref().map_or(light::daylight(level), |own| own.0.daylight());
        program
            .bind()
            .matrix("view_projection", view.matrix)
            .vector("towards_sun", daylight.towards_sun.as_vec3().extend(0.0))
            .vector(
                "light_texel",
                self.scenery.atlas.size.as_vec2().recip().extend(0.0).extend(0.0),
            )
            .sampler("image", 0)
            .sampler("lightmap", 1);
        (2..).zip(MAP_UNIFORMS).for_each(|(unit, [name, ..])| _ = program.sampler(name, unit));
        (LAMP_UNIFORMS.into_iter().zip(self.near_lamps))
            .for_each(|(name, lamp)| _ = program.vector(name, lamp));
    }

    /// Stores each near lamp's offset from the eye, with 1 in w. An unused entry is all zero.
    fn find_near_lamps(&mut self, eye: DVec3) {
        let mut lamps = Vec::from_iter(
            self.scenery.stage.level.lights.iter().map(|lamp| (lamp.at - eye).as_vec3()),
        );
        lamps.sort_unstable_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        self.near_lamps =
            std::array::from_fn(|at| lamps.get(at).map_or(Vec4::ZERO, |lamp| lamp.extend(1.0)));
    }
}

fn bind_sampled(texture: &Texture, unit: u32, Sampling { wrap, blocky }: Sampling) {
    let wrap = wrap.map(|wrap| match wrap {
        Wrap::Repeat => glow::REPEAT,
        Wrap::Mirror => glow::MIRRORED_REPEAT,
        Wrap::Clamp => glow::CLAMP_TO_EDGE,
    });
    texture.bind_sampled(unit, wrap, if blocky { glow::NEAREST } else { glow::LINEAR });
}
