//! What drawing and lighting need of a level's materials.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec3, Vec4, Vec4Swizzles};
use image::{Rgba, RgbaImage};
use rayon::prelude::*;

use super::{clay, exposure};
use crate::formats::Format;
use crate::formats::images::{GRID_TEXELS, Images, grid};
use crate::formats::material::DetailMap;
use crate::level::Level;

/// Pure white would burn out in the light, and show no shape.
const WHITEST: Vec3 = Vec3::new(0.86, 0.845, 0.82);

pub struct Appearance {
    /// Places among the scenery's images.
    pub image: usize,
    pub glow_image: Option<usize>,
    /// What multiplies the image.
    pub tint: Vec4,
    /// The mean colour, in linear light.
    pub albedo: Vec3,
    /// The material is an untextured part of a mesh, and is drawn as on an architect's model.
    pub bare: bool,
    /// It is also given one tone as a floor, another as a wall and a third as a ceiling.
    pub toned: bool,
}

/// Each image with its mipmaps, the grid first, and each material's look.
pub fn looks_of(level: &Level) -> (Vec<Mipmaps>, Vec<Appearance>) {
    let (materials, is_map) = (&level.materials, level.format == Format::Map);
    let mut originals = vec![Arc::new(grid(2 * GRID_TEXELS, 2 * GRID_TEXELS))];
    let mut numbers = HashMap::new();
    let mut number_of = |image: &Option<Arc<RgbaImage>>| {
        let image = image.as_ref()?;
        Some(*numbers.entry(Arc::as_ptr(image)).or_insert_with(|| {
            originals.push(image.clone());
            originals.len() - 1
        }))
    };
    let bases: Vec<_> = materials.iter().map(|material| number_of(&material.image)).collect();
    let glows: Vec<_> = materials.iter().map(|material| number_of(&material.glow_image)).collect();
    let images: Vec<_> = originals.into_par_iter().map(mipmaps).collect();
    let mean = |image: usize| {
        images[image].last().map_or(Vec4::ONE, |least| linear(least.get_pixel(0, 0)))
    };
    let last_base = bases.iter().flatten().max().copied().unwrap_or(0);
    let brightnesses = (1..last_base + 1).map(|image| mean(image).xyz().max_element());
    let exposure =
        if is_map { exposure::of_images(brightnesses) } else { exposure::of_surfaces(level) };
    let all = materials.iter().zip(bases).zip(glows).zip(clay::toned(level));
    let looks = all.map(|(((material, base), glow_image), toned)| {
        let gain = if (is_map && base.is_none()) || material.prelit { 1.0 } else { exposure };
        let (image, tint) = (base.unwrap_or(0), material.tint * Vec3::splat(gain).extend(1.0));
        let bare = base.or(glow_image).is_none()
            && !is_map
            && material.details.iter().all(Option::is_none);
        let tint = if bare && !material.prelit { tint.min(WHITEST.extend(1.0)) } else { tint };
        let albedo = (mean(image) * tint * tint).xyz().min(Vec3::ONE);
        Appearance { image, glow_image, tint, albedo, bare, toned }
    });
    let looks = looks.collect();
    (images, looks)
}

/// Each material's detail maps with their mipmaps. Those that cannot be decoded are left out.
pub fn details_of(level: &Level, wanted: impl Fn() -> bool) -> Vec<[Option<Arc<Mipmaps>>; 3]> {
    let (mut images, mut decoded) = (Images::default(), HashMap::new());
    let mut decode = |map: &DetailMap| {
        let decode = || {
            wanted().then(|| images.decode(&map.file).ok())?.map(|image| Arc::new(mipmaps(image)))
        };
        decoded.entry(map.file.as_ptr()).or_insert_with(decode).clone()
    };
    level
        .materials
        .iter()
        .map(|material| material.details.each_ref().map(|map| decode(map.as_ref()?)))
        .collect()
}

/// Squaring is near enough to the gamma curve for averaging, and much faster.
fn linear(pixel: &Rgba<u8>) -> Vec4 {
    let value = Vec4::from(pixel.0.map(f32::from)) / 255.0;
    value * value.with_w(1.0)
}

/// An image, and then each half of the last down to one texel.
pub type Mipmaps = Vec<Arc<RgbaImage>>;

fn mipmaps(image: Arc<RgbaImage>) -> Mipmaps {
    let halve = |larger: &Arc<RgbaImage>| {
        let (width, height) = Some(larger.dimensions()).filter(|&size| size != (1, 1))?;
        Some(Arc::new(RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
            let texel = |(dx, dy): (u32, u32)| {
                linear(larger.get_pixel((2 * x + dx).min(width - 1), (2 * y + dy).min(height - 1)))
            };
            let mean = [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter().map(texel).sum::<Vec4>() / 4.0;
            let encoded = mean.map(f32::sqrt).with_w(mean.w) * 255.0 + 0.5;
            Rgba(encoded.to_array().map(|channel| channel as u8))
        })))
    };
    std::iter::successors(Some(image), halve).collect()
}
