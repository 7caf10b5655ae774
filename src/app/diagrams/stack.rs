//! The layers as an exploded stack, and the capture replayed into it.

use egui::epaint::Vertex;
use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Ui, pos2, vec2};
use glam::{DVec3, IVec2, Vec3Swizzles};

use super::{Cached, WHOLE_TEXTURE, canvas};
use crate::geometry::Bounds;
use crate::layers::Layers;
use crate::layers::grid::{Area, BLOCK, to_metres};
use crate::layers::height_map::HeightMap;
use crate::render::{palette, pictures};
use crate::settings::Mode;
use crate::stream::World;

/// Tiles on each side of the body's that are shown.
const TILES_OUT: i32 = 2;
const MAX_LAYERS: usize = 160;
const SHEET_PIXELS: i32 = 256;
/// The stack shows this many metres of height around the body.
const HEIGHT_SHOWN: f64 = 16.0;
/// A sheet's height on screen, as a share of the diagram's.
const SHEET_DEPTH: f32 = 0.17;

/// One shot of the capture.
#[derive(Clone, Copy, PartialEq)]
pub struct ReplayedShot {
    pub tile: IVec2,
    pub layer: i32,
    pub from_above: bool,
}

impl ReplayedShot {
    pub fn bounds(&self, layers: &Layers) -> Bounds {
        let (column, height) = (layers.grid.tile_bounds(self.tile), |layer| {
            to_metres(layers.grid.layer_height(layer))
        });
        Bounds::new(
            column.min.with_y(height(self.layer - 1)),
            column.max.with_y(height(self.layer)),
        )
    }
}

/// The cells and the layers that the stack shows.
pub fn extent(world: &World) -> (Area, std::ops::Range<usize>) {
    let (layers, feet) = (world.layers(), world.feet());
    let grid = layers.grid;
    let cells = grid.cells_of(Area::around(grid.tile_of(feet), TILES_OUT)).within(grid.cells);
    let count =
        ((HEIGHT_SHOWN / world.settings().spacing) as usize).min(MAX_LAYERS).min(layers.count());
    let first = world.layer().saturating_sub(count / 2).min(layers.count() - count);
    (
        if cells.count() == 0 {
            grid.cells.within(Area::around(grid.cells.min, BLOCK))
        } else {
            cells
        },
        first..first + count,
    )
}

/// The shots that hold anything of what the stack shows, layer by layer.
pub fn takes(world: &World) -> Vec<ReplayedShot> {
    let (layers, (cells, range)) = (world.layers(), extent(world));
    let (grid, mut takes) = (layers.grid, Vec::new());
    let sides: &[bool] = if layers.mode == Mode::Solid { &[true, false] } else { &[true] };
    for (layer, tile) in range.flat_map(|layer| {
        cells.coarsened(grid.tile_cells).iter().map(move |tile| (layer as i32, tile))
    }) {
        if layers.tiles().get(&tile).is_some_and(|tile| tile.has_layer(layer)) {
            takes.extend(sides.iter().map(|&from_above| ReplayedShot { tile, layer, from_above }));
        }
    }
    takes
}

#[derive(Default)]
pub struct Stack {
    sheets: Vec<Cached<(u64, usize, usize, Area)>>,
}

impl Stack {
    /// With `taken`, only those shots have landed, and the last of them is lit.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        world: &World,
        size: egui::Vec2,
        taken: Option<&[ReplayedShot]>,
    ) {
        let (response, painter) = canvas(ui, size, Sense::hover());
        let (layers, (cells, range), rect) =
            (world.layers(), extent(world), response.rect.shrink(8.0));
        let lit = taken
            .and_then(<[ReplayedShot]>::last)
            .map_or(world.layer(), |take| take.layer as usize);
        let frame = HeightMap::new(cells, SHEET_PIXELS);
        let share_of = |cell: IVec2| {
            ((cell - frame.area.min).as_vec2() / (frame.size * frame.stride).as_vec2())
                .to_array()
                .into()
        };
        let gap = rect.height() * (1.0 - SHEET_DEPTH) / (range.len() - 1).max(1) as f32;
        self.sheets.resize_with(range.len(), Cached::default);
        for (rank, layer) in range.enumerate() {
            let top = rect.bottom() - rect.height() * SHEET_DEPTH - gap * rank as f32;
            let place = |uv: Pos2| {
                pos2(
                    rect.left()
                        + 26.0
                        + (rect.width() - 26.0) * (0.66 * uv.x + 0.34 * (1.0 - uv.y)),
                    top + rect.height() * SHEET_DEPTH * uv.y,
                )
            };
            let outline = |uv: Rect| {
                vec![
                    place(uv.left_top()),
                    place(uv.right_top()),
                    place(uv.right_bottom()),
                    place(uv.left_bottom()),
                ]
            };
            let texture = self.sheets[rank].get(
                ui.ctx(),
                (layers.identity(), layers.held_under(cells), layer, cells),
                || {
                    let mut map = HeightMap::new(cells, SHEET_PIXELS);
                    map.add(layers, layer as i32..=layer as i32);
                    pictures::heights(
                        &map,
                        [
                            layers.height(layer) - 2.0 * world.settings().spacing,
                            layers.height(layer),
                        ],
                        Color32::TRANSPARENT,
                    )
                },
            );
            let uv_of = |take: &ReplayedShot| {
                let corners =
                    [take.tile, take.tile + 1].map(|tile| share_of(tile * layers.grid.tile_cells));
                Rect::from_min_max(corners[0], corners[1]).intersect(WHOLE_TEXTURE)
            };
            let landed = taken.map(|taken| {
                taken
                    .iter()
                    .filter(|take| take.layer as usize == layer && take.from_above)
                    .map(uv_of)
                    .collect()
            });
            let tint = if layer == lit {
                Color32::WHITE
            } else {
                Color32::WHITE.gamma_multiply(if layer < lit { 0.55 } else { 0.4 })
            };
            painter.add(sheet(texture, &landed.unwrap_or(vec![WHOLE_TEXTURE]), tint, place));
            let (edge, width) = if layer == lit {
                (palette::PUSH, 1.5)
            } else {
                (Color32::from_white_alpha(22), 1.0)
            };
            painter.add(egui::Shape::closed_line(outline(WHOLE_TEXTURE), (width, edge)));
            if layer == lit || gap > 11.0 {
                let colour = if layer == lit { palette::PUSH } else { Color32::GRAY };
                painter.text(
                    place(pos2(0.0, 1.0)) - vec2(5.0, 0.0),
                    Align2::RIGHT_CENTER,
                    layer.to_string(),
                    FontId::proportional(11.0),
                    colour,
                );
            }
            match taken.and_then(<[ReplayedShot]>::last) {
                _ if layer != lit => {}
                Some(take) => {
                    _ = painter.add(egui::Shape::convex_polygon(
                        outline(uv_of(take)),
                        palette::PUSH.gamma_multiply(0.35),
                        (1.0, palette::PUSH),
                    ))
                }
                None => {
                    _ = painter.circle_filled(
                        place(share_of(cell_under(layers, world.feet()))),
                        3.0,
                        palette::BODY,
                    )
                }
            }
        }
    }
}

fn cell_under(layers: &Layers, point: DVec3) -> IVec2 {
    layers.grid.cell_of(point.xz())
}

fn sheet(
    texture: egui::TextureId,
    parts: &[Rect],
    color: Color32,
    place: impl Fn(Pos2) -> Pos2,
) -> egui::Mesh {
    let mut mesh = egui::Mesh::with_texture(texture);
    for part in parts {
        let first = mesh.vertices.len() as u32;
        let corners = [part.left_top(), part.right_top(), part.right_bottom(), part.left_bottom()];
        mesh.vertices.extend(corners.map(|uv| Vertex { pos: place(uv), uv, color }));
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
    mesh
}
