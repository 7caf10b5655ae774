//! A level's choices, once they are written down, open the same level with nothing guessed.

use glam::{DAffine3, DMat3, DVec3, dvec3};
use zwalk::internals::{Level, Options, Route, Up};

use super::{open, saving};
use crate::support::course::block;
use crate::support::house::{House, Objects, as_glb, moved};
use crate::support::scanner::splat_record;
use crate::support::{Rig, unguessed};

/// The choices as a route's `set` lines give them back.
fn written_and_read(level: &Level) -> Options {
    let choices = level.with_choices(&Options::default(), level.start.unwrap());
    let text = Route::with_settings(&choices).to_string();
    Route::parse(&text).unwrap().options(&Options::default()).unwrap()
}

/// A house in centimetres with Z up. It has narrow shut doors, and a volume in one room.
fn house() -> Objects {
    let house = House { leaves: Some("Cube"), door: [0.56, 2.05], ..House::USUAL };
    let mut objects = house.objects();
    objects.push(("Volume", block([0.0; 3], [House::PARTITION, house.ceiling, house.depth])));
    moved(&objects, saving(0.01, Up::Z))
}

#[test]
fn a_mesh_has_the_same_doors_volumes_body_and_start_under_no_auto() {
    let level = open(Options::default(), "a.glb", as_glb(&house()));
    let chosen = "scale 0.01, Z up, a person's body, no room volumes, passable doors";
    assert_eq!(level.chosen.as_deref(), Some(chosen));
    let stored = written_and_read(&level);
    for options in [stored.clone(), unguessed().or(&stored)] {
        let again = open(options.clone(), "a.glb", as_glb(&house()));
        assert!(again.models == level.models && again.warnings.is_empty());
        assert_eq!(again.settings(&options), level.settings(&Options::default()));
        assert_eq!(written_and_read(&again).spawn, stored.spawn);
    }
}

#[test]
fn doors_are_found_again_in_a_file_that_has_been_edited() {
    let stored = written_and_read(&open(Options::default(), "a.glb", as_glb(&house())));
    let mut edited = house();
    edited.insert(0, ("Crate", block([100.0, -200.0, 0.0], [150.0, -150.0, 50.0])));
    let fresh = open(Options::default(), "a.glb", as_glb(&edited));
    assert!(open(stored.clone(), "a.glb", as_glb(&edited)).models == fresh.models);
    let unguessed = open(unguessed().or(&stored), "a.glb", as_glb(&edited));
    assert_eq!(unguessed.solid(0).count(), unguessed.triangle_count());
    assert!(unguessed.warnings.concat().contains("--passed was written for another file"));
}

#[test]
fn a_leaning_scan_has_the_very_same_patches_under_no_auto() {
    let (house, scale) = (House::USUAL.objects(), 0.31);
    let triangles = Vec::from_iter(house.into_iter().flat_map(|object| object.1));
    let turn = glam::DQuat::from_rotation_x(3.05);
    let returns = crate::scans::COARSE.returns(&triangles, &[dvec3(3.0, 0.0, 3.0); 2]);
    let file = Vec::from_iter(returns.into_iter().flat_map(|(at, normal)| {
        let facing = glam::DQuat::from_rotation_arc(DVec3::Z, turn * normal);
        splat_record(turn * at / scale, dvec3(0.035, 0.035, 0.003) / scale, facing, [200; 4])
    }));
    let level = open(Options::default(), "a.splat", file.clone());
    assert!(level.placement.lean.length() > 5.0 && level.placement.scale != 1.0);
    let again = open(unguessed().or(&written_and_read(&level)), "a.splat", file);
    assert!(again.placement == level.placement && again.models == level.models);
}

#[test]
fn a_lean_turns_a_mesh_too() {
    let floor = vec![("Floor", block([-5.0, -0.1, -5.0], [5.0, 0.0, 5.0]))];
    let tilted = moved(&floor, DAffine3::from_mat3(DMat3::from_rotation_z(20_f64.to_radians())));
    let level =
        open(Options { lean: Some([0.0, -20.0].into()), ..unguessed() }, "a.glb", as_glb(&tilted));
    assert!(level.bounds.max.abs_diff_eq(dvec3(5.0, 0.0, 5.0), 1e-5), "{:?}", level.bounds);
}

#[test]
fn a_start_is_written_only_if_the_level_does_not_state_one() {
    let (rig, none) = (&mut Rig::new(), Options::default());
    let world = rig.enter(crate::support::cafe());
    assert_eq!(world.stage.level.with_choices(&none, world.game.start), none);
    let world = rig.enter(open(unguessed(), "a.glb", as_glb(&House::USUAL.objects())));
    let written = world.stage.level.with_choices(&unguessed(), world.game.start);
    assert_eq!(written.spawn, Some(world.feet()));
}
