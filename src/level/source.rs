//! Which file to open, and which reader it goes to.

use std::path::{Path, PathBuf};

use super::builder::Builder;
use super::{Fault, FileError, Format, Level, Up, machine};
use super::{cafe, fbx, files, gltf, map, model_txt, obj, ply, stl, text};

/// A level to open, and how to read it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    /// With none, the built-in café.
    pub path: Option<PathBuf>,
    pub scale: Option<f64>,
    pub up: Option<Up>,
    /// More folders to look for textures in.
    pub textures: Vec<PathBuf>,
    /// Whether to choose scale, up axis, body, start and doors from the scene; else the format decides.
    pub auto: Option<bool>,
    /// Patterns for the objects and materials that do not block.
    pub pass: Vec<String>,
    /// Whose entities a map has, and which of them exist.
    pub casting: machine::Casting,
}

impl Source {
    pub fn name(&self) -> String {
        self.path.as_ref().map_or(cafe::NAME.into(), |path| path.display().to_string())
    }

    /// The file, if it is named as saved layers are. Those are no level, and only `walk` reads them.
    pub fn saved_layers(&self) -> Option<&Path> {
        let is_saved =
            |path: &&Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zlayers"));
        self.path.as_deref().filter(is_saved)
    }

    /// Whether choices are made for a level of this format. Maps and `model.txt` need none.
    pub fn is_auto(&self, format: Format) -> bool {
        match format {
            Format::Map | Format::ModelTxt => false,
            Format::Obj | Format::Gltf => self.auto.unwrap_or(false),
            Format::Fbx | Format::Ply | Format::Stl => self.auto.unwrap_or(true),
        }
    }

    pub fn load(&self) -> Result<Level, FileError> {
        let level = match &self.path {
            Some(path) => files::read(path).and_then(|bytes| self.parse(path, &bytes)),
            None => cafe::read(self),
        };
        level.map_err(|fault| fault.in_file(self.name()))
    }

    /// Reads `bytes` as the contents of `path`, whose folder is searched for textures.
    pub fn parse(&self, path: &Path, bytes: &[u8]) -> Result<Level, Fault> {
        let format = format_of(path, bytes)?;
        let mut builder = Builder::new(format, self);
        let mut finder = files::Finder::new(path, &self.textures);
        match format {
            Format::Map => {
                map::read(&text::decode(bytes)?, self.casting, &mut finder, &mut builder)?
            }
            Format::Obj => obj::read(&text::decode(bytes)?, &mut finder, &mut builder)?,
            Format::Gltf => gltf::read(bytes, &mut finder, &mut builder)?,
            Format::Fbx => fbx::read(bytes, &mut finder, &mut builder)?,
            Format::Ply => ply::read(bytes, &mut finder, &mut builder)?,
            Format::Stl => stl::read(bytes, &mut builder)?,
            Format::ModelTxt => model_txt::read(&text::decode(bytes)?, &mut finder, &mut builder)?,
        }
        builder.level.files = finder.into_found();
        builder.finish()
    }
}

fn format_of(path: &Path, bytes: &[u8]) -> Result<Format, Fault> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let compiled = [b"IBSP", b"VBSP", b"BSP2", b"2PSB", b"\x1d\0\0\0", b"\x1e\0\0\0"];
    let is_compiled = extension != "stl" && compiled.iter().any(|magic| bytes.starts_with(*magic));
    if extension == "bsp" || is_compiled {
        return Err(Fault::new("this is a compiled .bsp; open the .map that it was built from"));
    }
    match extension.as_str() {
        _ if bytes.is_empty() => Err(Fault::at(1, "the file is empty")),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Err(Fault::at(1, "this is a Git LFS pointer; `git lfs pull` fetches the file itself"))
        }
        "zlayers" => {
            Err(Fault::new("saved layers hold no level to show; only `zwalk walk` opens them"))
        }
        "map" => Ok(Format::Map),
        "obj" => Ok(Format::Obj),
        "gltf" | "glb" => Ok(Format::Gltf),
        "fbx" => Ok(Format::Fbx),
        "ply" => Ok(Format::Ply),
        "stl" => Ok(Format::Stl),
        "txt" => Ok(Format::ModelTxt),
        _ => Err(Fault::new(
            "unknown kind of file; zwalk opens .map, .obj, .gltf, .glb, .fbx, .ply, .stl and model.txt",
        )),
    }
}
