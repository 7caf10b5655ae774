//! Coloured triangles that are built afresh for each frame.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3, Vec4};

use super::scenery::plain_shade;
use crate::geometry::Bounds;

pub const SKETCH_LAYOUT: [i32; 2] = [3, 4];
const ROUND_SIDES: u32 = 10;
const CAP_RINGS: u32 = 3;
const DISC_SIDES: u32 = 32;
/// Lines are this wide for each metre that they are from the eye.
const LINE_WIDTH: f64 = 0.003;

pub struct Sketch {
    eye: DVec3,
    /// Position from the eye, and colour.
    pub vertices: Vec<[f32; 7]>,
}

impl Sketch {
    pub fn new(eye: DVec3) -> Self {
        Self { eye, vertices: Vec::new() }
    }

    /// Counter-clockwise.
    pub fn quad(&mut self, corners: [(DVec3, Vec4); 4]) {
        self.vertices.extend([0, 1, 2, 0, 2, 3].map(|corner| {
            let (at, colour) = ((corners[corner].0 - self.eye).as_vec3(), corners[corner].1);
            [at.x, at.y, at.z, colour.x, colour.y, colour.z, colour.w]
        }));
    }

    /// A level square.
    pub fn tile(&mut self, centre: DVec3, half_side: f64, colour: Vec4) {
        self.quad(
            [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
                .map(|(x, z)| (centre + DVec3::new(x, 0.0, z) * half_side, colour)),
        );
    }

    /// A level band between two radii, each with its colour.
    pub fn ring(&mut self, centre: DVec3, inner: (f64, Vec4), outer: (f64, Vec4)) {
        let at = |side: u32, (radius, colour): (f64, Vec4)| {
            (
                centre + DVec3::X.rotate_y(TAU * f64::from(side) / f64::from(DISC_SIDES)) * radius,
                colour,
            )
        };
        (0..DISC_SIDES).for_each(|side| {
            self.quad([at(side, inner), at(side, outer), at(side + 1, outer), at(side + 1, inner)])
        });
    }

    /// A strip that faces the eye, since core OpenGL has no wide lines.
    pub fn line(&mut self, from: DVec3, to: DVec3, colour: Vec4) {
        let across = (to - from).cross(from - self.eye).normalize_or_zero() * LINE_WIDTH / 2.0;
        let (near, far) = (across * from.distance(self.eye), across * to.distance(self.eye));
        self.quad([from - near, from + near, to + far, to - far].map(|corner| (corner, colour)));
    }

    pub fn wire_box(&mut self, bounds: Bounds, colour: Vec4) {
        let corners = bounds.corners();
        for (from, axis) in (0..8)
            .flat_map(|from| [1, 2, 4].map(|axis| (from, axis)))
            .filter(|(from, axis)| from & axis == 0)
        {
            self.line(corners[from], corners[from | axis], colour);
        }
    }

    /// A shaded limb with round ends, each end a point and a radius.
    pub fn capsule(&mut self, from: (DVec3, f64), to: (DVec3, f64), colour: Vec4) {
        let axis = (to.0 - from.0).normalize_or(DVec3::Y);
        let across = axis.any_orthonormal_vector();
        let at = |ring: u32, side: u32| {
            let (end, latitude) =
                if ring <= CAP_RINGS { (from, f64::from(ring)) } else { (to, f64::from(ring - 1)) };
            let tilt = DVec2::from_angle((latitude / f64::from(CAP_RINGS) - 1.0) * TAU / 4.0);
            let normal = across.rotate_axis(axis, TAU * f64::from(side) / f64::from(ROUND_SIDES))
                * tilt.x
                + axis * tilt.y;
            (
                end.0 + normal * end.1,
                colour * Vec3::splat(plain_shade(normal).powi(2) * 1.2).extend(1.0),
            )
        };
        for (ring, side) in
            (0..=2 * CAP_RINGS).flat_map(|ring| (0..ROUND_SIDES).map(move |side| (ring, side)))
        {
            self.quad([
                at(ring, side),
                at(ring, side + 1),
                at(ring + 1, side + 1),
                at(ring + 1, side),
            ]);
        }
    }
}
