//! The window's bake, which runs on other threads and follows the view.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use glam::DVec3;
use image::RgbaImage;

use super::bake::{Bake, Lightmap};
use crate::background::{Background, Cancel, lower_priority};
use crate::render::camera::View;
use crate::render::scenery::Scenery;

/// A window that draws no frame for this long gets its light in no special order.
const FIRST_VIEW: Duration = Duration::from_millis(250);
/// What is out of view is baked in this many slices. Between two, the view is looked at again.
const SLICES: usize = 24;
/// A view that moves by less than this many metres or radians shows nothing new.
const SAME_VIEW: f64 = 0.02;

pub struct BackgroundBake {
    /// It sends a lightmap whenever more of the view is lit, and at the end.
    pub work: Background<Lightmap>,
    views: Sender<View>,
    last_view: Option<View>,
}

impl BackgroundBake {
    /// With no `towards_sun`, the level's own sun is used. What has not been baked yet keeps the light
    /// that it has in `earlier`.
    pub fn begin(
        scenery: Arc<Scenery>,
        towards_sun: Option<DVec3>,
        earlier: Option<RgbaImage>,
    ) -> Self {
        let (views, shown) = channel();
        let work = Background::on_own_pool(move |lightmaps, cancel| {
            let bake = Bake::new(scenery, towards_sun, earlier, cancel.clone());
            bake.and_then(|bake| follow(bake, &shown, &lightmaps, &cancel));
        });
        Self { work, views, last_view: None }
    }

    /// Tells the bake what the window shows.
    pub fn show(&mut self, view: View) {
        if self.last_view.is_none_or(|last| last.change_to(&view) >= SAME_VIEW) {
            self.last_view = Some(view);
            _ = self.views.send(view);
        }
    }
}

/// Somebody waits for the light of the first view. All that follows gives way to the window's frames.
fn follow(
    mut bake: Bake,
    views: &Receiver<View>,
    lightmaps: &Sender<Lightmap>,
    cancel: &Cancel,
) -> Option<()> {
    let deliver = |bake: &Bake| lightmaps.send(bake.lightmap()).ok().and(cancel.check().ok());
    if let Ok(first) = views.recv_timeout(FIRST_VIEW) {
        bake.light_view(views.try_iter().last().unwrap_or(first));
        deliver(&bake)?;
    }
    rayon::broadcast(|_| lower_priority());
    for slices_left in (1..=SLICES).rev() {
        bake.light_share(slices_left);
        if let Some(view) = views.try_iter().last() {
            bake.light_view(view);
            deliver(&bake)?;
        }
    }
    deliver(&bake)
}
