//! The top-down overlay: the current layer around the body.

use egui::{Rect, Sense, Ui, Vec2};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Cached, WHOLE_TEXTURE, arrow, canvas, legend, to_egui};
use crate::explore::Floor;
use crate::geometry::{Bounds, heading};
use crate::layers::block_of;
use crate::layers::grid::{Area, BLOCK};
use crate::layers::height_map::HeightMap;
use crate::render::{palette, pictures};
use crate::stream::World;

/// The map's side, in points.
pub const SIDE: f32 = 216.0;
/// Cells from the body to the map's edge.
const CELLS_OUT: i32 = 108;
/// Blocking cells are shown this many cells beyond the circle.
const BLOCKING_RANGE: f64 = 20.0;
/// Heights are coloured from this many spacings under the layer.
const SPACINGS_SHOWN: f64 = 1.5;
/// The length of the arrow for the push, in points.
const PUSH_ARROW: f32 = 26.0;

#[derive(Default)]
pub struct Map {
    picture: Cached<(u64, usize, usize, Area)>,
}

/// What a flood found near the body, and how many metres apart it was sampled.
pub struct Findings<'a> {
    pub floors: &'a [Floor],
    pub pitch: f64,
    pub falls: &'a [DVec3],
}

impl Map {
    /// Returns the floor that was clicked, which needs `findings`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        yaw: f64,
        findings: Option<Findings>,
    ) -> Option<DVec3> {
        ui.set_width(SIDE);
        ui.strong(format!("Layer {} from above", world.layer()));
        let (response, painter) = canvas(
            ui,
            Vec2::splat(SIDE),
            if findings.is_some() { Sense::click() } else { Sense::hover() },
        );
        let (feet, settings, middle) = (world.feet(), *world.settings(), response.rect.center());
        let cell = SIDE / 2.0 / CELLS_OUT as f32;
        let place =
            |at: DVec2| middle + to_egui(((at - feet.xz()) / settings.cell).as_vec2()) * cell;
        let (texture, area) = self.picture(ui, world);
        let corners =
            [area.min, area.max + 1].map(|corner| place(corner.as_dvec2() * settings.cell));
        painter.image(
            texture,
            Rect::from_min_max(corners[0], corners[1]),
            WHOLE_TEXTURE,
            egui::Color32::WHITE,
        );
        let storey = Bounds::around(
            feet,
            DVec3::splat(f64::from(CELLS_OUT) * settings.cell).with_y(settings.height),
        );
        let floors = || {
            findings
                .iter()
                .flat_map(|findings| findings.floors)
                .filter(|floor| storey.holds(floor.at))
        };
        if let Some(findings) = &findings {
            let size = Vec2::splat((findings.pitch / settings.cell) as f32 * cell);
            let mut mesh = egui::Mesh::default();
            for floor in floors() {
                mesh.add_colored_rect(
                    Rect::from_center_size(place(floor.at.xz()), size),
                    if floor.reached { palette::REACHED } else { palette::UNREACHED },
                );
            }
            painter.add(mesh);
            findings
                .falls
                .iter()
                .for_each(|fall| _ = painter.circle_filled(place(fall.xz()), 3.0, palette::FALL));
        }
        let mut blocking = egui::Mesh::default();
        for offset in world
            .blocking_cells(settings.width() / 2.0 + BLOCKING_RANGE * settings.cell)
            .into_iter()
            .filter(|_| findings.is_none())
        {
            blocking.add_colored_rect(
                Rect::from_center_size(middle + to_egui(offset) * cell, Vec2::splat(cell * 1.6)),
                palette::BLOCKING,
            );
        }
        painter.add(blocking);
        for (bounds, _) in world.parts_in(storey) {
            painter.rect_filled(
                Rect::from_min_max(place(bounds.min.xz()), place(bounds.max.xz())).expand(1.0),
                0.0,
                palette::MOVER.gamma_multiply(0.85),
            );
        }
        let radius = (settings.krug_w - 1) as f32 / 2.0 * cell;
        painter.circle_stroke(middle, radius, (1.5, palette::BODY));
        arrow(
            &painter,
            middle,
            to_egui(heading(yaw).xz().as_vec2()) * (radius + 9.0),
            1.5,
            palette::BODY,
        );
        if let Some(push) = world.game.push().as_vec2().try_normalize() {
            arrow(&painter, middle, to_egui(push) * PUSH_ARROW, 2.5, palette::PUSH);
        }
        legend(ui, if findings.is_some() { &REACH_LEGEND } else { &LEGEND });
        ui.small("Lighter is higher. The ring is the body.");
        let click = response.interact_pointer_pos().filter(|_| response.clicked())?;
        floors()
            .map(|floor| floor.at)
            .min_by(|a, b| place(a.xz()).distance(click).total_cmp(&place(b.xz()).distance(click)))
    }

    fn picture(&mut self, ui: &Ui, world: &World) -> (egui::TextureId, Area) {
        let (layers, layer) = (world.layers(), world.layer());
        let blocks =
            Area::around(block_of(layers.grid.cell_of(world.feet().xz())), CELLS_OUT / BLOCK + 1);
        let area = blocks.refined(BLOCK);
        let texture = self.picture.get(
            ui.ctx(),
            (layers.identity(), layers.held_under(area), layer, area),
            || {
                let mut map = HeightMap::new(area, area.size().x);
                map.add(layers, 0..=layer as i32);
                pictures::heights(
                    &map,
                    [
                        layers.height(layer) - SPACINGS_SHOWN * world.settings().spacing.max(1.0),
                        layers.height(layer),
                    ],
                    palette::VOID,
                )
            },
        );
        (texture, area)
    }
}

const LEGEND: [(egui::Color32, &str); 4] = [
    (palette::FLOOR, "floor"),
    (palette::BLOCKING, "blocks"),
    (palette::PUSH, "push"),
    (palette::MOVER, "moves"),
];
const REACH_LEGEND: [(egui::Color32, &str); 3] = [
    (palette::REACHED, "reached"),
    (palette::UNREACHED, "not reached"),
    (palette::FALL, "way out"),
];
