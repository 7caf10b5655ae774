//! From the world to a [`Frame`]: the figure, the crowd and the overlays.

mod cells;
pub mod checked;
pub mod crowd;
pub mod entities;
mod figure;
pub mod marks;
pub mod planes;

use glam::DVec3;

use super::camera::{Camera, Glide, Veils};
use crate::render::Frame;
use crate::render::camera::View;
use crate::render::scene::LevelPicture;
use crate::stream::World;
use figure::Figure;

/// A body of a new size, or layers at a new spacing, are drawn for this many seconds.
const CHANGE_TIME: f64 = 3.0;

/// The camera and the figure, which follow the body from frame to frame.
pub struct Follower {
    pub camera: Camera,
    /// That of the last frame.
    pub view: Option<View>,
    /// The heading that a route last walked in.
    pub route_yaw: Option<f64>,
    pub glide: Option<Glide>,
    figure: Figure,
    pub tint: cells::Tint,
    /// The seconds for which the colliding shape and the layers' planes are still drawn.
    shape_shown_for: f64,
    planes_shown_for: f64,
}

impl Follower {
    pub fn new(world: &World) -> Self {
        let yaw = world.game.facing;
        let mut camera = Camera::new(yaw);
        camera.veils = Veils::of(&world.stage.level);
        Self {
            camera,
            view: None,
            route_yaw: None,
            glide: None,
            figure: Figure::new(world, yaw),
            tint: cells::Tint::default(),
            shape_shown_for: 0.0,
            planes_shown_for: 0.0,
        }
    }

    pub fn show_shape(&mut self) {
        self.shape_shown_for = CHANGE_TIME;
    }

    pub fn show_planes(&mut self) {
        self.planes_shown_for = CHANGE_TIME;
    }

    pub fn planes_opacity(&self) -> f32 {
        self.planes_shown_for.clamp(0.0, 1.0) as f32
    }

    /// Lets the shape and the planes fade. They do so while the game is paused too.
    pub fn pass_time(&mut self, seconds: f64) {
        self.shape_shown_for -= seconds;
        self.planes_shown_for -= seconds;
    }

    /// After the body was put somewhere else, facing `yaw`.
    pub fn cut(&mut self, world: &World, yaw: f64) {
        self.camera.cut();
        (self.shape_shown_for, self.planes_shown_for) = (0.0, 0.0);
        self.route_yaw = None;
        self.glide = None;
        self.camera.yaw = yaw;
        self.figure = Figure::new(world, yaw);
    }

    /// A frame of the body at `feet`, `seconds` of ticks after the last.
    pub fn frame(
        &mut self,
        world: &World,
        level: &LevelPicture,
        feet: DVec3,
        view: View,
        seconds: f64,
    ) -> Frame {
        self.figure.follow(world, level, feet, seconds);
        let mut frame = Frame::new(view, world.models());
        frame.pressed =
            world.game.walker.contacts().wall.map(|_| feet + DVec3::Y * world.height() / 2.0);
        let opacity = self.camera.figure_opacity(world, self.figure.ground(), view.eye);
        frame.figure_opacity = opacity;
        frame.figure_shows_through = opacity == 1.0 && Camera::may_be_hidden(world, feet, view.eye);
        self.figure.draw(world, &mut frame);
        if self.planes_opacity() > 0.0 {
            planes::draw(world, feet, &view, self.planes_opacity(), &mut frame.marks);
        }
        if opacity > 0.0 && self.shape_shown_for > 0.0 {
            marks::body(world, feet, self.shape_shown_for.min(1.0) as f32, &mut frame);
        }
        self.view = Some(view);
        frame
    }
}
