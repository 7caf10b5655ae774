//! FBX, PLY and STL, and OBJ's dialects.

use std::path::Path;

use glam::{DVec3, Vec3, dvec3};
use image::{Rgba, RgbaImage};
use zwalk::internals::{Finish, Level, Options, Up, area_normal};

use crate::support::Opens;
use crate::support::course::block;
use crate::support::house::as_stl;
use crate::support::parse;

pub const PLY: &str = "ply\nformat ascii 1.0\ncomment a floor\nelement vertex 4\nproperty float x\nproperty float y\n\
    property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n\
    property list uchar int vertex_indices\nend_header\n0 0 0 255 0 0\n0 0 9 0 255 0\n9 0 9 0 0 255\n9 0 0 7 7 7\n4 0 1 2 3\n";
pub const STL: &str = "solid a floor\nfacet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex 9 0 0\n  vertex 0 9.5 0\n \
    endloop\nendfacet\nendsolid a floor\n";
/// A red floor of 400 by 200 inches, 100 inches up the Z axis.
pub const FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
 FBXVersion: 7400
}
GlobalSettings: {
 Properties70: {
  P: "UpAxis", "int", "Integer", "",2
  P: "UpAxisSign", "int", "Integer", "",1
  P: "FrontAxis", "int", "Integer", "",1
  P: "FrontAxisSign", "int", "Integer", "",-1
  P: "CoordAxis", "int", "Integer", "",0
  P: "CoordAxisSign", "int", "Integer", "",1
  P: "UnitScaleFactor", "double", "Number", "",2.54
 }
}
Objects: {
 Geometry: 1, "Geometry::", "Mesh" {
  Vertices: *12 {
   a: 0,0,0,400,0,0,400,200,0,0,200,0
  }
  PolygonVertexIndex: *4 {
   a: 0,1,2,-4
  }
 }
 Model: 2, "Model::Floor", "Mesh" {
  Properties70: {
   P: "Lcl Translation", "Lcl Translation", "", "A",0,0,100
  }
 }
 Material: 3, "Material::Paint", "" {
  ShadingModel: "lambert"
  Properties70: {
   P: "DiffuseColor", "Color", "", "A",1,0,0
  }
 }
}
Connections: {
 C: "OO",2,0
 C: "OO",1,2
 C: "OO",3,2
}
"#;

/// `PLY` in binary.
pub fn binary_ply(big_endian: bool) -> Vec<u8> {
    let (header, body) = PLY.split_once("end_header\n").unwrap();
    let coding = if big_endian { "binary_big_endian" } else { "binary_little_endian" };
    let mut bytes = format!("{}end_header\n", header.replace("ascii", coding)).into_bytes();
    let order = if big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
    for (line, record) in body.lines().enumerate() {
        for (place, word) in record.split(' ').enumerate() {
            match (line, place) {
                (0..4, 0..3) => bytes.extend(order(word.parse::<f32>().unwrap().to_bits())),
                (4, 1..) => bytes.extend(order(word.parse().unwrap())),
                _ => bytes.push(word.parse().unwrap()),
            }
        }
    }
    bytes
}

/// A square floor, with its corners in a deflated array.
pub fn binary_fbx() -> Vec<u8> {
    use std::io::Write;
    fn node(file: &mut Vec<u8>, name: &str, values: &[Vec<u8>], children: &dyn Fn(&mut Vec<u8>)) {
        let start = file.len();
        file.extend(
            [0, values.len(), values.concat().len()].map(|n| (n as u32).to_le_bytes()).concat(),
        );
        file.extend([&[name.len() as u8], name.as_bytes(), &values.concat()].concat());
        children(file);
        file.extend([0; 13]);
        let end = file.len() as u32;
        file[start..][..4].copy_from_slice(&end.to_le_bytes());
    }
    let tagged = |tag: u8, words: &[usize], bytes: &[u8]| {
        let words = words.iter().flat_map(|&word| (word as u32).to_le_bytes());
        Vec::from_iter([tag].into_iter().chain(words).chain(bytes.iter().copied()))
    };
    let text = |text: &str| tagged(b'S', &[text.len()], text.as_bytes());
    let id = |id: usize| tagged(b'L', &[id, 0], &[]);
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    let corners = [0, 0, 0, 0, 0, 900, 900, 0, 900, 900, 0, 0].map(f64::from);
    packer.write_all(&corners.map(f64::to_le_bytes).concat()).unwrap();
    let corners = packer.finish().unwrap();
    let face = [0, 1, 2, -4].map(i32::to_le_bytes).concat();
    let mut file = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400_u32.to_le_bytes()].concat();
    node(&mut file, "Objects", &[], &|file| {
        node(file, "Geometry", &[id(1), text("a\0\x01Geometry"), text("Mesh")], &|file| {
            node(file, "Vertices", &[tagged(b'd', &[12, 1, corners.len()], &corners)], &|_| {});
            node(file, "PolygonVertexIndex", &[tagged(b'i', &[4, 0, 16], &face)], &|_| {});
        });
        node(file, "Model", &[id(2), text("Floor\0\x01Model"), text("Mesh")], &|_| {});
    });
    node(&mut file, "Connections", &[], &|file| {
        for (child, parent) in [(2, 0), (1, 2)] {
            node(file, "C", &[text("OO"), id(child), id(parent)], &|_| {});
        }
    });
    [file, vec![0; 13]].concat()
}

pub fn binary_stl() -> Vec<u8> {
    as_stl(&vec![("", block([0.0; 3], [4.0, 3.0, 2.0]))])
}

fn as_it_is(name: &str, contents: impl AsRef<[u8]>) -> Level {
    let source = Options { auto: Some(false), ..Options::default() };
    source.parse(&Path::new("/no/such/folder").join(name), contents.as_ref()).unwrap()
}

fn refusal(name: &str, contents: impl AsRef<[u8]>) -> String {
    parse(name, contents).err().unwrap().to_string()
}

#[test]
fn an_fbx_has_its_own_unit_axes_and_colours() {
    let level = as_it_is("a.fbx", FBX);
    assert_eq!(
        (level.placement.scale, level.placement.up, level.triangle_count()),
        (0.0254, Up::Z, 2)
    );
    assert!(level.bounds.min.abs_diff_eq(dvec3(0.0, 2.54, -5.08), 1e-9), "{:?}", level.bounds);
    assert!(level.solid(0).all(|corners| area_normal(&corners).y > 0.0));
    assert_eq!(level.materials[0].tint.truncate(), Vec3::X);
    assert!(refusal("a.fbx", &FBX[..500]).contains("not a readable FBX"));
}

#[test]
fn a_ply_reads_the_same_in_each_coding() {
    let level = as_it_is("a.ply", PLY);
    assert_eq!((level.triangle_count(), level.bounds.max), (2, dvec3(9.0, 0.0, 9.0)));
    assert_eq!(
        level.still().get(1).attributes.map(|own| own.colour),
        [[255, 0, 0, 255], [0, 0, 255, 255], [7, 7, 7, 255]]
    );
    for big_endian in [false, true] {
        assert!(as_it_is("a.ply", binary_ply(big_endian)).models == level.models);
    }
    let endless = PLY.replace("vertex 4", "vertex 4000000000000");
    assert!(refusal("a.ply", endless).starts_with("line 18"));
    assert!(refusal("a.ply", PLY.replace("face 1", "face 9000000")).contains("limit"));
}

#[test]
fn a_point_cloud_is_told_that_it_has_no_surfaces() {
    assert!(refusal("a.obj", "v 1 2 3\n".repeat(9)).contains("no surfaces"));
}

#[test]
fn shapes_that_are_not_read_get_a_warning() {
    let obj = "v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\n";
    let edges = "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header";
    let mut scenes = super::gltf_features::plain();
    scenes["nodes"] = serde_json::json!([{ "mesh": 0 }, { "mesh": 0 }]);
    scenes["scenes"] = serde_json::json!([{ "nodes": [0] }, { "nodes": [1] }]);
    let files = [
        ("a.obj", format!("{obj}l 1 2\nl 2 3\n"), "its lines are left out, 2 in all"),
        ("a.obj", format!("{obj}p 1 2 3\n"), "its points are left out, 3 in all"),
        (
            "a.obj",
            obj.to_owned() + &"v 1 2 3\n".repeat(500),
            "in no face are left out, at least 500",
        ),
        ("a.ply", PLY.replace("end_header", edges) + "0 1\n", "its `edge` records are left out"),
        ("a.fbx", FBX.replace("*4", "*6").replace("2,-4", "2,-4,0,-3"), "its lines are left out"),
        ("a.gltf", scenes.to_string(), "its other scenes are left out, 1 in all"),
    ];
    for (name, text, warning) in files {
        let warnings = as_it_is(name, text).warnings.concat();
        assert!(warnings.contains(warning), "{name}: {warnings}");
    }
}

#[test]
fn an_fbxs_mask_may_be_on_its_transparency() {
    let folder = tempfile::tempdir().unwrap();
    let mask = image::GrayImage::from_fn(2, 2, |x, y| [255 * u8::from(x == y)].into());
    mask.save(folder.path().join("mask.png")).unwrap();
    for property in ["TransparentColor", "TransparencyFactor"] {
        let texture = format!(
            " Texture: 4, \"Texture::\", \"\" {{\n  RelativeFilename: \"mask.png\"\n }}\n}}\n\
             Connections: {{\n C: \"OP\",4,3,\"{property}\""
        );
        let text = FBX.replace("}\nConnections: {", &texture);
        let level =
            Options::default().parse(&folder.path().join("a.fbx"), text.as_bytes()).unwrap();
        let material = &level.materials[0];
        let alphas =
            Vec::from_iter(material.image.as_ref().unwrap().pixels().map(|pixel| pixel[3]));
        assert_eq!((material.finish, alphas), (Finish::Cutout, vec![255, 0, 0, 255]));
        assert_eq!(material.tint.to_array(), [1.0, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn an_stl_is_text_or_binary_whatever_it_begins_with() {
    assert_eq!(as_it_is("a.stl", STL).bounds.min, DVec3::NEG_Z * 9.5);
    let mut binary = binary_stl();
    binary[..6].copy_from_slice(b"solid ");
    let level = as_it_is("a.stl", &binary);
    assert_eq!((level.triangle_count(), level.bounds.size()), (12, dvec3(4.0, 2.0, 3.0)));
    assert!(refusal("a.stl", &binary[..200]).contains("declares 12 triangles and holds 2"));
}

#[test]
fn a_slip_in_an_obj_costs_its_face_or_its_texturing() {
    let floor = "v 0 0 0 1 0 0\nv 0 0 9 0 1 0\nv 9 0 0 0 0 1\nvt 0 0\nf 1/1 2/1 3/1\n";
    let slips = [
        ("v 1 nan 1\nf 1 2 4", 1),
        ("f 1 2", 1),
        ("f 1 2 9", 1),
        ("vt -1.#IND 0\nf 1/2 2/2 3/2", 2),
        ("f 1/1 2/1 3/9", 2),
    ];
    for (slip, triangles) in slips {
        let level = as_it_is("a.obj", format!("{floor}{slip}\n"));
        assert_eq!(level.triangle_count(), triangles, "{slip}");
        assert!(matches!(&level.warnings[..], [only] if only.starts_with("line 6")), "{slip}");
        assert_eq!(level.still().get(0).attributes.map(|own| own.colour)[1], [0, 255, 0, 255]);
    }
}

#[test]
fn map_d_cuts_holes_by_brightness_or_by_alpha() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    std::fs::write(file("a.obj"), "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3")
        .unwrap();
    std::fs::write(file("a.mtl"), "newmtl a\nmap_Kd red.png\nmap_d mask.png").unwrap();
    RgbaImage::from_pixel(1, 1, Rgba([255, 0, 0, 255])).save(file("red.png")).unwrap();
    for hole in [[0, 0, 0, 255], [255, 255, 255, 0]] {
        RgbaImage::from_raw(2, 1, [[255; 4], hole].concat())
            .unwrap()
            .save(file("mask.png"))
            .unwrap();
        let level = Options { path: Some(file("a.obj")), ..Options::default() }.load().unwrap();
        let material = &level.materials[level.still().get(0).surface.material.unwrap() as usize];
        assert_eq!(material.finish, Finish::Cutout);
        assert_eq!(material.image.as_ref().unwrap().as_raw(), &[255, 0, 0, 255, 255, 0, 0, 0]);
    }
}

#[test]
fn an_fbx_leaves_out_what_is_hidden_its_collision_hulls_and_its_coarser_levels() {
    let with_second = |model: &str, more: &str, links: &str| {
        let objects = format!("{model}\n{more} Material: 3,");
        FBX.replace(" Material: 3,", &objects)
            .replace(" C: \"OO\",2,0", &format!("{links}\n C: \"OO\",1,4"))
    };
    let model = |name: &str, property: &str| {
        format!(
            " Model: 4, \"Model::{name}\", \"Mesh\" {{\n  Properties70: {{\n   {property}\n  }}\n }}"
        )
    };
    let (apart, grouped) = (
        " C: \"OO\",2,0\n C: \"OO\",4,0",
        " C: \"OO\",5,0\n C: \"OO\",6,5\n C: \"OO\",2,5\n C: \"OO\",4,5",
    );
    let group = " Model: 5, \"Model::Group\", \"LodGroup\" {\n }\n NodeAttribute: 6, \"NodeAttribute::\", \"LodGroup\" {\n }\n";
    for (file, triangles) in [
        (with_second(&model("Second", ""), "", apart), 4),
        (
            with_second(
                &model("Second", r#"P: "Visibility", "Visibility", "", "A",100.0"#),
                "",
                apart,
            ),
            4,
        ),
        (with_second(&model("Second", r#"P: "Show", "bool", "", "",0"#), "", apart), 2),
        (with_second(&model("UCX_Floor", ""), "", apart), 2),
        (with_second(&model("Coarse", ""), group, grouped), 2),
    ] {
        assert_eq!(as_it_is("a.fbx", &file).triangle_count(), triangles, "{file}");
    }
    assert!(refusal("a.fbx", FBX.replace("Model::Floor", "Model::UCX_Floor")).contains("hidden"));
}

#[test]
fn an_stl_of_the_right_length_is_read_whole_whatever_its_count() {
    for count in [5_u32, 13, u32::MAX] {
        let mut file = binary_stl();
        file[80..84].copy_from_slice(&count.to_le_bytes());
        let level = as_it_is("a.stl", file);
        assert!(level.triangle_count() == 12 && level.warnings[0].contains("holds 12"));
    }
}

#[test]
fn a_twisted_quad_keeps_both_its_triangles() {
    assert_eq!(
        as_it_is("a.obj", "v 0 -2 0\nv 0 4 2\nv 2 -6 2\nv 2 0 0\nf 1 2 3 4").triangle_count(),
        2
    );
}
