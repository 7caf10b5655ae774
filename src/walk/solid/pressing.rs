//! A push that is held. It must not hold the body up on a slope, or shake it in a corner.

use glam::{DVec2, Vec3Swizzles};

use super::Solid;
use crate::walk::body::{Motion, Push};
use crate::walk::wish::Wish;

/// The cosine between two pushes that count as one.
const SAME_PUSH: f64 = 0.9995;
/// A steady push is judged every so many ticks.
const TRIAL_TICKS: u8 = 12;
/// It is in vain if the body has come less than this share of the way that it has moved.
const IN_VAIN: f64 = 0.4;

impl Solid<'_> {
    /// Walks by `movement` as far as that is of any use, and says whether nothing was in the way.
    #[inline]
    pub(super) fn press_on(&mut self, motion: &mut Motion, movement: DVec2, wish: Wish) -> bool {
        let (from, parts) = (motion.feet.xz(), self.queries.around.near.len());
        let wished = DVec2::from(wish.velocity);
        let mut held = motion.held.filter(|push| push.parts == parts && push.is_along(wished));
        held.iter_mut().for_each(|push| push.judge(motion));
        // Nothing pushes a body back up what it is slipping off.
        let slip = std::mem::take(&mut motion.slip);
        let useful = match held {
            Some(push) if push.in_vain && motion.grounded => DVec2::ZERO,
            _ => movement - slip * movement.dot(slip).min(0.0),
        };
        self.obstacles.forget_wall();
        let unhindered = self.travel_unless_still(motion, useful) && useful == movement;
        motion.held = match held {
            Some(push) if !unhindered || push.ticks > 0 => Some(push),
            _ => (!unhindered).then(|| Push::new(wished, from, parts)),
        };
        unhindered
    }
}

impl Push {
    fn new(wish: DVec2, from: DVec2, parts: usize) -> Self {
        Self { wish, began_at: from, last_at: from, parts, ..Self::default() }
    }

    #[inline]
    fn is_along(&self, wish: DVec2) -> bool {
        let dot = self.wish.dot(wish);
        dot > 0.0
            && dot * dot
                > SAME_PUSH * SAME_PUSH * self.wish.length_squared() * wish.length_squared()
    }

    /// Counts the last tick, and at the end of a trial says whether it led anywhere.
    #[inline]
    fn judge(&mut self, motion: &Motion) {
        let here = motion.feet.xz();
        self.path += here.distance(std::mem::replace(&mut self.last_at, here));
        self.ticks = self.ticks.saturating_add(1);
        if self.ticks >= TRIAL_TICKS && motion.grounded {
            let in_vain = self.in_vain || here.distance(self.began_at) < IN_VAIN * self.path;
            *self = Self { in_vain, ..Self::new(self.wish, here, self.parts) };
        }
    }
}
