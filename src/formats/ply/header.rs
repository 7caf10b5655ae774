//! A PLY's header: which elements follow, and how their values are written.

use crate::error::{Fault, quoted};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    Text,
    LittleEndian,
    BigEndian,
}

/// A type of number, with its size in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

pub struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// If the property is a list, the type of the list's length.
    pub length: Option<Scalar>,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Header {
    pub coding: Coding,
    pub elements: Vec<Element>,
    /// The images that MeshLab and scanning programs name in comments.
    pub textures: Vec<String>,
    pub lines: usize,
}

impl Header {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        if !text.trim_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("ply")) {
            return Err(Fault::at(1, "a PLY file begins with `ply`"));
        }
        let mut header =
            Self { coding: Coding::Text, elements: Vec::new(), textures: Vec::new(), lines: 0 };
        for statement in text.lines() {
            header.lines += 1;
            if statement.trim().eq_ignore_ascii_case("end_header") {
                return Ok(header);
            }
            header.take(statement).map_err(|cause| Fault::at(header.lines, cause))?;
        }
        Err(Fault::at(header.lines, "the file ends before `end_header`"))
    }

    fn take(&mut self, statement: &str) -> Result<(), String> {
        let lower = statement.to_ascii_lowercase();
        let mut add = |name: &str, scalar, length| {
            let element = self.elements.last_mut().ok_or("a property comes before any element")?;
            element.properties.push(Property { name: name.into(), scalar, length });
            Ok::<_, String>(())
        };
        match Vec::from_iter(lower.split_whitespace())[..] {
            ["format", "ascii", ..] => self.coding = Coding::Text,
            ["format", "binary_little_endian", ..] => self.coding = Coding::LittleEndian,
            ["format", "binary_big_endian", ..] => self.coding = Coding::BigEndian,
            ["element", name, count, ..] => {
                let count = count.parse().map_err(|_| format!("{} is no count", quoted(count)))?;
                self.elements.push(Element { name: name.into(), count, properties: Vec::new() });
            }
            ["property", "list", length, item, name, ..] => {
                add(name, Scalar::named(item)?, Some(Scalar::named(length)?))?
            }
            ["property", scalar, name, ..] => add(name, Scalar::named(scalar)?, None)?,
            ["comment", key @ "texturefile", _, ..] => {
                let start = lower.find(key).unwrap_or_default() + key.len();
                self.textures.push(text::unquoted(&statement[start..]).into());
            }
            ["format" | "element" | "property", ..] => {
                return Err(format!("{} is not understood", quoted(statement)));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Element {
    /// The index of the first property that has one of these names.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|property| names.contains(&property.name.as_str()))
    }

    /// The indices of these properties, which must all be there.
    pub fn require<const N: usize>(&self, names: [&str; N]) -> Result<[usize; N], Fault> {
        let places = names.map(|name| self.find(&[name]));
        match places.iter().position(Option::is_none) {
            Some(at) => Err(Fault::new(format!("its vertices have no property `{}`", names[at]))),
            None => Ok(places.map(Option::unwrap_or_default)),
        }
    }
}

impl Scalar {
    fn named(name: &str) -> Result<Self, String> {
        Ok(match name {
            "char" | "int8" => Self::Signed(1),
            "short" | "int16" => Self::Signed(2),
            "int" | "int32" => Self::Signed(4),
            "int64" => Self::Signed(8),
            "uchar" | "uint8" => Self::Unsigned(1),
            "ushort" | "uint16" => Self::Unsigned(2),
            "uint" | "uint32" => Self::Unsigned(4),
            "uint64" => Self::Unsigned(8),
            "float" | "float32" => Self::Float(4),
            "double" | "float64" => Self::Float(8),
            _ => return Err(format!("{} is not a type of number", quoted(name))),
        })
    }

    pub fn size(self) -> usize {
        let (Self::Signed(size) | Self::Unsigned(size) | Self::Float(size)) = self;
        size
    }
}
