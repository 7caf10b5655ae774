//! The capture, replayed slowly and seen from outside: each shot turns a tile into its depth picture.

use std::ops::Range;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::view::marks;
use crate::geometry::{Bounds, heading};
use crate::layers::grid::Area;
use crate::render::Frame;
use crate::render::camera::{Lens, View};
use crate::stream::World;

/// The seconds for the first layer, and for each of the others.
pub const FIRST_LAYER_TIME: f64 = 14.0;
const LAYER_TIME: f64 = 2.5;
/// A layer is shot during this part of its time. The level is seen before that, and the picture after it.
const SHOOTING: Range<f64> = 0.15..0.75;
const MOST_LAYERS: usize = 8;
/// The tiles that come within this share of a tile of the body are shown.
const TILES_OUT: f64 = 0.75;
/// The overview begins at this heading, in radians, and turns so far in a second.
const FIRST_YAW: f64 = 0.3;
const ORBIT_RATE: f64 = 0.015;
/// How far the camera looks down, as a slope, and how far back it stands, in widths of the area shown.
const TILT: f64 = 1.25;
const STAND_BACK: f64 = 1.3;
/// The camera looks this many such widths to the left of the middle, because the panel covers the left side.
const ASIDE: f64 = 0.15;
const NEAR: f64 = 0.5;

/// The cells of the few tiles around the body.
pub fn cells_shown(world: &World) -> Area {
    let grid = world.layers().grid;
    let here = grid.cell_of(world.feet().xz()).clamp(grid.cells.min, grid.cells.max);
    let near = Area::around(here, (TILES_OUT * f64::from(grid.tile_cells)) as i32);
    grid.cells_of(near.coarsened(grid.tile_cells)).within(grid.cells)
}

pub struct CaptureReplay {
    pub cells: Area,
    /// The layers to show, from the body's own layer upwards.
    layers: Range<usize>,
    tile_cells: i32,
    seconds: f64,
}

impl CaptureReplay {
    pub fn new(world: &World) -> Self {
        let (first, all) = (world.layer(), world.layers());
        let layers = first..all.count().min(first + MOST_LAYERS);
        Self { cells: cells_shown(world), layers, tile_cells: all.grid.tile_cells, seconds: 0.0 }
    }

    /// Moves on, and says whether any layer is left.
    pub fn advance(&mut self, seconds: f64) -> bool {
        self.seconds += seconds;
        self.layers.contains(&self.layer())
    }

    fn layers_done(&self) -> f64 {
        let later = (self.seconds - FIRST_LAYER_TIME).max(0.0);
        (self.seconds - later) / FIRST_LAYER_TIME + later / LAYER_TIME
    }

    /// The layer that is being shot.
    pub fn layer(&self) -> usize {
        self.layers.start + self.layers_done() as usize
    }

    /// The tiles of the layer that is being shot, each with how much of its shot is done, from 0 to 1.
    pub fn shots(&self) -> impl Iterator<Item = (IVec2, f64)> {
        let tiles = self.cells.coarsened(self.tile_cells);
        let share = (self.layers_done().fract() - SHOOTING.start) / (SHOOTING.end - SHOOTING.start);
        let done = share * tiles.count() as f64;
        tiles
            .iter()
            .zip(0..)
            .map(move |(tile, before)| (tile, (done - f64::from(before)).clamp(0.0, 1.0)))
    }

    pub fn caption(&self) -> String {
        format!(
            "Layer {}: a camera looks straight down into each box, and only its z-buffer is kept. Lighter is nearer to it.",
            self.layer()
        )
    }

    pub fn view(&self, world: &World, lens: Lens) -> View {
        let grid = world.layers().grid;
        let width = f64::from(self.cells.size().max_element()) * grid.cell;
        let middle = grid.centre_of((self.cells.min + self.cells.max) / 2);
        let middle =
            (middle - DVec2::X * ASIDE * width).extend(world.layers().height(self.layer())).xzy();
        let forward =
            (heading(FIRST_YAW + ORBIT_RATE * self.seconds) - DVec3::Y * TILT).normalize();
        View::new(middle - forward * width * STAND_BACK, forward, lens, NEAR)
    }

    /// The level cut away above the layer, with the box of the next shot.
    pub fn frame(&self, world: &World, lens: Lens) -> Frame {
        let mut frame = Frame::new(self.view(world, lens), world.models());
        let top = world.layers().height(self.layer());
        frame.cutaway = Some(top);
        if let Some((tile, _)) = self.shots().find(|shot| shot.1 < 1.0) {
            let Bounds { min, max } = world.layers().grid.tile_bounds(tile);
            let slab = Bounds::new(min.with_y(top - world.settings().spacing), max.with_y(top));
            marks::shot(slab, &mut frame.unhidden);
        }
        frame
    }
}
