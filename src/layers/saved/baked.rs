//! The file as a whole: a plain header, and a body in gzip, whose checksum guards it.

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use glam::{DVec3, IVec2};

use super::error::{BakedError, MAX_BYTES, VERSION, require};
use super::fields::{Field, take};
use super::tiles::{put_tile, take_tile};
use crate::geometry::MAX_COORDINATE;
use crate::layers::grid::Grid;
use crate::layers::store::Layers;
use crate::settings::{SLOPE, Settings, SettingsError};

/// The level of gzip, from 1 to 9. The usual 6 is slower, and saves only 6% of a large map's file.
const EFFORT: u32 = 3;

/// The signature, the version and the body's length.
const HEADER_BYTES: usize = 20;

/// All that is needed to walk a level with no OpenGL: what a `.zlayers` file holds.
///
/// The file is compressed and versioned, and reads the same on every platform.
#[derive(Clone)]
pub struct Baked {
    /// A tile that was not captured is not saved, and is solid when loaded too.
    pub layers: Layers,
    /// The body that the layers were taken for.
    pub settings: Settings,
    /// Where its feet start.
    pub start: [f64; 3],
}

impl Baked {
    /// The first line of every file.
    pub(crate) const SIGNATURE: &str = "ZLAYERS\n";

    /// Writes the file. Equal layers give equal bytes.
    ///
    /// # Errors
    /// If writing fails, the layers take over 1 GiB, or the settings or the start are out of range.
    pub fn save(&self, mut writer: impl Write) -> Result<(), BakedError> {
        self.check()?;
        let (body, mut header) = (self.body(), Vec::from(Self::SIGNATURE));
        VERSION.put(&mut header);
        (body.len() as u64).put(&mut header);
        writer.write_all(&header)?;
        let mut packer = GzEncoder::new(writer, Compression::new(EFFORT));
        packer.write_all(&body)?;
        Ok(packer.finish()?.flush()?)
    }

    /// Reads a file to its end. It needs no OpenGL.
    ///
    /// # Errors
    /// If reading fails, or the file is of another kind, newer, cut short, corrupt or too large.
    pub fn load(mut reader: impl Read) -> Result<Self, BakedError> {
        let (version, length) = read_header(&mut reader)?;
        let mut reader = BufReader::new(reader);
        // The body is parsed as it is unpacked, so a corrupt file fails before it takes much memory.
        // Asking for one byte more reaches the checksum, or shows that the body is too long.
        let mut body = BufReader::new(GzDecoder::new(&mut reader).take(length + 1));
        let baked = match Self::from_body(&mut body, version) {
            Err(BakedError::Cut) if body.get_ref().limit() <= 1 => {
                Err(BakedError::Corrupt("a list is longer than the file".into()))
            }
            Err(error @ (BakedError::Cut | BakedError::Corrupt(_) | BakedError::Io(_))) => {
                return Err(error);
            }
            parsed => parsed,
        };
        let left_over = io::copy(&mut body, &mut io::sink()).map_err(BakedError::of_reading)?;
        let (is_as_long, baked) = (body.get_ref().limit() == 1, baked?);
        require(left_over == 0, "the number of tiles")?;
        match (is_as_long, reader.fill_buf()?.is_empty()) {
            (false, _) => Err(BakedError::Corrupt("it is not as long as its header says".into())),
            (_, false) => Err(BakedError::Corrupt("something follows the layers' end".into())),
            _ => Ok(baked),
        }
    }

    fn check(&self) -> Result<(), BakedError> {
        self.settings.check()?;
        let is_in_reach = DVec3::from(self.start).abs().cmple(DVec3::splat(MAX_COORDINATE)).all();
        let is_speed = |speed: f64| (0.0..=f64::MAX).contains(&speed);
        if self.layers.bytes() > MAX_BYTES {
            return Err(BakedError::TooLarge);
        }
        if !is_in_reach {
            return Err(SettingsError::new(format!(
                "the start must lie within {MAX_COORDINATE} m of the origin"
            ))
            .into());
        }
        if !is_speed(self.settings.walk) || !is_speed(self.settings.run) {
            return Err(SettingsError::new("walk and run must be finite, and not negative").into());
        }
        Ok(())
    }

    fn body(&self) -> Vec<u8> {
        let (layers, mut out) = (&self.layers, Vec::new());
        self.settings.put(&mut out);
        self.start.put(&mut out);
        layers.grid.put(&mut out);
        layers.mode.put(&mut out);
        layers.slope.put(&mut out);
        let mut tiles = Vec::from_iter(layers.tiles());
        tiles.sort_by_key(|(at, _)| (at.y, at.x));
        (tiles.len() as u32).put(&mut out);
        for (at, tile) in tiles {
            at.to_array().put(&mut out);
            put_tile(tile, &mut out);
        }
        self.settings.edges.put(&mut out);
        self.settings.drop.put(&mut out);
        self.settings.build.put(&mut out);
        out
    }

    fn from_body(bytes: &mut impl Read, version: u32) -> Result<Self, BakedError> {
        let (mut settings, start): (Settings, _) = (take(bytes)?, take(bytes)?);
        let grid: Grid = take(bytes)?;
        let mut layers = Layers::new(grid, take(bytes)?, take(bytes)?);
        require(SLOPE.contains(&layers.slope), "the slope")?;
        for _ in 0..take::<u32>(bytes)? {
            let at = IVec2::from_array(take(bytes)?);
            require(grid.tiles().holds(at) && !layers.tiles().contains_key(&at), "a tile's place")?;
            layers.insert(at, take_tile(bytes, &grid)?);
            if layers.bytes() > MAX_BYTES {
                return Err(BakedError::TooLarge);
            }
        }
        // Version 1 has no rule for edges, and its edges are drops.
        if version > 1 {
            settings.edges = take(bytes)?;
        }
        // Before version 3 the body is the figure, and takes any drop.
        if version > 2 {
            (settings.drop, settings.build) = (take(bytes)?, take(bytes)?);
        }
        let baked = Self { layers, settings, start };
        baked.check().map(|()| baked)
    }
}

/// Gives the version, and the length of the body.
fn read_header(reader: impl Read) -> Result<(u32, u64), BakedError> {
    let mut header = Vec::new();
    reader.take(HEADER_BYTES as u64).read_to_end(&mut header)?;
    let (signature, mut rest) = header.split_at(Baked::SIGNATURE.len().min(header.len()));
    if !Baked::SIGNATURE.as_bytes().starts_with(signature) {
        return Err(BakedError::NotLayers);
    }
    let version = take(&mut rest)?;
    if version > VERSION {
        return Err(BakedError::Newer(version));
    }
    require(version > 0, "the version")?;
    let length = take(&mut rest)?;
    if length > MAX_BYTES as u64 { Err(BakedError::TooLarge) } else { Ok((version, length)) }
}
