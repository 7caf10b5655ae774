//! Measuring the objects whose names say what they are.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec3;

use super::plan::{Reaches, WAYS, way};
use crate::formats::{Model, names};
use crate::geometry::{Bounds, area_normal, centroid};
use crate::guess::kinds::{
    BARRELS, BATHS, BEDS, CARS, CHAIRS, DOORWAYS, FRIDGES, KEYBOARDS, Kind, LAPTOPS, MONITORS,
    SOFAS, TABLES, TOILETS, WARDROBES,
};
use crate::guess::measures::Sighting;
use crate::guess::rays::{LEVEL, Rays};
use crate::guess::samples::Histogram;

/// Of each kind, only this many of the largest objects are measured.
const MOST_OBJECTS: usize = 200;
/// A thing that has both the name and the shape of its kind is this much like it.
const LIKENESS: f64 = 1.6;

struct Named {
    kind: Kind,
    /// Its name in the languages that modellers write in most.
    words: &'static str,
    /// Its height over its length. A part of it, or several of it in one object, have another shape.
    tallness: Range<f64>,
}

const fn named(kind: Kind, tallness: Range<f64>, words: &'static str) -> Named {
    Named { kind, words, tallness }
}

const NAMED: [Named; 14] = [
    named(DOORWAYS, 1.6..3.2, "door doorframe tür tuer porte puerta porta deur drzwi дверь"),
    named(TABLES, 0.15..1.3, "table desk tisch schreibtisch bureau mesa escritorio tavolo стол"),
    named(CHAIRS, 1.1..2.6, "chair stuhl chaise silla cadeira sedia stoel krzesło стул"),
    named(SOFAS, 0.25..1.3, "sofa couch armchair sessel canapé fauteuil sillon divano диван"),
    named(BEDS, 0.12..0.75, "bed bett cama letto łóżko кровать"),
    named(TOILETS, 0.85..1.7, "toilet wc toilette inodoro унитаз"),
    named(BATHS, 0.2..0.7, "bathtub bath tub badewanne baignoire bañera ванна"),
    named(FRIDGES, 1.7..3.4, "fridge refrigerator kühlschrank frigo nevera geladeira холодильник"),
    named(WARDROBES, 0.8..3.5, "wardrobe closet schrank armoire armario ropero шкаф"),
    named(KEYBOARDS, 0.01..0.25, "keyboard tastatur clavier teclado клавиатура"),
    named(MONITORS, 0.4..1.1, "monitor монитор"),
    named(LAPTOPS, 0.4..0.9, "laptop macbook ноутбук"),
    named(BARRELS, 1.0..1.8, "barrel fass tonneau barril бочка"),
    named(CARS, 0.25..0.55, "car sedan taxi voiture coche carro"),
];

/// A name with several such words is of the last, as a "desk chair" is a chair.
fn row_of(name: &str) -> Option<usize> {
    names::words(name).iter().rev().find_map(|word| {
        let is_word = |known: &str| [word, word.trim_end_matches('s')].contains(&known);
        NAMED.iter().position(|row| row.words.split(' ').any(is_word))
    })
}

#[derive(Clone)]
struct Object {
    bounds: Bounds,
    /// From the origin of the scene.
    reaches: Reaches,
    /// The height and the area of each level face.
    levels: Vec<(f64, f64)>,
}

impl Object {
    const EMPTY: Self =
        Self { bounds: Bounds::EMPTY, reaches: Reaches([f64::MIN; WAYS]), levels: Vec::new() };

    fn join(&mut self, mut other: Self) {
        self.bounds = self.bounds.union(other.bounds);
        self.reaches =
            Reaches(std::array::from_fn(|at| self.reaches.0[at].max(other.reaches.0[at])));
        self.levels.append(&mut other.levels);
    }
}

pub fn find(model: &Model, rays: &Rays) -> Vec<Sighting> {
    let (rows, ways) = (names::classify(model, row_of), std::array::from_fn::<_, WAYS, _>(way));
    let mut objects = BTreeMap::new();
    for (corners, surface) in model.still().faces().filter(|face| face.1.is_there()) {
        let Some(row) = rows[surface.origin as usize] else { continue };
        let corners = corners.map(|corner| rays.place(corner));
        let (normal, area) = area_normal(&corners).normalize_and_length();
        let reach = |way: DVec3| corners.iter().map(|at| at.dot(way)).fold(f64::MIN, f64::max);
        let object = objects.entry((row, surface.origin)).or_insert(Object::EMPTY);
        object.join(Object {
            bounds: Bounds::of(corners),
            reaches: Reaches(ways.map(reach)),
            levels: Vec::new(),
        });
        object.levels.extend((normal.y.abs() > LEVEL).then(|| (centroid(&corners).y, area)));
    }
    let of_row = |(number, row): (usize, &Named)| {
        let parts = objects.range((number, 0)..=(number, u32::MAX)).map(|entry| entry.1.clone());
        sightings(row, whole_things(parts.collect()))
    };
    NAMED.iter().enumerate().flat_map(of_row).collect()
}

/// Joins each part, such as a leg or a cushion, to the larger object of its kind that holds its middle in plan.
fn whole_things(mut parts: Vec<Object>) -> Vec<Object> {
    parts.sort_by(|a, b| b.bounds.size().length().total_cmp(&a.bounds.size().length()));
    let mut things = Vec::<Object>::new();
    for part in parts.into_iter().take(MOST_OBJECTS) {
        let is_whole = |thing: &&mut Object| {
            let near = thing.bounds.grown(DVec3::splat(0.08 * thing.bounds.size().max_element()));
            near.touches(part.bounds) && near.holds(part.bounds.centre().with_y(near.centre().y))
        };
        match things.iter_mut().find(is_whole) {
            Some(thing) => thing.join(part),
            None => things.push(part),
        }
    }
    things
}

fn sightings(row: &Named, things: Vec<Object>) -> Vec<Sighting> {
    let sizes =
        Vec::from_iter(things.into_iter().filter_map(|Object { bounds, reaches, levels }| {
            let (length, mut height) = (reaches.width_and_length().1, bounds.size().y);
            // What stands on a table often belongs to its object, so the table ends at its widest plane.
            if row.kind == TABLES {
                let upper =
                    levels.into_iter().filter(|level| level.0 > bounds.min.y + 0.3 * height);
                let widest = Histogram::from_iter(upper).peak(|low| low + 0.1 * height);
                height = widest.quantile(0.9)? - bounds.min.y;
            }
            row.tallness.contains(&(height / length)).then_some(if row.kind.is_long {
                length
            } else {
                height
            })
        }));
    // A cupboard's door is called a door too, so the largest things count most.
    let largest = sizes.iter().copied().fold(0.0, f64::max);
    let sighting =
        |length: f64| Sighting { kind: row.kind, length, likeness: LIKENESS * length / largest };
    sizes.into_iter().map(sighting).collect()
}
