//! Triangles with their attributes and surfaces. Equal corners are stored once.

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::material::{UNCOLOURED, VertexColour};
use crate::geometry::{Corners, TriangleIndex, Triangles, area_normal};

/// A corner's normal is stored as `Flat` if its cosine with the face's normal is above this.
const SAME_NORMAL: f32 = 0.9998;

/// The way that a surface faces at a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Normal {
    #[default]
    Unknown,
    /// Each face that shares the corner uses its own normal there.
    Flat,
    /// A unit vector, multiplied by 127.
    Own([i8; 3]),
}

impl Normal {
    pub fn along(direction: DVec3) -> Self {
        let packed = |unit: DVec3| {
            (unit * 127.0).to_array().map(|part| (part + 0.5_f64.copysign(part)) as i8)
        };
        direction.try_normalize().map_or(Self::Unknown, |unit| Self::Own(packed(unit)))
    }

    pub fn direction(self) -> Option<Vec3> {
        let Self::Own(parts) = self else { return None };
        Vec3::from(parts.map(f32::from)).try_normalize()
    }
}

/// What a corner has besides its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attributes {
    /// In repeats of the texture, with v running down the image.
    pub uv: Vec2,
    /// The coordinates for maps that are not laid like the base colour's image.
    pub second_uv: Vec2,
    pub colour: VertexColour,
    pub normal: Normal,
}

impl Default for Attributes {
    fn default() -> Self {
        Self { uv: Vec2::ZERO, second_uv: Vec2::ZERO, colour: UNCOLOURED, normal: Normal::Unknown }
    }
}

impl From<Vec2> for Attributes {
    fn from(uv: Vec2) -> Self {
        Self { uv, ..Self::default() }
    }
}

/// A triangle's material, whether it blocks, and where in the file it came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    /// `None` if the triangle is not drawn.
    pub material: Option<u32>,
    pub solid: bool,
    /// The triangle is on a closed brush, so its back is never seen.
    pub on_brush: bool,
    /// An index into the model's `origins`.
    pub origin: u32,
}

impl Surface {
    pub fn wall(material: u32) -> Self {
        Self { material: Some(material), solid: true, on_brush: false, origin: 0 }
    }

    /// Whether the surface is drawn or blocks.
    pub fn is_there(&self) -> bool {
        self.solid || self.material.is_some()
    }

    pub fn hide(&mut self) {
        (self.solid, self.material) = (false, None);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    pub corners: Corners,
    pub attributes: [Attributes; 3],
    pub surface: Surface,
}

#[derive(Clone, Default)]
pub struct Mesh {
    triangles: Arc<Triangles>,
    /// One for each position.
    attributes: Vec<Attributes>,
    /// One for each triangle.
    surfaces: Vec<Surface>,
    /// The index of each corner that has been added, by the corner's hash.
    known: FxHashMap<u64, u32>,
}

impl Mesh {
    pub fn push(&mut self, Triangle { corners, attributes, surface }: Triangle) {
        let triangles = Arc::make_mut(&mut self.triangles);
        let flat = LazyCell::new(|| area_normal(&corners).normalize_or_zero().as_vec3());
        let mut indices = [0; 3];
        for at in 0..3 {
            let (position, mut own) = (corners[at], attributes[at]);
            if own.normal.direction().is_some_and(|normal| normal.dot(*flat) > SAME_NORMAL) {
                own.normal = Normal::Flat;
            }
            let uvs = [own.uv, own.second_uv].map(|uv| uv.to_array().map(f32::to_bits));
            // The low bits of an `f64` that was made from an `f32` are all zero, and would hash badly.
            let place = position.to_array().map(|part| part.to_bits() ^ (part.to_bits() >> 32));
            let hash = FxBuildHasher.hash_one((
                place[0], place[1], place[2], uvs[0][0], uvs[0][1], uvs[1], own.colour, own.normal,
            ));
            let known = self.known.entry(hash).or_insert(u32::MAX);
            let same = triangles.positions().get(*known as usize) == Some(&position);
            if !(same && self.attributes[*known as usize] == own) {
                *known = triangles.add_position(position);
                self.attributes.push(own);
            }
            indices[at] = *known;
        }
        triangles.add(indices);
        self.surfaces.push(surface);
    }

    /// A closed surface has half as many corners as triangles.
    pub fn make_room(&mut self, triangles: usize) {
        self.known.reserve(triangles / 2);
    }

    /// Frees what only `push` needs.
    pub fn finish(&mut self) {
        self.known = FxHashMap::default();
    }

    pub fn len(&self) -> usize {
        self.surfaces.len()
    }

    #[cfg(feature = "internals")]
    pub fn is_empty(&self) -> bool {
        self.surfaces.is_empty()
    }

    #[inline]
    pub fn get(&self, triangle: usize) -> Triangle {
        let attributes = self.triangles.indices()[triangle].map(|at| self.attributes[at as usize]);
        Triangle { corners: self.corners(triangle), attributes, surface: self.surfaces[triangle] }
    }

    #[inline]
    pub fn corners(&self, triangle: usize) -> Corners {
        self.triangles.corners(triangle)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Triangle> + Clone {
        (0..self.len()).map(|triangle| self.get(triangle))
    }

    /// Each triangle's corners and surface.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = (Corners, &Surface)> + Clone {
        self.surfaces.iter().enumerate().map(|(at, surface)| (self.corners(at), surface))
    }

    pub fn faces_mut(&mut self) -> impl Iterator<Item = (Corners, &mut Surface)> {
        self.surfaces
            .iter_mut()
            .enumerate()
            .map(|(at, surface)| (self.triangles.corners(at), surface))
    }

    /// Whether any corner has a colour of its own.
    pub fn is_coloured(&self) -> bool {
        self.attributes.iter().any(|own| own.colour != UNCOLOURED)
    }

    pub fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    pub fn surfaces_mut(&mut self) -> &mut [Surface] {
        &mut self.surfaces
    }

    pub fn triangles(&self) -> &Arc<Triangles> {
        &self.triangles
    }

    /// An index of the triangles whose surface is wanted.
    pub fn index(&self, wanted: impl Fn(&Surface) -> bool) -> TriangleIndex {
        TriangleIndex::among(&self.triangles, |triangle| wanted(&self.surfaces[triangle]))
    }

    /// See [`Triangles::transform`]. If an index still shares the triangles, they are copied first.
    pub fn transform(&mut self, affine: DAffine3, place: impl Fn(DVec3) -> DVec3) {
        Arc::make_mut(&mut self.triangles).transform(affine, place);
        for Attributes { normal, .. } in &mut self.attributes {
            let turned = normal.direction().map(|own| affine.transform_vector3(own.into()));
            *normal = turned.map_or(*normal, Normal::along);
        }
    }
}

impl Extend<Triangle> for Mesh {
    fn extend<I: IntoIterator<Item = Triangle>>(&mut self, triangles: I) {
        triangles.into_iter().for_each(|triangle| self.push(triangle));
    }
}

impl FromIterator<Triangle> for Mesh {
    fn from_iter<I: IntoIterator<Item = Triangle>>(triangles: I) -> Self {
        let mut mesh = Self::default();
        mesh.extend(triangles);
        mesh.finish();
        mesh
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}
