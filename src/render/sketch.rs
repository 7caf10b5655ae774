//! Coloured triangles that are built afresh for each frame.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3, Vec4};

use super::scenery::plain_shade;
use crate::geometry::{Bounds, fan};

pub const SKETCH_LAYOUT: [i32; 2] = [3, 4];
const DISC_SIDES: u32 = 32;
/// Lines are this wide for each metre that they are from the eye.
const LINE_WIDTH: f64 = 0.003;
/// A line's part behind the eye would make the part in view as wide as its length, so it is drawn in
/// pieces of at most this share of their distance, or this many metres.
const PIECE: f64 = 0.5;
const LEAST_PIECE: f64 = 0.2;
/// The length of an arrow's head, in metres.
const ARROW_HEAD: f64 = 0.35;

pub struct Sketch {
    pub eye: DVec3,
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

    /// A convex polygon.
    pub fn polygon(&mut self, corners: &[DVec3], colour: Vec4) {
        self.vertices.extend(fan(corners).flatten().map(|corner| {
            let at = (corner - self.eye).as_vec3();
            [at.x, at.y, at.z, colour.x, colour.y, colour.z, colour.w]
        }));
    }

    /// The sides of a box that face the eye, shaded so that its shape shows.
    pub fn glass_box(&mut self, bounds: Bounds, colour: Vec4) {
        let corners = bounds.corners();
        for (axis, far) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            let normal = DVec3::AXES[axis] * if far { 1.0 } else { -1.0 };
            let (first, one, other) =
                (usize::from(far) << axis, 1 << ((axis + 1) % 3), 1 << ((axis + 2) % 3));
            if normal.dot(self.eye - corners[first]) > 0.0 {
                let side = [first, first | one, first | one | other, first | other];
                let shade = Vec3::splat(plain_shade(normal)).extend(1.0);
                self.polygon(&side.map(|corner| corners[corner]), colour * shade);
            }
        }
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

    /// The side of an upright cylinder.
    pub fn tube(&mut self, foot: DVec3, radius: f64, height: f64, colour: Vec4) {
        let at = |side: u32, up: f64| {
            let out = DVec3::X.rotate_y(TAU * f64::from(side) / f64::from(DISC_SIDES));
            (foot + (out * radius).with_y(up), colour)
        };
        for side in 0..DISC_SIDES {
            self.quad([at(side, 0.0), at(side + 1, 0.0), at(side + 1, height), at(side, height)]);
        }
    }

    /// A strip that faces the eye, since core OpenGL has no wide lines.
    pub fn line(&mut self, from: DVec3, to: DVec3, colour: Vec4) {
        let across = (to - from).cross(from - self.eye).normalize_or_zero() * LINE_WIDTH / 2.0;
        let mut start = from;
        while start != to && across != DVec3::ZERO {
            let end = start.move_towards(to, (start.distance(self.eye) * PIECE).max(LEAST_PIECE));
            let [near, far] = [start, end].map(|point| across * point.distance(self.eye));
            self.polygon(&[start - near, start + near, end + far, end - far], colour);
            start = end;
        }
    }

    /// A line with a head at its middle and one at its end.
    pub fn arrow(&mut self, from: DVec3, to: DVec3, colour: Vec4) {
        self.line(from, to, colour);
        let back = (from - to).clamp_length_max(ARROW_HEAD);
        for tip in [from.midpoint(to), to] {
            let across = back.cross(tip - self.eye).normalize_or_zero() * back.length() / 3.0;
            self.polygon(&[tip, tip + back + across, tip + back - across], colour);
        }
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
}
