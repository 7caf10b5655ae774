//! The working memory of a tick.

use super::caches::Caches;
use super::circle::Circle;
use super::slide::Obstacles;

/// Working memory for stepping bodies: make one for each thread, and use it for any number of them.
///
/// It only saves work. No result depends on what it was used for before.
pub struct Scratch {
    pub(super) obstacles: Obstacles,
    pub(super) caches: Caches,
    pub(super) circle: Circle,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            obstacles: Obstacles::new(),
            caches: Caches::default(),
            circle: Circle::new(*crate::settings::KRUG_W.end()),
        }
    }
}
