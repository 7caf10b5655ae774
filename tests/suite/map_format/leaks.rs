//! The test for leaks.

use glam::DVec3;
use zwalk::internals::leak::{self, Sealing};
use zwalk::internals::{Bounds, Options};

use crate::support::Opens;
use crate::support::maps::{across, brush, brush_with, entity, hall};
use crate::support::parse;

/// The hall with no ceiling but for these brushes and entities.
fn roofed(game: &str, brushes: &str, entities: &[String]) -> Sealing {
    let text =
        hall(brushes, entities).replace(&brush([-80, -144, 384], [592, 144, 400], "wall"), "");
    leak::test(&parse("a.map", format!("// Game: {game}\n{text}")).unwrap().scenario.shell)
}

fn lid(texture: &str) -> String {
    across([-64, 576], [384, 400], texture)
}

#[test]
fn a_crack_one_unit_wide_leaks_and_the_path_goes_through_it() {
    let halves =
        |gap: i32| across([-64, 300], [384, 400], "a") + &across([300 + gap, 576], [384, 400], "a");
    assert!(matches!(roofed("Quake", &halves(0), &[]), Sealing::Sealed));
    let Sealing::Leaks(leak) = roofed("Quake", &halves(1), &[]) else { panic!("it is sealed") };
    assert_eq!((leak.occupant.entity, leak.path[0]), (1, DVec3::Z * 24.0));
    let crosses_in_the_crack = |pair: &[DVec3]| {
        let share = (392.0 - pair[0].z) / (pair[1].z - pair[0].z);
        (0.0..=1.0).contains(&share) && (300.0..=301.0).contains(&pair[0].lerp(pair[1], share).x)
    };
    assert!(leak.path.windows(2).any(crosses_in_the_crack), "{:?}", leak.path);
    let hall = Bounds::new(DVec3::new(-80.0, -144.0, -16.0), DVec3::new(592.0, 144.0, 400.0));
    assert!(!hall.holds(*leak.path.last().unwrap()));
}

#[test]
fn only_the_worlds_solid_brushes_seal() {
    let flagged =
        |flags| brush_with([-64, -128, 384], [576, 128, 400], "a", &format!("0 0 0 1 1 {flags} 0"));
    let cases = [
        ("Quake", "func_group", lid("sky1"), true),
        ("Quake", "func_group", lid("skip"), true),
        ("Quake", "func_group", lid("clip"), false),
        ("Quake", "func_group", lid("*water"), false),
        ("Quake", "func_detail", lid("a"), false),
        ("Quake", "func_wall", lid("a"), false),
        ("Quake 2", "func_group", flagged("0 16"), false),
        ("Quake 3", "func_group", flagged("134217728 0"), false),
    ];
    for (game, class, lid, seals) in cases {
        let sealing = roofed(game, "", &[entity(class, "", &lid)]);
        assert_eq!(matches!(sealing, Sealing::Sealed), seals, "{game} {class} {lid}");
    }
}

#[test]
fn an_entity_outside_leaks_unless_it_is_in_a_wall_or_opts_out() {
    for (keys, leaks) in [
        ("origin=0 0 500;spawnflags=512", true),
        ("origin=0 0 390", false),
        ("origin=0 0 500;_nofill=1", false),
    ] {
        let sealing = roofed("Quake", &lid("a"), &[entity("info_null", keys, "")]);
        assert_eq!(
            matches!(sealing, Sealing::Leaks(leak) if leak.occupant.entity == 2),
            leaks,
            "{keys}"
        );
    }
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn ids_maps_are_sealed() {
    let episodes = [
        "e1m1", "e1m2", "e1m3", "e1m4", "e1m5", "e1m6", "e1m7", "e1m8", "e3m1", "e3m2", "e3m3",
        "e3m4", "e3m6", "e3m7",
    ];
    for name in episodes {
        let path = Some(crate::support::shared_path(&format!("map/{name}.map")));
        let level = Options { path, ..Options::default() }.load().unwrap();
        assert!(matches!(leak::test(&level.scenario.shell), Sealing::Sealed), "{name}");
    }
}
