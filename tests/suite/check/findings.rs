//! What a check finds wrong, and what the command makes of it.

use std::fs;
use std::process::Command;

use serde_json::Value;
use zwalk::internals::{Event, FindingKind::*, Verdict};

use super::{assert_finished, assert_stopped, exit_at, kinds, level, replay, shelved};
use crate::support::maps::{across, brush, entity, hall};
use crate::support::{Rig, check};

fn door(x: i32, keys: &str) -> String {
    entity("func_door", &format!("angle=-1;wait=-1;{keys}"), &across([x, x + 16], [0, 384], "wall"))
}

/// A shelf, a pit and another shelf with the exit.
fn pit(filling: &str) -> String {
    shelved(&(across([200, 576], [0, 200], "wall") + filling), &[exit_at(540, 200)])
}

#[test]
fn a_pit_is_one_trap_unless_it_can_be_left_or_died_in() {
    let rig = &mut Rig::new();
    let report = assert_finished(rig, level(pit("")));
    assert_eq!(kinds(&report), [Trap]);
    let end = *report.findings[0].replay.as_ref().unwrap().trail.last().unwrap();
    assert!(end.y.abs() < 0.01 && (2.0..6.25).contains(&end.x), "{end}");
    let stairs = (1..5).map(|step| brush([64, step * 40 - 80, 0], [200, 128, step * 40], "wall"));
    for filling in [across([64, 200], [0, 30], "*lava1"), stairs.collect()] {
        assert_eq!(kinds(&assert_finished(rig, level(pit(&filling)))), []);
    }
}

#[test]
fn a_drop_before_the_key_is_a_trap() {
    let key = |origin| entity("item_key2", &format!("origin={origin}"), "");
    let map =
        |origin| level(shelved("", &[key(origin), door(440, "spawnflags=8"), exit_at(540, 0)]));
    let rig = &mut Rig::new();
    assert_eq!(kinds(&assert_finished(rig, map("-40 100 224"))), [Trap]);
    assert_eq!(kinds(&assert_finished(rig, map("300 100 24"))), []);
}

#[test]
fn it_says_which_door_stops_the_body_and_what_that_waits_for() {
    let rig = &mut Rig::new();
    let key = entity("item_key2", "origin=480 0 24", "");
    let report = assert_stopped(
        rig,
        hall("", &[door(300, "spawnflags=8"), key, exit_at(540, 0)]),
        "gold key, which is item_key2 at (480 0 24)",
    );
    assert_eq!(kinds(&report), [Unreached]);
    let button =
        entity("func_button", "angle=180;target=gaet", &brush([-64, 0, 16], [-56, 32, 48], "wall"));
    let report =
        check(rig, level(hall("", &[door(300, "targetname=gate"), button, exit_at(540, 0)])));
    assert_eq!((report.verdict, kinds(&report)), (Verdict::NoWayFound, vec![Wiring]));
    let finding = &report.findings[0];
    assert_eq!((finding.entity, finding.blocker.as_ref().unwrap().entity), (Some(3), Some(2)));
    let consequence = report.notes.iter().find(|note| note.kind == Unreached).unwrap();
    assert!(consequence.text.contains("`gate`, which nothing fires"), "{}", consequence.text);
}

#[test]
fn where_two_doors_bar_two_ways_both_are_named() {
    let half = |y: i32, keys: &str| {
        entity("func_door", keys, &brush([300, y, 0], [316, y + 96, 384], "wall"))
    };
    let doors = [half(-128, "angle=-1;targetname=a"), half(32, "angle=-1;spawnflags=16")];
    let pier = brush([300, -32, 0], [316, 32, 384], "wall");
    let map = hall(&pier, &[doors.concat(), exit_at(540, 0)]);
    let report = check(&mut Rig::new(), level(map));
    assert_eq!((report.verdict, kinds(&report)), (Verdict::NoWayFound, vec![Wiring, Wiring]));
    let consequence = report.notes.iter().find(|note| note.kind == Unreached).unwrap();
    for cause in ["`a`, which nothing fires", "silver key, and the level has none"] {
        assert!(consequence.text.contains(cause), "{}", consequence.text);
    }
}

#[test]
fn a_way_out_may_take_a_jump_and_its_route_falls_out() {
    let yard = |rim: i32| {
        let walls = [
            ([-144, -144], [144, -128]),
            ([-144, 128], [144, 144]),
            ([-144, -128], [-128, 128]),
            ([128, -128], [144, 128]),
        ];
        let walls =
            walls.map(|([x, y], [far_x, far_y])| brush([x, y, 0], [far_x, far_y, rim], "wall"));
        let world = brush([-144, -144, -16], [144, 144, 0], "wall") + &walls.concat();
        level(entity("worldspawn", "", &world) + &entity("info_player_start", "origin=0 0 24", ""))
    };
    let rig = &mut Rig::new();
    let report = check(rig, yard(40));
    assert_eq!((report.verdict, kinds(&report)), (Verdict::NoExit, vec![Leak, WayOut]));
    let route = &report.findings[1].replay.as_ref().unwrap().route;
    assert_eq!(replay(rig, yard(40), route), Some(Event::Respawn));
    assert_eq!(kinds(&check(rig, yard(48))), [Leak]);
}

#[test]
fn a_start_or_a_destination_with_no_room_is_found_and_one_against_a_wall_is_not() {
    let entities = [
        entity("info_player_deathmatch", "origin=300 112 24", ""),
        entity("info_player_deathmatch", "origin=400 124 24", ""),
        entity("trigger_teleport", "target=far", &brush([100, 0, 0], [132, 32, 64], "trigger")),
        entity("info_teleport_destination", "targetname=far;origin=500 0 24", ""),
    ];
    let report = check(
        &mut Rig::new(),
        level(hall(&brush([470, -30, 0], [530, 30, 200], "wall"), &entities)),
    );
    let found =
        Vec::from_iter(report.findings.iter().map(|finding| (finding.kind, finding.entity)));
    assert_eq!(found, [(Start, Some(3)), (Start, Some(5))]);
    assert!(report.starts[1].reached);
}

#[test]
fn the_command_writes_routes_that_walk_plays_and_the_same_report_on_any_number_of_cores() {
    let folder = tempfile::tempdir().unwrap();
    let zwalk = |arguments: &str, cores: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_zwalk"));
        command.args(arguments.split(' ')).current_dir(&folder).env("RAYON_NUM_THREADS", cores);
        let output = command.output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let roof = |x| brush([-80, -144, 384], [x, 144, 400], "wall");
    fs::write(folder.path().join("a.map"), pit("").replace(&roof(592), &roof(575))).unwrap();
    fs::write(folder.path().join("b.map"), hall("", &[exit_at(540, 0)])).unwrap();

    let (status, json) = zwalk("check a.map --json --out out --jump-speed 9", "1");
    assert_eq!(
        (status, &json),
        (3, &zwalk("check a.map --json --out again --jump-speed 9", "3").1)
    );
    assert_eq!(read("out/exit.route"), read("again/exit.route"));
    let report: Value = serde_json::from_str(&json).unwrap();
    let found =
        [&report["verdict"], &report["findings"][0]["kind"], &report["findings"][1]["kind"]];
    assert_eq!(found, ["finished", "leak", "trap"]);
    assert_eq!(report["exits"][0]["classname"], "trigger_changelevel");
    assert!(read("out/leak.pts").starts_with("0.000 0.000 224.000\n"));
    assert!(zwalk("walk a.map --route out/exit.route", "1").1.ends_with("\"event\":\"exit\"}\n"));
    assert_eq!(zwalk("walk a.map --route out/trap-1.route", "1").0, 0);

    let (status, text) = zwalk("check b.map --out out", "2");
    assert_eq!((status, text.split(':').nth(1)), (0, Some(" finished")));
    let left =
        fs::read_dir(folder.path().join("out")).unwrap().map(|file| file.unwrap().file_name());
    let mut left = Vec::from_iter(left);
    left.sort();
    assert_eq!(left, [".zwalk-written", "exit.route", "storey-00.png"]);
}
