//! The overlay's picture: the current layer around the body, cell by cell, with what blocks in one colour.

use egui::{Color32, ColorImage, Painter, Pos2};
use glam::{DVec2, IVec2, Vec2, Vec3Swizzles};

use super::sheet::Sheet;
use super::to_egui;
use crate::app::cached::Cached;
use crate::geometry::heading;
use crate::layers::grid::Area;
use crate::render::palette;
use crate::render::pictures::LayerPicture;
use crate::stream::{BlockedCells, Neighbourhood, World};

/// What does not block is darkened by this share, so that the circle and its arrows stand out.
const DIMMING: f32 = 0.42;
/// Every other cell is darker by this share, if a cell is at least `LEAST_CHEQUER` pixels wide.
const CHEQUER: f32 = 0.1;
const LEAST_CHEQUER: f32 = 2.2;
/// The picture's diagonal is at most this many cells, which bounds the work in a long, low window.
const LONGEST_DIAGONAL: f32 = 640.0;

/// A painter that knows where on the screen each cell is. Places are counted in cells.
pub struct Plan {
    pub painter: Painter,
    /// The body's centre, which is in the middle.
    pub centre: DVec2,
    /// A cell's side, in points.
    pub cell: f32,
    turn: Vec2,
}

impl Plan {
    /// Fills the painter's rectangle, with the heading `yaw` at the top.
    pub fn new(painter: Painter, centre: DVec2, yaw: f64, cells_across: f32) -> Self {
        let ahead = heading(yaw).xz().as_vec2();
        let size = painter.clip_rect().size();
        let cell = (size.min_elem() / cells_across).max(size.length() / LONGEST_DIAGONAL);
        Self { painter, centre, cell, turn: Vec2::NEG_Y.rotate(ahead.with_y(-ahead.y)) }
    }

    pub fn place(&self, at: DVec2) -> Pos2 {
        self.painter.clip_rect().center() + self.along((at - self.centre).as_vec2())
    }

    pub fn along(&self, cells: Vec2) -> egui::Vec2 {
        to_egui(self.turn.rotate(cells)) * self.cell
    }

    pub fn outline(&self, cells: Area) -> Vec<Pos2> {
        cells.corners().map(|corner| self.place(corner)).into()
    }

    pub fn fill(&self, cells: impl Iterator<Item = (IVec2, Color32)>) {
        let mut mesh = egui::Mesh::default();
        for (cell, colour) in cells {
            let first = mesh.vertices.len() as u32;
            self.outline(Area::around(cell, 0))
                .into_iter()
                .for_each(|at| mesh.colored_vertex(at, colour));
            mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
        self.painter.add(mesh);
    }
}

#[derive(Default)]
pub struct Ground(Cached<(Neighbourhood, bool), (Sheet, BlockedCells)>);

impl Ground {
    /// Returns the cells that it has drawn as blocking.
    pub fn paint(&mut self, plan: &Plan, world: &World) -> &BlockedCells {
        let reach = plan.painter.clip_rect().size().length() / 2.0 / plan.cell;
        let is_chequered = plan.cell * plan.painter.pixels_per_point() >= LEAST_CHEQUER;
        let key = (world.neighbourhood(reach as i32 + 2), is_chequered);
        let (sheet, blocked) = self.0.get(key, |(near, _)| {
            let blocked = world.blocked_cells(near);
            let picture = picture(world, near, &blocked, is_chequered);
            (Sheet::new(plan.painter.ctx(), (picture, near.area)), blocked)
        });
        plan.painter.add(sheet.mesh(sheet.area, Color32::WHITE, |at| plan.place(at)));
        blocked
    }
}

/// One pixel for each cell.
pub fn picture(
    world: &World,
    near: &Neighbourhood,
    blocked: &BlockedCells,
    is_chequered: bool,
) -> ColorImage {
    let (layers, layer, cells) = (world.layers(), world.layer(), near.area);
    let (mut image, _) =
        LayerPicture { layer, cells, most_pixels: i32::MAX, alone: false }.paint(layers);
    for part in &near.parts {
        let bounds = part.bounds_to_world(world.stage.indexes[part.model].bounds());
        for cell in layers.grid.cells_under(bounds).within(cells).iter() {
            let [x, z] = layers.grid.centre_of(cell).to_array();
            if world.mover_top(near, cell) > layers.surface_height(layer, x, z) {
                image[(cell - cells.min).as_usizevec2().into()] = palette::MOVER;
            }
        }
    }
    for (cell, pixel) in cells.iter().zip(image.pixels_mut()) {
        let (colour, shade) = match *pixel {
            _ if blocked.holds(cell) => (palette::BLOCKING, 0.0),
            Color32::TRANSPARENT => (palette::VOID, 0.0),
            colour => (colour, DIMMING),
        };
        let is_dark = is_chequered && (cell.x ^ cell.y) & 1 == 1;
        let kept = (1.0 - shade) * if is_dark { 1.0 - CHEQUER } else { 1.0 };
        *pixel = Color32::BLACK.lerp_to_gamma(colour, kept);
    }
    image
}
