//! E57: every scan of the file, each in its own pose.

use std::collections::HashSet;
use std::io::Cursor;

use e57::{CartesianCoordinate, E57Reader, PointCloud, RecordDataType};
use glam::DVec3;

use super::samples::{Cloud, check_count, cut_short};
use crate::error::Fault;

/// The colour of a scan that has no colours, in a file whose other scans have them.
const GREY: [u8; 3] = [180; 3];
/// At most this many of a scan's fields may be constant. Each can take 8 MB in the decoder, and the
/// standard defines only about twenty fields in all.
const MOST_CONSTANTS: usize = 16;

fn damaged(error: e57::Error) -> Fault {
    Fault::new(format!("it is cut short, damaged or no E57 file: {error}"))
}

pub fn read(bytes: &[u8]) -> Result<Cloud, Fault> {
    let mut reader = E57Reader::new(Cursor::new(bytes)).map_err(damaged)?;
    let scans = reader.pointclouds();
    let count = scans.iter().map(|scan| scan.records).fold(0, u64::saturating_add);
    let count = check_count(count, false)?;
    let mut sections = HashSet::new();
    if !scans.iter().all(|scan| scan.records == 0 || sections.insert(scan.file_offset)) {
        return Err(Fault::new("it is damaged: two of its scans name the same points"));
    }
    let (mut cloud, mut intensities) = (Cloud::default(), Vec::new());
    for scan in &scans {
        check_fields(scan)?;
        let mut points = reader.pointcloud_simple(scan).map_err(damaged)?;
        points.intensity_to_color(false);
        for point in points {
            let point = point.map_err(damaged)?;
            let place = match point.cartesian {
                CartesianCoordinate::Valid { x, y, z } => DVec3::new(x, y, z),
                _ => DVec3::NAN,
            };
            let colour = point.color.map_or(GREY, |colour| {
                [colour.red, colour.green, colour.blue].map(|part| (part * 255.0).round() as u8)
            });
            if cloud.add(place, Some(colour)) {
                intensities.push(point.intensity.unwrap_or(f32::NAN));
            }
        }
    }
    if cloud.count < count {
        return Err(cut_short(cloud.count, count));
    }
    cloud.shade(&intensities);
    Ok(cloud)
}

/// A constant field takes no bits in the file, but the decoder stores a copy of the constant for
/// each value of the other fields. If all fields are constant, the decoder never stops.
fn check_fields(scan: &PointCloud) -> Result<(), Fault> {
    let constants = scan.prototype.iter().filter(|field| match field.data_type {
        RecordDataType::Integer { min, max } | RecordDataType::ScaledInteger { min, max, .. } => {
            min >= max
        }
        _ => false,
    });
    let (constants, fields) = (constants.count(), scan.prototype.len());
    if scan.records > 0 && (constants == fields || constants > MOST_CONSTANTS) {
        return Err(Fault::new(format!(
            "it holds no place: {constants} of a scan's {fields} fields are the same in every point"
        )));
    }
    Ok(())
}
