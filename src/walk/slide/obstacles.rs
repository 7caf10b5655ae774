//! The blocking cells around a body, and the queries that the round and the square slide share.

use glam::Vec2;
use wide::f32x8;

use super::cells::CellList;
use crate::layers::cover::Cover;
use crate::layers::disc::cells_within;
use crate::settings::WIDTH_IN_CELLS;
use crate::walk::body::Body;
use crate::walk::surroundings::Blockage;

/// The gap that a slide leaves, so that rounding cannot put its end inside the wall.
pub const SKIN: f32 = 0.01;
/// A wall's normal is the sum of the anti-vectors of a disc whose radius is this much more than the body's.
pub const SMOOTHING: f32 = 5.0;
/// A cell this far in front of the wall's line belongs to another wall, and is left out of the normal.
pub const WALL_BAND: f32 = 2.5;
/// The height of the steps in a rasterised wall, with a little to spare.
pub const BUMP: f32 = 1.1;
/// A move shorter than this counts as no move.
pub const STILL: f32 = 1e-3;
pub const MAX_CONTACTS: usize = 4;
const ESCAPE_DIRECTIONS: u8 = 16;
/// A round body's slide may stray this far past the length of its wish.
const STRAY: f32 = 0.1;

/// The blocking cells around a body.
pub struct Obstacles {
    pub(super) radius: f32,
    square: bool,
    /// The cells that the move can touch, which lie within `near_reach` along both axes.
    near: CellList,
    near_reach: f32,
    /// The other cells, which are only used for a wall's normal.
    outer: CellList,
}

impl Obstacles {
    pub fn new() -> Self {
        let widest = *WIDTH_IN_CELLS.end() as f32;
        let side = 2.0 * (widest + SMOOTHING + BUMP + 1.0);
        // Room for the level and a moving part to fill the widest body's whole range.
        let list = || CellList::with_room((2.0 * side * side) as usize);
        Self { radius: 0.0, square: false, near: list(), near_reach: 0.0, outer: list() }
    }

    /// Makes ready for this body.
    #[inline]
    pub fn fit(&mut self, body: Body) {
        self.radius = body.radius + SKIN;
        self.square = body.square;
    }

    /// How far around the body cells matter to a move of this length.
    pub fn range_for(&self, length: f32) -> f32 {
        self.wide_radius() + length
    }

    /// The radius of the disc that gives a wall's normal. A narrow body gets a smaller disc, because a
    /// wide one would be full of wall on every side.
    pub(super) fn wide_radius(&self) -> f32 {
        self.radius + SMOOTHING.min(self.radius)
    }

    /// Forgets all cells, for a move of this length.
    #[inline]
    pub fn begin(&mut self, length: f32) {
        self.near_reach = self.radius + length + if self.square { BUMP } else { STRAY };
        self.near.clear();
        self.outer.clear();
    }

    #[inline(never)]
    pub fn add(&mut self, Blockage { cells, centre, turn }: Blockage) {
        let near = match turn {
            Some(_) => Cover::ALL,
            None => Cover::of_area(cells_within(centre, self.near_reach)),
        };
        for (list, cells) in [(&mut self.near, cells & near), (&mut self.outer, cells & !near)] {
            if !cells.is_empty() {
                list.add(&Blockage { cells, centre, turn });
            }
        }
    }

    /// How far the body gets when it wishes to move by `wish`, and the normal of the wall that it last slid along.
    #[inline]
    pub fn slide(&self, wish: Vec2) -> (Vec2, Option<Vec2>) {
        if self.square { self.slide_square(wish) } else { self.slide_round(wish) }
    }

    /// A short straight move that takes the body off every cell, if one is within `limit`.
    pub fn escape(&self, limit: f32) -> Option<Vec2> {
        let along = |direction: Vec2, limit: f32| {
            self.distance_to_clear(direction, limit).map(|distance| (distance, direction))
        };
        let push = self.sum_of_anti_vectors(Vec2::ZERO, self.radius, Vec2::ZERO, f32::MIN).0;
        let way = push.try_normalize().and_then(|push| along(push, limit)).or_else(|| {
            let turn = std::f32::consts::TAU / f32::from(ESCAPE_DIRECTIONS);
            let ways = (0..ESCAPE_DIRECTIONS).map(|way| Vec2::from_angle(turn * f32::from(way)));
            ways.fold(None, |best: Option<(f32, Vec2)>, way| {
                along(way, best.map_or(limit, |best| best.0.next_down())).or(best)
            })
        });
        way.map(|(distance, direction)| direction * distance)
    }

    fn distance_to_clear(&self, direction: Vec2, limit: f32) -> Option<f32> {
        let mut distance = 0.0;
        while !self.is_free(direction * distance) {
            let overlapped = |ahead: f32x8, half_chord: f32x8| ahead.abs().simd_lt(half_chord);
            distance += self.lift(direction * distance, direction, overlapped).max(SKIN);
            if distance > limit {
                return None;
            }
        }
        Some(distance)
    }

    pub(super) fn is_free(&self, at: Vec2) -> bool {
        let rim = f32x8::splat((self.radius - SKIN / 2.0).powi(2));
        let squared =
            |x: f32x8, z: f32x8| if self.square { (x * x).fast_max(z * z) } else { x * x + z * z };
        self.near.seen_from(at).all(|(x, z)| squared(x, z).simd_lt(rim).none())
    }

    /// The nearest cell within `limit`, with its distance. `measure` gives each cell's distance, and
    /// whether it counts.
    #[inline]
    pub(super) fn nearest(
        &self,
        from: Vec2,
        limit: f32,
        measure: impl Fn(f32x8, f32x8) -> (f32x8, f32x8),
    ) -> Option<(f32, Vec2)> {
        let mut nearest = f32x8::splat(limit);
        let mut cells = (f32x8::ZERO, f32x8::ZERO);
        for (x, z) in self.near.seen_from(from) {
            let (distance, counts) = measure(x, z);
            let met = counts & distance.simd_lt(nearest);
            nearest = met.select(distance, nearest);
            cells = (met.select(x, cells.0), met.select(z, cells.1));
        }
        let distance = nearest.fast_reduce_min();
        (distance < limit).then(|| {
            let lane =
                nearest.simd_eq(f32x8::splat(distance)).to_bitmask().trailing_zeros() as usize % 8;
            (distance, Vec2::new(cells.0.as_array()[lane], cells.1.as_array()[lane]))
        })
    }

    /// For a body moving along `direction`: the distance at which it is over the middle of each cell, and
    /// half the distance for which it covers that cell.
    #[inline]
    fn chords(&self, x: f32x8, z: f32x8, direction: Vec2) -> (f32x8, f32x8) {
        if !self.square {
            return self.round_chords(x, z, direction);
        }
        let ([by_x, by_z], passed) = Self::square_spans(x, z, direction, self.radius);
        let met = by_x.fast_max(by_z);
        ((met + passed) / 2.0, ((passed - met) / 2.0).fast_max(f32x8::ZERO))
    }

    /// How far along `direction` a body at `from` must be to have passed the cells that `counts` picks.
    #[inline]
    pub(super) fn lift(
        &self,
        from: Vec2,
        direction: Vec2,
        counts: impl Fn(f32x8, f32x8) -> f32x8,
    ) -> f32 {
        let passed = self.near.seen_from(from).fold(f32x8::splat(f32::MIN), |farthest, (x, z)| {
            let (ahead, half_chord) = self.chords(x, z, direction);
            (half_chord.simd_gt(f32x8::ZERO) & counts(ahead, half_chord))
                .select(farthest.fast_max(ahead + half_chord), farthest)
        });
        passed.fast_reduce_max()
    }

    /// A wall's normal, from the anti-vectors of a disc at `at`. It is refined twice from `guess`,
    /// each time without the cells that are less than `depth` behind `at`: those are another wall's.
    #[inline]
    pub(super) fn smoothed_normal(
        &self,
        at: Vec2,
        radius: f32,
        guess: Vec2,
        depth: impl Fn(Vec2) -> f32,
    ) -> Option<Vec2> {
        let (sum, least_depth) = self.sum_of_anti_vectors(at, radius, guess, depth(guess));
        let normal = sum.try_normalize()?;
        // At a lone wall every cell counts both times, and the second sum would be the first.
        let swing = radius * normal.distance(guess);
        if least_depth > depth(guess).max(depth(normal) + swing) + SKIN {
            return Some(normal);
        }
        self.sum_of_anti_vectors(at, radius, normal, depth(normal))
            .0
            .try_normalize()
            .or((!self.square).then_some(normal))
    }

    /// The sum of the anti-vectors of the cells that lie more than `depth` behind `at`, measured against
    /// `normal`. Also returns the least such depth of any cell in the disc.
    #[inline(never)]
    fn sum_of_anti_vectors(&self, at: Vec2, radius: f32, normal: Vec2, depth: f32) -> (Vec2, f32) {
        let (mut sum, mut front) = ((f32x8::ZERO, f32x8::ZERO), f32x8::splat(f32::MIN));
        for list in [&self.near, &self.outer] {
            for (x, z) in list.seen_from(at) {
                let share = radius / (x * x + z * z + STILL).sqrt() - 1.0;
                // A cell outside the disc counts as deep behind, and adds nothing.
                let ahead = (x * normal.x + z * normal.y).fast_min(share * f32::MAX);
                let share = share.fast_max(f32x8::ZERO) & ahead.simd_lt(f32x8::splat(-depth));
                sum = (sum.0 - x * share, sum.1 - z * share);
                front = front.fast_max(ahead);
            }
        }
        (Vec2::new(sum.0.reduce_add(), sum.1.reduce_add()), -front.fast_reduce_max())
    }
}
