//! Where the 3D view goes: over the window, or onto the overlay's card.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::panel::Panel;
use super::session::Session;
use crate::gl::{Gl, GlError, Target};
use crate::render::{Quality, Renderer};

#[derive(Clone, Copy)]
pub struct Window<'a> {
    /// The target to draw into, or `None` for the real window.
    pub onto: Option<&'a Target>,
    /// In pixels.
    pub size: UVec2,
    pub pixels_per_point: f32,
}

pub struct Drawing {
    gl: Gl,
    renderer: Renderer,
    /// The picture for the card, while the layer fills the scene.
    inset: Option<Target>,
}

impl Drawing {
    pub fn new(gl: &Gl) -> Result<Self, GlError> {
        Ok(Self { gl: gl.clone(), renderer: Renderer::new(gl)?, inset: None })
    }

    /// Draws the frame that comes `seconds` after the last, and leaves the window bound.
    pub fn draw(
        &mut self,
        session: &mut Session,
        panel: &Panel,
        seconds: f64,
        quality: Quality,
        window: Window,
    ) -> Result<(), GlError> {
        let card = panel.overlay_picture().filter(|_| session.tools.replay.is_none());
        let card = card.map(|(_, rect)| {
            [rect.min, rect.max].map(|at| Vec2::new(at.x, at.y) * window.pixels_per_point)
        });
        let inset = card.filter(|_| panel.is_swapped()).map(|[min, max]| (max - min).as_uvec2());
        let kept = self.inset.take().filter(|kept| Some(kept.size) == inset);
        self.inset = inset
            .map(|size| kept.map_or_else(|| Target::colour(&self.gl, size, 0), Ok))
            .transpose()?;
        let size = inset.unwrap_or(window.size);
        session.picture.grid = panel.preferences.grid;
        session.tools.switches = panel.preferences.show;
        let mut frame = session.frame(size, seconds, panel.shows_overlay());
        frame.lit = panel.preferences.lit;
        if inset.is_none() {
            frame.covered = (panel.width() * window.pixels_per_point / size.x as f32).min(1.0);
            frame.masked = card.map(|corners| corners.map(|corner| corner / size.as_vec2()));
        }
        let onto = self.inset.as_ref().or(window.onto);
        let drawn = self.renderer.draw(&mut session.picture, &frame, quality, onto, size);
        Target::bind_either(&self.gl, window.onto);
        drawn
    }

    /// Adds a callback that copies the 3D view onto the card when egui paints the card.
    pub fn paint_inset(&self, context: &egui::Context, panel: &Panel) {
        let card = panel.overlay_picture().filter(|_| panel.is_swapped());
        let Some((inset, (layer, rect))) = self.inset.as_ref().zip(card) else { return };
        let colour = inset.colour_source();
        let copy = egui_glow::CallbackFn::new(move |info, painter| {
            let place = info.viewport_in_pixels();
            let corner = glam::IVec2::new(place.left_px, place.from_bottom_px);
            colour.copy(painter.gl(), (corner, glam::IVec2::new(place.width_px, place.height_px)));
        });
        context.layer_painter(layer).add(egui::PaintCallback { rect, callback: Arc::new(copy) });
    }
}
