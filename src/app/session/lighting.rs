//! Baking a level's light while it is walked.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use glam::DVec3;

use crate::render::light::{self, Lightmap};
use crate::render::scenery::Scenery;

/// The bake goes on for as long as this is held.
pub struct Bake {
    results: Receiver<Lightmap>,
    interest: Arc<()>,
}

impl Bake {
    /// On other threads, leaving a core for the window.
    pub fn begin(scenery: Arc<Scenery>, towards_sun: Option<DVec3>) -> Self {
        let (sender, results) = channel();
        let interest = Arc::new(());
        let wanted = Arc::downgrade(&interest);
        let threads = (light::cores() - 1).max(1);
        std::thread::spawn(move || {
            let is_wanted = || wanted.strong_count() > 0;
            light::bake(&scenery, towards_sun, threads, is_wanted, |lightmap| {
                _ = sender.send(lightmap)
            })
        });
        Self { results, interest }
    }

    /// On every core, to its end.
    pub fn at_once(scenery: &Arc<Scenery>) -> Option<Lightmap> {
        let mut finished = None;
        light::bake(scenery, None, light::cores(), || true, |lightmap| finished = Some(lightmap));
        finished
    }

    pub fn is_running(&self) -> bool {
        Arc::weak_count(&self.interest) > 0
    }

    /// The best lightmap that has come since the last call.
    pub fn latest(&self) -> Option<Lightmap> {
        self.results.try_iter().last()
    }
}
