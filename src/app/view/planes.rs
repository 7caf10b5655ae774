//! The layers as planes through the level, shown while the spacing changes.

use glam::{DVec3, Vec3Swizzles};

use crate::layers::grid::to_metres;
use crate::render::camera::View;
use crate::render::palette::{self, paint};
use crate::render::sketch::Sketch;
use crate::stream::World;

/// In body heights: how far a plane reaches to each side, ahead and back from the body, and how far
/// above the feet planes are drawn.
const ASIDE: f64 = 1.5;
const AHEAD: f64 = 2.2;
const BACK: f64 = 0.35;
const ABOVE: f64 = 3.5;
/// Filled planes are at least this many body heights apart, and the planes between them are only
/// outlined. Filling them all would hide the level, and be slow on software OpenGL.
const FILLED_GAP: f64 = 0.33;

pub struct Plane {
    pub layer: usize,
    pub is_current: bool,
    /// A plane that is not filled is only outlined, and has no name.
    pub is_filled: bool,
    /// Where its name goes.
    pub label: DVec3,
    corners: [DVec3; 4],
}

/// The planes of the layers that were last asked for, from the one under the feet upwards.
pub fn around(world: &World, feet: DVec3, view: &View) -> impl Iterator<Item = Plane> {
    let (layers, height) = (world.newest_layers(), world.settings().height);
    let current = layers.find_good_layer(feet.y + world.settings().step);
    let ahead = view.forward.xz().normalize_or_zero() * height;
    let corners = [(-ASIDE, -BACK), (-ASIDE, AHEAD), (ASIDE, AHEAD), (ASIDE, -BACK)]
        .map(|(right, on)| feet.xz() + ahead * on + ahead.perp() * right);
    let shown = layers.find_good_layer(feet.y)
        ..=layers.find_good_layer(feet.y + ABOVE * height).max(current);
    let every = (FILLED_GAP * height / to_metres(layers.grid.spacing)).ceil() as usize;
    shown.map(move |layer| {
        let corners = corners.map(|corner| corner.extend(layers.height(layer)).xzy());
        let (is_current, is_filled) = (layer == current, layer.abs_diff(current) % every == 0);
        Plane { layer, is_current, is_filled, label: corners[0].lerp(corners[3], 0.4), corners }
    })
}

pub fn draw(world: &World, feet: DVec3, view: &View, opacity: f32, sketch: &mut Sketch) {
    for Plane { is_current, is_filled, corners, .. } in around(world, feet, view) {
        let (colour, fill, rim) = if is_current {
            (palette::PUSH, 0.4, 1.0)
        } else {
            (palette::FLOOR, 0.33, if is_filled { 1.0 } else { 0.5 })
        };
        if is_filled {
            sketch.polygon(&corners, paint(colour, fill * opacity));
        }
        (0..4).for_each(|side| {
            sketch.line(corners[side], corners[(side + 1) % 4], paint(colour, rim * opacity))
        });
    }
}
