//! Rays through a scene that is taken as turned or scaled, so that one index serves every guess.

use glam::{DMat3, DVec3};

use crate::geometry::{Bounds, Corners, TriangleIndex, area_normal};

/// A face whose normal rises this much is level, and one whose normal rises less than this, upright.
pub const LEVEL: f64 = 0.97;
pub const UPRIGHT: f64 = 0.15;

#[derive(Clone, Copy)]
pub struct Rays<'a> {
    index: &'a TriangleIndex,
    turn: DMat3,
    scale: f64,
}

/// Where a ray met a face.
#[derive(Clone, Copy)]
pub struct RayHit {
    pub triangle: usize,
    pub distance: f64,
    /// Of the counter-clockwise side.
    pub normal: DVec3,
}

impl RayHit {
    pub fn is_level(&self) -> bool {
        self.normal.y.abs() > LEVEL
    }
}

impl<'a> Rays<'a> {
    pub fn new(index: &'a TriangleIndex, turn: DMat3, scale: f64) -> Self {
        Self { index, turn, scale }
    }

    pub fn place(&self, point: DVec3) -> DVec3 {
        self.turn * point * self.scale
    }

    pub fn place_bounds(&self, bounds: Bounds) -> Bounds {
        Bounds::of(bounds.corners().map(|corner| self.place(corner)))
    }

    pub fn triangles(&self) -> impl Iterator<Item = Corners> + Clone {
        self.index.triangles().map(|corners| corners.map(|corner| self.place(corner)))
    }

    pub fn cast(&self, from: DVec3, direction: DVec3, limit: f64) -> Option<RayHit> {
        let back = self.turn.transpose();
        let hit =
            self.index.cast(back * from / self.scale, back * direction, limit / self.scale)?;
        Some(self.contact(hit.triangle, hit.distance))
    }

    /// How far a ray gets.
    pub fn range(&self, from: DVec3, direction: DVec3, limit: f64) -> f64 {
        self.cast(from, direction, limit).map_or(limit, |contact| contact.distance)
    }

    pub fn is_blocked(&self, from: DVec3, direction: DVec3, limit: f64) -> bool {
        let back = self.turn.transpose();
        self.index.is_blocked(back * from / self.scale, back * direction, limit / self.scale)
    }

    /// Up to `most` of the faces along a ray, the nearest first.
    pub fn pierce(&self, from: DVec3, direction: DVec3, limit: f64, most: usize) -> Vec<RayHit> {
        let (back, limit) = (self.turn.transpose(), limit / self.scale);
        let mut contacts = Vec::new();
        self.index.trace(back * from / self.scale, back * direction, limit, |hit| {
            contacts.push(self.contact(hit.triangle, hit.distance));
            if contacts.len() < most { limit } else { 0.0 }
        });
        contacts.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        contacts
    }

    fn contact(&self, triangle: usize, distance: f64) -> RayHit {
        let normal = self.turn * area_normal(&self.index.corners(triangle)).normalize_or_zero();
        RayHit { triangle, distance: distance * self.scale, normal }
    }
}
