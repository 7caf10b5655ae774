//! Wavefront OBJ. A bad statement loses its face or its texturing. The file is refused only if no face is left.

mod mtl;
mod statements;

use std::collections::{HashMap, HashSet};

use glam::{DVec3, Vec2, Vec3};

use super::builder::{Builder, PolygonCorner};
use super::files::Finder;
use super::material::{full_brightness, vertex_colour};
use super::{Material, UNCOLOURED, limits};
use crate::error::{Fault, point_cloud, quoted};
use crate::formats::mesh::{Attributes, Normal, Surface};
use crate::text;
use statements::for_each_statement;

/// Statements that say nothing about a surface's place, name or colour.
const IGNORED: [&str; 9] =
    ["vp", "s", "mg", "lod", "bevel", "usemap", "maplib", "shadow_obj", "trace_obj"];

/// The vertices of the whole file, since a face may come before those it uses.
#[derive(Default)]
struct Vertices {
    /// A position is `None` if it could not be read.
    positions: Vec<Option<DVec3>>,
    /// Empty if no vertex has a colour.
    colours: Vec<Option<Vec3>>,
    /// The value that is full brightness.
    brightest: f32,
    uvs: Vec<Vec2>,
    normals: Vec<Normal>,
}

struct ObjReader<'a> {
    finder: &'a mut Finder,
    builder: &'a mut Builder,
    library: mtl::Library,
    vertices: Vertices,
    /// The first fault that cost a face, and the first unknown statement.
    first_loss: Option<Fault>,
    first_unknown: Option<Fault>,
}

pub fn read(text: &str, finder: &mut Finder, builder: &mut Builder) -> Result<(), Fault> {
    let mut reader = ObjReader {
        finder,
        builder,
        library: mtl::Library::default(),
        vertices: Vertices { brightest: 1.0, ..Vertices::default() },
        first_loss: None,
        first_unknown: None,
    };
    let last_line = reader.read_vertices(text)?;
    reader.read_faces(text)?;
    reader.library.report(reader.builder);
    reader.builder.warn_of_loose_points(reader.vertices.positions.len());
    if !reader.builder.is_empty() {
        return Ok(());
    }
    let none = match reader.vertices.positions.len() {
        0..=3 => "the file ends without any face (`f`)".into(),
        points => format!("the file ends without any face (`f`), so {}", point_cloud(points)),
    };
    Err(reader.first_loss.or(reader.first_unknown).unwrap_or(Fault::at(last_line, none)))
}

impl ObjReader<'_> {
    fn lose(&mut self, line: usize, cause: String, what: &str) {
        let fault = Fault::at(line, cause);
        self.builder.warn(format!("{fault}; {what} left out"));
        self.first_loss.get_or_insert(fault);
    }

    /// Returns the number of the last line.
    fn read_vertices(&mut self, text: &str) -> Result<usize, Fault> {
        let mut unknown = HashSet::new();
        let (mut triangles, mut lines, mut points, mut last_line) = (0, 0, 0, 1);
        for_each_statement(text, |line, keyword, rest| {
            last_line = line;
            match keyword {
                "v" => self.read_position(line, rest),
                "vt" => self.read_uv(line, rest),
                "vn" => {
                    let direction = text::numbers(&mut rest.split_whitespace()).unwrap_or_default();
                    self.vertices.normals.push(Normal::along(direction.into()));
                }
                "f" | "fo" => {
                    triangles += rest.split_whitespace().count().saturating_sub(2);
                    self.builder.expect_triangles(triangles)?;
                }
                "l" => lines += 1,
                "p" => points += rest.split_whitespace().count(),
                "mtllib" => self.library.load(rest, self.finder, self.builder),
                "usemtl" | "o" | "g" => {}
                _ if IGNORED.contains(&keyword) || unknown.len() >= limits::WARNINGS => {}
                _ if unknown.insert(keyword.to_owned()) => {
                    let fault = Fault::at(line, format!("unknown statement {}", quoted(keyword)));
                    self.builder.warn(format!("{fault} is ignored"));
                    self.first_unknown.get_or_insert(fault);
                }
                _ => {}
            }
            Ok(())
        })?;
        self.builder.warn_unread(lines, "lines");
        self.builder.warn_unread(points, "points");
        Ok(last_line)
    }

    fn read_position(&mut self, line: usize, rest: &str) {
        let mut words = rest.split_whitespace();
        let position = text::numbers(&mut words)
            .map(DVec3::from)
            .and_then(|position| self.builder.checked_place(position).map(|_| position));
        let position = position.map_err(|cause| self.lose(line, cause, "its faces are")).ok();
        let vertices = &mut self.vertices;
        if words.clone().nth(2).is_some()
            && let Ok(colour) = text::numbers(&mut words)
        {
            let colour = DVec3::from(colour).as_vec3();
            vertices.colours.resize(vertices.positions.len(), None);
            vertices.colours.push(Some(colour));
            vertices.brightest = vertices.brightest.max(full_brightness(colour.max_element()));
        }
        vertices.positions.push(position);
    }

    fn read_uv(&mut self, line: usize, rest: &str) {
        let mut words = rest.split_whitespace();
        let uv = text::numbers(&mut words).and_then(|[u]| {
            let v = words.next().map_or(Ok(0.0), text::number)?;
            Ok(Vec2::new(u as f32, 1.0 - v as f32))
        });
        self.vertices.uvs.push(uv.unwrap_or_else(|cause| {
            self.builder
                .warn(format!("{}; the texture may lie wrong there", Fault::at(line, cause)));
            Vec2::ZERO
        }));
    }

    fn read_faces(&mut self, text: &str) -> Result<(), Fault> {
        let mut surface = Surface::wall(self.builder.add_material(Material::plain()));
        let (mut materials, mut origins) = (HashMap::new(), HashMap::new());
        let mut face = FaceInProgress::default();
        let mut object = 0;
        for_each_statement(text, |line, keyword, rest| {
            match keyword {
                "v" => face.positions_before += 1,
                "vt" => face.uvs_before += 1,
                "vn" => face.normals_before += 1,
                "o" | "g" => {
                    let parent = if keyword == "o" { 0 } else { object };
                    surface.origin = *origins
                        .entry((parent, rest.to_owned()))
                        .or_insert_with(|| self.builder.add_object(text::unquoted(rest), parent));
                    object = if keyword == "o" { surface.origin } else { object };
                }
                "usemtl" => {
                    let add = || self.library.add_to_level(rest, self.finder, self.builder);
                    surface.material = Some(*materials.entry(rest.to_owned()).or_insert_with(add));
                }
                "f" | "fo" => {
                    if let Err(cause) = self.add_face(line, rest, &mut face, surface) {
                        self.lose(line, cause, "the face is");
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
        if !self.vertices.colours.is_empty() {
            self.library.give_way_to_vertex_colours(self.builder);
        }
        Ok(())
    }

    /// Each word in `words` is `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    fn add_face(
        &mut self,
        line: usize,
        words: &str,
        face: &mut FaceInProgress,
        surface: Surface,
    ) -> Result<(), String> {
        let Vertices { positions, colours, brightest, uvs, normals } = &self.vertices;
        let uv_transform = self.library.uv_transform(surface.material);
        let mut bad_uv = None;
        face.corners.clear();
        for word in words.split_whitespace().take(limits::POLYGON_CORNERS + 1) {
            let mut indices = word.split('/');
            let at = place_of(
                indices.next().unwrap_or(word),
                positions.len(),
                face.positions_before,
                "vertex",
            )?;
            // A bad position has been warned of already.
            let Some(position) = positions[at] else { return Ok(()) };
            let uv = indices.next().filter(|index| !index.is_empty() && !uvs.is_empty()).and_then(
                |index| {
                    place_of(index, uvs.len(), face.uvs_before, "texture vertex")
                        .map_err(|cause| bad_uv = Some(cause))
                        .ok()
                },
            );
            let uv = uv_transform.transform_point2(uv.map_or(Vec2::ZERO, |at| uvs[at]));
            let colour = colours.get(at).copied().flatten();
            let colour =
                colour.map_or(UNCOLOURED, |own| vertex_colour((own / brightest).extend(1.0)));
            let normal = indices.next().filter(|_| !normals.is_empty());
            let normal = normal.and_then(|index| {
                place_of(index, normals.len(), face.normals_before, "normal").ok()
            });
            let normal = normal.map_or(Normal::Unknown, |at| normals[at]);
            face.corners.push((position, Attributes { colour, normal, ..uv.into() }));
        }
        if !(3..=limits::POLYGON_CORNERS).contains(&face.corners.len()) {
            return Err(format!("a face needs from 3 to {} corners", limits::POLYGON_CORNERS));
        }
        if let Some(cause) = bad_uv {
            self.builder
                .warn(format!("{}; the texture may lie wrong there", Fault::at(line, cause)));
        }
        self.builder.add_polygon(&face.corners, surface)
    }
}

/// The face that is being read, and how many vertices came before it.
#[derive(Default)]
struct FaceInProgress {
    corners: Vec<PolygonCorner>,
    normals_before: usize,
    positions_before: usize,
    uvs_before: usize,
}

/// Converts an OBJ index to an index into a list of `length` items. A negative index counts back
/// from `before`.
fn place_of(word: &str, length: usize, before: usize, what: &str) -> Result<usize, String> {
    let index: isize =
        word.parse().map_err(|_| format!("expected a {what} number, found {}", quoted(word)))?;
    let at = if index < 0 {
        before.checked_add_signed(index)
    } else {
        index.unsigned_abs().checked_sub(1)
    };
    at.filter(|&at| at < length).ok_or_else(|| {
        format!("{what} {index} is out of range: the file has {length}, counted from 1")
    })
}
