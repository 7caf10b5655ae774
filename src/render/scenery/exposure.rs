//! Brightening a level that is dark as a whole. Games paint theirs so, for lamps that we do not have.

use glam::{DVec2, Vec2, Vec3};

use super::clay::is_grey;
use crate::formats::Triangle;
use crate::geometry::area_normal;
use crate::level::Level;

/// Brightening goes towards a gamma-encoded `mean`, by a factor of `most` at most.
#[derive(Clone, Copy)]
struct Aim {
    mean: f32,
    most: f32,
}

/// `IMAGES` is the aim for a map, and `SURFACES` for a mesh.
const IMAGES: Aim = Aim { mean: 0.5, most: 2.4 };
const SURFACES: Aim = Aim { mean: 0.45, most: 1.8 };
/// A scene that has only greys has most often kept a modelling program's default.
const BARE_SURFACES: Aim = Aim { mean: 0.8, most: 1.8 };
/// The most triangles that are looked at.
const MOST_SAMPLES: usize = 5000;

fn gain(mean: f32, aim: Aim) -> f32 {
    if mean > 0.0 { (aim.mean / mean).clamp(1.0, aim.most) } else { 1.0 }
}

/// From the linear brightness of each image.
pub fn of_images(brightnesses: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = brightnesses.len() as f32;
    gain(brightnesses.map(f32::sqrt).sum::<f32>() / count, IMAGES)
}

/// A mesh may use only one corner of a palette image, so the colours are sampled on its triangles.
pub fn of_surfaces(level: &Level) -> f32 {
    let triangles = level.still();
    let weighed =
        (0..triangles.len()).step_by(triangles.len() / MOST_SAMPLES + 1).filter_map(|number| {
            let triangle = &triangles.get(number);
            // Triangles are weighted by length and not by area, or a ground plane would outweigh the
            // whole scene.
            let weight = area_normal(&triangle.corners).length().sqrt();
            Some(DVec2::new(brightness(level, triangle)?.into(), 1.0) * weight)
        });
    let sum: DVec2 = weighed.sum();
    gain(
        (sum.x / sum.y) as f32,
        if level.materials.iter().all(is_grey) { BARE_SURFACES } else { SURFACES },
    )
}

/// `None` if no light falls on it.
fn brightness(level: &Level, triangle: &Triangle) -> Option<f32> {
    let material = Some(&level.materials[triangle.surface.material? as usize])
        .filter(|it| it.takes_light())?;
    let channels = |[r, g, b, _]: [u8; 4]| Vec3::from([r, g, b].map(f32::from)) / 255.0;
    let texel = material.image.as_ref().and_then(|image| {
        let place = (triangle.attributes.iter().map(|own| own.uv).sum::<Vec2>() / 3.0).fract_gl();
        let at = (place * Vec2::new(image.width() as f32, image.height() as f32)).as_uvec2();
        image.get_pixel_checked(at.x, at.y).map(|pixel| channels(pixel.0))
    });
    let colour = material.tint.truncate()
        * texel.unwrap_or(Vec3::ONE)
        * channels(triangle.attributes[0].colour);
    Some(colour.max_element())
}
