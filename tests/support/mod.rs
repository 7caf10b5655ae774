//! What the tests and the benchmark share.

pub mod course;
pub mod house;
pub mod judge;
pub mod maps;
pub mod scanner;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3};
use zwalk::internals::{
    Checking, Corners, Fault, FileError, Headless, Level, Options, Report, Route, Scene,
    SharedCapture, Streamer, World, WorldError,
};
use zwalk::{Settings, Wish};

/// A real OpenGL context and a capture on it.
pub struct Rig {
    pub capture: SharedCapture,
    pub context: Headless,
}

impl Rig {
    pub fn new() -> Self {
        let context = Headless::new().expect("OpenGL 3.3 is needed; tests/run installs it");
        Self { capture: SharedCapture::new(&context.gl).unwrap(), context }
    }

    pub fn world(&mut self, level: Level, settings: Settings, spawn: Option<DVec3>) -> World {
        World::new(self.tiles(level, settings), &Options { spawn, ..Options::default() }).unwrap()
    }

    /// With no tile captured yet.
    pub fn tiles(&self, level: Level, settings: Settings) -> Streamer {
        let options = Options::default();
        Streamer::new(Scene::of(level, settings).unwrap(), &self.capture, options.budget())
    }

    /// The level with its own settings, from its own start.
    pub fn enter(&mut self, level: Level) -> World {
        let settings = level.settings(&Default::default()).unwrap().0;
        self.world(level, settings, None)
    }

    /// Walks a route, with `watch` after every tick.
    pub fn walk(&mut self, world: &mut World, route: &str, mut watch: impl FnMut(&World)) {
        let watch = |world: &mut World| {
            watch(world);
            Ok::<_, WorldError>(())
        };
        Route::parse(route).unwrap().play(world, watch).unwrap();
    }
}

/// As `zwalk check` does with no flags.
pub fn check(rig: &mut Rig, level: Level) -> Report {
    let settings = level.settings(&Options::default().for_check()).unwrap().0;
    let mut checking =
        Checking::begin(rig.tiles(level, settings), Default::default(), Default::default(), false)
            .unwrap();
    loop {
        let soon = Instant::now() + Duration::from_secs(1);
        if let Some(report) = checking.serve(soon, soon).unwrap() {
            return report;
        }
    }
}

pub fn cafe() -> Level {
    Options::default().load().unwrap()
}

/// Reads text or bytes as if they were a file of that name in an empty folder.
pub fn parse(name: &str, contents: impl AsRef<[u8]>) -> Result<Level, Fault> {
    Options::default().parse(&Path::new("/no/such/folder").join(name), contents.as_ref())
}

pub fn obj_text(triangles: &[Corners]) -> String {
    let face = |corners: &Corners| {
        corners.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).concat() + "f -3 -2 -1\n"
    };
    triangles.iter().map(face).collect()
}

/// `--no-auto`.
pub fn unguessed() -> Options {
    Options { auto: Some(false), ..Options::default() }
}

/// Just these triangles, with nothing guessed.
pub fn level_of(triangles: &[Corners]) -> Level {
    unguessed()
        .parse(Path::new("/no/such/folder/scene.obj"), obj_text(triangles).as_bytes())
        .unwrap()
}

/// A level by other authors. A test that needs one is marked `#[ignore = "needs ZWALK_LEVELS"]`.
pub fn shared_path(name: &str) -> PathBuf {
    let folder =
        std::env::var_os("ZWALK_LEVELS").expect("ZWALK_LEVELS must name the levels' folder");
    Path::new(&folder).join(name)
}

pub fn shared_level(name: &str) -> Level {
    let scale = name.contains("tower-big").then_some(2.0);
    Options { path: Some(shared_path(name)), scale, ..Options::default() }.load().unwrap()
}

/// Endless seeded wishes at `speed`: a new heading every second or so, and with `jumps` a jump now and then.
pub fn wander(seed: u64, speed: f64, jumps: bool) -> impl Iterator<Item = Wish> {
    let (mut random, mut velocity, mut left) = (fastrand::Rng::with_seed(seed), DVec2::ZERO, 0);
    std::iter::repeat_with(move || {
        if left == 0 {
            (velocity, left) = (
                DVec2::from_angle(random.f64() * std::f64::consts::TAU) * speed,
                random.u32(20..120),
            );
        }
        left -= 1;
        Wish::moving(velocity.x, velocity.y).jumping(jumps && random.u32(..90) == 0)
    })
}

/// Opening a level, as a method of its options.
pub trait Opens {
    fn load(&self) -> Result<Level, FileError>;
    fn parse(&self, path: &Path, bytes: &[u8]) -> Result<Level, Fault>;
}

impl Opens for Options {
    fn load(&self) -> Result<Level, FileError> {
        zwalk::internals::open(self, &Default::default())
    }

    fn parse(&self, path: &Path, bytes: &[u8]) -> Result<Level, Fault> {
        zwalk::internals::parse(self, path, bytes)
    }
}
