//! Floors that are steep everywhere but gentle as a whole: grooves, gratings, rubble.

use glam::{DVec2, Vec2};

use super::Solid;
use crate::layers::grid::{Height, to_units};
use crate::layers::probe::{Band, NO_FLOOR};

/// The ring, in cells, over which a slope is told from a summit. The raster may be one cell out.
const RING: f32 = 3.0;
/// A ring that rises by less than this share of the steepest standable slope is a summit.
const SUMMIT: f64 = 0.5;
/// Ridges are looked for this many radii away, and must reach this many to every side.
const SURVEY: (f32, f32) = (2.0, 0.5);
const SIDES: usize = 16;

impl Solid<'_> {
    /// Whether the steep cells at `highest`, the top of what is under the body, are ridges to stand on.
    #[cold]
    pub(super) fn is_rough_floor(&mut self, centre: DVec2, highest: Height) -> bool {
        let (radius, lowest) = (self.body.radius, highest - self.body.step - 1);
        // Looking from where the body would then be, the answer is the same on the way there.
        let underside = self.body.band(highest).underside;
        let rise_a_cell = self.cell() * self.queries.level.slope.to_radians().tan();
        let mut look =
            |radius| self.queries.clearance(centre, radius, underside, (lowest, underside)).0;
        // A floor that the feet can reach with the steep cells between them is the one to stand on.
        if look(radius).floor != NO_FLOOR {
            return false;
        }
        let gentle = to_units(f64::from(RING) * SUMMIT * rise_a_cell);
        let is_summit = (radius > RING + 1.0 && highest - look(radius - RING).highest <= gentle)
            || look(radius + RING).highest - highest <= gentle;
        let dip = to_units(f64::from(radius - 1.0) * rise_a_cell).min(self.body.step / 2);
        is_summit && self.is_surrounded(centre, underside, highest - dip - 1)
    }

    /// Whether surfaces above `height` lie on every side. The body would slip off a lone ridge.
    fn is_surrounded(&mut self, centre: DVec2, underside: Height, height: Height) -> bool {
        let turn = std::f32::consts::TAU / SIDES as f32;
        let sides: [Vec2; SIDES] = std::array::from_fn(|side| Vec2::from_angle(turn * side as f32));
        let (radius, mut reaches) = (self.body.radius, [0.0_f32; SIDES]);
        let band = Band { underside: height, footing: height, head: height };
        self.queries.for_each_blockage(centre, SURVEY.0 * radius, underside, band, |blockage| {
            blockage.for_each(|offset| {
                for (reach, side) in reaches.iter_mut().zip(sides) {
                    *reach = reach.max(side.dot(offset));
                }
            });
        });
        reaches.iter().all(|&reach| reach > SURVEY.1 * radius)
    }
}
