//! Splits a table into rows and cells, whatever separates its values.

use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};

use super::numbers::DecimalMark;
use crate::error::Fault;

/// The earlier one wins a tie. A comma may be a decimal mark, and spaces may only pad the cells.
pub const DELIMITERS: [u8; 5] = [b';', b'\t', b'|', b',', b' '];
pub const COMMENT_MARKS: [char; 3] = ['#', '/', '%'];
/// A quoted cell that has more lines than this has lost its closing quote.
const MOST_LINES_A_CELL: usize = 20;
/// Columns past this many are not examined, though `--columns` can name them.
const MOST_COLUMNS: usize = 256;

#[derive(Clone, Copy)]
pub struct Dialect {
    /// A space stands for any run of spaces and tabs, with any comma or semicolon beside it.
    pub delimiter: u8,
    /// Whether a quote at the start of a cell hides the delimiters up to the next quote.
    pub has_quotes: bool,
}

pub struct Row<'a> {
    text: &'a str,
    /// The row's bytes in the text, with the blank lines before it.
    span: Range<usize>,
    record: &'a StringRecord,
    is_spaced: bool,
}

impl Dialect {
    /// The dialect under which the most rows have their first three numbers in the same columns.
    pub fn of(head: &str) -> Option<Self> {
        let all = [true, false]
            .into_iter()
            .flat_map(|has_quotes| DELIMITERS.map(|delimiter| Self { delimiter, has_quotes }));
        let scored = all.filter_map(|dialect| {
            let mut shapes = Vec::new();
            _ = dialect.for_each_row(head, |row| {
                // In `1.5 2.5 3.5, 200, 100, 50`, the commas do not separate all of the values.
                let is_point = |cell: &str| {
                    cell.contains('.') && first_numbers(cell.split(' ')) == Some([0, 1, 2])
                };
                shapes.extend(
                    first_numbers(row.cells()).filter(|_| !row.cells().take(1).any(is_point)),
                );
                Ok(())
            });
            Some((commonest(shapes)?.1, dialect))
        });
        scored.min_by_key(|scored| std::cmp::Reverse(scored.0)).map(|scored| scored.1)
    }

    /// Visits every row but the comments that begin with a mark alone. `#5` may be a point's name.
    pub fn for_each_row(
        self,
        text: &str,
        mut visit: impl FnMut(&Row) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let is_spaced = self.delimiter == b' ';
        let untabbed = (is_spaced && text.contains('\t')).then(|| text.replace('\t', " "));
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.delimiter)
            .quoting(self.has_quotes)
            .from_reader(untabbed.as_deref().unwrap_or(text).as_bytes());
        let (mut record, mut start) = (StringRecord::new(), 0);
        while reader.read_record(&mut record).map_err(|error| Fault::new(error.to_string()))? {
            let span = start..reader.position().byte() as usize;
            start = span.end;
            let row = Row { text, span, record: &record, is_spaced };
            let first = row.cells().next().unwrap_or_default();
            let is_name =
                first.strip_prefix('#').is_some_and(|it| it.starts_with(char::is_alphanumeric));
            if is_name || !first.starts_with(COMMENT_MARKS) {
                visit(&row)?;
            }
        }
        Ok(())
    }

    /// The cells of each row, and where the row begins. Empty cells at a row's end are left off.
    pub fn rows(self, text: &str) -> Vec<(usize, Vec<String>)> {
        let mut rows = Vec::new();
        _ = self.for_each_row(text, |row| {
            let mut cells = Vec::from_iter(row.cells().take(MOST_COLUMNS).map(String::from));
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            rows.extend((!cells.is_empty()).then(|| (row.start(), cells)));
            Ok(())
        });
        rows
    }
}

impl Row<'_> {
    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        let is_spaced = self.is_spaced;
        let is_padding =
            move |c: char| c.is_whitespace() || c == '"' || is_spaced && (c == ',' || c == ';');
        let bare = self.record.iter().map(move |cell| cell.trim_matches(is_padding));
        bare.filter(move |cell| !(is_spaced && cell.is_empty()))
    }

    /// The index of the row's first byte in the text.
    pub fn start(&self) -> usize {
        self.span.end - self.text[self.span.clone()].trim_start_matches('\n').len()
    }

    /// Whether a row that is no point is a comment. A spreadsheet's errors, such as `#REF!`, are not.
    pub fn is_comment(&self) -> bool {
        let first = self.cells().next().unwrap_or_default();
        first.starts_with('#') && first != "#N/A" && !first.ends_with(['!', '?'])
    }

    /// Whether a quote that is never closed has made the following lines a part of this row.
    pub fn has_open_quote(&self) -> bool {
        let cells = self.record.as_slice();
        cells.contains('\n')
            && (cells.lines().count() > MOST_LINES_A_CELL
                || !self.text[self.span.clone()].matches('"').count().is_multiple_of(2))
    }
}

/// The columns of a row's first three numbers, if it has three.
pub fn first_numbers(cells: impl IntoIterator<Item = impl AsRef<str>>) -> Option<[usize; 3]> {
    let cells = cells.into_iter().take(MOST_COLUMNS).enumerate();
    let mut numbers = cells.filter(|cell| DecimalMark::Point.number(cell.1.as_ref()).is_ok());
    Some([numbers.next()?.0, numbers.next()?.0, numbers.next()?.0])
}

/// The value that occurs most often, and how often it does.
pub fn commonest<T: Ord + Copy>(mut values: Vec<T>) -> Option<(T, usize)> {
    values.sort();
    values.chunk_by(T::eq).map(|run| (run[0], run.len())).max_by_key(|run| run.1)
}
