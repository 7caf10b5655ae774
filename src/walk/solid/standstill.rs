//! A body that stands, or pushes into a corner, asks the same of the layers tick after tick.

use glam::{DVec2, DVec3, Vec2};

use super::Solid;
use crate::walk::body::{Body, Motion};

/// A move that changed nothing, with all that its outcome depended on.
#[derive(Clone, Copy, Debug)]
pub struct Standstill {
    feet: DVec3,
    movement: DVec2,
    last_slide: Option<(Vec2, Vec2)>,
    body: Body,
    revision: u64,
    unhindered: bool,
}

impl Solid<'_> {
    /// The same as [`travel`](Self::travel), but a move that has just changed nothing is not tried again.
    #[inline]
    pub(super) fn travel_unless_still(&mut self, motion: &mut Motion, movement: DVec2) -> bool {
        let (Motion { feet, last_slide, .. }, body) = (*motion, self.body);
        let revision = self.queries.level.revision();
        let rests = motion.grounded
            && motion.rise == 0.0
            && motion.support.is_none()
            && self.queries.around.near.is_empty();
        if let Some(known) = self.standstill
            && rests
            && (known.feet, known.movement, known.last_slide) == (feet, movement, last_slide)
            && (known.body, known.revision) == (body, revision)
        {
            let unhindered = known.unhindered;
            self.end_throw(motion);
            return unhindered;
        }
        let unhindered = self.travel(motion, movement);
        if motion.feet == feet && rests && motion.grounded && motion.last_slide == last_slide {
            *self.standstill =
                Some(Standstill { feet, movement, last_slide, body, revision, unhindered });
        }
        unhindered
    }
}
