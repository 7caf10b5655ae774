//! Tells a level's storeys from the heights at which a body has stood.

use std::collections::BTreeMap;

use crate::layers::grid::{Height, to_metres, to_units};

/// Heights are counted in bins this many metres tall.
const BIN: f64 = 0.1;

/// The largest floors that are `apart` metres apart, bottom up. Each height stands for `area`
/// square metres, and a floor of less than `least` is a stair or a ledge.
pub fn storeys(
    heights: impl Iterator<Item = Height>,
    area: f64,
    least: f64,
    apart: f64,
) -> Vec<f64> {
    let mut bins: BTreeMap<Height, (u64, Height)> = BTreeMap::new();
    for height in heights {
        let bin = bins.entry(height.div_euclid(to_units(BIN))).or_insert((0, height));
        *bin = (bin.0 + 1, bin.1.min(height));
    }
    let mut bins: Vec<_> = bins.into_values().collect();
    bins.sort_by_key(|bin| std::cmp::Reverse(bin.0));
    let mut storeys: Vec<f64> = Vec::new();
    for (count, height) in bins.into_iter().map(|bin| (bin.0, to_metres(bin.1))) {
        let is_large = storeys.is_empty() || count as f64 * area >= least;
        if is_large && storeys.iter().all(|storey| (storey - height).abs() >= apart) {
            storeys.push(height);
        }
    }
    storeys.sort_by(f64::total_cmp);
    storeys
}
