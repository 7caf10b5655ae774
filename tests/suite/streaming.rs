//! Large levels: tiles that come and go, a plain of 40 km, and two million triangles.

use std::time::{Duration, Instant};

use glam::{DVec3, dvec3};
use zwalk::Settings;
use zwalk::internals::{Corners, Level, Options, Triangle, World, WorldError};

use crate::assert_near;
use crate::support::course::{barrier, ground, quad, wall};
use crate::support::{Rig, level_of, wander};

/// Rolling ground of `side` by `side` squares, each `size` metres across.
fn hills(side: i32, size: f64) -> Vec<Corners> {
    let at = |x: i32, z: i32| {
        let (x, z) = (f64::from(x - side / 2) * size, f64::from(z - side / 2) * size);
        dvec3(x, (x / 5.0).sin() * (z / 7.0).cos(), z)
    };
    (0..side)
        .flat_map(|x| {
            (0..side)
                .flat_map(move |z| quad([at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)]))
        })
        .collect()
}

fn within(rig: &mut Rig, level: Level, budget: usize) -> World {
    let mut tiles = rig.tiles(level, Settings::MESH);
    tiles.budget = budget;
    World::new(tiles, &Options { spawn: Some(DVec3::Y), ..Options::default() }).unwrap()
}

#[test]
fn the_trace_is_the_same_streamed_or_whole_and_the_budget_is_kept() {
    const BUDGET: usize = 256 << 10;
    let (rig, level) = (&mut Rig::new(), level_of(&hills(50, 2.0)));
    let (mut whole, mut streamed) =
        (within(rig, level.clone(), usize::MAX), within(rig, level, BUDGET));
    whole.tiles.require_all().unwrap();
    assert!(whole.tiles.bytes() > 5 * BUDGET);
    for (tick, wish) in wander(4, 12.0, true).take(3000).enumerate() {
        if tick % 7 == 0 {
            streamed.work(Instant::now()).unwrap();
        }
        [&mut whole, &mut streamed].into_iter().for_each(|world| world.tick(wish).unwrap());
        assert_eq!(streamed.record(), whole.record());
        assert!(streamed.tiles.bytes() <= BUDGET);
    }
    let mut rounds = 0..500;
    while streamed.work(Instant::now() + Duration::from_millis(5)).unwrap() {
        assert!(rounds.next().is_some(), "a full budget must end the streaming");
    }
}

#[test]
fn a_setting_too_fine_for_the_budget_is_refused() {
    let rig = &mut Rig::new();
    let mut world = within(rig, level_of(&hills(50, 2.0)), 160 << 10);
    let mut fine = Settings::MESH;
    (fine.cell, fine.krug_w) = (0.005, 64);
    world.retune(fine).unwrap();
    let refusal = (0..10_000).find_map(|_| world.work(Instant::now()).err());
    assert!(matches!(refusal, Some(WorldError::OverBudget(_))));
    assert_eq!(world.wanted().cell, Settings::MESH.cell);
}

#[test]
fn the_far_corner_of_a_40_km_plain_is_as_exact_as_its_middle() {
    let plain = quad(
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
            .map(|(x, z)| dvec3(x, 0.0, z) * 20_000.0),
    );
    let places = [DVec3::ZERO, dvec3(19_980.0, 0.0, 19_980.0)];
    let obstacles = [barrier([1.0, 5.0], [0.0, 0.3]), wall(4.013, 0.0)].concat();
    let scene = places
        .iter()
        .flat_map(|&place| {
            obstacles.iter().map(move |corners| corners.map(|corner| corner + place))
        })
        .chain(plain);
    let rig = &mut Rig::new();
    let mut world = rig.world(level_of(&Vec::from_iter(scene)), Settings::MESH, None);
    let [middle, corner] = places.map(|place| {
        rig.walk(
            &mut world,
            &format!("at {} 0 {}\n100 10 0\n3 2 0", place.x - 1000.0, place.z),
            |world| assert!(world.record().grounded),
        );
        world.feet() - place
    });
    assert!(
        middle.distance(dvec3(3.713, 0.3, 0.0)) < 0.04 && corner.distance(middle) < 1e-4,
        "{middle} and {corner}"
    );
    assert!(world.tiles.bytes() < 20 << 20);
}

#[test]
fn two_million_triangles_are_walked() {
    let (rig, mut level) = (&mut Rig::new(), level_of(&ground()));
    let model = level.still().get(0);
    level.models[0] =
        hills(1000, 0.05).into_iter().map(|corners| Triangle { corners, ..model }).collect();
    let mut world = rig.world(level, Settings::MESH, Some(DVec3::ZERO));
    rig.walk(&mut world, "4 2 0", |world| {
        assert_near!(world.feet().y, (world.feet().x / 5.0).sin() + 0.03, 0.04)
    });
    assert_near!(world.feet().x, 8.0, 1e-6);
}
