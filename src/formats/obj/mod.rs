//! Wavefront OBJ. A bad statement loses its face or its texturing. The file is refused only if no face is left.

mod lists;
mod mtl;
mod statements;

use std::collections::{HashMap, HashSet};

use glam::Vec2;
use rayon::prelude::*;

use super::builder::{Builder, PolygonCorner};
use super::files::Finder;
use super::material::{full_brightness, vertex_colour};
use super::{Material, UNCOLOURED, limits};
use crate::error::{Fault, point_cloud, quoted};
use crate::formats::mesh::{Attributes, Normal, Surface};
use crate::text;
use lists::{Faces, Heading, Index, Remark, Stretch, Vertices, place_of};

/// The text is read in stretches of this many bytes. After each round of them, the limits are checked.
const STRETCH_BYTES: usize = 1 << 17;
const STRETCHES_A_ROUND: usize = 64;

/// A corner's three indices. One that is unreadable comes as its word.
type Indices<'a> = [Option<Result<i32, &'a String>>; 3];

/// A stretch's faces, and how many lines and how many of each kind of vertex come before the stretch.
struct PlacedFaces {
    faces: Faces,
    lines_before: usize,
    vertices_before: [usize; 3],
}

struct ObjReader<'a> {
    finder: &'a mut Finder,
    builder: &'a mut Builder,
    library: mtl::Library,
    /// The vertices of the whole file, since a face may come before those it uses.
    vertices: Vertices,
    /// The value of a vertex's colour that is full brightness.
    brightest: f32,
    unknown: HashSet<String>,
    /// The first fault that cost a face, and the first unknown statement.
    first_loss: Option<Fault>,
    first_unknown: Option<Fault>,
    /// What the next face gets, and the origin of the last object.
    surface: Surface,
    object: u32,
    materials: HashMap<String, u32>,
    origins: HashMap<(u32, String), u32>,
    polygon: Vec<PolygonCorner>,
}

pub fn read(text: &str, finder: &mut Finder, builder: &mut Builder) -> Result<(), Fault> {
    let mut reader = ObjReader {
        surface: Surface::wall(builder.add_material(Material::plain())),
        finder,
        builder,
        library: mtl::Library::default(),
        vertices: Vertices::default(),
        brightest: 1.0,
        unknown: HashSet::new(),
        first_loss: None,
        first_unknown: None,
        object: 0,
        materials: HashMap::new(),
        origins: HashMap::new(),
        polygon: Vec::new(),
    };
    let (stretches, last_line) = reader.read_lists(text)?;
    stretches.into_iter().for_each(|faces| reader.add_faces(faces));
    if !reader.vertices.colours.is_empty() {
        reader.library.give_way_to_vertex_colours(reader.builder);
    }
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

    fn warn_of_uv(&mut self, line: usize, cause: String) {
        self.builder.warn(format!("{}; the texture may lie wrong there", Fault::at(line, cause)));
    }

    /// Keeps the vertices. Returns the faces, and the number of the last statement's line.
    fn read_lists(&mut self, text: &str) -> Result<(Vec<PlacedFaces>, usize), Fault> {
        let (mut all, mut unread) = (Vec::new(), [0; 2]);
        let (mut triangles, mut lines_before, mut last_line) = (0, 0, 1);
        let texts = Vec::from_iter(statements::stretches(text, STRETCH_BYTES));
        for round in texts.chunks(STRETCHES_A_ROUND) {
            let read = round.par_iter().map(|text| Stretch::read(text, self.builder));
            for stretch in read.collect::<Vec<_>>() {
                for (line, remark) in stretch.remarks {
                    self.act_on(lines_before + line, remark);
                }
                for face in &stretch.faces.list {
                    triangles += face.corners.saturating_sub(2) as usize;
                    let blame = |cause| Fault::at(lines_before + face.line as usize, cause);
                    self.builder.expect_triangles(triangles).map_err(blame)?;
                }
                let vertices_before = self.vertices.counts();
                all.push(PlacedFaces { faces: stretch.faces, lines_before, vertices_before });
                self.vertices.append(stretch.vertices);
                unread = [0, 1].map(|kind| unread[kind] + stretch.unread[kind]);
                if stretch.last_statement > 0 {
                    last_line = lines_before + stretch.last_statement;
                }
                lines_before += stretch.lines;
            }
        }
        let colours = self.vertices.colours.iter().flatten();
        self.brightest = colours.map(|it| full_brightness(it.max_element())).fold(1.0, f32::max);
        self.builder.make_room(triangles);
        self.builder.warn_unread(unread[0], "lines");
        self.builder.warn_unread(unread[1], "points");
        Ok((all, last_line))
    }

    fn act_on(&mut self, line: usize, remark: Remark) {
        match remark {
            Remark::Library(names) => self.library.load(&names, self.finder, self.builder),
            Remark::BadPosition(cause) => self.lose(line, cause, "its faces are"),
            Remark::BadUv(cause) => self.warn_of_uv(line, cause),
            Remark::Unknown(keyword) => {
                let fault = Fault::at(line, format!("unknown statement {}", quoted(&keyword)));
                if self.unknown.len() < limits::WARNINGS && self.unknown.insert(keyword) {
                    self.builder.warn(format!("{fault} is ignored"));
                    self.first_unknown.get_or_insert(fault);
                }
            }
        }
    }

    fn add_faces(&mut self, PlacedFaces { faces, lines_before, vertices_before }: PlacedFaces) {
        let mut headings = faces.headings.into_iter().peekable();
        let mut unreadable = faces.unreadable.iter();
        let mut corners = faces.corners.iter().map(|corner| {
            corner.map(|index| match index {
                Index::ABSENT => None,
                Index::UNREADABLE => unreadable.next().map(Err),
                Index(number) => Some(Ok(number)),
            })
        });
        for face in faces.list {
            while let Some((_, heading)) = headings.next_if(|heading| heading.0 < face.line) {
                self.follow(heading);
            }
            let line = lines_before + face.line as usize;
            let before = [0, 1, 2].map(|kind| vertices_before[kind] + face.before[kind] as usize);
            let mut own = corners.by_ref().take(face.corners as usize);
            if let Err(cause) = self.add_face(line, &mut own, before) {
                self.lose(line, cause, "the face is");
            }
            own.for_each(drop);
        }
        headings.for_each(|(_, heading)| self.follow(heading));
    }

    fn follow(&mut self, heading: Heading) {
        let mut origin_of = |parent: u32, name: String| {
            let entry = self.origins.entry((parent, name));
            *entry.or_insert_with_key(|it| self.builder.add_object(text::unquoted(&it.1), parent))
        };
        match heading {
            Heading::Object(name) => {
                self.object = origin_of(0, name);
                self.surface.origin = self.object;
            }
            Heading::Group(name) => self.surface.origin = origin_of(self.object, name),
            Heading::Material(name) => {
                let add =
                    |name: &String| self.library.add_to_level(name, self.finder, self.builder);
                self.surface.material = Some(*self.materials.entry(name).or_insert_with_key(add));
            }
        }
    }

    /// `before` counts the positions, texture vertices and normals that come before the face.
    fn add_face<'a>(
        &mut self,
        line: usize,
        corners: impl Iterator<Item = Indices<'a>>,
        before: [usize; 3],
    ) -> Result<(), String> {
        let Vertices { positions, colours, uvs, normals } = &self.vertices;
        let uv_transform = self.library.uv_transform(self.surface.material);
        let mut bad_uv = None;
        self.polygon.clear();
        for [position, uv, normal] in corners {
            let at = place_of(position.unwrap_or(Ok(0)), positions.len(), before[0], "vertex")?;
            // A bad position has been warned of already.
            if positions[at].x.is_nan() {
                return Ok(());
            }
            let uv = uv.filter(|_| !uvs.is_empty()).and_then(|index| {
                let at = place_of(index, uvs.len(), before[1], "texture vertex");
                at.map_err(|cause| bad_uv = Some(cause)).ok()
            });
            let uv = uv_transform.transform_point2(uv.map_or(Vec2::ZERO, |at| uvs[at]));
            let colour = colours.get(at).copied().flatten();
            let colour =
                colour.map_or(UNCOLOURED, |own| vertex_colour((own / self.brightest).extend(1.0)));
            let normal = normal.filter(|_| !normals.is_empty());
            let normal =
                normal.and_then(|it| place_of(it, normals.len(), before[2], "normal").ok());
            let normal = normal.map_or(Normal::Unknown, |at| normals[at]);
            self.polygon.push((positions[at], Attributes { colour, normal, ..uv.into() }));
        }
        if !(3..=limits::POLYGON_CORNERS).contains(&self.polygon.len()) {
            return Err(format!("a face needs from 3 to {} corners", limits::POLYGON_CORNERS));
        }
        if let Some(cause) = bad_uv {
            self.warn_of_uv(line, cause);
        }
        self.builder.add_polygon(&self.polygon, self.surface)
    }
}
