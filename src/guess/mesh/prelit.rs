//! Recognising scans, and scenes whose light is baked into their colours, where the file does not say so.

use std::ops::Range;

use glam::Vec2;

use crate::formats::Model;
use crate::formats::{Material, Triangle, names};
use crate::geometry::area_normal;

const BAKED_WORDS: [&str; 4] = ["bake", "baked", "lightmap", "lightmapped"];
/// A material with fewer triangles is too little to judge by.
const LEAST_TRIANGLES: usize = 1000;
/// In an atlas, each texel is used for only one place. The triangles then cover this share of the image.
const ATLAS_USE: Range<f32> = 0.25..1.02;
/// The share of a scene's area that atlases must cover. A few props with atlases of their own do not make a scan.
const ATLAS_SHARE: f64 = 0.9;

/// How the triangles of one material use it.
#[derive(Clone, Default)]
struct Usage {
    triangles: usize,
    area: f64,
    /// Triangles whose corners differ in colour.
    graded: usize,
    image_area: f32,
    repeats: bool,
}

impl Usage {
    fn add(&mut self, triangle: &Triangle) {
        let [a, b, c] = triangle.attributes.map(|own| own.uv);
        self.triangles += 1;
        self.area += area_normal(&triangle.corners).length();
        self.graded += usize::from(
            triangle.attributes.iter().any(|own| own.colour != triangle.attributes[0].colour),
        );
        self.image_area += (b - a).perp_dot(c - a).abs() / 2.0;
        self.repeats |= ![a, b, c].iter().all(|uv| uv.abs_diff_eq(Vec2::splat(0.5), 0.51));
    }

    fn is_atlas(&self, material: &Material) -> bool {
        material.image.is_some()
            && !material.awaits_light
            && self.triangles >= LEAST_TRIANGLES
            && !self.repeats
            && ATLAS_USE.contains(&self.image_area)
    }

    /// Paint gives a face one colour, but baked light varies across it.
    fn is_graded(&self, material: &Material) -> bool {
        material.image.is_none()
            && !material.lacks_image
            && self.triangles >= LEAST_TRIANGLES
            && self.graded * 2 > self.triangles
    }
}

pub fn recognise(level: &mut Model) {
    // A scene that brings lamps expects to be lit.
    if !level.lights.is_empty() || level.daylight.is_some() {
        return;
    }
    if level.materials.iter().all(|it| it.image.is_none()) && !level.still().is_coloured() {
        return;
    }
    let mut usages = vec![Usage::default(); level.materials.len()];
    for triangle in level.still().iter() {
        triangle.surface.material.inspect(|&material| usages[material as usize].add(&triangle));
    }
    let atlases = usages.iter().zip(&level.materials).filter(|pair| pair.0.is_atlas(pair.1));
    let all_atlases = atlases.map(|pair| pair.0.area).sum::<f64>()
        > ATLAS_SHARE * usages.iter().map(|usage| usage.area).sum::<f64>();
    for (material, usage) in level.materials.iter_mut().zip(usages) {
        let named = names::words(&material.name).iter().any(|word| BAKED_WORDS.contains(&&**word));
        material.prelit |= usage.is_graded(material)
            || (material.image.is_some() && (all_atlases || named) && !usage.repeats);
    }
}
