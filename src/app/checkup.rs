//! The window's check of the open level: it runs in the background, and leaves a report.

use std::time::Instant;

use super::playback::Playback;
use crate::error::Failure;
use crate::explore::check::{Errand, Replay, Report, Verdict};
use crate::options::Options;
use crate::settings::Rules;
use crate::stream::{Checking, World, WorldError};

pub struct Checkup {
    /// The options under which the check's routes are played.
    options: Options,
    /// `None` once the check has ended.
    pub running: Option<Checking>,
    /// The report, or as much of it as is known.
    pub report: Option<Report>,
}

impl Checkup {
    /// A check always uses the game's rules, whichever rules the person walks by. `before` is the check
    /// of the previous save.
    pub fn begin(world: &World, walked: Options, before: Option<&Self>) -> Result<Self, Failure> {
        let options = Options { rules: Some(Rules::Game), ..walked }.for_check();
        let settings = world.stage.level.settings(&options).map_err(WorldError::from)?.0;
        let last_proof =
            before.and_then(|before| Some(before.report.as_ref()?.proof.as_ref()?.0.clone()));
        let errand = Errand { exit: None, last_proof };
        let checking = Checking::begin(world.tiles.fork(settings)?, options.clone(), errand, true)?;
        Ok(Self { options, running: Some(checking), report: None })
    }

    /// Captures tiles for the check until `deadline`, and waits for the check until `patience`. Returns a
    /// summary when the check has just ended.
    pub fn work(
        &mut self,
        deadline: Instant,
        patience: Instant,
    ) -> Result<Option<String>, Failure> {
        let Some(checking) = &mut self.running else { return Ok(None) };
        let finished = checking.serve(deadline, patience)?;
        self.report = checking.preview.take().or(self.report.take());
        let Some(report) = finished else { return Ok(None) };
        let notice = format!("Check: {}; {}.", headline(&report), report.count_of_findings());
        (self.running, self.report) = (None, Some(report));
        Ok(Some(notice))
    }

    /// The route of a finding, with notes numbered after the findings. For `None`, the route to the exit.
    /// It comes with the options to play it under.
    pub fn playback(&self, finding: Option<usize>) -> Option<(Options, Playback)> {
        let report = self.report.as_ref()?;
        let (name, replay): (_, &Replay) = match finding {
            None => ("the way to the exit".into(), &report.proof.as_ref()?.0),
            Some(number) => {
                let finding = report.findings.iter().chain(&report.notes).nth(number)?;
                (format!("the way to the {}", finding.kind.name()), finding.replay.as_ref()?)
            }
        };
        let options =
            Options { krug_w: replay.krug_w.or(self.options.krug_w), ..self.options.clone() };
        Some((options, Playback::of_route(name, &replay.route)))
    }
}

/// A level without an exit, such as a house, gets a headline that does not read as a fault.
pub fn headline(report: &Report) -> String {
    match (report.verdict, report.complete) {
        (Verdict::NoExit, true) => "explored all that can be reached".into(),
        (Verdict::NoExit, false) => "explored until the search reached its limit".into(),
        _ => report.headline(),
    }
}
