//! Primitives that are compressed with Draco.

use std::collections::HashMap;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::data::Data;
use super::schema::{Draco, Primitive, item};
use super::values::{Component, Strided, width_of};

/// Attributes that are never read, by the start of their names.
const UNUSED: [&str; 2] = ["TANGENT", "_"];
/// Encoders add and drop points, so a stream may hold this many times what its accessors declare.
const SLACK: u64 = 4;
/// The most bytes that one decoded component takes.
const COMPONENT_BYTES: usize = 4;

pub struct Unpacked {
    indices: Vec<u32>,
    /// Each attribute's values, and its number of components.
    attributes: HashMap<String, (Vec<f32>, usize)>,
}

impl Unpacked {
    /// `triangles` is the primitive's declared count, which has been checked against the limit.
    pub fn new(
        data: &Data,
        primitive: &Primitive,
        draco: &Draco,
        triangles: usize,
    ) -> Result<Self, String> {
        let mut widths = Vec::new();
        let mut declared_bytes = 0_usize;
        for (name, &index) in &primitive.attributes {
            let accessor = item(&data.document.accessors, index, "accessor")?;
            let width = width_of(accessor).unwrap_or(1);
            declared_bytes = declared_bytes
                .saturating_add(accessor.count.saturating_mul(width * COMPONENT_BYTES));
            widths.push((name, width));
        }
        data.reserve(declared_bytes)?;
        let limits = DecodeLimits::default()
            .with_max_faces(SLACK * triangles as u64)
            .with_max_points(SLACK * 3 * triangles as u64)
            .with_max_decoded_bytes(SLACK * SLACK * declared_bytes as u64);
        let mut mesh = Mesh::new();
        let mut stream = DecoderBuffer::new(data.view(draco.buffer_view)?).with_limits(limits);
        MeshDecoder::new()
            .decode(&mut stream, &mut mesh)
            .map_err(|error| format!("its Draco data is damaged: {error}"))?;
        widths.retain(|(name, _)| !UNUSED.iter().any(|start| name.starts_with(start)));
        let mut attributes = HashMap::new();
        for (name, width) in widths {
            let id = draco.attributes.get(name);
            let Some(attribute) = id.and_then(|&id| mesh.attribute_by_unique_id(id)) else {
                continue;
            };
            data.reserve(mesh.num_points() * width * COMPONENT_BYTES)?;
            attributes.insert(name.clone(), (attribute.read_f32s(mesh.num_points(), width), width));
        }
        Ok(Self {
            indices: mesh.faces().iter().flatten().map(|point| point.0).collect(),
            attributes,
        })
    }

    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    pub fn attribute(&self, name: &str) -> Option<Strided<'_>> {
        let (values, width) = self.attributes.get(name)?;
        Some(Strided::packed(bytemuck::cast_slice(values), Component::F32, *width))
    }
}
