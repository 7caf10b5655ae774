//! Finding a map's textures, in WADs and in folders.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use glam::{DVec2, Vec4};

use super::contents::Stuff;
use super::wad::{PALETTE_BYTES, Wad};
use crate::level::builder::Builder;
use crate::level::error::listed;
use crate::level::files::{self, Finder, bare_name};
use crate::level::images::{Decoded, GRID_TEXELS};
use crate::level::{Finish, Material, cafe};

const SUBFOLDERS: [&str; 3] = ["gfx", "textures", "wads"];
/// A texture whose name ends like this shines by itself.
const GLOW_SUFFIX: &str = "_glow";
const LIQUID_OPACITY: f32 = 0.7;

pub struct Textures {
    /// With none, the textures are the built-in café's.
    finder: Option<Finder>,
    wads: Vec<Wad>,
    palette: Option<Vec<u8>>,
    known: HashMap<(String, Finish), u32>,
    missing: Vec<String>,
    missing_wads: BTreeSet<String>,
    wants_palette: bool,
}

impl Textures {
    pub fn new(mut finder: Option<Finder>, wad_key: &str, builder: &mut Builder) -> Self {
        let (mut wads, mut palette, mut missing_wads) = (Vec::new(), None, BTreeSet::new());
        if let Some(finder) = &mut finder {
            let paths = wad_paths(finder, wad_key, &mut missing_wads);
            for path in &paths {
                match files::read(path).map_err(|fault| fault.cause).and_then(Wad::parse) {
                    Ok(wad) => wads.push(wad),
                    Err(cause) => builder.warn(format!("{}: {cause}", path.display())),
                }
            }
            let beside_a_wad = |finder: &mut Finder| {
                paths.iter().find_map(|wad| finder.follow(wad.parent()?, "palette.lmp"))
            };
            let path = finder.search("palette.lmp", &SUBFOLDERS).or_else(|| beside_a_wad(finder));
            palette = path
                .and_then(|path| files::read(&path).ok())
                .filter(|bytes| bytes.len() >= PALETTE_BYTES);
        }
        Self {
            finder,
            wads,
            palette,
            known: HashMap::new(),
            missing: Vec::new(),
            missing_wads,
            wants_palette: false,
        }
    }

    /// The level's material for a texture on this kind of face, and the texture's size in texels.
    pub fn material(&mut self, name: &str, stuff: Stuff, builder: &mut Builder) -> (u32, DVec2) {
        let lower = name.to_lowercase();
        let finish = match stuff {
            Stuff::Sky => Finish::Sky,
            Stuff::Liquid => Finish::Translucent,
            _ if lower.ends_with(GLOW_SUFFIX) => Finish::Glowing,
            _ => Finish::Matte,
        };
        let key = (lower, finish);
        let number = self.known.get(&key).copied().unwrap_or_else(|| {
            let material = self.make(name, finish, builder);
            *self.known.entry(key).or_insert(builder.add_material(material))
        });
        let image = builder.level.materials[number as usize].image.as_ref();
        (
            number,
            glam::UVec2::from(image.map_or((GRID_TEXELS, GRID_TEXELS), |image| image.dimensions()))
                .as_dvec2(),
        )
    }

    pub fn report(&self, builder: &mut Builder) {
        if self.wants_palette {
            builder.warn("no palette.lmp of 768 bytes was found, so WAD2 textures are drawn as a grid; put one beside the map");
        }
        if !self.missing.is_empty() {
            let wads = Vec::from_iter(self.missing_wads.iter().cloned());
            let wads = if wads.is_empty() {
                String::new()
            } else {
                format!("; WADs not found: {}", listed(&wads))
            };
            let (count, names) = (self.missing.len(), listed(&self.missing));
            builder.warn(format!("textures not found and drawn as a grid ({count}): {names}{wads}; try --textures DIR"));
        }
    }

    fn make(&mut self, name: &str, finish: Finish, builder: &mut Builder) -> Material {
        let image = match if finish == Finish::Sky { None } else { Some(self.find(name, builder)) }
        {
            Some(Some(found)) => {
                found.map_err(|cause| builder.warn(format!("texture {name}: {cause}"))).ok()
            }
            Some(None) => {
                self.missing.push(name.into());
                None
            }
            None => None,
        };
        let mut material = Material::textured(name, image);
        if finish != Finish::Matte {
            material.finish = finish;
        }
        if finish == Finish::Translucent {
            material.tint = if material.image.is_some() { Vec4::ONE } else { liquid_tint(name) }
                .with_w(LIQUID_OPACITY);
        }
        material
    }

    fn find(&mut self, name: &str, builder: &mut Builder) -> Option<Decoded> {
        let Some(finder) = &mut self.finder else {
            return cafe::texture(name).map(|bytes| builder.images.decode(bytes));
        };
        let in_wad = bare_name(name).to_lowercase();
        let wad = self.wads.iter().find(|wad| wad.has(&in_wad));
        let colourless = wad.is_some_and(|wad| wad.needs_palette && self.palette.is_none());
        if (wad.is_none() || colourless)
            && let Some(path) = finder.loose_image(name)
        {
            return Some(builder.images.load(&path));
        }
        self.wants_palette |= colourless;
        wad.map(|wad| wad.texture(&in_wad, self.palette.as_deref(), &mut builder.images))
    }
}

/// The WADs that the key names, one named after the map, and those in the user's folders; each once.
fn wad_paths(finder: &mut Finder, key: &str, missing: &mut BTreeSet<String>) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for name in key.split(';').map(str::trim).filter(|name| !name.is_empty()) {
        match finder.search(name, &SUBFOLDERS) {
            Some(path) => paths.push(path),
            None => _ = missing.insert(bare_name(name).into()),
        }
    }
    paths.extend(finder.companion(&format!("{}.wad", finder.stem)));
    paths.extend(finder.given_files(".wad"));
    let mut seen = BTreeSet::new();
    paths.retain(|path| seen.insert(path.canonicalize().ok()));
    paths
}

fn liquid_tint(name: &str) -> Vec4 {
    match name.to_lowercase() {
        name if name.contains("lava") => Vec4::new(1.0, 0.42, 0.12, 1.0),
        name if name.contains("slime") => Vec4::new(0.35, 0.62, 0.22, 1.0),
        name if name.contains("tele") => Vec4::new(0.55, 0.35, 0.8, 1.0),
        _ => Vec4::new(0.25, 0.5, 0.72, 1.0),
    }
}
