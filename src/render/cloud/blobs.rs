//! A scan's points or splats as ellipsoids, in small clusters that are culled whole.

use std::f32::consts::TAU;

use glam::{DVec3, Mat3, Vec3};
use rayon::prelude::*;

use super::points::Disc;
use crate::level::Scan;

const CLUSTER_BLOBS: usize = 256;
/// A scan with more points than this is thinned evenly.
const MOST_POINTS: usize = 4_000_000;
/// The colour of a cloud that has none.
const BARE: [u8; 4] = [255; 4];
/// A splat is drawn out to this many deviations at most.
pub const SPLAT_REACH: f32 = 3.0;

#[derive(Clone, Copy, Default)]
pub struct Blob {
    pub at: Vec3,
    /// The covariance: XX, YY and ZZ in `squares`, and XY, YZ and ZX in `products`.
    pub squares: Vec3,
    pub products: Vec3,
    pub colour: [u8; 4],
    /// A splat has no use for this.
    pub disc: Disc,
    /// What it covers when it is seen face on, in square metres.
    pub area: f32,
    /// A random number from 0 to 1, divided by the area. When blobs are thinned out, those of lowest rank
    /// are kept.
    pub rank: f32,
}

pub struct Cluster {
    pub centre: Vec3,
    pub radius: f32,
    /// The cluster's blobs, sorted by rank.
    pub blobs: std::ops::Range<usize>,
}

pub struct Blobs {
    /// What the positions are counted from.
    pub anchor: DVec3,
    pub all: Vec<Blob>,
    pub clusters: Vec<Cluster>,
    pub are_splats: bool,
    /// The colours came from a camera, so they are already lit.
    pub are_photographed: bool,
}

impl Blobs {
    pub fn of(Scan { cloud, surfaces }: &Scan) -> Self {
        let (anchor, are_splats) = (surfaces.anchor, !cloud.splats.is_empty());
        let stride = if are_splats { 1 } else { cloud.points.len() / MOST_POINTS + 1 };
        let blob = |number: usize| {
            let at = (cloud.points[number] - anchor).as_vec3();
            let colour = cloud.colours.get(number).copied().unwrap_or(BARE);
            let (axes, disc, area) = match cloud.splats.get(number) {
                Some(splat) => {
                    let face = splat.sigma * Vec3::new(splat.sigma.y, splat.sigma.z, splat.sigma.x);
                    let area = TAU * face.max_element() * f32::from(colour[3]) / 255.0;
                    (splat.axes(), Disc::default(), area)
                }
                None => Disc::at(at, surfaces, stride).map(|it| (it.axes(), it, it.area()))?,
            };
            let squares: Vec3 = axes.iter().map(|&axis| axis * axis).sum();
            let products = axes.iter().map(|&axis| axis * Vec3::new(axis.y, axis.z, axis.x)).sum();
            let rank = fastrand::Rng::with_seed(number as u64).f32() / area;
            Some(Blob { at, squares, products, colour, disc, area, rank })
        };
        let numbers = (0..cloud.points.len()).into_par_iter().step_by(stride);
        let mut all: Vec<_> = numbers.map(|number| blob(number).unwrap_or_default()).collect();
        all.retain(|blob| blob.area > 0.0 && (blob.at + blob.squares).is_finite());
        let clusters = cluster(&mut all, 0, if are_splats { SPLAT_REACH } else { 1.0 });
        let are_photographed = cloud.colours.iter().any(|[r, g, b, _]| r != g || g != b);
        Self { anchor, all, clusters, are_splats, are_photographed }
    }
}

impl Blob {
    pub fn covariance(&self) -> Mat3 {
        let ([xx, yy, zz], [xy, yz, zx]) = (self.squares.to_array(), self.products.to_array());
        Mat3::from_cols_array(&[xx, xy, zx, xy, yy, yz, zx, yz, zz])
    }
}

/// Splits the blobs by position until each cluster is small. `first` is the index of the first of them
/// among all blobs.
fn cluster(blobs: &mut [Blob], first: usize, reach: f32) -> Vec<Cluster> {
    let some = blobs.iter().step_by(blobs.len() / CLUSTER_BLOBS + 1);
    let (min, max) =
        some.fold((Vec3::MAX, Vec3::MIN), |(min, max), blob| (min.min(blob.at), max.max(blob.at)));
    if blobs.len() <= CLUSTER_BLOBS {
        blobs.sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank));
        let centre = min.midpoint(max);
        let farthest =
            |blob: &Blob| blob.at.distance(centre) + reach * blob.squares.max_element().sqrt();
        let radius = blobs.iter().map(farthest).fold(0.0, f32::max);
        return vec![Cluster { centre, radius, blobs: first..first + blobs.len() }];
    }
    let (axis, half) = ((max - min).max_position(), blobs.len() / 2);
    blobs.select_nth_unstable_by(half, |a, b| a.at[axis].total_cmp(&b.at[axis]));
    let (low, high) = blobs.split_at_mut(half);
    let (mut low, high) =
        rayon::join(|| cluster(low, first, reach), || cluster(high, first + half, reach));
    low.extend(high);
    low
}
