//! An OBJ's material libraries. A fault in a library is only a warning.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine2, DVec3, Vec2, Vec3};
use image::RgbaImage;

use super::statements::for_each_statement;
use crate::error::listed;
use crate::formats::STILL;
use crate::formats::builder::Builder;
use crate::formats::files::Finder;
use crate::formats::{Material, UNCOLOURED, Wrap, files};
use crate::text;

const OTHER_MAPS: [&str; 5] = ["bump", "norm", "disp", "decal", "refl"];

#[derive(Clone, Default)]
struct Entry {
    colour: Option<Vec3>,
    opacity: Option<f32>,
    transparency: Option<f32>,
    glow: Vec3,
    texture: Option<TextureMap>,
    mask: Option<TextureMap>,
    glow_texture: Option<TextureMap>,
    folder: PathBuf,
}

#[derive(Clone)]
struct TextureMap {
    file: String,
    scale: Vec2,
    offset: Vec2,
    clamp: bool,
}

#[derive(Default)]
pub struct Library {
    entries: HashMap<String, Entry>,
    asked_for: HashSet<String>,
    files_read: HashSet<PathBuf>,
    /// The transform of each material's texture coordinates, by the material's index in the level.
    uv_transforms: rustc_hash::FxHashMap<u32, Affine2>,
    incomplete: bool,
    undefined: Vec<String>,
}

impl Library {
    /// `names` is either one file name, which may have spaces, or several names without spaces.
    pub fn load(&mut self, names: &str, finder: &mut Finder, builder: &mut Builder) {
        if !self.asked_for.insert(names.into()) {
            return;
        }
        let several = names.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        let names =
            if several { names.split_whitespace().collect() } else { vec![text::unquoted(names)] };
        for name in names {
            let outcome = match finder.companion(name).or_else(|| finder.search(name, &[])) {
                Some(path) if !self.files_read.insert(path.clone()) => Ok(()),
                Some(path) => self.read(&path, finder, builder).map_err(|fault| fault.to_string()),
                None => Err("not found".into()),
            };
            if let Err(cause) = outcome {
                self.incomplete = true;
                builder.warn(format!("material library {name}: {cause}"));
            }
        }
    }

    fn read(
        &mut self,
        path: &Path,
        finder: &mut Finder,
        builder: &mut Builder,
    ) -> Result<(), crate::error::Fault> {
        let mut name = String::new();
        for_each_statement(&text::decode(&files::read(path)?)?, |line, keyword, rest| {
            if keyword == "newmtl" {
                name = text::unquoted(rest).to_lowercase();
            }
            let entry = self.entries.entry(name.clone()).or_default();
            entry.folder = path.parent().unwrap_or(path).into();
            // Images that are not drawn still count as the level's files, so that no output
            // overwrites them.
            if keyword.starts_with("map_") || OTHER_MAPS.contains(&keyword) {
                let file = TextureMap::parse(rest).file;
                finder.follow(&entry.folder, &file).or_else(|| finder.companion(&file));
            }
            if let Err(cause) = entry.set(keyword, rest) {
                builder.warn(format!("{}: line {line}: {cause}", path.display()));
            }
        });
        Ok(())
    }

    pub fn add_to_level(&mut self, name: &str, finder: &mut Finder, builder: &mut Builder) -> u32 {
        let Some(entry) = self.entries.get(&text::unquoted(name).to_lowercase()) else {
            self.undefined.push(name.into());
            return builder.add_material(Material::pale(name));
        };
        let placing = entry.texture.as_ref().or(entry.mask.as_ref());
        let mut material = entry.material(name, finder, builder);
        material.lacks_image = entry.texture.is_some() && material.image.is_none();
        let number = builder.add_material(material);
        self.uv_transforms.extend(placing.map(|texture| (number, texture.uv_transform())));
        number
    }

    pub fn uv_transform(&self, material: Option<u32>) -> Affine2 {
        material.and_then(|number| self.uv_transforms.get(&number)).copied().unwrap_or_default()
    }

    /// Vertex colours replace a material's plain colour, and only multiply its texture.
    pub fn give_way_to_vertex_colours(&self, builder: &mut Builder) {
        let level = &mut builder.model;
        for triangle in level.models[STILL]
            .iter()
            .filter(|own| own.attributes.iter().any(|at| at.colour != UNCOLOURED))
        {
            let material =
                &mut level.materials[triangle.surface.material.unwrap_or_default() as usize];
            if !material.lacks_image {
                material.tint = Vec3::ONE.extend(material.tint.w);
            }
        }
    }

    pub fn report(&self, builder: &mut Builder) {
        if !self.undefined.is_empty() && !self.incomplete && !self.asked_for.is_empty() {
            builder.warn(format!("materials not defined: {}", listed(&self.undefined)));
        }
    }
}

impl Entry {
    fn set(&mut self, keyword: &str, rest: &str) -> Result<(), String> {
        let share = || {
            Ok::<_, String>(text::number(rest.split_whitespace().last().unwrap_or_default())? as f32)
        };
        match keyword {
            "kd" => self.colour = Some(colour_of(rest)?),
            "ke" => self.glow = colour_of(rest)?,
            "d" => self.opacity = Some(share()?),
            "tr" => self.transparency = Some(share()?),
            "map_kd" => self.texture = Some(TextureMap::parse(rest)),
            "map_d" => self.mask = Some(TextureMap::parse(rest)),
            "map_ke" => self.glow_texture = Some(TextureMap::parse(rest)),
            _ => {}
        }
        Ok(())
    }

    fn material(&self, name: &str, finder: &mut Finder, builder: &mut Builder) -> Material {
        let [texture, mask, glow_image] = [&self.texture, &self.mask, &self.glow_texture]
            .map(|map| self.image(map.as_ref()?, finder, builder));
        let masked = mask.and_then(|mask| {
            let masked = builder.images.masked(texture.as_ref(), &mask);
            masked.map_err(|cause| builder.warn(format!("material {name}: {cause}"))).ok()
        });
        let mut material = builder.images.material(name, masked.or(texture.clone()));
        // Exporters write a grey or black `Kd` beside a texture, so a texture replaces that colour.
        if let Some(colour) = self.colour.filter(|_| texture.is_none()) {
            material.tint = colour.extend(1.0);
        }
        material.set_opacity(
            self.opacity.or(self.transparency.map(|share| 1.0 - share)).unwrap_or(1.0),
        );
        if self.texture.as_ref().is_some_and(|texture| texture.clamp) {
            material.sampling.wrap = [Wrap::Clamp; 2];
        }
        let glow = if glow_image.is_some() { Vec3::ONE } else { self.glow };
        Material { glow, glow_image, ..material }
    }

    fn image(
        &self,
        map: &TextureMap,
        finder: &mut Finder,
        builder: &mut Builder,
    ) -> Option<Arc<RgbaImage>> {
        let beside_library =
            finder.follow(&self.folder, &map.file).and_then(|path| builder.images.load(&path).ok());
        beside_library.or_else(|| builder.find_image(finder, &map.file))
    }
}

/// Three channels, or one for a grey.
fn colour_of(text: &str) -> Result<Vec3, String> {
    let colour = match text.split_whitespace().count() {
        1 => DVec3::splat(text::number(text)?),
        _ => text::numbers(&mut text.split_whitespace())?.into(),
    };
    Ok(colour.as_vec3().clamp(Vec3::ZERO, Vec3::ONE))
}

impl TextureMap {
    /// Options come first; whatever follows them is the file's name, spaces and all.
    fn parse(mut rest: &str) -> Self {
        fn split(text: &str) -> (&str, &str) {
            text.split_once(char::is_whitespace)
                .map_or(("", text), |(word, rest)| (word, rest.trim_start()))
        }
        let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
        let mut clamp = false;
        while let (option, after) = split(rest)
            && option.starts_with('-')
        {
            rest = after;
            let most = match option {
                "-s" | "-o" | "-t" => 3,
                "-mm" => 2,
                _ => {
                    clamp |= option == "-clamp" && split(rest).0 == "on";
                    rest = split(rest).1;
                    continue;
                }
            };
            for axis in 0..most {
                let Ok(value) = text::number(split(rest).0) else { break };
                rest = split(rest).1;
                match option {
                    "-s" if axis < 2 => scale[axis] = value as f32,
                    "-o" if axis < 2 => offset[axis] = value as f32,
                    _ => {}
                }
            }
        }
        Self { file: text::unquoted(rest).into(), scale, offset, clamp }
    }

    /// An MTL's scale and offset count v upwards, but a triangle's `uv` counts it downwards.
    fn uv_transform(&self) -> Affine2 {
        let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
        flip * Affine2::from_scale_angle_translation(self.scale, 0.0, self.offset) * flip
    }
}
