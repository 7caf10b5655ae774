//! The route or tour that is being played, and the route that is being recorded.

use glam::DVec3;

use crate::app::playback::{Emphasis, Playback, Tour};
use crate::app::recording::Recording;
use crate::error::Failure;

#[derive(Default)]
pub struct Routes {
    pub playback: Option<Playback>,
    pub recording: Option<Recording>,
}

impl Routes {
    pub fn tour(&self) -> Option<Tour> {
        self.playback.as_ref()?.tour
    }

    /// The step that the tour is at, counted from 1.
    pub fn tour_step(&self) -> Option<usize> {
        self.tour().and(self.playback.as_ref()).map(|playback| playback.step)
    }

    /// What the tour is pointing out, if anything.
    pub fn emphasis(&self) -> Option<Emphasis> {
        self.playback.as_ref()?.emphasis
    }

    /// The place that the tour watches the body from, if not from behind it.
    pub fn vantage(&self) -> Option<DVec3> {
        self.playback.as_ref()?.vantage
    }

    /// Whether the ticks must go just as `zwalk walk` would take them.
    pub fn must_be_repeatable(&self) -> bool {
        self.recording.is_some() || (self.playback.is_some() && self.tour().is_none())
    }

    /// Writes out what has been recorded. A recording that cannot be written is ended.
    pub fn flush_recording(&mut self) -> Result<(), Failure> {
        let flushed = self.recording.as_mut().map_or(Ok(()), Recording::flush);
        flushed.inspect_err(|_| self.recording = None)
    }
}
