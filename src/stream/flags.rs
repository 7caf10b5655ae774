//! The flags that every command has, which a route's `set` lines stand for too.

use std::path::PathBuf;

use clap::{Args, FromArgMatches};
use glam::DVec3;

use super::options::Options;
use super::streamer::DEFAULT_BUDGET;
use crate::level::machine::Casting;
use crate::level::{Fault, Source, UP_AXES, Up, limits, text};
use crate::play::route::{Route, Setting};
use crate::settings::{self, Engine, Mode, Overrides, Rules, Settings, parse_name, parse_number};

/// `None` leaves it to the map.
type GameChoice = Option<Engine>;

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct Flags {
    /// The body [default: quake for a .map, else mesh]
    #[arg(long, global = true, value_name = "mesh|quake|person", value_parser = |text: &str| parse_name(text, &settings::PRESETS))]
    preset: Option<Settings>,
    /// The method [default: solid]
    #[arg(long, global = true, value_name = "solid|classic", value_parser = |text: &str| parse_name(text, &settings::MODES))]
    mode: Option<Mode>,
    /// The side of the collision circle's array, 4 to 64; the body is one cell less across
    #[arg(long, global = true, value_name = "CELLS", value_parser = |text: &str| parse_number(text, settings::KRUG_W))]
    krug_w: Option<u32>,
    /// The side of a cell
    #[arg(long, global = true, value_name = "M", value_parser = |text: &str| parse_number(text, settings::CELL))]
    cell: Option<f64>,
    /// The distance between layers; in solid mode at most height - step
    #[arg(long, global = true, value_name = "M", value_parser = settings::parse_spacing)]
    spacing: Option<f64>,
    /// The body's height
    #[arg(long, global = true, value_name = "M", value_parser = |text: &str| parse_number(text, settings::HEIGHT))]
    height: Option<f64>,
    /// The highest ledge that is climbed
    #[arg(long, global = true, value_name = "M", value_parser = |text: &str| parse_number(text, settings::STEP))]
    step: Option<f64>,
    /// The steepest slope that is climbed
    #[arg(long, global = true, value_name = "DEGREES", value_parser = |text: &str| parse_number(text, settings::SLOPE))]
    slope: Option<f64>,
    /// Metres in a file unit [default: 1/32 for a .map, 0.1 for model.txt, an FBX's own, else 1]
    #[arg(long, global = true, value_name = "M", value_parser = parse_scale)]
    scale: Option<f64>,
    /// The file's up axis [default: z for a .map, STL and model.txt, an FBX's own, else y]
    #[arg(long, global = true, value_name = "y|z", value_parser = |text: &str| parse_name(text, &UP_AXES))]
    up: Option<Up>,
    /// Where the feet start
    #[arg(long, global = true, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = text::point)]
    spawn: Option<DVec3>,
    /// Another folder to look for textures, WADs and palette.lmp in; may be repeated
    #[arg(long, global = true, value_name = "DIR", value_parser = parse_folder)]
    textures: Vec<PathBuf>,
    /// The most memory that layers may take [default: 256]
    #[arg(long, global = true, value_name = "MB", value_parser = parse_megabytes)]
    layer_memory: Option<usize>,
    /// Choose scale, up axis, body, start and passable doors from the scene; any other flag beats it
    #[arg(long, global = true, overrides_with = "no_auto")]
    auto: bool,
    /// Take the file as it is
    #[arg(long, global = true, overrides_with = "auto")]
    no_auto: bool,
    /// Objects or materials so named are drawn and do not block; `*` is a wildcard; may be repeated
    #[arg(long, global = true, value_name = "PATTERN", allow_hyphen_values = true)]
    pass: Vec<String>,
    /// Whose meaning a map's entities have [default: auto]
    #[arg(long, global = true, value_name = "auto|quake|quake2|quake3|halflife|generic", value_parser = parse_game)]
    game: Option<GameChoice>,
    /// Everything opens for a visitor, or the game's own body and rules [default: walkthrough]
    #[arg(long, global = true, value_name = "walkthrough|game", value_parser = |text: &str| parse_name(text, &settings::RULES))]
    rules: Option<Rules>,
    /// Which entities exist [default: 1]
    #[arg(long, global = true, value_name = "0|1|2", value_parser = |text: &str| parse_number(text, settings::SKILL))]
    skill: Option<u8>,
    /// The entities of a deathmatch
    #[arg(long, global = true)]
    deathmatch: bool,
    /// The running speed, in m/s
    #[arg(long, global = true, value_name = "M/S", value_parser = |text: &str| parse_number(text, settings::RUN))]
    run_speed: Option<f64>,
    /// The take-off speed of a jump, in m/s
    #[arg(long, global = true, value_name = "M/S", value_parser = |text: &str| parse_number(text, settings::JUMP))]
    jump_speed: Option<f64>,
    /// In m/s²
    #[arg(long, global = true, value_name = "M/S2", value_parser = |text: &str| parse_number(text, settings::GRAVITY))]
    gravity: Option<f64>,
}

impl Options {
    /// These options, with the route's `rules` and `set` lines where they are silent.
    pub fn with_route(&self, route: &Route) -> Result<Self, Fault> {
        route.settings.iter().rev().try_fold(self.clone(), |options, setting| {
            let flags = Flags::of(setting).map_err(|cause| Fault::at(setting.line, cause))?;
            Ok(options.or(flags.options(None)))
        })
    }
}

impl Flags {
    fn of(Setting { name, value, .. }: &Setting) -> Result<Self, String> {
        let command = Self::augment_args(clap::Command::new("set").no_binary_name(true));
        let known = command.get_arguments().find(|flag| flag.get_long() == Some(name));
        let known = known.ok_or_else(|| format!("`{name}` is not a setting"))?;
        let word = match (known.get_action().takes_values(), value.to_ascii_lowercase().as_str()) {
            (true, _) => Some(format!("--{name}={value}")),
            (false, "" | "1" | "true" | "yes" | "on") => Some(format!("--{name}")),
            (false, "0" | "false" | "no" | "off") => None,
            (false, _) => return Err(format!("`{name}` is a switch, and takes no value")),
        };
        let flags =
            command.try_get_matches_from(word).and_then(|found| Self::from_arg_matches(&found));
        flags.map_err(|error| {
            let cause = std::error::Error::source(&error)
                .map_or("needs a value".into(), ToString::to_string);
            format!("{name} {cause}")
        })
    }

    pub fn options(&self, path: Option<PathBuf>) -> Options {
        let Self {
            preset, mode, krug_w, cell, spacing, height, step, slope, scale, up, spawn, ..
        } = *self;
        Options {
            source: Source {
                path,
                scale,
                up,
                textures: self.textures.clone(),
                auto: (self.auto || self.no_auto).then_some(self.auto),
                pass: self.pass.clone(),
                casting: Casting {
                    engine: self.game.flatten(),
                    skill: self.skill,
                    deathmatch: self.deathmatch.then_some(true),
                },
            },
            overrides: Overrides {
                preset,
                mode,
                krug_w,
                cell,
                spacing,
                height,
                step,
                slope,
                rules: self.rules,
                player: None,
                run: self.run_speed,
                jump: self.jump_speed,
                gravity: self.gravity,
            },
            spawn,
            budget: self.layer_memory.unwrap_or(DEFAULT_BUDGET),
        }
    }
}

fn parse_game(text: &str) -> Result<GameChoice, String> {
    match text.trim().eq_ignore_ascii_case("auto") {
        true => Ok(None),
        false => parse_name(text, &settings::ENGINES).map(Some),
    }
}

fn parse_scale(text: &str) -> Result<f64, String> {
    match text.split_once('/') {
        Some((over, under)) => {
            parse_number(&(text::number(over)? / text::number(under)?).to_string(), limits::SCALE)
        }
        None => parse_number(text, limits::SCALE),
    }
}

fn parse_folder(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text))
        .filter(|path| path.is_dir())
        .ok_or_else(|| "there is no such folder".into())
}

fn parse_megabytes(text: &str) -> Result<usize, String> {
    let megabytes = parse_number(text.trim_end_matches(['M', 'B', 'm', 'b']), 0.01..=1e6)?;
    Ok((megabytes * f64::from(1 << 20)) as usize)
}
