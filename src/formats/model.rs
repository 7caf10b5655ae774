//! What a file holds.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DMat3, DVec3, Vec2, Vec3};

use super::material::{Material, VertexColour};
use crate::geometry::{Bounds, Corners, Up};

#[derive(Clone, Default)]
pub struct Model {
    /// The file's name, for messages.
    pub name: String,
    pub title: Option<String>,
    pub format: Format,
    /// Metres in a file unit, and the file's up axis, as they have been applied.
    pub scale: f64,
    pub up: Up,
    /// Model 0 stands still. Each other one is a mover, where it was built.
    pub models: Vec<Vec<Triangle>>,
    pub materials: Vec<Material>,
    /// Where in the file the triangles were written.
    pub origins: Vec<Origin>,
    pub bounds: Bounds,
    pub lights: Vec<Light>,
    pub daylight: Option<Daylight>,
    /// No surface is lit less than this, from 0 to 1: Quake's `_minlight` over 255.
    pub least_light: f32,
    /// The files that it was read from, which no output may replace.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Model {
    /// The turn from the file's axes to ours.
    pub fn axes(&self) -> DMat3 {
        match (self.up, self.format) {
            (Up::Z, Format::ModelTxt) => DMat3::from_cols(DVec3::NEG_X, DVec3::Z, DVec3::Y),
            (up, _) => up.turn(),
        }
    }

    /// The triangles of a model that stop the body.
    pub fn solid(&self, model: usize) -> impl Iterator<Item = Corners> + Clone {
        self.models[model].iter().filter(|triangle| triangle.solid).map(|triangle| triangle.corners)
    }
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
