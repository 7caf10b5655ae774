//! Help with typing a command: completions for a shell, and a suggestion for a slip.

use std::path::PathBuf;

use clap::CommandFactory;
use clap::error::ErrorKind;
use clap_complete::Shell;

use super::args::Cli;
use crate::error::{Failure, quoted};

/// A word is taken for a command if no more than this share of their letters differ.
const MOST_SLIPS: f64 = 0.4;

pub fn print_completions(shell: Shell) -> Result<(), Failure> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "zwalk", &mut script);
    std::io::Write::write_all(&mut std::io::stdout(), &script).map_err(Failure::of_output)
}

/// A mistyped command stands where a level would, so the parser takes it for one. This fails if that
/// level is no file, and its name is nearly a command's.
pub fn refuse_mistyped_command() -> Result<(), clap::Error> {
    let mut program = Cli::command();
    let matches = program.clone().ignore_errors(true).try_get_matches().ok();
    let level = matches.and_then(|mut matches| matches.remove_one::<PathBuf>("level"));
    let Some(word) = level.filter(|path| path.extension().is_none() && !path.is_file()) else {
        return Ok(());
    };
    let word = word.to_string_lossy();
    let names = program.get_subcommands().map(|command| command.get_name()).chain(["help"]);
    let likenesses = names
        .map(|name| (strsim::normalized_damerau_levenshtein(&word.to_lowercase(), name), name));
    let Some((_, name)) =
        likenesses.filter(|it| it.0 >= 1.0 - MOST_SLIPS).max_by(|a, b| a.0.total_cmp(&b.0))
    else {
        return Ok(());
    };
    let cause =
        format!("{} is no command and no file; did you mean `zwalk {name}`?", quoted(&word));
    Err(program.error(ErrorKind::InvalidSubcommand, cause))
}
