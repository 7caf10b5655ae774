//! A set of the cells of one block, a bit each.

use std::ops::{BitAnd, BitOr, Not};

use glam::IVec2;
use wide::i16x16;

use super::grid::{Area, BLOCK};

/// Cells along a block's side, for indexing.
pub const ROWS: usize = BLOCK as usize;

/// The number of each lane.
pub const LANES: i16x16 =
    i16x16::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

/// A lane for each Z, and in it a bit for each X.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Zeroable)]
pub struct Cover(pub i16x16);

impl Cover {
    pub const NONE: Self = Self(i16x16::from_array([0; ROWS]));
    pub const ALL: Self = Self(i16x16::from_array([-1; ROWS]));

    /// The block's cells that lie in an area. The area is counted from the block's first cell, and must
    /// lie near the block.
    #[inline(always)]
    pub fn of_area(Area { min, max }: Area) -> Self {
        let before = |x: i32| (1_i32 << x.clamp(0, BLOCK)) - 1;
        let bits = i16x16::splat((before(max.x + 1) & !before(min.x)) as i16);
        let outside =
            i16x16::splat(min.y as i16).simd_gt(LANES) | LANES.simd_gt(i16x16::splat(max.y as i16));
        Self(!outside & bits)
    }

    /// `cell` may be given by its place in the world.
    #[inline]
    pub fn of_cell(cell: IVec2) -> Self {
        let (local, mut rows) = (cell & (BLOCK - 1), [0; ROWS]);
        rows[local.y as usize] = 1 << local.x;
        Self::from_rows(rows)
    }

    /// The cells whose lane is negative, as it is where a comparison holds. `row` gives the lanes for each Z.
    #[inline(always)]
    pub fn where_true(mut row: impl FnMut(usize) -> i16x16) -> Self {
        let mut rows = [0; ROWS];
        for (z, bits) in rows.iter_mut().enumerate() {
            *bits = row(z).to_bitmask() as u16;
        }
        Self::from_rows(rows)
    }

    #[inline(always)]
    pub fn from_rows(rows: [u16; ROWS]) -> Self {
        Self(bytemuck::cast(rows))
    }

    #[inline(always)]
    pub fn rows(self) -> [u16; ROWS] {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        let [near, far]: [wide::i16x8; 2] = bytemuck::cast(self.0);
        bytemuck::cast::<_, [u64; 2]>(near | far).into_iter().fold(0, BitOr::bitor) == 0
    }

    pub fn count(self) -> u32 {
        self.words().into_iter().map(u64::count_ones).sum()
    }

    /// `cell` may be given by its place in the world.
    #[inline]
    pub fn holds(self, cell: IVec2) -> bool {
        let local = cell & (BLOCK - 1);
        self.rows()[local.y as usize] >> local.x & 1 == 1
    }

    pub fn first(self) -> Option<IVec2> {
        let z = self.filled_rows().trailing_zeros() as usize;
        self.rows().get(z).map(|row| IVec2::new(row.trailing_zeros() as i32, z as i32))
    }

    pub fn last(self) -> Option<IVec2> {
        let z = self.filled_rows().checked_ilog2()?;
        Some(IVec2::new(self.rows()[z as usize].ilog2() as i32, z as i32))
    }

    /// Visits the cells row by row.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(IVec2)) {
        for (mut word, first_row) in self.words().into_iter().zip([0, 4, 8, 12]) {
            while word != 0 {
                let bit = word.trailing_zeros() as i32;
                visit(IVec2::new(bit % BLOCK, first_row + bit / BLOCK));
                word &= word - 1;
            }
        }
    }

    /// The bits as words of four rows each.
    #[inline(always)]
    pub fn words(self) -> [u64; 4] {
        let word =
            |rows: [u16; 4]| rows.iter().rev().fold(0, |word, &row| word << 16 | u64::from(row));
        bytemuck::cast::<_, [[u16; 4]; 4]>(self.0).map(word)
    }

    fn filled_rows(self) -> u16 {
        !self.0.simd_eq(Self::NONE.0).to_bitmask() as u16
    }
}

#[cfg(feature = "app")]
impl Cover {
    /// These cells and their four neighbours.
    pub fn grown(self) -> Self {
        let rows = self.rows();
        let row = |z: usize| rows.get(z).copied().unwrap_or(0);
        Self::from_rows(std::array::from_fn(|z| {
            row(z) | row(z) << 1 | row(z) >> 1 | row(z + 1) | row(z.wrapping_sub(1))
        }))
    }

    /// The cells of `room` that are joined to these, side by side.
    pub fn spread_within(self, room: Self) -> Self {
        let mut cells = if room == Self::ALL && !self.is_empty() { room } else { self & room };
        loop {
            match cells.grown() & room {
                more if more == cells => return cells,
                more => cells = more,
            }
        }
    }

    /// The neighbours of these cells in the next block along an axis.
    pub fn across(self, side: IVec2) -> Self {
        let (rows, last) = (self.rows(), ROWS - 1);
        Self::from_rows(std::array::from_fn(|z| match side.to_array() {
            [1, 0] => rows[z] >> last,
            [-1, 0] => rows[z] << last,
            [0, 1] if z == 0 => rows[last],
            [0, -1] if z == last => rows[0],
            _ => 0,
        }))
    }
}

impl BitAnd for Cover {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Cover {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Cover {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
