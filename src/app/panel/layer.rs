//! The browser of layers, places as text, and what the layers cost.

use egui::{Color32, Rect, Sense, Ui, Vec2, vec2};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::style::{Lengths, Orders, copy_button, from_right};
use crate::app::command::{Command, Relocation};
use crate::app::diagrams::fixed;
use crate::app::diagrams::{Cached, WHOLE_TEXTURE, canvas, legend, to_egui};
use crate::app::spawn::spawn_text;
use crate::layers::grid::Area;
use crate::layers::height_map::HeightMap;
use crate::level::Level;
use crate::level::units::{FileUnits, rounded};
use crate::render::{palette, pictures};
use crate::stream::{World, megabytes};

/// The picture's height, in points, and its most pixels along a side.
const PICTURE_HEIGHT: f32 = 150.0;
const PICTURE_PIXELS: i32 = 512;
/// Tiles on each side of the body's that the picture and the map of tiles show.
const PICTURE_TILES: i32 = 3;
const MAP_TILES: i32 = 26;
/// Heights are coloured from this many spacings under the layer.
const SPACINGS_SHOWN: f64 = 1.8;

#[derive(Default)]
pub struct LayerView {
    /// The layer that is shown in place of the current one.
    browsed: Option<usize>,
    raw: bool,
    picture: Cached<(u64, usize, usize, bool, Area)>,
}

impl LayerView {
    pub fn show(&mut self, ui: &mut Ui, world: &World, orders: &mut Orders) {
        let (layers, current) = (world.layers(), world.layer());
        let mut shown = self.browsed.unwrap_or(current).min(layers.count() - 1);
        let click = self.show_picture(ui, world, shown).map(|place| floor_at(world, shown, place));
        orders.0.extend(click.map(|feet| Command::Move(Relocation::Near(feet))));
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = 70.0;
            let browse = ui
                .add(egui::Slider::new(&mut shown, 0..=layers.count() - 1))
                .on_hover_text("Which layer to show.");
            let mut follow = self.browsed.is_none() && !browse.changed();
            browse.labelled_by(
                ui.checkbox(&mut follow, "Current").on_hover_text("Show the current layer.").id,
            );
            self.browsed = (!follow).then_some(shown);
            ui.checkbox(&mut self.raw, "This one alone")
                .on_hover_text("Without the lower layers that show through its gaps.");
        });
    }

    /// Returns the place that was clicked.
    fn show_picture(&mut self, ui: &mut Ui, world: &World, layer: usize) -> Option<DVec2> {
        let (response, painter) =
            canvas(ui, vec2(ui.available_width(), PICTURE_HEIGHT), Sense::click());
        let (layers, grid) = (world.layers(), world.layers().grid);
        let cells = grid
            .cells_of(Area::around(grid.tile_of(world.feet()), PICTURE_TILES))
            .within(grid.cells);
        if cells.count() == 0 {
            return None;
        }
        let mut map = HeightMap::new(cells, PICTURE_PIXELS);
        let (corner, size) =
            (map.area.min.as_dvec2() * grid.cell, (map.size * map.stride).as_dvec2() * grid.cell);
        let texture = self.picture.get(
            ui.ctx(),
            (layers.identity(), layers.held_under(cells), layer, self.raw, cells),
            || {
                map.add(layers, if self.raw { layer as i32 } else { 0 }..=layer as i32);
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
        let place = fit(response.rect, corner, size);
        painter.image(
            texture,
            Rect::from_min_max(place(corner), place(corner + size)),
            WHOLE_TEXTURE,
            Color32::WHITE,
        );
        painter.circle(place(world.feet().xz()), 3.0, palette::PUSH, (1.0, Color32::BLACK));
        painter.text(
            response.rect.left_top() + vec2(4.0, 2.0),
            egui::Align2::LEFT_TOP,
            layer.to_string(),
            egui::FontId::proportional(13.0),
            Color32::WHITE,
        );
        let click = response.interact_pointer_pos().filter(|_| response.clicked());
        response.on_hover_text("Click to go there.");
        let share = (click? - place(corner)) / (place(corner + size) - place(corner));
        Some(corner + size * DVec2::new(share.x.into(), share.y.into()))
    }
}

/// The surface that a layer shows at a place; where it shows none, the place at the height of the feet.
pub fn floor_at(world: &World, layer: usize, place: DVec2) -> DVec3 {
    let height = world.layers().surface_height(layer, place.x, place.y);
    place.extend(height.unwrap_or(world.feet().y)).xzy()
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

/// Takes points of the floor to the screen, so that `size` from `corner` fills as much of `rect` as it can.
fn fit(rect: Rect, corner: DVec2, size: DVec2) -> impl Fn(DVec2) -> egui::Pos2 {
    let scale = (rect.size() / to_egui(size.as_vec2())).min_elem();
    move |at| rect.center() + to_egui((at - corner - size / 2.0).as_vec2()) * scale
}

/// The time and the memory, and which tiles are held.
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
        format!("{held} of {tiles} tiles are captured, each {:.1} m square:", grid.tile_size()),
    ];
    lines.into_iter().for_each(|line| {
        _ = ui.add(egui::Label::new(egui::RichText::new(line).small()).truncate())
    });
    let (response, painter) =
        canvas(ui, vec2(ui.available_width(), PICTURE_HEIGHT), Sense::hover());
    let tiles = Area::around(grid.tile_of(world.feet()), MAP_TILES).within(grid.tiles());
    let place =
        fit(response.rect, tiles.min.as_dvec2(), tiles.size().max(glam::IVec2::ONE).as_dvec2());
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
