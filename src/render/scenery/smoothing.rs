//! The normals that a mesh is shaded by: its file's, or else the mean over each gentle bend.

use std::hash::BuildHasher;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::formats::{Mesh, Normal};
use crate::geometry::{Corners, area_normal};

/// `SHARPEST` is the cosine of the sharpest bend that is smoothed, 35 degrees. Normals within `SAME`
/// count as equal.
const SHARPEST: f32 = 0.82;
const SAME: f32 = 0.9998;
/// A face wider than this many metres is built flat, and is no facet of something round.
const WIDEST_FACET: f64 = 0.6;
/// The most normals at one corner that a further face is compared with.
const MOST_COMPARED: usize = 12;
/// Corners are at one place if they are the same to this many metres.
const SAME_PLACE: f64 = 1e-5;
const NONE: u32 = u32::MAX;

/// A corner that faces share, with one normal.
#[derive(Clone, Copy)]
pub struct SmoothCorner {
    /// The first triangle that has it.
    pub triangle: u32,
    pub corner: u8,
    pub normal: Vec3,
    is_flat: bool,
    /// The next corner at the same place.
    next: u32,
}

pub struct Smoothing {
    pub corners: Vec<SmoothCorner>,
    /// The indices in `corners` of each triangle's three corners.
    pub triangles: Vec<[u32; 3]>,
}

/// The triangle's least height.
pub fn width_of(corners: &Corners) -> f64 {
    let [a, b, c] = *corners;
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    (area_normal(corners).length_squared() / longest).sqrt()
}

/// For each position, the index of the first position at the same place. A texture's seam splits corners
/// that must be shaded as one.
fn places_of(positions: &[DVec3]) -> Vec<u32> {
    let key = |at: DVec3| FxBuildHasher.hash_one((at / SAME_PLACE + 0.5).as_i64vec3());
    let mut keyed: Vec<_> =
        positions.par_iter().enumerate().map(|(number, &at)| (key(at), number as u32)).collect();
    keyed.par_sort_unstable();
    let mut places = vec![0; positions.len()];
    for alike in keyed.chunk_by(|a, b| a.0 == b.0) {
        alike.iter().for_each(|&(_, number)| places[number as usize] = alike[0].1);
    }
    places
}

impl Smoothing {
    /// With `is_faceted`, every face keeps its own normal.
    pub fn of(mesh: &Mesh, is_faceted: bool) -> Self {
        let places = places_of(mesh.triangles().positions());
        let mut latest = vec![NONE; places.len()];
        let mut corners = Vec::<SmoothCorner>::new();
        let triangles = mesh.triangles().indices().iter().zip(0..).map(|(indices, number)| {
            let triangle = mesh.get(number as usize);
            if triangle.surface.material.is_none() {
                return [NONE; 3];
            }
            // A normal is weighted by its triangle's area, so that a bevel does not bend the face beside it.
            let weighed = area_normal(&triangle.corners).as_vec3();
            let (unit, is_built) = (
                weighed.normalize_or_zero(),
                is_faceted || width_of(&triangle.corners) > WIDEST_FACET,
            );
            [0, 1, 2].map(|corner: u8| {
                let (latest, own) = (
                    &mut latest[places[indices[usize::from(corner)] as usize] as usize],
                    triangle.attributes[usize::from(corner)].normal,
                );
                // Some exporters turn a face over and leave its normals.
                let given = own.direction().filter(|given| given.dot(unit) > 0.0);
                let is_flat = given.is_none() && (is_built || own != Normal::Unknown);
                let least = if is_flat || given.is_some() { SAME } else { SHARPEST };
                let others = std::iter::successors(Some(*latest), |&at| {
                    Some(corners.get(at as usize)?.next)
                });
                let joined = others.take_while(|&at| at != NONE).take(MOST_COMPARED).find(|&at| {
                    let other = &corners[at as usize];
                    other.is_flat == is_flat
                        && other.normal.dot(given.unwrap_or(unit)) >= least * other.normal.length()
                });
                let at = joined.unwrap_or_else(|| {
                    corners.push(SmoothCorner {
                        triangle: number,
                        corner,
                        normal: Vec3::ZERO,
                        is_flat,
                        next: *latest,
                    });
                    *latest = corners.len() as u32 - 1;
                    *latest
                });
                corners[at as usize].normal += given.unwrap_or(weighed);
                at
            })
        });
        let triangles = triangles.collect();
        corners.iter_mut().for_each(|corner| corner.normal = corner.normal.normalize_or(Vec3::Y));
        Self { corners, triangles }
    }

    /// The normals at the corners of a triangle, which must be one that is drawn.
    pub fn normals(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|corner| self.corners[corner as usize].normal)
    }
}
