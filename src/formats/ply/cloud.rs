//! A PLY with no faces: points, splats as a trainer writes them, or PlayCanvas's compressed splats.

use std::f32::consts::SQRT_2;

use glam::{DVec3, Vec3, Vec4};

use super::header::{Element, Header};
use super::records::{RecordValues, Records, colours};
use crate::error::Fault;
use crate::formats::cloud::points::Points;
use crate::formats::cloud::samples::{Cloud, check_count, sigmoid, with_largest};

/// This many compressed splats share one set of ranges.
const CHUNK_SPLATS: usize = 256;

/// A chunk's minimum and maximum of position, of the logarithm of size, and of colour.
type ChunkRanges = [[Vec3; 2]; 3];

pub fn read(header: &Header, mut records: Records) -> Result<Cloud, Fault> {
    let (mut chunks, mut fields) = (Vec::new(), RecordValues::default());
    for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
        let has = |name| element.find(&[name]).is_some();
        let is_splat = has("packed_position") || has("scale_0") && has("rot_0");
        check_count(element.count as u64, is_splat)?;
        let colours = colours(element, &records);
        let mut each = |take: &mut dyn FnMut(&RecordValues)| {
            (0..element.count).try_for_each(|number| {
                records.read(element, number, &mut fields).map(|()| take(&fields))
            })
        };
        match element.name.as_str() {
            "vertex" if has("packed_position") => return compressed(element, &chunks, &mut each),
            "vertex" if is_splat => return splats(element, colours, &mut each),
            "vertex" => return points(element, colours, &mut each),
            "chunk" => each(&mut |fields| chunks.push(chunk_ranges(element, fields)))?,
            _ => each(&mut |_| {})?,
        }
    }
    Ok(Cloud::default())
}

/// Calls the function that it is given with each record of an element.
type Each<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&RecordValues)) -> Result<(), Fault>;

fn points(
    element: &Element,
    colours: Option<impl Fn(&RecordValues) -> Vec3>,
    each: Each,
) -> Result<Cloud, Fault> {
    let position = element.require(["x", "y", "z"])?;
    let intensity = element.find(&["intensity", "scalar_intensity", "reflectance"]);
    let (mut points, mut unread, mut first_cause) = (Points::default(), 0, None);
    each(&mut |fields| {
        let position = DVec3::from(position.map(|at| fields.first(at)));
        if let Some(cause) = fields.bad_value.as_ref().filter(|_| !position.is_finite()) {
            unread += 1;
            first_cause.get_or_insert_with(|| format!("vertex {}: {cause}", points.count()));
        }
        let colour = colours.as_ref().map(|colour| colour(fields).min(Vec3::ONE));
        points.add(position, colour, intensity.map(|at| fields.first(at) as f32));
    })?;
    let mut cloud = points.finish()?;
    if let Some(cause) = first_cause {
        if unread > cloud.count / 2 {
            return Err(Fault::new(cause));
        }
        cloud.warnings.push(format!("{cause}; points like it are left out"));
    }
    Ok(cloud)
}

fn splats(
    element: &Element,
    colours: Option<impl Fn(&RecordValues) -> Vec3>,
    each: Each,
) -> Result<Cloud, Fault> {
    let position = element.require(["x", "y", "z"])?;
    let turn = element.require(["rot_0", "rot_1", "rot_2", "rot_3"])?;
    let is_linear = element.find(&["opacity_linear"]).is_some();
    let opacity = if is_linear { "opacity_linear" } else { "opacity" };
    let [wide, long, opacity] = element.require(["scale_0", "scale_1", opacity])?;
    // Flat splats have no third size.
    let thick = element.find(&["scale_2"]);
    let mut cloud = Cloud::default();
    each(&mut |fields| {
        let [wide, long, opacity] = fields.floats([wide, long, opacity]);
        let thick = thick.map_or(f32::MIN, |at| fields.first(at) as f32);
        let colour = colours.as_ref().map_or(Vec3::splat(0.5), |colour| colour(fields));
        cloud.add_splat(
            DVec3::from(position.map(|at| fields.first(at))),
            Vec3::new(wide, long, thick).exp(),
            fields.floats(turn),
            colour.extend(if is_linear { opacity } else { sigmoid(opacity) }),
        );
    })?;
    Ok(cloud)
}

fn chunk_ranges(element: &Element, fields: &RecordValues) -> ChunkRanges {
    [["x", "y", "z"], ["scale_x", "scale_y", "scale_z"], ["r", "g", "b"]].map(|parts| {
        [("min", 0.0), ("max", 1.0)].map(|(end, unless_given)| {
            let place = |part| element.find(&[&format!("{end}_{part}")]);
            parts.map(|part| place(part).map_or(unless_given, |at| fields.first(at) as f32)).into()
        })
    })
}

fn compressed(element: &Element, chunks: &[ChunkRanges], each: Each) -> Result<Cloud, Fault> {
    let words = ["packed_position", "packed_scale", "packed_rotation", "packed_color"];
    let words = element.require(words)?;
    if chunks.len() < element.count.div_ceil(CHUNK_SPLATS) {
        return Err(Fault::new("it is damaged: it has too few `chunk` records for its splats"));
    }
    let share = |word: u32, shift: u32, bits: u32| {
        let most = (1 << bits) - 1;
        (word >> shift & most) as f32 / most as f32
    };
    let three = |word| Vec3::new(share(word, 21, 11), share(word, 11, 10), share(word, 0, 11));
    let between = |[min, max]: [Vec3; 2], share: Vec3| min + (max - min) * share;
    let mut cloud = Cloud::default();
    each(&mut |fields| {
        let [position, size, turn, colour] = words.map(|at| fields.first(at) as i64 as u32);
        let [positions, sizes, colours] = chunks[cloud.count / CHUNK_SPLATS];
        let smallest = (Vec3::from([20, 10, 0].map(|shift| share(turn, shift, 10))) - 0.5) * SQRT_2;
        let colour = Vec4::from([24, 16, 8, 0].map(|shift| share(colour, shift, 8)));
        cloud.add_splat(
            between(positions, three(position)).as_dvec3(),
            between(sizes, three(size)).exp(),
            with_largest(smallest, (turn >> 30) as usize),
            between(colours, colour.truncate()).extend(colour.w),
        );
    })?;
    Ok(cloud)
}
