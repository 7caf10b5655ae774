//! Disc queries on the layer that cuts through the body.
//!
//! Seen from a layer inside the body, a cell has one nearest surface below and one above. The body
//! fits where the first is under its underside and the second over its head, whatever the spacing.
//!
//! A query reads the stored blocks as they are and keeps nothing, so it costs the same for the
//! ten-thousandth body as for the first.

use glam::{IVec2, Vec2};

use super::cover::Cover;
use super::disc::{Footprint, Laid};
use super::facet::{DepthFacet, ShotSide};
use super::grid::{Area, BLOCK, Height, block_of};
use super::level::{LevelCells, Stance};
use super::store::Layers;
use super::tile::{CellSurface, NO_TILE, PlacedBlock, StoredSlab, Tile, column_number};

/// These stand for heights where no surface was seen. They are small enough that sums do not overflow.
pub const NO_FLOOR: Height = -1_000_000_000;
pub const NO_CEILING: Height = 1_000_000_000;

/// The heights at which a surface stops the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Band {
    /// Any surface between this height and the layer that cuts the body stops the body.
    pub underside: Height,
    /// A standable surface stops the body from this height up. It is under `underside` where a step has
    /// no headroom.
    pub footing: Height,
    /// Any surface between that layer and this height stops the body.
    pub head: Height,
}

impl Band {
    /// The same band in the frame of a part that has been raised by `lift`.
    #[inline(always)]
    pub fn lowered(self, lift: Height) -> Self {
        Self {
            underside: self.underside - lift,
            footing: self.footing - lift,
            head: self.head - lift,
        }
    }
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

/// The slabs of one tile that lie between two heights, under and over a layer. Each list is bottom up.
#[derive(Clone, Copy)]
struct SlabsInView<'a> {
    at: IVec2,
    tile: &'a Tile,
    /// A tile that is not ready is solid.
    is_solid: bool,
    under: &'a [StoredSlab],
    over: &'a [StoredSlab],
}

/// Where a query looks from, and the heights that it sees between.
#[derive(Clone, Copy)]
struct Query<'a> {
    layers: &'a Layers,
    layer: i32,
    limits: (Height, Height),
}

impl<'a> Query<'a> {
    /// It sees from a body's feet to its head.
    #[inline(always)]
    fn around(layers: &'a Layers, Stance { feet, underside, head, .. }: Stance) -> Self {
        Self { layers, layer: layers.grid.slab_of(underside), limits: (feet - 1, head) }
    }

    #[inline(always)]
    fn over_tile(&self, at: IVec2) -> SlabsInView<'a> {
        let held = self.layers.tile(at);
        let tile = held.unwrap_or(&NO_TILE);
        let (under, over) = tile.split_over(self.layer);
        let lowest = self.limits.0 - self.layers.grid.spacing;
        let first = under.iter().rposition(|slab| slab.bottom <= lowest).map_or(0, |last| last + 1);
        let end = over.iter().position(|slab| slab.bottom >= self.limits.1).unwrap_or(over.len());
        SlabsInView {
            at,
            tile,
            is_solid: held.is_none(),
            under: &under[first..],
            over: &over[..end],
        }
    }

    #[cold]
    fn over_next_tile(&self, at: IVec2) -> SlabsInView<'a> {
        self.over_tile(at)
    }

    /// Points `view` at the tile that holds a block, and returns the block's column in that tile.
    #[inline(always)]
    fn turn(&self, view: &mut SlabsInView<'a>, block: IVec2) -> usize {
        let at = self.layers.grid.tile_of_block(block);
        if at != view.at {
            *view = self.over_next_tile(at);
        }
        column_number(&self.layers.grid, block)
    }

    #[inline(always)]
    fn blocked(&self, view: &mut SlabsInView<'a>, block: IVec2, band: Band) -> Cover {
        let column = self.turn(view, block);
        let is_wall = view.is_solid && (self.level() > band.underside || self.level() < band.head);
        if is_wall { Cover::ALL } else { view.blocked(column, band) }
    }

    fn level(&self) -> Height {
        self.layers.grid.layer_height(self.layer)
    }
}

impl<'a> SlabsInView<'a> {
    /// The blocks under the layer, top down.
    #[inline(always)]
    fn down(self, column: usize) -> impl Iterator<Item = PlacedBlock<'a>> {
        self.under.iter().rev().filter_map(move |slab| self.tile.block(slab, column))
    }

    #[inline(always)]
    fn up(self, column: usize) -> impl Iterator<Item = PlacedBlock<'a>> {
        self.over.iter().filter_map(move |slab| self.tile.block(slab, column))
    }

    /// The cells of a column that have a surface in `band`.
    #[inline(always)]
    fn blocked(self, column: usize, band: Band) -> Cover {
        let mut cells = Cover::NONE;
        for block in self.down(column) {
            cells = cells | block.nearer_than(ShotSide::Above, band.underside, |_| true);
        }
        for block in self.up(column) {
            cells = cells | block.nearer_than(ShotSide::Below, band.head, |_| true);
        }
        if band.footing < band.underside {
            cells | self.floors_over(column, band.footing)
        } else {
            cells
        }
    }

    /// The cells of a column whose nearest surface below is standable and above `height`.
    #[cold]
    fn floors_over(self, column: usize, height: Height) -> Cover {
        let (mut cells, mut unseen) = (Cover::NONE, Cover::ALL);
        for block in self.down(column) {
            cells = cells
                | unseen & block.nearer_than(ShotSide::Above, height, DepthFacet::is_standable);
            unseen = unseen & !block.filled();
        }
        cells
    }
}

/// Twice a height, plus one if standable. A higher surface has a greater rank, and a floor wins a tie.
#[inline(always)]
pub(super) fn rank(height: Height, standable: bool) -> i64 {
    2 * i64::from(height) + i64::from(standable)
}

/// The height of the facet's nearest cell among `cells`, or `None` if the facet has none of them.
#[inline(always)]
fn nearest(
    block: &PlacedBlock,
    facet: &DepthFacet,
    side: ShotSide,
    cells: Cover,
) -> Option<Height> {
    let own = facet.cover(&block.tile.covers);
    let shared = own & cells;
    (!shared.is_empty())
        .then(|| block.bottom + facet.nearest(side, shared, own, &block.tile.packed))
}

/// The rank of the highest cell under the disc in the block `at`, or `top` if that is higher.
/// It stays out of line, which keeps the loop over blocks tight.
#[inline(never)]
fn highest_in(
    block: &PlacedBlock,
    disc: &mut Laid<impl Footprint>,
    at: IVec2,
    mut top: i64,
) -> i64 {
    let cells = disc.cover(at);
    for facet in block.facets(ShotSide::Above) {
        let ranked = |height| rank(height, facet.is_standable());
        if ranked(block.bottom + facet.bound(ShotSide::Above)) > top
            && let Some(height) = nearest(block, facet, ShotSide::Above, cells)
        {
            top = top.max(ranked(height));
        }
    }
    top
}

/// The height of the lowest cell over the disc in the block `at`, or `ceiling` if that is lower.
#[inline(never)]
fn lowest_in(
    block: &PlacedBlock,
    disc: &mut Laid<impl Footprint>,
    at: IVec2,
    mut ceiling: Height,
) -> Height {
    let cells = disc.cover(at);
    for facet in block.facets(ShotSide::Below) {
        if block.bottom + facet.bound(ShotSide::Below) < ceiling
            && let Some(height) = nearest(block, facet, ShotSide::Below, cells)
        {
            ceiling = ceiling.min(height);
        }
    }
    ceiling
}

#[cold]
fn covers_any(disc: &mut Laid<impl Footprint>, blocks: Area) -> bool {
    blocks.iter().any(|block| !disc.cover(block).is_empty())
}

impl Layers {
    /// Looks down and up from the first layer at or above `underside`, over the whole disc.
    /// Surfaces at or beyond `limits`, a lower and an upper height, are not reported.
    #[inline(never)]
    pub(crate) fn clearance(
        &self,
        disc: impl Footprint,
        underside: Height,
        limits: (Height, Height),
    ) -> Clearance {
        let query = Query { layers: self, layer: self.grid.slab_of(underside), limits };
        let disc = &mut Laid::new(disc);
        let extremes = query.extremes(disc);
        self.clearance_from(disc, underside, limits, extremes)
    }

    /// Makes a clearance from the rank of the highest surface under the disc and the height of the lowest
    /// over it.
    #[inline(always)]
    pub(super) fn clearance_from(
        &self,
        disc: &mut Laid<impl Footprint>,
        underside: Height,
        limits: (Height, Height),
        (top, ceiling): (i64, Height),
    ) -> Clearance {
        let highest = (top >> 1) as Height;
        // Where the body does not fit, its floor is of no interest.
        let floor = if top & 1 == 1 || highest > underside {
            highest
        } else {
            Query { layers: self, layer: self.grid.slab_of(underside), limits }
                .highest_standable(disc)
        };
        let reported = |height| if height > limits.0 { height } else { NO_FLOOR };
        Clearance {
            highest: reported(highest),
            floor: reported(floor),
            ceiling: if ceiling < limits.1 { ceiling } else { NO_CEILING },
        }
    }

    /// Visits, block by block, the disc's cells that have a surface in `band`. `visit` also gets the
    /// offset from the block's first cell to the disc's centre. The layer used is the first at or above
    /// `underside`.
    #[inline(never)]
    pub(crate) fn for_each_blocked(
        &self,
        disc: impl Footprint,
        underside: Height,
        band: Band,
        mut visit: impl FnMut(Cover, Vec2),
    ) {
        let limits = (band.underside.min(band.footing), band.head);
        let query = Query { layers: self, layer: self.grid.slab_of(underside), limits };
        let mut disc = Laid::new(disc);
        let mut view = query.over_tile(self.grid.tile_of_block(disc.blocks().min));
        disc.blocks().for_each(|at| {
            let blocked = query.blocked(&mut view, at, band);
            if !blocked.is_empty() {
                visit(blocked & disc.cover(at), disc.centre_from(at * BLOCK));
            }
        });
    }

    /// What one block holds for a body in this stance.
    #[inline(never)]
    pub(super) fn level_cells(&self, block: IVec2, stance: Stance) -> LevelCells {
        let (Stance { feet, knees, .. }, query) = (stance, Query::around(self, stance));
        let mut view = query.over_tile(self.grid.tile_of_block(block));
        let blocked = query.blocked(&mut view, block, stance.band());
        let (mut raised, mut floor, mut unseen) = (Cover::NONE, Cover::NONE, Cover::ALL);
        for block in view.down(column_number(&self.grid, block)) {
            let floors_over =
                |height| block.nearer_than(ShotSide::Above, height, DepthFacet::is_standable);
            raised =
                raised | floors_over(feet) | block.nearer_than(ShotSide::Above, knees, |_| true);
            floor = floor | unseen & floors_over(feet - 1);
            unseen = unseen & !block.filled();
        }
        LevelCells { blocked, raised, floor }
    }

    /// Whether each of `blocks`, but for the `known` ones, is one floor under the body's feet, with room over it.
    #[inline(never)]
    pub(super) fn are_open(&self, blocks: Area, known: Area, stance: Stance) -> bool {
        let (Stance { feet, head, .. }, query) = (stance, Query::around(self, stance));
        let (mut view, mut is_open) = (query.over_tile(self.grid.tile_of_block(blocks.min)), true);
        blocks.for_each(|at| {
            if is_open && !known.holds(at) {
                let column = query.turn(&mut view, at);
                is_open = view
                    .down(column)
                    .next()
                    .is_some_and(|it| it.block.is_floor && it.bound(ShotSide::Above) == feet)
                    && view.up(column).all(|it| it.bound(ShotSide::Below) >= head);
            }
        });
        is_open
    }

    /// The cells of one block that have a surface in a body's own band.
    #[cfg(feature = "app")]
    fn blocked_in(&self, block: IVec2, band: Band) -> Cover {
        let (layer, limits) = (self.grid.slab_of(band.underside), (band.footing, band.head));
        let query = Query { layers: self, layer, limits };
        query.blocked(&mut query.over_tile(self.grid.tile_of_block(block)), block, band)
    }

    /// Visits the cells of `area` that have a surface in the body's band, or that have a floor within
    /// `step` with no headroom over it. Tiles that are not captured are skipped.
    #[cfg(feature = "app")]
    pub(crate) fn for_each_in_band(
        &self,
        area: Area,
        band: Band,
        step: Height,
        mut visit: impl FnMut(IVec2),
    ) {
        let (feet, layer) = (band.underside - step, self.grid.slab_of(band.underside));
        let is_cramped = |cell| {
            let over = self.spans(cell).find(|span| span.layer > layer);
            let ends = over.zip(self.surface(layer, cell));
            ends.is_some_and(|(over, floor)| over.bottom - floor.height < band.head - feet)
        };
        let blocks = area.within(self.grid.cells).coarsened(BLOCK).iter();
        for block in blocks.filter(|&block| self.column(block).is_some()) {
            let walls = self.blocked_in(block, band);
            let raised = self.blocked_in(block, Band { footing: feet, ..band });
            let roofed = self.blocked_in(block, Band { head: band.head + step, ..band });
            (raised & roofed).for_each(|cell| {
                if walls.holds(cell) || is_cramped(block * BLOCK + cell) {
                    visit(block * BLOCK + cell);
                }
            });
        }
    }

    /// The highest surface in one cell, looking down from the first layer at or above `underside`.
    pub(crate) fn surface_under(&self, cell: IVec2, underside: Height) -> Option<CellSurface> {
        let layer = self.grid.slab_of(underside);
        match self.column(block_of(cell)) {
            Some(_) => self.surface(layer, cell),
            None => Some(CellSurface { height: self.grid.layer_height(layer), standable: false }),
        }
    }
}

impl Query<'_> {
    /// The rank of the highest surface under the disc, and the height of the lowest over it. Where there
    /// is no surface, the limit is returned.
    #[inline(always)]
    fn extremes(&self, disc: &mut Laid<impl Footprint>) -> (i64, Height) {
        let (grid, blocks) = (&self.layers.grid, disc.blocks());
        let tiles =
            Area { min: grid.tile_of_block(blocks.min), max: grid.tile_of_block(blocks.max) };
        let found = (rank(self.limits.0, true), self.limits.1);
        if tiles.min == tiles.max {
            self.extremes_in(tiles.min, blocks, disc, found)
        } else {
            tiles.iter().fold(found, |found, at| {
                let own = Area::around(at, 0).refined(grid.tile_cells / BLOCK).within(blocks);
                self.extremes_in(at, own, disc, found)
            })
        }
    }

    /// Updates the extremes found so far with `blocks`, which lie in one tile.
    #[inline(never)]
    fn extremes_in(
        &self,
        at: IVec2,
        blocks: Area,
        disc: &mut Laid<impl Footprint>,
        (mut top, mut ceiling): (i64, Height),
    ) -> (i64, Height) {
        let (grid, centre) = (&self.layers.grid, block_of(disc.cell));
        let Some(tile) = self.layers.tile(at) else {
            return if covers_any(disc, blocks) {
                (top.max(rank(self.level(), false)), ceiling.min(self.level()))
            } else {
                (top, ceiling)
            };
        };
        let (under, over) = tile.split_over(self.layer);
        for slab in under.iter().rev() {
            if rank(slab.bottom + grid.spacing, true) <= top {
                break;
            }
            // The disc always covers its centre, so a level floor there sets `top` at once, and most
            // other blocks can be skipped. On a slope, reading the uphill blocks first has the same
            // effect.
            let mut backwards = [false; 2];
            if let Some(block) = tile.block(slab, column_number(grid, centre)) {
                if block.block.is_floor && blocks.holds(centre) {
                    top = top.max(rank(block.bound(ShotSide::Above), true));
                } else if let Some(facet) = block.facets(ShotSide::Above).first() {
                    backwards = facet.slope.map(|rise| rise > 0);
                }
            }
            blocks.for_each(|at| {
                let at = IVec2::select(backwards.into(), blocks.min + blocks.max - at, at);
                if let Some(block) = tile.block(slab, column_number(grid, at))
                    && rank(block.bound(ShotSide::Above), true) > top
                {
                    top = highest_in(&block, disc, at, top);
                }
            });
        }
        for slab in over {
            if slab.bottom >= ceiling {
                break;
            }
            blocks.for_each(|at| {
                if let Some(block) = tile.block(slab, column_number(grid, at))
                    && block.bound(ShotSide::Below) < ceiling
                {
                    ceiling = lowest_in(&block, disc, at, ceiling);
                }
            });
        }
        (top, ceiling)
    }

    /// The highest floor under the disc that nothing steep hides, or else the lower limit.
    #[inline(never)]
    fn highest_standable(&self, disc: &mut Laid<impl Footprint>) -> Height {
        let mut view = self.over_next_tile(self.layers.grid.tile_of_block(disc.blocks().min));
        let mut floor = self.limits.0;
        disc.blocks().for_each(|at| {
            let (column, mut unseen) = (self.turn(&mut view, at), disc.cover(at));
            for block in view.down(column) {
                for facet in block.facets(ShotSide::Above) {
                    if !facet.is_standable() {
                        unseen = unseen & !facet.cover(&block.tile.covers);
                    } else if block.bottom + facet.bound(ShotSide::Above) > floor {
                        floor = floor
                            .max(nearest(&block, facet, ShotSide::Above, unseen).unwrap_or(floor));
                    }
                }
            }
        });
        floor
    }
}
