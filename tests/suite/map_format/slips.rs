//! Other dialects, and slips that cost a part of a level and never the whole.

use glam::dvec3;

use super::{VALVE, cube, volume, world};
use crate::assert_near;
use crate::support::maps::{brush_with, entity};
use crate::support::parse;

fn patch(keyword: &str, header: &str, last_point: &str) -> String {
    let row = |y| format!("( ( 0 {y} 0 0 0 ) ( 64 {y} 0 0 0 ) ( 128 {y} 0 1 0 ) )\n");
    let rows = [0, 64, 128].map(row).concat().replace("128 128 0 1 0", last_point);
    format!("{{\n{keyword}\n{{\n\"arch\"\n( {header} )\n(\n{rows})\n}}\n}}\n")
}

#[test]
fn any_count_of_numbers_may_follow_a_face() {
    for extras in ["0", "-1", "0 0 0", "0 0 0 255 128 0", "+detail"] {
        for texturing in ["0 0 0 1 1", VALVE] {
            let level = world(&brush_with([0; 3], [128; 3], "a", &format!("{texturing} {extras}")));
            assert_eq!((level.solid(0).count(), level.warnings.len()), (12, 1), "{extras}");
        }
    }
}

#[test]
fn doom_3s_brushes_and_patches_are_read() {
    let planes = ["1 0 0 -64", "-1 0 0 0", "0 1 0 -64", "0 -1 0 0", "0 0 2 -128", "0 0 -1 0"];
    let faces = planes.map(|plane| format!("( {plane} ) ( ( 1 0 0 ) ( 0 1 0 ) ) \"a\" 0 0 0\n"));
    let brush = format!("{{\nbrushDef3\n{{\n{}}}\n}}\n", faces.concat());
    let text = format!("Version 2\n{}", entity("func_static", "origin=32 0 0", &brush));
    let level = parse("a.map", text).unwrap();
    assert_near!(volume(&level), 64_f64.powi(3), 1e-3);
    assert_eq!(level.bounds.max, dvec3(3.0, 2.0, 0.0));
    assert_eq!(world(&patch("patchDef3", "3 3 4 4 0 0 0", "128 128 0 1 0")).triangle_count(), 2);
}

#[test]
fn a_bad_position_costs_its_brush_or_patch() {
    for bad in ["nan", "-1.#IND", "-nan(ind)", "1,5", "1e30", ""] {
        let broken = cube("a").replacen("( 0 0 0 )", &format!("( {bad} 0 0 )"), 1);
        let level = world(&(cube("a") + &broken));
        assert_eq!(level.triangle_count(), 12, "{bad}");
        assert!(level.warnings[0].starts_with("line 1"), "{:?}", level.warnings);
    }
    let level = world(&(cube("a") + &patch("patchDef2", "3 3 0 0 0", "128 inf 0 1 0")));
    assert_eq!(level.triangle_count(), 12);
    assert!(level.warnings[0].starts_with("line 11: a patch is skipped"));
}

#[test]
fn a_bad_texture_number_costs_only_the_texturing() {
    let tails =
        ["nan 0 0 1 1", "0 0 0 1", "0 0 0 0,5 1", "[ -nan(ind) 0 0 0 ] [ 0 1 0 0 ] 0 1 1", ""];
    for tail in tails {
        let level = world(&cube("a").replacen("0 0 0 1 1\n", &format!("{tail}\n"), 1));
        assert_eq!((level.triangle_count(), level.materials.len()), (12, 1), "{tail}");
        assert!(level.warnings[0].starts_with("line 4: a face's texture"), "{:?}", level.warnings);
    }
    assert_eq!(world(&patch("patchDef2", "3 3 0 0 0", "128 128 0 nan 0")).triangle_count(), 2);
}

#[test]
fn a_start_that_cannot_be_read_gives_way_to_the_next() {
    let starts = entity("info_player_start", "origin=0 nan 0", "")
        + &entity("info_player_coop", "origin=32 0 24", "");
    let level = parse("a.map", entity("worldspawn", "", &cube("a")) + &starts).unwrap();
    assert_eq!(level.start.unwrap().feet, dvec3(1.0, 0.0, 0.0));
    assert!(level.warnings[0].starts_with("line 14: origin"), "{:?}", level.warnings);
}
