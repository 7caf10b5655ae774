//! A list of cells, laid out to be read eight at a time.

use glam::Vec2;
use wide::{f32x8, i32x8, u16x8};

use crate::layers::cover::ROWS;
use crate::walk::surroundings::Blockage;

const LANES: usize = 8;
/// Fills the lanes that hold no cell.
const FAR_AWAY: f32 = 1e4;
/// The most that one block adds, with the lanes that are filled after it.
const BLOCK_ROOM: usize = ROWS * ROWS + LANES;

/// Cells, as offsets from the body.
pub struct CellList {
    x: Box<[f32x8]>,
    z: Box<[f32x8]>,
    count: usize,
    /// For each cell that is being added, its index in its block.
    numbers: [u16; ROWS * ROWS],
}

impl CellList {
    pub fn with_room(cells: usize) -> Self {
        let lanes = || bytemuck::zeroed_slice_box((cells + BLOCK_ROOM).div_ceil(LANES));
        Self { x: lanes(), z: lanes(), count: 0, numbers: [0; _] }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds the cells of one block. They are dropped if the list is full.
    #[inline(never)]
    pub fn add(&mut self, Blockage { cells, centre, turn }: &Blockage) {
        let rooms = [&mut self.x, &mut self.z].map(|lanes| {
            bytemuck::cast_slice_mut::<_, f32>(lanes)[self.count..].first_chunk_mut::<BLOCK_ROOM>()
        });
        let [Some(xs), Some(zs)] = rooms else { return };
        let mut added = 0;
        for (mut word, first) in cells.words().into_iter().zip([0, 64, 128, 192]) {
            while word != 0 {
                self.numbers[added % (ROWS * ROWS)] = first + word.trailing_zeros() as u16;
                added += 1;
                word &= word - 1;
            }
        }
        let groups = xs.as_chunks_mut().0.iter_mut().zip(zs.as_chunks_mut().0);
        for (&numbers, (to_x, to_z)) in
            self.numbers.as_chunks().0.iter().zip(groups).take(added.div_ceil(LANES))
        {
            let numbers = i32x8::from_u16x8(u16x8::from_array(numbers));
            let x = (numbers & i32x8::splat(ROWS as i32 - 1)).round_float() - centre.x;
            let z = (numbers >> ROWS.ilog2()).round_float() - centre.y;
            let turned = |turn: Vec2| (x * turn.x - z * turn.y, x * turn.y + z * turn.x);
            let (x, z) = turn.map_or((x, z), turned);
            *to_x = x.to_array();
            *to_z = z.to_array();
        }
        xs[added..][..LANES].fill(FAR_AWAY);
        zs[added..][..LANES].fill(FAR_AWAY);
        self.count += added;
    }

    /// Each group of cells as offsets from `from`.
    #[inline(always)]
    pub fn seen_from(&self, from: Vec2) -> impl Iterator<Item = (f32x8, f32x8)> {
        let groups = self.x.iter().zip(&self.z).take(self.count.div_ceil(LANES));
        groups.map(move |(&x, &z)| (x - from.x, z - from.y))
    }
}
