//! What the searches of one check share: the scene, working memory and the count of their work.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use crate::explore::check::bot::{Abilities, Bot, MachineRoles, MoveLog};
use crate::geometry::Bounds;
use crate::play::{Game, MissingTile, Scene, TileSupply, Workspace};
use crate::walk::TICK;

/// Jobs that still miss a tile after this many parallel tries are done one by one. That needs fewer
/// tiles at once, so it ends even under a small memory budget.
const TRIES_TOGETHER: usize = 3;
/// In ticks: the host hears of progress this often, since each report wakes its thread.
const BETWEEN_REPORTS: u64 = 10_000;

/// The check was called off, or its tiles could not be captured. The `Host` knows which.
#[derive(Debug)]
pub struct Cancelled;

/// How far a check has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CheckProgress {
    /// Such as "looking for traps".
    pub doing: &'static str,
    /// How many places the current search has reached.
    pub places: usize,
    /// In ticks.
    pub work: u64,
}

impl Default for CheckProgress {
    fn default() -> Self {
        Self { doing: "starting", places: 0, work: 0 }
    }
}

impl std::fmt::Display for CheckProgress {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let hours = self.work as f64 * TICK / 3600.0;
        write!(out, "{}: {} places, {hours:.1} hours of play", self.doing, self.places)
    }
}

/// The check's link to the thread that has OpenGL, which supplies tiles and hears of progress.
pub trait Host: Send {
    /// See [`TileSupply::supply`].
    fn scene_with(&mut self, zones: &[Bounds]) -> Result<Arc<Scene>, Cancelled>;

    fn hear(&mut self, progress: CheckProgress) -> Result<(), Cancelled>;
}

/// One thread's working memory.
pub struct Worker {
    pub game: Game,
    pub work: Workspace,
    pub log: MoveLog,
}

struct WorkerPool(Vec<Mutex<Worker>>);

pub struct Workers {
    pool: WorkerPool,
    /// The ticks that have been played.
    pub work: u64,
    pub doing: &'static str,
    next_report: u64,
    scene: Arc<Scene>,
    host: Box<dyn Host>,
}

impl Worker {
    /// A bot that plays on `game`, and logs each move in this worker.
    pub fn bot<'a>(
        &'a mut self,
        scene: &'a Scene,
        roles: &'a MachineRoles,
        abilities: &'a Abilities,
        game: &'a mut Game,
    ) -> Bot<'a> {
        Bot { scene, abilities, roles, game, work: &mut self.work, log: &mut self.log, route: None }
    }
}

impl WorkerPool {
    fn lend<T>(&self, job: impl FnOnce(&mut Worker) -> T) -> T {
        let own = &self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()];
        job(&mut own.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl TileSupply for Workers {
    type Error = Cancelled;

    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn supply(&mut self, zones: &[Bounds]) -> Result<(), Cancelled> {
        self.scene = self.host.scene_with(zones)?;
        Ok(())
    }
}

impl Workers {
    pub fn new(scene: Arc<Scene>, game: &Game, host: Box<dyn Host>) -> Self {
        let worker = |_| {
            Mutex::new(Worker {
                game: game.clone(),
                work: Workspace::new(&scene),
                log: MoveLog::default(),
            })
        };
        let pool = WorkerPool((0..rayon::current_num_threads()).map(worker).collect());
        Self { pool, work: 0, next_report: 0, doing: CheckProgress::default().doing, scene, host }
    }

    /// Runs `step` with a worker, and runs it again after supplying each tile that it misses.
    pub fn with_worker<T>(
        &mut self,
        mut step: impl FnMut(&Scene, &mut Worker) -> Result<T, MissingTile>,
    ) -> Result<T, Cancelled> {
        let pool = std::mem::replace(&mut self.pool, WorkerPool(Vec::new()));
        let outcome = self.retry(|scene| pool.lend(|worker| step(scene, worker)));
        self.pool = pool;
        outcome
    }

    /// Like `with_worker`, for each of `jobs`, on all cores. The results are in the jobs' order.
    pub fn map<J: Sync, T: Send>(
        &mut self,
        jobs: &[J],
        step: impl Fn(&Scene, &mut Worker, &J) -> Result<T, MissingTile> + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        let mut done = Vec::from_iter(jobs.iter().map(|_| None));
        for _ in 0..TRIES_TOGETHER {
            let (scene, pool) = (&*self.scene, &self.pool);
            let left = done.par_iter_mut().zip(jobs).with_max_len(1).filter(|it| it.0.is_none());
            let missed = left.filter_map(|(done, job)| {
                let outcome = pool.lend(|worker| step(scene, worker, job));
                outcome.map(|outcome| *done = Some(outcome)).err()
            });
            for MissingTile { zone, .. } in missed.collect::<Vec<_>>() {
                if self.scene.holds(zone).is_err() {
                    self.supply(&[zone])?;
                }
            }
            if done.iter().all(Option::is_some) {
                break;
            }
        }
        let finish = |(done, job): (Option<T>, &J)| {
            done.map_or_else(|| self.with_worker(|scene, worker| step(scene, worker, job)), Ok)
        };
        done.into_iter().zip(jobs).map(finish).collect()
    }

    pub fn report(&mut self, places: usize) -> Result<(), Cancelled> {
        if self.work < self.next_report {
            return Ok(());
        }
        self.next_report = self.work + BETWEEN_REPORTS;
        self.host.hear(CheckProgress { doing: self.doing, places, work: self.work })
    }
}
