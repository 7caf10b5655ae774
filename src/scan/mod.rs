//! Turns a scan's samples into patches, which the capture photographs like any other triangles.
//!
//! The samples are thinned, and each is judged by its neighbours to be a floor, an obstacle or a
//! stray. What floats, hangs in the air or lies far away is a stray too. Floors are gathered in
//! columns, closed and smoothed, and become gently sloping patches. Smooth banks become steep ones.
//! Obstacles become vertical patches, which block and give no foothold. Lengths are metres, and Y
//! is up.

mod banks;
mod clumps;
mod columns;
mod cubes;
mod floors;
#[cfg(feature = "app")]
mod imitation;
mod neighbours;
mod parts;
mod patches;
mod roles;
mod samples;
mod shafts;
mod shortlist;
#[cfg(feature = "app")]
mod splats;
mod traces;
mod uprights;
mod walls;

pub use columns::ColumnGrid;
pub use cubes::thin;
pub use floors::ScanFloors;
pub use neighbours::{Neighbours, ScanSample};
pub use uprights::Upright;
#[cfg(feature = "app")]
pub use {
    columns::SIDES,
    floors::{FloorCell, FloorOrigin, ROOM_FLOOR},
    imitation::imitate,
    neighbours::Spread,
    samples::quantile,
    splats::Density,
};

use glam::{DVec3, Vec3};
#[cfg(feature = "app")]
use glam::{IVec2, Vec2};
use rayon::prelude::*;

use crate::geometry::{Corners, middle};
use columns::Quad;
use roles::SampleRole;
use samples::Thinned;

/// The parts of a scan that can be stood on or walked into. Positions are relative to `anchor`.
#[cfg_attr(not(feature = "app"), expect(dead_code, reason = "the program draws from some fields"))]
pub struct Surfaces {
    pub anchor: DVec3,
    pub floors: ScanFloors,
    pub uprights: ColumnGrid<Upright>,
    pub strays: Vec<Vec3>,
    /// The median distance between thinned samples, and their standard deviation from a flat surface.
    pub spacing: f32,
    pub noise: f32,
    samples: Neighbours,
    /// The surface's normal and the samples' spacing around each sample.
    local_surfaces: Vec<(Vec3, f32)>,
    /// The patches that stand for sparse walls and for banks.
    panels: Vec<Quad>,
}

impl Surfaces {
    pub fn of_points(points: &[DVec3]) -> Self {
        let anchor = middle(points);
        let sample = |&point: &DVec3| [ScanSample { at: (point - anchor).as_vec3(), weight: 1.0 }];
        Self::of(
            anchor,
            Thinned::new(thin(points, sample, samples::PITCH), &samples::probes(points, anchor)),
        )
    }

    #[cfg(feature = "app")]
    pub fn of_cloud(cloud: &crate::formats::cloud::Cloud) -> Self {
        if cloud.splats.is_empty() {
            return Self::of_points(cloud.without_sky());
        }
        let anchor = middle(cloud.without_sky());
        let (thinned, faint) = splats::sample(cloud, anchor);
        let mut surfaces = Self::of(anchor, thinned);
        surfaces.strays.extend(faint);
        surfaces
    }

    fn of(anchor: DVec3, thinned: Thinned) -> Self {
        let (spacing, noise) = (thinned.spacing, thinned.noise);
        let mut judged = roles::judge_all(&thinned);
        clumps::drop_floaters(&mut judged);
        let ground = traces::drop_traces(&mut judged, &thinned);
        parts::drop_far(&mut judged, spacing);
        let weighed = judged.iter().zip(thinned.samples.all());
        let on_floors = weighed.filter(|(one, _)| one.role == SampleRole::Floor);
        let on_floors =
            Vec::from_iter(on_floors.map(|(one, &sample)| ScanSample { at: one.at, ..sample }));
        let mut floors = ScanFloors::new(spacing, noise);
        let lay_floors = || {
            on_floors.into_iter().for_each(|sample| floors.add(sample));
            floors.close_gaps()
        };
        let (too_small, (mut panels, banks)) = rayon::join(lay_floors, || {
            (walls::widen_sparse(&mut judged, &ground), banks::find(&mut judged, spacing))
        });
        let (mut obstacles, mut strays, mut local_surfaces) = (Vec::new(), Vec::new(), Vec::new());
        for one in judged {
            local_surfaces
                .push((one.normal, if one.role == SampleRole::Stray { 0.0 } else { one.spacing }));
            match one.role {
                SampleRole::Obstacle => obstacles.push(one.at),
                SampleRole::Floor | SampleRole::Bank => (),
                SampleRole::Stray | SampleRole::Far => strays.push(one.at),
            }
        }
        obstacles.extend(too_small);
        let clear_of_floors = obstacles.into_par_iter().filter(|&at| !floors.absorbs(at, noise));
        let uprights = uprights::gather(clear_of_floors, floors.cells.side);
        floors.close_holes(&uprights);
        shafts::reopen(&mut floors, &uprights);
        strays.extend(parts::drop_stray_floors(&mut floors, &uprights, &banks));
        panels.extend(banks);
        floors.smooth();
        Self {
            anchor,
            floors,
            uprights,
            strays,
            spacing,
            noise,
            samples: thinned.samples,
            local_surfaces,
            panels,
        }
    }

    /// The number of samples that are left after thinning.
    #[cfg(feature = "app")]
    pub fn sample_count(&self) -> usize {
        self.local_surfaces.len()
    }

    /// The lowest step that can be told from the unevenness of a level floor, to 5 mm.
    #[cfg(feature = "app")]
    pub fn least_step(&self) -> f64 {
        (f64::from(patches::unevenness(self.noise)) * 200.0).ceil() / 200.0
    }

    pub fn patches(&self) -> Vec<Corners> {
        let of_floors = || patches::of_floors(&self.floors, self.noise);
        let (mut quads, upright) = rayon::join(of_floors, || uprights::patches(&self.uprights));
        quads.extend(upright);
        quads.extend(&self.panels);
        let place = |corner: Vec3| corner.as_dvec3() + self.anchor;
        let halves = |[a, b, c, d]: [DVec3; 4]| [[a, b, c], [a, c, d]];
        quads.into_iter().flat_map(|quad| halves(quad.map(place))).collect()
    }

    /// The surface's normal at one of a cloud's points, and the spacing of the points there before
    /// thinning.
    #[cfg(feature = "app")]
    pub fn surface_at(&self, point: Vec3) -> (Vec3, f32) {
        self.samples.nearest(point).map_or((Vec3::ZERO, 0.0), |[(_, number)]| {
            let (sample, (normal, spacing)) =
                (self.samples.all()[number as usize], self.local_surfaces[number as usize]);
            (normal, spacing / sample.weight.sqrt())
        })
    }

    /// The world position of a column's centre at this height.
    #[cfg(feature = "app")]
    pub fn place(&self, column: IVec2, height: f32) -> DVec3 {
        let Vec2 { x, y: z } = self.floors.cells.middle(column);
        self.anchor + Vec3::new(x, height, z).as_dvec3()
    }
}
