//! Where a scan looks good. Its patches do not show that, since it is drawn from its samples.

use glam::{DVec3, IVec3};
use rustc_hash::FxHashSet;

use crate::scan::{Density, Surfaces, Upright, quantile};

/// Strays are looked up in cubes of this many metres.
const CUBE: f64 = 0.5;
/// A scan is of a building if it has this many columns of wall for each column of floor.
const WALLED: f64 = 0.08;
/// A floor is the building's lid if most walls end less than this many metres over it, and a third of them
/// reach farther than this below it.
const NEAR_EAVES: f64 = 0.5;
const MOST_WALLS: f32 = 0.85;
const SOME_WALLS: f32 = 0.33;

pub struct Sampling {
    density: Density,
    cubes_with_strays: FxHashSet<IVec3>,
    /// Any floor over this height is a building's lid.
    lid: f64,
}

impl Sampling {
    pub fn of(points: &[DVec3], surfaces: &Surfaces) -> Self {
        let strays = surfaces.strays.iter().map(|at| cube_of(surfaces.anchor + at.as_dvec3()));
        let walls = &surfaces.uprights.items;
        let is_building = walls.len() as f64 > WALLED * surfaces.floors.cells.items.len() as f64;
        let height = |end: fn(&Upright) -> f32, share: f32| {
            let found = quantile(walls.iter().map(end).collect(), share).filter(|_| is_building);
            found.map_or(f64::INFINITY, |height| surfaces.anchor.y + f64::from(height))
        };
        let (top, bottom) = (height(|it| it.top, MOST_WALLS), height(|it| it.bottom, SOME_WALLS));
        let lid = (top - NEAR_EAVES).max(bottom + NEAR_EAVES);
        Self { density: Density::of(points), cubes_with_strays: strays.collect(), lid }
    }

    /// Whether this is the top of a ceiling. It may be the only floor, if the scanner saw no other.
    pub fn is_lid(&self, feet: DVec3) -> bool {
        feet.y > self.lid
    }

    /// From 0 to 1. Where a scan is thinner than usual, its samples are drawn large and hide the view.
    pub fn coverage(&self, feet: DVec3) -> f64 {
        f64::from(self.density.at(feet).min(1.0)).powi(2)
    }

    /// From 0 to 1. Strays do not block, but they are drawn, and near the camera they hide the figure.
    pub fn clearness(&self, eyes: DVec3, camera: DVec3) -> f64 {
        let arm = (0..8).map(|step| eyes.lerp(camera, f64::from(step) / 7.0));
        let around = arm.flat_map(|at| [-1, 0, 1].map(|rise| cube_of(at) + IVec3::Y * rise));
        1.0 / (1 + around.filter(|cube| self.cubes_with_strays.contains(cube)).count()) as f64
    }
}

fn cube_of(point: DVec3) -> IVec3 {
    (point / CUBE).floor().as_ivec3()
}
