//! The files that a map's textures come from: WADs, loose images, `.wal` files and shader scripts.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::contents::Naming;
use super::shader::{Shader, read_script};
use super::wad::{PALETTE_BYTES, Wad, Wal};
use crate::formats::builder::Builder;
use crate::formats::files::{Finder, IMAGE_EXTENSIONS, bare_name};
use crate::formats::images::{self, Decoded, Images};
use crate::text;

const SUBFOLDERS: [&str; 3] = ["gfx", "textures", "wads"];

pub struct TextureFiles<'a> {
    finder: &'a mut Finder,
    naming: Naming,
    /// A texture is taken from the first WAD that has it.
    wads: Vec<Wad>,
    missing_wads: BTreeSet<String>,
    wals: HashMap<String, Option<Result<Wal, String>>>,
    shaders: HashMap<String, Shader>,
    loose: HashMap<PathBuf, Decoded>,
    wad_palette: ColourTable,
    wal_palette: ColourTable,
}

#[derive(Default)]
struct ColourTable {
    colours: Option<Vec<u8>>,
    is_missed: bool,
}

impl ColourTable {
    fn ask_for(&mut self) -> Option<&[u8]> {
        self.is_missed = self.colours.is_none();
        self.colours.as_deref()
    }
}

impl<'a> TextureFiles<'a> {
    pub fn new(finder: &'a mut Finder, wad_key: &str, builder: &mut Builder) -> Self {
        finder.open_archives().into_iter().for_each(|warning| builder.warn(warning));
        let mut files = Self {
            finder,
            naming: Naming::Marks,
            wads: Vec::new(),
            missing_wads: BTreeSet::new(),
            wals: HashMap::new(),
            shaders: HashMap::new(),
            loose: HashMap::new(),
            wad_palette: ColourTable::default(),
            wal_palette: ColourTable::default(),
        };
        files.open_wads(wad_key, builder);
        files
    }

    /// The version of the first WAD, 2 or 3, if any WAD was found.
    pub fn wad_version(&self) -> Option<u8> {
        self.wads.first().map(|wad| if wad.needs_palette { 2 } else { 3 })
    }

    /// Adds the files that only some games have.
    pub fn read_game_files(&mut self, naming: Naming, builder: &mut Builder) {
        self.naming = naming;
        match naming {
            Naming::Marks | Naming::HalfLife => {}
            Naming::Flags => self.wal_palette.colours = self.colour_map(),
            Naming::Shaders => self.read_scripts(builder),
        }
    }

    pub fn shader(&self, name: &str) -> Option<&Shader> {
        let name = name.to_lowercase();
        self.shaders.get(name.strip_prefix("textures/").unwrap_or(&name))
    }

    pub fn wal(&mut self, name: &str) -> Option<&Wal> {
        let find = || {
            let path = self.finder.loose_texture(name, &["wal"])?;
            Some(self.finder.read(&path).map_err(|fault| fault.cause).and_then(Wal::parse))
        };
        if self.naming != Naming::Flags {
            return None;
        }
        self.wals.entry(name.to_lowercase()).or_insert_with(find).as_ref()?.as_ref().ok()
    }

    /// A texture's picture, or `None` if there is no file for it.
    pub fn image(&mut self, name: &str, images: &mut Images) -> Option<Decoded> {
        let in_wad = bare_name(name).to_lowercase();
        let wad = self.wads.iter().position(|wad| wad.has(&in_wad));
        let has_colours =
            |wad: usize| !self.wads[wad].needs_palette || self.wad_palette.colours.is_some();
        if !wad.is_some_and(has_colours)
            && let Some(path) = self.loose_path(name)
        {
            let decode = || {
                let bytes = self.finder.read_counted(&path, images::file_bytes);
                images.decode(&bytes.map_err(|fault| fault.cause)?)
            };
            return Some(self.loose.entry(path.clone()).or_insert_with(decode).clone());
        }
        if let Some(wad) = wad.map(|wad| &self.wads[wad]) {
            let palette = if wad.needs_palette { self.wad_palette.ask_for() } else { None };
            return Some(wad.texture(&in_wad, palette, images));
        }
        self.wal(name);
        let wal = self.wals.get(&name.to_lowercase())?.as_ref()?.as_ref().map_err(String::clone);
        Some(wal.and_then(|wal| wal.texture(self.wal_palette.ask_for(), images)))
    }

    pub fn missing_wads(&self) -> Vec<String> {
        self.missing_wads.iter().cloned().collect()
    }

    pub fn palette_warnings(&self) -> impl Iterator<Item = &'static str> {
        let wad = "no palette.lmp of 768 bytes was found, so WAD2 textures are drawn as a grid; put one, or the game's pak0.pak, beside the map";
        let wal = "no pics/colormap.pcx was found, so .wal textures are drawn as a grid; put it beside the map";
        [(self.wad_palette.is_missed, wad), (self.wal_palette.is_missed, wal)]
            .into_iter()
            .filter_map(|(is_missed, warning)| is_missed.then_some(warning))
    }

    /// Finds a shader's editor image, or else the image with the texture's name, or else the first
    /// image that the shader draws.
    fn loose_path(&mut self, name: &str) -> Option<PathBuf> {
        let (editor, stage) = self
            .shader(name)
            .map(|shader| (shader.editor_image.clone(), shader.stage_image.clone()))
            .unwrap_or_default();
        editor
            .and_then(|image| self.shader_image(&image))
            .or_else(|| self.finder.loose_texture(name, &IMAGE_EXTENSIONS))
            .or_else(|| self.shader_image(&stage?))
    }

    /// Scripts write `.tga` whatever the image's real format is, so every extension is tried.
    fn shader_image(&mut self, path: &str) -> Option<PathBuf> {
        let stem = Path::new(path).with_extension("").to_string_lossy().into_owned();
        self.finder.loose_texture(&stem, &IMAGE_EXTENSIONS).or_else(|| {
            let mut names = IMAGE_EXTENSIONS.iter().map(|ending| format!("{stem}.{ending}"));
            names.find_map(|name| self.finder.search(&name, &[]))
        })
    }

    fn open_wads(&mut self, key: &str, builder: &mut Builder) {
        let paths = self.wad_paths(key);
        for path in &paths {
            match self.finder.read(path).map_err(|fault| fault.cause).and_then(Wad::parse) {
                Ok(wad) => self.wads.push(wad),
                Err(cause) => builder.warn(format!("{}: {cause}", path.display())),
            }
        }
        let palette = self.finder.search("palette.lmp", &SUBFOLDERS).or_else(|| {
            paths.iter().find_map(|wad| self.finder.follow(wad.parent()?, "palette.lmp"))
        });
        self.wad_palette.colours = palette
            .and_then(|path| self.finder.read(&path).ok())
            .filter(|bytes| bytes.len() >= PALETTE_BYTES);
    }

    /// The WADs to search, each once. First come those that the key names, in reverse order as in
    /// the compilers. Then come one named after the map, and those in the user's folders.
    fn wad_paths(&mut self, key: &str) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for name in key.rsplit(';').map(str::trim).filter(|name| !name.is_empty()) {
            match self.finder.search(name, &SUBFOLDERS) {
                Some(path) => paths.push(path),
                None => _ = self.missing_wads.insert(bare_name(name).into()),
            }
        }
        paths.extend(self.finder.companion(&format!("{}.wad", self.finder.stem)));
        paths.extend(self.finder.given_files(".wad"));
        let mut seen = BTreeSet::new();
        paths.retain(|path| seen.insert(path.clone()));
        paths
    }

    /// Quake 2's palette, which is the end of `colormap.pcx`.
    fn colour_map(&mut self) -> Option<Vec<u8>> {
        let path = self.finder.search("colormap.pcx", &["pics"])?;
        Some(self.finder.read(&path).ok()?.last_chunk::<PALETTE_BYTES>()?.to_vec())
    }

    fn read_scripts(&mut self, builder: &mut Builder) {
        for path in self.finder.files_under("scripts", ".shader") {
            let read = self.finder.read(&path).and_then(|bytes| {
                text::decode(&bytes).map(|script| read_script(&script, &mut self.shaders))
            });
            if let Err(fault) = read {
                builder.warn(fault.in_file(path.display()));
            }
        }
    }
}
