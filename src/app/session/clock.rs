//! Turns real time into ticks, and remembers the last tick for drawing.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::stream::{Neighbourhood, World};
use crate::walk::TICK;

/// A frame that takes longer than this many seconds slows the game down, so that ticks do not pile up.
pub const LONGEST_FRAME: f64 = 0.5;
/// A body that keeps more than this share of its wish is sliding.
const SLIDING: f64 = 0.4;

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

/// The last tick in which something pushed the body. It is kept while the body and all around it stay
/// as they are, so that the overlay still says why it stopped after the keys are let go.
#[derive(Clone)]
pub struct Contact {
    /// The feet before that tick, and after it.
    pub from: DVec3,
    end: DVec3,
    around: Neighbourhood,
    /// In metres. Together they are the move that was made.
    pub wish: DVec2,
    pub push: DVec2,
    /// The seconds for which the body has been blocked, and for which the game has been paused.
    pub held_for: f64,
    pub paused_for: f64,
}

impl Contact {
    /// The contact to show after a tick that began at `from`: that tick's own, or else `last` if it still
    /// applies.
    fn after(last: Option<Self>, from: DVec3, world: &World) -> Option<Self> {
        let (wish, end) = (world.game.wished(), world.feet());
        let last = last.filter(|last| last.end.distance(end) < world.settings().cell);
        // A key that is let go leaves a dwindling wish in the same direction.
        let dwindles = last.as_ref().is_some_and(|last| {
            wish.length() < last.wish.length() && wish.angle_to(last.wish).abs() < 0.01
        });
        let held_for = last.as_ref().map_or(0.0, |last| last.held_for) + TICK;
        let around = || world.neighbourhood(world.settings().krug_w as i32 / 2);
        let contact = if world.game.push() != DVec2::ZERO && wish != DVec2::ZERO && !dwindles {
            let push = (end - from).xz() - wish;
            Self { from, end, around: around(), wish, push, held_for, paused_for: 0.0 }
        } else {
            last.filter(|last| last.around.is_like(&around()))?
        };
        if contact.is_slide() {
            (wish != DVec2::ZERO).then_some(Self { held_for: 0.0, ..contact })
        } else {
            Some(Self { held_for, ..contact })
        }
    }

    /// Whether the body kept enough of its wish to count as sliding.
    pub fn is_slide(&self) -> bool {
        (self.wish + self.push).length() > SLIDING * self.wish.length()
    }
}
