//! Each level's tick, capture and memory beside the peers'. It writes `target/peers.json`.

use std::path::Path;
use std::time::Duration;

use zwalk::internals::Level;

use crate::box3d::Box3d;
use crate::capturing::{self, CAPTURE_RUNS, capture_whole};
use crate::jolt::{self, Jolt};
use crate::levels::{self, Pace, SPEED, TICKS, settings_of, walk, wishes};
use crate::multitude::Multitude;
use crate::rivals::{self, Rapier};
use crate::support::Rig;

/// The one walk of Jolt and of Rapier is cut into this many parts. A whole walk of Box3D's and one of
/// ours follow each, so that a busy machine slows all alike.
const TURNS: usize = 25;
/// Ticks of the whole crowd in each turn.
const CROWD_TICKS: usize = 4;

#[derive(Default, serde::Serialize)]
struct Row {
    level: String,
    tick_ns: f64,
    box3d_tick_ns: f64,
    jolt_tick_ns: Option<f64>,
    rapier_capsule_tick_ns: f64,
    crowd_tick_ns: f64,
    crowd_alone_tick_ns: f64,
    metres: f64,
    box3d_metres: f64,
    jolt_metres: Option<f64>,
    rapier_capsule_metres: f64,
    capture_ms: f64,
    capture_one_core_ms: Option<f64>,
    recast_ms: f64,
    layer_bytes: usize,
    box3d_build_ms: f64,
    box3d_bytes: usize,
    jolt_build_ms: Option<f64>,
    jolt_bytes: Option<usize>,
    rapier_build_ms: f64,
    rapier_bytes: usize,
}

/// A column's heading, its decimals and its figure.
type Figures = (&'static str, usize, fn(&Row) -> Option<f64>);

const TICK_TABLE: [Figures; 10] = [
    ("tick ns", 0, |row| Some(row.tick_ns)),
    ("Box3D ns", 0, |row| Some(row.box3d_tick_ns)),
    ("ratio", 1, |row| Some(row.box3d_tick_ns / row.tick_ns)),
    ("Jolt ns", 0, |row| row.jolt_tick_ns),
    ("ratio", 1, |row| Some(row.jolt_tick_ns? / row.tick_ns)),
    ("Rapier capsule ns", 0, |row| Some(row.rapier_capsule_tick_ns)),
    ("ratio", 0, |row| Some(row.rapier_capsule_tick_ns / row.tick_ns)),
    ("in a crowd ns", 0, |row| Some(row.crowd_tick_ns)),
    ("over lone", 2, |row| Some(row.crowd_tick_ns / row.tick_ns)),
    ("over its own bodies alone", 2, |row| Some(row.crowd_tick_ns / row.crowd_alone_tick_ns)),
];
const DISTANCE_TABLE: [Figures; 4] = [
    ("metres", 0, |row| Some(row.metres)),
    ("Box3D m", 0, |row| Some(row.box3d_metres)),
    ("Jolt m", 0, |row| row.jolt_metres),
    ("Rapier capsule m", 0, |row| Some(row.rapier_capsule_metres)),
];
const CAPTURE_TABLE: [Figures; 10] = [
    ("capture ms", 0, |row| Some(row.capture_ms)),
    ("one core ms", 0, |row| row.capture_one_core_ms),
    ("rerecast ms", 0, |row| Some(row.recast_ms)),
    ("Box3D build ms", 1, |row| Some(row.box3d_build_ms)),
    ("Jolt build ms", 1, |row| row.jolt_build_ms),
    ("Rapier build ms", 1, |row| Some(row.rapier_build_ms)),
    ("layers MB", 2, |row| Some(row.layer_bytes as f64 / 1e6)),
    ("Box3D MB", 2, |row| Some(row.box3d_bytes as f64 / 1e6)),
    ("Jolt MB", 2, |row| Some(row.jolt_bytes? as f64 / 1e6)),
    ("Rapier MB", 2, |row| Some(row.rapier_bytes as f64 / 1e6)),
];

pub fn run(rig: &mut Rig, words: &[String]) {
    let driver = jolt::driver();
    let rows = Vec::from_iter(levels::chosen(words).map(|(name, level)| {
        let row = Row { level: name.into(), ..time_captures(rig, name, &level) };
        time_ticks(rig, level, driver.as_deref(), row)
    }));
    println!("{TICKS} seeded ticks at {SPEED} m/s, each side on one core");
    [&TICK_TABLE[..], &DISTANCE_TABLE, &CAPTURE_TABLE]
        .into_iter()
        .for_each(|table| print(&rows, table));
    let logarithms = rows.iter().map(|row| (row.box3d_tick_ns / row.tick_ns).ln());
    let mean = (logarithms.sum::<f64>() / rows.len() as f64).exp();
    println!("tick against Box3D, geometric mean: {mean:.1}");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("peers.json"), serde_json::to_string_pretty(&rows).unwrap())
        .unwrap();
}

/// Only our tick and Box3D's, each the best of several: quick, and steady enough to tune by.
pub fn run_ticks(rig: &mut Rig, words: &[String]) {
    println!("level        tick ns  Box3D ns  ratio  in a crowd ns  over lone  metres");
    for (name, level) in levels::chosen(words) {
        let (settings, triangles) = (settings_of(&level), Vec::from_iter(level.solid(0)));
        let (mut world, wishes) = (rig.enter(level), wishes());
        let mut box3d = Box3d::new(&triangles, &settings, world.game.start.feet);
        let (mut crowd, mut best) = (Multitude::new(&mut world), [f64::MAX; 3]);
        for _ in 0..TURNS {
            let paces = [walk(&mut world, &wishes), box3d.walk(&wishes), crowd.walk(&world, 1)];
            best = std::array::from_fn(|side| best[side].min(paces[side].tick()));
        }
        let ([lone, rival, many], metres) = (best, walk(&mut world, &wishes).metres);
        let (lead, over) = (rival / lone, many / lone);
        println!(
            "{name:<13}{lone:>7.0}{rival:>10.0}{lead:>7.1}{many:>15.0}{over:>11.2}{metres:>8.0}"
        );
    }
}

fn print(rows: &[Row], table: &[Figures]) {
    let width = |heading: &str| heading.len() + 2;
    let headings = table.iter().map(|column| format!("{:>1$}", column.0, width(column.0)));
    println!("{:<13}{}", "level", String::from_iter(headings));
    for row in rows {
        let figures = table.iter().map(|&(heading, decimals, figure)| {
            let text = figure(row).map_or("-".into(), |figure| format!("{figure:.decimals$}"));
            format!("{text:>0$}", width(heading))
        });
        println!("{:<13}{}", row.level, String::from_iter(figures));
    }
    println!();
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn time_captures(rig: &Rig, name: &str, level: &Level) -> Row {
    let (settings, triangles) = (settings_of(level), Vec::from_iter(level.solid(0)));
    let mut row = Row { capture_ms: f64::MAX, recast_ms: f64::MAX, ..Row::default() };
    for _ in 0..CAPTURE_RUNS {
        let (time, bytes) = capture_whole(rig, level);
        row.layer_bytes = bytes;
        row.capture_ms = row.capture_ms.min(milliseconds(time));
        row.recast_ms = row.recast_ms.min(milliseconds(rivals::rasterise(&triangles, &settings)));
    }
    Row { capture_one_core_ms: capturing::on_one_core(name), ..row }
}

fn time_ticks(rig: &mut Rig, level: Level, driver: Option<&Path>, row: Row) -> Row {
    let (settings, triangles) = (settings_of(&level), Vec::from_iter(level.solid(0)));
    let (mut world, wishes) = (rig.enter(level), wishes());
    let (mut crowd, start) = (Multitude::new(&mut world), world.game.start.feet);
    let mut jolt = driver.map(|driver| Jolt::new(driver, &triangles, &settings, start));
    let (rapier, mut box3d) = (Rapier::new(&triangles), Box3d::new(&triangles, &settings, start));
    let mut rapier_body = rapier.walker(&settings, start);
    let [mut ours, mut many, mut singly, mut jolts, mut capsule, mut box3ds] = [Pace::default(); 6];
    for (part, turn) in wishes.chunks(TICKS / TURNS).zip(0..) {
        jolt.iter_mut().for_each(|jolt| jolts += jolt.walk(part));
        capsule += rapier_body(part);
        box3ds += box3d.walk(&wishes);
        ours += walk(&mut world, &wishes);
        many += crowd.walk(&world, CROWD_TICKS);
        singly += crowd.walk_singly(&world, turn);
    }
    Row {
        tick_ns: ours.tick(),
        jolt_tick_ns: jolt.as_ref().map(|_| jolts.tick()),
        rapier_capsule_tick_ns: capsule.tick(),
        box3d_tick_ns: box3ds.tick(),
        crowd_tick_ns: many.tick(),
        crowd_alone_tick_ns: singly.tick(),
        metres: ours.metres / TURNS as f64,
        jolt_metres: jolt.as_ref().map(|_| jolts.metres),
        rapier_capsule_metres: capsule.metres,
        box3d_metres: box3ds.metres / TURNS as f64,
        box3d_build_ms: milliseconds(box3d.build_time),
        box3d_bytes: box3d.bytes,
        jolt_build_ms: jolt.as_ref().map(|jolt| milliseconds(jolt.build_time)),
        jolt_bytes: jolt.as_ref().map(|jolt| jolt.bytes),
        rapier_build_ms: milliseconds(rapier.build_time),
        rapier_bytes: rapier.bytes,
        ..row
    }
}
