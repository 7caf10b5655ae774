//! Wavefront OBJ.

mod mtl;

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, Vec2};

use super::builder::{Builder, Corner, Surface};
use super::error::{Fault, quoted};
use super::files::Finder;
use super::{Material, limits, text};

/// Statements that say nothing about a surface's place or colour.
const IGNORED: [&str; 14] = [
    "vn",
    "vp",
    "g",
    "o",
    "s",
    "l",
    "p",
    "mg",
    "lod",
    "bevel",
    "usemap",
    "maplib",
    "shadow_obj",
    "trace_obj",
];

/// The vertices of the whole file, since a face may come before those it uses.
#[derive(Default)]
struct Vertices {
    positions: Vec<DVec3>,
    uvs: Vec<Vec2>,
}

pub fn read(text: &str, finder: &mut Finder, builder: &mut Builder) -> Result<(), Fault> {
    let mut vertices = Vertices::default();
    let mut library = mtl::Library::default();
    let mut unknown = BTreeMap::new();
    let (mut triangles, mut last_line) = (0, 1);
    for_each_statement(text, |line, keyword, rest| {
        last_line = line;
        let mut words = rest.split_whitespace();
        match keyword {
            "v" => {
                let position = text::numbers(&mut words)?.into();
                builder.checked_place(position)?;
                vertices.positions.push(position);
            }
            "vt" => {
                let ([u], v) =
                    (text::numbers(&mut words)?, words.next().map_or(Ok(0.0), text::number)?);
                vertices.uvs.push(Vec2::new(u as f32, 1.0 - v as f32));
            }
            "f" => {
                triangles += words.count().saturating_sub(2);
                builder.expect_triangles(triangles)?;
            }
            "mtllib" => library.load(rest, finder, builder),
            _ if keyword == "usemtl"
                || IGNORED.contains(&keyword)
                || unknown.len() >= limits::WARNINGS => {}
            _ => _ = unknown.entry(keyword.to_owned()).or_insert(line),
        }
        Ok(())
    })?;
    let mut unknown =
        Vec::from_iter(unknown.iter().map(|(keyword, &line)| {
            Fault::at(line, format!("unknown statement {}", quoted(keyword)))
        }));
    unknown.sort_by_key(|fault| fault.line);
    let faces = read_faces(text, &vertices, &mut library, finder, builder)?;
    if faces == 0 {
        return Err(unknown
            .into_iter()
            .next()
            .unwrap_or(Fault::at(last_line, "the file ends without any face (`f`)")));
    }
    unknown.iter().for_each(|fault| builder.warn(format!("{fault} is ignored")));
    library.report(builder);
    Ok(())
}

fn read_faces(
    text: &str,
    vertices: &Vertices,
    library: &mut mtl::Library,
    finder: &mut Finder,
    builder: &mut Builder,
) -> Result<usize, Fault> {
    let mut material = builder.add_material(Material::plain());
    let mut used = HashMap::new();
    let (mut seen, mut faces, mut corners) = ([0, 0], 0, Vec::new());
    for_each_statement(text, |_, keyword, rest| {
        match keyword {
            "v" => seen[0] += 1,
            "vt" => seen[1] += 1,
            "usemtl" => {
                material = *used
                    .entry(rest.to_owned())
                    .or_insert_with(|| library.add_to_level(rest, finder, builder))
            }
            "f" => {
                corners.clear();
                for word in rest.split_whitespace().take(limits::POLYGON_CORNERS + 1) {
                    let (position, uv) = vertices.corner(word, seen)?;
                    corners.push((position, library.place_texture(material, uv)));
                }
                if !(3..=limits::POLYGON_CORNERS).contains(&corners.len()) {
                    return Err(format!(
                        "a face needs from 3 to {} corners",
                        limits::POLYGON_CORNERS
                    ));
                }
                faces += 1;
                builder.add_polygon(&corners, Surface::wall(material))?;
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(faces)
}

impl Vertices {
    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`. Negative indices count back from what has been `seen`.
    fn corner(&self, word: &str, seen: [usize; 2]) -> Result<Corner, String> {
        let mut indices = word.split('/');
        let position = look_up(&self.positions, indices.next().unwrap_or(word), seen[0], "vertex")?;
        match indices.next().filter(|index| !index.is_empty() && !self.uvs.is_empty()) {
            Some(index) => Ok((position, look_up(&self.uvs, index, seen[1], "texture vertex")?)),
            None => Ok((position, Vec2::ZERO)),
        }
    }
}

fn look_up<T: Copy>(list: &[T], word: &str, seen: usize, what: &str) -> Result<T, String> {
    let index: isize =
        word.parse().map_err(|_| format!("expected a {what} number, found {}", quoted(word)))?;
    let at = if index < 0 {
        seen.checked_add_signed(index)
    } else {
        index.unsigned_abs().checked_sub(1)
    };
    at.and_then(|at| list.get(at).copied()).ok_or_else(|| {
        format!("{what} {index} is out of range: the file has {}, counted from 1", list.len())
    })
}

/// Visits each statement's line number, keyword in lower case, and the rest without its comment.
fn for_each_statement(
    text: &str,
    mut visit: impl FnMut(usize, &str, &str) -> Result<(), String>,
) -> Result<(), Fault> {
    let (mut joined, mut keyword) = (String::new(), String::new());
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        let line = without_comment(line).trim();
        if let Some(start) = line.strip_suffix('\\').filter(|_| lines.peek().is_some()) {
            joined.extend([start, " "]);
            continue;
        }
        joined.push_str(line);
        let (first, rest) = joined.split_once(char::is_whitespace).unwrap_or((&joined, ""));
        first.clone_into(&mut keyword);
        keyword.make_ascii_lowercase();
        if !keyword.is_empty() {
            visit(number, &keyword, rest.trim()).map_err(|cause| Fault::at(number, cause))?;
        }
        joined.clear();
    }
    Ok(())
}

/// In a name, such as 3ds Max's `Material #25` or `brick#2.png`, a `#` starts a comment only if it stands alone.
fn without_comment(line: &str) -> &str {
    let Some((before, _)) = line.split_once('#') else { return line };
    let keyword = before.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    match ["usemtl", "newmtl", "mtllib", "map_kd"].contains(&keyword.as_str()) {
        true => line.split_once(" # ").map_or(line, |parts| parts.0),
        false => before,
    }
}
