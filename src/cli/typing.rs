//! Help with typing a command: completions for a shell, and a suggestion for a slip.

use std::io::Write;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;

use super::args::Cli;
use crate::error::{Failure, quoted};

/// A word is taken for a command if no more than this share of their letters differ.
const MOST_SLIPS: f64 = 0.4;

pub fn print_completions(shell: Shell) -> Result<(), Failure> {
    let offer = |command: Command| command.mut_args(offer_words);
    let program = offer(Cli::command()).mut_subcommands(offer);
    let script = if shell == Shell::Zsh { zsh_script(&program) } else { script(shell, program) };
    std::io::stdout().write_all(script.as_bytes()).map_err(Failure::of_output)
}

fn script(shell: Shell, mut program: Command) -> String {
    let mut bytes = Vec::new();
    clap_complete::generate(shell, &mut program, "zwalk", &mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Gives a flag the words that its help lists, such as `solid|classic`. One in capitals stands for a number.
fn offer_words(flag: Arg) -> Arg {
    let Some([name]) = flag.get_value_names().filter(|it| it[0].contains('|')) else { return flag };
    let words = name.to_string().leak().split('|').filter(|it| !it.contains(char::is_uppercase));
    flag.value_parser(Vec::from_iter(words))
}

/// In zsh, clap looks for a command only after the level and the route. So the script is made without
/// those two. Its first word is then a command or a file, and after a file it begins again.
fn zsh_script(program: &Command) -> String {
    let flags = program.get_arguments().filter(|it| !it.is_positional());
    let program = Command::new("zwalk").args(flags).subcommands(program.get_subcommands());
    script(Shell::Zsh, program.version(env!("CARGO_PKG_VERSION")))
        .replacen(":_zwalk_commands\"", ":{_zwalk_commands; _files}\"", 1)
        .replacen("case $line[1] in", "case $line[1] in (*.*) _zwalk && ret=0 ;;", 1)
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
