//! glTF and GLB. The `gltf` crate gives the document; its own readers trust the file, so ours check.

mod data;
mod materials;

use std::borrow::Cow;

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec2};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::{Invalid, Valid};
use gltf::json::{Index, Node, Root};

use super::builder::{Builder, Surface};
use super::error::Fault;
use super::files::Finder;
use super::text;
use data::{Data, item};
use materials::Materials;

const GLB_HEADER_BYTES: usize = 12;
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Extensions that change only the look, by the start of their names.
const COSMETIC: [&str; 6] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
];

pub fn read(bytes: &[u8], finder: &mut Finder, builder: &mut Builder) -> Result<(), Fault> {
    let (json, embedded) = unpack(bytes)?;
    let json = text::decode(&json)?;
    let syntax = |error: serde_json::Error| {
        Fault::at(error.line().max(1), format!("not valid glTF: {error}"))
    };
    // Extensions first: a compressed file need not make sense without them.
    check_extensions(&serde_json::from_str(&json).map_err(syntax)?, builder)?;
    let root: Root = serde_json::from_str(&json).map_err(syntax)?;
    let data = Data::load(&root, embedded, finder);
    let mut reader =
        Reader { root: &root, data: &data, materials: Materials::default(), finder, builder };
    reader.read_scene().map_err(Fault::new)?;
    reader.materials.report(reader.builder);
    Ok(())
}

type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

fn unpack(bytes: &[u8]) -> Result<Chunks<'_>, Fault> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.into(), None));
    }
    let declared = bytes
        .get(8..GLB_HEADER_BYTES)
        .map_or(usize::MAX, |field| bytemuck::pod_read_unaligned::<u32>(field).to_le() as usize);
    if !(GLB_HEADER_BYTES..=bytes.len()).contains(&declared) {
        return Err(Fault::new(format!(
            "the GLB is cut short or damaged: its header does not agree with its {} bytes",
            bytes.len()
        )));
    }
    let glb = gltf::Glb::from_slice(&bytes[..declared])
        .map_err(|error| Fault::new(format!("not a valid GLB: {error}")))?;
    Ok((glb.json, glb.bin))
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extensions {
    #[serde(default)]
    extensions_required: Vec<String>,
    #[serde(default)]
    extensions_used: Vec<String>,
}

fn check_extensions(extensions: &Extensions, builder: &mut Builder) -> Result<(), Fault> {
    let instancing = extensions.extensions_used.iter().filter(|name| *name == INSTANCING);
    for name in extensions.extensions_required.iter().chain(instancing) {
        match name.as_str() {
            "KHR_mesh_quantization" | "KHR_texture_transform" => {}
            _ if COSMETIC.iter().any(|start| name.starts_with(start)) => {
                builder.warn(format!("the extension {name} is ignored"))
            }
            _ => {
                return Err(Fault::new(format!(
                    "it needs the extension {name}, which zwalk does not read; export it again without compression or \
                     instancing (Blender can import it and do so)"
                )));
            }
        }
    }
    Ok(())
}

struct Reader<'a> {
    root: &'a Root,
    data: &'a Data<'a>,
    materials: Materials,
    finder: &'a mut Finder,
    builder: &'a mut Builder,
}

impl Reader<'_> {
    fn read_scene(&mut self) -> Result<(), String> {
        let mut pending: Vec<_> =
            self.top_nodes()?.into_iter().rev().map(|node| (node, DAffine3::IDENTITY)).collect();
        let mut visited = vec![false; self.root.nodes.len()];
        while let Some((index, parent)) = pending.pop() {
            let node = item(&self.root.nodes, index, "node")?;
            if std::mem::replace(&mut visited[index.value()], true) {
                return Err(format!("node {index} is its own ancestor, or has two parents"));
            }
            let transform = parent * transform_of(node);
            pending.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
            let Some(mesh) = node.mesh else { continue };
            for (number, primitive) in
                item(&self.root.meshes, mesh, "mesh")?.primitives.iter().enumerate()
            {
                let place =
                    |cause| format!("node {index}, mesh {mesh}, primitive {number}: {cause}");
                self.read_primitive(primitive, transform).map_err(place)?;
            }
        }
        Ok(())
    }

    fn top_nodes(&self) -> Result<Vec<Index<Node>>, String> {
        if !self.root.scenes.is_empty() {
            return Ok(item(&self.root.scenes, self.root.scene.unwrap_or(Index::new(0)), "scene")?
                .nodes
                .clone());
        }
        let children: std::collections::HashSet<_> =
            self.root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
        Ok((0..self.root.nodes.len() as u32)
            .map(Index::new)
            .filter(|node| !children.contains(node))
            .collect())
    }

    fn read_primitive(&mut self, primitive: &Primitive, transform: DAffine3) -> Result<(), String> {
        let corners_of: fn(usize) -> [usize; 3] = match primitive.mode {
            Valid(Mode::Triangles) => |i| [3 * i, 3 * i + 1, 3 * i + 2],
            Valid(Mode::TriangleStrip) => |i| [i, i + 1 + i % 2, i + 2 - i % 2],
            Valid(Mode::TriangleFan) => |i| [0, i + 1, i + 2],
            Valid(_) => return Ok(()),
            Invalid => return Err("its mode is unknown".into()),
        };
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let positions =
            self.data.accessor(attribute(Semantic::Positions).ok_or("it has no POSITION")?, 3)?;
        let indices =
            primitive.indices.map(|indices| self.data.accessor(indices, 1)).transpose()?;
        let length = indices.as_ref().unwrap_or(&positions).count;
        let triangles = match primitive.mode {
            Valid(Mode::Triangles) if length % 3 != 0 => {
                return Err(format!("{length} corners do not make whole triangles"));
            }
            Valid(Mode::Triangles) => length / 3,
            _ => length.saturating_sub(2),
        };
        self.builder.expect_triangles(triangles)?;
        let paint = self.materials.get(
            self.root,
            self.data,
            primitive.material,
            self.finder,
            self.builder,
        )?;
        let uvs = attribute(Semantic::TexCoords(paint.uv_set))
            .map(|uvs| self.data.accessor(uvs, 2))
            .transpose()?;
        let corner = |at: usize| -> Result<_, String> {
            let vertex = indices
                .as_ref()
                .map_or(Ok(at), |indices| indices.get::<1>(at).map(|[index]| index as usize))?;
            let uv = uvs.as_ref().map_or(Ok([0.0; 2]), |uvs| uvs.get(vertex))?;
            let position = transform.transform_point3(positions.get(vertex)?.into());
            Ok((
                position,
                paint.uv_transform.transform_point2(Vec2::from(uv.map(|part| part as f32))),
            ))
        };
        let mirrored = transform.matrix3.determinant() < 0.0;
        (0..triangles).try_for_each(|number| {
            let [a, b, c] = corners_of(number).map(corner);
            let triangle = if mirrored { [a?, c?, b?] } else { [a?, b?, c?] };
            self.builder.add_triangle(triangle, Surface::wall(paint.material))
        })
    }
}

fn transform_of(node: &Node) -> DAffine3 {
    if let Some(matrix) = node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)));
    }
    let vector = |given: Option<[f32; 3]>, default| {
        given.map_or(default, |given| DVec3::from(given.map(f64::from)))
    };
    let rotation = node
        .rotation
        .and_then(|rotation| glam::DVec4::from(rotation.0.map(f64::from)).try_normalize());
    let rotation = rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_scale_rotation_translation(
        vector(node.scale, DVec3::ONE),
        rotation,
        vector(node.translation, DVec3::ZERO),
    )
}
