//! Which exit is the goal, and at which skills.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use zwalk::internals::{FindingKind::SoftLock, Report};

use super::{assert_finished, exit_at, kinds, level};
use crate::support::maps::{across, brush, entity, hall};
use crate::support::{Rig, check};

fn door(keys: &str) -> String {
    entity(
        "func_door",
        &format!("angle=-1;speed=2000;{keys}"),
        &across([300, 316], [0, 384], "wall"),
    )
}

fn button(keys: &str) -> String {
    entity(
        "func_button",
        &format!("angle=90;{keys}"),
        &brush([100, 120, 16], [132, 128, 48], "wall"),
    )
}

/// An exit behind the start, and one behind a door whose button has this `wait`.
fn two_exits(wait: i32) -> String {
    let button = button(&format!("target=a;wait={wait}"));
    hall("", &[exit_at(-60, 0), door("wait=2;targetname=a"), button, exit_at(540, 0)])
}

fn backs(report: &Report) -> Vec<bool> {
    report.exits.iter().map(|exit| exit.back.unwrap()).collect()
}

/// The exit status, the output and the errors of a command in a folder that has the map as `a.map`.
fn zwalk(folder: &tempfile::TempDir, map: &str, arguments: &str) -> (i32, String, String) {
    fs::write(folder.path().join("a.map"), map).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_zwalk"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), out, errors)
}

#[test]
fn an_exit_that_leads_back_is_not_the_goal_and_hides_no_soft_lock() {
    let rig = &mut Rig::new();
    let report = assert_finished(rig, level(two_exits(-1)));
    assert_eq!((backs(&report), kinds(&report)), (vec![true, false], vec![SoftLock]));
    assert!(report.proof.unwrap().1 == 5 && report.exits.iter().all(|exit| exit.reached));
    let both_near = hall("", &[exit_at(-60, 0), exit_at(540, 0)]);
    assert_eq!(backs(&assert_finished(rig, level(both_near))), [false, false]);
    let slow_door = door("wait=-1").replace("2000", "8");
    let one_far = hall("", &[exit_at(-60, 0), slow_door, exit_at(540, 0)]);
    assert_eq!(backs(&assert_finished(rig, level(one_far))), [true, false]);
}

#[test]
fn the_exits_of_a_hub_do_not_lead_back() {
    let rig = &mut Rig::new();
    for (maps, are_back) in [(["one", "two", "three"], false), (["one", "two", "two"], true)] {
        let near = maps.into_iter().zip([-120, -20, 80]).map(|(map, y)| {
            let zone = brush([-60, y, 0], [-44, y + 40, 64], "trigger");
            entity("trigger_changelevel", &format!("map={map}"), &zone)
        });
        let map = hall("", &[near.collect(), door("wait=-1;targetname=a"), exit_at(540, 0)]);
        let report = check(rig, level(map));
        assert_eq!(backs(&report), [are_back, are_back, are_back, false]);
        assert_eq!(report.proof.is_none(), are_back);
    }
}

#[test]
fn a_half_life_player_may_start_inside_the_way_back_and_quake_2s_is_fired_by_a_trigger() {
    let rig = &mut Rig::new();
    let onward = door("wait=-1;targetname=a")
        + &entity("trigger_once", "target=a", &across([200, 216], [0, 64], "trigger"));
    let inside = hall("", &[exit_at(-8, 0), onward.clone(), exit_at(540, 0)]);
    let inside = format!("// Game: Half-Life\n{}", inside.replace("\"0 0 24", "\"0 0 36"));
    assert_eq!(backs(&assert_finished(rig, level(inside))), [true, false]);
    let exit = |x: i32, name: &str| {
        entity("trigger_once", &format!("target={name}"), &across([x, x + 16], [0, 64], "trigger"))
            + &entity("target_changelevel", &format!("targetname={name};map={name}"), "")
    };
    let fired = hall("", &[exit(-60, "last"), onward, exit(540, "next")]);
    assert_eq!(backs(&check(rig, level(format!("// Game: Quake 2\n{fired}")))), [true, false]);
}

#[test]
fn the_text_names_the_flag_that_chooses_an_exit() {
    let (folder, map) = (&tempfile::tempdir().unwrap(), &two_exits(1));
    let (status, text, _) = zwalk(folder, map, "check a.map");
    assert!(status == 0 && text.contains("lead back") && text.contains("--exit 2"), "{text}");
    assert_eq!(text.matches("finished").count(), 1, "{text}");
    let text = zwalk(folder, map, "check a.map --exit 2").1;
    assert!(text.contains("reached in 0:01") && !text.contains("--exit"), "{text}");
    assert!(text.contains("shuts behind a player"), "the far exit ends no soft lock: {text}");
    let (status, _, errors) = zwalk(folder, map, "check a.map --exit 3");
    assert!(status == 2 && errors.contains("the exits are 2 (trigger_changelevel"), "{errors}");
}

#[test]
fn every_skill_is_played_and_the_verdict_is_the_worst() {
    let folder = &tempfile::tempdir().unwrap();
    let report = |map: &str| {
        let (status, json, _) = zwalk(folder, map, "check a.map --skill all --json --out out");
        (status, serde_json::from_str::<Value>(&json).unwrap())
    };
    let wall_on_hard = entity("func_wall", "spawnflags=768", &across([300, 316], [0, 384], "wall"));
    let (status, hard) = report(&hall("", &[wall_on_hard, exit_at(540, 0)]));
    assert_eq!((status, &hard["verdict"]), (3, &json!("no_way_found")));
    assert_eq!(hard["findings"][0]["skills"], json!([2]));

    let once = button("target=a;wait=-1;spawnflags=1536") + &button("target=a;spawnflags=256");
    let map = hall("", &[door("wait=2;targetname=a"), once, exit_at(540, 0)]);
    let (status, easy) = report(&map);
    assert_eq!((status, &easy["verdict"]), (3, &json!("finished")));
    assert_eq!(easy["findings"][0]["skills"], json!([0]));
    let route = fs::read_to_string(folder.path().join("out/soft-lock-1.route")).unwrap();
    assert!(route.contains("set skill 0"), "{route}");
    let text = zwalk(folder, &map, "check a.map --skill all").1;
    assert!(text.contains("shut again (skill 0)") && text.contains("at 3 of 3 skills"), "{text}");
    assert_eq!(zwalk(folder, &map, "info a.map --skill all").0, 2);
}

#[test]
fn a_limit_before_any_verdict_is_no_finding_and_has_a_status_of_its_own() {
    let closet = brush([64, -128, 0], [80, 128, 384], "wall");
    let entities = [
        entity("trigger_multiple", "target=c", &across([-60, 60], [0, 64], "trigger")),
        entity("trigger_counter", "targetname=c;target=end;count=100000", ""),
        entity("target_changelevel", "targetname=end;map=next", ""),
    ];
    let map = format!("// Game: Quake 2\n{}", hall(&closet, &entities));
    let (status, text, _) = zwalk(&tempfile::tempdir().unwrap(), &map, "check a.map");
    assert!(status == 4 && text.contains("limit") && text.contains("note: unreached"), "{text}");
}

#[test]
fn skills_that_differ_only_in_idle_monsters_are_searched_once() {
    let folder = &tempfile::tempdir().unwrap();
    let ogre = entity("monster_ogre", "origin=200 0 24;spawnflags=256", "");
    let ticks = |skill: &str| {
        let map = hall("", &[ogre.clone(), exit_at(540, 0)]);
        let json = zwalk(folder, &map, &format!("check a.map --json --skill {skill}")).1;
        serde_json::from_str::<Value>(&json).unwrap()["ticks"].clone()
    };
    assert_eq!(ticks("all"), ticks("1"));
}
