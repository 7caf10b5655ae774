//! Which cells a disc covers. Every query uses this one rule, so that none can contradict another.

use glam::{DVec2, IVec2, Vec2};
use wide::{f32x8, i16x8, i16x16};

use super::grid::{Area, floor};

/// A disc's radius squared, in the 16-bit fixed point that picks its cells.
const RIM: i16 = 16_000;
/// Cells by which a disc's box is padded, to hold whatever rounding lets in.
const BOX_PADDING: f64 = 1e-3;

/// A level disc, in cells. The centre of cell (0, 0) is at (0.5, 0.5).
#[derive(Clone, Copy, Debug)]
pub struct Disc {
    pub centre: DVec2,
    pub radius: f32,
}

/// A disc laid over sixteen cells each way.
pub struct Stencil {
    /// The disc's centre, from the centre of the first cell.
    pub centre: Vec2,
    room: i16x16,
    across: [i16; 16],
}

impl Disc {
    #[inline]
    pub fn cells(&self) -> Area {
        let reach = f64::from(self.radius) + BOX_PADDING;
        let corner =
            |offset: f64| IVec2::new(floor(self.centre.x + offset), floor(self.centre.y + offset));
        Area { min: corner(0.5 - reach), max: corner(reach - 0.5) }
    }

    #[inline]
    pub fn over(&self, first_cell: IVec2) -> Stencil {
        let centre = (self.centre - first_cell.as_dvec2() - 0.5).as_vec2();
        let scale = f32::from(RIM) / (self.radius * self.radius);
        let squares = |centre: f32| -> i16x16 {
            bytemuck::cast([0.0, 8.0].map(|first: f32| {
                let offsets =
                    f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (first - centre);
                i16x8::from_i32x8_saturate((offsets * offsets * scale).fast_trunc_int())
            }))
        };
        Stencil {
            centre,
            room: i16x16::splat(RIM) - squares(centre.x),
            across: squares(centre.y).to_array(),
        }
    }
}

impl Stencil {
    /// All ones for the cells of row `z` that are in the disc.
    #[inline]
    pub fn row(&self, z: usize) -> i16x16 {
        self.room.simd_gt(i16x16::splat(self.across[z]))
    }
}
