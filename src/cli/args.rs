//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use glam::UVec2;

use super::flags::Flags;
use crate::app::camera::{PERSONS, Person};
use crate::options::parse_number;
use crate::render::camera::FIELD_OF_VIEW;

const MAX_SHOT_SIDE: u32 = 8192;

/// Opens a 3D level and lets you walk it at once, with no collision mesh.
///
/// Lengths are metres, Y is up, and a position is the feet. With no command, a window opens.
#[derive(Parser)]
#[command(name = "zwalk", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub window: WindowArgs,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Args, Default, PartialEq)]
pub struct WindowArgs {
    /// A .map, .obj, .gltf, .glb, .fbx, .ply, .stl or model.txt, or a scan such as .laz, .e57, .sog or .spz [default: the built-in café]
    pub level: Option<PathBuf>,
    /// A route to play in it; with no level, in the café
    #[arg(value_name = "ROUTE", conflicts_with = "route")]
    pub second: Option<PathBuf>,
    /// The same, whatever the file is called
    #[arg(long, value_name = "FILE")]
    pub route: Option<PathBuf>,
    /// Write one JSON line a tick to this file
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write what is walked to this file, as a route
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Show the place and nothing else: first person, no panel, and no falling off its edges
    #[arg(long)]
    pub present: bool,
    /// If the level cannot be opened, say why in the window, over the café
    #[arg(long, conflicts_with_all = ["trace", "record"])]
    pub keep_open: bool,
    #[command(flatten)]
    pub camera: CameraArgs,
}

#[derive(Args, Clone, Copy, Default, PartialEq)]
pub struct CameraArgs {
    /// The camera [default: third]
    #[arg(long, value_name = "third|first", value_parser = |text: &str| crate::text::name(text, &PERSONS))]
    pub view: Option<Person>,
    /// The horizontal field of view [default: 89 in a picture of 16 by 9]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, value_parser = |text: &str| parse_number(text, FIELD_OF_VIEW))]
    pub fov: Option<f64>,
}

#[derive(Args)]
pub struct LevelArg {
    /// A .map, .obj, .gltf, .glb, .fbx, .ply, .stl or model.txt, or a scan such as .laz, .e57, .sog or .spz [default: the built-in café]
    pub level: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Say what was read; needs no OpenGL
    Info {
        #[command(flatten)]
        level: LevelArg,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Walk a route with no window, and print one JSON line a tick
    Walk {
        #[command(flatten)]
        level: LevelArg,
        /// Lines such as `SECONDS VX VZ [jump]` and `at X Y Z`; the window records them
        #[arg(long, value_name = "FILE")]
        route: PathBuf,
    },
    /// Write a PNG of each layer, or save the layers for walking with no OpenGL
    Layers {
        #[command(flatten)]
        level: LevelArg,
        /// The folder to write to
        #[arg(long, value_name = "DIR", required_unless_present = "save")]
        out: Option<PathBuf>,
        /// Write the layers, their settings and the start to this file, which `walk` takes as its level
        #[arg(long, value_name = "FILE.zlayers")]
        save: Option<PathBuf>,
        /// Only each layer's own slab, without looking through to those below
        #[arg(long)]
        raw: bool,
    },
    /// Draw the view
    Shot {
        #[command(flatten)]
        level: LevelArg,
        #[command(flatten)]
        shot: ShotArgs,
    },
    /// Say where the body can get to and what stops it, with a plan of each storey
    Reach {
        #[command(flatten)]
        level: LevelArg,
        #[command(flatten)]
        reach: ReachArgs,
    },
    /// Play the level, and report whether it can be finished, with its soft locks, traps, leaks and wiring faults
    ///
    /// With `--skill all` it plays each skill. The exit status is 3 if anything is found, and else 4 if a limit stopped the search before a verdict.
    Check {
        #[command(flatten)]
        level: LevelArg,
        #[command(flatten)]
        check: CheckArgs,
    },
    /// Print a script that lets your shell complete zwalk's commands and flags
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct CheckArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Look only for leaks and mistakes in entities, at every skill; needs no OpenGL
    #[arg(long)]
    pub quick: bool,
    /// Only this entity is the goal, counted from 0 in the file [default: any exit that does not lead back]
    #[arg(long, value_name = "N", conflicts_with = "quick")]
    pub exit: Option<usize>,
    /// Write the routes, leak.pts and a PNG of each storey to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct ShotArgs {
    /// A .png of the end of the route, or a .gif of the whole of it
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Draw the layer overlay
    #[arg(long)]
    pub overlay: bool,
    /// Walk this route first
    #[arg(long, value_name = "FILE")]
    pub route: Option<PathBuf>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub size: UVec2,
    /// Leave out the baked light
    #[arg(long)]
    pub unlit: bool,
    #[command(flatten)]
    pub camera: CameraArgs,
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let (width, height) =
        text.split_once(['x', 'X']).ok_or("must be WIDTHxHEIGHT, such as 1280x720")?;
    Ok(UVec2::new(
        parse_number(width, 1..=MAX_SHOT_SIDE)?,
        parse_number(height, 1..=MAX_SHOT_SIDE)?,
    ))
}

#[derive(clap::Args)]
pub struct ReachArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Measure each place that a person passes and this body does not [default for a wheelchair or a robot]
    #[arg(long)]
    pub barriers: bool,
    /// Find the shortest way to this point, in metres with Y up
    #[arg(long, value_name = "X,Y,Z", value_parser = crate::text::point, allow_hyphen_values = true)]
    pub to: Option<glam::DVec3>,
    /// Write each storey's plan to this folder as PNG and SVG, and the way as a route
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Also write each storey as a map for ROS's Nav2
    #[arg(long, requires = "out")]
    pub nav2: bool,
}
