//! The solid walker on the obstacle course, turned and moved against the grid.

use glam::{DVec2, DVec3, dvec3};
use zwalk::internals::Event;
use zwalk::{Settings, TICK};

use crate::assert_near;
use crate::support::Rig;
use crate::support::course::*;

const BODY: Settings = Settings::MESH;
const CELL: f64 = BODY.cell;
const RADIUS: f64 = 7.5 * CELL;
const APEX: f64 = BODY.jump * BODY.jump / 2.0 / BODY.gravity;

fn with(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = BODY;
    change(&mut settings);
    settings
}

#[test]
fn walls_of_any_thickness_stop_any_speed() {
    let rig = &mut Rig::new();
    for thickness in [0.0, 0.01, 0.1] {
        everywhere(rig, &[ground(), wall(2.0, thickness)], BODY, |trial| {
            for speed in [5.0, 50.0] {
                trial.put(0.0, 0.0, 0.3).walk(10.0, speed, 0.0);
                assert_near!(trial.at().x, 2.0 - RADIUS, 2.0 * CELL);
                assert_near!(trial.at().z, 0.3, 0.5, "when pushing head-on at {speed} m/s");
                let (stopped, after) = (trial.at(), trial.walk(TICK, -1.0, 0.0)[0].at);
                assert_near!(after.x, stopped.x - TICK, 1e-6);
            }
        });
    }
}

#[test]
fn fifty_metres_a_second_crosses_nothing_at_any_angle() {
    let rig = &mut Rig::new();
    for corner in [wall(2.0, 0.0), wedge(2.0, 90.0), wedge(2.0, 25.0)] {
        everywhere(rig, &[ground(), corner], BODY, |trial| {
            for degrees in [-85.0, -60.0, -30.0, -5.0, 15.0, 45.0, 75.0] {
                let wish = DVec2::from_angle(f64::to_radians(degrees)) * 50.0;
                let ticks = trial.put(-0.5, 0.0, 0.0).walk(0.15, wish.x, wish.y);
                assert!(
                    ticks.iter().all(|tick| tick.at.x < 2.0 - RADIUS + 2.0 * CELL),
                    "{degrees}"
                );
                assert!(trial.at().distance(dvec3(-0.5, 0.0, 0.0)) > 0.1, "it must have moved");
            }
        });
    }
}

#[test]
fn poles_and_floating_rails_block() {
    let rig = &mut Rig::new();
    let poles = (-30..30)
        .flat_map(|pole| {
            block([2.0, 0.0, f64::from(pole) * 0.3], [2.01, 3.0, f64::from(pole) * 0.3 + 0.01])
        })
        .collect();
    for obstacle in [
        poles,
        barrier([2.0, 2.01], [0.9, 0.91]),
        barrier([2.0, 2.01], [1.7, 1.71]),
        floor([2.0, 2.005], 1.2),
    ] {
        everywhere(rig, &[ground(), obstacle], BODY, |trial| {
            for speed in [2.0, 50.0] {
                trial.put(0.0, 0.0, 0.0).walk(2.0, speed, 0.0);
                assert_near!(trial.at().x, 2.0 - RADIUS, 2.0 * CELL);
            }
        });
    }
}

#[test]
fn a_long_fall_lands_on_a_single_quad() {
    everywhere(&mut Rig::new(), &[ground()], BODY, |trial| {
        let ticks = trial.put(0.5, 200.0, 0.5).walk(6.0, 0.0, 0.0);
        let falling = ticks.iter().filter(|tick| !tick.grounded).count() as f64;
        assert_near!(falling * TICK, (2.0 * 200.0 / BODY.gravity).sqrt(), 2.0 * TICK);
        assert_near!(trial.at().y, 0.0, 0.001);
    });
}

#[test]
fn a_wall_on_a_cell_or_tile_edge_blocks_from_both_sides() {
    let rig = &mut Rig::new();
    for (edge, nudge) in [0.0, 0.04, 0.02, 10.24, -10.24, -0.52]
        .into_iter()
        .flat_map(|edge| [0.0, 1e-6, -1e-6].map(|nudge| (edge, nudge)))
    {
        for degrees in [0.0, 90.0] {
            let trial = &mut Trial::new(
                rig,
                &[ground(), wall(edge + nudge, 0.0)],
                Placement { degrees, ..SQUARE },
                BODY,
            );
            for side in [-1.0, 1.0] {
                trial.put(edge + side, 0.0, 0.0).walk(0.5, -5.0 * side, 0.0);
                assert_near!(trial.at().x, edge + side * RADIUS, CELL);
            }
        }
    }
}

#[test]
fn sliding_is_smooth_at_every_angle_to_the_grid() {
    let rig = &mut Rig::new();
    for degrees in (0..90).step_by(5).chain([1, 2, 43, 88]) {
        let trial = &mut Trial::new(
            rig,
            &[ground(), wall(1.0, 0.0)],
            Placement { degrees: degrees.into(), offset: dvec3(0.01, 0.0, 0.02) },
            BODY,
        );
        for (off_head_on, speed) in [10.0, -10.0, 30.0, -45.0, 80.0]
            .into_iter()
            .flat_map(|angle| [(angle, 1.0), (angle, 5.0)])
        {
            let wish = DVec2::from_angle(f64::to_radians(off_head_on)) * speed;
            trial.put(0.5, 0.0, -8.0 * wish.y.signum()).walk(0.3, 1.0, 0.0);
            let (start, ticks) = (trial.at(), trial.walk(3.0, wish.x, wish.y));
            let note = format!("at {degrees} degrees, pushing {off_head_on} off at {speed} m/s");
            let share = (trial.at().z - start.z) / 3.0 / wish.y;
            assert!(
                share > if off_head_on.abs() < 30.0 { 0.5 } else { 0.9 },
                "kept {share} {note}"
            );
            assert!(off_head_on.abs() < 30.0 || share < 1.1, "gained {share} {note}");
            assert!(
                ticks
                    .windows(2)
                    .all(|pair| pair[0].at.distance(pair[1].at) <= speed * TICK * 1.0001),
                "too fast {note}"
            );
            let across = || ticks.iter().map(|tick| tick.at.x);
            assert!(
                across().fold(f64::MIN, f64::max) - across().fold(f64::MAX, f64::min) < 1.5 * CELL,
                "wobbled {note}"
            );
        }
    }
}

#[test]
fn corners_are_still_and_let_go() {
    let rig = &mut Rig::new();
    for corner in [10.0, 30.0, 60.0, 90.0, 120.0, 150.0]
        .map(|degrees| wedge(6.0, degrees))
        .into_iter()
        .chain([slot(2.0, 0.5)])
    {
        everywhere(rig, &[ground(), corner], BODY, |trial| {
            for (speed, aside) in [(2.2, 0.0), (5.0, 0.1)] {
                let ticks = trial.put(0.0, 0.0, 0.05).walk(5.0, speed, aside);
                assert!(ticks.iter().all(|tick| tick.grounded));
                assert!(
                    ticks[240..].windows(2).all(|pair| pair[0].at.distance(pair[1].at) < 0.001),
                    "{:?}",
                    &ticks[296..]
                );
                assert_near!(highest(&trial.jump(1.0, speed, aside)), APEX, 0.005);
                let held = trial.at();
                assert!(trial.walk(TICK, -speed, -aside)[0].at.x < held.x - speed * TICK / 2.0);
            }
        });
    }
}

#[test]
fn a_slide_runs_right_into_a_square_corner() {
    everywhere(
        &mut Rig::new(),
        &[ground(), wall(1.0, 0.0), sheet((-5.0, 2.0), (1.0, 2.0))],
        BODY,
        |trial| {
            for aside in [0.5, 2.0, 8.0] {
                trial.put(0.0, 0.0, 0.0).walk(8.0, 2.0, aside);
                assert!(
                    trial.at().distance(dvec3(1.0 - RADIUS, 0.0, 2.0 - RADIUS)) < 2.0 * CELL,
                    "{} at {aside}",
                    trial.at()
                );
            }
        },
    );
}

#[test]
fn a_gap_just_wider_than_the_body_passes() {
    everywhere(&mut Rig::new(), &[ground(), slot(2.0, 2.0 * RADIUS + 2.5 * CELL)], BODY, |trial| {
        for aside in [0.0, 0.04, -0.1] {
            trial.put(0.0, 0.0, aside).walk(3.0, 2.2, 0.0);
            assert!(trial.at().x > 5.5, "{}", trial.at());
        }
    });
}

#[test]
fn a_crack_just_narrower_than_the_body_does_not_swallow_it() {
    let half = RADIUS - CELL;
    everywhere(
        &mut Rig::new(),
        &[floor([-5.0, 1.0 - half], 0.0), floor([1.0 + half, 5.0], 0.0)],
        BODY,
        |trial| {
            let ticks = [
                trial.put(0.0, 0.0, 0.0).walk(8.0, 0.25, 0.0),
                trial.put(1.0, 0.0, -3.0).walk(6.0, 0.0, 1.0),
            ]
            .concat();
            assert!(ticks.iter().all(|tick| tick.grounded && tick.at.y.abs() < 0.001));
        },
    );
}

#[test]
fn stairs_are_climbed_from_rest_beside_a_wall_and_descended_on_foot() {
    everywhere(
        &mut Rig::new(),
        &[ground(), stairs(1.0, 10, 0.3, 0.3), block([-5.0, 0.0, 0.0], [9.0, 6.0, 0.2])],
        BODY,
        |trial| {
            for speed in [0.2, 5.0] {
                let up =
                    trial.put(1.0 - RADIUS, 0.0, -RADIUS).walk(4.0 / speed, speed, speed / 2.0);
                assert_near!(trial.at().y, 3.0, 0.001);
                let down = trial.walk(4.5 / speed, -speed, 0.0);
                assert_near!(trial.at().y, 0.0, 0.001);
                assert!(up.iter().chain(&down).all(|tick| tick.grounded));
            }
        },
    );
}

#[test]
fn exactly_the_step_height_is_climbed_and_no_more() {
    let rig = &mut Rig::new();
    for (settings, rise, climbs) in [
        (BODY, 0.38, true),
        (BODY, 0.4, true),
        (BODY, 0.42, false),
        (Settings::QUAKE, 0.5625, true),
        (Settings::QUAKE, 0.57, false),
    ] {
        everywhere(rig, &[ground(), stairs(1.0, 1, rise, 1.0)], settings, |trial| {
            trial.put(0.0, 0.0, 0.0).walk(1.0, 2.0, 0.0);
            assert_near!(trial.at().y, if climbs { rise } else { 0.0 }, 0.001);
        });
    }
}

#[test]
fn a_ramp_is_descended_on_foot_and_a_drop_is_a_fall() {
    let course = [profile(&[
        (-5.0, 4.0),
        (0.5, 4.0),
        (0.5 + 3.0 / 40_f64.to_radians().tan(), 1.0),
        (7.0, 1.0),
        (7.0, 0.0),
        (12.0, 0.0),
    ])];
    everywhere(&mut Rig::new(), &course, BODY, |trial| {
        let ticks = trial.put(-1.0, 4.0, 0.0).walk(2.4, 5.0, 0.0);
        assert!(
            ticks.iter().filter(|tick| tick.at.x < 7.0 + RADIUS - CELL).all(|tick| tick.grounded)
        );
        assert_near!(
            ticks.iter().filter(|tick| !tick.grounded).count() as f64 * TICK,
            (2.0 / BODY.gravity).sqrt(),
            2.0 * TICK
        );
        assert_near!(trial.at().x, 11.0, 1e-6);
    });
}

#[test]
fn only_ramps_within_the_slope_limit_are_climbed() {
    let rig = &mut Rig::new();
    for (cell, krug_w) in [(0.04, 16), (0.02, 31), (0.04, 4)] {
        for degrees in [42.0, 45.0, 48.0, 70.0] {
            everywhere(
                rig,
                &[floor([-5.0, 1.0], 0.0), ramp(1.0, degrees, 2.0)],
                with(|body| (body.cell, body.krug_w) = (cell, krug_w)),
                |trial| {
                    let (radius, ticks) = (
                        trial.world.settings().width() / 2.0,
                        trial.put(0.0, 0.0, 0.0).walk(2.5, 2.0, 0.0),
                    );
                    let rise = f64::to_radians(degrees).tan();
                    let expected = |x: f64| {
                        if degrees <= 45.0 {
                            ((x + radius - 1.0) * rise).clamp(0.0, 2.0)
                        } else {
                            0.0
                        }
                    };
                    for tick in &ticks {
                        assert_near!(
                            tick.at.y,
                            expected(tick.at.x),
                            1.1 * cell * rise,
                            "on {degrees} degrees with KRUG_W {krug_w}"
                        );
                        assert!(tick.grounded);
                    }
                    assert_eq!(trial.at().x > 4.9, degrees <= 45.0);
                },
            );
        }
    }
}

#[test]
fn a_steep_slope_cannot_be_jumped_up_and_a_pit_can_be_jumped_in() {
    let rig = &mut Rig::new();
    everywhere(rig, &[ground(), ramp(1.0, 50.0, 6.0)], BODY, |trial| {
        trial.put(0.0, 0.0, 0.0);
        assert!((0..100).all(|_| highest(&trial.jump(0.1, 3.0, 0.0)) < APEX + 0.01));
    });
    everywhere(rig, &[pit(60.0)], BODY, |trial| {
        let ticks = trial.put(0.5, 0.0, 0.2).walk(3.0, 0.0, 0.0);
        let rest = trial.at();
        assert!(ticks[120..].iter().all(|tick| tick.grounded && tick.at.distance(rest) < 0.001));
        assert_near!(rest.y + BODY.step, -3.0 + RADIUS * 60_f64.to_radians().tan(), 4.0 * CELL);
        assert_near!(highest(&trial.jump(1.0, 0.0, 0.0)), rest.y + APEX, 0.005);
    });
}

#[test]
fn ceilings_are_exact_at_every_spacing() {
    let rig = &mut Rig::new();
    for spacing in [0.1, 0.45, 1.0, 1.4] {
        let settings = with(|body| body.spacing = spacing);
        for (lintel, passes) in [(1.78, false), (1.8, true), (1.82, true)] {
            everywhere(rig, &[ground(), barrier([1.0, 1.2], [lintel, 3.0])], settings, |trial| {
                trial.put(0.0, 0.0, 0.0).walk(1.0, 2.0, 0.0);
                assert_near!(trial.at().x, if passes { 2.0 } else { 1.0 - RADIUS }, CELL);
            });
        }
        everywhere(
            rig,
            &[ground(), floor([-5.0, 0.5], 2.1), floor([0.5, 5.0], 2.0), stairs(2.0, 1, 0.3, 1.0)],
            settings,
            |trial| {
                assert_near!(highest(&trial.put(0.0, 0.0, 0.0).jump(1.0, 0.0, 0.0)), 0.3, 0.001);
                trial.walk(2.0, 2.0, 1.0);
                assert!(
                    trial.at().distance(dvec3(2.0 - RADIUS, 0.0, 2.0)) < 2.0 * CELL,
                    "{}",
                    trial.at()
                );
            },
        );
    }
}

#[test]
fn a_ledge_is_level_to_its_end_and_walls_give_no_footing() {
    let rig = &mut Rig::new();
    everywhere(rig, &[ground(), barrier([-3.0, 1.0], [0.0, 2.0])], BODY, |trial| {
        let ticks = trial.put(1.0, 2.0, 0.0).walk(8.0, 0.05, 0.0);
        assert!(
            ticks.iter().filter(|tick| tick.grounded).all(|tick| tick
                .at
                .y
                .abs()
                .min((tick.at.y - 2.0).abs())
                < 0.001)
        );
        assert_near!(
            ticks.iter().filter(|tick| !tick.grounded).count() as f64 * TICK,
            (4.0 / BODY.gravity).sqrt(),
            3.0 * TICK
        );
    });
    for lean in [0.0, 4.0 * 1_f64.to_radians().tan()] {
        everywhere(rig, &[ground(), slope((1.0, 0.0), (1.0 + lean, 4.0))], BODY, |trial| {
            trial.put(0.0, 0.0, 0.0).walk(1.0, 3.0, 0.0);
            let ticks: Vec<_> = (0..20).flat_map(|_| trial.jump(0.2, 3.0, 0.4)).collect();
            assert!(
                ticks
                    .iter()
                    .all(|tick| tick.at.y < APEX + 0.01 && (!tick.grounded || tick.at.y < 0.001))
            );
        });
    }
}

#[test]
fn a_jump_clears_its_apex_plus_a_step() {
    let rig = &mut Rig::new();
    for (ledge, clears) in [(APEX + BODY.step - 0.02, true), (APEX + BODY.step + 0.02, false)] {
        everywhere(rig, &[ground(), barrier([1.0, 9.0], [0.0, ledge])], BODY, |trial| {
            trial.put(0.6, 0.0, 0.0).jump(1.5, 2.0, 0.0);
            assert_near!(trial.at().y, if clears { ledge } else { 0.0 }, 0.001);
        });
    }
}

#[test]
fn every_spacing_gives_the_same_stops_and_heights() {
    let (rig, course) = (
        &mut Rig::new(),
        [
            ground(),
            stairs(1.0, 5, 0.25, 0.4),
            barrier([5.0, 5.1], [2.6, 2.9]),
            ramp(-11.0, 20.0, 0.3),
        ],
    );
    for placement in PLACEMENTS {
        let walks = [0.1, 0.25, 0.77, 1.0, 1.4].map(|spacing| {
            Trial::new(rig, &course, placement, with(|body| body.spacing = spacing))
                .put(0.0, 0.3, 0.0)
                .walk(3.0, 2.0, 0.0)
        });
        for (first, other) in walks[1..].iter().flat_map(|walk| walks[0].iter().zip(walk)) {
            assert_near!(other.at.y, first.at.y, 0.001);
            assert_near!(other.at.x, first.at.x, CELL);
        }
    }
}

#[test]
fn far_away_and_under_a_stray_slab_the_path_is_the_same() {
    let (rig, course) = (
        &mut Rig::new(),
        [ground(), stairs(1.0, 4, 0.3, 0.4), wall(5.0, 0.0), floor([0.0, 1.0], 4000.0)],
    );
    let mut walk = |offset| {
        Trial::new(rig, &course, Placement { degrees: 20.0, offset }, BODY)
            .put(0.0, 0.0, 0.0)
            .walk(4.0, 2.0, 1.0)
    };
    let near = walk(DVec3::ZERO);
    assert_near!(near[239].at.y, 1.2, 0.001);
    for offset in [dvec3(10_000.0, 0.0, -10_000.0), dvec3(-100_000.0, 100_000.0, 100_000.0)] {
        assert!(walk(offset).iter().zip(&near).all(|(far, near)| far.at.distance(near.at) < CELL));
    }
}

#[test]
fn a_start_inside_solids_moves_out_and_a_closed_room_is_no_solid() {
    let (rig, cubes) = (
        &mut Rig::new(),
        [
            ground(),
            block([-2.5, 0.0, -2.5], [2.5, 5.0, 2.5]),
            block([-1.0, 0.0, -2.0], [4.0, 5.0, 3.0]),
        ],
    );
    everywhere(rig, &cubes, BODY, |trial| {
        assert_near!(trial.at().length(), 2.5 + RADIUS, 0.2);
        assert!(
            trial.walk(0.1, 0.0, 0.0).iter().all(|tick| tick.grounded && tick.at.y.abs() < 0.001)
        );
    });
    everywhere(rig, &[block([-3.0, 0.0, -3.0], [3.0, 3.0, 3.0])], BODY, |trial| {
        assert!(trial.at().length() < 0.001)
    });
}

#[test]
fn falling_out_of_the_level_respawns() {
    let rig = &mut Rig::new();
    let (mut world, mut events) = (
        rig.world(crate::support::level_of(&floor([-1.0, 1.0], 0.0)), BODY, Some(DVec3::Y)),
        Vec::new(),
    );
    rig.walk(&mut world, "1 3 0\n2 0 0", |world| {
        events.extend(world.record().event.map(|event| (event, world.feet())))
    });
    assert_eq!(events, [(Event::Respawn, DVec3::Y)]);
    assert_eq!(world.feet(), DVec3::ZERO);
}

#[test]
fn every_krug_w_walks_and_stops() {
    let rig = &mut Rig::new();
    for krug_w in 4..=64 {
        let trial = &mut Trial::new(
            rig,
            &[ground(), stairs(2.0, 2, 0.3, 0.5), wall(6.0, 0.0)],
            PLACEMENTS[krug_w as usize % 5],
            with(|body| body.krug_w = krug_w),
        );
        trial.put(0.0, 0.0, 0.0).walk(2.0, 5.0, 3.0);
        assert_near!(
            trial.at().x,
            6.0 - f64::from(krug_w - 1) * CELL / 2.0,
            2.0 * CELL,
            "with KRUG_W {krug_w}"
        );
        // To the narrowest bodies a slanted wall's raster is rough, and slows them.
        assert_near!(
            trial.at().z,
            6.0,
            if krug_w < 8 { 1.0 } else { 0.25 },
            "with KRUG_W {krug_w}"
        );
        assert_near!(trial.at().y, 0.6, 0.001);
    }
}
