//! A check that runs on threads of its own, and gets its tiles from the one that has OpenGL.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Instant;

use glam::DVec3;

use super::error::WorldError;
use super::streamer::Streamer;
use crate::error::Failure;
use crate::explore::check::{Cancelled, CheckProgress, CheckRequest, Host, Replay, Report, check};
use crate::geometry::{Bounds, Pose};
use crate::play::{Game, Scene, TileSupply};

enum Call {
    Tiles(Vec<Bounds>),
    Preview(Box<Report>),
    Done(Box<Report>),
}

/// Dropping it calls the check off.
pub struct Checking {
    pub tiles: Streamer,
    /// What is known so far: first what needs no search, and then the verdict.
    pub preview: Option<Report>,
    calls: Receiver<Call>,
    answers: Sender<Arc<Scene>>,
    /// The zones that the check is waiting for.
    asked: Option<Vec<Bounds>>,
    progress: Arc<Mutex<CheckProgress>>,
}

struct Line {
    calls: Sender<Call>,
    answers: Receiver<Arc<Scene>>,
    progress: Weak<Mutex<CheckProgress>>,
}

impl Host for Line {
    fn scene_with(&mut self, zones: &[Bounds]) -> Result<Arc<Scene>, Cancelled> {
        self.calls.send(Call::Tiles(zones.into())).map_err(|_| Cancelled)?;
        self.answers.recv().map_err(|_| Cancelled)
    }

    fn hear(&mut self, progress: CheckProgress) -> Result<(), Cancelled> {
        let shown = self.progress.upgrade().ok_or(Cancelled)?;
        *shown.lock().unwrap_or_else(PoisonError::into_inner) = progress;
        Ok(())
    }
}

impl Checking {
    /// Begins a check for the body that `tiles` are for. A `polite` one leaves the cores to others first.
    pub fn begin(tiles: Streamer, spawn: Option<DVec3>, polite: bool) -> Result<Self, Failure> {
        Self::begin_after(None, tiles, spawn, polite)
    }

    /// The same, for a level that had this proof before it was saved again.
    pub fn begin_after(
        last_proof: Option<Replay>,
        tiles: Streamer,
        spawn: Option<DVec3>,
        polite: bool,
    ) -> Result<Self, Failure> {
        let scene = tiles.share();
        let start = Pose { feet: DVec3::ZERO, yaw: 0.0 };
        let first = Game::new(&scene, &scene.settings, start).map_err(WorldError::from)?;
        let threads = rayon::ThreadPoolBuilder::new()
            .start_handler(move |_| {
                if polite {
                    _ = thread_priority::set_current_thread_priority(
                        thread_priority::ThreadPriority::Min,
                    );
                }
            })
            // The line is dropped with the thread, which tells the other end.
            .panic_handler(drop)
            .build()
            .map_err(|error| Failure::about("the check's threads", error))?;
        let ((call, calls), (answers, answer), progress) = (channel(), channel(), Arc::default());
        let line =
            Line { calls: call.clone(), answers: answer, progress: Arc::downgrade(&progress) };
        threads.spawn(move || {
            let preview = |report| _ = call.send(Call::Preview(Box::new(report)));
            if let Ok(report) =
                check(CheckRequest { scene, first, spawn, last_proof }, Box::new(line), preview)
            {
                _ = call.send(Call::Done(Box::new(report)));
            }
        });
        Ok(Self { tiles, preview: None, calls, answers, asked: None, progress })
    }

    /// Captures what the check asks for until `deadline`, and gives its report once there is one.
    /// While it asks for nothing, this waits until `patience`, or until there is a new preview.
    pub fn serve(
        &mut self,
        deadline: Instant,
        patience: Instant,
    ) -> Result<Option<Report>, Failure> {
        loop {
            if let Some(zones) = &self.asked {
                if !self.tiles.supply_until(zones, deadline)? {
                    return Ok(None);
                }
                self.asked = None;
                _ = self.answers.send(self.tiles.share());
            }
            match self.calls.recv_timeout(patience.saturating_duration_since(Instant::now())) {
                Ok(Call::Tiles(zones)) => self.asked = Some(zones),
                Ok(Call::Preview(report)) => {
                    self.preview = Some(*report);
                    return Ok(None);
                }
                Ok(Call::Done(report)) => return Ok(Some(*report)),
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Failure::about(
                        &self.tiles.scene().stage.level.name,
                        "the check broke off",
                    ));
                }
            }
        }
    }

    pub fn progress(&self) -> CheckProgress {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
