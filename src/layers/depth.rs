//! How a block of a depth picture is written down.
//!
//! A cell is one `i16` that grows as the surface nears the camera, so that "the nearest of many"
//! is a vector maximum. Its lowest bit says whether the surface can be stood on.

use wide::i16x16;

use super::grid::{BLOCK, Height};

pub type Code = i16;
/// Rows run along X, one for each Z.
pub type Picture = [i16x16; BLOCK as usize];

/// No surface.
pub const EMPTY: Code = Code::MIN;
pub const EMPTY_PICTURE: Picture = [i16x16::from_array([EMPTY; 16]); BLOCK as usize];
/// The greatest depth that a code can hold.
pub const MAX_DEPTH: Height = 32_766;

/// The side that a slab is photographed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Above,
    Below,
}

pub fn encode(depth: Height, standable: bool) -> Code {
    (MAX_DEPTH - 2 * depth + i32::from(standable)) as Code
}

pub fn depth_of(code: Code) -> Height {
    (MAX_DEPTH + 1 - i32::from(code)) >> 1
}

pub fn is_standable(code: Code) -> bool {
    code & 1 == 1
}

/// Codes above this one are nearer than `depth`.
pub fn cutoff(depth: Height) -> Code {
    encode(depth.clamp(0, MAX_DEPTH), true)
}

/// The code as seen from `distance` farther back.
pub fn receded(code: Code, distance: Height) -> Code {
    (i32::from(code) - 2 * distance).max(EMPTY.into()) as Code
}

/// A row as seen from `distance` farther back, which is at most `MAX_DEPTH`.
pub fn receded_row(row: i16x16, distance: Height) -> i16x16 {
    let half = i16x16::splat(distance as Code);
    row.saturating_sub(half).saturating_sub(half)
}

/// The same surfaces as seen from the other side of a slab `spacing` thick.
pub fn mirrored_row(row: i16x16, spacing: Height) -> i16x16 {
    let sum = i16x16::splat((2 * (MAX_DEPTH - spacing)) as Code);
    let mirrored = sum - (row & i16x16::splat(!1));
    row.simd_eq(i16x16::splat(EMPTY)).select(row, mirrored)
}

/// The farthest and the nearest code in a picture.
pub fn extremes(picture: &Picture) -> (Code, Code) {
    let (farthest, nearest) = picture
        .iter()
        .fold((picture[0], picture[0]), |(low, high), &row| (low.min(row), high.max(row)));
    (farthest.reduce_min(), nearest.reduce_max())
}
