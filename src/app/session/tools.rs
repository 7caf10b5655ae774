//! What an author or a learner has switched on.

use std::time::Instant;

use crate::app::checkup::Checkup;
use crate::app::pointing::Pointing;
use crate::app::reach_overlay::ReachOverlay;
use crate::app::replay::CaptureReplay;
use crate::app::view::entities::{self, Switches};
use crate::app::view::marks;
use crate::error::Failure;
use crate::explore::check::Report;
use crate::render::Frame;
use crate::render::camera::View;
use crate::stream::{World, WorldError};

#[derive(Default)]
pub struct Tools {
    pub pointing: Pointing,
    pub switches: Switches,
    pub reach: Option<ReachOverlay>,
    pub replay: Option<CaptureReplay>,
    pub checkup: Option<Checkup>,
    pub holds_doors_open: bool,
}

impl Tools {
    /// Begins the `old` tools afresh, in a level that was read again. The check is left to the caller.
    pub(super) fn take_up(&mut self, old: &Self, world: &World) -> Result<(), WorldError> {
        self.reach = old.reach.as_ref().map(|_| ReachOverlay::new(world)).transpose()?;
        (self.holds_doors_open, self.pointing.is_on) = (old.holds_doors_open, old.pointing.is_on);
        Ok(())
    }

    /// Whether the check or the flood is still running.
    pub(super) fn is_working(&self) -> bool {
        self.checkup.as_ref().is_some_and(|checkup| checkup.running.is_some())
            || self.reach.as_ref().is_some_and(|reach| !reach.finished)
    }

    /// As much of the check's report as is known.
    pub(super) fn report(&self) -> Option<&Report> {
        self.checkup.as_ref()?.report.as_ref()
    }

    /// See [`Checkup::work`]. A check that fails is ended.
    pub fn keep_checking(
        &mut self,
        deadline: Instant,
        patience: Instant,
    ) -> Result<Option<String>, Failure> {
        let Some(checkup) = &mut self.checkup else { return Ok(None) };
        checkup.work(deadline, patience).inspect_err(|_| self.checkup = None)
    }

    /// See [`ReachOverlay::work`]. A flood that fails is ended.
    pub fn keep_flooding(&mut self, world: &World, deadline: Instant) -> Result<(), WorldError> {
        let Some(reach) = &mut self.reach else { return Ok(()) };
        reach.work(world, deadline).inspect_err(|_| self.reach = None)
    }

    /// Marks what is under the pointer, which may have moved since the last frame.
    pub fn mark(&mut self, world: &World, view: Option<View>) {
        view.inspect(|view| self.pointing.look(world, view, self.switches));
        self.pointing.mark();
    }

    pub(super) fn draw(&mut self, world: &World, view: &View, frame: &mut Frame) {
        self.reach.iter().for_each(|reach| marks::reach(&reach.findings(), &mut frame.marks));
        self.report().inspect(|report| marks::checked(report, world, frame));
        entities::draw(world, self.switches, frame);
        let pointing = &mut self.pointing;
        if pointing.is_on {
            pointing.look(world, view, self.switches);
            let seen = pointing.under_pointer.as_ref().or(pointing.marks.last());
            seen.inspect(|seen| marks::pointed(seen.bounds, frame));
            pointing.line().inspect(|&line| marks::measured(line, frame));
        }
    }
}
