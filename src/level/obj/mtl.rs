//! An OBJ's material libraries. Nothing in them is worth refusing a level for.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3};

use super::for_each_statement;
use crate::level::builder::Builder;
use crate::level::error::listed;
use crate::level::files::{self, Finder};
use crate::level::{Finish, Material, text};

/// A surface is drawn at least this opaque, since it blocks all the same.
const LEAST_OPACITY: f32 = 0.25;

#[derive(Clone, Default)]
struct Entry {
    colour: Option<Vec3>,
    opacity: Option<f32>,
    texture: Option<Texture>,
    folder: PathBuf,
}

#[derive(Clone)]
struct Texture {
    file: String,
    scale: Vec2,
    offset: Vec2,
}

#[derive(Default)]
pub struct Library {
    entries: HashMap<String, Entry>,
    asked_for: HashSet<String>,
    /// The textures of the materials that are in the level, by their number there.
    in_use: HashMap<u32, Texture>,
    incomplete: bool,
    undefined: Vec<String>,
    missing_images: Vec<String>,
}

impl Library {
    /// `names` is one file name with spaces in it, or several without.
    pub fn load(&mut self, names: &str, finder: &mut Finder, builder: &mut Builder) {
        if !self.asked_for.insert(names.into()) {
            return;
        }
        let several = names.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        let names =
            if several { names.split_whitespace().collect() } else { vec![text::unquoted(names)] };
        for name in names {
            let outcome = match finder.companion(name).or_else(|| finder.search(name, &[])) {
                Some(path) => self.read(&path, builder).map_err(|fault| fault.to_string()),
                None => Err("not found".into()),
            };
            if let Err(cause) = outcome {
                self.incomplete = true;
                builder.warn(format!("material library {name}: {cause}"));
            }
        }
    }

    fn read(&mut self, path: &Path, builder: &mut Builder) -> Result<(), crate::level::Fault> {
        let mut name = String::new();
        for_each_statement(&text::decode(&files::read(path)?)?, |line, keyword, rest| {
            if keyword == "newmtl" {
                name = text::unquoted(rest).to_lowercase();
            }
            let entry = self.entries.entry(name.clone()).or_default();
            entry.folder = path.parent().unwrap_or(path).into();
            if let Err(cause) = entry.set(keyword, rest) {
                builder.warn(format!("{}: line {line}: {cause}", path.display()));
            }
            Ok(())
        })
    }

    pub fn add_to_level(&mut self, name: &str, finder: &mut Finder, builder: &mut Builder) -> u32 {
        let Some(entry) = self.entries.get(&text::unquoted(name).to_lowercase()) else {
            self.undefined.push(name.into());
            return builder.add_material(Material::textured(name, None));
        };
        let image = entry.texture.as_ref().and_then(|texture| {
            let beside_library = finder
                .follow(&entry.folder, &texture.file)
                .and_then(|path| builder.images.load(&path).ok());
            beside_library
                .or_else(|| builder.find_image(finder, &texture.file, &mut self.missing_images))
        });
        let mut material = Material::textured(name, image);
        // Exporters write a grey or black Kd beside a texture that is meant to replace it.
        if let Some(colour) = entry.colour.filter(|_| material.image.is_none()) {
            material.tint = colour.clamp(Vec3::ZERO, Vec3::ONE).extend(1.0);
        }
        if let Some(opacity) = entry.opacity.filter(|&opacity| opacity > 0.0 && opacity < 1.0) {
            (material.tint.w, material.finish) = (opacity.max(LEAST_OPACITY), Finish::Translucent);
        }
        let number = builder.add_material(material);
        self.in_use.extend(entry.texture.clone().map(|texture| (number, texture)));
        number
    }

    /// Applies the scale and offset of the material's texture. They count v upwards, and `uv` downwards.
    pub fn place_texture(&self, material: u32, uv: Vec2) -> Vec2 {
        let flip = |uv: Vec2| uv.with_y(1.0 - uv.y);
        self.in_use
            .get(&material)
            .map_or(uv, |texture| flip(flip(uv) * texture.scale + texture.offset))
    }

    pub fn report(&self, builder: &mut Builder) {
        if !self.undefined.is_empty() && !self.incomplete && !self.asked_for.is_empty() {
            builder.warn(format!("materials not defined: {}", listed(&self.undefined)));
        }
        if !self.missing_images.is_empty() {
            builder.warn(format!("textures not found: {}", listed(&self.missing_images)));
        }
    }
}

impl Entry {
    fn set(&mut self, keyword: &str, rest: &str) -> Result<(), String> {
        let mut words = rest.split_whitespace();
        match keyword {
            "kd" if words.clone().count() == 1 => {
                self.colour = Some(Vec3::splat(text::number(rest)? as f32))
            }
            "kd" => self.colour = Some(DVec3::from(text::numbers(&mut words)?).as_vec3()),
            "d" => self.opacity = Some(text::number(words.last().unwrap_or_default())? as f32),
            "map_kd" => self.texture = Some(Texture::parse(rest)),
            _ => {}
        }
        Ok(())
    }
}

impl Texture {
    /// Options come first; whatever follows them is the file's name, spaces and all.
    fn parse(mut rest: &str) -> Self {
        fn split(text: &str) -> (&str, &str) {
            text.split_once(char::is_whitespace)
                .map_or(("", text), |(word, rest)| (word, rest.trim_start()))
        }
        let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
        while let (option, after) = split(rest)
            && option.starts_with('-')
        {
            rest = after;
            let most = match option {
                "-s" | "-o" | "-t" => 3,
                "-mm" => 2,
                _ => {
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
        Self { file: text::unquoted(rest).into(), scale, offset }
    }
}
