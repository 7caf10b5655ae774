//! Quake's rules of progress: keys, shots, kills and exits.

use glam::{DVec3, dvec3};
use zwalk::internals::machine::Keys;
use zwalk::internals::{Event, Options, Refusal, Rules};

use super::{Visit, gate, zone};
use crate::assert_near;
use crate::support::maps::{across, brush, entity, hall};
use crate::support::parse;

fn quake(entities: &[String]) -> Visit {
    Visit::playing("Quake", entities)
}

/// On the wall behind the start.
pub fn button(keys: &str) -> String {
    entity(
        "func_button",
        &format!("angle=180;{keys}"),
        &brush([-64, -16, 24], [-56, 16, 56], "button"),
    )
}

#[test]
fn a_locked_door_says_what_it_needs_and_spends_the_key() {
    let keys =
        ["item_key1", "item_key2", "item_key2"].map(|key| entity(key, "origin=-40 96 100", ""));
    let visit = &mut quake(&[gate("spawnflags=8"), keys.concat()]);
    assert!(!visit.passes());
    assert_eq!(visit.world.take_notice().unwrap(), "You need the gold key.");
    visit.walk("at -1 0 -3\n0.1 0 0\nat 4 0 0");
    assert_eq!(visit.world.game.machinery.keys, Keys::SILVER.with(Keys::GOLD));
    assert!(visit.passes());
    visit.walk("8 0 0");
    assert_eq!((visit.world.game.machinery.keys, visit.offset(1).y), (Keys::SILVER, 3.75));
    visit.walk("at -1 0 -3\n0.1 0 0");
    assert!(visit.world.game.machinery.keys.holds(Keys::GOLD), "the second key has waited");
}

#[test]
fn an_item_fires_its_target_only_if_it_is_needed() {
    for (class, opens) in [("weapon_nailgun", true), ("item_armor1", true), ("item_health", false)]
    {
        let item = entity(class, "origin=64 0 8;target=d", "");
        assert_eq!(quake(&[gate("targetname=d"), item]).passes(), opens, "{class}");
    }
}

#[test]
fn an_item_rides_on_a_door_and_is_lost_in_a_wall() {
    let pillar = entity(
        "func_door",
        "angle=-2;targetname=p;wait=-1",
        &brush([96, 64, 0], [160, 128, 128], "door"),
    );
    let keys =
        entity("item_key1", "origin=128 96 160", "") + &entity("item_key2", "origin=0 130 24", "");
    let visit = &mut quake(&[pillar, keys, zone("trigger_once", "target=p", 0)]);
    visit.walk("at 2.4 0 -3\n0.1 0 0");
    assert_eq!(visit.world.game.machinery.keys, Keys::NONE);
    visit.walk("at 0 0 -3.4\n2 0 0\nat 2.4 0 -3\n0.1 0 0");
    assert_eq!(visit.world.game.machinery.keys, Keys::SILVER);
    assert!(visit.world.warnings().any(|warning| warning.contains("item_key2 vanishes")));
}

#[test]
fn what_has_health_is_shot_and_not_touched() {
    let trigger = zone("trigger_once", "target=d;health=1", -48);
    for shot in [button("target=d;health=1"), trigger] {
        let visit = &mut quake(&[gate("targetname=d;wait=-1"), shot]);
        visit.walk("1 -5 0");
        assert!(!visit.passes());
        assert_eq!(
            [visit.fire(2), visit.fire(9), visit.fire(3)],
            [Err(Refusal::Inert), Err(Refusal::Unknown), Ok(())]
        );
        assert!(visit.passes());
    }
}

#[test]
fn a_trigger_that_must_be_shot_blocks_a_player_until_it_is_spent() {
    let shot = |class| [zone(class, "health=1", 256)];
    assert!(Visit::to("", &shot("trigger_once")).passes());
    for (class, goes) in [("trigger_once", true), ("trigger_multiple", false)] {
        let visit = &mut quake(&shot(class));
        assert!(!visit.passes());
        visit.walk("fire 2");
        assert_eq!((visit.passes(), visit.fire(2) == Err(Refusal::Gone)), (goes, goes), "{class}");
        assert_eq!(visit.world.stage.level.triangle_count(), 6 * 12);
    }
}

#[test]
fn the_last_monster_dies_when_a_teleporter_follows_its_train_into_her() {
    let corner = |keys| entity("path_corner", keys, "");
    let entities = [
        zone("trigger_teleport", "target=ball", 64),
        entity("misc_teleporttrain", "targetname=ball;target=a;origin=9 9 9;speed=200", ""),
        corner("targetname=a;target=b;origin=-48 -16 16"),
        corner("targetname=b;target=a;origin=400 -16 16;wait=-1"),
        entity("monster_oldone", "origin=400 0 24", ""),
    ];
    let visit = &mut quake(&entities);
    let ticks = visit.walk("0.5 5 0");
    let arrival = ticks.iter().find(|tick| tick.0.event.is_some()).unwrap().0;
    assert_eq!((arrival.event, arrival.pos), (Some(Event::Teleport), [-1.0, 0.25, 0.0]));
    let last = visit.walk("at -1 0 0\n3 0 0\n2 5 0").pop().unwrap().0;
    assert_eq!((last.event, last.pos[0]), (Some(Event::Exit), 13.0));
}

#[test]
fn in_a_new_game_the_episodes_are_open_and_the_last_gate_is_shut() {
    let wall = |class| [entity(class, "spawnflags=1", &across([256, 272], [0, 128], "wall"))];
    assert!(quake(&wall("func_episodegate")).passes());
    assert!(!quake(&wall("func_bossgate")).passes());
}

#[test]
fn e1m8_has_its_low_gravity_under_game_rules() {
    let level = parse("E1M8.map", hall("", &[])).unwrap();
    let gravity = |rules| {
        let overrides = Options { rules: Some(rules), ..Options::default() };
        level.settings(&overrides).unwrap().0.gravity * 32.0
    };
    assert_eq!([Rules::Game, Rules::Walkthrough].map(gravity), [100.0, 800.0]);
}

#[test]
fn a_secret_door_opens_to_a_click_in_two_legs() {
    let visit = &mut quake(&[entity(
        "func_door_secret",
        "angle=90;spawnflags=1",
        &brush([256, -32, 0], [272, 32, 128], "door"),
    )]);
    assert!(!visit.passes());
    let game = &visit.world.game;
    let aim = |direction| game.sight(visit.world.scene()).aim(game.eyes(), direction);
    assert_eq!([aim(DVec3::X), aim(DVec3::NEG_X)], [Some(2), None]);
    visit.walk("fire 2\n1 0 0");
    assert_eq!(visit.offset(1), dvec3(0.5, 0.0, 0.0));
    visit.walk("9 0 0");
    assert_eq!(visit.offset(1), dvec3(0.5, 0.0, -2.0));
}

#[test]
fn monsters_are_killed_on_sight_and_every_death_counts() {
    let ogre = |x| entity("monster_ogre", &format!("origin={x} 0 24;target=r"), "");
    let entities = [
        gate("targetname=d;wait=-1"),
        ogre(100),
        ogre(180),
        ogre(400),
        entity("trigger_relay", "targetname=r;target=c", ""),
        entity("trigger_counter", "targetname=c;target=d", ""),
    ];
    let visit =
        &mut Visit::under(Rules::Game, "Quake", &across([-40, -32], [0, 128], "clip"), &entities);
    let before = visit.world.game.progress(visit.world.scene());
    visit.walk("at -1.7 0 0");
    assert_eq!(
        [5, 3, 3, 4].map(|ogre| visit.fire(ogre)),
        [Err(Refusal::Hidden), Ok(()), Err(Refusal::Gone), Ok(())]
    );
    visit.walk("at 0 0 0\n1 0 0\nfire 5");
    let after = visit.world.game.progress(visit.world.scene());
    assert_eq!((before.changes.len(), after.changes.len()), (0, 5));
}

#[test]
fn a_monster_is_killed_where_its_teleporter_brings_it() {
    let trapdoor =
        entity("func_door", "angle=-2;lip=-200;targetname=t", &across([392, 424], [200, 208], "a"));
    for (knight, teleporter, more, comes) in [
        ("origin=408 0 24", "targetname=t", "", true),
        ("origin=408 0 24", "targetname=t;spawnflags=1", "", false),
        ("origin=480 0 24;targetname=t;angle=180", "", "", true),
        ("origin=480 0 24;targetname=t", "", "", false),
        ("origin=408 0 240", "", &trapdoor, true),
    ] {
        let visit = &mut quake(&[
            gate("targetname=d"),
            entity("monster_knight", &format!("target=d;{knight}"), ""),
            zone("trigger_teleport", &format!("target=here;{teleporter}"), 400),
            entity("info_teleport_destination", "targetname=here;origin=128 64 0", ""),
            button("target=t") + more,
        ]);
        visit.walk("at 7 0 0");
        assert_eq!(visit.fire(3), Err(Refusal::Hidden), "{knight}");
        visit.walk("2.5 -5 0");
        assert_eq!(visit.fire(3).is_ok(), comes, "{knight}");
        visit.walk("1 0 0");
        assert_eq!(visit.offset(1).y > 0.0, comes, "{knight}");
    }
}

#[test]
fn a_killtarget_removes_a_wall_and_in_quake_ends_the_firing() {
    let bars = entity("func_wall", "targetname=bars", &across([128, 144], [0, 128], "wall"));
    let entities =
        [gate("targetname=d"), bars, zone("trigger_once", "killtarget=bars;target=d", 32)];
    assert_near!(quake(&entities).x_after("3 5 0"), 7.5, 0.15);
    assert!(Visit::to("", &entities).passes());
    assert!(Visit::playing("Quake 2", &entities).passes());
}

#[test]
fn a_trigger_with_an_angle_wants_to_be_faced() {
    assert!(
        quake(&[gate("targetname=d"), zone("trigger_once", "target=d;angle=360", 64)]).passes()
    );
    assert!(
        !quake(&[gate("targetname=d"), zone("trigger_once", "target=d;angle=180", 64)]).passes()
    );
}

#[test]
fn three_bolts_between_raised_electrodes_kill_the_woken_boss() {
    let electrode = |x| {
        let keys = "angle=-1;targetname=e;target=lightning;wait=20;speed=400";
        entity("func_door", keys, &brush([x, 96, 0], [x + 16, 112, 32], "door"))
    };
    let visit = &mut quake(&[
        gate("targetname=d;wait=-1"),
        entity("monster_boss", "origin=400 0 24;targetname=boss;target=d", ""),
        entity("item_sigil", "origin=0 0 24;target=boss", ""),
        electrode(64) + &electrode(128),
        zone("trigger_multiple", "health=1;target=e", -40),
        zone("trigger_multiple", "health=1;target=bolt", -60),
        entity("event_lightning", "targetname=bolt", ""),
    ]);
    visit.walk(&format!("fire 8\n2 0 0\n{}3 0 0", "fire 7\n1 0 0\nfire 8\n2 0 0\n".repeat(2)));
    assert_eq!((visit.offset(1).y, visit.fire(3)), (0.0, Err(Refusal::Inert)));
    visit.walk("fire 7\n1 0 0\nfire 8\n2 0 0");
    assert!(visit.passes());
}

#[test]
fn an_exit_ends_the_level_with_its_time_and_secrets() {
    let visit = &mut quake(&[
        zone("trigger_secret", "", 64),
        zone("trigger_secret", "", 500),
        zone("trigger_changelevel", "map=next", 256),
    ]);
    let last = visit.walk("61 0 0\n9 5 0").pop().unwrap().0;
    assert_eq!((last.event, last.health), (Some(Event::Exit), Some(100)));
    let notice = visit.world.exit_notice().unwrap();
    assert_eq!(notice, "You have reached the exit to next in 1:02, with 1 of 2 secrets.");
}
