//! Numbers and names, as flags and keys write them.

use std::ops::RangeInclusive;

pub fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: &T) -> &'static str {
    names.iter().find(|entry| entry.1 == *value).map_or("", |entry| entry.0)
}

pub(super) fn in_range<T: PartialOrd + std::fmt::Display>(
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, String> {
    match range.contains(&value) {
        true => Ok(value),
        false => Err(format!("must be from {} to {}, not {value}", range.start(), range.end())),
    }
}

/// Reads a number for a flag or a key.
pub fn parse_number<T>(text: &str, range: RangeInclusive<T>) -> Result<T, String>
where
    T: std::str::FromStr + PartialOrd + std::fmt::Display,
{
    match text.trim().parse() {
        Ok(value) => in_range(value, range),
        Err(_) => {
            Err(format!("must be a number from {} to {}, not `{text}`", range.start(), range.end()))
        }
    }
}

/// Any positive spacing is taken, and clamped later.
pub fn parse_spacing(text: &str) -> Result<f64, String> {
    let spacing =
        text.trim().parse().ok().filter(|spacing: &f64| spacing.is_finite() && *spacing > 0.0);
    spacing.ok_or_else(|| format!("must be a positive number, not `{text}`"))
}

/// Reads one of a few names for a flag or a key.
pub fn parse_name<T: Copy>(text: &str, names: &[(&str, T)]) -> Result<T, String> {
    let found = names.iter().find(|entry| entry.0.eq_ignore_ascii_case(text.trim()));
    found.map(|entry| entry.1).ok_or_else(|| {
        let choices: Vec<_> = names.iter().map(|entry| entry.0).collect();
        format!("must be {}, not `{text}`", choices.join(" or "))
    })
}
