//! What is said with no search: mistakes in entities, and what is not simulated.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use zwalk::internals::quick_check;

use super::{assert_stopped, exit_at, level};
use crate::support::Rig;
use crate::support::maps::{across, brush, entity, hall};

fn door(keys: &str) -> String {
    entity("func_door", &format!("angle=-1;wait=-1;{keys}"), &across([300, 316], [0, 384], "wall"))
}

#[test]
fn a_mistake_is_a_finding_if_the_game_stops_or_drops_the_entity_and_else_a_note() {
    let cube = &brush([100, 0, 0], [132, 32, 32], "wall");
    let cases = [
        (entity("trigger_changelevel", "", cube), "finding", "has no `map`"),
        (entity("trigger_teleport", "", cube), "finding", "has no `target`"),
        (entity("func_train", "", cube), "finding", "has no `target`"),
        (entity("monster_orge", "origin=200 0 24", ""), "finding", "the nearest is `monster_ogre`"),
        (entity("item_key1", "origin=200 130 24", ""), "finding", "is in a wall"),
        (entity("monster_ogre", "origin=200 110 24", ""), "note", "stuck in a wall"),
        (entity("func_plat", "targetname=lift", cube), "note", "nothing fires"),
        (door("targetname=a"), "finding", "nothing fires"),
        (door("targetname=a;message=Broken"), "note", "nothing fires"),
        (door("targetname=a;_zwalk_ignore=1"), "note", "nothing fires"),
        (entity("func_fall", "target=nobody", cube), "note", "names nothing"),
    ];
    for (mistake, weight, words) in cases {
        let report = quick_check(&level(hall("", &[mistake])), &[]);
        let all = [("finding", &report.findings), ("note", &report.notes)]
            .map(|(weight, list)| list.iter().map(move |it| (weight, &it.text)));
        let all = Vec::from_iter(all.into_iter().flatten());
        assert!(
            all.len() == 1 && all[0].0 == weight && all[0].1.contains(words),
            "{words}: {all:?}"
        );
    }
}

#[test]
fn a_name_is_offered_only_when_it_is_near() {
    let advice = |target| {
        let map =
            hall("", &[entity("trigger_relay", &format!("targetname=gate;target={target}"), "")]);
        quick_check(&level(map), &[]).findings[0].text.contains("nearest")
    };
    assert_eq!(["gaet", "GATE", "bridge", "g"].map(advice), [true, true, false, false]);
}

#[test]
fn what_a_mod_adds_is_listed_and_is_no_wiring_fault() {
    let pad = &across([100, 116], [0, 64], "trigger");
    for (opener, key) in [
        (entity("trigger_look", "target=a", pad), None),
        (entity("trigger_once", "event=a", pad), Some("event")),
    ] {
        let map = hall(
            "",
            &[
                opener,
                door("targetname=a"),
                entity("misc_smoke", "origin=0 0 99", ""),
                exit_at(540, 0),
            ],
        );
        let report = assert_stopped(&mut Rig::new(), map, "that is not simulated");
        assert_eq!(
            Vec::from_iter(report.not_simulated.iter().map(|it| (it.entity, it.key.as_deref()))),
            [(2, key)]
        );
        assert_eq!(
            (report.findings.len(), &*report.headline()),
            (1, "no way found to an exit; 1 entity was not simulated")
        );
    }
}

#[test]
fn a_quick_check_looks_at_every_skill_with_no_opengl() {
    let soldier = |keys| entity("monster_army", &format!("origin=200 0 24;target=c;{keys}"), "");
    let counter = entity("trigger_counter", "targetname=c;target=a", "");
    let folder = tempfile::tempdir().unwrap();
    let map = hall(
        "",
        &[counter, soldier(""), soldier("spawnflags=256"), door("targetname=a"), exit_at(540, 0)],
    );
    fs::write(folder.path().join("a.map"), map).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_zwalk"));
    command
        .args(["check", "a.map", "--quick", "--json"])
        .current_dir(&folder)
        .env("__EGL_VENDOR_LIBRARY_FILENAMES", "none")
        .env_remove("DISPLAY");
    let output = command.output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &report["verdict"], &report["notes"]),
        (Some(3), &json!("not_searched"), &json!([]))
    );
    assert_eq!(
        report["findings"][0]["text"],
        "trigger_counter wants 2 firings, and this skill has 1 (skill 0)"
    );
}
