//! Turns splats into samples. Each splat spreads its opaque area over the cubes that it covers.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{DVec3, IVec2, Quat, Vec3, Vec3Swizzles};
use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::columns::SIDES;
use super::cubes::thin;
use super::neighbours::{Located, NEIGHBOURS, Neighbours, ScanSample, Spread, spacing_within};
use super::samples::{PITCH, Thinned, probes, quantile};
use crate::formats::cloud::{Cloud, Splat};

/// A splat is haze if its opacity is under `FAINT`, or its largest standard deviation is over
/// `LONGEST` metres.
const FAINT: f32 = 0.08;
const LONGEST: f32 = 1.0;
/// A splat is thick if its smallest standard deviation is over this many metres.
const THICK: f32 = 0.06;
/// A thick splat is haze unless the opacities of those that overlap it, among its 16 nearest, add
/// up to this. A faint fog falls short, and so do a few opaque floaters.
const SOLID_OPACITIES: f32 = 3.0;
/// A solid thick splat is shrunk to this share of its neighbours' spacing. That still covers their
/// surface, and does not fill its doorways.
const THICK_SPACINGS: f32 = 0.6;
/// Where the density is under this share of the usual, a large splat is a backdrop, such as the
/// view from a window.
const BACKDROP: f32 = 0.03;
/// A splat is sampled out to `REACH` standard deviations, in up to `MOST_STEPS` steps each way.
const REACH: f32 = 1.5;
const MOST_STEPS: i32 = 3;
/// A sample is kept if its splats make this share of a cube's face opaque.
const LEAST_COVER: f32 = 0.4;
/// A trainer puts few splats on a plain floor, so the weight of a splat that lies flat is
/// multiplied by this.
const FLAT_BOOST: f32 = 3.0;
/// A splat lies flat if its height is under this share of its width.
const FLAT: f32 = 0.4;
/// The density is counted from about this many points, in squares that are this many metres wide.
const DENSITY_POINTS: usize = 100_000;
const DENSITY_SQUARE: f64 = 1.0;

/// For each number of steps, equally wide strips across a splat: each one's centre in standard deviations,
/// and the density there.
static STRIPS: LazyLock<Vec<Vec<(f32, f32)>>> = LazyLock::new(|| {
    let centres =
        |steps: i32| (-steps..=steps).map(move |at| REACH * at as f32 / (steps as f32 + 0.5));
    let strips = |steps| centres(steps).map(|at| (at, (-at * at / 2.0).exp())).collect();
    (0..=MOST_STEPS).map(strips).collect()
});

#[derive(Clone, Copy)]
struct Placed {
    centre: Vec3,
    splat: Splat,
    opacity: f32,
}

impl Located for Placed {
    fn at(&self) -> Vec3 {
        self.centre
    }
}

/// Returns the samples of the solid splats, and the centres of the splats that are haze.
pub fn sample(cloud: &Cloud, anchor: DVec3) -> (Thinned, Vec<Vec3>) {
    let (mut haze, mut thick, density) = (Vec::new(), Vec::new(), Density::of(cloud.without_sky()));
    let mut solid = Vec::with_capacity(cloud.splats.len());
    for ((&centre, &splat), colour) in
        cloud.without_sky().iter().zip(&cloud.splats).zip(&cloud.colours)
    {
        let (opacity, longest) = (f32::from(colour[3]) / 255.0, splat.sigma.max_element());
        let one = Placed { centre: (centre - anchor).as_vec3(), splat, opacity };
        let is_backdrop = longest > PITCH && density.at(centre) < BACKDROP;
        if is_backdrop || opacity < FAINT || longest > LONGEST {
            haze.push(one.centre);
        } else if splat.sigma.min_element() > THICK {
            thick.push(one);
        } else {
            solid.push(one);
        }
    }
    solid.extend(flattened(thick, &mut haze));
    let mut samples = thin(&solid, |&one| samples_of(one).filter(|it| it.weight > 0.0), PITCH);
    drop(solid);
    // Small splats may leave every surface full of holes. The best cover found then counts as full
    // cover.
    let best = quantile(samples.iter().map(|sample| sample.weight).collect(), 0.9).unwrap_or(0.0);
    let least = LEAST_COVER * best.min(PITCH * PITCH);
    samples.retain(|sample| sample.weight >= least);
    (Thinned::new(samples, &probes(cloud.without_sky(), anchor)), haze)
}

/// Turns the thick splats that are opaque together into flat ones along their common surface, and
/// adds the others to the haze.
fn flattened(thick: Vec<Placed>, haze: &mut Vec<Vec3>) -> Vec<Placed> {
    let tree = Neighbours::new(thick);
    let flatten = |one: &Placed| {
        let near = tree.nearest::<NEIGHBOURS>(one.centre)?;
        let others = near.map(|(_, at)| &tree.all()[at as usize]);
        let reach = |it: &Placed| REACH * it.splat.sigma.max_element();
        let overlaps =
            |other: &&&Placed| other.centre.distance(one.centre) < reach(one) + reach(other);
        let opacities: f32 = others.iter().filter(overlaps).map(|other| other.opacity).sum();
        let widest = THICK_SPACINGS * spacing_within(near[NEIGHBOURS - 1].0);
        let plane = Spread::of(&others.map(|other| other.centre - one.centre));
        let own = one.splat.axes()[one.splat.sigma.min_position()].normalize_or(Vec3::Y);
        let normal = if plane.is_sheet() { plane.normal } else { own };
        let wide = one.splat.sigma.max_element().min(widest.max(PITCH));
        let turn = Quat::from_rotation_arc(Vec3::Z, normal).to_array();
        let splat = Splat { sigma: Vec3::new(wide, wide, 0.0), turn };
        (opacities >= SOLID_OPACITIES).then_some(Placed { splat, opacity: 1.0, ..*one })
    };
    let (solid, faint): (_, Vec<_>) = tree
        .all()
        .par_iter()
        .partition_map(|one| flatten(one).map_or(Either::Right(one.centre), Either::Left));
    haze.extend(faint);
    solid
}

fn samples_of(Placed { centre, splat, opacity }: Placed) -> impl Iterator<Item = ScanSample> {
    let thinnest = splat.sigma.min_position();
    let (axes, sides) = (splat.axes(), [(thinnest + 1) % 3, (thinnest + 2) % 3]);
    let [(long, rows), (wide, columns)] = sides.map(|axis| {
        let steps = ((REACH * splat.sigma[axis] / PITCH) as i32).min(MOST_STEPS);
        (axes[axis], steps)
    });
    let strips = |steps: i32| STRIPS[steps as usize].iter().copied();
    let total = |steps: i32| strips(steps).map(|strip| strip.1).sum::<f32>();
    let total = total(rows) * total(columns);
    let height = Vec3::from(axes.map(|axis| axis.y)).length();
    let lies_flat = height < FLAT * splat.sigma[sides[0]].min(splat.sigma[sides[1]]);
    let area = TAU * splat.sigma[sides[0]] * splat.sigma[sides[1]] / total;
    // The samples of a large splat lie far apart, and each covers no more than its own cube.
    let weight = opacity * area.min(2.0 * PITCH * PITCH) * if lies_flat { FLAT_BOOST } else { 1.0 };
    strips(rows).flat_map(move |(u, along)| {
        let sample = move |(v, across): (f32, f32)| ScanSample {
            at: centre + long * u + wide * v,
            weight: weight * along * across,
        };
        strips(columns).map(sample)
    })
}

/// How densely each part of a scan was sampled, seen from above.
pub struct Density {
    counts: FxHashMap<IVec2, f32>,
    /// The median count: half of the points lie in squares that hold more points than this.
    usual: f32,
}

impl Density {
    pub fn of(points: &[DVec3]) -> Self {
        let some =
            points.iter().step_by(points.len() / DENSITY_POINTS + 1).map(|&at| Self::square(at));
        let mut own = FxHashMap::<IVec2, f32>::default();
        some.clone().for_each(|square| *own.entry(square).or_default() += 1.0);
        let usual = quantile(some.map(|square| own[&square]).collect(), 0.5).unwrap_or(1.0);
        // A square that holds only the edge of a room has few points, so each takes its densest
        // neighbour's count.
        let mut counts = own.clone();
        for (square, count) in own {
            for side in SIDES {
                let beside = counts.entry(square.saturating_add(side)).or_default();
                *beside = beside.max(count);
            }
        }
        Self { counts, usual }
    }

    fn square(point: DVec3) -> IVec2 {
        (point.xz() / DENSITY_SQUARE).floor().as_ivec2()
    }

    /// The density at a point, as a share of the usual density.
    pub fn at(&self, point: DVec3) -> f32 {
        self.counts.get(&Self::square(point)).unwrap_or(&0.5) / self.usual
    }
}
