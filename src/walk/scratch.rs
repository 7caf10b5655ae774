//! The working memory of a tick.

use glam::DVec3;

use super::body::Motion;
use super::circle::Circle;
use super::slide::Obstacles;
use crate::layers::floors::FloorCache;
use crate::layers::grid::{Height, to_units};

/// A body within this many metres of the last one has use for the same blocks.
const NEAR_LAST: f64 = 0.5;

/// Working memory for stepping bodies: make one for each thread, and use it for any number of them.
///
/// It only saves work. No result depends on what it was used for before.
pub struct Scratch {
    pub(super) obstacles: Obstacles,
    pub(super) floors: FloorCache,
    pub(super) circle: Circle,
    last_feet: DVec3,
}

impl Scratch {
    /// The height of the floor, if the cache is likely to pay: the last body stood near and just as
    /// high. On a slope, and in a crowd that takes turns, it would be filled in vain.
    #[inline]
    pub(super) fn level_floor(
        &mut self,
        &Motion { feet, grounded, .. }: &Motion,
    ) -> Option<Height> {
        let moved = feet - std::mem::replace(&mut self.last_feet, feet);
        (grounded && moved.y == 0.0 && moved.length_squared() < NEAR_LAST * NEAR_LAST)
            .then(|| to_units(feet.y))
    }
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            obstacles: Obstacles::new(),
            floors: FloorCache::default(),
            last_feet: DVec3::ZERO,
            circle: Circle::new(*crate::settings::KRUG_W.end()),
        }
    }
}
