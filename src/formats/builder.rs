//! What every reader fills: it triangulates, gathers warnings and keeps the limits.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DMat3, DVec3};
use image::RgbaImage;

use super::files::Finder;
use super::images::Images;
use super::limits;
use super::material::Material;
use super::mesh::{Attributes, Mesh, Surface, Triangle};
use super::model::{Format, Model, Origin};
use crate::background::Cancel;
use crate::error::{Fault, listed, printable};
use crate::geometry::{Bounds, MAX_COORDINATE, Placement, Up, area_normal, fan};

/// How far from the origin a mesh's point may lie, in file units.
const UNPLACED_RANGE: f64 = 1e12;
/// No survey's coordinates are more than this many metres from their origin.
const FARTHEST_SURVEY: f64 = 1e8;
/// This many vertices in no face may be what editing left behind.
const FEW_VERTICES: usize = 100;

/// A corner of a polygon: its place in file units, and the rest.
pub type PolygonCorner = (DVec3, Attributes);

pub struct Builder {
    /// Triangles go into its last mesh.
    pub model: Model,
    pub images: Images,
    /// From the file's axes to those of the model so far, without the scale.
    pub axes: DMat3,
    /// The farthest that a point may lie from the origin.
    range: f64,
    cancel: Cancel,
    missing_images: Vec<String>,
    triangles: usize,
    warnings: usize,
}

impl Builder {
    pub fn new(format: Format, name: String, cancel: &Cancel) -> Self {
        let (scale, up) = match format {
            Format::Map => (1.0 / 32.0, Up::Z),
            Format::ModelTxt => (0.1, Up::Z),
            Format::Stl => (1.0, Up::Z),
            _ => (1.0, Up::Y),
        };
        let model = Model {
            name,
            format,
            stated: Placement { scale, up, ..Placement::default() },
            models: vec![Mesh::default()],
            origins: vec![Origin::Unnamed],
            ..Model::default()
        };
        Self {
            model,
            images: Images::default(),
            axes: DMat3::IDENTITY,
            range: UNPLACED_RANGE,
            cancel: cancel.clone(),
            missing_images: Vec::new(),
            triangles: 0,
            warnings: 0,
        }
    }

    /// Places points as they are added, for a file whose scale and axes are known before its shapes.
    pub fn place_at_once(&mut self, scale: Option<f64>, up: Option<Up>) {
        let stated = self.model.stated;
        let (scale, up) = (scale.unwrap_or(stated.scale), up.unwrap_or(stated.up));
        self.model.placement = Placement { scale, up, ..stated };
        (self.axes, self.range) = (self.model.axes(), MAX_COORDINATE);
    }

    /// Refuses each point that is farther out than any survey's, while its line is still known.
    pub fn expect_scale(&mut self, scale: f64) {
        self.range = (FARTHEST_SURVEY / scale).min(UNPLACED_RANGE);
    }

    /// A point of the file, as the model so far has it.
    pub fn place(&self, point: DVec3) -> DVec3 {
        // Adding zero turns -0 into 0.
        self.axes * point * self.model.placement.scale + 0.0
    }

    /// The same, refused if it is out of range.
    #[inline]
    pub fn checked_place(&self, point: DVec3) -> Result<DVec3, String> {
        let placed = self.place(point);
        let is_in_range = placed.abs().cmple(DVec3::splat(self.range)).all();
        if is_in_range { Ok(placed) } else { Err(out_of_range(point)) }
    }

    pub fn warn(&mut self, warning: impl ToString) {
        self.warnings += 1;
        if self.warnings <= limits::WARNINGS {
            self.model.warnings.push(printable(&warning.to_string()));
        }
    }

    /// Warns that the file has `count` things that are neither drawn nor block, if it has any.
    pub fn warn_unread(&mut self, count: usize, things: &str) {
        if count > 0 {
            self.warn(format!("its {things} are left out, {count} in all"));
        }
    }

    /// Warns if the file has more vertices than its triangles could use.
    pub fn warn_of_loose_points(&mut self, vertices: usize) {
        let loose = vertices.saturating_sub(3 * self.triangles);
        if loose > FEW_VERTICES && !self.is_empty() {
            self.warn(format!(
                "its points that are in no face are left out, at least {loose} in all"
            ));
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
        let origin = self.add_origin(Origin::Object(printable(shortened(name.trim()))));
        self.model.groups.parents.push((origin, parent));
        origin
    }

    /// Lets `--pass` find an object by a second name.
    pub fn add_alias(&mut self, origin: u32, name: &str) {
        self.model.groups.aliases.push((origin, shortened(name).into()));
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

    /// Refuses early what would pass the limit on triangles, and all once the reading is cancelled.
    pub fn expect_triangles(&self, count: usize) -> Result<(), String> {
        if self.triangles.saturating_add(count) > limits::TRIANGLES {
            return Err(format!("the level is past the limit of {} triangles", limits::TRIANGLES));
        }
        self.cancel.check()
    }

    /// Spares the last mesh from growing step by step while so many triangles are added.
    pub fn make_room(&mut self, triangles: usize) {
        self.model.models.last_mut().into_iter().for_each(|mesh| mesh.make_room(triangles));
    }

    /// Adds a flat polygon, convex or not, whose front is the counter-clockwise side.
    pub fn add_polygon(
        &mut self,
        corners: &[PolygonCorner],
        surface: Surface,
    ) -> Result<(), String> {
        if corners.len() > 3 {
            corners.iter().try_for_each(|corner| self.checked_place(corner.0).map(drop))?;
        }
        match (corners.len() > 3 && !is_convex(corners)).then(|| cut_concave(corners)).flatten() {
            Some(cut) => cut
                .iter()
                .try_for_each(|picked| self.add_triangle(picked.map(|at| corners[at]), surface)),
            None => fan(corners).try_for_each(|triangle| self.add_triangle(triangle, surface)),
        }
    }

    pub fn add_triangle(
        &mut self,
        [a, b, c]: [PolygonCorner; 3],
        surface: Surface,
    ) -> Result<(), String> {
        if !surface.is_there() {
            return Ok(());
        }
        self.expect_triangles(1)?;
        let corners =
            [self.checked_place(a.0)?, self.checked_place(b.0)?, self.checked_place(c.0)?];
        self.triangles += 1;
        self.model.bounds = self.model.bounds.union(Bounds::of(corners));
        let triangle = Triangle { corners, attributes: [a.1, b.1, c.1], surface };
        self.model.models.last_mut().into_iter().for_each(|mesh| mesh.push(triangle));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.triangles == 0
    }

    pub fn finish(mut self) -> Result<Model, Fault> {
        self.cancel.check().map_err(Fault::new)?;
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
        self.model.models.iter_mut().for_each(Mesh::finish);
        Ok(self.model)
    }
}

#[cold]
fn out_of_range(DVec3 { x, y, z }: DVec3) -> String {
    let limit = MAX_COORDINATE / 1000.0;
    let past = format!("is past the limit of {limit} km from the origin");
    format!("the point ({x:e}, {y:e}, {z:e}) {past}; try a smaller --scale")
}

/// The triangles of a concave polygon, as places among its corners. `None` if it is too twisted
/// to have an outline.
fn cut_concave(corners: &[PolygonCorner]) -> Option<Vec<[usize; 3]>> {
    let normal = polygon_normal(corners);
    let (u, v) = normal.normalize_or(DVec3::Y).any_orthonormal_pair();
    let flat = corners.iter().map(|corner| [u, v].map(|axis| axis.dot(corner.0 - corners[0].0)));
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    let wound = |&[a, b, c]: &[usize; 3]| {
        let turned = area_normal(&[a, b, c].map(|at| corners[at].0)).dot(normal) < 0.0;
        if turned { [a, c, b] } else { [a, b, c] }
    };
    let cut = Vec::from_iter(indices.as_chunks::<3>().0.iter().map(wound));
    (cut.len() > usize::from(corners.len() == 4)).then_some(cut)
}

fn polygon_normal(corners: &[PolygonCorner]) -> DVec3 {
    fan(corners).map(|triangle| area_normal(&triangle.map(|corner| corner.0))).sum()
}

/// Convex enough for a fan: none of its triangles is turned over.
fn is_convex(corners: &[PolygonCorner]) -> bool {
    let normal = polygon_normal(corners);
    fan(corners).all(|triangle| area_normal(&triangle.map(|corner| corner.0)).dot(normal) >= 0.0)
}

/// A name is copied for each use of its object, so only its beginning is kept.
fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(limits::NAME_BYTES)]
}
