//! An OBJ's text as lists of numbers. Stretches of a file are read apart, on all cores, and then joined.

use std::borrow::Cow;
use std::str::SplitAsciiWhitespace;

use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashSet;

use super::statements::for_each_statement;
use crate::error::quoted;
use crate::formats::builder::Builder;
use crate::formats::limits;
use crate::formats::mesh::Normal;
use crate::text;

/// Statements that say nothing about a surface's place, name or colour.
const IGNORED: [&str; 9] =
    ["vp", "s", "mg", "lod", "bevel", "usemap", "maplib", "shadow_obj", "trace_obj"];

/// The index of a corner's position, texture vertex or normal, as it is written.
#[derive(Clone, Copy, PartialEq)]
pub struct Index(pub i32);

impl Index {
    pub const ABSENT: Self = Self(i32::MIN);
    /// Its word is the next of the `unreadable` ones.
    pub const UNREADABLE: Self = Self(i32::MIN + 1);
}

pub struct Face {
    pub line: u32,
    pub corners: u32,
    /// How many positions, texture vertices and normals come before it in its stretch.
    pub before: [u32; 3],
}

/// What the faces from a line on belong to.
pub enum Heading {
    Object(String),
    Group(String),
    Material(String),
}

/// What must be acted on in the order of the file.
pub enum Remark {
    Library(String),
    Unknown(String),
    BadPosition(String),
    BadUv(String),
}

#[derive(Default)]
pub struct Vertices {
    /// A position that could not be read is not a number.
    pub positions: Vec<DVec3>,
    /// The list ends at the last position that has a colour.
    pub colours: Vec<Option<Vec3>>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Normal>,
}

#[derive(Default)]
pub struct Faces {
    pub list: Vec<Face>,
    pub corners: Vec<[Index; 3]>,
    pub unreadable: Vec<String>,
    pub headings: Vec<(u32, Heading)>,
}

/// Lines are counted from the stretch's first.
#[derive(Default)]
pub struct Stretch {
    pub vertices: Vertices,
    pub faces: Faces,
    pub remarks: Vec<(usize, Remark)>,
    pub lines: usize,
    /// The line of the last statement, or 0.
    pub last_statement: usize,
    /// The lines and the points that the stretch would have drawn.
    pub unread: [usize; 2],
}

impl Vertices {
    pub fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    pub fn append(&mut self, more: Self) {
        if !more.colours.is_empty() {
            self.colours.resize(self.positions.len(), None);
        }
        self.positions.extend(more.positions);
        self.colours.extend(more.colours);
        self.uvs.extend(more.uvs);
        self.normals.extend(more.normals);
    }
}

impl Stretch {
    /// `builder` knows how far from the origin a position may lie.
    pub fn read(text: &str, builder: &Builder) -> Self {
        let (mut own, mut unknown, is_ascii) =
            (Self::default(), FxHashSet::default(), text.is_ascii());
        own.lines = for_each_statement(text, |line, keyword, rest| {
            own.last_statement = line;
            let spaced = if is_ascii {
                Cow::from(rest)
            } else {
                rest.replace(char::is_whitespace, " ").into()
            };
            let mut words = spaced.split_ascii_whitespace();
            let mut head = |heading| own.faces.headings.push((line as u32, heading));
            match keyword {
                "v" => own.read_position(line, words, builder),
                "vt" => own.read_uv(line, words),
                "vn" => {
                    let direction = text::numbers(&mut words).unwrap_or_default();
                    own.vertices.normals.push(Normal::along(direction.into()));
                }
                "f" | "fo" => own.read_face(line, words),
                "l" => own.unread[0] += 1,
                "p" => own.unread[1] += words.count(),
                "o" => head(Heading::Object(rest.into())),
                "g" => head(Heading::Group(rest.into())),
                "usemtl" => head(Heading::Material(rest.into())),
                "mtllib" => own.remarks.push((line, Remark::Library(rest.into()))),
                _ if IGNORED.contains(&keyword) || unknown.len() >= limits::WARNINGS => {}
                _ if unknown.insert(keyword.to_owned()) => {
                    own.remarks.push((line, Remark::Unknown(keyword.into())))
                }
                _ => {}
            }
        });
        own
    }

    fn read_position(&mut self, line: usize, mut words: SplitAsciiWhitespace, builder: &Builder) {
        let position = text::numbers(&mut words)
            .map(DVec3::from)
            .and_then(|position| builder.checked_place(position).map(|_| position));
        let position = position.map_err(|it| self.remarks.push((line, Remark::BadPosition(it))));
        let Vertices { positions, colours, .. } = &mut self.vertices;
        if words.clone().nth(2).is_some()
            && let Ok(colour) = text::numbers(&mut words)
        {
            colours.resize(positions.len(), None);
            colours.push(Some(DVec3::from(colour).as_vec3()));
        }
        positions.push(position.unwrap_or(DVec3::NAN));
    }

    fn read_uv(&mut self, line: usize, mut words: SplitAsciiWhitespace) {
        let uv = text::numbers(&mut words).and_then(|[u]| {
            let v = words.next().map_or(Ok(0.0), text::number)?;
            Ok(Vec2::new(u as f32, 1.0 - v as f32))
        });
        let uv = uv.map_err(|cause| self.remarks.push((line, Remark::BadUv(cause))));
        self.vertices.uvs.push(uv.unwrap_or_default());
    }

    /// Each word is `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    fn read_face(&mut self, line: usize, words: SplitAsciiWhitespace) {
        let Faces { list, corners, unreadable, .. } = &mut self.faces;
        let first = corners.len();
        for mut word in words.take(limits::POLYGON_CORNERS + 1) {
            let mut corner = [Index::ABSENT; 3];
            for (place, index) in corner.iter_mut().enumerate() {
                let end = word.bytes().position(|byte| byte == b'/').unwrap_or(word.len());
                let part = &word[..end];
                word = word.get(end + 1..).unwrap_or_default();
                if place == 0 || !part.is_empty() {
                    let number = part.parse().ok().filter(|&it| it > Index::UNREADABLE.0);
                    *index = number.map_or(Index::UNREADABLE, Index);
                    unreadable.extend(number.is_none().then(|| part.into()));
                }
            }
            corners.push(corner);
        }
        let (count, before) = (corners.len() - first, self.vertices.counts().map(|it| it as u32));
        list.push(Face { line: line as u32, corners: count as u32, before });
    }
}

/// Converts an index to a place in a list of `length` items. A negative index counts back from `before`.
/// An index that is unreadable comes as its word.
#[inline]
pub fn place_of(
    index: Result<i32, &String>,
    length: usize,
    before: usize,
    what: &str,
) -> Result<usize, String> {
    let at = index.ok().and_then(|index| match index {
        ..0 => before.checked_add_signed(index as isize),
        _ => (index as usize).checked_sub(1),
    });
    at.filter(|&at| at < length).ok_or_else(|| {
        match index.map(i64::from).or_else(|word| word.parse().map_err(|_| word)) {
            Ok(index) => {
                format!("{what} {index} is out of range: the file has {length}, counted from 1")
            }
            Err(word) => format!("expected a {what} number, found {}", quoted(word)),
        }
    })
}
