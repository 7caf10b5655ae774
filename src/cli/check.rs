//! `zwalk check`.

use std::path::Path;
use std::time::{Duration, Instant};

use super::folder::OutFolder;
use super::headless;
use super::headless::HeadlessCapture;
use crate::app::output::{note, print};
use crate::error::Failure;
use crate::explore::check::{FindingKind, Landmark, Replay, Report};
use crate::level::Level;
use crate::level::units::FileUnits;
use crate::options::Options;
use crate::play::TileSupply;
use crate::render::plans;
use crate::stream::Checking;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
const WRITTEN: [&str; 5] =
    ["exit.route", "way-out-#.route", "trap-#.route", "leak.pts", "storey-#.png"];
/// The text lists at most this many things that were not reached.
const MOST_LISTED: usize = 40;

/// Says whether nothing was found.
pub fn run(options: &Options, as_json: bool, folder: Option<&Path>) -> Result<bool, Failure> {
    let options = &options.for_check();
    let (_gl, tiles) = HeadlessCapture::open(options)?;
    let world = headless::enter(options, tiles)?;
    let stage = world.stage.clone();
    let out = folder
        .map(|folder| OutFolder::prepare(folder, &WRITTEN, &stage.level.files))
        .transpose()?;
    let mut checking = Checking::begin(world.tiles, options.spawn, false)?;
    let report = loop {
        let next_note = Instant::now() + PROGRESS_INTERVAL;
        match checking.serve(next_note, next_note)? {
            Some(report) => break report,
            None => note(checking.progress()),
        }
    };
    if let Some(mut out) = out {
        write_routes(&mut out, &report, options)?;
        for (number, plan) in plans::of_storeys(&report, checking.tiles.scene()).enumerate() {
            out.picture(&format!("storey-{number:02}.png"), &plan)?;
        }
        out.finish()?;
    }
    let printed = if as_json {
        serde_json::to_string_pretty(&report).map_err(|error| options.blame(error)).and_then(print)
    } else {
        lines_of(&report, &stage.level).into_iter().try_for_each(print)
    };
    match printed {
        // A script that reads only the verdict still gets the status.
        Ok(()) | Err(Failure::OutputClosed) => Ok(report.findings.is_empty()),
        Err(failure) => Err(failure),
    }
}

fn write_routes(out: &mut OutFolder, report: &Report, options: &Options) -> Result<(), Failure> {
    let mut write =
        |name: &str, showing: &Replay| out.text(name, &showing.route.headed(options).to_string());
    report.proof.iter().try_for_each(|proof| write("exit.route", &proof.0))?;
    for (kind, name) in [(FindingKind::WayOut, "way-out"), (FindingKind::Trap, "trap")] {
        let showings = report
            .findings
            .iter()
            .filter(|finding| finding.kind == kind)
            .flat_map(|finding| &finding.showing);
        showings
            .zip(1..)
            .try_for_each(|(showing, number)| write(&format!("{name}-{number}.route"), showing))?;
    }
    if !report.leak.is_empty() {
        let corners = report.leak.iter().map(|at| format!("{:.3} {:.3} {:.3}\n", at.x, at.y, at.z));
        out.text("leak.pts", &String::from_iter(corners))?;
    }
    Ok(())
}

fn lines_of(report: &Report, level: &Level) -> Vec<String> {
    let (file, units) = (&level.name, FileUnits::of(level));
    let mut lines = vec![format!("{file}: {}", report.headline())];
    lines.extend(report.findings.iter().map(|finding| {
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{file}{line}: {}: {}", finding.kind.name(), finding.text)
    }));
    // Behind a door that stays shut, the list would be most of the level.
    if report.proof.is_some() || report.exits.is_empty() {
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
