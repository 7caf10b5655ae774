//! Opening a level without stopping the window, and noticing when its file is saved again.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant, SystemTime};

use super::{Failure, Options};
use crate::capture::Capture;
use crate::render::scenery::{Batch, Scenery, Vertex};
use crate::world::Stack;

/// A changed file is read once it has stayed the same for this long.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// A level with all that can be done for it without GL.
pub struct Prepared {
    pub stack: Stack,
    pub scenery: Arc<Scenery>,
    pub batches: (Vec<Batch>, Vec<Vertex>),
}

impl Prepared {
    pub fn new(stack: Stack) -> Self {
        stack.stage.solids();
        let scenery = Arc::new(Scenery::new(stack.stage.clone()));
        Self { batches: scenery.batches(), scenery, stack }
    }
}

/// A level on its way: first read on another thread, then captured over several frames.
pub struct Opening {
    pub options: Options,
    /// It is the level that is already open, so the body stays where it stands.
    pub is_reload: bool,
    pub prepared: Option<Prepared>,
    /// The share of the capture that is done.
    pub progress: f32,
    pub watch: Watch,
    reading: Receiver<Result<Prepared, Failure>>,
}

impl Opening {
    pub fn begin(options: Options, is_reload: bool) -> Self {
        let (sender, reading) = channel();
        let (own, watch) = (options.clone(), Watch::new(options.source.path.clone()));
        std::thread::spawn(move || {
            let prepared = own
                .read()
                .and_then(|(level, settings)| own.stack(level, settings))
                .map(Prepared::new);
            // The window may have moved on to another level.
            _ = sender.send(prepared);
        });
        Self { options, is_reload, prepared: None, progress: 0.0, watch, reading }
    }

    /// Works until `deadline`, and hands over the level once the body can walk in it.
    pub fn work(
        &mut self,
        capture: &mut Capture,
        deadline: Instant,
    ) -> Result<Option<Prepared>, Failure> {
        let Some(Prepared { stack, .. }) = &mut self.prepared else {
            self.prepared = match self.reading.try_recv() {
                Ok(prepared) => Some(prepared?),
                Err(TryRecvError::Empty) => None,
                Err(TryRecvError::Disconnected) => {
                    return Err(self.options.blame("reading it failed"));
                }
            };
            return Ok(None);
        };
        let start = self.options.spawn.or(stack.stage.level.start.map(|start| start.feet));
        self.progress = match start.or(stack.is_small().then(|| stack.stage.level.bounds.centre()))
        {
            Some(feet) => stack
                .stream(capture, feet, deadline, true)
                .map_err(|error| self.options.blame(error))?,
            None => 1.0,
        };
        Ok(self.prepared.take_if(|_| self.progress == 1.0))
    }
}

type Stamp = Option<(SystemTime, u64)>;

/// Polls a file, which also sees editors that save by renaming and files on network drives.
#[derive(Clone)]
pub struct Watch {
    path: Option<PathBuf>,
    read: Stamp,
    seen: Stamp,
    looked: Instant,
}

impl Watch {
    pub fn new(path: Option<PathBuf>) -> Self {
        let mut watch = Self { path, read: None, seen: None, looked: Instant::now() };
        watch.read = watch.stamp();
        watch
    }

    /// Says yes once for each save.
    pub fn was_saved(&mut self) -> bool {
        if self.looked.elapsed() < WATCH_INTERVAL {
            return false;
        }
        let stamp = self.stamp();
        let settled = stamp.is_some() && stamp == self.seen && stamp != self.read;
        (self.seen, self.looked) = (stamp, Instant::now());
        if settled {
            self.read = stamp;
        }
        settled
    }

    fn stamp(&self) -> Stamp {
        let about = self.path.as_ref()?.metadata().ok()?;
        Some((about.modified().ok()?, about.len()))
    }
}
