//! Some rows of a table, from its start and from all through it, and what their values look like.

use std::collections::BTreeSet;

use super::numbers::DecimalMark;
use super::rows::{Dialect, commonest, first_numbers};
use crate::error::Fault;

/// This many lines are taken from the start, and about as many from the rest.
const LINES: usize = 1000;
/// No more bytes than these are taken from the start.
const HEAD_BYTES: usize = 1 << 20;
/// The points begin with this many rows of numbers together. A title may have numbers too.
const RUN: usize = 3;
/// A column holds numbers if this share of the rows have one in it.
const NUMERIC_SHARE: f64 = 0.5;

pub struct Sample {
    pub dialect: Dialect,
    pub mark: DecimalMark,
    /// The first rows, titles included, each with the index of its first byte.
    pub head: Vec<(usize, Vec<String>)>,
    /// The index in `head` of the row at which the points plainly begin.
    pub first: usize,
    /// The finite values of each of the columns that the usual row has, in the file's order.
    pub columns: Vec<Vec<f64>>,
    /// The rows that have three numbers.
    pub rows: Vec<Vec<String>>,
}

impl Sample {
    pub fn of(text: &str) -> Result<Self, Fault> {
        let head_bytes: usize = text.split_inclusive('\n').take(LINES).map(str::len).sum();
        let (head, rest) = text.split_at(text.floor_char_boundary(head_bytes.min(HEAD_BYTES)));
        let none = || Fault::at(1, "no line has three numbers, for X, Y and Z");
        let dialect = Dialect::of(head).ok_or_else(none)?;
        let head = dialect.rows(head);
        let is_point = |row: &(usize, Vec<String>)| first_numbers(&row.1).is_some();
        let run = head.windows(RUN).position(|rows| rows.iter().all(is_point));
        let first = run.or(head.iter().position(is_point)).ok_or_else(none)?;
        let later = dialect.rows(&spread(rest));
        let rows = head[first..].iter().chain(&later).filter(|row| is_point(row));
        let rows = Vec::from_iter(rows.map(|row| row.1.clone()));
        let width = commonest(rows.iter().map(Vec::len).collect()).map_or(0, |width| width.0);
        let mark = decimal_mark(&rows);
        let column = |at: usize| {
            let values = rows.iter().filter_map(|row| mark.number(row.get(at)?).ok());
            values.filter(|value| value.is_finite()).collect()
        };
        Ok(Self { dialect, mark, head, first, columns: (0..width).map(column).collect(), rows })
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        let is_number = |cell: &String| self.mark.number(cell).is_ok();
        let numbers = self.rows.iter().filter(|row| row.get(column).is_some_and(is_number));
        column < self.columns.len()
            && numbers.count() as f64 >= NUMERIC_SHARE * self.rows.len() as f64
    }

    pub fn is_whole(&self, column: usize) -> bool {
        self.columns.get(column).into_iter().flatten().all(|value| value.fract() == 0.0)
    }

    /// The least and the greatest value of a column.
    pub fn range(&self, column: usize) -> [f64; 2] {
        let values = self.columns.get(column).into_iter().flatten();
        values.fold([f64::MAX, f64::MIN], |[low, high], &it| [low.min(it), high.max(it)])
    }
}

/// Lines at even distances through the text. Those that are only a part of a quoted row are left out.
fn spread(text: &str) -> String {
    let mut lines = String::new();
    let piece = (text.len() / LINES).max(HEAD_BYTES / LINES);
    for piece in text.as_bytes().chunks(piece) {
        let line = piece.split_inclusive(|&byte| byte == b'\n').nth(1).unwrap_or_default();
        let line = str::from_utf8(line).unwrap_or_default();
        if line.ends_with('\n') && line.matches('"').count().is_multiple_of(2) {
            lines.push_str(line);
        }
    }
    lines
}

/// If no number tells, as when all are like `1,234`, their mark is decimal. It groups digits instead if
/// a column has both such numbers and ones like `987`.
fn decimal_mark(rows: &[Vec<String>]) -> DecimalMark {
    let cells = rows.iter().flat_map(|row| row.iter().map(String::as_str).enumerate());
    let numbers = Vec::from_iter(cells.filter(|cell| DecimalMark::Point.number(cell.1).is_ok()));
    let columns_with = |is_wanted: fn(&str) -> bool| {
        BTreeSet::from_iter(numbers.iter().filter(|cell| is_wanted(cell.1)).map(|cell| cell.0))
    };
    DecimalMark::of(numbers.iter().map(|cell| cell.1)).unwrap_or_else(|| {
        let hundreds =
            columns_with(|cell| cell.parse::<i16>().is_ok_and(|it| (100..1000).contains(&it)));
        let points = columns_with(|cell| cell.contains('.'));
        let commas = columns_with(|cell| cell.contains(','));
        let has_decimal_commas =
            points.is_empty() && !commas.is_empty() && commas.is_disjoint(&hundreds);
        let has_grouping_points = !points.is_disjoint(&hundreds);
        if has_decimal_commas || has_grouping_points {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        }
    })
}
