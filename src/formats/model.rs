//! What a file holds.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DMat3, DVec3, Vec3};

use super::material::Material;
use super::mesh::Mesh;
use crate::geometry::{Bounds, Corners, Placement, Up};

/// The number of the level's own, static part among its models.
pub const STILL: usize = 0;

#[derive(Clone, Default)]
pub struct Model {
    /// The file's name, for messages.
    pub name: String,
    pub title: Option<String>,
    pub format: Format,
    /// The unit and the up axis that the file or its format gives.
    pub stated: Placement,
    /// What has been applied to the file's coordinates. A mesh is read with nothing applied.
    pub placement: Placement,
    /// The mesh at `STILL` never moves. Each other one is a mover, where it was built.
    pub models: Vec<Mesh>,
    pub materials: Vec<Material>,
    /// Where in the file the triangles were written.
    pub origins: Vec<Origin>,
    pub groups: Groups,
    pub bounds: Bounds,
    pub cameras: Vec<Viewpoint>,
    pub lights: Vec<Light>,
    pub daylight: Option<Daylight>,
    /// No surface is lit less than this, from 0 to 1: Quake's `_minlight` over 255.
    pub least_light: f32,
    /// The files that it was read from, which no output may replace.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Model {
    /// The level's own, static part. A mesh or a scan has no other.
    pub fn still(&self) -> &Mesh {
        &self.models[STILL]
    }

    pub fn still_mut(&mut self) -> &mut Mesh {
        &mut self.models[STILL]
    }

    /// The turn from the file's axes to ours.
    pub fn axes(&self) -> DMat3 {
        match (self.placement.up, self.format) {
            (Up::Z, Format::ModelTxt) => DMat3::from_cols(DVec3::NEG_X, DVec3::Z, DVec3::Y),
            _ => self.placement.turn(),
        }
    }

    /// The triangles of a model that stop the body.
    pub fn solid(&self, model: usize) -> impl Iterator<Item = Corners> + Clone {
        self.models[model].faces().filter(|face| face.1.solid).map(|face| face.0)
    }

    /// Fits the bounds to what is drawn or blocks.
    pub fn fit_bounds(&mut self) {
        let faces = self.models.iter().flat_map(Mesh::faces).filter(|face| face.1.is_there());
        self.bounds = faces.map(|face| Bounds::of(face.0)).fold(Bounds::EMPTY, Bounds::union);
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
    Las,
    E57,
    Pcd,
    Xyz,
    Ptx,
    Splat,
    Spz,
    Sog,
}

pub const FORMATS: [(&str, Format); 15] = [
    ("map", Format::Map),
    ("obj", Format::Obj),
    ("gltf", Format::Gltf),
    ("fbx", Format::Fbx),
    ("ply", Format::Ply),
    ("stl", Format::Stl),
    ("model.txt", Format::ModelTxt),
    ("las", Format::Las),
    ("e57", Format::E57),
    ("pcd", Format::Pcd),
    ("xyz", Format::Xyz),
    ("ptx", Format::Ptx),
    ("splat", Format::Splat),
    ("spz", Format::Spz),
    ("sog", Format::Sog),
];

/// A camera that the file brings.
#[derive(Clone, Copy, Debug)]
pub struct Viewpoint {
    pub at: DVec3,
    pub towards: DVec3,
}

/// How a mesh's objects hang together, by their places among the origins.
#[derive(Clone, Default)]
pub struct Groups {
    /// Objects with the group that holds each, outer ones first.
    pub parents: Vec<(u32, u32)>,
    /// Second names.
    pub aliases: Vec<(u32, String)>,
}

/// What a triangle is in its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Unnamed,
    /// A face of a brush or a patch. Entities, and the brushes of each, are counted from 0. `line` is
    /// the face's, and `first_line` is where its brush begins.
    Brush { entity: usize, classname: Arc<str>, brush: usize, line: usize, first_line: usize },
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
