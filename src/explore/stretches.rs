//! Gathers points that lie together, so that one edge or one pit is one finding.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3};

/// Points are in one stretch if their boxes of `side` metres touch. Each stretch lists their places.
pub fn stretches(points: &[DVec3], side: f64) -> Vec<Vec<usize>> {
    let mut left: BTreeMap<[i32; 3], Vec<usize>> = BTreeMap::new();
    for (place, point) in points.iter().enumerate() {
        left.entry((point / side).floor().as_ivec3().into()).or_default().push(place);
    }
    let mut stretches = Vec::new();
    while let Some((first, mut stretch)) = left.pop_first() {
        let (mut boxes, mut next) = (vec![IVec3::from(first)], 0);
        while let Some(&at) = boxes.get(next) {
            for beside in (0..27).map(|side| at + IVec3::new(side % 3, side / 3 % 3, side / 9) - 1)
            {
                if let Some(places) = left.remove(&beside.to_array()) {
                    boxes.push(beside);
                    stretch.extend(places);
                }
            }
            next += 1;
        }
        stretches.push(stretch);
    }
    stretches
}

/// The member of a stretch that is nearest to its middle.
pub fn middle_of(stretch: &[usize], point: impl Fn(usize) -> DVec3) -> usize {
    let middle = stretch.iter().map(|&place| point(place)).sum::<DVec3>() / stretch.len() as f64;
    let distance = |place: &usize| point(*place).distance(middle);
    stretch.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
}
