//! A push that is held. It must not hold the body up on a slope, or shake it in a corner.

use glam::{DVec2, Vec3Swizzles};

use super::Solid;
use crate::walk::body::{Motion, Push};

/// The cosine between two pushes that count as one.
const SAME_PUSH: f64 = 0.9995;
/// A steady push is judged every so many ticks.
const TRIAL_TICKS: u8 = 12;
/// It is in vain if the body has come less than this share of the way that it has moved.
const IN_VAIN: f64 = 0.4;

impl Solid<'_> {
    /// Walks by `movement` as far as that is of any use, and says whether nothing was in the way.
    #[inline]
    pub(super) fn press_on(&mut self, motion: &mut Motion, movement: DVec2) -> bool {
        self.obstacles.forget_wall();
        if motion.slip == DVec2::ZERO && motion.held.is_none() {
            let from = motion.feet;
            let unhindered = self.travel(motion, movement);
            if !unhindered {
                motion.held = Some(Push::new(movement, from, self.queries.around.near.len()));
            }
            return unhindered;
        }
        self.press_harder(motion, movement)
    }

    fn press_harder(&mut self, motion: &mut Motion, movement: DVec2) -> bool {
        let (from, parts) = (motion.feet, self.queries.around.near.len());
        let is_same = |push: &Push| {
            push.parts == parts && push.direction.dot(movement) > SAME_PUSH * movement.length()
        };
        let mut push = motion.held.filter(is_same).unwrap_or(Push::new(movement, from, parts));
        push.judge(motion);
        // Nothing pushes a body back up what it is slipping off.
        let slip = std::mem::take(&mut motion.slip);
        let uphill = movement.dot(slip).min(0.0);
        let useful =
            if push.in_vain && motion.grounded { DVec2::ZERO } else { movement - slip * uphill };
        let unhindered = self.travel(motion, useful) && useful == movement;
        push.hindered |= !unhindered;
        motion.held = Some(push).filter(|push| push.hindered || push.ticks > 0);
        unhindered
    }
}

impl Push {
    fn new(movement: DVec2, from: glam::DVec3, parts: usize) -> Self {
        let direction = movement.normalize_or_zero();
        Self { direction, began_at: from, last_at: from, parts, hindered: true, ..Self::default() }
    }

    /// Counts the last tick, and at the end of a trial says whether it led anywhere.
    fn judge(&mut self, motion: &Motion) {
        self.path += motion.feet.distance(std::mem::replace(&mut self.last_at, motion.feet));
        self.ticks += 1;
        if self.ticks >= TRIAL_TICKS && motion.grounded {
            let gained = (motion.feet - self.began_at).xz().length();
            let in_vain = self.in_vain || gained < IN_VAIN * self.path;
            *self = Self {
                in_vain,
                hindered: false,
                ..Self::new(self.direction, motion.feet, self.parts)
            };
        }
        self.ticks = self.ticks.min(TRIAL_TICKS);
    }
}
