//! Edges as walls, and crouching.

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use zwalk::internals::{Corners, Edges, Options, Rules, World};
use zwalk::{Baked, Settings, Walker, Wish};

use crate::support::course::{block, floor, grooves, quad, slope};
use crate::support::maps::hall;
use crate::support::{Rig, level_of, parse, wander};

/// In metres: two cells.
const TOLERANCE: f64 = 0.08;

fn walled(rig: &mut Rig, triangles: &[Corners]) -> World {
    let level = level_of(triangles);
    let options = Options { edges: Some(Edges::Wall), ..Options::default() };
    let settings = level.settings(&options).unwrap().0;
    rig.world(level, settings, Some(DVec3::ZERO))
}

fn hold(world: &mut World, velocity: DVec2, ticks: u32) -> DVec3 {
    (0..ticks).for_each(|_| world.tick(Wish::moving(velocity.x, velocity.y)).unwrap());
    world.feet()
}

#[test]
fn the_body_stays_on_a_turned_slab_slides_along_its_brink_and_rests_in_its_corner() {
    let rig = &mut Rig::new();
    for (seed, angle) in [(1, 0.0), (2, 0.1), (3, 0.5), (4, 0.785)] {
        let turn = DQuat::from_rotation_y(angle);
        let slab = block([-3.0, -0.2, -3.0], [3.0, 0.0, 3.0]).into_iter();
        let world = &mut walled(rig, &Vec::from_iter(slab.map(|it| it.map(|at| turn * at))));
        let along = |x, z| (turn * DVec3::new(x, 0.0, z)).xz();
        let brink = turn.inverse() * hold(world, along(2.0, 0.0), 150);
        assert!((brink.x - 3.0).abs() < TOLERANCE && brink.z.abs() < 0.3, "{angle}: {brink}");
        let slid = turn.inverse() * hold(world, along(1.5, 1.5), 60) - brink;
        assert!((1.1..1.6).contains(&slid.z), "{angle}: it slid by {slid}");
        let corner = hold(world, along(1.5, 1.5), 200);
        assert!((turn.inverse() * corner).xz().distance(DVec2::splat(3.0)) < 3.0 * TOLERANCE);
        assert!(hold(world, along(1.5, 1.5), 1).distance(corner) < 0.001);
        for wish in wander(seed, 12.0, true).take(3000) {
            world.tick(wish).unwrap();
            let feet = turn.inverse() * world.feet();
            assert!(feet.y > -0.001 && feet.xz().abs().max_element() < 3.0 + TOLERANCE, "{feet}");
        }
    }
}

#[test]
fn a_crack_is_crossed_a_drop_is_taken_and_saved_layers_keep_the_rule() {
    let pieces = [
        block([-1.0, -0.2, -2.0], [1.0, 0.0, 2.0]),
        block([1.4, -0.2, -2.0], [3.0, 0.0, 2.0]),
        block([3.0, -9.2, -2.0], [8.0, -9.0, 2.0]),
    ];
    let rig = &mut Rig::new();
    let world = &mut walled(rig, &pieces.concat());
    let end = hold(world, DVec2::X * 2.0, 400);
    assert!(end.y == -9.0 && (end.x - 8.0).abs() < TOLERANCE, "{end}");

    world.tiles.require_all().unwrap();
    let (layers, settings, mut file) = (world.layers().clone(), *world.settings(), Vec::new());
    Baked { layers, settings, start: [0.0; 3] }.save(&mut file).unwrap();
    let Baked { layers, settings, start } = Baked::load(file.as_slice()).unwrap();
    let mut walker = Walker::new(&settings, start).unwrap();
    (0..400).for_each(|_| walker.tick(&layers, Wish::moving(2.0, 0.0)));
    assert_eq!(DVec3::from(walker.position()), end);
}

#[test]
fn a_bank_is_an_edge_unless_it_has_a_floor_at_its_foot() {
    let rig = &mut Rig::new();
    let banks = [(47.0, 6.0), (55.0, 2.0), (60.0, 0.5), (75.0, 9.0), (86.0, 3.0)];
    for ((degrees, depth), angle) in banks.into_iter().zip([0.0, 0.5, 0.785, 2.0, 4.4]) {
        let (foot, turn) =
            (1.0 + depth / f64::to_radians(degrees).tan(), DQuat::from_rotation_y(angle));
        let bank = [floor([-3.0, 1.0], 0.0), slope((1.0, 0.0), (foot, -depth))].concat();
        let valley = [bank.clone(), floor([foot, foot + 2.0], -depth)].concat();
        let [bank, valley] =
            [bank, valley].map(|it| Vec::from_iter(it.iter().map(|it| it.map(|at| turn * at))));
        let along = |x, z| (turn * DVec3::new(x, 0.0, z)).xz();

        let world = &mut walled(rig, &bank);
        let top = turn.inverse() * hold(world, along(2.2, 0.0), 120);
        assert!(top.y == 0.0 && (top.x - 1.0).abs() < TOLERANCE, "{degrees}: {top}");
        let slid = turn.inverse() * hold(world, along(1.5, 1.5), 60) - top;
        assert!((1.1..1.6).contains(&slid.z), "{degrees}: it slid by {slid}");
        for wish in wander(7, 5.0, true).take(3000) {
            world.tick(wish).unwrap();
            assert!(world.feet().y > -0.001, "{degrees}: {}", world.feet());
        }

        let end = turn.inverse() * hold(&mut walled(rig, &valley), along(2.2, 0.0), 400);
        assert!((end.y + depth).abs() < 0.001 && end.x > foot + 1.9, "{degrees}: {end}");
    }
}

#[test]
fn a_funnel_that_the_body_would_fall_through_is_an_edge() {
    let ring = |radius: f64, y, side: u32| {
        DVec3::new(radius, y, 0.0).rotate_y(f64::from(side) * std::f64::consts::TAU / 24.0)
            + DVec3::X * 3.0
    };
    let band = |(inner, low), (outer, high)| {
        (0..24).flat_map(move |side| {
            let [near, far] = [side, side + 1];
            quad([
                ring(inner, low, near),
                ring(outer, high, near),
                ring(outer, high, far),
                ring(inner, low, far),
            ])
        })
    };
    let funnel =
        Vec::from_iter(band((0.4, -2.0), (1.33, 0.0)).chain(band((1.33, 0.0), (6.0, 0.0))));
    let world = &mut walled(&mut Rig::new(), &funnel);
    for velocity in [DVec2::new(2.2, 0.0), DVec2::new(2.0, 0.6), DVec2::new(2.0, -1.0)] {
        world.game.put(DVec3::ZERO);
        assert_eq!(hold(world, velocity, 120).y, 0.0, "{velocity}");
    }
}

#[test]
fn a_rough_floor_is_no_bank() {
    let pieces = [floor([-3.0, 1.0], 0.0), grooves([1.0, 4.0], 0.3, 60.0), floor([4.0, 6.0], 0.0)];
    let end = hold(&mut walled(&mut Rig::new(), &pieces.concat()), DVec2::X * 2.2, 240);
    assert!((end.x - 6.0).abs() < TOLERANCE, "{end}");
}

#[test]
fn every_preset_crouches_under_a_beam_and_stands_only_where_it_has_room() {
    let rig = &mut Rig::new();
    for settings in [Settings::MESH, Settings::PERSON, Settings::QUAKE] {
        for (share, passes) in [(0.61, true), (0.59, false)] {
            let beam = block([2.0, share * settings.height, -2.0], [5.0, 3.0, 2.0]);
            let level = level_of(&[block([-1.0, -0.2, -2.0], [9.0, 0.0, 2.0]), beam].concat());
            let world = &mut rig.world(level, settings, Some(DVec3::ZERO));
            rig.walk(world, "2 2 0", |world| assert!(world.feet().x < 2.0));
            rig.walk(world, "1 2 0 crouch\n0.2 0 0", |_| ());
            assert_eq!((world.feet().x > 3.0, world.height() < settings.height), (passes, passes));
            rig.walk(world, "2 2 0", |_| ());
            assert_eq!(world.height(), settings.height);
        }
    }
}

#[test]
fn quakes_body_crouches_in_a_walkthrough_and_never_under_its_rules() {
    let rig = &mut Rig::new();
    for (rules, height) in [(Rules::Walkthrough, 1.05), (Rules::Game, 1.75)] {
        let level = parse("a.map", format!("// Game: Quake\n{}", hall("", &[]))).unwrap();
        let settings = level.settings(&Options { rules: Some(rules), ..Options::default() });
        let world = &mut rig.world(level, settings.unwrap().0, None);
        rig.walk(world, "0.5 0 0 crouch", |_| ());
        crate::assert_near!(world.height(), height, 1e-9);
    }
}
