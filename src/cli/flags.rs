//! The table of options, as the flags of every command.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::options::{OptionDef, Options, TABLE};

pub struct Flags(Options);

impl Flags {
    pub fn options(&self, path: Option<PathBuf>) -> Options {
        Options { path, ..self.0.clone() }
    }
}

fn flag_of(option: &'static OptionDef) -> Arg {
    let flag = Arg::new(option.name).long(option.name).help(option.help).help_heading("Settings");
    let checked =
        |text: &str| (option.set)(&mut Options::default(), text).map(|()| text.to_owned());
    let flag = flag.global(true).value_parser(checked);
    if option.value_name.is_empty() {
        return flag.action(ArgAction::Set).num_args(0).default_missing_value("");
    }
    let action = if option.repeats { ArgAction::Append } else { ArgAction::Set };
    let may_be_negative = matches!(option.value_name, "X,Y,Z" | "X,Z" | "PATTERN")
        || matches!(option.name, "up" | "facing");
    flag.value_name(option.value_name).action(action).allow_hyphen_values(may_be_negative)
}

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        command
            .args(TABLE.iter().map(flag_of))
            .mut_arg("auto", |auto| auto.overrides_with("no-auto"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self(Options::default());
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let invalid = |cause| clap::Error::raw(clap::error::ErrorKind::InvalidValue, cause);
        TABLE.iter().try_for_each(|option| {
            let mut values = matches.get_many::<String>(option.name).into_iter().flatten();
            values.try_for_each(|value| (option.set)(&mut self.0, value)).map_err(invalid)
        })
    }
}
