//! The walking figure. Its measures are shares of the body's height.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec3, Vec3Swizzles, Vec4};

use super::sketch::Sketch;
use crate::geometry::{heading, turn_between, yaw_of};
use crate::stream::World;

const HIP: f64 = 0.5;
const SHOULDER: f64 = 0.785;
/// A thigh, or a shin.
const BONE: f64 = 0.243;
const ANKLE: f64 = 0.03;
/// Ground covered by two steps at a walk, and the speed of a walk in heights a second.
const STRIDE: f64 = 0.95;
const WALK: f64 = 1.2;
/// How fast the drawn height, the heading and the light follow the true ones, in 1/s.
const EASING: f64 = 14.0;
const LIGHT_EASING: f64 = 4.0;
/// The figure is gone and whole with the camera this near.
const FADE: (f64, f64) = (0.3, 0.9);

const JACKET: Vec3 = Vec3::new(0.96, 0.7, 0.2);
const TROUSERS: Vec3 = Vec3::new(0.2, 0.28, 0.45);
const SKIN: Vec3 = Vec3::new(0.9, 0.7, 0.56);
const HAIR: Vec3 = Vec3::new(0.3, 0.19, 0.13);
const SHOES: Vec3 = Vec3::new(0.95, 0.94, 0.9);
const BAG: Vec3 = Vec3::new(0.2, 0.47, 0.48);

pub struct Figure {
    /// The body's feet in the last frame, and the height at which the figure stood.
    feet: DVec3,
    base: f64,
    yaw: f64,
    /// In turns of the walk cycle.
    phase: f64,
    /// From 0 at rest to 1 at a walk, and more at a run.
    gait: f64,
    /// From 0 on the ground to 1 in the air.
    tuck: f64,
    light: Option<Vec3>,
}

impl Figure {
    pub fn new(feet: DVec3, yaw: f64) -> Self {
        Self { feet, base: feet.y, yaw, phase: 0.0, gait: 0.0, tuck: 0.0, light: None }
    }

    /// Follows a body that is now at `feet`, `seconds` after the last frame.
    pub fn follow(&mut self, world: &World, feet: DVec3, light: Option<Vec3>, seconds: f64) {
        let (settings, motion) = (world.settings(), world.game.motion());
        let ease = |rate: f64| 1.0 - (-rate * seconds).exp();
        // A rider stands still, however far the lift takes it.
        let moved = if motion.support.is_some() {
            world.own_velocity() * seconds
        } else {
            (feet - self.feet).with_y(0.0)
        };
        let pace = moved.length() / settings.height;
        self.gait += ((pace / seconds.max(1e-4) / WALK).sqrt().min(1.4) - self.gait) * ease(EASING);
        self.phase += pace / (STRIDE * self.gait.max(0.5));
        self.tuck += (f64::from(!motion.grounded) - self.tuck) * ease(EASING);
        if pace > seconds * WALK / 20.0 {
            self.yaw += turn_between(self.yaw, yaw_of(moved)) * ease(EASING);
        }
        // The body stands on the highest cell under it; the figure on the one under its middle.
        let floor = world
            .floor_under(feet)
            .filter(|floor| motion.grounded && feet.y - floor <= 1.5 * settings.step)
            .unwrap_or(feet.y);
        let carried =
            if motion.grounded && motion.support.is_none() { 0.0 } else { feet.y - self.feet.y };
        self.base = (self.base + carried + (floor - self.base - carried) * ease(EASING))
            .clamp(floor - settings.step, floor + settings.step);
        self.feet = feet;
        self.light = light.map(|light| {
            self.light.map_or(light, |before| before.lerp(light, ease(LIGHT_EASING) as f32))
        });
    }

    /// A soft patch on the floor, which stays there during a jump.
    pub fn draw_shadow(&self, world: &World, sketch: &mut Sketch) {
        let height = world.settings().height;
        if let Some(floor) = world.floor_under(self.feet) {
            let dark = Vec4::W * (0.4 / (1.0 + (self.feet.y - floor).abs() / height * 2.0)) as f32;
            sketch.ring(self.feet.with_y(floor + 0.02), (0.0, dark), (0.08 * height, dark));
            sketch.ring(
                self.feet.with_y(floor + 0.02),
                (0.08 * height, dark),
                (0.24 * height, Vec4::ZERO),
            );
        }
    }

    /// From 0 to 1, for a camera `arm` metres from the head.
    pub fn opacity(world: &World, arm: f64) -> f32 {
        ((arm / world.settings().height - FADE.0) / (FADE.1 - FADE.0)).clamp(0.0, 1.0) as f32
    }

    pub fn draw(&self, world: &World, opacity: f32, sketch: &mut Sketch) {
        let height = world.settings().height;
        let (ahead, light) =
            (heading(self.yaw), self.light.map_or(Vec3::ONE, |light| light.lerp(Vec3::ONE, 0.35)));
        let (right, swing) = (ahead.cross(DVec3::Y), self.gait.min(1.2) * (1.0 - self.tuck));
        let dip = 0.022 * swing * (0.5 + 0.5 * (2.0 * TAU * self.phase).cos());
        // Sideways, up and ahead; the trunk leans into a run.
        let at = |x: f64, y: f64, z: f64| {
            self.feet.with_y(self.base)
                + (right * x
                    + DVec3::Y * (y - dip)
                    + ahead * (z + (y - HIP).max(0.0) * 0.1 * swing))
                    * height
        };
        let mut limb = |from: DVec3, to: DVec3, radii: (f64, f64), colour: Vec3| {
            sketch.capsule(
                (from, radii.0 * height),
                (to, radii.1 * height),
                (colour * light).extend(opacity),
            );
        };
        for side in [-1.0, 1.0] {
            let cycle = TAU * self.phase + (side + 1.0) * PI / 2.0;
            let (hip, reach) = (at(side * 0.045, HIP, 0.0), cycle.cos() * swing);
            let ankle = self.ankle(
                world,
                at(side * 0.052, dip, reach * 0.19 - side * 0.06 * self.tuck),
                (-cycle.sin()).max(0.0) * swing,
            );
            let (knee, ankle) = bend(hip, ankle, BONE * height, ahead);
            limb(hip, knee, (0.05, 0.037), TROUSERS);
            limb(knee, ankle + DVec3::Y * 0.02 * height, (0.037, 0.027), TROUSERS);
            limb(ankle, ankle + ahead * 0.075 * height, (0.03, 0.026), SHOES);
            let shoulder = at(side * 0.1, SHOULDER, 0.0);
            let elbow =
                at(side * (0.125 + 0.04 * self.tuck), SHOULDER - 0.15, -reach * 0.07 - 0.01);
            let hand = at(
                side * (0.125 + 0.1 * self.tuck),
                SHOULDER - 0.29 + 0.06 * swing + 0.1 * self.tuck,
                0.02 + 0.05 * swing - reach * 0.12,
            );
            limb(shoulder, elbow, (0.035, 0.029), JACKET);
            limb(elbow, elbow.lerp(hand, 0.8), (0.029, 0.024), JACKET);
            limb(hand, hand, (0.024, 0.024), SKIN);
            limb(
                at(side * 0.03, HIP + 0.05, 0.0),
                at(side * 0.04, SHOULDER - 0.02, 0.0),
                (0.062, 0.064),
                JACKET,
            );
            limb(at(side * 0.022, 0.65, -0.07), at(side * 0.02, 0.74, -0.065), (0.046, 0.042), BAG);
            limb(
                at(side * 0.022, 0.925, 0.058),
                at(side * 0.022, 0.925, 0.058),
                (0.008, 0.008),
                HAIR,
            );
        }
        limb(at(0.0, SHOULDER + 0.02, 0.0), at(0.0, 0.88, 0.0), (0.028, 0.026), SKIN);
        limb(at(0.0, 0.905, 0.008), at(0.0, 0.925, 0.004), (0.055, 0.06), SKIN);
        limb(at(0.0, 0.922, -0.014), at(0.0, 0.938, -0.005), (0.058, 0.061), HAIR);
    }

    /// Puts an ankle over the floor at `under`, and lifts it by `lift`, from 0 to 1.
    fn ankle(&self, world: &World, under: DVec3, lift: f64) -> DVec3 {
        let settings = world.settings();
        let floor = world
            .floor_under(under.xz().extend(self.feet.y).xzy())
            .filter(|floor| (floor - self.base).abs() <= settings.step);
        let ground = self.base + floor.map_or(0.0, |floor| (floor - self.base) * (1.0 - self.tuck));
        under.with_y(ground + (ANKLE + 0.07 * lift + 0.1 * self.tuck) * settings.height)
    }
}

/// The knee between a hip and an ankle, and the ankle as far as the leg reaches.
fn bend(hip: DVec3, ankle: DVec3, bone: f64, ahead: DVec3) -> (DVec3, DVec3) {
    let leg = (ankle - hip).clamp_length_max(2.0 * bone);
    let jut = (bone * bone - leg.length_squared() / 4.0).max(0.0).sqrt();
    (hip + leg / 2.0 + ahead.reject_from(leg).normalize_or(ahead) * jut, hip + leg)
}
