//! The level plays itself: the moves that it has, and that its proofs are real.

mod blockers;
mod entities;
mod findings;
mod games;
mod goals;
mod locks;
mod puzzles;
mod searching;
mod story;

use zwalk::internals::{Event, FindingKind, Level, Options, Report, Route, Verdict};

use crate::support::judge::Judge;
use crate::support::maps::{across, brush, entity, hall};
use crate::support::{Rig, cafe, check, parse, shared_level};

fn exit_at(x: i32, z: i32) -> String {
    entity("trigger_changelevel", "map=next", &across([x, x + 16], [z, z + 64], "trigger"))
}

fn level(map: String) -> Level {
    parse("hall.map", map).unwrap()
}

/// The hall, with the start on a shelf 200 high that ends at x = 64.
fn shelved(world: &str, entities: &[String]) -> String {
    hall(&(across([-64, 64], [0, 200], "wall") + world), entities).replace("0 0 24", "0 0 224")
}

fn kinds(report: &Report) -> Vec<FindingKind> {
    report.findings.iter().map(|finding| finding.kind).collect()
}

fn texts(report: &Report) -> [Vec<&str>; 2] {
    [&report.findings, &report.notes].map(|list| list.iter().map(|it| &*it.text).collect())
}

/// Plays a route's text, judged on exact geometry, and gives what happened on its last tick.
fn replay(rig: &mut Rig, level: Level, route: &Route) -> Option<Event> {
    let settings = level.settings(&Options::default().for_check()).unwrap().0;
    let mut world = rig.world(level, settings, None);
    let mut judge = Judge::new(&world);
    rig.walk(&mut world, &route.to_string(), |world| judge.check(world));
    world.game.event()
}

#[track_caller]
fn assert_finished(rig: &mut Rig, level: Level) -> Report {
    let report = check(rig, level.clone());
    assert_eq!(
        (report.verdict, report.complete),
        (Verdict::Finished, true),
        "{:?}",
        report.findings
    );
    assert_eq!(replay(rig, level, &report.proof.as_ref().unwrap().0.route), Some(Event::Exit));
    report
}

#[track_caller]
fn assert_stopped(rig: &mut Rig, map: String, cause: &str) -> Report {
    let report = check(rig, level(map));
    assert_eq!((report.verdict, report.complete), (Verdict::NoWayFound, true));
    let mut unreached =
        report.findings.iter().filter(|finding| finding.kind == FindingKind::Unreached);
    assert!(unreached.any(|finding| finding.text.contains(cause)), "{:#?}", texts(&report));
    report
}

#[test]
fn it_jumps_as_high_and_as_far_as_the_game_does_and_no_more() {
    let rig = &mut Rig::new();
    let ledge = |height| hall(&across([300, 576], [0, height], "wall"), &[exit_at(540, height)]);
    assert_finished(rig, level(ledge(42)));
    assert_stopped(rig, ledge(46), "a ledge of 46");
    let gap = |width| shelved(&across([64 + width, 576], [0, 200], "wall"), &[exit_at(540, 200)]);
    assert_finished(rig, level(gap(228)));
    assert_stopped(rig, gap(256), "a gap of 256");
}

#[test]
fn it_steps_onto_a_lift_while_its_button_is_delayed() {
    let lift = entity(
        "func_door",
        "angle=-1;lip=-184;speed=2000;wait=-1;targetname=up",
        &brush([340, 60, -14], [400, 128, 2], "wall"),
    );
    let button = entity(
        "func_button",
        "angle=180;speed=200;wait=-1;delay=3;target=up",
        &brush([-64, -128, 16], [-56, -96, 48], "wall"),
    );
    let map = hall(&across([400, 576], [0, 200], "wall"), &[lift, button, exit_at(540, 200)]);
    assert_finished(&mut Rig::new(), level(map));
}

#[test]
fn it_pulls_up_in_the_air_to_land_on_posts() {
    let posts = [(150, 0), (250, 60), (350, -20)]
        .map(|(x, y)| brush([x, y, 0], [x + 12, y + 12, 200], "wall"));
    let map =
        shelved(&(posts.concat() + &across([480, 576], [0, 200], "wall")), &[exit_at(540, 200)]);
    assert_finished(&mut Rig::new(), level(map));
}

#[test]
fn it_finds_a_slot_that_is_barely_wider_than_the_body() {
    let rig = &mut Rig::new();
    let slot = |from, width| {
        let wall = brush([300, -128, 0], [340, from, 384], "wall")
            + &brush([300, from + width, 0], [340, 128, 384], "wall");
        hall(&wall, &[exit_at(540, 0)])
    };
    for from in [-90, 6, 58] {
        assert_finished(rig, level(slot(from, 36)));
    }
    assert_stopped(rig, slot(6, 30), "an opening 30 wide");
}

#[test]
fn it_swims_under_a_wall_and_leaps_out_at_a_bank() {
    let pool = across([64, 400], [0, 184], "*water") + &across([200, 240], [72, 384], "wall");
    let map = shelved(&(pool + &across([400, 576], [0, 200], "wall")), &[exit_at(540, 200)]);
    assert_eq!(kinds(&assert_finished(&mut Rig::new(), level(map))), []);
}

#[test]
fn it_climbs_and_crouches_in_the_games_that_do() {
    let world = across([300, 576], [0, 160], "wall") + &across([400, 440], [200, 384], "wall");
    let ladder = entity("func_ladder", "", &brush([292, 40, 0], [300, 72, 164], "aaatrigger"));
    let map = hall(&world, &[ladder, exit_at(540, 160)]).replace("0 0 24", "0 0 36");
    assert_finished(&mut Rig::new(), level(format!("// Game: Half-Life\n{map}")));
}

#[test]
fn it_rides_lifts_doors_trains_and_jump_pads() {
    let rig = &mut Rig::new();
    let (cliff, top) = (across([400, 576], [0, 200], "wall"), exit_at(540, 200));
    let platform = |z| brush([304, -48, z], [400, 48, z + 16], "wall");
    let lift = entity("func_plat", "height=184", &platform(184));
    let door = entity("func_door", "angle=-1;lip=-168;targetname=up", &platform(0));
    let button =
        entity("func_button", "angle=90;target=up", &brush([330, 120, 16], [362, 128, 48], "wall"));
    let pad = entity(
        "trigger_push",
        "angle=-1;speed=70",
        &brush([340, 60, 0], [384, 100, 16], "trigger"),
    );
    for way_up in [lift, door + &button, pad] {
        assert_finished(rig, level(hall(&cliff, &[way_up, top.clone()])));
    }
    let corners = [("near", 70, "far"), ("far", 400, "near")].map(|(name, x, next)| {
        entity("path_corner", &format!("targetname={name};target={next};origin={x} -32 184"), "")
    });
    let train = entity("func_train", "target=far", &brush([0, 0, 0], [64, 64, 16], "wall"));
    assert_finished(
        rig,
        level(shelved(&across([480, 576], [0, 200], "wall"), &[train, corners.concat(), top])),
    );
}

#[test]
fn it_hurries_through_a_timed_door_if_there_is_time() {
    let rig = &mut Rig::new();
    let timed = |wait: f64| {
        let door = entity(
            "func_door",
            &format!("angle=-1;speed=2000;wait={wait};targetname=a"),
            &across([480, 496], [0, 384], "wall"),
        );
        let button = entity(
            "func_button",
            "angle=180;target=a",
            &brush([-64, 60, 16], [-56, 92, 48], "wall"),
        );
        hall("", &[door, button, exit_at(540, 0)])
    };
    assert_finished(rig, level(timed(2.0)));
    assert_stopped(rig, timed(0.6), "in time");
}

#[test]
fn it_shoots_kills_and_fetches_keys_in_the_order_that_works() {
    let door = |x, keys| {
        entity(
            "func_door",
            &format!("angle=-1;wait=-1;{keys}"),
            &across([x, x + 16], [0, 384], "wall"),
        )
    };
    let entities = [
        entity(
            "func_button",
            "health=1;angle=180;target=first",
            &brush([-64, 0, 300], [-56, 32, 332], "wall"),
        ),
        door(100, "targetname=first"),
        entity("monster_army", "origin=180 -64 24;target=count", ""),
        entity("monster_army", "origin=180 64 24;target=count", ""),
        entity("trigger_counter", "targetname=count;target=second", ""),
        door(260, "targetname=second"),
        entity("item_key1", "origin=340 90 24", ""),
        door(440, "spawnflags=16"),
        exit_at(540, 0),
    ];
    let report = assert_finished(&mut Rig::new(), level(hall("", &entities)));
    assert_eq!(report.proof.as_ref().unwrap().0.route.to_string().matches("fire").count(), 3);
    assert_eq!((kinds(&report), report.items[0].reached), (vec![], true));
}

#[test]
fn it_leaves_alone_a_trigger_that_shuts_the_way() {
    let door = entity(
        "func_door",
        "angle=-1;spawnflags=1;wait=-1;speed=2000;targetname=a",
        &across([480, 496], [0, 384], "wall"),
    );
    let trigger =
        entity("trigger_once", "target=a", &brush([30, -128, 0], [60, 40, 384], "trigger"));
    assert_finished(&mut Rig::new(), level(hall("", &[door, trigger, exit_at(540, 0)])));
}

#[test]
fn the_cafe_has_no_trap_and_no_way_out() {
    let report = check(&mut Rig::new(), cafe());
    assert!(report.findings.is_empty(), "{:?}", report.findings);
    assert_eq!((report.verdict, report.complete), (Verdict::NoExit, true));
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn real_maps_are_finished_with_no_false_alarm() {
    let rig = &mut Rig::new();
    for name in ["map/e1m2.map", "map/e3m7.map"] {
        let report = assert_finished(rig, shared_level(name));
        assert_eq!(kinds(&report), [], "{name}");
        assert!(report.secrets.iter().all(|secret| secret.reached), "{name}");
    }
}

#[test]
fn a_monster_that_is_woken_in_a_corridor_runs_to_the_teleporter_at_its_end() {
    let closet = brush([-64, 400, -16], [900, 560, 0], "wall")
        + &[400, 544].map(|y| brush([-64, y, 0], [900, y + 16, 128], "wall")).concat();
    let entities = [
        entity("monster_shambler", "origin=800 480 24;angle=180;targetname=wake;target=gate", ""),
        entity("trigger_teleport", "target=arena", &brush([0, 416, 0], [16, 544, 64], "trigger")),
        entity("info_teleport_destination", "targetname=arena;origin=300 0 0", ""),
        entity("trigger_once", "target=wake", &across([60, 76], [0, 64], "trigger")),
        entity(
            "func_door",
            "angle=-1;wait=-1;targetname=gate",
            &across([440, 456], [0, 384], "wall"),
        ),
        exit_at(540, 0),
    ];
    assert_finished(&mut Rig::new(), level(hall(&closet, &entities)));
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn a_swimmer_who_bobs_up_in_a_nook_is_not_trapped() {
    let report = check(&mut Rig::new(), shared_level("map/e2m5.map"));
    assert_eq!(
        (report.verdict, kinds(&report), report.notes.len()),
        (Verdict::Finished, vec![], 0)
    );
}
