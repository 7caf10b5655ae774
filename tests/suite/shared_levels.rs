//! Real levels by other authors, from the folder that `ZWALK_LEVELS` names.

use std::collections::HashSet;

use glam::DVec3;
use zwalk::internals::{Event, Options};

use crate::support::Opens;
use crate::support::judge::Judge;
use crate::support::{Rig, shared_level, shared_path, wander};

/// Entities, brushes and patches; and whether every texture is in the folder.
const MAPS: [(&str, [usize; 3], bool); 9] = [
    ("map/dm1.map", [133, 517, 0], false),
    ("map/e1m1.map", [369, 1257, 0], false),
    ("map/lq_e2m2.map", [527, 2731, 0], false),
    ("map/lq_start.map", [181, 238, 0], true),
    ("map/lq_e2m4.map", [1636, 5292, 0], false),
    ("map/hl_currents.map", [5, 51, 0], true),
    ("map/q2_lightmap_custom_scale.map", [9, 109, 0], false),
    ("map/am_underworks.map", [174, 345, 56], false),
    ("map/kaos.map", [242, 1455, 193], false),
];
/// Triangles, and the greatest corner of the bounds.
const MESHES: [(&str, usize, [f64; 3]); 4] = [
    ("obj/dungeon.obj", 10_133, [49.31, 40.18, 8.89]),
    ("obj/nav_test.obj", 1612, [62.49, 17.01, 31.05]),
    ("gltf/zdm2.glb", 58_772, [43.32, 23.98, 30.31]),
    ("gltf/tower-big.glb", 12_826, [3.0, 16.44, 3.0]),
];

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn the_counts_match() {
    for (name, expected, textured) in MAPS {
        let level = shared_level(name);
        let counts = level.scenario.counts.unwrap();
        assert_eq!([counts.entities, counts.brushes, counts.patches], expected, "{name}");
        assert_eq!(
            level.warnings.iter().filter(|warning| warning.contains("textures not found")).count(),
            usize::from(!textured),
            "{name}"
        );
        assert!(level.start.is_some(), "{name}");
    }
    for (name, triangles, corner) in MESHES {
        let path = shared_path(name);
        let level = Options { path: Some(path), ..Options::default() }.load().unwrap();
        assert_eq!(level.triangle_count(), triangles, "{name}");
        assert!(level.bounds.max.abs_diff_eq(corner.into(), 0.006), "{name}");
    }
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn a_random_walk_gets_about_and_crosses_nothing() {
    let rig = &mut Rig::new();
    for name in MAPS.map(|map| map.0).into_iter().chain(MESHES.map(|mesh| mesh.0)) {
        let level = shared_level(name);
        println!("{name}");
        let mut world = rig.enter(level);
        let (mut judge, mut visited) = (Judge::new(&world), HashSet::new());
        for wish in wander(7, world.settings().run, true).take(20_000) {
            world.tick(wish).unwrap();
            judge.check(&world);
            visited.extend(
                world
                    .record()
                    .grounded
                    .then(|| (world.feet() * DVec3::new(1.0, 0.5, 1.0)).floor().as_ivec3()),
            );
        }
        assert!(visited.len() > 40, "{name}: only {} square metres were visited", visited.len());
    }
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn e1m1_is_walked_from_its_start_to_its_exit() {
    let (level, rig) = (shared_level("map/e1m1.map"), &mut Rig::new());
    let (mut world, route) = (rig.enter(level), include_str!("../routes/e1m1.route"));
    assert!(!route.lines().any(|line| line.starts_with("at")), "the route must not fly");
    let mut judge = Judge::new(&world);
    rig.walk(&mut world, route, |world| {
        judge.check(world);
        assert_eq!(world.record().event, None);
    });
    assert_eq!(world.exit_notice().unwrap(), "You have reached the exit to e1m2.");
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn three_maps_are_played_to_their_exits_under_game_rules() {
    let rig = &mut Rig::new();
    for (name, route, takes_a_key) in [
        ("map/e1m1.map", include_str!("../routes/e1m1-game.route"), false),
        ("map/e1m2.map", include_str!("../routes/e1m2-game.route"), true),
        ("map/e1m7.map", include_str!("../routes/e1m7-game.route"), false),
    ] {
        let level = shared_level(name);
        let settings = level.settings(&Options::default().for_check()).unwrap().0;
        let mut world = rig.world(level, settings, None);
        let (mut judge, mut has_held_a_key) = (Judge::new(&world), false);
        rig.walk(&mut world, route, |world| {
            judge.check(world);
            assert_ne!(world.game.event(), Some(Event::Death), "{name}");
            has_held_a_key |= !world.game.machinery.keys.is_empty();
        });
        assert_eq!(
            (world.game.event(), has_held_a_key),
            (Some(Event::Exit), takes_a_key),
            "{name}"
        );
    }
}
