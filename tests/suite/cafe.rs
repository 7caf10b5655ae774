//! The café: its tour, its door and lift, a long soak, and changing the body in it.

use std::time::{Duration, Instant};

use glam::{DVec3, dvec3};
use zwalk::internals::{CAFE_PARTITION, CAFE_TOUR, Options, Record, World, WorldError};
use zwalk::{Mode, Settings};

use crate::assert_near;
use crate::support::Opens;
use crate::support::judge::Judge;
use crate::support::{Rig, cafe, wander};

const ROOF: f64 = 6.0;

fn trace(rig: &mut Rig, mut world: World, route: &str) -> Vec<Record> {
    let mut records = Vec::new();
    rig.walk(&mut world, route, |world| records.push(world.record()));
    records
}

fn settle(world: &mut World) -> Result<(), WorldError> {
    while world.work(Instant::now() + Duration::from_millis(5))? {}
    Ok(())
}

#[test]
fn the_tour_reaches_the_roof_on_foot_at_every_spacing() {
    let rig = &mut Rig::new();
    for tenths in 5..=13 {
        let mut settings = Settings::MESH;
        settings.spacing = f64::from(tenths) / 10.0;
        let mut world = rig.world(cafe(), settings, None);
        let (mut judge, mut on_the_bridge) = (Judge::new(&world), false);
        rig.walk(&mut world, CAFE_TOUR, |world| {
            judge.check(world);
            assert!(
                world.record().grounded && world.game.push().length() == 0.0,
                "{:?}",
                world.record()
            );
            on_the_bridge |= world.feet().distance(dvec3(0.0, 3.0, -0.875)) < 0.1;
        });
        assert!(on_the_bridge);
        assert_near!(world.feet().y, ROOF, 0.001);
    }
}

#[test]
fn by_path_or_built_in_it_is_the_same() {
    let rig = &mut Rig::new();
    let by_path = Options {
        path: Some(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/kafe/kafe.map").into()),
        ..Options::default()
    }
    .load()
    .unwrap();
    assert!(by_path.warnings.is_empty() && cafe().warnings.is_empty());
    assert!(by_path.models == cafe().models);
    let [one, other] =
        [by_path, cafe()].map(|level| rig.enter(level)).map(|world| trace(rig, world, CAFE_TOUR));
    assert_eq!(one, other);
}

#[test]
fn classic_walks_through_the_partition_but_not_the_main_walls_or_the_counter() {
    let rig = &mut Rig::new();
    let mut classic = Settings::MESH;
    (classic.mode, classic.spacing) = (Mode::Classic, 2.0);
    let mut end = |settings, route: &str| {
        let world = rig.world(cafe(), settings, None);
        DVec3::from(trace(rig, world, route).last().unwrap().pos)
    };
    assert_near!(end(Settings::MESH, CAFE_PARTITION).z, -1.67, 0.08);
    assert_near!(end(classic, CAFE_PARTITION).z, -3.8, 0.01);
    assert_near!(end(classic, "at -4.2 0 -1\n4 -2 0").x, -6.7, 0.1);
    assert!((-2.9..-1.25).contains(&end(classic, "5 0 -2").z));
}

#[test]
fn the_door_opens_and_the_lift_goes_to_the_roof() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    let mut judge = Judge::new(&world);
    rig.walk(&mut world, "3.25 0 2\n4.125 2 0\n4.375 0 -2\n5 0 0\n1.5 -2 0", |world| {
        judge.check(world);
        assert!(world.record().grounded);
    });
    assert!(world.feet().distance(dvec3(5.25, ROOF, -1.0)) < 0.05, "{}", world.feet());
}

#[test]
fn the_lift_is_called_from_the_roof_and_nobody_falls_down_its_shaft() {
    let rig = &mut Rig::new();
    for (seconds, wish) in [("4", "2 0"), ("0.3", "5 0\n0.1 5 0 jump\n2.9 5 0"), ("5", "0.8 0")] {
        let mut world = rig.enter(cafe());
        let mut judge = Judge::new(&world);
        let route = format!("at 4 6 -1\n{seconds} {wish}\n0.7 2 0\n0.2 -2 0");
        rig.walk(&mut world, &route, |world| {
            judge.check(world);
            assert!(world.feet().y > ROOF - 0.7, "{:?}", world.record());
        });
        rig.walk(&mut world, "0.5 2 0", |_| ());
        assert!(world.feet().x > 7.6, "it is not aboard: {}", world.feet());
        while world.feet().y > 0.2 {
            rig.walk(&mut world, "0.1 0 0", |world| assert!(world.record().tick < 1500));
        }
        rig.walk(&mut world, "0.3 0 0\n1.5 0 2", |_| ());
        assert!(world.feet().y < 0.2 && world.feet().z > 1.0, "{}", world.feet());
    }
}

#[test]
fn the_spacing_comes_back_after_a_crouch_and_a_second_one_captures_nothing() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    let spacings = |world: &World| (world.record().spacing, world.wanted().spacing);
    rig.walk(&mut world, "at 2.05 0 -3.45\n0.5 1 0 crouch\n0.5 0 0", |_| ());
    assert_eq!(spacings(&world), (0.68, 1.0), "the hatch keeps it low");
    let mut wider = world.wanted();
    wider.spacing = 1.2;
    let under_the_hatch = world.feet();
    world.retune(wider).unwrap();
    settle(&mut world).unwrap();
    assert_eq!((spacings(&world), world.feet()), ((0.68, 1.2), under_the_hatch));
    let captured = world.tiles.capture_time;
    rig.walk(&mut world, "1 1 0", |_| ());
    assert_eq!(spacings(&world), (1.2, 1.2));
    rig.walk(&mut world, "0.1 0 0 crouch", |_| ());
    assert_eq!((spacings(&world), world.tiles.capture_time), ((0.68, 1.2), captured));
}

#[test]
fn the_low_door_into_the_kitchen_takes_a_crouch() {
    let rig = &mut Rig::new();
    for (word, is_through) in [("", false), ("crouch", true)] {
        let mut world = rig.enter(cafe());
        let mut judge = Judge::new(&world);
        rig.walk(&mut world, &format!("at 2.05 0 -3.45\n1.5 1 0 {word}"), |world| {
            judge.check(world)
        });
        assert_eq!(world.feet().x > 3.0, is_through, "{}", world.feet());
    }
}

#[test]
fn a_million_random_ticks_cross_nothing() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    let mut judge = Judge::new(&world);
    let starts = [
        world.feet(),
        dvec3(-5.0, 3.0, -1.0),
        dvec3(4.0, 0.0, -4.0),
        dvec3(0.0, ROOF, 0.0),
        dvec3(8.25, 0.0, 2.0),
    ];
    for seed in 0..100 {
        world.drop_at(starts[seed as usize % starts.len()]).unwrap();
        judge.forget();
        for wish in wander(seed, [2.2, 5.0, 9.0][seed as usize % 3], true).take(10_000) {
            world.tick(wish).unwrap();
            judge.check(&world);
            assert_eq!(world.record().event, None, "it left the café");
        }
    }
}

#[test]
fn a_wider_body_makes_room_on_its_own_side_or_is_refused() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    rig.walk(&mut world, "at 3.75 0 -3\n1 0 2", |_| ());
    let mut wider = *world.settings();
    wider.krug_w = 40;
    world.retune(wider).unwrap();
    assert_eq!(world.record().krug_w, 40);
    assert_near!(world.feet().z, -2.03 - 0.78, 0.08);

    let (before, mut taller) = (world.feet(), wider);
    taller.height = 5.9;
    assert!(matches!(world.retune(taller), Err(WorldError::NoRoom { .. })));
    let mut coarser = wider;
    coarser.cell = 0.5;
    world.retune(coarser).unwrap();
    assert!(matches!(settle(&mut world), Err(WorldError::NoRoom { .. })));
    assert_eq!((world.feet(), *world.settings(), world.wanted()), (before, wider, wider));
}

#[test]
fn the_old_layers_serve_until_the_new_ones_are_ready() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    let mut finer = *world.settings();
    finer.spacing = 0.5;
    world.retune(finer).unwrap();
    world.work(Instant::now()).unwrap();
    rig.walk(&mut world, "1 0 -1", |world| assert_eq!(world.record().spacing, 1.0));
    settle(&mut world).unwrap();
    rig.walk(&mut world, "1 0 -1", |world| assert_eq!(world.record().spacing, 0.5));
    assert_near!(world.feet().z, -0.75, 1e-6);
}
