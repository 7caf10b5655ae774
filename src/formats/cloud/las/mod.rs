//! LAS 1.0 to 1.4, and the same compressed as LAZ or COPC.

mod geotiff;
mod header;
mod packed;
mod wkt;

use byteorder::{ByteOrder, LE};
use glam::{DVec3, Vec3};

use super::points::Points;
use super::samples::{Cloud, cut_short};
use super::system::{CoordinateSystem, Horizontal, degrees_by_spread};
use crate::error::Fault;
use crate::geometry::{Bounds, Up};
use crate::options::Column;
use header::LasHeader;

const NOISE_CLASSES: [u8; 2] = [7, 18];
/// The owners and the numbers of the records that hold a coordinate system.
const SYSTEM_OWNERS: [&[u8]; 2] = [b"LASF_Projection", b"liblas"];
const GEOTIFF_KEYS: u16 = 34735;
const WKT: u16 = 2112;

pub fn read(bytes: &[u8]) -> Result<Cloud, Fault> {
    let header = LasHeader::parse(bytes)?;
    let mut points = Points::default();
    let mut take = |records: &[u8]| add_points(records, &header, &mut points);
    if header.is_compressed {
        packed::unpack(bytes, &header, &mut take)?;
    } else {
        let body = bytes.get(header.first_point..).unwrap_or_default();
        let records = body.get(..header.count * header.length);
        take(records.ok_or_else(|| cut_short(body.len() / header.length, header.count))?);
    }
    let mut cloud = points.finish()?;
    if let Some(system) = system(&header).or_else(|| unstated_degrees(&mut cloud)) {
        system.apply(&mut cloud);
        cloud.up = Some(Up::Z);
    }
    Ok(cloud)
}

fn unstated_degrees(cloud: &mut Cloud) -> Option<CoordinateSystem> {
    let Bounds { min, max } = Bounds::of(cloud.points.iter().copied());
    let order = degrees_by_spread([0, 1, 2].map(|axis| [min[axis], max[axis]]));
    order.filter(|order| order[0] == Column::Longitude)?;
    cloud.warnings.push(
        "it has no coordinate system, but its X and Y look like degrees, and are read so".into(),
    );
    Some(CoordinateSystem { horizontal: Some(Horizontal::Degrees), height_unit: None })
}

fn system(header: &LasHeader) -> Option<CoordinateSystem> {
    let body = |number| {
        let mut ours = header.records.iter().filter(|record| SYSTEM_OWNERS.contains(&record.owner));
        ours.find(|record| record.number == number).map_or(&[][..], |record| record.body)
    };
    let keys = geotiff::system(body(GEOTIFF_KEYS), body(geotiff::DOUBLES));
    let text = wkt::system(&String::from_utf8_lossy(body(WKT)));
    let both = if header.prefers_wkt { [text, keys] } else { [keys, text] };
    both.into_iter().flatten().reduce(CoordinateSystem::or)
}

fn add_points(records: &[u8], header: &LasHeader, points: &mut Points) {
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
        let is_noise = is_withheld || NOISE_CLASSES.contains(&class);
        let position = if is_noise { DVec3::NAN } else { steps * header.scale + header.offset };
        let word = |at: usize| f32::from(LE::read_u16(&record[at..]));
        let colour = colour_at.map(|at| Vec3::new(word(at), word(at + 2), word(at + 4)));
        points.add(position, colour, Some(word(12)));
    }
}
