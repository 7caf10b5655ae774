//! Which cells a body covers. Every query uses these rules, so that none can contradict another.

use glam::{DVec2, IVec2, Vec2};
use wide::{f32x8, i16x8, i16x16};

use super::grid::{Area, floor};

/// A disc's radius squared, in the 16-bit fixed point that picks its cells.
const RIM: i16 = 16_000;
/// Cells by which a disc's box is padded, to hold whatever rounding lets in.
const BOX_PADDING: f64 = 1e-3;

/// A level shape, in cells. The centre of cell (0, 0) is at (0.5, 0.5).
pub trait Footprint: Copy {
    /// A box that holds it.
    fn cells(&self) -> Area;

    /// Lays it over the sixteen cells each way from `first_cell`. Gives its centre from that cell's,
    /// and for each row all ones where a cell is covered.
    fn over(&self, first_cell: IVec2) -> (Vec2, impl Fn(usize) -> i16x16);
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

#[inline]
fn cells_around(centre: DVec2, radius: f32) -> Area {
    let reach = f64::from(radius) + BOX_PADDING;
    let corner = |offset: f64| IVec2::new(floor(centre.x + offset), floor(centre.y + offset));
    Area { min: corner(0.5 - reach), max: corner(reach - 0.5) }
}

/// Applies `measure` to the offsets of sixteen cells from `centre`.
#[inline(always)]
fn across_row(centre: f32, measure: impl Fn(f32x8) -> f32x8) -> i16x16 {
    bytemuck::cast([0.0, 8.0].map(|first: f32| {
        let offsets =
            f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (first - centre);
        i16x8::from_i32x8_saturate(measure(offsets).fast_trunc_int())
    }))
}

impl Footprint for Disc {
    #[inline]
    fn cells(&self) -> Area {
        cells_around(self.centre, self.radius)
    }

    #[inline]
    fn over(&self, first_cell: IVec2) -> (Vec2, impl Fn(usize) -> i16x16) {
        let centre = (self.centre - first_cell.as_dvec2() - 0.5).as_vec2();
        let (rim, scale) = (i16x16::splat(RIM), f32::from(RIM) / (self.radius * self.radius));
        let squares = |centre: f32| across_row(centre, |offsets| offsets * offsets * scale);
        let (mut along, mut across) = (squares(centre.x), squares(centre.y));
        if self.square {
            [along, across] = [along, across].map(|squares| !rim.simd_gt(squares) & rim);
        }
        let (room, across) = (rim - along, across.to_array());
        (centre, move |z| room.simd_gt(i16x16::splat(across[z])))
    }
}

impl Footprint for TurnedSquare {
    fn cells(&self) -> Area {
        cells_around(self.centre, self.half_side * self.side.abs().element_sum())
    }

    fn over(&self, first_cell: IVec2) -> (Vec2, impl Fn(usize) -> i16x16) {
        let centre = (self.centre - first_cell.as_dvec2() - 0.5).as_vec2();
        let side = self.side / self.half_side;
        (centre, move |z| {
            let z = z as f32 - centre.y;
            let half_sides = |x: f32x8| {
                (x * side.x + z * side.y).abs().fast_max((x * side.y - z * side.x).abs())
            };
            i16x16::splat(1).simd_gt(across_row(centre.x, half_sides))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The offsets of the cells that a footprint covers, near the origin.
    fn covered(shape: impl Footprint) -> Vec<Vec2> {
        let mut offsets = Vec::new();
        for first in Area::around(IVec2::ZERO, 2).iter().map(|block| block * 16) {
            let (centre, row) = shape.over(first);
            for cell in (0..256).map(|at| IVec2::new(at % 16, at / 16)) {
                if row(cell.y as usize).as_array()[cell.x as usize] != 0 {
                    assert!(shape.cells().holds(first + cell));
                    offsets.push(cell.as_vec2() - centre);
                }
            }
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
