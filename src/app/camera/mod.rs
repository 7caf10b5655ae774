//! The camera, kept out of walls and with the whole figure in view.

mod arm;
mod framing;
mod glide;
mod rig;
mod room;
mod veils;

use crate::render::camera::{Lens, View};
pub use glide::Glide;
pub use veils::Veils;

use glam::{DVec3, FloatExt};

use crate::geometry::heading;
use crate::stream::World;
use arm::ArmRequest;
use framing::{Framing, stature};
use rig::CameraRig;
use room::EyeRoom;

/// The arm's length in body heights: at the start, and at most.
const DISTANCE: f64 = 1.9;
const FARTHEST: f64 = 4.0;
/// A notch of the wheel changes the arm's length by this many body heights.
const ZOOM_RATE: f64 = 0.15;
/// Distances from the spine in body heights, for the usual lens. The figure is invisible within `GONE`
/// and opaque beyond `WHOLE`. `LEAST_ARM` is longer than both, so the eye never rests where the figure
/// fades.
const GONE: f64 = 0.41;
const WHOLE: f64 = 0.46;
const LEAST_ARM: f64 = 0.5;
/// The spine ends at this share of the body's height.
const NECK: f64 = 0.88;
/// Pitches in radians, positive upwards: the pitch at the start, its limit, and the most that the arm follows.
const PITCH: f64 = -0.17;
const PITCH_LIMIT: f64 = 1.45;
const ARM_PITCH_LIMIT: f64 = 0.4;
/// Something may hide the figure if it is within this many body heights of the lines of sight to the
/// knees and the chest.
const HIDING_RANGE: f64 = 0.15;
const KNEES_AND_CHEST: [f64; 2] = [0.22, 0.65];
const MOST_LOOKS: f64 = 30.0;
/// An eye that looks through walls sees nothing for this share of the way to the figure.
const CUT_AWAY: f64 = 0.85;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Person {
    #[default]
    Third,
    First,
}

pub const PERSONS: [(&str, Person); 2] = [("third", Person::Third), ("first", Person::First)];

#[derive(Clone)]
pub struct Camera {
    /// In radians.
    pub yaw: f64,
    pub pitch: f64,
    pub person: Person,
    pub lens: Lens,
    pub veils: Veils,
    /// While the place is resized, it is shown this many times as large about the body's feet.
    pub growth: f64,
    /// The arm's wanted length, in body heights.
    distance: f64,
    /// The rig before and after the last step, and that step's seconds. `None` after a cut.
    last_step: Option<(CameraRig, CameraRig, f64)>,
}

impl Camera {
    pub fn new(yaw: f64) -> Self {
        Self {
            yaw,
            pitch: PITCH,
            person: Person::Third,
            lens: Lens::default(),
            veils: Veils::default(),
            growth: 1.0,
            distance: DISTANCE,
            last_step: None,
        }
    }

    /// Turns left and up, in radians.
    pub fn turn(&mut self, left: f64, up: f64) {
        self.yaw += left;
        self.pitch = (self.pitch + up).clamp(-PITCH_LIMIT, PITCH_LIMIT);
    }

    /// By notches of the wheel. Positive is closer.
    pub fn zoom(&mut self, notches: f64) {
        if self.person == Person::Third {
            self.distance = (self.distance - notches * ZOOM_RATE).clamp(0.0, FARTHEST);
        }
    }

    /// Looks as far up or down as it does at the start.
    pub fn level_out(&mut self) {
        self.pitch = if self.person == Person::First { 0.0 } else { PITCH };
    }

    /// Forgets the last step, so that the next one puts the eye in its place at once.
    pub fn cut(&mut self) {
        (self.last_step, self.growth) = (None, 1.0);
    }

    /// The direction in which the person has turned the camera.
    pub fn forward(&self) -> DVec3 {
        self.forward_tilted(0.0)
    }

    /// Follows the body to where it is, `seconds` after the last step. Returns the eye.
    pub fn step(&mut self, world: &World, seconds: f64) -> DVec3 {
        let last_step = self.last_step.take();
        let asked = self.request(world);
        let (before, after) = match last_step {
            Some((_, before, _)) => {
                let mut after = before.clone();
                after.follow(world, world.feet(), asked, seconds);
                (before, after)
            }
            None => {
                let rig = CameraRig::settled(world, world.feet(), asked);
                (rig.clone(), rig)
            }
        };
        self.last_step.insert((before, after, seconds)).1.eye
    }

    /// The view this `share` of the way through the last step, when the body was at `feet`. The
    /// step is taken again, since the mouse may have turned the camera since.
    pub fn view(&self, world: &World, feet: DVec3, share: f64) -> View {
        let asked = self.request(world);
        let rig = match &self.last_step {
            Some((before, _, seconds)) => {
                let mut rig = before.clone();
                rig.follow(world, feet, asked, seconds * share);
                rig
            }
            None => CameraRig::settled(world, feet, asked),
        };
        let near = EyeRoom::new(world).radius / self.lens.spread();
        // The figure is the measure of a place that is being resized. Where no room is left to see it from,
        // the eye steps back through the walls, and they are cut away.
        if self.growth != 1.0
            && asked.length > 0.0
            && self.figure_opacity(world, feet, rig.eye) < 1.0
        {
            let (forward, length) =
                (self.forward_tilted(self.pitch - PITCH), DISTANCE * stature(world.settings()));
            return View::new(rig.pivot - forward * length, forward, self.lens, CUT_AWAY * length);
        }
        View::new(rig.eye, self.forward_tilted(self.tilt(&rig, asked)), self.lens, near)
    }

    /// How much farther down the camera must look to see the feet, as far as that keeps the head in view.
    /// A pitch that the person has turned upwards still applies, so that the ceiling can be looked at.
    fn tilt(&self, rig: &CameraRig, asked: ArmRequest) -> f64 {
        let offset = rig.eye - rig.pivot;
        let [least, most] = asked.framing.limits(offset);
        let needed = least.min(most) + self.pitch.min(PITCH);
        // The tilt fades out as the eye nears the head, where there is no figure to look at.
        needed.max(0.0) * (offset.length() / asked.least).min(1.0)
    }

    /// Whether furniture or a railing may come between `eye` and a figure at `feet`.
    pub fn may_be_hidden(world: &World, feet: DVec3, eye: DVec3) -> bool {
        let (room, range) = (EyeRoom::new(world), HIDING_RANGE * world.height());
        KNEES_AND_CHEST.into_iter().any(|share| {
            let from = feet + DVec3::Y * share * world.height();
            let looks = (from.distance(eye) / range).ceil().min(MOST_LOOKS);
            (1..looks as u32)
                .any(|look| room.is_near(from.lerp(eye, f64::from(look) / looks), range))
        })
    }

    /// The view of a body at `feet` from a fixed place.
    pub fn view_from(&self, world: &World, feet: DVec3, eye: DVec3) -> View {
        let forward = (feet + DVec3::Y * world.height() / 2.0 - eye).normalize_or(self.forward());
        View::new(eye, forward, self.lens, EyeRoom::new(world).radius / self.lens.spread())
    }

    /// How much of a figure at `feet` is to be seen from `eye`, from 0 to 1.
    pub fn figure_opacity(&self, world: &World, feet: DVec3, eye: DVec3) -> f32 {
        let spine = feet.with_y(eye.y.clamp(feet.y, feet.y + NECK * world.height()));
        f64::inverse_lerp(GONE, WHOLE, eye.distance(spine) / self.apparent_height(world))
            .clamp(0.0, 1.0) as f32
    }

    /// A narrow lens needs more room, as a taller body would.
    fn apparent_height(&self, world: &World) -> f64 {
        stature(world.settings()) * self.lens.magnification().max(1.0)
    }

    fn forward_tilted(&self, down: f64) -> DVec3 {
        let pitch = (self.pitch - down).max(-PITCH_LIMIT);
        heading(self.yaw) * pitch.cos() + DVec3::Y * pitch.sin()
    }

    fn request(&self, world: &World) -> ArmRequest<'_> {
        let heights = if self.person == Person::First { 0.0 } else { self.distance };
        let (length, pitch) =
            (heights * stature(world.settings()), self.pitch.min(ARM_PITCH_LIMIT));
        ArmRequest {
            yaw: self.yaw,
            pitch,
            length,
            veils: &self.veils,
            framing: Framing::new(world, self.lens.height()),
            least: LEAST_ARM * self.apparent_height(world),
            aims: world.is_box(),
            growth: self.growth,
        }
    }
}
