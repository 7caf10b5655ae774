//! From the world to a [`Frame`]: the figure, the crowd and the overlays.

mod cells;
pub mod crowd;
pub mod entities;
mod figure;
pub mod marks;
pub mod planes;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::camera::{Camera, Glide, Veils};
use crate::geometry::{turn_between, yaw_of};
use crate::render::Frame;
use crate::render::camera::View;
use crate::render::scene::LevelPicture;
use crate::stream::World;
use crate::walk::{TICK, Wish};
use figure::Figure;

/// A body of a new size, or layers at a new spacing, are drawn for this many seconds.
const CHANGE_TIME: f64 = 3.0;
/// How fast the camera turns to where a route goes, in 1/s.
const ROUTE_TURN: f64 = 2.5;
/// The camera swings no faster than this, in radians a second, even where a route turns right round.
const FASTEST_SWING: f64 = 2.2;
/// The opacity of a figure that stands before something that is being shown.
const FAINT: f32 = 0.15;

/// The camera and the figure, which follow the body from frame to frame.
pub struct Follower {
    pub camera: Camera,
    /// The view of the last frame.
    pub view: Option<View>,
    /// The heading that a route last walked in.
    route_yaw: Option<f64>,
    pub glide: Option<Glide>,
    figure: Figure,
    pub tint: cells::Tint,
    /// The seconds for which the colliding shape and the layers' planes are still drawn.
    shape_shown_for: f64,
    planes_shown_for: f64,
    /// The figure is faint until the body leaves this spot, so that it hides nothing.
    pub faint_at: Option<DVec3>,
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
            faint_at: None,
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

    /// Fades the shape and the planes, and moves a glide on. These go on while the game is paused.
    pub fn pass_time(&mut self, seconds: f64) {
        self.shape_shown_for -= seconds;
        self.planes_shown_for -= seconds;
        self.glide.take_if(|glide| {
            glide.seconds += seconds;
            glide.is_over()
        });
    }

    /// The heading that a route last walked in, or else the camera's.
    pub fn route_yaw(&self) -> f64 {
        self.route_yaw.unwrap_or(self.camera.yaw)
    }

    /// Swings the camera for one tick towards the way that a route is going.
    pub fn swing_behind(&mut self, wish: &Wish) {
        let velocity = DVec2::from(wish.velocity);
        if velocity != DVec2::ZERO {
            self.route_yaw = Some(yaw_of(velocity.extend(0.0).xzy()));
        }
        let turn = self.route_yaw.map_or(0.0, |yaw| turn_between(self.camera.yaw, yaw));
        self.camera.turn((turn * ROUTE_TURN).clamp(-FASTEST_SWING, FASTEST_SWING) * TICK, 0.0);
    }

    /// Moves the camera on by a tick, and returns where the eye is.
    pub fn step(&mut self, world: &World) -> DVec3 {
        let eye = self.camera.step(world, TICK);
        self.glide.as_ref().map_or(eye, |glide| glide.eye(eye))
    }

    /// The view of a body at `feet`, this `share` of the way through a tick.
    pub fn view_of(
        &mut self,
        world: &World,
        feet: DVec3,
        share: f64,
        vantage: Option<DVec3>,
    ) -> View {
        let view = match vantage {
            Some(eye) => self.camera.view_from(world, feet, eye),
            None => self.camera.view(world, feet, share),
        };
        self.glide.as_ref().map_or(view, |glide| glide.view(&view, self.camera.lens, world))
    }

    /// Call this after the body is put somewhere else, facing `yaw`.
    pub fn cut(&mut self, world: &World, yaw: f64) {
        self.camera.cut();
        (self.shape_shown_for, self.planes_shown_for) = (0.0, 0.0);
        self.route_yaw = None;
        self.glide = None;
        self.faint_at = None;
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
        self.faint_at.take_if(|spot| spot.xz().distance(feet.xz()) > world.settings().cell);
        let most = if self.faint_at.is_some() { FAINT } else { 1.0 };
        let opacity = self.camera.figure_opacity(world, self.figure.ground(), view.eye).min(most);
        frame.figure_opacity = opacity;
        frame.figure_shows_through = opacity == 1.0 && Camera::may_be_hidden(world, feet, view.eye);
        let growth = self.camera.growth;
        self.figure.draw(world, growth, &mut frame);
        if self.planes_opacity() > 0.0 {
            planes::draw(world, feet, &view, self.planes_opacity(), &mut frame.marks);
        }
        if opacity > 0.0 && self.shape_shown_for > 0.0 {
            marks::body(world, feet, self.shape_shown_for.min(1.0) as f32, &mut frame);
        }
        if growth != 1.0 {
            frame.grow_level(feet, growth);
        }
        self.view = Some(frame.view);
        frame
    }
}
