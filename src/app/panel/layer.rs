//! The whole layer's picture, places as text, and what the layers cost.

use egui::{Color32, Rect, Sense, Ui, Vec2, vec2};
use glam::{DVec3, Vec3Swizzles};

use super::style::{Lengths, Orders, copy_button, from_right};
use crate::app::command::{Command, Relocation};
use crate::app::diagrams::sheet::{LayerSheet, fit};
use crate::app::diagrams::{arrow, canvas, fixed, legend, to_egui};
use crate::app::reach_overlay::Findings;
use crate::app::session::Session;
use crate::app::spawn::spawn_text;
use crate::geometry::heading;
use crate::layers::grid::Area;
use crate::level::Level;
use crate::level::units::{FileUnits, rounded};
use crate::render::palette;
use crate::render::pictures::LayerPicture;
use crate::render::storey::colour_of_floor;
use crate::stream::{World, megabytes};

/// The height of the map of tiles, in points.
const MAP_HEIGHT: f32 = 150.0;
const PICTURE_PIXELS: i32 = 512;
/// The picture and the map of tiles show this many tiles on each side of the body's tile.
const PICTURE_TILES: i32 = 12;
const MAP_TILES: i32 = 26;

#[derive(Default)]
pub struct LayerView {
    /// The layer that is shown in place of the current one.
    browsed: Option<usize>,
    alone: bool,
    sheet: LayerSheet,
}

impl LayerView {
    pub fn shown(&self, world: &World) -> usize {
        self.browsed.unwrap_or(world.layer()).min(world.layers().count() - 1)
    }

    /// Chooses which layer the picture shows.
    pub fn show_choice(&mut self, ui: &mut Ui, world: &World) {
        let mut shown = self.shown(world);
        ui.horizontal(|ui| {
            let slider = egui::Slider::new(&mut shown, 0..=world.layers().count() - 1);
            let browse = ui.add(slider).on_hover_text("Which layer the picture at the top shows.");
            let mut follow = self.browsed.is_none() && !browse.changed();
            browse.labelled_by(
                ui.checkbox(&mut follow, "Current").on_hover_text("Show the current layer.").id,
            );
            self.browsed = (!follow).then_some(shown);
        });
        ui.checkbox(&mut self.alone, "This one alone")
            .on_hover_text("Without the lower layers that show through its gaps.");
    }

    pub fn show_picture(
        &mut self,
        ui: &mut Ui,
        height: f32,
        session: &Session,
        orders: &mut Orders,
    ) {
        let (response, painter) =
            ui.allocate_painter(vec2(ui.available_width(), height), Sense::click());
        let (world, layers, grid) =
            (&session.world, session.world.layers(), session.world.layers().grid);
        let here = grid.tile_of(world.feet()).clamp(grid.tiles().min, grid.tiles().max);
        let cells = grid.cells_of(Area::around(here, PICTURE_TILES)).within(grid.cells);
        let (layer, place) = (self.shown(world), fit(response.rect, cells));
        let picture = LayerPicture { layer, cells, most_pixels: PICTURE_PIXELS, alone: self.alone };
        painter.add(self.sheet.get(ui.ctx(), layers, picture).mesh(cells, Color32::WHITE, &place));
        let of_point = |point: DVec3| place(point.xz() / grid.cell);
        if let Some(reach) = &session.tools.reach {
            paint_findings(&painter, &reach.findings(), world, of_point);
        }
        let (body, ahead) = (of_point(world.feet()), heading(session.follower.camera.yaw));
        arrow(&painter, body, to_egui(ahead.xz().as_vec2()) * 14.0, 1.5, palette::PUSH);
        painter.circle(body, 3.5, palette::PUSH, (1.0, Color32::BLACK));
        if let Some(click) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let offset = (click - body) / (of_point(world.feet() + DVec3::X) - body).x;
            let at = world.feet() + DVec3::new(offset.x.into(), 0.0, offset.y.into());
            let floor = layers.surface_height(layer, at.x, at.z).unwrap_or(at.y);
            orders.0.push(Command::Move(Relocation::Near(at.with_y(floor))));
        }
        response.on_hover_text("The whole layer from above. Lighter is higher. Click to go there.");
    }
}

/// The floor of the body's own storey, the ways out and the barriers.
fn paint_findings(
    painter: &egui::Painter,
    findings: &Findings,
    world: &World,
    place: impl Fn(DVec3) -> egui::Pos2,
) {
    let (feet, mut mesh) = (world.feet(), egui::Mesh::default());
    let size = place(feet + findings.pitch) - place(feet);
    for floor in findings.floors.iter().filter(|it| (it.at.y - feet.y).abs() < world.height()) {
        let colour = colour_of_floor(floor.access);
        mesh.add_colored_rect(Rect::from_center_size(place(floor.at), size), colour);
    }
    painter.add(mesh);
    findings
        .falls
        .iter()
        .for_each(|&fall| _ = painter.circle_filled(place(fall), 2.0, palette::FALL));
    for barrier in findings.barriers.iter().filter(|it| (it.pos.y - feet.y).abs() < world.height())
    {
        painter.circle(place(barrier.pos), 3.0, palette::BARRIER, (1.0, palette::BODY));
    }
}

/// A place in metres and as the file has it, each with a button that copies it.
pub fn show_place(ui: &mut Ui, name: &str, place: DVec3, level: &Level, lengths: Lengths) {
    let (units, metres) =
        (FileUnits::of(level), place.to_array().map(|it| fixed(it, 2)).join(", "));
    let own = units.place(place);
    let rows = match lengths.map_unit {
        Some(_) => vec![(format!("{name} at {own}"), own)],
        None if units.are_metres() => vec![(format!("{name} at {metres} m"), spawn_text(place))],
        None => vec![
            (format!("{name} at {metres} m"), spawn_text(place)),
            (format!("In the file: {own}"), own),
        ],
    };
    for (text, copied) in rows {
        ui.spacing_mut().interact_size.y = 0.0;
        ui.horizontal(|ui| {
            ui.small(text);
            from_right(ui, |ui| copy_button(ui, "Copy", &copied));
        });
    }
    ui.spacing_mut().interact_size.y = egui::style::Spacing::default().interact_size.y;
}

/// The time and the memory, and which tiles are held if the level is too large to hold them all.
pub fn show_costs(ui: &mut Ui, world: &World, frame_time: f64, renderer: &str) {
    let (layers, grid) = (world.layers(), world.layers().grid);
    let size = |bytes: usize| {
        if bytes < 1 << 20 {
            format!("{} kB", bytes.div_ceil(1 << 10))
        } else {
            format!("{} MB", rounded(megabytes(bytes), 1))
        }
    };
    let (held, tiles) = (layers.tiles().len(), grid.tiles().count());
    let lines = [
        format!("Capturing took {:.0} ms.", world.tiles.capture_time.as_secs_f64() * 1e3),
        format!(
            "The layers take {}, of {} allowed.",
            size(world.tiles.bytes()),
            size(world.tiles.budget)
        ),
        format!("A frame takes {:.0} ms on {renderer}.", frame_time * 1e3),
        format!("{held} of {tiles} tiles are captured, each {:.1} m square.", grid.tile_size()),
    ];
    lines.into_iter().for_each(|line| {
        _ = ui.add(egui::Label::new(egui::RichText::new(line).small()).truncate())
    });
    if world.tiles.is_small() {
        return;
    }
    let (response, painter) = canvas(ui, vec2(ui.available_width(), MAP_HEIGHT), Sense::hover());
    let tiles = Area::around(grid.tile_of(world.feet()), MAP_TILES).within(grid.tiles());
    let place = fit(response.rect, tiles);
    let kinds = [
        (palette::FLOOR, "captured"),
        (palette::height(0.2), "empty"),
        (Color32::from_gray(70), "not yet"),
    ];
    let mut mesh = egui::Mesh::default();
    for tile in tiles.iter() {
        let kind = layers.tiles().get(&tile).map_or(2, |tile| usize::from(tile.is_empty()));
        mesh.add_colored_rect(
            Rect::from_min_max(
                place(tile.as_dvec2()),
                place((tile + 1).as_dvec2()) - Vec2::splat(0.7),
            ),
            kinds[kind].0,
        );
    }
    painter.add(mesh);
    painter.circle(
        place(world.feet().xz() / grid.tile_size()),
        3.0,
        palette::PUSH,
        (1.0, Color32::BLACK),
    );
    legend(ui, &kinds);
}
