//! How findings name entities and lengths.

use crate::formats::Format;
use crate::games::machine::Thing;
use crate::level::Level;
use crate::level::units::FileUnits;

pub fn thing_of(level: &Level, machine: usize) -> Option<&Thing> {
    level.scenario.thing(level.machines[machine].entity)
}

pub fn name_and_place(level: &Level, thing: &Thing) -> String {
    format!("{} at ({})", thing.classname, FileUnits::of(level).place(thing.at))
}

/// Such as "func_door at (0 64 8) on line 12".
pub fn in_full(level: &Level, thing: &Thing) -> String {
    format!("{} on line {}", name_and_place(level, thing), thing.line)
}

pub fn machine_in_full(level: &Level, machine: usize) -> String {
    thing_of(level, machine).map_or("an entity".into(), |thing| in_full(level, thing))
}

/// An area in square metres. In a map, the side of such a square in the file's units comes first.
pub fn area(level: &Level, square_metres: f64) -> String {
    if level.format != Format::Map {
        return format!("{square_metres:.0} m²");
    }
    let side = length(level, square_metres.sqrt(), f64::round);
    format!("{side} by {side} units ({square_metres:.0} m²)")
}

/// Such as "1, 2 and 3".
pub fn joined(words: impl IntoIterator<Item = impl ToString>) -> String {
    let mut words = Vec::from_iter(words.into_iter().map(|word| word.to_string()));
    match words.pop().unwrap_or_default() {
        last if words.is_empty() => last,
        last => format!("{} and {last}", words.join(", ")),
    }
}

/// A length in the file's units. In a map, `round` makes it a whole number.
pub fn length(level: &Level, metres: f64, round: fn(f64) -> f64) -> String {
    let whole = round(metres / level.placement.scale) * level.placement.scale;
    FileUnits::of(level).length(if level.format == Format::Map { whole } else { metres })
}
