//! The whole capture in one call, on a context of its own.

use super::error::CaptureError;
use super::run::Capture;
use super::survey::Survey;
use crate::gl::headless::Headless;
use crate::layers::Layers;
use crate::settings::Settings;

/// A level with more tiles is refused. At the usual cell size they make a square of about 3 km.
const MOST_TILES: u64 = 100_000;

/// Photographs a whole level, and returns its layers. It needs the feature `bake`.
///
/// It makes an OpenGL context of its own, on a thread of its own, and closes both before it returns.
/// So it needs no window or display, and it leaves alone any that you have. It may be called any number
/// of times, from any thread.
///
/// # Errors
/// If the settings are out of range, the level is too large, or the system has no OpenGL 3.3.
pub fn bake(survey: &Survey, settings: &Settings) -> Result<Layers, CaptureError> {
    let mut layers = survey.layers(settings)?;
    let tiles = layers.grid.tiles();
    if tiles.count() > MOST_TILES {
        let size = survey.index.bounds().size();
        return Err(CaptureError::TooLarge([size.x, size.z]));
    }
    let photograph = || {
        let context = Headless::new().map_err(|cause| CaptureError::NoGl(cause.to_string()))?;
        Capture::new(context.gl.clone())?.fill(survey, &mut layers, tiles.iter(), None)
    };
    let outcome = std::thread::scope(|scope| scope.spawn(photograph).join());
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| layers)
}
