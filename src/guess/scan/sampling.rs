//! Where a scan looks good. Its patches do not show that, since it is drawn from its samples.

use glam::{DVec3, IVec3};
use rustc_hash::FxHashSet;

use crate::scan::{Density, Surfaces};

/// Strays are looked up in cubes of this many metres.
const CUBE: f64 = 0.5;

pub struct Sampling {
    density: Density,
    cubes_with_strays: FxHashSet<IVec3>,
}

impl Sampling {
    pub fn of(points: &[DVec3], surfaces: &Surfaces) -> Self {
        let strays = surfaces.strays.iter().map(|at| cube_of(surfaces.anchor + at.as_dvec3()));
        Self { density: Density::of(points), cubes_with_strays: strays.collect() }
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
