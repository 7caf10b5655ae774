//! The commands.

mod args;
mod check;
mod check_text;
mod flags;
mod folder;
mod headless;
mod info;
mod layers;
mod reach;
mod saved;
mod shot;
mod typing;
mod walk;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;

use crate::app::output::print;
use crate::app::{Launch, RouteFile, console, output, preferences, window};
use crate::cli::flags::Flags;
use crate::error::Failure;
use crate::formats::decoder;
use args::{Cli, CliCommand, WindowArgs};
use headless::warn;

const BAD_USAGE: u8 = 2;

/// The `zwalk` program, with this process's arguments.
pub fn main() -> ExitCode {
    decoder::silence_caught_panics();
    let cli =
        typing::refuse_mistyped_command().and_then(|()| Cli::try_parse()).unwrap_or_else(|error| {
            _ = error.print();
            if std::io::stderr().is_terminal() && console::close_own() {
                console::show_error(&error.to_string());
            }
            std::process::exit(error.exit_code())
        });
    let is_unheard = cli.command.is_none() && console::close_own();
    match run(cli) {
        Ok(status) => status,
        Err(Failure::OutputClosed) => ExitCode::SUCCESS,
        Err(failure) => {
            output::note(format_args!("error: {failure}"));
            if is_unheard {
                console::show_error(&output::harmless(&failure));
            }
            if matches!(failure, Failure::Usage(_)) { BAD_USAGE.into() } else { ExitCode::FAILURE }
        }
    }
}

/// A level and a route may come in either order, as when both are dropped on the program.
fn launch(args: WindowArgs, flags: &Flags) -> Result<Launch, Failure> {
    let (level, route) = match (args.level, args.second.or(args.route)) {
        (Some(route), level) if RouteFile::is_one(&route) => (level, Some(route)),
        as_given => as_given,
    };
    Ok(Launch {
        options: flags.options(level),
        route: route.as_deref().map(RouteFile::load).transpose()?,
        trace: args.trace,
        record: args.record,
        present: args.present,
        keeps_open: args.keep_open,
        person: args.camera.view,
        field_of_view: args.camera.fov,
        preferences: preferences::usual_path(),
    })
}

fn run(Cli { command, window, flags }: Cli) -> Result<ExitCode, Failure> {
    let outcome = match command {
        _ if flags.every_skill && !matches!(command, Some(CliCommand::Check { .. })) => {
            Err(Failure::Usage("--skill all is for check; anything else takes 0, 1 or 2".into()))
        }
        None => window::run(launch(window, &flags)?),
        Some(_) if window != WindowArgs::default() => Err(Failure::Usage(
            "LEVEL and a command's own flags go after the command; --trace, --record, --present and --keep-open are for the window".into(),
        )),
        Some(CliCommand::Info { level, json }) => info::run(&flags.options(level.level), json),
        Some(CliCommand::Walk { level, route }) => walk::run(&flags.options(level.level), &route),
        Some(CliCommand::Layers { level, out, save, raw }) => {
            layers::run(&flags.options(level.level), save.as_deref(), out.as_deref(), raw)
        }
        Some(CliCommand::Shot { level, shot }) => shot::run(flags.options(level.level), &shot),
        Some(CliCommand::Reach { level, reach: args }) => {
            reach::run(&flags.options(level.level), &args)
        }
        Some(CliCommand::Completions { shell }) => typing::print_completions(shell),
        Some(CliCommand::Check { level, check: args }) => {
            return check::run(&flags.options(level.level), &args, flags.every_skill);
        }
    };
    outcome.map(|()| ExitCode::SUCCESS)
}
