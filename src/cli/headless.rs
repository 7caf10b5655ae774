//! OpenGL for a command that has no window.

use crate::app::spawn::spawn_hint;
use crate::app::{context, output};
use crate::error::Failure;
use crate::gl::headless::Headless;
use crate::options::Options;
use crate::play::Scene;
use crate::stream::{SharedCapture, Streamer, World};

/// A context with nothing on screen, and a capture on it. It must outlive what it gives out.
pub struct HeadlessCapture {
    pub capture: SharedCapture,
    /// It comes last, so that it outlives the capture.
    pub context: Headless,
}

impl HeadlessCapture {
    pub fn open(options: &Options) -> Result<(Self, Streamer), Failure> {
        let (opened, scene) = Self::while_reading(|| {
            let (level, settings) = crate::level::open_with_settings(options, &Default::default())?;
            Scene::of(level, settings)
        })?;
        let tiles = Streamer::new(scene, &opened.capture, options.budget());
        Ok((opened, tiles))
    }

    /// Starts OpenGL while `read` runs on another thread. A failure of `read` is the one that is
    /// returned, since a bad file is worth hearing of even where there is no OpenGL. A process may call
    /// this only once.
    pub fn while_reading<T: Send>(
        read: impl FnOnce() -> Result<T, Failure> + Send,
    ) -> Result<(Self, T), Failure> {
        std::thread::scope(|scope| {
            let reading = scope.spawn(read);
            let opened = Self::new();
            let read = reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok((opened?, read))
        })
    }

    fn new() -> Result<Self, Failure> {
        let context = context::headless()?;
        Ok(Self { capture: SharedCapture::new(&context.gl)?, context })
    }
}

/// Puts the body in the level, and says what there is to warn of.
pub fn enter(options: &Options, tiles: Streamer) -> Result<World, Failure> {
    World::new(tiles, options)
        .map_err(|error| options.blame(error))
        .inspect(|world| warn_of(options, world))
}

pub fn warn_of(options: &Options, world: &World) {
    let hint = spawn_hint(options, world).map(|hint| hint.0);
    warn(options, world.warnings().chain(&hint));
}

pub fn warn<'a>(options: &Options, warnings: impl IntoIterator<Item = &'a String>) {
    for warning in warnings {
        output::note(format_args!("warning: {}: {warning}", options.name()));
    }
}
