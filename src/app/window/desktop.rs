//! The window on the desktop: its size, the scale of what egui draws in it, and its icon.

use glam::{UVec2, Vec2};
use winit::window::{Icon, WindowAttributes};

/// In points.
const USUAL_SIZE: UVec2 = UVec2::new(1280, 720);
/// A remembered size that is smaller than this is ignored.
const LEAST_SIZE: UVec2 = UVec2::new(320, 200);
/// What the title bar and the desktop's own bars take of a screen.
const DESKTOP_TRIM: UVec2 = UVec2::new(0, 80);
/// No driver is asked for a larger window.
const MOST_SIZE: UVec2 = UVec2::splat(8192);
/// The panel and the cards are laid out for this many points at least, and at most.
const LAYOUT_SIZE: Vec2 = Vec2::new(1000.0, 520.0);
const LARGEST_LAYOUT: Vec2 = Vec2::new(1920.0, 1080.0);

/// The size to open with, on a screen of this many points if that is known.
pub fn opening_size(remembered: Option<[u32; 2]>, screen: Option<UVec2>) -> UVec2 {
    let wanted = remembered.map(UVec2::from).filter(|size| size.cmpge(LEAST_SIZE).all());
    let room = screen.map_or(MOST_SIZE, |screen| screen.saturating_sub(DESKTOP_TRIM));
    wanted.unwrap_or(USUAL_SIZE).min(room.max(LEAST_SIZE))
}

/// The pixels in one of egui's points. This is the desktop's `scale`, reduced if the layout would not
/// fit. Text gets no smaller than at a scale of 1, and grows in a very large window.
pub fn pixels_per_point(pixels: UVec2, scale: f32) -> f32 {
    let filling = |points: Vec2| (pixels.as_vec2() / points).min_element();
    filling(LAYOUT_SIZE).max(1.0).min(scale).max(filling(LARGEST_LAYOUT))
}

/// The window's title and icon, and the name by which a desktop finds `zwalk.desktop` for it.
pub fn identity() -> WindowAttributes {
    let icon = image::load_from_memory(include_bytes!("../../../assets/zwalk.png")).ok();
    let icon =
        icon.and_then(|it| Icon::from_rgba(it.to_rgba8().into_raw(), it.width(), it.height()).ok());
    let attributes = WindowAttributes::default().with_title("zwalk").with_window_icon(icon);
    #[cfg(target_os = "linux")]
    let attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(
        attributes, "zwalk", "zwalk",
    );
    attributes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_opens_within_the_screen_and_lays_out_within_the_window() {
        assert_eq!(opening_size(None, Some(UVec2::new(1280, 720))), UVec2::new(1280, 640));
        assert_eq!(opening_size(Some([900, 700]), None), UVec2::new(900, 700));
        assert_eq!(opening_size(Some([800, 1]), None), USUAL_SIZE);
        assert_eq!(pixels_per_point(UVec2::new(2048, 1200), 2.0), 2.0);
        assert_eq!(pixels_per_point(UVec2::new(1500, 1200), 2.0), 1.5);
        assert_eq!(pixels_per_point(UVec2::new(640, 480), 2.0), 1.0);
        assert_eq!(pixels_per_point(UVec2::new(3840, 2160), 1.0), 2.0);
    }
}
