//! The facets around a body, nearest first, kept for as long as it stays over the same four blocks.
//!
//! A clearance then reads one or two facets, and need not look up a tile, slab or block. No result
//! depends on what is kept.

use glam::IVec2;

use super::cover::Cover;
use super::disc::{Footprint, Laid, QUAD};
use super::facet::{DepthFacet, Relief, ShotSide};
use super::grid::{Height, block_of};
use super::probe::{Clearance, rank};
use super::store::Layers;
use super::tile::{PlacedBlock, column_number};

/// Facets are kept from a quarter of a metre beyond a query's limits, so that a body on a slope can reuse them.
const MARGIN: Height = 1000;
/// With more facets than this on one side, the layers are read directly.
const MOST_FACETS: usize = 32;

/// A facet in its place.
#[derive(Clone, Copy)]
struct PlacedFacet {
    own: Cover,
    facet: DepthFacet,
    /// Which of the four blocks the facet is in.
    quarter: usize,
    bottom: Height,
}

/// What is seen from one side, and in which order to read it.
struct FacetList {
    facets: Vec<PlacedFacet>,
    /// Each facet's greatest nearness, with its index in `facets`. The nearest comes first.
    order: Vec<(i64, usize)>,
}

pub struct Vicinity {
    revision: u64,
    /// The first of the blocks along X and Z.
    corner: IVec2,
    /// The bottom and top of the slab that was looked from. `seen` is the range of heights that facets
    /// were kept from.
    slab: (Height, Height),
    seen: (Height, Height),
    is_usable: bool,
    /// For each block, the rank of a level floor that fills it.
    floors: [i64; 4],
    under: FacetList,
    over: FacetList,
    /// What the last disc covered of each block.
    covers: [Cover; 4],
}

impl Default for Vicinity {
    fn default() -> Self {
        let list = || FacetList {
            facets: Vec::with_capacity(MOST_FACETS),
            order: Vec::with_capacity(MOST_FACETS),
        };
        Self {
            revision: 0,
            corner: IVec2::ZERO,
            slab: (0, 0),
            seen: (0, 0),
            is_usable: false,
            floors: [0; 4],
            under: list(),
            over: list(),
            covers: [Cover::NONE; 4],
        }
    }
}

impl Vicinity {
    /// The same as [`Layers::clearance`].
    #[inline]
    pub fn clearance(
        &mut self,
        layers: &Layers,
        shape: impl Footprint,
        underside: Height,
        limits: (Height, Height),
    ) -> Clearance {
        let disc = &mut Laid::new(shape);
        let blocks = disc.blocks();
        let serves = self.revision == layers.revision()
            && ((blocks.min - self.corner) | (blocks.max - self.corner)) & !1 == IVec2::ZERO
            && self.slab.0 < underside
            && underside <= self.slab.1
            && self.seen.0 <= limits.0
            && limits.1 <= self.seen.1;
        let fits_quad = serves || (blocks.max - blocks.min).max_element() <= 1;
        if fits_quad && !serves {
            self.fill(layers, blocks.min, underside, (limits.0 - MARGIN, limits.1 + MARGIN));
        }
        if !(fits_quad && self.is_usable) {
            return layers.clearance(shape, underside, limits);
        }
        let centre = block_of(disc.cell) - self.corner;
        let mut top = self.floors[(centre.y * 2 + centre.x) as usize % 4].max(rank(limits.0, true));
        let mut ceiling = -i64::from(limits.1);
        if self.under.may_pass(top) || self.over.may_pass(ceiling) {
            disc.quad_covers(self.corner, &mut self.covers);
            top = self.extreme(layers, ShotSide::Above, top);
            ceiling = self.extreme(layers, ShotSide::Below, ceiling);
        }
        layers.clearance_from(disc, underside, limits, (top, -ceiling as Height))
    }

    /// The nearness of the nearest cell that is covered, or `best` if that is greater.
    #[inline(always)]
    fn extreme(&self, layers: &Layers, side: ShotSide, mut best: i64) -> i64 {
        let list = if side == ShotSide::Above { &self.under } else { &self.over };
        for &(bound, number) in &list.order {
            if bound <= best {
                break;
            }
            let PlacedFacet { own, facet, quarter, bottom } = &list.facets[number];
            let cells = *own & self.covers[quarter % 4];
            if !cells.is_empty() {
                let tile = match facet.relief() {
                    Relief::Level | Relief::Plane => None,
                    _ => layers.tile(layers.grid.tile_of_block(self.corner + QUAD[quarter % 4])),
                };
                let rise = facet.nearest(side, cells, *own, tile.map_or(&[], |tile| &tile.packed));
                best = best.max(nearness(side, bottom + rise, facet));
            }
        }
        best
    }

    #[inline(never)]
    fn fill(&mut self, layers: &Layers, corner: IVec2, underside: Height, seen: (Height, Height)) {
        let (grid, layer) = (&layers.grid, layers.grid.slab_of(underside));
        self.revision = layers.revision();
        self.corner = corner;
        self.slab = (grid.layer_height(layer - 1), grid.layer_height(layer));
        self.seen = seen;
        self.is_usable = true;
        self.floors = [i64::MIN; 4];
        self.under.clear();
        self.over.clear();
        let mut held: Option<(IVec2, _, _)> = None;
        for (number, at) in QUAD.into_iter().enumerate() {
            let (at, place) = (corner + at, grid.tile_of_block(corner + at));
            held = held
                .filter(|&(last, ..)| last == place)
                .or_else(|| layers.tile(place).map(|tile| (place, tile, tile.split_over(layer))));
            let Some((_, tile, (under, over))) = held else {
                self.is_usable = false;
                return;
            };
            let column = column_number(grid, at);
            for slab in under.iter().rev().take_while(|slab| slab.bottom + grid.spacing >= seen.0) {
                let Some(block) = tile.block(slab, column) else { continue };
                self.is_usable &=
                    self.under.add(block, number, ShotSide::Above, rank(seen.0, true));
                if block.block.is_floor {
                    self.floors[number] = rank(block.bound(ShotSide::Above), true);
                    break;
                }
            }
            for slab in over.iter().take_while(|slab| slab.bottom < seen.1) {
                let Some(block) = tile.block(slab, column) else { continue };
                self.is_usable &= self.over.add(block, number, ShotSide::Below, -i64::from(seen.1));
            }
        }
        for list in [&mut self.under, &mut self.over] {
            list.order.sort_unstable_by_key(|entry| std::cmp::Reverse(entry.0));
        }
    }
}

/// Greater for a surface that is nearer to the body.
#[inline(always)]
fn nearness(side: ShotSide, height: Height, facet: &DepthFacet) -> i64 {
    match side {
        ShotSide::Above => rank(height, facet.is_standable()),
        ShotSide::Below => -i64::from(height),
    }
}

impl FacetList {
    fn clear(&mut self) {
        self.facets.clear();
        self.order.clear();
    }

    /// Adds the facets that are nearer than `least`, and returns whether the list had room.
    #[inline(always)]
    fn add(&mut self, block: PlacedBlock, quarter: usize, side: ShotSide, least: i64) -> bool {
        for &facet in block.facets(side) {
            let bound = nearness(side, block.bottom + facet.bound(side), &facet);
            if bound > least {
                if self.facets.len() == MOST_FACETS {
                    return false;
                }
                let own = facet.cover(&block.tile.covers);
                self.order.push((bound, self.facets.len()));
                self.facets.push(PlacedFacet { own, facet, quarter, bottom: block.bottom });
            }
        }
        true
    }

    #[inline(always)]
    fn may_pass(&self, nearness: i64) -> bool {
        self.order.first().is_some_and(|first| first.0 > nearness)
    }
}
