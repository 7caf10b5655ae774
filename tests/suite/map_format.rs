//! The `.map` reader.

mod companions;
mod entities;
mod leaks;
mod slips;

use std::fs;

use glam::{DVec3, Vec2, dvec3, vec2};
use zwalk::internals::{Finish, Level, Options, area_normal};

use crate::assert_near;
use crate::support::Opens;
use crate::support::maps::{brush, brush_with, entity};
use crate::support::parse;

const VALVE: &str = "[ 1 0 0 0 ] [ 0 -1 0 0 ] 0 1 1";

fn cube(texture: &str) -> String {
    brush([0; 3], [128; 3], texture)
}

fn world(brushes: &str) -> Level {
    parse("test.map", entity("worldspawn", "", brushes)).unwrap()
}

/// In file units. It is right only for a closed surface.
fn volume(level: &Level) -> f64 {
    level
        .solid(0)
        .map(|corners| area_normal(&corners).dot(corners[0] - DVec3::splat(0.37)) / 6.0)
        .sum::<f64>()
        * 32_f64.powi(3)
}

fn with_face(face: &str) -> String {
    cube("a").replace("}\n", &format!("{face} a 0 0 0 1 1\n}}\n"))
}

#[test]
fn six_planes_can_make_a_five_faced_wedge() {
    let planes = [
        "(6 2 4)(6 6 4)(6 6 6)",
        "(8 2 1)(8 6 6)(8 6 4)",
        "(8 6 1)(6 6 6)(6 6 4)",
        "(8 2 4)(6 2 4)(6 2 6)",
        "(8 2 1)(6 2 6)(6 6 6)",
        "(8 6 4)(6 6 4)(6 2 4)",
    ];
    let level = world(&format!(
        "{{\n{}}}\n",
        planes.map(|plane| format!("{plane} a 0 0 0 1 1\n")).concat()
    ));
    assert_eq!(level.triangle_count(), 8);
    assert_near!(volume(&level), 3.2, 1e-6);
    assert_near!(level.bounds.min.x * 32.0, 6.0, 1e-6);
    assert_near!(level.bounds.max.x * 32.0, 6.8, 1e-6);
}

#[test]
fn awkward_planes_leave_a_brush_closed() {
    let repeated = "( 1 -0 128 ) ( 0 2.5e-17 128 ) ( 0 1 128 )";
    let (tilted, on_an_edge) =
        ("( 64 0 127.99888 ) ( 0 0 128 ) ( 0 1 128 )", "( 129 0 127 ) ( 128 0 128 ) ( 128 1 128 )");
    for (face, warnings) in
        [(repeated, 0), (tilted, 0), (on_an_edge, 0), ("( 0 0 0 ) ( 1 1 1 ) ( 2 2 2 )", 1)]
    {
        let level = world(&with_face(face));
        assert_near!(volume(&level), 128_f64.powi(3), 20.0, "with {face}");
        assert_eq!(
            level.warnings.iter().filter(|warning| warning.starts_with("line 10: ")).count(),
            warnings
        );
    }
}

#[test]
fn a_broken_brush_is_skipped_with_its_line() {
    let open: String = cube("a")
        .lines()
        .enumerate()
        .filter(|line| line.0 != 3)
        .map(|line| format!("{}\n", line.1))
        .collect();
    for broken in [open, brush([0; 3], [9, 9, 0], "a"), brush([9; 3], [0; 3], "a"), "{\n}\n".into()]
    {
        let level = world(&(cube("a") + &broken));
        assert_eq!(level.triangle_count(), 12);
        assert!(
            level.warnings[0].starts_with("line 11: a brush is skipped"),
            "{:?}",
            level.warnings
        );
    }
}

#[test]
fn odd_texture_names_are_kept() {
    for name in
        ["{grate", "123", "*lava", "+0btn", "\"old wall/a b\"", "a(b)", "(c)", "#water", "стена"]
    {
        for tail in ["0 0 0 1 1", VALVE, "0 0 0 1 1 0 0 0"] {
            let level = world(&brush_with([0; 3], [128; 3], name, tail));
            assert_eq!(
                (level.triangle_count(), level.materials[0].name.as_str()),
                (12, name.trim_matches('"'))
            );
        }
    }
}

/// The texel of the 64 x 64 grid, modulo its size, at the corner (128, 0, 128) of the face that looks along `facing`.
fn texel(level: &Level, facing: DVec3) -> Vec2 {
    let faces = level
        .still()
        .iter()
        .filter(|face| area_normal(&face.corners).normalize().dot(facing) > 0.9);
    let mut corners =
        faces.flat_map(|face| face.corners.into_iter().zip(face.attributes.map(|own| own.uv)));
    (corners.find(|corner| corner.0 == dvec3(4.0, 4.0, 0.0)).unwrap().1 * 64.0)
        .round()
        .rem_euclid(Vec2::splat(64.0))
}

#[test]
fn textures_lie_as_the_editors_lay_them() {
    let at = |tail, facing| texel(&world(&brush_with([0; 3], [128; 3], "a", tail)), facing);
    assert_eq!(at("5 7 0 8 0", DVec3::Y), vec2(16.0 + 5.0, 7.0));
    assert_eq!(at("0 0 0 8 16", DVec3::Z), vec2(16.0, 64.0 - 8.0));
    assert_eq!(at("0 0 0 -8 16", DVec3::Z), vec2(64.0 - 16.0, 64.0 - 8.0));
    assert_eq!(at("0 0 90 8 16", DVec3::X), vec2(16.0, 0.0));
    assert_eq!(at("0 0 90 8 16", DVec3::Y), vec2(0.0, 8.0));
    assert_eq!(at("[ 0 0 1 3 ] [ 1 1 0 4 ] 45 8 16", DVec3::Y), vec2(16.0 + 3.0, 8.0 + 4.0));
    let matrix =
        brush_with([0; 3], [128; 3], "( ( 0 0.001953125 0.125 ) ( 0.5 0 0.5 ) ) a", "0 0 0");
    assert_eq!(
        texel(&world(&format!("{{\nbrushDef\n{matrix}}}\n")), DVec3::Y),
        vec2(16.0 + 8.0, 32.0)
    );
}

#[test]
fn a_patch_is_a_curved_sheet() {
    let row = |y| format!("( ( 0 {y} 0 0 0 ) ( 64 {y} 128 0.5 0 ) ( 128 {y} 0 1 0 ) )\n");
    let level = world(&format!(
        "{{\npatchDef2\n{{\narch\n( 3 3 0 0 0 )\n(\n{})\n}}\n}}\n",
        [0, 64, 128].map(row).concat()
    ));
    assert_eq!(
        (level.scenario.counts.unwrap().patches, level.bounds.max),
        (1, dvec3(4.0, 2.0, 0.0))
    );
    assert!(level.solid(0).count() > 8);
}

/// Whether the second cube is drawn, and whether it blocks.
fn presence(class: &str, keys: &str, brush: String) -> (bool, bool) {
    let level =
        parse("test.map", entity("worldspawn", "", &cube("a")) + &entity(class, keys, &brush))
            .unwrap();
    let own = || level.models.iter().flat_map(|mesh| mesh.surfaces()).skip(12);
    (own().any(|face| face.material.is_some()), own().any(|face| face.solid))
}

#[test]
fn names_flags_and_classes_decide_what_is_drawn_and_what_blocks() {
    let (wall, clip, ghost, nothing) = ((true, true), (false, true), (true, false), (false, false));
    let by_name = [
        ("clip", clip),
        ("special/CLIP", clip),
        ("skip", clip),
        ("common/caulk", clip),
        ("hint", nothing),
        ("origin", nothing),
    ];
    let more = [
        ("*water", ghost),
        ("!lava", ghost),
        ("*waterskip", nothing),
        ("sky1", wall),
        ("{fence", wall),
        ("trigger", wall),
        ("common/botclip", nothing),
    ];
    for (name, expected) in by_name.into_iter().chain(more) {
        assert_eq!(presence("func_group", "", cube(name)), expected, "{name}");
    }
    for (flags, expected) in [
        ("32 0", ghost),
        ("64 0", ghost),
        ("65536 0", clip),
        ("131072 0", nothing),
        ("0 128", clip),
        ("0 512", nothing),
        ("134217728 0", wall),
    ] {
        assert_eq!(
            presence(
                "func_group",
                "",
                brush_with([0; 3], [8; 3], "e1u1/a", &format!("0 0 0 1 1 {flags} 0"))
            ),
            expected,
            "{flags}"
        );
    }
    let by_class = [
        ("func_illusionary", "", ghost),
        ("trigger_hurt", "", nothing),
        ("info_notnull", "", nothing),
        ("func_wall", "spawnflags=512", nothing),
    ];
    for (class, keys, expected) in
        by_class.into_iter().chain([("func_wall", "spawnflags=2304", wall)])
    {
        assert_eq!(presence(class, keys, cube("a")), expected, "{class}");
    }
}

#[test]
fn an_omitted_layer_takes_its_groups_with_it() {
    let layer = entity(
        "func_group",
        "_tb_type=_tb_layer;_tb_id=1;_tb_layer_omit_from_export=1",
        &cube("a"),
    );
    let members = entity("func_group", "_tb_type=_tb_group;_tb_id=2;_tb_layer=1", &cube("a"))
        + &entity("func_wall", "_tb_group=2", &cube("a"));
    let level =
        parse("test.map", entity("worldspawn", "", &cube("a")) + &members + &layer).unwrap();
    assert_eq!((level.triangle_count(), level.scenario.counts.unwrap().brushes), (12, 4));
}

#[test]
fn a_flag_beats_the_levels_key_which_beats_the_preset() {
    let keys = "message=A // B;_zwalk_preset=mesh;_zwalk_krug_w=20;_zwalk_cell=0.05";
    let level = parse(
        "test.map",
        entity("worldspawn", keys, &cube("a"))
            + &entity("info_player_deathmatch", "origin=32 64 152", ""),
    )
    .unwrap();
    let settings = level.settings(&Options { cell: Some(0.1), ..Options::default() }).unwrap().0;
    assert_eq!((settings.cell, settings.krug_w, settings.height), (0.1, 20, 1.8));
    assert_eq!(
        (level.title.as_deref(), level.start.unwrap().feet),
        (Some("A // B"), dvec3(1.0, 4.0, -2.0))
    );
}

/// One 16 x 8 texture whose first texel is colour 255 and the rest colour 1.
pub fn wad(version: u8, name: &str, palette: &[u8]) -> Vec<u8> {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let name = format!("{name:\0<16}").into_bytes();
    let texture =
        [&name, &words(&[16, 8, 40, 168, 200, 208]), &[255][..], &[1; 169], &[0, 1], palette]
            .concat();
    let entry =
        [&words(&[12, 0, 0]), &[if version == b'2' { 0x44 } else { 0x43 }, 0, 0, 0][..], &name]
            .concat();
    [&[b'W', b'A', b'D', version][..], &words(&[1, 12 + texture.len() as u32]), &texture, &entry]
        .concat()
}

#[test]
fn textures_are_found_where_people_keep_them() {
    let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (root, palette) = (folder.path(), Vec::from_iter((0..768).map(|byte| byte as u8)));
    ["Мои карты", "Textures/Rock", "gfx"]
        .into_iter()
        .for_each(|name| fs::create_dir_all(root.join(name)).unwrap());
    fs::write(root.join("Old.WAD"), wad(b'2', "{GRATE", &[])).unwrap();
    fs::write(root.join("gfx/palette.lmp"), &palette).unwrap();
    fs::write(elsewhere.path().join("any.wad"), wad(b'3', "half", &[9; 768])).unwrap();
    image::RgbImage::new(4, 2).save(root.join("Textures/Rock/Wall.tga")).unwrap();
    let path = root.join("Мои карты/level one.MAP");
    fs::write(
        &path,
        entity(
            "worldspawn",
            r"wad=C:\quake\old.wad",
            &["{grate", "half", "rock/wall", "lost", "gone"].map(cube).concat(),
        ),
    )
    .unwrap();
    let level =
        Options { path: Some(path), textures: vec![elsewhere.path().into()], ..Options::default() }
            .load()
            .unwrap();
    let image = |material: usize| level.materials[material].image.as_ref().unwrap();
    assert_eq!(
        (image(0)[(0, 0)].0[3], image(0)[(1, 0)].0, level.materials[0].finish),
        (0, [3, 4, 5, 255], Finish::Cutout)
    );
    assert_eq!((image(1)[(1, 0)].0, image(2).dimensions()), ([9, 9, 9, 255], (4, 2)));
    assert!(
        level.materials[3].image.is_none() && level.materials[3].tint != level.materials[4].tint
    );
    assert!(
        matches!(&level.warnings[..], [warning] if warning.contains("lost, gone")),
        "{:?}",
        level.warnings
    );
}
