//! The window's check of the open level: it runs in the background, and leaves a report.

use std::time::Instant;

use super::playback::Playback;
use crate::error::Failure;
use crate::explore::check::Verdict;
use crate::explore::check::{Replay, Report};
use crate::options::Options;
use crate::settings::Rules;
use crate::stream::{Checking, World, WorldError};

pub enum Status {
    Running(Box<Checking>),
    Done(Box<Report>),
}

pub struct Checkup {
    /// Those that its routes are played under.
    pub options: Options,
    pub status: Status,
}

impl Checkup {
    /// It is by the game's rules, whichever are being walked by. `before` is the check of the last save.
    pub fn begin(world: &World, walked: Options, before: Option<&Self>) -> Result<Self, Failure> {
        let options = Options { rules: Some(Rules::Game), ..walked }.for_check();
        let settings = world.stage.level.settings(&options).map_err(WorldError::from)?.0;
        let last_proof = before.and_then(|before| Some(before.shown()?.proof.as_ref()?.0.clone()));
        let checking =
            Checking::begin_after(last_proof, world.tiles.fork(settings)?, options.spawn, true)?;
        Ok(Self { options, status: Status::Running(Box::new(checking)) })
    }

    /// Captures for the check until `deadline`, and waits for it until `patience`. When it has just
    /// ended, says what it found.
    pub fn work(
        &mut self,
        deadline: Instant,
        patience: Instant,
    ) -> Result<Option<String>, Failure> {
        let Status::Running(checking) = &mut self.status else { return Ok(None) };
        let Some(report) = checking.serve(deadline, patience)? else { return Ok(None) };
        let notice = format!("Check: {}; {}.", headline(&report), report.count_of_findings());
        self.status = Status::Done(Box::new(report));
        Ok(Some(notice))
    }

    pub fn report(&self) -> Option<&Report> {
        match &self.status {
            Status::Running(_) => None,
            Status::Done(report) => Some(report),
        }
    }

    /// The report, or as much of it as is known.
    pub fn shown(&self) -> Option<&Report> {
        match &self.status {
            Status::Running(checking) => checking.preview.as_ref(),
            Status::Done(report) => Some(report),
        }
    }

    /// The route of a finding or a note, counted in that order; with none, the one to the exit.
    pub fn playback(&self, finding: Option<usize>) -> Option<Playback> {
        let report = self.shown()?;
        let (name, replay): (_, &Replay) = match finding {
            None => ("the way to the exit".into(), &report.proof.as_ref()?.0),
            Some(number) => {
                let finding = report.findings.iter().chain(&report.notes).nth(number)?;
                (format!("the way to the {}", finding.kind.name()), finding.showing.as_ref()?)
            }
        };
        Some(Playback::of_route(name, &replay.route))
    }
}

/// A house has no exit, and lacks nothing for that.
pub fn headline(report: &Report) -> String {
    match (report.verdict, report.complete) {
        (Verdict::NoExit, true) => "explored all that can be reached".into(),
        (Verdict::NoExit, false) => "explored until the search reached its limit".into(),
        _ => report.headline(),
    }
}
