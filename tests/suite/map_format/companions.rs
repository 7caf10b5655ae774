//! The other files that a map brings in.

use std::fs;
use std::io::{Cursor, Write};

use glam::dvec3;
use zwalk::internals::{Finish, Level, Options};

use super::{cube, volume, wad};
use crate::assert_near;
use crate::support::Opens;
use crate::support::maps::{brush, entity};

/// Opens the first of some files, and checks that each is listed as one of the level's own.
fn open(files: &[(&str, &[u8])]) -> Level {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), contents).unwrap();
    }
    let path = Some(folder.path().join(files[0].0));
    let level = Options { path, ..Options::default() }.load().unwrap();
    for (name, _) in files {
        assert!(level.files.iter().any(|file| file.ends_with(name)), "{name} is not listed");
    }
    level
}

fn first_texel(level: &Level, material: usize) -> [u8; 4] {
    level.materials[material].image.as_ref().unwrap()[(1, 0)].0
}

#[test]
fn the_last_wad_named_wins() {
    let map =
        entity("worldspawn", "wad=one.wad;", &cube("a")).replace("one.wad", "one.wad;two.wad");
    let wads = [1, 2].map(|shade| wad(b'3', "a", &[shade; 768]));
    let level = open(&[("a.map", map.as_bytes()), ("one.wad", &wads[0]), ("two.wad", &wads[1])]);
    assert_eq!(first_texel(&level, 0), [2, 2, 2, 255]);
}

#[test]
fn an_external_map_is_scaled_turned_and_given_its_class() {
    let part =
        entity("worldspawn", "", "") + &entity("func_group", "", &brush([0; 3], [64, 32, 32], "a"));
    let keys = "_external_map=parts/part.map;origin=320 0 0;_external_map_angle=90;_external_map_scale=2 1 -1";
    let map = entity("worldspawn", "", "")
        + &entity("misc_external_map", keys, "")
        + &entity("misc_external_map", "_external_map=gone.map", "");
    let level = open(&[("a.map", map.as_bytes()), ("parts/part.map", part.as_bytes())]);
    assert!(level.bounds.min.abs_diff_eq(dvec3(9.0, -1.0, -4.0), 1e-9), "{:?}", level.bounds);
    assert_near!(volume(&level), 128.0 * 32.0 * 32.0, 1e-3);
    assert!(
        level.warnings[0].starts_with("line 11: `gone.map` is left out"),
        "{:?}",
        level.warnings
    );
}

#[test]
fn a_wal_gives_its_picture_and_the_flags_of_a_face_that_has_none() {
    let wal = |surface: u32, contents: u32| {
        let words =
            |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        [
            vec![0; 32],
            words(&[4, 2, 100, 0, 0, 0]),
            vec![0; 32],
            words(&[surface, contents, 0]),
            vec![1; 8],
        ]
        .concat()
    };
    let palette = Vec::from_iter((0..900_u32).map(|byte| byte.wrapping_sub(132) as u8));
    let brushes = cube("base/goo") + &cube("base/water_pipe") + &cube("base/pane");
    let map = format!("// Game: Quake 2\n{}", entity("worldspawn", "", &brushes));
    let level = open(&[
        ("maps/a.map", map.as_bytes()),
        ("textures/base/goo.wal", &wal(0, 16)),
        ("textures/base/water_pipe.wal", &wal(0, 0)),
        ("textures/base/pane.wal", &wal(0x10, 2)),
        ("pics/colormap.pcx", &palette),
    ]);
    assert_eq!((first_texel(&level, 1), &level.warnings[..]), ([3, 4, 5, 255], &[][..]));
    assert_eq!((level.solid(0).count(), level.scenario.liquids.len()), (24, 1));
    assert_eq!((level.materials[2].finish, level.materials[2].tint.w), (Finish::Translucent, 0.33));
}

#[test]
fn a_shader_gives_its_editor_image_and_its_contents() {
    let mut picture = Cursor::new(Vec::new());
    let green = image::RgbImage::from_pixel(2, 2, [0, 200, 0].into());
    green.write_to(&mut picture, image::ImageFormat::Png).unwrap();
    let script =
        "textures/base/vine\n{\nqer_editorimage textures/art/leaf.tga\nsurfaceparm nonsolid\n}\n";
    let map = format!("// Game: Quake 3\n{}", entity("worldspawn", "", &cube("base/vine")));
    let level = open(&[
        ("maps/a.map", map.as_bytes()),
        ("scripts/base.shader", script.as_bytes()),
        ("textures/art/leaf.png", picture.get_ref()),
    ]);
    assert_eq!((first_texel(&level, 0), level.solid(0).count()), ([0, 200, 0, 255], 0));
}

fn pak(name: &str, contents: &[u8]) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let name = format!("{name:\0<56}");
    [
        b"PACK",
        &word(12 + contents.len())[..],
        &word(64),
        contents,
        name.as_bytes(),
        &word(12),
        &word(contents.len()),
    ]
    .concat()
}

#[test]
fn a_palette_is_found_in_the_last_pak_of_a_folder_above() {
    let map = entity("worldspawn", "wad=a.wad", &cube("a"));
    let paks = [1, 2].map(|shade| pak("GFX/palette.lmp", &[shade; 768]));
    let level = open(&[
        ("mod/maps/a.map", map.as_bytes()),
        ("mod/a.wad", &wad(b'2', "a", &[])),
        ("id1/pak0.pak", &paks[0]),
        ("id1/PAK1.PAK", &paks[1]),
    ]);
    assert_eq!((first_texel(&level, 0), level.warnings.len()), ([2, 2, 2, 255], 0));
}

#[test]
fn a_pk3_gives_textures_and_shaders_and_a_broken_archive_only_a_warning() {
    let mut png = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, [9, 8, 7, 255].into())
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let script = b"textures/set/a { qer_editorimage textures/set/b.tga }";
    for (name, contents) in
        [("Textures/Set/B.png", &png.get_ref()[..]), ("scripts/set.shader", script)]
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents).unwrap();
    }
    let (pk3, folder) = (zip.finish().unwrap().into_inner(), tempfile::tempdir().unwrap());
    let map = format!("// Game: Quake 3\n{}", entity("worldspawn", "", &cube("set/a")));
    assert_eq!(
        first_texel(&open(&[("maps/a.map", map.as_bytes()), ("set.pk3", &pk3)]), 0),
        [9, 8, 7, 255]
    );
    let given = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        let options = Options { textures: vec![folder.path().join(name)], ..Options::default() };
        options.parse("/no/such/a.map".as_ref(), map.as_bytes()).unwrap()
    };
    assert_eq!(first_texel(&given("set.pk3", &pk3), 0), [9, 8, 7, 255]);
    for (name, whole) in [("cut.pk3", pk3), ("cut.pak", pak("a", b"a"))] {
        for length in [0, 7, whole.len() - 1] {
            assert!(
                given(name, &whole[..length]).warnings[0]
                    .contains(&format!("{name}: is not a whole"))
            );
        }
    }
}

#[test]
fn archives_are_ordered_by_their_names_in_upper_case() {
    let map = entity("worldspawn", "wad=a.wad", &cube("a"));
    let paks = [1, 2].map(|shade| pak("gfx/palette.lmp", &[shade; 768]));
    let level = open(&[
        ("maps/a.map", map.as_bytes()),
        ("a.wad", &wad(b'2', "a", &[])),
        ("ab.pak", &paks[0]),
        ("a_b.pak", &paks[1]),
    ]);
    assert_eq!(first_texel(&level, 0), [2, 2, 2, 255]);
}
