//! The camera, judged by exact geometry.

use std::f64::consts::TAU;

use glam::{DVec3, UVec2, Vec2, Vec3, dvec3};
use zwalk::internals::{
    CAFE_CHAIR, CAFE_DOORWAY, CAFE_PARTITION, CAFE_TOUR, CAFE_UNDERPASS, Camera, Cue, Frame, Level,
    Options, Person, Prepared, Route, RoutePlayer, Session, TileSupply, View, World,
};
use zwalk::{Mode, Settings, TICK};

use crate::assert_near;
use crate::support::course::{PLACEMENTS, Trial, block, floor, ground, slope, wedge};
use crate::support::judge::Judge;
use crate::support::maps::{across, entity, hall};
use crate::support::{Rig, cafe, obj_text, parse, shared_level, wander};

const SIZE: UVec2 = UVec2::new(1280, 720);
/// In one tick the eye moves at most this many metres farther than the body does.
const JUMP: f64 = 0.2;
/// The share of the picture that the figure may cover.
const MOST_COVERED: f64 = 1.0 / 3.0;
/// Through the front door, round to the lift, and up in it.
const LIFT: &str = "3.25 0 2\n4.125 2 0\n4.375 0 -2\n5 0 0\n1.5 -2 0";

fn near_corners(view: &View) -> [DVec3; 4] {
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| {
        view.eye + view.matrix.inverse().project_point3(Vec3::new(x, y, -1.0)).as_dvec3()
    })
}

fn cuts_near_plane(judge: &Judge, view: &View) -> bool {
    let corners = near_corners(view);
    (0..4).any(|corner| judge.separates(corners[corner], corners[(corner + 1) % 4]))
}

fn follow(camera: &mut Camera, world: &World, seconds: f64) -> View {
    camera.step(world, seconds);
    camera.view(world, world.feet(), 1.0)
}

fn session_in(rig: &Rig, level: Level) -> Session {
    let settings = level.settings(&Default::default()).unwrap().0;
    let mut tiles = rig.tiles(level, settings);
    tiles.require_all().unwrap();
    let prepared = Prepared::new(tiles.scene());
    Session::new(&rig.context.gl, Options::default(), tiles, || prepared).unwrap()
}

/// The share of the picture that the figure's triangles cover, however faintly.
fn covered_by_figure(frame: &Frame) -> f64 {
    const SAMPLES: usize = 32;
    let mut covered = [[false; SAMPLES]; SAMPLES];
    for triangle in frame.figure.vertices.as_chunks::<3>().0 {
        let drawn = triangle.map(|vertex| {
            let place = frame.view.project(frame.view.eye + Vec3::from_slice(&vertex).as_dvec3());
            place.map(|place| place * SAMPLES as f32 - 0.5)
        });
        let [Some(a), Some(b), Some(c)] = drawn else { continue };
        let least = a.min(b).min(c).ceil().max(Vec2::ZERO);
        let most = (a.max(b).max(c).floor() + 1.0).min(Vec2::splat(SAMPLES as f32));
        for (y, row) in covered.iter_mut().enumerate().take(most.y as usize).skip(least.y as usize)
        {
            for (x, pixel) in
                row.iter_mut().enumerate().take(most.x as usize).skip(least.x as usize)
            {
                let at = Vec2::new(x as f32, y as f32);
                let sides =
                    [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(at - from));
                *pixel |= sides.iter().all(|&side| side <= 0.0);
            }
        }
    }
    covered.as_flattened().iter().filter(|&&sample| sample).count() as f64 / SAMPLES.pow(2) as f64
}

/// Walks a route with the camera held at each of eight headings.
fn judge_at_eight_headings(session: &mut Session, route: &str) {
    let (judge, mut faults) = (Judge::of_what_is_drawn(&session.world), Vec::new());
    for yaw in (0..8).map(|eighth| f64::from(eighth) * TAU / 8.0) {
        session.begin_as(&Options::default()).unwrap();
        let mut last: Option<(DVec3, DVec3)> = None;
        for cue in Route::parse(route).unwrap().cues() {
            session.take(&cue).unwrap();
            let record = session.world.record();
            last.take_if(|_| matches!(cue, Cue::Put(_)) || record.event.is_some());
            if last.is_none() {
                session.cut(yaw);
            }
            let (view, feet) =
                (follow(&mut session.follower.camera, &session.world, TICK), session.world.feet());
            let (eye_before, feet_before) =
                last.replace((view.eye, feet)).unwrap_or((view.eye, feet));
            let jump = view.eye.distance(eye_before) - feet.distance(feet_before);
            let is_near = view.eye.distance(session.world.eyes()) < 1.2;
            let covered = is_near.then(|| {
                let Session { follower, world, picture, .. } = session;
                covered_by_figure(&follower.frame(world, picture, feet, view, TICK))
            });
            let is_cut = cuts_near_plane(&judge, &view);
            let is_through = judge.separates(eye_before, view.eye);
            if jump > JUMP || covered > Some(MOST_COVERED) || is_cut || is_through {
                faults.push(format!(
                    "{yaw:.1}, tick {} at {feet:.2}, eye {:.2}: jump {jump:.2}, covered {covered:.2?}, cut {is_cut}, through {is_through}",
                    record.tick, view.eye
                ));
            }
        }
    }
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(30)].join("\n")
    );
}

#[test]
fn on_every_cafe_route_it_neither_jumps_nor_is_blinded() {
    let rig = Rig::new();
    let session = &mut session_in(&rig, cafe());
    for route in [CAFE_TOUR, CAFE_CHAIR, CAFE_PARTITION, CAFE_DOORWAY, CAFE_UNDERPASS, LIFT] {
        judge_at_eight_headings(session, route);
    }
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn through_e1m1_it_neither_jumps_nor_is_blinded() {
    let rig = Rig::new();
    let session = &mut session_in(&rig, shared_level("map/e1m1.map"));
    judge_at_eight_headings(session, include_str!("../routes/e1m1.route"));
}

#[test]
fn backing_into_a_wall_under_a_low_roof_passes_over_the_shoulder_to_the_eyes() {
    let rig = Rig::new();
    let blocks = [
        block([0.0, -1.0, -3.0], [8.0, 0.0, 6.0]),
        block([0.0, 2.35, -3.0], [8.0, 3.0, 6.0]),
        block([0.0, 0.0, -3.0], [8.0, 2.35, -2.0]),
    ];
    let session = &mut session_in(&rig, parse("low.obj", obj_text(&blocks.concat())).unwrap());
    for degrees in [30.0, 60.0, 90.0, 140.0] {
        session.follower.camera.lens.field_of_view = Some(degrees);
        let mut aside: f64 = 0.0;
        for cue in Route::parse("at 3.75 0 1.5\n4 0 -1\n1 0 0").unwrap().cues() {
            session.follower.camera.yaw = TAU / 2.0;
            session.take(&cue).unwrap();
            let eye = session.follower.camera.step(&session.world, TICK);
            aside = aside.max((eye.x - session.world.feet().x).abs());
            assert!(
                covered_by_figure(&session.frame(SIZE, TICK, false)) < MOST_COVERED,
                "{degrees}"
            );
        }
        let frame = session.frame(SIZE, TICK, false);
        assert!(aside > 0.2 && frame.figure.vertices.is_empty(), "{degrees}");
        assert_near!(frame.view.eye.distance(session.world.eyes()), 0.0, 0.005);
    }
}

/// Whether the figure is drawn whole, with its feet and its head in the picture.
fn shows_whole_figure(session: &mut Session) -> bool {
    let (frame, feet) = (session.frame(SIZE, TICK, false), session.world.feet());
    let is_in =
        |point| frame.view.project(point).is_some_and(|at| (at - 0.5).abs().max_element() < 0.5);
    frame.figure_opacity == 1.0 && is_in(feet) && is_in(feet + DVec3::Y * session.world.height())
}

/// Takes a cue as the window does, with the camera stepped after a tick.
fn follow_cue(session: &mut Session, cue: &Cue) {
    session.follow(cue).unwrap();
    if matches!(cue, Cue::Walk(_)) {
        session.finish_tick().unwrap();
    }
}

#[test]
fn the_whole_figure_is_in_view_up_the_spiral_and_on_to_the_roof() {
    let rig = Rig::new();
    let (session, mut lost) = (&mut session_in(&rig, cafe()), Vec::new());
    for cue in Route::parse(CAFE_TOUR).unwrap().cues() {
        follow_cue(session, &cue);
        if !shows_whole_figure(session) {
            lost.push(session.world.feet());
        }
    }
    // On the last stairs the eye must pass close to the figure, to get round the lip of the roof.
    assert!(lost.len() < 10 && lost.iter().all(|feet| feet.y > 3.5), "{lost:.2?}");
}

#[test]
fn it_looks_over_the_garden_wall_and_down_from_a_high_one() {
    let rig = Rig::new();
    let session = &mut session_in(&rig, cafe());
    for (place, least_distance) in [("16.6 1.13 -3", 3.0), ("-1.5 0 4.6", 1.0)] {
        let route = Route::parse(&format!("at {place}\n0.5 0 0")).unwrap();
        session.skip_through(&route).unwrap();
        for step in 0..400 {
            session.follower.camera.turn(TAU / 200.0, 0.0);
            let eye = session.follower.camera.step(&session.world, TICK);
            assert!(shows_whole_figure(session), "at {place}, step {step}, from {eye}");
            let is_east = (session.follower.camera.yaw.rem_euclid(TAU) - TAU / 4.0).abs() < 0.05;
            assert!(!is_east || eye.distance(session.world.eyes()) > least_distance, "{eye}");
        }
    }
}

#[test]
fn it_follows_through_a_wall_that_is_only_drawn() {
    let rig = Rig::new();
    let false_wall = entity("func_illusionary", "", &across([96, 104], [0, 384], "wall"));
    let session = &mut session_in(&rig, parse("a.map", hall("", &[false_wall])).unwrap());
    for cue in Route::parse("2.5 2 0\n3 0 0").unwrap().cues() {
        follow_cue(session, &cue);
    }
    let eye = session.frame(SIZE, TICK, false).view.eye;
    assert!((3.3..4.2).contains(&eye.x), "{eye}");
}

#[test]
fn in_classic_mode_it_stays_inside_a_shut_door() {
    let rig = &mut Rig::new();
    let mut settings = Settings::MESH;
    settings.mode = Mode::Classic;
    let world = rig.world(cafe(), settings, Some(DVec3::Z * 2.0));
    let door = world.stage.level.movers().find(|mover| mover.bounds.min.z > 4.0).unwrap().bounds;
    assert!(Camera::new(0.0).step(&world, TICK).z < door.min.z);
}

#[test]
fn in_first_person_it_is_at_the_eyes_and_eases_each_step() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    let (mut camera, mut heights) = (Camera::new(0.0), Vec::new());
    camera.person = Person::First;
    rig.walk(&mut world, "at 3.6 3 -5.3\n3.7 -1.784 0\n1 0 0\n3.7 1.784 0\n1 0 0", |world| {
        let eye = camera.step(world, TICK);
        assert_near!((eye - world.feet()).with_y(0.0).length(), 0.0, 1e-9);
        heights.push(eye.y);
    });
    assert!(heights.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.06), "a riser is 0.19 m");
    assert_near!(heights.iter().copied().fold(0.0, f64::max), 6.0 + 1.674, 0.001);
    assert_near!(camera.step(&world, TICK).distance(dvec3(3.6, 4.674, -5.3)), 0.0, 0.01);
}

#[test]
fn orbiting_in_a_corner_under_a_low_roof_shows_nothing_behind_them() {
    let rig = &mut Rig::new();
    for (placement, krug_w) in PLACEMENTS.into_iter().zip([16, 16, 8, 16, 30]) {
        let mut settings = Settings::MESH;
        settings.krug_w = krug_w;
        let pieces =
            [ground(), wedge(2.0, 80.0), floor([0.5, 5.0], 1.85), slope((-1.0, 0.0), (-1.2, 4.0))];
        let trial = &mut Trial::new(rig, &pieces, placement, settings);
        let (judge, mut camera) = (Judge::new(&trial.world), Camera::new(0.0));
        let mut eye = camera.step(&trial.world, TICK);
        for frame in 0..2000 {
            if frame % 5 < 2 {
                trial.walk(TICK, if frame < 1200 { 2.0 } else { -2.0 }, 0.0);
            }
            camera.turn(0.11, 0.05 * (f64::from(frame) / 40.0).sin());
            let view = follow(&mut camera, &trial.world, 1.0 / 144.0);
            let is_through = judge.separates(std::mem::replace(&mut eye, view.eye), view.eye);
            assert!(!is_through && !cuts_near_plane(&judge, &view), "frame {frame}, {placement:?}");
        }
    }
}

#[test]
fn nothing_in_the_cafe_cuts_the_near_plane() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    world.tiles.require_all().unwrap();
    let (judge, mut camera) = (Judge::of_what_is_drawn(&world), Camera::new(0.0));
    let cut = (0..20_000).zip(wander(2, 4.0, true)).filter_map(|(frame, wish)| {
        world.tick(wish).unwrap();
        camera.turn(0.03, 0.02 * (f64::from(frame) / 50.0).sin());
        let view = follow(&mut camera, &world, TICK);
        cuts_near_plane(&judge, &view)
            .then(|| format!("{frame}: {:.2} {:.2}", view.eye, world.feet()))
    });
    assert_eq!(Vec::from_iter(cut), [""; 0]);
}

#[test]
fn on_the_tour_it_does_not_pump() {
    let rig = Rig::new();
    let (session, mut arms) = (&mut session_in(&rig, cafe()), Vec::new());
    for cue in Route::parse(CAFE_TOUR).unwrap().cues() {
        follow_cue(session, &cue);
        let view = session.follower.camera.view(&session.world, session.world.feet(), 1.0);
        arms.push(view.eye.distance(session.world.eyes()));
    }
    // A pump is a move in by a quarter of a metre after a move out by as much.
    let (mut pumps, mut going_out, mut turned_at) = (0, true, arms[0]);
    for &arm in &arms {
        turned_at = if going_out { turned_at.max(arm) } else { turned_at.min(arm) };
        if (arm - turned_at).abs() > 0.25 {
            pumps += u32::from(going_out);
            going_out = !going_out;
            turned_at = arm;
        }
    }
    assert!(pumps <= 4, "{pumps} pumps in {:.0} s", arms.len() as f64 * TICK);
}
