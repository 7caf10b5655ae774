//! Disc queries on the layer that cuts through the body.
//!
//! Seen from a layer inside the body, a cell has one nearest surface below and one above. The body
//! fits where the first is under its underside and the second over its head, whatever the spacing.

use glam::{IVec2, Vec2};
use wide::i16x16;

use super::depth::{self, Code, EMPTY, Side};
use super::disc::Footprint;
use super::grid::{Area, BLOCK, Height};
use super::neighbourhood::Neighbourhood;
use super::{Layers, block_of};

/// Stand in for heights where no surface was seen. They leave room for arithmetic.
pub const NO_FLOOR: Height = -1_000_000_000;
pub const NO_CEILING: Height = 1_000_000_000;

/// The heights at which a surface stops the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Band {
    /// Any surface above this, and below the layer that cuts the body.
    pub underside: Height,
    /// A standable surface above this too.
    pub footing: Height,
    /// Any surface below this, and above that layer.
    pub head: Height,
}

/// The surfaces nearest to the body over its whole disc.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clearance {
    /// The highest surface below.
    pub highest: Height,
    /// The highest standable surface below, if the body fits.
    pub floor: Height,
    /// The lowest surface above.
    pub ceiling: Height,
}

/// Reads one set of layers, and remembers the blocks that it met lately.
pub struct Probe(Neighbourhood);

fn standable_only(row: i16x16) -> i16x16 {
    let one = i16x16::splat(1);
    only(row, (row & one).simd_eq(one))
}

/// `EMPTY` wherever `mask` is zero: flipping its top bit turns it into the greatest and the least code.
fn only(row: i16x16, mask: i16x16) -> i16x16 {
    row.min(mask ^ i16x16::splat(EMPTY))
}

/// Visits the blocks under `cells`, some perhaps twice: the usual body's four corners need no loop to mispredict.
#[inline(always)]
fn for_each_block(cells: Area, mut visit: impl FnMut(IVec2)) {
    let (min, max) = (block_of(cells.min), block_of(cells.max));
    if (max - min).max_element() > 1 {
        return Area { min, max }.for_each(visit);
    }
    for corner in [min, min.with_x(max.x), min.with_y(max.y), max] {
        visit(corner);
    }
}

impl Probe {
    pub fn new() -> Self {
        Self(Neighbourhood::new())
    }

    /// See [`Neighbourhood::aim`].
    #[inline]
    pub fn aim(&mut self, layers: &Layers, reach: Height) {
        self.0.aim(layers, reach);
    }

    /// Looks down and up from the first layer at or above `underside`, over the whole disc.
    /// Surfaces at or beyond `limits`, a lower and an upper height, are not reported.
    pub fn clearance(
        &mut self,
        layers: &Layers,
        disc: impl Footprint,
        underside: Height,
        limits: (Height, Height),
    ) -> Clearance {
        let layer = layers.grid.slab_of(underside);
        let level = layers.grid.layer_height(layer);
        let unseen = [depth::cutoff(level - limits.0), depth::cutoff(limits.1 - level)];
        let cells = disc.cells();
        // The blocks' extremes end most queries: nothing is near enough, or all is one level.
        let (mut nearest, mut level_floor) = ([EMPTY; 2], Code::MAX);
        for_each_block(cells, |block| {
            let [below, above] = self.0.patch(layers, block, layer).sides;
            nearest = [nearest[0].max(below.nearest), nearest[1].max(above.nearest)];
            level_floor = level_floor.min(if below.flat { below.nearest } else { EMPTY });
        });
        let [mut below, mut above] = nearest;
        if below > unseen[0] && below != level_floor {
            below = self.scan(layers, (layer, Side::Above), disc, cells, |row| row);
        }
        if above > unseen[1] {
            above = self.scan(layers, (layer, Side::Below), disc, cells, |row| row);
        }
        // Where the body does not fit, its floor is of no interest.
        let blocked = below > depth::cutoff(level - underside);
        let standable = match below <= unseen[0] || blocked || depth::is_standable(below) {
            true => below,
            false => self.scan(layers, (layer, Side::Above), disc, cells, standable_only),
        };
        let height_below =
            |code| if code > unseen[0] { level - depth::depth_of(code) } else { NO_FLOOR };
        Clearance {
            highest: height_below(below),
            floor: height_below(standable),
            ceiling: if above > unseen[1] { level + depth::depth_of(above) } else { NO_CEILING },
        }
    }

    /// Visits the disc's cells that have a surface in `band`, as offsets from its centre.
    /// The layer used is the first at or above `underside`.
    pub fn for_each_blocking(
        &mut self,
        layers: &Layers,
        disc: impl Footprint,
        underside: Height,
        band: Band,
        mut visit: impl FnMut(Vec2),
    ) {
        let layer = layers.grid.slab_of(underside);
        let level = layers.grid.layer_height(layer);
        let cutoffs =
            [level - band.underside, level - band.footing, band.head - level].map(depth::cutoff);
        let cells = disc.cells();
        cells.coarsened(BLOCK).for_each(|block| {
            let Some(blocked) = self.blocked(layers, block, layer, cutoffs) else { return };
            let ((centre, covered), first) = (disc.over(block * BLOCK), block.y * BLOCK);
            let start = (cells.min.y - first).max(0) as usize;
            let end = (cells.max.y - first + 1).min(BLOCK) as usize;
            for (z, &blocked) in (start..end).zip(&blocked[start..]) {
                let mut bits = u32::from(blocked) & covered(z).to_bitmask();
                while bits != 0 {
                    visit(Vec2::new(bits.trailing_zeros() as f32, z as f32) - centre);
                    bits &= bits - 1;
                }
            }
        });
    }

    /// The highest surface in one cell, looking down from the first layer at or above `underside`.
    pub fn surface_under(&mut self, layers: &Layers, cell: IVec2, underside: Height) -> Height {
        let layer = layers.grid.slab_of(underside);
        self.0.patch(layers, block_of(cell), layer);
        self.0.develop(layers, block_of(cell), layer, Side::Above);
        match self.0.plane(layer, Side::Above).row(cell.x, cell.y).as_array()[0] {
            EMPTY => NO_FLOOR,
            code => layers.grid.layer_height(layer) - depth::depth_of(code),
        }
    }

    /// The nearest code in the disc, whose box is `cells`, with each row passed through `filter`.
    #[inline(always)]
    fn scan(
        &mut self,
        layers: &Layers,
        (layer, side): (i32, Side),
        disc: impl Footprint,
        cells: Area,
        filter: impl Fn(i16x16) -> i16x16,
    ) -> Code {
        for_each_block(cells, |block| self.0.develop(layers, block, layer, side));
        let (mut nearest, plane) = (i16x16::splat(EMPTY), self.0.plane(layer, side));
        Area { min: IVec2::ZERO, max: block_of(cells.max - cells.min) }.for_each(|square| {
            let first = cells.min + square * BLOCK;
            let (_, covered) = disc.over(first);
            for z in 0..BLOCK {
                nearest =
                    nearest.max(only(filter(plane.row(first.x, first.y + z)), covered(z as usize)));
            }
        });
        nearest.reduce_max()
    }

    /// For each row of a block, a bit for every cell that is nearer than its cutoff; `None` if none can be.
    #[inline]
    fn blocked(
        &mut self,
        layers: &Layers,
        block: IVec2,
        layer: i32,
        cutoffs: [Code; 3],
    ) -> Option<[u16; BLOCK as usize]> {
        let patch = self.0.patch(layers, block, layer);
        if patch.sides[0].nearest <= cutoffs[0].min(cutoffs[1])
            && patch.sides[1].nearest <= cutoffs[2]
        {
            return None;
        }
        if let Some((_, rows)) = patch.blocked.filter(|known| known.0 == cutoffs) {
            return Some(rows);
        }
        let ([underside, footing, head], sides) =
            (cutoffs.map(i16x16::splat), [Side::Above, Side::Below]);
        sides.into_iter().for_each(|side| self.0.develop(layers, block, layer, side));
        let rows = std::array::from_fn(|z| {
            let [below, above] = sides.map(|side| {
                self.0.plane(layer, side).row(block.x * BLOCK, block.y * BLOCK + z as i32)
            });
            (below.simd_gt(underside)
                | standable_only(below).simd_gt(footing)
                | above.simd_gt(head))
            .to_bitmask() as u16
        });
        self.0.patch(layers, block, layer).blocked = Some((cutoffs, rows));
        Some(rows)
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, DVec3};

    use super::*;
    use crate::geometry::Bounds;
    use crate::layers::disc::Disc;
    use crate::layers::tile::TileBuilder;
    use crate::settings::Settings;

    const POST: Height = 2000;

    /// One block of level floor at height 0, with a steep post in cell (8, 8).
    fn floor_with_a_post() -> (Layers, Probe) {
        let bounds = Bounds::new(DVec3::new(0.1, 0.0, 0.1), DVec3::splat(0.5));
        let mut layers = Layers::spanning(bounds, &Settings::MESH, 256).unwrap();
        let top = layers.grid.layer_height(0);
        let mut picture = [i16x16::splat(depth::encode(top, true)); _];
        picture[8].as_mut_array()[8] = depth::encode(top - POST, false);
        let (mut builder, mut probe) = (TileBuilder::default(), Probe::new());
        builder.add(&layers.grid, IVec2::ZERO, 0, &picture, None);
        layers.insert(IVec2::ZERO, builder.finish(&layers.grid));
        probe.aim(&layers, 8000);
        (layers, probe)
    }

    fn disc(x: f64) -> Disc {
        Disc { centre: DVec2::new(x, 8.5), radius: 3.0, square: false }
    }

    #[test]
    fn a_steep_cell_is_the_highest_but_not_the_floor_and_only_inside_the_rim() {
        let (layers, mut probe) = floor_with_a_post();
        let mut at = |x| probe.clearance(&layers, disc(x), POST + 100, (-100, 7000));
        assert_eq!(at(5.6), Clearance { highest: POST, floor: 0, ceiling: NO_CEILING });
        assert_eq!(at(5.4).highest, 0);
        assert_eq!(at(-9.0).floor, NO_FLOOR);
    }

    #[test]
    fn a_cell_blocks_only_above_the_underside() {
        let (layers, mut probe) = floor_with_a_post();
        for (underside, expected) in [(POST - 1, vec![Vec2::X * 2.0]), (POST, vec![])] {
            let (band, mut found) =
                (Band { underside, footing: underside, head: 7000 }, Vec::new());
            probe.for_each_blocking(&layers, disc(6.5), underside, band, |offset| {
                found.push(offset)
            });
            assert_eq!(found, expected);
        }
    }
}
