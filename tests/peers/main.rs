//! zwalk beside Rapier and rerecast, in one run. It prints tables and writes `target/peers.json`.

#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the rest of it is for the tests")]
mod support;

mod frames;
mod opening;
mod rivals;

use std::time::{Duration, Instant};

use glam::{DVec3, Vec3Swizzles};
use support::{Rig, cafe, shared_level, wander};
use zwalk::internals::{Level, Triangle, World, renderer_name};
use zwalk::{Settings, Wish};

const LEVELS: [&str; 5] =
    ["map/e1m1.map", "map/lq_e2m4.map", "obj/dungeon.obj", "obj/nav_test.obj", "gltf/zdm2.glb"];
const TICKS: usize = 20_000;
/// In m/s.
const SPEED: f64 = 4.0;
/// Rapier's one walk is cut into this many parts, and a whole walk of ours follows each, so that a
/// busy machine slows both alike.
const TURNS: usize = 25;
/// Capture times are the best of so many runs, taken in turn.
const CAPTURE_RUNS: usize = 5;

#[derive(serde::Serialize)]
struct Row {
    level: String,
    tick_ns: f64,
    rapier_tick_ns: f64,
    metres: f64,
    rapier_metres: f64,
    capture_ms: f64,
    recast_ms: f64,
    layer_bytes: usize,
    rapier_build_ms: f64,
    rapier_bytes: usize,
}

/// The cost of a tick, and the ground covered.
#[derive(Clone, Copy)]
struct Pace {
    nanoseconds: f64,
    metres: f64,
}

fn main() {
    let rig = &mut Rig::new();
    println!("{}; {TICKS} seeded ticks at {SPEED} m/s\n", renderer_name(&rig.context.gl));
    // Words after `--` choose levels by name, and leave out the further figures.
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if chosen == ["opening"] {
        return opening::report(rig);
    }
    let names = ["kafe"]
        .into_iter()
        .chain(LEVELS)
        .filter(|name| chosen.is_empty() || chosen.iter().any(|word| name.contains(word)));
    let levels = names.filter_map(|name| {
        Some((
            name.rsplit('/').next()?,
            if name == "kafe" { cafe() } else { level_if_there(name)? },
        ))
    });
    println!(
        "level         tick ns  Rapier ns  ratio  metres  Rapier m  capture ms  rerecast ms  layers MB  Rapier build ms    MB"
    );
    let rows: Vec<_> =
        levels.map(|(name, level)| compare(rig, name, frozen(level))).inspect(print_row).collect();
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("target");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("peers.json"), serde_json::to_string_pretty(&rows).unwrap())
        .unwrap();
    if chosen.is_empty() {
        println!();
        further_figures(rig);
        opening::report(rig);
    }
}

fn level_if_there(name: &str) -> Option<Level> {
    let is_there = std::env::var_os("ZWALK_LEVELS").is_some_and(|folder| !folder.is_empty());
    if !is_there {
        println!("left out: {name}, because ZWALK_LEVELS is not set");
    }
    is_there.then(|| shared_level(name))
}

fn print_row(row: &Row) {
    let Row {
        level,
        tick_ns,
        rapier_tick_ns,
        metres,
        rapier_metres,
        capture_ms,
        recast_ms,
        rapier_build_ms,
        ..
    } = row;
    let (ratio, layers, rapier) =
        (rapier_tick_ns / tick_ns, row.layer_bytes as f64 / 1e6, row.rapier_bytes as f64 / 1e6);
    println!(
        "{level:<13}{tick_ns:>8.0}{rapier_tick_ns:>11.0}{ratio:>7.0}{metres:>8.0}{rapier_metres:>10.0}{capture_ms:>12.0}\
         {recast_ms:>13.0}{layers:>11.1}{rapier_build_ms:>17.1}{rapier:>6.1}"
    );
}

fn further_figures(rig: &mut Rig) {
    let [plain, cut] = paces(rig, [frozen(cafe()), cut_fine(frozen(cafe()))]);
    println!(
        "tick with the café in 100 times the triangles: {:.2} times the plain café's",
        cut.nanoseconds / plain.nanoseconds
    );
    let [still, live] = paces(rig, [frozen(cafe()), with_distant_movers(cafe())]);
    println!(
        "tick away from movers: {:.2} times a level's with none",
        live.nanoseconds / still.nanoseconds
    );
    println!("a lit frame of the café: {:.2} times an unlit one", frames::lit_over_unlit(rig));
    let Some(level) = level_if_there("map/lq_e2m4.map") else { return };
    let first = best_of(CAPTURE_RUNS, || capture_before_walking(rig, &level));
    let whole = best_of(CAPTURE_RUNS, || capture_whole(rig, &frozen(level.clone())).0);
    println!(
        "capture before the first step on lq_e2m4: {:.3} of the whole",
        first.div_duration_f64(whole)
    );
    println!(
        "99th percentile of frames while lq_e2m4 streams: {:.2} times a quiet frame's",
        frames::streaming_over_quiet(rig, level)
    );
}

/// The level with every mover standing where it was built, so that all sides have the same triangles.
fn frozen(level: Level) -> Level {
    Level {
        models: vec![level.models.concat()],
        machines: Vec::new(),
        scenario: Default::default(),
        ..level
    }
}

/// The frozen level, with its machines working a kilometre off.
fn with_distant_movers(level: Level) -> Level {
    let (mut moved, away) = (level.clone(), DVec3::X * 1000.0);
    moved.models[0] = level.models.concat();
    moved.models[1..]
        .iter_mut()
        .flatten()
        .flat_map(|triangle| &mut triangle.corners)
        .for_each(|corner| *corner += away);
    for machine in &mut moved.machines {
        if let zwalk::internals::machine::Kind::Mover(mover) = &mut machine.kind {
            mover.bounds = mover.bounds.shifted(away);
            mover.approach.walkthrough = mover.approach.walkthrough.map(|zone| zone.shifted(away));
        }
    }
    moved
}

/// Each triangle cut into ten by ten.
fn cut_fine(level: Level) -> Level {
    let cut = |whole: &Triangle| {
        let (whole, [a, b, c]) = (*whole, whole.corners);
        let pieces = (0..10).flat_map(|i| {
            (0..10 - i).flat_map(move |k| {
                [[(i, k), (i + 1, k), (i, k + 1)], [(i + 1, k), (i + 1, k + 1), (i, k + 1)]]
            })
        });
        let at = move |(i, k): (u32, u32)| {
            a + (b - a) * f64::from(i) / 10.0 + (c - a) * f64::from(k) / 10.0
        };
        pieces
            .filter(|piece| piece.iter().all(|(i, k)| i + k <= 10))
            .map(move |piece| Triangle { corners: piece.map(at), ..whole })
    };
    Level { models: vec![level.models[0].iter().flat_map(cut).collect()], ..level }
}

fn settings_of(level: &Level) -> Settings {
    level.settings(Default::default()).unwrap().0
}

fn best_of(runs: usize, run: impl FnMut() -> Duration) -> Duration {
    std::iter::repeat_with(run).take(runs).min().unwrap()
}

fn wishes() -> Vec<Wish> {
    wander(1, SPEED, false).take(TICKS).collect()
}

fn compare(rig: &mut Rig, name: &str, level: Level) -> Row {
    let (settings, triangles) = (settings_of(&level), Vec::from_iter(level.solid(0)));
    let (mut capture, mut recast, mut layer_bytes) = (Duration::MAX, Duration::MAX, 0);
    for _ in 0..CAPTURE_RUNS {
        let (time, bytes) = capture_whole(rig, &level);
        (capture, layer_bytes, recast) =
            (capture.min(time), bytes, recast.min(rivals::rasterise(&triangles, &settings)));
    }
    let rapier = rivals::Rapier::new(&triangles);
    let (mut world, wishes, mut ours) =
        (rig.enter(level), wishes(), Pace { nanoseconds: 0.0, metres: 0.0 });
    // The first walk captures the tiles that it needs.
    ours.metres = walk(&mut world, &wishes).metres;
    let theirs =
        rapier.walk(&settings, world.game.start.feet, wishes.chunks(TICKS / TURNS), || {
            ours.nanoseconds += walk(&mut world, &wishes).nanoseconds / TURNS as f64;
        });
    Row {
        level: name.into(),
        tick_ns: ours.nanoseconds,
        rapier_tick_ns: theirs.nanoseconds,
        metres: ours.metres,
        rapier_metres: theirs.metres,
        capture_ms: capture.as_secs_f64() * 1e3,
        recast_ms: recast.as_secs_f64() * 1e3,
        layer_bytes,
        rapier_build_ms: rapier.build_time.as_secs_f64() * 1e3,
        rapier_bytes: rapier.bytes,
    }
}

/// From triangles to finished layers: sorting, cutting, drawing, read-back and packing.
fn capture_whole(rig: &mut Rig, level: &Level) -> (Duration, usize) {
    let (settings, level, began) = (settings_of(level), level.clone(), Instant::now());
    let mut tiles = rig.tiles(level, settings);
    tiles.require_all().unwrap();
    (began.elapsed(), tiles.bytes())
}

/// All that the window captures before it lets the body walk.
fn capture_before_walking(rig: &mut Rig, level: &Level) -> Duration {
    let mut tiles = rig.tiles(level.clone(), settings_of(level));
    while tiles
        .stream(level.start.unwrap().feet, Instant::now() + Duration::from_secs(9), true)
        .unwrap()
        < 1.0
    {}
    let mut world = World::new(tiles, None).unwrap();
    world.tick(Wish::default()).unwrap();
    world.tiles.capture_time
}

/// The best of several walks in each level, taken in turn.
fn paces<const N: usize>(rig: &mut Rig, levels: [Level; N]) -> [Pace; N] {
    let (mut worlds, wishes) = (levels.map(|level| rig.enter(level)), wishes());
    let mut best = [Pace { nanoseconds: f64::MAX, metres: 0.0 }; N];
    for _ in 0..TURNS {
        for (world, best) in worlds.iter_mut().zip(&mut best) {
            let pace = walk(world, &wishes);
            *best = Pace { nanoseconds: best.nanoseconds.min(pace.nanoseconds), ..pace };
        }
    }
    best
}

fn walk(world: &mut World, wishes: &[Wish]) -> Pace {
    world.game.put(world.game.start.feet);
    let (mut metres, began) = (0.0, Instant::now());
    for &wish in wishes {
        let before = world.feet();
        world.tick(wish).unwrap();
        // A respawn is no distance covered.
        metres +=
            Some((world.feet() - before).xz().length()).filter(|&moved| moved < 1.0).unwrap_or(0.0);
    }
    Pace { nanoseconds: began.elapsed().as_nanos() as f64 / wishes.len() as f64, metres }
}
