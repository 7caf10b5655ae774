//! Disc queries on the layer that cuts through the body.
//!
//! Seen from a layer inside the body, a cell has one nearest surface below and one above. The body
//! fits where the first is under its underside and the second over its head, whatever the spacing.
//!
//! A query reads the stored blocks as they are and keeps nothing, so it costs the same for the
//! ten-thousandth body as for the first.

use glam::{IVec2, Vec2};

use super::cover::Cover;
use super::disc::Footprint;
use super::facet::{DepthFacet, ShotSide};
use super::grid::{Area, BLOCK, Height, block_of};
use super::store::Layers;
use super::tile::{NO_TILE, PlacedBlock, StoredSlab, Tile, column_number};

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

/// The slabs under and over one layer, in the tile that was last turned to.
struct SlabsInView<'a> {
    layers: &'a Layers,
    layer: i32,
    at: IVec2,
    tile: &'a Tile,
    /// A tile that is not ready is solid.
    is_solid: bool,
    under: &'a [StoredSlab],
    over: &'a [StoredSlab],
}

impl<'a> SlabsInView<'a> {
    #[inline(always)]
    fn new(layers: &'a Layers, layer: i32, block: IVec2) -> Self {
        let at = layers.grid.tile_of_block(block);
        let held = layers.tile(at);
        let tile = held.unwrap_or(&NO_TILE);
        let (under, over) = tile.split_over(layer);
        Self { layers, layer, at, tile, is_solid: held.is_none(), under, over }
    }

    /// Gives the block's column in its tile.
    #[inline(always)]
    fn turn_to(&mut self, block: IVec2) -> usize {
        if self.layers.grid.tile_of_block(block) != self.at {
            *self = Self::new(self.layers, self.layer, block);
        }
        column_number(&self.layers.grid, block)
    }

    /// Top down, the blocks of a column whose slabs reach above `height`.
    #[inline(always)]
    fn down_to(
        &self,
        column: usize,
        height: Height,
    ) -> impl Iterator<Item = PlacedBlock<'a>> + use<'a> {
        let (tile, lowest) = (self.tile, height - self.layers.grid.spacing);
        let slabs = self.under.iter().rev().take_while(move |slab| slab.bottom > lowest);
        slabs.map(move |slab| tile.block(slab, column))
    }

    /// Bottom up, the blocks of a column whose slabs reach below `height`.
    #[inline(always)]
    fn up_to(
        &self,
        column: usize,
        height: Height,
    ) -> impl Iterator<Item = PlacedBlock<'a>> + use<'a> {
        let (tile, slabs) = (self.tile, self.over.iter());
        slabs.take_while(move |slab| slab.bottom < height).map(move |slab| tile.block(slab, column))
    }
}

/// Twice a height, plus one if standable; so the greater is the higher, and a floor wins a tie.
#[inline(always)]
fn rank(height: Height, standable: bool) -> i64 {
    2 * i64::from(height) + i64::from(standable)
}

/// The height of the nearest of `cells` that a facet has, if it has any.
#[inline(always)]
fn nearest(block: PlacedBlock, facet: &DepthFacet, side: ShotSide, cells: Cover) -> Option<Height> {
    let own = facet.cover(&block.tile.covers);
    let shared = own & cells;
    (!shared.is_empty())
        .then(|| block.bottom + facet.nearest(side, shared, own, &block.tile.packed))
}

/// Visits the blocks under `cells`, `first` first and some perhaps twice: the usual body's four
/// corners need no loop to mispredict.
#[inline(always)]
fn for_each_block(cells: Area, first: IVec2, mut visit: impl FnMut(IVec2)) {
    let (min, max) = (block_of(cells.min), block_of(cells.max));
    let (other, size) = (min + max - first, max - min + 1);
    let corners = [first, first.with_x(other.x), first.with_y(other.y), other];
    let is_small = size.max_element() <= 2;
    for number in 0..if is_small { 4 } else { size.element_product() } {
        visit(match is_small {
            true => corners[number as usize & 3],
            false => min + IVec2::new(number % size.x, number / size.x),
        });
    }
}

impl Layers {
    /// Looks down and up from the first layer at or above `underside`, over the whole disc.
    /// Surfaces at or beyond `limits`, a lower and an upper height, are not reported.
    pub(crate) fn clearance(
        &self,
        disc: impl Footprint,
        underside: Height,
        limits: (Height, Height),
    ) -> Clearance {
        let (layer, centre) = (self.grid.slab_of(underside), block_of(disc.centre_cell()));
        let mut sight = SlabsInView::new(self, layer, centre);
        let (mut top, mut ceiling) = (rank(limits.0, true), limits.1);
        for_each_block(disc.cells(), centre, |at| {
            let (column, mut known) = (sight.turn_to(at), None);
            let mut covered = || *known.get_or_insert_with(|| disc.cover(at));
            if sight.is_solid && !covered().is_empty() {
                top = top.max(rank(self.grid.layer_height(layer), false));
                ceiling = ceiling.min(self.grid.layer_height(layer));
            }
            for block in sight.down_to(column, limits.0) {
                if rank(block.bound(ShotSide::Above), true) <= top {
                    continue;
                }
                if block.block.is_floor && at == centre {
                    top = rank(block.bound(ShotSide::Above), true);
                    break;
                }
                for facet in block.facets(ShotSide::Above) {
                    let ranked = |height| rank(height, facet.is_standable());
                    if ranked(block.bottom + facet.bound(ShotSide::Above)) > top {
                        top = nearest(block, facet, ShotSide::Above, covered())
                            .map_or(top, |height| top.max(ranked(height)));
                    }
                }
            }
            for block in sight.up_to(column, ceiling) {
                if block.bound(ShotSide::Below) >= ceiling {
                    continue;
                }
                for facet in block.facets(ShotSide::Below) {
                    if block.bottom + facet.bound(ShotSide::Below) < ceiling {
                        ceiling = nearest(block, facet, ShotSide::Below, covered())
                            .map_or(ceiling, |height| ceiling.min(height));
                    }
                }
            }
        });
        let highest = (top >> 1) as Height;
        // Where the body does not fit, its floor is of no interest.
        let floor = match top & 1 == 1 || highest > underside {
            true => highest,
            false => self.highest_standable(disc, layer, limits.0),
        };
        let reported = |height| if height > limits.0 { height } else { NO_FLOOR };
        Clearance {
            highest: reported(highest),
            floor: reported(floor),
            ceiling: if ceiling < limits.1 { ceiling } else { NO_CEILING },
        }
    }

    /// Visits the disc's cells that have a surface in `band`, as offsets from its centre.
    /// The layer used is the first at or above `underside`.
    #[inline]
    pub(crate) fn for_each_blocking(
        &self,
        disc: impl Footprint,
        underside: Height,
        band: Band,
        mut visit: impl FnMut(Vec2),
    ) {
        let (layer, cells) = (self.grid.slab_of(underside), disc.cells());
        let blocks = Area { min: block_of(cells.min), max: block_of(cells.max) };
        let mut sight = SlabsInView::new(self, layer, blocks.min);
        blocks.for_each(|at| {
            let blocked = sight.blocked(at, band);
            if !blocked.is_empty() {
                let centre = disc.centre_from(at * BLOCK);
                (blocked & disc.cover(at)).for_each(|cell| visit(cell.as_vec2() - centre));
            }
        });
    }

    /// The highest surface in one cell, looking down from the first layer at or above `underside`.
    pub(crate) fn surface_under(&self, cell: IVec2, underside: Height) -> Height {
        let layer = self.grid.slab_of(underside);
        match self.column(block_of(cell)) {
            Some(_) => self.surface(layer, cell).map_or(NO_FLOOR, |surface| surface.height),
            None => self.grid.layer_height(layer),
        }
    }

    /// The highest floor over `lowest` that nothing steep hides from `layer`, or else `lowest`.
    #[inline(never)]
    fn highest_standable(&self, disc: impl Footprint, layer: i32, lowest: Height) -> Height {
        let (centre, mut floor) = (block_of(disc.centre_cell()), lowest);
        let mut sight = SlabsInView::new(self, layer, centre);
        for_each_block(disc.cells(), centre, |at| {
            let (column, mut unseen) = (sight.turn_to(at), disc.cover(at));
            for block in sight.down_to(column, floor) {
                for facet in block.facets(ShotSide::Above) {
                    if !facet.is_standable() {
                        unseen = unseen & !facet.cover(&block.tile.covers);
                    } else if block.bottom + facet.bound(ShotSide::Above) > floor {
                        floor = floor
                            .max(nearest(block, facet, ShotSide::Above, unseen).unwrap_or(floor));
                    }
                }
            }
        });
        floor
    }
}

impl SlabsInView<'_> {
    /// The cells of a block that have a surface in `band`.
    #[inline(always)]
    fn blocked(&mut self, at: IVec2, band: Band) -> Cover {
        let (column, mut cells) = (self.turn_to(at), Cover::NONE);
        if self.is_solid {
            let level = self.layers.grid.layer_height(self.layer);
            return if level > band.underside || level < band.head { Cover::ALL } else { cells };
        }
        for block in self.down_to(column, band.underside) {
            cells = cells | block.nearer_than(ShotSide::Above, band.underside, |_| true);
        }
        for block in self.up_to(column, band.head) {
            cells = cells | block.nearer_than(ShotSide::Below, band.head, |_| true);
        }
        if band.footing < band.underside {
            cells | self.floors_over(column, band.footing)
        } else {
            cells
        }
    }

    /// The cells of a column whose nearest surface below is standable and above `height`.
    #[inline(never)]
    fn floors_over(&self, column: usize, height: Height) -> Cover {
        let (mut cells, mut unseen) = (Cover::NONE, Cover::ALL);
        for block in self.down_to(column, height) {
            cells = cells
                | unseen & block.nearer_than(ShotSide::Above, height, DepthFacet::is_standable);
            unseen = unseen & !block.filled();
        }
        cells
    }
}
