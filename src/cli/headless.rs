//! OpenGL for a command that has no window.

use crate::app::context::Headless;
use crate::app::output;
use crate::app::spawn::spawn_hint;
use crate::error::Failure;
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
    /// The level is read first: a bad file is worth hearing of even where there is no OpenGL.
    pub fn open(options: &Options) -> Result<(Self, Streamer), Failure> {
        let (level, settings) = crate::level::open_with_settings(options, &Default::default())?;
        let (scene, opened) = (Scene::of(level, settings)?, Self::new()?);
        let tiles = Streamer::new(scene, &opened.capture, options.budget());
        Ok((opened, tiles))
    }

    /// A process may have only one.
    pub fn new() -> Result<Self, Failure> {
        let context = Headless::new()?;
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
