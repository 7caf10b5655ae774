//! A PLY's body, one element's record at a time.

use std::str::Lines;

use byteorder::{BigEndian, ByteOrder, LittleEndian};
use glam::Vec3;

use super::header::{Element, Scalar};
use crate::error::Fault;
use crate::formats::cloud::samples::base_colour;
use crate::formats::material::full_brightness;
use crate::text;

#[derive(Clone)]
pub enum Records<'a> {
    Text { rest: Lines<'a>, line: usize },
    Binary { rest: &'a [u8], big_endian: bool },
}

/// The values of one record.
#[derive(Default)]
pub struct RecordValues {
    values: Vec<f64>,
    /// Where each property's values end.
    ends: Vec<usize>,
    /// The error for the first value that is not a number.
    pub bad_value: Option<String>,
}

impl RecordValues {
    /// The values of a property: one for a scalar, and any number for a list.
    pub fn all(&self, property: usize) -> &[f64] {
        let start = property.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.values[start..self.ends[property]]
    }

    pub fn first(&self, property: usize) -> f64 {
        self.all(property).first().copied().unwrap_or(f64::NAN)
    }

    pub fn floats<const N: usize>(&self, properties: [usize; N]) -> [f32; N] {
        properties.map(|property| self.first(property) as f32)
    }

    /// Reads a record with `next`, and returns `None` if the values run out.
    fn fill(
        &mut self,
        element: &Element,
        mut next: impl FnMut(Scalar) -> Option<f64>,
    ) -> Option<()> {
        self.values.clear();
        self.ends.clear();
        for property in &element.properties {
            for _ in 0..property.length.map_or(Some(1.0), &mut next)? as usize {
                self.values.push(next(property.scalar)?);
            }
            self.ends.push(self.values.len());
        }
        Some(())
    }
}

impl Records<'_> {
    /// Reads the element's next record. `number` is its index, for messages.
    pub fn read(
        &mut self,
        element: &Element,
        number: usize,
        fields: &mut RecordValues,
    ) -> Result<(), Fault> {
        let cut_short = || {
            let Element { name, count, .. } = element;
            format!(
                "the file is cut short: it has {number} of the {count} `{name}` records that it declares"
            )
        };
        match self {
            Self::Binary { rest, big_endian } => fields
                .fill(element, |scalar| {
                    let decode =
                        if *big_endian { decode::<BigEndian> } else { decode::<LittleEndian> };
                    Some(decode(rest.split_off(..scalar.size())?, scalar))
                })
                .ok_or_else(|| Fault::new(cut_short())),
            Self::Text { rest, line } => {
                let statement =
                    rest.by_ref().inspect(|_| *line += 1).find(|text| !text.trim().is_empty());
                let mut words =
                    statement.ok_or_else(|| Fault::at(*line, cut_short()))?.split_whitespace();
                let mut bad_value = None;
                let filled = fields.fill(element, |_| {
                    Some(text::number(words.next()?).unwrap_or_else(|cause| {
                        bad_value.get_or_insert(cause);
                        f64::NAN
                    }))
                });
                fields.bad_value = bad_value;
                filled.ok_or_else(|| {
                    let few = format!("too few values for a `{}`", element.name);
                    Fault::at(*line, fields.bad_value.take().unwrap_or(few))
                })
            }
        }
    }

    /// A fault in the record that was read last.
    pub fn fault(&self, element: &Element, number: usize, cause: &str) -> Fault {
        match self {
            Self::Text { line, .. } => Fault::at(*line, cause),
            Self::Binary { .. } => Fault::new(format!("{} {number}: {cause}", element.name)),
        }
    }
}

/// Returns a function that reads a record's colour from 0 to 1, if the element has colours. `records`
/// must be at the element's first record.
pub fn colours(
    element: &Element,
    records: &Records,
) -> Option<impl Fn(&RecordValues) -> Vec3 + use<>> {
    let names = [
        ["red", "green", "blue"],
        ["r", "g", "b"],
        ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ];
    let harmonics = element.require(["f_dc_0", "f_dc_1", "f_dc_2"]).ok();
    let places = harmonics.or(names.into_iter().find_map(|names| element.require(names).ok()))?;
    let full = match element.properties[places[0]].scalar {
        _ if harmonics.is_some() => 1.0,
        Scalar::Unsigned(1) => 255.0,
        // Any wider type may hold fractions, bytes or 16 bits, so the values are looked through first.
        _ => {
            let (mut ahead, mut fields) = (records.clone(), RecordValues::default());
            let parts = (0..element.count).map_while(|number| {
                ahead.read(element, number, &mut fields).ok().map(|()| fields.floats(places))
            });
            full_brightness(parts.flatten().filter(|part| part.is_finite()).fold(0.0, f32::max))
        }
    };
    Some(move |fields: &RecordValues| match Vec3::from(fields.floats(places)) / full {
        f_dc if harmonics.is_some() => base_colour(f_dc, 1.0).truncate(),
        colour => colour,
    })
}

fn decode<Order: ByteOrder>(bytes: &[u8], scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Float(4) => Order::read_f32(bytes).into(),
        Scalar::Float(_) => Order::read_f64(bytes),
        Scalar::Unsigned(size) => Order::read_uint(bytes, size) as f64,
        Scalar::Signed(size) => Order::read_int(bytes, size) as f64,
    }
}
