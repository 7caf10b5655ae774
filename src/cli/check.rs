//! `zwalk check`.

use std::path::Path;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::folder::OutFolder;
use super::headless;
use super::headless::HeadlessCapture;
use crate::app::output::{note, print};
use crate::background::Cancel;
use crate::error::Failure;
use crate::explore::check::{Finding, FindingKind, Landmark, Replay, Report, quick_check};
use crate::formats::Format;
use crate::level::Level;
use crate::level::units::FileUnits;
use crate::options::Options;
use crate::play::TileSupply;
use crate::render::plans;
use crate::stream::Checking;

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
/// The text lists at most this many things that were not reached, or not simulated.
const MOST_LISTED: usize = 40;
const SKILLS: [u8; 3] = [0, 1, 2];

/// Checks a level and prints the report. Returns true if there are no findings.
pub fn run(options: &Options, as_json: bool, folder: Option<&Path>) -> Result<bool, Failure> {
    let options = &options.for_check();
    let (_gl, tiles) = HeadlessCapture::open(options)?;
    let world = headless::enter(options, tiles)?;
    let (stage, start) = (world.stage.clone(), world.game.start);
    let level = &stage.level;
    let out =
        folder.map(|folder| OutFolder::prepare(folder, &WRITTEN, &level.files)).transpose()?;
    let mut checking = Checking::begin(world.tiles, options.clone(), None, false)?;
    let (mut next_note, mut printed) = (Instant::now() + PROGRESS_INTERVAL, 0);
    let report = loop {
        if let Some(report) = checking.serve(next_note, next_note)? {
            break report;
        }
        if let Some(preview) = checking.preview.take().filter(|_| !as_json) {
            print_all(
                preview.findings[printed..].iter().map(|finding| line_of(finding, "", level)),
            )?;
            printed = preview.findings.len();
        }
        if Instant::now() >= next_note {
            note(checking.progress);
            next_note = Instant::now() + PROGRESS_INTERVAL;
        }
    };
    if let Some(mut out) = out {
        write_routes(&mut out, &report, &level.with_choices(options, start))?;
        for (number, plan) in plans::of_storeys(&report, checking.tiles.scene()).enumerate() {
            out.picture(&format!("storey-{number:02}.png"), &plan)?;
        }
        out.finish()?;
    }
    conclude(&report, level, options, as_json, printed)
}

/// Like `run`, but with no search and no OpenGL, and at every skill.
pub fn run_quick(options: &Options, as_json: bool, folder: Option<&Path>) -> Result<bool, Failure> {
    let level = crate::level::open_with_settings(options, &Cancel::default())?.0;
    headless::warn(options, &level.warnings);
    let others = SKILLS
        .into_par_iter()
        .filter(|&skill| level.format == Format::Map && skill != level.scenario.skill.min(2));
    let others = others.map(|skill| {
        crate::level::open(&Options { skill: Some(skill), ..options.clone() }, &Cancel::default())
    });
    let report = quick_check(&level, &others.collect::<Result<Vec<_>, _>>()?);
    if let Some(folder) = folder {
        let mut out = OutFolder::prepare(folder, &["leak.pts"], &level.files)?;
        write_routes(&mut out, &report, options)?;
        out.finish()?;
    }
    conclude(&report, &level, options, as_json, 0)
}

/// Prints the report. Text leaves out the first `printed` findings, which the preview has shown.
fn conclude(
    report: &Report,
    level: &Level,
    options: &Options,
    as_json: bool,
    printed: usize,
) -> Result<bool, Failure> {
    if as_json {
        print_all([serde_json::to_string_pretty(report).map_err(|error| options.blame(error))?])?;
    } else {
        print_all(lines_of(report, level, printed))?;
    }
    Ok(report.findings.is_empty())
}

/// A closed output is no failure, so that a script that reads only the first lines gets the status.
fn print_all(lines: impl IntoIterator<Item = String>) -> Result<(), Failure> {
    match lines.into_iter().try_for_each(print) {
        Err(Failure::OutputClosed) => Ok(()),
        outcome => outcome,
    }
}

fn line_of(finding: &Finding, label: &str, level: &Level) -> String {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {label}{}: {}", level.name, finding.kind.name(), finding.text)
}

fn write_routes(out: &mut OutFolder, report: &Report, options: &Options) -> Result<(), Failure> {
    let mut write =
        |name: &str, replay: &Replay| out.write(name, replay.route.headed(options).to_string());
    report.proof.iter().try_for_each(|proof| write("exit.route", &proof.0))?;
    for (kind, name) in [
        (FindingKind::WayOut, "way-out"),
        (FindingKind::Trap, "trap"),
        (FindingKind::SoftLock, "soft-lock"),
    ] {
        let replays = report
            .findings
            .iter()
            .chain(&report.notes)
            .filter(|finding| finding.kind == kind)
            .flat_map(|finding| &finding.replay);
        replays
            .zip(1..)
            .try_for_each(|(replay, number)| write(&format!("{name}-{number}.route"), replay))?;
    }
    if !report.leak.is_empty() {
        let corners = report.leak.iter().map(|at| format!("{:.3} {:.3} {:.3}\n", at.x, at.y, at.z));
        out.write("leak.pts", String::from_iter(corners))?;
    }
    Ok(())
}

fn lines_of(report: &Report, level: &Level, printed: usize) -> Vec<String> {
    let (file, units) = (&level.name, FileUnits::of(level));
    let mut lines = vec![format!("{file}: {}", report.headline())];
    lines.extend(report.findings[printed..].iter().map(|finding| line_of(finding, "", level)));
    lines.extend(report.notes.iter().map(|note| line_of(note, "note: ", level)));
    let left_out = report.not_simulated.iter().take(MOST_LISTED);
    lines.extend(left_out.map(|it| format!("{file}:{}: note: {it}", it.line)));
    // Behind a door that stays shut, the list would be most of the level.
    if report.ticks > 0 && (report.proof.is_some() || report.exits.is_empty()) {
        let missed = [&report.starts, &report.secrets, &report.items]
            .into_iter()
            .flatten()
            .filter(|one| !one.reached);
        lines.extend(missed.take(MOST_LISTED).map(|Landmark { line, classname, pos, .. }| {
            format!(
                "{file}:{line}: note: {classname} at ({}) was not reached",
                units.place((*pos).into())
            )
        }));
    }
    let count = report.count_of_findings();
    lines.push(match report.tally() {
        tally if tally.is_empty() => count,
        tally => format!("{count}; reached {tally}"),
    });
    lines
}
