//! One surface of a block's picture: the cells that show it, and their heights.
//!
//! Heights here are counted from the bottom of the slab.

use std::ops::Range;

use glam::IVec2;
use wide::{f32x8, i16x8, i16x16, i32x8, u8x16, u16x8};

use super::cover::{Cover, LANES, ROWS};
use super::grid::Height;

/// A plane is written in height units shifted left by this many bits.
pub const FRACTION_BITS: u32 = 5;
/// A tile's packed cells have this many spare bytes at each end, so that a row can always be loaded whole.
pub const PADDING: usize = ROWS;

/// The side that a slab is photographed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShotSide {
    Above,
    Below,
}

/// How the heights are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relief {
    /// Every cell is at `high`.
    Level,
    /// `base + slope · cell`, in fixed point.
    Plane,
    /// A cell's height is an origin, plus `slope · cell`, plus a byte of its own. `base` is an offset
    /// into the packed cells, where two bytes of origin are followed by each row from its first cell to
    /// its last.
    Bytes,
    /// Like `Bytes`, but with two bytes a cell. Each row's low bytes are followed by its high bytes.
    Words,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthFacet {
    /// No cell's height lies outside these two.
    pub low: i16,
    pub high: i16,
    pub slope: [i16; 2],
    pub base: i32,
    /// From the lowest bit: standable, two for the relief, cover inverted, then the cover's number.
    pub tag: u32,
}

impl DepthFacet {
    pub fn tag(cover: usize, inverted: bool, relief: Relief, standable: bool) -> u32 {
        (cover as u32) << 4 | u32::from(inverted) << 3 | (relief as u32) << 1 | u32::from(standable)
    }

    #[inline(always)]
    pub fn is_standable(&self) -> bool {
        self.tag & 1 == 1
    }

    #[inline(always)]
    pub fn relief(&self) -> Relief {
        match self.tag >> 1 & 3 {
            0 => Relief::Level,
            1 => Relief::Plane,
            2 => Relief::Bytes,
            _ => Relief::Words,
        }
    }

    #[inline(always)]
    pub fn cover_number(&self) -> usize {
        self.tag as usize >> 4
    }

    #[inline(always)]
    pub fn cover(&self, covers: &[Cover]) -> Cover {
        Cover(covers[self.cover_number()].0 ^ i16x16::splat(-(self.tag as i16 >> 3 & 1)))
    }

    /// The height of the cell that is nearest to a camera on that side, or a little nearer.
    #[inline(always)]
    pub fn bound(&self, side: ShotSide) -> Height {
        if side == ShotSide::Above { self.high } else { self.low }.into()
    }

    /// The height of whichever of `cells` is nearest to that side. `cells` is a subset of `own`, the
    /// facet's cover.
    #[inline(always)]
    pub fn nearest(&self, side: ShotSide, cells: Cover, own: Cover, packed: &[u8]) -> Height {
        match self.relief() {
            Relief::Level => self.high.into(),
            Relief::Plane => self.nearest_on_plane(side, cells),
            _ => self.nearest_of_packed(side, cells, own, packed),
        }
    }

    /// The cells of `own` that are nearer to that side than `limit`. The caller has checked that the
    /// facet's bound is nearer.
    #[inline(always)]
    pub fn nearer_than(&self, side: ShotSide, limit: Height, own: Cover, packed: &[u8]) -> Cover {
        let all = match side {
            ShotSide::Above => Height::from(self.low) > limit,
            ShotSide::Below => Height::from(self.high) < limit,
        };
        if all { own } else { own & self.cut_at(side, limit as i16, own, packed) }
    }

    /// The height of one cell of `own`, given by its place in the block.
    pub fn height_at(&self, cell: IVec2, own: Cover, packed: &[u8]) -> Height {
        self.nearest(ShotSide::Above, Cover::of_cell(cell), own, packed)
    }

    /// Visits the heights of each row that `own` has cells in. Lanes outside `own` hold nothing meaningful.
    #[inline(always)]
    pub fn for_each_row(&self, own: Cover, packed: &[u8], mut visit: impl FnMut(usize, i16x16)) {
        let (low, high) = (i16x16::splat(self.low), i16x16::splat(self.high));
        let mut visit = |z, row: i16x16| visit(z, row.max(low).min(high));
        match self.relief() {
            Relief::Level | Relief::Plane => {
                let row = plane_rows(self.base, self.slope);
                (0..ROWS).for_each(|z| visit(z, row(z)));
            }
            relief => {
                let mut at = self.base as usize + 2;
                let origin = i16::from_le_bytes([packed[at - 2], packed[at - 1]]);
                let row = predicted_rows(origin, self.slope);
                for (z, bits) in own.rows().into_iter().enumerate().filter(|row| row.1 != 0) {
                    let run = run_of(bits);
                    let mut rest = widened(&packed[at - run.start..]);
                    at += run.len();
                    if relief == Relief::Words {
                        rest |= widened(&packed[at - run.start..]) << 8_u32;
                        at += run.len();
                    }
                    visit(z, row(z) + rest);
                }
            }
        }
    }

    /// On a plane, only the cell at one end of each row can be the nearest.
    #[inline(never)]
    fn nearest_on_plane(&self, side: ShotSide, cells: Cover) -> Height {
        let towards = if side == ShotSide::Above { 1.0 } else { -1.0 };
        let [by_x, by_z] = self.slope.map(|part| f32::from(part) * towards);
        let ends = if by_x < 0.0 { cells.0 & -cells.0 } else { cells.0 };
        let [near, far]: [u16x8; 2] = bytemuck::cast(ends);
        let rises = |ends: u16x8, first_row: f32| {
            // A float's exponent is the place of the number's highest bit. These products are exact.
            let as_floats = i32x8::from_u16x8(ends).round_float();
            let x = ((bytemuck::cast::<_, i32x8>(as_floats) >> 23_u32) - 127).round_float();
            let z = f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + first_row;
            x * by_x + z * by_z + (as_floats.simd_eq(f32x8::ZERO) & f32x8::splat(-1e9))
        };
        let rise = rises(near, 0.0).fast_max(rises(far, 8.0)).fast_reduce_max() * towards;
        ((self.base + rise as i32) >> FRACTION_BITS).max(self.low.into()).min(self.high.into())
    }

    #[inline(never)]
    fn nearest_of_packed(&self, side: ShotSide, cells: Cover, own: Cover, packed: &[u8]) -> Height {
        // From below, flipping every bit makes the lowest the greatest.
        let flip = if side == ShotSide::Above { 0 } else { -1 };
        let (mut nearest, rows) = (i16x16::splat(i16::MIN), cells.rows());
        self.for_each_row(own, packed, |z, heights| {
            nearest = nearest.max(only(heights ^ i16x16::splat(flip), rows[z]));
        });
        (nearest.reduce_max() ^ flip).into()
    }

    #[inline(never)]
    fn cut_at(&self, side: ShotSide, limit: i16, own: Cover, packed: &[u8]) -> Cover {
        let (mut rows, limit) =
            ([0; ROWS], i16x16::splat(limit - i16::from(side == ShotSide::Below)));
        self.for_each_row(own, packed, |z, heights| {
            rows[z] = heights.simd_gt(limit).to_bitmask() as u16;
        });
        if side == ShotSide::Above { Cover::from_rows(rows) } else { !Cover::from_rows(rows) }
    }
}

/// The rows of a plane in fixed point.
#[inline(always)]
pub fn plane_rows(base: i32, [by_x, by_z]: [i16; 2]) -> impl Fn(usize) -> i16x16 {
    let first: [i32; ROWS] = std::array::from_fn(|x| base + i32::from(by_x) * x as i32);
    let [left, right]: [i32x8; 2] = bytemuck::cast(first);
    move |z| {
        let rise = i32x8::splat(i32::from(by_z) * z as i32);
        let half = |half: i32x8| i16x8::from_i32x8_saturate((half + rise) >> FRACTION_BITS);
        bytemuck::cast([half(left), half(right)])
    }
}

/// The heights that packed cells are added to. These may overflow, but the packed cells wrap to match.
#[inline(always)]
pub fn predicted_rows(origin: i16, [by_x, by_z]: [i16; 2]) -> impl Fn(usize) -> i16x16 {
    let first = LANES * i16x16::splat(by_x) + i16x16::splat(origin);
    move |z| first + i16x16::splat(by_z.wrapping_mul(z as i16))
}

/// The range from a row's first cell to its last.
#[inline(always)]
pub fn run_of(bits: u16) -> Range<usize> {
    bits.trailing_zeros() as usize..ROWS - bits.leading_zeros() as usize
}

/// Keeps the lanes whose bit is set, and puts `i16::MIN` in the others.
#[inline(always)]
pub fn only(row: i16x16, bits: u16) -> i16x16 {
    let lanes = i16x16::from_array(
        const {
            let (mut lanes, mut x) = ([0; ROWS], 0);
            while x < ROWS {
                lanes[x] = 1 << x;
                x += 1;
            }
            lanes
        },
    );
    let set = (i16x16::splat(bits as i16) & lanes).simd_eq(lanes);
    row.min(set ^ i16x16::splat(i16::MIN))
}

#[inline(always)]
fn widened(bytes: &[u8]) -> i16x16 {
    let bytes: u8x16 = bytemuck::pod_read_unaligned(&bytes[..ROWS]);
    bytemuck::cast([i16x8::from_u8x16_low(bytes), i16x8::from_u8x16_high(bytes)])
}
