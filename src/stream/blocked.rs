//! The cells that block the body, gathered for showing.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3Swizzles};

use super::world::World;
use crate::geometry::Bounds;
use crate::layers::block_of;
use crate::layers::grid::{Area, BLOCK, Height, SIDES, to_metres, to_units};
use crate::layers::height_map::HeightMap;
use crate::layers::tile::CellSurface;
use crate::settings::{Edges, Settings};
use crate::walk::body::SLACK;
use crate::walk::part::Part;
use crate::walk::surroundings::Surroundings;

/// Everything that decides which cells around the body block it. A picture of those cells stays valid
/// while this value is unchanged.
#[derive(Clone, PartialEq)]
pub struct Neighbourhood {
    /// The cells around the body, rounded out to whole blocks.
    pub area: Area,
    /// The movers that reach into `area`.
    pub parts: Vec<Part>,
    /// The identity of the layers, and how many tiles are held for the area and its movers.
    held: (u64, usize),
    feet: Height,
    is_crouched: bool,
    settings: Settings,
}

impl Neighbourhood {
    /// Whether the body is the same in both, and no mover has moved.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.parts, self.is_crouched, self.settings)
            == (&other.parts, other.is_crouched, other.settings)
    }
}

pub struct BlockedCells {
    area: Area,
    /// Row by row.
    blocked: Vec<bool>,
}

impl BlockedCells {
    pub fn holds(&self, cell: IVec2) -> bool {
        self.number(cell).is_some_and(|number| self.blocked[number])
    }

    fn set(&mut self, cell: IVec2, is_blocked: bool) {
        self.number(cell).inspect(|&number| self.blocked[number] = is_blocked);
    }

    fn number(&self, cell: IVec2) -> Option<usize> {
        self.area.holds(cell).then(|| self.area.number_of(cell))
    }
}

impl World {
    /// The neighbourhood that reaches at least `cells` from the body each way.
    pub fn neighbourhood(&self, cells: i32) -> Neighbourhood {
        let (feet, grid) = (self.feet(), self.layers().grid);
        let blocks = (cells + BLOCK - 1) / BLOCK;
        let reach = DVec3::splat(f64::from((blocks + 1) * BLOCK) * grid.cell).with_y(f64::MAX);
        let area = Area::around(block_of(grid.cell_of(feet.xz())), blocks).refined(BLOCK);
        let parts =
            Vec::from_iter(self.parts_in(Bounds::around(feet, reach)).map(|(_, part)| part));
        let of_parts = parts.iter().map(|part| self.scene().layers()[part.model].tiles().len());
        Neighbourhood {
            area,
            held: (
                self.layers().identity(),
                self.layers().held_under(area) + of_parts.sum::<usize>(),
            ),
            parts,
            feet: to_units(feet.y),
            is_crouched: self.game.motion().crouched,
            settings: *self.settings(),
        }
    }

    /// The cells that would stop the body at its present height.
    pub fn blocked_cells(&self, near: &Neighbourhood) -> BlockedCells {
        let (area, layers) = (near.area, self.layers());
        let mut cells = BlockedCells { area, blocked: vec![false; area.count() as usize] };
        let around = Surroundings { layers: self.scene().layers(), near: &mut near.parts.clone() };
        self.game.walker.for_each_blocked(around, area, |cell| cells.set(cell, true));
        let Settings { edges, drop, step, .. } = *self.settings();
        if edges == Edges::Wall || drop.is_finite() {
            let map = HeightMap::of(layers, area, i32::MAX, 0..=self.layer() as i32);
            let (step, drop) = (to_units(step) + SLACK, drop + to_metres(SLACK));
            // A brink is drawn where it begins: beside floor that the body could be on.
            let is_brink = |cell: IVec2, low: CellSurface| {
                let mut beside = SIDES
                    .iter()
                    .filter_map(|&side| layers.surface(self.layer() as i32, cell + side));
                beside.any(|high| {
                    (high.height - near.feet).abs() <= step
                        && to_metres(high.height - low.height) > drop
                })
            };
            let stops = area.iter().zip(map.surfaces()).filter(|&(cell, surface)| {
                surface.is_none_or(|low| {
                    drop.is_finite() && low.height < near.feet && is_brink(cell, low)
                })
            });
            for (cell, _) in stops.filter(|&(cell, _)| self.mover_top(near, cell).is_none()) {
                cells.set(cell, true);
            }
        }
        // A tile that is not captured yet looks like a void. It will be captured before the body gets
        // there, so it is shown as free.
        let tiles = area.coarsened(layers.grid.tile_cells).within(layers.grid.tiles());
        for tile in tiles.iter().filter(|tile| !layers.tiles().contains_key(tile)) {
            let unknown = layers.grid.cells_of(Area::around(tile, 0)).within(area);
            unknown.iter().for_each(|cell| cells.set(cell, false));
        }
        cells
    }

    /// The highest surface that a mover has in a cell, at or under the current layer.
    pub fn mover_top(&self, near: &Neighbourhood, cell: IVec2) -> Option<f64> {
        let layers = self.layers();
        let point = layers.grid.centre_of(cell).extend(layers.height(self.layer())).xzy();
        near.parts.iter().filter_map(|&part| self.scene().top_under(part, point)).reduce(f64::max)
    }

    /// See [`Walker::rounds`](crate::Walker::rounds).
    pub fn rounds(
        &self,
        feet: DVec3,
        movement: DVec2,
        most: usize,
    ) -> Vec<(DVec2, Vec<(IVec2, Vec2)>)> {
        let near = &mut self.neighbourhood(self.settings().krug_w as i32).parts;
        let around = Surroundings { layers: self.scene().layers(), near };
        self.game.walker.rounds(around, feet, movement, most)
    }
}
