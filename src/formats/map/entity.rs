//! An entity and its keys.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::projection::Projection;
use crate::error::{Fault, quoted};
use crate::text;

#[derive(Default)]
pub struct Entity<'a> {
    /// The entity's position in the file, counted from 0.
    pub index: usize,
    pub line: usize,
    /// Its `classname` in lower case.
    pub class: String,
    /// Each key, its value and its line.
    pub keys: Vec<(&'a str, &'a str, usize)>,
    pub brushes: Vec<Brush<'a>>,
    pub patches: Vec<BezierPatch<'a>>,
    /// The transform from the coordinates in which the brushes are written to the map's coordinates.
    pub placement: DAffine3,
}

#[derive(Clone)]
pub struct Brush<'a> {
    pub line: usize,
    pub faces: Vec<Face<'a>>,
}

#[derive(Clone)]
pub struct Face<'a> {
    pub line: usize,
    pub points: [DVec3; 3],
    pub texture: &'a str,
    pub projection: Projection,
    /// Quake 2's contents and surface flags.
    pub flags: Option<(u32, u32)>,
}

#[derive(Clone)]
pub struct BezierPatch<'a> {
    pub line: usize,
    pub texture: &'a str,
    /// Control points with their texture coordinates, row by row.
    pub rows: Vec<Vec<(DVec3, DVec2)>>,
}

impl<'a> Entity<'a> {
    /// The last value of a key, which is the one that the compilers use. An empty value counts as
    /// absent.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.find(key).map(|found| found.0)
    }

    /// A copy with the same keys, whose brushes are left out. It is a point only if this one is.
    pub fn outline(&self) -> Self {
        let brushes = Vec::from_iter(
            (!self.is_point()).then(|| Brush { line: self.line, faces: Vec::new() }),
        );
        Self {
            class: self.class.clone(),
            keys: self.keys.clone(),
            brushes,
            patches: Vec::new(),
            ..*self
        }
    }

    pub fn is_named(&self) -> bool {
        self.get("targetname").is_some()
    }

    /// Whether the entity is a stop on the path of a train or a monster.
    pub fn is_corner(&self) -> bool {
        self.class.starts_with("path_")
    }

    /// Whether the compiler builds the entity into the level, so that it does nothing in the game.
    pub fn is_compiled_in(&self) -> bool {
        let classes = ["worldspawn", "func_group", "func_detail", "light"];
        classes.iter().any(|start| self.class.starts_with(start))
    }

    /// Whether the entity has no brushes or patches.
    pub fn is_point(&self) -> bool {
        self.brushes.is_empty() && self.patches.is_empty()
    }

    /// The numbers of a value, up to the first word that is not one.
    pub fn numbers(&self, key: &str) -> Vec<f64> {
        self.get(key)
            .unwrap_or_default()
            .split_whitespace()
            .map_while(|word| text::number(word).ok())
            .collect()
    }

    /// A key's number, or `None` if it is absent or 0. In Quake, 0 asks for the default.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.numbers(key).first().copied().filter(|&value| value != 0.0)
    }

    pub fn vector(&self, key: &str) -> Option<DVec3> {
        self.numbers(key).first_chunk().copied().map(DVec3::from)
    }

    /// Where a point entity stands, in file units.
    pub fn origin(&self) -> Result<DVec3, Fault> {
        let Some((value, line)) = self.find("origin") else { return Ok(DVec3::ZERO) };
        let origin = text::numbers(&mut value.split_whitespace());
        origin
            .map(DVec3::from)
            .map_err(|cause| Fault::at(line, format!("origin {}: {cause}", quoted(value))))
    }

    pub fn has_flag(&self, flag: u32) -> bool {
        self.number("spawnflags").is_some_and(|flags| flags as u32 & flag != 0)
    }

    /// The way that the entity faces or moves, in the file's axes. An `angle` of -1 is up and -2 is
    /// down.
    pub fn direction(&self) -> DVec3 {
        let angles = self.vector("angles").unwrap_or_default();
        match self.number("angle").unwrap_or(angles.y) {
            -1.0 => DVec3::Z,
            -2.0 => DVec3::NEG_Z,
            yaw => direction_of(yaw, -angles.x),
        }
    }

    /// Applies `placement` to a point of the entity's brushes.
    pub fn laid(&self, written: DVec3) -> DVec3 {
        self.placement.transform_point3(written)
    }

    pub fn laid_normal(&self, written: DVec3) -> DVec3 {
        match self.placement.matrix3 {
            matrix if matrix == DMat3::IDENTITY => written,
            matrix => (matrix.inverse().transpose() * written).normalize_or(written),
        }
    }

    /// A face's corners, kept counter-clockwise if the placement mirrors them.
    pub fn wound<T>(&self, mut corners: Vec<T>) -> Vec<T> {
        if self.placement.matrix3.determinant() < 0.0 {
            corners.reverse();
        }
        corners
    }

    /// The last value of a key, and its line.
    pub fn find(&self, key: &str) -> Option<(&'a str, usize)> {
        let found = self.keys.iter().rfind(|entry| entry.0.trim().eq_ignore_ascii_case(key));
        found.map(|entry| (entry.1.trim(), entry.2)).filter(|found| !found.0.is_empty())
    }
}

/// The direction with this yaw from +X towards +Y and this rise, in degrees. Right angles come out exact.
pub fn direction_of(yaw: f64, rise: f64) -> DVec3 {
    let [yaw, rise] = [yaw, rise].map(|degrees| DVec2::from_angle(degrees.to_radians()));
    (yaw * rise.x).extend(rise.y).map(|part| if part.abs() < 1e-12 { 0.0 } else { part })
}

/// A value as one line of text, fit to be shown anywhere.
pub fn plain(value: &str) -> String {
    let spaced = value.replace("\\n", " ").replace(char::is_control, " ");
    spaced.split_whitespace().collect::<Vec<_>>().join(" ")
}
