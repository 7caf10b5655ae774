//! Leica's PTX: scans as text, each with its size, its pose, and then a line for every ray.

use glam::{DAffine3, DMat4, DVec3};

use super::points::Points;
use super::samples::{Cloud, check_count, cut_short};
use super::table::DecimalMark;
use crate::error::{Fault, quoted};
use crate::geometry::Up;

/// A line of the file, and its number.
type Line<'a> = (&'a str, usize);

pub fn read(text: &str) -> Result<Cloud, Fault> {
    let mut lines = text.lines().zip(1..).filter(|line| !line.0.trim().is_empty());
    let mut points = Points::default();
    while let Some(first) = lines.next() {
        let ends = || Fault::at(first.1, "the file is cut short inside this scan's header");
        let rays = count(first)?.saturating_mul(count(lines.next().ok_or_else(ends)?)?);
        let declared = check_count(rays.saturating_add(points.count() as u64), false)?;
        // The scanner's place and its three axes are given again by the matrix that follows them.
        let mut rows = [[0.0; 4]; 8];
        for (row, width) in rows.iter_mut().zip([3, 3, 3, 3, 4, 4, 4, 4]) {
            let (line, number) = lines.next().ok_or_else(ends)?;
            let fault = |cause| Fault::at(number, format!("{cause} (the header of a scan)"));
            if numbers(line, row).map_err(fault)? != width {
                return Err(fault(format!("expected {width} numbers")));
            }
        }
        for (line, number) in lines.by_ref().take(rays as usize) {
            if let Err(cause) = add_point(line, &mut points) {
                points.add_unread(|| Fault::at(number, cause));
            }
        }
        if points.count() < declared {
            return Err(cut_short(points.count(), declared));
        }
        let matrix = DMat4::from_cols_slice(rows[4..].as_flattened());
        // The translation belongs on the last line, but some programs write it at the ends of the lines.
        let is_turned = matrix.row(3).truncate() != DVec3::ZERO;
        points.end_scan(DAffine3::from_mat4(if is_turned { matrix.transpose() } else { matrix }));
    }
    Ok(Cloud { unit: Some(1.0), up: Some(Up::Z), ..points.finish()? })
}

fn count((line, number): Line) -> Result<u64, Fault> {
    line.trim().parse().map_err(|_| {
        let found = quoted(line.trim());
        Fault::at(number, format!("expected a scan's number of columns or rows, found {found}"))
    })
}

/// Fills `values` from the line's first numbers, and returns how many it filled.
fn numbers(line: &str, values: &mut [f64]) -> Result<usize, String> {
    let mark = if line.contains('.') { DecimalMark::Point } else { DecimalMark::Comma };
    values.iter_mut().zip(line.split_whitespace()).try_fold(0, |filled, (value, word)| {
        *value = mark.number(word)?;
        Ok(filled + 1)
    })
}

fn add_point(line: &str, points: &mut Points) -> Result<(), String> {
    let mut values = [0.0; 7];
    let filled = numbers(line, &mut values)?;
    if filled < 3 {
        return Err("too few values for a point".into());
    }
    let colour = (filled >= 6).then(|| DVec3::from_slice(&values[filled - 3..]).as_vec3());
    let intensity = matches!(filled, 4 | 7).then_some(values[3] as f32);
    points.add(DVec3::from_slice(&values), colour, intensity);
    Ok(())
}
