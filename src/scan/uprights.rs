//! Turns the samples of obstacles into vertical strokes, a few to a column, and the strokes into
//! patches.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::columns::{ColumnGrid, LONGEST_PATCH, Quad, upright_quad};

/// Samples in one column are one stroke if they are less than this many metres apart, since no body
/// could pass between them.
const WIDEST_GAP: f32 = 0.6;
/// Uprights share a patch only if their tops, and their bottoms, differ by less than `RAGGED_SHARE`
/// of their height and by less than `RAGGED_METRES`.
const RAGGED_SHARE: f32 = 0.2;
const RAGGED_METRES: f32 = 0.25;
/// The uprights of a patch lie within this many metres of one line.
const OFF_LINE: f32 = 0.025;
/// Half of the least height and width of a patch, in metres.
const SLIVER: f32 = 0.005;

/// An obstacle, as one upright stroke in a column.
#[derive(Clone, Copy)]
pub struct Upright {
    pub column: IVec2,
    /// The mean X and Z of the stroke's samples.
    pub at: Vec2,
    pub bottom: f32,
    pub top: f32,
}

/// Gathers the obstacles' samples in columns that are `side` metres wide, row by row.
pub fn gather(samples: impl ParallelIterator<Item = Vec3>, side: f32) -> ColumnGrid<Upright> {
    let mut uprights = ColumnGrid::new(side);
    let mut placed: Vec<_> = samples.map(|at| (uprights.column_of(at), at)).collect();
    placed.par_sort_by(|(a, low), (b, high)| {
        (a.y, a.x).cmp(&(b.y, b.x)).then(low.y.total_cmp(&high.y))
    });
    for run in placed.chunk_by(|(a, low), (b, high)| a == b && high.y - low.y < WIDEST_GAP) {
        let ((column, lowest), (_, highest)) = (run[0], run[run.len() - 1]);
        let at = run.iter().map(|(_, at)| at.xz()).sum::<Vec2>() / run.len() as f32;
        uprights.push(column, Upright { column, at, bottom: lowest.y, top: highest.y });
    }
    uprights
}

/// Joins each straight run of uprights into one vertical patch.
pub fn patches(uprights: &ColumnGrid<Upright>) -> Vec<Quad> {
    let mut is_taken = vec![false; uprights.items.len()];
    let mut quads = Vec::new();
    for first in 0..is_taken.len() {
        if is_taken[first] {
            continue;
        }
        let sides = [IVec2::X, IVec2::Y, IVec2::ONE, IVec2::new(-1, 1)];
        let runs = sides.map(|side| straight_run(uprights, &is_taken, first, side));
        let run = runs.into_iter().rev().max_by_key(Vec::len).unwrap_or_default();
        run.iter().for_each(|&number| is_taken[number] = true);
        let members = || run.iter().map(|&number| uprights.items[number]);
        let bottom = members().map(|one| one.bottom).fold(f32::MAX, f32::min) - SLIVER;
        let top = members().map(|one| one.top).fold(f32::MIN, f32::max) + SLIVER;
        let (from, to) = (uprights.items[first].at, uprights.items[run[run.len() - 1]].at);
        let past = (to - from)
            .try_normalize()
            .map_or(Vec2::X * SLIVER, |along| along * uprights.side / 3.0);
        quads.push(upright_quad(from - past, to + past, bottom, top));
    }
    quads
}

/// The uprights that continue from `first` towards `side`, in line with it and about as tall.
fn straight_run(
    uprights: &ColumnGrid<Upright>,
    is_taken: &[bool],
    first: usize,
    side: IVec2,
) -> Vec<usize> {
    let start = uprights.items[first];
    let ragged = (RAGGED_SHARE * (start.top - start.bottom)).clamp(OFF_LINE, RAGGED_METRES);
    let along = side.as_vec2().normalize();
    let is_alike = |&(number, other): &(usize, &Upright)| {
        !is_taken[number]
            && (other.bottom - start.bottom).abs().max((other.top - start.top).abs()) < ragged
            && along.perp_dot(other.at - start.at).abs() < OFF_LINE
    };
    let next = |step: i32| Some(uprights.at(start.column + side * step).find(is_alike)?.0);
    [first].into_iter().chain((1..LONGEST_PATCH).map_while(next)).collect()
}
