//! How long frames take, and what follows for the picture's quality and for background work.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::render::Quality;
use crate::render::camera::View;

/// The share of a frame that goes to capturing ahead, and to work that someone is waiting for.
pub const STREAMING_SHARE: f64 = 0.12;
const WAITED_FOR_SHARE: f64 = 0.4;
/// The least and the most seconds of a frame for work that someone is waiting for.
const WAITED_FOR_TIME: Range<f64> = 0.008..0.06;
/// How much of each frame's time goes into the mean.
const SMOOTHING: f64 = 0.1;
/// The quality drops a grade after `PATIENCE` seconds of frames that are slower than `SLOW_FRAME`.
const PATIENCE: f64 = 3.0;
const SLOW_FRAME: f64 = 1.0 / 16.0;
/// A view is still once it has moved less than `STILL_MOTION` metres or radians a frame for `STILL_TIME`
/// seconds.
const STILL_MOTION: f64 = 1e-3;
const STILL_TIME: f64 = 0.5;
/// How long a frame of a still view can wait unnoticed.
const LULL: Duration = Duration::from_millis(150);

/// After this many seconds with no input and no change, nothing more is drawn. All easing has ended by then.
const IDLE_TIME: f64 = 3.5;

pub struct Pace {
    /// The mean time of a frame, in seconds.
    pub frame_time: f64,
    /// The best quality at which frames have been fast enough.
    pub quality: Quality,
    slow_for: f64,
    view: Option<View>,
    still_for: f64,
    idle_for: f64,
}

impl Pace {
    pub fn new(quality: Quality) -> Self {
        Self { frame_time: 0.0, quality, slow_for: 0.0, view: None, still_for: 0.0, idle_for: 0.0 }
    }

    /// Notes a frame's time. A frame is `disturbed` if temporary work shared the processor, and then it
    /// cannot lower the quality.
    pub fn note(&mut self, seconds: f64, disturbed: bool) {
        let seconds = seconds.min(1.0);
        self.idle_for += seconds.min(SLOW_FRAME * 2.0);
        if self.is_idle() {
            return;
        }
        self.frame_time += (seconds - self.frame_time) * SMOOTHING;
        let is_slow = !disturbed && self.frame_time > SLOW_FRAME;
        self.slow_for = if is_slow { self.slow_for + seconds } else { 0.0 };
        if self.slow_for > PATIENCE {
            self.quality =
                if self.quality == Quality::High { Quality::Medium } else { Quality::Low };
            self.slow_for = 0.0;
        }
    }

    /// Notes that something has happened which may change the picture.
    pub fn stir(&mut self) {
        self.idle_for = 0.0;
    }

    pub fn is_idle(&self) -> bool {
        self.idle_for > IDLE_TIME
    }

    pub fn note_view(&mut self, view: Option<View>, seconds: f64) {
        let both = std::mem::replace(&mut self.view, view).zip(view);
        let is_still = both.is_some_and(|(last, now)| last.change_to(&now) < STILL_MOTION);
        self.still_for = if is_still { self.still_for + seconds } else { 0.0 };
    }

    /// Until when the next frame can be put off, if the view is still.
    pub fn lull(&self) -> Option<Instant> {
        (self.still_for > STILL_TIME).then(|| Instant::now() + LULL)
    }

    /// When work that begins now must give way to the next frame.
    pub fn deadline(&self, waited_for: bool) -> Instant {
        let Range { start: least, end: most } = WAITED_FOR_TIME;
        let seconds = if waited_for {
            (self.frame_time * WAITED_FOR_SHARE).clamp(least, most)
        } else {
            self.frame_time * STREAMING_SHARE
        };
        Instant::now() + Duration::from_secs_f64(seconds)
    }
}
