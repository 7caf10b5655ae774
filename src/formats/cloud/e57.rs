//! E57: every scan of the file, each in its own pose.

use std::collections::HashSet;
use std::io::Cursor;

use e57::{CartesianCoordinate, E57Reader, PointCloud, RecordDataType};
use glam::{DAffine3, DQuat, DVec3, Vec3, dvec3, dvec4};

use super::points::Points;
use super::samples::{Cloud, check_count, cut_short};
use crate::error::Fault;
use crate::geometry::Up;

/// At most this many of a scan's fields may be constant. Each can take 8 MB in the decoder, and the
/// standard defines only about twenty fields in all.
const MOST_CONSTANTS: usize = 16;

fn damaged(error: e57::Error) -> Fault {
    Fault::new(format!("it is cut short, damaged or no E57 file: {error}"))
}

pub fn read(bytes: &[u8]) -> Result<Cloud, Fault> {
    let mut reader = E57Reader::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut scans = reader.pointclouds();
    // An empty scan may have no section of points to begin reading at.
    scans.retain(|scan| scan.records > 0);
    let count = scans.iter().map(|scan| scan.records).fold(0, u64::saturating_add);
    let count = check_count(count, false)?;
    let mut sections = HashSet::new();
    if !scans.iter().all(|scan| sections.insert(scan.file_offset)) {
        return Err(Fault::new("it is damaged: two of its scans name the same points"));
    }
    let mut points = Points::default();
    for scan in &scans {
        check_fields(scan)?;
        let mut records = reader.pointcloud_simple(scan).map_err(damaged)?;
        records.intensity_to_color(false);
        records.apply_pose(false);
        for point in records {
            let point = point.map_err(damaged)?;
            let place = match point.cartesian {
                CartesianCoordinate::Valid { x, y, z } => DVec3::new(x, y, z),
                _ => DVec3::NAN,
            };
            let colour = point.color.map(|it| Vec3::new(it.red, it.green, it.blue));
            points.add(place, colour, point.intensity);
        }
        points.end_scan(pose(scan));
    }
    if points.count() < count {
        return Err(cut_short(points.count(), count));
    }
    Ok(Cloud { unit: Some(1.0), up: Some(Up::Z), ..points.finish()? })
}

fn pose(scan: &PointCloud) -> DAffine3 {
    let e57::Transform { rotation: turn, translation: by } =
        scan.transform.clone().unwrap_or_default();
    let turn = dvec4(turn.x, turn.y, turn.z, turn.w).try_normalize();
    let turn = turn.map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_rotation_translation(turn, dvec3(by.x, by.y, by.z))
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
    if constants == fields || constants > MOST_CONSTANTS {
        return Err(Fault::new(format!(
            "it holds no place: {constants} of a scan's {fields} fields are the same in every point"
        )));
    }
    Ok(())
}
