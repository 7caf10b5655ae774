//! Rays through a scene that is taken as turned, so that one index serves every up axis.

use glam::{DMat3, DVec3};

use crate::geometry::{Bounds, Corners, TriangleIndex, area_normal};

/// A face is level if its normal's Y is more than this, and upright if it is less than this.
pub const LEVEL: f64 = 0.97;
pub const UPRIGHT: f64 = 0.15;

#[derive(Clone, Copy)]
pub struct Rays<'a> {
    index: &'a TriangleIndex,
    turn: DMat3,
}

/// Where a ray met a face.
#[derive(Clone, Copy)]
pub struct RayHit {
    pub triangle: usize,
    pub distance: f64,
    /// The normal of the face's counter-clockwise side.
    pub normal: DVec3,
}

impl RayHit {
    pub fn is_level(&self) -> bool {
        self.normal.y.abs() > LEVEL
    }
}

impl<'a> Rays<'a> {
    pub fn new(index: &'a TriangleIndex) -> Self {
        Self::turned(index, DMat3::IDENTITY)
    }

    pub fn turned(index: &'a TriangleIndex, turn: DMat3) -> Self {
        Self { index, turn }
    }

    /// Where a point of the file lies once the scene is turned.
    pub fn place(&self, point: DVec3) -> DVec3 {
        self.turn * point
    }

    pub fn place_bounds(&self, bounds: Bounds) -> Bounds {
        Bounds::of(bounds.corners().map(|corner| self.place(corner)))
    }

    pub fn triangles(&self) -> impl Iterator<Item = Corners> + Clone {
        self.index.triangles().map(|corners| corners.map(|corner| self.turn * corner))
    }

    pub fn cast(&self, from: DVec3, direction: DVec3, limit: f64) -> Option<RayHit> {
        let back = self.turn.transpose();
        let hit = self.index.cast(back * from, back * direction, limit)?;
        Some(self.contact(hit.triangle, hit.distance))
    }

    /// How far a ray gets.
    pub fn range(&self, from: DVec3, direction: DVec3, limit: f64) -> f64 {
        self.cast(from, direction, limit).map_or(limit, |contact| contact.distance)
    }

    pub fn is_blocked(&self, from: DVec3, direction: DVec3, limit: f64) -> bool {
        let back = self.turn.transpose();
        self.index.is_blocked(back * from, back * direction, limit)
    }

    /// Up to `most` of the faces along a ray, the nearest first. Of two faces in one place, the one that
    /// looks at the ray comes first, as it must on a sheet that is modelled from both sides.
    pub fn pierce(&self, from: DVec3, direction: DVec3, limit: f64, most: usize) -> Vec<RayHit> {
        let back = self.turn.transpose();
        let mut contacts = Vec::new();
        self.index.trace(back * from, back * direction, limit, |hit| {
            contacts.push(self.contact(hit.triangle, hit.distance));
            if contacts.len() < most { limit } else { 0.0 }
        });
        let order = |it: &RayHit| (it.distance.to_bits(), it.normal.dot(direction) > 0.0);
        contacts.sort_by_key(order);
        contacts
    }

    fn contact(&self, triangle: usize, distance: f64) -> RayHit {
        let normal = self.turn * area_normal(&self.index.corners(triangle)).normalize_or_zero();
        RayHit { triangle, distance, normal }
    }
}
