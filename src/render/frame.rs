//! What goes into one picture, and the camera and figure that last from one to the next.

use glam::DVec3;

use super::camera::{Camera, Veils, View};
use super::crowd::CrowdPicture;
use super::figure::Figure;
use super::scene::LevelPicture;
use super::sketch::Sketch;
use crate::gl::Blend;
use crate::stream::World;
use crate::walk::part::Part;

/// The camera and the figure, which follow the body from frame to frame.
pub struct Follower {
    pub camera: Camera,
    figure: Figure,
}

impl Follower {
    pub fn new(world: &World) -> Self {
        let yaw = world.game.facing;
        let mut camera = Camera::new(yaw);
        camera.veils = Veils::of(&world.stage.level);
        Self { camera, figure: Figure::new(world, yaw) }
    }

    /// After the body was put somewhere else, facing `yaw`.
    pub fn cut(&mut self, world: &World, yaw: f64) {
        self.camera.cut();
        self.camera.yaw = yaw;
        self.figure = Figure::new(world, yaw);
    }

    /// A frame of the body at `feet`, `seconds` after the last.
    pub fn frame(
        &mut self,
        world: &World,
        level: &LevelPicture,
        feet: DVec3,
        view: View,
        seconds: f64,
    ) -> Frame {
        let light = level.lightmap.as_ref().and_then(|(lightmap, _)| {
            lightmap.light_under(feet + DVec3::Y * world.settings().step)
        });
        self.figure.follow(world, feet, light, seconds);
        let mut frame = Frame::new(view, world);
        let opacity = self.camera.figure_opacity(world, self.figure.ground(), view.eye);
        // A fading figure lays down its depth first, or its insides would show.
        frame.figure_passes =
            if opacity < 1.0 { &[Blend::DepthOnly, Blend::Over] } else { &[Blend::Opaque] };
        self.figure.draw_shadow(world, &mut frame.marks);
        if opacity > 0.0 {
            self.figure.draw(world, opacity, &mut frame.figure);
        }
        frame
    }
}

/// All that one picture needs.
pub struct Frame {
    pub view: View,
    /// Overlays, blended over the level.
    pub marks: Sketch,
    /// Overlays that show through walls.
    pub unhidden: Sketch,
    pub figure: Sketch,
    pub crowd: Option<CrowdPicture>,
    pub lit: bool,
    /// Leave out everything above this height.
    pub cutaway: Option<f64>,
    /// The share of the width, from the left, that something else will cover.
    pub covered: f32,
    pub(super) parts: Vec<Option<Part>>,
    pub(super) figure_passes: &'static [Blend],
}

impl Frame {
    /// The level alone.
    pub fn new(view: View, world: &World) -> Self {
        Self {
            view,
            marks: Sketch::new(view.eye),
            unhidden: Sketch::new(view.eye),
            figure: Sketch::new(view.eye),
            crowd: None,
            lit: true,
            cutaway: None,
            covered: 0.0,
            parts: world.models(),
            figure_passes: &[],
        }
    }
}
