//! A sparse grid of vertical columns, each of which holds any number of items.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// The steps to a column's eight neighbours. The last four are the opposites of the first four.
pub const SIDES: [IVec2; 8] = [
    IVec2::X,
    IVec2::Y,
    IVec2::ONE,
    IVec2::new(1, -1),
    IVec2::NEG_X,
    IVec2::NEG_Y,
    IVec2::NEG_ONE,
    IVec2::new(-1, 1),
];
/// The longest side of a patch, in columns.
pub const LONGEST_PATCH: i32 = 32;
/// Columns are stored in squares of 8 by 8, so that neighbours are close together in memory.
const SQUARE_BITS: i32 = 3;
const SQUARE: i32 = 1 << SQUARE_BITS;
const NONE: u32 = u32::MAX;

/// The corners of a patch.
pub type Quad = [Vec3; 4];

/// A vertical patch between two places in plan.
pub fn upright_quad(from: Vec2, to: Vec2, bottom: f32, top: f32) -> Quad {
    [(from, bottom), (to, bottom), (to, top), (from, top)].map(|(at, y)| Vec3::new(at.x, y, at.y))
}

pub struct ColumnGrid<T> {
    /// The width of a column, in metres.
    pub side: f32,
    pub items: Vec<T>,
    /// Each column is a linked list. `squares` gives where a square's columns start in
    /// `last_items`, which holds each column's newest item. `previous_items` leads from an item to
    /// the one before.
    squares: FxHashMap<u64, u32>,
    last_items: Vec<u32>,
    previous_items: Vec<u32>,
}

#[inline]
fn square_of(column: IVec2) -> u64 {
    bytemuck::cast(column >> SQUARE_BITS)
}

#[inline]
fn within_square(column: IVec2) -> u32 {
    ((column.y & (SQUARE - 1)) * SQUARE + (column.x & (SQUARE - 1))) as u32
}

impl<T> ColumnGrid<T> {
    pub fn new(side: f32) -> Self {
        let squares = FxHashMap::default();
        Self {
            side,
            items: Vec::new(),
            squares,
            last_items: Vec::new(),
            previous_items: Vec::new(),
        }
    }

    pub fn column_of(&self, point: Vec3) -> IVec2 {
        (point.xz() / self.side).floor().as_ivec2()
    }

    pub fn middle(&self, column: IVec2) -> Vec2 {
        (column.as_vec2() + 0.5) * self.side
    }

    pub fn push(&mut self, column: IVec2, item: T) {
        let first = *self.squares.entry(square_of(column)).or_insert_with(|| {
            let first = self.last_items.len();
            self.last_items.resize(first + (SQUARE * SQUARE) as usize, NONE);
            first as u32
        });
        let last = &mut self.last_items[(first + within_square(column)) as usize];
        self.previous_items.push(std::mem::replace(last, self.items.len() as u32));
        self.items.push(item);
    }

    /// The items in a column and in its eight neighbours.
    pub fn around(&self, column: IVec2) -> impl Iterator<Item = (usize, &T)> {
        [IVec2::ZERO].into_iter().chain(SIDES).flat_map(move |side| self.at(column + side))
    }

    /// The items in a column, with their indices in `items`.
    #[inline]
    pub fn at(&self, column: IVec2) -> impl Iterator<Item = (usize, &T)> {
        let first = self.squares.get(&square_of(column));
        let mut next =
            first.map_or(NONE, |first| self.last_items[(first + within_square(column)) as usize]);
        std::iter::from_fn(move || {
            let number = next as usize;
            next = *self.previous_items.get(number)?;
            Some((number, &self.items[number]))
        })
    }
}
