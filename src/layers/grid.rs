//! Where cells, tiles and layers lie in the world.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::geometry::Bounds;

/// A height in whole units, so that comparisons are exact and alike at every spacing.
pub type Height = i32;

/// A height unit is a quarter of a millimetre, so a Quake unit and a centimetre are both whole numbers of
/// units.
pub const UNITS_PER_METRE: f64 = 4000.0;
/// Cells along the side of a block, the unit of storage.
pub const BLOCK: i32 = 16;
/// Cells along the side of a tile, which one shot covers.
pub const TILE_CELLS: i32 = 256;
/// From a cell to its four neighbours.
#[cfg(feature = "app")]
pub const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// The original lifts its first layer this far off the lowest floor, in metres.
const FIRST_LAYER_LIFT: f64 = 1.0;
/// Keeps layers off the round heights where floors and rails tend to lie, in metres.
const ROUND_HEIGHT_DODGE: f64 = 0.015;

pub fn to_units(metres: f64) -> Height {
    floor(metres * UNITS_PER_METRE + 0.5)
}

pub fn to_metres(height: Height) -> f64 {
    f64::from(height) / UNITS_PER_METRE
}

/// `f64::floor` is a library call on baseline x86-64, and a tick would make a dozen of them.
pub fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_sub(i32::from(f64::from(whole) > value))
}

/// The block that holds a cell.
#[inline(always)]
pub fn block_of(cell: IVec2) -> IVec2 {
    cell >> BLOCK.trailing_zeros()
}

/// The cells from `min` to `max`, both included; also used for blocks and tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub min: IVec2,
    pub max: IVec2,
}

impl Area {
    pub fn around(centre: IVec2, reach: i32) -> Self {
        Self { min: centre - reach, max: centre + reach }
    }

    pub fn size(self) -> IVec2 {
        (self.max - self.min + 1).max(IVec2::ZERO)
    }

    pub fn count(self) -> u64 {
        self.size().as_u64vec2().element_product()
    }

    pub fn holds(self, at: IVec2) -> bool {
        self.min.cmple(at).all() && at.cmple(self.max).all()
    }

    /// The place of one of its cells, when they are listed row by row.
    #[cfg(feature = "app")]
    pub fn number_of(self, at: IVec2) -> usize {
        ((at.y - self.min.y) * self.size().x + at.x - self.min.x) as usize
    }

    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The corners of the area's outline, in order, counted in cells.
    #[cfg(feature = "app")]
    pub fn corners(self) -> [DVec2; 4] {
        let (min, end) = (self.min.as_dvec2(), self.max.as_dvec2() + 1.0);
        [min, min.with_x(end.x), end, min.with_y(end.y)]
    }

    /// The squares of `side` cells that the area touches.
    #[inline]
    pub fn coarsened(self, side: i32) -> Self {
        let coarse = |at: IVec2| IVec2::new(at.x.div_euclid(side), at.y.div_euclid(side));
        Self { min: coarse(self.min), max: coarse(self.max) }
    }

    /// The cells of an area of squares of `side` cells.
    pub fn refined(self, side: i32) -> Self {
        Self { min: self.min * side, max: (self.max + 1) * side - 1 }
    }

    /// A single loop, for use in a tick. Areas there are tiny, and nested loops take longer to set up
    /// than to run.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(IVec2)) {
        let mut at = if self.min.x <= self.max.x { self.min } else { IVec2::MAX };
        while at.y <= self.max.y {
            visit(at);
            at = if at.x < self.max.x { at + IVec2::X } else { IVec2::new(self.min.x, at.y + 1) };
        }
    }

    pub fn iter(self) -> impl Iterator<Item = IVec2> {
        (self.min.y..=self.max.y)
            .flat_map(move |z| (self.min.x..=self.max.x).map(move |x| IVec2::new(x, z)))
    }
}

/// The lattice of one set of layers. Cell (0, 0) has its corner at the world's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The side of a cell, in metres.
    pub cell: f64,
    pub spacing: Height,
    pub first_layer: Height,
    pub layer_count: i32,
    /// The lowest point of the level.
    pub lowest: Height,
    /// The side of a tile, which one shot covers, in cells.
    pub tile_cells: i32,
    /// The cells that can hold anything.
    pub cells: Area,
}

impl Grid {
    pub fn new(bounds: Bounds, cell: f64, spacing: f64, tile_cells: i32) -> Self {
        let lift = to_units(spacing.min(FIRST_LAYER_LIFT) - ROUND_HEIGHT_DODGE);
        let lowest = to_units(bounds.min.y);
        let mut grid = Self {
            cell,
            spacing: to_units(spacing),
            first_layer: lowest + lift,
            layer_count: 0,
            lowest,
            tile_cells,
            cells: Area::around(IVec2::ZERO, 0),
        };
        grid.layer_count = grid.slab_of(to_units(bounds.max.y) + 1).max(0) + 1;
        grid.cells = grid.cells_under(bounds.grown(DVec3::splat(cell)));
        grid
    }

    pub fn layer_height(&self, layer: i32) -> Height {
        self.first_layer + layer * self.spacing
    }

    /// The lowest layer at or above `height`. The numbering runs on past both ends of the level.
    pub fn slab_of(&self, height: Height) -> i32 {
        -(self.first_layer - height).div_euclid(self.spacing)
    }

    pub fn cell_of(&self, point: DVec2) -> IVec2 {
        IVec2::new(floor(point.x / self.cell), floor(point.y / self.cell))
    }

    pub fn centre_of(&self, cell: IVec2) -> DVec2 {
        (cell.as_dvec2() + 0.5) * self.cell
    }

    pub fn cells_under(&self, bounds: Bounds) -> Area {
        Area { min: self.cell_of(bounds.min.xz()), max: self.cell_of(bounds.max.xz()) }
    }

    pub fn tiles(&self) -> Area {
        self.cells.coarsened(self.tile_cells)
    }

    #[cfg(feature = "app")]
    pub fn tile_of(&self, point: DVec3) -> IVec2 {
        Area::around(self.cell_of(point.xz()), 0).coarsened(self.tile_cells).min
    }

    #[inline(always)]
    pub fn tile_of_block(&self, block: IVec2) -> IVec2 {
        block >> (self.tile_cells.trailing_zeros() - BLOCK.trailing_zeros())
    }

    #[cfg(feature = "app")]
    pub fn cells_of(&self, tiles: Area) -> Area {
        tiles.refined(self.tile_cells)
    }

    /// The tiles under `bounds` that can hold anything.
    #[cfg(feature = "app")]
    pub fn tiles_under(&self, bounds: Bounds) -> Area {
        self.cells_under(bounds).coarsened(self.tile_cells).within(self.tiles())
    }

    /// A box around all that the layers can hold.
    pub fn bounds(&self) -> Bounds {
        let corner =
            |cell: IVec2, height| (cell.as_dvec2() * self.cell).extend(to_metres(height)).xzy();
        let top = self.layer_height(self.layer_count - 1);
        Bounds::new(corner(self.cells.min, self.lowest), corner(self.cells.max + 1, top))
    }

    /// The side of a tile, in metres.
    pub fn tile_size(&self) -> f64 {
        f64::from(self.tile_cells) * self.cell
    }

    /// The tile's column of space, from the bottom of the first slab to the last layer.
    pub fn tile_bounds(&self, tile: IVec2) -> Bounds {
        let corner = |tile: IVec2, layer| {
            let at = tile.as_dvec2() * self.tile_size();
            DVec3::new(at.x, to_metres(self.layer_height(layer)), at.y)
        };
        Bounds::new(corner(tile, -1), corner(tile + 1, self.layer_count - 1))
    }
}
