//! The collision circle, magnified; under a game's rules, its square.

use egui::{Color32, Rect, Sense, Ui};
use glam::{IVec2, Vec2, Vec3Swizzles};

use super::{arrow, body, canvas, legend, to_egui};
use crate::layers::grid::Area;
use crate::render::palette;
use crate::settings::Mode;
use crate::stream::World;
use crate::walk::classic::anti_vector;

/// Cells shown beyond the rim.
const MARGIN: f32 = 5.0;
/// At most this many anti-vectors are drawn along the array's side.
const ARROWS_ACROSS: u32 = 8;
/// The wish is drawn this share of the radius long, and the push in proportion.
const WISH_LENGTH: f32 = 0.9;

const CLASSIC: &str = "Each cell holds an anti-vector: the shortest move off an obstacle there. The \
                       body moves first, then the cells that block add theirs up and push it back out.";
const SOLID: &str = "The body never enters a cell that blocks. On contact, those cells' anti-vectors add \
                     up to the wall's direction, and the part of the wish that points into it is cut off.";
const BOXED: &str = "Under game rules the array holds the game's square, and the cell follows KRUG_W. \
                     It stops at a cell that blocks, and the part of the wish that points into the wall is cut off.";

/// The shortest move that takes the body off an obstacle at `offset` from its centre, in cells.
fn way_off(offset: Vec2, radius: f32, is_box: bool) -> Vec2 {
    if !is_box {
        return anti_vector(offset, radius);
    }
    let axis = Vec2::AXES[offset.abs().max_position()];
    -axis * offset.signum() * (radius - offset.abs().max_element()).max(0.0)
}

pub fn show(ui: &mut Ui, world: &mut World, size: egui::Vec2) {
    let (response, painter) = canvas(ui, size, Sense::hover());
    let (settings, middle, is_box) = (*world.settings(), response.rect.center(), world.is_box());
    let radius = settings.cells_across() as f32 / 2.0;
    let cell = size.y / 2.0 / (radius + MARGIN);
    let place = |offset: Vec2| middle + to_egui(offset) * cell;
    let fill = |offset: Vec2, colour: Color32| {
        let square = Rect::from_center_size(place(offset), egui::Vec2::splat(cell * 0.88));
        painter.rect_filled(square, 0.0, colour);
    };
    let centre = world.feet().xz() / settings.cell;
    let every = settings.krug_w.div_ceil(ARROWS_ACROSS) as i32;
    for at in Area::around(centre.floor().as_ivec2(), radius as i32 + 1).iter() {
        let offset = (at.as_dvec2() + 0.5 - centre).as_vec2();
        let anti = way_off(offset, radius, is_box);
        if anti != Vec2::ZERO {
            fill(offset, palette::FLOOR.gamma_multiply(0.16));
        }
        if anti != Vec2::ZERO && at % every == IVec2::ZERO {
            let along = to_egui(anti) * cell * every as f32 / radius;
            arrow(&painter, place(offset), along, 1.0, palette::FLOOR);
        }
    }
    let [wish, push] =
        [world.game.wished(), world.game.push()].map(|metres| (metres / settings.cell).as_vec2());
    for offset in world.blocking_cells(f64::from(size.length() / 2.0 / cell) * settings.cell) {
        fill(offset, palette::BLOCKING);
        // Where the wish would have taken the body, this cell is inside it.
        let anti = way_off(offset - wish, radius, is_box);
        if anti != Vec2::ZERO {
            arrow(&painter, place(offset), to_egui(anti) * cell, 1.2, Color32::WHITE);
        }
    }
    body(&painter, middle, radius * cell, is_box);
    if wish != Vec2::ZERO {
        let scale = WISH_LENGTH * radius * cell / wish.length();
        arrow(&painter, middle, to_egui(wish) * scale, 2.5, palette::BODY);
        arrow(&painter, middle + to_egui(wish) * scale, to_egui(push) * scale, 3.0, palette::PUSH);
    }
    explain(ui, settings.mode, is_box);
}

fn explain(ui: &mut Ui, mode: Mode, is_box: bool) {
    let entries = [
        (palette::FLOOR, "cells and anti-vectors"),
        (palette::BLOCKING, "blocks"),
        (palette::BODY, "wish"),
        (palette::PUSH, "push"),
    ];
    legend(ui, &entries);
    let lesson = match mode {
        Mode::Classic => CLASSIC,
        Mode::Solid if is_box => BOXED,
        Mode::Solid => SOLID,
    };
    ui.label(format!("{lesson} Walk into a wall to see it."));
}
