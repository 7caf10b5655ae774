//! Clouds as text, a point a line: XYZ, PTS and what spreadsheets make of them.

use glam::DVec3;

use super::samples::{Cloud, check_count, cut_short};
use crate::error::Fault;
use crate::text;

/// This many rows are examined to tell what the columns hold.
const TELLING_ROWS: usize = 500;
/// A file is refused if more than this share of its lines cannot be read as points.
const MOST_BAD: f64 = 0.25;

/// What a heading may call X, Y, Z, red, green, blue and the intensity.
const HEADINGS: [&[&str]; 7] = [
    &["x", "easting", "east", "e"],
    &["y", "northing", "north", "n"],
    &["z", "elevation", "elev", "height", "altitude", "h"],
    &["r", "red", "rf"],
    &["g", "green", "gf"],
    &["b", "blue", "bf"],
    &["intensity", "i", "reflectance"],
];

struct XyzColumns {
    position: [usize; 3],
    /// The columns of red, green and blue, and the value that is full brightness.
    colour: Option<([usize; 3], f64)>,
    intensity: Option<usize>,
}

/// What separates the values on a line.
#[derive(Clone, Copy)]
enum Separator {
    Spaces,
    Mark(&'static str),
}

impl Separator {
    /// The first separator that finds three numbers in the line. A comma is tried last, since it
    /// may be a decimal mark.
    fn of(line: &str) -> Option<Self> {
        let marks = [";", "\t", "|", "\",\""].map(Self::Mark);
        let mut all = marks.into_iter().chain([Self::Spaces, Self::Mark(",")]);
        all.find(|separator| !is_comment(line) && separator.holds_point(line))
    }

    fn split<'a>(self, line: &'a str, cells: &mut Vec<&'a str>) {
        cells.clear();
        match self {
            Self::Spaces => cells.extend(line.split_whitespace().map(bare)),
            Self::Mark(mark) => cells.extend(line.split(mark).map(bare)),
        }
    }

    fn cells(self, line: &str) -> Vec<&str> {
        let mut cells = Vec::new();
        self.split(line, &mut cells);
        cells
    }

    fn holds_point(self, line: &str) -> bool {
        self.cells(line).into_iter().filter(|cell| value(cell).is_ok()).count() >= 3
    }
}

fn bare(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == ',')
}

fn value(word: &str) -> Result<f64, String> {
    word.parse().or_else(|_| text::number(&word.replacen(',', ".", 1)))
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(['#', '/', '%']) || !line.contains(char::is_alphanumeric)
}

pub fn read(text: &str) -> Result<Cloud, Fault> {
    let first = text.lines().enumerate().find_map(|(at, line)| Some((at, Separator::of(line)?)));
    let (first, separator) =
        first.ok_or_else(|| Fault::at(1, "no line has three numbers, for X, Y and Z"))?;
    let heading = text.lines().take(first).filter_map(named_columns).last();
    let rows =
        text.lines().skip(first).filter(|line| separator.holds_point(line)).take(TELLING_ROWS);
    let number = |cell| value(cell).unwrap_or(f64::NAN);
    let rows = rows.map(|line| separator.cells(line).into_iter().map(number).collect());
    let columns = XyzColumns::of(heading, &Vec::from_iter(rows));
    let (mut cloud, mut intensities, mut row) = (Cloud::default(), Vec::new(), Vec::new());
    let (mut declared, mut bad, mut first_fault) = (0, 0, None);
    for (at, line) in text.lines().enumerate().filter(|(_, line)| !is_comment(line)) {
        // In a PTS file each scan begins with its count.
        let is_due = at < first || declared == cloud.count + bad;
        if is_due && let Ok(count) = line.trim().trim_end_matches([',', ';']).parse::<u64>() {
            declared = check_count(count.saturating_add((cloud.count + bad) as u64), false)?;
        } else if at >= first {
            separator.split(line, &mut row);
            if let Err(cause) = columns.add(&row, &mut cloud, &mut intensities) {
                bad += 1;
                first_fault.get_or_insert_with(|| Fault::at(at + 1, cause));
            }
        }
        check_count(cloud.count as u64, false)?;
    }
    if cloud.count + bad < declared {
        return Err(cut_short(cloud.count, declared));
    }
    if let Some(fault) = first_fault {
        if bad as f64 > MOST_BAD * (cloud.count + bad) as f64 {
            return Err(fault);
        }
        cloud.warnings.push(format!("{fault}; lines like it are left out, {bad} in all"));
    }
    cloud.shade(&intensities);
    Ok(cloud)
}

/// The columns that a heading names, if X, Y and Z are among them. Units may follow a name.
fn named_columns(line: &str) -> Option<[Option<usize>; 7]> {
    let line = line.trim_start_matches(['#', '/', '%', ' ']).to_lowercase();
    let cells = if line.contains([',', ';', '\t']) {
        Vec::from_iter(line.split([',', ';', '\t']))
    } else {
        Vec::from_iter(line.split(' ').filter(|word| word.starts_with(char::is_alphabetic)))
    };
    let is_called = |cell: &str, names: &[&str]| {
        let bare = cell.split(['(', '[']).next().unwrap_or(cell);
        bare.split(|c: char| !c.is_alphabetic()).any(|word| names.contains(&word))
    };
    let columns = HEADINGS.map(|names| cells.iter().position(|cell| is_called(cell, names)));
    columns[..3].iter().all(Option::is_some).then_some(columns)
}

impl XyzColumns {
    fn of(heading: Option<[Option<usize>; 7]>, rows: &[Vec<f64>]) -> Self {
        let width = rows[0].len();
        let column = |at: usize| rows.iter().filter_map(move |row| row.get(at).copied());
        if let Some([Some(x), Some(y), Some(z), r, g, b, intensity]) = heading {
            let colour = r.zip(g).zip(b).map(|((r, g), b)| {
                let most = [r, g, b].into_iter().flat_map(column).fold(0.0, f64::max);
                ([r, g, b], [1.0, 255.0].into_iter().find(|&full| most <= full).unwrap_or(65535.0))
            });
            return Self { position: [x, y, z], colour, intensity };
        }
        // A surveyor's list begins with each point's name or number.
        let is_named = column(0).all(f64::is_nan);
        let is_numbered = rows.len() > 2 && rows.windows(2).all(|two| two[1][0] == two[0][0] + 1.0);
        let first = usize::from(width > 3 && (is_named || is_numbered));
        let is_byte = |value: f64| value.fract() == 0.0 && (0.0..=255.0).contains(&value);
        let is_colour = |&at: &usize| {
            let parts = || (at..at + 3).flat_map(column);
            at + 3 <= width && parts().all(is_byte) && parts().any(|part| part > 1.0)
        };
        let colour = [first + 4, first + 3].into_iter().find(is_colour);
        let is_normal = width == first + 6;
        Self {
            position: [first, first + 1, first + 2],
            colour: colour.map(|at| ([at, at + 1, at + 2], 255.0)),
            intensity: Some(first + 3).filter(|&at| at < width && !is_normal),
        }
    }

    fn add(
        &self,
        row: &[&str],
        cloud: &mut Cloud,
        intensities: &mut Vec<f32>,
    ) -> Result<(), String> {
        let value = |at: usize| value(row.get(at).ok_or("too few values for a point")?);
        let [x, y, z] = self.position.map(value);
        let colour = self.colour.map(|(columns, full)| {
            columns.map(|at| (value(at).unwrap_or(full / 2.0) * 255.0 / full).round() as u8)
        });
        if cloud.add(DVec3::new(x?, y?, z?), colour) {
            intensities.extend(self.intensity.map(|at| value(at).unwrap_or(f64::NAN) as f32));
        }
        Ok(())
    }
}
