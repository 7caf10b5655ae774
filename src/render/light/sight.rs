//! What a view shows, judged from a coarse picture of its depths.

use glam::{DVec2, DVec3, UVec2, Vec2};
use rayon::prelude::*;

use super::casters::casts_shadow;
use super::tracer::Tracer;
use crate::formats::STILL;
use crate::render::camera::{FAR, View};
use crate::render::scenery::atlas::Chart;

/// The rays across the picture and down it. The outer ones run along its edges.
const RAYS: UVec2 = UVec2::new(400, 225);
/// A point counts as shown until it is this share farther off than what the rays around it met.
const SLACK: f64 = 0.02;

pub struct Sight {
    view: View,
    /// For each ray, the distance from the eye to what it met, and that triangle.
    met: Vec<(f64, Option<usize>)>,
}

impl Sight {
    pub fn new(tracer: &Tracer, view: View) -> Self {
        let level = &tracer.scenery.stage.level;
        let has_back = |triangle: usize| {
            let surface = level.still().surfaces()[triangle];
            let material = surface.material.map(|own| &level.materials[own as usize]);
            !surface.on_brush && material.is_some_and(|own| !own.single_sided)
        };
        let met = (0..RAYS.element_product()).into_par_iter().map(|at| {
            let way =
                view.ray(UVec2::new(at % RAYS.x, at / RAYS.x).as_vec2() / (RAYS - 1).as_vec2());
            let [near, far] = [view.near, FAR].map(|depth| depth / way.dot(view.forward));
            let mut nearest = (far, None);
            tracer.casters.trace(view.eye + way * near, way, far, |hit| {
                if hit.front || has_back(hit.triangle) {
                    nearest = (hit.distance, Some(hit.triangle));
                }
                nearest.0
            });
            (near + nearest.0, nearest.1)
        });
        Self { view, met: met.collect() }
    }

    /// The triangles that the rays met. A face that none met is either hidden or small in the picture.
    pub fn triangles(&self) -> impl Iterator<Item = usize> {
        self.met.iter().filter_map(|met| met.1)
    }

    pub fn shows(&self, point: DVec3) -> bool {
        let is_inside = |place: &Vec2| place.clamp(Vec2::ZERO, Vec2::ONE) == *place;
        self.view.project(point).filter(is_inside).is_some_and(|place| {
            let first = (place * (RAYS - 1).as_vec2()).as_uvec2().min(RAYS - 2);
            let (first, row) = ((first.y * RAYS.x + first.x) as usize, RAYS.x as usize);
            let around = [0, 1, row, row + 1].map(|step| self.met[first + step].0);
            point.distance(self.view.eye) < around.into_iter().fold(0.0, f64::max) * (1.0 + SLACK)
        })
    }

    /// Whether some of a chart that no ray met may be in the picture.
    pub fn may_show(&self, tracer: &Tracer, chart: &Chart) -> bool {
        let level = &tracer.scenery.stage.level;
        let material = level.models[chart.model].surfaces()[chart.triangles[0]].material;
        let stops_rays = material.is_some_and(|own| casts_shadow(&level.materials[own as usize]));
        let shares = [DVec2::splat(0.5), DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
        let shows = |share: DVec2| self.shows(chart.point_at(share * (chart.size - 1).as_dvec2()));
        // A mover may be anywhere by now.
        chart.model != STILL
            || self.view.sees(chart.bounds) && (!stops_rays || shares.into_iter().any(shows))
    }
}
