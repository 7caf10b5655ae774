//! Names and ranges, for messages.

use std::ops::RangeInclusive;

pub fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: &T) -> &'static str {
    names.iter().find(|entry| entry.1 == *value).map_or("", |entry| entry.0)
}

pub fn in_range<T: PartialOrd + std::fmt::Display>(
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, String> {
    if range.contains(&value) {
        Ok(value)
    } else {
        Err(format!("must be from {} to {}, not {value}", range.start(), range.end()))
    }
}
