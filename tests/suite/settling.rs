//! Seeded properties of slopes and rough ground: a push comes to rest, a fall ends, the feet stay up.

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use zwalk::internals::{Corners, World};
use zwalk::{Settings, Wish};

use crate::assert_near;
use crate::player::{GAMES, player};
use crate::properties::random_world;
use crate::support::course::*;
use crate::support::judge::Judge;
use crate::support::{Rig, level_of, shared_level, wander};

/// A walled yard whose ground is crumpled: some facets can be stood on and some cannot.
fn crumpled_yard(random: &mut Rng, turn: f64) -> Vec<Corners> {
    let (relief, pitch) = (0.3 + 1.5 * random.f64(), 0.6 + random.f64());
    let heights: Vec<_> = (0..121).map(|_| relief * random.f64()).collect();
    let at = |x: usize, z: usize| {
        dvec3((x as f64 - 5.0) * pitch, heights[x * 11 + z], (z as f64 - 5.0) * pitch)
    };
    let ground = (0..100).map(|square| (square / 10, square % 10));
    let ground =
        ground.flat_map(|(x, z)| quad([at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)]));
    let walls = block([-4.0 * pitch, -1.0, -4.0 * pitch], [4.0 * pitch, 9.0, 4.0 * pitch]);
    let walls = walls.into_iter().map(|[a, b, c]| [a, c, b]);
    ground.chain(walls).map(|corners| corners.map(|corner| corner.rotate_y(turn))).collect()
}

/// A few steep triangles that stand on the floor of a small walled yard, or go through it.
fn heap(random: &mut Rng) -> Vec<Corners> {
    let mut yard = block([-2.5, 0.0, -2.5], [2.5, 9.0, 2.5]);
    yard.iter_mut().for_each(|corners| corners.reverse());
    for _ in 0..random.u32(3..9) {
        let turn = some_angle(random);
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let foot = dvec3(between(-1.2, 1.2), between(-0.3, 0.2), between(-1.2, 1.2));
        let uphill = DVec2::from_angle(between(46.0, 70.0).to_radians()).extend(0.0);
        let corners = [
            DVec3::Z * between(0.5, 3.0),
            DVec3::Z * between(-3.0, -0.5),
            uphill * between(0.5, 3.0) + DVec3::Z * between(-1.0, 1.0),
        ];
        yard.push(corners.map(|corner| foot + corner.rotate_y(turn)));
    }
    yard
}

/// A preset, a game's box, or a body of any proportions.
fn some_body(random: &mut Rng) -> Settings {
    let mut odd = Settings::MESH;
    (odd.krug_w, odd.cell) = (random.u32(4..24), 0.03 + 0.05 * random.f64());
    (odd.height, odd.step) = (1.2 + random.f64(), 0.1 + 0.45 * random.f64());
    odd.spacing = 0.2 + random.f64() * (odd.height - odd.step - 0.2);
    let game = player(GAMES[random.usize(..4)], 16);
    [Settings::MESH, Settings::QUAKE, Settings::PERSON, game, odd, odd][random.usize(..6)]
}

/// Along the grid, across it, or anyhow.
fn some_angle(random: &mut Rng) -> f64 {
    match random.bool() {
        true => f64::from(random.u8(..8)) * std::f64::consts::FRAC_PI_4,
        false => random.f64() * std::f64::consts::TAU,
    }
}

/// The first tick of a second in which the body turns back four times, by over a millimetre, and
/// gets nowhere. Fewer is a bounce into a corner.
fn shake_in(path: &[DVec3]) -> Option<usize> {
    path.windows(60).position(|second| {
        let moves = Vec::from_iter(second.windows(2).map(|pair| pair[1] - pair[0]));
        let travelled: f64 = moves.iter().map(|moved| moved.length()).sum();
        let seen = Vec::from_iter(moves.into_iter().filter(|moved| moved.length() > 0.001));
        let turns = seen.windows(2).filter(|pair| pair[0].dot(pair[1]) < 0.0).count();
        turns >= 4 && second[0].distance(second[59]) < (travelled / 4.0).min(0.1)
    })
}

/// The same, but that under game rules momentum has half a second to run out.
pub fn lasting_shake(world: &World, path: &[DVec3]) -> Option<usize> {
    let first = shake_in(path)?;
    if world.record().health.is_none() {
        return Some(first);
    }
    // A window is a second long, and the first one that shakes may end where the shake begins.
    shake_in(path.get(first + 90..)?).map(|tick| first + 90 + tick)
}

/// Holds a wish for a while, and says what is wrong with how that goes, if anything.
fn push(world: &mut World, velocity: DVec2, jump: bool) -> Option<String> {
    let (from, mut swims) = (world.feet(), false);
    let mut tick = |tick| {
        world.tick(Wish::moving(velocity.x, velocity.y).jumping(jump && tick == 0)).unwrap();
        swims |= world.game.motion().medium.submerged > 0.0;
        world.record()
    };
    let ticks: Vec<_> = (0..240).map(&mut tick).collect();
    if ticks.iter().any(|record| record.event.is_some()) {
        return None;
    }
    // A swimmer bobs at the surface.
    let axes = DVec3::ONE.with_y(f64::from(!swims));
    let path = Vec::from_iter(ticks.iter().map(|at| DVec3::from(at.pos) * axes));
    // A jump follows the shape of what it passes, up and down, but does not turn back tick after tick.
    let landing = if jump { ticks.iter().position(|at| at.grounded).unwrap_or(0) } else { 0 };
    let moves = Vec::from_iter(path[..landing].windows(2).map(|pair| (pair[1] - pair[0]).xz()));
    let turns_back = |pair: &[DVec2]| pair[0].dot(pair[1]) < -0.001 * 0.001;
    let gets_nowhere = |moves: &[DVec2]| moves.iter().sum::<DVec2>().length() < moves[0].length();
    let flutter =
        moves.windows(6).position(|moves| moves.windows(2).all(turns_back) && gets_nowhere(moves));
    let shake = lasting_shake(world, &path[landing..]).map(|tick| tick + landing);
    let shake = flutter.filter(|_| world.record().health.is_none()).or(shake);
    let hangs = !swims && ticks[180..].iter().all(|at| !at.grounded) && path[239].y >= path[180].y;
    let fault =
        hangs.then(|| "hangs".into()).or(shake.map(|tick| format!("shakes from tick {tick}")))?;
    Some(format!(
        "{fault}: at {} {} {}, 4 {} {} jump={jump}",
        from.x, from.y, from.z, velocity.x, velocity.y
    ))
}

fn faults_of_pushes(world: &mut World, seed: u64, count: usize) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let speeds = [world.settings().walk, world.settings().run, 0.7];
    let mut one = || {
        let velocity = DVec2::from_angle(some_angle(&mut random)) * speeds[random.usize(..3)];
        push(world, velocity, random.bool()).map(|fault| format!("seed {seed} {fault}"))
    };
    (0..count).filter_map(|_| one()).collect()
}

#[test]
fn a_steady_push_comes_to_rest_or_gets_on_and_a_body_in_the_air_comes_down() {
    let (rig, mut faults) = (&mut Rig::new(), Vec::new());
    for seed in 0..90 {
        let mut random = Rng::with_seed(seed);
        let turn = some_angle(&mut random);
        let settings = [
            Settings::MESH,
            Settings::QUAKE,
            Settings::PERSON,
            player(GAMES[seed as usize / 4 % 4], 16),
        ];
        let yard = level_of(&crumpled_yard(&mut random, turn));
        let mut world = rig.world(yard, settings[seed as usize % 4], Some(DVec3::Y * 3.0));
        faults.extend(faults_of_pushes(&mut world, seed, 40));
        faults.extend(faults_of_pushes(
            &mut random_world(rig, seed, seed % 3 == 0),
            1000 + seed,
            30,
        ));
    }
    assert!(faults.is_empty(), "{} faults: {:#?}", faults.len(), &faults[..faults.len().min(12)]);
}

/// Drops the body somewhere and pushes it for ten seconds, again and again. In the last four seconds of
/// each push it must get somewhere or rest, and its feet must never be under the floor at height 0.
#[test]
fn after_a_long_push_among_heaps_the_body_rests_or_gets_on_and_is_over_the_floor() {
    let (rig, mut faults) = (&mut Rig::new(), Vec::new());
    for seed in 0..240 {
        let random = &mut Rng::with_seed(seed);
        let mut scene = heap(random);
        if seed % 2 == 1 {
            scene.extend(crumpled_yard(random, 0.3));
        }
        let mut world = rig.world(level_of(&scene), some_body(random), Some(DVec3::Y * 4.0));
        let speeds = [world.settings().walk, world.settings().run, 0.0];
        for _ in 0..40 {
            let from = dvec3(3.0 * random.f64() - 1.5, 4.0, 3.0 * random.f64() - 1.5);
            let velocity = DVec2::from_angle(some_angle(random)) * speeds[random.usize(..5) / 2];
            world.game.put(from);
            let mut tick = |_| {
                world.tick(Wish::moving(velocity.x, velocity.y)).unwrap();
                (world.feet(), world.record().grounded)
            };
            let (path, grounded): (Vec<_>, Vec<_>) = (0..600).map(&mut tick).unzip();
            let travelled: f64 = path[360..].windows(2).map(|at| at[0].distance(at[1])).sum();
            let is_still = path[360].distance(path[599]) < 0.001;
            let checks = [
                ("sinks", path.iter().any(|feet| feet.y < -0.001)),
                ("goes round", travelled > 0.1 && path[360].distance(path[599]) < travelled / 4.0),
                ("hangs or flickers", is_still && grounded[360..].contains(&false)),
            ];
            let found = checks.into_iter().filter(|check| check.1);
            faults
                .extend(found.map(|(fault, _)| format!("seed {seed} {fault}: {from} {velocity}")));
        }
    }
    assert!(faults.is_empty(), "{} faults: {:#?}", faults.len(), &faults[..faults.len().min(12)]);
}

#[test]
fn the_feet_stay_over_a_floor_that_a_steep_valley_hides() {
    let rig = &mut Rig::new();
    for degrees in [47.0, 50.0, 54.0] {
        let rise = 1.5 * f64::to_radians(degrees).tan();
        let pieces = [ground(), profile(&[(-1.5, rise), (0.0, 0.0), (1.5, rise)])];
        for settings in [Settings::MESH, Settings::PERSON] {
            everywhere(rig, &pieces, settings, |trial| {
                let ticks = trial.put(0.4, 2.0, 0.0).walk(2.0, 0.0, 0.0);
                assert!(ticks.iter().all(|tick| tick.at.y > -0.001), "{degrees}");
                assert!(
                    ticks[119].grounded && ticks[119].at.y < 0.1,
                    "{degrees}: {:?}",
                    ticks[119]
                );
            });
        }
    }
}

#[test]
fn a_narrow_body_walks_out_of_a_steep_ditch_that_is_no_deeper_than_its_step() {
    let rig = &mut Rig::new();
    for (krug_w, degrees, depth, gets_out) in
        [(8, 49.0, 0.38, true), (6, 47.0, 0.28, true), (4, 60.0, 0.39, true), (8, 49.0, 0.7, false)]
    {
        let (half, mut settings) = (depth / f64::to_radians(degrees).tan(), Settings::MESH);
        settings.krug_w = krug_w;
        let ditch = profile(&[
            (-9.0, 0.0),
            (1.0 - half, 0.0),
            (1.0, -depth),
            (1.0 + half, 0.0),
            (9.0, 0.0),
        ]);
        everywhere(rig, &[ditch], settings, |trial| {
            for speed in [0.5, 2.2] {
                trial.put(1.0, 0.0, 0.0).walk(1.0, 0.0, 0.0);
                let end = trial.walk(2.0, speed, 0.0)[119].at;
                assert_eq!(end.y > -0.001, gets_out, "KRUG_W {krug_w} at {speed} m/s: {end}");
            }
        });
    }
}

#[test]
#[ignore = "needs ZWALK_LEVELS"]
fn so_it_is_on_real_levels() {
    let (rig, mut faults) = (&mut Rig::new(), Vec::new());
    for (name, seed) in ["map/e1m1.map", "obj/nav_test.obj", "obj/dungeon.obj", "gltf/zdm2.glb"]
        .into_iter()
        .zip(0..)
    {
        faults.extend(faults_of_pushes(&mut rig.enter(shared_level(name)), seed, 500));
    }
    assert!(faults.is_empty(), "{} faults: {:#?}", faults.len(), &faults[..faults.len().min(12)]);
}

#[test]
fn a_jump_onto_a_steep_ramp_slips_to_its_foot_however_hard_it_is_pushed() {
    let rig = &mut Rig::new();
    for degrees in [47.0, 53.0, 60.0, 72.0, 80.0] {
        everywhere(
            rig,
            &[floor([-5.0, 1.0], 0.0), ramp(1.0, degrees, 4.0)],
            Settings::MESH,
            |trial| {
                for speed in [2.2, 5.0, 20.0] {
                    trial.put(0.0, 0.0, 0.0).walk(0.5, speed, 0.0);
                    let ticks = trial.jump(1.5, speed, 0.0);
                    assert!(
                        ticks[80..].iter().all(|tick| tick.grounded && tick.at.y.abs() < 0.001),
                        "{degrees} at {speed}"
                    );
                }
            },
        );
    }
}

#[test]
fn a_floor_of_steep_grooves_carries_the_feet_on_its_ridges() {
    let rig = &mut Rig::new();
    for (pitch, degrees) in [(0.12, 50.0), (0.05, 60.0), (0.2, 80.0), (0.3, 55.0), (0.4, 50.0)] {
        let end = pitch * f64::ceil(4.0 / pitch);
        let pieces = [
            floor([-3.0, 0.0], 0.0),
            grooves([0.0, 4.0], pitch, degrees),
            barrier([end, 9.0], [-1.0, 0.05]),
        ];
        everywhere(rig, &pieces, Settings::MESH, |trial| {
            let ticks = [
                trial.put(-1.0, 0.0, 0.0).walk(4.0, 2.2, 0.0),
                trial.put(2.0, 0.0, -3.0).walk(2.0, 0.0, 2.0),
            ];
            assert_near!(ticks[0][239].at.x, 7.8, 0.001, "at a pitch of {pitch}");
            assert!(
                ticks.concat().iter().all(|tick| tick.grounded && tick.at.y > -0.05),
                "{pitch}"
            );
            trial.put(2.03, 1.0, 0.0).walk(1.0, 0.0, 0.0);
            assert_near!(trial.at().y, 0.0, 0.05, "after a drop at a pitch of {pitch}");
        });
    }
}

#[test]
fn the_feet_never_sink_below_a_surface_that_can_be_stood_on() {
    let rig = &mut Rig::new();
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let turn = some_angle(&mut random);
        let yard = level_of(&crumpled_yard(&mut random, turn));
        let mut world = rig.world(yard, Settings::MESH, Some(DVec3::Y * 3.0));
        let (mut judge, stage) = (Judge::new(&world), world.stage.clone());
        for wish in wander(seed, 3.0, true).take(3000) {
            world.tick(wish).unwrap();
            judge.check(&world);
            let knees = world.feet() + DVec3::Y * world.settings().step;
            let Some(hit) = stage.index().cast(knees, DVec3::NEG_Y, world.settings().step) else {
                continue;
            };
            let rise = zwalk::internals::area_normal(&stage.index().corners(hit.triangle))
                .normalize()
                .y
                .abs();
            let depth = world.settings().step - hit.distance;
            assert!(
                rise < 0.71 || depth < 0.045,
                "seed {seed}: {depth} m deep at {}",
                world.feet()
            );
        }
    }
}
