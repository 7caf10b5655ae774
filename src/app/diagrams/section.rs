//! A side section through the body, along the way that the camera looks.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2};
use glam::Vec3Swizzles;

use super::{canvas, legend};
use crate::geometry::heading;
use crate::layers::grid::to_metres;
use crate::render::palette;
use crate::settings::Mode;
use crate::stream::World;

/// The section is `TALL` body heights high, or more if the layer is higher. `UNDERFOOT` is the share of
/// it under the feet.
const TALL: f64 = 2.6;
const UNDERFOOT: f64 = 0.27;
/// Layers closer than this many points are not numbered.
const LABEL_ROOM: f32 = 12.0;
/// What blocks is looked for up to this many cells away.
const FARTHEST: i32 = 256;
const INSIDE: Color32 = Color32::from_gray(95);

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
    let blocked = world.blocked_cells(&world.neighbourhood((cells / 3).min(FARTHEST)));
    let mut mesh = egui::Mesh::default();
    for ahead in (-cells..cells)
        .map(|half| f64::from(half) * grid.cell / 2.0)
        .filter(|&ahead| rect.x_range().contains(x_of(ahead)))
    {
        let cell = grid.cell_of((feet + heading(yaw) * ahead).xz());
        let across = x_of(ahead - grid.cell / 4.0)..=x_of(ahead + grid.cell / 4.0);
        let mut bar = |y: std::ops::RangeInclusive<f32>, colour| {
            mesh.add_colored_rect(Rect::from_x_y_ranges(across.clone(), y), colour)
        };
        // The heights that can stop the body: its own band in solid mode, and from the feet to the seen
        // surface in classic mode.
        let (low, high) = match settings.mode {
            Mode::Solid => (feet.y + settings.step, feet.y + world.height()),
            Mode::Classic => {
                let seen = layers.surface(current as i32, cell).map(|top| to_metres(top.height));
                let seen = seen.unwrap_or(layers.height(current));
                (seen.min(feet.y), seen.max(feet.y))
            }
        };
        if blocked.holds(cell) {
            bar(y_of(high)..=y_of(low), palette::BLOCKING.gamma_multiply(0.55));
        }
        for span in layers.spans(cell) {
            let [top, bottom] = [span.top.height, span.bottom].map(to_metres);
            let (inside, surface) = if blocked.holds(cell) && top >= low && bottom <= high {
                (palette::BLOCKING, palette::BLOCKING)
            } else {
                (INSIDE, if span.top.standable { palette::FLOOR } else { INSIDE })
            };
            bar(y_of(top)..=y_of(bottom), inside);
            bar(y_of(top) - 1.0..=y_of(top) + 1.0, surface);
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
    // The label of a very low step is lifted clear of the one for the feet.
    let (at_step, at_feet) = (body.bottom().min(y_of(feet.y) - 6.0), y_of(feet.y) + 7.0);
    for (name, y) in [("head", body.top()), ("step", at_step), ("feet", at_feet)] {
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
            (palette::FLOOR, "floor"),
            (palette::BLOCKING, "blocks you"),
            (palette::PUSH, "the layer in use"),
        ],
    );
    ui.label(match settings.mode {
        Mode::Solid => "The layer in use cuts through the body. Looking down from it finds the floor, and looking up the ceiling.",
        Mode::Classic => "Classic mode only looks down from the layer in use. Whatever it sees first hides all that is under it.",
    });
}
