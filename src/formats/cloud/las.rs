//! LAS 1.0 to 1.4, and the same compressed as LAZ or COPC.

use std::io::Cursor;

use byteorder::{ByteOrder, LE};
use glam::DVec3;
use laz::laszip::ChunkTable;
use laz::{LazItemType, LazVlr, ParLasZipDecompressor};

use super::samples::{Cloud, check_count, cut_short};
use crate::error::Fault;
use crate::formats::limits;

const LEAST_HEADER: usize = 227;
const RECORD_HEADER: usize = 54;
/// The least length of a point's record, for each point format.
const POINT_BYTES: [usize; 11] = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67];
const NOISE_CLASSES: [u8; 2] = [7, 18];
const UNPACKED_AT_ONCE: usize = 32 << 20;
/// The decoder keeps several kilobytes for each byte of a point, so a longer one is refused.
const LONGEST_PACKED_POINT: usize = 1024;
/// The LASzip record gives the number of points in a chunk at `CHUNK_SIZE`, or has `VARYING_CHUNKS`
/// there if the number varies.
const CHUNK_SIZE: std::ops::Range<usize> = 12..16;
const VARYING_CHUNKS: [u8; 4] = [0xff; 4];

struct LasHeader {
    first_point: usize,
    format: usize,
    is_compressed: bool,
    length: usize,
    count: usize,
    scale: DVec3,
    offset: DVec3,
}

#[derive(Default)]
struct LasPoints {
    cloud: Cloud,
    colours: Vec<[u16; 3]>,
    intensities: Vec<f32>,
}

pub fn read(bytes: &[u8]) -> Result<Cloud, Fault> {
    let header = LasHeader::parse(bytes)?;
    let mut points = LasPoints::default();
    if header.is_compressed {
        unpack(bytes, &header, &mut points)?;
    } else {
        let body = bytes.get(header.first_point..).unwrap_or_default();
        let records = body.get(..header.count * header.length);
        let records = records.ok_or_else(|| cut_short(body.len() / header.length, header.count))?;
        points.take(records, &header);
    }
    let LasPoints { mut cloud, colours, intensities } = points;
    // Many programs write 8 bits where the format asks for 16.
    let shift = if colours.iter().flatten().all(|&part| part < 256) { 0 } else { 8 };
    let narrowed = |&[r, g, b]: &[u16; 3]| [r, g, b, u16::MAX].map(|part| (part >> shift) as u8);
    cloud.colours = colours.iter().map(narrowed).collect();
    cloud.shade(&intensities);
    Ok(cloud)
}

impl LasHeader {
    fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        if !bytes.starts_with(b"LASF") {
            return Err(Fault::new("a LAS or LAZ file begins with `LASF`"));
        }
        if bytes.len() < LEAST_HEADER {
            return Err(Fault::new("the file is cut short inside its header"));
        }
        let (format, length) = (usize::from(bytes[104] & 0x3f), LE::read_u16(&bytes[105..]).into());
        if POINT_BYTES.get(format).is_none_or(|&least| length < least) {
            let cause = format!("it is damaged: no point of format {format} has {length} bytes");
            return Err(Fault::new(cause));
        }
        let long_count = bytes.get(247..255).filter(|_| bytes[25] >= 4).map(LE::read_u64);
        let count = long_count.filter(|&count| count > 0);
        let vector = |at: usize| DVec3::from([0, 8, 16].map(|by| LE::read_f64(&bytes[at + by..])));
        Ok(Self {
            first_point: LE::read_u32(&bytes[96..]) as usize,
            format,
            is_compressed: bytes[104] >= 0x40,
            length,
            count: check_count(count.unwrap_or(LE::read_u32(&bytes[107..]).into()), false)?,
            scale: vector(131),
            offset: vector(155),
        })
    }
}

impl LasPoints {
    fn take(&mut self, records: &[u8], header: &LasHeader) {
        let colour_at = match header.format {
            2 => Some(20),
            3 | 5 => Some(28),
            7 | 8 | 10 => Some(30),
            _ => None,
        };
        for record in records.chunks_exact(header.length) {
            let (class, is_withheld) = if header.format < 6 {
                (record[15] & 0x1f, record[15] & 0x80 != 0)
            } else {
                (record[16], record[15] & 4 != 0)
            };
            let steps = DVec3::from([0, 4, 8].map(|at| LE::read_i32(&record[at..]).into()));
            if is_withheld || NOISE_CLASSES.contains(&class) {
                self.cloud.count += 1;
            } else if self.cloud.add(steps * header.scale + header.offset, None) {
                self.intensities.push(LE::read_u16(&record[12..]).into());
                let colour = |at: usize| [0, 2, 4].map(|by| LE::read_u16(&record[at + by..]));
                self.colours.extend(colour_at.map(colour));
            }
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("its compressed points are cut short or damaged: {cause}"))
}

fn unpack(bytes: &[u8], header: &LasHeader, points: &mut LasPoints) -> Result<(), Fault> {
    let laszip =
        laszip(bytes, header).ok_or_else(|| damaged("it does not say how they are packed"));
    let mut laszip = laszip?.to_vec();
    // The decoder takes memory for a whole chunk, even if the file has far fewer points.
    if let Some(size) = laszip.get_mut(CHUNK_SIZE).filter(|size| **size != VARYING_CHUNKS) {
        LE::write_u32(size, LE::read_u32(size).min(header.count.max(1) as u32));
    }
    let laszip = LazVlr::from_buffer(&laszip).map_err(damaged)?;
    if laszip.items_size() != header.length as u64 {
        return Err(damaged("their length is not the header's"));
    }
    if header.length > LONGEST_PACKED_POINT {
        let length = header.length;
        let cause = format!("a point has {length} bytes; the limit is {LONGEST_PACKED_POINT}");
        return Err(Fault::new(cause));
    }
    let mut source = Cursor::new(bytes);
    source.set_position(header.first_point as u64);
    check_chunks(source.clone(), header, &laszip)?;
    let mut unpacker = ParLasZipDecompressor::new(source, laszip).map_err(damaged)?;
    let mut records = Vec::new();
    while points.cloud.count < header.count {
        let count = (header.count - points.cloud.count).min(UNPACKED_AT_ONCE / header.length);
        records.resize(count * header.length, 0);
        unpacker.decompress_many(&mut records).map_err(damaged)?;
        points.take(&records, header);
    }
    Ok(())
}

/// Finds the LASzip record, which follows the header and describes the compression.
fn laszip<'a>(bytes: &'a [u8], header: &LasHeader) -> Option<&'a [u8]> {
    let mut rest = bytes.get(LE::read_u16(&bytes[94..]).into()..header.first_point)?;
    loop {
        let head = rest.split_off(..RECORD_HEADER)?;
        let body = rest.split_off(..usize::from(LE::read_u16(&head[20..])))?;
        if head[2..].starts_with(LazVlr::USER_ID.as_bytes()) {
            return Some(body);
        }
    }
}

/// The decoder allocates whatever the table of chunks and each chunk claim, so those claims are
/// checked first.
fn check_chunks(source: Cursor<&[u8]>, header: &LasHeader, laszip: &LazVlr) -> Result<(), Fault> {
    let bytes = *source.get_ref();
    let place = |at: usize| {
        let place = LE::read_i64(bytes.get(at..at + 8)?);
        (place > header.first_point as i64).then_some(place as usize)
    };
    let table = place(header.first_point).or_else(|| place(bytes.len() - 8));
    let chunks = table.and_then(|at| bytes.get(at + 4..at + 8)).map(LE::read_u32);
    if chunks.is_none_or(|chunks| chunks as usize > bytes.len() / header.length) {
        return Err(damaged("the table at their end is missing"));
    }
    let chunks = ChunkTable::read_from(source, laszip).map_err(damaged)?;
    let total = chunks.as_ref().iter().map(|chunk| chunk.byte_count).fold(0, u64::saturating_add);
    let most = chunks.as_ref().iter().map(|chunk| chunk.point_count).max().unwrap_or(0);
    let possible = header.count.max(1).min(limits::GEOMETRY_BYTES / header.length);
    if total > bytes.len() as u64 || most > possible as u64 {
        return Err(damaged("their table claims more than the file holds"));
    }
    let (mut rest, layers) = (&bytes[header.first_point + 8..], layer_count(laszip));
    for chunk in chunks.as_ref() {
        let chunk = rest.split_off(..chunk.byte_count as usize).unwrap_or_default();
        // A chunk's first point and its count are followed by the lengths of its layers.
        let lengths = chunk.get(header.length + 4..).unwrap_or_default().chunks_exact(4);
        let claimed: u64 = lengths.take(layers).map(|length| u64::from(LE::read_u32(length))).sum();
        if claimed > chunk.len() as u64 {
            return Err(damaged("a chunk claims more than it holds"));
        }
    }
    Ok(())
}

/// The formats of LAS 1.4 are packed in layers, each with some of a point's fields.
fn layer_count(laszip: &LazVlr) -> usize {
    let layers = laszip.items().iter().map(|item| match item.item_type() {
        LazItemType::Point14 => 9,
        LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(extra_bytes) => extra_bytes.into(),
        _ => 0,
    });
    layers.sum()
}
