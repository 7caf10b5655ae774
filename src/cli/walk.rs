//! `zwalk walk`.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::headless::{self, HeadlessCapture};
use crate::app::{output, trace};
use crate::play::route::Route;
use crate::stream::{Failure, Options};

pub fn run(options: &Options, route: &Path) -> Result<(), Failure> {
    let route = Route::load(route)?;
    let (_gl, tiles) = HeadlessCapture::open(options)?;
    let mut world = headless::enter(options, tiles)?;
    let (mut out, mut exit) = (BufWriter::new(std::io::stdout().lock()), None);
    world.walk(&route, |world| {
        if std::mem::replace(&mut exit, world.game.exit) != world.game.exit {
            let notice = world.exit_notice().unwrap_or_default();
            output::note(format_args!("tick {}: {notice}", world.record().tick));
        }
        trace::write_line(&mut out, &world.record()).map_err(Failure::of_output)
    })?;
    out.flush().map_err(Failure::of_output)
}
