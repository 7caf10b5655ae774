//! Seeded random scenes and bodies, with exact geometry as the judge.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use fastrand::Rng;
use glam::{DQuat, DVec3, dvec3};
use zwalk::internals::{Corners, World};
use zwalk::{Scratch, Settings, Walker, Wish};

use crate::player::{GAMES, player};
use crate::support::course::block;
use crate::support::judge::Judge;
use crate::support::{Rig, cafe, level_of, wander};

const YARD: f64 = 5.0;

/// A walled yard with boxes, sheets, splinters and poles. With `upright`, nothing in it can be climbed.
fn random_scene(random: &mut Rng, upright: bool) -> Vec<Corners> {
    let inside_out =
        block([-YARD, 0.0, -YARD], [YARD, 7.0, YARD]).into_iter().map(|[a, b, c]| [a, c, b]);
    let mut scene: Vec<_> = inside_out.collect();
    for _ in 0..random.u32(15..40) {
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let size = dvec3(
            between(0.0, 1.2).powi(3),
            if upright { 3.0 } else { between(0.0, 1.2).powi(3) },
            between(0.005, 1.5),
        );
        let at = dvec3(
            between(-YARD, YARD),
            if upright { 0.0 } else { between(0.0, 1.5).powi(2) },
            between(-YARD, YARD),
        );
        let tilt = if upright || between(0.0, 1.0) < 0.4 { 0.0 } else { between(-1.6, 1.6) };
        let turn = DQuat::from_rotation_y(between(0.0, 6.3)) * DQuat::from_rotation_x(tilt);
        let piece = match between(0.0, 1.0) < 0.3 && !upright {
            true => vec![[
                DVec3::ZERO,
                size * 2.0,
                dvec3(between(-1.0, 1.0), between(0.0, 1.0), between(0.0, 0.2)),
            ]],
            false => block((-size).into(), size.into()),
        };
        scene.extend(piece.into_iter().map(|corners| corners.map(|corner| turn * corner + at)));
    }
    scene
}

pub fn random_world(rig: &mut Rig, seed: u64, upright: bool) -> World {
    let mut random = Rng::with_seed(seed);
    let mut settings = if random.bool() { Settings::MESH } else { Settings::QUAKE };
    settings.krug_w = [16, 16, 4, 7, 11, 24][random.usize(..6)];
    settings.spacing = 0.2 + random.f64() * (settings.height - settings.step - 0.2);
    rig.world(level_of(&random_scene(&mut random, upright)), settings, Some(DVec3::ZERO))
}

#[test]
fn a_games_box_never_crosses_a_surface_or_sinks_into_one() {
    let rig = &mut Rig::new();
    for seed in 0..60 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let settings = player(GAMES[seed as usize % 4], [16, 16, 6, 9, 24][random.usize(..5)]);
        let mut world =
            rig.world(level_of(&random_scene(&mut random, false)), settings, Some(DVec3::ZERO));
        let mut judge = Judge::new(&world);
        for wish in wander(seed, 10.0, true).take(300).flat_map(|wish| [wish; 10]) {
            let words = if random.u8(..99) < 40 * (world.record().tick / 200 % 2) as u8 {
                "crouch"
            } else {
                ""
            };
            let [x, z] = wish.velocity;
            let jump = if wish.jump { "jump" } else { "" };
            rig.walk(&mut world, &format!("0.017 {x} {z} {jump} {words}"), |world| {
                judge.check(world)
            });
        }
    }
}

#[test]
fn the_body_never_crosses_a_surface_or_sinks_into_one() {
    let rig = &mut Rig::new();
    for seed in 0..150 {
        println!("seed {seed}");
        let mut world = random_world(rig, seed, false);
        let mut judge = Judge::new(&world);
        // The judge takes a tick to be a straight line, which at higher speeds a narrow body's is not.
        for wish in wander(seed, world.settings().width() * 16.0, true).take(3000) {
            world.tick(wish).unwrap();
            judge.check(&world);
            assert_eq!(world.record().event, None);
        }
    }
}

#[test]
fn on_level_ground_the_body_gets_about_and_a_reversed_wish_moves_it_at_once() {
    let rig = &mut Rig::new();
    for seed in 0..60 {
        let mut world = random_world(rig, seed, true);
        let mut covered = 0.0;
        for wish in wander(seed, 3.0, false).step_by(120).take(20) {
            let mut tick = |wish| world.tick(wish).map(|()| world.feet()).unwrap();
            let path: Vec<_> = (0..150).map(|_| tick(wish)).collect();
            covered += path[0].distance(path[149]);
            let reversed = tick(Wish::moving(-wish.velocity[0], -wish.velocity[1]));
            // A body that the wish did not move may have a wall at its back as well.
            assert!(
                reversed.distance(path[149]) > 0.001 || path[0] == path[149],
                "seed {seed} is stuck at {reversed}"
            );
        }
        assert!(covered > world.settings().width() / 2.0, "seed {seed} went {covered} m in all");
    }
}

#[test]
fn the_shortcuts_of_a_plain_stride_give_the_result_of_a_whole_tick() {
    let rig = &mut Rig::new();
    for seed in 0..40 {
        let mut world = random_world(rig, seed, seed % 2 == 0);
        world.tiles.require_all().unwrap();
        let mut walker = Walker::new(world.settings(), world.feet().into()).unwrap();
        let scratch = &mut Scratch::default();
        for (tick, wish) in wander(seed, 3.0, true).take(2000).enumerate() {
            let mut whole = walker;
            whole.tick_without_shortcuts(world.layers(), scratch, wish);
            walker.tick(world.layers(), wish);
            let [short, whole] = [walker, whole].map(|it| (it.position(), it.contacts()));
            assert_eq!(short, whole, "seed {seed}, tick {tick}");
        }
    }
}

struct Counting;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_tick_does_not_allocate() {
    let rig = &mut Rig::new();
    let mut world = rig.enter(cafe());
    world.tiles.require_all().unwrap();
    let before = ALLOCATIONS.get();
    assert!(before > 0, "the allocator does not count");
    wander(3, 5.0, true).take(50_000).for_each(|wish| world.tick(wish).unwrap());
    assert_eq!(ALLOCATIONS.get(), before);
}
