//! The proof in words, and the notes on what it skips.

use zwalk::internals::{FindingKind, Report, quick_check};

use super::{assert_finished, exit_at, level};
use crate::support::Rig;
use crate::support::maps::{across, brush, entity, hall};

fn door(x: i32, top: i32, keys: &str) -> String {
    entity("func_door", &format!("angle=-1;wait=-1;{keys}"), &across([x, x + 16], [0, top], "wall"))
}

fn button(keys: &str) -> String {
    entity("func_button", &format!("angle=180;{keys}"), &brush([-64, 0, 16], [-56, 32, 48], "wall"))
}

fn notes(report: &Report) -> Vec<(FindingKind, Option<usize>)> {
    report.notes.iter().map(|note| (note.kind, note.entity)).collect()
}

#[test]
fn the_story_has_what_the_way_needs_in_order_and_nothing_else() {
    let entities = [
        button("target=a"),
        entity("trigger_relay", "targetname=a;target=b", ""),
        door(60, 384, "targetname=b"),
        entity("item_key1", "origin=140 90 24", ""),
        entity("item_key2", "origin=140 -90 24", ""),
        door(220, 384, "spawnflags=16"),
        entity("func_plat", "height=184", &brush([304, -48, 184], [400, 48, 200], "wall")),
        entity("trigger_once", "message=Hello", &across([30, 40], [0, 64], "trigger")),
        exit_at(540, 200),
    ];
    let map = hall(&across([400, 576], [0, 200], "wall"), &entities);
    let report = assert_finished(&mut Rig::new(), level(map));
    assert_eq!(Vec::from_iter(report.story.iter().map(|step| step.entity)), [2, 4, 5, 7, 8]);
    let words = report.story_in_words().unwrap().replace(|it: char| it.is_ascii_digit(), "");
    assert_eq!(
        words.replace(" on line ", ""),
        "the way: the button, the door, the silver key, the silver key's door, the lift; the gold key is not needed"
    );
}

#[test]
fn a_door_or_a_key_that_the_way_skips_gets_one_note() {
    let rig = &mut Rig::new();
    let key = entity("item_key1", "origin=-40 90 24", "");
    let half = brush([300, -128, 0], [316, 20, 128], "wall");
    let cases = [
        ([door(300, 40, "spawnflags=16"), key.clone()], 2, "so the silver key is not needed"),
        (
            [entity("func_door", "angle=-1;targetname=a", &half), button("target=a")],
            2,
            "goes round",
        ),
        (
            [
                key,
                door(300, 384, "spawnflags=16;targetname=a")
                    + &entity("trigger_once", "target=a", &across([30, 40], [0, 384], "trigger")),
            ],
            2,
            "needs no silver key",
        ),
    ];
    for (entities, noted, words) in cases {
        let report = assert_finished(rig, level(hall("", &[entities.concat(), exit_at(540, 0)])));
        assert_eq!(notes(&report), [(FindingKind::Skipped, Some(noted))], "{words}");
        assert!(report.notes[0].text.contains(words), "{}", report.notes[0].text);
    }
}

#[test]
fn a_trigger_that_fires_only_facing_away_gets_a_note() {
    let rig = &mut Rig::new();
    for (angle, expected) in [(180, vec![(FindingKind::Entity, Some(2))]), (360, vec![])] {
        let keys = format!("target=a;angle={angle}");
        let trigger = entity("trigger_once", &keys, &across([200, 232], [0, 384], "trigger"));
        let map = hall("", &[trigger, door(300, 384, "targetname=a"), exit_at(540, 0)]);
        assert_eq!(notes(&assert_finished(rig, level(map))), expected);
    }
}

#[test]
fn what_is_not_simulated_is_told_once_for_each_class() {
    let odd = |class| entity(class, "", &brush([100, 0, 0], [132, 32, 32], "wall"));
    let map = hall("", &[odd("func_odd").repeat(9), odd("func_strange")]);
    let remarks = quick_check(&level(map), &[]).left_out_by_class();
    assert!(remarks.len() == 2 && remarks[0].1.contains("9 entities, on lines"), "{remarks:?}");
}

#[test]
fn a_key_under_a_teleporters_end_is_reached_and_the_decoy_that_vanishes_is_not_in_the_story() {
    let cell = |z: [i32; 2], texture| brush([176, 32, z[0]], [272, 128, z[1]], texture);
    let entities = [
        entity("trigger_teleport", "target=a", &brush([64, -128, 0], [96, -96, 64], "trigger")),
        entity("info_teleport_destination", "origin=224 80 200;targetname=a", ""),
        entity("item_key1", "origin=224 80 24", ""),
        entity("item_key1", "origin=-32 96 324;targetname=decoy", ""),
        entity("trigger_once", "killtarget=decoy", &cell([100, 120], "trigger")),
        entity("func_door", "angle=-1;spawnflags=16", &across([450, 466], [0, 384], "wall")),
        exit_at(540, 0),
    ];
    let world =
        across([128, 144], [0, 384], "wall") + &brush([-64, 64, 284], [0, 128, 300], "wall");
    let report = assert_finished(&mut Rig::new(), level(hall(&world, &entities)));
    assert_eq!(Vec::from_iter(report.story.iter().map(|step| step.entity)), [2, 4, 7]);
    assert_eq!(Vec::from_iter(report.items.iter().map(|it| it.reached)), [true, false]);
}
