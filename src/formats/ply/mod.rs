//! PLY, text and binary, with colours and textures.

mod cloud;
mod header;
mod records;

use glam::{DVec3, Vec2, Vec4};

use super::builder::{Builder, PolygonCorner};
use super::cloud::samples::Cloud;
use super::files::Finder;
use super::material::vertex_colour;
use super::{Material, UNCOLOURED, VertexColour, limits};
use crate::error::{Fault, quoted};
use crate::formats::mesh::{Attributes, Normal, Surface};
use crate::text;
use header::{Coding, Element, Header};
use records::{RecordValues, Records};

const END: &[u8] = b"end_header";
const CORNER_LISTS: [&str; 2] = ["vertex_indices", "vertex_index"];
/// Elements that are read, or that have no shape of their own.
const KNOWN: [&str; 6] = ["vertex", "chunk", "sh", "camera", "material", "range_grid"];

/// Returns a cloud if the file has no faces. Otherwise its mesh goes into `builder`.
pub fn read(
    bytes: &[u8],
    finder: &mut Finder,
    builder: &mut Builder,
) -> Result<Option<Cloud>, Fault> {
    let (head, body) = split(bytes);
    let header = Header::parse(&text::decode(head)?)?;
    let text = (header.coding == Coding::Text).then(|| text::decode(bytes)).transpose()?;
    let records = match &text {
        Some(text) => {
            let mut rest = text.lines();
            rest.nth(header.lines - 1);
            Records::Text { rest, line: header.lines }
        }
        None => Records::Binary { rest: body, big_endian: header.coding == Coding::BigEndian },
    };
    // An element of one value a record, such as a camera's matrix, describes the file and is no shape.
    let unread = header.elements.iter().filter(|element| {
        let is_shape =
            element.properties.len() > 1 || element.properties.iter().any(|it| it.length.is_some());
        is_shape && !has_faces(element) && !KNOWN.contains(&element.name.as_str())
    });
    unread.for_each(|it| builder.warn_unread(it.count, &format!("{} records", quoted(&it.name))));
    if header.elements.iter().any(has_faces) {
        read_mesh(&header, records, finder, builder).map(|()| None)
    } else {
        cloud::read(&header, records).map(Some)
    }
}

fn has_faces(element: &Element) -> bool {
    element.count > 0 && element.find(&CORNER_LISTS).is_some()
}

fn read_mesh(
    header: &Header,
    records: Records,
    finder: &mut Finder,
    builder: &mut Builder,
) -> Result<(), Fault> {
    let mut materials = Vec::new();
    for name in &header.textures {
        let image = builder.find_image(finder, name);
        let material =
            Material { lacks_image: image.is_none(), ..builder.images.material(name, image) };
        materials.push(builder.add_material(material));
    }
    materials.push(builder.add_material(Material::plain()));
    let reader = PlyReader {
        records,
        fields: RecordValues::default(),
        points: Vec::new(),
        materials,
        builder,
        first_fault: None,
    };
    reader.read(header)
}

/// Splits a file into its header and the bytes that follow the header's last line.
fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    let ends_here = |window: &[u8]| b"\r\n".contains(&window[0]) && &window[1..] == END;
    let Some(at) = bytes.windows(END.len() + 1).position(ends_here) else { return (bytes, &[]) };
    let (head, rest) = bytes.split_at(at + 1 + END.len());
    let rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
    (head, rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default())
}

struct PlyReader<'a, 'b> {
    records: Records<'a>,
    fields: RecordValues,
    /// A vertex is `None` if its position is bad.
    points: Vec<Option<PolygonCorner>>,
    /// There is a material for each texture, and then a plain one.
    materials: Vec<u32>,
    builder: &'b mut Builder,
    first_fault: Option<Fault>,
}

impl PlyReader<'_, '_> {
    fn read(mut self, header: &Header) -> Result<(), Fault> {
        let last = header.elements.iter().rposition(has_faces);
        for element in &header.elements[..last.map_or(0, |last| last + 1)] {
            match (element.name.as_str(), element.find(&CORNER_LISTS)) {
                _ if element.properties.is_empty() => {}
                ("vertex", _) => self.read_points(element)?,
                ("face" | "tristrips", Some(list)) => self.read_faces(element, list)?,
                _ => (0..element.count)
                    .try_for_each(|number| self.records.read(element, number, &mut self.fields))?,
            }
        }
        self.builder.warn_of_loose_points(self.points.len());
        self.first_fault.filter(|_| self.builder.is_empty()).map_or(Ok(()), Err)
    }

    fn leave_out(&mut self, element: &Element, number: usize, cause: String, what: &str) {
        let fault =
            self.records.fault(element, number, &self.fields.bad_value.take().unwrap_or(cause));
        self.builder.warn(format!("{fault}; {what} left out"));
        self.first_fault.get_or_insert(fault);
    }

    fn read_points(&mut self, element: &Element) -> Result<(), Fault> {
        let position = element.require(["x", "y", "z"])?;
        let uv = element.find(&["s", "u", "texture_u"]).zip(element.find(&["t", "v", "texture_v"]));
        let normal = ["nx", "ny", "nz"].map(|name| element.find(&[name]));
        let colour_of = self.colour_reader(element);
        for number in 0..element.count {
            self.records.read(element, number, &mut self.fields)?;
            let position = DVec3::from(position.map(|at| self.fields.first(at)));
            let uv = uv.map_or(Vec2::ZERO, |(u, v)| {
                texture_place(self.fields.first(u), self.fields.first(v))
            });
            let colour = colour_of(&self.fields).unwrap_or(UNCOLOURED);
            let normal = normal.map(|at| at.map_or(0.0, |at| self.fields.first(at)));
            let point = (
                position,
                Attributes { colour, normal: Normal::along(normal.into()), ..uv.into() },
            );
            let placed = self.builder.checked_place(position);
            self.points.push(placed.is_ok().then_some(point));
            if let Err(cause) = placed {
                self.leave_out(element, number, cause, "its faces are");
            }
        }
        Ok(())
    }

    /// Returns a reader of the element's colours. If it has any, the plain tint must not dim them.
    fn colour_reader(
        &mut self,
        element: &Element,
    ) -> impl Fn(&RecordValues) -> Option<VertexColour> + use<> {
        let colours = records::colours(element, &self.records);
        if let (Some(plain), Some(_)) = (self.builder.model.materials.last_mut(), &colours) {
            plain.tint = Vec4::ONE;
        }
        move |fields| Some(vertex_colour(colours.as_ref()?(fields).extend(1.0)))
    }

    fn read_faces(&mut self, element: &Element, list: usize) -> Result<(), Fault> {
        self.builder.expect_triangles(element.count).map_err(Fault::new)?;
        let colour_of = self.colour_reader(element);
        let (uv_list, texture) = (element.find(&["texcoord"]), element.find(&["texnumber"]));
        let mut face = Polygon::default();
        for number in 0..element.count {
            self.records.read(element, number, &mut self.fields)?;
            let texture = texture.map_or(0, |at| self.fields.first(at) as usize);
            let surface = Surface::wall(self.materials[texture.min(self.materials.len() - 1)]);
            let indices = self.fields.all(list);
            self.builder
                .expect_triangles(indices.len().saturating_sub(2))
                .map_err(|cause| self.records.fault(element, number, &cause))?;
            let added = if element.name == "tristrips" {
                strip_triangles(indices).try_for_each(|triangle| {
                    face.gather(&triangle, &self.points)?;
                    self.builder.add_polygon(&face.corners, surface)
                })
            } else {
                face.gather(indices, &self.points).and_then(|()| {
                    face.paint(
                        colour_of(&self.fields),
                        uv_list.map_or(&[], |at| self.fields.all(at)),
                    );
                    self.builder.add_polygon(&face.corners, surface)
                })
            };
            if let Err(cause) = added {
                self.leave_out(element, number, cause, "the face is");
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Polygon {
    corners: Vec<PolygonCorner>,
}

impl Polygon {
    /// Looks up the corners. If a vertex is bad, the polygon is left empty: that vertex has had its
    /// warning.
    fn gather(&mut self, indices: &[f64], points: &[Option<PolygonCorner>]) -> Result<(), String> {
        self.corners.clear();
        if !(3..=limits::POLYGON_CORNERS).contains(&indices.len()) {
            return Err(format!("a face needs from 3 to {} corners", limits::POLYGON_CORNERS));
        }
        for &index in indices {
            let point = points.get(index as usize).filter(|_| index >= 0.0).ok_or_else(|| {
                format!(
                    "vertex {index} is out of range: the file has {}, counted from 0",
                    points.len()
                )
            })?;
            let Some(corner) = *point else {
                self.corners.clear();
                break;
            };
            self.corners.push(corner);
        }
        Ok(())
    }

    /// A face's own colour and texture coordinates replace those of its vertices.
    fn paint(&mut self, colour: Option<VertexColour>, uvs: &[f64]) {
        self.corners
            .iter_mut()
            .for_each(|corner| corner.1.colour = colour.unwrap_or(corner.1.colour));
        for (corner, &[u, v]) in self.corners.iter_mut().zip(uvs.as_chunks().0) {
            corner.1.uv = texture_place(u, v);
        }
    }
}

fn texture_place(u: f64, v: f64) -> Vec2 {
    Some(Vec2::new(u as f32, 1.0 - v as f32)).filter(|uv| uv.is_finite()).unwrap_or_default()
}

/// A negative index begins a new strip.
fn strip_triangles(indices: &[f64]) -> impl Iterator<Item = [f64; 3]> {
    indices.split(|&index| index < 0.0).flat_map(|strip| {
        strip.windows(3).enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]])
    })
}
