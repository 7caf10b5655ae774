//! The overlays' colours: Okabe and Ito's set, which colour-blind readers can tell apart, and a
//! ramp for heights that grows steadily lighter.

use egui::Color32;
use glam::{Vec3, Vec4};

pub const FLOOR: Color32 = Color32::from_rgb(86, 180, 233);
pub const BLOCKING: Color32 = Color32::from_rgb(250, 110, 0);
pub const MOVER: Color32 = Color32::from_rgb(204, 121, 167);
pub const PUSH: Color32 = Color32::from_rgb(240, 228, 66);
pub const WISH: Color32 = Color32::from_rgb(60, 230, 170);
pub const BODY: Color32 = Color32::WHITE;
pub const REACHED: Color32 = Color32::from_rgb(0, 134, 208);
pub const UNREACHED: Color32 = Color32::from_rgb(230, 159, 0);
pub const ONE_WAY: Color32 = Color32::from_rgb(150, 100, 220);
pub const BEHIND_BARRIER: Color32 = Color32::from_rgb(240, 228, 66);
pub const BARRIER: Color32 = Color32::from_rgb(205, 45, 20);
pub const WALL: Color32 = Color32::from_gray(225);
pub const FURNITURE: Color32 = Color32::from_gray(105);
pub const FALL: Color32 = Color32::from_rgb(255, 90, 200);
pub const START: Color32 = Color32::from_rgb(0, 200, 140);
/// The colours of floor that was added to a scan, and of its samples that do not block.
pub const CLOSED: Color32 = START;
pub const DROPPED: Color32 = FALL;
pub const MONSTER: Color32 = Color32::from_rgb(235, 80, 30);
pub const WEAPON: Color32 = Color32::from_rgb(230, 159, 0);
pub const KEY: Color32 = PUSH;
pub const ITEM: Color32 = FLOOR;
pub const LOGIC: Color32 = MOVER;
pub const LAMP: Color32 = Color32::from_rgb(255, 244, 200);
pub const OTHER: Color32 = Color32::from_gray(170);
pub const TRIGGER: Color32 = UNREACHED;
pub const CLIP: Color32 = MOVER;
pub const ARROW: Color32 = Color32::from_rgb(120, 255, 190);
pub const VOID: Color32 = Color32::from_rgb(16, 18, 24);

const RAMP: [Vec3; 4] = [
    Vec3::new(28.0, 38.0, 78.0),
    Vec3::new(44.0, 96.0, 142.0),
    Vec3::new(112.0, 176.0, 200.0),
    Vec3::new(236.0, 244.0, 240.0),
];

/// From 0 for low to 1 for high.
pub fn height(share: f32) -> Color32 {
    let along = share.clamp(0.0, 0.9999) * (RAMP.len() - 1) as f32;
    let colour = RAMP[along as usize].lerp(RAMP[along as usize + 1], along.fract());
    Color32::from_rgb(colour.x as u8, colour.y as u8, colour.z as u8)
}

/// For a sketch.
pub fn paint(colour: Color32, opacity: f32) -> Vec4 {
    (Vec4::from(colour.to_array().map(f32::from)) / 255.0).with_w(opacity)
}
