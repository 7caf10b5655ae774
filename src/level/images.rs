//! Decoding textures within the limits.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec3, Vec4};
use image::{ImageFormat, ImageReader, RgbaImage};

use super::{Finish, Material, files, limits};

/// The size that editors give a texture they cannot find, in texels.
pub const GRID_TEXELS: u32 = 64;
/// The colour of a surface whose file gives it none.
pub const PLAIN: Vec4 = Vec4::new(0.80, 0.77, 0.72, 1.0);

pub type Decoded = Result<Arc<RgbaImage>, String>;

/// One level's textures.
#[derive(Default)]
pub struct Images {
    bytes: usize,
    by_path: HashMap<PathBuf, Decoded>,
}

impl Images {
    pub fn load(&mut self, path: &Path) -> Decoded {
        if !self.by_path.contains_key(path) {
            let image = files::read(path)
                .map_err(|fault| fault.cause)
                .and_then(|bytes| self.decode(&bytes));
            self.by_path.insert(path.into(), image);
        }
        self.by_path[path].clone()
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Decoded {
        // TGA alone has no signature.
        let reader = || {
            ImageReader::with_format(
                Cursor::new(bytes),
                image::guess_format(bytes).unwrap_or(ImageFormat::Tga),
            )
        };
        let unreadable =
            |error| format!("not a readable PNG, JPEG, BMP, TGA or GIF image ({error})");
        let (width, height) = reader().into_dimensions().map_err(unreadable)?;
        self.admit(width, height)?;
        Ok(Arc::new(reader().decode().map_err(unreadable)?.into_rgba8()))
    }

    /// Books the memory for a texture, or says why it is refused.
    pub fn admit(&mut self, width: u32, height: u32) -> Result<(), String> {
        if width.min(height) == 0 || width.max(height) > limits::TEXTURE_SIDE {
            return Err(format!(
                "its size is {width} x {height}; a side must be from 1 to {}",
                limits::TEXTURE_SIDE
            ));
        }
        self.bytes += width as usize * height as usize * 4;
        match self.bytes <= limits::TEXTURE_BYTES {
            true => Ok(()),
            false => Err(format!(
                "the level's textures are past the limit of {} MB",
                limits::TEXTURE_BYTES >> 20
            )),
        }
    }
}

impl Material {
    /// The image if there is one, with the finish that its alpha asks for; else a grid tinted by the name.
    pub fn textured(name: &str, image: Option<Arc<RgbaImage>>) -> Self {
        let finish = image.as_deref().map_or(Finish::Matte, finish_of);
        let tint = if image.is_some() { Vec4::ONE } else { tint_of(name) };
        Self { name: name.into(), tint, image, finish }
    }

    pub fn plain() -> Self {
        Self { name: String::new(), tint: PLAIN, image: None, finish: Finish::Matte }
    }
}

fn finish_of(image: &RgbaImage) -> Finish {
    let count = |alphas: std::ops::Range<u8>| {
        image.pixels().filter(|pixel| alphas.contains(&pixel[3])).count()
    };
    let pixels = image.pixels().len();
    match (count(0..16), count(16..240)) {
        (_, partial) if partial * 2 > pixels => Finish::Translucent,
        (0, _) => Finish::Matte,
        _ => Finish::Cutout,
    }
}

/// A soft colour that is the same for a name on every computer.
fn tint_of(name: &str) -> Vec4 {
    let hash = name
        .to_lowercase()
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let hue = (hash % 360) as f32 / 360.0;
    let wave =
        (Vec3::new(0.0, 1.0, 2.0) / 3.0 + hue).map(|turn| (turn * std::f32::consts::TAU).cos());
    (wave * 0.05 + 0.56 + (hash >> 28) as f32 / 70.0).extend(1.0)
}

/// The picture that stands in for a texture: a light chequer, ruled at its edges.
pub fn grid(width: u32, height: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let shade = match (x % (width / 2).max(1), y % (height / 2).max(1)) {
            _ if x == 0 || y == 0 => 185,
            (0, _) | (_, 0) => 215,
            _ if (x < width / 2) == (y < height / 2) => 250,
            _ => 238,
        };
        image::Rgba([shade, shade, shade, u8::MAX])
    })
}
