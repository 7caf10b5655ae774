//! What the searches of one check share: the scene, working memory and the count of their work.

use std::sync::{Arc, Mutex, PoisonError};

use super::flying::Log;
use crate::geometry::Bounds;
use crate::play::{Game, MissingTile, Scene, TileSupply, Workspace};
use crate::walk::TICK;

/// The check was called off, or its tiles could not be had. Its host knows which.
#[derive(Debug)]
pub struct Abandoned;

/// How far a check has got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Headway {
    /// Such as "looking for traps".
    pub doing: &'static str,
    /// Those of the search that is under way.
    pub places: usize,
    /// In ticks.
    pub work: u64,
}

impl std::fmt::Display for Headway {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let hours = self.work as f64 * TICK / 3600.0;
        write!(out, "{}: {} places, {hours:.1} hours of play", self.doing, self.places)
    }
}

/// Whoever runs a check, from the thread that has OpenGL.
pub trait Host: Send {
    /// See [`TileSupply::supply`].
    fn scene_with(&mut self, zones: &[Bounds]) -> Result<Arc<Scene>, Abandoned>;

    fn hear(&mut self, headway: Headway) -> Result<(), Abandoned>;
}

/// One thread's working memory.
pub struct Bench {
    pub game: Game,
    pub work: Workspace,
    pub log: Log,
}

pub struct Benches(Vec<Mutex<Bench>>);

pub struct Rig {
    pub benches: Benches,
    /// The ticks that have been played.
    pub work: u64,
    pub doing: &'static str,
    scene: Arc<Scene>,
    host: Box<dyn Host>,
}

impl Benches {
    pub fn lend<T>(&self, job: impl FnOnce(&mut Bench) -> T) -> T {
        let own = &self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()];
        job(&mut own.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl TileSupply for Rig {
    type Error = Abandoned;

    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn supply(&mut self, zones: &[Bounds]) -> Result<(), Abandoned> {
        self.scene = self.host.scene_with(zones)?;
        Ok(())
    }
}

impl Rig {
    pub fn new(scene: Arc<Scene>, game: &Game, host: Box<dyn Host>) -> Self {
        let bench = |_| {
            Mutex::new(Bench {
                game: game.clone(),
                work: Workspace::new(&scene),
                log: Log::default(),
            })
        };
        let benches = Benches((0..rayon::current_num_threads()).map(bench).collect());
        Self { benches, work: 0, doing: "starting", scene, host }
    }

    /// Takes a step until it misses no tile.
    pub fn with_bench<T>(
        &mut self,
        mut step: impl FnMut(&Scene, &mut Bench) -> Result<T, MissingTile>,
    ) -> Result<T, Abandoned> {
        let benches = std::mem::replace(&mut self.benches, Benches(Vec::new()));
        let outcome = self.retry(|scene| benches.lend(|bench| step(scene, bench)));
        self.benches = benches;
        outcome
    }

    pub fn report(&mut self, places: usize) -> Result<(), Abandoned> {
        self.host.hear(Headway { doing: self.doing, places, work: self.work })
    }
}
