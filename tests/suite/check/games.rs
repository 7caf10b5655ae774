//! Rules of single games on which a verdict hangs.

use glam::DVec3;
use zwalk::internals::{Event, FindingKind, Options, quick_check};

use super::{assert_finished, assert_stopped, exit_at, kinds, level, shelved};
use crate::support::Rig;
use crate::support::maps::{across, brush, entity, hall};

fn for_game(game: &str, map: String) -> String {
    let map = if game == "Half-Life" { map.replace("\"0 0 24", "\"0 0 36") } else { map };
    format!("// Game: {game}\n{map}")
}

fn door(x: i32, keys: &str) -> String {
    entity(
        "func_door",
        &format!("angle=-1;speed=2000;{keys}"),
        &across([x, x + 16], [0, 384], "wall"),
    )
}

fn pad(keys: &str) -> String {
    entity("trigger_once", keys, &across([60, 76], [0, 384], "trigger"))
}

/// Where the feet end under game rules, in map units with Z up, and whether the body died.
fn walk(game: &str, world: &str, entities: &[String], route: &str) -> (DVec3, bool) {
    let (level, rig) = (level(for_game(game, hall(world, entities))), &mut Rig::new());
    let settings = level.settings(&Options::default().for_check()).unwrap().0;
    let (mut world, mut has_died) = (rig.world(level, settings, None), false);
    rig.walk(&mut world, route, |world| has_died |= world.game.event() == Some(Event::Death));
    let feet = world.game.feet() * 32.0;
    (DVec3::new(feet.x, -feet.z, feet.y), has_died)
}

#[test]
fn ways_that_the_games_have_are_found() {
    let (gate, rig) = (door(440, "wait=-1;targetname=gate"), &mut Rig::new());
    let glass = brush([200, 90, 0], [300, 94, 384], "wall")
        + &brush([200, 94, 0], [204, 128, 384], "wall")
        + &brush([296, 94, 0], [300, 128, 384], "wall");
    let hidden = entity(
        "func_button",
        "spawnflags=1;wait=-1;target=gate",
        &brush([240, 100, 30], [260, 108, 50], "wall"),
    );
    let key_trigger = entity("trigger_key", "targetname=lock;item=key_pass;target=GATE", "")
        + &entity("trigger_multiple", "target=Lock", &across([400, 430], [0, 64], "trigger"));
    let cases = [
        ("Half-Life", "", door(200, "wait=1;netname=gate")),
        (
            "Half-Life",
            "",
            pad("target=c") + &entity("game_counter", "targetname=c;health=1;target=gate", ""),
        ),
        ("Half-Life", &glass, hidden),
        ("Quake 2", "", entity("monster_tank", "origin=200 0 16;item=key_pass", "") + &key_trigger),
        (
            "Quake 2",
            "",
            entity("monster_tank", "origin=200 0 16;item=item_quad;itemtarget=gate", ""),
        ),
    ];
    for (game, world, opener) in cases {
        let report = assert_finished(
            rig,
            level(for_game(game, hall(world, &[opener.clone(), gate.clone(), exit_at(540, 0)]))),
        );
        assert_eq!(
            (kinds(&report), report.notes.len(), report.not_simulated.len()),
            (vec![], 0, 0),
            "{opener}"
        );
    }
    let stays_open = hall("", &[pad("target=gate"), door(440, "targetname=gate"), exit_at(540, 0)]);
    assert_finished(rig, level(for_game("Half-Life", stays_open)));
}

#[test]
fn a_button_that_comes_back_turns_its_multisource_off() {
    let map = |wait| {
        let button = entity(
            "func_button",
            &format!("spawnflags=1;wait={wait};target=m"),
            &brush([-64, 0, 30], [-60, 16, 46], "wall"),
        );
        for_game(
            "Half-Life",
            hall(
                "",
                &[
                    button,
                    entity("multisource", "targetname=m", ""),
                    door(500, "wait=-1;master=m"),
                    exit_at(540, 0),
                ],
            ),
        )
    };
    let rig = &mut Rig::new();
    assert_finished(rig, level(map(4.0)));
    assert_stopped(rig, map(0.5), "is locked by multisource");
}

#[test]
fn what_a_game_ignores_opens_no_door_and_locks_none() {
    let gate = door(440, "wait=100;targetname=gate");
    let aloft = brush([0, 0, 340], [16, 16, 350], "trigger");
    let unreached = |class, keys: &str| {
        pad("target=a") + &entity(class, &format!("targetname=a;target=gate;{keys}"), &aloft)
    };
    let team_pad = entity(
        "trigger_multiple",
        "spawnflags=1;target=gate",
        &across([60, 76], [0, 64], "trigger"),
    );
    let locked_relay = pad("target=a")
        + &entity("trigger_relay", "targetname=a;target=gate;master=m", "")
        + &entity("multisource", "targetname=m", "")
        + &entity("trigger_once", "target=m", &aloft);
    let cases = [
        ("Quake", unreached("trigger_once", ""), true),
        ("Half-Life", unreached("trigger_once", ""), false),
        ("Half-Life", unreached("func_button", "spawnflags=1"), true),
        ("Half-Life", unreached("func_button", "spawnflags=257"), false),
        ("Half-Life", locked_relay, true),
        ("Quake", unreached("func_door_secret", ""), true),
        ("Quake 2", unreached("func_door_secret", ""), false),
        ("Quake 3", team_pad.replace("spawnflags", "count"), true),
        ("Quake 3", team_pad, false),
    ];
    for (game, opener, opens) in cases {
        let end = walk(game, "", &[opener.clone(), gate.clone()], "3 10 0").0;
        assert_eq!(end.x > 550.0, opens, "{game}: {opener}");
    }
}

#[test]
fn a_quake_2_train_leaves_a_halt_only_if_it_toggles() {
    let end = |flags| {
        let corner = |keys: &str| entity("path_corner", keys, "");
        let floor = brush([-32, -32, -7], [32, 32, 1], "wall");
        let entities = [
            entity("func_train", &format!("targetname=t;target=a;spawnflags={flags}"), &floor),
            corner("targetname=a;target=b;origin=-32 -32 -7"),
            corner("targetname=b;target=c;origin=18 -32 -7;wait=-1"),
            corner("targetname=c;origin=168 -32 -7;wait=-1"),
            entity("trigger_always", "target=t;delay=1", ""),
        ];
        walk("Quake 2", "", &entities, "4 0 0").0.x
    };
    assert!(end(1) < 60.0 && end(3) > 150.0, "{} {}", end(1), end(3));
}

#[test]
fn a_train_that_jumps_leaves_its_rider_behind() {
    let map = |flags| {
        let corner = |name, x, keys: &str| {
            entity("path_corner", &format!("targetname={name};origin={x} -32 184;{keys}"), "")
        };
        let corners = corner("a", 64, "target=b;wait=2")
            + &corner("b", 70, "target=c")
            + &corner("c", 400, &format!("target=d;spawnflags={flags}"))
            + &corner("d", 416, "target=a;wait=2");
        let train = entity("func_train", "target=d", &brush([0, 0, 0], [64, 64, 16], "wall"));
        for_game(
            "Quake 2",
            shelved(
                &across([480, 576], [0, 200], "wall"),
                &[
                    train,
                    corners.replace("target\" \"a", "target\" \"e")
                        + &corner("e", 64, &format!("target=a;spawnflags={flags}")),
                    exit_at(540, 200),
                ],
            ),
        )
    };
    let rig = &mut Rig::new();
    assert_finished(rig, level(map(0)));
    assert_stopped(rig, map(1), "a gap of");
}

#[test]
fn half_lifes_slime_and_quake_3s_target_kill_kill_at_once() {
    assert!(walk("Half-Life", &across([-64, 64], [0, 8], "!slime"), &[], "1 0 0").1);
    let kill = entity("trigger_multiple", "target=k", &across([60, 76], [0, 64], "trigger"))
        + &entity("target_kill", "targetname=k", "");
    assert!(walk("Quake 3", "", &[kill], "0.5 10 0").1);
}

#[test]
fn what_the_compilers_leave_out_neither_blocks_nor_seals() {
    let wall = |texture| across([200, 216], [0, 384], texture);
    let cases = [
        (String::new(), entity("func_detail", "zhlt_noclip=1", &wall("wall"))),
        (wall("skip"), String::new()),
        (wall("wall").replacen("wall", "noclip", 1), String::new()),
    ];
    for (world, detail) in cases {
        assert!(walk("Half-Life", &world, &[detail], "3 10 0").0.x > 550.0, "{world}");
    }
    let end = brush([576, -144, 0], [592, 144, 384], "wall");
    let sealed_by = |keys| {
        kinds(&quick_check(
            &level(hall("", &[]).replace(&end, "") + &entity("func_group", keys, &end)),
            &[],
        ))
    };
    assert_eq!([sealed_by(""), sealed_by("_omitbrushes=1")], [vec![], vec![FindingKind::Leak]]);
}

#[test]
fn movers_go_as_far_and_as_fast_as_in_their_games() {
    let floor = brush([-32, -32, -7], [32, 32, 1], "wall");
    let corners = entity("path_corner", "targetname=a;target=b;origin=0 0 -3;speed=400", "")
        + &entity("path_corner", "targetname=b;origin=500 0 -3;wait=-1", "");
    let x = walk(
        "Half-Life",
        "",
        &[entity("func_train", "target=a;speed=50", &floor), corners],
        "1 0 0",
    )
    .0
    .x;
    assert!((370.0..=400.0).contains(&x), "{x}");
    let diagonal = entity(
        "func_door",
        "angle=135;wait=-1;speed=2000;targetname=d",
        &brush([256, -64, 0], [384, 64, 160], "wall"),
    );
    let passes = |game| walk(game, "", &[pad("target=d"), diagonal.clone()], "3 10 0").0.x > 550.0;
    assert_eq!([passes("Quake"), passes("Quake 2")], [false, true]);
    let sunk = entity(
        "func_door",
        "angle=-2;wait=-1;speed=2000;distance=64",
        &across([200, 400], [-100, 96], "wall"),
    );
    assert_eq!(walk("Quake", "", &[sunk], "0.7 10 0\n0.5 5 0 jump\n1 0 0").0.z.round(), 32.0);
    let lift =
        entity("func_plat", "targetname=p;height=96", &brush([-48, -48, 88], [48, 48, 96], "wall"));
    let always = entity("trigger_always", "target=p", "");
    let top = |entities: &[String]| walk("Quake 3", "", entities, "3 0 0").0.z.round();
    assert_eq!([top(std::slice::from_ref(&lift)), top(&[lift, always])], [0.0, 96.0]);
}

#[test]
fn a_held_jump_does_not_bounce() {
    let held = "0.2 0 0\n".to_owned() + &"0.0167 0 0 jump\n".repeat(60);
    assert_eq!(walk("Quake", "", &[], &held).0.z.round(), 0.0);
    assert!(walk("Quake", "", &[], &(held + "0.1 0 0\n0.3 0 0 jump")).0.z > 40.0);
}

#[test]
fn a_crouched_player_climbs_at_a_third_of_the_speed_into_a_vent() {
    let vent = across([100, 576], [0, 128], "wall") + &across([100, 576], [168, 384], "wall");
    let ladder = [entity("func_ladder", "", &brush([96, -16, 0], [100, 16, 128], "aaatrigger"))];
    let after = |seconds| {
        walk("Half-Life", &vent, &ladder, &format!("0.6 5 0 crouch\n{seconds} 5 0 crouch")).0
    };
    assert!((after(1.5).z - after(0.5).z - 66.6).abs() < 2.0, "{} {}", after(0.5), after(1.5));
    assert!(after(4.0).x > 150.0, "{}", after(4.0));
}

/// Whether a run along the hall gets past a gate at x = 440.
fn opens_gate(game: &str, entities: &[String], route: &str) -> bool {
    let entities = [entities, &[door(440, "wait=100;targetname=gate")]].concat();
    walk(game, "", &entities, route).0.x > 550.0
}

#[test]
fn a_multi_manager_ignores_a_firing_while_it_runs_unless_it_has_threads() {
    let opens = |keys: &str| {
        let entities = [
            pad("target=m"),
            pad("target=m;delay=0.5"),
            entity("multi_manager", &format!("targetname=m;{keys}"), ""),
            entity("game_counter", "targetname=c;health=2;target=gate", ""),
        ];
        opens_gate("Half-Life", &entities, "4 10 0")
    };
    assert_eq!(["c=0.2", "c=1", "c=1;spawnflags=1"].map(opens), [true, false, true]);
}

#[test]
fn quake_3_removes_nothing_and_its_doors_and_delays_fire_late() {
    let touch = |keys| entity("trigger_multiple", keys, &across([-64, 76], [0, 64], "trigger"));
    assert!(opens_gate("Quake 2", &[touch("killtarget=gate")], "3 10 0"));
    assert!(!opens_gate("Quake 3", &[touch("killtarget=gate")], "3 10 0"));

    let slow = entity(
        "func_door",
        "angle=-1;speed=10;targetname=slow;target=gate",
        &brush([0, 100, 200], [16, 116, 246], "wall"),
    );
    let chain = [touch("target=slow"), slow];
    assert!(opens_gate("Quake 2", &chain, "3 10 0"));
    assert!(!opens_gate("Quake 3", &chain, "3 10 0") && opens_gate("Quake 3", &chain, "5 10 0"));

    let delay = [touch("target=d"), entity("target_delay", "targetname=d;wait=3;target=gate", "")];
    assert!(!opens_gate("Quake 3", &delay, "3 0 0\n2.5 10 0"));
    assert!(opens_gate("Quake 3", &delay, "3 0 0\n4.5 10 0"));

    let wall = |keys| [entity("func_static", keys, &across([200, 216], [0, 384], "wall"))];
    let passes = |keys| walk("Quake 3", "", &wall(keys), "3 10 0").0.x > 550.0;
    assert_eq!(["notta=1", "notq3a=1"].map(passes), [false, true]);
}

#[test]
fn only_the_later_quakes_doors_travel_2_units_farther() {
    let floor = brush([-48, -48, -60], [48, 48, 0], "wall");
    let riser = [entity("func_door", "angle=-1;lip=10;wait=100", &floor)];
    let risen = |game| walk(game, "", &riser, "2 0 0").0.z.round();
    assert_eq!(["Quake", "Quake 2", "Quake 3"].map(risen), [50.0, 52.0, 52.0]);
}

#[test]
fn quake_2s_lifts_gather_speed_and_lose_it() {
    let height = |keys: &str, seconds: f64| {
        let floor = brush([-48, -48, 292], [48, 48, 300], "wall");
        let lift = entity("func_plat", &format!("height=300;{keys}"), &floor);
        walk("Quake 2", "", &[lift], &format!("at 0 0 0\n{seconds} 0 0")).0.z
    };
    // At 500 units a second squared, 200 units a second are reached in 0.4 s, and 40 units are lost.
    for (keys, seconds, expected) in [
        ("", 1.0, 160.0),
        ("", 1.7, 290.0),
        ("", 2.0, 300.0),
        ("accel=4", 2.0, 80.0),
        ("accel=200;decel=200", 1.0, 200.0),
    ] {
        crate::assert_near!(height(keys, seconds), expected, 5.0, "{keys} after {seconds} s");
    }
}

#[test]
fn a_door_of_quake_2_that_turns_back_gathers_speed_anew() {
    let keys = "angle=-1;spawnflags=32;speed=200;accel=0.4;targetname=a";
    let fire = |delay| {
        let here = brush([-16, -16, 0], [16, 16, 32], "trigger");
        entity("trigger_once", &format!("target=a;delay={delay}"), &here)
    };
    let entities = [
        entity("func_door", keys, &brush([-48, -48, -300], [48, 48, 0], "wall")),
        fire(0),
        fire(2),
    ];
    // At 40 units a second squared, it rises 80 units in two seconds, and sinks 20 in the next.
    crate::assert_near!(walk("Quake 2", "", &entities, "3 0 0").0.z, 60.0, 5.0);
}

fn keyhole(x: i32, key: &str) -> String {
    entity("trigger_multiple", &format!("target=k{x}"), &across([x - 30, x], [0, 384], "trigger"))
        + &entity("trigger_key", &format!("targetname=k{x};item={key};target=d{x}"), "")
        + &door(x, &format!("wait=-1;targetname=d{x}"))
}

#[test]
fn quake_2_counts_its_keys() {
    let locks = keyhole(300, "key_power_cube") + &keyhole(440, "key_power_cube");
    let map = |cubes| {
        let cubes = entity("key_power_cube", "origin=30 0 224", "").repeat(cubes);
        for_game("Quake 2", shelved("", &[cubes, locks.clone(), exit_at(540, 0)]))
    };
    let rig = &mut Rig::new();
    assert_finished(rig, level(map(2)));
    assert_stopped(rig, map(1), "power cube");
    // Both are assumed to come from other levels.
    assert_finished(rig, level(map(0)));
}

#[test]
fn a_key_that_the_map_makes_is_not_assumed() {
    let spawner = entity("target_spawner", "targetname=s;target=key_pass;origin=160 0 64", "");
    let entities =
        |name: &str| [pad(&format!("target={name}")), spawner.clone(), keyhole(300, "key_pass")];
    let passes = |name| walk("Quake 2", "", &entities(name), "3 10 0").0.x > 550.0;
    assert_eq!(["s", "other"].map(passes), [true, false]);
}

#[test]
fn quake_2s_prisoner_fires_its_target_as_it_dies_and_a_death_target_comes_first() {
    let opens = |keys: &str| {
        let prisoner = entity("misc_insane", &format!("origin=200 64 24;{keys}"), "");
        opens_gate("Quake 2", &[prisoner], "0.1 0 0\nfire 2\n3 10 0")
    };
    let cases = ["target=gate", "deathtarget=gate", "target=gate;deathtarget=other"];
    assert_eq!(cases.map(opens), [true, true, false]);
}

#[test]
fn a_secret_doors_angle_is_always_a_yaw() {
    let hatch = entity(
        "func_door_secret",
        "angle=-2;spawnflags=1",
        &brush([-40, -40, 0], [40, 40, 16], "wall"),
    );
    let level = level(hall("", &[hatch]));
    let stops = &level.machines[0].mover().unwrap().stops;
    assert!(stops.iter().all(|stop| stop.offset.y == 0.0) && stops[1].offset.z > 2.4);
}

#[test]
fn a_half_life_exit_works_only_within_its_transition() {
    let map = |keys: &str, from| {
        let space = across([from, from + 40], [0, 384], "trigger");
        let entities = [
            entity(
                "trigger_changelevel",
                &format!("map=next;landmark=l;{keys}"),
                &across([540, 556], [0, 64], "trigger"),
            ),
            entity("trigger_transition", "targetname=l", &space),
            entity("info_landmark", "targetname=l;origin=0 0 64", ""),
            pad("target=out"),
        ];
        let level = level(for_game("Half-Life", hall("", &entities)));
        let (settings, rig) =
            (level.settings(&Options::default().for_check()).unwrap().0, &mut Rig::new());
        let mut world = rig.world(level, settings, None);
        rig.walk(&mut world, "3 10 0", |_| {});
        world.game.has_ended()
    };
    let fired = "targetname=out;spawnflags=2";
    assert_eq!(
        [map("", 530), map("", 50), map(fired, 50), map(fired, 530)],
        [true, false, true, false]
    );
}
