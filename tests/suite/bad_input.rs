//! Files as people save them read like clean ones; broken files are errors, and never panics.

use std::fs;

use encoding_rs::{WINDOWS_1251, WINDOWS_1252};
use fastrand::Rng;
use serde_json::json;
use zwalk::internals::{Options, Route};

use crate::map_format::wad;
use crate::mesh_formats::exports::{FBX, PLY, STL, binary_fbx, binary_ply, binary_stl};
use crate::mesh_formats::gltf_features::{DRACO, KTX2, MESHOPT, data_uri};
use crate::mesh_formats::{MODEL_TXT, glb, gltf};
use crate::support::Opens;
use crate::support::maps::{across, brush, brush_with, entity, hall};
use crate::support::parse;

const OBJ: &str = "# a floor\nv 0 0 0\nv 0 0 9\nv 9 0 9\nv 4 0 4.5\nv 9 0 0\nvt 0 1\nusemtl a\nf 1/1 2/1 3/1 4/1 -1/1\n";

fn map() -> String {
    let row = "( ( 0 0 0 0 0 ) ( 8 0 9 1 0 ) ( 16 4 0 1 1 ) )\n";
    let patch = format!("{{\npatchDef2\n{{\na\n( 3 3 0 0 0 )\n(\n{})\n}}\n}}\n", row.repeat(3));
    let machines = [
        entity("func_door", "angle=90;target=t;lip=4", &across([64, 72], [0, 64], "a")),
        entity(
            "func_train",
            "target=p;targetname=t",
            &brush_with([0; 3], [8; 3], "a", "[ 1 0 0 0 ] [ 0 1 0 0 ] 0 1 1 0 0 0"),
        ),
        entity("path_corner", "targetname=p;target=p;origin=1 2 3", ""),
        entity("light", "origin=1 2 3;light=1 2 3 4;target=p", ""),
    ];
    hall(&patch, &machines)
}

fn samples() -> [(&'static str, String); 7] {
    [
        ("a.map", map()),
        ("a.obj", OBJ.into()),
        ("model.txt", MODEL_TXT.into()),
        ("a.gltf", format!("{:#}", gltf("a.png"))),
        ("a.ply", PLY.into()),
        ("a.stl", STL.into()),
        ("a.fbx", FBX.into()),
    ]
}

pub fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let utf_16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
    };
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "\r\r\n"),
        format!("\u{feff}{text}"),
        text.replace(' ', "\t").replace("Lcl\t", "Lcl "),
        format!("{text}\x1a"),
        text.trim_end().into(),
    ];
    let encoded =
        [utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes), WINDOWS_1252.encode(text).0.into()];
    texts.into_iter().map(String::into_bytes).chain(encoded).collect()
}

#[test]
fn line_ends_marks_and_encodings_change_nothing() {
    for (name, text) in samples() {
        let clean = parse(name, &text).unwrap();
        for (variant, bytes) in as_people_save(&text).into_iter().enumerate() {
            assert!(
                parse(&name.to_uppercase(), bytes).unwrap().models == clean.models,
                "{name}, variant {variant}"
            );
        }
    }
}

#[test]
fn titles_survive_old_encodings_curly_quotes_and_comments() {
    let title = |bytes: &[u8]| parse("a.map", bytes).unwrap().placed.title.unwrap();
    let map = |keys: &str| {
        format!("; old\n/* new\n*/ {{ # why\n{keys}\n{}}}", brush([0; 3], [99; 3], "a"))
    };
    for (encoding, name) in
        [(WINDOWS_1251, "Старое кафе на набережной"), (WINDOWS_1252, "Café à Montréal")]
    {
        assert_eq!(
            title(
                &encoding
                    .encode(&map(&format!("\"classname\" \"worldspawn\"\n\"message\" \"{name}\"")))
                    .0
            ),
            name
        );
    }
    assert_eq!(title(map("“classname” “worldspawn”\n“message” “Hall”").as_bytes()), "Hall");
    assert_eq!(title(map("\"classname\" \"worldspawn\"\n\"wad\" \"C:\\wads\\\"\n\"message\" \"A “big” \\\"hall\\\" now\"").as_bytes()), "A “big” \\\"hall\\\" now");
}

#[test]
fn names_that_lie_far_apart_all_help_to_tell_the_encoding() {
    let vertices = "v 0 0 0\n".repeat(20_000);
    let text = format!("o Куб\n{vertices}o Стена\n{vertices}o Дверь\n{OBJ}нет");
    let level = parse("a.obj", WINDOWS_1251.encode(&text).0).unwrap();
    assert!(level.warnings.concat().contains("`нет`"), "{:?}", level.warnings);
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_cause() {
    let many_faces =
        "{\n{\n".to_owned() + &"( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) a 0 0 0 1 1\n".repeat(600);
    let cases = [
        ("a.map", String::new(), 1, "empty"),
        ("a.map", map()[..100].into(), 5, "cut short"),
        ("a.map", map().replace("( 3 3 0", "( 3 1000001 0"), 55, "odd"),
        ("a.map", entity("worldspawn", "_zwalk_krug_w=3", ""), 3, "4 to 64"),
        ("a.map", "{\n\"classname\" \"worldspawn\n\"a\" \"b\"\n}".into(), 2, "quote"),
        ("a.map", many_faces, 515, "limit"),
        ("a.obj", OBJ.replace("-1/1", "6"), 9, "out of range"),
        ("a.obj", OBJ.replace("-1/1", "0"), 9, "out of range"),
        ("a.obj", OBJ.replace("4.5", "4,5"), 5, "decimal comma"),
        ("a.obj", OBJ.replace("4.5", "1e999"), 5, "finite"),
        ("a.obj", OBJ.replace("4.5", "1e13"), 5, "limit"),
        ("a.obj", OBJ[..23].into(), 3, "expected 3 numbers"),
        ("a.obj", OBJ[..26].into(), 3, "without any face"),
        ("a.obj", "v 0 0 0\n\0\x01binary".into(), 2, "binary"),
        ("model.txt", MODEL_TXT.replace("\n4\n", "\n5\n"), 4, "3 or 4"),
        ("model.txt", MODEL_TXT[..MODEL_TXT.len() - 4].into(), 23, "ends"),
        ("a.gltf", "{\n\"asset\": ".into(), 2, "glTF"),
    ];
    for (name, text, line, cause) in cases {
        let fault = parse(name, text)
            .err()
            .unwrap_or_else(|| panic!("{name} was read, for all its {cause}"));
        assert!(
            fault.line == Some(line) && fault.cause.contains(cause),
            "{name}: {fault}, for {cause}"
        );
    }
    // A point that is only too far at the scale in use has its line if that scale is given.
    let far = OBJ.replace("4.5", "1e9");
    assert!(parse("a.obj", &far).err().unwrap().cause.contains("past the limit"));
    let metres = Options { scale: Some(1.0), ..Options::default() };
    assert_eq!(metres.parse("a.obj".as_ref(), far.as_bytes()).err().unwrap().line, Some(5));
    assert!(parse("a.map", b"\x1d\0\0\0rest").err().unwrap().cause.contains("compiled .bsp"));
}

#[test]
fn a_broken_gltf_is_refused_with_the_place_in_it() {
    let cases = [
        ("/accessors/0/count", json!(4_000_000_000_u64), "accessor 0"),
        ("/accessors/0/count", json!(2), "index 2"),
        ("/accessors/0/type", json!("VEC2"), "components"),
        ("/bufferViews/0/byteLength", json!(400), "buffer view 0"),
        ("/nodes/0/children/0", json!(0), "node 0"),
        ("/nodes/1/mesh", json!(7), "mesh 7"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
    ];
    for (pointer, value, place) in cases {
        let mut document = gltf("");
        *document.pointer_mut(pointer).unwrap() = value;
        let cause = parse("a.gltf", document.to_string()).err().unwrap().cause;
        assert!(cause.contains(place), "{cause}");
    }
    assert!(parse("a.glb", &glb(&gltf(""))[..99]).err().unwrap().cause.contains("cut short"));
}

fn mutated(random: &mut Rng, original: &[u8]) -> Vec<u8> {
    let words = [
        "0",
        "-1",
        "1e308",
        "-1e-320",
        "4294967295",
        "99999999999999999999",
        "nan",
        "{",
        "}",
        "(",
        "\"",
        "“",
        "\\",
        "/*",
        "\n",
        "é",
        "\u{ff}\0",
    ];
    let mut bytes = original.to_vec();
    for _ in 0..random.u32(1..4) {
        let start = random.usize(..=bytes.len());
        let end = (start + random.usize(..6).pow(random.u32(..4))).min(bytes.len());
        let replacement = match random.u32(..5) {
            0 => vec![random.u8(..); end - start],
            1 => bytes[start..end].repeat(2),
            2 => Vec::new(),
            _ => words[random.usize(..words.len())].into(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

#[test]
fn mutated_files_are_read_or_refused_but_never_panic() {
    let random = &mut Rng::with_seed(1);
    for (name, original) in samples()
        .map(|(name, text)| (name, text.into_bytes()))
        .into_iter()
        .chain([glb(&gltf("")), DRACO.into(), MESHOPT.into()].map(|bytes| ("a.glb", bytes)))
        .chain([("a.ply", binary_ply(false)), ("a.stl", binary_stl()), ("a.fbx", binary_fbx())])
    {
        let outcomes = (0..600).map(|_| parse(name, mutated(random, &original)));
        let read =
            outcomes.flatten().inspect(|level| assert!(level.bounds.size().is_finite())).count();
        assert!((3..600).contains(&read), "{read} mutations of {name} were read");
    }
    assert!(
        (0..4000)
            .filter(|_| Route::parse(&String::from_utf8_lossy(&mutated(
                random,
                b"# a\n1 2 -3 jump\nat 1 2 3\n"
            )))
            .is_ok())
            .count()
            > 10
    );
}

#[test]
fn mutated_companion_files_never_stop_a_level_from_opening() {
    let (random, folder) = (&mut Rng::with_seed(2), tempfile::tempdir().unwrap());
    let mtl = b"newmtl a\nKd 1 0.5 0\nd 0.5\nmap_Kd -s 2 2 -o 1 -bm 3 a b.png\n".to_vec();
    for (level, text, companion, original) in [
        ("a.map", map(), "a.wad", wad(b'3', "a", &[7; 768])),
        ("a.obj", format!("mtllib a.mtl\n{OBJ}"), "a.mtl", mtl),
    ] {
        fs::write(folder.path().join(level), text).unwrap();
        for round in 0..1500 {
            let mut bytes = mutated(random, &original);
            // In a binary file, only a change in place gets past the directory.
            if round % 2 == 0 {
                bytes.clone_from(&original);
                bytes[random.usize(..52)] = random.u8(..);
            }
            fs::write(folder.path().join(companion), bytes).unwrap();
            assert!(
                Options { path: Some(folder.path().join(level)), ..Options::default() }
                    .load()
                    .is_ok()
            );
        }
    }
}

#[test]
fn a_huge_or_mutated_field_of_a_ktx2_texture_costs_only_that_texture() {
    let random = &mut Rng::with_seed(3);
    for original in KTX2 {
        let huge = (12..original.len() - 4).flat_map(|at| [1, 0x7f, 0xff].map(|byte| (at, byte)));
        let huge =
            huge.map(|(at, byte)| [&original[..at], &[byte; 4], &original[at + 4..]].concat());
        let damaged = Vec::from_iter(huge.chain((0..300).map(|_| mutated(random, original))));
        let levels =
            damaged.iter().map(|bytes| parse("a.gltf", gltf(&data_uri(bytes)).to_string()));
        let left_out =
            levels.map(Result::unwrap).filter(|level| level.materials[0].image.is_none());
        assert!(left_out.inspect(|level| assert!(!level.warnings.is_empty())).count() > 100);
    }
}

#[test]
fn a_huge_length_in_a_binary_fbx_is_refused() {
    let original = binary_fbx();
    assert_eq!(parse("a.fbx", &original).unwrap().triangle_count(), 2);
    let huge =
        |at: usize| [&original[..at], &[0xfe, 0xff, 0xff, 0x7f], &original[at + 4..]].concat();
    assert!((23..original.len() - 4).filter(|&at| parse("a.fbx", huge(at)).is_err()).count() > 100);
}

#[test]
fn a_cancelled_load_gives_no_level() {
    let (folder, cancel) = (tempfile::tempdir().unwrap(), zwalk::internals::Cancel::default());
    let path = folder.path().join("a.obj");
    std::fs::write(&path, OBJ).unwrap();
    let levels = [Options::default(), Options { path: Some(path), ..Options::default() }];
    let open =
        |options| zwalk::internals::open(options, &cancel).err().map(|error| error.to_string());
    assert!(levels.iter().all(|options| open(options).is_none()));
    cancel.raise();
    assert!(
        levels.iter().all(|options| open(options).is_some_and(|error| error.contains("cancelled")))
    );
}
