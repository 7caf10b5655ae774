//! The samples in a small box, among which each sample of a leaf finds its nearest neighbours.
//!
//! A search of the tree spends its time on branches that the processor cannot foresee. Here distances
//! are worked out, sifted and ranked four at a time, with almost no branches.

use glam::{Vec3, Vec3A};
use wide::{f32x4, i32x4};

use super::neighbours::Near;

/// The most samples in the box, and the most of them that are ranked for one sample.
const ROOM: usize = 512;
const RANKED: usize = 32;
/// The box reaches this many times as far past the leaf as the last samples' neighbours lay.
const MARGIN: f32 = 1.25;
/// The first sieve lets in this many times the last samples' squared reach, and this many are tried.
const SIEVE: f32 = 1.35;
const SIEVES: usize = 4;

pub struct Shortlist {
    sides: [Vec3A; 2],
    places: [[f32; ROOM + 4]; 3],
    numbers: [u32; ROOM + 4],
    squares: [f32; ROOM + 4],
    count: usize,
    /// A running mean of the squared distance to a sample's farthest neighbour.
    reach: f32,
}

impl Default for Shortlist {
    fn default() -> Self {
        let sides = [Vec3A::ZERO; 2];
        Self {
            sides,
            places: [[0.0; _]; 3],
            numbers: [0; _],
            squares: [0.0; _],
            count: 0,
            reach: 0.0,
        }
    }
}

impl Shortlist {
    /// Empties the list for a leaf that lies between two corners, and gives the corners of the box.
    pub fn begin(&mut self, min: Vec3, max: Vec3) -> [Vec3; 2] {
        let margin = MARGIN * self.reach.sqrt();
        (self.sides, self.count) = ([min - margin, max + margin].map(Vec3A::from), 0);
        self.sides.map(Vec3::from)
    }

    pub fn is_full(&self) -> bool {
        self.count >= ROOM
    }

    /// Keeps a sample if it lies in the box.
    #[inline(always)]
    pub fn offer(&mut self, at: Vec3, number: usize) {
        let (slot, [min, max]) = (self.count.min(ROOM), self.sides);
        (0..3).for_each(|axis| self.places[axis][slot] = at[axis]);
        self.numbers[slot] = number as u32;
        self.count += usize::from((min.cmple(at.into()) & max.cmpge(at.into())).all());
    }

    pub fn note_reach(&mut self, square: f32) {
        self.reach = self.reach.midpoint(square);
    }

    /// The `N` samples nearest to a point in the box, or `None` if the list cannot tell.
    #[inline]
    pub fn nearest<const N: usize>(&mut self, to: Vec3) -> Option<[Near; N]> {
        let count = Some(self.count).filter(|&count| count < ROOM)?;
        let [xs, ys, zs] = self.places.each_ref().map(|along| along.as_chunks::<4>().0);
        let squares = self.squares.as_chunks_mut::<4>().0;
        for group in 0..count.div_ceil(4) {
            let [x, y, z] = [xs[group], ys[group], zs[group]].map(f32x4::from);
            let (x, y, z) = (x - to.x, y - to.y, z - to.z);
            squares[group] = (x * x + y * y + z * z).to_array();
        }
        // Past this squared distance lie samples that are not in the box.
        let sure = (Vec3A::from(to) - self.sides[0])
            .min(self.sides[1] - Vec3A::from(to))
            .min_element()
            .powi(2);
        let (mut sieve, mut kept) = (SIEVE * self.reach, [0_u16; ROOM]);
        for _ in 0..SIEVES {
            let (limit, mut found) = (sieve.min(sure), 0);
            for (slot, &square) in self.squares[..count].iter().enumerate() {
                kept[found % ROOM] = slot as u16;
                found += usize::from(square < limit);
            }
            if (N..=RANKED).contains(&found) {
                return Some(self.ranked(&kept[..found]));
            } else if found < N && limit == sure {
                return None;
            }
            sieve = limit * (N + RANKED) as f32 / (2 * found.max(1)) as f32;
        }
        None
    }

    /// The `N` nearest of the samples in these slots. A sample's rank is the count of those before it.
    #[inline]
    fn ranked<const N: usize>(&self, slots: &[u16]) -> [Near; N] {
        // The bits of a float that is not negative are in the same order as the floats.
        let mut keys = [i32::MAX; RANKED];
        keys.iter_mut()
            .zip(slots)
            .for_each(|(key, &at)| *key = self.squares[usize::from(at)].to_bits() as i32);
        let groups: [i32x4; RANKED / 4] = bytemuck::cast(keys);
        let mut ranks = [i32x4::ZERO; RANKED / 4];
        for &key in &keys[..slots.len()] {
            // A comparison gives -1 where it holds.
            ranks
                .iter_mut()
                .zip(groups)
                .for_each(|(ranks, group)| *ranks -= group.simd_gt(i32x4::splat(key)));
        }
        let (mut sorted, mut ties) = ([(0.0, 0); RANKED], [0_u8; RANKED]);
        for (&slot, rank) in slots.iter().zip(bytemuck::cast::<_, [u32; RANKED]>(ranks)) {
            let (slot, ties) = (usize::from(slot), &mut ties[rank as usize % RANKED]);
            sorted[(rank as usize + usize::from(*ties)) % RANKED] =
                (self.squares[slot], self.numbers[slot]);
            *ties += 1;
        }
        std::array::from_fn(|rank| sorted[rank])
    }
}
