//! Two plain packings of splats: `.splat`, and SPZ of versions 1 to 4.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Read;

use byteorder::{ByteOrder, LE};
use flate2::read::GzDecoder;
use glam::{DVec3, Vec3, Vec4};
use ruzstd::StreamingDecoder;

use super::samples::{Cloud, base_colour, check_count, with_largest};
use crate::error::Fault;

const SPLAT_BYTES: usize = 32;
const SPZ_MAGIC: &[u8] = b"NGSP";
const SPZ_HEADER: usize = 16;
/// SPZ stores a colour as 0.5 plus `f_dc` times this.
const SPZ_COLOUR_SCALE: f32 = 0.15;

pub fn read_splat(bytes: &[u8]) -> Result<Cloud, Fault> {
    let (records, []) = bytes.as_chunks::<SPLAT_BYTES>() else {
        let cause = "it is cut short or no .splat file: its length is no multiple of 32 bytes";
        return Err(Fault::new(cause));
    };
    check_count(records.len() as u64, true)?;
    let mut cloud = Cloud::default();
    for record in records {
        let floats = |at: usize| Vec3::from([0, 4, 8].map(|by| LE::read_f32(&record[at + by..])));
        let four = |at: usize| Vec4::from([0, 1, 2, 3].map(|by| f32::from(record[at + by])));
        let turn = (four(28) - 128.0).to_array();
        cloud.add_splat(floats(0).as_dvec3(), floats(12), turn, four(24) / 255.0);
    }
    Ok(cloud)
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("it is cut short, damaged or no SPZ file: {cause}"))
}

/// The buffer grows only as bytes arrive, so a false `length` costs no memory.
fn read_exactly(source: impl Read, length: usize) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    source.take(length as u64).read_to_end(&mut bytes).map_err(damaged)?;
    (bytes.len() == length).then_some(bytes).ok_or_else(|| damaged("it ends too soon"))
}

pub fn read_spz(bytes: &[u8]) -> Result<Cloud, Fault> {
    let is_plain = bytes.starts_with(SPZ_MAGIC);
    let mut gzip = GzDecoder::new(bytes);
    let header = if is_plain {
        read_exactly(bytes, 2 * SPZ_HEADER)?
    } else {
        read_exactly(&mut gzip, SPZ_HEADER)?
    };
    if !header.starts_with(SPZ_MAGIC) {
        return Err(damaged("it does not begin with `NGSP`"));
    }
    let version = LE::read_u32(&header[4..]);
    if !(1..=4).contains(&version) {
        return Err(Fault::new(format!("it is SPZ version {version}; 1 to 4 are read")));
    }
    let count = check_count(LE::read_u32(&header[8..]).into(), true)?;
    let widths = [if version == 1 { 6 } else { 9 }, 1, 3, 3, if version < 3 { 3 } else { 4 }];
    let mut frames = if is_plain { frames(bytes) } else { None }.unwrap_or_default().into_iter();
    let arrays = widths.map(|width| {
        if !is_plain {
            return read_exactly(&mut gzip, width * count);
        }
        let frame = frames.next().ok_or_else(|| damaged("its table of streams does not fit it"))?;
        read_exactly(StreamingDecoder::new(frame).map_err(damaged)?, width * count)
    });
    let arrays = arrays.into_iter().collect::<Result<Vec<_>, _>>()?;
    let (mut cloud, unit) = (Cloud::default(), 0.5_f64.powi(header[13].into()));
    for splat in 0..count {
        let [place, opacity, colour, size, turn] =
            [0, 1, 2, 3, 4].map(|at| &arrays[at][splat * widths[at]..][..widths[at]]);
        let centre = [0, 1, 2].map(|axis| match version {
            1 => half::f16::from_bits(LE::read_u16(&place[2 * axis..])).to_f64(),
            _ => f64::from(LE::read_i24(&place[3 * axis..])) * unit,
        });
        let f_dc = (three(colour) / 255.0 - 0.5) / SPZ_COLOUR_SCALE;
        let colour = base_colour(f_dc, f32::from(opacity[0]) / 255.0);
        let [x, y, z, w] = spz_turn(turn);
        cloud.add_splat(
            DVec3::from(centre),
            (three(size) / 16.0 - 10.0).exp(),
            [w, x, y, z],
            colour,
        );
    }
    Ok(cloud)
}

/// The zstd frames of version 4, which follow the table of their lengths.
fn frames(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut rest = bytes.get(LE::read_u32(&bytes[16..]) as usize..)?;
    let table = rest.split_off(..16 * usize::from(bytes[15]))?;
    table.chunks(16).map(|entry| rest.split_off(..LE::read_u64(entry) as usize)).collect()
}

fn three(bytes: &[u8]) -> Vec3 {
    Vec3::new(bytes[0].into(), bytes[1].into(), bytes[2].into())
}

/// Unpacks a quaternion as X, Y, Z and W.
fn spz_turn(bytes: &[u8]) -> [f32; 4] {
    if bytes.len() == 3 {
        return with_largest(three(bytes) / 127.5 - 1.0, 3);
    }
    let word = LE::read_u32(bytes);
    let part = |shift: u32| {
        let size = (word >> shift & 511) as f32 / 511.0 * FRAC_1_SQRT_2;
        if word >> shift & 512 == 0 { size } else { -size }
    };
    with_largest([20, 10, 0].map(part).into(), (word >> 30) as usize)
}
