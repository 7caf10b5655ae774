//! `zwalk check`.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::args::CheckArgs;
use super::check_text::{Printer, print_all};
use super::folder::OutFolder;
use super::headless;
use super::headless::HeadlessCapture;
use crate::app::output::note;
use crate::background::Cancel;
use crate::error::Failure;
use crate::explore::check::{
    Errand, FindingKind, Replay, Report, exits_of, merged, play_alike, quick_check,
};
use crate::formats::Format;
use crate::level::{self, Level};
use crate::options::Options;
use crate::play::{Scene, Stage, TileSupply};
use crate::render::plans;
use crate::stream::{Checking, Streamer};

const FINDINGS: u8 = 3;
const UNDECIDED: u8 = 4;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
/// The files that `--out` writes. `#` stands for a number.
const WRITTEN: [&str; 6] = [
    "exit.route",
    "way-out-#.route",
    "trap-#.route",
    "soft-lock-#.route",
    "leak.pts",
    "storey-#.png",
];
const SKILLS: [u8; 3] = [0, 1, 2];

/// Checks a level, prints the report, and returns the exit status.
pub fn run(options: &Options, args: &CheckArgs, every_skill: bool) -> Result<ExitCode, Failure> {
    let mut printer = Printer::new(!args.json);
    let report = if args.quick {
        look(options, args, &mut printer)?
    } else {
        play(&options.for_check(), args, every_skill, &mut printer)?
    };
    if args.json {
        print_all([serde_json::to_string_pretty(&report).map_err(|error| options.blame(error))?])?;
    }
    Ok(match report.findings.is_empty() {
        false => FINDINGS.into(),
        true if report.is_undecided() => UNDECIDED.into(),
        true => ExitCode::SUCCESS,
    })
}

/// The same options, for each skill but the level's own. Only a map has skills.
fn at_other_skills(options: &Options, level: &Level) -> Vec<Options> {
    let is_other =
        |&skill: &u8| level.format == Format::Map && skill != level.scenario.skill.min(2);
    let others = SKILLS.into_iter().filter(is_other);
    others.map(|skill| Options { skill: Some(skill), ..options.clone() }).collect()
}

/// The check with no search and no OpenGL, which looks at every skill.
fn look(options: &Options, args: &CheckArgs, printer: &mut Printer) -> Result<Report, Failure> {
    let level = level::open_with_settings(options, &Cancel::default())?.0;
    headless::warn(options, &level.warnings);
    let others = at_other_skills(options, &level).into_par_iter();
    let others = others.map(|options| level::open(&options, &Cancel::default()));
    let report = quick_check(&level, &others.collect::<Result<Vec<_>, _>>()?);
    if let Some(folder) = &args.out {
        let mut out = OutFolder::prepare(folder, &["leak.pts"], &level.files)?;
        write_routes(&mut out, &report, options)?;
        out.finish()?;
    }
    printer.conclude(&report, &level).map(|()| report)
}

fn play(
    options: &Options,
    args: &CheckArgs,
    every_skill: bool,
    printer: &mut Printer,
) -> Result<Report, Failure> {
    let (gl, tiles) = HeadlessCapture::open(options)?;
    let world = headless::enter(options, tiles)?;
    let (stage, start, mut skills) = (world.stage.clone(), world.game.start, vec![world.tiles]);
    let level = &stage.level;
    for options in at_other_skills(options, level).iter().filter(|_| every_skill) {
        let (level, settings) = level::open_with_settings(options, &Cancel::default())?;
        skills.push(Streamer::new(Scene::of(level, settings)?, &gl.capture, options.budget()));
    }
    let stages = Vec::from_iter(skills.iter().map(|tiles| tiles.scene().stage.clone()));
    args.exit.map_or(Ok(()), |entity| refuse_unless_exit(entity, &stages))?;
    let out = args.out.as_ref().map(|folder| OutFolder::prepare(folder, &WRITTEN, &level.files));
    let out = out.transpose()?;
    let (mut reports, mut scene) = (Vec::<(u8, Report)>::new(), None);
    for (tiles, own) in skills.into_iter().zip(&stages) {
        let skill = own.level.scenario.skill;
        printer.skill = every_skill.then_some(skill);
        let twin = reports.iter().zip(&stages).find(|done| play_alike([done.1, own]));
        let report = match twin {
            Some(((_, report), _)) => Report { ticks: 0, ..report.clone() },
            None => {
                let last_proof = reports.iter().rev().find_map(|it| it.1.proof.clone());
                let errand = Errand { exit: args.exit, last_proof: last_proof.map(|it| it.0) };
                let mut checking = Checking::begin(tiles, options.clone(), errand, false)?;
                let report = wait_for(&mut checking, printer, level)?;
                scene = scene.or_else(|| out.as_ref().map(|_| checking.tiles.share()));
                report
            }
        };
        printer.preview(&report, level)?;
        reports.push((skill, report));
    }
    let report = if every_skill { merged(&reports) } else { reports.swap_remove(0).1 };
    if let Some((mut out, scene)) = out.zip(scene) {
        write_routes(&mut out, &report, &level.with_choices(options, start))?;
        for (number, plan) in plans::of_storeys(&report, &scene).enumerate() {
            out.picture(&format!("storey-{number:02}.png"), &plan)?;
        }
        out.finish()?;
    }
    printer.conclude(&report, level).map(|()| report)
}

fn refuse_unless_exit(entity: usize, stages: &[Arc<Stage>]) -> Result<(), Failure> {
    let levels = stages.iter().map(|stage| &stage.level);
    let exits = levels.flat_map(|level| {
        exits_of(level).filter_map(|exit| level.scenario.thing(level.machines[exit].entity))
    });
    let exits = BTreeMap::from_iter(exits.map(|exit| (exit.entity, exit)));
    let names =
        exits.values().map(|it| format!("{} ({} on line {})", it.entity, it.classname, it.line));
    let choices = match Vec::from_iter(names).join(", ") {
        _ if exits.contains_key(&entity) => return Ok(()),
        names if names.is_empty() => "the level has none".into(),
        names => format!("the exits are {names}"),
    };
    Err(Failure::Usage(format!("--exit {entity}: entity {entity} is no exit; {choices}")))
}

/// Serves a check until it ends, and prints each part of its report as soon as that is known.
fn wait_for(
    checking: &mut Checking,
    printer: &mut Printer,
    level: &Level,
) -> Result<Report, Failure> {
    let mut next_note = Instant::now() + PROGRESS_INTERVAL;
    loop {
        if let Some(report) = checking.serve(next_note, next_note)? {
            return Ok(report);
        }
        checking.preview.take().map_or(Ok(()), |preview| printer.preview(&preview, level))?;
        if Instant::now() >= next_note {
            note(checking.progress);
            next_note = Instant::now() + PROGRESS_INTERVAL;
        }
    }
}

fn write_routes(out: &mut OutFolder, report: &Report, options: &Options) -> Result<(), Failure> {
    let mut write = |name: &str, replay: &Replay, skill: Option<u8>| {
        let (skill, krug_w) = (skill.or(options.skill), replay.krug_w.or(options.krug_w));
        let options = Options { skill, krug_w, ..options.clone() };
        out.write(name, replay.route.headed(&options).to_string())
    };
    let skill = report.skills.first().map(|it| it.skill);
    report.proof.iter().try_for_each(|proof| write("exit.route", &proof.0, skill))?;
    for (kind, name) in [
        (FindingKind::WayOut, "way-out"),
        (FindingKind::Trap, "trap"),
        (FindingKind::SoftLock, "soft-lock"),
    ] {
        let findings = report.findings.iter().chain(&report.notes).filter(|it| it.kind == kind);
        let replays = findings.filter_map(|it| Some((it.replay.as_ref()?, &it.skills)));
        for ((replay, skills), number) in replays.zip(1..) {
            // A finding's route was made at the first of the report's skills at which it holds.
            let skill = report.skills.iter().map(|it| it.skill).find(|it| skills.contains(it));
            write(&format!("{name}-{number}.route"), replay, skill)?;
        }
    }
    if !report.leak.is_empty() {
        let corners = report.leak.iter().map(|at| format!("{:.3} {:.3} {:.3}\n", at.x, at.y, at.z));
        out.write("leak.pts", String::from_iter(corners))?;
    }
    Ok(())
}
