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

/// Asserts that the check with no search says exactly these things, each as "finding: …" or "note: …".
#[track_caller]
fn assert_says(game: &str, entities: &[String], expected: &[&str]) {
    let (game, keys) = game.split_once(';').unwrap_or((game, ""));
    let world = entity("worldspawn", keys, "").replace("}\n", "");
    let map = hall("", entities).replacen("{\n\"classname\" \"worldspawn\"\n", &world, 1);
    let report = quick_check(&level(format!("// Game: {game}\n{map}")), &[]);
    let findings = report.findings.iter().map(|it| ("finding", &it.text));
    let said = Vec::from_iter(findings.chain(report.notes.iter().map(|it| ("note", &it.text))));
    let fits = |(said, expected): (&(&str, &String), &&str)| {
        expected.split_once(": ").is_some_and(|it| it.0 == said.0 && said.1.contains(it.1))
    };
    assert!(said.len() == expected.len() && said.iter().zip(expected).all(fits), "{said:#?}");
}

fn switch(class: &str, keys: &str) -> String {
    entity(class, keys, &brush([100, 0, 0], [132, 32, 32], "wall"))
}

#[test]
fn a_key_a_button_or_an_exit_that_another_skill_lacks_is_found_from_this_one() {
    let key = |keys: &str| entity("item_key1", &format!("origin=200 0 24;{keys}"), "");
    let second_door = door("spawnflags=16").replace("( 3", "( 4");
    let relay = entity("trigger_relay", "targetname=r;target=a", "");
    let exit = |keys: &str| switch("trigger_changelevel", &format!("map=next;{keys}"));
    let cases: [(&[String], &[&str]); 11] = [
        (
            &[door("spawnflags=16"), key("spawnflags=1024")],
            &["finding: is left out on Hard (skill 2)"],
        ),
        (&[door("spawnflags=16"), key("spawnflags=1024"), key("spawnflags=768")], &[]),
        (&[door("spawnflags=1040"), key("spawnflags=1024")], &[]),
        (
            &[door("spawnflags=16"), second_door, key(""), key("spawnflags=256")],
            &["finding: on Easy"],
        ),
        (&[door("spawnflags=8")], &["finding: needs the gold key, and the level has none"]),
        (
            &[door("targetname=a"), relay, switch("func_button", "target=r;spawnflags=1536")],
            &["finding: is left out on Normal and Hard (skill 1 and 2)"],
        ),
        (
            &[door("targetname=a"), switch("trigger_once", "target=a;spawnflags=256")],
            &["note: is never fired, since trigger_once"],
        ),
        (
            &[
                door("targetname=a"),
                switch("trigger_once", "target=a"),
                switch("func_button", "target=a;spawnflags=256"),
            ],
            &[],
        ),
        (&[exit("spawnflags=256")], &["finding: is left out on Easy, so the level has no exit"]),
        (&[exit("spawnflags=256"), exit("spawnflags=1536")], &[]),
        (&[exit(""), exit("map=secret;spawnflags=256")], &["note: no other exit leads there"]),
    ];
    let ambusher = entity("monster_army", "origin=400 0 24;spawnflags=256", "");
    assert_says("Quake", &[cases[6].0, &[ambusher]].concat(), &[]);
    cases.iter().for_each(|(entities, said)| assert_says("Quake", entities, said));
    let report = quick_check(&level(hall("", cases[0].0)), &[]);
    assert_eq!((report.findings[0].entity, &*report.findings[0].skills), (Some(2), &[2][..]));

    let keyhole = entity("trigger_key", "targetname=k;item=key_pass", "");
    let pass = entity("key_pass", "origin=200 0 24;spawnflags=512", "");
    assert_says("Quake 2", &[keyhole, pass], &["finding: is left out on Normal"]);
}

#[test]
fn half_life_needs_origin_brushes_landmarks_and_exits_in_their_transitions() {
    let leaf = across([300, 308], [0, 96], "wall");
    let hinge = brush([300, 120, 0], [308, 128, 96], "origin");
    let rotating = |brushes: &str| [entity("func_door_rotating", "", brushes)];
    assert_says("Half-Life", &rotating(&leaf), &["finding: has no origin brush"]);
    assert_says("Half-Life", &rotating(&(leaf + &hinge)), &[]);

    let mark = entity("info_landmark", "targetname=lobby;origin=0 0 64", "");
    let exit = |name| switch("trigger_changelevel", &format!("map=next;landmark={name}"));
    let said = "finding: the landmark `loby`, which names nothing; the nearest name is `lobby`";
    assert_says("Half-Life", &[mark.clone(), exit("loby")], &[said]);
    assert_says("Half-Life", &[mark.clone(), exit("lobby")], &[]);
    let far =
        entity("trigger_transition", "targetname=lobby", &across([300, 400], [0, 96], "trigger"));
    assert_says("Half-Life", &[mark, exit("lobby"), far], &["finding: never works"]);
}

#[test]
fn the_cause_is_given_where_a_key_or_an_entity_can_do_nothing() {
    let both = switch("func_button", "target=a;killtarget=b");
    let entities = [door("targetname=a"), both, switch("trigger_multiple", "targetname=b")];
    assert_says("Quake", &entities, &["finding: a `killtarget` stops the `target`"]);
    assert_says("Quake 2", &entities, &[]);
    assert_says(
        "Quake;_tb_mod=own",
        &entities,
        &["note: the mod `own`", "note: is assumed to fire `a`"],
    );
    let point = |class| [entity(class, "map=next;origin=0 0 64", "")];
    assert_says("Quake", &point("trigger_changelevel"), &["finding: has no brush"]);
    assert_says("Quake", &point("trigger_once"), &["note: has no brush"]);
}

#[test]
fn one_wrong_name_is_one_finding() {
    let buttons = switch("func_button", "target=gaet").repeat(3);
    assert_says(
        "Quake",
        &[door("targetname=gate"), buttons],
        &["finding: the nearest name is `gate`", "note: waits for `gate`"],
    );
}

#[test]
fn what_is_only_a_guess_is_a_note() {
    assert_says("Half-Life", &[door("targetname=a;locked_sound=2")], &["note: nothing fires"]);
    assert_says("Half-Life", &[door("targetname=NeverOpens")], &["note: nothing fires"]);
    assert_says("Half-Life", &[door("targetname=a;locked_sound=0")], &["finding: nothing fires"]);
    let in_wall = |class| [entity(class, "origin=200 124 24", "").repeat(2)];
    assert_says("Quake", &in_wall("item_satchel"), &["note: a mod's box is unknown"]);
    let freed = "note: the mod may free it";
    assert_says(
        "Quake 2 RE",
        &in_wall("ammo_slugs"),
        &["note: the game `Quake 2 RE`", freed, freed],
    );
    let ogre = [entity("monster_bogre", "origin=200 0 24", "")];
    assert_says("Quake;_tb_mod=id1;_x=1", &ogre, &["finding: which drops it"]);
    assert_says("Quake;_tb_mod=own", &ogre, &["note: the mod `own`", "note: may be the mod's"]);
    let strange = ["misc_a", "misc_b", "misc_c"].map(|class| entity(class, "", ""));
    assert_says("Quake", &strange, &["note: has classes of a mod"]);
}

#[test]
fn a_leak_gives_its_cause() {
    let lamp = |keys: &str| [entity("light", &format!("origin=0 300 64;{keys}"), "")];
    assert_says("Quake", &lamp(""), &["finding: is outside the walls"]);
    assert_says("Quake", &lamp("_lightgrid_hint=1"), &[]);
    let end = |texture| brush([576, -144, 0], [592, 144, 384], texture);
    let ended_by = |game, texture| {
        let map = hall("", &[]).replace(&end("wall"), &end(texture));
        let report = quick_check(&level(format!("// Game: {game}\n{map}")), &[]);
        [report.findings, report.notes]
            .map(|list| String::from_iter(list.into_iter().map(|it| it.text)))
    };
    let [finding, note] = ended_by("Quake 2", "own/#gate");
    assert!(finding.is_empty() && note.contains("on line 28 was guessed to be a liquid"), "{note}");
    let [finding, note] = ended_by("Quake", "*gate");
    assert!(finding.contains("the void is reached from info_player_start") && note.is_empty());
}
