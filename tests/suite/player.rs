//! Each game's box and movement, against the figures that its rules give. Lengths here are map units.

use glam::DVec2;
use zwalk::Settings;
use zwalk::internals::{Engine, Options, Player, Rules};

use crate::assert_near;
use crate::support::Rig;
use crate::support::course::*;

const UNIT: f64 = 1.0 / 32.0;
/// Faster than any of them runs, in m/s.
const FLAT_OUT: f64 = 20.0;
pub const GAMES: [Engine; 4] = [Engine::Quake, Engine::Quake2, Engine::Quake3, Engine::HalfLife];
/// The box lies along the grid, so these keep the course along it too.
const ALONG_THE_GRID: [Placement; 3] = [
    SQUARE,
    PLACEMENTS[1],
    Placement { degrees: 180.0, offset: glam::DVec3::new(0.041, 0.3, 0.017) },
];

fn under(rules: Rules, engine: Engine, krug_w: u32) -> Settings {
    let player = Some(Player { engine, unit: UNIT, gravity: 800.0 });
    Options { rules: Some(rules), krug_w: Some(krug_w), ..Options::default() }
        .settings(Settings::QUAKE, player)
        .unwrap()
        .0
}

pub fn player(engine: Engine, krug_w: u32) -> Settings {
    under(Rules::Game, engine, krug_w)
}

fn trials(rig: &mut Rig, pieces: &[Piece], settings: Settings) -> [Trial; 3] {
    ALONG_THE_GRID.map(|placement| Trial::new(rig, pieces, placement, settings))
}

#[test]
fn the_highest_ledge_is_the_games_within_a_unit() {
    let rig = &mut Rig::new();
    let cases =
        GAMES.into_iter().zip([43.0, 61.0, 63.0, 45.0]).map(|(game, ledge)| (game, ledge, ""));
    for (game, highest, words) in cases.chain([(Engine::HalfLife, 63.0, "crouch")]) {
        for (ledge, clears) in [(highest - 1.0, true), (highest + 1.0, false)] {
            for mut trial in trials(
                rig,
                &[ground(), barrier([1.0, 11.0], [0.0, ledge * UNIT])],
                player(game, 16),
            ) {
                trial.put(0.0, 0.0, 0.0).walk(0.5, FLAT_OUT, 0.0);
                trial.jump(0.1, FLAT_OUT, 0.0);
                trial.hold(0.9, FLAT_OUT, 0.0, words);
                assert_near!(
                    trial.at().y / UNIT,
                    if clears { ledge } else { 0.0 },
                    0.1,
                    "{game:?} {words}"
                );
            }
        }
    }
}

#[test]
fn the_widest_gap_is_the_games_within_three_percent() {
    let rig = &mut Rig::new();
    for (game, widest) in GAMES.into_iter().zip([243.0, 249.0, 265.0, 246.0]) {
        for (gap, clears) in [(widest * 0.97, true), (widest * 1.03, false)] {
            let banks =
                [barrier([-11.0, 0.0], [-9.0, 0.0]), barrier([gap * UNIT, 20.0], [-9.0, 0.0])];
            for mut trial in trials(rig, &banks, player(game, 16)) {
                let mut jump_after = |ticks: u32| {
                    trial.put(-5.0, 0.0, 0.0).walk(f64::from(ticks) / 60.0, FLAT_OUT, 0.0);
                    trial.jump(0.9, FLAT_OUT, 0.0);
                    trial.at().x > gap * UNIT && trial.at().y > -0.01
                };
                assert_eq!((30..50).any(&mut jump_after), clears, "{game:?} over {gap}");
            }
        }
    }
}

#[test]
fn the_box_gains_the_games_top_speed_and_friction_stops_it() {
    let rig = &mut Rig::new();
    for (game, top) in GAMES.into_iter().zip([320.0, 300.0, 320.0, 320.0]) {
        let trial = &mut Trial::new(rig, &[ground()], SQUARE, player(game, 16));
        let ticks = trial.put(-11.0, 0.0, 0.0).walk(1.0, FLAT_OUT, 0.0);
        assert_near!((ticks[0].at.x + 11.0) * 60.0 / UNIT, top / 6.0, 0.01);
        assert_near!((ticks[59].at.x - ticks[58].at.x) * 60.0 / UNIT, top, 0.01);
        let coasting = trial.walk(1.0, 0.0, 0.0);
        assert!((35.0..70.0).contains(&((trial.at().x - ticks[59].at.x) / UNIT)), "{game:?}");
        assert_eq!(coasting[50].at, trial.at());
    }
}

#[test]
fn the_box_is_as_wide_as_the_games_at_any_krug_w() {
    let rig = &mut Rig::new();
    for krug_w in [8, 11, 16, 23, 40, 64] {
        for (gap, passes) in [(36.0, true), (31.0, false)] {
            for mut trial in
                trials(rig, &[ground(), slot(2.0, gap * UNIT)], player(Engine::Quake, krug_w))
            {
                trial.put(0.0, 0.0, 0.0).walk(1.0, FLAT_OUT, 0.0);
                assert_eq!(
                    trial.at().x > 3.0,
                    passes,
                    "{gap} with KRUG_W {krug_w}: {}",
                    trial.at()
                );
            }
        }
    }
}

#[test]
fn the_box_slides_along_a_wall_at_every_angle_to_the_grid() {
    let rig = &mut Rig::new();
    for degrees in (0..90).step_by(5).chain([1, 2, 43, 88]) {
        let placement = Placement { degrees: degrees.into(), ..PLACEMENTS[2] };
        let trial =
            &mut Trial::new(rig, &[ground(), wall(1.0, 0.0)], placement, player(Engine::Quake, 16));
        for off_head_on in [30.0, -45.0, 80.0, -80.0] {
            let wish = DVec2::from_angle(f64::to_radians(off_head_on)) * 6.0;
            trial.put(0.2, 0.0, -9.0 * wish.y.signum()).walk(0.5, wish.x, wish.y);
            let (start, _) = (trial.at(), trial.walk(2.0, wish.x, wish.y));
            // Held against a wall, a Quake player gains speed along it, up to what friction takes.
            let share = (trial.at().z - start.z) / 2.0 / wish.y;
            assert!(
                (0.85..2.6).contains(&share),
                "kept {share} at {degrees} degrees, {off_head_on} off"
            );
        }
    }
}

#[test]
fn a_low_gap_passes_a_crouched_body_which_stands_up_only_where_it_has_room() {
    let rig = &mut Rig::new();
    let tunnel = [ground(), barrier([1.0, 3.0], [41.0 * UNIT, 4.0])];
    for (game, rules) in
        GAMES.into_iter().flat_map(|game| [(game, Rules::Game), (game, Rules::Walkthrough)])
    {
        let trial = &mut Trial::new(rig, &tunnel, SQUARE, under(rules, game, 16));
        trial.put(0.0, 0.0, 0.0).walk(1.0, 2.0, 0.0);
        assert!(trial.at().x < 1.0);
        trial.hold(0.8, 2.0, 0.0, "crouch");
        trial.walk(0.2, 0.0, 0.0);
        let crouches = (game, rules) != (Engine::Quake, Rules::Game);
        assert_eq!(trial.world.height() < 41.0 * UNIT, crouches, "{game:?} {rules:?}");
        trial.walk(2.0, 2.0, 0.0);
        assert_eq!(trial.at().x > 4.0, crouches, "{game:?} {rules:?}");
        assert_eq!(trial.world.height(), trial.world.settings().height);
    }
}
