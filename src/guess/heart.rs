//! The part of a scene that matters, without a sky dome, an endless ground or a stray triangle.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::tally::Tally;
use crate::geometry::{Bounds, Corners, TriangleIndex, area_normal, centroid};

/// The most triangles that are looked at.
const LOOKS: usize = 20_000;
/// What begins this many times farther out than all the rest ends is a backdrop.
const GAP: f64 = 5.0;
/// A dome's faces lie within this share of its radius, and cover at least this share of a sphere.
const ROUNDNESS: f64 = 0.06;
const LEAST_DOME: f64 = 0.4;
/// More triangles than this in one place are a pile. So many places are looked at.
const PILE: usize = 200;
const PILE_LOOKS: usize = 16;
/// Triangles are copies if their corners agree to this share of their size.
const LIKENESS: f64 = 0.1;

pub fn bounds(triangles: &[Corners]) -> Bounds {
    let corners = || triangles.iter().step_by(triangles.len() / LOOKS + 1).flatten();
    let median = |axis: usize| Tally::from_iter(corners().map(|at| (at[axis], 1.0))).quantile(0.5);
    let centre = DVec3::from([0, 1, 2].map(|axis| median(axis).unwrap_or_default()));
    let mut distances = Vec::from_iter(corners().map(|corner| corner.distance(centre)));
    distances.sort_by(f64::total_cmp);
    let outer = &distances[distances.len() / 2..];
    let gap = outer.windows(2).rfind(|pair| pair[0] > 0.0 && pair[1] > GAP * pair[0]);
    let radius =
        gap.map_or(outer.last().map_or(0.0, |last| last * GAP), |pair| pair[0].midpoint(pair[1]));
    Bounds::of(
        triangles
            .iter()
            .flatten()
            .copied()
            .filter(|at| at.distance_squared(centre) <= radius * radius),
    )
}

/// A sphere, or half of one, that just holds the whole scene.
pub struct Dome {
    centre: DVec3,
    radius: f64,
}

impl Dome {
    pub fn of(triangles: impl Iterator<Item = Corners> + Clone, whole: Bounds) -> Option<Self> {
        let radius = whole.size().max_element() / 2.0;
        let axis = DVec3::AXES[whole.size().min_position()];
        let off_centre = axis * (radius - whole.size().min_element() / 2.0);
        let domes =
            [-off_centre, off_centre].map(|off| Self { centre: whole.centre() + off, radius });
        domes.into_iter().find(|dome| {
            let shell = triangles.clone().filter(|corners| dome.has(corners));
            let area = shell.map(|corners| area_normal(&corners).length() / 2.0).sum::<f64>();
            area > LEAST_DOME * 4.0 * std::f64::consts::PI * radius * radius
        })
    }

    pub fn has(&self, corners: &Corners) -> bool {
        let is_on =
            |point: DVec3| (point.distance(self.centre) / self.radius - 1.0).abs() < ROUNDNESS;
        corners.iter().all(|&corner| is_on(corner)) && is_on(centroid(corners))
    }
}

/// An index in which a pile of copies of a triangle is one, or every ray would meet them all.
pub fn index_without_piles(triangles: Vec<Corners>) -> TriangleIndex {
    let index = TriangleIndex::new(triangles);
    let triangles = index.triangles();
    let mut met = 0;
    for corners in triangles.iter().step_by(triangles.len() / PILE_LOOKS + 1) {
        index.for_each_near(Bounds::of([centroid(corners)]), |_| met += 1);
    }
    if met <= PILE * PILE_LOOKS {
        return index;
    }
    let mut seen = FxHashSet::default();
    let is_new = |corners: &Corners| {
        let grain = (Bounds::of(*corners).size().max_element() * LIKENESS).log2().floor();
        seen.insert((grain as i32, corners.map(|at| (at / grain.exp2()).round().as_i64vec3())))
    };
    TriangleIndex::new(triangles.iter().copied().filter(is_new).collect())
}
