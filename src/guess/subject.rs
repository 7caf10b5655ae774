//! The part of a scene that matters, without a sky dome, an endless ground or a stray triangle.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::samples::Histogram;
use crate::formats::Model;
use crate::geometry::{Bounds, Corners, TriangleIndex, area_normal, centroid};

/// The most triangles that are looked at.
const LOOKS: usize = 20_000;
/// A backdrop begins at least this many times farther from the middle than everything else ends.
const GAP: f64 = 5.0;
/// A dome's faces lie within this share of its radius, and cover at least this share of a sphere.
const ROUNDNESS: f64 = 0.06;
const LEAST_DOME: f64 = 0.4;
/// More than `PILE` triangles in one place are a pile of copies. `PILE_LOOKS` places are checked for one.
const PILE: usize = 200;
const PILE_LOOKS: usize = 16;
/// Triangles are copies if their corners agree to this share of their size.
const LIKENESS: f64 = 0.1;

/// The solid triangles that are measured.
pub struct Subject {
    pub index: TriangleIndex,
    /// The box of those triangles, without any that stray far from the rest.
    pub bulk: Bounds,
}

impl Subject {
    /// `None` if nothing is left.
    pub fn of(model: &Model) -> Option<Self> {
        let mesh = model.still();
        let find_members = || {
            let dome = Dome::of(model);
            let members = mesh.surfaces().par_iter().enumerate().map(|(number, surface)| {
                let corners = mesh.corners(number);
                surface.solid
                    && area_normal(&corners) != DVec3::ZERO
                    && !dome.as_ref().is_some_and(|dome| dome.has(&corners))
            });
            let members: Vec<_> = members.collect();
            TriangleIndex::among(mesh.triangles(), |number| members[number])
        };
        let index = without_piles(rayon::join(|| mesh.triangles().prepare(), find_members).1);
        (!index.is_empty()).then(|| Self { bulk: bulk_of(&index), index })
    }
}

fn every(index: &TriangleIndex, looks: usize) -> Vec<Corners> {
    let numbers = index.numbers().step_by(index.numbers().count() / looks + 1);
    numbers.map(|number| index.corners(number)).collect()
}

fn bulk_of(index: &TriangleIndex) -> Bounds {
    let looks = every(index, LOOKS);
    let corners = || looks.iter().flatten();
    let median =
        |axis: usize| Histogram::from_iter(corners().map(|at| (at[axis], 1.0))).quantile(0.5);
    let centre = DVec3::from([0, 1, 2].map(|axis| median(axis).unwrap_or_default()));
    let mut distances = Vec::from_iter(corners().map(|corner| corner.distance(centre)));
    distances.sort_by(f64::total_cmp);
    let outer = &distances[distances.len() / 2..];
    let gap = outer.windows(2).rfind(|pair| pair[0] > 0.0 && pair[1] > GAP * pair[0]);
    let radius =
        gap.map_or(outer.last().map_or(0.0, |last| last * GAP), |pair| pair[0].midpoint(pair[1]));
    let is_near = |at: &DVec3| at.distance_squared(centre) <= radius * radius;
    if index.bounds().corners().iter().all(is_near) {
        return index.bounds();
    }
    Bounds::of(index.triangles().flatten().filter(is_near))
}

/// A sphere, or half of one, that just holds the whole scene.
struct Dome {
    centre: DVec3,
    radius: f64,
}

impl Dome {
    fn of(model: &Model) -> Option<Self> {
        let (mesh, whole) = (model.still(), model.bounds);
        let radius = whole.size().max_element() / 2.0;
        let axis = DVec3::AXES[whole.size().min_position()];
        let off_centre = axis * (radius - whole.size().min_element() / 2.0);
        let domes =
            [-off_centre, off_centre].map(|off| Self { centre: whole.centre() + off, radius });
        domes.into_iter().find(|dome| {
            let positions = mesh.triangles().positions().iter();
            let is_on = Vec::from_iter(positions.map(|&position| dome.holds(position)));
            let faces = mesh.triangles().indices().iter().zip(mesh.surfaces()).enumerate();
            let likely =
                faces.filter(|(_, (own, surface))| is_on[own[0] as usize] && surface.solid);
            let shell = likely.map(|face| mesh.corners(face.0)).filter(|corners| dome.has(corners));
            let area = shell.map(|corners| area_normal(&corners).length() / 2.0).sum::<f64>();
            area > LEAST_DOME * 4.0 * std::f64::consts::PI * radius * radius
        })
    }

    fn has(&self, corners: &Corners) -> bool {
        corners.iter().all(|&corner| self.holds(corner)) && self.holds(centroid(corners))
    }

    fn holds(&self, point: DVec3) -> bool {
        let [inner, outer] =
            [1.0 - ROUNDNESS, 1.0 + ROUNDNESS].map(|it| (it * self.radius).powi(2));
        (inner..outer).contains(&point.distance_squared(self.centre))
    }
}

/// Keeps one triangle of each pile of copies. Otherwise every ray would have to test them all.
fn without_piles(index: TriangleIndex) -> TriangleIndex {
    let mut met = 0;
    for corners in &every(&index, PILE_LOOKS) {
        index.for_each_near(Bounds::of([centroid(corners)]), |_, _| met += 1);
    }
    if met <= PILE * PILE_LOOKS {
        return index;
    }
    let mut seen = FxHashSet::default();
    let is_new = |corners: &Corners| {
        let grain = (Bounds::of(*corners).size().max_element() * LIKENESS).log2().floor();
        seen.insert((grain as i32, corners.map(|at| (at / grain.exp2()).round().as_i64vec3())))
    };
    TriangleIndex::new(index.triangles().filter(is_new).collect())
}
