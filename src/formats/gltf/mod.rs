//! glTF and GLB.

mod cloud;
mod container;
mod data;
mod draco;
mod lights;
mod materials;
mod meshopt;
mod nodes;
mod primitive;
mod schema;
mod values;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::DAffine3;
use rayon::prelude::*;

use super::builder::Builder;
use super::cloud::samples::Cloud;
use super::decoder;
use super::files::Finder;
use super::model::Viewpoint;
use crate::error::{Fault, listed};
use crate::formats::mesh::Surface;
use cloud::{Selection, Shape};
use data::Data;
use draco::Unpacked;
use materials::{MaterialKey, Paint};
use nodes::{Copies, NodeTree, Shown};
use primitive::{Deformation, Geometry, declared_triangles};
use schema::{Document, Primitive, item};

/// Extensions that are read, or that change nothing that zwalk shows, by the start of their names.
const HARMLESS: [&str; 14] = [
    "KHR_animation_",
    "KHR_draco_mesh_compression",
    "KHR_gaussian_splatting",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_",
    "KHR_texture_",
    "KHR_xmp",
    "EXT_lights_",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_",
];

/// Only one kind of shape is read. In that choice, a triangle or a splat counts as this many points.
const POINTS_A_TRIANGLE: usize = 100;

/// Returns a cloud if the file is mainly points or splats. Otherwise its mesh goes into `builder`.
pub fn read(
    bytes: &[u8],
    finder: &mut Finder,
    builder: &mut Builder,
) -> Result<Option<Cloud>, Fault> {
    let (document, embedded) = container::open(bytes)?;
    let mut unknown = document.extensions_required.get().cloned().unwrap_or_default();
    unknown.retain(|name| !HARMLESS.iter().any(|start| name.starts_with(start)));
    let note = (!unknown.is_empty())
        .then(|| format!("it asks for {}, which zwalk does not read", listed(&unknown)));
    note.iter().for_each(|note| builder.warn(note));
    read_scene(&Data::load(&document, embedded, finder), finder, builder)
        .map_err(|cause| Fault::new(note.map_or(cause.clone(), |note| format!("{cause} ({note})"))))
}

/// A primitive that has triangles.
struct Piece<'a> {
    number: usize,
    primitive: &'a Primitive,
    triangles: usize,
    unpacked: Option<Result<Unpacked, String>>,
    /// The reason that the piece is left out, if its decoder panicked.
    lost: Option<String>,
}

impl Piece<'_> {
    fn material_key(&self) -> MaterialKey {
        let material = self.primitive.material.as_u64().map(|index| index as usize);
        (material, self.primitive.attributes.contains_key("COLOR_0"))
    }
}

/// The pieces of each mesh that is shown.
type PiecesByMesh<'a> = BTreeMap<usize, Vec<Piece<'a>>>;

/// Reads the triangles, the points or the splats, and warns of the others.
fn read_scene(
    data: &Data,
    finder: &mut Finder,
    builder: &mut Builder,
) -> Result<Option<Cloud>, String> {
    let tree = NodeTree::of(data.document, builder)?;
    let (pieces, triangles) = gather(data, &tree, builder)?;
    let [lines, points, splats] =
        [Shape::Lines, Shape::Points, Shape::Splats].map(|shape| Selection::of(data, &tree, shape));
    let (points, splats) = (points?, splats?);
    let weight = |count: usize| count.saturating_mul(POINTS_A_TRIANGLE);
    let kinds = [
        (Shape::Points, points.count, points.count, "points"),
        (Shape::Splats, splats.count, weight(splats.count), "splats"),
        (Shape::Triangles, triangles, weight(triangles), "triangles"),
    ];
    // Of kinds that weigh the same, the last one is read.
    let main = kinds.iter().max_by_key(|kind| kind.2).map(|kind| kind.0);
    for (shape, count, _, things) in kinds {
        if Some(shape) != main {
            builder.warn_unread(count, things);
        }
    }
    builder.warn_unread(lines?.count, "line vertices");
    match main {
        Some(Shape::Splats) => cloud::read_splats(&splats).map(Some),
        Some(Shape::Points) => cloud::read_points(&points).map(Some),
        _ => read_mesh(data, &tree, pieces, finder, builder).map(|()| None),
    }
}

fn read_mesh(
    data: &Data,
    tree: &NodeTree,
    mut pieces: PiecesByMesh,
    finder: &mut Finder,
    builder: &mut Builder,
) -> Result<(), String> {
    Vec::from_iter(pieces.values_mut().flatten()).into_par_iter().for_each(|piece| {
        let draco = piece.primitive.extensions.draco.as_ref();
        let unpack = |draco| Unpacked::new(data, piece.primitive, draco, piece.triangles);
        match decoder::caught(|| draco.map(unpack)) {
            Ok(unpacked) => piece.unpacked = unpacked,
            Err(cause) => piece.lost = Some(cause),
        }
    });
    let wanted = BTreeSet::from_iter(pieces.values().flatten().map(Piece::material_key));
    let paints = materials::read(data, &wanted, finder, builder);
    let mut reader = GltfReader { data, tree, paints, skins: HashMap::new(), builder };
    for shown in &tree.shown {
        if let Some(mesh) = shown.node.mesh {
            reader.add_mesh(shown, mesh, &pieces[&mesh])?;
        }
    }
    let cameras = tree.shown.iter().filter(|shown| shown.node.camera.is_some());
    let places = cameras.map(|shown| tree.transforms[shown.index]);
    builder
        .model
        .cameras
        .extend(places.map(|at| Viewpoint { at: at.translation, towards: -at.matrix3.z_axis }));
    lights::read(data.document, tree, builder);
    Ok(())
}

/// Lists the pieces to be read, and counts their triangles. Too many are refused before any is read.
fn gather<'a>(
    data: &Data<'a>,
    tree: &NodeTree,
    builder: &Builder,
) -> Result<(PiecesByMesh<'a>, usize), String> {
    let (mut pieces, mut sizes) = (PiecesByMesh::new(), HashMap::new());
    let mut total = 0_usize;
    for Shown { index, node, .. } in &tree.shown {
        let Some(mesh) = node.mesh else { continue };
        let place = |cause| format!("node {index}, mesh {mesh}: {cause}");
        if let std::collections::hash_map::Entry::Vacant(size) = sizes.entry(mesh) {
            let own = pieces_of(data.document, mesh).map_err(place)?;
            size.insert(own.iter().fold(0, |sum, piece| piece.triangles.saturating_add(sum)));
            pieces.insert(mesh, own);
        }
        let copies = Copies::of(data, node).map_err(place)?;
        total = total.saturating_add(copies.count.saturating_mul(sizes[&mesh]));
        builder.expect_triangles(total).map_err(place)?;
    }
    Ok((pieces, total))
}

fn pieces_of(document: &Document, mesh: usize) -> Result<Vec<Piece<'_>>, String> {
    let mut pieces = Vec::new();
    for (number, primitive) in item(&document.meshes, mesh, "mesh")?.primitives.iter().enumerate() {
        let triangles = declared_triangles(document, primitive)
            .map_err(|cause| format!("primitive {number}: {cause}"))?;
        pieces.extend((triangles > 0).then_some(Piece {
            number,
            primitive,
            triangles,
            unpacked: None,
            lost: None,
        }));
    }
    Ok(pieces)
}

struct GltfReader<'a, 'file> {
    data: &'a Data<'file>,
    tree: &'a NodeTree<'a>,
    paints: HashMap<MaterialKey, Paint>,
    skins: HashMap<usize, Vec<DAffine3>>,
    builder: &'a mut Builder,
}

impl GltfReader<'_, '_> {
    fn add_mesh(&mut self, shown: &Shown, mesh: usize, pieces: &[Piece]) -> Result<(), String> {
        let Self { data, tree, builder, .. } = self;
        let joints = shown.node.skin.map(|skin| {
            &**self.skins.entry(skin).or_insert_with(|| {
                let joints = tree.joints(data, skin);
                joints
                    .map_err(|cause| builder.warn(format!("skin {skin} is ignored: {cause}")))
                    .unwrap_or_default()
            })
        });
        let weights = shown.node.weights.as_ref().unwrap_or(&data.document.meshes[mesh].weights);
        let deformation = Deformation { weights, joints: joints.unwrap_or_default() };
        let copies = Copies::of(data, shown.node)?;
        for piece in pieces.iter().filter(|_| copies.count > 0) {
            let place = |cause| {
                format!("node {}, mesh {mesh}, primitive {}: {cause}", shown.index, piece.number)
            };
            if let Some(cause) = &piece.lost {
                builder.warn(place(format!("it is left out: {cause}")));
                continue;
            }
            let unpacked = piece.unpacked.as_ref().map(Result::as_ref).transpose();
            let unpacked = unpacked.map_err(|cause| place(cause.clone()))?;
            let paint = self.paints[&piece.material_key()];
            let warn = |cause| builder.warn(place(cause));
            let geometry =
                Geometry::read(data, piece.primitive, unpacked, deformation, paint, warn)
                    .map_err(place)?;
            let surface = Surface { origin: shown.origin, ..Surface::wall(paint.material) };
            let mut left_out = 0;
            for copy in 0..copies.count {
                let transform = tree.transforms[shown.index] * copies.transform(copy);
                left_out += geometry.add(transform, surface, builder).map_err(place)?;
            }
            if left_out > 0 {
                builder.warn(place(format!(
                    "{left_out} triangles are left out: a position is not a finite number"
                )));
            }
        }
        Ok(())
    }
}
