//! What glTF files hold beyond plain triangles.

use std::io::Cursor;

use base64::Engine;
use glam::{DVec3, Vec3, dvec3};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};
use zwalk::internals::{Finish, Level, Wrap, area_normal};

use super::gltf;
use crate::assert_near;
use crate::support::{Opens, parse, unguessed};

pub const KTX2: [&[u8]; 2] =
    [include_bytes!("samples/red-etc1s.ktx2"), include_bytes!("samples/red-uastc.ktx2")];
/// Two steps, 3 m wide, as gltfpack and Draco's own encoder write them.
pub const MESHOPT: &[u8] = include_bytes!("samples/steps-meshopt.glb");
pub const DRACO: &[u8] = include_bytes!("samples/steps-draco.glb");
const RED: Rgba<u8> = Rgba([200, 40, 20, 255]);

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

pub fn image_uri(image: &RgbaImage, format: ImageFormat) -> String {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    data_uri(file.get_ref())
}

/// The triangle (0, 0, 0), (0, 0, 4), (4, 0, 0) in one node, with a red texture.
pub fn plain() -> Value {
    let mut document = gltf(&image_uri(&RgbaImage::from_pixel(2, 2, RED), ImageFormat::Png));
    document["nodes"] = json!([{ "mesh": 0 }]);
    document
}

/// Adds an accessor with a buffer of its own, and returns its number.
pub fn accessor(document: &mut Value, width: usize, floats: &[f32]) -> usize {
    let mut push = |list: &str, entry: Value| {
        let list = document[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    };
    let (bytes, count) = (bytemuck::cast_slice(floats), floats.len() / width);
    let buffer = push("buffers", json!({ "byteLength": bytes.len(), "uri": data_uri(bytes) }));
    let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }));
    let shape = if width == 16 { "MAT4".into() } else { format!("VEC{width}") };
    push(
        "accessors",
        json!({ "bufferView": view, "componentType": 5126, "count": count, "type": shape }),
    )
}

pub fn add_attribute(document: &mut Value, name: &str, width: usize, floats: &[f32]) {
    document["meshes"][0]["primitives"][0]["attributes"][name] =
        accessor(document, width, floats).into();
}

fn read(document: &Value) -> Level {
    unguessed().parse("a.gltf".as_ref(), document.to_string().as_bytes()).unwrap()
}

#[test]
fn meshopt_and_draco_geometry_is_unpacked() {
    for level in [MESHOPT, DRACO].map(|bytes| parse("a.glb", bytes).unwrap()) {
        assert_eq!(level.triangle_count(), 10);
        assert!(level.bounds.max.abs_diff_eq(dvec3(4.0, 0.5, 3.0), 0.002));
        assert_near!(level.solid(0).map(|corners| area_normal(&corners).y / 2.0).sum(), 12.0, 0.01);
    }
}

#[test]
fn webp_and_both_kinds_of_ktx2_are_decoded() {
    let sources = [
        ("EXT_texture_webp", image_uri(&RgbaImage::from_pixel(8, 8, RED), ImageFormat::WebP)),
        ("KHR_texture_basisu", data_uri(KTX2[0])),
        ("KHR_texture_basisu", data_uri(KTX2[1])),
    ];
    for (extension, uri) in sources {
        let mut document = gltf(&uri);
        document["textures"] = json!([{ "extensions": { extension: { "source": 0 } } }]);
        document["extensionsRequired"] = json!([extension]);
        let pixel = read(&document).materials[0].image.as_ref().unwrap()[(7, 7)];
        assert!((0..4).all(|channel| pixel[channel].abs_diff(RED[channel]) < 9), "{pixel:?}");
    }
}

#[test]
fn instances_morphs_and_skins_put_the_triangles_where_they_are_seen() {
    let mut instanced = plain();
    let places = accessor(&mut instanced, 3, &[0.0, 0.0, 0.0, 10.0, 3.0, 0.0]);
    instanced["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    let level = read(&instanced);
    assert_eq!((level.triangle_count(), level.bounds.max), (2, dvec3(14.0, 3.0, 4.0)));

    let mut morphed = plain();
    let lift = accessor(&mut morphed, 3, &[0.0, 4.0, 0.0].repeat(3));
    morphed["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": lift }]);
    morphed["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(read(&morphed).bounds.min.y, 2.0);
    morphed["nodes"][0]["weights"] = json!([0.25]);
    assert_eq!(read(&morphed).bounds.min.y, 1.0);

    let mut skinned = plain();
    add_attribute(&mut skinned, "JOINTS_0", 4, &[0.0; 12]);
    add_attribute(&mut skinned, "WEIGHTS_0", 4, &[1.0, 0.0, 0.0, 0.0].repeat(3));
    let unbind = glam::Mat4::from_translation(Vec3::NEG_X).to_cols_array();
    skinned["skins"] =
        json!([{ "joints": [1], "inverseBindMatrices": accessor(&mut skinned, 16, &unbind) }]);
    skinned["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "translation": [0, 50, 0] }, { "translation": [4, 0, 0] }]);
    assert_eq!(read(&skinned).bounds.min, DVec3::X * 3.0);
}

#[test]
fn what_is_hidden_or_unused_neither_shows_nor_refuses_a_file() {
    let mut document = plain();
    let hidden = json!({ "KHR_node_visibility": { "visible": false } });
    document["nodes"] = json!([{ "mesh": 0, "extras": 7 }, { "extensions": hidden, "children": [2] }, { "mesh": 0 }]);
    document["scenes"] = json!([{}, { "nodes": [0, 1] }, {}]);
    document["animations"] = json!([{ "channels": [{ "target": { "path": "pointer" } }] }]);
    document["cameras"] = json!("none");
    document["extensionsRequired"] = json!(["KHR_animation_pointer", "KHR_materials_sheen"]);
    let level = read(&document);
    assert_eq!((level.triangle_count(), level.placed.warnings), (1, vec![]));
}

#[test]
fn materials_keep_their_colour_cutoff_sampler_and_light() {
    let material = |source: Value| {
        let mut document = plain();
        document["materials"][0] = source;
        document["textures"][0]["sampler"] = 0.into();
        document["samplers"] = json!([{ "wrapS": 33071, "wrapT": 33648, "magFilter": 9728 }]);
        read(&document).materials.remove(0)
    };
    let gloss = json!({ "diffuseFactor": [0, 1, 0, 1], "diffuseTexture": { "index": 0 } });
    let own = material(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": gloss } }));
    assert_eq!((own.tint.truncate(), own.image.is_some()), (Vec3::Y, true));
    assert_eq!((own.sampling.wrap, own.sampling.blocky), ([Wrap::Clamp, Wrap::Mirror], true));
    let own = material(json!({ "alphaMode": "MASK", "alphaCutoff": 0.1 }));
    assert_eq!((own.finish, own.cutoff, own.prelit), (Finish::Cutout, 0.1, false));
    assert!(material(json!({ "extensions": { "KHR_materials_unlit": {} } })).prelit);
    assert_eq!(material(json!({ "emissiveFactor": [0, 0, 1] })).glow, Vec3::Z);
}

#[test]
fn vertex_colours_and_lamps_are_read() {
    let mut document = plain();
    add_attribute(&mut document, "COLOR_0", 3, &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.5]);
    let lamps =
        json!([{ "type": "spot", "color": [1, 1, 0], "spot": {} }, { "type": "directional" }]);
    document["extensions"] = json!({ "KHR_lights_punctual": { "lights": lamps } });
    let lamp = |number: usize| json!({ "translation": [1, 2, 3], "extensions": { "KHR_lights_punctual": { "light": number } } });
    document["nodes"] = json!([{ "mesh": 0, "children": [1, 2] }, lamp(0), lamp(1)]);
    let level = read(&document);
    assert_eq!(
        level.still().get(0).attributes.map(|own| own.colour),
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 186, 255]]
    );
    let [lamp] = level.lights[..] else { panic!("{} lamps", level.lights.len()) };
    assert_eq!((lamp.at, lamp.spot.unwrap().0), (dvec3(1.0, 2.0, 3.0), DVec3::NEG_Z));
    assert_eq!(level.daylight.unwrap().towards_sun, DVec3::Z);
}

#[test]
fn a_few_bytes_cannot_ask_for_much_memory() {
    let refusal = |document: &Value| parse("a.gltf", document.to_string()).err().unwrap().cause;
    let mut zeros = plain();
    zeros["accessors"][1] = json!({ "componentType": 5125, "count": 21_000_000, "type": "SCALAR" });
    assert!(refusal(&zeros).contains("data for only 0"));

    let mut packed = plain();
    let stream = json!({ "buffer": 0, "byteLength": 39, "byteStride": 12, "count": 1_u64 << 31, "mode": "ATTRIBUTES" });
    packed["bufferViews"][0]["extensions"] = json!({ "EXT_meshopt_compression": stream });
    assert!(refusal(&packed).contains("limit of 128 MB"));

    let mut copies = plain();
    let many = accessor(&mut copies, 3, &[0.0; 3 * 3000]);
    let node = json!({ "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": many } } } });
    copies["nodes"] = json!(vec![node; 3000]);
    copies["scenes"] = json!([]);
    assert!(refusal(&copies).contains("limit of 8000000 triangles"));

    let wide = gltf(&image_uri(&RgbaImage::new(9000, 1), ImageFormat::Png));
    assert!(read(&wide).warnings.concat().contains("9000 x 1"));
}

#[test]
fn whole_numbers_may_be_written_with_a_fraction() {
    let mut document = plain();
    document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = json!(0.0);
    for count in [json!(3), json!(3.0)] {
        document["accessors"][0]["count"] = count;
        let level = parse("a.gltf", document.to_string()).unwrap();
        assert!(level.triangle_count() == 1 && level.materials[0].image.is_some());
    }
}

#[test]
fn each_camera_over_a_floor_is_a_further_start() {
    let mut document = plain();
    document["nodes"] = json!([
        { "mesh": 0 },
        { "camera": 0, "translation": [1, 1.5, 2], "rotation": [0, 1, 0, 0] },
        { "camera": 0, "translation": [9, 1.5, 9] }
    ]);
    document["scenes"] = json!([{ "nodes": [0, 1, 2] }]);
    let level = parse("a.gltf", document.to_string()).unwrap();
    let (own, starts) = (level.start.unwrap().feet, level.scenario.starts);
    assert_eq!(Vec::from_iter(starts.iter().map(|start| start.feet)), [own, dvec3(1.0, 0.0, 2.0)]);
    assert_near!(starts[1].yaw.abs(), std::f64::consts::PI, 1e-9);
}
