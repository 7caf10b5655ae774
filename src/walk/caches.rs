//! What one body's queries leave for its next tick.

use glam::DVec3;

use super::body::Body;
use crate::layers::grid::to_units;
use crate::layers::probe::Band;
use crate::layers::vicinity::Vicinity;
use crate::layers::walls::WallCache;

/// A body within this many metres of the last one has use for the same blocks.
const NEAR_LAST: f64 = 0.5;

#[derive(Default)]
pub struct Caches {
    pub vicinity: Vicinity,
    pub walls: WallCache,
    /// The body's band, if it is just as high as it was. On a slope, `walls` would be filled in vain.
    pub level_band: Option<Band>,
    last_feet: DVec3,
}

impl Caches {
    /// `None` if the last body was far off, as in a crowd that takes turns.
    #[inline]
    pub fn for_body(&mut self, body: Body, feet: DVec3) -> Option<&mut Self> {
        let moved = feet - std::mem::replace(&mut self.last_feet, feet);
        self.level_band = (moved.y == 0.0).then(|| body.band(to_units(feet.y)));
        (moved.length_squared() < NEAR_LAST * NEAR_LAST).then_some(self)
    }
}
