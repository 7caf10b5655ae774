//! Turns real time into ticks, and remembers the last tick for drawing.

use glam::DVec3;

use super::contact::Contact;
use crate::stream::World;
use crate::walk::TICK;

/// A frame that takes longer than this many seconds slows the game down, so that ticks do not pile up.
pub const LONGEST_FRAME: f64 = 0.5;

pub struct Clock {
    pub paused: bool,
    pub contact: Option<Contact>,
    /// The seconds that no tick has accounted for yet.
    lag: f64,
    /// Where the feet were before the last tick.
    last_feet: DVec3,
    /// The seconds from the last frame to the start of the last tick.
    undrawn: f64,
}

impl Clock {
    pub(super) fn new(feet: DVec3) -> Self {
        Self { paused: false, contact: None, lag: 0.0, last_feet: feet, undrawn: 0.0 }
    }

    /// Adds a frame's time, and returns whether the game is running.
    pub(super) fn pass(&mut self, seconds: f64, world: &World) -> bool {
        let is_stopped = self.paused || world.game.has_ended();
        self.lag = if is_stopped { TICK } else { self.lag + seconds };
        self.contact.iter_mut().filter(|_| is_stopped).for_each(|it| it.paused_for += seconds);
        !is_stopped
    }

    /// Takes the time for one tick, and returns whether a tick is due.
    pub(super) fn take_tick(&mut self, world: &World) -> bool {
        let is_due = self.lag >= TICK && !self.paused && !world.game.has_ended();
        self.lag = if is_due { self.lag - TICK } else { self.lag.min(TICK) };
        is_due
    }

    /// Notes a tick that began with the feet at `from`.
    pub(super) fn note_tick(&mut self, from: DVec3, world: &World) {
        self.last_feet = from;
        self.undrawn += TICK;
        self.contact = Contact::after(self.contact.take(), from, world);
    }

    /// Forgets the last tick, because the body has been put somewhere else.
    pub(super) fn cut(&mut self, world: &World) {
        (self.last_feet, self.contact) = (world.feet(), None);
    }

    /// How far through the last tick the picture is, from 0 to 1.
    pub(super) fn share(&self) -> f64 {
        self.lag / TICK
    }

    /// Where the body is drawn, which is part of the way through its last tick.
    pub fn feet(&self, world: &World) -> DVec3 {
        self.last_feet.lerp(world.feet(), self.share())
    }

    /// The seconds of the game that have passed since the last call.
    pub(super) fn take_undrawn(&mut self) -> f64 {
        (std::mem::replace(&mut self.undrawn, -self.lag) + self.lag).clamp(0.0, LONGEST_FRAME)
    }

    /// The body's speed over the ground, in m/s.
    pub fn speed(&self, world: &World) -> f64 {
        let moved = (world.feet() - self.last_feet).with_y(0.0).length();
        if world.game.has_ended() { 0.0 } else { moved / TICK }
    }
}
