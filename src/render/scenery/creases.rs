//! Finding the edges along which an untextured surface bends sharply. They are drawn as fine lines.

use std::hash::BuildHasher;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::formats::{Mesh, Surface};
use crate::geometry::area_normal;

/// Shorter edges, in metres, are the grain of a scan or a small prop, where lines would be clutter.
const SHORTEST: f64 = 0.1;
/// The cosine of the least bend that is a crease: 35 degrees.
const GENTLEST: f32 = 0.82;

/// For each triangle, a bit for each corner whose opposite edge is a crease.
pub fn find(mesh: &Mesh, wanted: impl Fn(&Surface) -> bool + Sync) -> Vec<u8> {
    let own = mesh.surfaces().par_iter().enumerate().filter(|entry| wanted(entry.1));
    let mut edges: Vec<_> = own
        .flat_map_iter(|(number, _)| {
            let corners = mesh.corners(number);
            (0..3).filter_map(move |corner| {
                let [from, to] = [1, 2].map(|step| corners[(corner + step) % 3]);
                let long = from.distance_squared(to) >= SHORTEST * SHORTEST;
                long.then(|| {
                    (fingerprint(from).wrapping_add(fingerprint(to)), number as u32, corner as u8)
                })
            })
        })
        .collect();
    edges.par_sort_unstable_by_key(|edge| edge.0);
    let normal =
        |number: u32| area_normal(&mesh.corners(number as usize)).as_vec3().normalize_or_zero();
    let mut creases = vec![0; mesh.len()];
    for shared in edges.chunk_by(|a, b| a.0 == b.0).filter(|shared| shared.len() > 1) {
        let first = normal(shared[0].1);
        let bends = |other: Vec3| {
            first != Vec3::ZERO && other != Vec3::ZERO && first.dot(other).abs() < GENTLEST
        };
        // Where more than three faces meet, blocks stand side by side and the surface runs on.
        if shared.len() < 4 && shared[1..].iter().any(|edge| bends(normal(edge.1))) {
            shared.iter().for_each(|&(_, number, corner)| creases[number as usize] |= 1 << corner);
        }
    }
    creases
}

/// A hash of a point. It is squared, so that the sums for two different edges do not agree just because
/// the hash is linear.
fn fingerprint(point: DVec3) -> u64 {
    let hash = FxBuildHasher.hash_one(point.as_vec3().to_array().map(f32::to_bits));
    hash.wrapping_mul(hash.rotate_left(32) | 1)
}
