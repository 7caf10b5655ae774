//! STL, binary and text. It has no units, and by custom Z is up.

use byteorder::{ByteOrder, LE};
use glam::DVec3;

use super::builder::{Builder, PolygonCorner};
use super::{Material, limits};
use crate::error::{Fault, quoted};
use crate::formats::mesh::{Attributes, Surface};
use crate::text;

const HEADER_BYTES: usize = 84;
/// A facet is a normal, three corners, and two spare bytes.
const FACET_BYTES: usize = 50;

pub fn read(bytes: &[u8], builder: &mut Builder) -> Result<(), Fault> {
    let surface = Surface::wall(builder.add_material(Material::plain()));
    let declared = bytes.get(HEADER_BYTES - 4..HEADER_BYTES).map(|at| LE::read_u32(at) as usize);
    let (facets, spare) = bytes.get(HEADER_BYTES..).unwrap_or_default().as_chunks::<FACET_BYTES>();
    let held = facets.len();
    // A binary file may also begin with `solid`, so the size decides: text reads as a vast count.
    if declared.is_none_or(|count| count > held)
        && let Ok(text) = text::decode(bytes)
    {
        return read_text(&text, surface, builder);
    }
    let count = match declared {
        None => return Err(Fault::new("the STL is cut short within its header")),
        // Programs that stream their facets leave the count at zero.
        Some(0) => held,
        Some(count) if count != held && held > 0 && spare.is_empty() => {
            builder.warn(format!("it declares {count} triangles and holds {held}, which are read"));
            held
        }
        Some(count) if count <= held => count,
        Some(count) => {
            let cause = format!("it declares {count} triangles and holds {held}");
            return Err(Fault::new(format!("the STL is cut short or damaged: {cause}")));
        }
    };
    builder.expect_triangles(count).map_err(Fault::new)?;
    for (number, facet) in facets[..count].iter().enumerate() {
        let fields = facet.as_chunks::<4>().0;
        let corner = |first: usize| {
            let parts = [0, 1, 2].map(|axis| f64::from(f32::from_le_bytes(fields[first + axis])));
            (DVec3::from(parts), Attributes::default())
        };
        if let Err(cause) = builder.add_triangle([3, 6, 9].map(corner), surface) {
            builder.warn(format!("triangle {number} is left out: {cause}"));
        }
    }
    Ok(())
}

fn read_text(text: &str, mut surface: Surface, builder: &mut Builder) -> Result<(), Fault> {
    let mut corners: Vec<Result<PolygonCorner, Fault>> = Vec::new();
    let (mut first_fault, mut last_line) = (None, 1);
    for (statement, line) in text.lines().zip(1..) {
        last_line = line;
        let mut words = statement.split_whitespace();
        while let Some(word) = words.next() {
            if word.eq_ignore_ascii_case("vertex") && corners.len() < limits::POLYGON_CORNERS {
                let position = text::numbers(&mut words).map_err(|cause| Fault::at(line, cause));
                corners.push(position.map(|position| (position.into(), Attributes::default())));
            } else if word.eq_ignore_ascii_case("endloop") || word.eq_ignore_ascii_case("endfacet")
            {
                builder.expect_triangles(corners.len()).map_err(|cause| Fault::at(line, cause))?;
                if let Err(fault) = add_facet(corners.drain(..).collect(), line, surface, builder) {
                    builder.warn(format!("{fault}; its facet is left out"));
                    first_fault.get_or_insert(fault);
                }
            } else if word.eq_ignore_ascii_case("solid") && !statement.contains("vertex ") {
                surface.origin = builder.add_object(&Vec::from_iter(&mut words).join(" "), 0);
            }
        }
    }
    if builder.is_empty() {
        let start = quoted(text.trim_start().lines().next().unwrap_or_default());
        let none = format!("the file ends without any whole facet; it begins {start}");
        return Err(first_fault.unwrap_or(Fault::at(last_line, none)));
    }
    if !corners.is_empty() {
        builder.warn(Fault::at(last_line, "the file is cut short within a facet"));
    }
    Ok(())
}

fn add_facet(
    corners: Result<Vec<PolygonCorner>, Fault>,
    line: usize,
    surface: Surface,
    builder: &mut Builder,
) -> Result<(), Fault> {
    match corners? {
        corners if matches!(corners.len(), 1 | 2) => {
            Err(Fault::at(line, "a facet needs 3 corners"))
        }
        corners => builder.add_polygon(&corners, surface).map_err(|cause| Fault::at(line, cause)),
    }
}
