//! `zwalk walk`.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::headless;
use super::headless::HeadlessCapture;
use crate::app::{output, trace};
use crate::error::Failure;
use crate::options::Options;
use crate::play::route::Route;

pub fn run(options: &Options, path: &Path) -> Result<(), Failure> {
    let route = Route::load(path)?;
    let options = &route.options(options).map_err(|fault| fault.in_file(path.display()))?;
    if let Some(file) = options.saved_layers() {
        return super::saved::walk(options, file, (&route, path));
    }
    let (_gl, tiles) = HeadlessCapture::open(options)?;
    let mut world = headless::enter(options, tiles)?;
    let (mut out, mut exit) = (BufWriter::new(std::io::stdout().lock()), None);
    let walked = world.walk(&route, |world| {
        if let Some(notice) = world.take_notice() {
            output::note(format_args!("tick {}: {notice}", world.record().tick));
        }
        if std::mem::replace(&mut exit, world.game.exit) != world.game.exit {
            let notice = world.exit_notice().unwrap_or_default();
            output::note(format_args!("tick {}: {notice}", world.record().tick));
        }
        trace::write_line(&mut out, &world.record()).map_err(Failure::of_output)
    });
    out.flush().map_err(Failure::of_output)?;
    walked.map_err(|failure| match failure {
        Failure::InRoute(refusal) => Failure::about(path.display(), refusal),
        failure => failure,
    })
}
