//! An image's smaller copies.

use std::sync::Arc;

use glam::Vec4;
use image::{Rgba, RgbaImage};

/// Squaring is near enough to the gamma curve for averaging, and much faster.
pub fn linear(pixel: &Rgba<u8>) -> Vec4 {
    let value = Vec4::from(pixel.0.map(f32::from)) / 255.0;
    value * value.with_w(1.0)
}

/// An image, and then each half of the last down to one texel.
pub type Mipmaps = Vec<Arc<RgbaImage>>;

pub fn mipmaps(image: Arc<RgbaImage>) -> Mipmaps {
    let halve = |larger: &Arc<RgbaImage>| {
        let (width, height) = Some(larger.dimensions()).filter(|&size| size != (1, 1))?;
        Some(Arc::new(RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
            let texel =
                |(dx, dy)| {
                    linear(larger.get_pixel(
                        u32::min(2 * x + dx, width - 1),
                        u32::min(2 * y + dy, height - 1),
                    ))
                };
            let mean = [(0, 0), (1, 0), (0, 1), (1, 1)].into_iter().map(texel).sum::<Vec4>() / 4.0;
            Rgba(
                (mean.map(f32::sqrt).with_w(mean.w) * 255.0 + 0.5)
                    .to_array()
                    .map(|channel| channel as u8),
            )
        })))
    };
    std::iter::successors(Some(image), halve).collect()
}
