//! The table of options, as the flags of every command.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::options::{OptionDef, Options, TABLE};

#[derive(Default)]
pub struct Flags {
    options: Options,
    /// `--skill all`, which is for `check` alone and so is no value of the option.
    pub every_skill: bool,
}

impl Flags {
    pub fn options(&self, path: Option<PathBuf>) -> Options {
        Options { path, ..self.options.clone() }
    }

    fn set(&mut self, option: &OptionDef, text: &str) -> Result<(), String> {
        if option.name == "skill" && text.trim().eq_ignore_ascii_case("all") {
            self.every_skill = true;
            return Ok(());
        }
        (option.set)(&mut self.options, text)
    }
}

fn flag_of(option: &'static OptionDef) -> Arg {
    let flag = Arg::new(option.name).long(option.name).help(option.help).help_heading("Settings");
    let checked = |text: &str| Flags::default().set(option, text).map(|()| text.to_owned());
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
        let mut flags = Self::default();
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let invalid = |cause| clap::Error::raw(clap::error::ErrorKind::InvalidValue, cause);
        TABLE.iter().try_for_each(|option| {
            let mut values = matches.get_many::<String>(option.name).into_iter().flatten();
            values.try_for_each(|value| self.set(option, value)).map_err(invalid)
        })
    }
}
