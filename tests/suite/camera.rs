//! The camera, judged by exact geometry.

use glam::{DVec3, UVec2, Vec3};
use zwalk::internals::{
    CAFE_TOUR, Camera, Options, Prepared, Route, Session, TileSupply, View, World,
};
use zwalk::{Settings, TICK};

use crate::support::course::{PLACEMENTS, Trial, floor, ground, slope, wedge};
use crate::support::judge::Judge;
use crate::support::{Rig, cafe, wander};

const ASPECT: f64 = 16.0 / 9.0;

fn near_corners(view: &View) -> [DVec3; 4] {
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| {
        view.eye + view.matrix.inverse().project_point3(Vec3::new(x, y, -1.0)).as_dvec3()
    })
}

fn head(world: &World) -> DVec3 {
    world.feet() + DVec3::Y * world.settings().height * 0.88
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
        for frame in 0..2000 {
            if frame % 5 < 2 {
                trial.walk(TICK, if frame < 1200 { 2.0 } else { -2.0 }, 0.0);
            }
            camera.turn(0.11, 0.05 * (f64::from(frame) / 40.0).sin());
            let view = camera.follow(&trial.world, trial.world.feet(), ASPECT, 1.0 / 144.0);
            assert!(
                near_corners(&view)
                    .iter()
                    .all(|&corner| !judge.separates(head(&trial.world), corner)),
                "frame {frame}, {placement:?}"
            );
        }
    }
}

#[test]
fn nothing_in_the_cafe_cuts_the_near_plane() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    world.tiles.require_all().unwrap();
    let (judge, mut camera) = (Judge::new(&world), Camera::new(0.0));
    for (frame, wish) in (0..30_000).zip(wander(2, 4.0, true)) {
        world.tick(wish).unwrap();
        camera.turn(0.03, 0.02 * (f64::from(frame) / 50.0).sin());
        let corners = near_corners(&camera.follow(&world, world.feet(), ASPECT, TICK));
        assert!(
            (0..4).all(|corner| !judge.separates(corners[corner], corners[(corner + 1) % 4])),
            "frame {frame}"
        );
    }
}

#[test]
fn on_the_tour_it_eases_out_and_does_not_pump() {
    let rig = &mut Rig::new();
    let mut tiles = rig.tiles(cafe(), Settings::MESH);
    tiles.require_all().unwrap();
    let prepared = Prepared::new(tiles.scene());
    let mut session = Session::new(&rig.context.gl, Options::default(), tiles, prepared).unwrap();
    let mut arms = Vec::new();
    for cue in Route::parse(CAFE_TOUR).unwrap().cues() {
        session.follow_route(cue).unwrap();
        session.frame(UVec2::new(1280, 720), TICK, false);
        arms.push(session.follower.camera.arm());
    }
    assert!(arms.windows(2).all(|pair| pair[1] - pair[0] < 0.1), "it jumped out");
    // A pump is a move in by a quarter of a metre after a move out by as much.
    let (mut pumps, mut going_out, mut turned_at) = (0, true, arms[0]);
    for &arm in &arms {
        turned_at = if going_out { turned_at.max(arm) } else { turned_at.min(arm) };
        if (arm - turned_at).abs() > 0.25 {
            (pumps, going_out, turned_at) = (pumps + u32::from(going_out), !going_out, arm);
        }
    }
    assert!(pumps <= 4, "{pumps} pumps in {:.0} s", arms.len() as f64 * TICK);
}
