//! FBX, through ufbx, with the file's own unit and axes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, DAffine3, DMat3, DVec3, Vec2, Vec4};
use image::RgbaImage;
use ufbx::{CoordinateAxis, ElementType};

use super::builder::Builder;
use super::files::Finder;
use super::material::{encoded, vertex_colour};
use super::model::Viewpoint;
use super::{Material, Wrap, decoder, limits};
use crate::error::{Fault, point_cloud};
use crate::formats::mesh::{Attributes, Normal, Surface};
use crate::geometry::Up;
use crate::text;

/// The most memory that ufbx may take while it works. Its result may take as much again.
const MEMORY_BYTES: usize = 2 * limits::GEOMETRY_BYTES;
const MAX_NODE_DEPTH: u32 = 4096;
/// Unreal's names for a model's simplified collision shapes start with these.
const HULL_PREFIXES: [&str; 4] = ["UCX_", "UBX_", "USP_", "UCP_"];

pub fn read(bytes: &[u8], finder: &mut Finder, builder: &mut Builder) -> Result<(), Fault> {
    let scene = if bytes.starts_with(b"Kaydara") {
        load(bytes)?
    } else {
        load(text::decode(bytes)?.as_bytes())?
    };
    let axes = &scene.settings.axes;
    let up = if axes.up == CoordinateAxis::PositiveZ { Up::Z } else { Up::Y };
    // The unit is stored in 32 bits, so a centimetre would come out as 0.009999999776.
    let unit = (scene.settings.unit_meters as f32).to_string().parse().ok();
    builder.model.stated.scale =
        unit.filter(|unit| crate::options::SCALE.contains(unit)).unwrap_or(1.0);
    builder.model.stated.up = up;
    let shown = shown_nodes(&scene, builder);
    let meshes =
        || shown.iter().filter_map(|&(node, origin)| Some((node, &**node.mesh.as_ref()?, origin)));
    let triangles = meshes().fold(0, |sum: usize, entry| sum.saturating_add(entry.1.num_triangles));
    builder.expect_triangles(triangles).map_err(Fault::new)?;
    let points: usize = meshes().map(|entry| entry.1.num_vertices).sum();
    if triangles == 0 && points > 0 {
        return Err(Fault::new(point_cloud(points)));
    }
    if triangles == 0 && !scene.meshes.is_empty() {
        return Err(Fault::new("all of its meshes are hidden, or are only hulls for collision"));
    }
    if triangles == 0 && !scene.nurbs_surfaces.is_empty() {
        return Err(Fault::new(
            "it has only NURBS surfaces; convert them to polygons, and export it again",
        ));
    }
    let count =
        |kinds: &[ElementType]| shown.iter().filter(|it| kinds.contains(&it.0.attrib_type)).count();
    let edges: usize = meshes().map(|entry| entry.1.num_line_faces).sum();
    builder.warn_unread(edges + count(&[ElementType::LineCurve, ElementType::NurbsCurve]), "lines");
    let surfaces = count(&[ElementType::NurbsSurface, ElementType::NurbsTrimSurface]);
    builder.warn_unread(surfaces, "NURBS surfaces");
    let loose = meshes().map(|(_, mesh, _)| match mesh.num_faces {
        0 => mesh.num_vertices,
        _ => mesh.num_point_faces,
    });
    builder.warn_unread(loose.sum(), "points");
    // Images that are not drawn still count as the level's files, so that no output overwrites them.
    scene.texture_files.iter().for_each(|file| _ = finder.companion(&file.relative_filename));
    let turn = DAffine3::from_mat3(up.turn().transpose() * upright(axes));
    let cameras = shown.iter().filter(|shown| shown.0.camera.is_some());
    builder.model.cameras.extend(cameras.map(|(node, _)| {
        // An FBX's cameras look along their own X.
        let place = turn * affine(&node.node_to_world);
        Viewpoint { at: place.translation, towards: place.matrix3.x_axis }
    }));
    let mut reader =
        FbxReader { finder, builder, turn, paints: HashMap::new(), embedded: HashMap::new() };
    for (node, mesh, origin) in meshes() {
        if let Err(cause) = decoder::caught(|| reader.add_mesh(node, mesh, origin)) {
            reader.builder.warn(format!("{} is left out: {cause}", node.element.name));
        }
    }
    Ok(())
}

fn load(bytes: &[u8]) -> Result<ufbx::SceneRoot, Fault> {
    let memory_limit = MEMORY_BYTES.min(limits::decoded_bytes(bytes.len()));
    let allocator = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_animation: true,
        evaluate_skinning: true,
        use_blender_pbr_material: true,
        node_depth_limit: MAX_NODE_DEPTH,
        ..Default::default()
    };
    let describe = |error: ufbx::Error| format!("{} {}", error.description, error.info());
    let loaded = decoder::caught(|| ufbx::load_memory(bytes, options).map_err(describe)).flatten();
    loaded.map_err(|cause| Fault::new(format!("not a readable FBX: {}", cause.trim_end())))
}

/// The rotation from the file's axes to axes with Y up.
fn upright(axes: &ufbx::CoordinateAxes) -> DMat3 {
    let [right, up, front] = [axes.right, axes.up, axes.front].map(|axis| match axis {
        CoordinateAxis::PositiveX => DVec3::X,
        CoordinateAxis::NegativeX => DVec3::NEG_X,
        CoordinateAxis::PositiveY => DVec3::Y,
        CoordinateAxis::NegativeY => DVec3::NEG_Y,
        CoordinateAxis::PositiveZ => DVec3::Z,
        CoordinateAxis::NegativeZ => DVec3::NEG_Z,
        CoordinateAxis::Unknown => DVec3::ZERO,
    });
    Some(DMat3::from_cols(right, up, front).transpose())
        .filter(|turn| turn.determinant() != 0.0)
        .unwrap_or(DMat3::IDENTITY)
}

/// The nodes that are not hidden, each with its index in the model's `origins`.
fn shown_nodes<'a>(scene: &'a ufbx::Scene, builder: &mut Builder) -> Vec<(&'a ufbx::Node, u32)> {
    let mut shown = vec![(&*scene.root_node, 0)];
    let mut next = 0;
    while let Some(&(parent, origin)) = shown.get(next) {
        // The first child of a LOD group is its finest level.
        let count = if parent.attrib_type == ElementType::LodGroup { 1 } else { usize::MAX };
        let children = parent.children.iter().take(count).filter(|node| is_shown(node));
        shown
            .extend(children.map(|node| (&**node, builder.add_object(&node.element.name, origin))));
        next += 1;
    }
    shown
}

fn is_shown(node: &ufbx::Node) -> bool {
    let is_on = |name| {
        node.element
            .props
            .find_prop(name)
            .is_none_or(|own| own.value_vec4.x != 0.0 || own.value_int != 0)
    };
    let is_hull = HULL_PREFIXES.iter().any(|prefix| node.element.name.starts_with(prefix));
    is_on("Visibility") && is_on("Show") && !is_hull
}

fn vector(value: ufbx::Vec3) -> DVec3 {
    DVec3::new(value.x, value.y, value.z)
}

fn colour(value: ufbx::Vec4) -> Vec4 {
    glam::dvec4(value.x, value.y, value.z, 1.0).as_vec4().clamp(Vec4::ZERO, Vec4::ONE)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// A material of the level, and how its texture lies on a mesh.
#[derive(Clone, Copy)]
struct FbxPaint {
    material: u32,
    textured: bool,
    uv_transform: Affine2,
}

struct FbxReader<'a> {
    finder: &'a mut Finder,
    builder: &'a mut Builder,
    turn: DAffine3,
    paints: HashMap<Option<u32>, FbxPaint>,
    /// The embedded images, by the address of their bytes, since several textures may share one.
    embedded: HashMap<*const u8, Option<Arc<RgbaImage>>>,
}

impl FbxReader<'_> {
    fn add_mesh(&mut self, node: &ufbx::Node, mesh: &ufbx::Mesh, origin: u32) {
        let own = if mesh.skinned_is_local {
            affine(&node.geometry_to_world)
        } else {
            DAffine3::IDENTITY
        };
        let transform = self.turn * own;
        let mirrored = transform.matrix3.determinant() < 0.0;
        let (mut corners, for_normals) = (Vec::new(), transform.matrix3.inverse().transpose());
        // Programs write black where no colour was ever painted.
        let painted = mesh.vertex_color.values.iter().any(|own| own.x + own.y + own.z > 0.0);
        for (number, face) in mesh.faces.iter().enumerate() {
            let slot = mesh.face_material.get(number).map_or(0, |&slot| slot as usize);
            let paint = self.paint(node.materials.get(slot).map(|material| &**material));
            let first = face.index_begin as usize;
            let places = first..first + face.num_indices as usize;
            corners.clear();
            corners.extend(places.clone().map(|at| {
                let uv =
                    if mesh.vertex_uv.exists { mesh.vertex_uv[at] } else { Default::default() };
                let uv = paint.uv_transform.transform_point2(Vec2::new(uv.x as f32, uv.y as f32));
                let mut own = Attributes::from(uv);
                // On a textured surface, vertex colours are usually masks for a game's shaders.
                if painted && !paint.textured {
                    own.colour = vertex_colour(colour(mesh.vertex_color[at]));
                }
                if mesh.skinned_normal.exists {
                    own.normal = Normal::along(for_normals * vector(mesh.skinned_normal[at]));
                }
                (transform.transform_point3(vector(mesh.skinned_position[at])), own)
            }));
            if mirrored {
                corners.reverse();
            }
            let surface = Surface { origin, ..Surface::wall(paint.material) };
            let added = if corners.len() <= limits::POLYGON_CORNERS {
                self.builder.add_polygon(&corners, surface)
            } else {
                Err(format!("it has over {} corners", limits::POLYGON_CORNERS))
            };
            if let Err(cause) = added {
                self.builder
                    .warn(format!("{}: face {number} is left out: {cause}", node.element.name));
            }
        }
    }

    fn paint(&mut self, source: Option<&ufbx::Material>) -> FbxPaint {
        let key = source.map(|source| source.element.element_id);
        if let Some(&paint) = self.paints.get(&key) {
            return paint;
        }
        let material = source.map_or_else(Material::plain, |source| self.material(source));
        let texture = source.and_then(|source| source.pbr.base_color.texture.as_ref());
        let moved = texture.filter(|texture| texture.has_uv_transform).map_or(
            Affine2::IDENTITY,
            |texture| {
                let m = &texture.texture_to_uv;
                Affine2::from_cols_array(
                    &[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|part| part as f32),
                )
            },
        );
        let downwards = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
        let paint = FbxPaint {
            textured: texture.is_some(),
            material: self.builder.add_material(material),
            uv_transform: downwards * moved,
        };
        self.paints.insert(key, paint);
        paint
    }

    fn material(&mut self, source: &ufbx::Material) -> Material {
        let (pbr, name) = (&source.pbr, &source.element.name);
        let mut image = self.image(&pbr.base_color);
        let has_colours = image.is_some();
        // A Phong or a Lambert material has its mask on its transparency, though white is opaque there too.
        let masks = [&pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor];
        if let Some(mask) = masks.into_iter().find_map(|map| self.image(map)) {
            image = self.builder.images.masked(image.as_ref(), &mask).ok().or(image);
        }
        let mut material = self.builder.images.material(name, image);
        let base = colour(pbr.base_color.value_vec4);
        // A textured material often has a black colour, which is not meant to be seen.
        let is_meant = pbr.base_color.texture.is_none() || base.truncate().max_element() > 0.0;
        if !has_colours && pbr.base_color.has_value && is_meant {
            material.tint = encoded(base);
        }
        if let Some(texture) = &pbr.base_color.texture {
            let wrap =
                |mode| if mode == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat };
            material.sampling.wrap = [texture.wrap_u, texture.wrap_v].map(wrap);
        }
        let opacity = source.element.props.find_prop("Opacity").map(|opacity| opacity.value_vec4.x);
        let opacity = pbr.opacity.has_value.then_some(pbr.opacity.value_vec4.x).or(opacity);
        material.set_opacity(opacity.unwrap_or(1.0) as f32);
        material.lacks_image = pbr.base_color.texture.is_some() && !has_colours;
        material.awaits_light = pbr.normal_map.texture.is_some() || pbr.roughness.texture.is_some();
        material.glow_image = self.image(&pbr.emission_color);
        let strength = pbr.emission_factor.value_vec4.x as f32;
        material.glow = match material.glow_image {
            Some(_) => glam::Vec3::ONE,
            None => encoded(colour(pbr.emission_color.value_vec4) * strength).truncate(),
        };
        material
    }

    fn image(&mut self, map: &ufbx::MaterialMap) -> Option<Arc<RgbaImage>> {
        let texture = map.texture.as_ref()?.file_textures.first()?;
        let names = [&texture.relative_filename, &texture.filename, &texture.absolute_filename];
        let name = names.into_iter().find(|name| !name.is_empty()).map_or("", |name| name);
        if texture.content.is_empty() {
            return self.builder.find_image(self.finder, name);
        }
        let builder = &mut *self.builder;
        let decode = || {
            let image = builder.images.decode(&texture.content);
            image.map_err(|cause| builder.warn(format!("texture {name}: {cause}"))).ok()
        };
        self.embedded.entry(texture.content.as_ptr()).or_insert_with(decode).clone()
    }
}
