//! Orders that must be found, soft locks, and what is blamed when there is no way.

use zwalk::internals::FindingKind::{SoftLock, Trap};
use zwalk::internals::{BlockerKind, Options, Report, viewpoint};

use super::{assert_finished, assert_stopped, exit_at, kinds, level, replay, shelved};
use crate::support::Rig;
use crate::support::maps::{across, brush, entity, hall};

fn door(x: i32, keys: &str) -> String {
    entity(
        "func_door",
        &format!("angle=-1;speed=2000;{keys}"),
        &across([x, x + 16], [0, 384], "wall"),
    )
}

fn button(x: i32, keys: &str) -> String {
    entity(
        "func_button",
        &format!("angle=90;{keys}"),
        &brush([x, 120, 16], [x + 32, 128, 48], "wall"),
    )
}

#[track_caller]
fn assert_soft_lock(rig: &mut Rig, map: String, cause: &str) {
    let report = assert_finished(rig, level(map.clone()));
    assert_eq!(kinds(&report), [SoftLock]);
    assert!(report.findings[0].text.contains(cause), "{}", report.findings[0].text);
    assert_eq!(replay(rig, level(map), &report.findings[0].replay.as_ref().unwrap().route), None);
}

/// The key lies at the far end, and the exit behind the start.
fn slam(trigger: &str) -> String {
    let entities = [
        entity("item_key1", "origin=500 0 24", ""),
        door(100, "spawnflags=16"),
        door(140, "spawnflags=1;wait=-1;targetname=slam"),
        entity("trigger_once", "target=slam", trigger),
        exit_at(-40, 0),
    ];
    hall("", &entities).replace("\"0 0 24", "\"220 0 24")
}

#[test]
fn a_trigger_that_shuts_the_way_is_a_soft_lock_if_it_can_be_avoided_and_else_the_cause() {
    let rig = &mut Rig::new();
    assert_soft_lock(
        rig,
        slam(&brush([520, 100, 0], [576, 128, 128], "trigger")),
        "shuts func_door at (148 0 192)",
    );
    let report = assert_stopped(
        rig,
        slam(&across([350, 366], [0, 384], "trigger")),
        "is shut by trigger_once at (358 0 192) on line",
    );
    assert_eq!(
        report.findings[0].blocker.as_ref().map(|it| (it.kind, it.entity)),
        Some((BlockerKind::Door, Some(4)))
    );
}

#[test]
fn a_timed_door_is_a_soft_lock_if_its_button_works_only_once() {
    let map = |wait| {
        hall(
            "",
            &[
                door(300, "wait=3;targetname=a"),
                button(0, &format!("target=a;wait={wait}")),
                exit_at(540, 0),
            ],
        )
    };
    let rig = &mut Rig::new();
    assert_soft_lock(rig, map(-1), "works only once");
    assert_eq!(kinds(&assert_finished(rig, level(map(1)))), []);
}

#[test]
fn two_timed_doors_are_hurried_through_together_and_one_can_shut_the_body_in() {
    let entities = [
        door(440, "wait=2;targetname=a"),
        door(40, "wait=5;targetname=b"),
        button(380, "target=a"),
        button(520, "target=b"),
        exit_at(-40, 0),
    ];
    assert_soft_lock(
        &mut Rig::new(),
        hall("", &entities).replace("\"0 0 24", "\"300 0 24"),
        "shuts behind a player",
    );
}

#[test]
fn a_key_can_be_spent_on_the_wrong_door_unless_there_is_another() {
    let key = |x| entity("item_key1", &format!("origin={x} 90 24"), "");
    let map = |more| {
        hall(
            "",
            &[
                door(100, "spawnflags=16"),
                door(440, "spawnflags=16"),
                key(260),
                more,
                exit_at(540, 0),
            ],
        )
        .replace("\"0 0 24", "\"260 -60 24")
    };
    let rig = &mut Rig::new();
    assert_soft_lock(rig, map(String::new()), "silver key is spent on func_door at (108 0 192)");
    assert_eq!(kinds(&assert_finished(rig, level(map(key(0))))), []);
}

#[test]
fn a_drop_past_the_key_is_a_soft_lock_where_one_can_die() {
    let lava = brush([200, 90, 0], [240, 128, 16], "*lava1");
    let map = shelved(
        &lava,
        &[
            entity("item_key2", "origin=-40 100 224", ""),
            door(440, "spawnflags=8"),
            exit_at(540, 0),
        ],
    );
    assert_soft_lock(&mut Rig::new(), map, "leaves item_key2");
}

#[test]
fn a_pit_that_only_drowning_leaves_is_a_note() {
    let map = shelved(
        &(across([200, 576], [0, 200], "wall") + &across([64, 200], [0, 100], "*water")),
        &[exit_at(540, 200)],
    );
    let report = assert_finished(&mut Rig::new(), level(map));
    assert_eq!(
        (kinds(&report), Vec::from_iter(report.notes.iter().map(|note| note.kind))),
        (vec![], vec![Trap])
    );
    assert!(
        report.notes[0].area_m2.is_some_and(|area| (20.0..50.0).contains(&area)),
        "{:?}",
        report.notes[0].area_m2
    );
}

#[test]
fn a_blocker_has_its_size_and_the_bodys_limit() {
    let blocker = |report: Report| {
        let blocker = report.findings.iter().find_map(|finding| finding.blocker.clone()).unwrap();
        (blocker.kind, blocker.entity, blocker.size.map(|size| (size * 32.0).round()))
    };
    let rig = &mut Rig::new();
    let gap = shelved(&across([364, 576], [0, 200], "wall"), &[exit_at(540, 200)]);
    assert_eq!(
        blocker(assert_stopped(rig, gap, "you can jump 243")),
        (BlockerKind::Gap, None, Some(300.0))
    );
    let lift = entity("func_plat", "height=120", &brush([304, -48, 120], [400, 48, 136], "wall"));
    let map = hall(&across([400, 576], [0, 200], "wall"), &[lift, exit_at(540, 200)]);
    assert_eq!(
        blocker(assert_stopped(rig, map, "stops 64 short; you can climb 43")),
        (BlockerKind::Lift, Some(2), Some(64.0))
    );
    let low = hall(&across([300, 340], [40, 384], "wall"), &[exit_at(540, 0)]);
    assert_eq!(
        blocker(assert_stopped(rig, low, "40 high")),
        (BlockerKind::Narrow, None, Some(40.0))
    );
    let map = hall(
        "",
        &[door(300, "spawnflags=8"), entity("item_key2", "origin=480 0 24", ""), exit_at(540, 0)],
    );
    assert_stopped(rig, map, "the key is behind its own door");
}

#[test]
fn a_finding_is_looked_at_from_inside_the_level_with_nothing_set_off() {
    let level = level(hall("", &[entity("item_key2", "origin=480 0 24", ""), exit_at(540, 0)]));
    let settings = level.settings(&Options::default().for_check()).unwrap().0;
    let rig = &mut Rig::new();
    let mut world = rig.world(level, settings, None);
    let stage = world.stage.clone();
    for thing in &stage.level.scenario.things[2..] {
        let pose = viewpoint(&world.stage, &world.game, &[], thing.at);
        let towards = (thing.at - pose.feet).with_y(0.0).normalize();
        assert!(
            pose.feet.y.abs() < 0.01 && zwalk::internals::heading(pose.yaw).dot(towards) > 0.99,
            "{pose:?}"
        );
        world.game.put(pose.feet);
        rig.walk(&mut world, "1 0 0", |world| {
            assert!(world.game.machinery.keys.is_empty() && world.game.event().is_none())
        });
    }
}

#[test]
fn a_decoy_key_is_only_a_note() {
    let keys =
        [entity("item_key1", "origin=100 0 24", ""), entity("item_key1", "origin=200 110 224", "")];
    let map = hall(
        &brush([150, 64, 0], [250, 128, 200], "wall"),
        &[keys.concat(), door(440, "spawnflags=16"), exit_at(540, 0)],
    );
    let report = assert_finished(&mut Rig::new(), level(map));
    assert_eq!((kinds(&report), report.notes[0].entity), (vec![], Some(3)));
}
