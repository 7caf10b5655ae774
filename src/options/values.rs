//! The values of options, as text.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use glam::{DVec2, DVec3};

use super::columns::Columns;
use super::passed::Passed;
use crate::settings::{ENGINES, Engine, in_range, name_of};
use crate::text;

/// Metres in a file unit.
pub const SCALE: RangeInclusive<f64> = 0.000_001..=10_000.0;
/// In file units.
const FARTHEST_ORIGIN: f64 = 1e12;
/// In degrees. The lean's range holds for each of its two parts.
pub const FACING: RangeInclusive<f64> = -360.0..=360.0;
const LEANS: RangeInclusive<f64> = -180.0..=180.0;
const MEGABYTES: RangeInclusive<f64> = 0.01..=1e6;

/// How a type of value is read, and written back.
pub trait Syntax<T> {
    fn parse(&self, text: &str) -> Result<T, String>;
    /// `None` if there is no way to write it.
    fn write(&self, value: &T) -> Option<String>;
}

pub fn parse_number<T>(text: &str, range: RangeInclusive<T>) -> Result<T, String>
where
    T: FromStr + PartialOrd + Display,
{
    let (least, most) = (range.start(), range.end());
    let no_number = format!("must be a number from {least} to {most}, not `{text}`");
    in_range(text.trim().parse().map_err(|_| no_number)?, range)
}

impl<T: FromStr + PartialOrd + Display + Clone> Syntax<T> for RangeInclusive<T> {
    fn parse(&self, text: &str) -> Result<T, String> {
        parse_number(text, self.clone())
    }

    fn write(&self, value: &T) -> Option<String> {
        Some(value.to_string())
    }
}

impl<T: Copy + PartialEq, const N: usize> Syntax<T> for [(&'static str, T); N] {
    fn parse(&self, text: &str) -> Result<T, String> {
        text::name(text, self)
    }

    fn write(&self, value: &T) -> Option<String> {
        Some(name_of(self, value).into())
    }
}

/// A function that reads, and one that writes.
pub struct Custom<T>(fn(&str) -> Result<T, String>, fn(&T) -> Option<String>);

impl<T> Syntax<T> for Custom<T> {
    fn parse(&self, text: &str) -> Result<T, String> {
        self.0(text)
    }

    fn write(&self, value: &T) -> Option<String> {
        self.1(value)
    }
}

fn plainly(value: &impl ToString) -> Option<String> {
    Some(value.to_string())
}

pub const SWITCH: Custom<bool> = Custom(
    |text| match text.trim().to_ascii_lowercase().as_str() {
        "" | "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err(format!("is a switch, and must be on or off, not `{text}`")),
    },
    |on| on.then(String::new),
);

/// Any positive spacing is taken, and clamped later.
pub const POSITIVE: Custom<f64> = Custom(
    |text| {
        let number = text::number(text.trim()).ok().filter(|&number| number > 0.0);
        number.ok_or_else(|| format!("must be a positive number, not `{text}`"))
    },
    plainly,
);

pub const DROP: Custom<f64> = Custom(
    |text| match text.trim() {
        any if any.eq_ignore_ascii_case("any") => Ok(f64::INFINITY),
        number => (text::number(number).ok().filter(|&depth| depth >= 0.0))
            .ok_or_else(|| format!("must be a depth of 0 or more, or `any`, not `{text}`")),
    },
    |depth| Some(if depth.is_finite() { depth.to_string() } else { "any".into() }),
);

/// A number, or a fraction such as `1/32`.
pub const RATIO: Custom<f64> = Custom(
    |text| match text.split_once('/') {
        Some((over, under)) => in_range(text::number(over)? / text::number(under)?, SCALE),
        None => parse_number(text, SCALE),
    },
    plainly,
);

pub const POINT: Custom<DVec3> =
    Custom(text::point, |at| Some(format!("{},{},{}", at.x, at.y, at.z)));

pub const FILE_POINT: Custom<DVec3> =
    Custom(|text| text::point_within(text, FARTHEST_ORIGIN), POINT.1);

pub const LEAN: Custom<DVec2> = Custom(
    |text| match Vec::from_iter(text.split([',', ' ']).filter(|word| !word.is_empty()))[..] {
        [x, z] => Ok(DVec2::new(LEANS.parse(x)?, LEANS.parse(z)?)),
        _ => Err(format!("must be two angles X,Z in degrees, not `{text}`")),
    },
    |lean| Some(format!("{},{}", lean.x, lean.y)),
);

pub const COLUMNS: Custom<Columns> = Custom(Columns::parse, plainly);

pub const PASSED: Custom<Passed> = Custom(Passed::parse, plainly);

pub const PATTERN: Custom<String> = Custom(|text| Ok(text.into()), plainly);

pub const FOLDER: Custom<PathBuf> = Custom(
    |text| {
        Some(text.into())
            .filter(|path: &PathBuf| path.is_dir())
            .ok_or_else(|| "there is no such folder".into())
    },
    |path| plainly(&path.display()),
);

pub const MEMORY: Custom<f64> =
    Custom(|text| parse_number(text.trim_end_matches(['M', 'B', 'm', 'b']), MEGABYTES), plainly);

/// `None` leaves the game to be told from the map.
pub const GAME: Custom<Option<Engine>> = Custom(
    |text| (!text.trim().eq_ignore_ascii_case("auto")).then(|| ENGINES.parse(text)).transpose(),
    |game| game.map_or(Some("auto".into()), |game| ENGINES.write(&game)),
);
