//! The original program's `model.txt`.

use std::collections::HashMap;

use glam::{DVec3, Vec2};

use super::Material;
use super::builder::Builder;
use super::files::Finder;
use crate::error::{Fault, quoted};
use crate::formats::mesh::{Attributes, Surface};
use crate::text;

const UNTEXTURED: &str = "NOTEXTURE";

/// Yields the lines that are not blank, trimmed. `number` is the number of the last line taken.
struct Lines<'a> {
    rest: std::str::Lines<'a>,
    number: usize,
}

impl<'a> Lines<'a> {
    fn next(&mut self) -> Option<&'a str> {
        self.rest
            .by_ref()
            .inspect(|_| self.number += 1)
            .map(str::trim)
            .find(|line| !line.is_empty())
    }

    fn expect(&mut self, what: &str) -> Result<&'a str, String> {
        self.next()
            .ok_or_else(|| format!("the file ends in the middle of a face, before its {what}"))
    }

    fn numbers<const N: usize>(&mut self, what: &str) -> Result<[f64; N], String> {
        let mut words = self.expect(what)?.split_whitespace();
        let values =
            text::numbers(&mut words).map_err(|cause| format!("{cause} ({what} of a face)"))?;
        match words.next().filter(|word| text::number(word).is_ok()) {
            Some(_) => Err(format!("expected {N} numbers, found more ({what} of a face)")),
            None => Ok(values),
        }
    }
}

fn begins_face(line: &str) -> bool {
    line.trim().eq_ignore_ascii_case("face")
}

pub fn has_face(text: &str) -> bool {
    text.lines().any(begins_face)
}

pub fn read(text: &str, finder: &mut Finder, builder: &mut Builder) -> Result<(), Fault> {
    let mut lines = Lines { rest: text.lines(), number: 0 };
    let mut materials = HashMap::new();
    while let Some(line) = lines.next() {
        if !begins_face(line) {
            continue;
        }
        let name = text::unquoted(
            lines.expect("texture").map_err(|cause| Fault::at(lines.number, cause))?,
        );
        let textured = !name.eq_ignore_ascii_case(UNTEXTURED);
        let material = *materials.entry(name).or_insert_with(|| {
            let material = if textured {
                let image = builder.find_image(finder, name);
                builder.images.material(name, image)
            } else {
                Material::plain()
            };
            builder.add_material(material)
        });
        face(&mut lines, textured, material, builder)
            .map_err(|cause| Fault::at(lines.number, cause))?;
    }
    Ok(())
}

fn face(
    lines: &mut Lines,
    textured: bool,
    material: u32,
    builder: &mut Builder,
) -> Result<(), String> {
    let count = match lines.expect("corner count")? {
        "3" => 3,
        "4" => 4,
        other => return Err(format!("a face has 3 or 4 corners, not {}", quoted(other))),
    };
    let mut corners = vec![(DVec3::ZERO, Attributes::default()); count];
    for corner in &mut corners {
        corner.0 = lines.numbers("position")?.into();
        builder.checked_place(corner.0)?;
    }
    (0..count).try_for_each(|_| lines.numbers::<3>("normal").map(drop))?;
    for corner in corners.iter_mut().filter(|_| textured) {
        let [u, v] = lines.numbers("texture position")?;
        corner.1.uv = Vec2::new(u as f32, 1.0 - v as f32);
    }
    builder.add_polygon(&corners, Surface::wall(material))
}
