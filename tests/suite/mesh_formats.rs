//! The readers of meshes, and the start that is chosen for them without `--auto`.

pub mod exports;
pub mod gltf_features;
mod look;

use std::fs;

use base64::Engine;
use glam::{DVec3, dvec3};
use serde_json::{Value, json};
use zwalk::internals::{Level, Options, area_normal};

use crate::assert_near;
use crate::support::Opens;
use crate::support::course::{block, floor};
use crate::support::{Rig, level_of, parse, unguessed};

pub const MODEL_TXT: &str = "a café\nface\nNOTEXTURE\n4\n-30 -30 0\n30 -30 0\n30 50 0\n-30 50 0\n0 0 1\n0 0 1\n0 0 1\n0 0 1\n\
                             face\nMaps\\Wall.BMP\n3\n20 0 0\n20 10 0\n20 0 30\n1 0 0\n1 0 0\n1 0 0\n0 0\n1 0\n0 1\n";

/// Loads the first file, with the others and a small image under each of `images` beside it.
fn load(files: &[(&str, &str)], images: &[&str]) -> Level {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("maps")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    images
        .iter()
        .for_each(|name| image::RgbImage::new(2, 2).save(folder.path().join(name)).unwrap());
    Options { path: Some(folder.path().join(files[0].0)), ..unguessed() }.load().unwrap()
}

fn textured(level: &Level) -> usize {
    level.materials.iter().filter(|material| material.image.is_some()).count()
}

#[test]
fn a_concave_polygon_keeps_its_notch_from_whichever_corner_it_starts() {
    let corners = [(0, 0), (0, 6), (2, 6), (2, 2), (4, 2), (4, 6), (6, 6), (6, 0)]
        .map(|(x, z)| format!("v {x} 0 {z}\n"))
        .concat();
    for first in 0..8 {
        let indices: String =
            (0..8).map(|corner| format!(" {}", (first + corner) % 8 - 8)).collect();
        let level = parse("u.obj", format!("{corners}f{indices}\n")).unwrap();
        assert!(level.solid(0).all(|corners| area_normal(&corners).y >= 0.0));
        assert_near!(level.solid(0).map(|corners| area_normal(&corners).y / 2.0).sum(), 28.0, 1e-9);
    }
}

#[test]
fn a_missing_library_is_a_warning_and_texture_options_are_not_a_name() {
    let obj = "mtllib my room.mtl\nv 0 0 0\nv 0 0 9\nv 9 0 0\nvt 0.5 1\nusemtl Material #2\nf 1/1 2/1/7 \\\n 3/1 # floor\n";
    assert!(
        matches!(&load(&[("a.obj", obj)], &[]).warnings[..], [warning] if warning.contains("my room.mtl"))
    );
    let level = load(
        &[
            ("a.obj", obj),
            (
                "My Room.mtl",
                "newmtl Material #2\nKd 1 0 0\nmap_Kd -s 2 2 1 -clamp off red brick.png\n",
            ),
        ],
        &["red brick.png"],
    );
    assert_eq!(
        (textured(&level), level.warnings.len(), level.still().get(0).attributes[0].uv.x),
        (1, 0, 1.0)
    );
}

/// One triangle under a moved parent, with `image` as its texture.
pub fn gltf(image: &str) -> Value {
    let floats: [f32; 9] = [0.0, 0.0, 0.0, 0.0, 0.0, 4.0, 4.0, 0.0, 0.0];
    let data = base64::engine::general_purpose::STANDARD
        .encode([bytemuck::cast_slice(&floats), &[0_u8, 1, 2][..]].concat());
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "translation": [10, 1, 0], "rotation": [0, 1, 0, 0], "children": [1] }, { "mesh": 0, "scale": [2, 1, -1] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 36, "componentType": 5121, "count": 3, "type": "SCALAR" }
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 39 }],
        "buffers": [{ "byteLength": 39, "uri": format!("data:application/octet-stream;base64,{data}") }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1], "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": image }]
    })
}

pub fn glb(document: &Value) -> Vec<u8> {
    let mut json = document.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    [&b"glTF"[..], &word(2), &word(20 + json.len()), &word(json.len()), b"JSON", &json].concat()
}

#[test]
fn gltf_nodes_are_placed_and_a_mirrored_one_keeps_its_front() {
    for level in
        [parse("a.gltf", gltf("").to_string()), parse("a.GLB", glb(&gltf("")))].map(Result::unwrap)
    {
        assert_eq!(
            (level.bounds.min, level.bounds.max),
            (dvec3(2.0, 1.0, 0.0), dvec3(10.0, 1.0, 4.0))
        );
        assert!(area_normal(&level.still().get(0).corners).y > 0.0);
        assert_eq!(level.materials[0].tint.to_array(), [1.0, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn a_bad_gltf_image_is_only_a_warning() {
    for (uri, found) in [
        ("a%20b.png", true),
        ("gone.png", false),
        ("%FF.png", false),
        ("junk.png", false),
        ("data:image/png;base64,!", false),
    ] {
        let level = load(
            &[("a.gltf", &gltf(uri).to_string()), ("junk.png", "not a picture")],
            &["a b.png"],
        );
        assert_eq!(
            (textured(&level), level.warnings.len()),
            (usize::from(found), usize::from(!found)),
            "{uri}"
        );
    }
}

#[test]
fn model_txt_is_turned_scaled_and_started_at_its_origin() {
    let level = load(&[("model.txt", MODEL_TXT)], &["maps/wall.bmp"]);
    assert_eq!((level.triangle_count(), textured(&level)), (3, 1));
    assert_eq!(
        (level.bounds.min, level.bounds.max),
        (dvec3(-3.0, 0.0, -3.0), dvec3(3.0, 3.0, 5.0))
    );
    assert_eq!(level.still().get(2).corners[0], dvec3(-2.0, 0.0, 0.0));
    assert!(Rig::new().enter(level).feet().distance(DVec3::ZERO) < 1e-9);
}

#[test]
fn a_chosen_start_is_indoors_with_headroom_whatever_the_winding() {
    let room = [
        block([0.0, 0.0, 0.0], [0.2, 3.0, 8.0]),
        block([0.0, 0.0, 0.0], [8.0, 3.0, 0.2]),
        block([7.8, 0.0, 0.0], [8.0, 3.0, 8.0]),
        block([0.0, 3.0, 0.0], [8.0, 3.2, 8.0]),
    ];
    let scene = [
        floor([-30.0, 30.0], 0.0),
        floor([-30.0, -5.0], 1.2),
        room.concat(),
        block([12.0, 0.0, -10.0], [28.0, 5.0, 10.0]),
    ]
    .concat();
    let floor_flipped = scene
        .iter()
        .enumerate()
        .map(|(number, &[a, b, c])| if number < 2 { [a, c, b] } else { [a, b, c] })
        .collect();
    for triangles in [scene, floor_flipped] {
        let feet = Rig::new().enter(level_of(&triangles)).feet();
        assert!(
            feet.y == 0.0 && (1.0..7.0).contains(&feet.x) && (1.0..8.0).contains(&feet.z),
            "{feet}"
        );
    }
}

#[test]
fn an_implausible_size_gets_a_hint() {
    let hint = |size: f64| level_of(&block([0.0; 3], [size, size / 4.0, size])).warnings.concat();
    assert!(
        hint(3000.0).contains("--scale 0.01")
            && hint(0.3).contains("--scale 100")
            && hint(30.0).is_empty()
    );
}
