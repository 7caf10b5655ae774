//! From a scene's file to the first step in it, as the window opens it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use zwalk::Wish;
use zwalk::internals::{Options, Prepared, Session, Up};

use crate::inputs;
use crate::support::Rig;

/// Times are those of the fastest of so many runs.
const RUNS: usize = 3;
/// How long the window captures between two frames.
const SLICE: Duration = Duration::from_millis(12);

pub struct Opened {
    pub session: Session,
    /// Off the window's thread: reading, choosing, indexing and laying out the picture.
    reading: Duration,
    pub first_step: Duration,
    /// The longest that the window's thread was kept from drawing.
    longest_wait: Duration,
}

/// Prints a row for each of the artists' scenes, and for a million triangles in three formats.
pub fn report(rig: &mut Rig) {
    println!(
        "scene                 triangles     scale  up  body m  reached m²  storeys  reading s  first step s  longest wait s"
    );
    match std::env::var_os("ZWALK_LEVELS").filter(|folder| !folder.is_empty()) {
        Some(folder) => scenes_in(folder.into()).into_iter().for_each(|path| print_row(rig, path)),
        None => println!("left out: the artists' scenes, because ZWALK_LEVELS is not set"),
    }
    inputs::villages().into_iter().for_each(|path| print_row(rig, path));
}

fn scenes_in(levels: PathBuf) -> Vec<PathBuf> {
    let files = std::fs::read_dir(levels.join("scenes")).unwrap().map(|file| file.unwrap().path());
    let mut scenes = Vec::from_iter(files.filter(|path| path.extension() != Some("md".as_ref())));
    scenes.sort();
    scenes
}

fn print_row(rig: &mut Rig, path: PathBuf) {
    let name = path.file_name().unwrap().to_string_lossy().into_owned();
    let options = Options { path: Some(path), ..Options::default() };
    let runs = (0..RUNS).map(|_| open(rig, &options));
    let Opened { session, reading, first_step, longest_wait } =
        runs.min_by_key(|opened| opened.first_step).unwrap();
    let (world, level) = (&session.world, &session.world.stage.level);
    let mut reach = world.reach().unwrap();
    reach.work(None).unwrap();
    println!(
        "{name:<21}{:>10}{:>10}{:>4}{:>8.2}{:>12.1}{:>9}{:>11.2}{:>14.2}{:>16.2}",
        level.triangle_count(),
        level.placement.scale,
        if level.placement.up == Up::Y { "y" } else { "z" },
        world.settings().width(),
        reach.area(),
        reach.storeys().len(),
        reading.as_secs_f64(),
        first_step.as_secs_f64(),
        longest_wait.as_secs_f64(),
    );
}

pub fn open(rig: &mut Rig, options: &Options) -> Opened {
    let began = Instant::now();
    let (scene, prepared) = Prepared::read(options, &Default::default()).unwrap();
    let start = scene.stage.level.start.unwrap().feet;
    let reading = began.elapsed();
    let mut tiles = zwalk::internals::Streamer::new(scene, &rig.capture, options.budget());
    let (mut longest_wait, mut progress) = (Duration::ZERO, 0.0);
    while progress < 1.0 {
        let slice = Instant::now();
        progress = tiles.stream(start, slice + SLICE, true).unwrap();
        longest_wait = longest_wait.max(slice.elapsed());
    }
    let prepared = prepared.finish();
    let entering = Instant::now();
    let mut session = Session::new(&rig.context.gl, options.clone(), tiles, || prepared).unwrap();
    session.world.tick(Wish::moving(1.0, 0.0)).unwrap();
    longest_wait = longest_wait.max(entering.elapsed());
    Opened { session, reading, first_step: began.elapsed(), longest_wait }
}
