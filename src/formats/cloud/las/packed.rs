//! The points of a LAZ file. The decoder allocates whatever the file claims, so each claim is checked first.

use std::io::Cursor;
use std::ops::Range;

use byteorder::{ByteOrder, LE};
use laz::laszip::ChunkTable;
use laz::{LasZipDecompressor, LazItemType, LazVlr, ParLasZipDecompressor};

use super::header::LasHeader;
use crate::error::Fault;
use crate::formats::limits;

const UNPACKED_AT_ONCE: usize = 32 << 20;
/// The decoder keeps several kilobytes for each byte of a point, so a longer one is refused.
const LONGEST_POINT: usize = 1024;
/// The LASzip record gives the number of points in a chunk at `CHUNK_SIZE`, or has `VARYING_CHUNKS`
/// there if the number varies.
const CHUNK_SIZE: Range<usize> = 12..16;
const VARYING_CHUNKS: [u8; 4] = [0xff; 4];
/// The first byte of the LASzip record is this if the points are not divided into chunks.
const UNCHUNKED: u8 = 1;
/// The place of the table of chunks comes before the first chunk.
const PLACE_BYTES: usize = 8;

/// Takes the unpacked records of some points.
type Take<'a> = &'a mut dyn FnMut(&[u8]);

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("its compressed points are cut short or damaged: {cause}"))
}

pub fn unpack(bytes: &[u8], header: &LasHeader, take: Take) -> Result<(), Fault> {
    let record = header.records.iter().find(|record| record.owner == LazVlr::USER_ID.as_bytes());
    let record = record.ok_or_else(|| damaged("it does not say how they are packed"))?;
    let mut record = record.body.to_vec();
    // The decoder takes memory for a whole chunk, even if the file has far fewer points.
    if let Some(size) = record.get_mut(CHUNK_SIZE).filter(|size| **size != VARYING_CHUNKS) {
        LE::write_u32(size, LE::read_u32(size).min(header.count.max(1) as u32));
    }
    let laszip = LazVlr::from_buffer(&record).map_err(damaged)?;
    if laszip.items_size() != header.length as u64 {
        return Err(damaged("their length is not the header's"));
    }
    if header.length > LONGEST_POINT {
        let cause = format!("a point has {} bytes; the limit is {LONGEST_POINT}", header.length);
        return Err(Fault::new(cause));
    }
    if record[0] == UNCHUNKED || !has_table(bytes, header) {
        return unpack_in_order(bytes, header, record, take);
    }
    let mut source = Cursor::new(bytes);
    source.set_position(header.first_point as u64);
    check_table(source.clone(), header, &laszip)?;
    let mut unpacker = ParLasZipDecompressor::new(source, laszip).map_err(damaged)?;
    in_batches(header.count, header, take, |out| unpacker.decompress_many(out).map_err(damaged))
}

/// Unpacks one chunk after another, which needs no table. A writer that was interrupted leaves none.
fn unpack_in_order(
    bytes: &[u8],
    header: &LasHeader,
    mut record: Vec<u8>,
    take: Take,
) -> Result<(), Fault> {
    let is_chunked = std::mem::replace(&mut record[0], UNCHUNKED) != UNCHUNKED;
    let size = LE::read_u32(&record[CHUNK_SIZE]) as usize;
    let varies = is_chunked && record[CHUNK_SIZE] == VARYING_CHUNKS;
    // Each chunk is given to a decoder of its own, as if it were a whole file.
    LE::write_u32(&mut record[CHUNK_SIZE], header.count.max(1) as u32);
    let laszip = LazVlr::from_buffer(&record).map_err(damaged)?;
    let start = header.first_point + if is_chunked { PLACE_BYTES } else { 0 };
    let (mut rest, mut left) = (bytes.get(start..).unwrap_or_default(), header.count);
    while left > 0 {
        check_layers(rest, header, &laszip)?;
        let own = rest.get(header.length..header.length + 4).filter(|_| layer_count(&laszip) > 0);
        let count = match own {
            Some(own) => LE::read_u32(own) as usize,
            None if varies => 0,
            None if is_chunked => size,
            None => left,
        };
        if count == 0 {
            return Err(damaged("the table at their end is missing"));
        }
        let mut unpacker =
            LasZipDecompressor::new(Cursor::new(rest), laszip.clone()).map_err(damaged)?;
        in_batches(count.min(left), header, take, |out| {
            unpacker.decompress_many(out).map_err(damaged)
        })?;
        rest = rest.get(unpacker.into_inner().position() as usize..).unwrap_or_default();
        left = left.saturating_sub(count);
    }
    Ok(())
}

fn in_batches(
    mut count: usize,
    header: &LasHeader,
    take: Take,
    mut fill: impl FnMut(&mut [u8]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut records = Vec::new();
    while count > 0 {
        let batch = count.min(UNPACKED_AT_ONCE / header.length);
        records.resize(batch * header.length, 0);
        fill(&mut records)?;
        take(&records);
        count -= batch;
    }
    Ok(())
}

/// Whether the file leads to a table that lists no more chunks than the file could hold.
fn has_table(bytes: &[u8], header: &LasHeader) -> bool {
    let place = |at: usize| {
        let place = LE::read_i64(bytes.get(at..at + PLACE_BYTES)?);
        (place > header.first_point as i64).then_some(place as usize)
    };
    let table = place(header.first_point).or_else(|| place(bytes.len() - PLACE_BYTES));
    let chunks = table.and_then(|at| bytes.get(at + 4..at + 8)).map(LE::read_u32);
    chunks.is_some_and(|chunks| (1..=bytes.len() / header.length).contains(&(chunks as usize)))
}

fn check_table(source: Cursor<&[u8]>, header: &LasHeader, laszip: &LazVlr) -> Result<(), Fault> {
    let bytes = *source.get_ref();
    let chunks = ChunkTable::read_from(source, laszip).map_err(damaged)?;
    let total = chunks.as_ref().iter().map(|chunk| chunk.byte_count).fold(0, u64::saturating_add);
    let most = chunks.as_ref().iter().map(|chunk| chunk.point_count).max().unwrap_or(0);
    let possible = header.count.max(1).min(limits::GEOMETRY_BYTES / header.length);
    if total > bytes.len() as u64 || most > possible as u64 {
        return Err(damaged("their table claims more than the file holds"));
    }
    let mut rest = &bytes[header.first_point + PLACE_BYTES..];
    chunks.as_ref().iter().try_for_each(|chunk| {
        check_layers(
            rest.split_off(..chunk.byte_count as usize).unwrap_or_default(),
            header,
            laszip,
        )
    })
}

fn check_layers(chunk: &[u8], header: &LasHeader, laszip: &LazVlr) -> Result<(), Fault> {
    // A chunk's first point and its count are followed by the lengths of its layers.
    let lengths = chunk.get(header.length + 4..).unwrap_or_default().chunks_exact(4);
    let lengths = lengths.take(layer_count(laszip)).map(|length| u64::from(LE::read_u32(length)));
    if lengths.sum::<u64>() > chunk.len() as u64 {
        return Err(damaged("a chunk claims more than it holds"));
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
