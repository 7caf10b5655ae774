//! The levels that are measured, and what every part of the benchmark does with them.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

use glam::Vec3Swizzles;
use zwalk::internals::{Level, World};
use zwalk::{Settings, Wish};

use crate::support::{cafe, shared_level, wander};

const SHARED: [&str; 5] =
    ["map/e1m1.map", "map/lq_e2m4.map", "obj/dungeon.obj", "obj/nav_test.obj", "gltf/zdm2.glb"];
pub const TICKS: usize = 20_000;
/// In m/s.
pub const SPEED: f64 = 4.0;
/// A peer's body that is this many metres under the level starts again, as ours does.
pub const FALL_LIMIT: f32 = 15.0;

/// The time that some ticks took, and the ground that they covered.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub nanoseconds: f64,
    pub metres: f64,
    pub ticks: usize,
}

impl Pace {
    /// In nanoseconds.
    pub fn tick(self) -> f64 {
        self.nanoseconds / self.ticks as f64
    }
}

impl AddAssign for Pace {
    fn add_assign(&mut self, more: Self) {
        self.nanoseconds += more.nanoseconds;
        self.metres += more.metres;
        self.ticks += more.ticks;
    }
}

/// The levels whose names hold one of `words`, or with no words all six. They are frozen, so that
/// all sides have the same triangles.
pub fn chosen(words: &[String]) -> impl Iterator<Item = (&'static str, Level)> {
    let names = ["kafe"].into_iter().chain(SHARED);
    let names =
        names.filter(|name| words.is_empty() || words.iter().any(|word| name.contains(word)));
    names.filter_map(|name| {
        let level = if name == "kafe" { cafe() } else { level_if_there(name)? };
        Some((name.rsplit('/').next()?, level.frozen()))
    })
}

pub fn level_if_there(name: &str) -> Option<Level> {
    let is_there = std::env::var_os("ZWALK_LEVELS").is_some_and(|folder| !folder.is_empty());
    if !is_there {
        println!("left out: {name}, because ZWALK_LEVELS is not set");
    }
    is_there.then(|| shared_level(name))
}

pub fn settings_of(level: &Level) -> Settings {
    level.settings(&Default::default()).unwrap().0
}

pub fn best_of(runs: usize, run: impl FnMut() -> Duration) -> Duration {
    std::iter::repeat_with(run).take(runs).min().unwrap()
}

pub fn wishes() -> Vec<Wish> {
    wander(1, SPEED, false).take(TICKS).collect()
}

/// A whole walk from the start. The first one captures the tiles that it needs.
pub fn walk(world: &mut World, wishes: &[Wish]) -> Pace {
    world.game.put(world.game.start.feet);
    let (mut metres, began) = (0.0, Instant::now());
    for &wish in wishes {
        let before = world.feet();
        world.tick(wish).unwrap();
        // A respawn is no distance covered.
        metres +=
            Some((world.feet() - before).xz().length()).filter(|&moved| moved < 1.0).unwrap_or(0.0);
    }
    Pace { nanoseconds: began.elapsed().as_nanos() as f64, metres, ticks: wishes.len() }
}
