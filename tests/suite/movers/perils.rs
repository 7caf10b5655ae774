//! What costs health under game rules.

use zwalk::internals::{Event, Rules};

use super::{Visit, gate, zone};
use crate::support::maps::{across, entity};

fn health_after(visit: &mut Visit, route: &str) -> i32 {
    visit.walk(route);
    visit.world.game.health().unwrap()
}

#[test]
fn lava_kills_and_the_level_begins_again() {
    let (lava, wiring) = (
        across([128, 240], [0, 8], "*lava1"),
        [gate("targetname=d;wait=-1"), zone("trigger_once", "target=d", 64)],
    );
    let visit = &mut Visit::under(Rules::Game, "Quake", &lava, &wiring);
    let ticks = visit.walk("1.1 5 0\n2 0 0");
    let death = ticks.iter().position(|tick| tick.0.event == Some(Event::Death)).unwrap();
    assert_eq!((ticks[death - 1].0.health, ticks[death - 1].1.y), (Some(10), 3.75));
    assert_eq!(
        (ticks[death].0.health, ticks[death].0.pos[0], ticks[death].1.y),
        (Some(100), 0.0, 0.0)
    );
    assert_eq!(visit.world.take_notice().unwrap(), "You died in lava. The level begins again.");
    assert!(
        Visit::to(&lava, &wiring)
            .walk("1.1 5 0\n3 0 0")
            .iter()
            .all(|tick| tick.0.event.is_none() && tick.0.health.is_none())
    );
}

#[test]
fn air_runs_out_under_stacked_water_unless_there_is_a_suit() {
    let water = across([-64, 576], [0, 32], "*water") + &across([-64, 576], [32, 128], "*water");
    let suit = entity("item_artifact_envirosuit", "origin=0 0 24", "");
    assert_eq!(health_after(&mut Visit::under(Rules::Game, "Quake", &water, &[]), "13.5 0 0"), 90);
    assert_eq!(
        health_after(&mut Visit::under(Rules::Game, "Quake", &water, &[suit]), "40 0 0"),
        100
    );
}

#[test]
fn a_long_fall_hurts_and_a_health_box_heals() {
    let visit = &mut Visit::playing("Quake", &[entity("item_health", "origin=128 0 0", "")]);
    assert_eq!(health_after(visit, "at 0 8 0\n2 0 0"), 100);
    assert_eq!(health_after(visit, "at 0 9 0\n2 0 0"), 95);
    assert_eq!(health_after(visit, "1 5 0"), 100);
}

#[test]
fn a_drop_is_harmless_up_to_the_games_height() {
    for (game, harmless) in [("Quake", 264), ("Quake 2", 187), ("Quake 3", 250), ("Half-Life", 210)]
    {
        let visit = &mut Visit::playing(game, &[]);
        let mut drop = |units: i32| {
            visit.walk(&format!("at 0 {} 0\n1 0 0", f64::from(units) / 32.0));
            visit.world.game.vitals().unwrap().health < 100.0
        };
        assert_eq!([harmless - 1, harmless + 1].map(&mut drop), [false, true], "{game}");
    }
}

#[test]
fn a_hurting_trigger_keeps_its_games_time() {
    for (game, keys, health) in [
        ("Quake", "", 95),
        ("Quake 2", "", 50),
        ("Quake 2", "spawnflags=16", 95),
        ("Quake 2", "spawnflags=1", 100),
        ("Half-Life", "dmg=20", 80),
    ] {
        let visit = &mut Visit::playing(game, &[zone("trigger_hurt", keys, 0)]);
        assert_eq!(health_after(visit, "0.95 0 0"), health, "{game} {keys}");
    }
}

#[test]
fn a_door_that_never_turns_back_crushes() {
    let press = |wait| {
        let door = entity(
            "func_door",
            &format!("angle=-2;lip=-64;targetname=d;wait={wait}"),
            &across([-64, 64], [64, 72], "door"),
        );
        Visit::playing("Quake", &[door, zone("trigger_once", "target=d", 0)])
    };
    assert_eq!(health_after(&mut press(1), "2 0 0"), 98);
    assert!(press(-1).walk("2 0 0").iter().any(|tick| tick.0.event == Some(Event::Death)));
}
