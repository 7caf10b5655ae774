//! The commands.

mod args;
mod info;
mod layers;
mod reach;
mod shot;

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::app::context::Headless;
use crate::app::{Failure, Options, window};
use crate::capture::Capture;
use crate::world::route::Route;
use crate::world::{Stack, World};
use args::{Cli, Command};

const BAD_USAGE: u8 = 2;

/// The `zwalk` program, with this process's arguments.
pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) | Err(Failure::OutputClosed) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("error: {failure}");
            if matches!(failure, Failure::Usage(_)) {
                ExitCode::from(BAD_USAGE)
            } else {
                ExitCode::FAILURE
            }
        }
    }
}

fn run(Cli { command, level, trace, flags }: Cli) -> Result<(), Failure> {
    match command {
        None => window::run(flags.options(level), trace.as_deref()),
        Some(_) if level.is_some() || trace.is_some() => Err(Failure::Usage(
            "LEVEL goes after the command, and --trace is for the window".into(),
        )),
        Some(Command::Info { level, json }) => info::run(&flags.options(level.level), json),
        Some(Command::Walk { level, route }) => walk(&flags.options(level.level), &route),
        Some(Command::Layers { level, out, raw }) => {
            layers::run(&flags.options(level.level), &out, raw)
        }
        Some(Command::Shot { level, shot }) => shot::run(flags.options(level.level), &shot),
        Some(Command::Reach { level, json, out }) => {
            reach::run(&flags.options(level.level), json, out.as_deref())
        }
    }
}

/// OpenGL for a command. The context comes last, so that it outlives the capture.
struct Studio {
    capture: Capture,
    context: Headless,
}

impl Studio {
    /// The level is read first: a bad file is worth hearing of even where there is no OpenGL.
    fn open(options: &Options) -> Result<(Self, Stack), Failure> {
        let (level, settings) = options.read()?;
        let stack = options.stack(level, settings)?;
        let context = Headless::new()?;
        Ok((Self { capture: Capture::new(context.gl.clone())?, context }, stack))
    }

    fn world(&mut self, options: &Options, stack: Stack) -> Result<World, Failure> {
        options.world(stack, &mut self.capture).inspect(|world| warn(options, world.warnings()))
    }
}

fn warn<'a>(options: &Options, warnings: impl IntoIterator<Item = &'a String>) {
    warnings
        .into_iter()
        .for_each(|warning| eprintln!("warning: {}: {warning}", options.source.name()));
}

fn print(text: impl std::fmt::Display) -> Result<(), Failure> {
    writeln!(std::io::stdout(), "{text}").map_err(Failure::of_output)
}

fn save_png(
    options: &Options,
    image: &image::RgbImage,
    folder: &Path,
    name: &str,
) -> Result<(), Failure> {
    let path = folder.join(name);
    options.guard(&path)?;
    std::fs::create_dir_all(folder).map_err(|error| Failure::about(folder.display(), error))?;
    image.save(&path).map_err(|error| Failure::about(path.display(), error))
}

fn walk(options: &Options, route: &Path) -> Result<(), Failure> {
    let route = Route::load(route)?;
    let (mut studio, stack) = Studio::open(options)?;
    let (mut world, mut out) =
        (studio.world(options, stack)?, BufWriter::new(std::io::stdout().lock()));
    let mut exit = None;
    route.walk(&mut world, &mut studio.capture, |world| {
        if std::mem::replace(&mut exit, world.exit) != world.exit {
            eprintln!("tick {}: {}", world.record().tick, world.exit_notice().unwrap_or_default());
        }
        world.record().write_line(&mut out).map_err(Failure::of_output)
    })?;
    out.flush().map_err(Failure::of_output)
}
