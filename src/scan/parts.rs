//! Splits a scan into parts that lie apart from each other, and drops those that are no part of the
//! place: far clumps, and stray patches of floor.

use glam::{DVec3, IVec3, Vec3};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::columns::{ColumnGrid, Quad};
use super::floors::ScanFloors;
use super::roles::{Judged, SampleRole};
use super::uprights::Upright;
use crate::geometry::Bounds;

/// Samples are in one place if they are within `PLACE_METRES` or `PLACE_SPACINGS` of each other.
const PLACE_METRES: f32 = 5.0;
const PLACE_SPACINGS: f32 = 10.0;
/// A place is kept, however far away it is, if it has `PLACE_SAMPLES` samples, or `PLACE_SHARE` of
/// the number that the largest place has.
const PLACE_SAMPLES: usize = 5000;
const PLACE_SHARE: f32 = 0.1;
/// Floors and uprights hold each other up if they are within this many metres, or two columns. So
/// treads that were seen without their risers still make one stair.
const HOLDING_METRES: f32 = 0.3;
/// A part's floor may be a stray if it has less than `STRAY_AREA` square metres, and less than
/// `STRAY_SHARE` of the largest part's.
const STRAY_AREA: f32 = 5.0;
const STRAY_SHARE: f32 = 0.25;

/// For each point, the number of its part. Points are in one part if their cubes touch, so always
/// if they are within `pitch` of each other. The numbers are below the count that is also returned.
fn parts_of(points: impl Iterator<Item = Vec3>, pitch: f32) -> (Vec<u32>, usize) {
    let mut numbers = FxHashMap::<IVec3, u32>::default();
    let mut last = None;
    let number_of = |at: Vec3| {
        let (cube, next) = ((at / pitch).floor().as_ivec3(), numbers.len() as u32);
        // Most points lie in the same cube as the one before.
        last.take_if(|&mut (known, _)| known != cube);
        last.get_or_insert_with(|| (cube, *numbers.entry(cube).or_insert(next))).1
    };
    let cubes = Vec::from_iter(points.map(number_of));
    let mut groups = UnionFind::new(numbers.len());
    for (&cube, &number) in &numbers {
        // These are 13 of the 26 neighbours. The others are their opposites.
        let steps = (0..13).map(|step| IVec3::new(step % 3, step / 3 % 3, step / 9) - 1);
        let beside = steps.filter_map(|step| numbers.get(&(cube + step)));
        beside.for_each(|&other| _ = groups.union(number, other));
    }
    let labels = groups.into_labeling();
    (cubes.into_iter().map(|cube| labels[cube as usize]).collect(), labels.len())
}

/// Marks the samples that are farther from the scan's main places than those are wide.
pub fn drop_far(judged: &mut [Judged], spacing: f32) {
    let kept = judged.iter().filter(|one| one.role != SampleRole::Stray).map(|one| one.at);
    let (parts, count) = parts_of(kept.clone(), PLACE_METRES.max(PLACE_SPACINGS * spacing));
    let mut counts = vec![0; count];
    parts.iter().for_each(|&part| counts[part as usize] += 1);
    let largest = counts.iter().max().map_or(0.0, |&count| count as f32);
    let least = PLACE_SAMPLES.min((PLACE_SHARE * largest) as usize);
    let main = kept.zip(parts).filter(|&(_, part)| counts[part as usize] >= least);
    let main = Bounds::of(main.map(|(at, _)| at.as_dvec3()));
    let beyond = |at: DVec3| (main.min - at).max(at - main.max).max_element();
    let far = judged.iter_mut().filter(|one| beyond(one.at.as_dvec3()) > main.size().max_element());
    far.for_each(|one| one.role = SampleRole::Far);
}

/// Removes the small floors that touch nothing larger and lie over no other floor, such as a
/// reflection under the scan. A body would drop to one, and be trapped there. Returns their places.
pub fn drop_stray_floors(
    floors: &mut ScanFloors,
    uprights: &ColumnGrid<Upright>,
    banks: &[Quad],
) -> Vec<Vec3> {
    let (cells, pitch) = (&floors.cells, HOLDING_METRES.max(2.0 * floors.cells.side));
    let strokes = uprights.items.iter().flat_map(|&Upright { at, bottom, top, .. }| {
        let heights =
            (0..=((top - bottom) / pitch) as u32).map(move |at| bottom + at as f32 * pitch);
        heights.chain([top]).map(move |height| Vec3::new(at.x, height, at.y))
    });
    let places = cells.items.iter().map(|cell| floors.place(cell));
    let (parts, count) =
        parts_of(places.chain(strokes).chain(banks.iter().flatten().copied()), pitch);
    let mut areas = vec![0.0; count];
    parts[..cells.items.len()].iter().for_each(|&part| areas[part as usize] += cells.side.powi(2));
    let least = STRAY_AREA.min(STRAY_SHARE * areas.iter().copied().fold(0.0, f32::max));
    let is_small = |number: usize| areas[parts[number] as usize] < least;
    let mut is_over_floor = vec![false; count];
    for (number, cell) in cells.items.iter().enumerate().filter(|&(number, _)| is_small(number)) {
        let mut column = cells.at(cell.column);
        is_over_floor[parts[number] as usize] |=
            column.any(|(other, under)| under.height < cell.height && !is_small(other));
    }
    floors.remove(|number| is_small(number) && !is_over_floor[parts[number] as usize])
}
