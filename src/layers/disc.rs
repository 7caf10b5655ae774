//! Which cells a body covers. Every query uses these rules, so that none can contradict another.

use glam::{DVec2, IVec2, Vec2};
use wide::{f32x8, i16x8, i32x8};

use super::cover::Cover;
use super::grid::{Area, BLOCK, floor};

/// Cells by which a disc's box is padded, to hold whatever rounding lets in.
const BOX_PADDING: f32 = 1e-3;
/// A part of a direction smaller than this is taken as this, so that it can be divided by.
const LEAST_PART: f32 = 1e-6;

/// A level, convex shape that covers at least the cell of its centre. It is measured in cells, and
/// the centre of cell (0, 0) is at (0.5, 0.5).
pub trait Footprint: Copy {
    fn centre(&self) -> DVec2;

    /// How far it reaches along X or Z.
    fn reach(&self) -> f32;

    /// Where it begins and ends along X in rows that lie `z` from its centre. The ends are not covered.
    fn chords(&self, z: f32x8) -> (f32x8, f32x8);

    /// The cells of a block that it covers.
    #[inline]
    fn cover(&self, block: IVec2) -> Cover {
        cover_by_chords(self, block)
    }

    /// A box that holds it.
    #[inline(always)]
    fn cells(&self) -> Area {
        let reach = f64::from(self.reach() + BOX_PADDING);
        Area {
            min: cell_at(self.centre() + (0.5 - reach)),
            max: cell_at(self.centre() + (reach - 0.5)),
        }
    }

    #[inline(always)]
    fn centre_cell(&self) -> IVec2 {
        cell_at(self.centre())
    }

    /// Its centre, as seen from that of `cell`.
    #[inline(always)]
    fn centre_from(&self, cell: IVec2) -> Vec2 {
        (self.centre() - cell.as_dvec2() - 0.5).as_vec2()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Disc {
    pub centre: DVec2,
    pub radius: f32,
    /// It fills the square around it, as a game's box does.
    pub square: bool,
}

/// A square as a turned part sees it.
#[derive(Clone, Copy, Debug)]
pub struct TurnedSquare {
    pub centre: DVec2,
    pub half_side: f32,
    /// The direction of one of its sides.
    pub side: Vec2,
}

#[inline(always)]
fn cell_at(point: DVec2) -> IVec2 {
    IVec2::new(floor(point.x), floor(point.y))
}

#[inline(always)]
fn cover_by_chords(shape: &impl Footprint, block: IVec2) -> Cover {
    let (centre, side) = (shape.centre_from(block * BLOCK), BLOCK as f32);
    let whole = |x: f32x8| x.fast_max(f32x8::ZERO).fast_min(f32x8::splat(side)).fast_trunc_int();
    // SSE2 cannot shift each lane by its own count, but a float's exponent does the same.
    let power = |exponent: i32x8| bytemuck::cast::<_, f32x8>((exponent + 127) << 23_u32);
    let rows = |first: f32| {
        let z = f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (first - centre.y);
        let (from, to) = shape.chords(z);
        let start = whole(from + (centre.x + 1.0));
        let end = i32x8::splat(BLOCK) - whole((side - centre.x) - to);
        let bits = (power(end) - power(start)).fast_max(f32x8::ZERO);
        i16x8::from_i32x8_truncate(bits.fast_trunc_int())
    };
    Cover(bytemuck::cast([rows(0.0), rows(8.0)]))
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
    fn chords(&self, z: f32x8) -> (f32x8, f32x8) {
        let radius = f32x8::splat(self.radius);
        let half = match self.square {
            true => z.abs().simd_lt(radius) & radius,
            false => (radius * radius - z * z).fast_max(f32x8::ZERO).sqrt(),
        };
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
        let mut offsets = Vec::new();
        for block in Area::around(IVec2::ZERO, 2).iter() {
            shape.cover(block).for_each(|cell| {
                assert!(shape.cells().holds(block * BLOCK + cell));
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
