//! What last pushed the body, for the overlay to show.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::stream::{Neighbourhood, World};
use crate::walk::TICK;

/// A body that keeps more than this share of its wish is sliding.
const SLIDING: f64 = 0.4;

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
    pub(super) fn after(last: Option<Self>, from: DVec3, world: &World) -> Option<Self> {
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
