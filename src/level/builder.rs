//! What every reader fills: it places points, triangulates, and keeps the limits.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, Vec2, Vec3Swizzles};
use image::RgbaImage;

use super::error::Fault;
use super::files::Finder;
use super::images::Images;
use super::{Format, Level, Material, Origin, Source, Triangle, Up, limits};
use crate::geometry::{Bounds, MAX_COORDINATE, area_normal, fan};

/// A level narrower or wider than this, in metres, was probably not modelled at the scale in use.
const PLAUSIBLE_SIZE: std::ops::Range<f64> = 2.5..1500.0;
/// The side of a square of the grid on untextured meshes, in metres.
const GRID_SIZE: f64 = 2.0;

/// A corner of a polygon: its place in file units, and in its texture.
pub type Corner = (DVec3, Vec2);

/// What a polygon is made of, and whose it is.
#[derive(Clone, Copy)]
pub struct Surface {
    pub model: usize,
    pub material: Option<u32>,
    pub solid: bool,
    pub on_brush: bool,
    pub origin: u32,
}

impl Surface {
    pub fn wall(material: u32) -> Self {
        Self { model: 0, material: Some(material), solid: true, on_brush: false, origin: 0 }
    }
}

pub struct Builder {
    pub level: Level,
    pub images: Images,
    /// From the file's axes to ours, without the scale.
    pub axes: DMat3,
    /// The scale and the up axis that the user asked for.
    flags: (Option<f64>, Option<Up>),
    triangles: usize,
    warnings: usize,
}

impl Builder {
    pub fn new(format: Format, source: &Source) -> Self {
        let (scale, up) = match format {
            Format::Map => (1.0 / 32.0, Up::Z),
            Format::ModelTxt => (0.1, Up::Z),
            Format::Obj | Format::Gltf => (1.0, Up::Y),
        };
        let level = Level {
            name: source.name(),
            format,
            scale,
            up,
            models: vec![Vec::new()],
            origins: vec![Origin::Unnamed],
            ..Level::default()
        };
        let flags = (source.scale, source.up);
        let mut builder = Self {
            level,
            images: Images::default(),
            axes: DMat3::IDENTITY,
            flags,
            triangles: 0,
            warnings: 0,
        };
        builder.prefer(None, None);
        builder
    }

    /// Takes the file's own scale and up axis, where no flag overrules them. It must precede every point.
    pub fn prefer(&mut self, scale: Option<f64>, up: Option<Up>) {
        self.level.scale = self.flags.0.or(scale).unwrap_or(self.level.scale);
        self.level.up = self.flags.1.or(up).unwrap_or(self.level.up);
        self.axes = match (self.level.up, self.level.format) {
            (Up::Y, _) => DMat3::IDENTITY,
            (Up::Z, Format::ModelTxt) => DMat3::from_cols(DVec3::NEG_X, DVec3::Z, DVec3::Y),
            (Up::Z, _) => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        };
    }

    /// A point of the file, in metres.
    pub fn place(&self, point: DVec3) -> DVec3 {
        // Adding zero turns -0 into 0.
        self.axes * point * self.level.scale + 0.0
    }

    /// The same, refused if it is out of range.
    pub fn checked_place(&self, point: DVec3) -> Result<DVec3, String> {
        Some(self.place(point)).filter(|at| at.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()).ok_or_else(|| {
            let limit = MAX_COORDINATE / 1000.0;
            format!("the point ({:e}, {:e}, {:e}) is past the limit of {limit} km from the origin; try a smaller --scale", point.x, point.y, point.z)
        })
    }

    pub fn warn(&mut self, warning: impl ToString) {
        self.warnings += 1;
        if self.warnings <= limits::WARNINGS {
            self.level.warnings.push(warning.to_string());
        }
    }

    pub fn add_material(&mut self, material: Material) -> u32 {
        self.level.materials.push(material);
        self.level.materials.len() as u32 - 1
    }

    pub fn add_origin(&mut self, origin: Origin) -> u32 {
        self.level.origins.push(origin);
        self.level.origins.len() as u32 - 1
    }

    /// The image that a mesh names. One that is unreadable is a warning; one that is absent joins `missing`.
    pub fn find_image(
        &mut self,
        finder: &mut Finder,
        name: &str,
        missing: &mut Vec<String>,
    ) -> Option<Arc<RgbaImage>> {
        let Some(path) = finder.companion(name).or_else(|| finder.search(name, &["textures"]))
        else {
            missing.push(name.into());
            return None;
        };
        self.images.load(&path).map_err(|cause| self.warn(format!("texture {name}: {cause}"))).ok()
    }

    /// Refuses early what would pass the limit on triangles.
    pub fn expect_triangles(&self, count: usize) -> Result<(), String> {
        match self.triangles.saturating_add(count) <= limits::TRIANGLES {
            true => Ok(()),
            false => Err(format!("the level is past the limit of {} triangles", limits::TRIANGLES)),
        }
    }

    /// Adds a flat polygon, convex or not, whose front is the counter-clockwise side.
    pub fn add_polygon(&mut self, corners: &[Corner], surface: Surface) -> Result<(), String> {
        if corners.len() <= 3 || is_convex(corners) {
            return fan(corners).try_for_each(|triangle| self.add_triangle(triangle, surface));
        }
        let normal = polygon_normal(corners);
        let (u, v) = normal.normalize_or(DVec3::Y).any_orthonormal_pair();
        let flat =
            corners.iter().map(|corner| [u, v].map(|axis| axis.dot(corner.0 - corners[0].0)));
        corners.iter().try_for_each(|corner| self.checked_place(corner.0).map(drop))?;
        let mut indices: Vec<usize> = Vec::new();
        earcut::Earcut::new().earcut(flat, &[], &mut indices);
        indices.as_chunks::<3>().0.iter().try_for_each(|indices| {
            let mut triangle = indices.map(|index| corners[index]);
            if area_normal(&triangle.map(|corner| corner.0)).dot(normal) < 0.0 {
                triangle.swap(1, 2);
            }
            self.add_triangle(triangle, surface)
        })
    }

    pub fn add_triangle(&mut self, [a, b, c]: [Corner; 3], surface: Surface) -> Result<(), String> {
        if surface.material.is_none() && !surface.solid {
            return Ok(());
        }
        self.expect_triangles(1)?;
        self.triangles += 1;
        let corners =
            [self.checked_place(a.0)?, self.checked_place(b.0)?, self.checked_place(c.0)?];
        let untextured = surface
            .material
            .is_some_and(|material| self.level.materials[material as usize].image.is_none());
        let uv = if untextured && self.level.format != Format::Map {
            grid_uv(corners)
        } else {
            [a.1, b.1, c.1]
        };
        self.level.bounds = self.level.bounds.union(Bounds::of(corners));
        let Surface { model, material, solid, on_brush, origin } = surface;
        self.level.models[model].push(Triangle { corners, uv, material, solid, on_brush, origin });
        Ok(())
    }

    pub fn finish(mut self) -> Result<Level, Fault> {
        if self.triangles == 0 {
            let why = self
                .level
                .warnings
                .first()
                .map_or(String::new(), |warning| format!(" ({warning})"));
            return Err(Fault::new(format!("it has no faces to walk on{why}")));
        }
        if self.warnings > limits::WARNINGS {
            self.level
                .warnings
                .push(format!("{} more warnings are left out", self.warnings - limits::WARNINGS));
        }
        self.level.warnings.extend(size_hint(&self.level));
        Ok(self.level)
    }
}

fn size_hint(level: &Level) -> Option<String> {
    let size = level.bounds.size();
    let across = size.xz().max_element();
    if !PLAUSIBLE_SIZE.contains(&across) {
        let scale =
            level.scale * 10_f64.powf((30.0 / size.max_element().max(1e-6)).log10().round());
        return Some(format!(
            "the level is {across:.2} m across; if that is wrong, try --scale {}",
            scale as f32
        ));
    }
    // A level that lies on its side is tall and shallow.
    let other = if level.up == Up::Y { "z" } else { "y" };
    (level.format != Format::Map && size.y > 4.0 * size.z && size.x > 4.0 * size.z && size.z > 0.0).then(|| {
        format!("the level is {:.1} m tall and only {:.1} m deep; if it lies on its side, try --up {other}", size.y, size.z)
    })
}

fn polygon_normal(corners: &[Corner]) -> DVec3 {
    fan(corners).map(|triangle| area_normal(&triangle.map(|corner| corner.0))).sum()
}

/// Convex enough for a fan: none of its triangles is turned over.
fn is_convex(corners: &[Corner]) -> bool {
    let normal = polygon_normal(corners);
    fan(corners).all(|triangle| area_normal(&triangle.map(|corner| corner.0)).dot(normal) >= 0.0)
}

/// Lays the grid along the two axes that the triangle faces least.
fn grid_uv(corners: [DVec3; 3]) -> [Vec2; 3] {
    let flatten: fn(DVec3) -> DVec2 =
        [DVec3::zy, DVec3::xz, DVec3::xy][area_normal(&corners).abs().max_position()];
    let origin = (flatten(corners[0]) / GRID_SIZE).floor();
    corners.map(|corner| (flatten(corner) / GRID_SIZE - origin).as_vec2())
}
