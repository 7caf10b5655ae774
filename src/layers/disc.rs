//! Which cells a body covers. Every query uses these rules, so that none can contradict another.

use glam::{DVec2, IVec2, Vec2};
use wide::{f32x4, f32x8, i16x8, i32x4, i32x8, u16x16};

use super::cover::{Cover, ROWS};
use super::grid::{Area, BLOCK, block_of};

/// A shape's box is padded by this many cells, so that it holds any cell that rounding adds.
const BOX_PADDING: f32 = 1e-3;
/// A smaller component of a direction is raised to this, to avoid dividing by zero.
const LEAST_PART: f32 = 1e-6;

/// Four blocks in a square, counted from the first.
pub const QUAD: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];

/// A level, convex shape that covers at least the cell of its centre. It is measured in cells, and
/// the centre of cell (0, 0) is at (0.5, 0.5).
pub trait Footprint: Copy {
    fn centre(&self) -> DVec2;

    /// How far the shape reaches from its centre along X or Z.
    fn reach(&self) -> f32;

    /// Whether the shape covers every cell within its reach along both axes.
    fn fills_box(&self) -> bool;

    /// Where the shape begins and ends along X, in rows that lie `z` from its centre. The ends are not covered.
    fn chords(&self, z: f32x8) -> (f32x8, f32x8);
}

/// A footprint on the grid.
pub struct Laid<F> {
    shape: F,
    /// The cell that holds the shape's centre. `within` is the offset from that cell's centre to the shape's.
    pub cell: IVec2,
    within: Vec2,
    /// A box that holds the shape.
    pub cells: Area,
    /// The rows of a shape that is no larger than a block, with a block of empty rows before and after.
    /// They are worked out when first needed, and then only shifted for each block.
    stamp: Option<[u16; 3 * ROWS]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Disc {
    pub centre: DVec2,
    pub radius: f32,
    /// The shape is the square around the disc, as a game's box is.
    pub square: bool,
}

/// A square in the frame of a part that has been turned.
#[derive(Clone, Copy, Debug)]
pub struct TurnedSquare {
    pub centre: DVec2,
    pub half_side: f32,
    /// The direction of one of its sides.
    pub side: Vec2,
}

/// The cells whose centres are less than `reach` from a point along both axes.
#[inline(always)]
pub fn cells_within(point: Vec2, reach: f32) -> Area {
    let spans = f32x4::from_array([-point.x, -point.y, point.x, point.y]) + reach;
    let whole = spans.fast_trunc_int();
    // A comparison gives -1 where it holds, so this rounds down to the last whole number under the span.
    let [x, z, far_x, far_z] =
        (whole + bytemuck::cast::<_, i32x4>(whole.round_float().simd_ge(spans))).to_array();
    Area { min: -IVec2::new(x, z), max: IVec2::new(far_x, far_z) }
}

/// The nearest whole number, and the remainder. Adding `SHIFT` leaves the float no bits for a fraction,
/// which rounds in a third of the instructions that a cast takes.
#[inline(always)]
fn nearest_whole(value: f64) -> (i32, f64) {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let shifted = value + SHIFT;
    (shifted.to_bits() as i32, value - (shifted - SHIFT))
}

impl<F: Footprint> Laid<F> {
    #[inline(always)]
    pub fn new(shape: F) -> Self {
        let [x, z] = (shape.centre() - 0.5).to_array().map(nearest_whole);
        let (cell, within) = (IVec2::new(x.0, z.0), Vec2::new(x.1 as f32, z.1 as f32));
        let padding = if shape.fills_box() { 0.0 } else { BOX_PADDING };
        let Area { min, max } = cells_within(within, shape.reach() + padding);
        let cells = Area { min: cell.wrapping_add(min), max: cell.wrapping_add(max) };
        Self { shape, cell, within, cells, stamp: None }
    }

    #[inline(always)]
    pub fn blocks(&self) -> Area {
        Area { min: block_of(self.cells.min), max: block_of(self.cells.max) }
    }

    /// The offset from the centre of `cell` to the shape's centre.
    #[inline(always)]
    pub fn centre_from(&self, cell: IVec2) -> Vec2 {
        (self.cell - cell).as_vec2() + self.within
    }

    /// The cells that the shape covers in one of its `blocks`.
    #[inline]
    pub fn cover(&mut self, block: IVec2) -> Cover {
        let (first, Area { min, max }) = (block * BLOCK, self.cells);
        if self.shape.fills_box() {
            return Cover::of_area(Area { min: min - first, max: max - first });
        }
        if (max - min).max_element() >= BLOCK {
            return self.cover_from(first);
        }
        if self.stamp.is_none() {
            self.stamp =
                Some(bytemuck::cast([Cover::NONE.0, self.cover_from(min).0, Cover::NONE.0]));
        }
        let (stamp, shift) = (self.stamp.get_or_insert([0; _]), min - first);
        let rows = &stamp[(BLOCK - shift.y) as usize..][..ROWS];
        let rows: u16x16 = bytemuck::pod_read_unaligned(bytemuck::cast_slice(rows));
        Cover(bytemuck::cast(rows << shift.x.max(0) as u32 >> (-shift.x).max(0) as u32))
    }

    /// The cells that the shape covers in each block of a [`QUAD`], which must hold the whole shape.
    #[inline(never)]
    pub fn quad_covers(&mut self, corner: IVec2, covers: &mut [Cover; 4]) {
        let Area { min, max } = self.cells;
        if self.shape.fills_box() || (max - min).max_element() >= BLOCK {
            let blocks = self.blocks();
            for (cover, block) in covers.iter_mut().zip(QUAD.map(|offset| corner + offset)) {
                *cover = if blocks.holds(block) { self.cover(block) } else { Cover::NONE };
            }
            return;
        }
        let (own, shift) =
            (bytemuck::cast::<_, u16x16>(self.cover_from(min).0), min - corner * BLOCK);
        let sides = match shift.x as u32 {
            x @ 0..16 => [own << x, own >> 1_u32 >> (15 - x)],
            x => [u16x16::ZERO, own << (x - 16)],
        };
        for (side, rows) in sides.into_iter().enumerate() {
            let mut column = [0_u16; 3 * ROWS];
            column[shift.y as usize % (2 * ROWS)..][..ROWS].copy_from_slice(&rows.to_array());
            let [near, far, _]: [[u16; ROWS]; 3] = bytemuck::cast(column);
            covers[side] = Cover::from_rows(near);
            covers[side + 2] = Cover::from_rows(far);
        }
    }

    /// The cells that the shape covers in the 16 x 16 square that begins at `first`.
    #[inline(never)]
    fn cover_from(&self, first: IVec2) -> Cover {
        let (centre, side) = (self.centre_from(first), BLOCK as f32);
        let whole =
            |x: f32x8| x.fast_max(f32x8::ZERO).fast_min(f32x8::splat(side)).fast_trunc_int();
        // SSE2 cannot shift each lane by its own count, so the powers of two are made through a float's
        // exponent.
        let power = |exponent: i32x8| bytemuck::cast::<_, f32x8>((exponent + 127) << 23_u32);
        let rows = |first: f32| {
            let z =
                f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (first - centre.y);
            let (from, to) = self.shape.chords(z);
            let start = whole(from + (centre.x + 1.0));
            let end = i32x8::splat(BLOCK) - whole((side - centre.x) - to);
            let bits = (power(end) - power(start)).fast_max(f32x8::ZERO);
            i16x8::from_i32x8_truncate(bits.fast_trunc_int())
        };
        Cover(bytemuck::cast([rows(0.0), rows(8.0)]))
    }
}

impl Footprint for Disc {
    #[inline(always)]
    fn centre(&self) -> DVec2 {
        self.centre
    }

    #[inline(always)]
    fn reach(&self) -> f32 {
        self.radius
    }

    #[inline(always)]
    fn fills_box(&self) -> bool {
        self.square
    }

    #[inline(always)]
    fn chords(&self, z: f32x8) -> (f32x8, f32x8) {
        let half = (self.radius * self.radius - z * z).fast_max(f32x8::ZERO).sqrt();
        (-half, half)
    }
}

impl Footprint for TurnedSquare {
    fn centre(&self) -> DVec2 {
        self.centre
    }

    fn reach(&self) -> f32 {
        self.half_side * self.side.abs().element_sum()
    }

    fn fills_box(&self) -> bool {
        false
    }

    fn chords(&self, z: f32x8) -> (f32x8, f32x8) {
        let [first, second] = [self.side, self.side.perp()].map(|normal| {
            let run = normal.x.abs().max(LEAST_PART);
            let middle = z * (-normal.y / run.copysign(normal.x));
            (middle - self.half_side / run, middle + self.half_side / run)
        });
        (first.0.fast_max(second.0), first.1.fast_min(second.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The offsets of the cells that a footprint covers, near the origin.
    fn covered(shape: impl Footprint) -> Vec<Vec2> {
        let (mut offsets, mut shape) = (Vec::new(), Laid::new(shape));
        for block in shape.blocks().iter() {
            shape.cover(block).for_each(|cell| {
                assert!(shape.cells.holds(block * BLOCK + cell));
                offsets.push(cell.as_vec2() - shape.centre_from(block * BLOCK));
            });
        }
        offsets
    }

    #[test]
    fn each_footprint_covers_its_own_area_and_nothing_outside_it() {
        let (centre, side) = (DVec2::new(-3.3, 0.81), Vec2::from_angle(0.5));
        let round = covered(Disc { centre, radius: 12.0, square: false });
        assert!(
            round.iter().all(|offset| offset.length() < 12.01) && round.len().abs_diff(452) < 9
        );
        let small = covered(Disc { centre, radius: 7.5, square: false });
        assert!(small.iter().all(|offset| offset.length() < 7.51) && small.len().abs_diff(177) < 5);
        let square = covered(Disc { centre, radius: 12.0, square: true });
        assert!(
            square.iter().all(|offset| offset.abs().max_element() < 12.0) && square.len() == 576
        );
        let turned = covered(TurnedSquare { centre, half_side: 12.0, side });
        let reach = |offset: &Vec2| side.dot(*offset).abs().max(side.perp_dot(*offset).abs());
        assert!(
            turned.iter().all(|offset| reach(offset) < 12.01) && turned.len().abs_diff(576) < 9
        );
    }
}
