//! Points and splats in glTF.

use glam::{DMat3, DVec3, Mat3, Quat, Vec3};
use serde_json::{Value, json};

use super::{COUNT, SIGMA, TURN, as_it_is, assert_floor, f_dc, floor, read, refusal, spz};
use crate::mesh_formats::gltf_features::{accessor, data_uri, plain};

/// A document whose only primitive is the floor's points, with the same values of each attribute.
fn points(attributes: &[(&str, &[f32])]) -> Value {
    let mut document = plain();
    let positions = Vec::from_iter(floor().iter().flat_map(|at| at.as_vec3().to_array()));
    let mut primitive =
        json!({ "mode": 0, "attributes": { "POSITION": accessor(&mut document, 3, &positions) } });
    for (name, values) in attributes {
        let index = accessor(&mut document, values.len(), &values.repeat(COUNT));
        if values.len() == 1 {
            document["accessors"][index]["type"] = "SCALAR".into();
        }
        primitive["attributes"][name] = index.into();
    }
    document["meshes"][0]["primitives"][0] = primitive;
    document
}

fn splats() -> Value {
    points(&[
        ("KHR_gaussian_splatting:SCALE", &SIGMA.to_array()),
        ("KHR_gaussian_splatting:ROTATION", &TURN),
        ("KHR_gaussian_splatting:OPACITY", &[0.9]),
        ("KHR_gaussian_splatting:SH_DEGREE_0_COEF_0", &f_dc()),
    ])
}

/// As the extension has them, as its drafts did, and packed as SPZ.
pub fn splat_files() -> [(&'static str, Vec<u8>); 3] {
    let (scale, colour) = (SIGMA.ln().to_array(), [0.8, 0.4, 0.2, 0.9]);
    let draft = points(&[("_SCALE", &scale), ("_ROTATION", &TURN), ("COLOR_0", &colour)]);
    let packed = json!({
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "mode": 0, "extensions": { "KHR_gaussian_splatting": {
            "extensions": { "KHR_gaussian_splatting_compression_spz_2": { "bufferView": 0 } }
        } } }] }],
        "bufferViews": [{ "buffer": 0, "byteLength": spz(2).len() }],
        "buffers": [{ "uri": data_uri(&spz(2)) }],
    });
    [splats(), draft, packed].map(|document| ("a.gltf", document.to_string().into()))
}

#[test]
fn points_state_no_unit_and_have_linear_colours() {
    let mut document = points(&[]);
    let colours = Vec::from_iter((0..COUNT).flat_map(|at| [1.0, 0.218, (at % 2) as f32]));
    let colours = accessor(&mut document, 3, &colours);
    document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = colours.into();
    let cloud = read("a.gltf", document.to_string());
    assert_floor(&cloud);
    assert_eq!((cloud.unit, cloud.up, cloud.colours[0]), (None, None, [255, 128, 0, 255]));
    document["accessors"][2]["count"] = 900_000_000.into();
    assert!(refusal("a.gltf", document.to_string()).contains("the limit is"));
}

#[test]
fn a_node_moves_turns_stretches_and_mirrors_its_splats() {
    let (mut document, turn, scale) =
        (splats(), Quat::from_rotation_y(0.5), Vec3::new(-2.0, 0.5, 1.0));
    document["nodes"] = json!([
        { "rotation": turn.to_array(), "translation": [3, 0, 0], "children": [1] },
        { "mesh": 0, "scale": scale.to_array() },
    ]);
    let (cloud, matrix) =
        (read("a.gltf", document.to_string()), Mat3::from_quat(turn) * Mat3::from_diagonal(scale));
    assert!(cloud.points[0].distance(matrix.as_dmat3() * floor()[0] + 3.0 * DVec3::X) < 1e-5);
    let spread = |axes: Mat3| -> DMat3 { (axes * axes.transpose()).as_dmat3() };
    let [x, y, z] = cloud.splats[0].axes();
    let written = matrix * Mat3::from_quat(Quat::from_array(TURN)) * Mat3::from_diagonal(SIGMA);
    assert!(spread(Mat3::from_cols(x, y, z)).abs_diff_eq(spread(written), 1e-7));
}

#[test]
fn what_lies_beside_the_main_kind_of_shape_gets_a_warning() {
    let with = |mut document: Value, modes: &[u32]| {
        let primitives = document["meshes"][0]["primitives"].as_array_mut().unwrap();
        primitives.extend(
            modes.iter().map(|mode| json!({ "mode": mode, "attributes": { "POSITION": 0 } })),
        );
        let level = as_it_is("a.gltf", document.to_string().as_bytes());
        (level.scan.is_some(), level.warnings.concat())
    };
    let cases = [
        (with(splats(), &[4, 0]), true, ["its triangles are left out, 1 in all", "its points are"]),
        (with(points(&[]), &[4, 1]), true, ["its triangles are", "its line vertices"]),
        (with(plain(), &[0, 3]), false, ["its points are left out, 3 in all", "its line vertices"]),
    ];
    for ((is_scan, warnings), should_be_scan, wanted) in cases {
        assert!(
            is_scan == should_be_scan && wanted.iter().all(|it| warnings.contains(it)),
            "{warnings}"
        );
    }
}
