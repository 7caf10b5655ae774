//! Decides what a table's columns hold: by `--columns`, else by the heading, else by the values.

use super::heading::{Heading, Name};
use super::looks;
use super::sample::Sample;
use crate::error::{Fault, quoted};
use crate::formats::cloud::system::{CoordinateSystem, Horizontal, degrees_by_spread};
use crate::geometry::Up;
use crate::options::{Column, Columns};

/// An easting in UTM is under this many metres, and nearly every northing is over it.
const UTM_EASTINGS: f64 = 1e6;
/// A refusal lists this many columns at most.
const MOST_LISTED: usize = 16;

pub struct Layout {
    pub columns: Columns,
    pub system: CoordinateSystem,
    pub up: Option<Up>,
    /// What was guessed, if the guess may well be wrong.
    pub doubt: Option<String>,
}

impl Layout {
    pub fn of(sample: &Sample, heading: &Heading, asked: Option<&Columns>) -> Result<Self, Fault> {
        let (mut columns, mut doubt) = match asked {
            Some(asked) => (asked.clone(), None),
            None => choose(sample, heading).map_err(|cause| refusal(sample, heading, &cause))?,
        };
        let axes = Column::POSITION.map(|axis| columns.find(axis).unwrap_or_default());
        let names = Column::POSITION.map(|axis| match heading.is_aligned {
            true => heading.names.get(axes[axis as usize]),
            false => heading.names.iter().find(|name| name.column().plain() == axis),
        });
        let said = [0, 1].map(|axis| names[axis].map_or(Column::Skipped, Name::column));
        let [unit, _, height_unit] =
            names.map(|name| name.and_then(|name| name.unit).or(heading.unit));
        let degrees = [Column::Longitude, Column::Latitude];
        if degrees.iter().all(|part| said.contains(part) && !columns.0.contains(part)) {
            [columns.0[axes[0]], columns.0[axes[1]]] = said;
        } else if asked.is_none()
            && !columns.0.contains(&Column::Longitude)
            && unit.is_none()
            && let Some(order) = degrees_by_spread(axes.map(|at| sample.range(at)))
        {
            [columns.0[axes[0]], columns.0[axes[1]]] = order;
            doubt = Some("its X and Y look like degrees".into());
        }
        let has_degrees = columns.0.contains(&Column::Longitude);
        let horizontal =
            has_degrees.then_some(Horizontal::Degrees).or(unit.map(Horizontal::Lengths));
        let is_upright = has_degrees || names.into_iter().flatten().any(Name::is_direction);
        let doubt = doubt.map(|doubt| {
            format!("{doubt}, and it is read as {columns}; if that is wrong, set --columns")
        });
        let system = CoordinateSystem { horizontal, height_unit };
        Ok(Self { columns, system, up: is_upright.then_some(Up::Z), doubt })
    }
}

fn refusal(sample: &Sample, heading: &Heading, cause: &str) -> Fault {
    let (what, shown) = match heading.names.len() {
        0 => ("first row has", Vec::from_iter(&sample.rows[0])),
        _ => ("columns are", heading.names.iter().map(|name| &name.text).collect()),
    };
    let shown = Vec::from_iter(shown.into_iter().take(MOST_LISTED).map(|text| quoted(text)));
    let skipped = (0..sample.columns.len()).position(|at| !sample.is_whole(at)).unwrap_or(1);
    let example = "_,".repeat(skipped.clamp(1, MOST_LISTED));
    Fault::new(format!(
        "{cause}. Its {what} {}; say what each holds with --columns, as in --columns {example}x,y,z",
        shown.join(", ")
    ))
}

/// The columns and any doubt about them, or the reason that they cannot be told.
fn choose(sample: &Sample, heading: &Heading) -> Result<(Columns, Option<String>), String> {
    let width = sample.columns.len();
    let names = if heading.is_aligned { &heading.names[..] } else { &[] };
    if names.len() < width && has_split_numbers(sample) {
        return Err("its commas seem to stand both between numbers and inside them".into());
    }
    if has_split_name(sample, names) {
        return Err("a name in its heading seems to have a space in it".into());
    }
    let mut columns = by_name(names, |at| sample.is_numeric(at))?;
    columns.0.resize(width, Column::Skipped);
    let is_unnamed = |at: usize| names.get(at).is_none_or(|name| name.meaning.is_none());
    let mut free = Vec::from_iter((0..width).filter(|&at| is_unnamed(at) && sample.is_numeric(at)));
    let mut missing = Vec::from_iter(Column::POSITION);
    missing.retain(|&axis| columns.find(axis).is_none());
    if !missing.is_empty() && free.len() > missing.len() && looks::counts_rows(sample, &free)? {
        free.remove(0);
    }
    if free.len() < missing.len() || (1..3).contains(&missing.len()) && free.len() > missing.len() {
        return Err(format!("it is not clear which column is {}", missing[0]));
    }
    let unnamed = missing.first().filter(|_| !names.is_empty());
    let mut doubt = unnamed.map(|axis| format!("its heading has no known name for {axis}"));
    if missing.len() == 3 {
        let by_value = |at: usize| sample.range(free[at])[0] > UTM_EASTINGS;
        // A surveyor's list has a number before each point, and often a description after it.
        let is_described = !sample.is_numeric(width - 1);
        let may_be_swapped = !by_value(1) && (by_value(0) || is_described);
        if names.is_empty() && !heading.names.is_empty() {
            missing = by_name(&heading.names, |_| true)?.0;
            missing.retain(|column| Column::POSITION.contains(&column.plain()));
        } else if names.is_empty() && free[0] > 0 && may_be_swapped {
            doubt = Some("its northing may come before its easting".into());
        }
        if columns.0.iter().all(|&column| column == Column::Skipped) {
            missing.extend(looks::colour_and_intensity(sample, &free[3..]));
        }
    }
    free.iter().zip(missing).for_each(|(&at, column)| columns.0[at] = column);
    if !columns.is_whole() {
        return Err("only one of its X and Y is in degrees".into());
    }
    Ok((columns, doubt))
}

/// Gives each meaning to the column that has the plainest name for it, among those that `is_usable` allows.
fn by_name(names: &[Name], is_usable: impl Fn(usize) -> bool) -> Result<Columns, String> {
    let mut columns = Columns(vec![Column::Skipped; names.len()]);
    for wanted in [&Column::POSITION[..], &Column::COLOUR, &[Column::Intensity]].concat() {
        let named = (0..names.len()).filter(|&at| names[at].column().plain() == wanted);
        let mut named = Vec::from_iter(named.filter(|&at| is_usable(at)));
        let rank = |at: usize| names[at].meaning.map(|meaning| meaning.1);
        named.sort_by_key(|&at| rank(at));
        match named[..] {
            [a, b, ..] if rank(a) == rank(b) && names[a].is_axis() => {
                let [a, b] = [a, b].map(|at| quoted(&names[at].text));
                return Err(format!("both {a} and {b} may be {wanted}"));
            }
            [best, ..] => columns.0[best] = names[best].column(),
            [] => {}
        }
    }
    let colour = Column::COLOUR.map(|part| columns.find(part));
    if colour.contains(&None) {
        colour.into_iter().flatten().for_each(|at| columns.0[at] = Column::Skipped);
    }
    Ok(columns)
}

/// Whether the three columns with fractions lie one to the left of the names of the axes. They do so
/// under `Station Code X Y Z` if the first two words are one name, and the last column has no name.
fn has_split_name(sample: &Sample, names: &[Name]) -> bool {
    let first = names.iter().position(Name::is_axis).filter(|&first| first >= 2);
    sample.dialect.delimiter == b' '
        && first.is_some_and(|first| {
            (first - 1..first + 2).all(|at| !sample.is_whole(at)) && sample.is_whole(first + 2)
        })
}

/// Whether a comma has cut numbers such as `0,041` or `4,018,765.5` apart. A part then begins with a zero.
fn has_split_numbers(sample: &Sample) -> bool {
    let is_part = |cell: &String| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let has_parts = |at: usize| sample.rows.iter().any(|row| row.get(at).is_some_and(is_part));
    sample.dialect.delimiter == b','
        && sample.columns.len() > 4
        && (1..5).any(|at| has_parts(at) && sample.is_numeric(at - 1) && sample.is_whole(at - 1))
        && !looks::counts_rows(sample, &[0, 1, 2, 3]).unwrap_or(false)
}
