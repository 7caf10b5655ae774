//! Tells from their values what a table's unnamed columns hold.

use super::sample::Sample;
use crate::options::Column;

/// Fewer rows than these may be in order by chance.
const LEAST_ROWS: usize = 10;
/// Whole numbers that never pass this are classes or returns, not colours.
const DIMMEST: f64 = 31.0;
/// A normal's squared length is this near to 1.
const NORMAL_SLACK: f64 = 0.02;
/// Where a colour may begin among the columns after Z: after an intensity, at once, or after a normal.
const COLOUR_STARTS: [usize; 4] = [1, 0, 3, 4];

/// Whether the first of these columns gives each point's number, so that the position follows it.
/// It is an error if the column may as well be a part of the position.
pub fn counts_rows(sample: &Sample, free: &[usize]) -> Result<bool, String> {
    let values = &sample.columns[free[0]];
    let steps = Vec::from_iter(values.windows(2).map(|pair| pair[1] - pair[0]));
    let is_rising = values.len() >= LEAST_ROWS && steps.iter().all(|&step| step > 0.0);
    // A grid's X also rises by ones, but it begins again with each line of the grid.
    let counts_up =
        is_rising && steps.iter().filter(|&&step| step == 1.0).count() > steps.len() / 8;
    let mut sorted = values.clone();
    sorted.sort_by(f64::total_cmp);
    let is_distinct = sorted.windows(2).all(|pair| pair[0] < pair[1]);
    let has_fractions = |at: usize| free.get(at).is_some_and(|&column| !sample.is_whole(column));
    let is_whole = !has_fractions(0);
    if is_whole && (counts_up || is_distinct && (1..4).any(has_fractions)) {
        return Ok(true);
    }
    // Times rise and have fractions, and the number of a scan or of its row is whole and repeats.
    let three_from = |start: usize| (start..start + 3).all(has_fractions);
    let may_be_other = match is_whole {
        true => is_rising || three_from(1) || three_from(2),
        false => is_rising && has_fractions(3),
    };
    let after_z = free.get(3..6).unwrap_or_default();
    if may_be_other
        && (after_z.is_empty() || !is_normal(sample, after_z) && !is_colour(sample, after_z))
    {
        return Err("its first number may be X, or a number or a time that comes before X".into());
    }
    Ok(false)
}

/// What the columns after Z hold.
pub fn colour_and_intensity(sample: &Sample, rest: &[usize]) -> Vec<Column> {
    let mut columns = vec![Column::Skipped; rest.len()];
    let three = |start: usize| rest.get(start..start + 3);
    let colours = COLOUR_STARTS.into_iter().filter_map(|start| Some((start, three(start)?)));
    // The parts of a colour are nearer to each other than to an intensity or an opacity.
    let best = colours
        .filter(|colour| is_colour(sample, colour.1))
        .min_by_key(|colour| triples(sample, colour.1).map(unlikeness).sum::<u64>());
    if let Some((start, _)) = best {
        columns[start..start + 3].copy_from_slice(&Column::COLOUR);
    }
    if columns.first() == Some(&Column::Skipped) && !is_normal(sample, rest) {
        columns[0] = Column::Intensity;
    }
    columns
}

fn unlikeness([r, g, b]: [f64; 3]) -> u64 {
    (1000.0 * ((r - g).abs() + (g - b).abs())) as u64
}

fn triples(sample: &Sample, columns: &[usize]) -> impl Iterator<Item = [f64; 3]> {
    let [a, b, c] = [0, 1, 2].map(|at| &sample.columns[columns[at]]);
    a.iter().zip(b).zip(c).map(|((&a, &b), &c)| [a, b, c])
}

/// Whether the first three of these columns nearly always make a vector of length 1.
fn is_normal(sample: &Sample, columns: &[usize]) -> bool {
    let is_unit = |parts: &[f64; 3]| {
        (parts.iter().map(|part| part * part).sum::<f64>() - 1.0).abs() < NORMAL_SLACK
    };
    columns.len() >= 3 && triples(sample, columns).filter(is_unit).count() > sample.rows.len() / 2
}

fn is_colour(sample: &Sample, columns: &[usize]) -> bool {
    let ranges = [0, 1, 2].map(|at| sample.range(columns[at]));
    let most = ranges.iter().fold(0.0, |most, range| range[1].max(most));
    let whole = columns.iter().filter(|&&column| sample.is_whole(column)).count();
    let is_scaled_alike = match whole {
        3 if most > 255.0 => most <= 65535.0 && ranges.iter().all(|range| range[1] > 255.0),
        3 => most > DIMMEST,
        _ => most <= 1.0 && !is_normal(sample, columns),
    };
    is_scaled_alike && ranges.iter().all(|range| range[0] >= 0.0)
}
