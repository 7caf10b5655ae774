//! A side section through the body, along the way that the camera looks.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2};
use glam::{DVec3, Vec3Swizzles};

use super::{canvas, legend};
use crate::geometry::heading;
use crate::layers::grid::to_metres;
use crate::render::palette;
use crate::settings::Mode;
use crate::stream::World;

/// The section's height, in body heights, unless the layer is higher; and the share of it that is under the feet.
const TALL: f64 = 2.6;
const UNDERFOOT: f64 = 0.27;
/// Layers closer than this many points are not numbered.
const LABEL_ROOM: f32 = 12.0;

pub fn show(ui: &mut Ui, world: &World, yaw: f64, size: egui::Vec2) {
    let (response, painter) = canvas(ui, size, Sense::hover());
    let (rect, feet, settings, layers) =
        (response.rect, world.feet(), world.settings(), world.layers());
    let to_layer = layers.height(world.layer()) - feet.y + settings.height / 2.0;
    let tall = (TALL * settings.height).max(to_layer / (1.0 - UNDERFOOT));
    let scale = f64::from(rect.height()) / tall;
    let x_of = |ahead: f64| rect.left() + rect.width() * 0.4 + (ahead * scale) as f32;
    let y_of = |height: f64| {
        rect.bottom() - rect.height() * UNDERFOOT as f32 - ((height - feet.y) * scale) as f32
    };
    let (current, font, grid) = (world.layer(), FontId::proportional(11.0), layers.grid);
    let slab = y_of(layers.height(current))..=y_of(layers.height(current) - settings.spacing);
    painter.rect_filled(
        Rect::from_x_y_ranges(rect.x_range(), slab),
        0.0,
        palette::PUSH.gamma_multiply(0.1),
    );
    let cells = (f64::from(rect.width()) / scale / grid.cell * 2.0) as i32;
    let mut mesh = egui::Mesh::default();
    for ahead in (-cells..cells)
        .map(|half| f64::from(half) * grid.cell / 2.0)
        .filter(|&ahead| rect.x_range().contains(x_of(ahead)))
    {
        let at: DVec3 = feet + heading(yaw) * ahead;
        for span in layers.spans(grid.cell_of(at.xz())) {
            let (top, bottom) = (y_of(to_metres(span.top.height)), y_of(to_metres(span.bottom)));
            let across = x_of(ahead - grid.cell / 2.0)..=x_of(ahead + grid.cell / 2.0);
            let mut bar = |y: std::ops::RangeInclusive<f32>, colour| {
                mesh.add_colored_rect(Rect::from_x_y_ranges(across.clone(), y), colour)
            };
            bar(
                top..=bottom,
                if span.top.standable { Color32::from_gray(62) } else { palette::BLOCKING },
            );
            bar(bottom - 1.0..=bottom + 0.5, palette::BLOCKING);
            bar(
                top - 1.0..=top + 1.0,
                if span.top.standable { palette::FLOOR } else { palette::BLOCKING },
            );
        }
    }
    painter.add(mesh);
    let visible =
        layers.find_good_layer(feet.y - settings.height)..=layers.find_good_layer(feet.y + tall);
    for layer in visible {
        let (y, colour) = (
            y_of(layers.height(layer)),
            if layer == current { palette::PUSH } else { Color32::from_gray(130) },
        );
        painter.hline(rect.x_range(), y, (1.0, colour.gamma_multiply(0.8)));
        if layer == current || (settings.spacing * scale) as f32 > LABEL_ROOM {
            painter.text(
                pos2(rect.left() + 3.0, y),
                Align2::LEFT_BOTTOM,
                format!("layer {layer}"),
                font.clone(),
                colour,
            );
        }
    }
    let (radius, step) = (settings.width() / 2.0, feet.y + settings.step);
    let body = Rect::from_x_y_ranges(
        x_of(-radius)..=x_of(radius),
        y_of(feet.y + world.height())..=y_of(step),
    );
    painter.rect(
        body,
        0.0,
        Color32::from_white_alpha(30),
        (1.5, palette::BODY),
        egui::StrokeKind::Inside,
    );
    painter.vline(body.center().x, body.bottom()..=y_of(feet.y), (1.5, palette::BODY));
    for (name, y) in [("head", body.top()), ("step", body.bottom()), ("feet", y_of(feet.y) + 7.0)] {
        painter.text(
            pos2(body.right() + 4.0, y),
            Align2::LEFT_CENTER,
            name,
            font.clone(),
            palette::BODY,
        );
    }
    legend(
        ui,
        &[
            (palette::FLOOR, "can be stood on"),
            (palette::BLOCKING, "steep or overhead"),
            (palette::PUSH, "what the current layer sees"),
        ],
    );
    let why = if layers.height(current) > step {
        format!(
            "Layer {current}, at {} m, is the lowest that is more than a step above the feet.",
            super::fixed(layers.height(current), 2)
        )
    } else {
        "No layer is more than a step above the feet, so the top one is used.".into()
    };
    ui.label(match settings.mode {
        Mode::Solid => format!("{why} It cuts through the body: looking down from it finds the floor, and looking up the ceiling."),
        Mode::Classic => format!("{why} Classic mode only looks down from it, so a wall that reaches past it is not there."),
    });
}
