//! What is made of a map's entities before any game is played.

use glam::dvec3;
use zwalk::internals::machine::Category;
use zwalk::internals::{Finish, Level, Options};

use super::{cube, presence};
use crate::support::Opens;
use crate::support::maps::{brush_with, entity};
use crate::support::{cafe, parse};

fn map(game: &str, keys: &str, entities: &[String]) -> String {
    format!("// Game: {game}\n{}{}", entity("worldspawn", keys, &cube("a")), entities.concat())
}

fn read(game: &str, keys: &str, entities: &[String]) -> Level {
    parse("a.map", map(game, keys, entities)).unwrap()
}

fn game_of(level: &Level) -> String {
    format!("{:?}", level.scenario.engine)
}

#[test]
fn the_game_is_told_by_the_editors_note_or_by_clues() {
    let flagged = |texture| brush_with([0; 3], [8; 3], texture, "0 0 0 1 1 0 0 0");
    let cases = [
        ("Half-Life", entity("item_key1", "", ""), "HalfLife"),
        ("Hexen 2", String::new(), "Quake"),
        ("Kingpin", entity("func_wall", "", &flagged("a")), "Quake2"),
        ("", entity("func_static", "", &flagged("a")), "Quake3"),
        ("", entity("func_wall", "", &cube("e1u1/floor")), "Quake2"),
        ("", entity("trigger_once", "", &cube("AAATRIGGER")), "HalfLife"),
        ("", entity("func_ladder", "", &cube("*water")), "Quake"),
    ];
    for (note, clue, game) in cases {
        assert_eq!(game_of(&read(note, "", &[clue])), game);
    }
    assert_eq!(game_of(&read("Quake", "_zwalk_game=quake3", &[])), "Quake3");
    assert_eq!(game_of(&read("A mod", "wad=..\\wad\\ZHLT.wad;own.wad", &[])), "HalfLife");
    assert_eq!(game_of(&cafe()), "Generic");
}

#[test]
fn skill_and_deathmatch_choose_the_entities() {
    let items =
        [256, 512, 1024, 2048].map(|flag| entity("item_x", &format!("spawnflags={flag}"), ""));
    let present = |game, keys, source: Options| {
        let level = source.parse("a.map".as_ref(), map(game, keys, &items).as_bytes()).unwrap();
        Vec::from_iter(level.scenario.things_of(Category::Item).map(|thing| thing.entity))
    };
    let hard = Options { skill: Some(2), ..Options::default() };
    assert_eq!(present("Quake", "", Options::default()), [1, 3, 4]);
    assert_eq!(present("Quake 2", "_zwalk_skill=0", Options::default()), [2, 3, 4]);
    assert_eq!(present("Quake", "_zwalk_skill=0", hard.clone()), [1, 2, 4]);
    assert_eq!(present("Quake", "_zwalk_deathmatch=1", hard.clone()), [1, 2, 3]);
    assert_eq!(present("Half-Life", "", hard), [1, 2, 3, 4]);
}

#[test]
fn every_start_is_listed_with_the_games_own_first() {
    let starts = [
        entity("info_player_deathmatch", "origin=32 0 24", ""),
        entity("info_player_start", "origin=64 0 24;targetname=base2", ""),
        entity("info_player_start", "origin=96 0 24", ""),
        entity("info_player_intermission", "origin=128 0 24", ""),
        entity("player", "origin=160 0 24", ""),
    ];
    let order = |game, keys| {
        Vec::from_iter(read(game, keys, &starts).scenario.starts.iter().map(|start| start.feet.x))
    };
    assert_eq!(order("Quake", ""), [2.0, 3.0, 1.0, 5.0]);
    assert_eq!(order("Quake 2", ""), [3.0, 2.0, 1.0, 5.0]);
    assert_eq!(order("Quake", "_zwalk_deathmatch=1"), [1.0, 2.0, 3.0, 5.0]);
    assert_eq!(read("Half-Life", "", &starts).start.unwrap().feet, dvec3(2.0, -0.375, 0.0));
}

#[test]
fn a_trigger_texture_makes_an_unknown_class_thin_air() {
    assert_eq!(presence("spawn_zone", "", cube("trigger")), (false, false));
    assert_eq!(presence("spawn_zone", "", cube("a")), (true, true));
}

#[test]
fn quake_3s_fog_is_thin_air_even_without_its_shader() {
    for (texture, blocks) in [("sfx/fog_a", false), ("mine/hellfog2", false), ("mine/foggy", true)]
    {
        let level = read("Quake 3", "", &[entity("func_group", "", &cube(texture))]);
        assert_eq!(level.solid(0).count() > 12, blocks, "{texture}");
    }
}

#[test]
fn brushes_are_seen_through_as_their_game_says() {
    for (game, keys, opacity) in [
        ("Quake", "alpha=0.25", Some(0.25)),
        ("Quake", "alpha=0", None),
        ("Half-Life", "rendermode=2;renderamt=51", Some(0.2)),
        ("Half-Life", "rendermode=5;renderamt=255", Some(0.5)),
        ("Half-Life", "rendermode=4;renderamt=51", None),
    ] {
        let level = read(game, "", &[entity("func_wall", keys, &cube("a"))]);
        let glass = level.materials.iter().find(|material| material.finish == Finish::Translucent);
        assert_eq!((glass.map(|glass| glass.tint.w), level.solid(0).count()), (opacity, 24));
    }
}

#[test]
fn a_triangle_knows_its_entity_brush_and_line() {
    let level =
        read("Quake", "_minlight=51", &[entity("func_wall", "", &(cube("a") + &cube("b")))]);
    let origin = &level.origins[level.still().surfaces().last().unwrap().origin as usize];
    let expected =
        r#"Brush { entity: 1, classname: "func_wall", brush: 1, line: 30, first_line: 24 }"#;
    assert_eq!((format!("{origin:?}").as_str(), level.least_light), (expected, 0.2));
}

#[test]
fn wiring_faults_name_the_line_and_the_nearest_name() {
    let level = read(
        "Quake",
        "",
        &[
            entity("func_button", "target=dor1;speed=fast", &cube("a")),
            entity("func_door", "targetname=door1;target=lightning", &cube("a")),
            entity("trigger_relay", "targetname=relay;target=hard_only", ""),
            entity("monster_ogre", "targetname=hard_only;spawnflags=768", ""),
        ],
    );
    let faults = level.scenario.faults.iter().map(|fault| (fault.entity, fault.line, &*fault.text));
    let expected = [
        (1, 15, "func_button targets `dor1`, which names nothing; the nearest name is `door1`"),
        (2, 28, "func_door waits for `door1`, which nothing fires; the nearest target is `dor1`"),
    ];
    assert_eq!(Vec::from_iter(faults), expected);
    assert!(level.warnings[0].starts_with("line 16: speed is left at its default"));
}
