//! The triangles of a glTF's primitive, morphed and skinned as the file has them at rest.

use glam::{Affine2, DAffine3, DMat3, DVec2, DVec3, DVec4, Vec2};

use super::data::Data;
use super::draco::Unpacked;
use super::materials::Paint;
use super::schema::{Document, Primitive, item};
use super::values::Values;
use crate::formats::builder::{Builder, PolygonCorner};
use crate::formats::material::{encoded, vertex_colour};
use crate::formats::mesh::{Attributes, Normal, Surface};
use crate::formats::{UNCOLOURED, limits};

/// A vertex may be moved by this many sets of four joints.
const JOINT_SETS: usize = 4;
const RECENT_CORNERS: usize = 1024;

/// The triangles that a primitive declares. Points and lines have none.
pub fn declared_triangles(document: &Document, primitive: &Primitive) -> Result<usize, String> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(0) };
    let corners =
        item(&document.accessors, primitive.indices.unwrap_or(positions), "accessor")?.count;
    match primitive.mode.unwrap_or(glow::TRIANGLES) {
        glow::TRIANGLES => Ok(corners / 3),
        glow::TRIANGLE_STRIP | glow::TRIANGLE_FAN => Ok(corners.saturating_sub(2)),
        glow::POINTS..=glow::LINE_STRIP => Ok(0),
        _ => Err("its mode is unknown".into()),
    }
}

enum Indices<'a> {
    InOrder,
    Stored(Values<'a>),
    Unpacked(&'a [u32]),
}

/// The morph weights and the joints with which a node deforms its mesh.
#[derive(Clone, Copy)]
pub struct Deformation<'a> {
    pub weights: &'a [f64],
    /// This is empty if the node has no skin.
    pub joints: &'a [DAffine3],
}

pub struct Geometry<'a> {
    triangles: usize,
    mode: u32,
    indices: Indices<'a>,
    positions: Values<'a>,
    /// The displacements of each morph target, with the target's weight.
    morphs: Vec<(Values<'a>, f64)>,
    joints: &'a [DAffine3],
    /// For each set, the joints that move each vertex, and their weights.
    influences: Vec<[Values<'a>; 2]>,
    uvs: Option<Values<'a>>,
    uv_transform: Affine2,
    second_uvs: Option<Values<'a>>,
    colours: Option<Values<'a>>,
    normals: Option<Values<'a>>,
}

impl<'a> Geometry<'a> {
    /// A bad attribute that changes only the look is left out, and reported to `warn`.
    pub fn read(
        data: &'a Data,
        primitive: &Primitive,
        unpacked: Option<&'a Unpacked>,
        deformation: Deformation<'a>,
        paint: Paint,
        mut warn: impl FnMut(String),
    ) -> Result<Self, String> {
        let attribute = |name: &str, widths: &[usize]| {
            let own = unpacked.and_then(|unpacked| unpacked.attribute(name));
            primitive
                .attributes
                .get(name)
                .map(|&index| Values::read(data, index, widths, own))
                .transpose()
        };
        let mut cosmetic = |name: &str, widths: &[usize]| {
            attribute(name, widths)
                .map_err(|cause| warn(format!("{name} is left out: {cause}")))
                .ok()?
        };
        let mut influences = Vec::new();
        for set in (0..JOINT_SETS).filter(|_| !deformation.joints.is_empty()) {
            let [joints, weights] =
                ["JOINTS", "WEIGHTS"].map(|name| attribute(&format!("{name}_{set}"), &[4]));
            influences.extend(joints?.zip(weights?).map(<[_; 2]>::from));
        }
        let positions =
            attribute("POSITION", &[3])?.ok_or("it has no POSITION")?.with_enough_data()?;
        let (indices, triangles, mode) = match (unpacked, primitive.indices) {
            (Some(own), _) => (Indices::Unpacked(own.indices()), own.indices().len() / 3, None),
            (None, index) => {
                let stored = index
                    .map(|index| Values::read(data, index, &[1], None)?.with_enough_data())
                    .transpose()?;
                let triangles = declared_triangles(data.document, primitive)?;
                (stored.map_or(Indices::InOrder, Indices::Stored), triangles, primitive.mode)
            }
        };
        let morphs = morphs(data, primitive, deformation.weights)?;
        let is_bent = !(influences.is_empty() && morphs.is_empty());
        Ok(Self {
            triangles,
            mode: mode.unwrap_or(glow::TRIANGLES),
            indices,
            positions,
            morphs,
            joints: deformation.joints,
            influences,
            uvs: paint.uv_set.and_then(|set| cosmetic(&format!("TEXCOORD_{set}"), &[2])),
            uv_transform: paint.uv_transform,
            second_uvs: paint
                .second_uv_set
                .and_then(|set| cosmetic(&format!("TEXCOORD_{set}"), &[2])),
            colours: cosmetic("COLOR_0", &[3, 4]),
            // The stored normals are wrong once a skin or a morph has bent the surface.
            normals: attribute("NORMAL", &[3]).ok().flatten().filter(|_| !is_bent),
        })
    }

    /// Adds one copy, and returns how many triangles were left out because a position is not finite.
    pub fn add(
        &self,
        transform: DAffine3,
        surface: Surface,
        builder: &mut Builder,
    ) -> Result<usize, String> {
        // A skinned mesh lies where its joints put it, whatever its node's transform.
        let leading = if self.influences.is_empty() { transform } else { self.joints[0] };
        let mirrored = leading.matrix3.determinant() < 0.0;
        let (mut left_out, for_normals) = (0, transform.matrix3.inverse().transpose());
        // Most vertices are shared with a recent triangle, so a small cache saves computing them again.
        let mut recent = vec![None; self.triangles.min(RECENT_CORNERS)];
        let mut corner = |at: usize| {
            let vertex = self.vertex(at)?;
            let slot = vertex % recent.len();
            let known = recent[slot].filter(|&(known, _)| known == vertex).map(|known| known.1);
            let corner = known.map_or_else(|| self.corner(vertex, transform, for_normals), Ok)?;
            recent[slot] = Some((vertex, corner));
            Ok::<PolygonCorner, String>(corner)
        };
        for i in 0..self.triangles {
            let [a, b, c] = match self.mode {
                glow::TRIANGLE_STRIP => [i, i + 1 + i % 2, i + 2 - i % 2],
                glow::TRIANGLE_FAN => [0, i + 1, i + 2],
                _ => [3 * i, 3 * i + 1, 3 * i + 2],
            };
            let [b, c] = if mirrored { [c, b] } else { [b, c] };
            let corners = [corner(a)?, corner(b)?, corner(c)?];
            if corners.iter().all(|corner| corner.0.is_finite()) {
                builder.add_triangle(corners, surface)?;
            } else {
                left_out += 1;
            }
        }
        Ok(left_out)
    }

    fn vertex(&self, at: usize) -> Result<usize, String> {
        Ok(match &self.indices {
            Indices::InOrder => at,
            Indices::Stored(indices) => indices.get::<1>(at)?[0] as usize,
            Indices::Unpacked(indices) => indices[at] as usize,
        })
    }

    fn corner(
        &self,
        vertex: usize,
        transform: DAffine3,
        for_normals: DMat3,
    ) -> Result<PolygonCorner, String> {
        let mut position = DVec3::from(self.positions.get(vertex)?);
        for (displacements, weight) in &self.morphs {
            position += DVec3::from(displacements.get(vertex)?) * weight;
        }
        let position =
            self.skinned(vertex, position)?.unwrap_or_else(|| transform.transform_point3(position));
        let uv_in = |set: &Option<Values>| {
            let uv = set
                .as_ref()
                .and_then(|uvs| uvs.get(vertex).ok())
                .map(|uv| DVec2::from(uv).as_vec2());
            uv.filter(|uv| uv.is_finite()).unwrap_or(Vec2::ZERO)
        };
        let uv = self.uv_transform.transform_point2(uv_in(&self.uvs));
        let colour = self.colours.as_ref().and_then(|colours| colours.get(vertex).ok());
        let colour = colour
            .map_or(UNCOLOURED, |colour| vertex_colour(encoded(DVec4::from(colour).as_vec4())));
        let normal = self.normals.as_ref().and_then(|normals| normals.get(vertex).ok());
        let normal =
            normal.map_or(Normal::Unknown, |own| Normal::along(for_normals * DVec3::from(own)));
        Ok((position, Attributes { uv, second_uv: uv_in(&self.second_uvs), colour, normal }))
    }

    /// The position as the joints move it, or `None` if no joint moves the vertex.
    fn skinned(&self, vertex: usize, position: DVec3) -> Result<Option<DVec3>, String> {
        let mut sum = DVec4::ZERO;
        for [joints, weights] in &self.influences {
            let influences = joints.get::<4>(vertex)?.into_iter().zip(weights.get::<4>(vertex)?);
            for (joint, weight) in influences.filter(|influence| influence.1 > 0.0) {
                let joint = item(self.joints, joint as usize, "joint")?;
                sum += joint.transform_point3(position).extend(1.0) * weight;
            }
        }
        Ok((sum.w > 0.0).then(|| sum.truncate() / sum.w))
    }
}

fn morphs<'a>(
    data: &'a Data,
    primitive: &Primitive,
    weights: &[f64],
) -> Result<Vec<(Values<'a>, f64)>, String> {
    let in_use = primitive.targets.iter().zip(weights).filter(|target| *target.1 != 0.0);
    let in_use: Vec<_> =
        in_use.filter_map(|(target, &weight)| Some((*target.get("POSITION")?, weight))).collect();
    if in_use.len() > limits::MORPH_TARGETS {
        return Err(format!(
            "it is past the limit of {} morph targets in use",
            limits::MORPH_TARGETS
        ));
    }
    in_use
        .into_iter()
        .map(|(index, weight)| Ok((Values::read(data, index, &[3], None)?, weight)))
        .collect()
}
