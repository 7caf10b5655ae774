//! A LAS file's header, and the records that describe its points.

use byteorder::{ByteOrder, LE};
use glam::DVec3;

use crate::error::Fault;
use crate::formats::cloud::samples::check_count;

const LEAST_HEADER: usize = 227;
/// The least length of a point's record, for each point format.
const POINT_BYTES: [usize; 11] = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67];
const WKT_BIT: u8 = 16;
/// Records past this many are not looked at.
const MOST_RECORDS: usize = 10_000;

pub struct LasHeader<'a> {
    pub first_point: usize,
    pub format: usize,
    pub is_compressed: bool,
    /// The length of a point's record.
    pub length: usize,
    pub count: usize,
    pub scale: DVec3,
    pub offset: DVec3,
    /// Whether well-known text beats GeoTIFF keys, if the file has both.
    pub prefers_wkt: bool,
    pub records: Vec<VariableRecord<'a>>,
}

pub struct VariableRecord<'a> {
    pub owner: &'a [u8],
    pub number: u16,
    pub body: &'a [u8],
}

impl<'a> LasHeader<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Fault> {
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
            prefers_wkt: bytes[6] & WKT_BIT != 0,
            records: records(bytes),
        })
    }
}

/// The records between the header and the points, and those that LAS 1.4 has after the points.
fn records(bytes: &[u8]) -> Vec<VariableRecord<'_>> {
    let before = bytes.get(LE::read_u16(&bytes[94..]).into()..LE::read_u32(&bytes[96..]) as usize);
    let start = bytes.get(235..243).filter(|_| bytes[25] >= 4).map(LE::read_u64);
    let after = start.filter(|&start| start > 0).and_then(|start| bytes.get(start as usize..));
    // The two kinds differ in how many bytes give a record's length.
    let all = [(before, 2), (after, 8)].into_iter().flat_map(|(run, width)| {
        let mut rest = run.unwrap_or_default();
        std::iter::from_fn(move || {
            let head = rest.split_off(..52 + width)?;
            Some(VariableRecord {
                owner: head[2..18].split(|&byte| byte == 0).next()?,
                number: LE::read_u16(&head[18..]),
                body: rest.split_off(..LE::read_uint(&head[20..], width) as usize)?,
            })
        })
    });
    all.take(MOST_RECORDS).collect()
}
