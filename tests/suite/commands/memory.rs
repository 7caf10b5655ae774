//! Small files that unpack to far more than their counts need, read under a cap on memory.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::process::{Command, Output};

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::json;

use super::assert_fails;
use crate::support::maps::{brush, entity};

/// Each file here unpacks to twice as much.
const CAP_MEGABYTES: usize = 96;

fn capped(folder: &Path, arguments: &str) -> Output {
    let script = format!("ulimit -d {}; exec \"$0\" {arguments}", CAP_MEGABYTES << 10);
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_zwalk")]).current_dir(folder);
    // The threads' stacks count against the cap.
    shell.env("RAYON_NUM_THREADS", "2").output().unwrap()
}

#[track_caller]
fn assert_warns(output: &Output, cause: &str) {
    let said = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text)).concat();
    assert!(output.status.success() && said.contains(cause), "`{cause}` is not in: {said}");
}

fn write_zeros(out: &mut impl Write, megabytes: usize) {
    let megabyte = vec![0; 1 << 20];
    (0..megabytes).for_each(|_| out.write_all(&megabyte).unwrap());
}

/// Each entry has a name, its first bytes, and so many megabytes of zeros after them.
fn zip(entries: &[(&str, &[u8], usize)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, start, megabytes) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(start).unwrap();
        write_zeros(&mut zip, megabytes);
    }
    zip.finish().unwrap().into_inner()
}

/// The header of a TGA of 32 bits a pixel.
fn tga_header(side: u16) -> Vec<u8> {
    let side = side.to_le_bytes();
    [&[0, 0, 2][..], &[0; 9], &side, &side, &[32, 8]].concat()
}

#[test]
fn a_sog_unpacks_no_further_than_it_needs() {
    let folder = tempfile::tempdir().unwrap();
    let files = json!({ "files": ["p.webp", "p.webp"] });
    let meta = json!({ "count": 9, "means": files, "scales": files, "quats": files, "sh0": files });
    let (meta, size) = (meta.to_string(), 2 * CAP_MEGABYTES);
    for (entries, cause) in [
        (&[("meta.json", &b"{"[..], size)][..], "`meta.json`: it unpacks to 192.0 MB"),
        (&[("meta.json", meta.as_bytes(), 0), ("p.webp", b"RIFF", size)], "`p.webp`: it unpacks"),
    ] {
        fs::write(folder.path().join("a.sog"), zip(entries)).unwrap();
        assert_fails(&capped(folder.path(), "info a.sog"), 1, cause);
    }
}

#[test]
fn a_maps_archives_share_one_allowance_and_a_picture_gets_what_its_size_needs() {
    let folder = tempfile::tempdir().unwrap();
    let brushes = ["set/flat", "set/padded"].map(|name| brush([0; 3], [64; 3], name)).concat();
    let map = format!("// Game: Quake 3\n{}", entity("worldspawn", "", &brushes));
    fs::write(folder.path().join("a.map"), map).unwrap();
    let pictures = zip(&[
        ("textures/set/flat.tga", &tga_header(2048), 16),
        ("textures/set/padded.tga", &tga_header(2), 2 * CAP_MEGABYTES),
    ]);
    fs::write(folder.path().join("pictures.pk3"), pictures).unwrap();
    let script = "a { surfaceparm b }\n".repeat(300_000);
    for name in ["a.pk3", "b.pk3", "c.pk3"] {
        let scripts = zip(&[("scripts/a.shader", script.as_bytes(), 0)]);
        fs::write(folder.path().join(name), scripts).unwrap();
    }
    let output = capped(folder.path(), "info a.map");
    assert_warns(&output, "a.shader: cannot be read: it unpacks to 5.7 MB");
    assert_warns(&output, "it unpacks to 192.0 MB");
    assert!(!String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).contains("flat"));
}

#[test]
fn a_texture_takes_only_what_its_pixels_need() {
    let folder = tempfile::tempdir().unwrap();
    let level = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 0 0 4\nv 4 0 4\nf 1 2 3\n";
    fs::write(folder.path().join("a.obj"), level).unwrap();
    fs::write(folder.path().join("a.mtl"), "newmtl a\nmap_Kd picture\n").unwrap();
    let info = |picture: &[u8]| {
        fs::write(folder.path().join("picture"), picture).unwrap();
        capped(folder.path(), "info a.obj")
    };

    // A GIF of one pixel, whose frame is 8,192 on a side.
    let gif = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\0\0\0,\0\0\0\0\0\x20\0\x20\0\x02\x02\x44\x01\0;";
    assert_warns(&info(gif), "limit");

    // A PNG of one pixel, with a vast colour profile after its header.
    let mut png = Cursor::new(Vec::new());
    image::RgbImage::new(1, 1).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut profile = ZlibEncoder::new(b"iCCPa\0\0".to_vec(), Compression::default());
    write_zeros(&mut profile, 2 * CAP_MEGABYTES);
    let (profile, mut crc) = (profile.finish().unwrap(), flate2::Crc::new());
    crc.update(&profile);
    let [length, crc] = [profile.len() as u32 - 4, crc.sum()].map(u32::to_be_bytes);
    let (header, rest) = png.get_ref().split_at(33);
    assert_warns(&info(&[header, &length, &profile, &crc, rest].concat()), "triangle");
}

#[test]
fn compressed_geometry_is_bounded_by_its_files_size() {
    let folder = tempfile::tempdir().unwrap();
    let packed = json!({ "buffer": 0, "byteLength": 3, "byteStride": 12, "count": 80_000_000, "mode": "ATTRIBUTES" });
    let gltf = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36, "extensions": { "EXT_meshopt_compression": packed } }],
        "buffers": [{ "byteLength": 3, "uri": "data:;base64,oAAA" }],
    });
    fs::write(folder.path().join("a.gltf"), gltf.to_string()).unwrap();
    assert_fails(&capped(folder.path(), "info a.gltf"), 1, "past the limit of 128 MB");
}

#[test]
fn saved_layers_unpack_no_further_than_they_make_sense() {
    const HEADER_BYTES: usize = 20;
    let folder = tempfile::tempdir().unwrap();
    let (header, body) = include_bytes!("../../saved/yard-1.zlayers").split_at(HEADER_BYTES);
    let mut start = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(body), &mut start).unwrap();
    // These are the settings, the start, the grid and the place of the first tile. Its slabs follow.
    start.truncate(184);
    start.extend(u32::MAX.to_le_bytes());
    let length = (start.len() + ((2 * CAP_MEGABYTES) << 20)) as u64;
    let header = [&header[..12], &length.to_le_bytes()].concat();
    let mut file = GzEncoder::new(header, Compression::default());
    file.write_all(&start).unwrap();
    write_zeros(&mut file, 2 * CAP_MEGABYTES);
    fs::write(folder.path().join("a.zlayers"), file.finish().unwrap()).unwrap();
    fs::write(folder.path().join("r"), "1 0 0").unwrap();
    assert_fails(&capped(folder.path(), "walk a.zlayers --route r"), 1, "the length of a list");
}

#[test]
fn what_a_file_names_many_times_is_kept_once() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    let box_and_remark = brush([0; 3], [64; 3], "a") + "// " + &"x".repeat(500_000) + "\n";
    write("part.map", entity("worldspawn", "", &box_and_remark));
    fs::create_dir(folder.path().join("d")).unwrap();
    let copies = (0..400).map(|turns| {
        let keys = format!("_external_map={}part.map", "d/../".repeat(turns));
        entity("misc_external_map", &keys, "")
    });
    write("a.map", entity("worldspawn", "", "") + &String::from_iter(copies));
    assert_warns(&capped(folder.path(), "info a.map"), "4800");

    let corners = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAIA/AACAPwAAAAAAAAAA";
    let gltf = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": Vec::from_iter(0..400) }],
        "nodes": vec![json!({ "mesh": 0 }); 400],
        "meshes": [{ "name": "x".repeat(500_000), "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": format!("data:;base64,{corners}") }],
    });
    write("a.gltf", gltf.to_string());
    assert_warns(&capped(folder.path(), "info a.gltf"), "400");
}
