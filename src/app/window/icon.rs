//! The window's icon: the collision circle on three layers.

use egui::Color32;
use glam::Vec2;
use winit::window::Icon;

use crate::render::palette;

/// In pixels.
const SIDE: u32 = 64;

pub fn icon() -> Option<Icon> {
    let pixels = (0..SIDE * SIDE).map(|at| Vec2::new((at % SIDE) as f32, (at / SIDE) as f32));
    let colours = pixels.flat_map(|pixel| colour_at((pixel + 0.5) / SIDE as f32).to_array());
    Icon::from_rgba(colours.collect(), SIDE, SIDE).ok()
}

/// From 0 to 1 across the icon, and down it.
fn colour_at(place: Vec2) -> Color32 {
    if place.distance(Vec2::new(0.5, 0.27)) < 0.19 {
        return palette::PUSH;
    }
    let sheets = [(0.42, 0.7), (0.58, 0.5), (0.74, 0.3)];
    let is_on = |middle: f32| (place.x - 0.5).abs() + 2.0 * (place.y - middle).abs() < 0.48;
    let sheet = sheets.into_iter().find(|sheet| is_on(sheet.0));
    sheet.map_or(Color32::TRANSPARENT, |(_, height)| palette::height(height))
}
