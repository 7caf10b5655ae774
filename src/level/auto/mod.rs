//! Choosing how to open a scene.

use glam::Vec3Swizzles;

use super::{Format, Level, Up};

/// A level narrower or wider than this, in metres, was probably not modelled at the scale in use.
const PLAUSIBLE_SIZE: std::ops::Range<f64> = 2.5..1500.0;

#[derive(Clone, Debug, Default)]
pub struct Suggestion {
    pub scale: f64,
    pub up: Up,
    pub why: String,
}

pub fn size_hint(level: &Level) -> Option<String> {
    let size = level.bounds.size();
    let across = size.xz().max_element();
    if !PLAUSIBLE_SIZE.contains(&across) {
        let scale =
            level.scale * 10_f64.powf((30.0 / size.max_element().max(1e-6)).log10().round());
        return Some(format!(
            "the level is {across:.2} m across; if that is wrong, try --scale {}",
            scale as f32
        ));
    }
    // A level that lies on its side is tall and shallow.
    let other = if level.up == Up::Y { "z" } else { "y" };
    (level.format != Format::Map && size.y > 4.0 * size.z && size.x > 4.0 * size.z && size.z > 0.0).then(|| {
        format!("the level is {:.1} m tall and only {:.1} m deep; if it lies on its side, try --up {other}", size.y, size.z)
    })
}
