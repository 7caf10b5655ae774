//! What every reader fills: it places points, triangulates, and keeps the limits.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DMat3, DVec3, Vec2};
use image::RgbaImage;

use super::files::Finder;
use super::images::Images;
use super::names::MeshNames;
use super::{Format, Material, Origin, Triangle, UNCOLOURED, VertexColour, limits};
use crate::error::{Fault, listed, printable};
use crate::formats::Model;
use crate::geometry::{Bounds, MAX_COORDINATE, Up, area_normal, fan};
use crate::options::Options;

/// How far from the origin a point may lie while the scale is still to be chosen, in file units.
const UNSCALED_RANGE: f64 = 1e12;

/// A corner of a polygon: its place in file units, and in its texture.
pub type Corner = (DVec3, Vec2);

/// What a polygon is made of, and whose it is.
#[derive(Clone, Copy)]
pub struct Makeup {
    pub model: usize,
    pub material: Option<u32>,
    pub solid: bool,
    pub on_brush: bool,
    pub origin: u32,
}

impl Makeup {
    pub fn wall(material: u32) -> Self {
        Self { model: 0, material: Some(material), solid: true, on_brush: false, origin: 0 }
    }
}

pub struct Builder {
    pub model: Model,
    pub images: Images,
    /// From the file's axes to ours, without the scale.
    pub axes: DMat3,
    /// The scale and the up axis that flags ask for.
    asked: (Option<f64>, Option<Up>),
    /// The scale and the up axis that hold where no flag speaks.
    pub stated: (f64, Up),
    /// The farthest that a point may lie from the origin.
    range: f64,
    names: MeshNames,
    missing_images: Vec<String>,
    triangles: usize,
    warnings: usize,
}

impl Builder {
    pub fn new(format: Format, options: &Options, choose: bool) -> Self {
        let (scale, up) = match format {
            Format::Map => (1.0 / 32.0, Up::Z),
            Format::ModelTxt => (0.1, Up::Z),
            Format::Stl => (1.0, Up::Z),
            Format::Obj | Format::Gltf | Format::Fbx | Format::Ply => (1.0, Up::Y),
        };
        let model = Model {
            name: options.name(),
            format,
            scale,
            up,
            models: vec![Vec::new()],
            origins: vec![Origin::Unnamed],
            ..Model::default()
        };
        let unscaled = choose && options.scale.is_none();
        let mut builder = Self {
            model,
            images: Images::default(),
            axes: DMat3::IDENTITY,
            asked: (options.scale, options.up),
            stated: (scale, up),
            range: if unscaled { UNSCALED_RANGE } else { MAX_COORDINATE },
            names: MeshNames::default(),
            missing_images: Vec::new(),
            triangles: 0,
            warnings: 0,
        };
        builder.prefer(None, None);
        builder
    }

    /// Takes the file's own scale and up axis, where no flag overrules them. It must precede every point.
    pub fn prefer(&mut self, scale: Option<f64>, up: Option<Up>) {
        self.stated = (scale.unwrap_or(self.stated.0), up.unwrap_or(self.stated.1));
        self.model.scale = self.asked.0.unwrap_or(self.stated.0);
        self.model.up = self.asked.1.unwrap_or(self.stated.1);
        self.axes = self.model.axes();
    }

    /// A point of the file, in metres.
    pub fn place(&self, point: DVec3) -> DVec3 {
        // Adding zero turns -0 into 0.
        self.axes * point * self.model.scale + 0.0
    }

    /// The same, refused if it is out of range.
    pub fn checked_place(&self, point: DVec3) -> Result<DVec3, String> {
        Some(self.place(point)).filter(|at| at.abs().cmple(DVec3::splat(self.range)).all()).ok_or_else(|| {
            let limit = MAX_COORDINATE / 1000.0;
            format!("the point ({:e}, {:e}, {:e}) is past the limit of {limit} km from the origin; try a smaller --scale", point.x, point.y, point.z)
        })
    }

    pub fn warn(&mut self, warning: impl ToString) {
        self.warnings += 1;
        if self.warnings <= limits::WARNINGS {
            self.model.warnings.push(printable(&warning.to_string()));
        }
    }

    pub fn add_material(&mut self, material: Material) -> u32 {
        self.model.materials.push(Material { name: printable(&material.name), ..material });
        self.model.materials.len() as u32 - 1
    }

    pub fn add_origin(&mut self, origin: Origin) -> u32 {
        self.model.origins.push(origin);
        self.model.origins.len() as u32 - 1
    }

    /// The origin for a mesh's object that lies within `parent`. Without a name it is its parent.
    pub fn add_object(&mut self, name: &str, parent: u32) -> u32 {
        if name.trim().is_empty() {
            return parent;
        }
        let origin = self.add_origin(Origin::Object(printable(name.trim())));
        self.names.nest(origin, parent);
        origin
    }

    /// Lets `--pass` find an object by a second name.
    pub fn add_alias(&mut self, origin: u32, name: &str) {
        self.names.alias(origin, name);
    }

    /// The image that a mesh names. One that is absent or unreadable is a warning.
    pub fn find_image(&mut self, finder: &mut Finder, name: &str) -> Option<Arc<RgbaImage>> {
        let path = self.locate_image(finder, name)?;
        self.images.load(&path).map_err(|cause| self.warn(format!("texture {name}: {cause}"))).ok()
    }

    pub fn locate_image(&mut self, finder: &mut Finder, name: &str) -> Option<PathBuf> {
        let path = finder.companion(name).or_else(|| finder.search(name, &["textures"]));
        self.missing_images.extend(path.is_none().then(|| name.into()));
        path
    }

    /// Refuses early what would pass the limit on triangles.
    pub fn expect_triangles(&self, count: usize) -> Result<(), String> {
        match self.triangles.saturating_add(count) <= limits::TRIANGLES {
            true => Ok(()),
            false => Err(format!("the level is past the limit of {} triangles", limits::TRIANGLES)),
        }
    }

    /// Adds a flat polygon, convex or not, whose front is the counter-clockwise side.
    pub fn add_polygon(&mut self, corners: &[Corner], surface: Makeup) -> Result<(), String> {
        self.add_coloured_polygon(corners, &[], surface)
    }

    /// `colours` are the corners' own, if they have any.
    pub fn add_coloured_polygon(
        &mut self,
        corners: &[Corner],
        colours: &[VertexColour],
        surface: Makeup,
    ) -> Result<(), String> {
        let add = |builder: &mut Self, picked: [usize; 3]| {
            let colours = picked.map(|at| colours.get(at).copied().unwrap_or(UNCOLOURED));
            builder.add_coloured_triangle(picked.map(|at| corners[at]), colours, surface)
        };
        if corners.len() <= 3 {
            return (2..corners.len()).try_for_each(|_| add(self, [0, 1, 2]));
        }
        corners.iter().try_for_each(|corner| self.checked_place(corner.0).map(drop))?;
        if is_convex(corners) {
            return (2..corners.len()).try_for_each(|last| add(self, [0, last - 1, last]));
        }
        cut_concave(corners).into_iter().try_for_each(|picked| add(self, picked))
    }

    pub fn add_triangle(&mut self, corners: [Corner; 3], surface: Makeup) -> Result<(), String> {
        self.add_coloured_triangle(corners, [UNCOLOURED; 3], surface)
    }

    pub fn add_coloured_triangle(
        &mut self,
        [a, b, c]: [Corner; 3],
        colours: [VertexColour; 3],
        surface: Makeup,
    ) -> Result<(), String> {
        if surface.material.is_none() && !surface.solid {
            return Ok(());
        }
        self.expect_triangles(1)?;
        let corners =
            [self.checked_place(a.0)?, self.checked_place(b.0)?, self.checked_place(c.0)?];
        self.triangles += 1;
        self.model.bounds = self.model.bounds.union(Bounds::of(corners));
        let Makeup { model, material, solid, on_brush, origin } = surface;
        let uv = [a.1, b.1, c.1];
        let triangle = Triangle { corners, uv, colours, material, solid, on_brush, origin };
        self.model.models[model].push(triangle);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.triangles == 0
    }

    pub fn finish(mut self) -> Result<(Model, MeshNames), Fault> {
        if self.is_empty() {
            let why = self.model.warnings.first().map(|warning| format!(" ({warning})"));
            return Err(Fault::new(format!(
                "it has no faces to walk on{}",
                why.unwrap_or_default()
            )));
        }
        if !self.missing_images.is_empty() {
            self.missing_images.sort();
            self.missing_images.dedup();
            self.warn(format!("textures not found: {}", listed(&self.missing_images)));
        }
        if self.warnings > limits::WARNINGS {
            let more = self.warnings - limits::WARNINGS;
            self.model.warnings.push(format!("{more} more warnings are left out"));
        }
        Ok((self.model, self.names))
    }
}

/// The triangles of a concave polygon, as places among its corners.
fn cut_concave(corners: &[Corner]) -> Vec<[usize; 3]> {
    let normal = polygon_normal(corners);
    let (u, v) = normal.normalize_or(DVec3::Y).any_orthonormal_pair();
    let flat = corners.iter().map(|corner| [u, v].map(|axis| axis.dot(corner.0 - corners[0].0)));
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    let wound = |&[a, b, c]: &[usize; 3]| {
        let turned = area_normal(&[a, b, c].map(|at| corners[at].0)).dot(normal) < 0.0;
        if turned { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks::<3>().0.iter().map(wound).collect()
}

fn polygon_normal(corners: &[Corner]) -> DVec3 {
    fan(corners).map(|triangle| area_normal(&triangle.map(|corner| corner.0))).sum()
}

/// Convex enough for a fan: none of its triangles is turned over.
fn is_convex(corners: &[Corner]) -> bool {
    let normal = polygon_normal(corners);
    fan(corners).all(|triangle| area_normal(&triangle.map(|corner| corner.0)).dot(normal) >= 0.0)
}
