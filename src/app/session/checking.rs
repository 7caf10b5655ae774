//! A session's check.

use std::time::Instant;

use super::state::Session;
use crate::app::checkup::Checkup;
use crate::error::Failure;

impl Session {
    pub fn begin_check(&mut self) -> Result<(), Failure> {
        self.checkup = Some(Checkup::begin(&self.world, self.tuned_options())?);
        Ok(())
    }

    pub fn keep_checking(&mut self, deadline: Instant, patience: Instant) -> Result<(), Failure> {
        let Some(checkup) = &mut self.checkup else { return Ok(()) };
        self.notices.extend(checkup.work(deadline, patience).inspect_err(|_| self.checkup = None)?);
        Ok(())
    }

    /// Begins the level again as the check played it, and plays one of its routes.
    pub fn watch(&mut self, finding: Option<usize>) -> Result<(), Failure> {
        let Some(checkup) = &self.checkup else { return Ok(()) };
        let (options, playback) = (checkup.options.clone(), checkup.playback(finding));
        self.begin_as(&options)?;
        self.defaults = *self.world.settings();
        self.options = options;
        self.playback = playback;
        Ok(())
    }
}
