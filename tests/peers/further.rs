//! What the tick, the first step and a frame depend on.

use std::time::{Duration, Instant};

use glam::DVec3;
use zwalk::internals::{Corners, Level, Triangle, World};
use zwalk::{LayerSet, Scratch, Settings, Survey, Walker, Wish, bake};

use crate::capturing::{CAPTURE_RUNS, capture_whole};
use crate::frames;
use crate::levels::{best_of, level_if_there, settings_of, walk, wishes};
use crate::support::course::block;
use crate::support::{Rig, cafe};

/// A tick is the best of so many walks.
const WALKS: usize = 25;

pub fn run(rig: &mut Rig) {
    let [plain, cut] = ticks(rig, [cafe().frozen(), cut_fine(cafe().frozen())]);
    println!(
        "tick with the café in 100 times the triangles: {:.2} times the plain café's",
        cut / plain
    );
    let [still, live] = ticks(rig, [cafe().frozen(), with_distant_movers(cafe())]);
    println!("tick away from movers: {:.2} times a level's with none", live / still);
    print_library(rig);
    let Some(level) = level_if_there("map/lq_e2m4.map") else { return };
    let first = best_of(CAPTURE_RUNS, || capture_before_walking(rig, &level));
    let whole = best_of(CAPTURE_RUNS, || capture_whole(rig, &level.clone().frozen()).0);
    println!(
        "capture before the first step on lq_e2m4: {:.3} of the whole",
        first.div_duration_f64(whole)
    );
    println!(
        "99th percentile of frames while lq_e2m4 streams: {:.2} times a quiet frame's",
        frames::streaming_over_quiet(rig, level)
    );
}

/// What `bake` and a list of parts cost a game, over the capture and the tick alone.
fn print_library(rig: &Rig) {
    const PARTS: u32 = 200;
    let (level, settings) = (cafe().frozen(), Settings::MESH);
    let baked = |triangles: &[Corners]| {
        let (began, triangles) = (Instant::now(), triangles.iter().map(|it| it.map(Into::into)));
        (bake(&Survey::new(triangles).unwrap(), &settings).unwrap(), began.elapsed())
    };
    let (whole, door) = (Vec::from_iter(level.solid(0)), block([0.0; 3], [1.0, 2.0, 0.1]));
    let [whole_time, door_time] = [&whole, &door].map(|it| best_of(CAPTURE_RUNS, || baked(it).1));
    let over = whole_time.div_duration_f64(best_of(CAPTURE_RUNS, || capture_whole(rig, &level).0));
    println!(
        "bake: the café {over:.2} times its capture on an open context, and a door {door_time:.0?}"
    );
    let (mut layers, door) = (LayerSet::new(baked(&whole).0), baked(&door).0);
    let far =
        |number| layers.add_part(door.clone()).unwrap().at([100.0 + f64::from(number), 0.0, 0.0]);
    let (parts, wishes, scratch) =
        (Vec::from_iter((0..PARTS).map(far)), wishes(), &mut Scratch::default());
    let [alone, among] = [&[][..], &parts].map(|parts| {
        best_of(WALKS, || {
            let mut body = Walker::new(&settings, level.start.unwrap().feet.into()).unwrap();
            let began = Instant::now();
            wishes.iter().for_each(|&wish| body.tick_among(&layers, parts, scratch, wish));
            began.elapsed()
        })
    });
    println!(
        "tick with {PARTS} far parts in its list: {:.1} times one with none",
        among.div_duration_f64(alone)
    );
}

/// The frozen level, with its machines working a kilometre off.
fn with_distant_movers(level: Level) -> Level {
    let (mut moved, away) = (level.clone(), DVec3::X * 1000.0);
    moved.models[0] = level.models.iter().flat_map(|mesh| mesh.iter()).collect();
    let shift = glam::DAffine3::from_translation(away);
    moved.models[1..].iter_mut().for_each(|mesh| mesh.transform(shift, |corner| corner + away));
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
    let cut = |whole: Triangle| {
        let [a, b, c] = whole.corners;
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
    let (models, mut level) = (vec![level.still().iter().flat_map(cut).collect()], level);
    level.models = models;
    level
}

/// All that the window captures before it lets the body walk.
fn capture_before_walking(rig: &mut Rig, level: &Level) -> Duration {
    let mut tiles = rig.tiles(level.clone(), settings_of(level));
    while tiles
        .stream(level.start.unwrap().feet, Instant::now() + Duration::from_secs(9), true)
        .unwrap()
        < 1.0
    {}
    let mut world = World::new(tiles, &Default::default()).unwrap();
    world.tick(Wish::default()).unwrap();
    world.tiles.capture_time
}

/// The nanoseconds of a tick in each level, whose walks are taken in turn.
pub fn ticks<const N: usize>(rig: &mut Rig, levels: [Level; N]) -> [f64; N] {
    let (mut worlds, wishes) = (levels.map(|level| rig.enter(level)), wishes());
    let mut best = [f64::MAX; N];
    for _ in 0..WALKS {
        for (world, best) in worlds.iter_mut().zip(&mut best) {
            *best = best.min(walk(world, &wishes).tick());
        }
    }
    best
}
