//! Finds a table's heading, and tells what its names mean.

use std::cmp::Ordering;

use super::rows::{COMMENT_MARKS, DELIMITERS, Dialect};
use super::sample::Sample;
use crate::formats::cloud::system::unit_named;
use crate::options::Column::{self, *};

/// The heading is looked for in this many lines above the points.
const LINES_ABOVE: usize = 50;

/// What columns are called. Of two names for one thing, that of the earlier row is believed.
const MEANINGS: [(Column, &str); 19] = [
    (X, "x xcoord posx points0"),
    (Y, "y ycoord posy points1"),
    (Z, "z zcoord posz points2"),
    (X, "easting eastings east ost osten ostwert rechtswert rechts est este"),
    (Y, "northing northings north nord norden nordwert hochwert hoch norte"),
    (Longitude, "longitude lon long lng längengrad longitud"),
    (Latitude, "latitude lat breitengrad latitud"),
    (Z, "elevation elev ele altitude alt höhe hoehe cota cote altura quota hoogte"),
    (Z, "height level"),
    (X, "e"),
    (Y, "n"),
    (Z, "h"),
    (Red, "red rf rot"),
    (Green, "green gf grün"),
    (Blue, "blue bf blau"),
    (Red, "r"),
    (Green, "g"),
    (Blue, "b"),
    (Intensity, "intensity i reflectance reflectivity intensität"),
];
/// The rows of `MEANINGS` before this one name the axes by their letters.
const LETTER_ROWS: usize = 3;
/// These letters mean something only if they are a whole name.
const LONE: &str = "e n h i";
/// Names of a column that counts the points.
const COUNTERS: &str = "id no nr num number index fid point pt pkt punkt punktnummer name";
/// A name with one of these words is no part of a position, even if it has an X.
const OTHERS: &str = "n nx ny nz normal normals norm time timestamp date class classification code \
    label sigma std sd error err rms accuracy residual delta v vel velocity speed acc accel gyro \
    mag dir direction scale rotation quat scanner sensor camera antenna";

pub struct Name {
    /// The name as the file has it.
    pub text: String,
    /// What the column holds, and a rank that is lower for a plainer name. It is `None` if the name is unknown.
    pub meaning: Option<(Column, usize)>,
    /// Metres in the unit that follows the name.
    pub unit: Option<f64>,
    is_counter: bool,
}

#[derive(Default)]
pub struct Heading {
    pub names: Vec<Name>,
    /// Whether each name stands over its own column. If not, the names give only the order of the axes.
    pub is_aligned: bool,
    /// The index of the first byte after the heading's line.
    pub end: usize,
    /// Metres in the unit that a line of its own gives, such as `ft,ft,ft` or `Units: feet`.
    pub unit: Option<f64>,
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The words of a name in lower case. A capital after a small letter begins a word, as in `PosX`.
fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.replace("N°", "No").replace("n°", "no").chars() {
        spaced.extend((previous.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase().map(|c| if c.is_alphanumeric() { c } else { ' ' }));
        previous = letter;
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn unit_in(line: &str) -> Option<f64> {
    let words = words_of(line);
    match words.iter().position(|word| is_among(word, "unit units")) {
        Some(at) => unit_named(&words[at + 1..].concat()),
        None => words
            .windows(3)
            .find(|three| three.iter().all(|word| *word == three[0]))
            .and_then(|three| unit_named(&three[0])),
    }
}

impl Name {
    fn of(text: String) -> Self {
        let (name, note) = text.split_once(['(', '[']).unwrap_or((&text, ""));
        let mut words = words_of(name);
        let suffix = words.last().filter(|_| words.len() > 1).and_then(|last| unit_named(last));
        words.truncate(words.len() - usize::from(suffix.is_some()));
        let whole = words.concat();
        let rank = |(row, &(column, list)): (usize, &(Column, &str))| {
            let is_part = words.iter().any(|word| is_among(word, list) && !is_among(word, LONE));
            let is_whole = is_among(&whole, list);
            (is_whole || is_part).then_some((column, 2 * row + usize::from(!is_whole)))
        };
        let is_other = whole != "n" && words.iter().any(|word| is_among(word, OTHERS));
        let known = MEANINGS.iter().enumerate().find_map(rank).filter(|_| !is_other);
        let is_counter = known.is_none() && words.iter().all(|word| is_among(word, COUNTERS));
        let meaning = known.or((is_other || is_counter).then_some((Skipped, 0)));
        Self { meaning, unit: unit_named(note).or(suffix), is_counter, text }
    }

    pub fn column(&self) -> Column {
        self.meaning.map_or(Skipped, |meaning| meaning.0)
    }

    pub fn is_axis(&self) -> bool {
        Column::POSITION.contains(&self.column().plain())
    }

    /// Whether it names a direction on the Earth, such as east or height.
    pub fn is_direction(&self) -> bool {
        self.is_axis() && self.meaning.is_some_and(|meaning| meaning.1 >= 2 * LETTER_ROWS)
    }
}

impl Heading {
    /// The nearest line above the points that names all three axes, or else the last line if it has a
    /// name for each column. With neither, the heading has no names.
    pub fn of(text: &str, sample: &Sample) -> Self {
        let mut end = sample.head[sample.first].0;
        let lines = text[..end].split_inclusive('\n').rev().map(|line| {
            end -= line.len();
            (line, end + line.len())
        });
        let lines = lines.filter(|line| line.0.contains(char::is_alphabetic)).take(LINES_ABOVE);
        let lines = Vec::from_iter(lines);
        let own = sample.dialect.delimiter;
        // A heading in a comment may have another delimiter than the rows.
        let mut all =
            lines.iter().flat_map(|&line| DELIMITERS.map(|it| Self::parse(line, it, sample)));
        // A title may have the words for the axes too, among many others.
        let names_axes = |Self { names, is_aligned, .. }: &Self| {
            let has = |axis| names.iter().any(|name| name.column().plain() == axis);
            let known = names.iter().filter(|name| name.meaning.is_some()).count();
            let are_together = names.windows(3).any(|three| three.iter().all(Name::is_axis));
            Column::POSITION.into_iter().all(has)
                && (*is_aligned || are_together || 3 * known >= 2 * names.len())
        };
        let last = || lines.first().map(|&line| Self::parse(line, own, sample));
        // With spaces, a title may have as many words as there are columns.
        let is_heading = |heading: &Self| {
            let is_known = heading.names.iter().any(|name| name.meaning.is_some());
            heading.is_aligned
                && heading.names.len() >= sample.columns.len()
                && (is_known || own != b' ')
        };
        let heading = all.find(names_axes).or_else(|| last().filter(is_heading));
        Self { unit: lines.iter().find_map(|line| unit_in(line.0)), ..heading.unwrap_or_default() }
    }

    fn parse((line, end): (&str, usize), delimiter: u8, sample: &Sample) -> Self {
        let line = line.trim_start_matches(COMMENT_MARKS).trim_start_matches(' ');
        let mut cells = Vec::<String>::new();
        let row = Dialect { delimiter, ..sample.dialect }.rows(line).pop().unwrap_or_default();
        for cell in row.1 {
            match cells.last_mut() {
                Some(name) if delimiter == b' ' && cell.starts_with(['(', '[']) => *name += &cell,
                _ => cells.push(cell),
            }
        }
        let mut names = Vec::from_iter(cells.into_iter().map(Name::of));
        // An `N` is a northing only beside an easting. Otherwise it is the point's number.
        if !names.iter().any(|name| name.column() == X && name.is_direction()) {
            let is_n = |name: &&mut Name| words_of(&name.text) == ["n"];
            names.iter_mut().filter(is_n).for_each(|name| name.meaning = Some((Skipped, 0)));
        }
        let width = sample.columns.len();
        let is_aligned = match names.len().cmp(&width) {
            // A name may have a space in it, as in `Point No`, and so may a value.
            Ordering::Greater | Ordering::Less if delimiter == b' ' => false,
            // The first column may be an unnamed one that counts the rows.
            Ordering::Less if names.first().is_some_and(Name::is_axis) => false,
            _ if delimiter == b' ' => {
                let suits =
                    |(at, name): (usize, &Name)| at == 0 || !name.is_counter || sample.is_whole(at);
                names.iter().enumerate().all(suits)
            }
            _ => true,
        };
        Self { names, is_aligned, end, unit: None }
    }
}
