//! The entities that Quake 2, Quake 3 and Half-Life have, or mean otherwise.

use glam::{DVec3, dvec3};
use zwalk::internals::{Event, Refusal, Rules};

use super::progress::button;
use super::{Visit, gate, shuttle, zone};
use crate::assert_near;
use crate::support::maps::{across, brush, brush_with, entity};

const BOTH_RULES: [Rules; 2] = [Rules::Walkthrough, Rules::Game];

fn barrier(class: &str, keys: &str) -> String {
    entity(class, keys, &across([256, 272], [0, 128], "wall"))
}

fn origin_brush([x, y, z]: [i32; 3]) -> String {
    brush([x - 4, y - 4, z - 4], [x + 4, y + 4, z + 4], "origin")
}

fn peak(visit: &mut Visit, route: &str) -> f64 {
    visit.walk(route).iter().map(|tick| tick.0.pos[1]).fold(0.0, f64::max)
}

#[test]
fn a_flag_means_what_its_game_says() {
    let (fires_d, never_pressed) = (zone("trigger_once", "target=d", 64), button("target=d"));
    let cases = [
        ("Quake 2", gate("spawnflags=8;targetname=d"), &never_pressed, false),
        ("Quake 2", gate("spawnflags=8"), &never_pressed, true),
        (
            "Half-Life",
            gate("spawnflags=512;targetname=d"),
            &zone("trigger_once", "target=d", 500),
            false,
        ),
        ("Half-Life", gate("spawnflags=8;targetname=d"), &never_pressed, true),
        ("Quake 2", barrier("func_wall", "spawnflags=1;targetname=d"), &never_pressed, true),
        ("Quake 2", barrier("func_wall", "spawnflags=1;targetname=d"), &fires_d, false),
        ("Quake 2", barrier("func_wall", "spawnflags=6;targetname=d"), &fires_d, true),
        ("Quake", barrier("func_wall", "spawnflags=1;targetname=d"), &never_pressed, false),
        ("Quake 2", barrier("func_explosive", "targetname=d"), &fires_d, true),
        ("Half-Life", barrier("func_wall_toggle", "targetname=d"), &fires_d, true),
        ("Half-Life", barrier("func_wall_toggle", "spawnflags=1;targetname=d"), &fires_d, false),
        ("Quake 2", gate("targetname=d;wait=-1"), &entity("trigger_always", "target=d", ""), true),
        (
            "Quake 2",
            gate("targetname=d"),
            &(zone("trigger_once", "target=d;spawnflags=4", 64) + &never_pressed),
            false,
        ),
    ];
    for (game, obstacle, switch, passes) in cases {
        for rules in BOTH_RULES {
            let visit = &mut Visit::under(rules, game, "", &[obstacle.clone(), switch.clone()]);
            assert_eq!(visit.passes(), passes, "{game}, {rules:?}: {obstacle}");
        }
    }
}

#[test]
fn a_door_opens_from_as_far_as_its_game_says() {
    for (game, distance) in
        [("Quake", 60.0), ("Quake 2", 60.0), ("Quake 3", 120.0), ("Half-Life", 0.0)]
    {
        let ticks = Visit::playing(game, &[gate("")]).walk("4 2.5 0");
        let set_off = ticks.iter().find(|tick| tick.1.y > 0.0).unwrap();
        assert_near!((7.5 - set_off.0.pos[0]) * 32.0, distance, 6.0, "in {game}");
    }
}

#[test]
fn a_wall_waits_to_appear_until_the_body_is_out_of_its_place() {
    let wall = entity("func_wall", "spawnflags=1;targetname=w", &across([-8, 8], [0, 128], "wall"));
    let visit = &mut Visit::playing("Quake 2", &[wall, entity("trigger_always", "target=w", "")]);
    assert!(visit.x_after("1 0 0\n1 3 0\n2 -3 0") > 0.7);
}

#[test]
fn a_rotating_door_swings_and_in_half_life_away_from_the_body() {
    let leaf = across([256, 264], [0, 128], "door") + &origin_brush([260, -124, 64]);
    let door = [entity("func_door_rotating", "wait=-1", &leaf)];
    for (game, route, degrees) in [
        ("Half-Life", "3 3 0", -90.0),
        ("Half-Life", "at 12 0 0\n2 -3 0", 90.0),
        ("Quake 2", "at 10 0 0\n2 0 0", 90.0),
    ] {
        for rules in BOTH_RULES {
            let visit = &mut Visit::under(rules, game, "", &door);
            visit.walk(&format!("{route}\n1 0 0"));
            assert_near!(
                visit.world.models()[1].unwrap().angle().to_degrees(),
                degrees,
                1e-9,
                "in {game}"
            );
        }
    }
}

#[test]
fn a_drawbridge_collides_in_its_two_end_positions() {
    let plank = across([248, 256], [0, 128], "door") + &origin_brush([256, 0, 0]);
    let bridge = entity("func_door_rotating", "spawnflags=128;wait=-1", &plank);
    let visit = &mut Visit::playing("Quake 2", &[bridge]);
    assert!(visit.world.models()[2].is_none());
    visit.walk("2 5 0\n0.5 3 0");
    assert!(visit.world.models()[1].is_none());
    assert_near!(visit.world.feet().y, 0.25, 0.01);
}

#[test]
fn a_turntable_carries_its_rider_round() {
    let table = brush([96, -96, 0], [288, 96, 8], "lift") + &origin_brush([192, 0, 4]);
    let visit = &mut Visit::under(
        Rules::Walkthrough,
        "Quake 2",
        "",
        &[entity("func_rotating", "spawnflags=1;speed=45", &table)],
    );
    visit.walk("at 8 0.25 0\n2 0 0");
    assert!(visit.world.feet().distance(dvec3(6.0, 0.25, -2.0)) < 0.15, "{}", visit.world.feet());
}

#[test]
fn a_train_follows_its_corners_with_its_games_own_point() {
    let [train, corners @ ..] = shuttle("96 0 100", "96 0 100");
    let pivoted = train.replace("}\n}\n", &format!("}}\n{}}}\n", origin_brush([310, 10, 304])));
    for (game, anchor) in [
        ("Quake", [300.0, 300.0, 0.0]),
        // The game's box of a mover is 1 unit larger on every side.
        ("Quake 2", [299.0, 299.0, 1.0]),
        ("Quake 3", [310.0, 304.0, -10.0]),
        ("Half-Life", [332.0, 304.0, -32.0]),
    ] {
        let visit = Visit::playing(game, &[pivoted.clone(), corners.concat()]);
        assert_eq!(visit.offset(1) * 32.0, dvec3(96.0, 100.0, 0.0) - DVec3::from(anchor), "{game}");
    }
}

#[test]
fn a_push_is_capped_in_quake_and_an_acceleration_in_half_life() {
    let pad = |keys| [entity("trigger_push", keys, &brush([-32, -32, 0], [32, 32, 32], "trigger"))];
    let ticks = Visit::to("", &pad("angle=-1")).walk("0.05 0 0");
    assert_near!((ticks[2].0.pos[1] - ticks[1].0.pos[1]) * 60.0 * 32.0, 2000.0, 20.0);
    for rules in BOTH_RULES {
        let visit = &mut Visit::under(rules, "Half-Life", "", &pad("angles=-90 0 0;speed=1000"));
        assert_near!(peak(visit, "1 0 0"), 1.25, 0.1);
        let visit = &mut Visit::under(rules, "Half-Life", "", &pad("speed=64"));
        assert_near!(visit.x_after("0.5 0 0"), 1.0, 0.05);
    }
}

#[test]
fn quake_2s_teleporter_is_a_pad_and_its_keys_open_keyholes() {
    let entities = [
        entity("misc_teleporter", "origin=96 0 24;target=t", ""),
        entity("misc_teleporter_dest", "origin=400 0 24;targetname=t", ""),
        zone("trigger_multiple", "target=hole", 480),
        entity("trigger_key", "targetname=hole;item=key_red_key;target=out", ""),
        entity("target_changelevel", "targetname=out;map=next", ""),
        entity("key_red_key", "origin=480 96 24", ""),
    ];
    let visit = &mut Visit::playing("Quake 2", &entities);
    let ticks = visit.walk("2 5 0");
    assert_eq!(Vec::from_iter(ticks.iter().filter_map(|tick| tick.0.event)), [Event::Teleport]);
    assert_eq!(visit.world.take_notice().unwrap(), "You need the red key.");
    visit.walk("at 15 0 -3\n1 0 0");
    assert!(visit.world.game.has_ended());
}

#[test]
fn a_two_way_lift_is_called_from_the_top() {
    let lift = entity("func_plat2", "height=120", &across([128, 256], [120, 128], "lift"));
    let visit =
        &mut Visit::under(Rules::Game, "Quake 2", &across([256, 576], [0, 128], "wall"), &[lift]);
    visit.walk("at 8.6 4 0\n1.5 0 0");
    assert_eq!(visit.offset(1), DVec3::ZERO);
    visit.walk("at 6 4 0\n3.6 0 0");
    assert_near!(visit.world.feet().y, 0.25, 0.01);
}

#[test]
fn rising_water_floats_the_body() {
    for texture in ["!water", "*waterskip"] {
        let pool = across([-64, 576], [-256, 0], texture);
        let water = entity("func_water", "angle=-1;targetname=w;speed=400;lip=2", &pool);
        let visit = &mut Visit::playing("Quake 2", &[water, zone("trigger_once", "target=w", 0)]);
        assert!(peak(visit, "1 0 0\n2 0 0 up") > 4.0, "{texture}");
    }
}

#[test]
fn ladders_are_climbed() {
    let ledge = across([128, 576], [0, 192], "wall");
    let rungs = |texture, tail| brush_with([120, -16, 0], [128, 16, 192], texture, tail);
    let ladders = [
        ("Half-Life", entity("func_ladder", "", &rungs("aaatrigger", "0 0 0 1 1"))),
        ("Quake 2", entity("func_group", "", &rungs("e1u1/clip", "0 0 0 1 1 536936448 0 0"))),
    ];
    for ((game, ladder), rules) in
        ladders.iter().flat_map(|ladder| BOTH_RULES.map(|rules| (ladder, rules)))
    {
        let visit = &mut Visit::under(rules, game, &ledge, std::slice::from_ref(ladder));
        visit.walk("4 6.25 0");
        assert_near!(visit.world.feet().y, 6.0, 0.01, "in {game}, {rules:?}");
    }
}

#[test]
fn half_lifes_button_is_used_from_nearby_and_its_manager_keeps_time() {
    let manager = entity("multi_manager", "targetname=m;d=1;d#1=3", "");
    let visit = &mut Visit::playing(
        "Half-Life",
        &[gate("targetname=d;spawnflags=32"), button("target=m;spawnflags=1"), manager],
    );
    visit.walk("at 2 0 0");
    assert_eq!(visit.fire(3), Err(Refusal::TooFar));
    let ticks = visit.walk("2 -3 0\nfire 3\n4 0 0");
    assert_eq!([170, 280, 359].map(|tick| ticks[tick].1.y), [0.0, 4.0, 0.0]);
}

#[test]
fn a_button_with_the_trigger_texture_is_unseen_and_still_works() {
    let unseen = button("target=d;spawnflags=257").replace(" button ", " AAATRIGGER ");
    let visit = &mut Visit::playing("Half-Life", &[gate("targetname=d;wait=-1"), unseen]);
    assert!(
        visit.world.stage.level.models[2].surfaces().iter().all(|face| face.material.is_none())
    );
    assert_near!(visit.x_after("1 -5 0"), -1.25, 0.13);
    assert!(visit.passes());
}

#[test]
fn a_master_locks_a_door_until_all_its_inputs_are_on() {
    let entities = [
        gate("master=gate;wait=-1"),
        entity("func_breakable", "target=gate", &brush([64, 64, 0], [96, 96, 32], "crate")),
        zone("trigger_once", "target=gate", 64),
        entity("multisource", "targetname=gate", ""),
    ];
    let visit = &mut Visit::playing("Half-Life", &entities);
    assert!(!visit.passes());
    visit.walk("fire 3");
    assert!(visit.passes() && visit.world.models()[2].is_none());
}
