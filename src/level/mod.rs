//! Level files, read into triangles, materials, lights and machines. Everything is metres, Y up.

mod builder;
mod cafe;
mod error;
mod files;
mod gltf;
pub mod images;
pub mod limits;
pub mod machine;
pub mod map;
mod model_txt;
mod obj;
pub mod solids;
pub mod start;
pub mod text;

pub use cafe::{CAFE_PARTITION, CAFE_TOUR};
pub use error::{Fault, FileError};

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};
use image::RgbaImage;

use crate::geometry::{Bounds, Corners, Plane};
use crate::settings::{Overrides, Settings};
use builder::Builder;

/// The power that takes a colour as it is stored to linear light.
pub const GAMMA: f32 = 2.2;
/// The file extensions that are opened.
pub const EXTENSIONS: [&str; 5] = ["map", "obj", "gltf", "glb", "txt"];

#[derive(Clone, Default)]
pub struct Level {
    /// The file's name, for messages.
    pub name: String,
    pub title: Option<String>,
    pub format: Format,
    /// Metres in a file unit, and the file's up axis, as they were applied.
    pub scale: f64,
    pub up: Up,
    /// Model 0 stands still. Each other one is a mover, where it was built.
    pub models: Vec<Vec<Triangle>>,
    pub materials: Vec<Material>,
    /// Where in the file the triangles were written.
    pub origins: Vec<Origin>,
    pub bounds: Bounds,
    pub start: Option<Pose>,
    pub lights: Vec<Light>,
    pub daylight: Option<Daylight>,
    /// No surface is lit less than this, from 0 to 1: Quake's `_minlight` over 255.
    pub least_light: f32,
    pub machines: Vec<machine::Machine>,
    pub liquids: Vec<Volume>,
    /// The level's own settings.
    pub overrides: Overrides,
    pub counts: Option<map::Counts>,
    /// The game that a map is for, and what its entities mean there.
    pub scenario: machine::Scenario,
    /// What `--auto` changed, in one line.
    pub chosen: Option<String>,
    /// The files that it was read from, which no output may replace.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Map,
    Obj,
    Gltf,
    ModelTxt,
}

pub const FORMATS: [(&str, Format); 4] = [
    ("map", Format::Map),
    ("obj", Format::Obj),
    ("gltf", Format::Gltf),
    ("model.txt", Format::ModelTxt),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    #[default]
    Y,
    Z,
}

pub const UP_AXES: [(&str, Up); 2] = [("y", Up::Y), ("z", Up::Z)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    pub corners: Corners,
    /// In repeats of the texture, with v running down the image.
    pub uv: [Vec2; 3],
    /// `None` if it is not drawn.
    pub material: Option<u32>,
    pub solid: bool,
    /// It is a face of a closed brush, so its back is never seen.
    pub on_brush: bool,
    /// Its place in the level's `origins`.
    pub origin: u32,
}

/// What a triangle is in its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Unnamed,
    /// A face of a brush or a patch. Entities, and the brushes of each, are counted from 0.
    Brush { entity: usize, classname: Arc<str>, brush: usize, line: usize },
    /// A named object of a mesh.
    Object(String),
}

#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// Multiplies the image. It is sRGB, as the image is.
    pub tint: Vec4,
    /// With none, a grid is drawn.
    pub image: Option<Arc<RgbaImage>>,
    pub finish: Finish,
}

/// How a material is drawn, in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Finish {
    Matte,
    /// Shines by itself, and casts no shadow.
    Glowing,
    /// Has holes where the image is transparent.
    Cutout,
    Sky,
    Translucent,
}

/// Where the feet are, and the heading in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub feet: DVec3,
    pub yaw: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub at: DVec3,
    pub colour: Vec3,
    /// On Quake's scale, where 255 is full brightness.
    pub strength: f64,
    pub falloff: Falloff,
    /// The length that the falloff counts in, in metres.
    pub unit: f64,
    /// A spotlight's direction, and the cosine of half its cone.
    pub spot: Option<(DVec3, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Falloff {
    Linear,
    Inverse,
    InverseSquare,
    None,
}

/// Light from outside. Colours are linear, and 1 is full brightness.
#[derive(Clone, Copy, Debug)]
pub struct Daylight {
    pub towards_sun: DVec3,
    pub sun: Vec3,
    pub sky: Vec3,
}

/// A convex space: what lies behind all of its planes.
#[derive(Clone, Debug)]
pub struct Volume {
    pub bounds: Bounds,
    pub planes: Vec<Plane>,
}

impl Volume {
    pub fn holds(&self, point: DVec3) -> bool {
        self.bounds.holds(point) && self.planes.iter().all(|plane| plane.height_of(point) <= 0.0)
    }

    /// Whether a box reaches behind every plane. Near a slanted edge it errs towards yes.
    pub fn touches(&self, other: Bounds) -> bool {
        let reaches = |plane: &Plane| {
            plane.height_of(other.centre()) <= plane.normal.abs().dot(other.size() / 2.0)
        };
        self.bounds.touches(other) && self.planes.iter().all(reaches)
    }
}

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

    pub fn load(&self) -> Result<Level, FileError> {
        let level = match &self.path {
            Some(path) => files::read(path).and_then(|bytes| self.parse(path, &bytes)),
            None => cafe::read(self),
        };
        level.map_err(|fault| fault.in_file(self.name()))
    }

    /// Reads `bytes` as the contents of `path`, whose folder is searched for textures.
    pub fn parse(&self, path: &Path, bytes: &[u8]) -> Result<Level, Fault> {
        let format = Format::of(path, bytes)?;
        let mut builder = Builder::new(format, self);
        let mut finder = files::Finder::new(path, &self.textures);
        match format {
            Format::Map => {
                map::read(&text::decode(bytes)?, self.casting, &mut finder, &mut builder)?
            }
            Format::Obj => obj::read(&text::decode(bytes)?, &mut finder, &mut builder)?,
            Format::Gltf => gltf::read(bytes, &mut finder, &mut builder)?,
            Format::ModelTxt => model_txt::read(&text::decode(bytes)?, &mut finder, &mut builder)?,
        }
        builder.level.files = finder.into_found();
        builder.finish()
    }
}

impl Format {
    fn of(path: &Path, bytes: &[u8]) -> Result<Self, Fault> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let compiled = [b"IBSP", b"VBSP", b"BSP2", b"2PSB", b"\x1d\0\0\0", b"\x1e\0\0\0"];
        if extension == "bsp" || compiled.iter().any(|magic| bytes.starts_with(*magic)) {
            return Err(Fault::new(
                "this is a compiled .bsp; open the .map that it was built from",
            ));
        }
        match extension.as_str() {
            _ if bytes.is_empty() => Err(Fault::at(1, "the file is empty")),
            "map" => Ok(Self::Map),
            "obj" => Ok(Self::Obj),
            "gltf" | "glb" => Ok(Self::Gltf),
            "txt" => Ok(Self::ModelTxt),
            _ => Err(Fault::new(
                "unknown kind of file; zwalk opens .map, .obj, .gltf, .glb and model.txt",
            )),
        }
    }

    fn preset(self) -> Settings {
        if self == Self::Map { Settings::QUAKE } else { Settings::MESH }
    }
}

impl Level {
    /// A flag beats the level's own value, which beats the format's preset. May come with a warning.
    pub fn settings(
        &self,
        flags: Overrides,
    ) -> Result<(Settings, Option<String>), crate::settings::SettingsError> {
        flags
            .or(self.overrides)
            .or(Overrides { preset: Some(self.format.preset()), ..Overrides::default() })
            .resolve()
    }

    /// Its title, or else its file's bare name.
    pub fn heading(&self) -> &str {
        self.title.as_deref().unwrap_or(files::bare_name(&self.name))
    }

    pub fn movers(&self) -> impl Iterator<Item = &machine::Mover> {
        self.machines.iter().filter_map(machine::Machine::mover)
    }

    pub fn triangle_count(&self) -> usize {
        self.models.iter().map(Vec::len).sum()
    }

    /// The triangles of a model that stop the body.
    pub fn solid(&self, model: usize) -> impl Iterator<Item = Corners> {
        self.models[model].iter().filter(|triangle| triangle.solid).map(|triangle| triangle.corners)
    }
}
