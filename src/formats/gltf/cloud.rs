//! A glTF's primitives of points, as a cloud of points or of Gaussian splats.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4, Vec3, Vec4};

use super::data::Data;
use super::nodes::{Copies, NodeTree, Shown};
use super::schema::Primitive;
use super::values::Values;
use crate::formats::cloud::points::Points;
use crate::formats::cloud::samples::{Cloud, Splat, base_colour, check_count};
use crate::formats::cloud::splat::read_spz;
use crate::formats::material::encoded;

const PREFIX: &str = "KHR_gaussian_splatting:";
/// This many rounds of rotations bring three axes to right angles, within a float's precision.
const SQUARING_ROUNDS: usize = 4;

/// What a primitive draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Triangles,
    Lines,
    Points,
    Splats,
}

impl Shape {
    pub fn of(primitive: &Primitive) -> Self {
        let is_packed = primitive.extensions.splatting.extensions.spz.is_some();
        match primitive.mode {
            Some(glow::POINTS) if is_packed || splat_attribute(primitive, "SCALE").is_some() => {
                Self::Splats
            }
            Some(glow::POINTS) => Self::Points,
            Some(glow::LINES..=glow::LINE_STRIP) => Self::Lines,
            _ => Self::Triangles,
        }
    }
}

/// The accessor of a splat's attribute. The extension's drafts put an underscore before the name.
fn splat_attribute(primitive: &Primitive, name: &str) -> Option<usize> {
    [PREFIX, "_"].iter().find_map(|it| primitive.attributes.get(&format!("{it}{name}"))).copied()
}

/// The primitives of one shape that the scene shows.
pub struct Selection<'a, 'file> {
    data: &'a Data<'file>,
    tree: &'a NodeTree<'a>,
    /// For each mesh, its number of such vertices, and the indices of the primitives that have them.
    meshes: HashMap<usize, (usize, Vec<usize>)>,
    /// The vertices of all copies together.
    pub count: usize,
}

impl<'a, 'file> Selection<'a, 'file> {
    /// The tree's meshes must have been checked.
    pub fn of(data: &'a Data<'file>, tree: &'a NodeTree, shape: Shape) -> Result<Self, String> {
        let vertices = |primitive: &Primitive| {
            let index = primitive.indices.or(primitive.attributes.get("POSITION").copied());
            let accessor = index.and_then(|index| data.document.accessors.get(index));
            // Packed splats need no accessor, and are counted once they are unpacked.
            accessor.map_or(usize::from(shape == Shape::Splats), |accessor| accessor.count)
        };
        let mut selection = Self { data, tree, meshes: HashMap::new(), count: 0 };
        for shown in &tree.shown {
            let Some(mesh) = shown.node.mesh else { continue };
            let (own, _) = selection.meshes.entry(mesh).or_insert_with(|| {
                let all = &data.document.meshes[mesh].primitives;
                let is_wanted =
                    |&at: &usize| Shape::of(&all[at]) == shape && vertices(&all[at]) > 0;
                let wanted = Vec::from_iter((0..all.len()).filter(is_wanted));
                (wanted.iter().map(|&at| vertices(&all[at])).fold(0, usize::saturating_add), wanted)
            });
            let copies = Copies::of(data, shown.node)?.count;
            selection.count = selection.count.saturating_add(own.saturating_mul(copies));
        }
        Ok(selection)
    }

    /// Calls `visit` with each primitive, and with the copies and the transform of its node.
    fn for_each(
        &self,
        mut visit: impl FnMut(&Primitive, &Copies, DAffine3) -> Result<(), String>,
    ) -> Result<(), String> {
        for &Shown { index, node, .. } in &self.tree.shown {
            let Some(mesh) = node.mesh else { continue };
            let copies = Copies::of(self.data, node)?;
            for &number in self.meshes[&mesh].1.iter().take_while(|_| copies.count > 0) {
                let primitive = &self.data.document.meshes[mesh].primitives[number];
                visit(primitive, &copies, self.tree.transforms[index]).map_err(|cause| {
                    format!("node {index}, mesh {mesh}, primitive {number}: {cause}")
                })?;
            }
        }
        Ok(())
    }
}

pub fn read_points(selection: &Selection) -> Result<Cloud, String> {
    check_count(selection.count as u64, false).map_err(|fault| fault.cause)?;
    let mut points = Points::default();
    selection.for_each(|primitive, copies, transform| {
        let Some(vertices) = Vertices::of(selection.data, primitive)? else { return Ok(()) };
        for copy in 0..copies.count {
            for vertex in vertices.drawn() {
                let (position, colour) = vertices.get(vertex?)?;
                points.add(position, colour.map(|colour| encoded(colour).truncate()), None);
            }
            points.end_scan(transform * copies.transform(copy));
        }
        Ok(())
    })?;
    points.finish().map_err(|fault| fault.cause)
}

pub fn read_splats(selection: &Selection) -> Result<Cloud, String> {
    check_count(selection.count as u64, true).map_err(|fault| fault.cause)?;
    let data = selection.data;
    let mut cloud = Cloud::default();
    selection.for_each(|primitive, copies, transform| {
        let own = match &primitive.extensions.splatting.extensions.spz {
            Some(spz) => read_spz(data.view(spz.buffer_view)?).map_err(|fault| fault.cause)?,
            None => splats_of(data, primitive)?,
        };
        // Packed splats may be more than their accessors declare.
        let count = own.count.saturating_mul(copies.count).saturating_add(cloud.count);
        cloud.count = check_count(count as u64, true).map_err(|fault| fault.cause)?;
        for copy in 0..copies.count {
            let transform = transform * copies.transform(copy);
            let all = own.points.iter().zip(&own.splats).zip(&own.colours);
            for ((&centre, &splat), &colour) in all {
                let (centre, splat) =
                    (transform.transform_point3(centre), bent(splat, transform.matrix3));
                if centre.is_finite() && splat.sigma.is_finite() {
                    cloud.points.push(centre);
                    cloud.splats.push(splat);
                    cloud.colours.push(colour);
                }
            }
        }
        Ok(())
    })?;
    Ok(cloud)
}

/// What points and splats both have.
struct Vertices<'a> {
    positions: Values<'a>,
    indices: Option<Values<'a>>,
    colours: Option<Values<'a>>,
}

impl<'a> Vertices<'a> {
    fn of(data: &'a Data, primitive: &Primitive) -> Result<Option<Self>, String> {
        let read = |index: Option<usize>, widths: &[usize]| {
            index
                .map(|index| Values::read(data, index, widths, None)?.with_enough_data())
                .transpose()
        };
        let attribute = |name: &str| primitive.attributes.get(name).copied();
        let indices = read(primitive.indices, &[1])?;
        let colours = read(attribute("COLOR_0"), &[3, 4])?;
        Ok(read(attribute("POSITION"), &[3])?.map(|positions| Self { positions, indices, colours }))
    }

    /// The index of each vertex that is drawn.
    fn drawn(&self) -> impl Iterator<Item = Result<usize, String>> {
        (0..self.indices.as_ref().unwrap_or(&self.positions).count).map(|at| match &self.indices {
            Some(indices) => indices.get(at).map(|[index]| index as usize),
            None => Ok(at),
        })
    }

    fn get(&self, vertex: usize) -> Result<(DVec3, Option<Vec4>), String> {
        let colour = self.colours.as_ref().and_then(|colours| colours.get(vertex).ok());
        Ok((self.positions.get(vertex)?.into(), colour.map(|it| DVec4::from(it).as_vec4())))
    }
}

/// The splats of one primitive, in its own axes.
fn splats_of(data: &Data, primitive: &Primitive) -> Result<Cloud, String> {
    let attribute = |name: &str, width: usize| {
        let index = splat_attribute(primitive, name);
        index.map(|index| Values::read(data, index, &[width], None)).transpose()
    };
    let required = |name, width| attribute(name, width)?.ok_or(format!("it has no {PREFIX}{name}"));
    let (scales, turns) = (required("SCALE", 3)?, required("ROTATION", 4)?);
    let (opacities, harmonics) = (attribute("OPACITY", 1)?, attribute("SH_DEGREE_0_COEF_0", 3)?);
    let vertices = Vertices::of(data, primitive)?.ok_or("it has no POSITION")?;
    let is_linear = primitive.extensions.splatting.color_space.text().starts_with("lin");
    let three = |values: &Values, at| values.get(at).map(|it| DVec3::from(it).as_vec3());
    // No size is negative, so a file that has such sizes holds their logarithms, as some drafts did.
    let are_logarithms = vertices
        .drawn()
        .flatten()
        .any(|at| three(&scales, at).is_ok_and(|sigma| sigma.max_element() < 0.0));
    let mut cloud = Cloud::default();
    for vertex in vertices.drawn() {
        let vertex = vertex?;
        let (centre, plain) = vertices.get(vertex)?;
        let mut colour = plain.unwrap_or(base_colour(Vec3::ZERO, 1.0));
        if let Some(harmonics) = &harmonics {
            colour = base_colour(three(harmonics, vertex)?, colour.w);
        }
        if let Some(opacities) = &opacities {
            colour.w = opacities.get::<1>(vertex)?[0] as f32;
        }
        let (sigma, [x, y, z, w]) =
            (three(&scales, vertex)?, turns.get(vertex)?.map(|it| it as f32));
        let sigma = if are_logarithms { sigma.exp() } else { sigma };
        cloud.add_splat(
            centre,
            sigma,
            [w, x, y, z],
            if is_linear { encoded(colour) } else { colour },
        );
    }
    Ok(cloud)
}

/// The shape that a splat has under a node's matrix, which may stretch or mirror it.
fn bent(splat: Splat, matrix: DMat3) -> Splat {
    if matrix == DMat3::IDENTITY {
        return splat;
    }
    // Turning two axes into each other keeps the Gaussian, and one such turn sets them at right angles.
    let mut axes = splat.axes().map(|axis| matrix * axis.as_dvec3());
    for (i, j) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(3 * SQUARING_ROUNDS) {
        let (a, b) = (axes[i], axes[j]);
        if a.dot(b).abs() > 1e-5 * a.length() * b.length() {
            let angle = (2.0 * a.dot(b)).atan2(a.length_squared() - b.length_squared()) / 2.0;
            let (sine, cosine) = angle.sin_cos();
            (axes[i], axes[j]) = (a * cosine + b * sine, b * cosine - a * sine);
        }
    }
    axes.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let x = axes[0].normalize_or(DVec3::X);
    let y = axes[1].reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
    let turn = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)));
    Splat { sigma: DVec3::from(axes.map(DVec3::length)).as_vec3(), turn: turn.as_quat().to_array() }
}
