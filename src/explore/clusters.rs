//! Groups points by nearness, so that neighbours make one finding, and by height, into storeys.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3};

use crate::layers::grid::{Height, to_metres, to_units};

/// Sorts points into cubes of `side` metres, and joins the cubes that touch. Each cluster is a list
/// of indices into `points`.
pub fn clusters(points: &[DVec3], side: f64) -> Vec<Vec<usize>> {
    let mut left: BTreeMap<[i32; 3], Vec<usize>> = BTreeMap::new();
    for (index, point) in points.iter().enumerate() {
        left.entry((point / side).floor().as_ivec3().into()).or_default().push(index);
    }
    let mut clusters = Vec::new();
    while let Some((first, mut cluster)) = left.pop_first() {
        let (mut boxes, mut next) = (vec![IVec3::from(first)], 0);
        while let Some(&at) = boxes.get(next) {
            for beside in (0..27).map(|side| at + IVec3::new(side % 3, side / 3 % 3, side / 9) - 1)
            {
                if let Some(indices) = left.remove(&beside.to_array()) {
                    boxes.push(beside);
                    cluster.extend(indices);
                }
            }
            next += 1;
        }
        clusters.push(cluster);
    }
    clusters
}

/// The member of a cluster that is nearest to its middle.
pub fn middle_of(cluster: &[usize], point: impl Fn(usize) -> DVec3) -> usize {
    let middle = cluster.iter().map(|&index| point(index)).sum::<DVec3>() / cluster.len() as f64;
    let distance = |index: &usize| point(*index).distance(middle);
    cluster.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
}

/// In metres: heights are counted in bins this tall, so that an uneven floor is one storey.
pub const BIN: f64 = 0.1;

/// The heights of the largest floors that are at least `apart` metres apart, bottom up. Each of
/// `floors` is a height and an area. A floor of less than `least` is a stair or a ledge, unless it is
/// the largest of all.
pub fn storeys(floors: impl Iterator<Item = (Height, f64)>, least: f64, apart: f64) -> Vec<f64> {
    // Each bin has its area, and the area and height of its largest floor.
    let mut bins: BTreeMap<Height, (f64, (f64, Height))> = BTreeMap::new();
    for (height, area) in floors {
        let (all, largest) = bins.entry(height.div_euclid(to_units(BIN))).or_default();
        *all += area;
        if area > largest.0 {
            *largest = (area, height);
        }
    }
    let mut bins: Vec<_> = bins.into_values().collect();
    bins.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut storeys: Vec<f64> = Vec::new();
    for (area, height) in bins.into_iter().map(|bin| (bin.0, to_metres(bin.1.1))) {
        let is_large = storeys.is_empty() || area >= least;
        if is_large && storeys.iter().all(|storey| (storey - height).abs() >= apart) {
            storeys.push(height);
        }
    }
    storeys.sort_by(f64::total_cmp);
    storeys
}
