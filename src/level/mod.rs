//! Level files, read into triangles, materials, lights and machines. Everything is metres, Y up.

pub mod auto;
mod builder;
mod cafe;
pub mod decoder;
mod error;
mod fbx;
mod files;
mod frozen;
mod gltf;
pub mod images;
pub mod limits;
pub mod machine;
pub mod map;
mod material;
mod model_txt;
mod names;
mod obj;
mod ply;
mod prelit;
pub mod solids;
mod source;
pub mod start;
mod stl;
pub mod text;
pub mod units;

pub use cafe::{CAFE_PARTITION, CAFE_TOUR};
pub use error::{Fault, FileError, harmless};
pub use material::{Finish, Material, Sampling, Wrap};
pub use source::Source;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DMat3, DVec3, Vec2, Vec3};

use crate::geometry::{Bounds, Corners, Plane};
use crate::settings::{Overrides, Settings};

/// The power that takes a colour as it is stored to linear light.
pub const GAMMA: f32 = 2.2;
/// The file extensions that are opened.
pub const EXTENSIONS: [&str; 8] = ["map", "obj", "gltf", "glb", "fbx", "ply", "stl", "txt"];

/// A corner's own colour and opacity, in sRGB. It multiplies the material's.
pub type VertexColour = [u8; 4];
pub const UNCOLOURED: VertexColour = [u8::MAX; 4];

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
    /// The level's own settings.
    pub overrides: Overrides,
    pub counts: Option<map::Counts>,
    /// The game that a map is for, and what its entities mean there.
    pub scenario: machine::Scenario,
    /// What `--auto` changed, in one line.
    pub chosen: Option<String>,
    /// The scale and up axis that the scene's own shapes speak for, whatever was applied.
    pub suggested: auto::Suggestion,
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
    Fbx,
    Ply,
    Stl,
    ModelTxt,
}

pub const FORMATS: [(&str, Format); 7] = [
    ("map", Format::Map),
    ("obj", Format::Obj),
    ("gltf", Format::Gltf),
    ("fbx", Format::Fbx),
    ("ply", Format::Ply),
    ("stl", Format::Stl),
    ("model.txt", Format::ModelTxt),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    #[default]
    Y,
    Z,
}

pub const UP_AXES: [(&str, Up); 2] = [("y", Up::Y), ("z", Up::Z)];

impl Up {
    /// The turn from axes with this one up to ours.
    pub fn turn(self) -> DMat3 {
        match self {
            Self::Y => DMat3::IDENTITY,
            Self::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    pub corners: Corners,
    /// In repeats of the texture, with v running down the image.
    pub uv: [Vec2; 3],
    pub colours: [VertexColour; 3],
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

impl Level {
    /// A flag beats the level's own value, which beats the format's preset. May come with a warning.
    pub fn settings(
        &self,
        flags: Overrides,
    ) -> Result<(Settings, Option<String>), crate::settings::SettingsError> {
        let preset = if self.format == Format::Map { Settings::QUAKE } else { Settings::MESH };
        flags
            .or(self.overrides)
            .or(Overrides { preset: Some(preset), ..Overrides::default() })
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
        self.models.iter().map(Vec::len).sum::<usize>() - self.scenario.stand_in_triangles
    }

    /// The triangles of a model that stop the body.
    pub fn solid(&self, model: usize) -> impl Iterator<Item = Corners> + Clone {
        self.models[model].iter().filter(|triangle| triangle.solid).map(|triangle| triangle.corners)
    }
}
