//! Opening a level without stopping the window, and noticing when its file is saved again.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use glam::DVec3;

use super::command::Adjustment;
use super::launch::RouteFile;
use crate::background::{Background, Cancel};
use crate::error::Failure;
use crate::formats::files::{Stamp, stamp};
use crate::level::Level;
use crate::options::Options;
use crate::play::{Scene, Stage, TileSupply};
use crate::render::scenery::{Batches, Looks, Mipmaps, Scenery};
use crate::stream::{SharedCapture, Streamer};

/// A changed file is read once it has stayed the same for this long.
const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// All that can be done for a level's picture without OpenGL.
pub struct Prepared {
    pub scenery: Arc<Scenery>,
    pub batches: Batches,
    pub images: Vec<Mipmaps>,
}

impl Prepared {
    /// Opens a level that is to be drawn. Its picture is prepared while the caller captures its layers.
    pub fn read(options: &Options, cancel: &Cancel) -> Result<(Scene, Background<Self>), Failure> {
        let (mut level, settings) = crate::level::open_with_settings(options, cancel)?;
        let looks = Looks::take_from(&mut level);
        let scene = Scene::of(level, settings)?;
        cancel.check().map_err(Failure::Other)?;
        let stage = scene.stage.clone();
        Ok((scene, Background::on_thread(|sender, _| _ = sender.send(Self::of(stage, looks)))))
    }

    #[cfg(feature = "internals")]
    pub fn new(scene: &Scene) -> Self {
        Self::of(scene.stage.clone(), Looks::of(&scene.stage.level))
    }

    fn of(stage: Arc<Stage>, Looks { images, materials }: Looks) -> Self {
        let scenery = Arc::new(Scenery::new(stage, materials));
        Self { batches: Batches::of(&scenery), scenery, images }
    }
}

/// Why a level is being opened.
pub enum Occasion {
    Visit,
    /// The person has changed this level before. It is read with the choices that were then made.
    Return(Options),
    /// The open level was saved, so the body stays where it stands.
    Save,
    /// The open level is to be read in another way. If that works, the options are remembered: they are
    /// all of the person's changes so far.
    Adjustment(Adjustment, Options),
    Route(RouteFile),
    Tour,
}

impl Occasion {
    pub fn keeps_body(&self) -> bool {
        matches!(self, Self::Save | Self::Adjustment(..))
    }
}

/// A level on its way: first read on another thread, then captured over several frames.
pub struct Opening {
    pub options: Options,
    pub occasion: Occasion,
    pub prepared: Option<(Streamer, Background<Prepared>)>,
    /// The share of the capture that is done.
    pub progress: f32,
    pub watch: Watch,
    reading: Background<Result<(Scene, Background<Prepared>), Failure>>,
}

impl Opening {
    pub fn begin(options: Options, occasion: Occasion) -> Self {
        // The file is stamped before it is read, so that a save during the reading is noticed.
        let watch = Watch::new(options.path.clone());
        let own = match &occasion {
            Occasion::Return(choices) => options.clone().or(choices),
            _ => options.clone(),
        };
        let reading = Background::on_thread(move |sender, cancel| {
            _ = sender.send(Prepared::read(&own, &cancel))
        });
        Self { options, occasion, prepared: None, progress: 0.0, watch, reading }
    }

    /// The scale that the person has changed the open level to, if that is why it is being read.
    pub fn new_scale(&self) -> Option<f64> {
        self.options
            .scale
            .filter(|_| matches!(self.occasion, Occasion::Adjustment(Adjustment::Scale(_), _)))
    }

    /// Works until `deadline`, and hands over the level once the body can walk in it. A reload is
    /// captured around the `spot` where the body will stay. This waits up to `patience` for the reading
    /// thread.
    pub fn work(
        &mut self,
        capture: &SharedCapture,
        spot: impl Fn(&Level) -> Option<DVec3>,
        deadline: Instant,
        patience: Duration,
    ) -> Result<Option<(Streamer, Prepared)>, Failure> {
        if self.prepared.is_none() {
            let Some(read) = result_of(&self.reading, patience, &self.options)? else {
                return Ok(None);
            };
            let (scene, prepared) = read?;
            self.prepared = Some((Streamer::new(scene, capture, self.options.budget()), prepared));
        }
        let Some((tiles, picture)) = &mut self.prepared else { return Ok(None) };
        let level = &tiles.scene().stage.level;
        let start = self.options.spawn.or(level.start.map(|start| start.feet));
        let place = spot(level).filter(|_| self.occasion.keeps_body()).or(start);
        self.progress = match place.or(tiles.is_small().then(|| level.bounds.centre())) {
            Some(feet) => {
                tiles.stream(feet, deadline, true).map_err(|error| self.options.blame(error))?
            }
            None => 1.0,
        };
        if self.progress < 1.0 {
            return Ok(None);
        }
        let picture = result_of(picture, patience, &self.options)?;
        Ok(picture.and_then(|picture| Some((self.prepared.take()?.0, picture))))
    }
}

/// The result of some part of the reading, if it comes within `patience`.
fn result_of<T>(
    work: &Background<T>,
    patience: Duration,
    options: &Options,
) -> Result<Option<T>, Failure> {
    match work.results.recv_timeout(patience) {
        Err(RecvTimeoutError::Disconnected) => Err(options.blame("reading it failed")),
        result => Ok(result.ok()),
    }
}

/// Polls a file, which also sees editors that save by renaming and files on network drives.
#[derive(Clone)]
pub struct Watch {
    path: Option<PathBuf>,
    read: Option<Stamp>,
    seen: Option<Stamp>,
    looked: Instant,
}

impl Watch {
    pub fn new(path: Option<PathBuf>) -> Self {
        let mut watch = Self { path, read: None, seen: None, looked: Instant::now() };
        watch.read = watch.stamp();
        watch
    }

    /// Returns true once for each save.
    pub fn was_saved(&mut self) -> bool {
        if self.looked.elapsed() < WATCH_INTERVAL {
            return false;
        }
        let stamp = self.stamp();
        let settled = stamp.is_some() && stamp == self.seen && stamp != self.read;
        self.seen = stamp;
        self.looked = Instant::now();
        if settled {
            self.read = stamp;
        }
        settled
    }

    fn stamp(&self) -> Option<Stamp> {
        stamp(self.path.as_ref()?)
    }
}
