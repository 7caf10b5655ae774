//! Decodes textures within the limits on size and memory.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{ImageFormat, ImageReader, RgbaImage, imageops};
use rayon::prelude::*;

use super::material::Transparency;
use super::{Material, decoder, files, limits};

/// The size that editors give a texture they cannot find, in texels.
pub const GRID_TEXELS: u32 = 64;
const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20\xbb";
/// The offset at which a KTX2 file gives the unpacked length of its first mipmap.
const KTX2_UNPACKED_LENGTH: usize = 96;
/// A decoder may take this many bytes besides its pixels, for a colour profile and the like.
const DECODER_BYTES: u64 = 2 << 20;
/// The most that a decoder needs for a pixel: four channels of 16 bits, or a GIF's canvas and frame.
const MOST_PIXEL_BYTES: u64 = 8;

pub type Decoded = Result<Arc<RgbaImage>, String>;

/// Identifies an image. The tables in `Images` keep their images alive, so no address is reused.
type Address = usize;

fn address(image: &Arc<RgbaImage>) -> Address {
    Arc::as_ptr(image).addr()
}

/// One level's textures. Each is decoded and scanned once, however many materials share it.
#[derive(Default)]
pub struct Images {
    bytes: usize,
    by_path: HashMap<PathBuf, Decoded>,
    scanned: HashMap<Address, (Arc<RgbaImage>, Transparency)>,
    masked: HashMap<(Option<Address>, Address), Decoded>,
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
        pixels_of(bytes, self.reserve_for_file(bytes)?)
    }

    /// Decodes several files at once, on all cores.
    pub fn decode_all(&mut self, files: &[&[u8]]) -> Vec<Decoded> {
        let reserved =
            Vec::from_iter(files.iter().map(|&bytes| (bytes, self.reserve_for_file(bytes))));
        reserved.into_par_iter().map(|(bytes, pixels)| pixels_of(bytes, pixels?)).collect()
    }

    /// Counts an image file's pixels against the limit, and returns how many there are.
    fn reserve_for_file(&mut self, bytes: &[u8]) -> Result<u64, String> {
        let (width, height) = decoder::caught(|| dimensions(bytes))??;
        self.reserve(width, height).map(|()| u64::from(width) * u64::from(height))
    }

    /// Counts a texture's memory against the limit, or says why the texture is refused.
    pub fn reserve(&mut self, width: u32, height: u32) -> Result<(), String> {
        if width.min(height) == 0 || width.max(height) > limits::TEXTURE_SIDE {
            return Err(format!(
                "its size is {width} x {height}; a side must be from 1 to {}",
                limits::TEXTURE_SIDE
            ));
        }
        self.bytes += width as usize * height as usize * 4;
        if self.bytes <= limits::TEXTURE_BYTES {
            Ok(())
        } else {
            Err(format!(
                "the level's textures are past the limit of {} MB",
                limits::TEXTURE_BYTES >> 20
            ))
        }
    }

    pub fn transparency(&mut self, image: &Arc<RgbaImage>) -> Transparency {
        let scan = || (image.clone(), Transparency::of(image));
        self.scanned.entry(address(image)).or_insert_with(scan).1
    }

    /// A mesh's material, with an image that others may share.
    pub fn material(&mut self, name: &str, image: Option<Arc<RgbaImage>>) -> Material {
        match image {
            Some(image) => Material::with_image(name, self.transparency(&image), image),
            None => Material::pale(name),
        }
    }

    /// Returns `image`, or white, with its opacity taken from `mask`. A mask that is opaque all
    /// over gives its brightness instead.
    pub fn masked(&mut self, image: Option<&Arc<RgbaImage>>, mask: &Arc<RgbaImage>) -> Decoded {
        let by_brightness = self.transparency(mask).is_opaque();
        if let Some(image) = image {
            self.transparency(image);
            if Arc::ptr_eq(image, mask) {
                return Ok(image.clone());
            }
        }
        let key = (image.map(address), address(mask));
        if !self.masked.contains_key(&key) {
            let (width, height) = image.map_or((0, 0), |image| image.dimensions());
            let (width, height) = (width.max(mask.width()), height.max(mask.height()));
            let fitted = |image| imageops::resize(image, width, height, imageops::Nearest);
            let joined = self.reserve(width, height).map(|()| {
                let white = || RgbaImage::from_pixel(width, height, image::Rgba([u8::MAX; 4]));
                let mut joined = image.map_or_else(white, |image| fitted(image.as_ref()));
                for (pixel, opacity) in joined.pixels_mut().zip(fitted(mask.as_ref()).pixels()) {
                    pixel[3] = opacity[if by_brightness { 1 } else { 3 }];
                }
                Arc::new(joined)
            });
            self.masked.insert(key, joined);
        }
        self.masked[&key].clone()
    }
}

/// Makes a decoder that may take only the memory that `pixels` need, whatever else the file claims.
fn reader(bytes: &[u8], pixels: u64) -> ImageReader<Cursor<&[u8]>> {
    // TGA is the only one of the formats that has no signature.
    let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(DECODER_BYTES + 2 * bytes.len() as u64 + MOST_PIXEL_BYTES * pixels);
    reader.limits(limits);
    reader
}

/// The uncompressed length of the image whose header is in `start`, or 0 if the header is unusable.
pub fn file_bytes(start: &[u8]) -> u64 {
    let size = decoder::caught(|| reader(start, 0).into_dimensions().ok()).ok().flatten();
    let size = size.filter(|&(width, height)| width.max(height) <= limits::TEXTURE_SIDE);
    size.map_or(0, |(width, height)| 4 * u64::from(width * height))
}

fn unreadable(error: image::ImageError) -> String {
    format!("not a readable PNG, JPEG, WebP, KTX2, BMP, TGA or GIF image ({error})")
}

fn transcoder(bytes: &[u8]) -> Result<Transcoder<'_>, String> {
    Transcoder::new(bytes).map_err(not_basis)
}

fn not_basis(error: impl std::fmt::Debug) -> String {
    format!("not a readable KTX2 image in Basis Universal's coding ({error:?})")
}

fn dimensions(bytes: &[u8]) -> Result<(u32, u32), String> {
    if !bytes.starts_with(KTX2_SIGNATURE) {
        return reader(bytes, 0).into_dimensions().map_err(unreadable);
    }
    // The decoder allocates whatever length the first mipmap claims, so that length is checked first.
    let size = transcoder(bytes)?.base_dimensions();
    // No coding takes over 16 bytes for a block of 4 x 4 texels, and an array of pictures is not read.
    let most = (u64::from(size.0.div_ceil(4)) * u64::from(size.1.div_ceil(4))).saturating_mul(16);
    let length = bytes.get(KTX2_UNPACKED_LENGTH..).and_then(<[u8]>::first_chunk);
    match length.map_or(0, |&length| u64::from_le_bytes(length)) {
        length if length <= most.min(limits::TEXTURE_BYTES as u64) => Ok(size),
        length => Err(format!("it is damaged: it claims to unpack to {length} bytes")),
    }
}

fn pixels_of(bytes: &[u8], pixel_count: u64) -> Decoded {
    decoder::caught(|| decode(bytes, pixel_count))?
}

fn decode(bytes: &[u8], pixel_count: u64) -> Decoded {
    if !bytes.starts_with(KTX2_SIGNATURE) {
        return Ok(Arc::new(reader(bytes, pixel_count).decode().map_err(unreadable)?.into_rgba8()));
    }
    let texture = transcoder(bytes)?;
    let (width, height) = texture.base_dimensions();
    let pixels =
        texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(not_basis)?;
    RgbaImage::from_raw(width, height, pixels).map(Arc::new).ok_or_else(|| not_basis("cut short"))
}

/// The picture that stands in for a missing texture: a light chequer with lines at its edges.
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
