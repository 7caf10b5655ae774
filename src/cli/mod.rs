//! The commands.

mod args;
mod folder;
mod headless;
mod info;
mod layers;
mod reach;
mod shot;
mod walk;

use std::process::ExitCode;

use clap::Parser;

use crate::app::output::{self, print};
use crate::app::window;
use crate::stream::Failure;
use args::{Cli, Command};
use headless::warn;

const BAD_USAGE: u8 = 2;

/// The `zwalk` program, with this process's arguments.
pub fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) | Err(Failure::OutputClosed) => ExitCode::SUCCESS,
        Err(failure) => {
            output::note(format_args!("error: {failure}"));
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
        Some(Command::Walk { level, route }) => walk::run(&flags.options(level.level), &route),
        Some(Command::Layers { level, out, raw }) => {
            layers::run(&flags.options(level.level), &out, raw)
        }
        Some(Command::Shot { level, shot }) => shot::run(flags.options(level.level), &shot),
        Some(Command::Reach { level, json, out }) => {
            reach::run(&flags.options(level.level), json, out.as_deref())
        }
    }
}
