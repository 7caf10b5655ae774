//! The top-down overlay: the current layer around the body.

use egui::{Color32, Painter, Pos2, Rect, Sense, Ui, Vec2};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Cached, WHOLE_TEXTURE, arrow, body, canvas, to_egui};
use crate::explore::Floor;
use crate::geometry::{Bounds, heading};
use crate::layers::block_of;
use crate::layers::grid::{Area, BLOCK};
use crate::layers::height_map::HeightMap;
use crate::render::{palette, pictures};
use crate::stream::World;

/// The map's side where there is room, in points.
pub const SIDE: f32 = 216.0;
/// Cells from the body to the map's edge.
const CELLS_OUT: i32 = 124;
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

/// A painter that knows where on the screen the level's floor is.
struct MapPainter {
    painter: Painter,
    middle: Pos2,
    feet: DVec2,
    points_a_metre: f32,
}

impl MapPainter {
    fn place(&self, at: DVec2) -> Pos2 {
        self.middle + to_egui((at - self.feet).as_vec2()) * self.points_a_metre
    }

    fn floor_at(&self, place: Pos2) -> DVec2 {
        let offset = (place - self.middle) / self.points_a_metre;
        self.feet + DVec2::new(offset.x.into(), offset.y.into())
    }

    fn squares(&self, side: f64, squares: impl Iterator<Item = (DVec2, Color32)>) {
        let size = Vec2::splat(side as f32 * self.points_a_metre);
        let mut mesh = egui::Mesh::default();
        for (at, colour) in squares {
            mesh.add_colored_rect(Rect::from_center_size(self.place(at), size), colour);
        }
        self.painter.add(mesh);
    }
}

impl Map {
    /// Returns the place that was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        size: Vec2,
        world: &mut World,
        yaw: f64,
        findings: Option<&Findings>,
    ) -> Option<DVec2> {
        let (response, painter) = canvas(ui, size, Sense::click());
        let (feet, settings) = (world.feet(), *world.settings());
        let range = f64::from(CELLS_OUT) * settings.cell;
        let points_a_metre = size.max_elem() / 2.0 / range as f32;
        let plan =
            MapPainter { painter, middle: response.rect.center(), feet: feet.xz(), points_a_metre };
        let (texture, area) = self.picture(ui, world);
        let [min, max] =
            [area.min, area.max + 1].map(|at| plan.place(at.as_dvec2() * settings.cell));
        plan.painter.image(texture, Rect::from_min_max(min, max), WHOLE_TEXTURE, Color32::WHITE);
        let storey = Bounds::around(feet, DVec3::splat(range).with_y(settings.height));
        match findings {
            Some(findings) => draw_findings(&plan, findings, storey),
            None => draw_blocking(&plan, world),
        }
        draw_movers(&plan, world, storey);
        let radius = settings.width() as f32 / 2.0 * points_a_metre;
        body(&plan.painter, plan.middle, radius, world.is_box());
        let ahead = to_egui(heading(yaw).xz().as_vec2());
        arrow(&plan.painter, plan.middle, ahead * (radius + 9.0), 1.5, palette::BODY);
        if let Some(push) = world.game.push().as_vec2().try_normalize() {
            arrow(&plan.painter, plan.middle, to_egui(push) * PUSH_ARROW, 2.5, palette::PUSH);
        }
        let click = response.interact_pointer_pos().filter(|_| response.clicked());
        response.on_hover_text("Click to go there.");
        click.map(|place| plan.floor_at(place))
    }

    fn picture(&mut self, ui: &Ui, world: &World) -> (egui::TextureId, Area) {
        let (layers, layer) = (world.layers(), world.layer());
        let here = block_of(layers.grid.cell_of(world.feet().xz()));
        let area = Area::around(here, CELLS_OUT / BLOCK + 1).refined(BLOCK);
        let key = (layers.identity(), layers.held_under(area), layer, area);
        let texture = self.picture.get(ui.ctx(), key, || {
            let mut map = HeightMap::new(area, area.size().x);
            map.add(layers, 0..=layer as i32);
            let top = layers.height(layer);
            let bottom = top - SPACINGS_SHOWN * world.settings().spacing.max(1.0);
            pictures::heights(&map, [bottom, top], palette::VOID)
        });
        (texture, area)
    }
}

fn draw_findings(plan: &MapPainter, findings: &Findings, storey: Bounds) {
    let colour = |floor: &Floor| if floor.reached { palette::REACHED } else { palette::UNREACHED };
    let floors = findings.floors.iter().filter(|floor| storey.holds(floor.at));
    plan.squares(findings.pitch, floors.map(|floor| (floor.at.xz(), colour(floor))));
    for fall in findings.falls {
        plan.painter.circle_filled(plan.place(fall.xz()), 3.0, palette::FALL);
    }
}

fn draw_blocking(plan: &MapPainter, world: &mut World) {
    let (cell, radius) = (world.settings().cell, world.settings().width() / 2.0);
    let cells = world.blocking_cells(radius + BLOCKING_RANGE * cell).into_iter();
    let placed = cells.map(|offset| (plan.feet + offset.as_dvec2() * cell, palette::BLOCKING));
    plan.squares(cell * 1.6, placed);
}

fn draw_movers(plan: &MapPainter, world: &World, storey: Bounds) {
    let colour = palette::MOVER.gamma_multiply(0.85);
    for (_, part) in world.parts_in(storey) {
        let corners = world.stage.indexes[part.model].bounds().corners();
        let outline = [0, 1, 5, 4].map(|corner| plan.place(part.to_world(corners[corner]).xz()));
        if outline.iter().all(|corner| corner.is_finite()) {
            plan.painter.add(egui::Shape::convex_polygon(outline.into(), colour, (2.0, colour)));
        }
    }
}

pub const REACH_LEGEND: [(Color32, &str); 3] = [
    (palette::REACHED, "reached"),
    (palette::UNREACHED, "not reached"),
    (palette::FALL, "way out"),
];

/// Every colour of the map, and of the marks on the level.
pub fn legend(with_findings: bool) -> Vec<(Color32, &'static str)> {
    let heights = [
        (palette::height(0.0), "low"),
        (palette::height(0.35), "middle"),
        (palette::height(0.95), "high"),
        (palette::VOID, "nothing"),
    ];
    let own: &[_] = if with_findings {
        &REACH_LEGEND
    } else {
        &[(palette::FLOOR, "floor"), (palette::BLOCKING, "blocks you")]
    };
    let always = [
        (palette::MOVER, "door or lift"),
        (palette::PUSH, "a wall's push"),
        (palette::BODY, "you"),
    ];
    [&heights, own, &always].concat()
}
