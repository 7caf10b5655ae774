//! One scene, many bodies, and no OpenGL.

use std::sync::Arc;

use glam::DVec3;
use zwalk::internals::{Game, Record, Scene, TileSupply, Workspace, World};
use zwalk::{Settings, Walker, Wish};

use crate::support::{Rig, cafe, wander};

const BODIES: u64 = 1000;
const TICKS: usize = 240;

/// The whole café and a game at its start. The context is gone when this returns.
fn baked() -> (Arc<Scene>, Game) {
    let mut rig = Rig::new();
    let mut world = rig.enter(cafe());
    world.tiles.require_all().unwrap();
    (world.tiles.share(), world.game.clone())
}

fn wishes(body: u64) -> impl Iterator<Item = Wish> {
    wander(body, 5.0, true).take(TICKS)
}

/// Steps the bodies a tick each in turn, on one workspace.
fn in_turn(scene: &Scene, start: &Game, bodies: std::ops::Range<u64>) -> Vec<Vec<Record>> {
    let mut work = Workspace::new(scene);
    let mut games: Vec<_> = bodies.map(|body| (start.clone(), wishes(body), Vec::new())).collect();
    for _ in 0..TICKS {
        for (game, wishes, trace) in &mut games {
            game.tick(scene, &mut work, wishes.next().unwrap()).unwrap();
            trace.push(game.record(scene));
        }
    }
    games.into_iter().map(|entry| entry.2).collect()
}

#[test]
fn a_thousand_bodies_on_two_threads_go_as_each_does_alone() {
    let (scene, start) = baked();
    let together = std::thread::scope(|scope| {
        let halves = [0..BODIES / 2, BODIES / 2..BODIES];
        halves
            .map(|half| scope.spawn(|| in_turn(&scene, &start, half)))
            .map(|half| half.join().unwrap())
    });
    for (trace, body) in together.concat().iter().zip(0..) {
        assert!(*trace == in_turn(&scene, &start, body..body + 1)[0], "body {body}");
    }
    let far = |trace: &&Vec<Record>| DVec3::from(trace[TICKS - 1].pos).distance(start.feet()) > 2.0;
    assert!(together.concat().iter().filter(far).count() > 500);
    assert!(size_of::<Walker>() < 1024);
}

#[test]
fn a_step_names_the_tile_that_it_misses_and_changes_nothing() {
    let rig = Rig::new();
    let mut world = World::new(rig.tiles(cafe(), Settings::MESH), &Default::default()).unwrap();
    let (mut game, mut work) = (world.game.clone(), Workspace::new(world.scene()));
    game.put(DVec3::new(12.0, 0.0, 7.0));
    let before = game.record(world.scene());
    let missing = game.tick(world.scene(), &mut work, Wish::moving(1.0, 0.0)).unwrap_err();
    assert_eq!(game.record(world.scene()), before);
    assert!(missing.zone.holds(game.feet()));
    world.tiles.supply(&[missing.zone]).unwrap();
    game.tick(world.scene(), &mut work, Wish::moving(1.0, 0.0)).unwrap();
    assert!(game.feet().x > 12.0);
}
