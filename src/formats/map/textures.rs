//! Makes a map's materials, and finds out from each texture what kind of face it is on.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, UVec2, Vec4};
use image::RgbaImage;

use super::contents::Fluid;
use super::contents::{Naming, Nature, Stuff};
use super::texture_files::TextureFiles;
use crate::error::listed;
use crate::formats::builder::Builder;
use crate::formats::images::GRID_TEXELS;
use crate::formats::{Finish, Material};

/// A texture whose name ends like this shines by itself.
const GLOW_SUFFIX: &str = "_glow";
const LIQUID_OPACITY: f32 = 0.7;

/// A material of the level, and the texture's size in texels, by which texture coordinates are divided.
#[derive(Clone, Copy)]
pub struct MapMaterial {
    pub material: u32,
    pub size: DVec2,
}

type FaceFlags = Option<(u32, u32)>;

pub struct Textures<'a> {
    files: TextureFiles<'a>,
    naming: Naming,
    natures: HashMap<(&'a str, FaceFlags), Nature>,
    images: HashMap<String, Option<Arc<RgbaImage>>>,
    /// The key is the texture's name, the finish, and the opacity from 0 to 255.
    materials: HashMap<(String, Finish, u8), MapMaterial>,
    missing: Vec<String>,
}

impl<'a> Textures<'a> {
    pub fn new(mut files: TextureFiles<'a>, naming: Naming, builder: &mut Builder) -> Self {
        files.read_game_files(naming, builder);
        Self {
            files,
            naming,
            natures: HashMap::new(),
            images: HashMap::new(),
            materials: HashMap::new(),
            missing: Vec::new(),
        }
    }

    pub fn nature(&mut self, texture: &'a str, flags: FaceFlags) -> Nature {
        *self.natures.entry((texture, flags)).or_insert_with(|| {
            // Editors write zeros for a face whose flags were never set.
            let flags = flags.filter(|&flags| flags != (0, 0));
            let flags = flags.or_else(|| self.files.wal(texture).map(|wal| wal.flags));
            Nature::of(self.naming, texture, flags, self.files.shader(texture))
        })
    }

    /// The material for a texture on this kind of face.
    pub fn material(
        &mut self,
        name: &str,
        stuff: Stuff,
        opacity: Option<f32>,
        builder: &mut Builder,
    ) -> MapMaterial {
        let lower = name.to_lowercase();
        let opacity = opacity.or(matches!(stuff, Stuff::Liquid(_)).then_some(LIQUID_OPACITY));
        let finish = match stuff {
            Stuff::Sky => Finish::Sky,
            _ if opacity.is_some() => Finish::Translucent,
            _ if lower.ends_with(GLOW_SUFFIX) => Finish::Glowing,
            _ => Finish::Matte,
        };
        let key = (lower, finish, (opacity.unwrap_or(1.0) * 255.0) as u8);
        if let Some(&material) = self.materials.get(&key) {
            return material;
        }
        let image = if finish == Finish::Sky { None } else { self.image(name, builder) };
        // A sharper image that replaces a `.wal` is laid at the size of the `.wal`.
        let wal_size = self.files.wal(name).map(|wal| wal.size).filter(|size| !size.contains(&0));
        let size = wal_size.or(image.as_ref().map(|image| image.dimensions().into()));
        let mut material = Material::textured(name, image);
        if finish != Finish::Matte {
            material.finish = finish;
        }
        if let (Stuff::Liquid(fluid), None) = (stuff, &material.image) {
            material.tint = liquid_tint(&key.0, fluid);
        }
        material.tint.w = opacity.unwrap_or(material.tint.w);
        let size = size.map_or(UVec2::splat(GRID_TEXELS), UVec2::from).as_dvec2();
        *self
            .materials
            .entry(key)
            .or_insert(MapMaterial { material: builder.add_material(material), size })
    }

    pub fn report(&self, builder: &mut Builder) {
        self.files.palette_warnings().for_each(|warning| builder.warn(warning));
        if !self.missing.is_empty() {
            let wads = match self.files.missing_wads() {
                wads if wads.is_empty() => String::new(),
                wads => format!("; WADs not found: {}", listed(&wads)),
            };
            let (count, names) = (self.missing.len(), listed(&self.missing));
            builder.warn(format!("textures not found and drawn as a grid ({count}): {names}{wads}; try --textures DIR"));
        }
    }

    fn image(&mut self, name: &str, builder: &mut Builder) -> Option<Arc<RgbaImage>> {
        let find = || {
            let Some(found) = self.files.image(name, &mut builder.images) else {
                self.missing.push(name.into());
                return None;
            };
            found.map_err(|cause| builder.warn(format!("texture {name}: {cause}"))).ok()
        };
        self.images.entry(name.to_lowercase()).or_insert_with(find).clone()
    }
}

fn liquid_tint(name: &str, fluid: Fluid) -> Vec4 {
    match fluid {
        Fluid::Lava => Vec4::new(1.0, 0.42, 0.12, 1.0),
        Fluid::Slime => Vec4::new(0.35, 0.62, 0.22, 1.0),
        Fluid::Water if name.contains("tele") => Vec4::new(0.55, 0.35, 0.8, 1.0),
        Fluid::Water => Vec4::new(0.25, 0.5, 0.72, 1.0),
    }
}
