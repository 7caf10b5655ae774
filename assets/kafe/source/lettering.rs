//! Text on the sign and the menu, set in egui's own typeface.

use glam::{Vec2, Vec3};
use image::RgbImage;

/// Draws `text` with its top at `at`. `anchor` is 0 for its left end there, 0.5 for its middle, 1 for its right.
pub fn write(image: &mut RgbImage, text: &str, at: Vec2, anchor: f32, size: f32, colour: Vec3) {
    let context = egui::Context::default();
    let mut set = None;
    let mut output = context.run_ui(egui::RawInput::default(), |ui| {
        let font = egui::FontId::proportional(size);
        set = Some(ui.fonts_mut(|fonts| {
            (fonts.layout_no_wrap(text.into(), font, egui::Color32::WHITE), fonts.image())
        }));
    });
    output.textures_delta.clear();
    let (galley, atlas) = set.expect("the pass has run");
    for glyph in &galley.rows[0].glyphs {
        let corner =
            glyph.pos + glyph.uv_rect.offset + egui::vec2(at.x - galley.size().x * anchor, at.y);
        let (min, max) = (glyph.uv_rect.min.map(usize::from), glyph.uv_rect.max.map(usize::from));
        for (x, y) in (min[1]..max[1]).flat_map(|y| (min[0]..max[0]).map(move |x| (x, y))) {
            // Struck twice, a pixel apart, for a bolder face.
            for nudge in 0..2 {
                let place = (
                    corner.x as u32 + (x - min[0]) as u32 + nudge,
                    corner.y as u32 + (y - min[1]) as u32,
                );
                let Some(pixel) = image.get_pixel_mut_checked(place.0, place.1) else { continue };
                let mixed = Vec3::from(pixel.0.map(f32::from))
                    .lerp(colour, f32::from(atlas[(x, y)].a()) / 255.0);
                pixel.0 = mixed.to_array().map(|channel| channel as u8);
            }
        }
    }
}
