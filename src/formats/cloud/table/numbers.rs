//! Numbers as spreadsheets write them, with either decimal mark and with digits in groups.

use crate::text;

/// Besides a point or a comma, these may stand between groups of three digits.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// The mark that most of these numbers can only be read with. A number such as `1,234` tells nothing.
    pub fn of<'a>(numbers: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        let [points, commas] = [Self::Comma, Self::Point]
            .map(|other| numbers.clone().filter(|cell| !other.suits(cell)).count());
        (points + commas > 0).then_some(if commas > points { Self::Comma } else { Self::Point })
    }

    /// This mark, and the one that may group digits beside it.
    fn marks(self) -> [char; 2] {
        if self == Self::Point { ['.', ','] } else { [',', '.'] }
    }

    /// Whether the cell has this mark at most once, and any other only between groups of digits.
    fn suits(self, cell: &str) -> bool {
        let [decimal, other] = self.marks();
        let is_gap = |c: char| c == other || GAPS.contains(&c);
        let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
        let mut groups = whole.trim_start_matches(['-', '+', '−']).split(is_gap);
        let leads = |first: &str| (1..=3).contains(&first.len()) && !first.starts_with('0');
        let is_grouped = groups.next().is_some_and(leads) && groups.all(|group| group.len() == 3);
        !fraction.contains(decimal)
            && !fraction.contains(is_gap)
            && (is_grouped || !whole.contains(is_gap))
    }

    /// A cell's value, which may be NaN. A cell that can only be read with the other mark is read so.
    pub fn number(self, cell: &str) -> Result<f64, String> {
        let simple = match self {
            Self::Point => cell.parse().ok(),
            Self::Comma if cell.contains('.') => None,
            Self::Comma => cell.parse().or_else(|_| cell.replacen(',', ".", 1).parse()).ok(),
        };
        if let Some(value) = simple {
            return Ok(value);
        }
        let mut marks = [self, Self::Point, Self::Comma].into_iter();
        let mark = marks.find(|mark| !cell.ends_with(',') && mark.suits(cell));
        let plain = mark.map(Self::marks).map(|[decimal, other]| {
            let kept = cell.chars().filter(|&c| c != other && !GAPS.contains(&c));
            String::from_iter(kept.map(|c| if c == decimal { '.' } else { c }))
        });
        plain.and_then(|plain| text::number(&plain).ok()).map_or_else(|| text::number(cell), Ok)
    }
}
