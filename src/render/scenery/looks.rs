//! What drawing and lighting need of a level's materials.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{U8Vec4, Vec3, Vec4, Vec4Swizzles};
use image::RgbaImage;
use rayon::prelude::*;

use super::{clay, exposure};
use crate::formats::Format;
use crate::formats::images::{GRID_TEXELS, Images, grid};
use crate::formats::material::DetailMap;
use crate::level::Level;

/// Pure white would burn out in the light, and show no shape.
const WHITEST: Vec3 = Vec3::new(0.86, 0.845, 0.82);

pub struct Appearance {
    /// Places among the images of the looks.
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

pub struct Looks {
    /// The first image is the grid.
    pub images: Vec<Mipmaps>,
    /// One for each material.
    pub materials: Vec<Appearance>,
}

/// The normal, roughness and occlusion maps of a level.
#[derive(Default)]
pub struct Details {
    /// An image that cannot be decoded is `None`.
    pub images: Vec<Option<Mipmaps>>,
    /// For each material, the places of its maps among the images.
    pub materials: Vec<[Option<usize>; 3]>,
}

impl Looks {
    /// Like `of`, but the level keeps only the mean colour of each image. So an image's memory is free
    /// as soon as OpenGL has its copy.
    pub fn take_from(level: &mut Level) -> Self {
        let looks = Self::of(level);
        for (material, look) in level.materials.iter_mut().zip(&looks.materials) {
            let mean = |image: usize| looks.images[image].last().cloned();
            material.image = material.image.take().and(mean(look.image));
            material.glow_image = look.glow_image.and_then(mean);
        }
        looks
    }

    pub fn of(level: &Level) -> Self {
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
        let glows: Vec<_> =
            materials.iter().map(|material| number_of(&material.glow_image)).collect();
        let images: Vec<_> = originals.into_par_iter().map(mipmaps).collect();
        let mean =
            |image: usize| images[image].last().map_or(Vec4::ONE, |least| linear(least[(0, 0)].0));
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
        Self { materials: looks.collect(), images }
    }
}

impl Details {
    pub fn of(level: &Level) -> Self {
        let (mut files, mut numbers) = (Vec::new(), HashMap::new());
        let materials = Vec::from_iter(level.materials.iter().map(|material| {
            material.details.each_ref().map(|map| {
                let DetailMap { file, .. } = map.as_ref()?;
                Some(*numbers.entry(file.as_ptr()).or_insert_with(|| {
                    files.push(&file[..]);
                    files.len() - 1
                }))
            })
        }));
        let images = Images::default().decode_all(&files).into_par_iter();
        Self { images: images.map(|image| image.ok().map(mipmaps)).collect(), materials }
    }
}

/// Squaring is near enough to the gamma curve for averaging, and much faster.
fn linear(pixel: [u8; 4]) -> Vec4 {
    let value = U8Vec4::from(pixel).as_vec4() * (1.0 / 255.0);
    value * value.with_w(1.0)
}

/// An image, and then each half of the last down to one texel.
pub type Mipmaps = Vec<Arc<RgbaImage>>;

fn mipmaps(image: Arc<RgbaImage>) -> Mipmaps {
    let halve = |larger: &Arc<RgbaImage>| {
        let (width, height) = Some(larger.dimensions()).filter(|&size| size != (1, 1))?;
        let mut half = RgbaImage::new((width / 2).max(1), (height / 2).max(1));
        let (texels, [width, height]) =
            (larger.as_chunks().0, [width, height].map(|it| it as usize));
        for (y, row) in half.rows_mut().enumerate() {
            let [upper, lower] = [2 * y, (2 * y + 1).min(height - 1)]
                .map(|y| texels[y * width..][..width].chunks(2));
            for (pixel, (upper, lower)) in row.zip(upper.zip(lower)) {
                let sum = |pair: &[[u8; 4]]| linear(pair[0]) + linear(pair[pair.len() - 1]);
                let mean = (sum(upper) + sum(lower)) / 4.0;
                pixel.0 = (mean.map(f32::sqrt).with_w(mean.w) * 255.0 + 0.5).as_u8vec4().into();
            }
        }
        Some(Arc::new(half))
    };
    std::iter::successors(Some(image), halve).collect()
}
