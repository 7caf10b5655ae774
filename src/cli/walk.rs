//! `zwalk walk`.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::headless;
use super::headless::HeadlessCapture;
use crate::app::{RouteFile, output, trace};
use crate::error::Failure;
use crate::options::Options;

pub fn run(options: &Options, path: &Path) -> Result<(), Failure> {
    let file = RouteFile::load(path)?;
    let (options, route) = (&file.options(options)?, &file.route);
    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut write = |record| trace::write_line(&mut out, &record).map_err(Failure::of_output);
    let walked = if let Some(layers) = options.saved_layers() {
        route.play(&mut super::saved::open(options, layers, route)?, |walk| write(walk.record()))
    } else {
        let (_gl, tiles) = HeadlessCapture::open(options)?;
        let mut exit = None;
        route.play(&mut headless::enter(options, tiles)?, |world| {
            let is_new_exit = std::mem::replace(&mut exit, world.game.exit) != world.game.exit;
            let at_exit = is_new_exit.then(|| world.exit_notice().unwrap_or_default());
            for notice in world.take_notice().into_iter().chain(at_exit) {
                output::note(format_args!("tick {}: {notice}", world.record().tick));
            }
            write(world.record())
        })
    };
    out.flush().map_err(Failure::of_output)?;
    walked.map_err(|failure| file.blame(failure))
}
