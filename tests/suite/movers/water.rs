//! Swimming under game rules. Lengths are map units.

use glam::DVec3;
use zwalk::internals::Rules;

use super::Visit;
use crate::support::maps::across;

/// Each game's speeds of swimming and of sinking, and the highest bank that it leaps onto.
const GAMES: [(&str, f64, f64, i32); 4] = [
    ("Quake", 224.0, 42.0, 27),
    ("Quake 2", 150.0, 30.0, 20),
    ("Quake 3", 160.0, 60.0, 18),
    ("Half-Life", 256.0, 48.0, 31),
];

#[test]
fn a_swimmer_goes_where_it_looks_at_the_games_speed_and_sinks_when_idle() {
    for (game, swim, sink, _) in GAMES {
        let visit =
            &mut Visit::under(Rules::Game, game, &across([-64, 576], [0, 384], "*water"), &[]);
        let diagonal = DVec3::new(swim, -swim, 0.0) / 2.0_f64.sqrt();
        for (route, expected) in [
            ("at 0 9 0\n2 0 0", DVec3::NEG_Y * sink),
            ("at 0 1 0\n1 0 0 up", DVec3::Y * swim),
            ("at 0 9 0\n1 0 0 down", DVec3::NEG_Y * swim),
            ("at 0 9 0\nlook -45\n1 20 0", diagonal),
        ] {
            let [.., before, last] = visit.walk(route)[..] else { panic!("it takes no tick") };
            let velocity = (DVec3::from(last.0.pos) - DVec3::from(before.0.pos)) * 60.0 * 32.0;
            assert!(velocity.distance(expected) < 1.0, "{game}: {velocity} after {route}");
        }
    }
}

#[test]
fn a_swimmer_leaps_onto_the_games_highest_bank_and_no_higher() {
    for (game, .., highest) in GAMES {
        let gets_out = |bank: i32| {
            let pool =
                across([-64, 128], [0, 128], "*water") + &across([128, 576], [0, 128 + bank], "a");
            Visit::under(Rules::Game, game, &pool, &[]).x_after("at 2 1 0\n4 6 0 up") > 4.0
        };
        assert_eq!([highest - 1, highest + 5].map(gets_out), [true, false], "{game}");
    }
}
