//! Turns smooth slopes that are too steep for the floors' columns into sloping patches. The body's
//! own slope then decides whether it can stand on them.

use glam::{Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::clumps::in_chosen_clump;
use super::columns::Quad;
use super::cubes::thin;
use super::neighbours::{NEIGHBOURS, Neighbours, ScanSample};
use super::roles::{Judged, SampleRole, Shape};

/// The least vertical part of a bank's normal, which is a slope of 75 degrees. A noisy wall leans less.
const LEAST_NORMAL_Y: f32 = 0.26;
/// A bank is at least this many metres across and tall. A smaller slope is the edge of something.
const LEAST_WIDTH: f32 = 1.0;
const LEAST_HEIGHT: f32 = 0.5;
/// A bank has one square patch in each cube of this many spacings. The patch reaches `OVERLAP` of
/// the cube's width to each side, so that no cracks are left.
const CUBE_SPACINGS: f32 = 2.0;
const OVERLAP: f32 = 0.8;

/// Marks the samples of banks, and returns their patches.
pub fn find(judged: &mut [Judged], spacing: f32) -> Vec<Quad> {
    let is_steep = |number: usize| {
        let Judged { role, shape, normal, .. } = judged[number];
        role == SampleRole::Obstacle && shape == Shape::Flat && normal.y.abs() > LEAST_NORMAL_Y
    };
    let marks = in_chosen_clump(judged, is_steep, |clump| {
        let size = clump.size();
        size.xz().length() > LEAST_WIDTH && size.y > LEAST_HEIGHT
    });
    let marked = judged.iter_mut().zip(marks).filter(|(_, is_marked)| *is_marked);
    let samples = marked.map(|(one, _)| {
        one.role = SampleRole::Bank;
        ScanSample { at: one.at, weight: 1.0 }
    });
    let pitch = CUBE_SPACINGS * spacing;
    let cubes = Neighbours::new(thin(&Vec::from_iter(samples), |&sample| [sample], pitch));
    let patch = |&ScanSample { at, .. }: &ScanSample| {
        let normal = cubes.spread_near::<NEIGHBOURS>(at)?.0.normal;
        let along = normal.cross(Vec3::Y).try_normalize()? * OVERLAP * pitch;
        let up = normal.cross(along);
        Some([-along - up, along - up, along + up, up - along].map(|corner| at + corner))
    };
    cubes.all().par_iter().filter_map(patch).collect()
}
