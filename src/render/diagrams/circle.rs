//! The collision circle, magnified.

use egui::{Color32, Rect, Sense, Ui, Vec2};
use glam::Vec3Swizzles;

use super::{arrow, canvas, legend, to_egui};
use crate::render::palette;
use crate::stream::World;
use crate::walk::circle::{Circle, anti_vector};

/// Cells shown beyond the rim.
const MARGIN: f32 = 5.0;
/// At most this many anti-vectors are drawn along the array's side.
const ARROWS_ACROSS: u32 = 8;
/// The wish is drawn this share of the radius long, and the push in proportion.
const WISH_LENGTH: f32 = 0.9;

pub fn show(ui: &mut Ui, world: &mut World, size: Vec2) {
    let (response, painter) = canvas(ui, size, Sense::hover());
    let (settings, middle) = (*world.settings(), response.rect.center());
    let (centre, radius) = (world.feet().xz() / settings.cell, (settings.krug_w - 1) as f32 / 2.0);
    let cell = size.y / 2.0 / (radius + MARGIN);
    let square = |offset: glam::Vec2| {
        Rect::from_center_size(middle + to_egui(offset) * cell, Vec2::splat(cell * 0.88))
    };
    let circle = Circle::new(settings.krug_w);
    let laid = || {
        circle
            .laid_at(centre)
            .map(|(at, anti)| (at, (at.as_dvec2() + 0.5 - centre).as_vec2(), anti))
    };
    laid().for_each(|(_, offset, _)| {
        _ = painter.rect_filled(square(offset), 0.0, palette::FLOOR.gamma_multiply(0.16))
    });
    let every = settings.krug_w.div_ceil(ARROWS_ACROSS) as i32;
    for (_, offset, anti) in laid().filter(|entry| entry.0 % every == glam::IVec2::ZERO) {
        arrow(
            &painter,
            square(offset).center(),
            to_egui(anti) * cell * every as f32 / radius,
            1.0,
            palette::FLOOR,
        );
    }
    let (wish, push) = (
        (world.game.wished() / settings.cell).as_vec2(),
        (world.game.push() / settings.cell).as_vec2(),
    );
    for offset in world.blocking_cells(f64::from(size.length() / 2.0 / cell) * settings.cell) {
        painter.rect_filled(square(offset), 0.0, palette::BLOCKING);
        // Where the wish would have taken the circle, this cell is inside it.
        let anti = anti_vector(offset - wish, radius);
        if anti != glam::Vec2::ZERO {
            arrow(&painter, square(offset).center(), to_egui(anti) * cell, 1.2, Color32::WHITE);
        }
    }
    painter.circle_stroke(middle, radius * cell, (1.5, palette::BODY));
    if wish != glam::Vec2::ZERO {
        let scale = WISH_LENGTH * radius * cell / wish.length();
        arrow(&painter, middle, to_egui(wish) * scale, 2.5, palette::BODY);
        arrow(&painter, middle + to_egui(wish) * scale, to_egui(push) * scale, 3.0, palette::PUSH);
    }
    legend(
        ui,
        &[
            (palette::FLOOR, "cells and anti-vectors"),
            (palette::BLOCKING, "blocks"),
            (palette::BODY, "wish"),
            (palette::PUSH, "push"),
        ],
    );
    ui.label("Each cell holds an anti-vector: the shortest move off an obstacle there. The cells that block add theirs up, and the sum pushes the wish back. Walk into a wall to see it.");
}
