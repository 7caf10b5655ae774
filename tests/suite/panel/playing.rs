//! Game rules in the window, and routes that are recorded and played there.

use std::fs;

use glam::{DVec2, Vec2};
use zwalk::internals::{Command, Event, Launch, Record, Relocation, Route};

use super::{Desk, launch_of};
use crate::support::Rig;
use crate::support::maps::{across, brush, entity, hall};

/// Along the hall: a wall that a shot opens, a key, its door, and the exit.
fn gauntlet() -> String {
    let exit = across([500, 540], [0, 128], "trigger");
    let parts = [
        entity(
            "func_door",
            "angle=-1;health=1;wait=-1;speed=900",
            &across([96, 104], [0, 128], "door"),
        ),
        entity("item_key1", "origin=200 0 24", ""),
        entity(
            "func_door",
            "angle=-1;spawnflags=16;speed=900",
            &across([320, 328], [0, 128], "door"),
        ),
        entity("trigger_changelevel", "map=next", &exit),
    ];
    hall("", &parts)
}

impl Desk {
    fn walk_until(&mut self, done: impl Fn(&Desk) -> bool) {
        self.intent.walk = DVec2::Y;
        for _ in 0..200 {
            self.frame();
            if done(self) {
                return self.intent.walk = DVec2::ZERO;
            }
        }
        panic!("it walked in vain to {}", self.session().world.feet());
    }

    fn records(&self) -> Vec<Record> {
        self.harness.state().ticks.iter().map(|tick| tick.record).collect()
    }
}

#[test]
fn a_game_is_played_to_its_exit_and_its_recording_walks_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let (mut launch, path) =
        (launch_of(&folder, "a.map", gauntlet()), folder.path().join("a.route"));
    launch.options.rules = Some(zwalk::internals::Rules::Game);
    let options = launch.options.clone();
    let desk = &mut Desk::launch(Launch { record: Some(path.clone()), ..launch });
    assert!(desk.shows("Health 100") && desk.shows("Recording a.route"));
    desk.walk_until(|desk| desk.session().world.feet().x > 2.4);
    desk.point_at(Vec2::splat(0.5));
    desk.obey(Command::Fire);
    desk.walk_until(|desk| desk.shows("Keys: silver key"));
    desk.walk_until(|desk| desk.shows("Level finished"));
    assert!(desk.shows("exit to next in 0:0") && desk.shows("0 of 0 secrets"));
    desk.frame();
    let played = desk.records();
    assert_eq!(played.last().unwrap().event, Some(Event::Exit));

    let (route, mut walked) = (fs::read_to_string(&path).unwrap(), Vec::new());
    assert!(
        route.starts_with("# zwalk route\nrules game\n") && route.contains("fire 2\n"),
        "{route}"
    );
    desk.obey(Command::SwitchRules);
    desk.harness.state_mut().ticks.clear();
    desk.obey(Command::Open(Some(path)));
    desk.until(|session| session.world.game.has_ended());
    assert_eq!(desk.records(), played);
    desk.click("Play again (R)");
    assert!(desk.session().world.feet().x == 0.0 && !desk.shows("Level finished"));

    let rig = &mut Rig::new();
    let (level, settings) = zwalk::internals::open_with_settings(
        &Route::parse(&route).unwrap().options(&options).unwrap(),
        &Default::default(),
    )
    .unwrap();
    let mut world = rig.world(level, settings, None);
    rig.walk(&mut world, &route, |world| walked.push(world.record()));
    assert_eq!(walked, played);
}

#[test]
fn a_locked_door_says_what_it_needs_and_death_begins_the_level_again() {
    let folder = tempfile::tempdir().unwrap();
    let door = entity("func_door", "angle=-1;spawnflags=8", &across([96, 104], [0, 128], "door"));
    let level = hall(&brush([200, -128, 0], [400, 128, 64], "*lava1"), &[door]);
    let desk = &mut Desk::launch(launch_of(&folder, "a.map", level));
    assert!(desk.shows("u/s") && !desk.shows("Health"));
    desk.click("Game rules");
    desk.walk_until(|desk| desk.shows("You need the gold key"));
    desk.obey(Command::Move(Relocation::To([9.0, 0.0, 0.0].into())));
    desk.until(|session| session.world.feet().x == 0.0);
    assert!(desk.shows("You died in lava") && desk.shows("Health 100"));
}

#[test]
fn what_a_route_cannot_hold_ends_the_recording_with_a_notice() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.route");
    let launch = launch_of(&folder, "a.map", hall("", &[]));
    let desk = &mut Desk::launch(Launch { record: Some(path.clone()), ..launch });
    desk.walk_until(|desk| desk.session().world.feet().x > 1.0);
    let ticks = desk.records().len();
    desk.obey(Command::ToggleFlight);
    assert!(desk.shows("a route cannot fly"));
    assert_eq!(Route::load(&path).unwrap().cues().count(), ticks);
}

#[test]
fn a_save_keeps_the_keys_and_the_doors_that_were_opened() {
    let folder = tempfile::tempdir().unwrap();
    let mut launch = launch_of(&folder, "a.map", gauntlet());
    launch.options.rules = Some(zwalk::internals::Rules::Game);
    let desk = &mut Desk::launch(launch);
    desk.walk_until(|desk| desk.session().world.feet().x > 2.4);
    desk.point_at(Vec2::splat(0.5));
    desk.obey(Command::Fire);
    desk.walk_until(|desk| desk.shows("Keys: silver key"));

    // A new door renumbers the others, and the open one now goes less far.
    let new = entity("func_door", "angle=-1;health=1", &across([400, 408], [0, 128], "door"));
    let start = entity("info_player_start", "origin=0 0 24", "");
    let edited = gauntlet().replace("\"wait\" \"-1\"", "\"wait\" \"-1\"\n\"lip\" \"32\"");
    fs::write(folder.path().join("a.map"), edited.replace(&start, &(new + &start))).unwrap();
    desk.until(|session| session.world.stage.level.machines.len() == 5);
    let world = &desk.session().world;
    assert_eq!(
        Vec::from_iter(world.offsets()[1..].iter().map(|it| it.unwrap().y)),
        [0.0, 3.0, 0.0]
    );
    assert!(desk.shows("Keys: silver key") && !world.game.machinery.is_here(2));
    desk.walk_until(|desk| desk.session().world.feet().x > 11.0);
}
