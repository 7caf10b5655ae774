//! The tiles that are held, and what they say of one cell.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

#[cfg(feature = "app")]
use glam::Vec3Swizzles;
use glam::{DVec2, DVec3, IVec2};
use rustc_hash::FxHashMap;

use super::facet::ShotSide;
use super::grid;
#[cfg(feature = "app")]
use super::grid::BLOCK;
use super::grid::{Grid, Height, block_of, to_metres, to_units};
use super::tile::{CellSurface, Column, NO_TILE, Tile, column_number};
use crate::geometry::Bounds;
use crate::settings::{Mode, Settings, SettingsError};

pub(super) const MAX_LAYERS: i32 = 100_000;

/// Why a level cannot be laid out in layers.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LayoutError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("the level would need {0} layers; widen the spacing or lower the scale")]
    TooManyLayers(usize),
}

/// A level's z-buffer layers: all that a [`Walker`](crate::Walker) knows of it.
///
/// A [`Survey`](crate::Survey) makes them empty, and a [`Capture`](crate::Capture) fills them.
pub struct Layers {
    pub(crate) grid: Grid,
    pub(crate) mode: Mode,
    /// The steepest standable surface, in degrees.
    pub(crate) slope: f64,
    tiles: FxHashMap<IVec2, Arc<Tile>>,
    bytes: usize,
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the program asks"))]
    identity: u64,
    /// Changes whenever a tile is added or removed. No two sets of layers share a revision.
    revision: u64,
    alive: Arc<()>,
}

/// The copy shares the tiles that are captured so far. Later tiles go only into the layers that captured them.
impl Clone for Layers {
    fn clone(&self) -> Self {
        let (tiles, bytes) = (self.tiles.clone(), self.bytes);
        Self { tiles, bytes, ..Self::new(self.grid, self.mode, self.slope) }
    }
}

/// The lowest and the highest surface that one slab has in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub layer: i32,
    pub bottom: Height,
    pub top: CellSurface,
}

/// Never returns the same number twice, and never returns 0.
pub fn unique_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Layers {
    /// The number of layers.
    pub fn count(&self) -> usize {
        self.grid.layer_count as usize
    }

    /// The height that a layer was photographed from, in metres. Layer 0 is the lowest.
    pub fn height(&self, layer: usize) -> f64 {
        (f64::from(self.grid.first_layer) + layer as f64 * f64::from(self.grid.spacing))
            / grid::UNITS_PER_METRE
    }

    /// The lowest layer above height `y`, or the top one if there is none.
    pub fn find_good_layer(&self, y: f64) -> usize {
        let height =
            to_units(y).clamp(self.grid.lowest, self.grid.layer_height(self.grid.layer_count));
        self.grid.slab_of(height + 1).clamp(0, self.grid.layer_count - 1) as usize
    }

    /// The height of the highest surface at or below `layer`, at the point `(x, z)`.
    pub fn surface_height(&self, layer: usize, x: f64, z: f64) -> Option<f64> {
        let cell = self.grid.cell_of(DVec2::new(x, z));
        self.surface(layer.min(self.count()) as i32, cell).map(|surface| to_metres(surface.height))
    }

    /// Whether every tile of the level has been captured.
    pub fn is_complete(&self) -> bool {
        self.tiles.len() as u64 == self.grid.tiles().count()
    }

    /// The memory that the layers take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn new(grid: Grid, mode: Mode, slope: f64) -> Self {
        Self {
            grid,
            mode,
            slope,
            tiles: FxHashMap::default(),
            bytes: 0,
            identity: unique_number(),
            revision: unique_number(),
            alive: Arc::new(()),
        }
    }

    /// Empty layers that span `bounds`: the original's `FindMinMax` and `SetMinMax`.
    pub(crate) fn spanning(
        bounds: Bounds,
        settings: &Settings,
        tile_cells: i32,
    ) -> Result<Self, LayoutError> {
        settings.check()?;
        let bounds = if bounds.is_empty() { Bounds::of([DVec3::ZERO]) } else { bounds };
        let grid = Grid::new(bounds, settings.cell, settings.spacing, tile_cells);
        if grid.layer_count > MAX_LAYERS {
            Err(LayoutError::TooManyLayers(grid.layer_count as usize))
        } else {
            Ok(Self::new(grid, settings.mode, settings.slope))
        }
    }

    /// A handle that identifies these layers, and that dies when they are dropped.
    pub(crate) fn token(&self) -> Weak<()> {
        Arc::downgrade(&self.alive)
    }

    #[inline]
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn insert(&mut self, at: IVec2, tile: Tile) {
        self.remove(at);
        self.bytes += tile.bytes();
        self.tiles.insert(at, Arc::new(tile));
    }

    pub(crate) fn remove(&mut self, at: IVec2) {
        self.revision = unique_number();
        self.bytes -= self.tiles.remove(&at).map_or(0, |tile| tile.bytes());
    }

    pub(crate) fn tiles(&self) -> &FxHashMap<IVec2, Arc<Tile>> {
        &self.tiles
    }

    /// `None` while the tile is not captured. Outside the level, tiles are empty.
    #[inline]
    pub(super) fn tile(&self, at: IVec2) -> Option<&Tile> {
        match self.tiles.get(&at) {
            Some(tile) => Some(tile),
            None => (!self.grid.tiles().holds(at)).then_some(&NO_TILE),
        }
    }

    /// The blocks over a square of the floor, or `None` while its tile is not ready.
    pub(super) fn column(&self, block: IVec2) -> Option<Column<'_>> {
        let tile = self.tile(self.grid.tile_of_block(block))?;
        Some(Column { tile, number: column_number(&self.grid, block) })
    }

    /// The layer's picture: the highest surface at or below it, looking through lower slabs.
    pub(crate) fn surface(&self, layer: i32, cell: IVec2) -> Option<CellSurface> {
        let below = self.column(block_of(cell))?.blocks(0, layer);
        below.rev().find_map(|block| block.surface(ShotSide::Above, cell))
    }

    /// What each slab has in a cell, bottom up.
    pub(crate) fn spans(&self, cell: IVec2) -> impl Iterator<Item = Span> {
        let column = self.column(block_of(cell)).into_iter();
        column.flat_map(|column| column.blocks(0, MAX_LAYERS)).filter_map(move |block| {
            let top = block.surface(ShotSide::Above, cell)?;
            let bottom = block.surface(ShotSide::Below, cell).unwrap_or(top).height.min(top.height);
            Some(Span { layer: block.layer, bottom, top })
        })
    }
}

#[cfg(feature = "app")]
impl Layers {
    /// A number that differs for each set of layers, for use in the key of a cache.
    pub(crate) fn identity(&self) -> u64 {
        self.identity
    }

    pub(crate) fn clear(&mut self) {
        self.revision = unique_number();
        self.tiles.clear();
        self.bytes = 0;
    }

    /// How many tiles under `cells` are held: a picture of them is stale when this changes.
    pub(crate) fn held_under(&self, cells: grid::Area) -> usize {
        cells
            .coarsened(self.grid.tile_cells)
            .iter()
            .filter(|tile| self.tiles.contains_key(tile))
            .count()
    }

    /// The tiles under `bounds` that are still to be captured.
    pub(crate) fn missing_under(&self, bounds: Bounds) -> impl Iterator<Item = IVec2> {
        self.grid.tiles_under(bounds).iter().filter(|tile| !self.tiles.contains_key(tile))
    }

    /// The highest top of a slab at or under a point, in metres.
    pub(crate) fn top_under(&self, point: DVec3) -> Option<f64> {
        let tops = self.spans(self.grid.cell_of(point.xz())).map(|span| span.top.height);
        tops.take_while(|&top| top <= to_units(point.y)).last().map(to_metres)
    }

    /// The top of the highest slab that holds anything in or under `bounds`, in metres.
    pub(crate) fn highest_slab_under(&self, bounds: Bounds) -> Option<f64> {
        let layer = self.grid.slab_of(to_units(bounds.max.y));
        let columns = self.grid.cells_under(bounds).coarsened(BLOCK).iter();
        let highest = columns.filter_map(|block| match self.column(block) {
            Some(column) => Some(column.blocks(0, layer).next_back()?.layer),
            None => Some(layer),
        });
        highest.max().map(|layer| to_metres(self.grid.layer_height(layer)))
    }
}
