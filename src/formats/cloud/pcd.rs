//! The Point Cloud Library's PCD: text, binary and compressed.

use byteorder::{ByteOrder, LE};
use glam::{DVec3, Vec3};

use super::points::Points;
use super::samples::{Cloud, check_count, cut_short};
use crate::error::{Fault, quoted};
use crate::formats::limits;
use crate::text;

/// LZF turns three bytes into 264 at most.
const MOST_LZF_GAIN: usize = 88;

struct PcdField {
    name: String,
    is_float: bool,
    is_signed: bool,
    size: usize,
    count: usize,
}

struct PcdHeader {
    fields: Vec<PcdField>,
    count: usize,
    coding: String,
    lines: usize,
}

/// The indices of the fields that are read.
struct PcdColumns {
    position: [usize; 3],
    colour: Option<usize>,
    intensity: Option<usize>,
}

pub fn read(bytes: &[u8]) -> Result<Cloud, Fault> {
    let (text, body) = split(bytes);
    let text = text::decode(text)?;
    let header = PcdHeader::parse(&text)?;
    // Some programs pad a point with fields that have no values.
    let find = |names: &[&str]| {
        header.fields.iter().position(|field| field.count > 0 && names.contains(&&*field.name))
    };
    let [Some(x), Some(y), Some(z)] = ["x", "y", "z"].map(|name| find(&[name])) else {
        return Err(Fault::new("its points have no fields x, y and z"));
    };
    let colour = find(&["rgb", "rgba"]).filter(|&at| header.fields[at].size == 4);
    let columns = PcdColumns { position: [x, y, z], colour, intensity: find(&["intensity"]) };
    match header.coding.as_str() {
        "ascii" => read_text(&text, &header, &columns),
        "binary" => read_binary(body, &header, &columns, false),
        "binary_compressed" => read_binary(&unpack(body, &header)?, &header, &columns, true),
        other => Err(Fault::at(header.lines, format!("{} is no kind of DATA", quoted(other)))),
    }
}

/// Splits a file into its text and the binary data, if any, that follows its `DATA` line.
fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    let mut end = 0;
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        end += line.len();
        match line.trim_ascii().to_ascii_lowercase().strip_prefix(b"data") {
            Some(coding) if coding.trim_ascii().starts_with(b"binary") => {
                return bytes.split_at(end);
            }
            Some(_) => break,
            None => {}
        }
    }
    (bytes, &[])
}

impl PcdHeader {
    fn parse(text: &str) -> Result<Self, Fault> {
        let mut header = Self { fields: Vec::new(), count: 0, coding: String::new(), lines: 0 };
        let (mut lines, mut width, mut height, mut points) = (text.lines(), 0, 1, None);
        while header.coding.is_empty() {
            header.lines += 1;
            let fault = |cause: String| Fault::at(header.lines, cause);
            let line = lines.next().ok_or_else(|| fault("the file ends before `DATA`".into()))?;
            let line = line.to_ascii_lowercase();
            let words = Vec::from_iter(line.split_whitespace());
            let count = |word: &str| {
                word.parse::<u64>().map_err(|_| fault(format!("{} is no count", quoted(word))))
            };
            match words[..] {
                ["fields" | "columns", ref names @ ..] => {
                    header.fields = names.iter().map(|name| PcdField::named(name)).collect();
                }
                [key @ ("size" | "type" | "count"), ref values @ ..] => {
                    if values.len() != header.fields.len() {
                        return Err(fault("it needs one value for each of the FIELDS".into()));
                    }
                    for (field, value) in header.fields.iter_mut().zip(values) {
                        field.set(key, value).map_err(fault)?;
                    }
                }
                ["width", value, ..] => width = count(value)?,
                ["height", value, ..] => height = count(value)?,
                ["points", value, ..] => points = Some(count(value)?),
                ["data", coding, ..] => header.coding = coding.into(),
                _ => {}
            }
        }
        header.count = check_count(points.unwrap_or(width.saturating_mul(height)), false)?;
        Ok(header)
    }

    fn point_bytes(&self) -> usize {
        self.bytes_before(self.fields.len())
    }

    fn bytes_before(&self, field: usize) -> usize {
        self.fields[..field].iter().map(|field| field.size * field.count).sum()
    }
}

impl PcdField {
    fn named(name: &str) -> Self {
        Self { name: name.into(), is_float: true, is_signed: true, size: 4, count: 1 }
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match (key, value, value.parse::<u16>()) {
            ("size", _, Ok(size @ (1 | 2 | 4 | 8))) => self.size = size.into(),
            ("count", _, Ok(count)) => self.count = count.into(),
            ("type", "f" | "i" | "u", _) => {
                (self.is_float, self.is_signed) = (value == "f", value != "u");
            }
            _ => return Err(format!("{} is no {key} of a field", quoted(value))),
        }
        Ok(())
    }

    fn decode(&self, bytes: &[u8]) -> f64 {
        match (self.is_float, self.size) {
            (true, 4) => LE::read_f32(bytes).into(),
            (true, 8) => LE::read_f64(bytes),
            (_, size) if self.is_signed => LE::read_int(bytes, size) as f64,
            (_, size) => LE::read_uint(bytes, size) as f64,
        }
    }
}

fn rgb(word: u32) -> Vec3 {
    let [_, r, g, b] = word.to_be_bytes();
    Vec3::new(r.into(), g.into(), b.into()) / 255.0
}

fn read_text(text: &str, header: &PcdHeader, columns: &PcdColumns) -> Result<Cloud, Fault> {
    let mut firsts = vec![0];
    header.fields.iter().for_each(|field| firsts.push(firsts[firsts.len() - 1] + field.count));
    let (mut points, mut words) = (Points::default(), Vec::new());
    let lines =
        text.lines().zip(1..).skip(header.lines).filter(|(line, _)| !line.trim().is_empty());
    for (line, number) in lines.take(header.count) {
        words.clear();
        words.extend(line.split_whitespace());
        if words.len() < firsts[header.fields.len()] {
            return Err(Fault::at(number, "too few values for a point"));
        }
        // `nan` marks a ray that met nothing.
        let value = |field: usize| {
            let word = words[firsts[field]];
            word.parse().or_else(|_| text::number(word)).map_err(|cause| Fault::at(number, cause))
        };
        let [x, y, z] = columns.position.map(value);
        // A colour is written as a whole number, or as the float with the same bits.
        let colour = columns.colour.map(|field| {
            let word = words[firsts[field]];
            rgb(word.parse().or(word.parse().map(f32::to_bits)).unwrap_or(0))
        });
        let intensity = columns.intensity.map(value).transpose()?;
        points.add(DVec3::new(x?, y?, z?), colour, intensity.map(|value| value as f32));
    }
    if points.count() < header.count {
        return Err(cut_short(points.count(), header.count));
    }
    points.finish()
}

/// If `by_field` is true, the file has one field for all the points, then the next field, and so on.
fn read_binary(
    body: &[u8],
    header: &PcdHeader,
    columns: &PcdColumns,
    by_field: bool,
) -> Result<Cloud, Fault> {
    let length = header.point_bytes();
    if body.len() / length < header.count {
        return Err(cut_short(body.len() / length, header.count));
    }
    let column = |at: usize| {
        let (field, before) = (&header.fields[at], header.bytes_before(at));
        let (first, stride) = if by_field {
            (before * header.count, field.size * field.count)
        } else {
            (before, length)
        };
        move |point: usize| (field, &body[first + point * stride..])
    };
    let value = |(field, bytes): (&PcdField, &[u8])| field.decode(bytes);
    let position = columns.position.map(column);
    let (colour, intensity) = (columns.colour.map(column), columns.intensity.map(column));
    let mut points = Points::default();
    for point in 0..header.count {
        let colour = colour.map(|column| rgb(LE::read_u32(column(point).1)));
        let intensity = intensity.map(|column| value(column(point)) as f32);
        points.add(position.map(|column| value(column(point))).into(), colour, intensity);
    }
    points.finish()
}

fn unpack(body: &[u8], header: &PcdHeader) -> Result<Vec<u8>, Fault> {
    let length = header.point_bytes().saturating_mul(header.count);
    let packed = body.get(..8).and_then(|sizes| body[8..].get(..LE::read_u32(sizes) as usize));
    let packed = packed.ok_or_else(|| Fault::new("the file is cut short inside its points"))?;
    let is_possible = length <= limits::GEOMETRY_BYTES.min(MOST_LZF_GAIN * packed.len());
    let unpacked = is_possible.then(|| unpack_lzf(packed, length)).flatten();
    unpacked
        .ok_or_else(|| Fault::new("its compressed points are damaged, or not as many as POINTS"))
}

/// LZF alternates runs of literal bytes with copies of recent output.
fn unpack_lzf(mut packed: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(length);
    while let Some(&control) = packed.split_off_first().filter(|_| out.len() < length) {
        let (mut count, low) = (usize::from(control >> 5), usize::from(control & 31));
        if count == 0 {
            out.extend_from_slice(packed.split_off(..=low)?);
            continue;
        }
        if count == 7 {
            count += usize::from(*packed.split_off_first()?);
        }
        let from =
            out.len().checked_sub((low << 8) + usize::from(*packed.split_off_first()?) + 1)?;
        (from..from + count + 2).for_each(|at| out.push(out[at]));
    }
    (out.len() == length).then_some(out)
}
