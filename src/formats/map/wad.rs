//! Textures with palettes: WAD2 and WAD3 archives, and Quake 2's `.wal` files.

use std::collections::HashMap;
use std::sync::Arc;

use image::{Rgba, RgbaImage};

use crate::formats::images::{Decoded, Images, grid};

pub const PALETTE_BYTES: usize = 768;
const ENTRY_BYTES: usize = 32;
const NAME_BYTES: usize = 16;
/// The entry types of a texture, in WAD2 and in WAD3.
const TEXTURE_TYPES: [u8; 2] = [0x44, 0x43];
/// In a `.wal`, the width is followed by the height and the offset of the first image.
const WAL_WIDTH_AT: usize = 32;
/// The surface flags are followed by the contents.
const WAL_SURFACE_AT: usize = 88;
const TRANSPARENT: u8 = 255;

pub struct Wad {
    bytes: Vec<u8>,
    /// WAD3 textures carry their own palettes.
    pub needs_palette: bool,
    /// Where each texture starts, by its name in lower case.
    offsets: HashMap<String, usize>,
}

fn integer(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

impl Wad {
    pub fn parse(bytes: Vec<u8>) -> Result<Self, String> {
        let needs_palette = bytes.starts_with(b"WAD2");
        if !needs_palette && !bytes.starts_with(b"WAD3") {
            return Err("it does not start with WAD2 or WAD3".into());
        }
        let directory = || {
            bytes.get(integer(&bytes, 8)?..)?.get(..integer(&bytes, 4)?.checked_mul(ENTRY_BYTES)?)
        };
        let directory = directory()
            .ok_or("its directory lies past the end of the file; it may have been cut short")?;
        let textures = directory
            .chunks_exact(ENTRY_BYTES)
            .filter(|entry| TEXTURE_TYPES.contains(&entry[12]) && entry[13] == 0);
        let offsets = textures.filter_map(|entry| {
            let name = entry[ENTRY_BYTES - NAME_BYTES..].split(|&byte| byte == 0).next()?;
            Some((String::from_utf8_lossy(name).to_lowercase(), integer(entry, 0)?))
        });
        Ok(Self { offsets: offsets.collect(), needs_palette, bytes })
    }

    pub fn has(&self, name: &str) -> bool {
        self.offsets.contains_key(name)
    }

    /// Decodes one of the WAD's textures. Without a palette, the result is a grid of the right size.
    pub fn texture(&self, name: &str, palette: Option<&[u8]>, images: &mut Images) -> Decoded {
        const CUT_SHORT: &str = "it lies past the end of its WAD";
        let texture = self.bytes.get(self.offsets[name]..).ok_or(CUT_SHORT)?;
        let field = |number: usize| integer(texture, NAME_BYTES + 4 * number).ok_or(CUT_SHORT);
        let (width, height) = (field(0)?, field(1)?);
        let part = |start: usize, length: usize| {
            texture.get(start..).and_then(|rest| rest.get(..length)).ok_or(CUT_SHORT)
        };
        let indices = part(field(2)?, width.saturating_mul(height))?;
        images.reserve(width as u32, height as u32)?;
        let palette = match (self.needs_palette, palette) {
            // A WAD3's palette follows the smallest mipmap and a two-byte count of colours.
            (false, _) => part(field(5)? + (width / 8) * (height / 8) + 2, PALETTE_BYTES)?,
            (true, Some(palette)) => palette,
            (true, None) => {
                return Ok(Arc::new(grid(width as u32, height as u32)));
            }
        };
        Ok(painted(indices, width, palette, name.starts_with('{')))
    }
}

/// A Quake 2 texture.
pub struct Wal {
    bytes: Vec<u8>,
    pub size: [u32; 2],
    /// The contents and surface flags for faces that have no flags of their own.
    pub flags: (u32, u32),
}

impl Wal {
    pub fn parse(bytes: Vec<u8>) -> Result<Self, String> {
        let field = |at| {
            integer(&bytes, at).map(|value| value as u32).ok_or("its header has been cut short")
        };
        let size = [field(WAL_WIDTH_AT)?, field(WAL_WIDTH_AT + 4)?];
        let flags = (field(WAL_SURFACE_AT + 4)?, field(WAL_SURFACE_AT)?);
        Ok(Self { bytes, size, flags })
    }

    /// Decodes the texture. Without a palette, the result is a grid of the right size.
    pub fn texture(&self, palette: Option<&[u8]>, images: &mut Images) -> Decoded {
        let [width, height] = self.size;
        let count = (width as usize).saturating_mul(height as usize);
        let indices = integer(&self.bytes, WAL_WIDTH_AT + 8)
            .and_then(|start| self.bytes.get(start..)?.get(..count))
            .ok_or("it has been cut short")?;
        images.reserve(width, height)?;
        Ok(match palette {
            Some(palette) => painted(indices, width as usize, palette, true),
            None => Arc::new(grid(width, height)),
        })
    }
}

fn painted(indices: &[u8], width: usize, palette: &[u8], has_holes: bool) -> Arc<RgbaImage> {
    Arc::new(RgbaImage::from_fn(width as u32, (indices.len() / width) as u32, |x, y| {
        let index = indices[y as usize * width + x as usize];
        let colour = &palette[usize::from(index) * 3..];
        match index {
            TRANSPARENT if has_holes => Rgba([0; 4]),
            _ => Rgba([colour[0], colour[1], colour[2], u8::MAX]),
        }
    }))
}
