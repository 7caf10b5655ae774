//! The camera's way from one view to another, when a place is presented.

use glam::{DVec3, FloatExt};

use super::room::EyeRoom;
use crate::geometry::{heading, turn_between, yaw_of};
use crate::render::camera::{Lens, View};
use crate::stream::World;

/// A glide takes this many seconds, and longer for each body height that it covers.
const LEAST_TIME: f64 = 1.2;
const TIME_A_HEIGHT: f64 = 0.15;
const MOST_TIME: f64 = 3.0;
/// If a wall is in the way, the eye crosses this share of the free space on each side of it, and jumps
/// the rest.
const APPROACH: f64 = 0.6;

pub struct Glide {
    from: View,
    /// The two ends of the eye's jump, if a wall is in the way.
    gap: Option<[DVec3; 2]>,
    duration: f64,
    pub seconds: f64,
}

impl Glide {
    /// A glide to the body, which must already be in its new place.
    pub fn new(from: View, world: &World) -> Self {
        let (room, to) = (EyeRoom::new(world), world.eyes());
        let (direction, distance) = (to - from.eye).normalize_and_length();
        let approach =
            |eye: DVec3, way: DVec3| eye + way * room.free_length(eye, way, distance) * APPROACH;
        let gap = (!room.sees(from.eye, to))
            .then(|| [approach(from.eye, direction), approach(to, -direction)]);
        let duration =
            (LEAST_TIME + TIME_A_HEIGHT * distance / world.settings().height).min(MOST_TIME);
        Self { from, gap, duration, seconds: 0.0 }
    }

    pub fn is_over(&self) -> bool {
        self.seconds >= self.duration
    }

    fn share(&self) -> f64 {
        let share = (self.seconds / self.duration).min(1.0);
        share * share * (3.0 - 2.0 * share)
    }

    /// How dark the picture is, from 0 to 1. The picture fades through black while the eye jumps a wall.
    pub fn darkness(&self) -> f32 {
        self.gap.map_or(0.0, |_| (1.3 - 4.0 * (self.share() - 0.5).abs()).clamp(0.0, 1.0)) as f32
    }

    pub fn eye(&self, to: DVec3) -> DVec3 {
        match (self.gap, self.share()) {
            (None, share) => self.from.eye.lerp(to, share),
            (Some([before, _]), share @ ..0.5) => self.from.eye.lerp(before, 2.0 * share),
            (Some([_, beyond]), share) => beyond.lerp(to, 2.0 * share - 1.0),
        }
    }

    pub fn view(&self, to: &View, lens: Lens, world: &World) -> View {
        let (from, share) = (self.from.forward, self.share());
        let yaw = yaw_of(from) + turn_between(yaw_of(from), yaw_of(to.forward)) * share;
        let pitch = from.y.asin().lerp(to.forward.y.asin(), share);
        let forward = heading(yaw) * pitch.cos() + DVec3::Y * pitch.sin();
        View::new(self.eye(to.eye), forward, lens, EyeRoom::new(world).radius / lens.spread())
    }
}
