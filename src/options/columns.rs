//! What each column of a text cloud holds.

use std::fmt;

use crate::settings::name_of;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    X,
    Y,
    Z,
    Red,
    Green,
    Blue,
    Intensity,
    Longitude,
    Latitude,
    Skipped,
}

const NAMES: [(&str, Column); 10] = [
    ("x", Column::X),
    ("y", Column::Y),
    ("z", Column::Z),
    ("r", Column::Red),
    ("g", Column::Green),
    ("b", Column::Blue),
    ("i", Column::Intensity),
    ("lon", Column::Longitude),
    ("lat", Column::Latitude),
    ("_", Column::Skipped),
];

impl Column {
    pub const POSITION: [Self; 3] = [Self::X, Self::Y, Self::Z];
    pub const COLOUR: [Self; 3] = [Self::Red, Self::Green, Self::Blue];

    /// The same column, but with a longitude as X and a latitude as Y.
    pub fn plain(self) -> Self {
        match self {
            Self::Longitude => Self::X,
            Self::Latitude => Self::Y,
            other => other,
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(name_of(&NAMES, self))
    }
}

/// The columns from left to right. Any further ones are skipped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns(pub Vec<Column>);

impl Columns {
    pub fn parse(list: &str) -> Result<Self, String> {
        let columns = list.split(',').map(|name| text::name(name, &NAMES));
        let columns = Self(columns.collect::<Result<_, _>>()?);
        columns.is_whole().then_some(columns).ok_or_else(|| {
            format!(
                "must have x, y and z, or lon, lat and z; all of r, g and b or none; \
                 and nothing but _ twice, not `{list}`"
            )
        })
    }

    /// Whether the columns give one position, and at most one colour and one intensity.
    pub fn is_whole(&self) -> bool {
        let count = |wanted| self.0.iter().filter(|column| column.plain() == wanted).count();
        Column::POSITION.map(count) == [1; 3]
            && matches!(Column::COLOUR.map(count), [0, 0, 0] | [1, 1, 1])
            && count(Column::Intensity) <= 1
            && self.0.contains(&Column::Longitude) == self.0.contains(&Column::Latitude)
    }

    /// The index of a column. A longitude is found as X, and a latitude as Y.
    pub fn find(&self, wanted: Column) -> Option<usize> {
        self.0.iter().position(|column| column.plain() == wanted)
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&Vec::from_iter(self.0.iter().map(Column::to_string)).join(","))
    }
}
