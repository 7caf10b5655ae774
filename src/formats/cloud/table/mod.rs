//! Clouds as text, a point a line: XYZ, PTS and what spreadsheets make of them.
//!
//! A sample of the rows gives the dialect and the columns. Then every row is read.

mod heading;
mod layout;
mod looks;
mod numbers;
mod rows;
mod sample;

pub use numbers::DecimalMark;

use glam::DVec3;

use super::points::Points;
use super::samples::{Cloud, TableColumns, check_count, cut_short};
use crate::error::Fault;
use crate::options::{Column, Columns};
use heading::Heading;
use layout::Layout;
use sample::Sample;

/// A terrain model writes one of these heights where it has none.
const NO_DATA: [f64; 4] = [-9999.0, -32767.0, -32768.0, -99999.0];

pub fn read(text: &str, asked: Option<&Columns>) -> Result<Cloud, Fault> {
    if text.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("ncols")) {
        return Err(Fault::at(
            1,
            "it is an ESRI grid of heights, which is not read; export it as XYZ or LAS",
        ));
    }
    let sample = Sample::of(text)?;
    let heading = Heading::of(text, &sample);
    let Layout { columns, system, up, doubt } = Layout::of(&sample, &heading, asked)?;
    let reader = PointReader::new(&columns, sample.mark);
    let start = if heading.names.is_empty() { reader.start(&sample) } else { heading.end };
    let (mut points, mut declared) = (Points::default(), 0);
    sample.dialect.for_each_row(&text[start..], |row| {
        let fault = |cause| Fault::at(text[..start + row.start()].matches('\n').count() + 1, cause);
        if row.has_open_quote() {
            return Err(fault("a quote is not closed".into()));
        }
        if let Err(cause) = reader.add(row.cells(), &mut points) {
            let filled = row.cells().filter(|cell| !cell.is_empty());
            // In a PTS file each scan begins with its count.
            match count_in(filled.clone()).filter(|_| declared == points.count()) {
                Some(count) => {
                    declared = check_count(count.saturating_add(declared as u64), false)?
                }
                // Files that were joined repeat their heading, and a row of units may follow it.
                None if row.is_comment() || filled.clone().all(|cell| is_label(cell, &heading)) => {
                }
                None => points.add_unread(|| fault(cause)),
            }
        }
        check_count(points.count() as u64, false).map(drop)
    })?;
    if points.count() < declared {
        return Err(cut_short(points.count(), declared));
    }
    let mut cloud = points.finish()?;
    system.apply(&mut cloud);
    cloud.warnings.extend(doubt);
    let names = heading.names.into_iter().filter(|_| heading.is_aligned).map(|name| name.text);
    Ok(Cloud { up, table: Some(TableColumns { columns, heading: names.collect() }), ..cloud })
}

/// The count that a row holds, if it holds nothing else.
fn count_in(mut cells: impl Iterator<Item = impl AsRef<str>>) -> Option<u64> {
    cells.next()?.as_ref().parse().ok().filter(|_| cells.next().is_none())
}

fn is_label(cell: &str, heading: &Heading) -> bool {
    !cell.contains(|c: char| c.is_ascii_digit()) || heading.names.iter().any(|it| it.text == cell)
}

struct PointReader {
    /// The columns up to the last one that is used, with degrees as X and Y.
    columns: Vec<Column>,
    /// A row needs this many cells for its position.
    least_cells: usize,
    has_colour: bool,
    has_intensity: bool,
    mark: DecimalMark,
}

impl PointReader {
    fn new(all: &Columns, mark: DecimalMark) -> Self {
        let mut columns = Vec::from_iter(all.0.iter().map(|column| column.plain()));
        while columns.pop_if(|column| *column == Column::Skipped).is_some() {}
        let last_axis = columns.iter().rposition(|column| Column::POSITION.contains(column));
        Self {
            least_cells: last_axis.map_or(0, |last| last + 1),
            has_colour: columns.contains(&Column::Red),
            has_intensity: columns.contains(&Column::Intensity),
            columns,
            mark,
        }
    }

    /// Where a table with no heading begins: at its first point, or at a count just above that point.
    fn start(&self, sample: &Sample) -> usize {
        let is_point = |row: &(usize, Vec<String>)| {
            self.add(row.1.iter().map(String::as_str), &mut Points::default()).is_ok()
        };
        let first = sample.head[..sample.first].iter().position(is_point).unwrap_or(sample.first);
        let first = sample.head[first..].iter().position(is_point).map_or(first, |by| first + by);
        let count = sample.head[..first].last().filter(|row| count_in(row.1.iter()).is_some());
        count.unwrap_or(&sample.head[first]).0
    }

    /// A colour or an intensity that cannot be read loses only itself.
    fn add<'a>(
        &self,
        cells: impl Iterator<Item = &'a str>,
        points: &mut Points,
    ) -> Result<(), String> {
        let (mut values, mut seen) = ([f64::NAN; 7], 0);
        for (&column, cell) in self.columns.iter().zip(cells) {
            seen += 1;
            let Some(value) = values.get_mut(column as usize) else { continue };
            match self.mark.number(cell) {
                Ok(number) => *value = number,
                Err(cause) if Column::POSITION.contains(&column) => return Err(cause),
                Err(_) => {}
            }
        }
        if seen < self.least_cells {
            return Err("too few values for a point".into());
        }
        let [x, y, z, r, g, b, intensity] = values;
        let z = if NO_DATA.contains(&z) { f64::NAN } else { z };
        let colour = self.has_colour.then(|| DVec3::new(r, g, b).as_vec3());
        points.add(DVec3::new(x, y, z), colour, self.has_intensity.then_some(intensity as f32));
        Ok(())
    }
}
